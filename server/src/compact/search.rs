//! Ranks tools against a request in plain English.

use std::collections::{BTreeSet, HashSet};

use rust_stemmers::{Algorithm, Stemmer};
use saaga_core::ToolSpec;

use super::summary;

/// Lines of `what people say: what the tools say`.
const VOCABULARY: &str = include_str!("vocabulary.txt");

/// Words that say nothing about the job.
const FILLER: &str =
    "a an and are as at be by can do for from i in into is it me my of on or please so that the this to with";

/// A word of a name counts for more than one of the first sentence, and that for more than one further on.
const NAME_WEIGHT: f64 = 3.0;
const SUMMARY_WEIGHT: f64 = 1.5;
const TEXT_WEIGHT: f64 = 0.7;

/// Each word of a name that the request lacks costs this much, so the plainest of similar tools wins.
const STRAY_WORD_COST: f64 = 0.8;

/// A request is a sentence; words past these add only time.
const MAX_QUERY_WORDS: usize = 64;

struct Entry {
    spec: &'static ToolSpec,
    name: HashSet<String>,
    summary: HashSet<String>,
    text: HashSet<String>,
}

impl Entry {
    fn new(spec: &'static ToolSpec) -> Self {
        let text = stems(spec.description).chain(stems(spec.category)).collect();
        Self { spec, name: stems(spec.name).collect(), summary: stems(summary(spec.description)).collect(), text }
    }

    fn weight(&self, stem: &str) -> Option<f64> {
        let fields = [(&self.name, NAME_WEIGHT), (&self.summary, SUMMARY_WEIGHT), (&self.text, TEXT_WEIGHT)];
        fields.into_iter().find(|(stems, _)| stems.contains(stem)).map(|(_, weight)| weight)
    }
}

/// The tools that share a word with `query`, best first.
pub(crate) fn rank(specs: impl Iterator<Item = &'static ToolSpec>, query: &str) -> Vec<&'static ToolSpec> {
    let entries: Vec<_> = specs.map(Entry::new).collect();
    let wanted = with_synonyms(stems(query).take(MAX_QUERY_WORDS).collect());
    let rarities: Vec<_> = wanted.iter().map(|stem| (stem, rarity(stem, &entries))).collect();
    let score = |entry: &Entry| {
        let found =
            rarities.iter().filter_map(|(stem, rarity)| Some(entry.weight(stem)? * rarity)).reduce(|a, b| a + b)?;
        let strays = entry.name.iter().filter(|stem| !wanted.contains(*stem)).count();
        Some(if entry.spec.name == query.trim() { f64::INFINITY } else { found - STRAY_WORD_COST * strays as f64 })
    };
    let mut scored: Vec<_> = entries.iter().filter_map(|entry| Some((score(entry)?, entry.spec))).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, spec)| spec).collect()
}

/// The inverse document frequency.
fn rarity(stem: &str, entries: &[Entry]) -> f64 {
    let users = entries.iter().filter(|entry| entry.weight(stem).is_some()).count();
    (entries.len() as f64 / (users + 1) as f64).ln_1p()
}

fn with_synonyms(said: BTreeSet<String>) -> BTreeSet<String> {
    let lines = VOCABULARY.lines().filter_map(|line| line.split_once(':'));
    let meant =
        lines.filter(|(spoken, _)| stems(spoken).any(|stem| said.contains(&stem))).flat_map(|(_, meant)| stems(meant));
    meant.chain(said.iter().cloned()).collect()
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let stemmer = Stemmer::create(Algorithm::English);
    text.split(|letter: char| !letter.is_alphabetic())
        .map(str::to_lowercase)
        .filter(|word| !word.is_empty() && !FILLER.split(' ').any(|filler| filler == word))
        .map(move |word| stemmer.stem(&word).into_owned())
}
