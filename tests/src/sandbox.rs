//! A private folder in which the binary runs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Client, binary};

/// A temporary folder that is the binary's home and working folder.
///
/// The data folder is `data` inside it. REAPER's resource folder is `reaper`, which does not exist until a test makes
/// it, so the `auto` backend is the embedded one.
pub struct Sandbox {
    root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// An empty sandbox.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("saaga-").tempdir().unwrap();
        // Results name real paths, and macOS reaches its temporary folder through a link.
        let root = if cfg!(unix) { folder.path().canonicalize().unwrap() } else { folder.path().to_owned() };
        Self { root, _folder: folder }
    }

    /// The sandbox's own folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The full path of something inside.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file inside, making its folders.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The bytes of a file inside.
    pub fn read(&self, relative: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(relative);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Makes a writable copy of an outside file, under the same name.
    pub fn copy_in(&self, source: impl AsRef<Path>) -> PathBuf {
        self.write(source.as_ref().file_name().unwrap(), fs::read(&source).unwrap())
    }

    /// Any program, set to run here. A `saaga` that it starts stays in the sandbox too.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SAAGA_")) {
            command.env_remove(name);
        }
        command
            .env_remove("MCP_WORKSPACE_DIRS")
            .env("HOME", &self.root)
            .env("SAAGA_DATA_DIR", self.path("data"))
            .env("SAAGA_REAPER_DIR", self.path("reaper"))
            .current_dir(&self.root);
        command
    }

    /// The `saaga` command with these arguments, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary("saaga"));
        command.args(arguments);
        command
    }

    /// Runs `saaga` to its end.
    pub fn cli(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// Runs a list of `{"tool", "arguments"}` with `saaga run` and further options. All must succeed.
    #[track_caller]
    pub fn run(&self, steps: Value, options: &[&str]) -> Vec<Value> {
        self.write("steps.json", steps.to_string());
        Finished::of(self.command(&["run", "steps.json"]).args(options)).succeeded().json_lines()
    }

    /// What `saaga tools --json` gives with these options.
    #[track_caller]
    pub fn catalogue(&self, options: &[&str]) -> Vec<Value> {
        let listed = Finished::of(self.command(&["tools", "--json"]).args(options)).succeeded();
        serde_json::from_value(listed.json()).unwrap()
    }

    /// Starts the MCP server with these options and initializes it.
    pub fn serve(&self, options: &[&str]) -> Client {
        Client::start(self.command(options)).initialized()
    }

    /// The same under a limit given as for `ulimit`, such as `-v 1048576`. Only Linux applies it.
    pub fn serve_limited(&self, limit: &str, options: &[&str]) -> Client {
        if !cfg!(target_os = "linux") {
            return self.serve(options);
        }
        // With SIGXFSZ ignored, a write past the limit on file size fails instead of ending the process.
        let script = format!(r#"trap '' XFSZ; ulimit {limit} && exec "$@""#);
        let mut command = self.program("sh");
        command.args(["-c", &script, "sh"]).arg(binary("saaga")).args(options);
        Client::start(command).initialized()
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

/// What a program left when it ended.
#[derive(Debug)]
pub struct Finished {
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Finished {
    /// Runs any command to its end, with no input.
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts an exit code of 0.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Standard output as one JSON value a line.
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}"))).collect()
    }
}
