//! Adding, deleting and moving tracks. Receives name their source by index, so each change renumbers them.

use std::collections::HashMap;

use reaper_api::{MediaTrack, ReaProject};
use reaper_rpp::{Block, Node, midi, project, track};
use saaga_core::Result;

use super::track_values;
use crate::Engine;

fn renumber(root: &mut Block, new_index: &dyn Fn(usize) -> Option<usize>) {
    for position in root.member_positions().to_vec() {
        if root.block_at(position).is_some_and(|block| track::needs_renumbering(block, new_index))
            && let Some(block) = root.block_at_mut(position)
        {
            track::renumber_receives(block, new_index);
        }
    }
}

impl Engine {
    /// A track's index in its project; `None` for the master.
    pub(crate) fn track_index(&self, track: MediaTrack) -> Result<Option<usize>> {
        let Ok((root, position)) = self.place(track)?.split() else { return Ok(None) };
        Ok(self.at(&root)?.member_positions().binary_search(&position).ok())
    }

    pub(super) fn insert_track(&mut self, index: i64) -> Result<()> {
        let root = self.root_mut(ReaProject::Active)?;
        let index = usize::try_from(index).unwrap_or(0);
        let positions = root.member_positions();
        match (positions.get(index).copied(), positions.last().copied()) {
            (Some(position), _) => {
                renumber(root, &|source| Some(source + usize::from(source >= index)));
                root.children_mut().insert(position, track::new().into());
            }
            (None, Some(last)) => root.children_mut().insert(last + 1, track::new().into()),
            (None, None) => drop(root.insert_in_order(track::new(), project::ORDER)),
        }
        Ok(())
    }

    pub(super) fn delete_track(&mut self, track: MediaTrack) -> Result<()> {
        let Some(index) = self.track_index(track)? else { return Ok(()) };
        let (root, position) = self.place(track)?.split()?;
        let pools = midi::Pools::used_by(self.at(&root)?, self.block(track)?);
        let root = self.at_mut(&root)?;
        root.children_mut().remove(position);
        pools.restore(root);
        renumber(root, &|source| (source != index).then(|| source - usize::from(source > index)));
        Ok(())
    }

    /// Moves the selected tracks to just before the track at `before`. Folder depths stay as they are.
    pub(super) fn move_selected_tracks(&mut self, before: i64) -> Result<bool> {
        let root = self.root_mut(ReaProject::Active)?;
        let before = usize::try_from(before).unwrap_or(0);
        let selected = root.members().map(|block| Ok(track_values::get(block, "I_SELECTED")? != 0.0));
        let selected = selected.collect::<Result<Vec<_>>>()?;
        let mut order: Vec<usize> = (0..selected.len()).collect();
        order.sort_by_key(|&old| if selected[old] { 1 } else { 2 * u8::from(old >= before) });
        let positions = root.member_positions().to_vec();
        let moved: Vec<Node> = order.iter().map(|&old| root.children()[positions[old]].clone()).collect();
        let moving = root.members().zip(&selected).filter(|(_, selected)| **selected);
        let pools: Vec<_> = moving.map(|(block, _)| midi::Pools::used_by(root, block)).collect();
        let children = root.children_mut();
        positions.iter().zip(moved).for_each(|(&position, block)| children[position] = block);
        pools.into_iter().for_each(|pools| pools.restore(root));
        let new_index: HashMap<usize, usize> = order.into_iter().zip(0..).collect();
        renumber(root, &|source| Some(new_index.get(&source).copied().unwrap_or(source)));
        Ok(selected.contains(&true))
    }
}
