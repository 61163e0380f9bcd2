//! Changes to the notes that an item has.

use reaper_api::{ItemRef, MidiTake, Reaper};
use reaper_rpp::midi::{self, Event, Note};
use saaga_core::{Result, ToolError, ranged, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::notes::Choice;

ranged! {
    struct Semitones(i16) in -127..=127;
    /// From 0 to 1.
    pub struct Share(f64) in 0.0..=1.0;
    struct GridBeats(f64) in 0.01..=64.0;
    struct Factor(f64) in 0.0..=127.0;
    struct VelocitySpread(u8) in 0..=127;
}

/// How late swing makes the step of a grid with this index, in steps. At 1 it falls on the last of a triplet.
pub(crate) fn swing_delay(step: i64, swing: f64) -> f64 {
    if step % 2 == 0 { 0.0 } else { swing / 3.0 }
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
struct Changes {
    /// Semitones up; negative is down.
    transpose: Option<Semitones>,
    /// Move starts to a grid of this many beats: 0.25 is sixteenths, 0.5 eighths. Lengths stay.
    quantize: Option<GridBeats>,
    /// How far to move them to the grid, 0 to 1. Default 1.
    strength: Option<Share>,
    /// With quantize: delay every second grid line. 0 is straight and 1 a triplet feel.
    swing: Option<Share>,
    /// Multiply velocities by this.
    velocity_scale: Option<Factor>,
    /// Move each start at random by up to this many beats, such as 0.02.
    humanize_beats: Option<Share>,
    /// Change each velocity at random by up to this much.
    humanize_velocity: Option<VelocitySpread>,
}

impl Changes {
    fn apply(&self, note: Note, midi: &MidiTake<'_>, random: &mut fastrand::Rng) -> Result<Note> {
        let pitch = i16::from(note.pitch) + self.transpose.map_or(0, Semitones::get);
        let pitch = u8::try_from(pitch).ok().filter(|pitch| *pitch < 128).ok_or_else(|| {
            ToolError::invalid(format!(
                "Note {} would become {pitch}, outside 0 to 127. Transpose less, or choose fewer notes.",
                note.pitch
            ))
        })?;
        // The grid is the project's, wherever the item starts.
        let mut beat = midi.start_beat + midi.beat_at_tick(note.start);
        if let Some(grid) = self.quantize.map(GridBeats::get) {
            let line = |step: i64| (step as f64 + swing_delay(step, self.swing.map_or(0.0, Share::get))) * grid;
            let lines = [-1, 0, 1].map(|offset| line((beat / grid).floor() as i64 + offset));
            let nearest = lines.into_iter().min_by(|left, right| (left - beat).abs().total_cmp(&(right - beat).abs()));
            beat += (nearest.unwrap_or(beat) - beat) * self.strength.map_or(1.0, Share::get);
        }
        let mut spread = |most: f64| most * (2.0 * random.f64() - 1.0);
        beat += spread(self.humanize_beats.map_or(0.0, Share::get));
        let velocity = f64::from(note.velocity) * self.velocity_scale.map_or(1.0, Factor::get)
            + spread(self.humanize_velocity.map_or(0, VelocitySpread::get).into());
        // A note stays within its source, whose length is that of a loop.
        let last = midi::source_length(&midi.events).max(note.end).max(1);
        let start = midi.tick_at_beat(beat - midi.start_beat).min(last - 1).max(midi.window.start.min(note.start));
        let end = (start + note.end - note.start).min(last);
        Ok(Note { start, end, pitch, velocity: velocity.round().clamp(1.0, 127.0) as u8, ..note })
    }
}

/// Change or delete a MIDI item's notes: all of them, or those in a range of time or pitch. Several changes can go in
/// one call.
#[tool(destructive)]
async fn edit_midi_notes(
    reaper: &Reaper,
    /// MIDI item, by GUID or project-wide index.
    item: ItemRef,
    #[flatten] choice: Choice,
    /// Delete the chosen notes.
    #[default(false)]
    delete: bool,
    #[flatten] changes: Changes,
    /// The same seed humanises the same way.
    #[default(1)]
    seed: u32,
) -> Result<Value> {
    if delete != (changes == Changes::default()) {
        return Err(ToolError::invalid("Give `delete`, or else a change such as `transpose` or `quantize`."));
    }
    if changes.quantize.is_none() && changes.swing.or(changes.strength).is_some() {
        return Err(ToolError::invalid("`swing` and `strength` need `quantize`, the grid in beats, such as 0.25."));
    }
    let item = reaper.find_item(&item).await?;
    let mut midi = item.playing_take().await?.midi().await?;
    let chosen: Vec<_> =
        midi::note_events(&midi.events).into_iter().filter(|found| choice.takes(&found.note, &midi)).collect();
    if chosen.is_empty() {
        return Err(ToolError::not_found("No note starts in that range at those pitches. See get_midi_notes."));
    }
    let (mut kept, mut moved): (Vec<_>, _) = (midi.events.iter().cloned().map(Some).collect(), Vec::new());
    let random = &mut fastrand::Rng::with_seed(seed.into());
    for found in &chosen {
        kept[found.on] = None;
        let old_off = found.off.and_then(|off| kept[off].take());
        if !delete {
            let [on, off] = changes.apply(found.note, &midi, random)?.events();
            // A note-off has a velocity of its own.
            let message =
                old_off.map_or(off.message.clone(), |old| vec![old.message[0], off.message[1], old.message[2]]);
            moved.extend([on, Event { message, ..off }]);
        }
    }
    midi.events = midi::merge(kept.into_iter().flatten().collect(), moved);
    midi.write().await?;
    item.answer(json!({ if delete { "deleted" } else { "changed" }: chosen.len(), "note_count": midi::notes(&midi.events).len() })).await
}
