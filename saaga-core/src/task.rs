//! Running work without stalling the runtime or letting a panic escape.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::FutureExt;

use crate::{Result, ToolError};

/// Runs file or processor work on another thread, so that other calls go on meanwhile.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        Err(error.try_into_panic().map_or_else(|_| ToolError::cancelled("The server is stopping."), panic_error))
    })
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
