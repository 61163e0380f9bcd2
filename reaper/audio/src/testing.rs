//! Made-up audio for the tests of this crate and of those above it.

use std::f64::consts::TAU;
use std::path::Path;

use crate::{AudioError, Decoder, Result};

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

/// Writes `planes` as a 32-bit float WAV file.
pub fn write_wav(path: &Path, sample_rate: u32, planes: &[Vec<f32>]) -> Result<()> {
    let write = || {
        let channels = planes.len() as u16;
        let sample_format = hound::SampleFormat::Float;
        let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 32, sample_format };
        let mut writer = hound::WavWriter::create(path, spec)?;
        for frame in 0..planes.iter().map(Vec::len).min().unwrap_or(0) {
            planes.iter().try_for_each(|plane| writer.write_sample(plane[frame]))?;
        }
        writer.finalize()
    };
    write().map_err(|error| AudioError::unwritable(path, error))
}

/// Every sample of a file.
pub fn read_all(path: &Path) -> Result<Vec<Vec<f32>>> {
    let mut decoder = Decoder::open(path)?;
    let mut planes = vec![Vec::new(); decoder.info().channels];
    while let Some(block) = decoder.next_block()? {
        planes.iter_mut().zip(block).for_each(|(plane, more)| plane.extend(more));
    }
    Ok(planes)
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
