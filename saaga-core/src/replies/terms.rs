//! What a call asked for, noted before its arguments go to the tool.

use serde_json::Value;

use super::fit::{MAX_REPLY_BYTES, MAX_WHOLE_BYTES};
use crate::{Access, Object, Tool};

/// How the reply to one call may be cut, and how its caller can ask for the rest.
#[derive(Debug, Default)]
pub struct Terms {
    pub(super) tool: &'static str,
    pub(super) has_limit: bool,
    /// The caller asked for more, or the tool's contract is to give all.
    pub(super) is_whole: bool,
    /// The call changes nothing.
    pub(super) can_repeat: bool,
    pub(super) is_parallel: bool,
    /// The `offset` of the call, or of each item of a parallel one. Empty unless the tool takes a `Page`.
    pub(super) offsets: Vec<usize>,
}

impl Terms {
    /// The terms of a call. With `gives_all` its result is not cut, unless it is a dry run.
    pub fn of(tool: &Tool, arguments: &Object, gives_all: bool) -> Self {
        let Ok(signature) = tool.signature() else { return Self::default() };
        let spec = tool.spec;
        let parallel_items = if spec.parallel { tool.parallel_items(arguments.clone()).ok() } else { None };
        let items: Vec<_> = match &parallel_items {
            Some(items) => items.iter().map(|item| item.as_ref().ok()).collect(),
            None => vec![Some(arguments)],
        };
        let given = |item: Option<&Object>, name| signature.given(item?, name);
        let is_dry_run = items.iter().all(|item| given(*item, "dry_run") == Some(true.into()));
        let can_repeat = spec.access == Access::Read || is_dry_run;
        let mut offsets = Vec::new();
        // A tool that writes only on request gives a page when it has not been asked to.
        if (can_repeat || spec.on_request) && signature.has("offset") && signature.has("limit") {
            for item in &items {
                offsets.push(given(*item, "offset").and_then(|offset| offset.as_u64()).unwrap_or(0) as usize);
            }
        }
        let has_limit = items.into_iter().flatten().any(gives_limit);
        let is_whole = has_limit || (gives_all && !is_dry_run);
        Self { tool: spec.name, has_limit, is_whole, can_repeat, is_parallel: spec.parallel, offsets }
    }

    pub(super) fn max_bytes(&self) -> usize {
        if self.is_whole { MAX_WHOLE_BYTES } else { MAX_REPLY_BYTES }
    }
}

/// Whether the arguments have a `limit`, or those of one of the calls that they list.
fn gives_limit(arguments: &Object) -> bool {
    let has_limit = |arguments: &Object| arguments.get("limit").is_some_and(|limit| !limit.is_null());
    let steps = arguments.values().filter_map(Value::as_array).flatten();
    has_limit(arguments) || steps.filter_map(|step| step.get("arguments")?.as_object()).any(has_limit)
}
