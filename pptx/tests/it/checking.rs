//! One good deck, and copies of it with one fault each.

use std::io::Cursor;

use pptx::Deck;
use pptx::render::Renderer;
use pptx::shape::Frame;

use crate::{animate, bytes, markup, repairs, sample, slide};

type Fault = fn(&mut Deck);

#[test]
fn each_fault_is_found_and_nothing_else() {
    let faults: [(&str, Fault); 13] = [
        ("malformed_xml", |deck| {
            let kind = deck.package.content_type("ppt/slides/slide1.xml").unwrap().to_owned();
            deck.package.add_bytes("ppt/slides/slide1.xml", &kind, b"<a><b></a>".into());
        }),
        ("child_order", |deck| slide(deck, 1).find_mut("p:sp").unwrap().nodes.reverse()),
        ("bad_color", |deck| {
            slide(deck, 1)
                .find_mut("p:spPr")
                .unwrap()
                .push(markup(r#"<a:solidFill><a:srgbClr val="red"/></a:solidFill>"#))
        }),
        ("empty_text_body", |deck| slide(deck, 1).find_mut("p:txBody").unwrap().remove("a:p")),
        ("duplicate_shape_id", |deck| {
            slide(deck, 1).find_mut("p:sp").unwrap().find_mut("p:cNvPr").unwrap().set("id", 3)
        }),
        ("bad_slide_id", |deck| {
            deck.package.xml_mut("ppt/presentation.xml").unwrap().find_mut("p:sldId").unwrap().set("id", 257)
        }),
        ("unknown_relationship", |deck| slide(deck, 4).find_mut("a:blip").unwrap().set("r:embed", "rId99")),
        ("missing_part", |deck| deck.package.remove("ppt/media/image1.png")),
        ("stray_content_type", |deck| deck.package.set_content_type("ppt/slides/slide9.xml", "text/plain")),
        ("bad_sections", |deck| {
            deck.set_sections(&[("All".into(), 1)]).unwrap();
            deck.package.xml_mut("ppt/presentation.xml").unwrap().find_mut("p14:sldId").unwrap().set("id", 999);
        }),
        ("dead_animation", |deck| animate(deck, &[77])),
        ("bad_table", |deck| drop(slide(deck, 2).find_mut("a:tr").unwrap().nodes.pop())),
        ("bad_adjust_value", |deck| {
            slide(deck, 4).find_mut("a:avLst").unwrap().push(markup(r#"<a:gd name="adj" fmla="val 5"/>"#))
        }),
    ];
    assert_eq!(repairs(&mut sample()), [""; 0]);
    for (kind, fault) in faults {
        let mut deck = sample();
        fault(&mut deck);
        assert_eq!(repairs(&mut deck), [kind]);
    }
}

#[test]
fn faults_of_the_zip_are_found() {
    for (new_name, kind) in
        [("ppt/media/extra1.xyz", "missing_content_type"), ("ppt/media/image1.png", "duplicate_zip_entry")]
    {
        let (mut deck, old_name) = (sample(), "ppt/media/extra1.png");
        deck.package.add_bytes(old_name, "image/png", vec![1]);
        let mut file = bytes(&mut deck);
        let places: Vec<_> = (0..file.len()).filter(|at| file[*at..].starts_with(old_name.as_bytes())).collect();
        places.into_iter().for_each(|at| file[at..at + new_name.len()].copy_from_slice(new_name.as_bytes()));
        let found = Deck::open(Cursor::new(file)).unwrap().repair_findings("pptx").unwrap();
        assert_eq!(found.iter().map(|own| own.kind).collect::<Vec<_>>(), [kind]);
    }
}

#[test]
fn what_looks_wrong_is_found_with_its_shape() {
    let mut deck = sample();
    let (first, last) = (deck.slide(1).unwrap(), deck.slide(4).unwrap());
    deck.set_text(&first, 3, &"A line\n".repeat(20)).unwrap();
    deck.set_text(&first, 2, "").unwrap();
    deck.set_frame(&last, 5, Frame::inches([13.0, 1.0, 1.0, 1.0])).unwrap();
    let file = bytes(&mut deck);
    let renderer = Renderer::new(&deck, &file, &[1, 4]).unwrap();
    let found = [first, last].into_iter().flat_map(|slide| deck.look_findings(&slide, Some(&renderer)).unwrap());
    let found: Vec<_> = found.map(|own| (own.kind, own.shape_id.unwrap())).collect();
    assert_eq!(found, [("empty_placeholder", 2), ("text_overflow", 3), ("off_slide", 5), ("missing_alt_text", 5)]);
}
