//! Decoding bitmaps, within a limit of memory.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use saaga_core::{Result, ToolError};

use super::unreadable;

/// The most of a file that is read to decode it.
pub(crate) const MAX_FILE_BYTES: u64 = 128 << 20;
/// A photo of 55 megapixels.
const MAX_DECODED_BYTES: u64 = 160 << 20;

/// The format and the size in pixels that the start of an image file states.
pub(crate) fn probe(bytes: &[u8]) -> Option<(ImageFormat, (u32, u32))> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    reader.format().zip(reader.into_dimensions().ok())
}

pub(super) fn too_large() -> ToolError {
    ToolError::limit(format!(
        "A WebP image, or a photo that must be turned upright, may have {} MiB, and {} MiB of pixels (55 megapixels \
         without transparency). Make it smaller, or save it upright as JPEG or PNG.",
        MAX_FILE_BYTES >> 20,
        MAX_DECODED_BYTES >> 20
    ))
}

/// Decodes an image, has `resize` change it, and turns it upright.
pub(crate) fn decode(file: Vec<u8>, resize: impl FnOnce(DynamicImage) -> DynamicImage) -> Result<DynamicImage> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(unreadable)?;
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(too_large());
    }
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = resize(DynamicImage::from_decoder(decoder).map_err(unreadable)?);
    image.apply_orientation(orientation);
    Ok(image)
}
