//! Rendering with REAPER's own renderer.

use std::path::Path;

use futures::future::try_join_all;
use futures::try_join;
use saaga_core::Result;

use crate::reascript::{items, session, tracks};
use crate::{Action, Class, Item, Project, ReaProject, Reaper, Track, Wire};

/// `RENDER_FORMAT` for a WAV file of 32-bit floats: `evaw`, 32, 0 and 0, in base64.
pub const FLOAT_WAV: &str = "ZXZhdyAAAA==";
const NO_DITHER: f64 = 16.0;
const CUSTOM_BOUNDS: f64 = 0.0;
const ITEM_BOUNDS: f64 = 4.0;
const ITEM_TAIL: f64 = 16.0;

/// What a render listens to.
#[derive(Clone, Copy)]
pub enum RenderSource<'r> {
    /// The master's output.
    Master,
    /// A track after its fader.
    Stem(Track<'r>),
    /// An item without its track.
    Item(Item<'r>),
    /// An item through its track and the master.
    ItemViaMaster(Item<'r>),
}

/// One file for REAPER to render.
#[derive(Clone, Copy)]
pub struct Render<'r> {
    /// What is heard.
    pub source: RenderSource<'r>,
    /// Seconds. For an item, its own start and end.
    pub range: (f64, f64),
    /// Seconds more.
    pub tail: f64,
    /// Frames a second.
    pub sample_rate: u32,
    /// 1 or 2.
    pub channels: usize,
}

impl Render<'_> {
    fn numbers(&self) -> [(&'static str, f64); 11] {
        let (source, bounds) = match self.source {
            RenderSource::Master => (0.0, CUSTOM_BOUNDS),
            // The documented 2 has been seen to give the master.
            RenderSource::Stem(_) => (3.0, CUSTOM_BOUNDS),
            RenderSource::Item(_) => (32.0, ITEM_BOUNDS),
            RenderSource::ItemViaMaster(_) => (64.0, ITEM_BOUNDS),
        };
        [
            ("RENDER_SETTINGS", source),
            ("RENDER_BOUNDSFLAG", bounds),
            ("RENDER_STARTPOS", self.range.0),
            ("RENDER_ENDPOS", self.range.1 + self.tail),
            ("RENDER_TAILFLAG", if self.tail > 0.0 { ITEM_TAIL } else { 0.0 }),
            ("RENDER_TAILMS", (self.tail * 1000.0).round()),
            ("RENDER_SRATE", self.sample_rate.into()),
            ("RENDER_CHANNELS", self.channels as f64),
            ("RENDER_ADDTOPROJ", 0.0),
            ("RENDER_DITHER", NO_DITHER),
            ("RENDER_NORMALIZE", 0.0),
        ]
    }
}

impl Reaper {
    /// Has REAPER render a float WAV file into `folder`, which must be empty so that it can't ask about overwriting.
    ///
    /// The settings, the render and the restoring of the user's settings and selection go in one message, so the
    /// bridge finishes them even if this server dies. None of it makes an undo step.
    pub async fn render(&self, render: Render<'_>, folder: &Path) -> Result<()> {
        let (project, folder) = (self.project(), folder.to_string_lossy());
        let numbers = render.numbers();
        let texts = [
            ("RENDER_FILE", &*folder),
            ("RENDER_PATTERN", "render"),
            ("RENDER_FORMAT", FLOAT_WAV),
            ("RENDER_FORMAT2", ""),
        ];
        let (old_numbers, old_texts, selection) = try_join!(
            try_join_all(numbers.map(|(key, _)| self.GetSetProjectInfo(project.pointer, key, 0.0, false))),
            try_join_all(texts.map(|(key, _)| self.GetSetProjectInfo_String(project.pointer, key, "", false))),
            Selection::read(project, render.source),
        )?;
        numbers.iter().for_each(|(key, value)| self.set_for_render(key, *value));
        texts.iter().for_each(|(key, text)| self.set_for_render(key, text.to_string()));
        selection.swap(self, true);
        let rendered = self.run(Action::RENDER);
        selection.swap(self, false);
        numbers.iter().zip(old_numbers).for_each(|((key, _), old)| self.set_for_render(key, old));
        texts.iter().zip(old_texts).for_each(|((key, _), (_, old))| self.set_for_render(key, old));
        self.without_trace(rendered).await
    }

    fn set_for_render<T: Wire>(&self, key: &str, value: T) {
        let is_text = T::TYPE == String::TYPE;
        let function = if is_text { &session::GetSetProjectInfo_String } else { &session::GetSetProjectInfo };
        let arguments =
            vec![ReaProject::Active.into_value(), key.to_owned().into_value(), value.into_value(), true.into_value()];
        self.request::<()>(function, Class::Control, arguments).detach();
    }
}

/// What the user has selected, and what a render needs selected in its place.
struct Selection<'r> {
    source: RenderSource<'r>,
    tracks: Vec<Track<'r>>,
    items: Vec<Item<'r>>,
}

impl<'r> Selection<'r> {
    async fn read(project: Project<'r>, source: RenderSource<'r>) -> Result<Self> {
        let (mut tracks, mut items) = Default::default();
        match source {
            RenderSource::Master => {}
            RenderSource::Stem(_) => {
                let master;
                (tracks, master) = try_join!(project.selected_tracks(), project.master())?;
                tracks.extend(master.get(Track::SELECTED).await?.then_some(master));
            }
            RenderSource::Item(_) | RenderSource::ItemViaMaster(_) => items = project.selected_items().await?,
        }
        Ok(Self { source, tracks, items })
    }

    /// Selects the render's source alone, or else what the user had.
    fn swap(&self, reaper: &Reaper, to_source: bool) {
        let select = |function, pointer, key: &str, selected: bool| {
            let arguments = vec![pointer, key.to_owned().into_value(), f64::from(selected).into_value()];
            reaper.request::<()>(function, Class::Control, arguments).detach();
        };
        let track = |track: &Track<'_>, on| {
            select(&tracks::SetMediaTrackInfo_Value, track.pointer.into_value(), Track::SELECTED.key, on)
        };
        let item = |item: &Item<'_>, on| {
            select(&items::SetMediaItemInfo_Value, item.pointer.into_value(), Item::SELECTED.key, on)
        };
        let users = |on| {
            self.tracks.iter().for_each(|own| track(own, on));
            self.items.iter().for_each(|own| item(own, on));
        };
        users(false);
        match &self.source {
            RenderSource::Master => {}
            RenderSource::Stem(own) => track(own, to_source),
            RenderSource::Item(own) | RenderSource::ItemViaMaster(own) => item(own, to_source),
        }
        if !to_source {
            users(true);
        }
    }
}

impl Track<'_> {
    /// What a channel's meter shows, as a linear peak.
    pub async fn peak(self, channel: i64) -> Result<f64> {
        self.reaper.Track_GetPeakInfo(self.pointer, channel).await
    }

    /// The peak that a channel's meter holds, in dB.
    pub async fn held_peak_db(self, channel: i64) -> Result<f64> {
        Ok(100.0 * self.reaper.Track_GetPeakHoldDB(self.pointer, channel, false).await?)
    }
}
