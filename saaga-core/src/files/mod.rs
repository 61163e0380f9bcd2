//! Reading and writing the user's files safely.

mod atomic;
mod backups;
mod guard;

pub use atomic::{StagedFile, write_atomically};
pub use backups::{Backups, Retention, create_private_folder};
pub use guard::{FileKind, PathGuard};
