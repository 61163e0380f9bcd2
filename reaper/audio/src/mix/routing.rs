//! Which track feeds which, and what mute and solo leave of that.

use reaper_rpp::{Block, Field, Line, track};

use super::notes::ChannelMap;

const MUTE: Field = Field::new("MUTESOLO 0 0 0", 1);
const SOLO: Field = Field::new("MUTESOLO 0 0 0", 2);
const SOLO_DEFEAT: Field = Field::new("MUTESOLO 0 0 0", 3);
const FEEDS_PARENT: Field = Field::new("MAINSEND 1 0", 1);
const PARENT_OFFSET: Field = Field::new("MAINSEND 1 0", 2);
const MASTER_MUTE: Field = Field::new("MASTERMUTESOLO 0", 1);
/// REAPER 7's most channels on a track.
pub(super) const MAX_CHANNELS: usize = 128;
/// In a send's channel fields the low ten bits are the first channel, and the rest say how many.
const CHANNEL_BITS: u32 = 10;

/// A field of an `AUXRECV` line.
pub(super) fn receive_field(line: &Line, index: usize) -> f64 {
    Field::new(track::RECEIVE, index).read(Some(line))
}

/// Where along a track its signal is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tap {
    BeforeFx,
    BeforeFader,
    AfterFader,
}

/// Which channels a link joins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Channels {
    pub(super) from: usize,
    pub(super) count: usize,
    pub(super) to: usize,
    /// Whether all go into the one channel `to`.
    pub(super) is_to_mono: bool,
}

/// A send, or a track's feed to its folder or the master.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub(super) source: usize,
    pub(super) tap: Tap,
    pub(super) audio: Option<Channels>,
    pub(super) midi: Option<ChannelMap>,
    /// A send's line, and where it stands among the children of the track that receives it.
    pub(super) receive: Option<(&'a Line, usize)>,
}

impl<'a> Link<'a> {
    fn to_parent(source: usize, block: &Block, is_to_master: bool) -> Self {
        let to = (block.get(PARENT_OFFSET) as usize).min(MAX_CHANNELS);
        let audio = Some(Channels { from: 0, count: MAX_CHANNELS, to, is_to_mono: false });
        Self { source, tap: Tap::AfterFader, audio, midi: (!is_to_master).then(ChannelMap::default), receive: None }
    }

    /// `None` for a muted send.
    fn receive(line: &'a Line, position: usize) -> Option<Self> {
        let source = track::receive_source(line).filter(|_| receive_field(line, 5) == 0.0)?;
        let tap = match receive_field(line, 2) as i64 {
            0 => Tap::AfterFader,
            1 => Tap::BeforeFx,
            _ => Tap::BeforeFader,
        };
        let split = |field: usize| (field % (1 << CHANNEL_BITS), field >> CHANNEL_BITS);
        let audio = (receive_field(line, 8) >= 0.0).then(|| {
            let ((from, width), (to, mono)) =
                (split(receive_field(line, 8) as usize), split(receive_field(line, 9) as usize));
            let count = match width {
                0 => 2,
                1 => 1,
                pairs => pairs.min(MAX_CHANNELS / 2) * 2,
            };
            Channels { from, count, to, is_to_mono: mono & 1 == 1 }
        });
        let midi = ChannelMap::from_flags(receive_field(line, 11) as i64);
        Some(Self { source, tap, audio, midi, receive: Some((line, position)) })
    }
}

/// A track, or the master, with what feeds it.
pub(super) struct Station<'a> {
    /// The track's block; for the master, the project's.
    pub(super) block: &'a Block,
    pub(super) is_master: bool,
    pub(super) is_muted: bool,
    /// False where another track's solo silences this one's items.
    pub(super) plays_items: bool,
    pub(super) inputs: Vec<Link<'a>>,
    /// The folder that it lies in, else the master.
    pub(super) parent: usize,
}

