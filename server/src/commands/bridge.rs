//! `saaga bridge`: the script that connects a running REAPER.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use reaper_live::ResourceFolder;

use super::self_test;
use crate::options::Options;

#[derive(Subcommand)]
pub(crate) enum Bridge {
    /// Put the script into REAPER's resource folder, and have REAPER start it at launch
    Install,
    /// Remove all that `install` added
    Uninstall,
    /// Run saaga's scenarios in scratch tabs of the running REAPER, and print a report
    SelfTest {
        /// Only the scenarios whose group or name contains this
        only: Option<String>,
    },
}

impl Bridge {
    pub(crate) fn run(self, options: Options, out: &mut impl Write) -> Result<ExitCode> {
        let folder = ResourceFolder::of(&options.reaper());
        let path = folder.path().display();
        match self {
            Self::Install if folder.install()? => {
                writeln!(out, "Installed the bridge in {path}.\nRestart REAPER, then run `saaga doctor`.")?;
            }
            Self::Install => writeln!(out, "The bridge in {path} is up to date.")?,
            Self::Uninstall if folder.uninstall()? => {
                writeln!(out, "Removed the bridge from {path}. Restart REAPER to stop it.")?
            }
            Self::Uninstall => writeln!(out, "The bridge is not installed in {path}.")?,
            Self::SelfTest { only } => return self_test::run(options, &only.unwrap_or_default(), out),
        }
        Ok(ExitCode::SUCCESS)
    }
}
