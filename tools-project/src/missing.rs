//! The files that a project needs and that are gone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reaper_model::{FileUse, file_uses};
use reaper_rpp::Block;

/// Each file that the tracks and the master of the project `root` need, with the places that name it.
pub(crate) fn needed_files(root: &Block, media_folder: &Path) -> BTreeMap<PathBuf, Vec<FileUse>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for used in file_uses(root).into_iter().filter(FileUse::is_needed) {
        files.entry(used.path(media_folder)).or_default().push(used);
    }
    files
}

/// Those of [`needed_files`] that don't exist. It blocks.
pub(crate) fn missing_files(root: &Block, media_folder: &Path) -> BTreeMap<PathBuf, Vec<FileUse>> {
    let mut files = needed_files(root, media_folder);
    files.retain(|file, _| !file.is_file());
    files
}
