//! A bounce leaves the mix as it was.

use reaper_audio::peak_of;
use reaper_audio::testing::{read_all, residual_db};
use reaper_plugins::Kind;
use serde_json::json;

use super::{chain, item, mix, note, on_both_backends, project, tones, track};

fn playing(hertz: u32, lines: &str) -> String {
    track(&format!("{lines}|{}", item(&format!("{hertz}.wav"), "")))
}

/// A project, the tracks to bounce, and what becomes of the first of them.
struct Case {
    parts: Vec<String>,
    tracks: &'static [&'static str],
    source: &'static str,
}

fn cases() -> Vec<Case> {
    let muted = |parts: &[String], tracks| Case { parts: parts.into(), tracks, source: "muted" };
    let sending = |parts: &[String], tracks| Case { parts: parts.into(), tracks, source: "main send off" };
    let reverb = chain(Kind::Reverb, &[]);
    let ducker = chain(Kind::Compressor, &[("Threshold", 0.01), ("Ratio", 20.0), ("SignIn", 2.0)]);
    let hall = |mode: u8| track(&format!("AUXRECV 0 {mode} 0.5 0.3 0|{reverb}"));
    let folder = |lines: &str| track(&format!("ISBUS 1 1|VOLPAN 0.7 0.2 -1|{lines}"));
    vec![
        muted(&["PANLAW 0.5|PANMODE 5".into(), playing(200, "VOLPAN 0.8 -0.4 -1|IPHASE 1")], &["0"]),
        muted(&[playing(200, &reverb)], &["0"]),
        muted(&[playing(200, &chain(Kind::Limiter, &[])), playing(300, "")], &["0"]),
        sending(&[playing(200, "VOLPAN 0.5 0 -1"), hall(0)], &["0"]),
        sending(&[playing(200, "MAINSEND 0|VOLPAN 0.5 0 -1"), hall(1)], &["0"]),
        sending(&[playing(200, ""), hall(3)], &["0", "1"]),
        sending(&[playing(200, ""), playing(300, &format!("NCHAN 4|AUXRECV 0 0 1 0 0 0 0 0 2|{ducker}"))], &["0"]),
        muted(&[folder(&reverb), playing(200, ""), playing(300, "ISBUS 2 -1"), playing(500, "")], &["2"]),
        muted(&[folder(""), playing(200, ""), playing(300, "ISBUS 2 -1"), playing(500, "")], &["0", "1"]),
        sending(&[folder(""), playing(200, "ISBUS 2 -1"), track("AUXRECV 1 0 1 0 0")], &["0"]),
        sending(&[folder(&chain(Kind::Synth, &[])), track(&format!("ISBUS 2 -1|{}", note(60, "")))], &["1"]),
        muted(
            &[folder(&format!("NCHAN 4|{ducker}")), playing(200, ""), playing(300, "MAINSEND 1 2|ISBUS 2 -1")],
            &["2"],
        ),
        sending(
            &[
                folder(&format!("NCHAN 4|{ducker}")),
                playing(200, "NCHAN 4|AUXRECV 2 0 1 0 0 0 0 0 2|ISBUS 2 -1"),
                playing(300, "MAINSEND 0"),
            ],
            &["1"],
        ),
        muted(&[playing(200, "MUTESOLO 0 2 0"), playing(300, "")], &["0"]),
        muted(&[playing(200, "MUTESOLO 0 2 0"), playing(300, "")], &["1"]),
        muted(&[playing(200, "MUTESOLO 1 0 0"), playing(300, "")], &["0"]),
    ]
}

#[test]
fn the_mix_nulls_after_a_bounce() {
    on_both_backends("", |sandbox, saaga| {
        for (number, Case { parts, tracks, source }) in cases().into_iter().enumerate() {
            let path = sandbox.write(format!("{number}.rpp"), project(&parts.join("|")));
            saaga.ok("open_project", json!({"filename": path, "discard_changes": true}));
            let before = mix(sandbox, saaga, 4.0);
            let reply = saaga.ok("bounce_tracks", json!({"tracks": tracks}));
            assert_eq!(reply["files"][0]["source"], source, "case {number}");
            let residual = residual_db(&mix(sandbox, saaga, 4.0), &before);
            assert!(residual < -95.0, "case {number}: {residual} dB");
        }
    });
}

#[test]
fn a_track_that_a_solo_silences_is_bounced_whole() {
    on_both_backends(&[playing(200, "MUTESOLO 0 2 0"), playing(300, "")].join("|"), |sandbox, saaga| {
        saaga.ok("bounce_tracks", json!({"tracks": ["1"]}));
        assert_eq!(tones(&mix(sandbox, saaga, 1.0)[0]), [200]);
        saaga.ok("update_tracks", json!({"updates": [{"track": "0", "solo": false}]}));
        assert_eq!(tones(&mix(sandbox, saaga, 1.0)[0]), [200, 300]);
    });
}

#[test]
fn a_folder_that_a_solo_leaves_half_heard_is_refused() {
    let body = [track("ISBUS 1 1"), playing(200, "MUTESOLO 0 2 0"), playing(300, "ISBUS 2 -1")].join("|");
    on_both_backends(&body, |_, saaga| {
        assert!(saaga.err("bounce_tracks", json!({"tracks": ["0"]})).to_string().contains("Clear the solos"));
        assert_eq!(saaga.ok("get_track_count", json!({}))["count"], 3);
    });
}

#[test]
fn a_bounce_waits_for_a_late_echo_and_adds_nothing_to_a_dry_track() {
    let echo = chain(Kind::Delay, &[("1: Length (time)", 6_000.0)]);
    on_both_backends(&[playing(200, &echo), playing(300, "")].join("|"), |_, saaga| {
        let files = saaga.ok("bounce_tracks", json!({"tracks": ["0", "1"], "add_to_project": false}))["files"].clone();
        let echoed = read_all(files[0]["path"].as_str().unwrap().as_ref()).unwrap();
        assert!(peak_of(&echoed[0][52_000..]) > 0.01, "{files}");
        assert_eq!(files[1]["duration"], 1.0);
    });
}

#[test]
fn a_folder_that_is_heard_whole_through_a_solo_is_refused_for_that_solo() {
    on_both_backends(&[track("ISBUS 1 1"), playing(200, "MUTESOLO 0 2 0|ISBUS 2 -1")].join("|"), |_, saaga| {
        let error = saaga.err("bounce_tracks", json!({"tracks": ["0"]})).to_string();
        assert!(error.contains("because other tracks are soloed") && !error.contains("in part"), "{error}");
        saaga.ok("bounce_tracks", json!({"tracks": ["0"], "add_to_project": false}));
    });
}
