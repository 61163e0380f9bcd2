//! The curves of item fades.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use reaper_model::Cover;
use reaper_rpp::item::Fade;

use super::strip::Clock;
use crate::signal::frames_in;

/// Fades `planes`, whose frames `clock` times, at the edges of an item that lasts `span`.
pub(super) fn apply(planes: &mut [Vec<f32>], clock: Clock, span: &Range<f64>, fades: &[Fade; 2]) {
    let frames = frames_in(planes);
    let is_level = |time: f64| (span.start + fades[0].length..=span.end - fades[1].length).contains(&time);
    if is_level(clock.start) && is_level(clock.time(frames as i64)) {
        return;
    }
    for frame in (0..frames).filter(|frame| !is_level(clock.time(*frame as i64))) {
        let gain = gain_at(clock.time(frame as i64), span, fades) as f32;
        for plane in planes.iter_mut() {
            plane[frame] *= gain;
        }
    }
}

/// Turns `planes` down as far as the item that replaces them is up.
pub(super) fn make_room(planes: &mut [Vec<f32>], clock: Clock, cover: &Cover) {
    let frames = frames_in(planes);
    let [first, end] = [cover.span.start, cover.span.end]
        .map(|time| (((time - clock.start) / clock.step).round() as usize).min(frames));
    for frame in first..end {
        let gain = 1.0 - gain_at(clock.time(frame as i64), &cover.span, &cover.fades) as f32;
        for plane in planes.iter_mut() {
            plane[frame] *= gain;
        }
    }
}

fn gain_at(time: f64, span: &Range<f64>, [fade_in, fade_out]: &[Fade; 2]) -> f64 {
    let mirrored = Fade { curvature: -fade_out.curvature, ..*fade_out };
    let after = |fade: &Fade, seconds: f64| {
        if fade.length > 0.0 && seconds < fade.length { gain(fade, seconds / fade.length) } else { 1.0 }
    };
    after(fade_in, time - span.start) * after(&mirrored, span.end - time)
}

/// The gain of a fade-in at `x`, from 0 (silent) to 1. A fade-out is its mirror, with the curvature negated.
fn gain(fade: &Fade, x: f64) -> f64 {
    let (x, curvature) = (x.clamp(0.0, 1.0), fade.curvature.clamp(-1.0, 1.0));
    let bent = |power: i32| {
        let extreme = if curvature > 0.0 { x.powi(power) } else { 1.0 - (1.0 - x).powi(power) };
        x + (extreme - x) * curvature.abs()
    };
    // The other shapes are known only at no curvature, so theirs bends time as shape 2 bends gain.
    let x = bent(2);
    match fade.shape as i64 {
        1 if fade.shape > 1.0 => (x * FRAC_PI_2).sin(),
        7 => (x * FRAC_PI_2).sin(),
        1 => 1.0 - (1.0 - x).powi(2),
        2 => x,
        5 => x * x * (3.0 - 2.0 * x),
        6 if x < 0.5 => 8.0 * x.powi(4),
        6 => 1.0 - 8.0 * (1.0 - x).powi(4),
        _ => bent(4),
    }
}
