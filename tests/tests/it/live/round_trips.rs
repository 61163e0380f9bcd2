//! What a call costs in messages, and what the bridge costs while nothing happens.

use std::collections::BTreeMap;

use saaga_tests::{Sandbox, wait_until};
use serde_json::{Value, json};

/// How many requests each of some calls takes in a project of `size` tracks, with as many items, sends and markers.
fn trips(size: usize) -> BTreeMap<&'static str, usize> {
    let sandbox = Sandbox::new();
    let _reaper = sandbox.standin(&[]);
    let mut saaga = sandbox.serve_live();
    let names: Vec<_> = (0..size).map(|index| format!("T{index}")).collect();
    let each = |entry: &dyn Fn(usize, &str) -> Value| {
        Vec::from_iter(names.iter().enumerate().map(|(index, name)| entry(index, name)))
    };
    saaga.ok("create_tracks", json!({"tracks": each(&|_, name| json!({"name": name, "fx": ["ReaEQ"]}))}));
    let item = |index, _: &str| json!({"tool": "create_midi_item", "arguments": {"track_index": index, "position": 0, "length": 1}});
    saaga.ok("batch", json!({"calls": each(&item)}));
    let calls = [
        ("create_bus", json!({"name": "Bus", "tracks": names})),
        ("list_tracks", json!({})),
        ("get_routing", json!({})),
        ("set_track_volume", json!({"track_index": 1, "volume_db": -3})),
        ("update_tracks", json!({"updates": each(&|_, name| json!({"track": name, "pan": 0.5, "color": "#123456"}))})),
        ("create_track_folder", json!({"name": "All", "tracks": names})),
        ("duplicate_track", json!({"track": "All"})),
        ("move_tracks", json!({"tracks": ["Bus"], "to_index": 0})),
        ("create_midi_item", json!({"track_index": size, "position": 5, "length": 1})),
        ("create_tracks", json!({"tracks": each(&|_, name| json!({"name": name}))})),
        ("delete_track", json!({"track_index": 1})),
    ];
    let mut claimed = |tool, arguments| {
        saaga.ok(tool, arguments);
        // The stand-in writes its record at the end of a tick, so a call from a later tick marks that it is whole.
        let marks = sandbox.count_calls("CountSelectedMediaItems");
        saaga.ok("count_selected_media_items", json!({}));
        wait_until("the tick ended", || sandbox.count_calls("CountSelectedMediaItems") > marks);
        sandbox.count_calls("os.rename claimed")
    };
    let mut before = claimed("get_track_count", json!({}));
    let mut cost = |(tool, arguments)| {
        let after = claimed(tool, arguments);
        (tool, after - std::mem::replace(&mut before, after))
    };
    calls.into_iter().map(&mut cost).collect()
}

#[test]
fn round_trips_do_not_grow_with_the_project() {
    let small = trips(2);
    assert!(small.values().all(|trips| (4..50).contains(trips)), "{small:?}");
    assert_eq!(trips(200), small);
}

#[test]
fn an_idle_tick_costs_a_handful_of_file_operations_and_prints_nothing() {
    let sandbox = Sandbox::new();
    let _reaper = sandbox.standin(&[]);
    sandbox.serve_live().ok("insert_track", json!({"index": 0}));
    let last_tick = || sandbox.standin_calls().last().unwrap().0;
    let idle_from = last_tick() + 5;
    wait_until("70 ticks passed", || last_tick() > idle_from + 70);
    let mut operations = BTreeMap::<u64, usize>::new();
    for (tick, call) in sandbox.standin_calls().into_iter().filter(|(tick, _)| *tick > idle_from) {
        *operations.entry(tick).or_default() +=
            usize::from(["io.", "os.", "Enumerate", "file_"].iter().any(|kind| call.starts_with(kind)));
    }
    assert!(operations.values().all(|count| (2..=4).contains(count)), "{operations:?}");
    assert_eq!(sandbox.count_calls("ShowConsoleMsg"), 0);
}
