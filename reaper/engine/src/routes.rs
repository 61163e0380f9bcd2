//! Sends, which the file stores only as receives on the track that they reach.

use reaper_rpp::{Block, track};

/// A receive: the index of its track, and its index among that track's receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Receive {
    pub(crate) track: usize,
    pub(crate) index: usize,
}

/// For each track, the receives that it feeds, in the order in which REAPER counts its sends.
#[derive(Debug)]
pub(crate) struct Routes(Vec<Vec<Receive>>);

impl Routes {
    pub(crate) fn read(root: &Block) -> Self {
        let mut sends = vec![Vec::new(); root.member_positions().len()];
        for (track, block) in root.members().enumerate() {
            for (index, line) in block.lines("AUXRECV").enumerate() {
                if let Some(of_source) = track::receive_source(line).and_then(|source| sends.get_mut(source)) {
                    of_source.push(Receive { track, index });
                }
            }
        }
        Self(sends)
    }

    pub(crate) fn sends(&self, track: usize) -> &[Receive] {
        self.0.get(track).map_or(&[], Vec::as_slice)
    }
}
