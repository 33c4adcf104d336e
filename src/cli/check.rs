//! `forge check`: verifies once, and gives the report in the forms that were asked for.

use super::arguments::{Check, Format};
use super::output::{self, Failure, file_failure, print, print_json, with_progress};
use super::setup::Setup;
use super::{conclude, formats};
use crate::host::{Watching, write_atomically};
use crate::session::report::Report;
use crate::session::{Update, render};

pub fn check(options: &Check) -> Result<u8, Failure> {
    // A run that cannot start still replaces the last run's report.
    let update = verify(options).unwrap_or_else(|failure| Update::of(Report::failed(*failure)));
    let report = &update.report;
    if let Some(file) = &options.report {
        write_atomically(file, &output::json(report, true)).map_err(|error| file_failure("write", file, &error))?;
    }
    match options.format {
        Format::Text | Format::Json => return conclude(&update, options.verify.json || options.format == Format::Json),
        Format::Sarif => print_json(&formats::sarif(report))?,
        Format::Github => print(&(formats::github(report) + &render::summary(report)))?,
    };
    Ok(report.exit_status())
}

fn verify(options: &Check) -> Result<Update, Failure> {
    let mut batch = Setup::new(&options.verify, Watching::Never)?.batch;
    batch.settings.shard = options.shard;
    Ok(with_progress(|progress| batch.check(progress)))
}
