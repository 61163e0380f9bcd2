//! Renders of more files than a server may have open.

use reaper_audio::testing::{residual_db, sine, write_wav};
use saaga_tests::{Client, Sandbox};
use serde_json::json;

use super::{RATE, item, mix, note, sampler, studio, track};
use crate::crowds::small_server;

const COUNT: usize = 300;

fn with_few_files(sandbox: &Sandbox) -> Client {
    small_server(sandbox, &["--project", "song.rpp"])
}

#[test]
fn more_recordings_and_samplers_play_than_files_can_be_open() {
    let quiet = |lines: String| track(&format!("VOLPAN 0.005 0 -1|{lines}"));
    let recordings = (0..COUNT).map(|number| quiet(item(&format!("{number}.wav"), "LENGTH 3")));
    let sandbox = studio(&recordings.collect::<Vec<_>>().join("|"));
    // Longer than a decoder reads at once.
    let tone = [sine(200.0, 0.25, 3.0, RATE)];
    for number in 0..COUNT {
        write_wav(&sandbox.path(format!("{number}.wav")), RATE, &tone).unwrap();
    }
    let expected = [sine(200.0, 0.25 * 0.005 * COUNT as f64, 3.0, RATE)];
    assert!(residual_db(&mix(&sandbox, &mut with_few_files(&sandbox), 3.0)[..1], &expected) < -90.0);

    let samplers =
        (0..COUNT).map(|number| quiet(format!("<FXCHAIN|{}|>|{}", sampler(&format!("{number}.wav")), note(60, ""))));
    sandbox.write("song.rpp", super::project(&samplers.collect::<Vec<_>>().join("|")));
    let played = mix(&sandbox, &mut with_few_files(&sandbox), 1.0);
    assert!(residual_db(&[played[0][100..].to_vec()], &[expected[0][100..8_000].to_vec()]) < -90.0);
}

#[test]
fn thousands_of_looping_recordings_fit_in_memory() {
    let sandbox = studio(&vec![track(&item("long.wav", "LOOP 1|LENGTH 0.1|VOLPAN 0.001 0 1")); 3_000].join("|"));
    write_wav(&sandbox.path("long.wav"), RATE, &vec![sine(200.0, 0.25, 15.0, RATE); 2]).unwrap();
    let played = mix(&sandbox, &mut with_few_files(&sandbox), 0.1);
    assert!(residual_db(&played[..1], &[sine(200.0, 0.75, 0.1, RATE)]) < -70.0);
}

#[test]
fn more_stems_and_regions_are_written_than_files_can_be_open() {
    let tracks = vec![track(&item("200.wav", "LENGTH 0.05")); COUNT];
    let regions = (1..=COUNT).map(|number| format!("MARKER {number} 0 same 1|MARKER {number} 0.01 \"\" 1"));
    let sandbox = studio(&regions.chain(tracks).collect::<Vec<_>>().join("|"));
    let mut saaga = with_few_files(&sandbox);
    saaga.ok("render_project", json!({"source": "stems", "filename": "stems/$track.wav", "true_peak_db": -1}));
    saaga.ok("update_tracks", json!({"updates": [{"track": "0", "solo": true}]}));
    saaga.ok("render_project", json!({"bounds": "project_regions", "filename": "regions/$region.wav"}));
    assert_eq!(["stems", "regions"].map(|folder| sandbox.path(folder).read_dir().unwrap().count()), [COUNT; 2]);
}

#[test]
fn more_recordings_at_once_than_the_limit_are_refused() {
    let sandbox = studio(&track(&vec![item("200.wav", ""); 5_001].join("|")));
    let error = with_few_files(&sandbox).err("render_project", json!({}));
    assert!(error.to_string().contains("5000 recordings"), "{error}");
}
