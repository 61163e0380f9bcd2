//! A parameter, and the way between its raw, natural and displayed values.

/// The raw value of ReaComp's and ReaGate's `SignIn` that makes the detector listen to channels 3 and 4.
pub const SIDE_CHAIN_DETECTOR: f64 = 2.0 / DETECTOR_STEPS;

const DETECTOR_STEPS: f64 = 1084.0;
/// Gains at or below this, -120 dB, are how the plug-ins store silence.
pub(crate) const SILENT_GAIN: f64 = 1.000_001e-6;
/// ReaLimit's slowest release, in dB a second, at the raw value 1.
pub(crate) const SLOWEST_RELEASE: f64 = 6.0;
const FASTEST_RELEASE: f64 = 1000.0;
const LOWEST_HZ: f64 = 20.0;
const HZ_SPAN: f64 = 23_980.0;
const HZ_BEND: f64 = 400.0;

/// One parameter of a stock plug-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// REAPER's name for it.
    pub name: String,
    /// What its raw value means.
    pub scale: Scale,
    /// The highest raw value; the lowest is 0.
    pub max: f64,
}

/// What a raw value means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// A straight line.
    Linear {
        /// The natural value at raw 0.
        from: f64,
        /// The natural value at raw 1.
        to: f64,
        /// What follows the number, such as ` ms`.
        unit: &'static str,
        /// The decimals shown.
        decimals: usize,
    },
    /// A gain, shown in dB. This is the gain at raw 1.
    Gain(f64),
    /// Off (0) or on (1).
    Switch,
    /// ReaEQ's frequency, 20 Hz to 24 kHz.
    Frequency,
    /// ReaLimit's release in dB a second, which runs backwards.
    ReleaseRate,
    /// The detector's input: 0 is the main one and 2 the side-chain.
    Detector,
}

impl Scale {
    /// The value in the parameter's own unit. That of [`Scale::Gain`] is a factor, not dB.
    pub fn natural(self, raw: f64) -> f64 {
        match self {
            Self::Linear { from, to, .. } => from + (to - from) * raw,
            Self::Gain(full) => raw * full,
            Self::Switch => f64::from(raw >= 0.5),
            Self::Frequency => LOWEST_HZ + HZ_SPAN * ((HZ_BEND + 1.0).powf(raw) - 1.0) / HZ_BEND,
            Self::ReleaseRate => (SLOWEST_RELEASE - 20.0 * raw.log10()).min(FASTEST_RELEASE),
            Self::Detector => (raw * DETECTOR_STEPS).round(),
        }
    }

    /// The inverse of [`Scale::natural`].
    pub fn raw(self, natural: f64) -> f64 {
        match self {
            Self::Linear { from, to, .. } => (natural - from) / (to - from),
            Self::Gain(full) => natural / full,
            Self::Switch => natural,
            Self::Frequency => (1.0 + HZ_BEND * (natural.max(0.0) - LOWEST_HZ) / HZ_SPAN).log(HZ_BEND + 1.0),
            Self::ReleaseRate => 10f64.powf((SLOWEST_RELEASE - natural) / 20.0),
            Self::Detector => natural / DETECTOR_STEPS,
        }
    }

    /// The raw value that is displayed as `number`, in the unit of [`Scale::unit`].
    pub fn raw_of_displayed(self, number: f64) -> f64 {
        self.raw(if matches!(self, Self::Gain(_)) { 10f64.powf(number / 20.0) } else { number })
    }

    /// What follows a displayed number, without the space.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Linear { unit, .. } => unit.trim_start(),
            Self::Gain(_) => "dB",
            Self::Frequency => "Hz",
            Self::ReleaseRate => "dB/s",
            Self::Switch | Self::Detector => "",
        }
    }

    /// The value as a person reads it, such as `-18.0 dB`.
    pub fn display(self, raw: f64) -> String {
        let natural = self.natural(raw);
        match self {
            Self::Linear { unit, decimals, .. } => format!("{}{unit}", rounded(natural, decimals)),
            Self::Gain(_) if natural <= SILENT_GAIN => "-inf dB".into(),
            Self::Gain(_) => format!("{} dB", rounded(20.0 * natural.log10(), 1)),
            Self::Switch => if natural == 0.0 { "off" } else { "on" }.into(),
            Self::Frequency => format!("{natural:.1} Hz"),
            Self::ReleaseRate if natural == FASTEST_RELEASE => "inf dB/s".into(),
            Self::ReleaseRate => format!("{natural:.1} dB/s"),
            Self::Detector if natural == 0.0 => "main".into(),
            Self::Detector if natural == 2.0 => "sidechain".into(),
            Self::Detector => natural.to_string(),
        }
    }
}

/// `number` to `decimals` places, never as a negative zero.
fn rounded(number: f64, decimals: usize) -> String {
    let factor = 10f64.powi(decimals as i32);
    format!("{:.decimals$}", (number * factor).round() / factor + 0.0)
}
