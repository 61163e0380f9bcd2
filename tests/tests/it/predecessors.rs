//! The names, parameters and defaults that callers of the two Python servers already use.

use std::fs;

use saaga_tests::{Sandbox, shared};
use serde_json::{Value, json};

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)))
}

/// `1` and `1.0` are the same default.
fn same(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().is_some_and(|number| b.as_f64() == Some(number))
}

fn choices(schema: &Value) -> Option<&Vec<Value>> {
    schema.get("items").unwrap_or(schema)["enum"].as_array()
}

/// Each way in which a call that suited `theirs` would not suit `ours`.
fn differences(theirs: &Value, ours: &Value) -> Vec<String> {
    let schema = &ours["input_schema"];
    let parameters = theirs["params"].as_array().unwrap();
    let mut found = Vec::new();
    if theirs.get("category").is_some_and(|category| *category != ours["category"]) {
        found.push(format!("is in {}, not {}", ours["category"], theirs["category"]));
    }
    for expected in parameters {
        let name = expected["name"].as_str().unwrap();
        let actual = &schema["properties"][name];
        let kind = match (expected["type"].as_str().unwrap().split_once(" of "), actual["items"]["type"].as_str()) {
            (Some(_), Some(item)) => json!(format!("array of {item}")),
            _ => actual["type"].clone(),
        };
        let keeps_choices = choices(expected)
            .is_none_or(|theirs| choices(actual).is_some_and(|ours| theirs.iter().all(|choice| ours.contains(choice))));
        if kind != expected["type"]
            || expected["required"] != is_required(schema, name)
            || !same(&actual["default"], &expected["default"])
            || !keeps_choices
        {
            found.push(format!("has {actual} (required: {}) for {expected}", is_required(schema, name)));
        }
    }
    for name in schema["required"].as_array().into_iter().flatten() {
        if parameters.iter().all(|parameter| parameter["name"] != *name) {
            found.push(format!("also requires {name}"));
        }
    }
    found
}

fn check(listing: &str, count: usize) {
    let expected: Vec<Value> = serde_json::from_slice(&fs::read(shared(listing)).unwrap()).unwrap();
    assert_eq!(expected.len(), count);
    let tools = Sandbox::new().catalogue(&[]);
    let mut faults = Vec::new();
    for theirs in &expected {
        let found = match tools.iter().find(|tool| tool["name"] == theirs["name"]) {
            Some(ours) => differences(theirs, ours),
            None => vec!["is missing".into()],
        };
        faults.extend(found.iter().map(|difference| format!("{} {difference}", theirs["name"])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_reaper_tools_keep_their_signatures() {
    check("reaper/tools.json", 177);
}

#[test]
#[ignore = "needs ../shared"]
fn the_powerpoint_tools_keep_their_signatures() {
    check("pptx/tools.json", 24);
}
