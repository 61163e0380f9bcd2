//! The workbook inside a chart.

use std::collections::{BTreeMap, HashSet};

use saaga_core::{ErrorKind, Result};

use super::markup::Formulas;
use super::{Chart, ChartData, Source, categories_of, values_of};
use crate::package::Package;
use crate::xml::{Dialect, Element};
use crate::{Deck, cell_text};

const WORKBOOK: &str = "xl/workbook.xml";

fn content_type(kind: &str) -> String {
    format!("application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}")
}

/// A row and a column, both from 1.
pub(super) type Cell = (usize, usize);

pub(super) fn column_name(column: usize) -> String {
    column
        .checked_sub(1)
        .map_or_else(String::new, |own| format!("{}{}", column_name(own / 26), char::from(b'A' + (own % 26) as u8)))
}

fn cell_name((row, column): Cell) -> String {
    format!("{}{row}", column_name(column))
}

pub(super) fn read_cell(name: &str) -> Option<Cell> {
    let name = name.replace('$', "");
    let (letters, digits) =
        name.split_at(name.find(|own: char| !own.is_ascii_uppercase()).filter(|length| (1..=3).contains(length))?);
    let row = digits.parse::<u32>().ok().filter(|row| *row > 0)?;
    Some((row as usize, letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1)))
}

/// The sheet and the first cell of a reference.
pub(super) fn read_reference(data: Option<&Element>) -> Option<(String, Cell)> {
    let formula = data?.find("c:f")?.text();
    let (sheet, cells) = formula.rsplit_once('!')?;
    let sheet = sheet.strip_prefix('\'').and_then(|own| own.strip_suffix('\'')).unwrap_or(sheet).replace("''", "'");
    Some((sheet, read_cell(cells.split(':').next()?)?))
}

/// A chart's data as one rectangle. Its line 0 has the categories, and the first cell of each other line a name.
#[derive(Clone, Debug)]
pub(super) struct Block {
    sheet: String,
    corner: Cell,
    has_series_in_rows: bool,
    /// How many series and categories it has.
    size: (usize, usize),
}

impl Block {
    /// Where a chart has its data, if that is one rectangle.
    pub(super) fn of(chart: &Element) -> Option<Self> {
        let (all, data): (Vec<_>, _) =
            (chart.descendants().filter(|own| own.is("c:ser")).collect(), ChartData::read(chart));
        let (sheet, (row, column)) = read_reference(values_of(all.first()?))?;
        let (corner, size) = ((row - 1, column - 1), (all.len(), data.series.first()?.values.len()));
        let is_plain = corner.0 > 0 && corner.1 > 0 && chart.find("c:multiLvlStrRef").is_none();
        let blocks =
            [false, true].map(|has_series_in_rows| Self { sheet: sheet.clone(), corner, has_series_in_rows, size });
        blocks.into_iter().filter(|_| is_plain).find(|block| {
            (1..).zip(&all).all(|(line, series)| {
                let expected = [
                    (series.child("c:tx"), (line, 0)),
                    (categories_of(series), (0, 1)),
                    (values_of(series), (line, 1)),
                ];
                expected
                    .into_iter()
                    .all(|(data, (line, step))| read_reference(data) == Some((sheet.clone(), block.cell(line, step))))
            })
        })
    }

    fn cell(&self, line: usize, step: usize) -> Cell {
        let (down, across) = if self.has_series_in_rows { (line, step) } else { (step, line) };
        (self.corner.0 + down, self.corner.1 + across)
    }

    fn holds(&self, (row, column): Cell) -> bool {
        let last = self.cell(self.size.0, self.size.1);
        (self.corner.0..=last.0).contains(&row) && (self.corner.1..=last.1).contains(&column)
    }

    fn range(&self) -> String {
        format!("{}:{}", cell_name(self.corner), cell_name(self.cell(self.size.0, self.size.1)))
    }

    fn formulas(&self, line: usize) -> Formulas {
        Formulas {
            name: Some(self.cells(line, 0, 0)),
            categories: Some(self.cells(0, 1, self.size.1)),
            values: Some(self.cells(line, 1, self.size.1)),
        }
    }

    /// The formula for a stretch of a line.
    fn cells(&self, line: usize, first: usize, last: usize) -> String {
        let [first, last] = [first, last]
            .map(|step| self.cell(line, step))
            .map(|(row, column)| format!("${}${row}", column_name(column)));
        let is_plain =
            self.sheet.strip_prefix("Sheet").is_some_and(|rest| rest.bytes().all(|own| own.is_ascii_digit()));
        let sheet = if is_plain { self.sheet.clone() } else { format!("'{}'", self.sheet.replace('\'', "''")) };
        if first == last { format!("{sheet}!{first}") } else { format!("{sheet}!{first}:{last}") }
    }
}

