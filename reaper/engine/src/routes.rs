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
        let mut sends = vec![Vec::new(); root.member_count()];
        for (track, block) in root.members().enumerate() {
            for (index, line) in block.lines("AUXRECV").enumerate() {
                if let Some(of_source) = track::receive_source(line).and_then(|source| sends.get_mut(source)) {
                    of_source.push(Receive { track, index });
                }
            }
        }
        Self(sends)
    }

    pub(crate) fn append_track(&mut self) {
        self.0.push(Vec::new());
    }

    /// Follows a receive that was added after the others of its track.
    pub(crate) fn add(&mut self, source: usize, receive: Receive) {
        if let Some(sends) = self.0.get_mut(source) {
            sends.insert(sends.partition_point(|send| send.track <= receive.track), receive);
        }
    }

    /// Follows a receive that was removed.
    pub(crate) fn remove(&mut self, source: usize, receive: Receive) {
        if let Some(sends) = self.0.get_mut(source) {
            sends.retain(|send| *send != receive);
        }
        for sends in &mut self.0 {
            for send in sends {
                send.index -= usize::from(send.track == receive.track && send.index > receive.index);
            }
        }
    }

    pub(crate) fn sends(&self, track: usize) -> &[Receive] {
        self.0.get(track).map_or(&[], Vec::as_slice)
    }
}
