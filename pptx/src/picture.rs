//! Pictures: read from files, added, and swapped.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use resvg::{tiny_skia, usvg};
use saaga_core::{Result, ToolError};

use crate::layout::frame_on;
use crate::shape::{self, Frame, emu};
use crate::xml::Element;
use crate::{Deck, Slide};

const SVG_EXTENSION: &str = "{96DAC541-7B7A-43D3-8B79-37D633B846F1}";
/// The longer side of the bitmap that stands in for an SVG in older programs.
const SVG_FALLBACK_PIXELS: f32 = 1600.0;
const PIXELS_PER_INCH: f64 = 96.0;

/// An image that every PowerPoint can show.
pub struct Picture {
    bytes: Vec<u8>,
    format: ImageFormat,
    /// Its size in pixels.
    size: (f64, f64),
    svg: Option<Vec<u8>>,
}

fn unreadable(cause: impl std::fmt::Display) -> ToolError {
    ToolError::invalid(format!("The image can't be read ({cause}). Give a PNG, JPEG, GIF, BMP, WebP or SVG file."))
}

/// The format and the size in pixels that the start of an image file states.
pub(crate) fn probe(bytes: &[u8]) -> Option<(ImageFormat, (u32, u32))> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    reader.format().zip(reader.into_dimensions().ok())
}

impl Picture {
    /// Reads a bitmap. WebP, and a photo that is stored on its side, are encoded anew.
    pub fn bitmap(bytes: Vec<u8>) -> Result<Self> {
        let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format().map_err(unreadable)?;
        let format = reader.format().ok_or_else(|| unreadable("its format is not known"))?;
        let mut decoder = reader.into_decoder().map_err(unreadable)?;
        let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation().map_err(unreadable)?);
        if format != ImageFormat::WebP && orientation == Orientation::NoTransforms {
            drop(decoder);
            return Ok(Self { bytes, format, size: (width.max(1).into(), height.max(1).into()), svg: None });
        }
        image::Limits::default().reserve(decoder.total_bytes()).map_err(unreadable)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        image.apply_orientation(orientation);
        let (format, mut out) =
            (if format == ImageFormat::Jpeg { format } else { ImageFormat::Png }, Cursor::new(Vec::new()));
        match format {
            ImageFormat::Jpeg => {
                image.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut out, 95))
            }
            _ => image.write_to(&mut out, format),
        }
        .map_err(unreadable)?;
        Ok(Self { bytes: out.into_inner(), format, size: (image.width().into(), image.height().into()), svg: None })
    }

    /// Reads an SVG, and draws a bitmap of it. Files that it names are not read.
    pub fn svg(bytes: Vec<u8>) -> Result<Self> {
        let mut options = usvg::Options::default();
        options.image_href_resolver.resolve_string = Box::new(|_, _| None);
        let tree = usvg::Tree::from_data(&bytes, &options).map_err(unreadable)?;
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = SVG_FALLBACK_PIXELS / width.max(height);
        let mut pixels = tiny_skia::Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32)
            .ok_or_else(|| unreadable("it has no size"))?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        Ok(Self {
            bytes: pixels.encode_png().map_err(unreadable)?,
            format: ImageFormat::Png,
            size: (width.into(), height.into()),
            svg: Some(bytes),
        })
    }

    pub(crate) fn aspect(&self) -> f64 {
        self.size.0 / self.size.1
    }

    /// Its box at a place on a slide. It keeps its aspect ratio within the sides that are given; with none it has its
    /// own size, as far as the slide has room.
    pub fn frame_at(&self, (left, top): (i64, i64), size: (Option<i64>, Option<i64>), slide: Frame) -> Frame {
        let own = |pixels: f64, room: i64| emu(pixels / PIXELS_PER_INCH).min(room.max(emu(1.0)));
        let (width, height) = match size {
            (Some(width), Some(height)) => return Frame { left, top, width, height }.fitting(self.aspect()),
            (None, None) => (own(self.size.0, slide.width - left), own(self.size.1, slide.height - top)),
            (width, height) => (width.unwrap_or(emu(1e4)), height.unwrap_or(emu(1e4))),
        };
        Frame { left, top, ..Frame { left, top, width, height }.fitting(self.aspect()) }
    }
}

