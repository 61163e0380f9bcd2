//! Unsaved work outlives its server, and a saved file is never lost.

use std::fs;

use saaga_tests::Sandbox;
use serde_json::json;

use crate::fixtures::song_and_deck;

#[test]
fn after_a_kill_the_status_says_how_to_get_the_work_back() {
    let sandbox = song_and_deck();
    let mut first = sandbox.serve(&["--project", "song.rpp"]);
    first.ok("set_track_name", json!({"track_index": 0, "name": "Only here"}));
    first.ok("delete_track", json!({"track_index": 2}));
    let mut second = sandbox.serve(&[]);
    assert_eq!(second.ok("get_reaper_status", json!({}))["unsaved_work"], json!([]), "its server still runs");
    first.kill();

    let status = second.ok("get_reaper_status", json!({}));
    assert_eq!(status["unsaved_work"][0]["project"], json!(sandbox.path("song.rpp")));
    assert!(status["recovery"].as_str().unwrap().contains("open_project"));
    let opened = second.ok("open_project", json!({"filename": status["unsaved_work"][0]["recovery_file"]}));
    assert_eq!(json!([opened["name"], opened["unsaved"], opened["track_count"]]), json!(["song.rpp", true, 2]));
    second.ok("save_project", json!({}));
    second.kill();
    assert!(String::from_utf8(sandbox.read("song.rpp")).unwrap().contains("NAME \"Only here\""));
    assert_eq!(sandbox.serve(&[]).ok("get_reaper_status", json!({}))["unsaved_work"], json!([]));
}

#[test]
fn a_recovery_file_of_format_1_opens_up_to_its_last_whole_record() {
    let sandbox = Sandbox::new();
    let file = "SAAGA_RECOVERY 1\n{\"filename\":null,\"media_folder\":\"\",\"fingerprint\":[0,0]}\n\
        0 0 16 2\n<REAPER_PROJECT\n>\n1 0 16\n<TRACK\nNAME a\n>\n1 1 16\n<TRACK\nNA";
    sandbox.write("data/recovery/old.saaga-recovery", file);
    let mut saaga = sandbox.serve(&[]);
    saaga.ok("open_project", json!({"filename": "data/recovery/old.saaga-recovery"}));
    assert_eq!(saaga.ok("get_track_name", json!({"track_index": 0}))["name"], "a");
}

#[test]
fn each_save_keeps_a_backup_and_none_goes_over_another_programs_change() {
    let sandbox = song_and_deck();
    let original = sandbox.read("song.rpp");
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    saaga.ok("delete_track", json!({"track_index": 0}));
    assert_eq!(fs::read(saaga.ok("save_project", json!({}))["backup"].as_str().unwrap()).unwrap(), original);
    let ours = sandbox.read("song.rpp");
    saaga.ok("delete_track", json!({"track_index": 0}));
    assert_eq!(fs::read(saaga.ok("save_project", json!({}))["backup"].as_str().unwrap()).unwrap(), ours);

    sandbox.write("song.rpp", &original);
    assert!(saaga.err("save_project", json!({}))["Message"].to_string().contains("changed on disk"));
    assert_eq!(sandbox.read("song.rpp"), original);
}

#[test]
fn a_project_saved_to_another_folder_still_finds_its_media() {
    let sandbox = song_and_deck();
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    saaga.ok("save_project", json!({"filename": "else where/copy.rpp"}));
    let facts =
        &saaga.ok("inspect_project_file", json!({"kwargs_list": [{"path": "else where/copy.rpp"}]}))["results"][0];
    assert_eq!(json!([facts["counts"]["media_files"], facts["missing_media"]]), json!([1, []]));
}
