//! Files into the project.

use std::path::{Path, PathBuf};

use futures::future::try_join_all;
use reaper_api::{AUDIO_FILE, Destination, Item, MIDI_FILE, Reaper, Seconds, Track, TrackRef, media_kind, tidy};
use reaper_rpp::midi::{self, DEFAULT_TICKS_PER_QUARTER, Event, MidiFile, MidiFileError};
use reaper_rpp::tempo::TempoMap;
use saaga_core::{ErrorKind, FilePath, PathGuard, Result, ToolError, blocking, tool};
use serde_json::{Value, json};

use crate::many::summaries;

const MAX_FILES: usize = 1_000;

/// What becomes one item.
enum Media {
    File(PathBuf),
    Midi(Vec<Event>),
}

#[derive(Default)]
struct Import {
    /// Each with its name.
    parts: Vec<(String, Media)>,
    skipped: Vec<String>,
    midi_events: usize,
    /// The first tempo that a MIDI file states.
    bpm: Option<f64>,
}

impl Import {
    fn add_file(&mut self, guard: &PathGuard, path: &Path, is_merged: bool) -> Result<()> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if !MIDI_FILE.matches(path) {
            self.parts.push((name, Media::File(guard.input(path, media_kind(path))?)));
            return Ok(());
        }
        let path = guard.input(path, &MIDI_FILE)?;
        let bytes = std::fs::read(&path).map_err(|error| ToolError::io("read", &path, error))?;
        let file = MidiFile::parse_after(self.midi_events, &bytes).map_err(|error| {
            let kind =
                if matches!(error, MidiFileError::TooManyEvents) { ErrorKind::Limit } else { ErrorKind::Invalid };
            ToolError::new(kind, format!("{} {error}.", path.display()))
        })?;
        self.midi_events += file.tracks.iter().map(Vec::len).sum::<usize>();
        self.bpm = self.bpm.or(file.tracks.iter().flatten().find_map(Event::as_tempo));
        let mut tracks = if is_merged { file.merged() } else { file }.tracks;
        tracks.retain(|events| events.iter().any(Event::is_note_on));
        if tracks.is_empty() {
            return Err(ToolError::invalid(format!("{} has no notes.", path.display())));
        }
        let is_alone = tracks.len() == 1;
        for mut events in tracks {
            let own = events.iter().find_map(Event::as_track_name).filter(|own| !is_alone && !own.trim().is_empty());
            events.retain(|event| event.as_tempo().is_none() && event.as_track_name().is_none());
            self.parts.push((own.unwrap_or_else(|| name.clone()), Media::Midi(events)));
        }
        Ok(())
    }

    fn add_folder(&mut self, guard: &PathGuard, folder: &Path) -> Result<()> {
        let entries = folder.read_dir().map_err(|error| ToolError::io("read", folder, error))?;
        let mut names: Vec<_> =
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        // macOS leaves a `._` twin beside each file on a foreign disk.
        names.retain(|name| !name.starts_with('.'));
        names.sort_by(|left, right| natord::compare_ignore_case(left, right));
        let is_media = |name: &String| [&AUDIO_FILE, &MIDI_FILE].iter().any(|kind| kind.matches(name.as_ref()));
        (names, self.skipped) = names.into_iter().partition(is_media);
        match names.len() {
            0 => Err(ToolError::not_found(format!(
                "{} holds no audio or MIDI files. Subfolders are not read.",
                folder.display()
            ))),
            1..=MAX_FILES => names.iter().try_for_each(|name| self.add_file(guard, &folder.join(name), true)),
            _ => Err(ToolError::limit(format!("The folder holds over {MAX_FILES} files. Import it in parts."))),
        }
    }
}

async fn place<'r>(
    track: Track<'r>,
    (name, media): (String, Media),
    position: f64,
    tempo: &TempoMap,
) -> Result<Item<'r>> {
    let mut events = match media {
        Media::File(path) => return track.add_media(&path, position, None).await,
        Media::Midi(events) => events,
    };
    let beat = |tick: i64| tick as f64 / DEFAULT_TICKS_PER_QUARTER as f64;
    let end = tempo.seconds_at(tempo.quarters_at(position) + beat(midi::source_length(&events)).ceil().max(1.0));
    let item = track.add_midi_item(position, end).await?;
    let take = item.playing_take().await?;
    let midi = take.midi_frame().await?;
    events.pop();
    events.iter_mut().for_each(|event| event.tick = midi.tick_at_beat(beat(event.tick)));
    midi.add(events).await?;
    take.set_name(&name).await.map(|_| item)
}

/// Bring an audio or MIDI file, or a whole folder of stems, into the project. Without `track`, each file, and each
/// part of a MIDI file, gets a new track with its name. MIDI follows the project's tempo; `file_bpm` says what it had.
#[tool(write)]
async fn import_media(
    reaper: &Reaper,
    /// A file or a folder. Audio is played from where it is, not copied.
    path: FilePath,
    /// The track for a file, by name, GUID or index. For a folder, the track that the new ones go in.
    track: Option<TrackRef>,
    /// Seconds.
    #[default(0)]
    position: Seconds,
) -> Result<Value> {
    let (guard, has_track) = (reaper.guard().clone(), track.is_some());
    let (import, is_folder) = blocking(move || {
        let (mut import, folder) = (Import::default(), guard.folder(&path).ok().filter(|folder| folder.is_dir()));
        match &folder {
            Some(folder) => import.add_folder(&guard, folder)?,
            None => import.add_file(&guard, &path, has_track)?,
        }
        Ok((import, folder.is_some()))
    })
    .await?;
    let (named, tempo) = (
        try_join_all(track.iter().map(|track| reaper.find_track(track))).await?.pop(),
        reaper.project().tempo_map().await?,
    );
    let tracks = match named.filter(|_| !is_folder) {
        Some(track) => vec![track],
        None => {
            let tracks = reaper.insert_tracks(i64::MAX, import.parts.len(), false).await?;
            try_join_all(tracks.iter().zip(&import.parts).map(|(track, (name, _))| track.set_name(name))).await?;
            if let Some(folder) = named {
                reaper.project().outline().await?.move_tracks(&tracks, Destination::Folder(folder)).await?;
            }
            tracks
        }
    };
    let placed = tracks.into_iter().zip(import.parts).map(|(track, part)| place(track, part, position.get(), &tempo));
    let mut reply = summaries(reaper, &try_join_all(placed.collect::<Vec<_>>()).await?).await?;
    if let Some(bpm) = import.bpm {
        reply["file_bpm"] = tidy((bpm * 100.0).round() / 100.0).into();
    }
    if !import.skipped.is_empty() {
        reply["skipped"] = json!(import.skipped);
    }
    Ok(reply)
}
