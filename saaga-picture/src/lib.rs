//! A small canvas of lines, rectangles and labels, saved as PNG. The font is built in.
//!
//! Coordinates are pixels from the top left. Whatever falls outside the canvas is clipped.
//! [`shrink`] makes any picture small enough to send.

mod axis;
mod canvas;
mod color;
mod shrink;

pub use axis::{clock_label, ticks};
pub use canvas::{Align, CHARACTER_WIDTH, Canvas, LINE_HEIGHT, Rect, shorten};
pub use color::Color;
pub use png::EncodingError;
pub use shrink::shrink;
