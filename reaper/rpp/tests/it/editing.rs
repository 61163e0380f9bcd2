use reaper_rpp::{Block, Document, Field, GuidRenewal, Line, Token, parse_fragment};

fn spelled(value: impl Into<Token>) -> String {
    String::from_utf8(Line::new("K").with(value).content()[2..].to_vec()).unwrap()
}

#[test]
fn values_are_spelled_as_reaper_spells_them() {
    for (text, expected) in [
        ("Bass", "Bass"),
        ("", "\"\""),
        ("Lead vocal", "\"Lead vocal\""),
        ("hel\"lo", "hel\"lo"),
        ("\"hi\"", "'\"hi\"'"),
        ("it's \"x\"", "`it's \"x\"`"),
        ("'a' \"b\" `c`", "`'a' \"b\" 'c'`"),
        ("#1", "\"#1\""),
        ("a\n>", "\"a >\""),
    ] {
        assert_eq!(spelled(text), expected);
    }
    for (number, expected) in
        [(1.0, "1"), (100.0, "100"), (-0.0, "0"), (1e-5, "0.00001"), (1.0 / 3.0, "0.33333333333333")]
    {
        assert_eq!(spelled(number), expected);
    }
}

#[test]
fn an_edit_keeps_the_rest_of_its_line_and_of_the_file() {
    let mut document = Document::parse("<REAPER_PROJECT\r\n\tA 1.000  2.000 new:U \n  C 1\r\n>").unwrap();
    let snapshot = document.clone();
    let order = ["A", "B", "C"];
    document.root_mut().set(Field::new("A 0 0", 1), 1.0, &order);
    assert!(document.same_content(&snapshot));
    document.root_mut().set(Field::new("A 0 0", 2), 0.5, &order);
    document.root_mut().set(Field::new("B 7 8", 2), 9.0, &order);
    document.root_mut().set(Field::new("C 0 5 6", 3), 2.0, &order);
    assert_eq!(document.to_bytes(), b"<REAPER_PROJECT\r\n\tA 1.000  0.5 new:U \n  B 7 9\r\n  C 1 5 2\r\n>");
    assert_eq!(snapshot.root().get(Field::new("A 0 0", 2)), 2.0);
    assert!(!document.same_content(&snapshot));
}

#[test]
fn text_blocks_hold_any_lines() {
    let text = "  indented \n>\n\n<TRACK";
    let mut document = Document::parse("<REAPER_PROJECT\n>\n").unwrap();
    document.root_mut().children_mut().push(Block::of_text(Line::new("<NOTES"), text).into());
    assert_eq!(Document::parse(document.to_bytes()).unwrap().root().block("NOTES").unwrap().text(), text);
}

#[test]
fn a_copy_gets_fresh_guids_and_keeps_its_pools_together() {
    let chunk =
        "<TRACK {A}\nTRACKID {A}\n<ITEM\nIGUID {B}\nPOOLEDEVTS {P}\n>\n<ITEM\nIGUID {C}\nPOOLEDEVTS {P}\n>\n>\n";
    let mut track = parse_fragment(chunk.as_bytes()).unwrap()[0].as_block().unwrap().clone();
    assert_eq!(track.to_chunk(), chunk.as_bytes());
    GuidRenewal::default().apply(&mut track);
    let of_item = |index, key| track.member(index).unwrap().line(key).unwrap().text(1).unwrap();
    assert_eq!(track.head().text(1), track.line("TRACKID").unwrap().text(1));
    assert_eq!(of_item(0, "POOLEDEVTS"), of_item(1, "POOLEDEVTS"));
    assert_ne!(of_item(0, "IGUID"), of_item(1, "IGUID"));
    let renewed = String::from_utf8(track.to_chunk()).unwrap();
    assert!(["{A}", "{B}", "{C}", "{P}"].iter().all(|old| !renewed.contains(old)));
}
