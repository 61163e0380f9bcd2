//! Recovery files: unsaved work that outlives its server.
//!
//! Format 1 is the line `SAAGA_RECOVERY 1`, a line of JSON (the [`Origin`]), and then records. The project is a list of
//! pieces: its opening line, each child of its root, and its closing line. A record is the line
//! `start removed length…`, then the new pieces of those lengths, which replace `removed` pieces at `start`. So an
//! edit appends only the tracks that it touched. A last record that a kill cut short is passed over.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reaper_api::{RECOVERY_FILE, UnsavedWork, parse_project};
use reaper_rpp::{Document, Node};
use saaga_core::{Result, Retention, ToolError, create_private_folder};

use crate::tab::Origin;

const MAGIC: &str = "SAAGA_RECOVERY 1";
/// A file is written afresh once its later records outweigh the first by this much.
const SLACK_BYTES: usize = 4 << 20;

/// The recovery file of one tab, locked for as long as this value lives.
#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// What replaying the file gives. `None` if it must be written afresh.
    recorded: Option<Document>,
    /// How much more may be appended.
    room: usize,
}

impl Journal {
    pub(crate) fn create(folder: &Path, origin: &Origin, document: &Document) -> Result<Self> {
        create_private_folder(folder).map_err(|error| ToolError::io("create", folder, error))?;
        Retention::DEFAULT.prune(folder, |path| claim(path).is_err());
        let name = format!("{}.{}", uuid::Uuid::new_v4().simple(), RECOVERY_FILE.extensions.concat());
        Self::write_whole(folder.join(name), origin, document)
    }

    fn write_whole(path: PathBuf, origin: &Origin, document: &Document) -> Result<Self> {
        let mut pieces = vec![document.opening()];
        pieces.extend(child_pieces(document, document.root().children()));
        pieces.push(document.closing());
        let record = encode(0, 0, &pieces);
        let write = || -> io::Result<File> {
            let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            staged.as_file().try_lock()?;
            staged.write_all(format!("{MAGIC}\n{}\n", serde_json::to_string(origin)?).as_bytes())?;
            staged.write_all(&record)?;
            Ok(staged.persist(&path)?)
        };
        let file = write().map_err(|error| ToolError::io("write", &path, error))?;
        Ok(Self { path, file, recorded: Some(document.clone()), room: record.len() + SLACK_BYTES })
    }

    /// Takes over the file that a dead server left.
    pub(crate) fn resume(path: &Path) -> Result<(Self, Origin, Document)> {
        let file = claim(path).map_err(|error| match error {
            TryLockError::WouldBlock => ToolError::conflict(format!(
                "{} belongs to a saaga server that is still running. Save the project from there.",
                path.display()
            )),
            TryLockError::Error(error) => ToolError::io("read", path, error),
        })?;
        let mut reader = BufReader::new(&file);
        let mut records = Vec::new();
        let origin =
            read_origin(&mut reader).filter(|_| reader.read_to_end(&mut records).is_ok()).ok_or_else(|| {
                let path = path.display();
                ToolError::invalid(format!(
                    "{path} is damaged or from a newer saaga. Open the project's own file instead."
                ))
            })?;
        let document = parse_project(path, replay(&records))?;
        Ok((Self { path: path.into(), file, recorded: None, room: 0 }, origin, document))
    }

    /// Whether the file is up to date with `document`.
    pub(crate) fn holds(&self, document: &Document) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| std::ptr::eq(recorded.root(), document.root()))
    }

    /// Brings the file up to date. It is not synced: it guards against a kill, not a power cut.
    pub(crate) fn record(&mut self, origin: &Origin, document: &Document) -> Result<()> {
        if self.holds(document) {
            return Ok(());
        }
        // Taken, so that after a failed write the next call starts afresh.
        let record = self.recorded.take().map(|recorded| difference(&recorded, document));
        match record.filter(|record| record.len() <= self.room) {
            Some(record) => {
                self.file.write_all(&record).map_err(|error| ToolError::io("write", &self.path, error))?;
                self.room -= record.len();
                self.recorded = Some(document.clone());
            }
            None => *self = Self::write_whole(self.path.clone(), origin, document)?,
        }
        Ok(())
    }

    /// Deletes the file, once its work is saved or given up.
    pub(crate) fn discard(self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(ToolError::io("delete", &self.path, error)),
            _ => Ok(()),
        }
    }
}

/// The recovery files in `folder` that no running server holds, newest first.
pub(crate) fn unsaved_work(folder: &Path) -> Vec<UnsavedWork> {
    let describe = |recovery_file: PathBuf| {
        let file = claim(&recovery_file).ok()?;
        let changed = jiff::Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
        let project = read_origin(&mut BufReader::new(file))?.filename;
        Some(UnsavedWork { recovery_file, project, changed: format!("{changed:.0}") })
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = paths.filter(|path| RECOVERY_FILE.matches(path)).filter_map(describe).collect();
    found.sort_by(|left, right| right.changed.cmp(&left.changed));
    found
}

fn claim(path: &Path) -> Result<File, TryLockError> {
    let file = File::open(path).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

fn read_origin(reader: &mut impl BufRead) -> Option<Origin> {
    let mut lines = reader.lines();
    lines.next()?.ok().filter(|line| line == MAGIC)?;
    serde_json::from_str(&lines.next()?.ok()?).ok()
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
fn difference(old: &Document, new: &Document) -> Vec<u8> {
    let shared = |pair: &(&Node, &Node)| match pair {
        (Node::Block(old), Node::Block(new)) => Arc::ptr_eq(old, new),
        (Node::Line(old), Node::Line(new)) => old == new,
        _ => false,
    };
    let (before, after) = (old.root().children(), new.root().children());
    let start = before.iter().zip(after).take_while(shared).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(shared).count();
    encode(1 + start, before.len() - start - end, &child_pieces(new, &after[start..after.len() - end]))
}

fn encode(start: usize, removed: usize, pieces: &[Vec<u8>]) -> Vec<u8> {
    let numbers = [start, removed].into_iter().chain(pieces.iter().map(Vec::len));
    let mut record = (numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ") + "\n").into_bytes();
    pieces.iter().for_each(|piece| record.extend_from_slice(piece));
    record
}

fn replay(mut records: &[u8]) -> Vec<u8> {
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
