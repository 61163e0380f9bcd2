//! The one model of a project: what is routed where, what is heard and which files are in use.
//!
//! It is worked out from the project's blocks, and touches no file. A running REAPER gives those blocks as state chunks.

mod bounce;
mod files;
mod hearing;
mod items;
mod level;
mod link;
mod plugin;
mod routing;
mod track;

pub use bounce::Handover;
pub use files::{FileRole, FileUse, file_uses, files_used_by, rewrite_files, stored_files};
pub use hearing::{Carried, Listening};
pub use items::{Content, Cover, HeardItem, Lanes, Timeline};
pub use level::{Automation, Level};
pub use link::{ChannelMap, Channels, Link, MAX_CHANNELS, SendControls, Tap};
pub use plugin::{Nature, Plugin, plugins};
pub use routing::Model;
pub use track::{Settings, Track};
