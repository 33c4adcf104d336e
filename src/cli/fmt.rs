//! `forge fmt`: formats files in place, or shows what it would change.

use std::path::{Path, PathBuf};

use similar::TextDiff;

use super::output::{Failure, complain, file_failure, print, print_verbatim};
use super::setup::Setup;
use crate::session::report::Report;
use crate::session::{self, Document, Formatted, Replacing, render, terminal_safe};

#[derive(clap::Args)]
pub struct Options {
    /// Files or folders [default: the current project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing; print the differences, and fail if there are any
    #[arg(long)]
    check: bool,
    /// Format standard input to standard output, as the file of this name
    #[arg(long, value_name = "NAME", conflicts_with = "paths")]
    stdin: Option<PathBuf>,
}

pub fn fmt(options: Options) -> Result<u8, Failure> {
    let batch = Setup::of_paths(options.paths)?.batch;
    let (files, mut errors) = match &options.stdin {
        Some(name) => (vec![standard_input(name)?], Vec::new()),
        None => batch.format(),
    };
    let mut differs = false;
    for Formatted { path, original, text } in &files {
        match text {
            Err(said) => errors.extend_from_slice(said),
            Ok(text) if options.stdin.is_some() && !options.check => _ = print_verbatim(text)?,
            Ok(text) if **text == *original.text => {}
            Ok(text) if options.check => {
                differs = true;
                let diff = TextDiff::from_lines(&*original.text, text.as_str());
                let diff = diff.unified_diff().header(&original.name, &original.name).to_string();
                print(&terminal_safe(&diff.replace("\r\n", "\n")))?;
            }
            Ok(text) => {
                let written = batch.host.files.replace(path, text, Replacing::Text(&original.text));
                errors.extend(written.err().map(|error| *file_failure("write", path, &error)));
            }
        }
    }
    if !errors.is_empty() {
        complain(&render::diagnostics(&errors, &Vec::from_iter(files.into_iter().map(|file| file.original))));
    }
    Ok(Report::of(errors).exit_status().max(differs.into()))
}

fn standard_input(path: &Path) -> Result<Formatted, Failure> {
    let text = crate::host::read_text(std::io::stdin());
    let text = text.map_err(|error| file_failure("read", "standard input".as_ref(), &error))?;
    let original = Document { name: path.display().to_string(), text: text.into(), unsaved: false };
    Ok(Formatted { path: path.into(), text: session::format(&original.name, &original.text), original })
}
