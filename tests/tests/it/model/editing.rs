//! Edits give the same project however they are grouped, and leave nothing behind when they fail.

use serde_json::{Value, json};

use super::{item, list, on_both_backends, track};
use crate::fixtures::step;

#[test]
fn an_envelope_gets_the_same_points_in_a_batch_as_outside() {
    let calls = |track: &str| {
        [
            json!({"track": track, "offsets": [{"start": 2, "end": 50, "db": -3}]}),
            json!({"track": track, "offsets": [{"start": 2, "end": 4, "db": -3}]}),
            json!({"track": track, "points": [{"time": 2, "value": "-6"}]}),
            json!({"track": track, "offsets": [{"start": 0.35, "end": 4.1, "db": -1}], "ramp_ms": 100}),
            json!({"track": track, "offsets": [{"start": 4.2, "end": 5, "db": -1}], "ramp_ms": 0}),
        ]
    };
    on_both_backends(&[track("NAME apart"), track("NAME batched")].join("|"), |_, saaga| {
        for arguments in calls("apart") {
            saaga.ok("write_envelope", arguments);
        }
        saaga.ok("batch", json!({"calls": calls("batched").map(|arguments| step("write_envelope", arguments))}));
        let [apart, batched] = [0, 1].map(|index| {
            let reply = saaga.ok("get_track_state_chunk", json!({"track_index": index}));
            let lines = reply["chunk"].as_str().unwrap().lines().map(str::trim);
            Vec::from_iter(lines.filter(|line| line.starts_with("PT ")).map(str::to_owned))
        });
        assert!(apart.len() > 7);
        assert_eq!(apart, batched);
    });
}

#[test]
fn items_that_meet_at_one_start_lie_in_the_order_of_their_updates() {
    on_both_backends(&[track(&item("200.wav", "POSITION 8")), track(&item("300.wav", ""))].join("|"), |_, saaga| {
        let lengths = |reply: Value| Vec::from_iter(list(&reply["items"]).iter().map(|item| item["length"].clone()));
        let updates = json!([{"item": "1", "track": "0", "position": 4, "length": 0.5}, {"item": "0", "position": 4}]);
        let calls = [
            step("set_media_item_position", json!({"item_index": 1, "position": 2})),
            step("update_items", json!({"updates": updates})),
        ];
        saaga.ok("batch", json!({"calls": calls}));
        assert_eq!(lengths(saaga.ok("list_items", json!({}))), [0.5, 1.0]);
    });
}

#[test]
fn a_failed_batch_of_cuts_leaves_the_time_selection() {
    on_both_backends(&format!("SELECTION 5 7|{}", track(&item("200.wav", "LENGTH 9"))), |_, saaga| {
        let before = saaga.ok("get_loop_time_range", json!({"is_loop": false}));
        let cut = step("cut_time_ranges", json!({"ranges": [{"start": 1, "end": 2}]}));
        saaga.err("batch", json!({"calls": [cut, cut, step("delete_track", json!({"track_index": 9}))]}));
        assert_eq!(saaga.ok("get_loop_time_range", json!({"is_loop": false})), before);
        assert_eq!(saaga.ok("list_items", json!({}))["total"], 1);
        saaga.ok("batch", json!({"calls": [cut]}));
        assert_ne!(saaga.ok("get_loop_time_range", json!({"is_loop": false})), before);
    });
}
