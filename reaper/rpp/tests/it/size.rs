use reaper_rpp::{Document, Line, Size};

/// Three tracks, each with an item of 100,000 bytes.
fn project() -> Document {
    let track = format!("<TRACK\nNAME a\n<ITEM\nNAME {}\n>\n>\n", "x".repeat(100_000));
    Document::parse(format!("<REAPER_PROJECT\n{}>\n", track.repeat(3))).unwrap()
}

#[test]
fn a_size_is_that_of_the_file_and_follows_edits() {
    let mut document = project();
    assert_eq!(document.root().size(), Size { lines: 20, bytes: document.to_bytes().len() });
    let track = document.root_mut().block_at_mut(1).unwrap();
    track.remove_child(1);
    track.line_at_mut(0).unwrap().set(1, "longer");
    assert_eq!(document.root().size(), Size { lines: 17, bytes: document.to_bytes().len() });
    document.root_mut().insert_child(0, Line::new("TEMPO 90"));
    assert!((0..16).contains(&(document.root().size().bytes - document.to_bytes().len())));
}

#[test]
fn an_old_version_costs_only_what_the_new_one_dropped() {
    let old = project();
    let mut new = old.clone();
    assert_eq!(old.memory_beyond(&new), 0);
    new.root_mut().block_at_mut(1).unwrap().line_at_mut(0).unwrap().set(1, "b");
    new.root_mut().children_mut().reverse();
    assert!((1..2000).contains(&old.memory_beyond(&new)));
    new.root_mut().remove_child(0);
    assert!((100_000..104_000).contains(&old.memory_beyond(&new)));
}
