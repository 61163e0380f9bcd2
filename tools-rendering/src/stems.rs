//! Bouncing and freezing.

use futures::future::try_join_all;
use futures::try_join;
use reaper_api::{Action, Reaper, Render, RenderSource, Track, TrackIndex, TrackRef, Unbatched};
use reaper_audio::Depth;
use reaper_audio::delivery::Format;
use saaga_core::{Call, Destination, Existing, Result, ToolError, Writer, file_name_from, tool};
use serde_json::{Value, json};

use crate::jobs::track_name;
use crate::options::{RENDER_FILE, Tail};
use crate::render::{add_as_track, describe, project_rate};
use crate::renderer::{Order, render};

/// Render the selected tracks, each after its fader, to float WAV files in the project's recording folder.
#[tool(write)]
async fn bounce_tracks(
    reaper: &Reaper,
    writer: &Writer,
    call: &Call,
    _: &Unbatched,
    /// Put each file on a new track above its source, and mute the source, which silences its sends too.
    #[default(true)]
    add_to_project: bool,
    /// Tracks by index, GUID or name, in place of the selected ones.
    tracks: Option<Vec<TrackRef>>,
    /// Seconds more at the end, for reverb and delay to ring out.
    #[default(0)]
    tail: Tail,
) -> Result<Value> {
    let project = reaper.project();
    let mut tracks = match &tracks {
        Some(tracks) => reaper.find_tracks(tracks).await?,
        None => project.selected_tracks().await?,
    };
    if tracks.is_empty() {
        return Err(ToolError::invalid("No track is selected. Name some in `tracks`."));
    }
    tracks.sort_by_key(|track| track.index());
    tracks.dedup_by_key(|track| track.index());
    let (folder, (end, _), sample_rate) = try_join!(project.recording_folder(), project.ends(), project_rate(project))?;
    let folder = folder
        .ok_or_else(|| ToolError::conflict("The files go beside the project, which has no file yet. Save it first."))?;
    if end <= 0.0 {
        return Err(ToolError::invalid("The project is empty, so there is nothing to bounce."));
    }
    let names = try_join_all(tracks.iter().copied().map(track_name)).await?;
    let (mut orders, mut destinations) = (Vec::new(), Vec::new());
    for (track, name) in tracks.iter().zip(&names) {
        let source = RenderSource::Stem(track.not_master("be bounced; use render_project")?);
        let render = Render { source, range: (0.0, end), tail: tail.get(), sample_rate, channels: 2 };
        orders.push(Order { render, format: Format::Wav(Depth::Float), level: None });
        let path = folder.join(format!("{}-stem.wav", file_name_from(name)));
        destinations.push(Destination::output(path, RENDER_FILE, Existing::Renumber));
    }
    let (rendered, _) = render(reaper, call, &orders, writer.targets(call, destinations).await?, false).await?;
    let mut files = Vec::new();
    for (added, ((order, track), rendered)) in (0..).zip(orders.iter().zip(tracks).zip(&rendered)) {
        let mut file = describe(order, rendered);
        if add_to_project {
            track.set(Track::MUTE, true).await?;
            file["track_index"] = add_as_track(reaper, order, &rendered.file.path, track.index() + added).await?.into();
        }
        files.push(file);
    }
    Ok(json!({ "files": files }))
}

/// Freeze a track: its items and FX are put aside, and a file of their sound plays in their place. The fader, pan and
/// sends stay live. unfreeze_track takes it back.
#[tool(write)]
async fn freeze_track(
    reaper: &Reaper,
    _: &Unbatched,
    /// Track, counted from 0.
    track_index: TrackIndex,
) -> Result<Value> {
    reaper.project().check_recording_folder().await?;
    change_freeze(reaper, reaper.track(track_index).await?.not_master("be frozen")?, Action::FREEZE).await
}

/// Give a frozen track its own items and FX back.
#[tool(destructive)]
async fn unfreeze_track(
    reaper: &Reaper,
    _: &Unbatched,
    /// Track, counted from 0.
    track_index: TrackIndex,
) -> Result<Value> {
    let track = reaper.track(track_index).await?;
    if track.get(Track::FREEZE_COUNT).await? == 0 {
        return Err(ToolError::invalid(format!(
            "Track {} is not frozen, so there is nothing to take back.",
            track.index()
        )));
    }
    change_freeze(reaper, track, Action::UNFREEZE).await
}

async fn change_freeze(reaper: &Reaper, track: Track<'_>, action: Action) -> Result<Value> {
    let before = track.get(Track::FREEZE_COUNT).await?;
    reaper.run_on_tracks(action, &[track]).await?;
    let (count, items, fx) = try_join!(track.get(Track::FREEZE_COUNT), track.item_count(), track.fx_count())?;
    if count == before {
        return Err(ToolError::conflict(
            "REAPER left the track as it was. It may be empty, or the freeze was cancelled.",
        ));
    }
    track.answer(json!({ "frozen": count > 0, "freeze_count": count, "item_count": items, "fx_count": fx })).await
}
