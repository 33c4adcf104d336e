//! The trees of the files that were parsed last, so that an unchanged file is not parsed again.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ast, parse_file};
use crate::diagnostic::{Diagnostic, FileId};

/// A clone shares the trees.
#[derive(Clone, Default)]
pub struct Parses(FxHashMap<FileId, Arc<Parsed>>);

struct Parsed {
    text: Box<str>,
    syntax: Arc<ast::File>,
    errors: Vec<Diagnostic>,
}

impl Parses {
    pub fn parse(&mut self, file: FileId, text: &str) -> (Arc<ast::File>, Vec<Diagnostic>) {
        if self.0.get(&file).is_none_or(|known| *known.text != *text) {
            let (syntax, errors) = parse_file(file, text);
            self.0.insert(file, Arc::new(Parsed { text: text.into(), syntax: Arc::new(syntax), errors }));
        }
        let Parsed { syntax, errors, .. } = &*self.0[&file];
        (syntax.clone(), errors.clone())
    }
}
