//! REAPER itself: its functions, its windows and its fader's scale.

use saaga_core::Result;

use crate::Reaper;

impl Reaper {
    /// Whether a ReaScript function exists.
    pub async fn has_function(&self, name: &str) -> Result<bool> {
        self.APIExists(name).await
    }

    /// The file of the colour theme in use, if there is one.
    pub async fn theme_file(&self) -> Result<Option<String>> {
        self.GetLastColorThemeFile().await.map(|file| (!file.is_empty()).then_some(file))
    }

    /// Whether the audio engine runs.
    pub async fn is_audio_running(&self) -> Result<bool> {
        Ok(self.Audio_IsRunning().await? != 0)
    }

    /// The fader position of a level in dB.
    pub async fn fader_position(&self, db: f64) -> Result<f64> {
        self.DB2SLIDER(db).await
    }

    /// The level in dB at a fader position.
    pub async fn fader_level(&self, position: f64) -> Result<f64> {
        self.SLIDER2DB(position).await
    }

    /// Redraws the arrangement, and with `ruler` the timeline above it.
    pub async fn redraw(&self, ruler: bool) -> Result<()> {
        if ruler { self.UpdateTimeline().await } else { self.UpdateArrange().await }
    }

    /// Adds text to the ReaScript console.
    pub async fn print(&self, text: &str) -> Result<()> {
        self.ShowConsoleMsg(text).await
    }

    /// Empties the ReaScript console.
    pub async fn clear_console(&self) -> Result<()> {
        self.ClearConsole().await
    }
}
