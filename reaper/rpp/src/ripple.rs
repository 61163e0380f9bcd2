//! Cutting a stretch of time out of the whole project, and closing the gap.

use crate::envelope::{self, Envelope, Point, Shape};
use crate::item::{self, FADE_IN, FADE_OUT, Item};
use crate::marker::{self, Marker};
use crate::midi::Pools;
use crate::tempo::{TempoMap, TempoPoint};
use crate::tempo_edit::write_points;
use crate::timebase::{edit_envelopes, edit_lines, map_fields};
use crate::{Block, Node};

/// An overlap shorter than this, in seconds, is rounding.
const SLIVER: f64 = 1e-8;

/// The stretch of time to take out, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// Where it begins, which is where the two sides meet afterwards.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
}

impl Cut {
    /// Where `time` lies after the cut. A time inside it comes to the seam.
    pub fn moved(self, time: f64) -> f64 {
        if time <= self.start { time } else { self.start + (time - self.end).max(0.0) }
    }

    /// Whether all from `start` to `end` is taken out. A single moment on either edge stays.
    pub fn swallows(self, start: f64, end: f64) -> bool {
        start > self.start - SLIVER && end < self.end + SLIVER && self.overlaps(start, end)
    }

    fn overlaps(self, start: f64, end: f64) -> bool {
        end > self.start + SLIVER && start < self.end - SLIVER
    }

    /// Cuts items, envelopes, markers, regions and the tempo map of a `<REAPER_PROJECT` block.
    pub fn apply(self, project: &mut Block) {
        let tempo = TempoMap::read(project);
        let pools = Pools::used_by(project, project);
        for position in project.member_positions().to_vec() {
            if let Some(track) = project.block_at_mut(position) {
                self.cut_items(track, &tempo);
                edit_envelopes(track, &mut |envelope| self.cut_envelope(envelope));
            }
        }
        pools.restore(project);
        edit_envelopes(project, &mut |envelope| self.cut_envelope(envelope));
        self.cut_markers(project);
        self.cut_tempo_map(project, &tempo);
    }

    fn cut_items(self, track: &mut Block, tempo: &TempoMap) {
        let mut children = Vec::with_capacity(track.children().len() + 1);
        // The far parts of split items wait here for their place in order of time.
        let mut tails = Vec::new();
        for child in std::mem::take(track.children_mut()) {
            let old = child.as_block().filter(|block| block.is("ITEM")).map(Item);
            let Some(old) = old.filter(|old| old.end() > self.start + SLIVER) else {
                children.push(child);
                continue;
            };
            let mut block = old.0.clone();
            if old.position() < self.start - SLIVER {
                let rest = item::split(&mut block, self.start, tempo);
                tails.extend(rest.and_then(|rest| self.tail(rest, tempo)));
                children.push(block.into());
            } else {
                children.append(&mut tails);
                children.extend(self.tail(block, tempo));
            }
        }
        let after_items = children.iter().rposition(|child| child.head().is("<ITEM")).map_or(0, |last| last + 1);
        children.splice(after_items..after_items, tails);
        *track.children_mut() = children;
    }

    /// What is left of an item that starts in or after the cut, in its new place.
    fn tail(self, mut tail: Block, tempo: &TempoMap) -> Option<Node> {
        let start = Item(&tail).position();
        if self.swallows(start, Item(&tail).end()) {
            return None;
        }
        if start < self.end - SLIVER {
            // The item keeps its identity; only its content comes from the far side.
            let rest = item::split(&mut tail.clone(), self.end, tempo)?;
            item::advance_takes(&mut tail, self.end, tempo);
            let fades = [FADE_IN, FADE_OUT].into_iter().flat_map(|fade| [fade.length, fade.automatic_length]);
            for field in fades.chain([item::LENGTH, item::SNAP_OFFSET]) {
                item::set(&mut tail, field, rest.get(field));
            }
        }
        item::set(&mut tail, item::POSITION, self.moved(start.max(self.end)));
        Some(tail.into())
    }

