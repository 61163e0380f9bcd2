//! Plans the tracks that a subject depends on. What is not in its signal path is never read, and so never reported.

use reaper_rpp::item::Item;
use reaper_rpp::{Block, Field, track};

use super::chain::ChainPlan;
use super::clip::Clip;
use super::delay::Delay;
use super::node::{Input, Node, Parts};
use super::planner::Planner;
use super::routing::{self, Link, MAX_CHANNELS, Station, Tap};
use super::strip::Strip;
use super::{Subject, fader, notes};
use crate::Result;

const LANE_MODE: Field = Field::new("FREEMODE 0", 1);
const FIXED_LANES: f64 = 2.0;
const PLAY_OFFSET: [Field; 2] = [Field::new("PLAYOFFS 0 1", 1), Field::new("PLAYOFFS 0 1", 2)];
const PLAY_RATE: Field = Field::new("PLAYRATE 1", 1);
/// The field of `GROUP_FLAGS` that lists the groups whose VCA lead a track follows.
const VCA_FOLLOW: usize = 22;

/// The nodes in the order in which they play, and where each stage of them ends.
pub(super) fn plan(subject: &Subject<'_>, planner: &mut Planner) -> Result<(Vec<Node>, Vec<usize>)> {
    let clips = match subject {
        Subject::Items(items) => clips_of(items.iter().copied(), "The project", planner)?,
        Subject::Take(take) => Vec::from_iter(Clip::plan_dry(*take, planner)?),
        _ => return plan_tracks(subject, planner),
    };
    let (chain, (notes, inputs, before_fx, fader)) = (ChainPlan::read(None, "", planner).start(), Default::default());
    let clips = clips.into_iter().filter(Clip::has_audio).collect();
    let parts = Parts { channels: 2, clips, notes, inputs, before_fx, chain, fader, arrival: 0 };
    Ok((vec![Node::new(parts, planner.clock)], vec![1]))
}

fn clips_of<'a>(items: impl Iterator<Item = Item<'a>>, place: &str, planner: &mut Planner) -> Result<Vec<Clip>> {
    items.flat_map(Item::playing_takes).filter_map(|take| Clip::plan(take, place, planner).transpose()).collect()
}

fn plan_tracks(subject: &Subject<'_>, planner: &mut Planner) -> Result<(Vec<Node>, Vec<usize>)> {
    let root = planner.project.root;
    let mut stations = routing::stations(root);
    let master = stations.len() - 1;
    let target = match subject {
        Subject::Track(index) | Subject::BeforeFader(index) => master.min(*index),
        _ => master,
    };
    match subject {
        Subject::BeforeFader(_) => stations[target].is_muted = false,
        Subject::ItemViaMaster(item) => {
            let holds = |station: &Station<'_>| station.block.members().any(|own| own.id() == item.0.id());
            let mut index = stations.iter().position(holds).unwrap_or(master);
            while index != master {
                stations[index].is_muted = false;
                index = stations[index].parent;
            }
        }
        _ => routing::apply_solo(&mut stations),
    }
    close_silent_links(&mut stations, planner);
    let mut graph = Graph { subject, target, stations: &stations, planned: Vec::new(), places: vec![None; master + 1] };
    if !stations[target].is_muted {
        for index in routing::upstream_order(&stations, target) {
            graph.add(index, planner)?;
        }
    }
    let speed = planner.envelope(root.block("MASTERPLAYSPEEDENV"), "The master");
    if root.get(PLAY_RATE) != 1.0 || speed.is_some_and(|speed| speed.points.iter().any(|point| point.value != 1.0)) {
        planner.report("The master", "A play rate other than 1 is not played");
    }
    Ok(graph.into_stages(planner))
}

/// Drops the links through which nothing passes during the range.
fn close_silent_links(stations: &mut [Station<'_>], planner: &Planner) {
    // Its reports are dropped: these tracks may not be heard.
    let quiet = &mut Planner::new(planner.project, planner.clock.start, planner.frames, planner.sample_rate);
    let (start, end) = (planner.clock.start, planner.clock.time(planner.frames));
    let is_down: Vec<_> =
        stations.iter().map(|station| fader::of_station(station, "", quiet).1.is_closed(start, end)).collect();
    for station in stations {
        station.inputs.retain_mut(|link| {
            let is_send_down =
                link.receive.is_some_and(|at| fader::of_send(station.block, at, "", quiet).is_closed(start, end));
            if is_send_down || (link.tap == Tap::AfterFader && is_down[link.source]) {
                link.audio = None;
                // A send still carries MIDI, where a folder's child at no gain is taken as unheard.
                return link.receive.is_some() && link.midi.is_some();
            }
            true
        });
    }
}

#[derive(Clone, Copy)]
enum Place {
    Silent,
    Planned(usize),
}

struct Graph<'a> {
    subject: &'a Subject<'a>,
    target: usize,
    stations: &'a [Station<'a>],
    /// Each with its stage, and whether it has audio and not only MIDI.
    planned: Vec<(Parts, usize, bool)>,
    /// For each station that has had its turn.
    places: Vec<Option<Place>>,
}

