//! The stand-in for REAPER, running the installed bridge in a sandbox.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::{Client, Sandbox, binary};

/// Waits until `is_true`, which must come to pass.
#[track_caller]
pub fn wait_until(what: &str, mut is_true: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_true() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// A running stand-in. Dropping it kills it, as a crash would.
pub struct Standin {
    child: Child,
    echoes: BufReader<ChildStdout>,
}

impl Sandbox {
    /// Makes REAPER's resource folder and installs the bridge in it.
    pub fn install_bridge(&self) {
        fs::create_dir_all(self.path("reaper")).unwrap();
        self.cli(&["bridge", "install"]).succeeded();
    }

    /// Installs the bridge, starts the stand-in with these options, and waits until the bridge runs.
    pub fn standin(&self, options: &[&str]) -> Standin {
        self.install_bridge();
        let heartbeat = || fs::read_to_string(self.path("reaper/saaga-bridge/heartbeat")).unwrap_or_default();
        let before = heartbeat();
        let mut command = self.program(binary("reaper-standin"));
        command.arg("--resource-dir").arg(self.path("reaper")).args(["--record-calls", "calls.txt"]).args(options);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let echoes = BufReader::new(child.stdout.take().unwrap());
        wait_until("the bridge started", || {
            Some(heartbeat()).is_some_and(|now| now != before && now.ends_with("stand-in"))
        });
        Standin { child, echoes }
    }

    /// A server on the live backend, with waits that a busy test machine can meet.
    pub fn serve_live(&self) -> Client {
        self.serve(&["--backend", "live", "--bridge-hold", "10000", "--bridge-timeout", "30"])
    }

    /// What scripts have called in the stand-in: for each call its tick, and its name with its arguments.
    pub fn standin_calls(&self) -> Vec<(u64, String)> {
        let text = fs::read_to_string(self.path("calls.txt")).unwrap();
        let whole_lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.split_once(' '));
        whole_lines.filter_map(|(tick, call)| Some((tick.parse().ok()?, call.to_owned()))).collect()
    }

    /// How many of [`Sandbox::standin_calls`] start with `call`.
    pub fn count_calls(&self, call: &str) -> usize {
        self.standin_calls().iter().filter(|(_, made)| made.starts_with(call)).count()
    }
}

impl Standin {
    /// Does something as REAPER's user, and returns once it has begun. See `reaper-standin --help`.
    pub fn user(&mut self, command: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{command}").unwrap();
        assert!(self.echoes.read_line(&mut String::new()).unwrap() > 0, "the stand-in has ended");
    }

    /// Quits in good order.
    pub fn quit(mut self) {
        self.user("quit");
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Standin {
    fn drop(&mut self) {
        // Both fail only when the process has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
