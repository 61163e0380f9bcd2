//! The limits of projects, their edits and their renders.

use std::fs;
use std::time::SystemTime;

use reaper_api::{PROJECT_FILE, RECOVERY_FILE};
use reaper_live::{Message, ScriptCall};
use reaper_rpp::MAX_LINES;
use saaga_tests::{Sandbox, wait_until};
use serde_json::{Value, json};

use super::{PROJECT_START, Trial, looped_project, many, midi_file, sparse};
use crate::fixtures::{song_and_deck, step};

#[test]
fn files() {
    let sandbox = song_and_deck();
    let mut trial = Trial::new(&sandbox, &["--project", "song.rpp"]);
    let inspect = |path: &str| json!({"kwargs_list": [{"path": path}]});
    let sizes: [(&str, u64, &str, Value); 7] = [
        ("huge.rpp", PROJECT_FILE.max_bytes, "open_project", json!({"filename": "huge.rpp"})),
        ("huge.rpp", PROJECT_FILE.max_bytes, "inspect_project_file", inspect("huge.rpp")),
        ("huge.saaga-recovery", RECOVERY_FILE.max_bytes, "open_project", json!({"filename": "huge.saaga-recovery"})),
        ("huge.RTrackTemplate", 64 << 20, "insert_track_template", json!({"path": "huge.RTrackTemplate"})),
        ("huge.mid", 16 << 20, "import_media", json!({"path": "huge.mid"})),
        ("huge.wav", 64 << 30, "analyze_audio", inspect("huge.wav")),
        ("huge.mp4", 1 << 40, "import_media", json!({"path": "huge.mp4"})),
    ];
    for (name, limit, tool, arguments) in sizes {
        // Windows would fill the larger ones with zeros.
        if cfg!(unix) || limit < 1 << 30 {
            sparse(&sandbox, name, b"", limit + 1);
            trial.refuses(tool, arguments, &limit.to_string());
        }
    }
    sandbox.write("lines.rpp", format!("<REAPER_PROJECT{}>\n", "\n".repeat(MAX_LINES + 1)));
    trial.refuses("open_project", json!({"filename": "lines.rpp"}), &format!("{MAX_LINES} lines"));
    sandbox.write("tracks.rpp", format!("{PROJECT_START}{}>\n", "<TRACK\n>\n".repeat(10_001)));
    trial.refuses("open_project", json!({"filename": "tracks.rpp"}), "10000");
    sandbox.write("items.rpp", format!("{PROJECT_START}<TRACK\n{}>\n>\n", "<ITEM\n>\n".repeat(400_001)));
    trial.refuses("open_project", json!({"filename": "items.rpp"}), "400000");
    let state = format!("{}\n", "A".repeat(1023)).repeat(1 << 16);
    sandbox.write("state.rpp", format!("{PROJECT_START}<TRACK\n<FXCHAIN\n{state}>\n>\n>\n"));
    let mut on_large_track = Trial::new(&sandbox, &["--project", "state.rpp"]);
    on_large_track.refuses("get_track_state_chunk", json!({"track_index": 0}), "64 MiB");
    sandbox.write("nested.rpp", format!("<REAPER_PROJECT\n{}", "<A\n".repeat(64)));
    trial.refuses("open_project", json!({"filename": "nested.rpp"}), "64 deep");
    trial.refuses("open_project", json!({"filename": "a".repeat(5000)}), "4096");
    for number in 0..1001 {
        sandbox.write(format!("stems/{number}.wav"), "");
    }
    trial.refuses("import_media", json!({"path": "stems"}), "1000");
    sandbox.write("parts/1.mid", midi_file(1000));
    sandbox.write("parts/2.mid", midi_file(1_999_500));
    trial.refuses("import_media", json!({"path": "parts"}), "2000000 MIDI events");
}

#[test]
fn edits() {
    let sandbox = song_and_deck();
    let mut trial = Trial::new(&sandbox, &["--project", "song.rpp"]);
    let ranges: Value = (0..2001).map(|n| json!({"start": 2 * n, "end": 2 * n + 1})).collect();
    let offsets = many(2001, json!({"start": 0, "end": 1, "db": 1}));
    let pattern =
        |bars: u32, grid: String| json!({"track": "0", "bars": bars, "drums": [{"note": "kick", "grid": grid}]});
    let cases = [
        ("create_tracks", json!({"tracks": many(10_000, json!({}))}), "10000"),
        ("batch", json!({"calls": many(5001, json!({"tool": "get_track_count"}))}), "5000"),
        ("cut_time_ranges", json!({"ranges": ranges}), "2000"),
        ("update_items", json!({"updates": many(21, json!({"item": "0", "repeat": 1000}))}), "20000"),
        ("update_items", json!({"updates": many(100_001, json!({"item": "0", "mute": true}))}), "100000"),
        ("edit_tempo_map", json!({"changes": many(1001, json!({"bpm": 90}))}), "1000"),
        ("write_envelope", json!({"track": "0", "offsets": offsets}), "2000"),
        ("add_midi_pattern", pattern(1, "x".repeat(193)), "192"),
        (
            "add_midi_pattern",
            json!({"track": "0", "bars": 1000, "drums": many(11, json!({"note": "kick", "grid": "x".repeat(192)}))}),
            "2000000",
        ),
    ];
    for (tool, arguments, limit) in cases {
        trial.refuses(tool, arguments, limit);
    }
    trial.saaga.ok("set_media_item_position", json!({"item_index": 0, "position": 700_000}));
    trial.refuses("export_midi", json!({"path": "out.mid"}), "1000000 beats");

    trial.saaga.ok("set_project_notes", json!({"notes": "n".repeat(1 << 20)}));
    let calls = many(40, step("get_project_notes", json!({})));
    trial.refuses("batch", json!({"calls": calls}), "32 MiB");
}

