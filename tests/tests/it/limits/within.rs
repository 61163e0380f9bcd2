//! The largest input that each limit lets through, given to a server with 2 GiB of address space.

use std::fs;

use saaga_tests::{Client, Sandbox};
use serde_json::{Value, json};

use super::messages::run_capped;
use super::{PROJECT_START, looped_project, midi_file, silent_wav};
use crate::crowds::small_server;

/// The call is answered, or refused for a limit.
#[track_caller]
fn survives(saaga: &mut Client, tool: &str, arguments: Value) {
    let reply = saaga.call(tool, arguments);
    assert!(!reply.is_error() || reply.json()["ExceptionType"] == "Limit", "{tool}: {:.300}", reply.text());
}

/// Opens a project of one track, edits it, reads it, recovers it after a kill, and saves it.
fn works_on(track: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("big.rpp", format!("{PROJECT_START}<TRACK\nVOLPAN 1 0\n{track}>\n>\n"));
    let mut saaga = small_server(&sandbox, &["--project", "big.rpp"]);
    for volume_db in [-3, -6] {
        let edited = saaga.ok("set_track_volume", json!({"track_index": 0, "volume_db": volume_db}));
        assert!(edited.get("backend_warning").is_none(), "{edited}");
    }
    survives(&mut saaga, "inspect_project_file", json!({"kwargs_list": vec![json!({"path": "big.rpp"}); 3]}));
    survives(&mut saaga, "get_track_state_chunk", json!({"track_index": 0}));
    survives(&mut saaga, "duplicate_track", json!({"track": "0"}));
    saaga.kill();

    // The second edit was appended, so this file holds the project twice.
    let recovery_file = fs::read_dir(sandbox.path("data/recovery")).unwrap().flatten().map(|entry| entry.path());
    let recovery_file = recovery_file.max_by_key(|path| path.metadata().unwrap().len());
    let mut saaga = small_server(&sandbox, &["--project", "big.rpp"]);
    saaga.ok("open_project", json!({"filename": recovery_file}));
    saaga.ok("save_project", json!({}));
    assert_eq!(saaga.ok("get_track_volume", json!({"track_index": 0}))["volume_db"], -6.0);
    fs::copy(sandbox.path("big.rpp"), sandbox.path("twin.rpp")).unwrap();
    let refusal = saaga.err("open_project", json!({"filename": "twin.rpp", "in_new_tab": true}));
    assert_eq!(refusal["ExceptionType"], "Limit", "the open projects share the limit");
}

#[test]
#[ignore = "takes a minute"]
fn a_project_of_256_mebibytes() {
    let state = format!("{}\n", "A".repeat(127)).repeat((2 << 20) - 100);
    works_on(&format!("<FXCHAIN\n<VST \"VST: Sampler\" sampler.dll 0 \"\" 1\n{state}>\n>\n"));
}

#[test]
#[ignore = "takes a minute"]
fn a_project_of_four_million_lines_in_tiny_blocks() {
    works_on(&"<A\n>\n".repeat(1_999_000));
}

#[test]
#[ignore = "takes a minute"]
fn the_longest_midi_file_and_loop() {
    let sandbox = Sandbox::new();
    sandbox.write("long.mid", midi_file(2_000_000));
    sandbox.write("full.mid", midi_file(5_590_000));
    sandbox.write("loop.rpp", looped_project(3_990_000));
    let mut saaga = small_server(&sandbox, &[]);
    survives(&mut saaga, "import_media", json!({"path": "full.mid"}));
    saaga.ok("import_media", json!({"path": "long.mid"}));
    let events = saaga.ok("midi_get_all_events", json!({}));
    assert!(events["next_offset"] == 200_000 && events["left_out"].is_object());

    saaga.ok("open_project", json!({"filename": "loop.rpp", "discard_changes": true}));
    saaga.ok("export_midi", json!({"path": "out.mid"}));
    let note = json!({"pitch": 60, "start_beats": 3, "length_beats": 1});
    survives(&mut saaga, "add_midi_notes", json!({"item": "0", "notes": [note]}));
    survives(&mut saaga, "edit_midi_notes", json!({"item": "0", "transpose": 1}));
}

#[test]
#[ignore = "takes a minute"]
fn a_day_of_audio() {
    let sandbox = Sandbox::new();
    silent_wav(&sandbox, "day.wav", 24 * 3600);
    let measured = small_server(&sandbox, &[]).ok("analyze_audio", json!({"kwargs_list": [{"path": "day.wav"}]}));
    assert_eq!(measured["results"][0]["duration"], 86_400.0);
}

#[test]
fn a_message_and_a_run_file_of_the_most_values() {
    let sandbox = Sandbox::new();
    let call = |padding: usize| {
        let values = format!("[{}{}0]", r#"{"a":{"a":{"a":0}}},"#.repeat(99_900), "\"x\",".repeat(1_100_000));
        let params = format!(r#"{{"a": {values}, "b": "{}"}}"#, "x".repeat(padding - values.len()));
        format!(
            r#"{{"calls": [{{"tool": "set_fx_params", "arguments": {{"track": "0", "fx": "0", "params": {params}}}}}]}}"#
        )
    };
    let mut saaga = small_server(&sandbox, &[]);
    let params = format!(r#"{{"name": "batch", "arguments": {}}}"#, call((16 << 20) - 300));
    saaga.send_line(&format!(r#"{{"jsonrpc": "2.0", "id": 100, "method": "tools/call", "params": {params}}}"#));
    assert!(saaga.reply(100).text().contains("No track 0"));

    sandbox.write("steps.json", format!(r#"[{{"tool": "batch", "arguments": {}}}]"#, call((64 << 20) - 300)));
    let finished = run_capped(&sandbox, "steps.json");
    assert!(finished.code == Some(1) && finished.stdout.contains("No track 0"), "{finished:?}");
}
