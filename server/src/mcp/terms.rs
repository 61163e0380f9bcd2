//! Which calls get their whole result, however long.

use saaga_core::{Object, Registry, Terms};
use serde_json::Value;

/// The tools of the two Python servers that saaga replaces. Their callers expect all of a result.
const GIVE_ALL: &str = include_str!("give_all.txt");

/// The terms of a call, which for `call_tool` are those of the call that it passes on.
pub(super) fn of_call(registry: &Registry, name: &str, arguments: &Object) -> Terms {
    let Ok(tool) = registry.find(name) else { return Terms::default() };
    if name != "call_tool" {
        let terms = Terms::of(tool, arguments, GIVE_ALL.lines().any(|listed| listed == name));
        return match arguments.get("calls") {
            Some(steps) if name == "batch" => terms.with_steps(registry, steps),
            _ => terms,
        };
    }
    let name = arguments.get("name").and_then(Value::as_str).unwrap_or_default();
    match arguments.get("arguments") {
        Some(Value::Object(inner)) => of_call(registry, name, inner),
        Some(Value::String(spelled)) => of_call(registry, name, &serde_json::from_str(spelled).unwrap_or_default()),
        _ => of_call(registry, name, &Object::new()),
    }
}
