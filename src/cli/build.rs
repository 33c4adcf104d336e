//! `forge build`: verifies, builds, and says what was written.

use super::arguments;
use super::destination::is_standard_output;
use super::output::{Failure, complain, file_failure, print, print_bytes, print_json, usage, with_progress};
use super::setup::Setup;
use crate::host::Watching;
use crate::session::report::Report;
use crate::session::{Build, Emit, render};

pub fn build(
    arguments::Build { verify, entry, out, emit, checks, target, force }: arguments::Build,
) -> Result<u8, Failure> {
    let batch = Setup::new(&verify, Watching::Never)?.batch;
    let scratch = match out.as_deref().is_some_and(is_standard_output) {
        true if emit == Some(Emit::Library) => return Err(usage("a library is a folder, so it cannot be printed")),
        true => Some(tempfile::tempdir().map_err(|error| file_failure("write to", &std::env::temp_dir(), &error))?),
        false => None,
    };
    let out = scratch.as_ref().map(|folder| folder.path().join("built")).or(out);
    let wanted =
        Build { entry, out, emit: emit.unwrap_or_default(), checks, target, force: force.force, tools_folder: None };
    let (update, built) = with_progress(|progress| batch.build(&wanted, progress));
    match built {
        Ok(built) if scratch.is_some() => {
            let product = std::fs::read(&built.out).map_err(|error| file_failure("read", &built.out, &error))?;
            print_bytes(&product).map(|_| 0)
        }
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
