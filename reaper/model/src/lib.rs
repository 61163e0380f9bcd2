//! The one model of a project: what is routed where, what is heard and which files are in use.
//!
//! It is worked out from the project's blocks, and touches no file. A running REAPER gives those blocks as state chunks.

mod files;

pub use files::{FileRole, FileUse, file_uses, files_used_by, rewrite_files, stored_files};
