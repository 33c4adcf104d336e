//! Formatting, of one text or of a batch's files. Nothing is written here.

use std::path::PathBuf;

use super::report::Diagnostic;
use super::workspace::Workspace;
use super::{Batch, Document, faults, places};
use crate::diagnostic::Sources;
use crate::syntax::{self, Unformatted};

pub struct Formatted {
    pub path: PathBuf,
    pub original: Document,
    pub text: Result<String, Vec<Diagnostic>>,
}

/// The text of the file called `name`, formatted; or its syntax errors.
pub fn format(name: &str, text: &str) -> Result<String, Vec<Diagnostic>> {
    // Rust has a formatter of its own.
    if syntax::is_rust(name) {
        return Ok(text.into());
    }
    let work = || {
        let mut sources = Sources::new();
        let step = if super::host::has_ending(name.as_ref(), "mm") { 4 } else { 2 };
        syntax::format(sources.add(name, text), text, step).map_err(|why| match why {
            Unformatted::Errors(errors) => errors.iter().map(|error| places::diagnostic(&sources, error)).collect(),
            Unformatted::WouldChange => {
                let cause = "the new layout would read differently, so the text is left as it is";
                vec![Diagnostic { file: name.into(), ..faults::failure(&format!("formatting `{name}`"), cause) }]
            }
        })
    };
    faults::on_deep_stack("formatting", work).unwrap_or_else(|failure| Err(vec![*failure]))
}

impl Batch {
    /// The files that the paths name, without their imports, and the errors of those that cannot be read.
    pub fn format(&self) -> (Vec<Formatted>, Vec<Diagnostic>) {
        let Workspace { files, problems, .. } = Workspace::new(self.host.files.clone(), &self.paths);
        let each = files.into_iter().map(|file| {
            let original = file.document();
            Formatted { path: file.path, text: format(&original.name, &original.text), original }
        });
        (each.collect(), problems)
    }
}
