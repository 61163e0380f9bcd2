//! Standard MIDI files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use futures::future::try_join_all;
use futures::try_join;
use reaper_api::{Item, ItemRef, MIDI_FILE, Reaper, Take, TrackRef, Unbatched, tidy};
use reaper_model::{Content, Model};
use reaper_rpp::midi::{self, DEFAULT_TICKS_PER_QUARTER, Event, MidiFile, Window};
use reaper_rpp::tempo::TempoMap;
use saaga_core::{Destination, Existing, FilePath, Result, ToolError, blocking, tool};
use serde_json::{Value, json};

/// A file's tempo moves in steps, so a ramp becomes one each sixteenth.
const RAMP_STEP: f64 = 0.25;
/// Bounds the steps of a ramp, and keeps ticks from overflowing.
const MAX_BEATS: f64 = 1e6;

/// What an item plays.
struct Part {
    track: i64,
    track_name: String,
    start: f64,
    /// At ticks from the project's start.
    events: Vec<Event>,
}

fn tick_at(quarters: f64) -> i64 {
    (quarters * DEFAULT_TICKS_PER_QUARTER as f64).round() as i64
}

/// A take to export.
struct Chosen<'r> {
    item: Item<'r>,
    take: i64,
    /// The stretches of it that play, in seconds. None is all of it.
    stretches: Option<Vec<Range<f64>>>,
}

/// What an export of tracks leaves out.
#[derive(Default)]
struct LeftOut {
    /// The tracks that a mute or a solo silences.
    silenced: BTreeSet<usize>,
    /// The items of which another replaces a stretch.
    replaced: BTreeSet<i64>,
}

/// The MIDI takes that play on these tracks, or else on all that no mute or solo silences.
async fn playing_takes<'r>(reaper: &'r Reaper, tracks: Option<&[TrackRef]>) -> Result<(Vec<Chosen<'r>>, LeftOut)> {
    let named: Option<HashSet<_>> = match tracks {
        Some(tracks) => Some(reaper.find_tracks(tracks).await?.iter().map(|track| track.index() as usize).collect()),
        None => None,
    };
    let (items, blocks) = try_join!(reaper.project().items(), reaper.project().blocks())?;
    let model = Model::new(blocks.root());
    let items: HashMap<_, _> = model.items().map(|(_, item)| item.0.id()).zip(items).collect();
    let mut chosen = Vec::new();
    let mut left_out = LeftOut::default();
    for (index, (track, is_silenced)) in model.tracks().iter().zip(model.silenced()).enumerate() {
        if named.as_ref().is_some_and(|named| !named.contains(&index)) {
            continue;
        }
        for heard in track.timeline().all().iter().filter(|heard| heard.has_midi) {
            if is_silenced && named.is_none() {
                left_out.silenced.insert(index);
            } else if let Some(&item) = items.get(&heard.item.0.id()) {
                left_out.replaced.extend(item.index().filter(|_| heard.may_lose_notes()));
                let stretches = (!heard.covers.is_empty()).then(|| heard.uncovered());
                let takes = heard.item.playing_takes().into_iter().filter(|take| Content::of(*take) == Content::Midi);
                chosen.extend(takes.map(|take| Chosen { item, take: take.index as i64, stretches: stretches.clone() }));
            }
        }
    }
    Ok((chosen, left_out))
}

/// The active take of each of these items, whole.
async fn named_takes<'r>(reaper: &'r Reaper, items: &[ItemRef]) -> Result<Vec<Chosen<'r>>> {
    let takes = try_join_all(reaper.find_items(items).await?.into_iter().map(Item::active_take)).await?;
    Ok(takes
        .into_iter()
        .flatten()
        .map(|take| Chosen { item: take.item, take: take.index(), stretches: None })
        .collect())
}

async fn read_part(Chosen { item, take, stretches }: Chosen<'_>, tempo: &TempoMap) -> Result<Part> {
    let (take, track, gain) = try_join!(item.take(take), item.track(), item.get(Item::GAIN))?;
    let (midi, track_name, pitch, take_gain) =
        try_join!(take.midi_under(tempo.clone()), track.name(), take.get(Take::PITCH), take.get(Take::GAIN))?;
    let beat_at = |tick| midi.start_beat + midi.beat_at_tick(tick);
    if ![midi.window.start, midi.window.end].into_iter().all(|tick| beat_at(tick).abs() <= MAX_BEATS) {
        let item = item.title();
        return Err(ToolError::limit(format!("{item} reaches past {MAX_BEATS} beats. Move it, or leave it out.")));
    }
    let placed = |tick| tick_at(beat_at(tick));
    let window_of = |stretch: &Range<f64>| Window {
        start: midi.tick_at_time(stretch.start),
        end: midi.tick_at_time(stretch.end),
        ..midi.window
    };
    let mut events = Vec::new();
    for window in stretches.map_or(vec![midi.window], |stretches| stretches.iter().map(window_of).collect()) {
        events.extend(window.played(&midi.events).map_err(|error| ToolError::limit(format!("{error}.")))?);
    }
    events.retain(|event| !event.muted && event.as_track_name().is_none() && !event.is_all_notes_off());
    for event in &mut events {
        event.tick = placed(event.tick);
        event.apply_take(pitch, gain * take_gain);
    }
    events.push(Event::end_of_source(placed(midi.window.end)));
    Ok(Part { track: track.index(), track_name, start: midi.start_beat, events })
}