/// A cell's content. Text is an inline string, so one that starts with `=` is no formula.
fn content(text: Option<&str>, number: Option<f64>) -> Element {
    let string = |text| Element::new("x:is").with_child(cell_text::element(text));
    match (number, text) {
        (Some(number), _) => Element::new("x:c").with_child(Element::new("x:v").with_text(number.to_string())),
        (None, Some(text)) => Element::new("x:c").with("t", "inlineStr").with_child(string(text)),
        (None, None) => Element::new("x:c"),
    }
}

/// The cells of a sheet, unless some do not say where they are.
fn read_cells(sheet: &Element) -> Option<BTreeMap<Cell, &Element>> {
    let cells = sheet.child("x:sheetData")?.children().flat_map(|row| row.all("x:c"));
    cells.map(|cell| Some((read_cell(cell.get("r")?)?, cell))).collect()
}

fn write_cells(sheet: &mut Element, old: Option<&Block>, new: &Block, chart: &Chart, numbers: Option<&[f64]>) {
    let old_cells = sheet.ensure("x:sheetData").all_mut("x:row").flat_map(|row| row.take("x:c"));
    let mut cells: BTreeMap<_, _> = old_cells.filter_map(|cell| Some((read_cell(cell.get("r")?)?, cell))).collect();
    let mut put = |(line, step): (usize, usize), mut cell: Element| {
        // A new cell is formatted like the one before it.
        let models = [
            (line, step),
            (line, step.saturating_sub(1).max(step.min(1))),
            (line.saturating_sub(1).max(line.min(1)), step),
        ];
        let style =
            models.iter().find_map(|(line, step)| cells.get(&new.cell(*line, *step))).and_then(|model| model.get("s"));
        cell.attributes.extend(style.map(|style| ("s".into(), style.into())));
        cells.insert(new.cell(line, step), cell.with("r", cell_name(new.cell(line, step))));
    };
    let (lines, steps) = old.map_or((0, 0), |old| old.size);
    (0..=lines)
        .flat_map(|line| (0..=steps).map(move |step| (line, step)))
        .skip(1)
        .for_each(|place| put(place, content(None, None)));
    for (index, category) in chart.categories.iter().enumerate() {
        put((0, index + 1), content(Some(category), numbers.map(|numbers| numbers[index])));
    }
    for (line, series) in (1..).zip(&chart.series) {
        put((line, 0), content(Some(&series.name), None));
        (1..).zip(&series.values).for_each(|(step, value)| put((line, step), content(None, *value)));
    }
    let data = sheet.ensure("x:sheetData");
    let mut rows: BTreeMap<usize, _> = data
        .take("x:row")
        .into_iter()
        .filter_map(|row| Some((row.number("r")?, Element { nodes: Vec::new(), ..row })))
        .collect();
    cells.into_iter().for_each(|((row, _), cell)| {
        rows.entry(row).or_insert_with(|| Element::new("x:row").with("r", row)).push(cell)
    });
    for mut row in rows.into_values() {
        row.unset("spans");
        data.push(row);
    }
    sheet.remove("x:dimension");
}

/// Writes over the chart's own cells, unless that would cost a formula, other content or an Excel table.
fn write_in_place(book: &mut Package, old: &Block, chart: &Chart, numbers: Option<&[f64]>) -> Result<Option<Block>> {
    let (main, new) = (book.main_part()?, Block { size: (chart.series.len(), chart.categories.len()), ..old.clone() });
    let root = book.xml(&main)?;
    let link = root
        .descendants()
        .find(|own| own.is("x:sheet") && own.get("name") == Some(&old.sheet))
        .and_then(|own| own.get("r:id"));
    let Some(part) = link.map(|link| book.target(&main, link)).transpose()?.flatten() else { return Ok(None) };
    let sheet = match book.xml(&part) {
        Err(error) if error.kind() == ErrorKind::Limit => return Ok(None),
        sheet => sheet?,
    };
    let Some(cells) = read_cells(&sheet) else { return Ok(None) };
    let would_be_lost = |(place, cell): (&Cell, &&Element)| match old.holds(*place) {
        true => cell.child("x:f").is_some(),
        false => new.holds(*place) && cell.children().next().is_some(),
    };
    let tables = book.all_related(&part, "table")?;
    let headers: Vec<_> = if new.has_series_in_rows {
        chart.categories.iter().collect()
    } else {
        chart.series.iter().map(|own| &own.name).collect()
    };
    let distinct: HashSet<_> =
        headers.iter().map(|name| name.to_lowercase()).filter(|name| !name.trim().is_empty()).collect();
    let is_ours = |table: &String| {
        book.xml(table)
            .is_ok_and(|own| own.get("ref").and_then(|range| read_cell(range.split(':').next()?)) == Some(old.corner))
    };
    let can_follow = distinct.len() == headers.len() && !(new.has_series_in_rows && numbers.is_some());
    if cells.iter().any(would_be_lost) || !tables.iter().all(|table| can_follow && is_ours(table)) {
        return Ok(None);
    }
    drop(cells);
    drop(sheet);
    for table in tables {
        let table = book.xml_mut(&table)?;
        table.set("ref", new.range());
        table
            .all_mut("x:autoFilter")
            .for_each(|filter| *filter = Element::new("x:autoFilter").with("ref", new.range()));
        table.remove("x:sortState");
        let columns = table.ensure("x:tableColumns");
        let first = columns.take("x:tableColumn").into_iter().take(1).map(|own| own.with("id", 1));
        let others = (2..)
            .zip(&headers)
            .map(|(id, name)| Element::new("x:tableColumn").with("id", id).with("name", cell_text::escaped(name)));
        columns.extend(first.chain(others));
        columns.set("count", headers.len() + 1);
    }
    write_cells(book.xml_mut(&part)?, Some(old), &new, chart, numbers);
    book.xml_mut(&main)?.all_mut("x:calcPr").for_each(|own| own.set("fullCalcOnLoad", 1));
    Ok(Some(new))
}

