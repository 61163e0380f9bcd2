//! Finds what would make PowerPoint ask to repair a deck, and what would look wrong.

mod markup;
mod structure;

use std::collections::HashMap;

use saaga_core::Result;
use serde::Serialize;

use crate::layout::frame_on;
use crate::render::Renderer;
use crate::shape::{emu, shapes};
use crate::{Deck, Slide};

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Its kind, such as `duplicate_shape_id`.
    pub kind: &'static str,
    /// Whether it breaks the format, and is no matter of looks.
    pub needs_repair: bool,
    /// Its slide, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slide_number: Option<usize>,
    /// Its shape, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape_id: Option<u32>,
    /// The part that it is in.
    pub part: String,
    /// What is wrong.
    pub message: String,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, kind: &'static str, part: &str, shape_id: Option<u32>, message: impl Into<String>) {
        self.0.push(Finding {
            kind,
            needs_repair: true,
            slide_number: None,
            shape_id,
            part: part.into(),
            message: message.into(),
        });
    }
}

/// The values that come more than once.
fn repeated<T: Ord + Clone>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable();
    values.chunk_by(PartialEq::eq).filter(|run| run.len() > 1).map(|run| run[0].clone()).collect()
}

impl Deck {
    /// The faults of the format, for a file with this extension.
    pub fn repair_findings(&self, extension: &str) -> Result<Vec<Finding>> {
        let (mut found, mut owners) = (Findings::default(), HashMap::new());
        structure::check_package(self, extension, &mut found)?;
        for part in self.package.names().filter(|name| {
            self.package.content_type(name).is_some_and(|kind| kind.ends_with("+xml") && !kind.starts_with("image/"))
        }) {
            match self.package.xml(part) {
                Ok(root) => markup::check(part, &root, &mut found),
                Err(error) => found.add("malformed_xml", part, None, error.message()),
            }
        }
        structure::check_slides(self, &mut found)?;
        structure::check_designs(self, &mut found)?;
        for slide in &self.slides {
            let links = self.package.relationships(&slide.part).unwrap_or_default();
            let own = links
                .iter()
                .filter(|link| matches!(link.kind(), "chart" | "notesSlide" | "comments" | "diagramData"))
                .map(|link| link.target.clone());
            owners.extend(own.chain([slide.part.clone()]).map(|part| (part, slide.number)));
        }
        Ok(found
            .0
            .into_iter()
            .map(|finding| Finding { slide_number: owners.get(&finding.part).copied(), ..finding })
            .collect())
    }

    /// What would look wrong on a slide. Overflow is found only with a `renderer`.
    pub fn look_findings(&self, slide: &Slide, renderer: Option<&Renderer>) -> Result<Vec<Finding>> {
        let (root, layout, size) = (self.package.xml(&slide.part)?, self.layout_of(slide)?, self.size()?);
        let overflowing = renderer.map(|renderer| renderer.overflowing(slide.number)).transpose()?.unwrap_or_default();
        let mut found = Vec::new();
        for shape in shapes(&root) {
            let turn = crate::shape::transform(shape.element).and_then(|own| own.number::<f64>("rot")).unwrap_or(0.0)
                / 60_000.0;
            let (sin, cos) = turn.to_radians().sin_cos();
            let is_outside = frame_on(layout.as_ref(), shape).filter(|_| shape.group.is_none()).is_some_and(|frame| {
                let (width, height) = (frame.width as f64, frame.height as f64);
                let axes = [
                    (frame.left, width, (width * cos).abs() + (height * sin).abs(), size.width),
                    (frame.top, height, (width * sin).abs() + (height * cos).abs(), size.height),
                ];
                axes.into_iter().any(|(start, own, turned, room)| {
                    (start as f64 + (own - room as f64) / 2.0).abs() + (turned - room as f64) / 2.0 > emu(0.05) as f64
                })
            });
            let is_visual =
                shape.element.is("p:pic") || (shape.element.is("p:graphicFrame") && shape.graphic("a:tbl").is_none());
            let is_decorative = shape
                .element
                .descendants()
                .any(|own| own.local_name() == "decorative" && own.flag("val") == Some(true));
            let text = shape.text().unwrap_or_default();
            let faults = [
                (
                    overflowing.iter().any(|(id, start)| *id == shape.id && text.contains(start)),
                    "text_overflow",
                    "Its text does not fit. Shorten it, make the font smaller or the shape larger.",
                ),
                (is_outside, "off_slide", "It reaches past the slide's edge."),
                (
                    shape.is_empty_placeholder() && !matches!(shape.role(), Some("dt" | "ftr" | "sldNum")),
                    "empty_placeholder",
                    "It is an empty placeholder. Fill or delete it.",
                ),
                (
                    is_visual && !is_decorative && shape.label("descr").trim().is_empty(),
                    "missing_alt_text",
                    "It has no alt text. edit_shapes sets it.",
                ),
            ];
            found.extend(faults.into_iter().filter(|(applies, ..)| *applies).map(|(_, kind, message)| Finding {
                kind,
                needs_repair: false,
                slide_number: Some(slide.number),
                shape_id: Some(shape.id),
                part: slide.part.clone(),
                message: message.into(),
            }));
        }
        Ok(found)
    }
}
