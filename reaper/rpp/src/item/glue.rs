//! Gluing MIDI items into one.

use std::ops::Range;

use super::{COLOR, Item, LENGTH, POSITION, TakeMut, TakeValue, add_take, new_item, put, set};
use crate::Block;
use crate::midi::{self, DEFAULT_TICKS_PER_QUARTER, Event, Timing, TooManyEvents, Window};
use crate::tempo::TempoMap;

/// An item to glue.
#[derive(Debug)]
pub struct GluedPart<'a> {
    /// The item.
    pub item: Item<'a>,
    /// The stretches of it that no other item replaces, in seconds.
    pub stretches: Vec<Range<f64>>,
}

/// One item that spans `parts`, of the project `root`, and plays the MIDI that they play. Loops are unrolled, and
/// each take's rate, pitch and gain go into its notes. A muted item's events come along muted.
pub fn glue_midi(root: &Block, parts: &[GluedPart<'_>], tempo: &TempoMap) -> Result<Block, TooManyEvents> {
    let items: Vec<_> = parts.iter().map(|part| part.item).collect();
    let start = items.iter().map(|item| item.position()).reduce(f64::min).unwrap_or_default();
    let end = items.iter().map(|item| item.end()).fold(start, f64::max);
    let origin = tempo.quarters_at(start);
    let tick_at = |time| ((tempo.quarters_at(time) - origin) * DEFAULT_TICKS_PER_QUARTER as f64).round() as i64;
    let mut events = Vec::new();
    for (part, take) in
        parts.iter().flat_map(|part| part.item.playing_takes().into_iter().map(move |take| (part, take)))
    {
        let Some((source, timing)) = take.source().zip(Timing::of(take, tempo)) else { continue };
        let stored = midi::read_events(midi::holder(root, source.innermost().0));
        let (semitones, gain) = (take.get(TakeValue::Pitch), take.item.gain() * take.get(TakeValue::Gain));
        let mut played = Vec::new();
        for stretch in &part.stretches {
            let [first, last] = [stretch.start, stretch.end].map(|time| timing.tick_at(time, tempo));
            played.extend(Window::new(first, last, take.item.loops()).played(&stored)?);
            if events.len() + played.len() > midi::MAX_PLAYED_EVENTS {
                return Err(TooManyEvents);
            }
        }
        for mut event in played {
            event.tick = tick_at(timing.time_at(event.tick as f64, tempo)).max(0);
            event.muted |= take.item.is_muted();
            event.apply_take(semitones, gain);
            events.push(event);
        }
    }
    events.push(Event::end_of_source(tick_at(end)));
    let mut source = midi::new_source(0);
    midi::write_events(&mut source, &midi::merge(events, []));

    let mut glued = new_item();
    set(&mut glued, POSITION, start);
    set(&mut glued, LENGTH, end - start);
    if let Some(color) = items.first().and_then(|item| item.0.line(COLOR.key())) {
        put(&mut glued, color.unplaced());
    }
    let index = add_take(&mut glued);
    if let Some(mut take) = TakeMut::new(&mut glued, index) {
        let name = items.first().and_then(|item| item.active_take()).map(|take| take.name()).unwrap_or_default();
        take.set_name(format!("{name}-glued").trim_start_matches('-'));
        take.set_source(source);
    }
    Ok(glued)
}
