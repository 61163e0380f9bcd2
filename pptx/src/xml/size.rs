//! How large a part may be. Reading and writing count alike, so whatever is saved can be read again.

use std::ops::{AddAssign, SubAssign};

use saaga_core::{Result, ToolError};

use super::{Element, Node};

/// The most bytes of XML in one part.
pub(crate) const MAX_BYTES: usize = 32 << 20;
const MAX_NODES: usize = 2_000_000;
const MAX_DEPTH: usize = 200;
const MAX_ATTRIBUTES: usize = 256;

/// An amount of markup.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    /// Elements, attributes and texts.
    pub(crate) nodes: usize,
    /// Written out, it has at least so many.
    pub(crate) bytes: usize,
}

pub(super) fn past_limit(limit: usize, what: &str) -> ToolError {
    ToolError::limit(format!("The XML has more than the limit of {limit} {what}"))
}

/// Refuses an element that lies too deep or has too many attributes.
pub(super) fn check_element(depth: usize, attributes: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(past_limit(MAX_DEPTH, "levels of nesting"));
    }
    if attributes > MAX_ATTRIBUTES {
        return Err(past_limit(MAX_ATTRIBUTES, "attributes on one element"));
    }
    Ok(())
}

impl Size {
    pub(crate) fn of(element: &Element) -> Self {
        let mut size = Self { nodes: 1 + element.attributes.len(), bytes: 0 };
        for (_, value) in &element.attributes {
            size.bytes += value.len();
        }
        for node in &element.nodes {
            size += match node {
                Node::Element(child) => Self::of(child),
                Node::Text(text) | Node::Verbatim(text) => Self { nodes: 1, bytes: text.len() },
            };
        }
        size
    }

    pub(crate) fn times(self, count: usize) -> Self {
        Self { nodes: self.nodes.saturating_mul(count), bytes: self.bytes.saturating_mul(count) }
    }

    /// About the bytes that it takes as a tree.
    pub(crate) fn memory(self) -> usize {
        self.nodes * size_of::<Node>() + self.bytes
    }

    /// Refuses what no part may hold.
    pub(super) fn check(self) -> Result<()> {
        if self.nodes > MAX_NODES {
            return Err(past_limit(MAX_NODES, "nodes"));
        }
        if self.bytes > MAX_BYTES {
            return Err(past_limit(MAX_BYTES >> 20, "MiB"));
        }
        Ok(())
    }

    /// Refuses markup that is about to be made, and that could not be saved.
    pub(crate) fn check_room(self) -> Result<()> {
        self.check().map_err(unreadable_edit)
    }
}

/// Says of a limit that an edit would pass it.
pub(crate) fn unreadable_edit(limit: ToolError) -> ToolError {
    ToolError::limit(format!(
        "After this edit the deck could not be read again. {}. Put less on one slide, or split the deck.",
        limit.message().trim_end_matches('.')
    ))
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

impl SubAssign for Size {
    fn sub_assign(&mut self, other: Self) {
        self.nodes = self.nodes.saturating_sub(other.nodes);
        self.bytes = self.bytes.saturating_sub(other.bytes);
    }
}
