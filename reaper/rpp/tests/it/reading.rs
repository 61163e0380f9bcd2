use std::path::Path;

use reaper_rpp::{Document, Line, ParseError, parse_fragment, resolve_media_path};

const SONG: &str = "<REAPER_PROJECT 0.1 \"7.0\" 1\n  TEMPO 90 4 4\n  <TRACK\n    NAME \"Lead é\"\n  >\n>\n";

#[test]
fn a_file_as_people_save_it_reads_the_same_and_writes_back_whole() {
    let forms = [
        SONG.to_owned(),
        SONG.replace('\n', "\r\n"),
        SONG.replace('\n', "\r"),
        SONG.replacen('\n', "\r\n", 2),
        SONG.replace('\n', " \n"),
        SONG.replace('\n', "\n\n"),
        SONG.replace("  ", "\t"),
        SONG.replace("NAME", "name").replace("TRACK", "track"),
        SONG.trim_end().to_owned(),
        format!("\u{feff}{SONG}"),
        format!("\n{SONG}\n\n"),
    ];
    for form in forms {
        let document = Document::parse(form.clone()).unwrap();
        let name = document.root().member(0).unwrap().line("NAME").unwrap().text(1).unwrap();
        assert_eq!(name, "Lead é", "{form:?}");
        assert_eq!(document.to_bytes(), form.as_bytes());
    }
}

#[test]
fn bytes_of_another_code_page_survive() {
    let bytes = b"<REAPER_PROJECT\r\n  TITLE caf\xE9\r\n>\r\n";
    assert_eq!(Document::parse(&bytes[..]).unwrap().to_bytes(), bytes);
}

#[test]
fn what_is_no_project_is_refused_with_its_cause() {
    let utf16: Vec<u8> = SONG.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, ParseError); 8] = [
        (b" \r\n".into(), ParseError::Empty),
        (b"RIFF\0\0".into(), ParseError::Binary),
        (utf16, ParseError::Binary),
        (b"<TRACK\n>\n".into(), ParseError::NotAProject),
        (SONG[..55].into(), ParseError::Truncated { tag: "<TRACK".into(), line: 3 }),
        (format!("{SONG}>\n").into(), ParseError::StrayClose(7)),
        (format!("{SONG}<TRACK\n>\n").into(), ParseError::TrailingContent),
        (format!("<REAPER_PROJECT\n{}", "<A\n".repeat(100_000)).into(), ParseError::TooDeep(65)),
    ];
    for (bytes, expected) in cases {
        assert_eq!(Document::parse(bytes).unwrap_err(), expected);
    }
    assert_eq!(parse_fragment(&vec![b'\n'; reaper_rpp::MAX_LINES + 1]).unwrap_err(), ParseError::TooLarge);
}

#[test]
fn fields_follow_reapers_quoting() {
    let line = Line::new(r#"KEY bare "two words" 'say "hi"' `it's "x"` hel"lo "" C:\a\ -1:U "open"#);
    let fields: Vec<_> = line.fields().map(String::from_utf8_lossy).collect();
    let expected = ["bare", "two words", "say \"hi\"", "it's \"x\"", "hel\"lo", "", "C:\\a\\", "-1:U", "open"];
    assert_eq!(fields, expected);
    assert_eq!((line.number(8), line.number(1), line.number(0)), (Some(-1.0), None, None));
    assert_eq!(Line::new("KEY nan").number(1), None);
}

#[test]
fn media_paths_of_every_system_resolve() {
    let folder = Path::new("songs").join("one");
    for (stored, expected) in [
        ("Audio Files\\kick.wav", folder.join("Audio Files").join("kick.wav")),
        ("./audio/kick.wav", folder.join("audio").join("kick.wav")),
        ("..\\kick.wav", Path::new("songs").join("kick.wav")),
        ("C:\\samples\\kick.wav", "C:\\samples\\kick.wav".into()),
        ("\\\\nas\\kick.wav", "\\\\nas\\kick.wav".into()),
        ("/Volumes/kit/kick.wav", "/Volumes/kit/kick.wav".into()),
    ] {
        assert_eq!(resolve_media_path(stored, &folder), expected);
    }
}
