//! Any sequence of edits survives a save, and undoing it gives the first bytes.

use fastrand::Rng;
use saaga_tests::Client;
use serde_json::{Value, json};

use crate::every_tool::Generator;
use crate::fixtures::song_and_deck;

/// Tools that change something other than the project's content.
const OTHERS: &str = "_project project_instance undo redo select_backend run_action play stop pause record set_play_state \
    repeat_state cursor loop_time fx_show fx_set_open console template mixer_scroll dirty batch export render draw bounce freeze glue";

fn state(saaga: &mut Client) -> Vec<Value> {
    let mut state = ["list_tracks", "get_routing", "get_project_notes", "get_project_length", "count_project_markers"]
        .map(|tool| saaga.ok(tool, json!({})))
        .to_vec();
    let tracks = 0..state[0]["total"].as_u64().unwrap();
    state.extend(tracks.map(|track| saaga.ok("get_track_state_chunk", json!({"track_index": track}))));
    state
}

#[test]
fn edits_survive_a_save_and_undoing_them_all_gives_the_first_bytes() {
    let sandbox = song_and_deck();
    let original = sandbox.read("song.rpp");
    let mut tools = sandbox.catalogue(&[]);
    let is_other = |name: &str| {
        OTHERS
            .split_whitespace()
            .any(|part| if part == "_project" { name.ends_with(part) } else { name.contains(part) })
    };
    tools.retain(|tool| {
        tool["access"] != "read" && tool["toolset"] != "pptx" && !is_other(tool["name"].as_str().unwrap())
    });
    for seed in 0..12 {
        let mut generator = Generator { rng: Rng::with_seed(seed), wildness: 0.05 };
        let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
        let mut landed = 0;
        for _ in 0..120 {
            let tool = &tools[generator.rng.usize(..tools.len())];
            let arguments = Value::from(generator.object(&tool["input_schema"]));
            let Some(reply) = saaga.call_or_cancel(tool["name"].as_str().unwrap(), arguments) else { continue };
            assert_ne!(reply.json()["ExceptionType"], "Internal", "seed {seed}, {}", tool["name"]);
            landed += u32::from(!reply.is_error());
        }
        assert!(landed > 25, "seed {seed}: only {landed} edits landed");
        saaga.ok("save_project", json!({"filename": "edited.rpp"}));
        assert_eq!(state(&mut sandbox.serve(&["--project", "edited.rpp"])), state(&mut saaga), "seed {seed}");
        while !saaga.call("undo", json!({})).is_error() {}
        saaga.ok("save_project", json!({}));
        assert!(sandbox.read("edited.rpp") == original, "seed {seed}");
    }
}
