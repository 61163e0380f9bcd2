//! A project as the mixer reads it, with the files that it has looked into.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use reaper_plugins::Sample;
use reaper_rpp::Block;
use reaper_rpp::item::Item;
use reaper_rpp::tempo::TempoMap;

use crate::{AudioInfo, Decoder, collect, probe};

/// A sampler's file is held in memory.
const MAX_SAMPLE_MINUTES: f64 = 10.0;

/// Why a file can't be played.
type Found<T> = Result<T, String>;
type Cache<T> = RefCell<HashMap<String, Found<T>>>;

/// A project to mix.
pub struct Project<'a> {
    pub(super) root: &'a Block,
    pub(super) tempo: Arc<TempoMap>,
    locate: &'a dyn Fn(&str) -> saaga_core::Result<PathBuf>,
    media: Cache<(PathBuf, AudioInfo)>,
    samples: Cache<Arc<Sample>>,
}

impl<'a> Project<'a> {
    /// `locate` gives the file behind a path that the project stores, if it exists and may be read.
    pub fn new(root: &'a Block, locate: &'a dyn Fn(&str) -> saaga_core::Result<PathBuf>) -> Self {
        Self { root, tempo: Arc::new(TempoMap::read(root)), locate, media: Cache::default(), samples: Cache::default() }
    }

    /// Its items, in the order of their project-wide indices.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        self.root.members().flat_map(Block::members).map(Item)
    }

    pub(super) fn media(&self, stored: &str) -> Found<(PathBuf, AudioInfo)> {
        let look = || {
            let path = (self.locate)(stored).map_err(|error| error.message().to_owned())?;
            probe(&path).map(|info| (path, info)).map_err(|error| error.to_string())
        };
        self.media.borrow_mut().entry(stored.into()).or_insert_with(look).clone()
    }

    pub(super) fn sample(&self, stored: &str) -> Found<Arc<Sample>> {
        let load = || {
            let (path, info) = self.media(stored)?;
            if info.seconds() > MAX_SAMPLE_MINUTES * 60.0 {
                return Err(format!("The sample {} lasts over {MAX_SAMPLE_MINUTES} minutes", path.display()));
            }
            let planes = Decoder::open(&path).and_then(|mut decoder| collect(&mut decoder));
            let channels = planes.map_err(|error| error.to_string())?.into_iter().take(2).collect();
            Ok(Arc::new(Sample { sample_rate: info.sample_rate, channels }))
        };
        self.samples.borrow_mut().entry(stored.into()).or_insert_with(load).clone()
    }
}
