//! Takes a mix to its file: levelled, encoded, and measured from what was written.

use std::path::Path;

use super::Format;
use super::limiter::Limited;
use super::spool::Spool;
use crate::{AudioError, Decoder, Measurement, Progress, Result, SILENCE_DB, Signal, loudness, measure};

/// Meters differ a little on true peaks, so we stay this far under the ceiling by ours.
const CEILING_MARGIN_DB: f64 = 0.1;
/// The search for a gain stops this near the target.
const CLOSE_LU: f64 = 0.05;
/// A file further than this from the target is an error.
const TOLERANCE_LU: f64 = 0.2;
/// Limiting by more than this would only flatten the mix further.
const MOST_EXTRA_GAIN_DB: f64 = 30.0;
const MOST_TRIALS: usize = 10;
const MOST_ENCODINGS: usize = 8;

/// The level that a file is to have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Level {
    /// Integrated loudness. Without it, only peaks are limited.
    pub target_lufs: Option<f64>,
    /// The ceiling for true peaks, in dBTP.
    pub true_peak_db: f64,
}

/// A finished file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Delivered {
    /// What the file measures when it is decoded again.
    pub measurement: Measurement,
    /// The gain ahead of the limiter, in dB.
    pub gain_db: f64,
    /// How far the limiter turned the highest peak down, in dB.
    pub limited_db: f64,
}

/// Writes `signal` to `path`, at `level` if one is given. On an error the file at `path` is not to be kept.
pub fn deliver(
    signal: &mut dyn Signal,
    path: &Path,
    format: &Format,
    level: Option<Level>,
    progress: Progress,
) -> Result<Delivered> {
    format.check(signal.info())?;
    let Some(level) = level else {
        let measurement = write_and_measure(signal, path, format, progress)?;
        return Ok(Delivered { measurement, gain_db: 0.0, limited_db: 0.0 });
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    let (spool, mix) = Spool::record(signal, folder, &|done| progress(0.5 * done))?;
    if level.target_lufs.is_some() && mix.lufs <= SILENCE_DB {
        return Err(AudioError::Invalid(
            "The audio is silent (under -70 LUFS), so no gain brings it to target_lufs. Check the bounds, mutes and \
             instruments, or leave target_lufs out"
                .into(),
        ));
    }
    let mut leveller = Leveller { spool, mix, gain_db: 0.0, ceiling_db: level.true_peak_db - 1.5 * CEILING_MARGIN_DB };
    // A lossy encoder moves both loudness and peaks, so each file's error corrects the aim of the next.
    let mut aim = level.target_lufs;
    let mut done = 0.5;
    let mut last = mix;
    for _ in 0..MOST_ENCODINGS {
        if let Some(aim) = aim {
            leveller.find_gain(aim, &|_| progress(done))?;
        }
        let share = 0.7 * (1.0 - done);
        last = write_and_measure(&mut leveller.output()?, path, format, &|part| progress(done + share * part))?;
        done += share;
        let too_loud = level.target_lufs.map_or(0.0, |target| last.lufs - target);
        let too_high = last.true_peak_db - (level.true_peak_db - CEILING_MARGIN_DB);
        if too_loud.abs() <= TOLERANCE_LU && too_high <= 0.0 {
            return Ok(Delivered { measurement: last, gain_db: leveller.gain_db, limited_db: leveller.limited_db() });
        }
        if leveller.gain_db >= leveller.most_gain_db(aim) {
            break;
        }
        aim = aim.map(|aim| aim - too_loud);
        if too_high > 0.0 {
            let peak_db = leveller.ceiling_db.min(mix.true_peak_db + leveller.gain_db);
            leveller.ceiling_db = peak_db - too_high - CEILING_MARGIN_DB;
        }
    }
    Err(AudioError::Invalid(format!(
        "The level can't be met under {} dBTP: the limiter got to {:.1} LUFS at {:.1} dBTP. Lower target_lufs or raise \
         true_peak_db",
        level.true_peak_db, last.lufs, last.true_peak_db
    )))
}

fn write_and_measure(signal: &mut dyn Signal, path: &Path, format: &Format, progress: Progress) -> Result<Measurement> {
    format.write(signal, path, &|done| progress(0.8 * done))?;
    measure(&mut Decoder::open(path)?, &|done| progress(0.8 + 0.2 * done))
}

struct Leveller {
    spool: Spool,
    mix: Measurement,
    gain_db: f64,
    ceiling_db: f64,
}

impl Leveller {
    fn output(&mut self) -> Result<Limited<'_>> {
        let amplitude = |decibels: f64| 10_f64.powf(decibels / 20.0);
        Ok(Limited::new(self.spool.rewound()?, amplitude(self.gain_db), amplitude(self.ceiling_db)))
    }

    fn limited_db(&self) -> f64 {
        (self.mix.true_peak_db + self.gain_db - self.ceiling_db).max(0.0)
    }

    fn most_gain_db(&self, aim: Option<f64>) -> f64 {
        aim.map_or(f64::INFINITY, |aim| aim - self.mix.lufs + MOST_EXTRA_GAIN_DB)
    }

    /// Limiting takes back some of the loudness that gain adds, so the gain is found by the secant method.
    fn find_gain(&mut self, aim: f64, progress: Progress) -> Result<()> {
        self.gain_db = aim - self.mix.lufs;
        if self.limited_db() == 0.0 {
            return Ok(());
        }
        let most = self.most_gain_db(Some(aim));
        let mut previous: Option<(f64, f64)> = None;
        for _ in 0..MOST_TRIALS {
            let lufs = loudness(&mut self.output()?, progress)?;
            if (aim - lufs).abs() <= CLOSE_LU || (self.gain_db >= most && lufs < aim) {
                break;
            }
            let slope = previous.map_or(1.0, |(gain_db, earlier)| (lufs - earlier) / (self.gain_db - gain_db));
            previous = Some((self.gain_db, lufs));
            self.gain_db = most.min(self.gain_db + (aim - lufs) / slope.clamp(0.02, 1.0));
        }
        Ok(())
    }
}
