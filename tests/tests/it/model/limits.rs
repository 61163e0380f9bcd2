//! Projects that are too large for an edit, a mix or one reply of REAPER's.

use reaper_plugins::Kind;
use reaper_rpp::MAX_LINES;
use saaga_tests::{Client, wait_until};
use serde_json::{Value, json};

use super::{chain, item, project, studio, track};
use crate::crowds::small_server;

#[track_caller]
fn refuses(saaga: &mut Client, tool: &str, arguments: Value, limit: &str) {
    let error = saaga.err(tool, arguments);
    assert!(error["ExceptionType"] == "Limit" && error["Message"].to_string().contains(limit), "{tool}: {error}");
}

/// An item whose notes take a little over 64 MiB.
fn heavy_item() -> String {
    item("200.wav", &format!("<NOTES|{}>", format!("{}\n", "A".repeat(1 << 16)).repeat(1025)))
}

#[test]
#[ignore = "reads four million lines"]
fn an_edit_may_not_take_the_open_projects_past_four_million_lines() {
    let sandbox = studio(&track(&item("200.wav", &"A|".repeat(2_000))));
    sandbox.write("ballast.rpp", project(&track(&"A|".repeat(MAX_LINES - 3_000))));
    let mut saaga = small_server(&sandbox, &["--project", "ballast.rpp"]);
    saaga.ok("open_project", json!({"filename": "song.rpp", "in_new_tab": true}));
    refuses(&mut saaga, "duplicate_media_item", json!({"item_index": 0}), "4000000 lines");
    refuses(&mut saaga, "duplicate_track", json!({"track": "0"}), "4000000 lines");
    assert_eq!(saaga.ok("list_items", json!({}))["total"], 1);
}

#[test]
fn an_item_or_a_track_of_more_than_64_mebibytes_is_not_copied() {
    let sandbox = studio(&track(&heavy_item()));
    let mut saaga = small_server(&sandbox, &["--project", "song.rpp"]);
    refuses(&mut saaga, "duplicate_media_item", json!({"item_index": 0}), "64 MiB");
    refuses(&mut saaga, "duplicate_track", json!({"track": "0"}), "64 MiB");
    assert_eq!(saaga.ok("list_items", json!({}))["total"], 1);
}

#[test]
fn ogg_files_and_reverbs_count_toward_what_plays_at_once() {
    let sandbox = studio(&track(&item("200.wav", "")));
    let mut saaga = small_server(&sandbox, &["--project", "song.rpp"]);
    saaga.ok("render_project", json!({"filename": "tone.ogg", "sample_rate": 44_100}));
    let oggs = |count| vec![item("tone.ogg", "LENGTH 0.01"); count].join("|");
    // 626 times 8, and 624 times 8 with 9 reverbs.
    let reverb = track(&format!("AUXRECV 0 0 1 0 0|{}", chain(Kind::Reverb, &[])));
    for body in [track(&oggs(626)), format!("{}|{}", track(&oggs(624)), vec![reverb; 9].join("|"))] {
        sandbox.write("crowd.rpp", project(&body));
        let mut saaga = small_server(&sandbox, &["--project", "crowd.rpp"]);
        refuses(&mut saaga, "render_project", json!({"filename": "out.wav"}), "5000 recordings");
    }
}

#[test]
fn reaper_is_not_asked_for_a_wav_past_four_gibibytes() {
    let sandbox = studio(&track(&item("200.wav", "")));
    let _standin = sandbox.standin(&["--project", "song.rpp"]);
    let mut saaga = small_server(&sandbox, &["--backend", "live", "--bridge-timeout", "30"]);
    let four_hours = json!({"filename": "out.flac", "bounds": "custom", "end": 14_400, "sample_rate": 44_100});
    refuses(&mut saaga, "render_project", four_hours, "4 GiB");
    assert!(!sandbox.path("out.flac").exists());
}

#[test]
fn reaper_gives_the_state_of_a_few_tracks_at_a_time() {
    let sandbox = studio(&vec![track(&item("200.wav", "")); 20].join("|"));
    let _standin = sandbox.standin(&["--project", "song.rpp"]);
    sandbox.serve_live().ok("audit_project", json!({}));
    wait_until("the calls are on record", || sandbox.count_calls("GetTrackStateChunk") > 20);
    let calls = sandbox.standin_calls();
    let messages = calls.split(|(_, call)| call.starts_with("os.rename claimed"));
    let counts = messages.map(|calls| calls.iter().filter(|(_, call)| call.starts_with("GetTrackStateChunk")).count());
    assert_eq!(counts.max(), Some(8));
}

/// The stand-in hands over no chunk of this size.
#[test]
fn reaper_renders_a_project_whose_state_it_cannot_give() {
    let sandbox = studio(&track(&heavy_item()));
    let _standin = sandbox.standin(&["--project", "song.rpp"]);
    let mut saaga = sandbox.serve_live();
    saaga.err("audit_project", json!({}));
    let reply = saaga.ok("render_project", json!({"filename": "out.wav"}));
    assert_eq!(reply["files"][0]["duration"], 1.0, "{reply}");
}
