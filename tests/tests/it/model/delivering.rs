//! Where a render ends, and how stems are levelled.

use reaper_audio::testing::{Planes, noise, read_all, residual_db, sine, write_wav};
use reaper_audio::{UNWATCHED, measure, peak_of};
use reaper_plugins::Kind;
use saaga_tests::Client;
use serde_json::{Value, json};

use super::{RATE, chain, item, list, on_both_backends, track};

fn rendered(saaga: &mut Client, mut arguments: Value) -> Vec<Value> {
    arguments["overwrite"] = true.into();
    list(&saaga.ok("render_project", arguments)["files"]).to_vec()
}

fn samples(file: &Value) -> Vec<Vec<f32>> {
    read_all(file["path"].as_str().unwrap().as_ref()).unwrap()
}

fn sum_of(files: &[Value]) -> Vec<Vec<f32>> {
    let mut sum = samples(&files[0]);
    for file in &files[1..] {
        for (sum, sample) in sum.iter_mut().flatten().zip(samples(file).iter().flatten()) {
            *sum += sample;
        }
    }
    sum
}

#[test]
fn a_whole_project_rings_out_and_a_set_length_says_what_it_cuts() {
    let wet = track(&format!("{}|{}", chain(Kind::Reverb, &[]), item("200.wav", "")));
    on_both_backends(&format!("{wet}|{}", track(&item("300.wav", ""))), |_, saaga| {
        let whole = &rendered(saaga, json!({"bit_depth": 32}))[0];
        let left = &samples(whole)[0];
        assert!(whole["tail"].as_f64().unwrap() > 0.2 && whole["warning"].is_null(), "{whole}");
        assert!(peak_of(&left[left.len() - 80..]) < 1e-3);
        let stems = rendered(saaga, json!({"source": "stems", "bit_depth": 32}));
        assert_eq!([&stems[0]["frames"], &stems[1]["frames"]], [&whole["frames"]; 2]);
        assert!(residual_db(&sum_of(&stems), &samples(whole)) < -110.0);
        for (arguments, seconds, is_cut) in [
            (json!({"bounds": "custom", "end": 1}), 1.0, true),
            (json!({"tail": 0.05}), 1.05, true),
            (json!({"source": "items_via_master", "items": ["0"]}), 1.0, true),
            (json!({"source": "items_via_master", "items": ["1"]}), 1.0, false),
            (json!({"bounds": "custom", "end": 0.5}), 0.5, false),
            (json!({"tail": 5}), 6.0, false),
        ] {
            let file = &rendered(saaga, arguments)[0];
            assert_eq!((file["duration"].as_f64(), file["warning"].is_string()), (Some(seconds), is_cut), "{file}");
        }
        saaga.ok("edit_markers", json!({"markers": [{"position": 1, "name": "=END"}]}));
        assert_eq!(rendered(saaga, json!({}))[0]["duration"], 1.0);
    });
}

#[test]
fn stems_share_one_gain_and_their_sum_meets_the_target() {
    let tracks = [item("200.wav", ""), format!("VOLPAN 0.1 0 -1|{}", item("300.wav", "")), String::new()];
    on_both_backends(&tracks.map(|lines| track(&lines)).join("|"), |_, saaga| {
        let stems = rendered(saaga, json!({"source": "stems", "target_lufs": -20}));
        let peak = |stem: usize| stems[stem]["peak_db"].as_f64().unwrap();
        assert!((peak(0) - peak(1) - 20.0).abs() < 0.02, "{stems:?}");
        assert!(stems.iter().all(|stem| stem["gain_db"] == stems[0]["gain_db"]));
        let sum = measure(&mut Planes::new(RATE, &sum_of(&stems)), UNWATCHED).unwrap();
        assert!((sum.lufs + 20.0).abs() < 0.2, "{sum:?}");
    });
}

#[test]
fn limited_stems_sum_to_the_limited_mix() {
    on_both_backends(&[track(&item("hits.wav", "")), track(&item("hiss.wav", ""))].join("|"), |sandbox, saaga| {
        let mut hits = sine(200.0, 0.05, 1.0, RATE);
        hits[4_000..4_040].copy_from_slice(&sine(200.0, 0.9, 0.005, RATE));
        write_wav(&sandbox.path("hits.wav"), RATE, &[hits]).unwrap();
        write_wav(&sandbox.path("hiss.wav"), RATE, &[noise(1, 0.02, 8_000)]).unwrap();
        let level = |source: &str| json!({"source": source, "bit_depth": 32, "target_lufs": -14, "true_peak_db": -3});
        let stems = rendered(saaga, level("stems"));
        assert!(stems[0]["limited_db"].as_f64().unwrap() > 3.0, "{stems:?}");
        let sum = sum_of(&stems);
        let measured = measure(&mut Planes::new(RATE, &sum), UNWATCHED).unwrap();
        assert!((measured.lufs + 14.0).abs() < 0.2 && measured.true_peak_db <= -3.0, "{measured:?}");
        assert!(residual_db(&sum, &samples(&rendered(saaga, level("master"))[0])) < -40.0);
    });
}

#[test]
fn stems_that_cancel_each_stay_under_the_ceiling() {
    let tracks = [item("200.wav", ""), format!("IPHASE 1|{}", item("200.wav", ""))];
    on_both_backends(&tracks.map(|lines| track(&lines)).join("|"), |_, saaga| {
        let stems = rendered(saaga, json!({"source": "stems", "bit_depth": 32, "true_peak_db": -20}));
        assert!(stems.iter().all(|stem| stem["true_peak_db"].as_f64().unwrap() <= -20.0), "{stems:?}");
        assert_eq!(peak_of(&sum_of(&stems)[0]), 0.0);
    });
}
