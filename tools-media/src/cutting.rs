//! Ripple cuts through the whole project.

use futures::future::try_join_all;
use futures::try_join;
use reaper_api::{Item, Project, Reaper, Seconds, tidy};
use reaper_rpp::ripple::{Cut, Cuts};
use saaga_core::{Result, ToolError, ranged, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::pauses::Pauses;

const MAX_RANGES: usize = 2_000;
/// Edges this near, in seconds, are one.
const SAME_TIME: f64 = 1e-6;

ranged! {
    struct FadeMs(f64) in 0.0..=1_000.0;
}

#[derive(Deserialize, JsonSchema)]
struct Range {
    /// Seconds.
    start: Seconds,
    /// Seconds.
    end: Seconds,
}

fn checked(ranges: Vec<(f64, f64)>) -> Result<Cuts> {
    if ranges.len() > MAX_RANGES {
        return Err(ToolError::limit(format!(
            "One call cuts {MAX_RANGES} ranges, and these are {}. Cut the later ones first.",
            ranges.len()
        )));
    }
    if let Some(index) = ranges.iter().position(|(start, end)| end <= start) {
        return Err(ToolError::invalid(format!("`ranges[{index}]` must end after it starts.")));
    }
    Ok(Cuts::new(ranges.into_iter().map(|(start, end)| Cut { start, end }).collect()))
}

/// The cut whose two sides meet at `time`.
fn cut_at_seam(cuts: &Cuts, time: f64) -> Option<Cut> {
    let index = cuts.seams().partition_point(|seam| *seam < time - SAME_TIME);
    cuts.all().get(index).copied().filter(|_| cuts.seams()[index] < time + SAME_TIME)
}

/// An item with its start and end.
struct Span<'r> {
    item: Item<'r>,
    start: f64,
    end: f64,
}

async fn spans_by_track(project: Project<'_>) -> Result<Vec<Vec<Span<'_>>>> {
    let span = |item| async move { Item::span(item).await.map(|(start, end)| Span { item, start, end }) };
    let tracks = project.items_by_track().await?;
    try_join_all(tracks.into_iter().map(|(_, items)| try_join_all(items.into_iter().map(span)))).await
}

/// Where a track has items.
struct Coverage {
    starts: Vec<f64>,
    /// For each start, the latest end of an item that starts no later.
    reaches: Vec<f64>,
}

impl Coverage {
    fn of(mut spans: Vec<Span<'_>>) -> Self {
        spans.sort_by(|left, right| left.start.total_cmp(&right.start));
        let mut reaches: Vec<f64> = Vec::new();
        for span in &spans {
            reaches.push(reaches.last().map_or(span.end, |reach| reach.max(span.end)));
        }
        Self { starts: spans.iter().map(|span| span.start).collect(), reaches }
    }

    /// Whether `time` lies inside an item, and not on its edge.
    fn splits_item(&self, time: f64) -> bool {
        let begun = self.starts.partition_point(|start| *start < time - SAME_TIME);
        self.reaches[..begun].last().is_some_and(|reach| *reach > time + SAME_TIME)
    }
}

/// Cut stretches of time out of every track and close the gaps, so the tracks stay in sync. Markers, regions and
/// envelopes move along, and each cut edge gets a short fade against clicks. One undo takes it all back.
#[tool(destructive)]
async fn cut_time_ranges(
    reaper: &Reaper,
    /// What to remove, in the project's time before any cut. find_silence gives such a list.
    ranges: Option<Vec<Range>>,
    /// Or cut the pauses in which every track is silent, such as {"min_length": 1.5, "keep": 0.3}.
    pauses: Option<Pauses>,
    /// The fade on each new edge.
    #[default(5)]
    fade_ms: FadeMs,
) -> Result<Value> {
    let ranges = match (ranges.filter(|ranges| !ranges.is_empty()), pauses) {
        (Some(ranges), None) => ranges.iter().map(|range| (range.start.get(), range.end.get())).collect(),
        (None, Some(pauses)) => pauses.find(reaper, None).await?,
        _ => return Err(ToolError::invalid("Give at least one range in `ranges`, or else `pauses`.")),
    };
    let (cuts, project) = (checked(ranges)?, reaper.project());
    let (before, selection, (length, _)) =
        try_join!(spans_by_track(project), reaper.time_range(false), project.ends())?;
    if cuts.all().first().is_some_and(|cut| cut.start >= length) {
        return Err(ToolError::invalid(format!("The project ends at {} s, before the first range.", tidy(length))));
    }
    reaper.cut_ranges(&cuts, selection).await?;
    let mut fades = Vec::new();
    for (spans, old) in spans_by_track(project).await?.into_iter().zip(before.into_iter().map(Coverage::of)) {
        for Span { item, start, end } in spans {
            let fade = (fade_ms.get() / 1000.0).min((end - start) / 2.0);
            if cut_at_seam(&cuts, start).is_some_and(|cut| old.splits_item(cut.end)) {
                fades.push(item.set(Item::FADE_IN, fade));
            }
            if cut_at_seam(&cuts, end).is_some_and(|cut| old.splits_item(cut.start)) {
                fades.push(item.set(Item::FADE_OUT, fade));
            }
        }
    }
    let (_, (now, _)) = try_join!(try_join_all(fades), project.ends())?;
    Ok(json!({ "cuts": cuts.all().len(), "removed_seconds": tidy(length - cuts.moved(length)), "length": tidy(now) }))
}
