//! How large a package may be. Opening and saving count alike, so whatever is saved can be opened again.

use saaga_core::{Result, ToolError};

use super::part_name;
use crate::xml::unreadable_edit;

const MAX_ENTRIES: usize = 100_000;
const MAX_BYTES: u64 = 4 << 30;
const MAX_XML_BYTES: u64 = 512 << 20;
/// Relationships stay in memory once they are read.
const MAX_LINK_BYTES: u64 = 64 << 20;

/// The entries of a zip, unpacked.
#[derive(Default)]
pub(super) struct Totals {
    entries: usize,
    bytes: u64,
    xml_bytes: u64,
    link_bytes: u64,
}

fn past(limit: String) -> Result<()> {
    Err(ToolError::limit(format!("The deck unpacks past the limit of {limit}")))
}

impl Totals {
    /// Counts an entry, and refuses the one that passes a limit.
    pub(super) fn add(&mut self, name: &str, size: u64) -> Result<()> {
        let extension = part_name::extension(name);
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(size);
        if extension == "xml" || extension == "rels" {
            self.xml_bytes = self.xml_bytes.saturating_add(size);
        }
        if extension == "rels" {
            self.link_bytes = self.link_bytes.saturating_add(size);
        }
        self.check()
    }

    fn check(&self) -> Result<()> {
        if self.entries > MAX_ENTRIES {
            past(format!("{MAX_ENTRIES} zip entries"))
        } else if self.bytes > MAX_BYTES {
            past(format!("{} GiB", MAX_BYTES >> 30))
        } else if self.xml_bytes > MAX_XML_BYTES {
            past(format!("{} MiB of XML", MAX_XML_BYTES >> 20))
        } else if self.link_bytes > MAX_LINK_BYTES {
            past(format!("{} MiB of relationships", MAX_LINK_BYTES >> 20))
        } else {
            Ok(())
        }
    }
}

/// Stops an edit before it fills the disk with more than could be saved.
pub(super) fn check_new_bytes(bytes: u64) -> Result<()> {
    Totals { bytes, ..Totals::default() }.check().map_err(unreadable_edit)
}