/// The project's tracks in order, then the master.
pub(super) fn stations(root: &Block) -> Vec<Station<'_>> {
    let master = root.members().count();
    let station = |block, is_master, is_muted| Station {
        block,
        is_master,
        is_muted,
        plays_items: !is_master,
        inputs: Vec::new(),
        parent: master,
    };
    let mut stations: Vec<_> = root.members().map(|block| station(block, false, block.get(MUTE) != 0.0)).collect();
    stations.push(station(root, true, root.get(MASTER_MUTE) as i64 & 1 == 1));
    let mut folders = Vec::new();
    for (index, block) in root.members().enumerate() {
        let parent = folders.last().copied().unwrap_or(master);
        stations[index].parent = parent;
        if block.get(FEEDS_PARENT) != 0.0 {
            stations[parent].inputs.push(Link::to_parent(index, block, parent == master));
        }
        let lines =
            block.children().iter().enumerate().filter_map(|(position, child)| Some((child.as_line()?, position)));
        let receives = lines.filter(|(line, _)| line.is("AUXRECV")).filter_map(|(line, at)| Link::receive(line, at));
        stations[index].inputs.extend(receives.filter(|link| link.source < master));
        match block.get(track::FOLDER_DEPTH) {
            depth if depth > 0.0 => folders.push(index),
            depth => folders.truncate(folders.len().saturating_sub(-depth as usize)),
        }
    }
    stations
}

/// Leaves a soloed track what feeds it and its way to the master, which for a solo in place includes its sends.
pub(super) fn apply_solo(stations: &mut [Station<'_>]) {
    // A folder's solo holds for its children.
    let mut solos = vec![0_i64; stations.len()];
    for (index, station) in stations.iter().enumerate().filter(|(_, station)| !station.is_master) {
        solos[index] = station.block.get(SOLO) as i64 & 3 | solos[station.parent];
    }
    if solos.iter().all(|solo| *solo == 0) {
        return;
    }
    let is_defeated = |index: usize| !stations[index].is_master && stations[index].block.get(SOLO_DEFEAT) != 0.0;
    let mut outputs = vec![Vec::new(); stations.len()];
    for (index, station) in stations.iter().enumerate() {
        station.inputs.iter().for_each(|link| outputs[link.source].push((index, link.receive.is_none())));
    }
    let sources = |index: usize| stations[index].inputs.iter().map(|link| link.source).collect();
    let feeds_solo = reached(stations.len(), |index| solos[index] != 0, sources);
    let all_outputs = |index: usize| outputs[index].iter().map(|(to, _)| *to).collect();
    let in_place = reached(stations.len(), |index| solos[index] & 2 != 0 || is_defeated(index), all_outputs);
    let parents = |index: usize| outputs[index].iter().filter(|(_, is_parent)| *is_parent).map(|(to, _)| *to).collect();
    let plain = reached(stations.len(), |index| solos[index] != 0, parents);
    let defeated: Vec<bool> = (0..stations.len()).map(is_defeated).collect();
    for (index, station) in stations.iter_mut().enumerate() {
        station.plays_items &= feeds_solo[index] || defeated[index];
        station.inputs.retain(|link| {
            feeds_solo[index] || in_place[link.source] || (plain[link.source] && link.receive.is_none())
        });
    }
}

/// Which of `count` stations are seeds, or are reached from one through `next`.
fn reached(count: usize, is_seed: impl Fn(usize) -> bool, next: impl Fn(usize) -> Vec<usize>) -> Vec<bool> {
    let mut reached = vec![false; count];
    let mut pending: Vec<usize> = (0..count).filter(|index| is_seed(*index)).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(next(index));
        }
    }
    reached
}

/// The stations that `target` depends on, each after its sources but for those in a loop, and `target` last.
pub(super) fn upstream_order(stations: &[Station<'_>], target: usize) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; stations.len()];
    is_seen[target] = true;
    let mut path = vec![(target, stations[target].inputs.iter())];
    while let Some((index, inputs)) = path.last_mut() {
        if let Some(link) = inputs.find(|link| !is_seen[link.source] && !stations[link.source].is_muted) {
            is_seen[link.source] = true;
            path.push((link.source, stations[link.source].inputs.iter()));
        } else {
            order.push(*index);
            path.pop();
        }
    }
    order
}
