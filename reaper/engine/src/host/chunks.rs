//! Tracks and items as state chunks, which stand alone: their media paths are whole, and they hold their pools' events.

use std::collections::HashMap;
use std::path::Path;

use reaper_api::Handle;
use reaper_rpp::{Block, media_files, midi, rewrite_media_paths};
use saaga_core::{Result, ToolError};

use crate::Engine;

impl Engine {
    pub(super) fn chunk_of(&self, object: Handle) -> Result<Vec<u8>> {
        let tab = self.tab(self.project_of(object)?)?;
        let mut block = self.chunk_block(object)?.clone();
        midi::fill_pools(tab.root(), &mut block);
        rewrite_media_paths(&mut block, &mut |stored| Some(tab.media_path(stored).to_string_lossy().into_owned()));
        Ok(block.to_chunk())
    }

    pub(super) fn replace_with_chunk(&mut self, object: Handle, mut block: Block) -> Result<()> {
        let tab = self.tab(self.project_of(object)?)?;
        // A file that it has already keeps its spelling, so that its line does not change.
        let known = media_files(self.chunk_block(object)?).into_iter().map(|stored| (tab.media_path(&stored), stored));
        let known: HashMap<_, _> = known.collect();
        rewrite_media_paths(&mut block, &mut |path| {
            let path = Path::new(path);
            Some(known.get(path).map_or_else(|| tab.stored_path(path), |stored| stored.to_string()))
        });
        self.keeping_pools(object, |engine| engine.block_mut(object).map(|old| old.replace_content(block)))
    }

    fn chunk_block(&self, object: Handle) -> Result<&Block> {
        Some(self.block(object)?).filter(|block| !block.is("REAPER_PROJECT")).ok_or_else(|| {
            ToolError::unsupported("A project file holds no state chunk for the master. Use a running REAPER for that.")
        })
    }
}
