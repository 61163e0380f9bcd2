//! Chord symbols.

use std::collections::BTreeSet;

use reaper_api::split_note_name;
use saaga_core::{Result, ToolError};

/// A word of a symbol, with the semitones above the root that it takes away and those that it adds. A word stands
/// before any that it starts with.
#[rustfmt::skip]
const WORDS: &[(&str, &[i64], &[i64])] = &[
    ("maj13", &[], &[11, 14, 21]), ("maj11", &[], &[11, 14, 17]), ("maj9", &[], &[11, 14]), ("maj7", &[], &[11]),
    ("maj", &[], &[]), ("min", &[4], &[3]), ("m", &[4], &[3]), ("-", &[4], &[3]),
    ("dim7", &[4, 7], &[3, 6, 9]), ("dim", &[4, 7], &[3, 6]), ("ø7", &[4, 7], &[3, 6, 10]), ("ø", &[4, 7], &[3, 6, 10]),
    ("aug", &[7], &[8]), ("+", &[7], &[8]),
    ("sus2", &[3, 4], &[2]), ("sus4", &[3, 4], &[5]), ("sus", &[3, 4], &[5]),
    ("add2", &[], &[2]), ("add4", &[], &[5]), ("add9", &[], &[14]), ("add11", &[], &[17]), ("add13", &[], &[21]),
    ("b5", &[7], &[6]), ("#5", &[7], &[8]), ("b9", &[14], &[13]), ("#9", &[14], &[15]), ("#11", &[17], &[18]),
    ("b13", &[21], &[20]), ("69", &[], &[9, 14]), ("13", &[], &[10, 14, 21]), ("11", &[], &[10, 14, 17]),
    ("9", &[], &[10, 14]), ("7", &[], &[10]), ("6", &[], &[9]), ("5", &[4], &[]),
];
const SPELLINGS: [(&str, &str); 10] = [
    ("Maj", "maj"),
    ("Min", "min"),
    ("M", "maj"),
    ("Δ7", "maj7"),
    ("Δ", "maj7"),
    ("°", "dim"),
    ("♭", "b"),
    ("♯", "#"),
    ("6/9", "69"),
    ("major", "maj"),
];

/// A chord, in semitones above the C of its octave.
#[derive(Clone, Debug)]
pub(crate) struct Chord {
    /// Its root, or the note after the slash.
    pub(crate) bass: i64,
    /// Rising. A bass after a slash comes first.
    pub(crate) tones: Vec<i64>,
}

impl Chord {
    /// `None` for "N.C.", a rest.
    pub(crate) fn parse(symbol: &str) -> Result<Option<Self>> {
        if ["N.C.", "NC", "-", "."].iter().any(|rest| rest.eq_ignore_ascii_case(symbol)) {
            return Ok(None);
        }
        Self::read(symbol).map(Some).ok_or_else(|| {
            ToolError::invalid(format!(
                "\"{symbol:.30}\" is not a chord symbol. Write such as C, F#m, Bb7, Dmaj7, Em7b5, Gsus4, Cadd9, A7#9, C/E or N.C."
            ))
        })
    }

    fn read(symbol: &str) -> Option<Self> {
        let (root, rest) = split_note_name(symbol)?;
        let rest =
            SPELLINGS.iter().fold(rest.replace(['(', ')', ','], ""), |text, (other, own)| text.replace(other, own));
        let (mut quality, bass) = match rest.split_once('/') {
            Some((quality, bass)) => (quality, split_note_name(bass).filter(|(_, rest)| rest.is_empty())?.0),
            None => (rest.as_str(), root),
        };
        let mut intervals = BTreeSet::from([0, 4, 7]);
        while !quality.is_empty() {
            let (word, removed, added) = WORDS.iter().find(|(word, ..)| quality.starts_with(word))?;
            intervals.retain(|interval| !removed.contains(interval));
            intervals.extend(*added);
            quality = &quality[word.len()..];
        }
        let below = Some((root - bass).rem_euclid(12)).filter(|distance| *distance > 0).map(|distance| root - distance);
        Some(Self { bass, tones: below.into_iter().chain(intervals.iter().map(|interval| root + interval)).collect() })
    }
}
