//! Every kind of file that a project names is guarded, missed, relinked and kept found.

use std::fs;

use serde_json::{Value, json};

use super::{item, list, mix, note, on_both_backends, sampler, studio, tones, track, write_tone};

/// The files of [`every_kind`], in the order of their names.
const FILES: [&str; 14] = [
    "container.wav",
    "film.mp4",
    "frozen-twice.wav",
    "frozen.wav",
    "input.wav",
    "lane.wav",
    "master.wav",
    "notes.mid",
    "other.rpp",
    "picture.png",
    "reversed.wav",
    "sample.wav",
    "take-fx.wav",
    "take.wav",
];

/// A project that names each of [`FILES`] in the folder `old`, and each in another way.
fn every_kind() -> String {
    let source = |kind: &str, file: &str| format!("<ITEM|LENGTH 1|<SOURCE {kind}|FILE \"old/{file}\"|>|>");
    let tracks = [
        format!(
            "<FXCHAIN|{}|BYPASS 0 0 0|<CONTAINER Container \"\"|{}|>|>",
            sampler("old/sample.wav"),
            sampler("old/container.wav")
        ),
        format!("<FXCHAIN_REC|{}|>", sampler("old/input.wav")),
        format!("<FREEZE 0|{}|>|<FREEZE 1|{}|>", item("old/frozen-twice.wav", ""), item("old/frozen.wav", "")),
        format!("FREEMODE 2|LANESOLO 1|{}", item("old/lane.wav", "YPOS 0.5 0.5 2")),
        format!(
            "<ITEM|LENGTH 1|<SOURCE WAVE|FILE 200.wav|>|<TAKEFX|{}|>|TAKE|<SOURCE WAVE|FILE old/take.wav|>|>",
            sampler("old/take-fx.wav")
        ),
        "<ITEM|LENGTH 1|<SOURCE SECTION|LENGTH 1|MODE 2|<SOURCE WAVE|FILE old/reversed.wav|>|>|>".into(),
        [source("VIDEO", "film.mp4"), source("MIDI", "notes.mid"), source("RPP_PROJECT", "other.rpp")].join("|"),
        "<ITEM|LENGTH 1|RESOURCEFN \"old/picture.png\"|>".into(),
    ];
    format!("<MASTERFXLIST|{}|>|{}", sampler("old/master.wav"), tracks.map(|lines| track(&lines)).join("|"))
}

fn file_name(path: &Value) -> &str {
    path.as_str().unwrap().rsplit(['/', '\\']).next().unwrap()
}

fn missing(audit: &Value) -> Vec<&str> {
    let findings = list(&audit["findings"]).iter().filter(|finding| finding["kind"] == "missing_media");
    findings.map(|finding| file_name(&finding["file"])).collect()
}

#[test]
fn every_kind_of_file_is_missed_and_relinked_in_one_step() {
    on_both_backends(&every_kind(), |sandbox, saaga| {
        assert_eq!(missing(&saaga.ok("audit_project", json!({}))), FILES);
        let facts = saaga.ok("inspect_project_file", json!({"kwargs_list": [{"path": "song.rpp"}]}));
        assert_eq!(list(&facts["results"][0]["missing_media"]).iter().map(file_name).collect::<Vec<_>>(), FILES);
        for file in FILES {
            write_tone(sandbox, &format!("new/{file}"), 300.0);
        }
        let reply = saaga.ok("relink_media", json!({}));
        assert_eq!((list(&reply["relinked"]).len(), &reply["still_missing"]), (FILES.len(), &json!([])));
        assert_eq!(missing(&saaga.ok("audit_project", json!({}))), [""; 0]);
        let chunk = saaga.ok("get_track_state_chunk", json!({"track_index": 5}));
        assert!(chunk["chunk"].as_str().unwrap().contains("MODE 2"), "{chunk}");
        saaga.ok("undo", json!({}));
        assert_eq!(missing(&saaga.ok("audit_project", json!({}))), FILES);
    });
}

#[test]
fn no_render_replaces_a_file_that_another_tab_uses() {
    on_both_backends(&every_kind(), |sandbox, saaga| {
        saaga.ok("new_project", json!({"in_new_tab": true}));
        saaga.ok("import_media", json!({"path": "500.wav"}));
        for file in FILES.iter().filter(|file| file.ends_with(".wav")) {
            let path = sandbox.write(format!("old/{file}"), "the only copy");
            saaga.err("render_project", json!({"filename": path, "overwrite": true}));
            assert_eq!(fs::read(path).unwrap(), b"the only copy");
        }
        saaga.ok("render_project", json!({"filename": "300.wav", "overwrite": true}));
    });
}

#[test]
fn a_project_saved_in_another_folder_finds_every_kind_of_file() {
    on_both_backends(&every_kind(), |sandbox, saaga| {
        for file in FILES {
            sandbox.write(format!("old/{file}"), "");
        }
        saaga.ok("save_project", json!({"filename": "far/away/song.rpp"}));
        let facts =
            &saaga.ok("inspect_project_file", json!({"kwargs_list": [{"path": "far/away/song.rpp"}]}))["results"][0];
        assert_eq!((&facts["counts"]["media_files"], &facts["missing_media"]), (&json!(FILES.len() + 1), &json!([])));
    });
}

#[test]
fn a_relinked_sampler_plays_again() {
    on_both_backends(
        &track(&format!("<FXCHAIN|{}|>|{}", sampler("C:\\Drums\\300.wav"), note(36, ""))),
        |sandbox, saaga| {
            assert_eq!(saaga.ok("relink_media", json!({}))["relinked"][0]["plugins"], 1);
            assert_eq!(tones(&mix(sandbox, saaga, 1.0)[0]), [300]);
        },
    );
}

#[test]
fn a_replacement_of_another_format_gets_that_kind_of_source() {
    let sandbox = studio(&track("<ITEM|LENGTH 1|<SOURCE MP3|FILE gone.mp3 1|>|>"));
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    saaga.err("relink_media", json!({"replacements": [{"missing": "gone.mp3", "path": "song.rpp"}]}));
    saaga.ok("relink_media", json!({"replacements": [{"missing": "gone.mp3", "path": "200.wav"}]}));
    let chunk = saaga.ok("get_track_state_chunk", json!({"track_index": 0}));
    assert!(chunk["chunk"].as_str().unwrap().contains("<SOURCE WAVE"), "{chunk}");
}
