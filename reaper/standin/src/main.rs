//! Runs `Scripts/__startup.lua` as REAPER would, with `reaper.*` bound to the embedded engine.
//!
//! It is strict, and acts out the traps that others have met in REAPER. It proves the bridge, not REAPER.

#![expect(clippy::disallowed_methods, reason = "it writes as REAPER does, past the writer")]

mod binding;
mod host;
mod pointers;
mod program;
mod render;
mod saving;
mod script;

use std::cell::RefCell;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Parser;

use crate::host::Host;
use crate::script::Script;

/// 31.25 Hz.
const TICK: Duration = Duration::from_millis(32);

/// Plays REAPER's part for the saaga bridge.
///
/// Each line of standard input is something that a user does, and is echoed once it has begun: `dialog MS` stops all
/// scripts for that long, `relaunch` runs the start-up script again, `edit` inserts a track, and `quit` quits.
#[derive(Parser)]
struct Options {
    /// REAPER's resource folder
    #[arg(long)]
    resource_dir: PathBuf,
    /// The project to open
    #[arg(long)]
    project: Option<PathBuf>,
    /// Append a line to this file for each call: the tick's number, the function and its arguments
    #[arg(long, value_name = "FILE")]
    record_calls: Option<PathBuf>,
    /// Make each call of this function take as long as --slow-ms
    #[arg(long, value_name = "FUNCTION")]
    slow: Option<String>,
    /// See --slow
    #[arg(long, default_value_t = 1000)]
    slow_ms: u64,
    /// Give the stock plug-ins other names, so that saaga must treat them as plug-ins that it does not know
    #[arg(long)]
    disguise_plugins: bool,
    /// Call every project saved, as REAPER does when undo is off in its preferences
    #[arg(long)]
    never_dirty: bool,
    /// Make each save go wrong in this way
    #[arg(long, value_name = "HOW")]
    bad_saves: Option<saving::Fault>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let startup = options.resource_dir.join("Scripts").join("__startup.lua");
    let host = Rc::new(RefCell::new(Host::new(options)?));
    let mut scripts = vec![Script::launch(&host, &startup)?];
    let (sender, commands) = mpsc::channel();
    thread::spawn(move || io::stdin().lock().lines().map_while(io::Result::ok).try_for_each(|line| sender.send(line)));
    loop {
        let started = Instant::now();
        for script in &scripts {
            script.run_deferred()?;
            host.borrow_mut().end_script_turn()?;
        }
        host.borrow_mut().tick += 1;
        for command in commands.try_iter() {
            println!("{command}");
            match command.split_once(' ').unwrap_or((&command, "")) {
                ("dialog", time) => {
                    thread::sleep(Duration::from_millis(time.parse().context("dialog takes milliseconds")?))
                }
                ("relaunch", _) => scripts.push(Script::launch(&host, &startup)?),
                ("edit", _) => host.borrow_mut().edit_as_user()?,
                ("quit", _) => return scripts.iter().try_for_each(Script::exit),
                _ => bail!("unknown command {command}"),
            }
        }
        thread::sleep(TICK.saturating_sub(started.elapsed()));
    }
}
