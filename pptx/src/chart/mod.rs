//! Charts: their data, kept alike in the cache that is drawn and in the workbook that is edited.

mod linked;
mod markup;
mod workbook;

use std::collections::HashSet;

use saaga_core::{Result, ToolError, check_count};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::markup::Formulas;
use self::workbook::Block;
use crate::shape::{self, Frame};
use crate::xml::{Element, Size};
use crate::{Deck, Slide};

const CHART_TYPE: &str = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml";
const MAX_SERIES: usize = 255;
const MAX_POINTS: usize = 32_000;
const MAX_VALUES: usize = 100_000;
/// More than a part can hold, so only a chart that declares points which it lacks is read short.
const MOST_VALUES_READ: usize = 500_000;

/// The charts that can be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a description would turn the schema's list into alternatives")]
pub enum Kind {
    Bar,
    Column,
    Line,
    Area,
    Pie,
    Doughnut,
    Scatter,
}

/// One row of numbers.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// One for each category; null leaves a gap.
    pub values: Vec<Option<f64>>,
}

/// A chart as it is asked for.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Chart {
    /// Default: as it is, or column for a new one.
    pub chart_type: Option<Kind>,
    /// The labels along the axis; for a scatter chart, the x values.
    pub categories: Vec<String>,
    /// The data. A pie takes one series.
    pub series: Vec<Series>,
    /// A title within the chart; "" removes it.
    pub title: Option<String>,
    /// An Excel format for the values, such as "0%" or "$#,##0".
    pub number_format: Option<String>,
}

/// A chart as it is read.
#[derive(Clone, Debug, Serialize)]
pub struct ChartData {
    /// Such as `column` or `radar`.
    pub chart_type: String,
    /// Those of its first series.
    pub categories: Vec<String>,
    /// All its series.
    pub series: Vec<Series>,
}

/// The workbook that a chart's data belongs to.
struct Source {
    /// The id of the chart's link to it.
    link: String,
    /// For each series.
    formulas: Vec<Formulas>,
    /// What the caller should know.
    note: Option<String>,
}

pub(crate) fn is_plot(element: &Element) -> bool {
    element.name.starts_with("c:") && element.name.ends_with("Chart")
}

fn type_name(plot: &Element) -> String {
    let is_upright = plot.child("c:barDir").is_some_and(|direction| direction.get("val") != Some("bar"));
    if is_upright { "column" } else { plot.local_name().trim_end_matches("Chart").trim_end_matches("3D") }.into()
}

fn categories_of(series: &Element) -> Option<&Element> {
    series.child("c:cat").or(series.child("c:xVal"))
}

fn values_of(series: &Element) -> Option<&Element> {
    series.child("c:val").or(series.child("c:yVal"))
}

/// The cached points of a reference, of its innermost level if it has several.
fn points(data: Option<&Element>, most: usize) -> Vec<String> {
    let Some(data) = data else { return Vec::new() };
    let count = data.find("c:ptCount").and_then(|count| count.number::<usize>("val")).unwrap_or(0);
    let mut points = vec![String::new(); count.min(MAX_POINTS).min(most)];
    for point in data.find("c:lvl").unwrap_or(data).descendants().filter(|own| own.is("c:pt")) {
        let place = point.number::<usize>("idx").and_then(|index| points.get_mut(index));
        place.into_iter().zip(point.child("c:v")).for_each(|(place, value)| *place = value.text());
    }
    points
}

impl ChartData {
    pub(crate) fn read(root: &Element) -> Self {
        let numbers = |texts: Vec<String>| {
            texts.iter().map(|text| text.trim().parse().ok().filter(|own: &f64| own.is_finite())).collect()
        };
        if let Some(first) = root.find("cx:series") {
            let texts = |dimension: &Element| {
                dimension.find("cx:lvl").into_iter().flat_map(Element::children).map(Element::text).collect()
            };
            let names = root
                .descendants()
                .filter(|own| own.is("cx:series"))
                .map(|own| own.find("cx:v").map(Element::text).unwrap_or_default());
            let series = names
                .zip(root.descendants().filter(|own| own.is("cx:numDim")))
                .map(|(name, own)| Series { name, values: numbers(texts(own)) });
            let categories = root.find("cx:strDim").map(texts).unwrap_or_default();
            return Self {
                chart_type: first.get("layoutId").unwrap_or_default().into(),
                categories,
                series: series.collect(),
            };
        }
        let all: Vec<_> = root.descendants().filter(|own| own.is("c:ser")).take(MAX_SERIES).collect();
        let (mut series, mut room) = (Vec::new(), MOST_VALUES_READ);
        for element in &all {
            let name = element.child("c:tx").and_then(|name| name.find("c:v")).map(Element::text).unwrap_or_default();
            let values: Vec<_> = numbers(points(values_of(element), room));
            room -= values.len();
            series.push(Series { name, values });
        }
        Self {
            chart_type: root.descendants().find(|own| is_plot(own)).map(type_name).unwrap_or_default(),
            categories: points(all.first().and_then(|first| categories_of(first)), MAX_POINTS),
            series,
        }
    }

