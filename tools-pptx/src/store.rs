//! The deck store. It keeps no deck between calls: opening reads only the zip's directory, so every call sees the file
//! as it is, and success means that the file is on disk.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pptx::Deck;
use pptx::picture::Picture;
use saaga_core::{
    Backups, ErrorKind, FileKind, FilePath, Object, PathGuard, Result, Service, Services, StagedFile, ToolError,
    blocking, free_path,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const USUAL_MAX_BYTES: u64 = 1 << 30;
/// Large enough that copying a deck's media costs few system calls.
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// Opens and saves decks. It has no lane: calls wait for each other only if they name the same file.
#[derive(Clone)]
pub(crate) struct Decks {
    pub(crate) guard: Arc<PathGuard>,
    backups: Arc<Backups>,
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
            backups: services.get()?,
            max_bytes: limit.unwrap_or(USUAL_MAX_BYTES),
            counts: Arc::default(),
        })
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

/// For the tools that write a copy unless told otherwise.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ToCopy {
    /// The deck.
    pptx_path: FilePath,
    /// Change the deck itself. Otherwise a copy is written, and further edits belong on that.
    #[serde(default)]
    in_place: bool,
    /// Write the result here.
    output_path: Option<FilePath>,
}

/// For the tools that change the deck itself unless told otherwise.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct InPlace {
    /// The deck.
    pptx_path: FilePath,
    /// false writes a copy.
    #[schemars(extend("default" = true))]
    in_place: Option<bool>,
    /// Write the result here, and leave the deck as it is.
    output_path: Option<FilePath>,
}

/// Which deck is edited, and where the result goes.
pub(crate) struct Edit {
    pub(crate) input: FilePath,
    in_place: Option<bool>,
    output: Option<FilePath>,
    /// The word in the name of a copy.
    suffix: &'static str,
}

impl ToCopy {
    pub(crate) fn named(self, suffix: &'static str) -> Edit {
        Edit { input: self.pptx_path, in_place: Some(self.in_place), output: self.output_path, suffix }
    }
}

impl InPlace {
    pub(crate) fn named(self, suffix: &'static str) -> Edit {
        Edit { input: self.pptx_path, in_place: self.in_place, output: self.output_path, suffix }
    }
}

/// What an edit did.
pub(crate) struct Done {
    pub(crate) data: Value,
    pub(crate) message: String,
    /// False leaves every file as it is.
    pub(crate) saves: bool,
}

pub(crate) fn done(data: Value, message: impl Into<String>) -> Result<Done> {
    Ok(Done { data, message: message.into(), saves: true })
}

fn stamp(path: &Path) -> Option<(std::time::SystemTime, u64)> {
    fs::metadata(path).and_then(|own| Ok((own.modified()?, own.len()))).ok()
}

impl Decks {
    pub(crate) fn kind(&self) -> FileKind {
        FileKind { name: "a PowerPoint deck", extensions: &["pptx", "pptm", "potx", "ppsx"], max_bytes: self.max_bytes }
    }

    pub(crate) fn open(&self, path: &Path) -> Result<(PathBuf, Deck)> {
        if extension(path).eq_ignore_ascii_case("ppt") {
            return Err(ToolError::unsupported(
                "A .ppt file is in the old format. Open it in PowerPoint and save it as .pptx.",
            ));
        }
        let path = self.guard.input(path, &self.kind())?;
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
        let bytes = fs::read(&path).map_err(|error| ToolError::io("read", &path, error))?;
        if extension(&path).eq_ignore_ascii_case("svg") { Picture::svg(bytes) } else { Picture::bitmap(bytes) }
            .map_err(|error| error.about(path.display()))
    }

    /// Gives the backup of a file that it replaces. `check` has the last word before that.
    pub(crate) fn save(
        &self,
        mut deck: Deck,
        path: &Path,
        check: impl FnOnce() -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        let mut staged = StagedFile::beside(path)?;
        deck.write(&extension(path), BufWriter::with_capacity(WRITE_BUFFER_BYTES, staged.file()))?;
        // Windows will not replace a file that is open.
        drop(deck);
        check()?;
        let backup = self.backups.replace(path, || staged.commit())?;
        self.counts.saved.fetch_add(1, Ordering::Relaxed);
        Ok(backup)
    }

    /// Runs `work` off the runtime's thread.
    pub(crate) async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let decks = self.clone();
        blocking(move || work(&decks)).await
    }

    fn destination(&self, input: &Path, edit: &Edit) -> Result<PathBuf> {
        match (edit.output.as_ref().map(|output| self.guard.output(output, &self.kind())).transpose()?, edit.in_place) {
            (Some(output), Some(true)) if output != input => {
                Err(ToolError::invalid("`in_place` and `output_path` name different files. Give one of them."))
            }
            (Some(output), _) => Ok(output),
            (None, Some(false)) => {
                let stem = format!("{}.{}", input.file_stem().unwrap_or_default().display(), edit.suffix);
                self.guard.output(free_path(input.parent().unwrap_or(input), &stem, &extension(input)), &self.kind())
            }
            (None, _) => Ok(input.into()),
        }
    }

    fn edit_now(&self, edit: &Edit, change: impl FnOnce(&mut Deck, &Self) -> Result<Done>) -> Result<Value> {
        let before = PathGuard::resolve(&edit.input).ok().and_then(|path| stamp(&path));
        let (input, mut deck) = self.open(&edit.input)?;
        let output = self.destination(&input, edit)?;
        let Done { mut data, mut message, saves } = change(&mut deck, self)?;
        let (path, in_place) = (if saves { &output } else { &input }, output == input);
        if saves {
            let changed = || {
                ToolError::conflict(
                    "Another program changed the deck during the call, so nothing was saved. Try again.",
                )
            };
            let backup = self.save(deck, &output, || (stamp(&input) == before).then_some(()).ok_or_else(changed))?;
            data["in_place"] = in_place.into();
            backup.into_iter().for_each(|backup| data["backup"] = json!(backup));
            message.extend((!in_place).then(|| {
                format!(" The result is {}: further edits belong on that file, with in_place.", output.display())
            }));
        }
        (data["success"], data["output_path"], data["pptx_path"]) = (true.into(), json!(path), json!(path));
        Ok(success(data, message))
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

    /// Changes a deck and saves it. If `change` fails, no file is touched.
    pub(crate) async fn edit(
        &self,
        edit: Edit,
        change: impl FnOnce(&mut Deck, &Decks) -> Result<Done> + Send + 'static,
    ) -> Result<Value> {
        self.aside(move |decks| decks.edit_now(&edit, change)).await
    }
}
