//! Markers and regions.
//!
//! A marker is one `MARKER` line. A region is two with one number, and its render matrix may stand between them.

use std::collections::{HashMap, HashSet};

use crate::{Block, Line, Node, new_guid};

const KEY: &str = "MARKER";
const FLAG_REGION: i64 = 1;
const CUSTOM_COLOR: i64 = 0x100_0000;

/// A marker or a region.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    /// The number that REAPER shows. Markers and regions are numbered apart.
    pub number: i64,
    /// Seconds from the project's start.
    pub start: f64,
    /// Where a region ends; `None` for a marker.
    pub end: Option<f64>,
    /// The name, which may be empty.
    pub name: String,
    /// Red, green and blue, unless it has the theme's colour.
    pub color: Option<[u8; 3]>,
}

/// A [`Marker`] as a project holds it. Its place is good until the project's children next change.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredMarker {
    /// What its lines say.
    pub marker: Marker,
    /// Its GUID; files from REAPER 5 and before have none.
    pub guid: Option<String>,
    first_line: usize,
    end_line: Option<usize>,
}

/// The markers and regions of a `<REAPER_PROJECT` block, by start, as REAPER lists them.
pub fn read(project: &Block) -> Vec<StoredMarker> {
    let mut found: Vec<StoredMarker> = Vec::new();
    let mut open_regions = HashMap::new();
    for (position, child) in project.children().iter().enumerate() {
        let Some(line) = child.as_line().filter(|line| line.is(KEY)) else { continue };
        let marker = Marker::read(line);
        if marker.is_region() {
            if let Some(region) = open_regions.remove(&marker.number).and_then(|index: usize| found.get_mut(index)) {
                region.marker.end = Some(marker.start);
                region.end_line = Some(position);
                continue;
            }
            open_regions.insert(marker.number, found.len());
        }
        found.push(StoredMarker { marker, guid: line.text(8).map(Into::into), first_line: position, end_line: None });
    }
    found.sort_by(|left, right| left.marker.start.total_cmp(&right.marker.start));
    found
}

/// A project's markers and regions, kept in step with its lines through many edits so that it is read only once.
#[derive(Clone, Debug)]
pub struct MarkerList(Vec<StoredMarker>);

impl MarkerList {
    /// See [`read`].
    pub fn read(project: &Block) -> Self {
        Self(read(project))
    }

    /// The markers and regions, by start.
    pub fn all(&self) -> &[StoredMarker] {
        &self.0
    }

    /// The index of the first marker, or region, with `number`.
    pub fn find(&self, number: i64, is_region: bool) -> Option<usize> {
        self.0.iter().position(|stored| stored.marker.number == number && stored.marker.is_region() == is_region)
    }

    /// The lowest number from 1 that no marker, or no region, has.
    pub fn free_number(&self, is_region: bool) -> i64 {
        let mut taken = vec![false; self.0.len()];
        for stored in self.0.iter().filter(|stored| stored.marker.is_region() == is_region) {
            if let Some(slot) = usize::try_from(stored.marker.number - 1).ok().and_then(|index| taken.get_mut(index)) {
                *slot = true;
            }
        }
        taken.iter().take_while(|taken| **taken).count() as i64 + 1
    }

    /// Adds a marker or region with a new GUID.
    pub fn insert(&mut self, project: &mut Block, marker: &Marker) {
        let mut first = Line::new(KEY).with(marker.number).with(marker.start).with(marker.name.as_str());
        first = first.with(marker.is_region()).with(0).with(1).with("R").with(new_guid().as_str()).with(0);
        write_color(&mut first, marker.color);
        let last = marker.end.map(|end| Line::new(KEY).with(marker.number).with(end).with("").with(FLAG_REGION));
        self.place(project, [Some(first), last].into_iter().flatten().map(Node::from).collect());
    }

    /// Changes the one at `index`, and moves its lines if it has a new start.
    pub fn update(&mut self, project: &mut Block, index: usize, changed: &Marker) {
        let Some(stored) = self.0.get_mut(index) else { return };
        stored.write(project, changed);
        if changed.start != stored.marker.start {
            let nodes = self.remove(project, index);
            self.place(project, nodes);
        } else if let Some(line) = project.children().get(stored.first_line) {
            stored.marker = Marker { end: changed.end, ..Marker::read(line.head()) };
        }
    }

    /// Takes out the lines and the render matrix of the one at `index`, and gives them.
    pub fn remove(&mut self, project: &mut Block, index: usize) -> Vec<Node> {
        let Some(positions) = self.0.get(index).map(|stored| stored.positions(project)) else { return Vec::new() };
        self.0.remove(index);
        self.shift(|line| line - positions.partition_point(|removed| *removed < line));
        let mut nodes: Vec<_> = positions.iter().rev().map(|at| project.children_mut().remove(*at)).collect();
        nodes.reverse();
        nodes
    }

