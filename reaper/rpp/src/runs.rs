//! Where the runs of children with one key begin, so that a look-up steps over thousands of items or points at once.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Node;

/// The runs of one block's children. Each method takes those children.
#[derive(Clone, Debug)]
pub(crate) struct Runs {
    starts: Vec<usize>,
    members: OnceLock<Vec<Range<usize>>>,
}

fn starts_run(children: &[Node], position: usize) -> bool {
    let Some(child) = children.get(position) else { return false };
    position == 0 || !children[position - 1].head().key().eq_ignore_ascii_case(child.head().key())
}

impl Runs {
    pub(crate) fn of(children: &[Node]) -> Self {
        let starts = (0..children.len()).filter(|&position| starts_run(children, position)).collect();
        Self { starts, members: OnceLock::new() }
    }

    pub(crate) fn starts(&self) -> &[usize] {
        &self.starts
    }

    /// The runs of blocks with `tag`, which must be the same at every call.
    pub(crate) fn members(&self, children: &[Node], tag: &str) -> &[Range<usize>] {
        self.members.get_or_init(|| {
            let ends = self.starts.iter().copied().skip(1).chain([children.len()]);
            let runs = self.starts.iter().zip(ends).map(|(&start, end)| start..end);
            runs.filter(|run| children[run.start].as_block().is_some_and(|block| block.is(tag))).collect()
        })
    }

    /// Follows a change in which `added` children took the place of `removed` ones at `position`.
    pub(crate) fn follow(&mut self, children: &[Node], position: usize, removed: usize, added: usize) {
        let first = self.starts.partition_point(|start| *start < position);
        let untouched = self.starts.partition_point(|start| *start <= position + removed);
        for start in &mut self.starts[untouched..] {
            *start = *start + added - removed;
        }
        self.starts.splice(first..untouched, (position..=position + added).filter(|&at| starts_run(children, at)));
        self.members.take();
    }
}
