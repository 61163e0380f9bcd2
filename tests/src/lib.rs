//! Support for tests that drive the real `saaga` binary.
//!
//! Cargo builds a package's binary only when that package is selected, so run them with
//! `cargo test -p saaga -p reaper-standin -p saaga-tests`, or with `--workspace`.
//!
//! ```ignore
//! let sandbox = Sandbox::new();
//! let mut saaga = sandbox.serve(&[]);
//! saaga.ok("insert_track", json!({"index": 0}));
//! assert_eq!(saaga.ok("get_track_count", json!({}))["count"], 1);
//! ```

#![expect(clippy::disallowed_methods, reason = "a test makes its own files")]
#![expect(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod client;
mod places;
mod sandbox;
mod standin;

pub use client::{Client, Reply, names};
pub use places::{binary, repository, shared};
pub use sandbox::{Finished, Sandbox};
pub use standin::{Standin, wait_until};
