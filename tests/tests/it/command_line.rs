//! The commands `tools`, `call` and `run`, and the options that all share.

use std::env;

use saaga_tests::{Finished, Sandbox, names};
use serde_json::json;

const NAME_A_TRACK: &str = r#"[
  {"comment": "Any text", "tool": "insert_track", "arguments": {"index": 0}},
  {"tool": "set_track_name", "arguments": {"track_index": 0, "name": "Chœur d'été"}},
  {"tool": "get_track_count"}
]"#;

fn with_song() -> Sandbox {
    let sandbox = Sandbox::new();
    let insert = json!({"tool": "insert_track", "arguments": {"index": 0}});
    sandbox.run(json!([insert, {"tool": "save_project", "arguments": {"filename": "song.rpp"}}]), &[]);
    sandbox
}

#[track_caller]
fn assert_cannot_start(finished: Finished, cause: &str) {
    assert!(finished.code == Some(2) && finished.stdout.is_empty() && finished.stderr.contains(cause), "{finished:?}");
}

#[test]
fn tools_lists_by_category_and_shows_one() {
    let sandbox = Sandbox::new();
    let list = sandbox.cli(&["tools"]).succeeded().stdout;
    assert!(list.contains("Track Management (") && list.contains("\n  set_track_volume  "), "{list}");
    let one = sandbox.cli(&["tools", "insert_track"]).succeeded().stdout;
    assert!(one.contains("index (integer; required)") && one.contains("use_defaults (boolean; default true)"), "{one}");
    assert_eq!(sandbox.cli(&["tools", "insert_track", "--json"]).json()["input_schema"]["required"], json!(["index"]));
    assert_cannot_start(sandbox.cli(&["tools", "insert_trak"]), "insert_track");
    assert_cannot_start(sandbox.cli(&["tools", "duck the bass"]), "Related: create_sidechain");
}

#[test]
fn call_changes_the_file_only_with_save() {
    let sandbox = with_song();
    let before = sandbox.read("song.rpp");
    let fader = ["call", "set_track_volume", r#"{"track_index": 0, "volume_db": -6}"#, "--project", "song.rpp"];
    assert!(sandbox.cli(&fader).succeeded().stderr.contains("--save"));
    assert_eq!(sandbox.read("song.rpp"), before);

    Finished::of(sandbox.command(&fader).args(["--save", "--toolsets", "tracks"])).succeeded();
    let mut read = sandbox.command(&["call", "get_track_volume", r#"{"track_index": 0}"#]);
    let read = Finished::of(read.env("SAAGA_PROJECT", "song.rpp"));
    assert!((read.json()["volume_db"].as_f64().unwrap() + 6.0).abs() < 1e-6);
    assert_eq!(read.stderr, "");
}

#[test]
fn a_failed_tool_gives_exit_code_1_and_bad_usage_2() {
    let sandbox = Sandbox::new();
    let failed = sandbox.cli(&["call", "get_track_name", r#"{"track_index": 3}"#]);
    assert_eq!((failed.code, &failed.json()["ExceptionType"]), (Some(1), &json!("NotFound")));
    assert_cannot_start(sandbox.cli(&["call", "get_track_name", "track_index=3"]), "JSON object");
    assert_cannot_start(sandbox.cli(&["call", "get_track_count", "--save", "--read-only"]), "--read-only");
    assert_cannot_start(sandbox.cli(&["--read-only", "call", "get_track_count", "--save"]), "--read-only");
    assert_cannot_start(sandbox.cli(&["run", "absent.json"]), "absent.json");
}

#[test]
fn run_stops_at_the_first_error_and_then_does_not_save() {
    let sandbox = with_song();
    let before = sandbox.read("song.rpp");
    let delete = json!({"tool": "delete_track", "arguments": {"track_index": 0}});
    sandbox.write("steps.json", json!([delete, delete, {"tool": "get_track_count"}]).to_string());
    let finished = sandbox.cli(&["run", "steps.json", "--project", "song.rpp", "--save"]);
    assert_eq!((finished.code, finished.json_lines().len()), (Some(1), 2));
    assert!(finished.stderr.contains("step 2 of 3"), "{finished:?}");
    assert_eq!(sandbox.read("song.rpp"), before);
}

#[test]
fn a_run_file_as_people_save_it_gives_the_same_result() {
    let utf16 = format!("\u{feff}{NAME_A_TRACK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [(&str, Vec<u8>); 5] = [
        ("clean.json", NAME_A_TRACK.into()),
        ("windows.json", format!("\u{feff}{}\r\n", NAME_A_TRACK.replace('\n', "\r\n")).into()),
        ("old-mac.json", NAME_A_TRACK.replace('\n', "\r").into()),
        ("powershell.json", utf16),
        ("Mes étapes/LE SON.JSON", NAME_A_TRACK.into()),
    ];
    for (name, content) in variants {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        let results = sandbox.cli(&["run", name]).succeeded().json_lines();
        assert_eq!((&results[1]["name"], &results[2]["count"]), (&json!("Chœur d'été"), &json!(1)), "{name}");
    }
}

#[test]
fn a_malformed_run_file_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 5] = [
        (b"", "JSON list"),
        (b"[{\"tool\": \"undo\"},\n{\"tool\": \"undo\", \"args\": {}}]", "unknown field `args`"),
        (b"[{\"tool\": \"undo\"},\n]", "line 2"),
        (b"{\"tool\": \"undo\"}", "JSON list"),
        (b"[{\"tool\": \"\xe9\"}]", "UTF-8"),
    ];
    for (content, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("steps.json", content);
        assert_cannot_start(sandbox.cli(&["run", "steps.json"]), cause);
    }
}

#[test]
fn toolsets_and_tools_add_up_and_read_only_overrides_both() {
    let sandbox = Sandbox::new();
    let tracks = sandbox.catalogue(&["--toolsets", "tracks"]);
    assert!(tracks.iter().all(|tool| tool["toolset"] == "tracks"));
    assert_eq!(sandbox.catalogue(&["--toolsets", "Tracks, ", "--tools", "undo,redo"]).len(), tracks.len() + 2);
    assert_eq!(names(&sandbox.catalogue(&["--tools", "undo,get_track_count", "--read-only"])), ["get_track_count"]);
    assert_cannot_start(sandbox.cli(&["--toolsets", "trax"]), "tracks");
    assert_cannot_start(sandbox.cli(&["--tools", "undoo"]), "undo");
}

#[test]
fn a_filter_holds_at_dispatch() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["call", "insert_track", r#"{"index": 0}"#]);
    let refused = Finished::of(command.env("SAAGA_READ_ONLY", "1"));
    assert!(refused.code == Some(1) && refused.stdout.contains("--read-only"), "{refused:?}");
}

#[test]
fn the_workspace_comes_from_the_option_or_either_variable() {
    let sandbox = Sandbox::new();
    for folder in ["a", "b", "c"] {
        sandbox.write(format!("{folder}/.keep"), "");
    }
    let list = env::join_paths([sandbox.path("a"), sandbox.path("b")]).unwrap();
    for source in ["--workspace", "SAAGA_WORKSPACE", "MCP_WORKSPACE_DIRS"] {
        let save = |folder: &str| {
            let arguments = json!({"filename": format!("{folder}/{source}.rpp")}).to_string();
            let mut command = sandbox.command(&["call", "save_project", &arguments]);
            match source {
                "--workspace" => command.args([source, "a", source, "b"]),
                variable => command.env(variable, &list),
            };
            Finished::of(&mut command).code
        };
        assert_eq!([save("a"), save("b"), save("c")], [Some(0), Some(0), Some(1)], "{source}");
    }
}
