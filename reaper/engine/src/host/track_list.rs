//! Adding, deleting and moving tracks. Receives name their source by index, so a series of changes ends by
//! renumbering them.

use std::collections::HashMap;

use reaper_api::{MediaTrack, ReaProject};
use reaper_rpp::midi::Pools;
use reaper_rpp::{Block, BlockId, project, track};
use saaga_core::Result;

use crate::Engine;
use crate::tab::Tab;

/// Points each receive, which counts its source among the tracks `numbered`, at the index that it has now.
pub(crate) fn renumber_since(root: &mut Block, numbered: &[BlockId]) {
    let indices: HashMap<_, _> = root.members().map(Block::id).zip(0..).collect();
    let new_index = |source: usize| match numbered.get(source) {
        Some(id) => indices.get(id).copied(),
        // A damaged file's receive from no track must not come to name one.
        None => Some(source - numbered.len() + indices.len()),
    };
    for position in root.member_positions().collect::<Vec<_>>() {
        if root.block_at(position).is_some_and(|block| track::needs_renumbering(block, &new_index))
            && let Some(block) = root.block_at_mut(position)
        {
            track::renumber_receives(block, &new_index);
        }
    }
}

/// A tab's root, for an edit that gives tracks other indices.
fn rearranging(tab: &mut Tab) -> &mut Block {
    if tab.backlog.numbered_tracks.is_none() {
        tab.backlog.numbered_tracks = Some(tab.root().members().map(Block::id).collect());
    }
    tab.derived.outdate_tracks();
    tab.root_mut_as_derived()
}

/// Where among the root's children a track goes to get `index`, or else to be last, if there are any.
fn place_for(root: &Block, index: usize) -> Option<usize> {
    root.member_position(index).or_else(|| Some(root.member_position(root.member_count().checked_sub(1)?)? + 1))
}

impl Engine {
    /// A track's index in its project; `None` for the master.
    pub(crate) fn track_index(&self, track: MediaTrack) -> Result<Option<usize>> {
        let Ok((root, position)) = self.place(track)?.split() else { return Ok(None) };
        Ok(Some(self.at(&root)?.members_before(position)))
    }

    pub(super) fn insert_track(&mut self, index: i64) -> Result<()> {
        let tab = self.tab_mut(ReaProject::Active)?;
        let index = usize::try_from(index).unwrap_or(0);
        let root = if index < tab.root().member_count() {
            rearranging(tab)
        } else {
            tab.derived.append_track();
            tab.root_mut_as_derived()
        };
        match place_for(root, index) {
            Some(position) => root.insert_child(position, track::new()),
            None => drop(root.insert_in_order(track::new(), project::ORDER)),
        }
        Ok(())
    }

    pub(super) fn delete_track(&mut self, track: MediaTrack) -> Result<()> {
        let Ok((root, position)) = self.place(track)?.split() else { return Ok(()) };
        let pools = Pools::used_by(self.at(&root)?, self.block(track)?);
        let root = rearranging(self.tab_mut(self.project_of(track)?)?);
        root.remove_child(position);
        pools.restore(root);
        Ok(())
    }

    /// Moves the selected tracks to just before the track at `before`. Folder depths stay as they are.
    pub(super) fn move_selected_tracks(&mut self, before: i64) -> Result<bool> {
        let selected = self.selection(ReaProject::Active)?.to_vec();
        let tab = self.tab_mut(ReaProject::Active)?;
        let root = rearranging(tab);
        let before = usize::try_from(before).unwrap_or(0).min(root.member_count());
        let first = before - selected.partition_point(|index| *index < before);
        let mut moving = selected.iter().filter_map(|&index| root.member(index));
        let has_pools = moving.any(|block| !Pools::used_by(root, block).is_empty());
        let pools = if has_pools { Pools::used_by(root, root) } else { Pools::default() };
        let top = root.member_position(0).unwrap_or_default();
        let taken = selected.iter().rev().filter_map(|&index| root.remove_child(root.member_position(index)?));
        let taken: Vec<_> = taken.collect();
        let place = place_for(root, first).unwrap_or(top);
        for (position, block) in (place..).zip(taken.into_iter().rev()) {
            root.insert_child(position, block);
        }
        pools.restore(root);
        tab.derived.selected_tracks = Vec::from_iter(first..first + selected.len()).into();
        for position in place..place + selected.len() {
            self.name(self.root(ReaProject::Active)?, position);
        }
        Ok(!selected.is_empty())
    }
}
