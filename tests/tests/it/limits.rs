//! Input past a stated limit is refused with that limit, by a server whose memory is capped.

use std::fs::File;

use serde_json::{Value, json};

use crate::fixtures::song_and_deck;

/// One GiB of address space.
const MEMORY_CAP: &str = "-v 1048576";

fn many(count: usize, entry: Value) -> Value {
    vec![entry; count].into()
}

#[test]
fn each_limit_is_named_in_its_refusal() {
    let sandbox = song_and_deck();
    for name in ["huge.rpp", "huge.pptx"] {
        File::create(sandbox.path(name)).unwrap().set_len((1 << 30) + 1).unwrap();
    }
    sandbox.write("lines.rpp", format!("<REAPER_PROJECT{}>\n", "\n".repeat(16_000_001)));
    sandbox.write("nested.rpp", format!("<REAPER_PROJECT\n{}", "<A\n".repeat(64)));
    let regions = (0..5001).map(|n| format!("MARKER {n} {n} r{n} 1\nMARKER {n} {n}.5 \"\" 1\n")).collect::<String>();
    sandbox.write("regions.rpp", format!("<REAPER_PROJECT 0.1 \"7.0\" 0\n{regions}>\n"));
    (0..1001).for_each(|number| drop(sandbox.write(format!("stems/{number}.wav"), "")));

    let range = |n: u32| json!({"start": 2 * n, "end": 2 * n + 1});
    let on_slide = |mut arguments: Value| {
        (arguments["pptx_path"], arguments["slide_number"]) = ("deck.pptx".into(), 1.into());
        arguments
    };
    let chart = |series: usize, points: usize| {
        let series = many(series, json!({"name": "s", "values": many(points, json!(1))}));
        on_slide(json!({"categories": many(points, json!("c")), "series": series}))
    };
    let cases = [
        ("open_project", json!({"filename": "huge.rpp"}), "1073741824"),
        ("open_project", json!({"filename": "lines.rpp"}), "16000000 lines"),
        ("open_project", json!({"filename": "nested.rpp"}), "64 deep"),
        ("open_project", json!({"filename": "a".repeat(5000)}), "4096"),
        ("inspect_project_file", json!({"kwargs_list": many(1001, json!({"path": "song.rpp"}))}), "1000"),
        ("export_midi", json!({"path": "out.mid", "items": many(1_000_001, json!("0"))}), "1000000"),
        ("create_tracks", json!({"tracks": many(10_000, json!({}))}), "10000"),
        ("batch", json!({"calls": many(5001, json!({"tool": "get_track_count"}))}), "5000"),
        ("import_media", json!({"path": "stems"}), "1000"),
        ("cut_time_ranges", json!({"ranges": (0..2001).map(range).collect::<Value>()}), "2000"),
        ("update_items", json!({"updates": many(21, json!({"item": "0", "repeat": 1000}))}), "20000"),
        ("update_items", json!({"updates": many(100_001, json!({"item": "0", "mute": true}))}), "100000"),
        ("edit_tempo_map", json!({"changes": many(1001, json!({"bpm": 90}))}), "1000"),
        (
            "write_envelope",
            json!({"track": "0", "offsets": many(2001, json!({"start": 0, "end": 1, "db": 1}))}),
            "2000",
        ),
        ("render_project", json!({"filename": "out.flac", "bounds": "custom", "start": 0, "end": 90_000}), "24 hours"),
        ("read_outline", json!({"pptx_path": "huge.pptx"}), "1073741824"),
        ("create_presentation", json!({"output_path": "out.pptx", "slides": many(10_001, json!({}))}), "10000"),
        ("edit_shapes", on_slide(json!({"edits": many(2001, json!({"add": "oval"}))})), "2000"),
        ("set_table", on_slide(json!({"rows": many(1001, json!(["a"]))})), "1000"),
        ("set_table", on_slide(json!({"rows": [many(76, json!("a"))]})), "75"),
        ("set_chart", chart(256, 1), "255"),
        ("set_chart", chart(1, 32_001), "32000"),
        ("set_chart", chart(101, 1000), "100000"),
        (
            "replace_text",
            json!({"pptx_path": "deck.pptx", "target": "everywhere", "pattern": "a".repeat(10_001), "replacement": ""}),
            "10000",
        ),
    ];
    let mut saaga = sandbox.serve_limited(MEMORY_CAP, &["--project", "song.rpp"]);
    let mut faults = Vec::new();
    let mut refuses = |saaga: &mut saaga_tests::Client, tool: &str, arguments: Value, limit: &str| {
        let reply = saaga.call(tool, arguments);
        if !(reply.is_error() && reply.json()["ExceptionType"] == "Limit" && reply.text().contains(limit)) {
            faults.push(format!("{tool}, {limit}: {:.300}", reply.text()));
        }
    };
    for (tool, arguments, limit) in cases {
        refuses(&mut saaga, tool, arguments, limit);
    }
    saaga.ok("open_project", json!({"filename": "regions.rpp"}));
    refuses(&mut saaga, "render_project", json!({"filename": "$region.wav", "bounds": "project_regions"}), "5000");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
