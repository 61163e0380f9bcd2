//! The curves of item fades.

use std::f64::consts::FRAC_PI_2;

use reaper_rpp::item::Fade;

/// The gain of a fade-in at `x`, from 0 (silent) to 1. A fade-out is its mirror, with the curvature negated.
pub(super) fn gain(fade: &Fade, x: f64) -> f64 {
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
