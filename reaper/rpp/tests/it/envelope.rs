use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reaper_rpp::envelope::{Envelope, Point, Shape, fader_to_gain, gain_to_fader};
use reaper_rpp::{Block, Line, parse_fragment};

fn block(body: &str) -> Block {
    parse_fragment(format!("<VOLENV2\n{body}\n>").as_bytes()).unwrap()[0].as_block().unwrap().clone()
}

#[test]
fn fader_positions_are_those_that_reaper_gives() {
    let table = [(12.0, 1000.0), (3.0, 782.758924), (0.0, 716.217850), (-18.0, 390.797054), (-90.0, 25.138597)];
    for (db, position) in table {
        let gain = 10f64.powf(db / 20.0);
        assert!((gain_to_fader(gain) - position).abs() < 1e-5, "{db} dB");
        assert!((fader_to_gain(position) / gain - 1.0).abs() < 1e-6, "{db} dB");
    }
}

#[test]
fn each_shape_has_its_value_a_quarter_of_the_way() {
    for (shape, expected) in [(0, 0.25), (1, 0.0), (2, 0.15625), (3, 0.578125), (4, 0.015625), (5, 0.25)] {
        let envelope = Envelope::read(&block(&format!("PT 1 0 {shape}\nPT 5 1 0")));
        assert_eq!([0.0, 2.0, 9.0].map(|time| envelope.value_at(time).unwrap()), [0.0, expected, 1.0], "{shape}");
    }
}

#[test]
fn a_scaled_envelope_travels_along_the_fader() {
    let envelope = Envelope::read(&block("VOLTYPE 1\nPT 0 0 0\nPT 716.21785 1 0"));
    assert!((20.0 * envelope.value_at(390.797054).unwrap().log10() + 18.0).abs() < 1e-5);
}

#[test]
fn two_points_at_one_time_are_a_jump() {
    let envelope = Envelope::read(&block("ACT 0\nPT 0 0 0\nPT 1 1 0\nPT 1 5 0"));
    assert_eq!(
        (envelope.value_approaching(1.0), envelope.value_at(1.0), envelope.active),
        (Some(1.0), Some(5.0), false)
    );
    assert_eq!(Envelope::read(&block("ACT 1")).value_at(0.0), None);
}

#[test]
fn an_edit_keeps_the_other_fields_as_they_were_spelled() {
    let mut line = Line::new("PT 1.500000 0.25 5 0 1 0 -0.30 9");
    let point = Point::read(&line);
    assert_eq!(point, Point { time: 1.5, value: 0.25, shape: Shape::Bezier, tension: -0.3, selected: true });
    Point { value: 2.0, ..point }.write(&mut line);
    assert_eq!(line.content(), b"PT 1.500000 2 5 0 1 0 -0.30 9");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn blocks_and_constants_agree_with_single_values(
        points in prop::collection::vec((0..8, 0..3, 0..6), 1..6), scaled in 0..2, start in -2..9,
    ) {
        let lines: Vec<_> = points.iter().map(|(time, value, shape)| format!("PT {time} {value} {shape}")).collect();
        let envelope = Envelope::read(&block(&format!("VOLTYPE {scaled}\n{}", lines.join("\n"))));
        let (start, mut values) = (f64::from(start), [0.0; 9]);
        envelope.fill(start, 0.25, &mut values);
        for (index, value) in values.into_iter().enumerate() {
            prop_assert_eq!(value, envelope.value_at(start + 0.25 * index as f64).unwrap() as f32);
            prop_assert!(envelope.constant_over(start, start + 2.0).is_none_or(|constant| constant as f32 == value));
        }
    }
}
