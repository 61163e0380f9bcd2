//! The engine behind the backend seam.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::BoxFuture;
use reaper_api::{
    Backend, BackendKind, BackendSpec, Class, Ended, Ending, OpenProject, Options, Outcome, Presence, Request, Status,
};
use saaga_core::{Call, PathGuard, Result, Services, Settings, blocking, lock};

use crate::Engine;
use crate::recovery::unsaved_work;

/// More quick calls than this leave the runtime's thread, like any that touch a file.
const MAX_INLINE_CALLS: usize = 256;

inventory::submit! {
    BackendSpec { kind: BackendKind::Embedded, build: Embedded::build }
}

struct Embedded {
    state: Arc<Mutex<State>>,
    /// The tabs as the last unit left them, so that a status never waits for the engine.
    projects: Mutex<Vec<OpenProject>>,
    recovery_folder: PathBuf,
}

struct State {
    engine: Engine,
    /// The file of `--project`, until it is open.
    first_project: Option<PathBuf>,
    /// What the unit's undo step will be called.
    label: String,
    edited: bool,
}

impl State {
    fn run(&mut self, request: Request) -> Outcome {
        if !matches!(request.class, Class::Read | Class::Probe) {
            self.engine.open_step();
        }
        self.edited |= request.class.edits();
        (request.signature.run)(&mut self.engine, request.arguments)
    }

    fn run_all(&mut self, requests: Vec<Request>) -> Vec<Outcome> {
        requests.into_iter().map(|request| self.run(request)).collect()
    }

    /// Gives the number of undo steps that the unit made.
    fn end(&mut self, ending: Ending) -> usize {
        self.engine.forget_handles();
        match ending {
            Ending::Commit if self.edited => return self.engine.commit_step(&self.label).into(),
            Ending::Commit => self.engine.drop_step(),
            Ending::RollBack => self.engine.roll_back_step(),
        }
        0
    }
}

impl Embedded {
    fn build(services: &Services) -> Result<Arc<dyn Backend>> {
        let engine = Engine::new(services.get()?);
        let first_project = services.get::<Options>()?.project.clone();
        Ok(Arc::new(Self {
            state: Arc::new(Mutex::new(State { engine, first_project, label: String::new(), edited: false })),
            projects: Mutex::default(),
            recovery_folder: services.get::<Settings>()?.data_dir.join("recovery"),
        }))
    }

    /// Runs `work` off the runtime's thread.
    async fn aside<T: Send + 'static>(&self, work: impl FnOnce(&mut State) -> Result<T> + Send + 'static) -> Result<T> {
        let state = Arc::clone(&self.state);
        blocking(move || work(&mut lock(&state))).await
    }

    fn publish_projects(&self) {
        *lock(&self.projects) = lock(&self.state).engine.open_projects();
    }
}

impl Backend for Embedded {
    fn start(&self) -> BoxFuture<'_, Result<()>> {
        let open_first_project = |state: &mut State| {
            if let Some(path) = &state.first_project {
                state.engine.open(&PathGuard::resolve(path)?).map_err(|error| error.about("--project"))?;
            }
            state.first_project = None;
            Ok(())
        };
        async move { self.aside(open_first_project).await.map(|()| self.publish_projects()) }.boxed()
    }

    fn begin(&self, call: &Call) {
        let mut state = lock(&self.state);
        // Only a unit whose future was dropped leaves a step open.
        state.engine.roll_back_step();
        state.label = reaper_api::undo_label(call);
        state.edited = false;
    }

    fn execute(&self, requests: Vec<Request>) -> BoxFuture<'_, Result<Vec<Outcome>>> {
        let touches_files = requests.iter().any(|request| request.class == Class::Probe || request.class.is_slow());
        if touches_files || requests.len() > MAX_INLINE_CALLS {
            return self.aside(|state| Ok(state.run_all(requests))).boxed();
        }
        std::future::ready(Ok(lock(&self.state).run_all(requests))).boxed()
    }

    fn end(&self, ending: Ending) -> BoxFuture<'_, Result<Ended>> {
        async move {
            let mut ended = Ended { undo_steps: lock(&self.state).end(ending), warning: None };
            self.publish_projects();
            if lock(&self.state).engine.recovery_is_behind() {
                let folder = self.recovery_folder.clone();
                let failure = self.aside(move |state| state.engine.update_recovery_files(&folder)).await.err();
                ended.warning = failure.map(|error| format!("There is no recovery file, so save soon. {error}"));
            }
            Ok(ended)
        }
        .boxed()
    }

    fn snapshot(&self) -> Result<Option<reaper_api::Snapshot>> {
        lock(&self.state).engine.snapshot(reaper_api::ReaProject::Active).map(Some)
    }

    fn status(&self) -> BoxFuture<'_, Status> {
        let (folder, projects) = (self.recovery_folder.clone(), lock(&self.projects).clone());
        async move {
            let unsaved_work = blocking(move || Ok(unsaved_work(&folder))).await.unwrap_or_default();
            Status { presence: Presence::Answers, version: None, projects, unsaved_work, advice: None }
        }
        .boxed()
    }
}
