//! The tool, called by name with JSON.

#![expect(clippy::disallowed_methods, reason = "a test makes its own files")]

use example_tally as _;
use saaga_core::ErrorKind;
use saaga_core::testing::Harness;
use serde_json::json;

#[test]
fn words_add_up_and_a_missing_file_is_refused() {
    let harness = Harness::new();
    assert_eq!(harness.declaration_faults(), [""; 0]);
    let path = harness.dir().join("poem.txt");
    std::fs::write(&path, "a rose is a rose").unwrap();

    assert_eq!(harness.ok("count_words", json!({"path": path})), json!({"count": 5, "total": 5}));
    assert_eq!(harness.ok("count_words", json!({"path": path, "min_length": "3"}))["total"], 7);
    assert_eq!(harness.err("count_words", json!({"path": path.with_file_name("no.txt")})).kind(), ErrorKind::NotFound);
}
