//! The `saaga` binary: collects the linked tools, decorates them, and serves them over MCP or from the command line.

mod commands;
mod compact;
mod json_size;
mod mcp;
mod options;
mod selection;
mod toolbox;

include!(concat!(env!("OUT_DIR"), "/tool_crates.rs"));

// The engine offers itself as a backend, so no code names it.
use reaper_engine as _;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::options::Options;

/// A music studio (REAPER) and a slide editor (PowerPoint) for an AI agent.
///
/// With no command, saaga serves MCP on standard input and output.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

/// Reading a deck makes very many small allocations, which took a fifth of its time with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The heading of the tools of `--compact`.
const CATEGORY: &str = "Finding Tools";

/// The exit code when saaga could not start the job, as for clap's usage errors. A failed tool gives 1.
const CANNOT_START: u8 = 2;

fn main() -> ExitCode {
    // Or else a large buffer that grows reserves twice its size, which a cap on address space counts.
    mimalloc::option_set(mimalloc::sys::mi_option_remap_threshold, 0);
    let Cli { command, options } = Cli::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(options.log_level()).init();
    command.unwrap_or(Command::Serve).run(options).unwrap_or_else(|error| {
        // A reader such as `head` may stop early.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("saaga: {error:#}");
        }
        ExitCode::from(CANNOT_START)
    })
}
