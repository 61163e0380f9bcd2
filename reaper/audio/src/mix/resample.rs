//! Changes of rate and of speed.

use std::collections::VecDeque;
use std::num::{NonZeroU16, NonZeroU32};
use std::sync::{Arc, Mutex, PoisonError};

use rubato::WindowFunction;
use rubato::sinc_interpolator::{AnyInterpolator, SincInterpolator, make_interpolator};
use wsola::TimeStretch;

use super::source::Frames;
use crate::signal::{frames_in, silence};
use crate::{AudioError, Result};

/// REAPER's render mode 3: a Blackman-Harris sinc of 192 taps, cut off at the lower Nyquist frequency over 1.03.
const TAPS: usize = 192;
const CUTOFF: f32 = 1.0 / 1.03;
/// Kernels from one frame to the next. A straight line between neighbours errs by less than -100 dB.
const PHASES: usize = 512;
const KEPT_KERNELS: usize = 8;

type Kernels = Arc<AnyInterpolator<f32>>;

/// The kernels for `step` source frames a frame. Recent ones are kept: they take longer to make than a short item
/// takes to play.
fn kernels(step: f64) -> Kernels {
    static RECENT: Mutex<VecDeque<(f64, Kernels)>> = Mutex::new(VecDeque::new());
    let ratio = step.recip().min(1.0);
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, kernels)) = recent.iter().find(|(kept, _)| *kept == ratio) {
        return kernels.clone();
    }
    let kernels = Arc::new(make_interpolator(TAPS, ratio, Some(CUTOFF), PHASES, WindowFunction::BlackmanHarris));
    recent.truncate(KEPT_KERNELS - 1);
    recent.push_front((ratio, kernels.clone()));
    kernels
}

/// Frame `n` is the source at `origin + n * step`. It is read forwards, and reads its source forwards.
///
/// rubato's streaming resamplers start at a phase of their own, so its kernels are placed here, where REAPER has them.
pub(super) struct Resampled {
    source: Box<dyn Frames>,
    origin: i64,
    step: f64,
    kernels: Kernels,
    /// The source from `held_start` on.
    held: Vec<Vec<f32>>,
    held_start: i64,
    fresh: Vec<Vec<f32>>,
}

impl Resampled {
    pub(super) fn new(source: Box<dyn Frames>, origin: i64, step: f64, channels: usize) -> Self {
        let empty = vec![Vec::new(); channels];
        Self { source, origin, step, kernels: kernels(step), held: empty.clone(), held_start: 0, fresh: empty }
    }

    fn hold(&mut self, start: i64, end: i64) -> Result<()> {
        let held = frames_in(&self.held);
        let stale = usize::try_from(start - self.held_start).map_or(held, |stale| stale.min(held));
        self.held_start = start;
        let kept = held - stale;
        silence(&mut self.fresh, ((end - start) as usize).saturating_sub(kept));
        self.source.read(start + kept as i64, &mut self.fresh)?;
        for (held, fresh) in self.held.iter_mut().zip(&self.fresh) {
            held.drain(..stale);
            held.extend_from_slice(fresh);
        }
        Ok(())
    }
}

impl Frames for Resampled {
    fn read(&mut self, start: i64, planes: &mut [Vec<f32>]) -> Result<()> {
        let (step, reach) = (self.step, TAPS as i64 / 2);
        let place = |frame: usize| (start + frame as i64) as f64 * step;
        let first = place(0).floor();
        let last = place(frames_in(planes)).ceil();
        self.hold(self.origin + first as i64 - reach, self.origin + last as i64 + reach + 3)?;
        for (plane, held) in planes.iter_mut().zip(&self.held) {
            // Kernel `p` at index `i` gives the signal at `i + reach - 1 + (p + 1) / PHASES`.
            let at = |phase: usize| self.kernels.get_sinc_interpolated(held, phase / PHASES, phase % PHASES);
            for (frame, sample) in plane.iter_mut().enumerate() {
                let phase = (place(frame) - first + 1.0) * PHASES as f64 - 1.0;
                let (before, after) = (at(phase as usize), at(phase as usize + 1));
                *sample = before + (after - before) * (phase - (phase as usize) as f64) as f32;
            }
        }
        Ok(())
    }
}

/// Frame `n` is the source near `origin + n * tempo`, at its own pitch. It is read forwards.
pub(super) struct Stretched {
    source: Box<dyn Frames>,
    origin: i64,
    stretcher: TimeStretch,
    /// The frame at the front of `ready`, and the next one to read from the source. Unknown before the first read.
    cursors: Option<(i64, i64)>,
    /// Interleaved.
    ready: Vec<f32>,
    fresh: Vec<Vec<f32>>,
}

impl Stretched {
    /// The tempos that one stretcher reaches.
    pub(super) const TEMPOS: std::ops::RangeInclusive<f64> = wsola::MIN_TEMPO as f64..=wsola::MAX_TEMPO as f64;

    pub(super) fn new(source: Box<dyn Frames>, origin: i64, tempo: f64, rate: u32, channels: usize) -> Result<Self> {
        let (rate, count) = (NonZeroU32::new(rate), NonZeroU16::new(channels as u16));
        let mut stretcher = TimeStretch::new(rate.unwrap_or(NonZeroU32::MIN), count.unwrap_or(NonZeroU16::MIN))
            .map_err(stretch_error)?;
        stretcher.set_tempo(tempo as f32);
        Ok(Self { source, origin, stretcher, cursors: None, ready: Vec::new(), fresh: vec![Vec::new(); channels] })
    }
}

fn stretch_error(error: wsola::Error) -> AudioError {
    AudioError::Invalid(format!("Can't stretch a take: {error}"))
}

impl Frames for Stretched {
    fn read(&mut self, start: i64, planes: &mut [Vec<f32>]) -> Result<()> {
        let channels = self.fresh.len();
        let mut grain = vec![0.0; self.stretcher.min_output_buff_size()];
        let hop = (grain.len() / channels) as i64;
        // The first grain fades in, so it starts a hop early, with its middle on the first frame.
        let middle = self.origin + (start as f64 * f64::from(self.stretcher.tempo())).round() as i64;
        let (ready_start, mut next) = self.cursors.unwrap_or((start - hop, middle - hop));
        let (skipped, wanted) = ((start - ready_start).max(0) as usize, frames_in(planes));
        while self.ready.len() < (skipped + wanted) * channels {
            match self.stretcher.pull(&mut grain) {
                Ok(count) => self.ready.extend(grain.iter().take(count)),
                Err(wsola::Error::NotEnoughInput) => {
                    silence(&mut self.fresh, hop as usize);
                    self.source.read(next, &mut self.fresh)?;
                    next += hop;
                    for (index, sample) in grain.iter_mut().enumerate() {
                        *sample = self.fresh[index % channels][index / channels];
                    }
                    self.stretcher.push(&grain);
                }
                Err(error) => return Err(stretch_error(error)),
            }
        }
        for (channel, plane) in planes.iter_mut().enumerate() {
            let frames = self.ready.chunks_exact(channels).skip(skipped);
            plane.iter_mut().zip(frames).for_each(|(sample, frame)| *sample = frame[channel]);
        }
        self.ready.drain(..(skipped + wanted) * channels);
        self.cursors = Some((start + wanted as i64, next));
        Ok(())
    }
}
