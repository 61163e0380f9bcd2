//! The audit, the mixer, glue, freeze and exported MIDI agree on what is heard.

use reaper_audio::peak_of;
use reaper_audio::testing::residual_db;
use reaper_plugins::Kind;
use reaper_rpp::midi::{self, MidiFile};
use saaga_tests::{Client, Sandbox};
use serde_json::{Value, json};

use super::{chain, item, list, mix, note, on_both_backends, studio, tones, track};

const LANES: &str = "FREEMODE 2|ITEMLANES 2|LANESOLO 2 0";
const OFF_LANE: &str = "YPOS 0 0.5 2";
const ON_LANE: &str = "YPOS 0.5 0.5 2";

fn foreign(head: &str) -> String {
    format!("<FXCHAIN|BYPASS 0 0 0|<{head}|>|>")
}

#[test]
fn the_audit_calls_a_track_inaudible_just_when_its_mix_is_silent() {
    let playing = |lines: &str| track(&format!("{lines}|{}", item("200.wav", "")));
    let bus = |envelope: &str| format!("{}|{}", playing("MAINSEND 0"), track(&format!("AUXRECV 0 0 1 0 0|{envelope}")));
    let midi_only_send = "AUXRECV 0 0 0 0 0 0 0 -1 0 -1 0";
    let cases = [
        (playing("<VOLENV2|ACT 1|PT 0 0 0|>"), Some("envelope")),
        (playing("<MUTEENV|ACT 1|PT 0 0 1|PT 5 1 1|>"), Some("envelope")),
        (playing("<VOLENV|ACT 1|PT 0 0 0|>"), Some("pre-FX")),
        (playing("<VOLENV2|ACT 0|PT 0 0 0|>"), None),
        (playing("<VOLENV2|ACT 1|PT 0 0 0|PT 1 1 0|>"), None),
        (playing("AUTOMODE 1|VOLPAN 0 0 -1|<VOLENV2|ACT 1|PT 0 1 0|>"), None),
        (bus("<AUXVOLENV|ACT 1|PT 0 0 0|>"), Some("No open route")),
        (bus(""), None),
        (track(&format!("{LANES}|{}", item("200.wav", OFF_LANE))), Some("lanes")),
        (format!("{}|{}", playing(""), track("MUTESOLO 0 2 0")), Some("soloed")),
        (format!("{}|{}", playing("MUTESOLO 0 0 1"), track("MUTESOLO 0 2 0")), None),
        (format!("{}|{}", track("ISBUS 1 1|MUTESOLO 0 1 0"), playing("ISBUS 2 -1")), None),
        (
            format!(
                "{}|{}",
                track(&format!("MAINSEND 0|{}", note(60, ""))),
                track(&format!("{midi_only_send}|{}", chain(Kind::Synth, &[])))
            ),
            None,
        ),
    ];
    on_both_backends("", |sandbox, saaga| {
        for (number, (body, cause)) in cases.iter().enumerate() {
            let path = sandbox.write(format!("{number}.rpp"), super::project(body));
            saaga.ok("open_project", json!({"filename": path, "discard_changes": true}));
            let audit = saaga.ok("audit_project", json!({}));
            let found = list(&audit["findings"]).iter().find(|finding| finding["kind"] == "inaudible_track");
            match (found.map(|finding| finding["message"].as_str().unwrap()), cause) {
                (Some(message), Some(cause)) => assert!(message.contains(cause), "{body}: {audit}"),
                (message, cause) => assert_eq!(message, *cause, "{body}"),
            }
            assert_eq!(peak_of(&mix(sandbox, saaga, 1.0)[0]) == 0.0, cause.is_some(), "{body}");
        }
    });
}

#[test]
fn a_plug_in_on_an_empty_track_is_refused_if_it_generates_and_else_named() {
    let with = |head: &str| studio(&[track(&item("200.wav", "")), track(&foreign(head))].join("|"));
    let sandbox = with("JS synthesis/tonegenerator \"\"");
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    assert!(saaga.err("render_project", json!({})).to_string().contains("tonegenerator"));
    assert_eq!(saaga.ok("audit_project", json!({}))["total"], 0);
    let sandbox = with("VST \"VST3i: Beat Box (Maker)\" box.vst3 0 \"\" 1{00} \"\"");
    let reply = sandbox.serve(&["--project", "song.rpp"]).ok("render_project", json!({}));
    assert!(reply["idle_plugins"][0].as_str().unwrap().contains("Beat Box"), "{reply}");
}

#[test]
fn pictures_and_silenced_videos_stop_no_render() {
    let silent = ["<SOURCE VIDEO|FILE logo.png|>", "<SOURCE VIDEO|AUDIO 0|FILE film.mp4|>"];
    let silent = silent.map(|source| track(&format!("<ITEM|LENGTH 1|{source}|>"))).join("|");
    let sandbox = studio(&format!("{}|{silent}", track(&item("200.wav", ""))));
    assert_eq!(tones(&mix(&sandbox, &mut sandbox.serve(&["--project", "song.rpp"]), 1.0)[0]), [200]);
}

