//! Many notes at once, in beats from the item's start.

use reaper_api::{Beats, Item, ItemRef, MidiByte, MidiChannel, MidiFrame, Pitch, Reaper, Velocity, tidy};
use reaper_rpp::midi::{self, Event, Note};
use saaga_core::{Page, Result, ToolError, ranged, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) const USUAL_VELOCITY: u8 = 96;
const USUAL_PAGE: usize = 500;

ranged! {
    /// Quarter notes.
    pub struct NoteLength(f64) in 0.001..=1e6;
}

#[derive(Deserialize, JsonSchema)]
struct NewNote {
    /// 0 to 127, or a name such as "F#3". Middle C is 60 and C4.
    pitch: Pitch,
    /// Quarter notes from the item's start.
    start_beats: Beats,
    /// Quarter notes.
    length_beats: NoteLength,
    /// Default 96.
    velocity: Option<Velocity>,
    /// From 0. Default 0.
    channel: Option<MidiChannel>,
}

#[derive(Deserialize, JsonSchema)]
struct NewController {
    /// Such as 1 for modulation, 11 for expression or 64 for the sustain pedal.
    controller: MidiByte,
    /// 0 to 127.
    value: MidiByte,
    /// Quarter notes from the item's start.
    start_beats: Beats,
    /// From 0. Default 0.
    channel: Option<MidiChannel>,
}

/// Which notes a tool takes.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Choice {
    /// Only notes that start at or after this many beats from the item's start.
    from_beats: Option<Beats>,
    /// Only notes that start before this.
    to_beats: Option<Beats>,
    /// Only this pitch and higher, as a number or a name.
    min_pitch: Option<Pitch>,
    /// Only this pitch and lower.
    max_pitch: Option<Pitch>,
}

impl Choice {
    pub(crate) fn takes(&self, note: &Note, midi: &MidiFrame<'_>) -> bool {
        self.from_beats.is_none_or(|from| note.start >= midi.tick_at_beat(from.get()))
            && self.to_beats.is_none_or(|to| note.start < midi.tick_at_beat(to.get()))
            && self.min_pitch.is_none_or(|min| note.pitch >= min.0)
            && self.max_pitch.is_none_or(|max| note.pitch <= max.0)
    }
}

pub(crate) fn note(midi: &MidiFrame<'_>, (start, end): (f64, f64), pitch: u8, velocity: u8, channel: u8) -> Note {
    let start = midi.tick_at_beat(start);
    Note { start, end: midi.tick_at_beat(end).max(start + 1), channel, pitch, velocity, selected: false, muted: false }
}

/// Add any number of notes and controller changes to a MIDI item. The item grows if they pass its end.
#[tool(write)]
async fn add_midi_notes(
    reaper: &Reaper,
    /// MIDI item, by GUID or project-wide index. create_midi_item makes one.
    item: ItemRef,
    /// The notes.
    notes: Option<Vec<NewNote>>,
    /// Controller (CC) changes.
    controllers: Option<Vec<NewController>>,
) -> Result<Value> {
    let (notes, controllers) = (notes.unwrap_or_default(), controllers.unwrap_or_default());
    let item = reaper.find_item(&item).await?;
    let midi = item.playing_take().await?.midi_frame().await?;
    let channel = |channel: Option<MidiChannel>| channel.map_or(0, MidiChannel::get);
    let note_events = notes.iter().flat_map(|new| {
        let span = (new.start_beats.get(), new.start_beats.get() + new.length_beats.get());
        note(&midi, span, new.pitch.0, new.velocity.map_or(USUAL_VELOCITY, Velocity::get), channel(new.channel))
            .events()
    });
    let changes = controllers.iter().map(|new| {
        Event::new(
            midi.tick_at_beat(new.start_beats.get()),
            [0xB0 | channel(new.channel), new.controller.get(), new.value.get()],
        )
    });
    let events: Vec<_> = note_events.chain(changes).collect();
    let last = events.iter().map(|event| event.tick).max();
    let last = last.ok_or_else(|| ToolError::invalid("Give at least one entry in `notes` or `controllers`."))?;
    let counts = midi.add(events).await?;
    if last > midi.window.end {
        item.set(Item::LENGTH, midi.time_at_tick(last) - midi.time_at_tick(midi.window.start)).await?;
    }
    item.answer(json!({
        "added_notes": notes.len(), "added_controllers": controllers.len(), "note_count": counts.notes,
        "length_beats": tidy(midi.beat_at_tick(last.max(midi.window.end))),
    }))
    .await
}

/// List a MIDI item's notes, in the form that add_midi_notes takes; 500 unless `limit` says otherwise. A looped item
/// gives one turn, and `loop_beats`.
#[tool(read)]
async fn get_midi_notes(
    reaper: &Reaper,
    /// MIDI item, by GUID or project-wide index.
    item: ItemRef,
    #[flatten] choice: Choice,
    #[flatten] page: Page,
) -> Result<Value> {
    let item = reaper.find_item(&item).await?;
    let midi = item.playing_take().await?.midi().await?;
    let beats = |ticks: i64| tidy((ticks as f64 / midi.ticks_per_beat * 1e4).round() / 1e4);
    let notes: Vec<_> = midi::notes(&midi.events).into_iter().filter(|note| choice.takes(note, &midi)).collect();
    let describe = |note: &Note| {
        let mut entry = json!({
            "pitch": note.pitch, "start_beats": beats(note.start - midi.window.start),
            "length_beats": beats(note.end - note.start), "velocity": note.velocity,
        });
        if note.channel != 0 {
            entry["channel"] = note.channel.into();
        }
        if note.muted {
            entry["muted"] = true.into();
        }
        entry
    };
    let shown: Vec<_> = page.or_limit(USUAL_PAGE).of(&notes).into_iter().map(describe).collect();
    let (length, controllers) =
        (midi::source_length(&midi.events), midi::body(&midi.events).iter().filter(|own| own.is_controller()));
    let mut reply = json!({
        "notes": shown, "total": notes.len(), "controller_count": controllers.count(),
        "length_beats": beats(midi.window.end - midi.window.start),
    });
    if midi.window.loops && midi.window.end > length {
        reply["loop_beats"] = beats(length).into();
    }
    item.answer(reply).await
}
