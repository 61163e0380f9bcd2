//! Names every `tools-*` dependency in the binary's source.
//!
//! Tools register themselves, so no code refers to their crates, and the linker would drop them without a word.

#![expect(clippy::disallowed_methods, reason = "a build script writes into the target folder")]

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=Cargo.toml");
    let imports: String = fs::read_to_string("Cargo.toml")?
        .lines()
        .filter_map(|line| line.trim_start().split([' ', '.', '=']).next()?.strip_prefix("tools-"))
        .map(|toolset| format!("use tools_{} as _;\n", toolset.replace('-', "_")))
        .collect();
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&folder).join("tool_crates.rs"), imports)
}
