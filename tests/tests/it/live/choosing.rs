//! Which backend a call gets.

use saaga_tests::Sandbox;
use serde_json::json;

#[test]
fn without_reaper_the_engine_is_used_and_the_first_reply_says_so() {
    let sandbox = Sandbox::new();
    let mut saaga = sandbox.serve(&[]);
    let first = saaga.ok("get_track_count", json!({}));
    assert!(first["backend"] == "embedded" && first["notice"].as_str().unwrap().contains("--reaper-dir"), "{first}");
    assert!(saaga.ok("get_track_count", json!({})).get("notice").is_none());
    assert_eq!(saaga.err("select_backend", json!({"backend": "live"}))["ExceptionType"], "Unavailable");
}

#[test]
fn a_silent_reaper_is_never_taken_for_an_empty_project() {
    let sandbox = Sandbox::new();
    sandbox.install_bridge();
    let mut saaga = sandbox.serve(&[]);
    let message = saaga.err("get_track_count", json!({}))["Message"].to_string();
    assert!(message.contains("bridge install") && message.contains("new_project"), "{message}");
    let status = saaga.ok("get_reaper_status", json!({}));
    assert_eq!(json!([status["backend"], status["reaper"]]), json!([null, "silent"]));
    assert_eq!(saaga.ok("new_project", json!({}))["backend"], "embedded");

    saaga.ok("insert_track", json!({"index": 0}));
    let _reaper = sandbox.standin(&[]);
    assert_eq!(saaga.ok("get_track_count", json!({}))["backend"], "embedded");
    assert!(saaga.err("select_backend", json!({"backend": "live"}))["Message"].to_string().contains("unsaved"));
    saaga.ok("save_project", json!({"filename": "sketch.rpp"}));
    saaga.ok("select_backend", json!({"backend": "live"}));
    assert_eq!(saaga.ok("get_track_count", json!({})), json!({"count": 0, "backend": "live"}));
}

#[test]
fn a_running_reaper_is_used_and_the_engine_does_not_save_over_its_project() {
    let sandbox = crate::fixtures::song_and_deck();
    let _reaper = sandbox.standin(&["--project", "song.rpp"]);
    let status = sandbox.serve(&[]).ok("get_reaper_status", json!({}));
    let expected = json!(["live", "7.0/stand-in", sandbox.path("song.rpp")]);
    assert_eq!(json!([status["backend"], status["reaper_version"], status["project"]]), expected);
    assert_eq!(sandbox.serve(&[]).ok("get_track_count", json!({})), json!({"count": 3, "backend": "live"}));

    let mut on_the_file = sandbox.serve(&["--project", "song.rpp"]);
    assert_eq!(on_the_file.ok("delete_track", json!({"track_index": 0}))["backend"], "embedded");
    assert!(on_the_file.err("save_project", json!({}))["Message"].to_string().contains("open in the running REAPER"));
}
