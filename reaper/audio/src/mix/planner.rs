//! What all parts of one mix share while it is read from the project.

use std::collections::HashSet;

use reaper_rpp::envelope::Envelope;
use reaper_rpp::midi::MAX_PLAYED_EVENTS;
use reaper_rpp::{Block, Field};

use super::strip::Clock;
use super::{MAX_SECONDS, Missing, Project, notes};
use crate::Result;

const AUTOMATION_OVERRIDE: Field = Field::new("GLOBAL_AUTO -1", 1);
const BYPASS_ALL_ENVELOPES: f64 = 5.0;

pub(super) struct Planner<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) sample_rate: u32,
    /// Project time at the mix's frames.
    pub(super) clock: Clock,
    /// Nothing that starts at this frame or later is played.
    pub(super) frames: i64,
    pub(super) missing: Vec<Missing>,
    reported: HashSet<Missing>,
    messages: usize,
    plays_envelopes: bool,
}

impl<'a> Planner<'a> {
    pub(super) fn new(project: &'a Project<'a>, start: f64, frames: i64, sample_rate: u32) -> Self {
        Self {
            project,
            sample_rate,
            clock: Clock { start, step: f64::from(sample_rate).recip() },
            frames,
            missing: Vec::new(),
            reported: HashSet::new(),
            messages: 0,
            plays_envelopes: project.root.get(AUTOMATION_OVERRIDE) != BYPASS_ALL_ENVELOPES,
        }
    }

    /// The frame of the mix that is nearest to a project time.
    pub(super) fn frame_at(&self, time: f64) -> i64 {
        ((time - self.clock.start).clamp(-MAX_SECONDS, MAX_SECONDS) * f64::from(self.sample_rate)).round() as i64
    }

    /// Notes that something would be heard and is not played.
    pub(super) fn report(&mut self, place: &str, cause: impl Into<String>) {
        let missing = Missing { place: place.to_owned(), cause: cause.into() };
        if self.reported.insert(missing.clone()) {
            self.missing.push(missing);
        }
    }

    /// The envelope in `block`, if it is active and has points.
    pub(super) fn envelope(&mut self, block: Option<&Block>, place: &str) -> Option<Envelope> {
        let envelope = block.map(Envelope::read).filter(|envelope| envelope.active && self.plays_envelopes)?;
        if envelope.has_automation_items {
            self.report(place, "Automation items are not played");
        }
        (!envelope.points.is_empty()).then_some(envelope)
    }

    /// Holds the MIDI of the whole mix to its limit, which sends that split and join could pass many times over.
    pub(super) fn count_messages(&mut self, more: usize) -> Result<()> {
        self.messages += more;
        if self.messages > MAX_PLAYED_EVENTS { Err(notes::too_many()) } else { Ok(()) }
    }
}