    /// The categories, then a row for each series.
    pub(crate) fn rows(&self) -> Vec<Vec<String>> {
        let row = |own: &Series| {
            [own.name.clone()]
                .into_iter()
                .chain(own.values.iter().map(|value| value.map(|own| own.to_string()).unwrap_or_default()))
                .collect()
        };
        [[String::new()].into_iter().chain(self.categories.clone()).collect()]
            .into_iter()
            .chain(self.series.iter().map(row))
            .collect()
    }
}

impl Chart {
    fn category_numbers(&self) -> Option<Vec<f64>> {
        self.categories.iter().map(|text| text.trim().parse().ok().filter(|own: &f64| own.is_finite())).collect()
    }

    fn check(&self, type_name: &str) -> Result<()> {
        let (points, series) = (self.categories.len(), self.series.len());
        check_count("categories", points, MAX_POINTS)?;
        check_count("series", series, MAX_SERIES)?;
        if points * series > MAX_VALUES {
            return Err(ToolError::limit(format!("A chart may have {MAX_VALUES} values. Split it in two.")));
        }
        // Each series repeats the categories and the format.
        let bytes = self.categories.iter().chain(&self.number_format).map(String::len).sum();
        Size { nodes: 0, bytes }.times(series).check_room()?;
        if let Some(odd) = self.series.iter().find(|own| own.values.len() != points) {
            return Err(ToolError::invalid(format!(
                "The series \"{:.40}\" has {} values for {points} categories. Give one for each.",
                odd.name,
                odd.values.len()
            )));
        }
        match type_name {
            "pie" if series > 1 => {
                Err(ToolError::invalid("A pie shows one series. Give one, or use a doughnut or column chart."))
            }
            "scatter" if self.category_numbers().is_none() => {
                Err(ToolError::invalid("A scatter chart's `categories` are its x values. Give numbers."))
            }
            "bar" | "column" | "line" | "area" | "pie" | "doughnut" | "scatter" | "radar" => Ok(()),
            other => Err(ToolError::unsupported(format!(
                "The data of a {other} chart can't be set. Give `chart_type` to make it another kind."
            ))),
        }
    }
}

/// Makes the plots hold `count` series. Added ones are like the last, in the theme's next colours.
fn set_series_count(area: &mut Element, count: usize) -> Result<()> {
    let mut kept = 0;
    for plot in area.children_mut().filter(|own| is_plot(own)) {
        plot.remove_where(|own| {
            kept += usize::from(own.is("c:ser"));
            own.is("c:ser") && kept > count
        });
    }
    area.remove_where(|own| is_plot(own) && own.child("c:ser").is_none());
    let axes: HashSet<_> = area
        .children()
        .filter(|own| is_plot(own))
        .flat_map(|plot| plot.all("c:axId"))
        .map(|id| id.get("val").map(str::to_owned))
        .collect();
    area.remove_where(|own| {
        own.name.ends_with("Ax")
            && own.child("c:axId").is_some_and(|id| !axes.contains(&id.get("val").map(str::to_owned)))
    });
    let numbers =
        area.descendants().filter(|own| own.is("c:ser")).flat_map(|own| own.all("c:idx").chain(own.all("c:order")));
    let first_free = numbers.filter_map(|own| own.number::<u16>("val")).max().map_or(0, |last| usize::from(last) + 1);
    let Some(plot) = area.children_mut().find(|own| is_plot(own)) else { return Ok(()) };
    let Some(mut model) = plot.all("c:ser").next_back().cloned() else { return Ok(()) };
    model.remove_where(|own| {
        matches!(own.local_name(), "extLst" | "trendline" | "errBars")
            || (own.is("c:dPt") && !plot.is("c:doughnutChart"))
    });
    model.prune(&|point| point.is("c:pt"));
    Size::of(&model).times(count.saturating_sub(kept)).check_room()?;
    for (place, number) in (kept.min(count)..count).zip(first_free..) {
        let mut series = model.clone();
        ["c:idx", "c:order"].into_iter().for_each(|name| series.ensure(name).set("val", number));
        let owners = series
            .children_mut()
            .filter(|own| own.is("c:spPr") || own.is("c:marker"))
            .filter(|_| !plot.is("c:doughnutChart"));
        for fill in owners.flat_map(|own| own.select_mut(&|own| own.is("a:solidFill") || own.is("a:gradFill"))) {
            *fill = markup::accent(place);
        }
        // Series fill in order, and these must come last.
        plot.insert(series.with(ADDED, 1));
    }
    Ok(())
}

