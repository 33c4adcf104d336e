//! `forge check`: verifies once, and gives the report in the forms that were asked for.

use std::path::{Path, PathBuf};

use super::arguments::{Check, Format};
use super::destination::{has_fields, is_standard_output};
use super::output::{self, Failure, print, print_json, with_progress};
use super::setup::Setup;
use super::{conclude, formats};
use crate::host::Watching;
use crate::host::manifest::Manifest;
use crate::session::report::Report;
use crate::session::{Update, render};

pub fn check(options: &Check) -> Result<u8, Failure> {
    // A run that cannot start still replaces the last run's report.
    let update = verify(options).unwrap_or_else(|failure| Update::of(Report::failed(*failure)));
    let report = &update.report;
    if let Some(file) = &options.report {
        let is_report = |old: &[u8]| has_fields(old, &["schema", "ok", "diagnostics", "items", "stats"]);
        options.force.write(file, &output::json(report, true), &is_report)?;
        if is_standard_output(file) {
            return Ok(report.exit_status());
        }
    }
    match options.format {
        Format::Text | Format::Json => return conclude(&update, options.verify.json || options.format == Format::Json),
        Format::Sarif => print_json(&formats::sarif(report, &subject(&options.verify.paths)))?,
        Format::Github => print(&(formats::github(report) + &render::summary(report)))?,
    };
    Ok(report.exit_status())
}

/// The file to show a failure in that has none of its own: the manifest, or else what was to be checked.
pub fn subject(paths: &[PathBuf]) -> PathBuf {
    let first = paths.first().map_or(Path::new("."), PathBuf::as_path);
    Manifest::find(first).unwrap_or_else(|| first.into())
}

fn verify(options: &Check) -> Result<Update, Failure> {
    let mut batch = Setup::new(&options.verify, Watching::Never)?.batch;
    batch.settings.shard = options.shard;
    Ok(with_progress(|progress| batch.check(progress)))
}
