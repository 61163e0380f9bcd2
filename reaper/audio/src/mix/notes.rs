//! The MIDI that reaches an instrument. No stock plug-in makes MIDI, so all of it is known before the mix starts.

use reaper_rpp::item::{Take, TakeValue};
use reaper_rpp::midi::{self, MAX_PLAYED_EVENTS, Timing};

use super::planner::Planner;
use crate::{AudioError, Result};

/// A channel message at a frame of the mix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub(super) frame: i64,
    pub(super) bytes: [u8; 3],
}

/// Messages, in order once they are [`sort`]ed.
pub(super) type Notes = Vec<Message>;

/// The messages of a MIDI take within the planner's range. A note that is held at the range's start begins there.
pub(super) fn of_take(take: Take<'_>, place: &str, planner: &mut Planner) -> Result<Notes> {
    let project = planner.project;
    let Some((timing, source)) = Timing::of(take, &project.tempo).zip(take.source()) else { return Ok(Notes::new()) };
    let events = midi::read_events(midi::holder(project.root, source.0));
    if events.is_empty() && source.file().is_some() {
        planner.report(place, "MIDI that is kept in a file outside the project is not played");
    }
    let tick_at = |frame| timing.tick_at(planner.clock.time(frame), &project.tempo);
    let mut window = timing.window(take, &project.tempo);
    window.start = window.start.max(tick_at(0).round() as i64);
    window.end = window.end.min((tick_at(planner.frames).ceil() as i64).saturating_add(1));
    let played = window.played(&events).map_err(|_| too_many())?;
    let gain = take.item.gain() * take.get(TakeValue::Gain);
    let messages = played.into_iter().filter(|event| !event.muted).filter_map(|mut event| {
        event.apply_take(take.get(TakeValue::Pitch), gain);
        let bytes = <[u8; 3]>::try_from(event.message.as_slice()).ok().filter(|bytes| bytes[0] < 0xF0)?;
        Some(Message { frame: planner.frame_at(timing.time_at(event.tick as f64, &project.tempo)).max(0), bytes })
    });
    let messages: Notes = messages.collect();
    planner.count_messages(messages.len())?;
    Ok(messages)
}

pub(super) fn too_many() -> AudioError {
    AudioError::Limit(format!("The render plays over {MAX_PLAYED_EVENTS} MIDI events. Render a shorter range"))
}

/// Puts the messages of several items in order. Items come by position, so one's last note ends before the next starts.
pub(super) fn sort(notes: &mut Notes) {
    notes.sort_by_key(|message| message.frame);
}

/// Which channels a send takes and where it puts them, counted from 1; 0 is all, as they are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ChannelMap {
    from: u8,
    to: u8,
}

impl ChannelMap {
    /// `None` where the send carries no MIDI.
    pub(super) fn from_flags(flags: i64) -> Option<Self> {
        let map = Self { from: (flags & 31) as u8, to: (flags >> 5 & 31) as u8 };
        (map.from <= 16 && map.to <= 16).then_some(map)
    }

    pub(super) fn apply(self, mut message: Message) -> Option<Message> {
        let is_taken = self.from == 0 || self.from == (message.bytes[0] & 15) + 1;
        if self.to > 0 {
            message.bytes[0] = message.bytes[0] & 0xF0 | (self.to - 1);
        }
        is_taken.then_some(message)
    }
}
