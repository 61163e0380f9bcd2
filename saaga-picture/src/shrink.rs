//! A picture in fewer bytes.

use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage, Rgba, imageops};

/// Small text is still sharp at this quality.
const JPEG_QUALITY: u8 = 75;
/// Models scale a longer side down themselves.
const LONGEST_SIDE: f64 = 2000.0;

/// The picture as a JPEG file of at most `max_bytes`, with as many of its pixels as fit. `None` if not even one does,
/// or if `file` is no picture.
pub fn shrink(file: &[u8], max_bytes: usize) -> Option<Vec<u8>> {
    let decoded = image::load_from_memory(file).ok()?.into_rgba8();
    let (width, height) = decoded.dimensions();
    let picture = RgbImage::from_fn(width, height, |x, y| on_white(*decoded.get_pixel(x, y)));
    drop(decoded);
    let mut scale = (LONGEST_SIDE / f64::from(width.max(height))).min(1.0);
    loop {
        let [width, height] = [width, height].map(|side| ((f64::from(side) * scale) as u32).max(1));
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY);
        if scale < 1.0 {
            encoder.encode_image(&imageops::resize(&picture, width, height, imageops::CatmullRom)).ok()?;
        } else {
            encoder.encode_image(&picture).ok()?;
        }
        if jpeg.len() <= max_bytes {
            return Some(jpeg);
        }
        if (width, height) == (1, 1) {
            return None;
        }
        // The bytes go roughly with the area.
        scale *= 0.9 * (max_bytes as f64 / jpeg.len() as f64).sqrt();
    }
}

fn on_white(Rgba([red, green, blue, alpha]): Rgba<u8>) -> Rgb<u8> {
    let blend = |channel: u8| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8;
    Rgb([blend(red), blend(green), blend(blue)])
}
