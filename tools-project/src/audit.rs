//! Finds what is wrong with a project.

use std::collections::BTreeMap;
use std::path::PathBuf;

use futures::future::try_join_all;
use futures::try_join;
use reaper_api::{Content, Fx, Item, Outline, Reaper, Route, RouteEnd, Take, Track};
use saaga_core::{Page, Result, ToolError, blocking, tool};
use serde_json::{Value, json};

/// -100 dB.
const NO_GAIN: f64 = 1e-5;

/// The files that are gone, each with the takes that play it.
pub(crate) async fn missing_media(reaper: &Reaper) -> Result<BTreeMap<PathBuf, Vec<(Item<'_>, Take<'_>)>>> {
    let mut players = BTreeMap::<_, Vec<_>>::new();
    for (item, take, file) in reaper.project().media().await? {
        players.entry(file).or_default().push((item, take));
    }
    let files: Vec<_> = players.keys().cloned().collect();
    let mut exists =
        blocking(move || Ok(files.iter().map(|file| file.is_file()).collect::<Vec<_>>())).await?.into_iter();
    players.retain(|_, _| exists.next() == Some(false));
    Ok(players)
}

struct Link {
    to: usize,
    is_open: bool,
    /// Whether it is taken after the fader.
    is_faded: bool,
    first_channel: i64,
}

/// What decides whether a track is heard.
struct Facts {
    name: String,
    is_muted: bool,
    is_down: bool,
    is_soloed: bool,
    channels: i64,
    /// The master counts as the track after the last.
    parent: Option<usize>,
    sends: Vec<Link>,
    has_audio: bool,
    has_midi: bool,
    has_instrument: bool,
    offline_fx: Vec<String>,
}

impl Facts {
    async fn of<'r>(track: Track<'r>, items: &[Item<'r>], outline: &Outline<'r>) -> Result<Self> {
        let link = async |(route, to): (Route<'r>, Option<Track<'r>>)| {
            let (gain, is_muted, mode, channels) = try_join!(
                route.get(Route::GAIN),
                route.get(Route::MUTE),
                route.get(Route::MODE),
                route.get(Route::DESTINATION_CHANNELS)
            )?;
            let (is_open, first_channel) = (gain > NO_GAIN && !is_muted, channels & Route::FIRST_CHANNEL);
            Ok::<_, ToolError>(to.map(|to| Link {
                to: to.index() as usize,
                is_open,
                is_faded: mode == reaper_api::SendMode::PostFader,
                first_channel,
            }))
        };
        let plugin = async |fx: Fx<'r>| try_join!(fx.name(), fx.is_offline(), fx.is_enabled());
        let sends = async {
            try_join_all(
                if track.is_master() { Vec::new() } else { track.connections(RouteEnd::Send).await? }
                    .into_iter()
                    .map(link),
            )
            .await
        };
        let plugins = async { try_join_all(track.fx_chain().await?.into_iter().map(plugin)).await };
        let contents = try_join_all(items.iter().map(|item| item.content()));
        let (name, state, gain, feeds, channels, sends, plugins, contents) = try_join!(
            track.name(),
            track.summary(),
            track.get(Track::GAIN),
            track.get(Track::MAIN_SEND),
            track.get(Track::CHANNELS),
            sends,
            plugins,
            contents
        )?;
        let holds = |kind| contents.iter().any(|(_, own)| *own == kind);
        let is_instrument =
            |name: &str| name.split_once(':').is_none_or(|(format, _)| format.ends_with('i') || format == "JS");
        let parent = outline.parent(track).map_or(outline.tracks().len(), |parent| parent.index() as usize);
        Ok(Self {
            name,
            is_muted: state.mute,
            is_down: gain <= NO_GAIN,
            is_soloed: state.solo && !track.is_master(),
            channels,
            parent: (feeds && !track.is_master()).then_some(parent),
            sends: sends.into_iter().flatten().collect(),
            has_audio: holds(Content::Audio),
            has_midi: holds(Content::Midi),
            has_instrument: plugins
                .iter()
                .any(|(name, is_offline, is_on)| *is_on && !is_offline && is_instrument(name)),
            offline_fx: plugins.into_iter().filter(|(_, is_offline, _)| *is_offline).map(|(name, ..)| name).collect(),
        })
    }

    fn outputs(&self) -> impl Iterator<Item = usize> {
        self.parent.into_iter().chain(self.sends.iter().map(|send| send.to))
    }

