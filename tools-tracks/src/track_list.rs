//! Adding and deleting single tracks.

use reaper_api::{Reaper, TrackIndex, TrackLabel, TrackRef};
use saaga_core::{Result, tool};
use serde_json::{Value, json};

/// Insert an empty track. To make several, with names and levels, use create_tracks.
#[tool(write)]
async fn insert_track(
    reaper: &Reaper,
    /// Where it goes, counted from 0. A number past either end puts it first or last.
    index: i64,
    /// Give it the user's default FX and envelopes. A project file has no defaults.
    #[default(true)]
    use_defaults: bool,
) -> Result<TrackLabel> {
    reaper.insert_track(index, use_defaults).await?.label().await
}

/// Insert an empty track; the same as insert_track.
#[tool(write)]
async fn insert_track_at_index(
    reaper: &Reaper,
    /// Where it goes, counted from 0. A number past either end puts it first or last.
    index: i64,
    /// Give it the user's default FX and envelopes. A project file has no defaults.
    #[default(true)]
    want_defaults: bool,
) -> Result<TrackLabel> {
    insert_track(reaper, index, want_defaults).await
}

/// Delete a track with its items, FX and sends. The tracks in a folder stay. Later tracks move up by one.
#[tool(destructive)]
async fn delete_track(
    reaper: &Reaper,
    /// Track to delete, counted from 0.
    track_index: TrackIndex,
) -> Result<Value> {
    let track = reaper.track(track_index).await?;
    let deleted = track.label().await?;
    track.delete().await?;
    Ok(json!({ "deleted": deleted, "count": reaper.project().track_count().await? }))
}

/// Copy a track with its items, FX, envelopes and routing, to just after the original. A folder is copied with the
/// tracks in it. Copies get their own GUIDs.
#[tool(write)]
async fn duplicate_track(
    reaper: &Reaper,
    /// Track to copy: its name, GUID, or index from 0.
    track: TrackRef,
    /// Name for the copy; otherwise the original's.
    name: Option<String>,
) -> Result<Value> {
    let copies = reaper.find_track(&track).await?.duplicate().await?;
    if let Some((copy, name)) = copies.first().zip(name) {
        copy.set_name(&name).await?;
    }
    Ok(json!({ "tracks": TrackLabel::of_all(&copies).await? }))
}
