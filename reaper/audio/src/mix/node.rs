//! One track while it plays.

use std::collections::VecDeque;

use super::chain::Chain;
use super::clip::{Clip, Voice};
use super::delay::Delay;
use super::notes::Notes;
use super::routing::{Channels, Tap};
use super::source::SpareDecoder;
use super::strip::{Clock, Strip};
use crate::Result;
use crate::signal::silence;

/// Audio that a node takes from an earlier one.
pub(super) struct Input {
    pub(super) source: usize,
    pub(super) tap: Tap,
    pub(super) channels: Channels,
    /// A send's own stage.
    pub(super) strip: Option<Strip>,
    pub(super) delay: Delay,
}

/// What a node is made of.
pub(super) struct Parts {
    pub(super) channels: usize,
    pub(super) clips: Vec<Clip>,
    pub(super) notes: Notes,
    pub(super) inputs: Vec<Input>,
    pub(super) before_fx: Strip,
    pub(super) chain: Chain,
    pub(super) fader: Strip,
    /// How late its slowest input is. Its own items wait as long.
    pub(super) arrival: usize,
}

impl Parts {
    pub(super) fn latency_at(&self, tap: Tap) -> usize {
        self.arrival + if tap == Tap::BeforeFx { 0 } else { self.chain.latency() }
    }
}

pub(super) struct Node {
    parts: Parts,
    clock: Clock,
    waiting: VecDeque<Clip>,
    voices: Vec<Voice>,
    spare: SpareDecoder,
    planes: Vec<Vec<f32>>,
    /// The block as it was at each earlier tap that a send reads.
    taps: Vec<(Tap, Vec<Vec<f32>>)>,
    scratch: [Vec<f32>; 2],
    sent: Vec<Vec<f32>>,
}

impl Node {
    pub(super) fn new(mut parts: Parts, clock: Clock) -> Self {
        parts.clips.sort_by_key(|clip| clip.frames.start);
        let (waiting, planes) = (std::mem::take(&mut parts.clips).into(), vec![Vec::new(); parts.channels]);
        let (voices, spare, taps, scratch, sent) = Default::default();
        Self { parts, clock, waiting, voices, spare, planes, taps, scratch, sent }
    }

    pub(super) fn keep_tap(&mut self, tap: Tap) {
        if tap != Tap::AfterFader && self.taps.iter().all(|(kept, _)| *kept != tap) {
            self.taps.push((tap, Vec::new()));
        }
    }

    pub(super) fn latency(&self) -> usize {
        self.parts.latency_at(Tap::AfterFader)
    }

    pub(super) fn output(&self) -> &[Vec<f32>] {
        &self.planes
    }

    /// Plays `count` frames from `first`. `sources` have played them.
    pub(super) fn play(&mut self, sources: &[Self], first: i64, count: usize) -> Result<()> {
        let first = first - self.parts.arrival as i64;
        silence(&mut self.planes, count);
        self.play_clips(first, first + count as i64)?;
        self.receive(sources, self.clock.from(first));
        self.record(Tap::BeforeFx);
        self.parts.before_fx.apply(&mut self.planes, self.clock.from(first));
        self.parts.chain.process(&mut self.planes, first, self.clock, &self.parts.notes);
        self.record(Tap::BeforeFader);
        self.parts.fader.apply(&mut self.planes, self.clock.from(first - self.parts.chain.latency() as i64));
        Ok(())
    }

    fn record(&mut self, tap: Tap) {
        self.taps.iter_mut().filter(|(kept, _)| *kept == tap).for_each(|(_, planes)| planes.clone_from(&self.planes));
    }

    fn play_clips(&mut self, first: i64, end: i64) -> Result<()> {
        for voice in &mut self.voices {
            voice.add_to(&mut self.planes, first, &mut self.scratch)?;
        }
        // One that has ended hands its decoder to the next.
        self.voices.retain(|voice| voice.clip.frames.end > end);
        while let Some(clip) = self.waiting.pop_front_if(|clip| clip.frames.start < end) {
            let mut voice = Voice::start(clip, first, &self.spare, &mut self.scratch)?;
            voice.add_to(&mut self.planes, first, &mut self.scratch)?;
            self.voices.extend((voice.clip.frames.end > end).then_some(voice));
        }
        if self.waiting.is_empty() {
            self.spare.close();
        }
        Ok(())
    }

    fn receive(&mut self, sources: &[Self], clock: Clock) {
        for input in &mut self.parts.inputs {
            let source = &sources[input.source];
            let all =
                source.taps.iter().find(|(tap, _)| *tap == input.tap).map_or(&source.planes, |(_, planes)| planes);
            let Channels { from, count, to, is_to_mono } = input.channels;
            let mut taken = all.get(from..all.len().min(from + count)).unwrap_or_default();
            if input.strip.is_some() || !input.delay.is_idle() {
                taken.clone_into(&mut self.sent);
                // A mono send feeds both sides.
                self.sent.extend(taken.first().filter(|_| count == 1).cloned());
                input.delay.apply(&mut self.sent);
                input.strip.iter().for_each(|strip| strip.apply(&mut self.sent, clock));
                taken = &self.sent;
            }
            let share = if is_to_mono { 1.0 / taken.len() as f32 } else { 1.0 };
            for (channel, plane) in taken.iter().enumerate() {
                let Some(sums) = self.planes.get_mut(to + if is_to_mono { 0 } else { channel }) else { break };
                sums.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += share * sample);
            }
        }
    }
}
