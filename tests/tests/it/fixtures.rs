//! Work for tests to start from, made with the tools themselves.

use std::fs;

use saaga_tests::Sandbox;
use serde_json::{Value, json};

/// A step for `saaga run`.
pub(crate) fn step(tool: &str, arguments: Value) -> Value {
    json!({"tool": tool, "arguments": arguments})
}

/// A plain PNG file.
pub(crate) fn picture(width: u16, height: u16) -> Vec<u8> {
    saaga_picture::Canvas::new(width, height).to_png().unwrap()
}

/// `song.rpp` and `deck.pptx`, each with a little of everything, and their media.
pub(crate) fn song_and_deck() -> Sandbox {
    let sandbox = Sandbox::new();
    reaper_scenarios::write_fixtures(sandbox.root()).unwrap();
    let tracks =
        json!([{"name": "Keys", "fx": ["ReaSynth", "ReaEQ"]}, {"name": "Voice", "fx": ["ReaComp"]}, {"name": "Hall"}]);
    sandbox.write("picture.png", picture(40, 30));
    let chart = json!({"categories": ["Q1", "Q2"], "series": [{"name": "Sales", "values": [1, 2]}]});
    let slides = json!([
        {"title": "Sales", "bullets": ["Keys"], "picture": "picture.png", "notes": "Sales"},
        {"title": "Chart", "chart": chart},
        {"title": "Table", "table": [["Sales", "1"], ["Keys", "2"]]},
    ]);
    let steps = json!([
        step("create_presentation", json!({"output_path": "deck.pptx", "slides": slides})),
        step("create_tracks", json!({"tracks": tracks})),
        step("create_midi_item", json!({"track_index": 0, "position": 0, "length": 2})),
        step(
            "insert_midi_note",
            json!({"item_index": 0, "take_index": 0, "pitch": 60, "velocity": 90, "start_time": 0, "duration": 1})
        ),
        step("add_media_item_to_track", json!({"track_index": 1})),
        step("set_media_item_take_source", json!({"item_index": 1, "take_index": 0, "source_file": "tone.wav"})),
        step("set_media_item_length", json!({"item_index": 1, "length": 2})),
        step("update_track_send", json!({"track": "Keys", "destination": "Hall"})),
        step("update_track_send", json!({"track": "Keys", "destination": "Voice"})),
        step("insert_envelope_point", json!({"track_index": 0, "envelope_name": "Volume", "time": 1, "value": 0.5})),
        step("add_project_marker", json!({"is_region": false, "position": 1, "name": "Verse"})),
        step("add_project_marker", json!({"is_region": true, "position": 0, "region_end": 1, "name": "Intro"})),
        step("set_project_tempo", json!({"tempo": 100, "position": 4})),
        step("set_only_track_selected", json!({"track_index": 0})),
        step("set_media_item_selected", json!({"item_index": 0, "selected": true})),
        step("save_project", json!({"filename": "song.rpp"})),
        step("open_project", json!({"filename": "song.rpp"})),
    ]);
    sandbox.run(steps, &[]);
    // With relative paths, the song can be copied to another sandbox.
    let song = fs::read_to_string(sandbox.path("song.rpp")).unwrap();
    assert!(song.contains("FILE \"tone.wav\""), "{song}");
    sandbox
}
