//! Project tabs and their files, undo, and actions.

use crate::ReaProject;
use crate::signature::reascript;

reascript! {
    /// The functions about whole projects.
    trait Projects {
        Read fn EnumProjects(index: i64) -> (Option<ReaProject>, String);
        Read fn IsProjectDirty(project: ReaProject) -> i64;
        Control fn MarkProjectDirty(project: ReaProject);
        Control fn SelectProjectInstance(project: ReaProject);
        Slow fn Main_openProject(name: String);
        Slow fn Main_SaveProjectEx(project: ReaProject, filename: String, options: i64);
        Read fn Undo_CanUndo2(project: ReaProject) -> Option<String>;
        Read fn Undo_CanRedo2(project: ReaProject) -> Option<String>;
        Control fn Undo_DoUndo2(project: ReaProject) -> i64;
        Control fn Undo_DoRedo2(project: ReaProject) -> i64;
        Edit fn Main_OnCommand(command: i64, flag: i64);
    }
}
