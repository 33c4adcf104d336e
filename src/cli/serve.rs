//! `forge serve`, `forge mcp`, `forge lsp` and `forge repl --attach`: sets up what a front end for programs needs.

use std::io;
use std::path::Path;

use super::arguments::{Serve, Verify};
use super::output::{Failure, complain, file_failure, usage};
use super::setup::Setup;
use crate::host::Watching;
use crate::serve::{self, Socket};
use crate::session::{Batch, terminal_safe};

pub fn serve(Serve { verify, socket }: &Serve) -> Result<u8, Failure> {
    let batch = workspace(verify)?;
    let Some(path) = socket else { return ended(serve::streams(batch).map(|()| 0)) };
    let failed = |error| file_failure("listen on", path, &error);
    let socket = Socket::bind(path).map_err(failed)?;
    complain(&format!("listening on {}\n", terminal_safe(&path.display().to_string())));
    socket.serve(batch).map(|signal| 128 + signal as u8).map_err(failed)
}

pub fn mcp(options: &Verify) -> Result<u8, Failure> {
    ended(serve::mcp(workspace(options)?).map(|()| 0))
}

pub fn lsp(options: &Verify) -> Result<u8, Failure> {
    if !options.paths.is_empty() {
        return Err(usage("`forge lsp` takes no path: it verifies the files that the editor has open"));
    }
    ended(serve::lsp::run(|root| {
        // The manifest is looked for from the editor's root, if that is a folder here.
        let _ = root.map(std::env::set_current_dir);
        Ok(Setup::new(options, Watching::Notified)?.batch)
    }))
}

pub fn attach(socket: &Path, coloured: bool) -> Result<u8, Failure> {
    serve::attach(socket, coloured).map(|()| 0).map_err(|error| {
        file_failure("attach to", socket, &error)
            .with_help(format!("`forge serve --socket {}` starts a server", socket.display()))
            .into()
    })
}

/// Outside a project, it starts empty.
fn workspace(options: &Verify) -> Result<Batch, Failure> {
    let Setup { mut batch, has_manifest, .. } = Setup::new(options, Watching::Notified)?;
    if options.paths.is_empty() && !has_manifest {
        batch.paths.clear();
    }
    super::live::refuse_unreadable(&batch).map(|()| batch)
}

fn ended(outcome: io::Result<u8>) -> Result<u8, Failure> {
    outcome.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(0),
        _ => Err(file_failure("use", "the standard streams".as_ref(), &error)),
    })
}
