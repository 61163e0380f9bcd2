//! Sends, which the file stores only as receives on the track that they reach.

use std::collections::{HashMap, HashSet};

use reaper_api::{MediaTrack, ReaProject};
use reaper_rpp::{Block, BlockId, track};
use saaga_core::Result;

use crate::Engine;
use crate::host::integer;
use crate::places::handle;

/// A receive: the index of its track, and its index among that track's receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Receive {
    pub(crate) track: usize,
    pub(crate) index: usize,
}

/// The index of the source of each receive, with that receive, in the order in which REAPER counts each track's sends.
#[derive(Debug, Default)]
pub(crate) struct Routes(Vec<(usize, Receive)>);

impl Routes {
    /// Follows a receive that was added after the others of its track.
    pub(crate) fn add(&mut self, source: usize, receive: Receive) {
        self.0.insert(self.0.partition_point(|route| *route < (source, receive)), (source, receive));
    }

    /// Follows a receive that was removed, which gives the later ones of its track other indices.
    pub(crate) fn remove(&mut self, removed: Receive) {
        self.0.retain_mut(|(_, receive)| {
            let stays = *receive != removed;
            receive.index -= usize::from(receive.track == removed.track && receive.index > removed.index);
            stays
        });
    }

    pub(crate) fn sends(&self, track: usize) -> &[(usize, Receive)] {
        let later = &self.0[self.0.partition_point(|(source, _)| *source < track)..];
        &later[..later.partition_point(|(source, _)| *source == track)]
    }
}

/// How receives number their sources, from before the tracks were rearranged.
#[derive(Debug)]
pub(crate) struct Numbering {
    /// The old index of each source that still exists.
    pub(crate) sources: HashMap<BlockId, usize>,
    pub(crate) track_count: usize,
}

fn pointer(track: BlockId) -> MediaTrack {
    MediaTrack(handle(track, 0))
}

impl Engine {
    /// The tracks that may have receives.
    pub(crate) fn receivers(&self, project: ReaProject) -> Result<&HashSet<BlockId>> {
        let tab = self.tab(project)?;
        Ok(tab.derived.receivers.get_or_init(|| {
            self.name_members(tab.root());
            tab.root().members().filter(|block| !track::receive_sources(block).is_empty()).map(Block::id).collect()
        }))
    }

    pub(crate) fn routes(&self, project: ReaProject) -> Result<&Routes> {
        let known = &self.tab(project)?.derived.routes;
        if let Some(routes) = known.get() {
            return Ok(routes);
        }
        let mut routes = Vec::new();
        for &receiver in self.receivers(project)? {
            let track = self.track_index(pointer(receiver))?.unwrap_or_default();
            for (index, line) in self.block(pointer(receiver))?.lines("AUXRECV").enumerate() {
                if let Some(source) = track::receive_source(line) {
                    routes.push((source, Receive { track, index }));
                }
            }
        }
        routes.sort_unstable();
        Ok(known.get_or_init(|| Routes(routes)))
    }

    /// How the receives number their sources now.
    pub(crate) fn numbering(&self, project: ReaProject) -> Result<Numbering> {
        let root = self.root(project)?;
        let mut sources = HashMap::new();
        for &receiver in self.receivers(project)? {
            for index in track::receive_sources(self.block(pointer(receiver))?) {
                self.name_member(root, integer(index));
                sources.extend(root.member(index).map(|source| (source.id(), index)));
            }
        }
        Ok(Numbering { sources, track_count: root.member_count() })
    }
}
