//! A project with damaged fields and lines is refused or worked on, and never brings the server down.
//! `FUZZ_ROUNDS` makes the run longer.

use fastrand::Rng;
use serde_json::json;

use crate::fixtures::song_and_deck;

const ODD_FIELDS: [&str; 14] = [
    "",
    "0",
    "-1",
    "1e308",
    "-1e308",
    "1e-300",
    "nan",
    "inf",
    "4294967296",
    "9223372036854775807",
    "é",
    "\"",
    "ff",
    "999999",
];

fn damaged(project: &str, rng: &mut Rng) -> String {
    let damage = |line: &str| {
        let mut fields: Vec<_> = line.split_whitespace().collect();
        match rng.u8(..60) {
            _ if fields.len() < 2 || line.contains('<') => {}
            0 => fields.clear(),
            1 => return format!("{line}\n{line}\n"),
            2..6 => {
                let index = rng.usize(1..fields.len());
                fields[index] = ODD_FIELDS[rng.usize(..ODD_FIELDS.len())];
            }
            _ => {}
        }
        fields.join(" ") + "\n"
    };
    project.lines().map(damage).collect()
}

#[test]
fn no_damage_causes_a_fault() {
    let sandbox = song_and_deck();
    let whole = String::from_utf8(sandbox.read("song.rpp")).unwrap();
    let mut saaga = sandbox.serve_limited("-v 4194304", &["--backend", "embedded", "--log-level", "off"]);
    let calls = [
        ("open_project", json!({"filename": "damaged.rpp", "discard_changes": true})),
        ("inspect_project_file", json!({"kwargs_list": [{"path": "damaged.rpp"}]})),
        ("get_project_overview", json!({})),
        ("audit_project", json!({})),
        ("list_items", json!({})),
        ("get_routing", json!({})),
        ("get_fx_chain", json!({"track": "0"})),
        ("get_midi_notes", json!({"item": "0"})),
        ("draw_project", json!({})),
        ("draw_project", json!({"item": "0"})),
        ("export_midi", json!({"path": "out.mid", "overwrite": true})),
        (
            "render_project",
            json!({"filename": "out.wav", "bounds": "custom", "start": 0.5, "end": 1.1, "overwrite": true}),
        ),
        ("edit_midi_notes", json!({"item": "0", "transpose": 1})),
        ("duplicate_track", json!({"track": "0"})),
        ("cut_time_ranges", json!({"ranges": [{"start": 0.5, "end": 0.75}]})),
        ("delete_track", json!({"track_index": 1})),
    ];
    let (mut faults, mut successes) = (Vec::new(), vec![0; calls.len()]);
    for seed in 0..std::env::var("FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap()) {
        sandbox.write("damaged.rpp", damaged(&whole, &mut Rng::with_seed(seed)));
        for ((tool, arguments), successes) in calls.iter().zip(&mut successes) {
            // Shown on failure, to name what brought the server down.
            println!("seed {seed}: {tool}");
            let Some(reply) = saaga.call_or_cancel(tool, arguments.clone()) else { continue };
            faults.extend(reply.text().contains(r#""ExceptionType":"Internal""#).then_some((seed, tool)));
            *successes += u32::from(!reply.is_error());
        }
    }
    saaga.finish();
    assert!(faults.is_empty(), "{faults:?}\n{}", sandbox.cli(&["logs", "--failed", "--json"]).stdout);
    assert!(successes.iter().all(|count| *count > 0), "{successes:?}");
}
