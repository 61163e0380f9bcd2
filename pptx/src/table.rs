//! Tables: made, and refilled with their formatting kept.

use saaga_core::{Result, ToolError, check_count};

use crate::deck::content_type;
use crate::shape::{self, Frame, emu};
use crate::xml::{Element, Size, fragment};
use crate::{Deck, Slide, text};

const MAX_ROWS: usize = 1_000;
const MAX_COLUMNS: usize = 75;
const STYLE_ID: &str = "{4B7A1E60-93C2-4D58-8F1B-6A20C5D7E3A4}";
const STYLE: &str = include_str!("theme/table-style.xml");
const SPANS: [&str; 4] = ["gridSpan", "rowSpan", "hMerge", "vMerge"];

pub(crate) fn read(table: &Element) -> Vec<Vec<String>> {
    let cell = |cell: &Element| cell.child("a:txBody").map(text::read).unwrap_or_default();
    table.all("a:tr").map(|row| row.all("a:tc").map(cell).collect()).collect()
}

fn total<'a>(elements: impl Iterator<Item = &'a Element>, name: &str) -> i64 {
    elements.filter_map(|own| own.number::<i32>(name)).map(i64::from).sum()
}

/// The box of `shape`, if it is a table. PowerPoint keeps the frame at the size that the rows have grown to. Google
/// Slides leaves it at one size for all, so that only the columns and rows count.
pub(crate) fn grid_frame(shape: &Element) -> Option<Frame> {
    let (table, frame) = (shape.at(&["a:graphic", "a:graphicData", "a:tbl"])?, Frame::of(shape)?);
    let width = total(table.child("a:tblGrid")?.children(), "w");
    let grown = if (frame.width - width).abs() < emu(0.05) { frame.height } else { 0 };
    (width > 0).then(|| Frame { width, height: total(table.all("a:tr"), "h").max(grown), ..frame })
}

fn scale_to(elements: Vec<&mut Element>, name: &str, wanted: i64) {
    let ratio = wanted as f64 / total(elements.iter().map(|own| &**own), name).max(1) as f64;
    elements.into_iter().for_each(|own| own.set(name, (own.number::<f64>(name).unwrap_or(0.0) * ratio).round() as i64));
}

/// Gives any shape a box. A table's size is that of its columns and rows, so those follow.
pub(crate) fn resize(shape: &mut Element, frame: Frame) {
    let old = Frame::of(shape).unwrap_or_default();
    frame.write(shape);
    let Some(table) = shape.at_mut(&["a:graphic", "a:graphicData", "a:tbl"]) else { return };
    if frame.width != old.width {
        scale_to(table.ensure("a:tblGrid").children_mut().collect(), "w", frame.width);
    }
    if frame.height != old.height {
        scale_to(table.all_mut("a:tr").collect(), "h", frame.height);
    }
}

fn column_count(rows: &[Vec<String>]) -> Result<usize> {
    check_count("rows", rows.len(), MAX_ROWS)?;
    let (widest, columns) = rows.iter().map(Vec::len).enumerate().max_by_key(|row| row.1).unwrap_or_default();
    check_count(&format!("rows[{widest}]"), columns, MAX_COLUMNS).map(|()| columns)
}

/// Makes `parent` have `count` children of a name. They come and go before the last `spared`, and new ones look like
/// the one before them. What they take is added to `grown`.
fn set_count(parent: &mut Element, name: &str, count: usize, spared: usize, grown: &mut Size) -> Result<()> {
    let mut children = parent.take(name);
    let last = children.split_off(children.len() - if children.len() > 2 && count > 1 { spared } else { 0 });
    let mut model = children.last().cloned().unwrap_or_else(|| Element::new(name));
    // Their extensions hold ids.
    model.remove("a:extLst");
    model.visit_mut(&mut |own| SPANS.iter().for_each(|span| own.unset(span)));
    *grown += Size::of(&model).times(count.saturating_sub(children.len() + last.len()));
    grown.check_room()?;
    children.resize(count - last.len(), model);
    parent.extend(children.into_iter().chain(last));
    Ok(())
}

/// Ends merged cells at the table's edge, and frees the cells that none covers.
fn mend_spans(table: &mut Element, (rows, columns): (usize, usize)) {
    let mut covered = vec![vec![None; columns]; rows];
    for (top, row) in table.all_mut("a:tr").enumerate() {
        for (left, cell) in row.all_mut("a:tc").enumerate() {
            let span = |name, room: usize| cell.number::<usize>(name).unwrap_or(1).clamp(1, room);
            let (across, down) = (span("gridSpan", columns - left), span("rowSpan", rows - top));
            let (origin, across, down) = covered[top][left].unwrap_or(((top, left), across, down));
            covered
                .iter_mut()
                .skip(origin.0)
                .take(down)
                .flat_map(|row| &mut row[origin.1..origin.1 + across])
                .filter(|_| origin == (top, left))
                .for_each(|own| {
                    own.get_or_insert((origin, across, down));
                });
            let values = [if left == origin.1 { across } else { 1 }, if top == origin.0 { down } else { 1 }];
            SPANS.iter().for_each(|name| cell.unset(name));
            SPANS.iter().zip(values).filter(|(_, value)| *value > 1).for_each(|(name, value)| cell.set(name, value));
            SPANS[2..]
                .iter()
                .zip([left > origin.1, top > origin.0])
                .filter(|(_, is_set)| *is_set)
                .for_each(|(name, _)| cell.set(name, 1));
        }
    }
}

