use std::fs;
use std::path::Path;

use reaper_plugins::{Kind, Stock};
use reaper_rpp::{Block, Document};

fn stock_blocks() -> Vec<Block> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reaper/projects");
    let mut blocks = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rpp")) {
            let document = Document::parse(fs::read(path).unwrap()).unwrap();
            document.root().walk(&mut |block| blocks.extend(Kind::of(block).map(|_| block.clone())));
        }
    }
    blocks
}

#[test]
#[ignore = "needs ../shared"]
fn every_stock_block_decodes_and_encodes_to_the_same_bytes() {
    let blocks = stock_blocks();
    assert_eq!(blocks.len(), 93);
    for block in blocks {
        let mut encoded = Block::new(block.head().clone());
        Stock::read(&block).unwrap().unwrap().write(&mut encoded);
        assert_eq!(String::from_utf8(encoded.to_chunk()), String::from_utf8(block.to_chunk()));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn new_plugins_are_written_as_reaper_wrote_them() {
    let real = stock_blocks();
    for kind in [Kind::Eq, Kind::Compressor, Kind::Gate, Kind::Delay, Kind::Reverb, Kind::Synth] {
        let ours = Stock::new(kind).to_block();
        let same_head =
            |block: &Block| [1, 3, 4, 5, 6].iter().all(|at| block.head().field(*at) == ours.head().field(*at));
        assert!(real.iter().any(same_head), "{kind:?}");
    }
    let synth = Stock::new(Kind::Synth);
    assert!(real.iter().any(|block| Stock::read(block).unwrap().unwrap().wrapper() == synth.wrapper()));
}
