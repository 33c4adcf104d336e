//! `forge value`: checks a value against its type, and writes it as a literal or as JSON.

use std::path::PathBuf;

use super::output::{Failure, complain, file_failure, print};
use super::setup::Setup;
use crate::session::report::{Insight, Report};
use crate::session::{Notation, Reply, render};

#[derive(clap::Args)]
pub struct Options {
    /// A file or a folder
    path: PathBuf,
    /// Any type, such as Order or 'Vec<(u8, Order)>'
    #[arg(value_name = "TYPE")]
    ty: String,
    /// [default: standard input]
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// Read a literal and write JSON, instead of the other way round
    #[arg(long)]
    to_json: bool,
}

pub fn value(Options { path, ty, value, to_json }: Options) -> Result<u8, Failure> {
    let text = value.map_or_else(|| crate::host::read_text(std::io::stdin()), Ok);
    let text = text.map_err(|error| file_failure("read", "standard input".as_ref(), &error))?;
    let reply = Setup::of_paths(vec![path])?.batch.convert(
        &ty,
        &text,
        if to_json { Notation::Literal } else { Notation::Json },
    );
    match &reply {
        Reply::Insight(Insight::Value { json, .. }) if to_json => {
            super::output::print_verbatim(&format!("{json}\n")).map(|_| 0)
        }
        Reply::Insight(Insight::Value { literal, .. }) => print(&format!("{literal}\n")).map(|_| 0),
        Reply::Failed { diagnostics, .. } => {
            complain(&render::reply(&reply));
            Ok(Report::of(diagnostics.clone()).exit_status())
        }
        _ => Ok(super::OWN_FAILURE),
    }
}
