//! The official MCP clients.

use saaga_tests::{Finished, Sandbox, binary, repository, shared};
use serde_json::{Value, json};

use crate::fixtures::step;

const PROJECT: &str = "perlence-vst-v5.50c.RPP";

/// The main job: open a project that REAPER saved, edit it, save it, and find every call in the log.
fn edits_a_real_project(interpreter: &str, script: &str) {
    let sandbox = Sandbox::new();
    sandbox.copy_in(shared("reaper/projects").join(PROJECT));
    let steps = json!([
        step("open_project", json!({"filename": PROJECT})),
        step("update_tracks", json!({"updates": [{"track": "0", "name": "Chœur d'été", "volume_db": -4.5}]})),
        step("save_project", json!({})),
        step("get_track_name", json!({"track_index": 99})),
        step("inspect_project_file", json!({"kwargs_list": [{"path": PROJECT}, {"path": "absent.rpp"}]})),
        step("draw_project", json!({})),
    ]);
    let mut command = sandbox.program(interpreter);
    let seen =
        Finished::of(command.arg(repository(script)).arg(binary("saaga")).arg(steps.to_string())).succeeded().json();
    assert_eq!(seen["tools"].as_array().unwrap().len(), sandbox.catalogue(&[]).len());
    let result = |index: usize| &seen["calls"][index]["result"];
    assert_eq!(result(0)["structuredContent"]["track_count"], 10);
    assert_eq!(result(1)["structuredContent"]["tracks"][0]["volume_db"], -4.5);
    assert!(result(3)["isError"] == true && result(3)["content"][0]["text"].as_str().unwrap().contains("No track 99"));
    assert_eq!(result(4)["structuredContent"]["failed"], 1);
    assert_eq!(seen["calls"][4]["progress"].as_array().unwrap().first().and_then(Value::as_f64), Some(1.0));
    let picture = result(5)["content"].as_array().unwrap().iter().find(|block| block["type"] == "image").unwrap();
    // A PNG file's signature, in Base64.
    assert!(picture["mimeType"] == "image/png" && picture["data"].as_str().unwrap().starts_with("iVBORw0KGg"));
    assert!(String::from_utf8(sandbox.read(PROJECT)).unwrap().contains("NAME \"Chœur d'été\""));
    assert_eq!(sandbox.cli(&["logs", "--json"]).json().as_array().unwrap().len(), steps.as_array().unwrap().len());
}

#[test]
#[ignore = "needs ../shared, and Python with the mcp package"]
fn the_python_client_edits_a_real_project() {
    edits_a_real_project("python3", "tests/clients/python_client.py");
}

#[test]
#[ignore = "needs ../shared, and Node with the MCP SDK"]
fn the_typescript_client_edits_a_real_project() {
    edits_a_real_project("node", "tests/clients/typescript_client.cjs");
}

#[test]
#[ignore = "needs the MCP Inspector"]
fn the_inspector_lists_without_a_warning_and_calls() {
    let sandbox = Sandbox::new();
    let inspect = |arguments: &[&str]| {
        Finished::of(sandbox.program("mcp-inspector").arg("--cli").arg(binary("saaga")).args(arguments)).succeeded()
    };
    let listed = inspect(&["--method", "tools/list", "--strict"]);
    assert_eq!(listed.json()["tools"].as_array().unwrap().len(), sandbox.catalogue(&[]).len());
    assert!(!listed.stderr.to_lowercase().contains("warning:"), "{}", listed.stderr);
    let called = inspect(&["--method", "tools/call", "--tool-name", "insert_track", "--tool-arg", "index=0"]);
    assert_eq!(called.json()["structuredContent"]["track_index"], 0);
}
