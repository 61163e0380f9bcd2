//! The shapes that decorators take and return.

use std::sync::Arc;

use futures::future::BoxFuture;

use crate::{Call, Object, Output, Result, ToolError};

/// Something that answers a call: a bare tool, or a decorator around one.
pub type Handler<E = ToolError> = Arc<dyn Fn(Call, Object) -> BoxFuture<'static, Result<Output, E>> + Send + Sync>;

/// A failed call as it leaves the chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The error, fit to be shown.
    pub error: ToolError,
    /// The JSON that the caller receives.
    pub object: Object,
}
