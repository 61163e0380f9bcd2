//! What reaches a listener, given the mutes, the solos, the faders and their envelopes.

use std::collections::HashSet;
use std::ops::Range;

use crate::{ChannelMap, Channels, Link, Model, Plugin, Tap};

/// When and how a project is listened to.
#[derive(Clone, Debug)]
pub struct Listening {
    /// Seconds.
    pub span: Range<f64>,
    /// Whether solos count.
    pub heeds_solos: bool,
    /// The tracks whose mutes don't count.
    pub unmuted: HashSet<usize>,
}

impl Listening {
    /// As the project is set.
    pub fn during(span: Range<f64>) -> Self {
        Self { span, heeds_solos: true, unmuted: HashSet::new() }
    }

    /// Whatever is soloed, and whether or not these tracks are muted.
    pub fn regardless(span: Range<f64>, unmuted: impl IntoIterator<Item = usize>) -> Self {
        Self { span, heeds_solos: false, unmuted: unmuted.into_iter().collect() }
    }
}

/// What passes through a link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Carried {
    /// Its audio.
    pub audio: Option<Channels>,
    /// Its MIDI.
    pub midi: Option<ChannelMap>,
}

impl<'a> Model<'a> {
    /// Whether a track's mute silences it.
    pub fn is_muted(&self, track: usize, listening: &Listening) -> bool {
        self.track(track).is_muted && !listening.unmuted.contains(&track)
    }

    /// Whether a solo leaves a track its items, and the sound that its plug-ins make by themselves.
    pub fn plays_items(&self, track: usize, listening: &Listening) -> bool {
        !(listening.heeds_solos && self.track(track).is_soloed_out)
    }

    /// What `link` lets through.
    pub fn carried(&self, link: &Link<'a>, listening: &Listening) -> Carried {
        if link.is_muted() || self.is_muted(link.source, listening) || (listening.heeds_solos && link.is_soloed_out) {
            return Carried::default();
        }
        let is_closed = link.send.as_ref().is_some_and(|send| send.level.is_closed(&listening.span))
            || (link.tap == Tap::AfterFader && self.track(link.source).fader.is_closed(&listening.span));
        // A send at no gain still carries MIDI, where a folder's child at no gain is taken as unheard.
        Carried {
            audio: link.audio.filter(|_| !is_closed),
            midi: link.midi.filter(|_| !is_closed || link.send.is_some()),
        }
    }

    /// The tracks that are heard at `target`, each after its sources but for those in a loop, and `target` last.
    pub fn signal_path(&self, target: usize, listening: &Listening) -> Vec<usize> {
        if self.is_muted(target, listening) {
            return Vec::new();
        }
        self.upstream_order(target, |link| {
            let carried = self.carried(link, listening);
            carried.audio.is_some() || carried.midi.is_some()
        })
    }

    /// Whether a plug-in on one of the tracks of `path` may sound on after its input has stopped.
    pub fn may_ring(&self, path: &[usize]) -> bool {
        path.iter().any(|track| self.track(*track).plugins.iter().any(Plugin::may_ring))
    }

    /// For each track, whether a mute or a solo keeps its items from everything: its own, or that of the folder
    /// which is its only way out.
    pub fn silenced(&self) -> Vec<bool> {
        let leaves_its_folder = |track: usize| {
            let mut outputs = self.outputs(track).filter(|link| !link.is_muted()).peekable();
            outputs.peek().is_none() || outputs.any(|link| link.send.is_some()) || self.track(track).has_hardware_output
        };
        let mut muted = vec![false; self.tracks().len()];
        for (index, track) in self.tracks().iter().enumerate() {
            // A folder comes before its children, and the master after all.
            let in_muted_folder = track.parent.is_some_and(|parent| muted[parent]);
            muted[index] = track.is_muted || (in_muted_folder && !leaves_its_folder(index));
        }
        muted.into_iter().zip(self.tracks()).map(|(is_muted, track)| is_muted || track.is_soloed_out).collect()
    }

    /// For each track, whether MIDI of its own items or of another track's comes to it.
    pub fn has_midi(&self) -> Vec<bool> {
        let holds_midi = |track: usize| self.track(track).timeline().all().iter().any(|heard| heard.has_midi);
        self.fed_by(holds_midi, |link| link.midi.is_some() && !link.is_muted())
    }

    /// For each track, whether its MIDI comes to a plug-in that `plays` it, there or further on.
    pub fn reaches_plugin(&self, plays: impl Fn(&Plugin<'a>) -> bool) -> Vec<bool> {
        let holds_it = |track: usize| self.track(track).plugins.iter().any(&plays);
        self.feeding(holds_it, |link| link.midi.is_some() && !link.is_muted())
    }
}
