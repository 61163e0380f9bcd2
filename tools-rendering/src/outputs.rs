//! The files of one render, which take their signals in order and appear together.

use std::collections::VecDeque;

use reaper_audio::delivery::{Delivered, Delivery, Ending, Specification};
use reaper_audio::{AudioError, Signal};
use saaga_core::{Call, Draft, Result, Target, ToolError};

use crate::renderer::{Order, Rendered};
use crate::source::Source;

/// One file, or the stems of one range.
struct Set {
    specification: Specification,
    file_count: usize,
}

pub(crate) struct Outputs {
    call: Call,
    /// Those of the sets that have not begun.
    targets: VecDeque<Target>,
    names: Vec<String>,
    /// The first is being written.
    sets: VecDeque<Set>,
    delivery: Option<Delivery>,
    /// How many files have had their signal.
    added: usize,
    drafts: Vec<Draft>,
    delivered: Vec<Delivered>,
}

impl Outputs {
    /// Each order goes to the target at its index.
    pub(crate) fn new(call: &Call, orders: &[Order<'_>], targets: Vec<Target>) -> Result<Self> {
        let mut sets = VecDeque::new();
        for set in orders.chunk_by(|_, next| next.joins_previous) {
            let Order { ending, format, level, .. } = &set[0];
            let range = Source::of(&set[0]).range.info()?;
            format.check(range)?;
            let specification = Specification { range, ending: *ending, format: format.clone(), level: *level };
            sets.push_back(Set { specification, file_count: set.len() });
        }
        let names = targets.iter().map(|target| target.path().file_name().unwrap_or_default().display().to_string());
        Ok(Self {
            call: call.clone(),
            names: names.collect(),
            targets: targets.into(),
            sets,
            delivery: None,
            added: 0,
            drafts: Vec::new(),
            delivered: Vec::new(),
        })
    }

    /// Lets the sets that can't ring on go straight to their files.
    pub(crate) fn expect(&mut self, sources: &[Source]) {
        let mut sources = sources.iter();
        for set in &mut self.sets {
            if sources.by_ref().take(set.file_count).filter(|source| source.overrun > 0.0).count() == 0 {
                set.specification.ending = Ending::Exact;
            }
        }
    }

    /// Takes the next file's signal. See [`Delivery::add`].
    pub(crate) fn add(&mut self, signal: &mut dyn Signal, longest_gap: f64) -> Result<()> {
        let Set { specification, file_count } = self.sets.front().ok_or_else(no_file)?;
        let files = self.delivered.len()..self.delivered.len() + file_count;
        let mut delivery = match self.delivery.take() {
            Some(delivery) => delivery,
            None => {
                for target in self.targets.drain(..*file_count) {
                    self.drafts.push(target.draft()?);
                }
                let paths = self.drafts[files.clone()].iter().map(|draft| draft.path().to_owned()).collect();
                Delivery::new(specification.clone(), paths)
            }
        };
        let doing = format!("Rendering {}", self.names[self.added]);
        let call = &self.call;
        let total = self.names.len() as f64;
        let progress = |done: f64| {
            call.progress(100.0 * (files.start as f64 + done * files.len() as f64), 100.0 * total, &doing);
            if call.is_cancelled() { Err(AudioError::Cancelled) } else { Ok(()) }
        };
        delivery.add(signal, longest_gap, &progress)?;
        self.added += 1;
        if self.added < files.end {
            self.delivery = Some(delivery);
        } else {
            self.delivered.extend(delivery.finish(&progress)?);
            self.sets.pop_front();
        }
        Ok(())
    }

    /// Puts the files in their places.
    pub(crate) fn commit(self) -> Result<Vec<Rendered>> {
        let files = Draft::commit_all(self.drafts)?;
        Ok(files.into_iter().zip(self.delivered).map(|(file, delivered)| Rendered { file, delivered }).collect())
    }
}

fn no_file() -> ToolError {
    ToolError::internal("A signal has no file")
}
