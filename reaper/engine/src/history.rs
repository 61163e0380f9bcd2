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
    /// The bytes that it keeps beyond those of the version one step nearer to the present.
    memory: usize,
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
    memory: usize,
}

impl History {
    /// Adds a step that led from `before` to `after`.
    pub(crate) fn record(&mut self, label: &str, before: Document, after: &Document) {
        self.memory -= self.undone.drain(..).map(|step| step.memory).sum::<usize>();
        if self.done.len() == MAX_STEPS {
            self.forget_farthest();
        }
        let memory = before.memory_beyond(after);
        self.memory += memory;
        self.done.push_back(Step { label: label.into(), document: before, memory });
    }

    /// How many steps it has, both ways.
    pub(crate) fn len(&self) -> usize {
        self.done.len() + self.undone.len()
    }

    /// About how many bytes its steps keep.
    pub(crate) fn memory(&self) -> usize {
        self.memory
    }

    /// Forgets the oldest step that could be undone, or else the last that could be redone.
    pub(crate) fn forget_farthest(&mut self) {
        self.memory -= self.done.pop_front().or_else(|| self.undone.pop_front()).map_or(0, |step| step.memory);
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
        self.memory -= step.memory;
        step.memory = step.document.memory_beyond(document);
        self.memory += step.memory;
        to.push_back(step);
        true
    }
}
