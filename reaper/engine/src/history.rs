//! Undo and redo, as snapshots that share whatever an edit left alone.

use std::collections::VecDeque;

use reaper_rpp::Document;

/// The most steps that a project keeps. Older ones are forgotten.
const MAX_STEPS: usize = 500;

/// One step: its name, and the project on its other side.
#[derive(Debug)]
struct Step {
    label: String,
    document: Document,
}

/// Which way to go through the history.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    done: VecDeque<Step>,
    undone: VecDeque<Step>,
}

impl History {
    /// Adds a step that began at `before`.
    pub(crate) fn record(&mut self, label: &str, before: Document) {
        self.undone.clear();
        if self.done.len() == MAX_STEPS {
            self.done.pop_front();
        }
        self.done.push_back(Step { label: label.into(), document: before });
    }

    /// The name of the step that [`History::travel`] would take.
    pub(crate) fn next(&self, direction: Direction) -> Option<&str> {
        let steps = match direction {
            Direction::Undo => &self.done,
            Direction::Redo => &self.undone,
        };
        steps.back().map(|step| step.label.as_str())
    }

    /// Takes `document` one step back or forth, if there is one.
    pub(crate) fn travel(&mut self, direction: Direction, document: &mut Document) -> bool {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.done, &mut self.undone),
            Direction::Redo => (&mut self.undone, &mut self.done),
        };
        let Some(mut step) = from.pop_back() else { return false };
        std::mem::swap(&mut step.document, document);
        to.push_back(step);
        true
    }
}
