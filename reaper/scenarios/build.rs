//! Embeds every file of `data/`, so that a new group of scenarios needs no registration.

#![expect(clippy::disallowed_methods, reason = "a build script writes into the target folder")]

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let mut entries = Vec::new();
    for entry in fs::read_dir("data")? {
        if let Some(group) = entry?.file_name().to_str().and_then(|name| name.strip_suffix(".json")) {
            entries.push(format!(
                r#"({group:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/{group}.json")))"#
            ));
        }
    }
    entries.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("groups.rs"), format!("&[{}]", entries.join(",\n")))?;
    Ok(())
}
