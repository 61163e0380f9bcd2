//! Takes jobs to their files: mixed by REAPER or by the engine, then levelled, encoded and measured the same way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reaper_api::{Reaper, Render, RenderSource, Snapshot};
use reaper_audio::delivery::{Delivered, Format, Level, deliver};
use reaper_audio::mix::{Missing, Mix, Project, Span, Subject};
use reaper_audio::{AudioError, Decoder, Signal, probe};
use saaga_core::{Call, Draft, Result, Target, ToolError, Written, blocking};

const REMEDY: &str =
    "Fix or bypass it, use a running REAPER (select_backend live), or set allow_missing to leave it out";
/// With "render in background" on, REAPER's action returns before the file is done.
const POLL: Duration = Duration::from_millis(50);
const MOST_IDLE_POLLS: usize = 200;

/// One file to make.
pub(crate) struct Order<'r> {
    pub(crate) render: Render<'r>,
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
fn for_each_mix(snapshot: &Snapshot, all: &[(Heard, Span)], mut visit: impl FnMut(Mix) -> Result<()>) -> Result<()> {
    let locate = |stored: &str| snapshot.locate(stored);
    let project = Project::new(snapshot.root(), &locate);
    let items: Vec<_> = project.items().collect();
    for (heard, span) in all {
        let item = |index: usize| items.get(index).copied().ok_or_else(|| ToolError::internal("The item is gone"));
        let subject = match *heard {
            Heard::Master => Subject::Master,
            Heard::Track(index) => Subject::Track(index),
            Heard::Item { index, via_master: false } => Subject::Items(vec![item(index)?]),
            Heard::Item { index, via_master: true } => Subject::ItemViaMaster(item(index)?),
        };
        visit(Mix::new(&project, &subject, *span)?)?;
    }
    Ok(())
}

/// A file that is in its place, with its measurements.
pub(crate) struct Rendered {
    pub(crate) file: Written,
    pub(crate) delivered: Delivered,
}

/// The part of an order that the thread which writes needs.
struct Output {
    call: Call,
    /// Its place among the call's files, and their number.
    place: (usize, usize),
    target: Target,
    format: Format,
    level: Option<Level>,
}

impl Output {
    fn draft(self, signal: &mut dyn Signal) -> Result<(Draft, Delivered)> {
        let Self { call, place: (number, count), target, format, level } = self;
        let doing = format!("Rendering {}", target.path().file_name().unwrap_or_default().display());
        let progress = |done: f64| {
            call.progress(100.0 * (number as f64 + done), 100.0 * count as f64, &doing);
            if call.is_cancelled() { Err(AudioError::Cancelled) } else { Ok(()) }
        };
        let draft = target.draft()?;
        let delivered = deliver(signal, draft.path(), &format, level, &progress)?;
        Ok((draft, delivered))
    }
}

/// Makes a file for each order, in its target, and says what they leave out. None appears until all are whole.
pub(crate) async fn render(
    reaper: &Reaper,
    call: &Call,
    orders: &[Order<'_>],
    targets: Vec<Target>,
    allow_missing: bool,
) -> Result<(Vec<Rendered>, Vec<Missing>)> {
    orders.iter().try_for_each(|order| order.format.check(order.span().info()?))?;
    let output = |(number, (order, target)): (usize, (&Order<'_>, Target))| {
        let (format, level) = (order.format.clone(), order.level);
        Output { call: call.clone(), place: (number, orders.len()), target, format, level }
    };
    let outputs: Vec<_> = orders.iter().zip(targets).enumerate().map(output).collect();
    let (drafts, missing) = match reaper.snapshot().await? {
        Some(snapshot) => {
            let all: Vec<_> = orders.iter().map(|order| (order.heard(), order.span())).collect();
            let call = call.clone();
            blocking(move || mix_all(&snapshot, &call, &all, outputs, allow_missing)).await?
        }
        None => {
            let mut drafts = Vec::new();
            for (order, output) in orders.iter().zip(outputs) {
                let scratch = output.target.scratch_folder()?;
                let raw = render_live(reaper, call, order, scratch.path()).await?;
                drafts.push(blocking(move || output.draft(&mut Decoder::open(&raw)?)).await?);
            }
            (drafts, Vec::new())
        }
    };
    let (drafts, delivered): (Vec<_>, Vec<_>) = drafts.into_iter().unzip();
    let files = blocking(move || Draft::commit_all(drafts)).await?;
    Ok((files.into_iter().zip(delivered).map(|(file, delivered)| Rendered { file, delivered }).collect(), missing))
}

type Drafts = Vec<(Draft, Delivered)>;

fn mix_all(
    snapshot: &Snapshot,
    call: &Call,
    all: &[(Heard, Span)],
    outputs: Vec<Output>,
    allow_missing: bool,
) -> Result<(Drafts, Vec<Missing>)> {
    let (mut drafts, mut missing) = (Vec::new(), Vec::new());
    for_each_mix(snapshot, all, |mix| {
        missing.extend_from_slice(mix.missing());
        call.check_cancelled()
    })?;
    let mut seen = std::collections::HashSet::new();
    missing.retain(|part| seen.insert(part.clone()));
    if !allow_missing {
        Missing::refuse(&missing, REMEDY)?;
    }
    let mut outputs = outputs.into_iter();
    for_each_mix(snapshot, all, |mut mix| {
        drafts.extend(outputs.next().map(|output| output.draft(&mut mix)).transpose()?);
        Ok(())
    })?;
    Ok((drafts, missing))
}

/// Has REAPER render into an empty folder, and gives the finished file.
async fn render_live(reaper: &Reaper, call: &Call, order: &Order<'_>, scratch: &Path) -> Result<PathBuf> {
    call.check_cancelled()?;
    reaper.render(order.render, scratch).await?;
    // REAPER counts a tail in whole milliseconds.
    let wanted = order.span().info()?.frames.saturating_sub(u64::from(order.render.sample_rate) / 1000 + 1);
    let (mut size, mut idle_polls) = (0, 0);
    while idle_polls < MOST_IDLE_POLLS {
        call.check_cancelled()?;
        let entries = scratch.read_dir().into_iter().flatten().flatten();
        let file = entries.map(|entry| entry.path()).find(|path| path.extension().is_some_and(|own| own == "wav"));
        let now = file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.len());
        let is_whole = now >= wanted * 4 * order.render.channels as u64;
        if let Some(file) = file.filter(|file| is_whole && probe(file).is_ok_and(|info| info.frames >= wanted)) {
            return Ok(file);
        }
        (idle_polls, size) = (if now == size { idle_polls + 1 } else { 0 }, now);
        tokio::time::sleep(POLL).await;
    }
    Err(ToolError::conflict(
        "REAPER did not finish the file. The render may have been cancelled in its window. Try again.",
    ))
}
