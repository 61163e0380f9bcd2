//! MCP over standard input and output. No other module of the workspace names rmcp.

mod handler;
mod tools;
mod transport;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::stdio_pipes;

use self::handler::Handler;
use self::transport::Draining;
use crate::options::Options;
use crate::toolbox::{Toolbox, block_on};

const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Serves until the input ends.
pub(crate) fn serve(options: &Options) -> Result<ExitCode> {
    let handler = Handler::new(Toolbox::new(options)?);
    if io::stdin().is_terminal() {
        eprintln!("saaga is waiting for an MCP host on standard input. `saaga --help` lists the other commands.");
    }
    block_on(async {
        let (input, output) = stdio_pipes();
        match rmcp::serve_server(
            handler,
            Draining::new(AsyncRwTransport::new(input, output).with_max_line_length(MAX_MESSAGE_BYTES)),
        )
        .await
        {
            Ok(running) => drop(running.waiting().await?),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(ExitCode::SUCCESS)
    })
}
