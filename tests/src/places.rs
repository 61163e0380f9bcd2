//! Where the binaries, the checkout and the reference material are.

use std::env;
use std::path::{Path, PathBuf};

/// A binary of this workspace, built in the same profile as the running test.
pub fn binary(name: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    let profile = test.parent().and_then(Path::parent).unwrap();
    let path = profile.join(name).with_extension(env::consts::EXE_EXTENSION);
    assert!(path.is_file(), "{} is not built: select its package too, or test with --workspace", path.display());
    path
}

/// A path in the checkout.
pub fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A path in the reference material beside the checkout. Tests that use it are `#[ignore]`d.
pub fn shared(relative: &str) -> PathBuf {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let path = checkout.with_file_name("shared").join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