/// Marks a series until it has its data.
const ADDED: &str = "added";

/// The series in the order in which data is given to them.
fn series_mut(root: &mut Element) -> Vec<&mut Element> {
    let mut all = root.select_mut(&|own| own.is("c:ser"));
    all.sort_by_key(|own| own.get(ADDED).is_some());
    all.iter_mut().for_each(|own| own.unset(ADDED));
    all
}

impl Deck {
    pub(crate) fn chart_shape(&mut self, slide: &Slide, chart: &Chart, frame: Frame) -> Result<Element> {
        let part = self.package.unused_name("ppt/charts/chart", "xml");
        self.package.add_xml(&part, CHART_TYPE, markup::chart_space()?);
        self.write_chart(&part, chart, false)?;
        let link = Element::new("c:chart").with("r:id", self.package.relate(&slide.part, "chart", &part)?);
        let mut shape = self.graphic_frame("chart", "Chart", link, frame);
        let names: Vec<_> = chart.series.iter().take(6).map(|own| own.name.as_str()).collect();
        shape
            .find_mut("p:cNvPr")
            .into_iter()
            .for_each(|own| own.set("descr", format!("Chart of {}", names.join(", "))));
        Ok(shape)
    }

    /// Gives a chart new data, and keeps its formatting unless its type changes. It says if its data has moved.
    /// One that is linked to an outside workbook stays so, unless `breaks_link`.
    pub fn update_chart(&mut self, slide: &Slide, id: u32, chart: &Chart, breaks_link: bool) -> Result<Option<String>> {
        let root = self.package.xml(&slide.part)?;
        let link = shape::find(&root, id)?.graphic("c:chart").and_then(|own| own.get("r:id"));
        let part = link.map(|link| self.package.target(&slide.part, link)).transpose()?.flatten().ok_or_else(|| {
            ToolError::invalid(format!(
                "Shape {id} is not a chart that can be set; waterfalls and their kin can't. See read_outline."
            ))
        })?;
        self.write_chart(&part, chart, breaks_link)
    }

    fn write_chart(&mut self, part: &str, chart: &Chart, breaks_link: bool) -> Result<Option<String>> {
        let old = self.package.xml(part)?;
        let old_type = old.descendants().find(|own| is_plot(own) && own.child("c:ser").is_some()).map(type_name);
        let name = |kind: Kind| format!("{kind:?}").to_lowercase();
        let new_kind = chart
            .chart_type
            .or(old_type.is_none().then_some(Kind::Column))
            .filter(|kind| Some(name(*kind)) != old_type);
        let type_name = new_kind.map(name).or(old_type).unwrap_or_default();
        chart.check(&type_name)?;
        let had_numbers = new_kind.is_none()
            && old.find("c:ser").and_then(categories_of).is_some_and(|own| own.find("c:numRef").is_some());
        let numbers = chart.category_numbers().filter(|_| had_numbers || type_name == "scatter");
        let outside = self.outside_workbook(part, &old)?.filter(|_| !breaks_link);
        let source = match outside {
            Some(link) => linked::source(&old, link, chart),
            None => self.write_workbook(part, Block::of(&old), chart, numbers.as_deref())?,
        };
        drop(old);
        self.package.edit(part, |root| {
            let body = root.ensure("c:chart");
            if let Some(kind) = new_kind {
                markup::set_kind(body, kind, chart)?;
            }
            set_series_count(body.ensure("c:plotArea"), chart.series.len())?;
            chart.title.iter().try_for_each(|title| markup::set_title(body, title))?;
            markup::mend_for_data(body, chart, numbers.is_some());
            for (index, (series, formulas)) in series_mut(root).into_iter().zip(source.formulas).enumerate() {
                markup::write_series(series, chart, index, numbers.as_deref(), formulas);
            }
            let data = root.ensure("c:externalData");
            data.set("r:id", source.link);
            // Or opening the deck would put the outside workbook's values back.
            data.put(Element::new("c:autoUpdate").with("val", 0));
            Ok(source.note)
        })
    }
}
