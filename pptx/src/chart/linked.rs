//! Charts whose workbook is a file outside the deck. That file is never opened.

use saaga_core::Result;

use super::markup::Formulas;
use super::workbook::{column_name, read_cell, read_reference};
use super::{Chart, Source, categories_of, values_of};
use crate::Deck;
use crate::package::Relationship;
use crate::xml::Element;

fn formula(data: Option<&Element>) -> Option<String> {
    Some(data?.find("c:f")?.text())
}

/// The formula of `data`, made to span `count` cells. A name, or a list of ranges, stays as it is.
fn spanning(series: &Element, data: Option<&Element>, count: usize) -> Option<String> {
    let old = formula(data)?;
    let resized = || {
        let old_count = data?.find("c:ptCount")?.number::<usize>("val")?;
        let (sheet, cells) = old.rsplit_once('!').filter(|_| old_count != count)?;
        let (start, end) = cells.split_once(':').unwrap_or((cells, cells));
        let ((top, left), (mut bottom, mut right)) = (read_cell(start)?, read_cell(end)?);
        // Categories of several levels fill a block, which does not tell its direction.
        if runs_across(series, values_of(series)).or_else(|| runs_across(series, data))? {
            right = left + count - 1;
        } else {
            bottom = top + count - 1;
        }
        Some(format!("{sheet}!{start}:${}${bottom}", column_name(right)))
    };
    resized().or(Some(old))
}

/// Whether the cells of `data` lie in a row, if they are one row or one column.
fn runs_across(series: &Element, data: Option<&Element>) -> Option<bool> {
    let formula = formula(data)?;
    let (_, cells) = formula.rsplit_once('!')?;
    let (start, end) = cells.split_once(':').unwrap_or((cells, cells));
    let ((top, left), (bottom, right)) = (read_cell(start)?, read_cell(end)?);
    match (top == bottom, left == right) {
        (true, true) => Some(is_named_in_its_row(series)),
        (false, false) => None,
        (is_one_row, _) => Some(is_one_row),
    }
}

fn is_named_in_its_row(series: &Element) -> bool {
    let row = |data| read_reference(data).map(|(_, (row, _))| row);
    row(series.child("c:tx")) == row(values_of(series))
}

/// Each series keeps its cells. An added one has none, as nothing says what lies beside them.
pub(super) fn source(old: &Element, link: Relationship, chart: &Chart) -> Source {
    let series: Vec<_> = old.descendants().filter(|element| element.is("c:ser")).collect();
    let count = chart.categories.len();
    let categories = |series: &Element| spanning(series, categories_of(series), count);
    let formulas = |index: usize| match series.get(index) {
        Some(series) => Formulas {
            name: formula(series.child("c:tx")),
            categories: categories(series),
            values: spanning(series, values_of(series), count),
        },
        None => Formulas { name: None, categories: series.first().and_then(|first| categories(first)), values: None },
    };
    let note = format!(
        "The chart shows the new data and is still linked to {:.300}, which was not changed. Refreshing the link in \
         PowerPoint brings that file's values back. `break_link` gives the chart a workbook of its own.",
        link.target
    );
    Source { link: link.id, formulas: (0..chart.series.len()).map(formulas).collect(), note: Some(note) }
}

impl Deck {
    /// A chart's link to its workbook, if that lies outside.
    pub(super) fn outside_workbook(&self, part: &str, root: &Element) -> Result<Option<Relationship>> {
        let Some(id) = root.child("c:externalData").and_then(|data| data.get("r:id")) else { return Ok(None) };
        Ok(self.package.relationships(part)?.named(id).filter(|link| link.external).cloned())
    }
}
