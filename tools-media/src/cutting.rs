//! Ripple cuts through the whole project.

use futures::future::try_join_all;
use futures::try_join;
use reaper_api::{Item, Reaper, Seconds, tidy};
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

/// Ranges in order and apart, each with the time at which its two sides meet afterwards.
struct Cuts {
    ranges: Vec<(f64, f64)>,
    seams: Vec<f64>,
}

impl Cuts {
    fn new(mut ranges: Vec<(f64, f64)>) -> Result<Self> {
        if ranges.len() > MAX_RANGES {
            return Err(ToolError::limit(format!(
                "One call cuts {MAX_RANGES} ranges, and these are {}. Cut the later ones first.",
                ranges.len()
            )));
        }
        if let Some(index) = ranges.iter().position(|(start, end)| end <= start) {
            return Err(ToolError::invalid(format!("`ranges[{index}]` must end after it starts.")));
        }
        ranges.sort_by(|left, right| left.0.total_cmp(&right.0));
        ranges.dedup_by(|next, kept| (next.0 <= kept.1).then(|| kept.1 = kept.1.max(next.1)).is_some());
        let seams =
            ranges.iter().scan(0.0, |gone, (start, end)| Some(start - std::mem::replace(gone, *gone + end - start)));
        Ok(Self { seams: seams.collect(), ranges })
    }

    fn moved(&self, time: f64) -> f64 {
        let Some(last) = self.ranges.partition_point(|(start, _)| *start <= time).checked_sub(1) else { return time };
        self.seams[last] + (time - self.ranges[last].1).max(0.0)
    }

    /// Whether a seam lies at `time`, where `edge` of its range went through one of `spans`.
    fn has_split(&self, time: f64, edge: fn(&(f64, f64)) -> f64, spans: &[(f64, f64)]) -> bool {
        let index = self.seams.partition_point(|seam| *seam < time - SAME_TIME);
        let Some(cut) = self.ranges.get(index).filter(|_| self.seams[index] < time + SAME_TIME).map(edge) else {
            return false;
        };
        spans.iter().any(|(start, end)| *start < cut - SAME_TIME && *end > cut + SAME_TIME)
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
    let (cuts, project) = (Cuts::new(ranges)?, reaper.project());
    let spans_by_track = async || {
        let tracks = project.items_by_track().await?;
        let spans = try_join_all(
            tracks.iter().map(|(_, items)| try_join_all(items.iter().map(|item| item.span()))).collect::<Vec<_>>(),
        )
        .await?;
        Ok::<_, ToolError>((tracks, spans))
    };
    let ((_, before), selection, (length, _)) = try_join!(spans_by_track(), reaper.time_range(false), project.ends())?;
    if cuts.ranges.first().is_some_and(|(start, _)| *start >= length) {
        return Err(ToolError::invalid(format!("The project ends at {} s, before the first range.", tidy(length))));
    }
    reaper.cut_ranges(&cuts.ranges, (cuts.moved(selection.0), cuts.moved(selection.1))).await?;
    let (tracks, after) = spans_by_track().await?;
    let mut fades = Vec::new();
    for (((_, items), spans), old) in tracks.iter().zip(after).zip(&before) {
        for (item, (start, end)) in items.iter().zip(spans) {
            let fade = (fade_ms.get() / 1000.0).min((end - start) / 2.0);
            fades.extend(cuts.has_split(start, |range| range.1, old).then(|| item.set(Item::FADE_IN, fade)));
            fades.extend(cuts.has_split(end, |range| range.0, old).then(|| item.set(Item::FADE_OUT, fade)));
        }
    }
    let (_, (now, _)) = try_join!(try_join_all(fades), project.ends())?;
    Ok(json!({ "cuts": cuts.ranges.len(), "removed_seconds": tidy(length - cuts.moved(length)), "length": tidy(now) }))
}
