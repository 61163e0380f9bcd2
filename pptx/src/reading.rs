//! What a slide holds, as data and as Markdown.

use std::collections::HashMap;
use std::fmt::Write;

use saaga_core::Result;
use serde::Serialize;

use crate::chart::ChartData;
use crate::layout::{Layout, frame_on};
use crate::package::part_name;
use crate::shape::{Frame, Shape, shapes};
use crate::xml::Element;
use crate::{Deck, Slide, picture, text};

/// Enough of an image to hold its size, behind any metadata.
const IMAGE_HEADER_BYTES: u64 = 1 << 20;

/// A shape as replies give it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ShapeInfo {
    /// Its place from the back, from 0.
    pub index: usize,
    /// Its id on the slide.
    pub shape_id: u32,
    /// Its kind, as python-pptx writes it.
    pub shape_type: &'static str,
    /// Its name.
    pub name: String,
    /// Its box on the slide.
    #[serde(flatten)]
    pub frame: Option<Frame>,
    /// The group that it lies in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_id: Option<u32>,
    /// Its placeholder's type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// Its text, or that of its SmartArt or chart title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its description.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub alt_text: String,
    /// What a picture adds.
    #[serde(flatten)]
    pub picture: Option<PictureInfo>,
    /// What a table adds.
    #[serde(flatten)]
    pub table: Option<TableInfo>,
    /// A chart's data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartData>,
    /// The level of each line of its text.
    #[serde(skip)]
    levels: Vec<usize>,
}

/// A picture's image.
#[derive(Clone, Debug, Serialize)]
pub struct PictureInfo {
    image: bool,
    /// Its part, unless the link is broken or leads outside.
    pub image_path: Option<String>,
}

/// A table's text.
#[derive(Clone, Debug, Serialize)]
pub struct TableInfo {
    table: bool,
    rows: usize,
    columns: usize,
    /// Row by row.
    pub cells: Vec<Vec<String>>,
}

