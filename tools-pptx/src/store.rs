//! The deck store. It keeps no deck between calls: opening reads only the zip's directory, so every call sees the file
//! as it is, and success means that the file is on disk.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pptx::Deck;
use pptx::picture::Picture;
use saaga_core::{
    BoxFuture, Call, Destination, Draft, ErrorKind, Existing, FileKind, FilePath, Object, Output, PathGuard, Result,
    Service, Services, Target, ToolError, Writer, Written, blocking,
};
use serde_json::Value;

tokio::task_local! {
    /// The call that a deck is saved for.
    static CALL: Call;
}

const USUAL_MAX_BYTES: u64 = 1 << 30;
/// Large enough that copying a deck's media costs few system calls.
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// Opens and saves decks. It has no lane: calls wait for each other only if they name the same file.
#[derive(Clone)]
pub(crate) struct Decks {
    pub(crate) guard: Arc<PathGuard>,
    writer: Arc<Writer>,
    pub(crate) max_bytes: u64,
    pub(crate) counts: Arc<Counts>,
}

#[derive(Default)]
pub(crate) struct Counts {
    pub(crate) opened: AtomicU64,
    pub(crate) saved: AtomicU64,
}

impl Service for Decks {
    fn build(services: &Services) -> Result<Self> {
        let limit = std::env::var("MCP_MAX_FILE_SIZE").ok().map(|bytes| bytes.trim().parse());
        let limit =
            limit.transpose().map_err(|_| ToolError::invalid("MCP_MAX_FILE_SIZE must be a number of bytes."))?;
        Ok(Self {
            guard: services.get()?,
            writer: services.get()?,
            max_bytes: limit.unwrap_or(USUAL_MAX_BYTES),
            counts: Arc::default(),
        })
    }

    fn around<'a>(&'a self, call: &'a Call, tool: BoxFuture<'a, Result<Output>>) -> BoxFuture<'a, Result<Output>> {
        Box::pin(CALL.scope(call.clone(), tool))
    }

    fn error_keys(error: &ToolError) -> Object {
        let kind = match error.kind() {
            ErrorKind::Internal => "internal_error",
            ErrorKind::File => "file_operation_error",
            _ => "validation_error",
        };
        Object::from_iter([
            ("success".into(), false.into()),
            ("error".into(), error.message().into()),
            ("error_type".into(), kind.into()),
        ])
    }
}

/// The envelope of every reply.
pub(crate) fn success(data: Value, message: impl Into<String>) -> Value {
    // `json!` would copy the data.
    Value::from_iter([("success", true.into()), ("data", data), ("message", message.into().into())])
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().into_owned()
}

impl Decks {
    pub(crate) fn kind(&self) -> FileKind {
        FileKind { name: "a PowerPoint deck", extensions: &["pptx", "pptm", "potx", "ppsx"], max_bytes: self.max_bytes }
    }

    /// Checks an argument that names a deck to read.
    pub(crate) fn input(&self, path: &Path) -> Result<PathBuf> {
        if extension(path).eq_ignore_ascii_case("ppt") {
            return Err(ToolError::unsupported(
                "A .ppt file is in the old format. Open it in PowerPoint and save it as .pptx.",
            ));
        }
        self.guard.input(path, &self.kind())
    }

    pub(crate) fn open(&self, path: &Path) -> Result<(PathBuf, Deck)> {
        let path = self.input(path)?;
        let file = File::open(&path).map_err(|error| ToolError::io("read", &path, error))?;
        let deck = Deck::open(BufReader::new(file)).map_err(|error| error.about(path.display()))?;
        self.counts.opened.fetch_add(1, Ordering::Relaxed);
        Ok((path, deck))
    }

    pub(crate) fn picture(&self, path: &Path) -> Result<Picture> {
        let kind = FileKind {
            name: "an image",
            extensions: &["png", "jpg", "jpeg", "gif", "bmp", "webp", "svg"],
            max_bytes: self.max_bytes,
        };
        let path = self.guard.input(path, &kind)?;
        let file = File::open(&path).map_err(|error| ToolError::io("read", &path, error))?;
        if extension(&path).eq_ignore_ascii_case("svg") { Picture::svg(file) } else { Picture::bitmap(file) }
            .map_err(|error| error.about(path.display()))
    }

    /// Checks that this call may write a deck.
    pub(crate) async fn target(&self, path: &Path, existing: Existing) -> Result<Target> {
        let call = CALL.try_with(Call::clone).map_err(|_| ToolError::internal("A deck was saved outside a tool"))?;
        self.writer.target(&call, Destination::work(path, self.kind(), existing)).await
    }

    /// Writes a deck out of sight, and closes it: Windows will not replace a file that is open.
    pub(crate) fn draft(&self, mut deck: Deck, target: Target) -> Result<Draft> {
        let path = target.path().to_owned();
        let draft = target.draft()?;
        let file = draft.open()?;
        deck.write(&extension(&path), BufWriter::with_capacity(WRITE_BUFFER_BYTES, &file))?;
        let size = file.metadata().map_err(|error| ToolError::io("write", &path, error))?.len();
        if size > self.max_bytes {
            return Err(ToolError::limit(format!(
                "After this edit the deck could not be read again. It would have {size} bytes, and the limit is {}. \
                 Use smaller media, or split the deck.",
                self.max_bytes
            )));
        }
        Ok(draft)
    }

    pub(crate) fn commit(&self, draft: Draft) -> Result<Written> {
        let written = draft.commit()?;
        self.counts.saved.fetch_add(1, Ordering::Relaxed);
        Ok(written)
    }

    /// Runs `work` off the runtime's thread.
    pub(crate) async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let decks = self.clone();
        blocking(move || work(&decks)).await
    }

    /// Reads a deck. `work` also gets its full path, and gives the reply's data.
    pub(crate) async fn read(
        &self,
        path: FilePath,
        work: impl FnOnce(&Deck, &Path) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let read = move |decks: &Decks| {
            let (path, deck) = decks.open(&path)?;
            Ok(success(work(&deck, &path)?, format!("Read {}.", path.file_name().unwrap_or_default().display())))
        };
        self.aside(read).await
    }
}
