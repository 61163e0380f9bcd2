//! What is listened to.

use std::ops::Range;

use reaper_model::{HeardItem, Listening, Model};
use reaper_rpp::item::Take;

/// What is listened to. Tracks go by their indices.
#[derive(Clone, Debug)]
pub enum Subject<'a> {
    /// The master's output.
    Master,
    /// A track after its fader, with what feeds it.
    Track(usize),
    /// The same, whatever is soloed and though it be muted: what a bounce keeps.
    WholeTrack(usize),
    /// The same before its fader: what a freeze keeps.
    BeforeFader(usize),
    /// Items with their fades and take FX, and nothing of their tracks.
    Items(Vec<HeardItem<'a>>),
    /// One item through its track, whose mute and folders' mutes don't count, and the master.
    ItemViaMaster(usize, HeardItem<'a>),
    /// A take's media at its rate, without gain, fades or FX.
    Take(Take<'a>),
}

impl Subject<'_> {
    /// The track whose output it is, and how that is listened to. Items and takes have none.
    pub(super) fn listener(&self, model: &Model<'_>, span: Range<f64>) -> Option<(usize, Listening)> {
        let master = model.master();
        match *self {
            Self::Master => Some((master, Listening::during(span))),
            Self::Track(track) => Some((track.min(master), Listening::during(span))),
            Self::WholeTrack(track) | Self::BeforeFader(track) => {
                Some((track.min(master), Listening::regardless(span, [track])))
            }
            Self::ItemViaMaster(track, _) => {
                Some((master, Listening::regardless(span, model.lineage(track).filter(|track| *track != master))))
            }
            Self::Items(_) | Self::Take(_) => None,
        }
    }

    /// Whether all that may be heard of it during `after` is the ring of what came in `before`, and there may be some.
    pub fn only_rings(&self, model: &Model<'_>, before: Range<f64>, after: Range<f64>) -> bool {
        let Some((target, listening)) = self.listener(model, before.start..after.end) else { return false };
        let path = model.signal_path(target, &listening);
        let plays_on = |track: &usize| {
            model.plays_items(*track, &listening) && model.track(*track).timeline().during(&after).next().is_some()
        };
        model.may_ring(&path) && (matches!(self, Self::ItemViaMaster(..)) || !path.iter().any(plays_on))
    }
}
