//! Changing the tempo map, and moving what is attached to its beats.

use crate::project::ORDER;
use crate::tempo::{BASE_BPM, BASE_DENOMINATOR, BASE_NUMERATOR, ENVELOPE_TAG, TempoMap, TempoPoint, TimeSignature};
use crate::{Block, Field, Line, Node, new_guid, timebase};

/// 0 if tempo markers keep their time when the tempo before them changes; otherwise they keep their beat.
const MARKER_TIMEBASE: Field = Field::new("TEMPOENVLOCKMODE 1", 1);
/// Tempo markers closer than this, in seconds or quarter notes, stand at one place.
pub const SAME_PLACE: f64 = 1e-6;

/// One change to a tempo map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TempoEdit {
    /// Sets the tempo of a project that has no tempo markers.
    BaseTempo(f64),
    /// Removes the marker with this index.
    Delete(usize),
    /// Adds a marker, or replaces one.
    Set {
        /// The marker to replace.
        index: Option<usize>,
        /// The new marker.
        point: TempoPoint,
        /// Whether it holds the beat that its time has before the change. That differs at the end of a ramp.
        on_beat: bool,
    },
}

/// A marker of the changed map.
struct Placed {
    old_index: Option<usize>,
    point: TempoPoint,
    /// The quarter note that it must stay on, unless it keeps its time.
    quarters: Option<f64>,
}

impl TempoEdit {
    /// The map after this change, if tempo markers keep their beats as they do by default.
    pub fn preview(self, old: &TempoMap) -> TempoMap {
        self.outcome(old, true).0
    }

    /// Changes a `<REAPER_PROJECT` block, and moves all that its timebases attach to beats.
    pub fn apply(self, project: &mut Block) {
        let old = TempoMap::read(project);
        let (new, placed) = self.outcome(&old, project.get(MARKER_TIMEBASE) != 0.0);
        let points: Vec<_> = placed.iter().map(|placed| (placed.old_index, placed.point)).collect();
        write_points(project, &points, &new);
        if opening(&old) != opening(&new) {
            let (bpm, signature) = opening(&new);
            project.set(BASE_BPM, bpm, ORDER);
            project.set(BASE_NUMERATOR, signature.numerator() as f64, ORDER);
            project.set(BASE_DENOMINATOR, signature.denominator() as f64, ORDER);
        }
        timebase::follow_tempo(project, &old, &new);
    }

    fn outcome(self, old: &TempoMap, keep_beats: bool) -> (TempoMap, Vec<Placed>) {
        let (mut bpm, signature) = opening(old);
        let place = |old_index, point: TempoPoint, on_beat: bool| {
            let quarters = on_beat.then(|| old.quarters_at(point.time));
            Placed { old_index, point, quarters }
        };
        let mut placed: Vec<_> =
            old.points().iter().enumerate().map(|(index, point)| place(Some(index), *point, keep_beats)).collect();
        match self {
            Self::BaseTempo(base) => bpm = base,
            Self::Delete(index) => placed.retain(|placed| placed.old_index != Some(index)),
            Self::Set { index, point, on_beat } => {
                // REAPER pins the opening tempo with a marker of its own when the first one comes later.
                if placed.is_empty() && point.time > 0.0 {
                    placed.push(place(None, TempoPoint { time: 0.0, bpm, signature: None, ramps: false }, false));
                }
                placed.retain(|placed| placed.old_index != index || index.is_none());
                let position = placed.partition_point(|placed| placed.point.time <= point.time);
                placed.insert(position, place(index, point, on_beat));
            }
        }
        settle(&mut placed, bpm);
        (TempoMap::new(bpm, signature, placed.iter().map(|placed| placed.point).collect()), placed)
    }
}

fn opening(map: &TempoMap) -> (f64, TimeSignature) {
    (map.bpm_at(0.0), map.signature_at(0.0))
}

/// Gives each marker that stays on its beat the time that the tempos before it now lead to.
fn settle(placed: &mut [Placed], base_bpm: f64) {
    let mut previous = TempoPoint { time: 0.0, bpm: base_bpm, signature: None, ramps: false };
    let mut elapsed = 0.0;
    for Placed { point, quarters, .. } in placed {
        let mean_bpm = if previous.ramps { f64::midpoint(previous.bpm, point.bpm) } else { previous.bpm };
        let time = quarters.map_or(point.time, |quarters| previous.time + (quarters - elapsed) * 60.0 / mean_bpm);
        point.time = time.max(previous.time);
        elapsed += (point.time - previous.time) * mean_bpm / 60.0;
        previous = *point;
    }
}

/// Writes the markers of `map`. One that has an index among the old markers keeps the rest of its line.
pub(crate) fn write_points(project: &mut Block, points: &[(Option<usize>, TempoPoint)], map: &TempoMap) {
    let position = match project.position(&format!("<{ENVELOPE_TAG}")) {
        Some(position) => position,
        None if points.is_empty() => return,
        None => project.insert_in_order(empty_envelope(), ORDER),
    };
    let Some(envelope) = project.block_at_mut(position) else { return };
    let mut old_lines: Vec<_> = envelope.lines("PT").map(|line| (TempoPoint::read(line).time, line.clone())).collect();
    old_lines.sort_by(|left, right| left.0.total_cmp(&right.0));
    envelope.children_mut().retain(|child| !child.head().is("PT"));
    for (old_index, point) in points {
        let kept = old_index.and_then(|index| old_lines.get(index));
        let mut line = kept.map_or_else(|| point.to_line(), |(_, line)| line.clone());
        point.write(&mut line);
        let bar_before = map.bar(map.bar_at(map.quarters_at(point.time)).index.saturating_sub(1));
        let is_cut_short = bar_before.end - bar_before.start < bar_before.signature.bar_quarters() - SAME_PLACE;
        if point.signature.is_some() && is_cut_short {
            TempoPoint::allow_partial_bar(&mut line);
        }
        envelope.children_mut().push(Node::Line(line));
    }
}

fn empty_envelope() -> Block {
    let envelope = Block::new(Line::new(format!("<{ENVELOPE_TAG}"))).with(Line::new("EGUID").with(new_guid().as_str()));
    let settings = ["ACT 1 -1", "VIS 1 0 1", "LANEHEIGHT 0 0", "ARM 0", "DEFSHAPE 1 -1 -1"];
    settings.into_iter().fold(envelope, |envelope, line| envelope.with(Line::new(line)))
}
