//! The waits of the live backend.

use std::time::Duration;

use saaga_core::{Result, Service, Services};

/// How long each side waits for the other.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// For REAPER to pick up a tool's first request.
    pub pick_up: Duration,
    /// For the answer to ordinary calls, which may load a large plug-in.
    pub answer: Duration,
    /// For a render, a save or a load.
    pub slow_answer: Duration,
    /// How long the script holds a tick for a call without edits. It gives up after half of that in silence.
    pub hold: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self::new(Duration::from_secs(5), Duration::from_millis(100))
    }
}

impl Service for Timing {
    fn build(_: &Services) -> Result<Self> {
        Ok(Self::default())
    }
}

impl Timing {
    /// Scales the waits for answers with the wait for a pick-up: 5 s gives a minute and an hour.
    pub fn new(pick_up: Duration, hold: Duration) -> Self {
        Self { pick_up, answer: pick_up.saturating_mul(12), slow_answer: pick_up.saturating_mul(720), hold }
    }
}
