//! Pictures of slides, and the pictures on them.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use image::{ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use pptx::Deck;
use pptx::compose::Content;
use pptx::picture::Picture;
use pptx::render::Renderer;
use pptx::shape::Frame;
use serde_json::json;

use crate::{bytes, edit, empty_slide, reopened, sample, slide};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// At a width of 1280, there are 96 pixels an inch.
fn drawn(deck: &Deck, number: usize, width: u32) -> RgbImage {
    let drawn = Renderer::new(deck, &[number]).unwrap().draw(number, width).unwrap();
    assert_eq!(drawn.skipped_images, 0);
    image::load_from_memory(&drawn.png).unwrap().into_rgb8()
}

/// Red on the left, and blue on the right.
fn halves(width: u32, height: u32) -> Picture {
    let mut file = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(width, height, |x, _| Rgb(if x < width / 2 { RED } else { BLUE }));
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    Picture::bitmap(file).unwrap()
}

fn with_picture(picture: &Picture) -> Deck {
    let mut deck = empty_slide();
    deck.add_picture(&deck.slide(1).unwrap(), picture, deck.size().unwrap(), None).unwrap();
    deck
}

#[test]
fn a_connector_is_drawn_with_its_arrowhead_at_the_shape_that_it_goes_to() {
    for (from, to, is_at_left) in [("left", "right", false), ("right", "left", true)] {
        let mut deck = empty_slide();
        let edits = json!([
            {"add": "rect", "name": "left", "x": 1, "y": 5, "width": 1, "height": 1},
            {"add": "rect", "name": "right", "x": 6, "y": 5, "width": 1, "height": 1},
            {"add": "connector", "from": from, "to": to, "line_width": 9, "line_color": "#FF0000"},
        ]);
        edit(&mut deck, edits).unwrap();
        let picture = drawn(&deck, 1, 1280);
        let is_red_beside_the_line = |x| picture.get_pixel(x, 528 + 10).0 == RED;
        assert_eq!([192 + 30, 384, 576 - 30].map(is_red_beside_the_line), [is_at_left, false, !is_at_left]);
    }
}

struct Counted {
    file: Cursor<Vec<u8>>,
    bytes_read: Rc<Cell<usize>>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|count| self.bytes_read.update(|sum| sum + count))
    }
}

impl Seek for Counted {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.file.seek(place)
    }
}

#[test]
fn a_video_and_the_pictures_of_other_slides_are_not_read() {
    let mut deck = sample();
    let noise: Vec<_> = std::iter::repeat_with(|| fastrand::u8(..)).take(500_000).collect();
    for (slide, kind, part, content_type) in
        [(1, "video", "ppt/media/film.mp4", "video/mp4"), (2, "image", "ppt/media/photo.jpg", "image/jpeg")]
    {
        deck.package.add_bytes(part, content_type, &noise[..]).unwrap();
        deck.package.relate(&deck.slide(slide).unwrap().part, kind, part).unwrap();
    }
    let bytes_read = Rc::new(Cell::new(0));
    let deck = Deck::open(Counted { file: Cursor::new(bytes(&mut deck)), bytes_read: bytes_read.clone() }).unwrap();
    drawn(&deck, 1, 160);
    assert_eq!(deck.check("pptx", |_| Ok(())).unwrap().unmeasured, [0; 0]);
    assert!(bytes_read.get() < noise.len() / 2, "{bytes_read:?}");
}

#[test]
fn a_slide_is_drawn_with_its_own_number() {
    let mut deck = empty_slide();
    deck.compose(&Content::default(), Some(1), true).unwrap();
    let mut master = deck.package.xml("ppt/slideMasters/slideMaster1.xml").unwrap().as_ref().clone();
    let mut number = master.select_mut(&|shape| shape.is("p:sp") && shape.find("a:fld").is_some()).remove(0).clone();
    number.prune(&|mark| mark.is("p:ph"));
    deck.package.xml_mut("ppt/slideMasters/slideMaster1.xml").unwrap().find_mut("p:spTree").unwrap().push(number);
    let [first, second] = [1, 2].map(|number| drawn(&deck, number, 640));
    assert!(first != second);
    deck.package.xml_mut("ppt/presentation.xml").unwrap().set("firstSlideNum", 0);
    assert!(drawn(&deck, 2, 640) == first);
}

