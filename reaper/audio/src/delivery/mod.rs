//! What follows the mix: levelling, encoding, spectra and pictures.

mod encode;
mod finish;
mod limiter;
mod picture;
mod spectrum;
mod spool;
mod tags;

pub use encode::Format;
pub use finish::{Delivered, Level, deliver};
pub use picture::{draw_spectrogram, draw_spectrum, draw_waveform};
pub use spectrum::{Band, analyze};
pub use tags::{Chapter, MAX_CHAPTERS, Tags};
