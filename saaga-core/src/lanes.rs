//! Order of arrival. Calls that share a lane run one at a time; other calls run side by side.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::{PathGuard, lock};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Service(TypeId),
    File(PathBuf),
}

impl Lane {
    /// Files in one folder whose names agree up to the first dot share a lane, in any letter case.
    /// So a copy that a tool names itself, such as `talk.edited.pptx`, is in order with its source.
    pub(crate) fn of_file(path: &str) -> Option<Self> {
        let path = PathGuard::resolve(Path::new(path)).ok()?;
        let family = path.with_file_name(path.file_prefix()?);
        Some(Self::File(family.to_string_lossy().to_lowercase().into()))
    }
}

/// What a call and the calls that it is nested in hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    lanes: HashSet<Lane>,
    /// When the outermost call that holds a lane arrived.
    since: Option<u64>,
}

/// A place in a queue: by the arrival of the outermost call, then by the call's own.
type Rank = (u64, u64);

#[derive(Default)]
struct Queue {
    busy: bool,
    waiting: BTreeMap<Rank, Arc<Notify>>,
}

#[derive(Default)]
struct State {
    arrivals: u64,
    queues: HashMap<Lane, Queue>,
}

#[derive(Clone, Default)]
pub(crate) struct Lanes(Arc<Mutex<State>>);

impl Lanes {
    /// Joins all of `wanted` at one instant, so no two calls stand in opposite orders on two lanes.
    ///
    /// A nested call skips the lanes that its parent holds, and on the others takes its parent's
    /// place: behind a later call that waits for the parent, it would wait for ever.
    pub(crate) fn join(&self, mut wanted: HashSet<Lane>, parent: &Held) -> (Ticket, Held) {
        wanted.retain(|lane| !parent.lanes.contains(lane));
        let mut state = lock(&self.0);
        state.arrivals += 1;
        let rank = (parent.since.unwrap_or(state.arrivals), state.arrivals);
        let wake = Arc::new(Notify::new());
        for lane in &wanted {
            state.queues.entry(lane.clone()).or_default().waiting.insert(rank, wake.clone());
        }
        let lanes = &parent.lanes | &wanted;
        let held = Held { since: (!lanes.is_empty()).then_some(rank.0), lanes };
        (Ticket { all: self.clone(), lanes: wanted, rank, wake, running: false }, held)
    }
}

/// A call's place on its lanes. Dropping it lets the next calls go.
pub(crate) struct Ticket {
    all: Lanes,
    lanes: HashSet<Lane>,
    rank: Rank,
    wake: Arc<Notify>,
    running: bool,
}

impl Ticket {
    pub(crate) async fn turn(&mut self) {
        while !self.try_start() {
            self.wake.notified().await;
        }
    }

    fn try_start(&mut self) -> bool {
        let queues = &mut lock(&self.all.0).queues;
        let is_next = |queue: &Queue| !queue.busy && queue.waiting.keys().next() == Some(&self.rank);
        if !self.lanes.iter().filter_map(|lane| queues.get(lane)).all(is_next) {
            return false;
        }
        for lane in &self.lanes {
            if let Some(queue) = queues.get_mut(lane) {
                queue.busy = true;
            }
        }
        self.running = true;
        true
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let queues = &mut lock(&self.all.0).queues;
        for lane in &self.lanes {
            let Some(queue) = queues.get_mut(lane) else { continue };
            queue.waiting.remove(&self.rank);
            queue.busy &= !self.running;
            match queue.waiting.values().next() {
                Some(next) => next.notify_one(),
                None => drop(queues.remove(lane)),
            }
        }
    }
}
