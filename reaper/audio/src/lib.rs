//! Decodes, mixes, measures and encodes the audio of REAPER projects.
//!
//! Audio travels in planes: one `Vec<f32>` a channel, all of one length, with full scale at 1.

mod decode;
mod error;
pub mod testing;

pub use decode::{AUDIO_EXTENSIONS, AudioInfo, Decoder, probe};
pub use error::{AudioError, Result};
