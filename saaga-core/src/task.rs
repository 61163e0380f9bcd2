//! Running work without stalling the runtime or letting a panic escape.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use tokio::task::{JoinSet, spawn_blocking};

use crate::{Result, ToolError, capacity};

/// Runs file or processor work on another thread, so that other calls go on meanwhile. One call has a few threads at a
/// time, however much work it hands over.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let threads = capacity::threads();
    // A task takes its turn even while this future is not polled, as while its service is at work on another.
    let mut task = JoinSet::new();
    task.spawn(async move {
        let _thread = threads.acquire().await;
        spawn_blocking(work).await
    });
    match task.join_next().await {
        Some(Ok(Ok(result))) => result,
        Some(Ok(Err(error))) if error.is_panic() => Err(panic_error(error.into_panic())),
        _ => Err(ToolError::cancelled("The server is stopping.")),
    }
}

/// Turns a panic in `work` into an internal error.
pub async fn catch_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|payload| Err(panic_error(payload)))
}

/// Locks a mutex even if a call panicked while holding it: one fault must not fail every later call.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn panic_error(payload: Box<dyn Any + Send>) -> ToolError {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
    ToolError::internal(format!("Panic: {}", text.unwrap_or("no message")))
}
