//! MCP prompts, which a tool crate submits as it does tools.

use serde_json::Value;

use crate::{Object, Result, ToolError};

/// A request that a person can pick from the host's menu. Submit one with `inventory::submit! { PromptSpec { … } }`.
#[derive(Debug)]
pub struct PromptSpec {
    /// Its name in the menu.
    pub name: &'static str,
    /// What the job is.
    pub description: &'static str,
    /// The name and description of each thing that the person must fill in.
    pub arguments: &'static [(&'static str, &'static str)],
    /// How to do the job, addressed to the agent. Tools are named in backticks.
    pub text: &'static str,
}

inventory::collect!(PromptSpec);

impl PromptSpec {
    /// The prompts of every linked crate, by name.
    pub fn linked() -> Vec<&'static Self> {
        let mut prompts: Vec<_> = inventory::iter::<Self>().collect();
        prompts.sort_by_key(|prompt| prompt.name);
        prompts
    }

    /// The tools that the text names. A prompt is offered only if they all are.
    pub fn tools(&self) -> impl Iterator<Item = &'static str> {
        self.text.split('`').skip(1).step_by(2)
    }

    /// The text, followed by one line for each argument.
    pub fn render(&self, given: &Object) -> Result<String> {
        if let Some(unknown) = given.keys().find(|key| self.arguments.iter().all(|(name, _)| name != key)) {
            let names: Vec<_> = self.arguments.iter().map(|&(name, _)| name).collect();
            return Err(ToolError::invalid(format!("{} takes {}, not {unknown}.", self.name, names.join(", "))));
        }
        let mut lines = vec![self.text.to_owned(), String::new()];
        for (name, description) in self.arguments {
            let Some(value) = given.get(*name).and_then(Value::as_str) else {
                return Err(ToolError::invalid(format!("{} needs {name} as text: {description}", self.name)));
            };
            lines.push(format!("{name}: {value}"));
        }
        Ok(lines.join("\n"))
    }
}
