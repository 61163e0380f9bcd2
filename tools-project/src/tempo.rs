//! Tempo and time signature.

use reaper_api::{Bpm, Index, Reaper, Seconds, TempoChange, TempoMarker, tidy, time_signature};
use reaper_rpp::tempo::TempoPoint;
use reaper_rpp::tempo_edit::TempoDraft;
use saaga_core::{Result, tool};
use serde_json::{Value, json};

use crate::UTILITIES;

async fn meter_at(reaper: &Reaper, position: f64) -> Result<Value> {
    let (numerator, denominator, tempo) = reaper.project().meter_at(position).await?;
    Ok(json!({ "tempo": tidy(tempo), "numerator": numerator, "denominator": denominator, "position": tidy(position) }))
}

/// Makes a change at `position`, or else at the marker that `governs` the cursor, or else at the start.
async fn change(
    reaper: &Reaper,
    position: Option<Seconds>,
    governs: fn(&TempoPoint) -> bool,
    change: TempoChange,
) -> Result<Value> {
    let time = match position {
        Some(position) => position.get(),
        None => {
            let cursor = reaper.cursor().await?;
            let in_force = |draft: &mut TempoDraft| {
                let points = draft.through_time(cursor).points();
                let begun = &points[..points.partition_point(|point| point.time <= cursor)];
                begun.iter().rfind(|point| governs(point)).map_or(0.0, |point| point.time)
            };
            reaper.project().ask_tempo(in_force).await?
        }
    };
    meter_at(reaper, reaper.project().change_tempo(time, change).await? + 1e-10).await
}

/// Get the tempo in BPM at the edit cursor.
#[tool(read)]
async fn get_project_tempo(reaper: &Reaper) -> Result<Value> {
    meter_at(reaper, reaper.cursor().await?).await
}

/// Set the tempo. Items and markers that are attached to beats, as they are by default, move with it.
#[tool(write)]
async fn set_project_tempo(
    reaper: &Reaper,
    /// Quarter notes a minute, 1 to 960.
    tempo: Bpm,
    /// Seconds at which a tempo marker starts it. Left out, the tempo in force at the edit cursor changes.
    position: Option<Seconds>,
) -> Result<Value> {
    change(reaper, position, |_| true, TempoChange { bpm: Some(tempo.get()), ..TempoChange::default() }).await
}

/// Get the time signature at the edit cursor.
#[tool(read)]
async fn get_project_time_signature(reaper: &Reaper) -> Result<Value> {
    get_project_tempo(reaper).await
}

/// Set the time signature, and keep the tempo.
#[tool(write)]
async fn set_project_time_signature(
    reaper: &Reaper,
    /// Beats in a bar, 1 to 255.
    numerator: i64,
    /// The beat's note: 1, 2, 4, 8, 16, 32 or 64.
    denominator: i64,
    /// Seconds at which it starts a new bar. Left out, the signature in force at the edit cursor changes.
    position: Option<Seconds>,
) -> Result<Value> {
    let signature = Some(time_signature(numerator, denominator)?);
    change(reaper, position, |point| point.signature.is_some(), TempoChange { signature, ..TempoChange::default() })
        .await
}

/// Get a tempo marker: its position in seconds, measure and beat (both from 0), tempo, signature and ramp.
#[tool(read, category = UTILITIES)]
async fn get_tempo_time_sig_marker(
    reaper: &Reaper,
    /// The tempo marker, counted from 0. A project with one tempo often has none.
    marker_index: Index,
) -> Result<TempoMarker> {
    reaper.project().tempo_marker(marker_index.get()).await
}
