//! `--save`: every project that the steps changed reaches its file, or is named as not saved.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use reaper_api::{BackendKind, Backends, OpenProject, Reaper, Unbatched};
use saaga_core::{Hooks, Object, Registry};
use serde_json::Value;

/// What `--save` calls, and so must be on offer.
pub(super) const TOOLS: [&str; 2] = [SAVE, SELECT];
const SAVE: &str = "save_project";
const SELECT: &str = "select_project_instance";

/// Follows a run, to tell its changes from those that the user has left unsaved in other tabs of REAPER.
pub(super) struct Saver<'a> {
    registry: &'a Registry,
    /// The files of REAPER's tabs that had unsaved changes before the run, and that it has not had in front.
    users_own: HashSet<Option<PathBuf>>,
}

impl<'a> Saver<'a> {
    pub(super) async fn start(registry: &'a Registry) -> Result<Self> {
        let tabs = registry.services().get::<Backends>()?.status(BackendKind::Live).await.projects;
        let users_own = tabs.into_iter().filter(|tab| tab.unsaved).map(|tab| tab.filename).collect();
        Ok(Self { registry, users_own })
    }

    /// Comes before each step, and notes the tab that it is about to change.
    pub(super) async fn before(&mut self, tool: &str) -> Result<()> {
        let Ok(spec) = self.registry.find(tool).map(|tool| tool.spec) else { return Ok(()) };
        let only_changes_tabs = spec.on_request && spec.uses::<Unbatched>();
        let may_edit = spec.uses::<Reaper>() && spec.access != saaga_core::Access::Read && !only_changes_tabs;
        if may_edit && !self.users_own.is_empty() {
            let tabs = self.registry.services().get::<Backends>()?.status(BackendKind::Live).await.projects;
            for tab in tabs.into_iter().filter(|tab| tab.active) {
                self.users_own.remove(&tab.filename);
            }
        }
        Ok(())
    }

    /// Saves, reports on standard error, and says whether all went well.
    pub(super) async fn save_all(&self) -> Result<bool> {
        let backends = self.registry.services().get::<Backends>()?;
        let tabs = match backends.chosen() {
            Some(kind) => backends.status(kind).await.projects,
            None => Vec::new(),
        };
        let is_users = |tab: &OpenProject| {
            backends.chosen() == Some(BackendKind::Live) && tab.unsaved && self.users_own.contains(&tab.filename)
        };
        let behind: Vec<_> = tabs.iter().enumerate().filter(|(_, tab)| tab.unsaved && !tab.active).collect();
        let active = tabs.iter().enumerate().find(|(_, tab)| tab.active);
        // The tab in front is saved even without changes, unless it has no file and other tabs had the work.
        let is_idle = |tab: &OpenProject| !tab.unsaved && tab.filename.is_none() && !behind.is_empty();
        let mut is_all_saved =
            active.is_some_and(|(_, tab)| is_idle(tab)) || self.save_active(active.map(|(_, tab)| tab)).await;
        let mut has_moved = false;
        for (index, tab) in behind {
            if is_users(tab) {
                eprintln!("Left as it is: {} has unsaved changes from before this run.", name(tab));
                continue;
            }
            has_moved = true;
            is_all_saved &= self.select(index, tab).await && self.save_active(Some(tab)).await;
        }
        if let Some((index, tab)) = active.filter(|_| has_moved) {
            is_all_saved &= self.select(index, tab).await;
        }
        Ok(is_all_saved)
    }

    async fn save_active(&self, tab: Option<&OpenProject>) -> bool {
        let saved = self.registry.dispatch(SAVE, Object::new(), Hooks::default()).await;
        match &saved {
            Ok(saved) => eprintln!("Saved: {}", saved.clone().into_value()),
            Err(failure) => {
                let name = tab.map_or_else(|| "the project".to_owned(), name);
                eprintln!("Not saved: {name}: {}", Value::from(failure.object.clone()));
            }
        }
        saved.is_ok()
    }

    async fn select(&self, index: usize, tab: &OpenProject) -> bool {
        let arguments = Object::from_iter([("project_index".to_owned(), index.into())]);
        let selected = self.registry.dispatch(SELECT, arguments, Hooks::default()).await;
        selected.inspect_err(|failure| eprintln!("Could not turn to {}: {}", name(tab), failure.error)).is_ok()
    }
}

fn name(tab: &OpenProject) -> String {
    tab.filename.as_ref().map_or_else(|| "a project without a file".to_owned(), |file| file.display().to_string())
}