    fn place(&mut self, project: &mut Block, nodes: Vec<Node>) {
        let Some((first, last)) = nodes.first().zip(nodes.last()) else { return };
        let (marker, guid) = (Marker::read(first.head()), first.head().text(8).map(Into::into));
        let marker = Marker { end: marker.end.and(last.head().number(2)), ..marker };
        let index = self.0.partition_point(|other| other.marker.start <= marker.start);
        let after_last = || self.0.iter().map(|other| other.end_line.unwrap_or(other.first_line) + 1).max();
        let follows = |child: &Node| ["<PROJBAY", "<TRACK", "<EXTENSIONS"].iter().any(|key| child.head().is(key));
        let first_line = self.0.get(index).map(|next| next.first_line).or_else(after_last);
        let first_line = first_line.or_else(|| project.children().iter().position(follows));
        let (first_line, count) = (first_line.unwrap_or(project.children().len()), nodes.len());
        self.shift(|line| if line >= first_line { line + count } else { line });
        let end_line = (count > 1).then_some(first_line + count - 1);
        self.0.insert(index, StoredMarker { marker, guid, first_line, end_line });
        project.children_mut().splice(first_line..first_line, nodes);
    }

    fn shift(&mut self, moved: impl Fn(usize) -> usize) {
        for stored in &mut self.0 {
            (stored.first_line, stored.end_line) = (moved(stored.first_line), stored.end_line.map(&moved));
        }
    }
}

/// Takes out several markers and regions that one [`read`] gave.
pub(crate) fn remove_all(project: &mut Block, markers: &[StoredMarker]) {
    let doomed: HashSet<_> = markers.iter().flat_map(|stored| stored.positions(project)).collect();
    let mut positions = 0..;
    project.children_mut().retain(|_| positions.next().is_some_and(|position| !doomed.contains(&position)));
}

fn write_color(line: &mut Line, color: Option<[u8; 3]>) {
    let stored = color.map_or(0, |[red, green, blue]| {
        let (low, high) = if is_blue_low(line) { (blue, red) } else { (red, blue) };
        CUSTOM_COLOR | i64::from(u32::from_le_bytes([low, green, high, 0]))
    });
    line.set(5, stored);
}

fn is_blue_low(line: &Line) -> bool {
    line.field(7) == Some(b"B")
}

impl Marker {
    fn read(line: &Line) -> Self {
        let start = line.number(2).unwrap_or(0.0);
        let color = line.integer(5).filter(|color| color & CUSTOM_COLOR != 0).map(|color| {
            let [low, green, high, ..] = color.to_le_bytes();
            if is_blue_low(line) { [high, green, low] } else { [low, green, high] }
        });
        Self {
            number: line.integer(1).unwrap_or(0),
            start,
            end: (line.integer(4).unwrap_or(0) & FLAG_REGION != 0).then_some(start),
            name: line.text(3).unwrap_or_default().into(),
            color,
        }
    }

    /// Whether it spans time.
    pub fn is_region(&self) -> bool {
        self.end.is_some()
    }
}

impl StoredMarker {
    /// Changes the fields that differ from `changed`, and moves no line. A marker stays a marker, and a region a region.
    pub(crate) fn write(&self, project: &mut Block, changed: &Marker) {
        let old = &self.marker;
        if let Some(line) = project.line_at_mut(self.first_line) {
            if changed.start != old.start {
                line.set(2, changed.start);
            }
            if changed.name != old.name {
                line.set(3, changed.name.as_str());
            }
            if changed.color != old.color {
                write_color(line, changed.color);
            }
        }
        if let Some(end) = changed.end.filter(|_| changed.end != old.end)
            && let Some(line) = self.end_line.and_then(|position| project.line_at_mut(position))
        {
            line.set(2, end);
        }
        if changed.number != old.number {
            for position in self.positions(project) {
                if let Some(line) = project.line_at_mut(position) {
                    line.set(1, changed.number);
                } else if let Some(matrix) = project.block_at_mut(position) {
                    matrix.set_head_field(1, changed.number);
                }
            }
        }
    }

    fn positions(&self, project: &Block) -> Vec<usize> {
        let last = self.end_line.unwrap_or(self.first_line);
        let is_own = |&position: &usize| match project.children().get(position) {
            Some(Node::Line(_)) => position == self.first_line || position == last,
            Some(Node::Block(block)) => block.is("REGIONRENDER"),
            None => false,
        };
        (self.first_line..=last).filter(is_own).collect()
    }
}
