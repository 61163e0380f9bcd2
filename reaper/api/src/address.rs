//! How arguments name a track.

use std::collections::HashMap;

use futures::future::try_join_all;
use futures::try_join;
use saaga_core::{Result, ToolError, ranged};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Project, Track, out_of_range};

/// The most tracks that an index may count, and that one call may name or make.
pub const MAX_TRACKS: usize = 10_000;

ranged! {
    /// A track's place from 0, or -1 for the master.
    pub struct TrackIndex(i64) in -1..=1_000_000;
}

ranged! {
    /// A place in a list, from 0.
    pub struct Index(i64) in 0..=100_000_000;
}

/// A track as text: an index from 0, a GUID, `master`, or a name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TrackRef(pub String);

impl TrackRef {
    /// The index, if the text is one or names the master.
    pub(crate) fn index(&self) -> Option<i64> {
        let text = self.0.trim();
        if text == "-1" || text.eq_ignore_ascii_case("master") {
            return Some(-1);
        }
        text.parse().ok().filter(|_| text.bytes().all(|digit| digit.is_ascii_digit()))
    }
}

/// A GUID as it is compared: without braces, in upper case.
pub fn guid_key(text: &str) -> String {
    text.trim().trim_matches(['{', '}']).to_ascii_uppercase()
}

fn name_key(name: &str) -> String {
    name.trim().to_lowercase()
}

/// A project's tracks with their names and GUIDs, read once to find many.
pub struct TrackDirectory<'r> {
    master: Track<'r>,
    tracks: Vec<(Track<'r>, String)>,
    by_guid: HashMap<String, Track<'r>>,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'r> Project<'r> {
    /// Reads the name and GUID of every track.
    pub async fn directory(self) -> Result<TrackDirectory<'r>> {
        let (master, tracks) = try_join!(self.master(), self.tracks())?;
        let labels = tracks.iter().map(|track| async move { try_join!(track.name(), track.guid()) });
        let (master_guid, labels) = try_join!(master.guid(), try_join_all(labels))?;
        let by_guid = HashMap::from([(guid_key(&master_guid), master)]);
        let mut directory = TrackDirectory { master, tracks: Vec::new(), by_guid, by_name: HashMap::new() };
        for (track, (name, guid)) in tracks.into_iter().zip(labels) {
            directory.by_guid.entry(guid_key(&guid)).or_insert(track);
            directory.by_name.entry(name_key(&name)).or_default().push(directory.tracks.len());
            directory.tracks.push((track, name));
        }
        Ok(directory)
    }
}

impl<'r> TrackDirectory<'r> {
    /// Every track but the master, with its name.
    pub fn tracks(&self) -> &[(Track<'r>, String)] {
        &self.tracks
    }

    /// The track with this GUID.
    pub fn by_guid(&self, guid: &str) -> Option<Track<'r>> {
        self.by_guid.get(&guid_key(guid)).filter(|_| !guid.trim().is_empty()).copied()
    }

    /// The one track that `wanted` names. An exact name wins over one that differs in case.
    pub fn find(&self, wanted: &TrackRef) -> Result<Track<'r>> {
        let text = wanted.0.as_str();
        match wanted.index() {
            Some(-1) => return Ok(self.master),
            Some(index) => {
                let found = self.tracks.get(index as usize).map(|(track, _)| *track);
                return found.ok_or_else(|| out_of_range("track", index, "the project", self.tracks.len() as i64));
            }
            None if text.trim().is_empty() => {
                return Err(ToolError::invalid("A track is empty text. Give its index, GUID or name, or \"master\"."));
            }
            None => {}
        }
        if let Some(track) = self.by_guid(text) {
            return Ok(track);
        }
        let similar: Vec<_> =
            self.by_name.get(&name_key(text)).into_iter().flatten().filter_map(|&at| self.tracks.get(at)).collect();
        let exact: Vec<_> = similar.iter().copied().filter(|(_, name)| name == text).collect();
        match if exact.is_empty() { &similar[..] } else { &exact[..] } {
            [(track, _)] => Ok(*track),
            [] => Err(ToolError::not_found(format!(
                "No track has the name or GUID \"{text}\". The project has {}.",
                listing(self.tracks.iter())
            ))),
            several => Err(ToolError::invalid(format!(
                "\"{text}\" names {} tracks: {}. Give the index or GUID of one.",
                several.len(),
                listing(several.iter().copied())
            ))),
        }
    }
}

fn listing<'a, 'r: 'a>(tracks: impl ExactSizeIterator<Item = &'a (Track<'r>, String)>) -> String {
    const SHOWN: usize = 30;
    let count = tracks.len();
    let shown: Vec<_> = tracks.take(SHOWN).map(|(track, name)| format!("{} \"{name}\"", track.index)).collect();
    match count {
        0 => "no tracks".into(),
        1..=SHOWN => shown.join(", "),
        _ => format!("{} and {} more (see list_tracks)", shown.join(", "), count - SHOWN),
    }
}
