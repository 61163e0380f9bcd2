use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reaper_rpp::Document;
use reaper_rpp::marker::{self, Marker, MarkerList};
use reaper_rpp::tempo::{TempoMap, TempoPoint, TimeSignature};

fn project(body: &str) -> Document {
    Document::parse(format!("<REAPER_PROJECT\n{body}>\n")).unwrap()
}

fn tempo_map(points: &str) -> TempoMap {
    TempoMap::read(project(&format!("TEMPO 100 7 4\n<TEMPOENVEX\n{points}>\n")).root())
}

fn real_projects() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reaper/projects")
}

#[test]
fn without_markers_the_tempo_line_holds() {
    let map = tempo_map("");
    assert_eq!((map.quarters_at(6.0), map.seconds_at(-5.0), map.bar(2).start), (10.0, -3.0, 14.0));
}

#[test]
fn a_ramp_passes_at_its_mean_tempo() {
    let map = tempo_map("PT 0 60 0\nPT 4 180 1\n");
    assert_eq!((map.quarters_at(2.0), map.quarters_at(4.0), map.quarters_at(5.0)), (3.0, 8.0, 11.0));
    assert_eq!((map.seconds_at(3.0), map.bpm_at(2.0)), (2.0, 120.0));
}

#[test]
fn a_signature_inside_a_bar_cuts_it_short() {
    let map = tempo_map("PT 0 60 1 262148 0 1\nPT 6 60 1 524294 0 5\n");
    assert_eq!((map.bar(1).start, map.bar(1).end, map.bar(3).start), (4.0, 6.0, 9.0));
    let (bar, beat) = map.bar_and_beat_at(10.0);
    assert_eq!((bar.index, bar.signature.to_string(), beat), (3, "6/8".into(), 2.0));
}

#[test]
fn a_new_tempo_marker_is_spelled_as_reaper_spells_it() {
    let point = TempoPoint { time: 4.0, bpm: 120.0, signature: TimeSignature::new(7, 4), ramps: false };
    assert_eq!(point.to_line().content(), b"PT 4.000000000000 120.0000000000 1 262151 0 1");
}

#[test]
fn a_moved_region_takes_its_render_matrix_along() {
    let region = "MARKER 1 1 a 1 0 1 R\n<REGIONRENDER 1\n>\nMARKER 1 2 \"\" 1\n";
    let mut document = project(&format!("{region}MARKER 1 3 b 0 16777471 1 B\n"));
    let found = marker::read(document.root());
    assert_eq!((found[0].marker.end, found[1].marker.color), (Some(2.0), Some([0, 0, 255])));
    let moved = Marker { number: 7, start: 4.0, end: Some(5.0), ..found[0].marker.clone() };
    let mut list = MarkerList::read(document.root());
    list.update(0, &moved);
    list.write(document.root_mut());
    let expected = "MARKER 1 3 b 0 16777471 1 B\nMARKER 7 4 a 1 0 1 R\n<REGIONRENDER 7\n>\nMARKER 7 5 \"\" 1\n";
    assert_eq!(document.to_bytes(), project(expected).to_bytes());
}

#[test]
fn an_inserted_region_reads_back() {
    let mut document = project("<TRACK\n>\n");
    let region = Marker { number: 2, start: 1.5, end: Some(3.0), name: "Verse \"1\"".into(), color: Some([1, 2, 3]) };
    let mut list = MarkerList::read(document.root());
    list.insert(&region);
    list.write(document.root_mut());
    let read = Document::parse(document.to_bytes()).unwrap();
    assert_eq!((&marker::read(read.root())[0].marker, read.root().position("<TRACK")), (&region, Some(2)));
}

#[test]
#[ignore = "needs ../shared"]
fn real_projects_have_their_markers_and_regions() {
    let sources = fs::read_to_string(real_projects().join("SOURCES.tsv")).unwrap();
    for row in sources.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let document = Document::parse(fs::read(real_projects().join(row[0])).unwrap()).unwrap();
        assert_eq!(marker::read(document.root()).len().to_string(), row[8], "{}", row[0]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_signature_changes_fall_on_bar_lines() {
    let document = Document::parse(fs::read(real_projects().join("gman-reddworf-v6.66.rpp")).unwrap()).unwrap();
    let map = TempoMap::read(document.root());
    // 25 and a half bars of 4/4, which the file flags as partial; 51 of 4/4; 31 of 3/8.
    let bars = [76.5, 229.5, 264.375].map(|time| map.bar_and_beat_at(time)).map(|(bar, beat)| (bar.index, beat));
    assert_eq!(bars, [(26, 0.0), (77, 0.0), (108, 0.0)]);
    assert_eq!(map.bar(107).end - map.bar(107).start, 1.5);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_marker_list_is_written_as_it_stands(edits in prop::collection::vec((0..5, 0..6usize, 0.0..1.0, any::<bool>()), 0..30)) {
        let mut document = project("<TRACK\n>\n");
        let mut list = MarkerList::read(document.root());
        let all = |list: &MarkerList| Vec::from_iter((0..).map_while(|index| list.get(index).cloned()));
        for (kind, index, start, is_region) in edits.into_iter().chain([(2, 0, 0.0, false)]) {
            let start = f64::round(start * 4.0);
            let moved = |old: Marker| Marker { start, end: old.end.map(|_| start + 2.0), name: format!("n {index}"), ..old };
            match (kind, list.get(index).cloned()) {
                (0, Some(old)) => list.update(index, &moved(old)),
                (1, Some(_)) => list.remove(index),
                (2, _) => {
                    let expected = all(&list);
                    list.write(document.root_mut());
                    list = MarkerList::read(document.root());
                    prop_assert_eq!(all(&list), expected);
                }
                _ => {
                    let number = list.free_number(is_region);
                    prop_assert_eq!(Some(number), (1..).find(|number| list.find(*number, is_region).is_none()));
                    list.insert(&moved(Marker { number, end: is_region.then_some(0.0), ..Marker::default() }));
                }
            }
            for (index, marker) in all(&list).iter().enumerate() {
                prop_assert_eq!(list.find(marker.number, marker.is_region()), Some(index));
            }
        }
    }

    #[test]
    fn seconds_and_quarters_convert_both_ways(
        points in prop::collection::vec((0.0..100.0, 1.0..960.0, any::<bool>(), 0..8i64), 0..8),
        seconds in -10.0..120.0,
    ) {
        let point = |(time, bpm, ramps, beats)| TempoPoint { time, bpm, ramps, signature: TimeSignature::new(beats, 8) };
        let map = TempoMap::new(90.0, TimeSignature::COMMON, points.into_iter().map(point).collect());
        let quarters = map.quarters_at(seconds);
        prop_assert!((map.seconds_at(quarters) - seconds).abs() < 1e-8);
        let bar = map.bar_at(quarters);
        prop_assert!(bar.start <= quarters + 1e-6 && quarters < bar.end);
    }
}
