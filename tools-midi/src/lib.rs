//! MIDI Operations.

mod chords;
mod devices;
mod events;
mod export;
mod insert;
mod names;
mod note_edits;
mod notes;
mod pattern;
mod scale;

const CATEGORY: &str = "MIDI Operations";
