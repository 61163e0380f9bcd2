//! The Lua script, with its allow-list filled in from the signature table.

use std::sync::LazyLock;

use uuid::Uuid;

const TEMPLATE: &str = include_str!("../lua/bridge.lua");

pub(crate) struct Script {
    pub(crate) text: String,
    /// A digest of the text, so that no change to the script or the table can go unnoticed.
    pub(crate) version: String,
}

pub(crate) static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let mut rows: Vec<String> = reaper_api::reascript::functions()
        .map(|function| {
            let types: Vec<String> = function.parameters.iter().map(|kind| format!("{:?}", kind.name)).collect();
            format!("  {} = {{{}}},", function.name, types.join(", "))
        })
        .collect();
    rows.sort();
    let text = TEMPLATE.replace("\r\n", "\n").replace("-- @ALLOWED@", &rows.join("\n"));
    let (digest, ..) = Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes()).as_fields();
    let version = format!("{digest:08x}");
    Script { text: text.replace("@VERSION@", &version), version }
});
