//! Pictures of slides, drawn by the `betteroffice-pptx` crates.

mod arrowheads;
mod fonts;

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use betteroffice_pptx::{DeckSnapshot, Presentation};
pub use fonts::FontReport;
use image::{ImageFormat, Rgba, RgbaImage, imageops};
use pptx_raster::{AssetMap, RenderOptions, RenderResources};
use pptx_render::{Primitive, SlideRenderer, SurfaceDisplayList};
use saaga_core::{Result, ToolError};

use crate::Deck;

const SHEET_GAP: u32 = 12;
const SHEET_COLOR: Rgba<u8> = Rgba([208, 212, 218, 255]);

/// A deck, laid out for drawing.
pub struct Renderer {
    presentation: Presentation,
    snapshot: DeckSnapshot,
    renderer: SlideRenderer,
    /// What stands in for fonts.
    pub fonts: FontReport,
}

/// A slide as a picture.
pub struct Drawn {
    /// The PNG file.
    pub png: Vec<u8>,
    /// How many of its images could not be drawn.
    pub skipped_images: usize,
}

/// Runs the drawing library, which meets markup that we never look at.
fn guarded<T, E: ToString>(what: &str, work: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work))
        .map_or(Err("the renderer gave up".into()), |own| own.map_err(|error| error.to_string()));
    outcome.map_err(|cause| {
        ToolError::unsupported(format!("{what} can't be drawn ({cause}). check_presentation may name the fault."))
    })
}

impl Renderer {
    /// Gets ready to draw these slides of `deck`, which was opened from `file`.
    pub fn new(deck: &Deck, file: &[u8], numbers: &[usize]) -> Result<Self> {
        let (renderer, fonts) = fonts::renderer_for(deck, numbers)?;
        let presentation = guarded("The deck", || Presentation::open(file))?;
        Ok(Self { snapshot: guarded("The deck", || presentation.snapshot())?, presentation, renderer, fonts })
    }

    fn lay_out(&self, number: usize) -> Result<SurfaceDisplayList> {
        let laid_out = || self.renderer.layout_slide(self.presentation.package(), &self.snapshot, number - 1);
        guarded(&format!("Slide {number}"), laid_out).map(|slide| slide.display_list)
    }

    /// Draws a slide this many pixels wide.
    pub fn draw(&self, number: usize, width: u32) -> Result<Drawn> {
        let mut list = self.lay_out(number)?;
        let with_ends = |shape| [arrowheads::of(&shape), Some(shape)];
        list.primitives = list.primitives.into_iter().flat_map(with_ends).flatten().collect();
        let images: AssetMap<'_> =
            self.presentation.media().iter().map(|part| (part.part_path.as_str(), part.bytes.as_slice())).collect();
        let resources =
            RenderResources::new(self.renderer.fonts(), &images).with_label_font(self.renderer.fallback_font());
        // The size is rounded up.
        let options = RenderOptions { scale: (width as f32 - 0.01) / list.width, ..RenderOptions::default() };
        let drawn = guarded(&format!("Slide {number}"), || pptx_raster::render_slide(&list, &resources, &options))?;
        Ok(Drawn { png: drawn.bytes, skipped_images: drawn.skipped_images })
    }

    /// The shapes whose text passes their box, each with that text's first run.
    pub(crate) fn overflowing(&self, number: usize) -> Result<Vec<(u32, String)>> {
        let boxes = self.lay_out(number)?.primitives.into_iter().filter_map(|primitive| match primitive {
            Primitive::TextBox { object_id, overflow: true, paragraphs, lines, h, .. } => {
                let (first, last) = lines.first().zip(lines.last())?;
                let text = paragraphs.iter().flat_map(|paragraph| &paragraph.runs).next()?.text.clone();
                // Text may use up its box's margins, and one that does not wrap is meant to pass its sides.
                (last.y + last.height - first.y > h + last.height / 4.0).then_some((object_id, text))
            }
            _ => None,
        });
        Ok(boxes.collect())
    }
}

/// How wide each of `count` slides is on a sheet of this width, and how many stand in a row.
pub fn sheet_cells(count: usize, width: u32) -> (u32, u32) {
    let columns = (count as f64).sqrt().ceil().clamp(1.0, 6.0) as u32;
    ((width.saturating_sub(SHEET_GAP) / columns).saturating_sub(SHEET_GAP).max(16), columns)
}

/// Pictures of one size, in rows from the top left. A missing one leaves its place empty.
pub fn contact_sheet(pictures: &[Option<Vec<u8>>], width: u32) -> Result<Vec<u8>> {
    let failed = |error: image::ImageError| ToolError::internal(format!("The contact sheet failed: {error}"));
    let (cell_width, columns) = sheet_cells(pictures.len(), width);
    let decode = |png: &Option<Vec<u8>>| {
        png.as_deref().map(|png| image::load_from_memory(png).map(|own| own.into_rgba8())).transpose()
    };
    let pictures: Vec<_> = pictures.iter().map(decode).collect::<Result<_, _>>().map_err(failed)?;
    let step =
        (cell_width + SHEET_GAP, pictures.iter().flatten().map(RgbaImage::height).max().unwrap_or(1) + SHEET_GAP);
    let mut sheet =
        RgbaImage::from_pixel(width, (pictures.len() as u32).div_ceil(columns) * step.1 + SHEET_GAP, SHEET_COLOR);
    for (index, picture) in (0..).zip(&pictures).filter_map(|(index, own)| Some((index, own.as_ref()?))) {
        imageops::overlay(
            &mut sheet,
            picture,
            (SHEET_GAP + index % columns * step.0).into(),
            (SHEET_GAP + index / columns * step.1).into(),
        );
    }
    let mut out = Cursor::new(Vec::new());
    sheet.write_to(&mut out, ImageFormat::Png).map_err(failed).map(|()| out.into_inner())
}