#[test]
fn a_hundred_projects_can_be_open_and_unsaved_with_256_files_and_no_more() {
    let sandbox = Sandbox::new();
    let mut trial = Trial::new(&sandbox, &[]);
    for _ in 1..100 {
        assert!(trial.saaga.ok("insert_track", json!({"index": 0})).get("backend_warning").is_none());
        trial.saaga.ok("new_project", json!({"in_new_tab": true}));
    }
    trial.refuses("new_project", json!({"in_new_tab": true}), "100 projects");
    trial.saaga.ok("save_project", json!({"filename": "last.rpp"}));
}

#[test]
fn a_loop_unrolls_to_four_million_events() {
    let sandbox = Sandbox::new();
    sandbox.write("loop.rpp", looped_project(4_100_000));
    let mut trial = Trial::new(&sandbox, &["--project", "loop.rpp"]);
    trial.saaga.ok("track_fx_add_by_name", json!({"track_index": 0, "fx_name": "ReaSynth"}));
    let note = json!({"pitch": 60, "start_beats": 3, "length_beats": 1});
    trial.refuses("export_midi", json!({"path": "out.mid"}), "4000000");
    trial.refuses("add_midi_notes", json!({"item": "0", "notes": [note]}), "4000000");
    trial.refuses("render_project", json!({"filename": "out.flac"}), "4000000");
}

#[test]
fn renders() {
    let sandbox = song_and_deck();
    let mut trial = Trial::new(&sandbox, &["--project", "song.rpp"]);
    let until = |file: &str, end: u32| json!({"filename": file, "bounds": "custom", "start": 0, "end": end});
    trial.refuses("render_project", until("out.flac", 90_000), "24 hours");
    trial.refuses("render_project", until("out.wav", 80_000), "4 GiB");

    let markers: Value = (0..256).map(|number| json!({"position": f64::from(number) / 256.0})).collect();
    trial.saaga.ok("edit_markers", json!({"markers": markers}));
    trial.refuses("render_project", json!({"filename": "out.mp3", "chapters": true}), "255");

    let regions = (0..5001).map(|n| format!("MARKER {n} {n} r{n} 1\nMARKER {n} {n}.5 \"\" 1\n")).collect::<String>();
    sandbox.write("regions.rpp", format!("{PROJECT_START}{regions}>\n"));
    trial.saaga.ok("open_project", json!({"filename": "regions.rpp", "discard_changes": true}));
    trial.refuses("render_project", json!({"filename": "$region.wav", "bounds": "project_regions"}), "5000");
}

#[test]
#[ignore = "makes half a million files"]
fn relink_searches_half_a_million_files() {
    let sandbox = song_and_deck();
    fs::remove_file(sandbox.path("tone.wav")).unwrap();
    for folder in 0..500 {
        let first = sandbox.write(format!("library/{folder}/first"), "");
        for number in 0..1000 {
            fs::hard_link(&first, first.with_file_name(number.to_string())).unwrap();
        }
    }
    Trial::new(&sandbox, &["--project", "song.rpp"]).refuses("relink_media", json!({"folder": "library"}), "500000");
}

#[test]
fn a_reply_from_the_bridge() {
    let sandbox = Sandbox::new();
    let _reaper = sandbox.standin(&["--slow", "CountTracks", "--slow-ms", "60000"]);
    let mut trial = Trial::new(&sandbox, &["--backend", "live", "--bridge-timeout", "30"]);
    let call = trial.saaga.send_call("get_track_count", json!({}));
    wait_until("the call began", || sandbox.count_calls("CountTracks") == 1);
    let mailbox = sandbox.path("reaper/saaga-bridge/servers").read_dir().unwrap().next().unwrap().unwrap().path();
    sparse(&sandbox, "huge.reply", b"", (256 << 20) + 1);
    fs::rename(sandbox.path("huge.reply"), mailbox.join("1.reply")).unwrap();
    let refusal = trial.saaga.reply(call).json();
    assert!(refusal["ExceptionType"] == "Limit" && refusal.to_string().contains("256 MiB"), "{refusal}");
}

/// No call makes so large a message, so this one is put together by hand.
#[test]
fn a_message_to_the_bridge() {
    let call = ScriptCall::read("APIExists", [reaper_api::Value::Bytes(vec![0; 256 << 20])]);
    let refusal = Message { calls: vec![call], ..Message::default() }.into_frame(SystemTime::now()).unwrap_err();
    assert!(refusal.kind().name() == "Limit" && refusal.message().contains("256 MiB"), "{refusal}");
}

#[test]
#[ignore = "reads millions of lines"]
fn an_edit_past_the_most_items_or_events() {
    let sandbox = Sandbox::new();
    sandbox.write("items.rpp", format!("{PROJECT_START}<TRACK\n{}>\n>\n", "<ITEM\n>\n".repeat(400_000)));
    let mut trial = Trial::new(&sandbox, &["--project", "items.rpp"]);
    trial.refuses("add_media_item_to_track", json!({"track_index": 0}), "400000");

    let events = "E 1 90 3c 60\nE 1 80 3c 00\n".repeat(1_000_001);
    let item = format!("<ITEM\nLENGTH 2000\n<SOURCE MIDI\nHASDATA 1 960 QN\n{events}>\n>\n");
    sandbox.write("events.rpp", format!("{PROJECT_START}<TRACK\n{item}>\n>\n"));
    trial.saaga.ok("open_project", json!({"filename": "events.rpp"}));
    trial.refuses("get_midi_notes", json!({"item": "0"}), "2000000");
}
