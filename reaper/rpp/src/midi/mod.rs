//! MIDI that a project holds: its events, their notes, pools, and where ticks fall on the timeline.

mod draft;
mod event;
mod file;
mod key_snap;
mod pool;
mod share;
mod stored;
mod timing;

pub use draft::{Counts, EventDraft};
pub use event::{Event, Note, NoteEvents, body, merge, note_events, notes, pack, source_length, unpack};
pub use file::{MidiFile, MidiFileError};
pub use key_snap::KeySnap;
pub(crate) use pool::rejoin_pools;
pub use pool::{Pools, fill_pools, has_pools, holder, holder_path, unpool};
pub(crate) use share::Score;
pub use stored::{
    DEFAULT_TICKS_PER_QUARTER, is_without_notes, new_source, read_events, ticks_per_quarter, write_events,
};
pub use timing::{MAX_PLAYED_EVENTS, Timing, TooManyEvents, Window};
