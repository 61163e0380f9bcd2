//! Which backups go. Only a file with the name of a backup is ever looked at.

#![expect(clippy::disallowed_methods, reason = "this is where files are written")]

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::backup_name::{Author, BackupName, ORIGINALS, Worth};
use super::litter::{age, entries};

const MAX_AGE: Duration = Duration::from_hours(30 * 24);
/// For projects and decks, and as much again for everything else.
const MAX_BYTES: u64 = 4 << 30;
/// A call of another server may be about to name one this young in its reply.
const GRACE: Duration = Duration::from_secs(60);

/// Ordered so that the greatest goes first: saaga's own versions before other programs', and the oldest of them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    author: Reverse<Author>,
    age: Duration,
    bytes: u64,
    path: PathBuf,
}

/// The versions of one file. The greatest history is the one that takes the most room.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct History {
    bytes: u64,
    versions: Vec<Version>,
}

pub(super) fn prune(folder: &Path) {
    let mut work: HashMap<String, History> = HashMap::new();
    let mut outputs: HashMap<String, History> = HashMap::new();
    for BackupName { path, tag, .. } in entries(folder).filter_map(|path| BackupName::parse(&path)) {
        let age = age(&path);
        if age > MAX_AGE {
            delete(&path);
        } else if let (Some(tag), Ok(metadata)) = (tag, path.metadata()) {
            let histories = if tag.worth == Worth::Work { &mut work } else { &mut outputs };
            let history = histories.entry(tag.original).or_default();
            history.bytes += metadata.len();
            history.versions.push(Version { author: Reverse(tag.author), age, bytes: metadata.len(), path });
        }
    }
    for record in entries(&folder.join(ORIGINALS)) {
        let key = record.file_name().unwrap_or_default().to_string_lossy();
        if !work.contains_key(&*key) && !outputs.contains_key(&*key) && age(&record) > MAX_AGE {
            delete(&record);
        }
    }
    shrink(work.into_values().collect());
    shrink(outputs.into_values().collect());
}

/// Takes from whichever file has the most, so that one large deck can't push out the history of the others.
fn shrink(mut histories: Vec<History>) {
    let mut total: u64 = histories.iter().map(|history| history.bytes).sum();
    for history in &mut histories {
        history.versions.sort();
    }
    let mut largest_first = BinaryHeap::from(histories);
    while total > MAX_BYTES
        && let Some(mut history) = largest_first.pop()
    {
        let Some(version) = history.versions.pop() else { continue };
        // Its age is read again, as it may just have been named anew.
        if age(&version.path) > GRACE {
            delete(&version.path);
        }
        history.bytes -= version.bytes;
        total -= version.bytes;
        largest_first.push(history);
    }
}

fn delete(path: &Path) {
    if let Err(error) = fs::remove_file(path) {
        tracing::warn!("could not delete {}: {error}", path.display());
    }
}