    fn cut_envelope(self, block: &mut Block) {
        self.cut_automation_items(block);
        let old = Envelope::read(block);
        let Some(last) = old.points.last().filter(|last| last.time > self.start) else { return };
        let (before, after) = (old.value_approaching(self.start), old.value_at(self.end));
        let (before, after) = (before.unwrap_or(last.value), after.unwrap_or(last.value));
        let is_inside = |time: f64| (self.start..=self.end).contains(&time);
        let in_force = old.points.iter().rfind(|point| point.time <= self.end).copied().unwrap_or_default();
        let mut seam = Vec::new();
        if before != after || old.points.iter().any(|point| is_inside(point.time)) {
            if before != after && self.start > 0.0 {
                seam.push(Point { time: self.start, value: before, shape: Shape::Square, ..Point::default() });
            }
            seam.push(Point { time: self.start, value: after, selected: false, ..in_force });
        }
        block.children_mut().retain(|child| !(child.head().is("PT") && child.head().number(1).is_some_and(is_inside)));
        edit_lines(block, &["PT"], |point| map_fields(point, &[1], |time| self.moved(time)));
        let end = envelope::point_positions(block).end;
        block.children_mut().splice(end..end, seam.iter().map(|point| point.to_line().into()));
        envelope::sort_points(block);
    }

    /// Fields of an automation item: 2 position, 3 length, 4 offset, 5 rate.
    fn cut_automation_items(self, envelope: &mut Block) {
        let mut children = Vec::new();
        for child in std::mem::take(envelope.children_mut()) {
            let Some(line) = child.as_line().filter(|line| line.is("POOLEDENVINST")) else {
                children.push(child);
                continue;
            };
            let start = line.number(2).unwrap_or(0.0);
            let end = start + line.number(3).unwrap_or(0.0);
            for (from, to) in [(start, end.min(self.start)), (start.max(self.end), end)] {
                if to > from + SLIVER {
                    let mut part = line.clone();
                    map_fields(&mut part, &[2], |_| self.moved(from));
                    map_fields(&mut part, &[3], |length| if (from, to) == (start, end) { length } else { to - from });
                    map_fields(&mut part, &[4], |offset| offset + (from - start) * line.number(5).unwrap_or(1.0));
                    children.push(part.into());
                }
            }
        }
        *envelope.children_mut() = children;
    }

    fn cut_markers(self, project: &mut Block) {
        let mut swallowed = Vec::new();
        for stored in marker::read(project) {
            let Marker { start, end, .. } = stored.marker;
            if self.swallows(start, end.unwrap_or(start)) {
                swallowed.push(stored);
            } else {
                let (start, end) = (self.moved(start), end.map(|end| self.moved(end)));
                stored.write(project, &Marker { start, end, ..stored.marker.clone() });
            }
        }
        marker::remove_all(project, &swallowed);
    }

    /// Keeps the tempo and signature of all that stays.
    fn cut_tempo_map(self, project: &mut Block, old: &TempoMap) {
        let first_inside = old.points().partition_point(|point| point.time < self.start);
        let first_after = old.points().partition_point(|point| point.time <= self.end);
        if first_inside == old.points().len() {
            return;
        }
        let (before, rest) = old.points().split_at(first_inside);
        let (inside, after) = rest.split_at(first_after - first_inside);
        let mut points: Vec<_> = (0..).map(Some).zip(before.iter().copied()).collect();
        let ramp = before.last().filter(|point| point.ramps);
        if ramp.is_some() {
            let bpm = old.bpm_at(self.start - SLIVER);
            points.push((None, TempoPoint { time: self.start, bpm, signature: None, ramps: false }));
        }
        if let Some(in_force) = inside.last().or(ramp) {
            let signature = inside.iter().rev().find_map(|point| point.signature);
            let seam = TempoPoint { time: self.start, bpm: old.bpm_at(self.end), signature, ramps: in_force.ramps };
            points.push((inside.last().map(|_| first_after - 1), seam));
        }
        let later = after.iter().map(|point| TempoPoint { time: self.moved(point.time), ..*point });
        points.extend((first_after..).map(Some).zip(later));
        let new = points.iter().map(|(_, point)| *point).collect();
        write_points(project, &points, &TempoMap::new(old.bpm_at(0.0), old.signature_at(0.0), new));
    }
}
