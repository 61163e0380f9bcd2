use reaper_rpp::fx_chain::{self, Automated, WET};
use reaper_rpp::{Block, parse_fragment};

const HEAD: &str = "<FXCHAIN\nSHOW 0\n";
const VST: &str = "BYPASS 1 0 0\n<VST \"VST: Big (Maker)\" big.dll 0 \"My name\" 1\nAAAA\n>\nFXID {A}\nWAK 0 0\n";
const JS: &str =
    "BYPASS 0 0\n<JS a/b \"\"\n1 -\n>\n<JS_SER\nAA==\n>\n<PARMENV 0 0 1 0.5\n>\n<PARMENV 2:wet 0 1 0.5\n>\n";

fn chain() -> Block {
    parse_fragment(format!("{HEAD}{VST}{JS}>").as_bytes()).unwrap()[0].as_block().unwrap().clone()
}

#[test]
fn slots_have_their_names_states_and_envelopes() {
    let chain = chain();
    let slots = fx_chain::slots(&chain);
    let seen: Vec<_> =
        slots.iter().map(|slot| (slot.name().into_owned(), slot.get(fx_chain::BYPASSED) == 0.0)).collect();
    assert_eq!(seen, [("My name".into(), false), ("JS: a/b".into(), true)]);
    let automated: Vec<_> = slots[1].envelopes().map(|(target, _)| target).collect();
    assert_eq!(automated, [Automated::Parameter(0), Automated::Wet]);
}

#[test]
fn a_slot_moves_with_all_its_lines() {
    let mut chain = chain();
    let moved = fx_chain::remove(&mut chain, 1).unwrap();
    fx_chain::insert(&mut chain, 0, moved);
    assert_eq!(chain.to_chunk(), format!("{HEAD}{JS}{VST}>\n").as_bytes());
    assert!(fx_chain::remove(&mut chain, 2).is_none());
}

#[test]
fn a_missing_line_is_added_to_its_own_slot() {
    let mut chain = chain();
    fx_chain::set(&mut chain, 0, WET, 0.5);
    assert_eq!(chain.to_chunk(), format!("{HEAD}{}{JS}>\n", VST.replace("FXID", "WET 0.5 0\nFXID")).as_bytes());
}
