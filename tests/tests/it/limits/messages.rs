//! The limits of any call, of an MCP message and of a file for `saaga run`.

use saaga_tests::{Finished, Sandbox, binary};
use serde_json::json;

use super::{Trial, many, sparse};

/// `saaga run` with 2 GiB of address space, where the system can cap it.
pub(super) fn run_capped(sandbox: &Sandbox, file: &str) -> Finished {
    if !cfg!(target_os = "linux") {
        return sandbox.cli(&["run", file]);
    }
    let script = r#"ulimit -v 2097152 && exec "$@""#;
    Finished::of(sandbox.program("sh").args(["-c", script, "sh"]).arg(binary("saaga")).args(["run", file]))
}

#[test]
fn calls() {
    let sandbox = Sandbox::new();
    let mut trial = Trial::new(&sandbox, &["--compact"]);
    trial.refuses("inspect_project_file", json!({"kwargs_list": many(1001, json!({"path": "song.rpp"}))}), "1000");
    trial.refuses("export_midi", json!({"path": "out.mid", "items": many(1_000_001, json!("0"))}), "1000000");
    let nested =
        (0..9).fold(json!({"name": "get_track_count"}), |inner, _| json!({"name": "call_tool", "arguments": inner}));
    trial.refuses("call_tool", nested, "8 deep");
}

#[test]
fn messages() {
    let sandbox = Sandbox::new();
    let mut trial = Trial::new(&sandbox, &["--log-level", "off"]);
    let cases = [
        (format!("\"{}\"", "x".repeat(16 << 20)), "16 MiB"),
        (format!("[{}0]", "0,".repeat(8_000_000)), "1500000 JSON values"),
        (format!("[{}0]", "[],".repeat(300_000)), "300000 may be lists"),
        (format!("\"[{}0]\"", "0,".repeat(1_500_000)), "1500000 JSON values"),
    ];
    for (id, (tracks, limit)) in (100..).zip(cases) {
        let params = format!(r#"{{"name": "create_tracks", "arguments": {{"tracks": {tracks}}}}}"#);
        trial
            .saaga
            .send_line(&format!(r#"{{"jsonrpc": "2.0", "id": {id}, "method": "tools/call", "params": {params}}}"#));
        let response = trial.saaga.response(id);
        assert!(response["error"]["message"].as_str().unwrap().contains(limit), "{response}");
    }
}

#[test]
fn run_files() {
    let sandbox = Sandbox::new();
    sparse(&sandbox, "long.json", b"[", (64 << 20) + 1);
    sandbox.write("tiny.json", format!(r#"[{{"tool": "undo", "arguments": {{"a": [{}0]}}}}]"#, "0,".repeat(10 << 20)));
    for (file, limit) in [("long.json", "64 MiB"), ("tiny.json", "1500000 JSON values")] {
        let finished = run_capped(&sandbox, file);
        assert!(finished.code == Some(2) && finished.stderr.contains(limit), "{finished:?}");
    }
}
