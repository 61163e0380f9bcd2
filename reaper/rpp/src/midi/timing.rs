//! Where a take's ticks fall on the timeline, and which events its item lets sound.

use super::{Event, Note, body, merge, notes, source_length, ticks_per_quarter};
use crate::item::{Take, TakeValue};
use crate::tempo::TempoMap;

/// The most events that one take's loop is unrolled to.
pub const MAX_PLAYED_EVENTS: usize = 4_000_000;

/// A loop is past [`MAX_PLAYED_EVENTS`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("The MIDI, with its loops unrolled, has more than {MAX_PLAYED_EVENTS} events: shorten the items")]
pub struct TooManyEvents;

/// Converts between a MIDI take's ticks and project time.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The source's resolution.
    pub ticks_per_quarter: f64,
    /// Whether the source keeps its own tempo, and so counts in seconds and not in the project's quarter notes.
    in_seconds: bool,
    /// Where tick 0 falls, in that unit.
    origin: f64,
    ticks_per_unit: f64,
}

impl Timing {
    /// The timing of `take`, if it is MIDI.
    pub fn of(take: Take<'_>, tempo: &TempoMap) -> Option<Self> {
        let source = take.source()?.innermost();
        let ticks_per_quarter = ticks_per_quarter(source.is_midi().then_some(source.0)?) as f64;
        let own_tempo = source.0.line("IGNTEMPO").filter(|line| line.integer(1).is_some_and(|on| on != 0));
        let own_tempo = own_tempo.and_then(|line| line.number(2)).filter(|bpm| *bpm > 0.0);
        let (position, rate) = (take.item.position(), take.rate());
        let start = position - take.get(TakeValue::StartOffset) / rate;
        let origin = match (own_tempo, take.line("SOFFS").and_then(|line| line.number(2))) {
            (Some(_), _) => start,
            (None, Some(offset_qn)) => tempo.quarters_at(position) - offset_qn / rate,
            (None, None) => tempo.quarters_at(start),
        };
        let ticks_per_unit = ticks_per_quarter * rate * own_tempo.map_or(1.0, |bpm| bpm / 60.0);
        Some(Self { ticks_per_quarter, in_seconds: own_tempo.is_some(), origin, ticks_per_unit })
    }

    /// The tick at a project time.
    pub fn tick_at(&self, time: f64, tempo: &TempoMap) -> f64 {
        (if self.in_seconds { time } else { tempo.quarters_at(time) } - self.origin) * self.ticks_per_unit
    }

    /// The project time of a tick.
    pub fn time_at(&self, tick: f64, tempo: &TempoMap) -> f64 {
        let place = self.origin + tick / self.ticks_per_unit;
        if self.in_seconds { place } else { tempo.seconds_at(place) }
    }

    /// The ticks that the item of `take` spans.
    pub fn window(&self, take: Take<'_>, tempo: &TempoMap) -> Window {
        let [start, end] = [take.item.position(), take.item.end()].map(|time| self.tick_at(time, tempo));
        Window::new(start, end, take.item.loops())
    }
}

/// The ticks that an item spans. In a loop they count on past the source's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The tick at the item's start.
    pub start: i64,
    /// The tick at its end.
    pub end: i64,
    /// Whether the source repeats.
    pub loops: bool,
}

impl Window {
    /// The window between the nearest whole ticks.
    pub fn new(start: f64, end: f64, loops: bool) -> Self {
        // Far past any music, and far enough from the ends of `i64` that sums of ticks can't overflow.
        const FARTHEST: f64 = 1e15;
        let [start, end] = [start, end].map(|tick| tick.round().clamp(-FARTHEST, FARTHEST) as i64);
        Self { start, end, loops }
    }

    /// The source's `events` as the item shows them: the loop unrolled, notes cut to the edges, and no closing event.
    /// Muted events are among them. Controllers from before the start come at the start, with their last value.
    pub fn played(&self, events: &[Event]) -> Result<Vec<Event>, TooManyEvents> {
        let length = source_length(events);
        let repeats = self.loops && length > 0;
        let notes = notes(events);
        let body = body(events);
        let turns = match repeats && !body.is_empty() {
            true => self.start.div_euclid(length)..(self.end - 1).div_euclid(length) + 1,
            false => 0..1,
        };
        if (turns.end - turns.start).saturating_mul(body.len() as i64) > MAX_PLAYED_EVENTS as i64 {
            return Err(TooManyEvents);
        }
        let others: Vec<_> = body.iter().filter(|event| !event.is_note_on() && !event.is_note_off()).collect();
        let mut played = self.chased(&others, turns.start * length);
        for shift in turns.map(|turn| turn * length) {
            let shown = others.iter().filter(|event| (self.start..self.end).contains(&(event.tick + shift)));
            played.extend(shown.map(|&event| Event { tick: event.tick + shift, ..event.clone() }));
            let cut = notes.iter().map(|note| Note {
                start: (note.start + shift).max(self.start),
                end: (note.end + shift).min(self.end),
                ..*note
            });
            played.extend(cut.filter(|note| note.start < note.end).flat_map(|note| note.events()));
        }
        Ok(merge(Vec::new(), played))
    }

    fn chased(&self, events: &[&Event], shift: i64) -> Vec<Event> {
        let mut seen = std::collections::HashSet::new();
        let earlier = events.iter().rev().filter(|event| event.tick + shift < self.start && !event.muted);
        let latest = earlier.filter(|event| match event.message[..] {
            [status @ 0xB0..=0xBF, number @ ..120, _] => seen.insert((status, number)),
            [status @ 0xC0..=0xEF, ..] => seen.insert((status, 0)),
            _ => false,
        });
        let mut chased: Vec<_> = latest.map(|&event| Event { tick: self.start, ..event.clone() }).collect();
        chased.reverse();
        chased
    }
}
