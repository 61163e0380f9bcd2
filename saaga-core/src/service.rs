//! State that tools share, found by type and built on first use.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;

use crate::{Call, Object, Output, Result, ToolError, lock};

/// Something that a tool asks for with a `&MyService` parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a service",
    note = "a tool's `&` parameters are services; take an argument by value (`String`, not `&str`)"
)]
pub trait Service: Send + Sync + Sized + 'static {
    /// Whether the calls that use this service run one at a time, in order of arrival.
    const LANE: bool = false;

    /// Makes the service when a call first needs it. After a failure the next call tries again.
    fn build(services: &Services) -> Result<Self>;

    /// Wraps each call of a tool that takes this service. The arguments are valid by now, and a
    /// panic in the tool arrives as an error.
    fn around<'a>(&'a self, _call: &'a Call, tool: BoxFuture<'a, Result<Output>>) -> BoxFuture<'a, Result<Output>> {
        tool
    }

    /// Keys to add to the error object of each tool that takes this service.
    fn error_keys(_error: &ToolError) -> Object {
        Object::new()
    }
}

type Slot = Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>;

/// The services of one server. Clones share them.
#[derive(Clone, Default)]
pub struct Services {
    slots: Arc<Mutex<HashMap<TypeId, Slot>>>,
}

impl Services {
    /// The service of this type, built now if this is its first use.
    pub fn get<S: Service>(&self) -> Result<Arc<S>> {
        // Only this type's slot stays locked, so `build` can ask for other services.
        let slot = self.slot(TypeId::of::<S>());
        let mut slot = lock(&slot);
        if let Some(service) = slot.clone().and_then(|service| service.downcast().ok()) {
            return Ok(service);
        }
        let service = Arc::new(S::build(self)?);
        *slot = Some(service.clone());
        Ok(service)
    }

    /// Supplies a service ready-made, in place of what `build` would make.
    pub fn provide<S: Service>(&self, service: S) {
        *lock(&self.slot(TypeId::of::<S>())) = Some(Arc::new(service));
    }

    fn slot(&self, service: TypeId) -> Slot {
        lock(&self.slots).entry(service).or_default().clone()
    }
}

/// What the command line says to every service.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where the log, the backups and the recovery files go.
    pub data_dir: PathBuf,
}

impl Service for Settings {
    fn build(_: &Services) -> Result<Self> {
        let base = dirs::data_local_dir()
            .ok_or_else(|| ToolError::unavailable("This account has no data folder. Name one with --data-dir."))?;
        Ok(Self { data_dir: base.join("saaga") })
    }
}
