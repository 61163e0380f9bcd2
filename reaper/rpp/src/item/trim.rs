//! Keeping an item's content in place while its left edge moves.

use super::{Item, TakeMut, TakeValue};
use crate::midi::Timing;
use crate::tempo::TempoMap;
use crate::{Block, Line};

/// Prepares every take for the item to start at `start`: its offset, envelopes and stretch markers move so that what
/// it plays stays where it is on the timeline.
pub fn advance_takes(item: &mut Block, start: f64, tempo: &TempoMap) {
    let seconds = start - Item(item).position();
    for index in 0..Item(item).takes().count() {
        let Some(mut take) = TakeMut::new(item, index) else { continue };
        let view = take.view();
        let (range, shift) = (view.range(), seconds * view.rate());
        let offset = view.get(TakeValue::StartOffset) + shift;
        let offset_qn = Timing::of(view, tempo).map(|timing| timing.tick_at(start, tempo) / timing.ticks_per_quarter);
        take.set(TakeValue::StartOffset, offset);
        if let Some(offset_qn) = offset_qn {
            take.set(TakeValue::StartOffsetQn, offset_qn);
        }
        for position in range {
            if let Some(line) = item.line_at_mut(position).filter(|line| line.is("SM")) {
                shift_stretch_markers(line, shift);
            } else if item.block_at(position).is_some_and(|block| !block.is("SOURCE")) {
                item.block_at_mut(position).into_iter().for_each(|block| shift_points(block, shift));
            }
        }
    }
}

/// Take envelopes, those of take FX too, count in the take's own time.
fn shift_points(block: &mut Block, shift: f64) {
    block.walk_mut(&mut |envelope| {
        for position in 0..envelope.children().len() {
            if let Some(point) = envelope.line_at_mut(position).filter(|line| line.is("PT")) {
                shift_field(point, 1, shift);
            }
        }
    });
}

fn shift_stretch_markers(line: &mut Line, shift: f64) {
    let after_joins = (2..).zip(line.fields()).filter(|(_, field)| *field == b"+").map(|(next, _)| next);
    for index in [1].into_iter().chain(after_joins).collect::<Vec<_>>() {
        shift_field(line, index, shift);
    }
}

fn shift_field(line: &mut Line, index: usize, shift: f64) {
    if let Some(time) = line.number(index) {
        line.set(index, time - shift);
    }
}
