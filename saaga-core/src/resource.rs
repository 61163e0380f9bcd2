//! MCP resources, which a tool crate submits as it does tools.

use serde_json::Value;

use crate::{Object, Result, ToolError};

/// A resource: an address for the result of a tool that only reads.
///
/// Reading it calls the tool, so the filters, the path guard, the order and the log all apply.
/// Submit one with `inventory::submit! { ResourceSpec { … } }`.
#[derive(Debug)]
pub struct ResourceSpec {
    /// The address, or its start if there is a `parameter`.
    pub uri: &'static str,
    /// The tool's parameter that receives the rest of the address.
    pub parameter: Option<&'static str>,
    /// A short name for a host's menu.
    pub name: &'static str,
    /// What the resource holds.
    pub description: &'static str,
    /// The tool that reads it.
    pub tool: &'static str,
    /// Makes the resource's JSON from the address and the tool's result.
    pub content: fn(uri: &str, result: Value) -> Value,
}

inventory::collect!(ResourceSpec);

impl ResourceSpec {
    /// The resources of every linked crate, by name.
    pub fn linked() -> Vec<&'static Self> {
        let mut resources: Vec<_> = inventory::iter::<Self>().collect();
        resources.sort_by_key(|resource| resource.name);
        resources
    }

    /// The RFC 6570 template of the address, if it has a parameter.
    pub fn template(&self) -> Option<String> {
        self.parameter.map(|parameter| format!("{}{{+{parameter}}}", self.uri))
    }

    /// The tool's arguments for an address, or `None` if the address is not of this resource.
    pub fn arguments(&self, uri: &str) -> Option<Result<Object>> {
        let rest = uri.strip_prefix(self.uri)?;
        let Some(parameter) = self.parameter else {
            return rest.is_empty().then(|| Ok(Object::new()));
        };
        Some(match percent_encoding::percent_decode_str(rest).decode_utf8() {
            Ok(value) => Ok(Object::from_iter([(parameter.to_owned(), value.into())])),
            Err(_) => Err(ToolError::invalid(format!("The escapes in {uri} are not UTF-8. Write a % sign as %25."))),
        })
    }
}
