//! Reading and writing the user's files safely.

mod atomic;
mod backups;
mod guard;
mod names;

pub use atomic::{StagedFile, write_atomically};
pub use backups::{Backups, Retention, create_private_folder};
pub use guard::{FileKind, PathGuard};
pub use names::{file_name_from, free_path};
