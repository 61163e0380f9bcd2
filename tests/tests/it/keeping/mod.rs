//! No work is lost: what a write replaces, what it must not, and how a call ends.

mod backups;
mod endings;
mod in_use;
mod read_only;
mod rivals;
mod workspaces;

use std::fs;
use std::path::{Path, PathBuf};

use saaga_tests::Sandbox;
use serde_json::Value;

/// A project with one track, whose one item plays `media` for `seconds`.
pub(crate) fn project_playing(media: &str, seconds: u32) -> String {
    format!(
        "<REAPER_PROJECT 0.1 \"7.0\" 0\n  TEMPO 120 4 4\n  <TRACK\n    NAME Voice\n    <ITEM\n      POSITION 0\n      \
         LENGTH {seconds}\n      LOOP 1\n      <SOURCE WAVE\n        FILE \"{media}\"\n      >\n    >\n  >\n>\n"
    )
}

/// A sandbox with the scenarios' media, and a `song.rpp` that plays `tone.wav`.
pub(crate) fn song() -> Sandbox {
    let sandbox = Sandbox::new();
    reaper_scenarios::write_fixtures(sandbox.root()).unwrap();
    sandbox.write("song.rpp", project_playing("tone.wav", 1));
    sandbox
}

/// The bytes of the file whose path a reply gives.
#[track_caller]
pub(crate) fn read(path: &Value) -> Vec<u8> {
    fs::read(path.as_str().unwrap_or_else(|| panic!("{path} is no path"))).unwrap()
}

#[track_caller]
pub(crate) fn assert_says(error: &Value, part: &str) {
    assert!(error["Message"].as_str().unwrap().contains(part), "{error}");
}

/// What saaga has in a folder while it writes.
pub(crate) fn litter_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with(".saaga-")).collect()
}
