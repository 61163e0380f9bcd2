//! No write replaces a file that an open project uses.

use saaga_tests::{Client, Sandbox};
use serde_json::{Value, json};

use super::{assert_says, project_playing, song};
use crate::fixtures::picture;

fn render_over(file: &str) -> Value {
    json!({"filename": file, "overwrite": true, "bounds": "custom", "end": 0.1})
}

#[track_caller]
fn assert_spared(sandbox: &Sandbox, saaga: &mut Client, tool: &str, arguments: Value, file: &str) {
    let before = sandbox.read(file);
    assert_says(&saaga.err(tool, arguments), "is in use by");
    assert_eq!(sandbox.read(file), before);
}

#[test]
fn every_writer_spares_the_files_of_a_tab_behind_on_both_backends() {
    for is_live in [false, true] {
        let sandbox = song();
        sandbox.write("cover.png", picture(8, 8));
        sandbox.write("part.rpp", project_playing("speech.wav", 1));
        let item = |kind, file| format!("<ITEM\nLENGTH 1\n<SOURCE {kind}\nFILE \"{file}\"\n>\n>\n");
        let items = [("WAVE", "tone.wav"), ("MIDI", "notes.mid"), ("VIDEO", "cover.png"), ("RPP_PROJECT", "part.rpp")];
        let items: String = items.map(|(kind, file)| item(kind, file)).concat();
        sandbox.write("film.rpp", format!("<REAPER_PROJECT 0.1 \"7.0\" 0\n<TRACK\n{items}>\n>\n"));
        let _reaper = is_live.then(|| sandbox.standin(&[]));
        let mut saaga = if is_live { sandbox.serve_live() } else { sandbox.serve(&[]) };
        saaga.ok("open_project", json!({"filename": "film.rpp"}));
        saaga.ok("new_project", json!({"in_new_tab": true}));
        saaga.ok("create_tracks", json!({"tracks": [{}]}));
        saaga.ok("create_midi_item", json!({"track_index": 0, "position": 0, "length": 1}));
        saaga.ok("create_presentation", json!({"output_path": "deck.pptx", "slides": [{"title": "A"}]}));
        for (tool, arguments, file) in [
            ("render_project", render_over("tone.wav"), "tone.wav"),
            ("export_midi", json!({"path": "notes.mid", "overwrite": true}), "notes.mid"),
            ("save_project", json!({"filename": "part.rpp"}), "part.rpp"),
            ("draw_project", json!({"output_path": "cover.png", "overwrite": true}), "cover.png"),
            ("draw_audio", json!({"path": "tone.wav", "output_path": "cover.png", "overwrite": true}), "cover.png"),
            (
                "render_slides",
                json!({"pptx_path": "deck.pptx", "output_path": "cover.png", "overwrite": true}),
                "cover.png",
            ),
        ] {
            assert_spared(&sandbox, &mut saaga, tool, arguments, file);
        }
        saaga.ok("render_project", render_over("stems/bass.wav"));
        // A subproject is still saved from its own tab.
        saaga.ok("open_project", json!({"filename": "part.rpp", "in_new_tab": true}));
        saaga.ok("save_project", json!({}));
    }
}

#[test]
fn a_frozen_tracks_recording_and_a_samplers_file_are_spared() {
    let sandbox = song();
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    saaga.ok("freeze_track", json!({"track_index": 0}));
    saaga.ok("create_tracks", json!({"tracks": [{"fx": ["ReaSamplOmatic5000"]}]}));
    saaga.ok("set_fx_params", json!({"track": "1", "fx": "0", "params": {"File": "speech.wav"}}));
    for file in ["tone.wav", "speech.wav", "Voice-freeze.wav"] {
        assert_spared(&sandbox, &mut saaga, "render_project", render_over(file), file);
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_a_recording_is_the_recording() {
    let sandbox = song();
    std::os::unix::fs::symlink(sandbox.path("stems"), sandbox.path("linked")).unwrap();
    sandbox.write("song.rpp", project_playing("linked/bass.wav", 1));
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    assert_spared(&sandbox, &mut saaga, "render_project", render_over("stems/bass.wav"), "stems/bass.wav");
}

#[test]
fn the_recordings_of_another_server_and_of_a_running_reaper_are_spared_while_they_are_open() {
    let sandbox = song();
    sandbox.write("in reaper.rpp", project_playing("speech.wav", 1));
    sandbox.write("ours.rpp", project_playing("stems/bass.wav", 1));
    let _reaper = sandbox.standin(&["--project", "in reaper.rpp"]);
    let mut other = sandbox.serve(&["--project", "song.rpp"]);
    other.ok("get_track_count", json!({}));
    let mut saaga = sandbox.serve(&["--project", "ours.rpp", "--bridge-timeout", "30"]);
    for file in ["tone.wav", "speech.wav"] {
        assert_spared(&sandbox, &mut saaga, "render_project", render_over(file), file);
    }
    assert_spared(&sandbox, &mut saaga, "save_project", json!({"filename": "song.rpp"}), "song.rpp");
    if cfg!(unix) {
        other.ok("import_media", json!({"path": "stems/lead.wav"}));
        assert_spared(&sandbox, &mut saaga, "render_project", render_over("stems/lead.wav"), "stems/lead.wav");
    }
    other.kill();
    saaga.ok("render_project", render_over("tone.wav"));
}
