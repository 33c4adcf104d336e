//! Completion at the prompt: commands, their arguments, and the names in scope.

use std::path::Path;

use super::command::{Argument, COMMANDS};
use super::{Files, Update};
use crate::check::parts::INDEX;
use crate::report::navigate::KEYWORDS;

/// Each candidate replaces the line from the byte `start` to the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    pub start: usize,
    pub candidates: Vec<String>,
}

/// What completion knows of the workspace.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// Of functions, types and constants.
    pub names: Vec<ustr::Ustr>,
    pub latest: Update,
}

impl Vocabulary {
    /// `before` is the line up to the cursor.
    pub fn complete(&self, before: &str, files: &dyn Files) -> Completions {
        let names = self.names.iter().map(ToString::to_string);
        let Some(command) = before.trim_start().strip_prefix(':') else {
            let word = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..];
            let keywords = KEYWORDS.split(' ').filter(|_| !word.is_empty()).map(String::from);
            let is_member = before[..before.len() - word.len()].ends_with(['.', ':']);
            let library = INDEX.named().filter(|piece| !word.is_empty() && piece.owner.is_empty() != is_member);
            return matching(before, word, names.chain(keywords).chain(library.map(|piece| piece.name.into())));
        };
        let Some((name, word)) = command.split_once(' ') else {
            return matching(before, before.trim_start(), COMMANDS.iter().map(|help| format!(":{}", help.name)));
        };
        let (name, word) = (name.trim_end_matches('!'), word.trim_start());
        let help = COMMANDS.iter().filter(|help| help.name.starts_with(name)).min_by_key(|help| help.name.len());
        match help.map_or(Argument::None, |help| help.argument) {
            Argument::None => Completions::default(),
            Argument::Item => matching(before, word, names),
            Argument::Address => {
                let goals = self.latest.report.items.iter().flat_map(|item| &item.goals);
                matching(before, word, goals.map(|goal| goal.address.clone()))
            }
            Argument::Hole => {
                let goals = self.latest.report.items.iter().flat_map(|item| &item.goals);
                let holes = goals.filter_map(|goal| Some([goal.hole.as_ref()?.name.clone(), goal.address.clone()]));
                matching(before, word, holes.flatten())
            }
            Argument::Setting => matching(before, word, super::settings::NAMES.iter().map(|name| name.to_string())),
            Argument::Path => {
                let folder = &word[..word.rfind('/').map_or(0, |slash| slash + 1)];
                let entries = files.entries(Path::new(if folder.is_empty() { "." } else { folder }));
                matching(before, word, entries.into_iter().map(|entry| format!("{folder}{entry}")))
            }
        }
    }
}

fn matching(before: &str, word: &str, candidates: impl Iterator<Item = String>) -> Completions {
    let mut candidates: Vec<String> = candidates.filter(|candidate| candidate.starts_with(word)).collect();
    candidates.sort();
    candidates.dedup();
    Completions { start: before.len() - word.len(), candidates }
}
