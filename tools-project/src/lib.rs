//! Project Management, and Core API & Utilities: tabs and files, settings, tempo, undo, and REAPER itself.

mod actions;
mod batch;
mod conversions;
mod files;
mod history;
mod inspect;
mod program;
mod settings;
mod status;
mod tabs;
mod tempo;

const CATEGORY: &str = "Project Management";
const UTILITIES: &str = "Core API & Utilities";
