//! Colours, and the palette that all pictures share.

/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Color(pub u8, pub u8, pub u8);

impl Color {
    /// Behind everything.
    pub const BACKGROUND: Self = Self(24, 26, 31);
    /// Behind a plot or a lane.
    pub const PANEL: Self = Self(34, 37, 44);
    /// Grid lines.
    pub const GRID: Self = Self(62, 67, 78);
    /// Titles and names.
    pub const TEXT: Self = Self(232, 234, 238);
    /// Axis labels.
    pub const FAINT_TEXT: Self = Self(160, 166, 178);
    /// The data.
    pub const ACCENT: Self = Self(86, 168, 235);
    /// What is wrong.
    pub const WARNING: Self = Self(245, 84, 72);

    /// This colour moved towards `other` by `amount`, from 0 to 1.
    pub fn mix(self, other: Self, amount: f64) -> Self {
        let amount = amount.clamp(0.0, 1.0);
        let channel = |from: u8, to: u8| (f64::from(from) * (1.0 - amount) + f64::from(to) * amount).round() as u8;
        Self(channel(self.0, other.0), channel(self.1, other.1), channel(self.2, other.2))
    }

    /// A colour for text that stands on this one.
    pub fn contrasting(self) -> Self {
        let brightness = 0.299 * f64::from(self.0) + 0.587 * f64::from(self.1) + 0.114 * f64::from(self.2);
        if brightness > 135.0 { Self::BACKGROUND } else { Self::TEXT }
    }
}
