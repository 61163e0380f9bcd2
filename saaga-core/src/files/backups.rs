//! Copies of the user's files from before saaga changed them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::{Result, Service, Services, Settings, ToolError, lock, write_atomically};

/// Leaves room for the date within the 255 bytes that file systems allow a name.
const MAX_STEM_BYTES: usize = 160;

/// The `backups` folder. Its methods block, so call them inside [`blocking`](crate::blocking).
#[derive(Debug)]
pub struct Backups {
    folder: PathBuf,
    /// The files that need no new backup, each with the state in which `overwrite` left it.
    covered: Mutex<HashMap<PathBuf, Option<Stamp>>>,
}

type Stamp = (SystemTime, u64);

impl Service for Backups {
    fn build(services: &Services) -> Result<Self> {
        Ok(Self::new(services.get::<Settings>()?.data_dir.join("backups")))
    }
}

impl Backups {
    /// Backups kept in `folder`, which is made when first needed.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, covered: Mutex::default() }
    }

    /// Copies `file` before it is first overwritten, and says where to. `None` if there is no such
    /// file or it has been copied already.
    pub fn keep(&self, file: &Path) -> Result<Option<PathBuf>> {
        let Some(now) = stamp(file) else { return Ok(None) };
        if lock(&self.covered).get(file).is_some_and(|written| written.is_none_or(|written| written == now)) {
            return Ok(None);
        }
        let backup = self.copy(file).map_err(|error| {
            let action = format!("back up {}, so it was left as it is; the backup folder is", file.display());
            ToolError::io(&action, &self.folder, error)
        })?;
        lock(&self.covered).insert(file.to_owned(), None);
        Retention::DEFAULT.prune(&self.folder, |old| old == backup);
        Ok(Some(backup))
    }

    /// [`keep`](Self::keep), then [`write_atomically`]. A file that another program has changed
    /// since the last `overwrite` is backed up again.
    pub fn overwrite(&self, file: &Path, bytes: &[u8]) -> Result<Option<PathBuf>> {
        self.replace(file, || write_atomically(file, bytes))
    }

    /// Like [`overwrite`](Self::overwrite), for a file that `write` puts in place.
    pub fn replace(&self, file: &Path, write: impl FnOnce() -> Result<()>) -> Result<Option<PathBuf>> {
        let backup = self.keep(file)?;
        if let Err(error) = write() {
            if backup.is_some() {
                // The caller never learns of this backup, so the next attempt must report one.
                lock(&self.covered).remove(file);
            }
            return Err(error);
        }
        lock(&self.covered).insert(file.to_owned(), stamp(file));
        Ok(backup)
    }

    fn copy(&self, file: &Path) -> io::Result<PathBuf> {
        create_private_folder(&self.folder)?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let (stem, _) = stem.split_at(stem.floor_char_boundary(MAX_STEM_BYTES));
        let prefix = format!("{stem}.{}.", jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%SZ"));
        let suffix = format!(".{}", file.extension().unwrap_or_default().display());
        let mut backup = tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(&self.folder)?;
        io::copy(&mut File::open(file)?, backup.as_file_mut())?;
        backup.as_file().sync_all()?;
        Ok(backup.keep()?.1)
    }
}

fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), metadata.len()))
}

/// How much a folder of saaga's own copies may hold.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// Older files are deleted.
    pub max_age: Duration,
    /// Past this total, the oldest files are deleted.
    pub max_bytes: u64,
}

impl Retention {
    /// 30 days and 4 GiB.
    pub const DEFAULT: Self = Self { max_age: Duration::from_secs(30 * 24 * 60 * 60), max_bytes: 4 << 30 };

    /// Deletes the files of `folder` that are past the limits, except those that `spare` accepts.
    /// Tidying up never fails a call, so trouble is only traced.
    pub fn prune(self, folder: &Path, spare: impl Fn(&Path) -> bool) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            entries.filter(|path| path.is_file()).filter_map(|path| Some((stamp(&path)?, path))).collect();
        files.sort_by_key(|((modified, _), _)| Reverse(*modified));
        let mut kept_bytes = 0_u64;
        for ((modified, bytes), path) in files {
            let too_old = modified.elapsed().is_ok_and(|age| age > self.max_age);
            let total = kept_bytes.saturating_add(bytes);
            if (!too_old && total <= self.max_bytes) || spare(&path) {
                kept_bytes = total;
            } else if let Err(error) = fs::remove_file(&path) {
                tracing::warn!("could not delete {}: {error}", path.display());
            }
        }
    }
}

/// Makes a folder, and any missing parents, that only this user can open.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
