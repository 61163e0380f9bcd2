//! Points items whose files are gone at where those are now.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use futures::future::try_join_all;
use reaper_api::{Item, Reaper, Take, media_kind};
use reaper_rpp::item::TakeMut;
use saaga_core::{FilePath, Result, ToolError, blocking, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::audit::missing_media;

const MAX_SEARCHED_FILES: usize = 500_000;

#[derive(Deserialize, JsonSchema)]
struct Replacement {
    /// The missing file, by its name or as audit_project gives it.
    missing: String,
    /// The file to play in its place.
    path: FilePath,
}

/// A path's names from the last, as any system would take them to be equal.
fn names_from_end(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy().nfc().collect::<String>().to_lowercase();
    path.rsplit(['/', '\\']).map(str::to_owned).collect()
}

fn shared_names(left: &Path, right: &Path) -> usize {
    names_from_end(left).into_iter().zip(names_from_end(right)).take_while(|(left, right)| left == right).count()
}

/// For each of `missing`, the files under `folder` with its name that share most of its last folders.
fn search(folder: &Path, missing: &[PathBuf]) -> Result<Vec<Vec<PathBuf>>> {
    let name = |path: &Path| names_from_end(path).swap_remove(0);
    let mut found: HashMap<_, _> = missing.iter().map(|file| (name(file), Vec::new())).collect();
    for (count, entry) in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten().enumerate() {
        if count > MAX_SEARCHED_FILES {
            return Err(ToolError::limit(format!(
                "The folder holds over {MAX_SEARCHED_FILES} files. Name one further in."
            )));
        }
        if let Some(found) = found.get_mut(&name(entry.path())).filter(|_| entry.path().is_file()) {
            found.push(entry.into_path());
        }
    }
    let best = |file: &PathBuf| {
        let candidates = &found[&name(file)];
        let most = candidates.iter().map(|own| shared_names(own, file)).max();
        candidates.iter().filter(|own| Some(shared_names(own, file)) == most).cloned().collect()
    };
    Ok(missing.iter().map(best).collect())
}

/// A new source would drop a section or a reversal, so those are mended in the item's state.
async fn relink(takes: Vec<(Item<'_>, Take<'_>, PathBuf)>) -> Result<()> {
    for (item, take, path) in takes {
        let take = item.take(take.index()).await?;
        if take.source().await?.kind().await? != "SECTION" {
            take.set_source(&path).await?;
            continue;
        }
        let mut state = item.state().await?;
        if let Some(source) = TakeMut::new(&mut state, take.index() as usize).and_then(|take| take.into_block("SOURCE"))
        {
            reaper_rpp::rewrite_media_paths(source, &mut |_| Some(path.to_string_lossy().into_owned()));
        }
        item.set_state(&state).await?;
    }
    Ok(())
}

/// Find missing media files by name in a folder and its subfolders, and point their items at them. Nothing else
/// changes. A name that fits several files is left alone and listed.
#[tool(write)]
async fn relink_media(
    reaper: &Reaper,
    /// Where to look. Default: the project's folder.
    folder: Option<FilePath>,
    /// Files to use outright, for those that were renamed or are ambiguous.
    replacements: Option<Vec<Replacement>>,
) -> Result<Value> {
    let own_folder = reaper.project().filename().await?.and_then(|file| file.parent().map(Path::to_owned));
    let folder = folder
        .map(|own| own.to_path_buf())
        .or(own_folder)
        .ok_or_else(|| ToolError::invalid("The project has no folder yet. Give `folder`."))?;
    let folder = reaper.guard().folder(folder)?;
    if !folder.is_dir() {
        return Err(ToolError::not_found(format!("There is no folder {}.", folder.display())));
    }
    let missing = missing_media(reaper).await?;
    let files: Vec<_> = missing.keys().cloned().collect();
    let mut found = blocking(move || if files.is_empty() { Ok(Vec::new()) } else { search(&folder, &files) }).await?;
    for Replacement { missing: wanted, path } in replacements.unwrap_or_default() {
        let is_meant = |file: &Path| names_from_end(file).starts_with(&names_from_end(wanted.as_ref()));
        let mut meant = missing.keys().zip(&mut found).filter(|(file, _)| is_meant(file));
        match (meant.next(), meant.next()) {
            (Some((_, found)), None) => *found = vec![path.to_path_buf()],
            _ => {
                return Err(ToolError::not_found(format!(
                    "\"{wanted:.200}\" is not one missing file. Give it as audit_project does."
                )));
            }
        }
    }
    let (mut relinked, mut left, mut by_item) =
        (Vec::new(), Vec::new(), std::collections::BTreeMap::<_, Vec<_>>::new());
    for ((file, players), candidates) in missing.into_iter().zip(found) {
        let [path] = &candidates[..] else {
            left.push(json!({ "file": file, "candidates": candidates }));
            continue;
        };
        let path = reaper.guard().input(path, media_kind(path))?;
        relinked.push(json!({ "file": file, "path": path, "takes": players.len() }));
        players
            .into_iter()
            .for_each(|(item, take)| by_item.entry(item.index()).or_default().push((item, take, path.clone())));
    }
    try_join_all(by_item.into_values().map(relink)).await?;
    Ok(json!({ "relinked": relinked, "still_missing": left }))
}
