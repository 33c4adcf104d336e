//! `forge build`: verifies, builds, and says what was written.

use super::arguments;
use super::output::{Failure, complain, print, print_json, with_progress};
use super::setup::Setup;
use crate::host::Watching;
use crate::session::report::Report;
use crate::session::{Build, render};

pub fn build(arguments::Build { verify, entry, out, emit, checks, target }: arguments::Build) -> Result<u8, Failure> {
    let batch = Setup::new(&verify, Watching::Never)?.batch;
    let wanted = Build { entry, out, emit: emit.unwrap_or_default(), checks, target };
    let (update, built) = with_progress(|progress| batch.build(&wanted, progress));
    match built {
        Ok(built) if verify.json => print_json(&built.certificate).map(|_| 0),
        Ok(built) => print(&render::built(&built)).map(|_| 0),
        Err(diagnostics) => {
            let report = Report { diagnostics, ok: false, ..Report::clone(&update.report) };
            if verify.json {
                print_json(&report)?;
            } else {
                complain(&render::diagnostics(&report.diagnostics, &update.documents));
            }
            Ok(report.exit_status())
        }
    }
}