fn write_new_sheet(book: &mut Package, chart: &Chart, numbers: Option<&[f64]>) -> Result<Block> {
    let (main, part) = (book.main_part()?, book.unused_name("xl/worksheets/sheet", "xml"));
    let link = book.relate(&main, "worksheet", &part)?;
    let sheets = book.xml_mut(&main)?.ensure("x:sheets");
    let last = sheets.children().filter_map(|own| own.number::<u16>("sheetId")).max().map_or(0, u32::from);
    let is_free =
        |name: &String| sheets.children().all(|own| !own.get("name").unwrap_or_default().eq_ignore_ascii_case(name));
    let name = (last + 1..).map(|number| format!("Sheet{number}")).find(is_free).unwrap_or_default();
    sheets.push(Element::new("x:sheet").with("name", &name).with("sheetId", last + 1).with("r:id", link));
    let block = Block {
        sheet: name,
        corner: (1, 1),
        has_series_in_rows: false,
        size: (chart.series.len(), chart.categories.len()),
    };
    let mut sheet = Element::new("x:worksheet");
    write_cells(&mut sheet, None, &block, chart, numbers);
    book.add_xml(&part, &content_type("worksheet+xml"), sheet);
    Ok(block)
}

impl Deck {
    /// Puts the data in the chart's workbook. It notes if the data has moved.
    pub(super) fn write_workbook(
        &mut self,
        part: &str,
        old: Option<Block>,
        chart: &Chart,
        numbers: Option<&[f64]>,
    ) -> Result<Source> {
        let had_data = self.package.xml(part)?.child("c:externalData").is_some();
        let stored = self.package.related(part, "package")?;
        let opened = stored.as_ref().map(|name| self.package.embedded(name)).transpose()?.flatten();
        let opened = opened
            .filter(|book| book.main_part().and_then(|main| book.xml(&main)).is_ok_and(|root| root.is("x:workbook")));
        let (name, block, book, note) = match stored.zip(opened) {
            Some((name, mut book)) => {
                match old.map(|old| write_in_place(&mut book, &old, chart, numbers)).transpose()?.flatten() {
                    Some(block) => (name, block, book, None),
                    None => {
                        let block = write_new_sheet(&mut book, chart, numbers)?;
                        let note = format!(
                            "The data is on the new sheet {} of the chart's workbook, as its old cells could not take it.",
                            block.sheet
                        );
                        (name, block, book, Some(note))
                    }
                }
            }
            None => {
                let mut book = Package::empty(Dialect::Transitional);
                book.add_xml(WORKBOOK, &content_type("sheet.main+xml"), Element::new("x:workbook"));
                book.relate("", "officeDocument", WORKBOOK)?;
                let note = had_data
                    .then(|| "The chart has a workbook of its own now, in place of a link or an old format.".into());
                (
                    self.package.unused_name("ppt/embeddings/chart-data", "xlsx"),
                    write_new_sheet(&mut book, chart, numbers)?,
                    book,
                    note,
                )
            }
        };
        let kind = self
            .package
            .content_type(&name)
            .filter(|_| self.package.contains(&name))
            .map_or(content_type("sheet"), str::to_owned);
        self.package.embed(&name, &kind, book)?;
        let formulas = (1..=chart.series.len()).map(|line| block.formulas(line)).collect();
        Ok(Source { link: self.package.relate(part, "package", &name)?, formulas, note })
    }
}
