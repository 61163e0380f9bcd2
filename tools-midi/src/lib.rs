//! MIDI Operations.

mod devices;
mod events;
mod insert;
mod names;
mod scale;

const CATEGORY: &str = "MIDI Operations";
