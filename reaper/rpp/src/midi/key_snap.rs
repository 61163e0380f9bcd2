//! The `KEYSNAP` line: the scale that the MIDI editor snaps a take's notes to.

use crate::{Block, Line, Token};

/// The keys of a MIDI source from `KEYSNAP` on.
const ORDER: &[&str] = &["KEYSNAP", "TRACKSEL", "EVTFILTER", "CFGEDIT"];

/// A take's scale.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeySnap {
    /// Whether notes snap to it.
    pub enabled: bool,
    /// The root, where 0 is C.
    pub root: i64,
    /// Bit n is set if the scale has the note n semitones above the root.
    pub mask: u16,
    /// The scale's name.
    pub name: String,
}

impl KeySnap {
    /// The scale that `source` stores.
    pub fn read(source: &Block) -> Self {
        let Some(line) = source.line("KEYSNAP") else { return Self::default() };
        let degrees = (0..12).zip(line.field(3).unwrap_or_default());
        Self {
            enabled: line.integer(1).is_some_and(|on| on != 0),
            root: line.integer(2).unwrap_or_default(),
            mask: degrees.filter(|(_, degree)| **degree != b'0').map(|(semitone, _)| 1 << semitone).sum(),
            name: line.text(5).unwrap_or_default().into_owned(),
        }
    }

    /// Stores the scale in `source`.
    pub fn write(&self, source: &mut Block) {
        let mut line = Line::new("KEYSNAP").with(self.enabled);
        if self.mask != 0 {
            let mut next_degree = "123456789ABC".chars();
            let degree = |semitone: u16| ((self.mask >> semitone) & 1 == 1).then(|| next_degree.next()).flatten();
            let degrees: String = (0..12).map(degree).map(|degree| degree.unwrap_or('0')).collect();
            line = line.with(self.root).with(Token::quoted(&degrees)).with(0).with(Token::quoted(&self.name));
        }
        match source.position("KEYSNAP").and_then(|position| source.line_at_mut(position)) {
            Some(old) => *old = line,
            None => _ = source.insert_in_order(line, ORDER),
        }
    }
}
