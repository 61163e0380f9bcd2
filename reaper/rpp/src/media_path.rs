//! The paths on `FILE` lines: absolute or from the project's folder, spelled by whichever system saved them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::{Block, Token};

/// Where a stored path points, for a project in `folder`. An absolute path of any system stays as it is.
pub fn resolve_media_path(stored: &str, folder: &Path) -> PathBuf {
    match stored.as_bytes() {
        [] | [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..] => stored.into(),
        _ => stored.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).fold(folder.into(), join_part),
    }
}

fn join_part(mut path: PathBuf, part: &str) -> PathBuf {
    if part == ".." && path.file_name().is_some() {
        path.pop();
    } else {
        path.push(part);
    }
    path
}

/// How a project in `folder` stores `path`: from the folder if it lies inside, else whole.
pub fn relative_media_path(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned()
}

/// Every path that a source in or below `block` stores, in file order.
pub fn media_files(block: &Block) -> Vec<Cow<'_, str>> {
    let mut files = Vec::new();
    block.walk(&mut |block| files.extend(stored_path(block)));
    files
}

/// Replaces each stored path for which `rewrite` gives another.
pub fn rewrite_media_paths(block: &mut Block, rewrite: &mut dyn FnMut(&str) -> Option<String>) {
    block.walk_mut(&mut |source| {
        let Some(path) = stored_path(source).and_then(|stored| rewrite(&stored).filter(|path| *path != stored)) else {
            return;
        };
        if let Some(line) = source.position("FILE").and_then(|position| source.line_at_mut(position)) {
            line.set(1, Token::quoted(&path));
        }
    });
}

fn stored_path(block: &Block) -> Option<Cow<'_, str>> {
    block.is("SOURCE").then(|| block.line("FILE")?.text(1)).flatten().filter(|path| !path.is_empty())
}
