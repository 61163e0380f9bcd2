//! What notes are called.

use reaper_api::{MidiByte, MidiChannel, Pitch, Reaper, TrackIndex};
use saaga_core::{Result, ranged, tool};
use serde_json::{Value, json};

ranged! {
    struct PitchOrController(i64) in 0..=255;
}

/// Get a note number's name: 60 is C4.
#[tool(read)]
async fn midi_get_note_name(
    /// 0 to 127.
    note_number: MidiByte,
) -> Result<Value> {
    Ok(json!({ "note_number": note_number, "name": Pitch(note_number.get()).to_string() }))
}

/// Get the name that a track gives a note, as drum maps do. `note_name` is null if it gives none.
#[tool(read)]
async fn get_track_midi_note_name(
    reaper: &Reaper,
    /// Track, counted from 0.
    track_index: TrackIndex,
    /// Note number, 0 to 127; 128 + n asks for controller n.
    pitch: PitchOrController,
    /// MIDI channel, 0 to 15.
    #[default(0)]
    channel: MidiChannel,
) -> Result<Value> {
    let track = reaper.track(track_index).await?;
    track
        .answer(json!({ "pitch": pitch, "note_name": track.note_name(pitch.get(), channel.get().into()).await? }))
        .await
}
