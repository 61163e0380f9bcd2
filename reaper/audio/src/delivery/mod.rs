//! What follows the mix: levelling, encoding, spectra and pictures.

mod encode;
mod finish;
mod level;
mod limiter;
mod picture;
mod ring;
mod spectrum;
mod spool;
mod tags;

pub use encode::Format;
pub use finish::{Delivered, Delivery, Specification};
pub use level::Level;
pub use picture::{draw_spectrogram, draw_spectrum, draw_waveform};
pub use ring::Ending;
pub use spectrum::{Band, analyze};
pub use tags::{Chapter, MAX_CHAPTERS, Tags};