/// The tempo and time signature from `start` to `end`, in quarter notes, at ticks from `start`.
fn conductor(tempo: &TempoMap, start: f64, end: f64) -> Vec<Event> {
    let mut places = vec![start];
    for (index, point) in tempo.points().iter().enumerate() {
        let at = tempo.quarters_at(point.time);
        let ramp_end = tempo
            .points()
            .get(index + 1)
            .filter(|_| point.ramps)
            .map_or(at, |next| tempo.quarters_at(next.time).min(end));
        let steps = (1..).map(|step| at + f64::from(step) * RAMP_STEP).take_while(|place| *place < ramp_end);
        places.extend([at].into_iter().chain(steps).filter(|place| *place > start && *place < end));
    }
    let (mut events, mut last_signature) = (Vec::new(), None);
    for (index, place) in places.iter().enumerate() {
        let (tick, time, next) =
            (tick_at(place - start), tempo.seconds_at(*place), places.get(index + 1).copied().unwrap_or(end));
        let signature = tempo.signature_at(time + 1e-6);
        if last_signature.replace(signature) != Some(signature) {
            events.push(Event::time_signature(tick, signature.numerator() as u8, signature.denominator() as u32));
        }
        let seconds = tempo.seconds_at(next) - time;
        events.push(Event::tempo(
            tick,
            if seconds > 1e-6 { 60.0 * (next - place) / seconds } else { tempo.bpm_at(time) },
        ));
    }
    events.push(Event::end_of_source(tick_at(end - start)));
    events
}

/// Write MIDI to a standard .mid file as it plays: loops unrolled, with the tempo map, a track for each track. With
/// neither `tracks` nor `items` it takes the whole project, but for tracks that a mute or a solo silences.
#[tool(destructive)]
async fn export_midi(
    reaper: &Reaper,
    _: &Unbatched,
    /// The .mid file to write.
    path: FilePath,
    /// Only these tracks, by name, GUID or index.
    tracks: Option<Vec<TrackRef>>,
    /// Only these items, by GUID or index. The file then starts with the first of them.
    items: Option<Vec<ItemRef>>,
    /// Merge everything into one track (type 0).
    #[default(false)]
    single_track: bool,
    /// Replace the file if it exists.
    #[default(false)]
    overwrite: bool,
) -> Result<Value> {
    let target = reaper.target(Destination::output(path, MIDI_FILE, Existing::by_overwrite(overwrite))).await?;
    let (chosen, LeftOut { silenced, replaced }) = match (&tracks, &items) {
        (Some(_), Some(_)) => return Err(ToolError::invalid("Give `tracks` or `items`, not both.")),
        (None, Some(items)) => (named_takes(reaper, items).await?, LeftOut::default()),
        (tracks, None) => playing_takes(reaper, tracks.as_deref()).await?,
    };
    let tempo = reaper.project().tempo_map().await?;
    let mut parts = try_join_all(chosen.into_iter().map(|take| read_part(take, &tempo)).collect::<Vec<_>>()).await?;
    let first = parts.iter().map(|part| part.start).reduce(f64::min).ok_or_else(|| {
        ToolError::not_found(match silenced.is_empty() {
            true => "There is no MIDI item to export. See list_items.",
            false => "A mute or a solo silences every track with MIDI. Name some in `tracks`.",
        })
    })?;
    let start = if items.is_some() { first } else { first.min(0.0) };
    parts.sort_by_key(|part| part.track);
    parts.iter_mut().flat_map(|part| &mut part.events).for_each(|event| event.tick -= tick_at(start));

    let mut file = MidiFile::default();
    for group in parts.chunk_by(|left, right| left.track == right.track) {
        let name = vec![Event::track_name(&group[0].track_name)];
        let named = (!single_track).then_some(name).into_iter().chain(group.iter().map(|part| part.events.clone()));
        file.tracks.extend(MidiFile { tracks: named.collect() }.merged().tracks);
    }
    let beats = file.tracks.iter().map(|track| midi::source_length(track)).max().unwrap_or(0) as f64
        / DEFAULT_TICKS_PER_QUARTER as f64;
    let notes = file.tracks.iter().flatten().filter(|event| event.is_note_on()).count();
    let track_count = file.tracks.len();
    file.tracks.insert(0, conductor(&tempo, start, start + beats));
    let bytes = if single_track { file.merged() } else { file }.to_bytes();
    let bytes = bytes.map_err(|error| ToolError::limit(format!("The file {error}.")))?;
    let written = blocking(move || target.write(&bytes)).await?;
    let mut reply = json!({
        "path": written.path, "tracks": track_count, "notes": notes, "length_beats": tidy(beats),
        "backup": written.backup, "silenced_track_indices": silenced,
    });
    if !replaced.is_empty() {
        reply["replaced_item_indices"] = json!(replaced);
        reply["warning"] = "The notes of these items are left out where another item replaces them, by the item mix \
                            behaviour. Name the items in `items` to export them whole."
            .into();
    }
    Ok(reply)
}