    fn open_outputs(&self) -> impl Iterator<Item = usize> {
        let sends =
            self.sends.iter().filter(|send| send.is_open && !(send.is_faded && self.is_down)).map(|send| send.to);
        self.parent.filter(|_| !self.is_down).into_iter().chain(sends).filter(|_| !self.is_muted)
    }
}

/// Which tracks are seeds, or are reached from one along `edges`.
fn reached(
    tracks: &[Facts],
    is_seed: impl Fn(usize, &Facts) -> bool,
    edges: impl Iterator<Item = (usize, usize)>,
) -> Vec<bool> {
    let (mut reached, mut next) = (vec![false; tracks.len()], vec![Vec::new(); tracks.len()]);
    edges.for_each(|(from, to)| next[from].push(to));
    let mut pending: Vec<_> = (0..tracks.len()).filter(|index| is_seed(*index, &tracks[*index])).collect();
    while let Some(index) = pending.pop() {
        reached[index] = true;
        pending.append(&mut next[index]);
    }
    reached
}

/// The kind, track and description of each fault. The master is last in `tracks`.
fn track_faults(tracks: &[Facts]) -> Vec<(&'static str, usize, String)> {
    let master = tracks.len() - 1;
    let forwards = || tracks.iter().enumerate().flat_map(|(from, track)| track.outputs().map(move |to| (from, to)));
    let backwards = || forwards().map(|(from, to)| (to, from));
    let open_backwards =
        tracks.iter().enumerate().flat_map(|(from, track)| track.open_outputs().map(move |to| (to, from)));
    let is_heard = reached(tracks, |index, _| index == master, open_backwards);
    let is_fed = reached(tracks, |_, track| track.has_audio || track.has_midi, forwards());
    let has_instrument = reached(tracks, |_, track| track.has_instrument, backwards());
    let feeds_solo = reached(tracks, |_, track| track.is_soloed, backwards());
    let mut faults = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        let silences = [
            (track.is_muted, "It is muted."),
            (track.is_down && (index == master || !is_heard[index]), "Its fader is all the way down."),
            (!is_heard[index], "No open route leads from it to the master."),
            (track.has_midi && !has_instrument[index], "No instrument plays its MIDI."),
            (
                feeds_solo.contains(&true) && !feeds_solo[index] && (track.has_audio || track.has_midi),
                "Another track is soloed.",
            ),
        ];
        let silence = silences.into_iter().find(|(applies, _)| *applies && is_fed[index]);
        faults.extend(silence.map(|(_, cause)| ("inaudible_track", index, cause.into())));
        faults.extend(track.offline_fx.iter().map(|name| ("offline_fx", index, format!("{name} is offline."))));
        if !is_fed[index] && index != master {
            faults.push(("unused_track", index, "It has no items, and nothing feeds it.".into()));
        }
        for send in &track.sends {
            let causes = [
                (!send.is_open, "is muted or all the way down"),
                (send.first_channel >= tracks[send.to].channels, "goes to channels which that track lacks"),
                (!is_heard[send.to], "ends at a track that can't be heard"),
            ];
            let cause = causes.into_iter().find(|(applies, _)| *applies);
            faults.extend(
                cause.map(|(_, cause)| ("dead_routing", index, format!("Its send to track {} {cause}.", send.to))),
            );
        }
    }
    faults
}

/// Check a project for missing media, tracks that can't be heard, dead sends, offline FX and unused tracks. It changes
/// nothing. relink_media mends missing media. Hardware outputs and envelopes are not considered.
#[tool(read)]
async fn audit_project(reaper: &Reaper, #[flatten] page: Page) -> Result<Value> {
    let project = reaper.project();
    let (outline, mut tracks, master, missing) =
        try_join!(project.outline(), project.items_by_track(), project.master(), missing_media(reaper))?;
    tracks.push((master, Vec::new()));
    let facts =
        try_join_all(tracks.iter().map(|(track, items)| Facts::of(*track, items, &outline)).collect::<Vec<_>>())
            .await?;
    let missing = missing.iter().map(|(file, players)| {
        json!({ "kind": "missing_media", "file": file, "item_indices": players.iter().map(|(item, _)| item.index()).collect::<Vec<_>>() })
    });
    let faults = track_faults(&facts).into_iter().map(|(kind, index, message)| {
        json!({ "kind": kind, "track_index": tracks[index].0.index(), "name": facts[index].name, "message": message })
    });
    let findings: Vec<_> = missing.chain(faults).collect();
    Ok(json!({ "total": findings.len(), "findings": page.of(findings) }))
}
