//! Made-up audio for the tests of this crate and of those above it.

use std::f64::consts::TAU;
use std::path::Path;

use crate::signal::frames_in;
use crate::{AudioInfo, Decoder, Depth, Result, Signal, UNWATCHED, collect};

/// One channel of a sine wave.
pub fn sine(hertz: f64, amplitude: f64, seconds: f64, sample_rate: u32) -> Vec<f32> {
    let rate = f64::from(sample_rate);
    (0..(seconds * rate).round() as u64).map(|n| (amplitude * (TAU * hertz * n as f64 / rate).sin()) as f32).collect()
}

/// One channel of white noise, the same for the same `seed`.
pub fn noise(seed: u64, amplitude: f32, frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..frames).map(|_| amplitude * (2.0 * random.f32() - 1.0)).collect()
}

/// Audio in memory, as a [`Signal`] of one block.
pub struct Planes<'a> {
    info: AudioInfo,
    unread: Option<&'a [Vec<f32>]>,
}

impl<'a> Planes<'a> {
    /// `planes` must be of one length.
    pub fn new(sample_rate: u32, planes: &'a [Vec<f32>]) -> Self {
        let info = AudioInfo { sample_rate, channels: planes.len(), frames: frames_in(planes) as u64 };
        Self { info, unread: Some(planes) }
    }
}

impl Signal for Planes<'_> {
    fn info(&self) -> AudioInfo {
        self.info
    }

    fn next_block(&mut self) -> Result<Option<&[Vec<f32>]>> {
        Ok(self.unread.take())
    }
}

/// Writes `planes` as a 32-bit float WAV file.
pub fn write_wav(path: &Path, sample_rate: u32, planes: &[Vec<f32>]) -> Result<()> {
    crate::write_wav(&mut Planes::new(sample_rate, planes), path, Depth::Float, UNWATCHED)
}

/// Every sample of a file.
pub fn read_all(path: &Path) -> Result<Vec<Vec<f32>>> {
    collect(&mut Decoder::open(path)?)
}

/// The energy of `actual - expected` against that of `expected`, in dB. Unequal shapes give infinity.
pub fn residual_db(actual: &[Vec<f32>], expected: &[Vec<f32>]) -> f64 {
    if !actual.iter().map(Vec::len).eq(expected.iter().map(Vec::len)) {
        return f64::INFINITY;
    }
    let pairs = actual.iter().flatten().zip(expected.iter().flatten());
    let residual: f64 = pairs.map(|(actual, expected)| f64::from(actual - expected).powi(2)).sum();
    let energy: f64 = expected.iter().flatten().map(|sample| f64::from(*sample).powi(2)).sum();
    10.0 * (residual / energy).log10()
}