#[test]
fn a_picture_that_is_shrunk_keeps_its_crop_and_its_tiles() {
    let mut deck = with_picture(&halves(800, 450));
    let colors = |deck: &Deck| {
        let picture = drawn(deck, 1, 160);
        [20, 60, 100, 140].map(|x| picture.get_pixel(x, 45).0)
    };
    assert_eq!(colors(&deck), [RED, RED, BLUE, BLUE]);
    slide(&mut deck, 1).find_mut("p:blipFill").unwrap().insert(crate::markup(r#"<a:srcRect r="25000" l="40000"/>"#));
    assert_eq!(colors(&deck), [RED, BLUE, BLUE, BLUE]);

    // At a fifth of its size, the tile is half as wide as the slide.
    let mut deck = empty_slide();
    deck.add_picture(&deck.slide(1).unwrap(), &halves(3200, 1300), Frame::default(), None).unwrap();
    let root = slide(&mut deck, 1);
    let blip = root.find("a:blip").unwrap().clone();
    root.prune(&|shape| shape.is("p:pic"));
    let mut background =
        crate::markup(r#"<p:bg><p:bgPr><a:blipFill><a:tile sx="20000" sy="20000"/></a:blipFill></p:bgPr></p:bg>"#);
    background.find_mut("a:blipFill").unwrap().insert(blip);
    root.ensure("p:cSld").insert(background);
    assert_eq!(colors(&deck), [RED, BLUE, RED, BLUE]);
}

#[test]
fn the_same_image_is_stored_once() {
    let mut deck = reopened(&mut with_picture(&halves(4, 4)));
    for width in [4, 6, 6] {
        deck.add_picture(&deck.slide(1).unwrap(), &halves(width, 4), deck.size().unwrap(), None).unwrap();
    }
    assert_eq!(deck.package.names().filter(|name| name.ends_with(".png")).count(), 2);
}

fn red_pixels_of_svg(content: &str) -> usize {
    let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="160" height="20">{content}</svg>"#);
    let deck = with_picture(&Picture::svg(Cursor::new(svg)).unwrap());
    let bitmap = image::load_from_memory(&deck.package.bytes("ppt/media/image1.png").unwrap()).unwrap();
    bitmap.into_rgb8().pixels().filter(|pixel| pixel.0 == RED).count()
}

#[test]
fn the_bitmap_of_an_svg_has_its_text_in_any_font() {
    for font in ["", r#"font-family="sans-serif""#, r#"font-family="No Such Font""#] {
        assert!(red_pixels_of_svg(&format!(r#"<text y="15" fill="red" {font}>Harbour</text>"#)) > 5000, "{font}");
    }
}

#[test]
fn the_bitmap_of_an_svg_has_the_photos_within_it() {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_pixel(8, 8, Rgb(RED)).write_to(&mut file, ImageFormat::Png).unwrap();
    let address: String = file.get_ref().iter().map(|byte| format!("%{byte:02X}")).collect();
    assert!(red_pixels_of_svg(&format!(r#"<image width="20" height="20" href="data:image/png,{address}"/>"#)) > 30_000);
}

#[test]
fn the_colour_under_transparent_pixels_does_not_show() {
    let mut file = Cursor::new(Vec::new());
    let stripes = RgbaImage::from_fn(1600, 900, |x, _| Rgba(if x % 4 < 2 { [255, 0, 0, 255] } else { [0; 4] }));
    stripes.write_to(&mut file, ImageFormat::Png).unwrap();
    let [red, green, _] = drawn(&with_picture(&Picture::bitmap(file).unwrap()), 1, 200).get_pixel(100, 50).0;
    assert!(red > 250 && (100..156).contains(&green), "{red} {green}");
}

#[test]
fn a_circular_use_in_an_svg_is_skipped() {
    for length in 1..=3 {
        let group = |index: usize| format!(r##"<g id="g{index}"><use href="#g{}"/></g>"##, (index + 1) % length);
        let circle: String = (0..length).map(group).collect();
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="1">{circle}<rect width="16" height="1" fill="red"/></svg>"#
        );
        assert_eq!(drawn(&with_picture(&Picture::svg(Cursor::new(svg)).unwrap()), 1, 200).get_pixel(100, 50).0, RED);
    }
}