fn fill(shape: &mut Element, rows: &[Vec<String>]) -> Result<()> {
    let (columns, frame) = (column_count(rows)?, Frame::of(shape).unwrap_or_default());
    let table =
        shape.find_mut("a:tbl").ok_or_else(|| ToolError::invalid("That shape is not a table. See read_outline."))?;
    let old = (table.all("a:tr").count(), table.ensure("a:tblGrid").children().count());
    let [has_totals, has_last_column] = ["lastRow", "lastCol"]
        .map(|name| usize::from(table.child("a:tblPr").and_then(|own| own.flag(name)) == Some(true)));
    let (grid, old_height) = (table.ensure("a:tblGrid"), frame.height);
    let width = total(grid.children(), "w");
    let mut grown = Size::default();
    set_count(grid, "a:gridCol", columns, has_last_column, &mut grown)?;
    scale_to(grid.children_mut().collect(), "w", width);
    let rows_before = total(table.all("a:tr"), "h");
    set_count(table, "a:tr", rows.len(), has_totals, &mut grown)?;
    for row in table.all_mut("a:tr") {
        set_count(row, "a:tc", columns, has_last_column, &mut grown)?;
    }
    if old != (rows.len(), columns) {
        mend_spans(table, (rows.len(), columns));
    }
    let mut filled = Size::default();
    for (top, (row, texts)) in table.all_mut("a:tr").zip(rows).enumerate() {
        for (left, cell) in row.all_mut("a:tc").enumerate() {
            let new = texts.get(left).map_or("", String::as_str);
            let is_covered = SPANS[2..].iter().any(|name| cell.flag(name) == Some(true));
            if is_covered && !new.is_empty() && text::read(cell.ensure("a:txBody")) != new {
                return Err(ToolError::invalid(format!(
                    "`rows[{top}][{left}]` lies under a merged cell, where it would not show. Give \"\" there."
                )));
            }
            text::set(cell.ensure("a:txBody"), new)?;
            filled += Size::of(cell);
            filled.check_room()?;
        }
    }
    let height = old_height.max(rows_before) + total(table.all("a:tr"), "h") - rows_before;
    Frame { height: height.max(1), ..frame }.write(shape);
    Ok(())
}

fn is_number(text: &str) -> bool {
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
    text.trim().is_empty()
        || (letters <= 2
            && text.chars().find(|letter| letter.is_alphanumeric()).is_some_and(|first| first.is_ascii_digit()))
}

impl Deck {
    /// Refills a table. Rows and columns that are added look like their neighbours.
    pub fn update_table(&mut self, slide: &Slide, id: u32, rows: &[Vec<String>]) -> Result<()> {
        self.edit_shape(&slide.part, id, |shape| fill(shape, rows))
    }

    /// A frame that holds a `table` or a `chart`.
    pub(crate) fn graphic_frame(&self, kind: &str, name: &str, content: Element, frame: Frame) -> Element {
        let data =
            Element::new("a:graphicData").with("uri", self.package.dialect().graphic_uri(kind)).with_child(content);
        let mut shape = shape::skeleton("graphicFrame", name).with_child(Element::new("a:graphic").with_child(data));
        frame.write(&mut shape);
        shape
    }

    /// A table as wide as `room`, with a header row. Columns of numbers are set right.
    pub(crate) fn table_shape(&mut self, rows: &[Vec<String>], room: Frame) -> Result<Element> {
        let columns = column_count(rows)?;
        let column = |index: usize| rows.iter().filter_map(move |row| row.get(index));
        let height = (room.height / rows.len() as i64).clamp(emu(0.25), emu(0.6));
        let points =
            ((height as f64 / 12_700.0 - 7.2) / 1.25).min(if columns > 6 { 12.0 } else { 18.0 }).max(8.0).floor();
        let mut table = fragment(&format!(
            r#"<a:tbl><a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>{STYLE_ID}</a:tableStyleId></a:tblPr></a:tbl>"#
        ))?;
        let weight = |index| column(index).map(|text| text.chars().count()).max().unwrap_or(0).clamp(8, 40) + 4;
        let mut grid = Element::new("a:tblGrid")
            .with_children((0..columns).map(|index| Element::new("a:gridCol").with("w", weight(index))));
        scale_to(grid.children_mut().collect(), "w", room.width);
        let cell = |index| {
            let side = if index > 0 && rows.len() > 1 && column(index).skip(1).all(|text| is_number(text)) {
                "r"
            } else {
                "l"
            };
            fragment(&format!(
                r#"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:pPr algn="{side}"/><a:endParaRPr sz="{points}00"/></a:p></a:txBody><a:tcPr anchor="ctr"/></a:tc>"#
            ))
        };
        table.extend([
            grid,
            Element::new("a:tr").with("h", height).with_children((0..columns).map(cell).collect::<Result<Vec<_>>>()?),
        ]);
        self.add_table_style(fragment(STYLE)?.with("styleId", STYLE_ID))?;
        let mut shape = self.graphic_frame("table", "Table", table, Frame { height, ..room });
        fill(&mut shape, rows).map(|()| shape)
    }

    /// Adds a style to the deck's, unless it has one with that id.
    pub(crate) fn add_table_style(&mut self, style: Element) -> Result<()> {
        let main = self.main.clone();
        let part = self.package.related(&main, "tableStyles")?.unwrap_or_else(|| "ppt/tableStyles.xml".into());
        if !self.package.contains(&part) {
            self.package.add_xml(
                &part,
                &content_type("tableStyles"),
                Element::new("a:tblStyleLst").with("def", style.get("styleId").unwrap_or(STYLE_ID)),
            );
        }
        self.package.relate(&main, "tableStyles", &part)?;
        if self.package.xml(&part)?.children().all(|own| own.get("styleId") != style.get("styleId")) {
            self.package.xml_mut(&part)?.push(style);
        }
        Ok(())
    }
}
