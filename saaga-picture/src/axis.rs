//! Where to put an axis's marks, and what to write by them.

/// Round values from `start` to `end`, 1, 2 or 5 times a power of ten apart, with at most `most` gaps between them.
pub fn ticks(start: f64, end: f64, most: usize) -> Vec<f64> {
    let least_step = (end - start) / most as f64;
    if !least_step.is_normal() || least_step < 0.0 {
        return Vec::new();
    }
    let power = 10_f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|step| *step >= least_step);
    let step = step.unwrap_or(10.0 * power);
    let first = (start / step).ceil();
    (0..=most).map(|index| (first + index as f64) * step).take_while(|tick| *tick <= end + step * 1e-9).collect()
}

/// A time such as `0:07`, `1:02.25` or `75:00`, to the millisecond.
pub fn clock_label(seconds: f64) -> String {
    let milliseconds = (seconds.abs() * 1000.0).round() as u64;
    let sign = if seconds < 0.0 && milliseconds > 0 { "-" } else { "" };
    let fraction = format!(".{:03}", milliseconds % 1000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{}:{:02}{fraction}", milliseconds / 60_000, milliseconds / 1000 % 60)
}