impl Deck {
    /// Stores an image unless the deck has it, and links the slide to it.
    fn link_image(&mut self, slide: &Slide, bytes: &[u8], extension: &str, content_type: &str) -> Result<String> {
        let fingerprint = (bytes.len() as u64, crc32fast::hash(bytes));
        let is_same = |name: &&str| {
            self.package.content_type(name) == Some(content_type)
                && self.package.fingerprint(name).is_ok_and(|own| own == fingerprint)
                && self.package.bytes(name).is_ok_and(|own| own == bytes)
        };
        let stored = self.package.names().find(is_same).map(str::to_owned);
        let part = stored.unwrap_or_else(|| {
            let part = self.package.unused_name("ppt/media/image", extension);
            self.package.add_bytes(&part, content_type, bytes.to_vec());
            part
        });
        self.package.relate(&slide.part, "image", &part)
    }

    fn blip(&mut self, slide: &Slide, picture: &Picture) -> Result<Element> {
        let extension = picture.format.extensions_str().first().unwrap_or(&"bin");
        let blip = Element::new("a:blip")
            .with("r:embed", self.link_image(slide, &picture.bytes, extension, picture.format.to_mime_type())?);
        let Some(svg) = &picture.svg else { return Ok(blip) };
        let vector = Element::new("asvg:svgBlip").with("r:embed", self.link_image(slide, svg, "svg", "image/svg+xml")?);
        Ok(blip.with_child(
            Element::new("a:extLst").with_child(Element::new("a:ext").with("uri", SVG_EXTENSION).with_child(vector)),
        ))
    }

    pub(crate) fn picture_shape(&mut self, slide: &Slide, picture: &Picture, frame: Frame) -> Result<Element> {
        let mut shape = shape::skeleton("pic", "Picture");
        shape
            .find_mut("p:cNvPicPr")
            .into_iter()
            .for_each(|own| own.push(Element::new("a:picLocks").with("noChangeAspect", 1)));
        let stretch = Element::new("a:stretch").with_child(Element::new("a:fillRect"));
        shape.insert(Element::new("p:blipFill").with_children([self.blip(slide, picture)?, stretch]));
        shape.ensure("p:spPr").insert(shape::geometry("rect"));
        frame.write(&mut shape);
        Ok(shape)
    }

    /// Adds a picture and gives its id.
    pub fn add_picture(
        &mut self,
        slide: &Slide,
        picture: &Picture,
        frame: Frame,
        alt_text: Option<&str>,
    ) -> Result<u32> {
        let mut shape = self.picture_shape(slide, picture, frame)?;
        shape.find_mut("p:cNvPr").into_iter().zip(alt_text).for_each(|(identity, text)| identity.set("descr", text));
        self.add_shape(slide, shape)
    }

    /// Shows another image in a picture's box. All else about the shape stays, but for its crop.
    pub fn replace_picture(&mut self, slide: &Slide, id: u32, picture: &Picture) -> Result<()> {
        let root = self.package.xml(&slide.part)?;
        let old = shape::find(&root, id)?;
        if !old.element.is("p:pic") {
            return Err(ToolError::invalid(format!(
                "Shape {id} is not a picture. read_slide_images lists those, and add_image adds one."
            )));
        }
        let frame = frame_on(self.layout_of(slide)?.as_ref(), old).unwrap_or(self.size()?);
        let (frame, blip) =
            (frame.fitting(picture.aspect()).mapped(old.space.1, old.space.0), self.blip(slide, picture)?);
        self.edit_shape(&slide.part, id, |shape| {
            for fill in shape.select_mut(&|own| own.is("p:blipFill")) {
                let effects = fill.ensure("a:blip").take_where(|own| !own.is("a:extLst"));
                fill.put(
                    Element { nodes: Vec::new(), ..blip.clone() }
                        .with_children(effects.into_iter().chain(blip.children().cloned())),
                );
                fill.remove("a:srcRect");
                fill.put(Element::new("a:stretch").with_child(Element::new("a:fillRect")));
            }
            frame.write(shape);
            Ok(())
        })
    }
}
