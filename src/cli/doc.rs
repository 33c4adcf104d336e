//! `forge doc`: verifies the project and writes its documentation.

use std::fs;
use std::path::PathBuf;

use super::arguments::Verify;
use super::conclude;
use super::destination::{Force, is_standard_output};
use super::output::{Failure, complain, file_failure, print, print_json, with_progress};
use super::setup::Setup;
use crate::host::Watching;
use crate::host::manifest::Manifest;
use crate::session::report::Report;
use crate::session::{Stamp, render, terminal_safe};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    verify: Verify,
    /// The folder to write index.html in [default: doc, in the project's root]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn doc(Options { verify, out, force }: Options) -> Result<u8, Failure> {
    let Setup { batch, root, .. } = Setup::new(&verify, Watching::Never)?;
    let folder = out.unwrap_or_else(|| root.join("doc"));
    let is_printed = is_standard_output(&folder);
    let file = if is_printed { folder.clone() } else { folder.join("index.html") };
    let (update, chapters) = with_progress(|progress| batch.document(progress));
    let report = &update.report;
    if report.exit_status() > 1 {
        return conclude(&update, verify.json);
    }
    let title = match (Manifest::in_folder(&root), &chapters[..]) {
        (Ok(Some(manifest)), _) => manifest.name,
        (_, [only]) => only.file.clone(),
        _ => "Contracts".into(),
    };
    let page = render::page(&title, report, &chapters);
    if !is_printed {
        fs::create_dir_all(&folder).map_err(|error| file_failure("write", &file, &error))?;
    }
    force.write_stamped(&file, page.as_bytes(), Stamp::Html)?;
    let errors = Report::of(report.diagnostics.iter().filter(|said| said.is_error()).cloned().collect());
    if verify.json && !is_printed {
        print_json(report)?;
    } else {
        if !errors.ok {
            complain(&render::diagnostics(&errors.diagnostics, &update.documents));
        }
        if !is_printed {
            print(&format!("{}wrote {}\n", render::summary(report), terminal_safe(&file.display().to_string())))?;
        }
    }
    Ok(errors.exit_status())
}
