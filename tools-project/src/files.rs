//! Making, opening, saving and closing projects.

use reaper_api::{Placement, ProjectIndex, Reaper, Unbatched};
use saaga_core::{FilePath, Result, Settings, ToolError, tool};
use serde_json::{Value, json};

use crate::tabs::describe;

/// Start an empty, unsaved project.
#[tool(write)]
async fn new_project(
    reaper: &Reaper,
    settings: &Settings,
    _: &Unbatched,
    /// Keep the active project open, and add a tab.
    #[default(false)]
    in_new_tab: bool,
    /// Allow it to replace an active project that has unsaved changes.
    #[default(false)]
    discard_changes: bool,
) -> Result<Value> {
    reaper.new_project(Placement { in_new_tab, discard_changes }, settings).await?;
    describe(reaper.project()).await
}

/// Open a .rpp project, or a recovery file that get_reaper_status names, and make it the active one.
#[tool(write)]
async fn open_project(
    reaper: &Reaper,
    _: &Unbatched,
    /// The file's path.
    filename: FilePath,
    /// Keep the active project open, and add a tab.
    #[default(false)]
    in_new_tab: bool,
    /// Allow it to replace an active project that has unsaved changes.
    #[default(false)]
    discard_changes: bool,
) -> Result<Value> {
    reaper.open(filename.as_ref(), Placement { in_new_tab, discard_changes }).await?;
    describe(reaper.project()).await
}

/// Save the project. Nothing else writes its file. A file is backed up before it is first replaced, and the reply
/// says where.
#[tool(write)]
async fn save_project(
    reaper: &Reaper,
    _: &Unbatched,
    /// Project tab; 0 is the active one.
    #[default(0)]
    project_index: ProjectIndex,
    /// Insist on a new name. No dialog opens, so this needs `filename`.
    #[default(false)]
    force_save_as: bool,
    /// Save as this .rpp file, which becomes the project's. Its media stay where they are, and are still found.
    filename: Option<FilePath>,
) -> Result<Value> {
    if force_save_as && filename.is_none() {
        return Err(ToolError::invalid("`force_save_as` needs `filename`, as no dialog can ask for it."));
    }
    let saved = reaper.project_at(project_index).await?.save(filename.as_ref().map(AsRef::as_ref)).await?;
    Ok(json!({ "filename": saved.filename, "backup": saved.backup }))
}

/// Close the active project tab. It answers with the tab that is then active.
#[tool(destructive)]
async fn close_project(
    reaper: &Reaper,
    settings: &Settings,
    _: &Unbatched,
    /// true refuses to close a project with unsaved changes; false gives them up. No dialog opens.
    #[default(true)]
    save_prompt: bool,
) -> Result<Value> {
    if save_prompt && reaper.project().is_unsaved().await? {
        return Err(ToolError::conflict(
            "The project has unsaved changes. Call save_project first, or set save_prompt to false to lose them.",
        ));
    }
    reaper.close_active_tab(settings).await?;
    describe(reaper.project()).await
}

/// Mark a project as having unsaved changes.
#[tool(write)]
async fn mark_project_dirty(
    reaper: &Reaper,
    /// Project tab; 0 is the active one.
    #[default(0)]
    project_index: ProjectIndex,
) -> Result<Value> {
    let project = reaper.project_at(project_index).await?;
    project.mark_unsaved().await?;
    describe(project).await
}
