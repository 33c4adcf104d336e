//! `forge export`: writes the project in another tool's format.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::arguments::Verify;
use super::destination::{Force, is_standard_output};
use super::output::{Failure, complain, print_json, print_verbatim};
use super::setup::Setup;
use crate::host::Watching;
use crate::session::{Format, Stamp, render};

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.map(Format::as_str)).try_map(|text| text.parse::<Format>()))]
    format: Format,
    #[command(flatten)]
    verify: Verify,
    /// Only this item, and what it needs; for a schema, any type
    #[arg(long, value_name = "NAME")]
    item: Option<String>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn export(Options { format, verify, item, out, force }: Options) -> Result<u8, Failure> {
    let (update, text) = Setup::new(&verify, Watching::Never)?.batch.export(format, item.as_deref());
    let report = &update.report;
    match (&text, out.filter(|out| !is_standard_output(out))) {
        (Some(text), Some(out)) => force.write_stamped(&out, text.as_bytes(), stamp(format))?,
        (Some(text), None) if !verify.json => _ = print_verbatim(text)?,
        _ => {}
    }
    if verify.json {
        print_json(
            &json!({"schema": report.schema, "ok": report.ok, "diagnostics": report.diagnostics, "text": text}),
        )?;
    } else if !report.ok {
        complain(&render::diagnostics(&report.diagnostics, &update.documents));
    }
    Ok(report.exit_status())
}

fn stamp(format: Format) -> Stamp {
    match format.as_str() {
        "schema" => Stamp::Json,
        "smt2" => Stamp::Comment(";"),
        "mermaid" => Stamp::Comment("%%"),
        _ => Stamp::Comment("//"),
    }
}
