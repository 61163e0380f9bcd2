//! Scripted tool calls that must give the same results on both REAPER backends.
//!
//! Each file of `data/` is a JSON list of [`Scenario`]s for one group of tools. The test suite runs them on the
//! embedded engine and through the bridge, and `saaga bridge self-test` runs them in a user's REAPER.
//!
//! ```json
//! [{"name": "a fader reads back", "steps": [
//!   {"tool": "insert_track", "arguments": {"index": 0}, "keep": {"bass": "/guid"}},
//!   {"tool": "set_track_volume", "arguments": {"track_index": 0, "volume_db": -6}, "expect": {"guid": "$bass"}},
//!   {"tool": "get_track_volume", "arguments": {"track_index": 7}, "error": "No track 7"}
//! ]}]
//! ```
//!
//! A scenario starts on an empty, unsaved project. `$DIR` stands for a fresh folder that holds the files of
//! [`write_fixtures`].

mod compare;
mod fixtures;
mod run;
pub mod testing;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

pub use compare::difference_between_backends;
pub use fixtures::write_fixtures;
pub use run::Answer;

const GROUPS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/groups.rs"));

/// A short story told in tool calls.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The file that it came from, without the extension.
    #[serde(skip)]
    pub group: &'static str,
    /// What it shows, as a sentence.
    pub name: String,
    /// Why the self-test leaves it out: it would reach beyond its scratch tab, or needs what only the stand-in has.
    pub skip_self_test: Option<String>,
    /// The calls, in order.
    pub steps: Vec<Step>,
}

/// One tool call and what must come of it. With neither `expect` nor `error`, it must succeed.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// Part of the result. Objects may have more keys, lists must have the same length, numbers may be off by 0.001,
    /// `"*"` is any value, and `{"$between": [low, high]}` and `{"$contains": "text"}` are what they say.
    pub expect: Option<Value>,
    /// Part of the error's message.
    pub error: Option<String>,
    /// Replaces `expect` and `error` on the live backend. The backends' answers are then not compared.
    pub live: Option<Expectation>,
    /// Names for parts of the result, each given as a JSON pointer. Later steps write `$name`.
    #[serde(default)]
    pub keep: BTreeMap<String, String>,
    /// Keys of the result, at any depth, that may differ between runs, such as a moving playhead.
    #[serde(default)]
    pub varies: Vec<String>,
}

/// What one backend must answer where the two differ by design.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    /// As [`Step::expect`].
    pub expect: Option<Value>,
    /// As [`Step::error`].
    pub error: Option<String>,
}

/// The backend that a scenario runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The embedded engine.
    Embedded,
    /// REAPER or its stand-in, through the bridge.
    Live,
}

/// Every scenario, by group. The error names a file that is not in the format.
pub fn all() -> Result<Vec<Scenario>, String> {
    let mut all = Vec::new();
    for (name, _) in GROUPS {
        all.extend(group(name)?);
    }
    Ok(all)
}

/// The scenarios of `data/<name>.json`.
pub fn group(name: &str) -> Result<Vec<Scenario>, String> {
    let (group, text) = GROUPS.iter().find(|(group, _)| *group == name).ok_or(format!("There is no {name}.json"))?;
    let scenarios: Vec<Scenario> = serde_json::from_str(text).map_err(|error| format!("{name}.json: {error}"))?;
    Ok(scenarios.into_iter().map(|scenario| Scenario { group, ..scenario }).collect())
}
