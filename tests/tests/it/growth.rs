//! Projects and their undo history stay small enough for a server with 2 GiB of address space.

use saaga_tests::{Client, Sandbox};
use serde_json::{Value, json};

use crate::crowds::small_server;

/// A track with a looped MIDI item whose notes take `mib` MiB.
fn heavy_song(sandbox: &Sandbox, name: &str, mib: usize) {
    let notes = format!("|Lyrics {}\n", "x".repeat(1 << 20)).repeat(mib);
    let source = "<SOURCE MIDI\nHASDATA 1 960 QN\nE 960 b0 7b 00\n>";
    let item = format!("<ITEM\nPOSITION 0\nLENGTH 999\n<NOTES\n{notes}>\nNAME part\n{source}\n>");
    sandbox.write(name, format!("<REAPER_PROJECT 0.1 \"7.0\" 0\n<TRACK\n{item}\n>\n>\n"));
}

fn steps_taken(saaga: &mut Client, tool: &str) -> usize {
    (0..).take_while(|_| !saaga.call(tool, json!({})).is_error()).count()
}

#[test]
fn a_call_that_would_take_the_tabs_past_the_limit_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::new();
    for (name, mib) in [("ballast.rpp", 250), ("song.rpp", 1), ("too-much.rpp", 6)] {
        heavy_song(&sandbox, name, mib);
    }
    let mut saaga = small_server(&sandbox, &["--project", "ballast.rpp"]);
    saaga.ok("open_project", json!({"filename": "song.rpp", "in_new_tab": true}));
    let batch = |tool: &str, arguments: &dyn Fn(u32) -> Value| {
        (
            "batch",
            json!({"calls": Value::from_iter((0..100).map(|n| json!({"tool": tool, "arguments": arguments(n)})))}),
        )
    };
    for (tool, arguments) in [
        ("open_project", json!({"filename": "too-much.rpp"})),
        ("update_items", json!({"updates": [{"item": "0", "repeat": 1000}]})),
        ("update_items", json!({"updates": [{"item": "0", "repeat": 8}]})),
        (
            "cut_time_ranges",
            json!({"ranges": Value::from_iter((0..400).map(|n| json!({"start": 2 * n + 1, "end": 2 * n + 2})))}),
        ),
        batch("split_media_item", &|n| json!({"item_index": n, "split_position": n + 1})),
        batch("duplicate_media_item", &|_| json!({"item_index": 0})),
        batch("duplicate_track", &|_| json!({"track": "0"})),
    ] {
        let error = saaga.err(tool, arguments);
        assert!(error["ExceptionType"] == "Limit" && error["Message"].to_string().contains("256 MiB"), "{error}");
    }
    saaga.ok("save_project", json!({"filename": "after.rpp"}));
    assert!(sandbox.read("after.rpp") == sandbox.read("song.rpp"));
}

#[test]
fn a_take_is_refused_more_than_two_million_events() {
    let sandbox = Sandbox::new();
    let notes = "E 1 90 3c 60\nE 1 80 3c 00\n".repeat(480);
    let source = format!("<SOURCE MIDI\nHASDATA 1 960 QN\n{notes}E 0 b0 7b 00\n>");
    sandbox.write("song.rpp", format!("<REAPER_PROJECT\n<TRACK\n<ITEM\nLENGTH 1050\nNAME loop\n{source}\n>\n>\n>\n"));
    // A note after the first turn has all 2,100 turns of the loop written out.
    let note = json!({"item": "0", "notes": [{"pitch": 60, "start_beats": 9, "length_beats": 1}]});
    let error = small_server(&sandbox, &["--project", "song.rpp"]).err("add_midi_notes", note);
    assert!(error["ExceptionType"] == "Limit" && error["Message"].to_string().contains("2000000 events"), "{error}");
}

#[test]
fn the_tabs_share_256_mib_of_undo_steps_and_redo_steps_count() {
    let sandbox = Sandbox::new();
    let mut saaga = small_server(&sandbox, &["--backend", "embedded"]);
    let mut undone = Vec::new();
    for name in ["first.rpp", "second.rpp"] {
        heavy_song(&sandbox, name, 20);
        saaga.ok("open_project", json!({"filename": name, "in_new_tab": !undone.is_empty()}));
        for root in 0..14 {
            saaga.ok("midi_set_scale", json!({"item_index": 0, "root": root % 12, "scale": 2741}));
        }
        undone.push(steps_taken(&mut saaga, "undo"));
    }
    saaga.ok("select_project_instance", json!({"project_index": 0}));
    // Twelve steps of a little over 20 MiB fit.
    assert_eq!((undone, steps_taken(&mut saaga, "redo")), (vec![12, 6], 6));
}
