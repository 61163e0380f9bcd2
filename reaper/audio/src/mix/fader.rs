//! The gain stages of tracks and sends, as the project stores them.

use reaper_rpp::{Block, Field, Line, Node};

use super::pan::{Law, Mode, Taper};
use super::planner::Planner;
use super::routing::{Station, receive_field};
use super::strip::Strip;

const PROJECT_LAW: Field = Field::new("PANLAW 1", 1);
const TAPER: Field = Field::new("PANLAWFLAGS 0", 1);
const PAN_MODE: Field = Field::new("PANMODE -1", 1);
const PHASE: Field = Field::new("IPHASE 0", 1);

/// The lines that a track and the master name differently.
struct Lines {
    fader: &'static str,
    width: Field,
    pan_mode: Field,
    automation_mode: Field,
    /// Starts the tags of the envelopes.
    prefix: &'static str,
}

const TRACK: Lines = Lines {
    fader: "VOLPAN 1 0 -1 -1 1",
    width: Field::new("WIDTH 1", 1),
    pan_mode: PAN_MODE,
    automation_mode: Field::new("AUTOMODE 0", 1),
    prefix: "",
};
const MASTER: Lines = Lines {
    fader: "MASTER_VOLUME 1 0 -1 -1 1",
    width: Field::new("MASTER_WIDTH 1", 1),
    pan_mode: Field::new("MASTER_PANMODE -1", 1),
    automation_mode: Field::new("MASTERAUTOMODE 0", 1),
    prefix: "MASTER",
};

/// A track's stages before and after its FX.
pub(super) fn of_station(station: &Station<'_>, place: &str, planner: &mut Planner) -> (Strip, Strip) {
    let (block, root) = (station.block, planner.project.root);
    let lines = if station.is_master { MASTER } else { TRACK };
    let mut envelope = |tag: &str| planner.envelope(block.block(&format!("{}{tag}", lines.prefix)), place);
    let before = Strip {
        volumes: envelope("VOLENV").into_iter().collect(),
        pan_envelope: envelope("PANENV"),
        width_envelope: envelope("WIDTHENV"),
        ..Strip::default()
    };
    let [volume, trim, pan_envelope, width_envelope, mute, left, right] =
        ["VOLENV2", "VOLENV3", "PANENV2", "WIDTHENV2", "MUTEENV", "DUALPANENVL2", "DUALPANENV2"].map(envelope);
    let [gain, pan, centre, left_pan, right_pan] =
        [1, 2, 3, 4, 5].map(|index| block.get(Field::new(lines.fader, index)));
    let mode = match Some(block.get(lines.pan_mode)).filter(|mode| *mode >= 0.0).unwrap_or(root.get(PAN_MODE)) as i64 {
        5 => Mode::Stereo,
        6 => Mode::Dual([left_pan, right_pan]),
        _ => Mode::Balance,
    };
    if matches!(mode, Mode::Dual(_)) && left.or(right).is_some() {
        planner.report(place, "Dual pan envelopes are not played");
    }
    let taper = Taper::from_flags(TAPER.read(block.line(TAPER.key()).or(root.line(TAPER.key()))));
    let inherited = if station.is_master { 1.0 } else { root.get(PROJECT_LAW) };
    // Only in trim mode does a control count beside its envelope. In the others it follows it.
    let trims = block.get(lines.automation_mode) <= 0.0;
    let polarity = if block.get(PHASE) == 0.0 { 1.0 } else { -1.0 };
    let after = Strip {
        gain: polarity * if trims || volume.is_none() { gain } else { 1.0 },
        pan: if trims || pan_envelope.is_none() { pan } else { 0.0 },
        width: if trims || width_envelope.is_none() { block.get(lines.width) } else { 1.0 },
        volumes: volume.into_iter().chain(trim).collect(),
        mutes: mute.into_iter().collect(),
        pan_envelope,
        width_envelope,
        mode,
        law: Law { taper, ..Law::UNITY }.overridden(inherited).overridden(centre),
    };
    (before, after)
}

/// The stage of the send whose line stands at `position` in `track`.
pub(super) fn of_send(track: &Block, (line, position): (&Line, usize), place: &str, planner: &mut Planner) -> Strip {
    let own = || track.children().iter().skip(position + 1).map_while(Node::as_block);
    let mut envelope = |tag: &str| planner.envelope(own().find(|block| block.is(tag)), place);
    let is_on = |index| receive_field(line, index) != 0.0;
    Strip {
        gain: receive_field(line, 3) * if is_on(7) { -1.0 } else { 1.0 },
        volumes: envelope("AUXVOLENV").into_iter().collect(),
        mutes: envelope("AUXMUTEENV").into_iter().collect(),
        pan: receive_field(line, 4),
        pan_envelope: envelope("AUXPANENV"),
        width: if is_on(6) { 0.0 } else { 1.0 },
        ..Strip::default()
    }
}
