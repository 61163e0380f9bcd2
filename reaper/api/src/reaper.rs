//! The service that REAPER tools take, and the unit of work around each of their calls.

use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::BoxFuture;
use saaga_core::{Backups, Call, Output, PathGuard, Result, Service, Services, ToolError, lock};
use serde_json::json;

use crate::queue::Queue;
use crate::{Backend, BackendKind, Backends, Class, Ended, Ending, Reply, Request, Signature, Value};

/// REAPER, live or embedded. Tools start from [`Reaper::project`] or [`Reaper::track`]; the methods with REAPER's own
/// names are the layer that those objects are built on.
pub struct Reaper {
    pub(crate) backends: Arc<Backends>,
    pub(crate) guard: Arc<PathGuard>,
    pub(crate) backups: Arc<Backups>,
    queue: Queue,
    unit: Mutex<Option<Unit>>,
}

/// One tool call, with the calls nested in it.
struct Unit {
    call: Call,
    /// Set once the unit has begun on a backend.
    backend: Option<(BackendKind, Arc<dyn Backend>)>,
}

impl Service for Reaper {
    const LANE: bool = true;

    fn build(services: &Services) -> Result<Self> {
        let (backends, guard, backups) = (services.get()?, services.get()?, services.get()?);
        Ok(Self { backends, guard, backups, queue: Queue::default(), unit: Mutex::default() })
    }

    fn around<'a>(&'a self, call: &'a Call, tool: BoxFuture<'a, Result<Output>>) -> BoxFuture<'a, Result<Output>> {
        // The lane lets one call in at a time, so a call that finds a unit open is nested in it.
        if lock(&self.unit).is_some() {
            return self.drive(tool).boxed();
        }
        self.unit_of_work(call, tool).boxed()
    }
}

/// Marks a tool that `batch` refuses, because undo could not take it back or it takes long. Take it as `_: &Unbatched`.
#[derive(Debug)]
pub struct Unbatched;

impl Service for Unbatched {
    fn build(_: &Services) -> Result<Self> {
        Ok(Self)
    }
}

/// Closes the unit even if its future is dropped.
struct OpenUnit<'a>(&'a Reaper);

impl Drop for OpenUnit<'_> {
    fn drop(&mut self) {
        self.0.queue.take();
        lock(&self.0.unit).take();
    }
}

impl Reaper {
    /// The backend that this call runs on.
    pub async fn kind(&self) -> Result<BackendKind> {
        Ok(self.begun(false).await?.0)
    }

    /// The backend itself, for its coarse operations. Whatever is queued runs first.
    pub async fn backend(&self) -> Result<Arc<dyn Backend>> {
        self.flush().await?;
        Ok(self.begun(false).await?.1)
    }

    /// Uses another backend from the next call on.
    pub async fn select_backend(&self, kind: BackendKind) -> Result<()> {
        self.backends.select(kind).await
    }

    /// The call that is open, for long work that must notice being cancelled.
    pub fn call(&self) -> Result<Call> {
        lock(&self.unit).as_ref().map(|unit| unit.call.clone()).ok_or_else(|| ToolError::internal("No call is open"))
    }

    /// The guard that every file passes.
    pub fn guard(&self) -> &Arc<PathGuard> {
        &self.guard
    }

    pub(crate) fn request<T>(&self, signature: &'static Signature, class: Class, arguments: Vec<Value>) -> Reply<T> {
        self.queue.push(Request { signature, class, arguments })
    }

    /// The unit's backend, with the unit begun on it. See [`Backends::decide`] for `opens`.
    pub(crate) async fn begun(&self, opens: bool) -> Result<(BackendKind, Arc<dyn Backend>)> {
        if let Some(begun) = lock(&self.unit).as_ref().and_then(|unit| unit.backend.clone()) {
            return Ok(begun);
        }
        let decided = self.backends.decide(opens).await?;
        let mut unit = lock(&self.unit);
        let unit = unit.as_mut().ok_or_else(|| ToolError::internal("REAPER was called outside a tool"))?;
        if unit.backend.is_none() {
            decided.1.begin(&unit.call);
            unit.backend = Some(decided.clone());
        }
        Ok(decided)
    }

    async fn flush(&self) -> Result<()> {
        let (requests, callers) = self.queue.take();
        if requests.is_empty() {
            return Ok(());
        }
        let executed = async { self.begun(false).await?.1.execute(requests).await }.await;
        let outcomes = executed.unwrap_or_else(|error| vec![Err(error); callers.len()]);
        callers.into_iter().zip(outcomes).try_for_each(|(caller, outcome)| caller.answer(outcome))
    }

    async fn drive(&self, mut tool: BoxFuture<'_, Result<Output>>) -> Result<Output> {
        loop {
            match self.queue.run_until_stalled(&mut tool).await {
                Some(Err(error)) => return Err(error),
                // What the tool left in the queue runs now, so that its failure is the tool's.
                Some(Ok(output)) => return self.flush().await.map(|()| output),
                None => self.flush().await?,
            }
        }
    }

    async fn unit_of_work(&self, call: &Call, tool: BoxFuture<'_, Result<Output>>) -> Result<Output> {
        *lock(&self.unit) = Some(Unit { call: call.clone(), backend: None });
        let _open = OpenUnit(self);
        let result = self.drive(tool).await;
        let begun = lock(&self.unit).as_mut().and_then(|unit| unit.backend.take());
        let Some((kind, backend)) = begun else { return result };
        match result {
            Ok(output) => Ok(self.annotate(output, kind, backend.end(Ending::Commit).await?)),
            Err(error) => Err(with_remains(error, backend.end(Ending::RollBack).await)),
        }
    }

    fn annotate(&self, mut output: Output, kind: BackendKind, ended: Ended) -> Output {
        if let Some(reply) = output.object_mut() {
            reply.insert("backend".into(), json!(kind));
            reply.extend((ended.undo_steps > 1).then(|| ("undo_steps".into(), ended.undo_steps.into())));
            reply.extend(ended.warning.map(|warning| ("backend_warning".into(), warning.into())));
            reply.extend(self.backends.take_notice().map(|notice| ("notice".into(), notice.into())));
        }
        output
    }
}

/// Adds to a failed call's error whatever of it could not be taken back.
fn with_remains(error: ToolError, ended: Result<Ended>) -> ToolError {
    let remains = match ended {
        Ok(Ended { undo_steps: 0, .. }) => return error,
        Ok(Ended { undo_steps, .. }) => {
            format!("The call's earlier changes could not be taken back: they stand as {undo_steps} undo step(s).")
        }
        Err(failure) if failure == error => return error,
        Err(failure) => format!("Taking its earlier changes back failed too: {}", failure.message()),
    };
    ToolError::new(error.kind(), format!("{} {remains}", error.message())).context(error.traceback())
}
