//! The body of a recovery file.
//!
//! The project is a list of pieces: its opening line, each child of its root, and its closing line. A record is the
//! line `start removed length…`, then the new pieces of those lengths, which replace `removed` pieces at `start`. So an
//! edit appends only the tracks that it touched. A last record that a kill cut short is passed over.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use reaper_rpp::{Document, Node};

/// A record, still in its pieces: joined, a large project would be in memory once more.
pub(crate) struct Record {
    head: String,
    pieces: Vec<Vec<u8>>,
}

impl Record {
    fn new(start: usize, removed: usize, pieces: Vec<Vec<u8>>) -> Self {
        let lengths: String = pieces.iter().map(|piece| format!(" {}", piece.len())).collect();
        Self { head: format!("{start} {removed}{lengths}\n"), pieces }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.head.len() + self.pieces.iter().map(Vec::len).sum::<usize>()
    }

    pub(crate) fn write_to(&self, file: impl Write) -> io::Result<()> {
        let mut file = BufWriter::new(file);
        file.write_all(self.head.as_bytes())?;
        for piece in &self.pieces {
            file.write_all(piece)?;
        }
        file.flush()
    }
}

/// The record that makes `document` from nothing.
pub(crate) fn whole(document: &Document) -> Record {
    let mut pieces = vec![document.opening()];
    pieces.extend(child_pieces(document, document.root().children()));
    pieces.push(document.closing());
    Record::new(0, 0, pieces)
}

fn child_pieces(document: &Document, children: &[Node]) -> Vec<Vec<u8>> {
    let piece = |child| {
        let mut bytes = Vec::new();
        document.write_child(child, &mut bytes);
        bytes
    };
    children.iter().map(piece).collect()
}

/// The record that turns `old` into `new`.
pub(crate) fn difference(old: &Document, new: &Document) -> Record {
    let shared = |pair: &(&Node, &Node)| match pair {
        (Node::Block(old), Node::Block(new)) => Arc::ptr_eq(old, new),
        (Node::Line(old), Node::Line(new)) => old == new,
        _ => false,
    };
    let (before, after) = (old.root().children(), new.root().children());
    let start = before.iter().zip(after).take_while(shared).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(shared).count();
    Record::new(1 + start, before.len() - start - end, child_pieces(new, &after[start..after.len() - end]))
}

/// The bytes of the project that the records make.
pub(crate) fn replay(mut records: &[u8]) -> Vec<u8> {
    let mut pieces = Vec::new();
    while let Some(rest) = apply(records, &mut pieces) {
        records = rest;
    }
    pieces.concat()
}

/// Applies the first record if it is whole, and gives what follows it.
fn apply<'a>(records: &'a [u8], pieces: &mut Vec<&'a [u8]>) -> Option<&'a [u8]> {
    let (head, rest) = records.split_at(records.iter().position(|byte| *byte == b'\n')?);
    let mut numbers = str::from_utf8(head).ok()?.split(' ').map(|number| number.parse::<usize>().ok());
    let (start, removed) = (numbers.next()??, numbers.next()??);
    let mut rest = rest.get(1..)?;
    let added = numbers.map(|length| rest.split_off(..length?)).collect::<Option<Vec<_>>>()?;
    let end = start.checked_add(removed).filter(|end| *end <= pieces.len())?;
    pieces.splice(start..end, added);
    Some(rest)
}
