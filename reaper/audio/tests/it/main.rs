//! Tests of reaper-audio through its public interface.

#![expect(clippy::disallowed_methods, reason = "a test makes its own files")]
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod decoding;
mod delivering;
mod measuring;
mod mixing;
mod routing;
mod studio;

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
