use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reaper_rpp::{Document, Line, Token};

fn body() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec!["<A x", ">", "\n", "\r\n", "\r", " ", "\"", "'", "`", "K 1", "|", "é", "\t"]);
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_is_written_back(body in body()) {
        let text = format!("<REAPER_PROJECT\n{body}\n>\n");
        if let Ok(document) = Document::parse(text.clone()) {
            prop_assert_eq!(document.to_bytes(), text.as_bytes());
        }
    }

    #[test]
    fn any_text_stays_one_field(text in "[ \"'`<>|#;\\\\\n\r\ta-cé]{0,12}") {
        let mut document = Document::parse("<REAPER_PROJECT\n>\n").unwrap();
        document.root_mut().children_mut().push(Line::new("K").with(text.as_str()).with(7).into());
        let read = Document::parse(document.to_bytes()).unwrap();
        let line = read.root().line("K").unwrap();
        prop_assert_eq!((read.root().children().len(), line.field_count(), line.integer(2)), (1, 2, Some(7)));
        prop_assert_eq!(line.text(1).unwrap() == text, Token::holds_exactly(&text));
    }
}
