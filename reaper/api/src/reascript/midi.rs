//! MIDI in takes, and MIDI devices.

use crate::MediaItemTake;
use crate::signature::reascript;

reascript! {
    /// The functions about MIDI. Events travel as one buffer, so any number of them costs one call.
    trait Midi {
        Read fn TakeIsMIDI(take: MediaItemTake) -> bool;
        Read fn MIDI_GetAllEvts(take: MediaItemTake) -> (bool, Vec<u8>);
        Edit fn MIDI_SetAllEvts(take: MediaItemTake, events: Vec<u8>) -> bool;
        Edit fn MIDI_Sort(take: MediaItemTake);
        Read fn MIDI_GetPPQPosFromProjTime(take: MediaItemTake, time: f64) -> f64;
        Read fn MIDI_GetScale(take: MediaItemTake) -> (bool, i64, i64, String);
        Read fn GetNumMIDIInputs() -> i64;
        Read fn GetNumMIDIOutputs() -> i64;
        Read fn GetMIDIInputName(device: i64, buffer: String) -> (bool, String);
        Read fn GetMIDIOutputName(device: i64, buffer: String) -> (bool, String);
    }
}
