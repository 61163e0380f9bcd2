//! Backups and unsaved work belong to their own workspace, and wait there until they are asked for.

use std::fs::File;
use std::time::{Duration, SystemTime};

use saaga_tests::{Client, Sandbox};
use serde_json::{Value, json};

use super::{assert_says, project_playing, song};

fn confined_to(sandbox: &Sandbox, folder: &str) -> Client {
    sandbox.write(format!("{folder}/song.rpp"), project_playing("tone.wav", 1));
    sandbox.serve(&["--workspace", folder])
}

fn unsaved_work(saaga: &mut Client) -> Vec<Value> {
    serde_json::from_value(saaga.ok("get_reaper_status", json!({}))["unsaved_work"].take()).unwrap()
}

#[test]
fn another_workspace_can_neither_see_nor_open_them() {
    // In the second case the data folder lies inside the other workspace.
    for other in ["b", "data"] {
        let sandbox = Sandbox::new();
        let mut first = confined_to(&sandbox, "a");
        first.ok("open_project", json!({"filename": "a/song.rpp"}));
        let song = first.ok("save_project", json!({}))["backup"].take();
        first.ok("create_presentation", json!({"output_path": "a/deck.pptx"}));
        let deck =
            first.ok("add_slide", json!({"pptx_path": "a/deck.pptx", "in_place": true}))["data"]["backup"].take();
        first.ok("insert_track", json!({"index": 0}));
        first.ok("new_project", json!({"in_new_tab": true}));
        first.ok("insert_track", json!({"index": 0}));
        first.kill();
        let mut owner = sandbox.serve(&["--workspace", "a"]);
        let waiting = unsaved_work(&mut owner);
        assert_eq!(waiting.len(), 2);

        let mut second = confined_to(&sandbox, other);
        assert_eq!(unsaved_work(&mut second), [Value::Null; 0]);
        assert_eq!(second.ok("restore_backup", json!({}))["total"], 0);
        for (tool, arguments) in [
            ("open_project", json!({"filename": waiting[0]["recovery_file"]})),
            ("open_project", json!({"filename": waiting[1]["recovery_file"], "in_new_tab": true})),
            ("open_project", json!({"filename": song})),
            ("inspect_project_file", json!({"kwargs_list": [{"path": song}]})),
            ("read_outline", json!({"pptx_path": deck})),
            ("restore_backup", json!({"backup": deck, "output_path": format!("{other}/taken.pptx")})),
        ] {
            assert!(second.err(tool, arguments).to_string().contains("workspace"), "{tool}");
        }
        assert_eq!(second.ok("enum_projects", json!({}))["count"], 1);

        assert_eq!(unsaved_work(&mut owner), waiting);
        owner.ok("read_outline", json!({"pptx_path": deck}));
        for work in waiting {
            owner.ok("open_project", json!({"filename": work["recovery_file"], "in_new_tab": true}));
        }
    }
}

#[test]
fn the_users_other_files_in_the_data_folder_are_outside_the_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("data/private.rpp", project_playing("tone.wav", 1));
    let error = confined_to(&sandbox, "a").err("open_project", json!({"filename": "data/private.rpp"}));
    assert_says(&error, "outside the workspace");
}

#[test]
fn unsaved_work_of_any_age_stays_and_is_told_when_its_project_is_opened() {
    let sandbox = song();
    let mut first = sandbox.serve(&["--project", "song.rpp"]);
    first.ok("insert_track", json!({"index": 0}));
    first.finish();
    let mut second = sandbox.serve(&[]);
    let file = unsaved_work(&mut second)[0]["recovery_file"].as_str().unwrap().to_owned();
    let years_ago = SystemTime::now() - Duration::from_hours(24 * 1000);
    File::options().write(true).open(&file).unwrap().set_modified(years_ago).unwrap();
    second.ok("insert_track", json!({"index": 0}));
    second.ok("save_project", json!({"filename": "other.rpp"}));

    assert_eq!(second.ok("open_project", json!({"filename": "other.rpp"}))["unsaved_work"], Value::Null);
    assert_eq!(second.ok("open_project", json!({"filename": "song.rpp"}))["unsaved_work"][0]["recovery_file"], file);
    let first_reply = sandbox.serve(&["--project", "song.rpp"]).ok("get_track_count", json!({}));
    assert!(first_reply["notice"].as_str().unwrap().contains(&file), "{first_reply}");
}

#[test]
#[cfg(unix)]
fn a_recovery_file_that_was_deleted_is_written_again() {
    let sandbox = song();
    let mut first = sandbox.serve(&["--project", "song.rpp"]);
    first.ok("insert_track", json!({"index": 0}));
    std::fs::remove_dir_all(sandbox.path("data/recovery")).unwrap();
    first.ok("insert_track", json!({"index": 0}));
    first.kill();
    let mut second = sandbox.serve(&["--project", "song.rpp"]);
    let file = unsaved_work(&mut second)[0]["recovery_file"].take();
    assert_says(&second.err("open_project", json!({"filename": file, "in_new_tab": true})), "is open in tab 0");
    assert_eq!(second.ok("open_project", json!({"filename": file}))["track_count"], 3);
}
