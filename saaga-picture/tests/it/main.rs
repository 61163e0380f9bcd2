//! Tests of the canvas and the axis helpers.

use saaga_picture::{Align, CHARACTER_WIDTH, Canvas, Color, Rect, clock_label, shorten, ticks};

fn inked(canvas: &Canvas) -> Vec<(i64, i64)> {
    let points = (0..40).flat_map(|x| (0..20).map(move |y| (x, y)));
    points.filter(|(x, y)| canvas.pixel(*x, *y) != Some(Color::BACKGROUND)).collect()
}

#[test]
fn shapes_cover_their_pixels_and_are_clipped() {
    let mut canvas = Canvas::new(40, 20);
    canvas.fill(Rect::new(-1e300, 3.0, 1.0, 1.0), Color::TEXT);
    canvas.fill(Rect::new(5.0, 19.0, 0.01, 1e300), Color::TEXT);
    canvas.line((-1e9, -1e9), (1.0, 1.0), Color::TEXT);
    assert_eq!(inked(&canvas), [(0, 0), (1, 1), (5, 19)]);
}

#[test]
fn a_right_aligned_label_ends_at_its_x() {
    let mut canvas = Canvas::new(40, 20);
    canvas.label(30.0, 0.0, "é日", Align::Right, Color::TEXT);
    let inked = inked(&canvas);
    assert!(inked.len() > 20);
    assert!(inked.iter().all(|(x, _)| (30.0 - 2.0 * CHARACTER_WIDTH..30.0).contains(&(*x as f64))));
}

#[test]
fn the_png_decodes_to_the_canvas() {
    let mut canvas = Canvas::new(2, 1);
    canvas.fill(Rect::new(1.0, 0.0, 1.0, 1.0), Color(1, 2, 3));
    let mut pixels = [0; 6];
    let decoder = png::Decoder::new(std::io::Cursor::new(canvas.to_png().unwrap()));
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [24, 26, 31, 1, 2, 3]);
}

#[test]
fn axes_get_round_marks_and_short_labels() {
    assert_eq!(ticks(3.0, 47.0, 5), [10.0, 20.0, 30.0, 40.0]);
    assert!(ticks(1.0, 1.0, 5).is_empty());
    assert_eq!([7.0, 62.25, 59.9999].map(clock_label), ["0:07", "1:02.25", "1:00"]);
    assert_eq!(shorten("Lead vocal", 6.5 * CHARACTER_WIDTH), "Lead..");
}
