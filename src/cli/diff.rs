//! `forge diff`: each contract against its version at a git revision.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Format, Verify};
use super::output::{Failure, print, print_json};
use super::setup::Setup;
use super::{check, formats};
use crate::host::{Git, Watching};
use crate::session::report::{Report, render};
use crate::session::{Revisions, is_source};

#[derive(Args)]
pub struct Options {
    /// The git revision to compare with [default: HEAD]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    #[command(flatten)]
    verify: Verify,
    /// What to print
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
}

/// As in git, the first argument is a path if it looks like one and names no revision.
fn is_path(argument: &str) -> bool {
    let (path, git) = (Path::new(argument), Git { root: PathBuf::from(".") });
    (path.exists() || is_source(path)) && git.commit(&git.root, argument).is_err()
}

pub fn diff(Options { mut revision, mut verify, format }: Options) -> Result<u8, Failure> {
    verify.paths.splice(..0, revision.take_if(|first| is_path(first)).map(PathBuf::from));
    let format = if verify.json { Format::Json } else { format };
    let found =
        Setup::new(&verify, Watching::Never).and_then(|it| it.batch.diff(revision.as_deref().unwrap_or("HEAD")));
    let report = match &found {
        Ok((diff, _)) => diff.report(),
        Err(failure) if format == Format::Text => return Err(failure.clone()),
        Err(failure) => Report::failed(*failure.clone()),
    };
    match (format, &found) {
        (Format::Text, Ok((diff, documents))) => print(&render::diff(diff, documents)),
        (Format::Json, Ok((diff, _))) => print_json(diff),
        (Format::Text | Format::Json, Err(_)) => print_json(&report),
        (Format::Sarif, _) => print_json(&formats::sarif(&report, &check::subject(&verify.paths))),
        (Format::Github, _) => {
            let summary = found.as_ref().map(|(diff, _)| render::diff_summary(diff)).unwrap_or_default();
            print(&(formats::github(&report) + &summary))
        }
    }?;
    Ok(report.exit_status())
}
