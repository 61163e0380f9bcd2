use std::fs;
use std::path::Path;

use reaper_rpp::Document;

#[test]
#[ignore = "needs ../shared"]
fn every_real_project_has_its_counts_and_writes_back_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reaper/projects");
    let sources = fs::read_to_string(folder.join("SOURCES.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = sources.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 30);
    for row in rows {
        let bytes = fs::read(folder.join(row[0])).unwrap();
        let document = Document::parse(bytes.clone()).unwrap();
        let items: usize = document.root().members().map(|track| track.members().count()).sum();
        assert_eq!([document.root().members().count().to_string(), items.to_string()], row[6..8], "{}", row[0]);
        assert!(document.to_bytes() == bytes, "{}", row[0]);
    }
}