#[test]
fn gluing_and_freezing_keep_what_lanes_and_overlaps_play() {
    let halves = ["LENGTH 0.5", "POSITION 0.5|LENGTH 0.5"].map(|lines| item("200.wav", &format!("{ON_LANE}|{lines}")));
    let in_lanes = track(&format!("{LANES}|{}|{}", item("300.wav", OFF_LANE), halves.join("|")));
    let punch = "POSITION 0.25|LENGTH 0.5";
    let punched = track(&[item("200.wav", ""), item("300.wav", punch), item("500.wav", "POSITION 1")].join("|"));
    let notes = [chain(Kind::Synth, &[]), note(60, ""), note(67, punch), note(72, "POSITION 1")].join("|");
    for body in [in_lanes, format!("ITEMMIX 0|{punched}"), format!("ITEMMIX 0|{}", track(&notes))] {
        let sandbox = studio(&body);
        let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
        let before = mix(&sandbox, &mut saaga, 2.0);
        for (tool, arguments) in
            [("glue_media_items", json!({"item_indices": [0, 1, 2]})), ("freeze_track", json!({"track_index": 0}))]
        {
            saaga.ok(tool, arguments);
            assert!(residual_db(&mix(&sandbox, &mut saaga, 2.0), &before) < -110.0, "{tool}: {body}");
            saaga.ok("undo", json!({}));
        }
    }
}

#[test]
fn a_lane_that_is_off_and_a_picture_fill_no_pause() {
    let lanes = [item("300.wav", &format!("{OFF_LANE}|LENGTH 2")), item("200.wav", ON_LANE)].join("|");
    let picture = track("<ITEM|LENGTH 2|<SOURCE VIDEO|FILE logo.png|>|>");
    on_both_backends(&format!("{}|{picture}", track(&format!("{LANES}|{lanes}"))), |_, saaga| {
        assert_eq!(saaga.ok("find_silence", json!({"keep": 0}))["ranges"], json!([{"start": 1.0, "end": 2.0}]));
    });
}

fn exported_pitches(sandbox: &Sandbox, saaga: &mut Client, mut arguments: Value) -> Vec<u8> {
    (arguments["path"], arguments["overwrite"]) = ("out.mid".into(), true.into());
    saaga.ok("export_midi", arguments);
    let file = MidiFile::parse(&sandbox.read("out.mid")).unwrap().merged();
    let mut pitches: Vec<_> = midi::notes(&file.tracks[0]).iter().map(|note| note.pitch).collect();
    pitches.sort_unstable();
    pitches
}

#[test]
fn exported_midi_heeds_lanes_mutes_and_solos() {
    let tracks = [
        format!("{LANES}|{}|{}", note(60, OFF_LANE), note(61, ON_LANE)),
        format!("MUTESOLO 1 0 0|ISBUS 1 1|{}", note(62, "")),
        format!("ISBUS 2 -1|{}", note(63, "")),
        format!("{}|{}", note(64, ""), note(65, "MUTE 1")),
    ];
    on_both_backends(&tracks.map(|lines| track(&lines)).join("|"), |sandbox, saaga| {
        assert_eq!(exported_pitches(sandbox, saaga, json!({})), [61, 64]);
        assert_eq!(exported_pitches(sandbox, saaga, json!({"tracks": ["0", "1"]})), [61, 62]);
        assert_eq!(exported_pitches(sandbox, saaga, json!({"items": ["0"]})), [60]);
        saaga.ok("update_tracks", json!({"updates": [{"track": "3", "solo": true}]}));
        assert_eq!(exported_pitches(sandbox, saaga, json!({})), [64]);
    });
}

#[test]
fn a_new_project_tells_reaper_to_mix_overlapping_items() {
    let sandbox = Sandbox::new();
    sandbox.serve(&[]).ok("save_project", json!({"filename": "new.rpp"}));
    assert!(String::from_utf8(sandbox.read("new.rpp")).unwrap().contains("ITEMMIX 1"));
}

#[test]
fn midi_without_notes_replaces_none_and_a_real_cover_is_told() {
    let under = "<ITEM|POSITION 0|LENGTH 2|LOOP 1|NAME take|<SOURCE MIDI|HASDATA 1 960 QN|E 0 90 24 60|E 480 80 24 00|E 480 b0 7b 00|>|>";
    let blank = "<ITEM|POSITION 0.5|LENGTH 1|NAME take|<SOURCE MIDI|HASDATA 1 960 QN|E 1920 b0 7b 00|>|>";
    for (over, pitches, replaced) in
        [(blank.to_owned(), &[36; 4][..], Value::Null), (note(60, "POSITION 0.5"), &[36, 36, 60], json!([0]))]
    {
        let sandbox = studio(&format!("ITEMMIX 0|{}", track(&format!("{under}|{over}"))));
        let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
        for (tool, arguments) in
            [("export_midi", json!({"path": "told.mid"})), ("glue_media_items", json!({"item_indices": [0, 1]}))]
        {
            let reply = saaga.ok(tool, arguments);
            assert_eq!(reply["replaced_item_indices"], replaced, "{tool}");
            assert_eq!(reply["warning"].is_null(), replaced.is_null(), "{tool}");
            assert_eq!(exported_pitches(&sandbox, &mut saaga, json!({})), pitches, "{tool}");
        }
    }
}
