//! Takes jobs to their files: mixed by REAPER or by the engine, then levelled, encoded and measured the same way.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reaper_api::{Reaper, Render, RenderSource, Snapshot};
use reaper_audio::delivery::{Delivered, Format, Level, deliver};
use reaper_audio::mix::{Missing, Mix, Project, Span, Subject};
use reaper_audio::{AudioError, Decoder, Signal, probe};
use saaga_core::{Backups, Call, Result, StagedFile, ToolError, blocking};

const REMEDY: &str =
    "Fix or bypass it, use a running REAPER (select_backend live), or set allow_missing to leave it out";
/// With "render in background" on, REAPER's action returns before the file is done.
const POLL: Duration = Duration::from_millis(50);
const MOST_IDLE_POLLS: usize = 200;

/// One file to make.
pub(crate) struct Order<'r> {
    pub(crate) render: Render<'r>,
    pub(crate) path: PathBuf,
    pub(crate) format: Format,
    pub(crate) level: Option<Level>,
}

/// A [`RenderSource`] that can go to another thread.
#[derive(Clone, Copy)]
enum Heard {
    Master,
    Track(usize),
    Item { index: usize, via_master: bool },
}

impl Order<'_> {
    fn span(&self) -> Span {
        let Render { range: (start, end), tail, sample_rate, channels, .. } = self.render;
        Span { start, end: end + tail, sample_rate, channels }
    }

    fn heard(&self) -> Heard {
        let item = |item: reaper_api::Item<'_>, via_master| Heard::Item {
            index: item.index().unwrap_or(0) as usize,
            via_master,
        };
        match self.render.source {
            RenderSource::Master => Heard::Master,
            RenderSource::Stem(track) => Heard::Track(track.index() as usize),
            RenderSource::Item(own) => item(own, false),
            RenderSource::ItemViaMaster(own) => item(own, true),
        }
    }
}

/// Plans the mixes of `all` in turn, and gives each to `visit`.
fn for_each_mix(
    snapshot: &Snapshot,
    all: &[(Heard, Span)],
    mut visit: impl FnMut(usize, Mix) -> Result<()>,
) -> Result<()> {
    let locate = |stored: &str| snapshot.locate(stored);
    let project = Project::new(snapshot.root(), &locate);
    let items: Vec<_> = project.items().collect();
    for (number, (heard, span)) in all.iter().enumerate() {
        let item = |index: usize| items.get(index).copied().ok_or_else(|| ToolError::internal("The item is gone"));
        let subject = match *heard {
            Heard::Master => Subject::Master,
            Heard::Track(index) => Subject::Track(index),
            Heard::Item { index, via_master: false } => Subject::Items(vec![item(index)?]),
            Heard::Item { index, via_master: true } => Subject::ItemViaMaster(item(index)?),
        };
        visit(number, Mix::new(&project, &subject, *span)?)?;
    }
    Ok(())
}

/// The part of the orders that the threads which write need.
struct Writer {
    call: Call,
    backups: Arc<Backups>,
    files: Vec<(PathBuf, Format, Option<Level>)>,
}

impl Writer {
    fn write(&self, number: usize, signal: &mut dyn Signal) -> Result<Delivered> {
        let (path, format, level) = &self.files[number];
        let doing = format!("Rendering {}", path.file_name().unwrap_or_default().display());
        let progress = |done: f64| {
            self.call.progress(100.0 * (number as f64 + done), 100.0 * self.files.len() as f64, &doing);
            if self.call.is_cancelled() { Err(AudioError::Cancelled) } else { Ok(()) }
        };
        let written = StagedFile::beside(path).and_then(|staged| {
            let delivered = deliver(signal, staged.path(), format, *level, &progress)?;
            self.backups.keep(path)?;
            staged.commit().map(|()| delivered)
        });
        written.map_err(|error| self.with_finished(number, error))
    }

    fn with_finished(&self, number: usize, error: ToolError) -> ToolError {
        let finished: Vec<_> = self.files[..number].iter().map(|(path, ..)| path.display().to_string()).collect();
        if finished.is_empty() { error } else { error.with_detail("finished_files", finished) }
    }
}

/// Makes the files, and says what they leave out. Nothing is written unless every order can be met.
pub(crate) async fn render(
    reaper: &Reaper,
    call: &Call,
    orders: &[Order<'_>],
    allow_missing: bool,
) -> Result<(Vec<Delivered>, Vec<Missing>)> {
    orders.iter().try_for_each(|order| order.format.check(order.span().info()?))?;
    let files = orders.iter().map(|order| (order.path.clone(), order.format.clone(), order.level)).collect();
    let writer = Arc::new(Writer { call: call.clone(), backups: call.service()?, files });
    let Some(snapshot) = reaper.snapshot().await? else {
        let mut delivered = Vec::new();
        for (number, order) in orders.iter().enumerate() {
            let (scratch, raw) =
                render_live(reaper, call, order).await.map_err(|error| writer.with_finished(number, error))?;
            let writer = writer.clone();
            delivered.push(blocking(move || writer.write(number, &mut Decoder::open(&raw)?)).await?);
            drop(scratch);
        }
        return Ok((delivered, Vec::new()));
    };
    let all: Vec<_> = orders.iter().map(|order| (order.heard(), order.span())).collect();
    blocking(move || {
        let (mut delivered, mut missing) = (Vec::new(), Vec::new());
        for_each_mix(&snapshot, &all, |_, mix| {
            missing.extend_from_slice(mix.missing());
            writer.call.check_cancelled()
        })?;
        let mut seen = std::collections::HashSet::new();
        missing.retain(|own| seen.insert(own.clone()));
        if !allow_missing {
            Missing::refuse(&missing, REMEDY)?;
        }
        for_each_mix(&snapshot, &all, |number, mut mix| {
            writer.write(number, &mut mix).map(|file| delivered.push(file))
        })?;
        Ok((delivered, missing))
    })
    .await
}

/// Gives a scratch folder beside the target, and REAPER's finished file in it.
async fn render_live(reaper: &Reaper, call: &Call, order: &Order<'_>) -> Result<(tempfile::TempDir, PathBuf)> {
    call.check_cancelled()?;
    let folder = order.path.parent().unwrap_or(Path::new("."));
    let scratch =
        std::fs::create_dir_all(folder).and_then(|()| tempfile::Builder::new().prefix(".saaga-").tempdir_in(folder));
    let scratch = scratch.map_err(|error| ToolError::io("write in", folder, error))?;
    reaper.render(order.render, scratch.path()).await?;
    // REAPER counts a tail in whole milliseconds.
    let wanted = order.span().info()?.frames.saturating_sub(u64::from(order.render.sample_rate) / 1000 + 1);
    let (mut size, mut idle_polls) = (0, 0);
    while idle_polls < MOST_IDLE_POLLS {
        call.check_cancelled()?;
        let entries = scratch.path().read_dir().into_iter().flatten().flatten();
        let file = entries.map(|entry| entry.path()).find(|path| path.extension().is_some_and(|own| own == "wav"));
        let now = file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.len());
        let is_whole = now >= wanted * 4 * order.render.channels as u64;
        if let Some(file) = file.filter(|file| is_whole && probe(file).is_ok_and(|info| info.frames >= wanted)) {
            return Ok((scratch, file));
        }
        (idle_polls, size) = (if now == size { idle_polls + 1 } else { 0 }, now);
        tokio::time::sleep(POLL).await;
    }
    Err(ToolError::conflict(
        "REAPER did not finish the file. The render may have been cancelled in its window. Try again.",
    ))
}