/// A slide as replies give it.
#[derive(Clone, Debug, Serialize)]
pub struct SlideInfo {
    /// From 1.
    pub slide_number: usize,
    /// Empty if it has none.
    pub title: String,
    /// All its text, a line for each paragraph and table row.
    pub text: String,
    /// From the back, each group before its members.
    pub shapes: Vec<ShapeInfo>,
    /// Whether the show leaves it out.
    pub hidden: bool,
    /// Its layout's name.
    pub layout_name: String,
    /// What could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

fn shape_type(shape: Shape<'_>) -> &'static str {
    let has = |name| shape.element.find(name).is_some();
    match shape.element.name.as_str() {
        _ if shape.role().is_some() => "PLACEHOLDER (14)",
        "p:grpSp" => "GROUP (6)",
        "p:cxnSp" => "LINE (9)",
        "p:pic" if has("a:videoFile") || has("a:audioFile") => "MEDIA (16)",
        "p:pic" => "PICTURE (13)",
        "p:graphicFrame" if has("a:tbl") => "TABLE (19)",
        "p:graphicFrame" if has("c:chart") || has("cx:chart") => "CHART (3)",
        "p:graphicFrame" if has("dgm:relIds") => "IGX_GRAPHIC (24)",
        "p:graphicFrame" => "EMBEDDED_OLE_OBJECT (7)",
        _ if shape.element.find("p:cNvSpPr").and_then(|own| own.flag("txBox")) == Some(true) => "TEXT_BOX (17)",
        _ if has("a:custGeom") => "FREEFORM (5)",
        _ => "AUTO_SHAPE (1)",
    }
}

fn title_among(shapes: &[Shape<'_>]) -> String {
    shapes.iter().filter(|shape| shape.is_title()).find_map(|shape| shape.text()).unwrap_or_default()
}

fn filled_paragraphs(root: &Element) -> String {
    let paragraphs = root.descendants().filter(|own| own.is("a:p")).map(text::of_paragraph);
    paragraphs.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

impl ShapeInfo {
    fn lines(&self) -> Vec<String> {
        let row = |cells: &Vec<String>| {
            cells.iter().filter(|cell| !cell.trim().is_empty()).cloned().collect::<Vec<_>>().join(" | ")
        };
        let mut lines: Vec<_> = self.text.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
        lines.extend(self.table.iter().flat_map(|table| &table.cells).map(row));
        lines.extend(self.chart.iter().flat_map(ChartData::rows).map(|cells| row(&cells)));
        lines.retain(|line| !line.trim().is_empty());
        lines
    }

    fn markdown(&self, out: &mut String) {
        let id = self.shape_id;
        let table = |out: &mut String, rows: &[Vec<String>]| {
            for cells in rows {
                let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', "<br>")).collect();
                out.extend(["| ", &cells.join(" | "), " |\n"]);
            }
        };
        let text = self.text.as_deref().unwrap_or_default();
        let _ = match (&self.table, &self.chart, &self.picture, self.placeholder.as_deref()) {
            (Some(own), ..) => writeln!(out, "[{id}] table").map(|()| table(out, &own.cells)),
            (_, Some(chart), ..) => {
                writeln!(out, "[{id}] {} chart {text}", chart.chart_type).map(|()| table(out, &chart.rows()))
            }
            (.., Some(_), _) => {
                writeln!(out, "[{id}] picture: {}", if self.alt_text.is_empty() { &self.name } else { &self.alt_text })
            }
            (.., Some("sldNum" | "dt")) | (.., None) if text.trim().is_empty() || self.placeholder.is_some() => Ok(()),
            (.., Some(role)) if text.trim().is_empty() => writeln!(out, "[{id}] (empty {role} placeholder)"),
            _ if !text.contains('\n') => writeln!(out, "[{id}] {text}"),
            _ => writeln!(out, "[{id}]").and_then(|()| {
                let levels = self.levels.iter().chain(std::iter::repeat(&0));
                let mut lines = text.split('\n').zip(levels).filter(|(line, _)| !line.trim().is_empty());
                lines.try_for_each(|(line, level)| writeln!(out, "{}- {line}", "  ".repeat(*level)))
            }),
        };
    }
}

impl Deck {
    /// A slide's title; empty if it has none.
    pub fn title(&self, slide: &Slide) -> Result<String> {
        Ok(title_among(&shapes(&*self.package.xml(&slide.part)?)))
    }

    fn shape_info(&self, part: &str, shape: Shape<'_>) -> Result<ShapeInfo> {
        let linked = |element: Option<&Element>, name| {
            element.and_then(|own| own.get(name)).map_or(Ok(None), |id| self.package.target(part, id))
        };
        let paragraphs = shape.element.child("p:txBody").into_iter().flat_map(|body| body.all("a:p"));
        let level = |paragraph: &Element| {
            paragraph.child("a:pPr").and_then(|own| own.number::<usize>("lvl")).unwrap_or(0).min(8)
        };
        let mut info = ShapeInfo {
            shape_id: shape.id,
            shape_type: shape_type(shape),
            name: shape.label("name").into(),
            group_id: shape.group,
            placeholder: shape.role().map(str::to_owned),
            text: shape.text(),
            alt_text: shape.label("descr").into(),
            levels: paragraphs.flat_map(|own| std::iter::repeat_n(level(own), 1 + own.all("a:br").count())).collect(),
            ..ShapeInfo::default()
        };
        if shape.element.is("p:pic") {
            info.picture =
                Some(PictureInfo { image: true, image_path: linked(shape.element.find("a:blip"), "r:embed")? });
        }
        if let Some(table) = shape.graphic("a:tbl") {
            let cells = crate::table::read(table);
            info.table =
                Some(TableInfo { table: true, rows: cells.len(), columns: cells.first().map_or(0, Vec::len), cells });
        }
        if let Some(chart) = linked(shape.graphic("c:chart").or(shape.graphic("cx:chart")), "r:id")? {
            let root = self.package.xml(&chart)?;
            info.text = root
                .at(&["c:chart", "c:title"])
                .or(root.at(&["cx:chart", "cx:title"]))
                .map(filled_paragraphs)
                .filter(|title| !title.is_empty());
            info.chart = Some(ChartData::read(&root));
        }
        if let Some(data) = linked(shape.graphic("dgm:relIds"), "r:dm")? {
            info.text = Some(filled_paragraphs(&*self.package.xml(&data)?));
        }
        Ok(info)
    }

    /// Everything on a slide. What is broken is a warning, and the rest is read.
    pub fn read_slide(&self, slide: &Slide) -> Result<SlideInfo> {
        self.slide_reader()(slide)
    }

    /// [`Self::read_slide`] for many slides, which reads each of their layouts once.
    pub fn slide_reader(&self) -> impl FnMut(&Slide) -> Result<SlideInfo> {
        let mut layouts = HashMap::new();
        move |slide| {
            let part = self.package.related(&slide.part, "slideLayout")?;
            if let Some(new) = part.as_ref().filter(|part| !layouts.contains_key(*part)) {
                layouts.insert(new.clone(), self.layout_at(new)?);
            }
            self.read_on(slide, part.and_then(|part| layouts.get(&part)))
        }
    }

    fn read_on(&self, slide: &Slide, layout: Option<&Layout>) -> Result<SlideInfo> {
        let root = self.package.xml_once(&slide.part)?;
        let shapes = shapes(&root);
        let links = self.package.relationships(&slide.part)?;
        let broken = links.iter().filter(|link| link.part().is_some_and(|part| !self.package.contains(part)));
        let mut warnings: Vec<_> = broken
            .map(|link| format!("Its {} link leads to {}, which the deck lacks.", link.kind(), link.target))
            .collect();
        let mut infos = Vec::new();
        for (index, &shape) in shapes.iter().enumerate() {
            let info = self.shape_info(&slide.part, shape).unwrap_or_else(|error| {
                warnings.push(format!("Shape {}: {}", shape.id, error.message()));
                ShapeInfo {
                    shape_id: shape.id,
                    shape_type: shape_type(shape),
                    name: shape.label("name").into(),
                    ..ShapeInfo::default()
                }
            });
            infos.push(ShapeInfo { index, frame: frame_on(layout, shape), ..info });
        }
        Ok(SlideInfo {
            slide_number: slide.number,
            title: title_among(&shapes),
            text: infos.iter().flat_map(ShapeInfo::lines).collect::<Vec<_>>().join("\n"),
            shapes: infos,
            hidden: self.hides(slide, &root),
            layout_name: layout.map(|layout| layout.name.clone()).unwrap_or_default(),
            warnings,
        })
    }

    /// An image's format, and its size in pixels if it has one.
    pub fn image_format(&self, part: &str) -> Result<(String, Option<(u32, u32)>)> {
        Ok(match picture::bitmap::probe(&self.package.first_bytes(part, IMAGE_HEADER_BYTES)?) {
            Some((format, size)) => (format!("{format:?}").to_uppercase(), Some(size)),
            None => (part_name::extension(part).to_uppercase(), None),
        })
    }

    /// A slide as Markdown, with each shape's id in brackets.
    pub fn outline(&self, slide: &Slide) -> Result<String> {
        let info = self.read_slide(slide)?;
        let mut out =
            format!("## Slide {} ({}{})\n", slide.number, info.layout_name, if info.hidden { ", hidden" } else { "" });
        let (titles, others): (Vec<_>, Vec<_>) =
            info.shapes.iter().partition(|shape| matches!(shape.placeholder.as_deref(), Some("title" | "ctrTitle")));
        titles.into_iter().chain(others).for_each(|shape| shape.markdown(&mut out));
        let notes = self.notes(slide)?;
        out.extend((!notes.trim().is_empty()).then(|| format!("> Notes: {}\n", notes.trim().replace('\n', "\n> "))));
        out.extend(info.warnings.iter().map(|warning| format!("Warning: {warning}\n")));
        Ok(out)
    }
}
