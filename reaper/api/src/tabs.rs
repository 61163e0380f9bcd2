//! Project tabs: opening, saving and closing them without a dialog, and their undo history.

use std::path::{Path, PathBuf};

use futures::future::try_join_all;
use futures::try_join;
use saaga_core::{FileKind, PathGuard, Result, Settings, ToolError, blocking, write_atomically};

use crate::{
    Action, BackendKind, OpenProject, PROJECT_FILE, Project, RECOVERY_FILE, ReaProject, Reaper, out_of_range,
    read_project,
};

/// Before a path, makes `Main_openProject` replace unsaved work without asking.
pub const NO_PROMPT: &str = "noprompt:";
/// The option of `Main_SaveProjectEx` that makes the file the project's own.
pub const ADOPT_FILENAME: i64 = 8;

/// Tabs are asked for this many at a time, as no function counts them.
const TABS_A_TRIP: i64 = 8;

/// Where a project that is being opened or made goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Beside the open projects, and not in place of the active one.
    pub in_new_tab: bool,
    /// Whether it may replace unsaved changes.
    pub discard_changes: bool,
}

/// The result of a save.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The file that was written.
    pub filename: PathBuf,
    /// Where its old content was copied first.
    pub backup: Option<PathBuf>,
}

fn same_file(left: &Path, right: &Path) -> bool {
    left == right || PathGuard::resolve(left).is_ok_and(|left| left == right)
}

impl Reaper {
    /// Every tab in order, with what it holds.
    pub async fn tabs(&self) -> Result<Vec<(Project<'_>, OpenProject)>> {
        let active = self.EnumProjects(-1);
        let mut found = Vec::new();
        for first in (0..).step_by(TABS_A_TRIP as usize) {
            let batch = try_join_all((first..first + TABS_A_TRIP).map(|index| self.EnumProjects(index))).await?;
            found.extend(batch.into_iter().map_while(|(pointer, filename)| Some((pointer?, filename))));
            if (found.len() as i64) < first + TABS_A_TRIP {
                break;
            }
        }
        let (active, _) = active.await?;
        let describe = async |(pointer, filename): (ReaProject, String)| {
            let project = Project { reaper: self, pointer };
            let filename = (!filename.is_empty()).then(|| filename.into());
            Ok((
                project,
                OpenProject { filename, unsaved: project.is_unsaved().await?, active: Some(pointer) == active },
            ))
        };
        try_join_all(found.into_iter().map(describe)).await
    }

    /// The tab at `index`, counted from 0.
    pub async fn tab(&self, index: i64) -> Result<Project<'_>> {
        match self.EnumProjects(index).await?.0 {
            Some(pointer) => Ok(Project { reaper: self, pointer }),
            None => Err(out_of_range("project tab", index, "REAPER", self.tabs().await?.len() as i64)),
        }
    }

    /// Opens a project file or a recovery file, and makes it the active tab.
    pub async fn open(&self, filename: &Path, placement: Placement) -> Result<()> {
        let recovers = RECOVERY_FILE.matches(filename);
        let path = self.guard.input(filename, if recovers { &RECOVERY_FILE } else { &PROJECT_FILE })?;
        let (kind, _) = self.begun(true).await?;
        let tabs = self.tabs().await?;
        let holds_it = |tab: &OpenProject| tab.filename.as_deref().is_some_and(|open| same_file(open, &path));
        if let Some(index) = tabs.iter().position(|(_, tab)| holds_it(tab) && (placement.in_new_tab || !tab.active)) {
            let path = path.display();
            return Err(ToolError::conflict(format!("{path} is open in tab {index}. Use select_project_instance.")));
        }
        self.check_replaceable(placement).await?;
        if kind == BackendKind::Live && recovers {
            return Err(ToolError::unsupported("Only the embedded engine opens recovery files. Use select_backend."));
        }
        // REAPER meets a damaged file with a dialog, and a new tab must not be left behind.
        if !recovers && (kind == BackendKind::Live || placement.in_new_tab) {
            let path = path.clone();
            blocking(move || read_project(&path).map(drop)).await?;
        }
        if placement.in_new_tab {
            self.run(Action::NEW_TAB).await?;
        }
        self.Main_openProject(format!("{NO_PROMPT}{}", path.display())).await?;
        if !recovers && !self.project().filename().await?.is_some_and(|open| same_file(&open, &path)) {
            return Err(ToolError::file(format!("REAPER did not open {}. See its window for why.", path.display())));
        }
        Ok(())
    }

    /// Makes an empty project the active tab.
    pub async fn new_project(&self, placement: Placement, settings: &Settings) -> Result<()> {
        self.begun(true).await?;
        self.check_replaceable(placement).await?;
        let (replaced, _) = self.EnumProjects(-1).await?;
        self.run(Action::NEW_TAB).await?;
        // REAPER's own "new project" may ask about saving, so the old tab is closed instead.
        if let (false, Some(replaced), (Some(new), _)) = (placement.in_new_tab, replaced, self.EnumProjects(-1).await?)
        {
            self.SelectProjectInstance(replaced).await?;
            self.close_active_tab(settings).await?;
            self.SelectProjectInstance(new).await?;
        }
        Ok(())
    }

    /// Closes the active tab, and gives up whatever it has not saved.
    pub async fn close_active_tab(&self, settings: &Settings) -> Result<()> {
        if self.project().is_unsaved().await? {
            // Only opening a file drops changes without a dialog, so an empty project takes their place first.
            let empty = settings.data_dir.join("empty.rpp");
            let command = format!("{NO_PROMPT}{}", empty.display());
            blocking(move || write_atomically(&empty, &reaper_rpp::project::new(0).to_bytes())).await?;
            self.Main_openProject(command).await?;
        }
        self.run(Action::CLOSE_TAB).await
    }

    async fn check_replaceable(&self, placement: Placement) -> Result<()> {
        if !placement.in_new_tab && !placement.discard_changes && self.project().is_unsaved().await? {
            return Err(ToolError::conflict(
                "The active project has unsaved changes. Call save_project first, or set in_new_tab to keep it open, \
                 or set discard_changes to lose them.",
            ));
        }
        Ok(())
    }
}