impl Graph<'_> {
    fn add(&mut self, index: usize, planner: &mut Planner) -> Result<()> {
        let Station { block, is_master, .. } = self.stations[index];
        let place = &if is_master { "The master".into() } else { format!("Track {index} \"{}\"", track::name(block)) };
        let mut clips = clips_of(self.playing_items(index).into_iter(), place, planner)?;
        let mut notes: Vec<_> = clips.iter().flat_map(|clip| clip.notes.iter().copied()).collect();
        clips.retain(Clip::has_audio);
        let mut inputs = Vec::new();
        for link in &self.stations[index].inputs {
            let Some(source) = self.source_of(link, place, planner) else { continue };
            let (parts, _, has_audio) = &self.planned[source];
            if let Some(map) = link.midi {
                planner.count_messages(parts.notes.len())?;
                notes.extend(parts.notes.iter().filter_map(|message| map.apply(*message)));
            }
            if let Some(channels) = link.audio.filter(|_| *has_audio) {
                let strip = link.receive.map(|at| fader::of_send(block, at, place, planner));
                inputs.push(Input { source, tap: link.tap, channels, strip, delay: Delay::default() });
            }
        }
        let has_input = !clips.is_empty() || !inputs.is_empty();
        self.places[index] = Some(Place::Silent);
        if !has_input && notes.is_empty() {
            return Ok(());
        }
        report_lacking_features(block, place, planner);
        notes::sort(&mut notes);
        let (chain, switch, channels) =
            if is_master { ("MASTERFXLIST", "MASTER_FX 1", "MASTER_NCH 2") } else { ("FXCHAIN", "FX 1", "NCHAN 2") };
        let chain =
            ChainPlan::read(block.block(chain).filter(|_| block.get(Field::new(switch, 1)) != 0.0), place, planner);
        let (before_fx, mut fader) = fader::of_station(&self.stations[index], place, planner);
        if index == self.target && matches!(self.subject, Subject::BeforeFader(_)) {
            fader = Strip::default();
        }
        let lateness = |input: &Input| self.planned[input.source].0.latency_at(input.tap);
        let arrival = inputs.iter().map(lateness).max().unwrap_or(0);
        inputs.iter_mut().for_each(|input| input.delay = Delay::new(arrival - lateness(input)));
        let stage = inputs.iter().map(|input| self.planned[input.source].1 + 1).max().unwrap_or(0);
        let channels = (block.get(Field::new(channels, 1)) as usize).clamp(2, MAX_CHANNELS);
        let parts = Parts { channels, clips, notes, inputs, before_fx, chain: chain.start(), fader, arrival };
        self.places[index] = Some(Place::Planned(self.planned.len()));
        self.planned.push((parts, stage, has_input || chain.has_instrument()));
        Ok(())
    }

    fn source_of(&self, link: &Link<'_>, place: &str, planner: &mut Planner) -> Option<usize> {
        match self.places[link.source] {
            Some(Place::Planned(source)) => return Some(source),
            None if !self.stations[link.source].is_muted => {
                planner.report(place, "A send that feeds back is not played")
            }
            _ => {}
        }
        None
    }

    fn playing_items(&self, index: usize) -> Vec<Item<'_>> {
        let station = &self.stations[index];
        let items = station.block.members().filter(|_| station.plays_items).map(Item);
        match self.subject {
            Subject::ItemViaMaster(only) => items.filter(|item| item.0.id() == only.0.id()).collect(),
            _ => items.filter(|item| !item.is_muted() && lane_plays(station.block, *item)).collect(),
        }
    }

    /// Orders the nodes by stage, with the target last and alone.
    fn into_stages(self, planner: &Planner) -> (Vec<Node>, Vec<usize>) {
        let Some(Place::Planned(target)) = self.places[self.target] else { return Default::default() };
        let mut ordered: Vec<_> = self.planned.into_iter().enumerate().collect();
        ordered[target].1.1 = usize::MAX;
        ordered.sort_by_key(|(_, (_, stage, _))| *stage);
        let mut moved_to = vec![0; ordered.len()];
        ordered.iter().enumerate().for_each(|(now, (before, _))| moved_to[*before] = now);
        let runs = ordered.chunk_by(|left, right| left.1.1 == right.1.1);
        let stages = runs.scan(0, |end, run| Some(*end + run.len()).inspect(|next| *end = *next)).collect();
        let mut nodes: Vec<Node> = Vec::new();
        for (_, (mut parts, ..)) in ordered {
            for input in &mut parts.inputs {
                input.source = moved_to[input.source];
                nodes[input.source].keep_tap(input.tap);
            }
            nodes.push(Node::new(parts, planner.clock));
        }
        (nodes, stages)
    }
}

/// `LANESOLO` has a bit for each lane, 32 in a field.
fn lane_plays(track: &Block, item: Item<'_>) -> bool {
    let Some(playing) = track.line("LANESOLO").filter(|_| track.get(LANE_MODE) == FIXED_LANES) else { return true };
    playing.integer(1 + item.lane() / 32).is_some_and(|lanes| lanes >> (item.lane() % 32) & 1 == 1)
}

fn report_lacking_features(track: &Block, place: &str, planner: &mut Planner) {
    let [offset, flags] = PLAY_OFFSET.map(|field| track.get(field));
    if offset != 0.0 && flags as i64 & 1 == 0 {
        planner.report(place, "A media playback offset is not played");
    }
    if track.line("GROUP_FLAGS").and_then(|line| line.integer(VCA_FOLLOW)).is_some_and(|groups| groups != 0) {
        planner.report(place, "A VCA lead's level is not played");
    }
}
