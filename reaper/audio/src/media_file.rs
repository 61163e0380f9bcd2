//! A file that is read without always holding it open, so that a mix can play more than the system lets it open.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use symphonia::core::io::MediaSource;

/// macOS starts a program with 256 open files at most, and the rest of the server needs some.
const MOST_HELD: usize = 64;
static HELD: AtomicUsize = AtomicUsize::new(0);

/// One of the files that stay open between reads.
struct Held(File);

impl Held {
    fn if_there_is_room(file: File) -> Option<Self> {
        let counted =
            HELD.try_update(Ordering::Relaxed, Ordering::Relaxed, |held| (held < MOST_HELD).then_some(held + 1));
        counted.is_ok().then(|| Self(file))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        HELD.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(crate) struct MediaFile {
    path: PathBuf,
    length: u64,
    position: u64,
    held: Option<Held>,
}

impl MediaFile {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self {
            path: path.to_owned(),
            length: file.metadata()?.len(),
            position: 0,
            held: Held::if_there_is_room(file),
        })
    }
}

impl Read for MediaFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.held {
            Some(Held(file)) => file.read(buffer)?,
            None => {
                let mut file = File::open(&self.path)?;
                file.seek(SeekFrom::Start(self.position))?;
                let count = file.read(buffer)?;
                self.held = Held::if_there_is_room(file);
                count
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for MediaFile {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let position = match place {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        if let Some(Held(file)) = &mut self.held {
            file.seek(SeekFrom::Start(position))?;
        }
        self.position = position;
        Ok(position)
    }
}

impl MediaSource for MediaFile {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