/// What a save may be called: never one of REAPER's backups.
const SAVED_PROJECT: FileKind = FileKind { extensions: &["rpp"], ..PROJECT_FILE };

impl Project<'_> {
    /// Whether it has changes that its file lacks.
    pub async fn is_unsaved(self) -> Result<bool> {
        Ok(self.reaper.IsProjectDirty(self.pointer).await? != 0)
    }

    /// Makes it the active tab.
    pub async fn activate(self) -> Result<()> {
        self.reaper.SelectProjectInstance(self.pointer).await
    }

    /// Its index among the tabs, and what it holds.
    pub async fn tab(self) -> Result<(usize, OpenProject)> {
        let is_it = |(project, tab): &(Project<'_>, OpenProject)| match self.pointer {
            ReaProject::Active => tab.active,
            pointer => pointer == project.pointer,
        };
        let found = self.reaper.tabs().await?.into_iter().enumerate().find(|(_, tab)| is_it(tab));
        found.map(|(index, (_, tab))| (index, tab)).ok_or_else(|| ToolError::conflict("The project has been closed."))
    }

    /// Its file, unless it was never saved.
    pub async fn filename(self) -> Result<Option<PathBuf>> {
        if self.pointer != ReaProject::Active {
            return Ok(self.tab().await?.1.filename);
        }
        let (_, filename) = self.reaper.EnumProjects(-1).await?;
        Ok((!filename.is_empty()).then(|| filename.into()))
    }

    /// Saves it to its own file, or to `filename`, which becomes its file.
    pub async fn save(self, filename: Option<&Path>) -> Result<Saved> {
        let ((index, tab), tabs) = try_join!(self.tab(), self.reaper.tabs())?;
        let path = filename.or(tab.filename.as_deref()).ok_or_else(|| {
            ToolError::invalid("The project has never been saved. Give save_project a filename that ends in .rpp.")
        })?;
        let path = self.reaper.guard.output(path, &SAVED_PROJECT)?;
        let others = tabs.into_iter().enumerate().filter(|(other, _)| *other != index).map(|(_, (_, tab))| tab);
        self.check_not_open_elsewhere(&path, others.collect()).await?;
        let (backups, kept) = (self.reaper.backups.clone(), path.clone());
        let backup = blocking(move || {
            // REAPER meets a missing folder with a dialog.
            let folder = kept.parent().unwrap_or(&kept);
            std::fs::create_dir_all(folder).map_err(|error| ToolError::io("create", folder, error))?;
            backups.keep(&kept)
        });
        let backup = backup.await?;
        self.reaper.Main_SaveProjectEx(self.pointer, path.to_string_lossy(), ADOPT_FILENAME).await?;
        if self.is_unsaved().await? || !path.is_file() {
            return Err(ToolError::file(format!("REAPER did not save {}. See its window for why.", path.display())));
        }
        Ok(Saved { filename: path, backup })
    }

    async fn check_not_open_elsewhere(self, path: &Path, other_tabs: Vec<OpenProject>) -> Result<()> {
        let holds_it = |tabs: &[OpenProject]| {
            tabs.iter().filter_map(|tab| tab.filename.as_deref()).any(|open| same_file(open, path))
        };
        let embedded = self.reaper.kind().await? == BackendKind::Embedded;
        let place = if holds_it(&other_tabs) {
            "another tab"
        } else if embedded && holds_it(&self.reaper.backends.status(BackendKind::Live).await.projects) {
            "the running REAPER"
        } else {
            return Ok(());
        };
        let path = path.display();
        Err(ToolError::conflict(format!("{path} is open in {place}. Close it there, or save under another filename.")))
    }

    /// Takes back the newest step, and gives its name. `None` if there is none.
    pub async fn undo(self) -> Result<Option<String>> {
        let (label, done) = try_join!(self.reaper.Undo_CanUndo2(self.pointer), self.reaper.Undo_DoUndo2(self.pointer))?;
        Ok(label.filter(|_| done != 0))
    }

    /// Repeats the step that was last taken back, and gives its name. `None` if there is none.
    pub async fn redo(self) -> Result<Option<String>> {
        let (label, done) = try_join!(self.reaper.Undo_CanRedo2(self.pointer), self.reaper.Undo_DoRedo2(self.pointer))?;
        Ok(label.filter(|_| done != 0))
    }
}
