//! Gain and mute with their envelopes, on a track, a send or a take.

use std::ops::Range;
use std::sync::Arc;

use reaper_rpp::envelope::Envelope;
use reaper_rpp::{Block, Field};

/// -100 dB.
pub(crate) const NO_GAIN: f64 = 1e-5;
const AUTOMATION_OVERRIDE: Field = Field::new("GLOBAL_AUTO -1", 1);
const BYPASS_ALL_ENVELOPES: f64 = 5.0;

/// Whether a project plays its envelopes.
#[derive(Clone, Copy, Debug)]
pub struct Automation {
    is_on: bool,
}

impl Automation {
    pub(crate) fn of(root: &Block) -> Self {
        Self { is_on: root.get(AUTOMATION_OVERRIDE) != BYPASS_ALL_ENVELOPES }
    }

    /// The envelope in `block`, if it moves anything: it is active, and has points or automation items.
    pub fn envelope(self, block: Option<&Block>) -> Option<Arc<Envelope>> {
        let envelope = Envelope::read(block.filter(|_| self.is_on)?);
        (envelope.active && (envelope.has_automation_items || !envelope.points.is_empty())).then(|| Arc::new(envelope))
    }
}

/// The level of one gain stage.
#[derive(Clone, Debug)]
pub struct Level {
    /// Linear; a negative one flips the polarity.
    pub gain: f64,
    /// They multiply the gain.
    pub volumes: Vec<Arc<Envelope>>,
    /// It silences the stage while it is under a half.
    pub mute: Option<Arc<Envelope>>,
}

impl Default for Level {
    fn default() -> Self {
        Self { gain: 1.0, volumes: Vec::new(), mute: None }
    }
}

impl Level {
    /// Whether its control is all the way down, whatever the envelopes do.
    pub fn is_down(&self) -> bool {
        self.gain.abs() <= NO_GAIN
    }

    /// Whether nothing passes during `span`, in seconds.
    pub fn is_closed(&self, span: &Range<f64>) -> bool {
        let held = |envelope: &Envelope| {
            envelope.constant_over(span.start, span.end).filter(|_| !envelope.has_automation_items)
        };
        self.is_down()
            || self.volumes.iter().any(|volume| held(volume).is_some_and(|gain| gain <= NO_GAIN))
            || self.mute.as_deref().and_then(held).is_some_and(|value| value < 0.5)
    }
}
