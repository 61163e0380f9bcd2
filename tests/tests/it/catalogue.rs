//! The list of tools is one that every host accepts.

use saaga_tests::Sandbox;
use serde_json::Value;

/// Where hosts cut a description or the instructions.
const MAX_TEXT_BYTES: usize = 2048;
/// Where one host drops a tool.
const MAX_TOOL_BYTES: usize = 16_384;

const SAFE_KEYWORDS: &str = "type description default properties required additionalProperties items enum \
    minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems minLength maxLength pattern";

fn check_schema(schema: &Value, place: &str) {
    for keyword in schema.as_object().unwrap_or_else(|| panic!("{place} is {schema}")).keys() {
        assert!(SAFE_KEYWORDS.split_whitespace().any(|safe| safe == keyword), "{place} uses {keyword}");
    }
    let kind = schema["type"].as_str().unwrap_or_else(|| panic!("{place} has no single type"));
    if kind == "array" {
        check_schema(&schema["items"], &format!("{place}[]"));
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert!(
            property["description"].as_str().is_some_and(|text| !text.is_empty()),
            "{place}.{name} is not described"
        );
        check_schema(property, &format!("{place}.{name}"));
    }
}

#[test]
fn every_tool_is_described_in_the_safe_subset() {
    let sandbox = Sandbox::new();
    for tool in [sandbox.serve(&[]).tools(), sandbox.serve(&["--compact"]).tools()].concat() {
        let name = tool["name"].as_str().unwrap();
        let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        assert!(is_plain && name.len() <= 48, "{name}");
        assert!((10..=MAX_TEXT_BYTES).contains(&tool["description"].as_str().unwrap().len()), "{name}");
        assert!(tool.to_string().len() <= MAX_TOOL_BYTES, "{name}");
        assert!(tool["inputSchema"]["properties"].is_object(), "{name}");
        assert!(tool.get("outputSchema").is_none(), "{name}");
        check_schema(&tool["inputSchema"], name);
    }
}

#[test]
fn the_list_is_sorted_and_fits_the_largest_cap() {
    let tools = Sandbox::new().serve(&[]).tools();
    assert!(tools.len() <= 256, "{} tools", tools.len());
    assert!(tools.is_sorted_by(|a, b| a["name"].as_str() < b["name"].as_str()));
}
