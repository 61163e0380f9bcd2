//! The framework, driven through tools declared as a tool crate would declare them.

#![expect(clippy::disallowed_methods, reason = "a test makes its own files")]
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod arguments;
mod capacity;
mod files;
mod order;
mod replies;
mod writing;

const CATEGORY: &str = "Testing";
