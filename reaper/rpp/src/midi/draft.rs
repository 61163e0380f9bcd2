//! A source's events through a series of additions, which are put in order once.

use super::event::{merge_ranked, rank};
use super::{Event, body, source_length};

/// REAPER keeps the tension of a curved controller in a meta event, which it does not count as text.
const CURVE_DATA: &[u8] = b"\xFF\x0FCCBZ ";

/// How many events of each kind a source has, as REAPER counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Notes.
    pub notes: usize,
    /// Channel messages other than notes.
    pub controllers: usize,
    /// Text and SysEx.
    pub texts: usize,
}

impl Counts {
    /// Those of a source's events. The closing one does not count.
    pub fn of(events: &[Event]) -> Self {
        let mut counts = Self::default();
        for event in body(events) {
            counts.add(event);
        }
        counts
    }

    fn add(&mut self, event: &Event) {
        let is_text = matches!(event.message[..], [0xF0 | 0xFF, ..]) && !event.message.starts_with(CURVE_DATA);
        self.notes += usize::from(event.is_note_on());
        self.controllers += usize::from(event.is_controller());
        self.texts += usize::from(is_text);
    }
}

/// A source's events and those added since. It gives what a [`merge`](super::merge) for each addition would.
#[derive(Clone, Debug, Default)]
pub struct EventDraft {
    events: Vec<Event>,
    /// Each with its rank on its tick.
    added: Vec<(i64, Event)>,
    additions: i64,
    length: i64,
    counts: Counts,
}

impl EventDraft {
    /// A draft of a source's events, the closing one included.
    pub fn new(events: Vec<Event>) -> Self {
        Self { length: source_length(&events), counts: Counts::of(&events), events, ..Self::default() }
    }

    /// Adds events.
    pub fn add(&mut self, events: Vec<Event>) {
        for event in events {
            self.length = self.length.max(event.tick);
            self.counts.add(&event);
            self.added.push((rank(&event, self.additions), event));
        }
        self.additions += 1;
    }

    /// See [`source_length`].
    pub fn length(&self) -> i64 {
        self.length
    }

    /// How many events it has in all.
    pub fn total(&self) -> usize {
        self.events.len() + self.added.len()
    }

    /// How many of each kind.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// All the events, in order.
    pub fn into_events(self) -> Vec<Event> {
        merge_ranked(self.events, self.added)
    }
}
