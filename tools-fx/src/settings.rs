//! What the stock plug-ins have beside parameters, under names like a parameter's.

use futures::future::try_join_all;
use reaper_api::{AUDIO_FILE, Fx, Reaper};
use reaper_plugins::{BandType, Kind, SamplerMode};
use saaga_core::{Object, Result, ToolError};

use crate::displayed::switch;
use crate::named::{Controls, key};

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    BandType(usize),
    BandEnabled(usize),
    TruePeak,
    File,
    Mode,
}

/// "Band 2 gain" is 1 and `gain`.
pub(crate) fn split_band(name: &str) -> Option<(usize, String)> {
    let name = key(name);
    let rest = name.strip_prefix("band")?;
    let (number, field) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    Some((number.parse::<usize>().ok()?.checked_sub(1)?, field.into()))
}

impl Setting {
    fn all(controls: &Controls<'_>) -> Vec<Self> {
        match controls.kind {
            Some(Kind::Limiter) => vec![Self::TruePeak],
            Some(Kind::Sampler) => vec![Self::File, Self::Mode],
            _ => (0..controls.bands()).flat_map(|band| [Self::BandType(band), Self::BandEnabled(band)]).collect(),
        }
    }

    pub(crate) fn named(name: &str, controls: &Controls<'_>) -> Option<Self> {
        Self::all(controls).into_iter().find(|setting| key(&setting.names().0) == key(name))
    }

    pub(crate) fn band(self) -> Option<usize> {
        if let Self::BandType(band) | Self::BandEnabled(band) = self { Some(band) } else { None }
    }

    /// Our name and REAPER's key.
    fn names(self) -> (String, String) {
        match self {
            Self::BandType(band) => (format!("Band {} type", band + 1), format!("BANDTYPE{band}")),
            Self::BandEnabled(band) => (format!("Band {} enabled", band + 1), format!("BANDENABLED{band}")),
            Self::TruePeak => ("True peak".into(), "TRUEPEAK".into()),
            Self::File => ("File".into(), "FILE0".into()),
            Self::Mode => ("Mode".into(), "MODE".into()),
        }
    }

    /// REAPER's numbers, each with its name.
    fn choices(self) -> Vec<(u32, &'static str)> {
        match self {
            Self::BandType(_) => {
                BandType::ALL.iter().map(|(_, code, name)| (*code, *name)).chain([(8, "Peak"), (8, "Bell")]).collect()
            }
            Self::BandEnabled(_) | Self::TruePeak => vec![(0, "off"), (1, "on")],
            Self::Mode => SamplerMode::ALL.iter().map(|(mode, name)| (*mode as u32, *name)).collect(),
            Self::File => Vec::new(),
        }
    }

    fn display(self, stored: Option<String>) -> String {
        let stored = stored.unwrap_or_default();
        self.choices().into_iter().find(|(code, _)| code.to_string() == stored).map_or(stored, |(_, name)| name.into())
    }

    /// Gives it read back.
    pub(crate) async fn set(self, reaper: &Reaper, fx: Fx<'_>, text: &str) -> Result<String> {
        let (name, reaper_key) = self.names();
        let word = switch(text).map_or(key(text), |on| if on { "on" } else { "off" }.into());
        let stored = match (self, self.choices().into_iter().find(|(_, own)| key(own) == word)) {
            (Self::File, _) => reaper.guard().input(text, &AUDIO_FILE)?.to_string_lossy().into_owned(),
            (_, Some((code, _))) => code.to_string(),
            (_, None) => {
                let choices: Vec<_> = self.choices().into_iter().map(|(_, own)| own).collect();
                return Err(ToolError::invalid(format!(
                    "{name} can't be \"{text:.40}\": it takes {}.",
                    choices.join(", ")
                )));
            }
        };
        let now =
            fx.set_setting(&reaper_key, &stored).await?.filter(|now| *now == stored || matches!(self, Self::File));
        now.map(|now| self.display(Some(now)))
            .ok_or_else(|| ToolError::unsupported(format!("REAPER did not take {name}. Update REAPER.")))
    }
}

/// All that a plug-in has, as displayed.
pub(crate) async fn read(fx: Fx<'_>, controls: &Controls<'_>) -> Result<Object> {
    let read = |setting: Setting| async move {
        let (name, reaper_key) = setting.names();
        Ok::<_, ToolError>((name, setting.display(fx.setting(&reaper_key).await?).into()))
    };
    Ok(try_join_all(Setting::all(controls).into_iter().map(read)).await?.into_iter().collect())
}
