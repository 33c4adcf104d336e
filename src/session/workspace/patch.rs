//! Carrying out repairs: straight to disk where a file has no other changes, and never over text that is not the one
//! that they were verified in.

use std::path::PathBuf;

use super::{Workspace, about, name, reason};
use crate::session::repairs::{Offer, Repair, Repairs};
use crate::session::report::Diagnostic;
use crate::session::{Document, Replacing};

/// A file that was written without a `:save`, so that it can be written back.
#[derive(Clone)]
pub struct Rewrite {
    pub(super) path: PathBuf,
    pub(super) before: String,
    pub(super) after: String,
}

/// What came of applying repairs.
#[derive(Default)]
pub struct Patched {
    pub numbers: Vec<usize>,
    pub written: Vec<String>,
    /// Some of them are only in the session, like the prompt's other changes.
    pub is_unsaved: bool,
    pub errors: Vec<Diagnostic>,
}

impl Workspace {
    /// `chosen` are among `repairs`. The caller has just refreshed.
    pub fn patch(&mut self, repairs: &Repairs, chosen: &[(&Repair, &Offer)]) -> Patched {
        let (mut patched, mut rewrites, earlier) = (Patched::default(), Vec::new(), self.state.clone());
        let mut files: Vec<&str> = chosen.iter().map(|(item, _)| item.file.as_str()).collect();
        files.sort_unstable();
        files.dedup();
        for file in files {
            let own: Vec<(&Repair, &Offer)> = chosen.iter().copied().filter(|(item, _)| item.file == file).collect();
            match self.patch_file(repairs, &own) {
                Ok(rewrite) => {
                    patched.numbers.extend(own.iter().map(|(_, offer)| offer.number));
                    patched.written.extend(rewrite.as_ref().map(|_| file.to_owned()));
                    patched.is_unsaved |= rewrite.is_none();
                    rewrites.extend(rewrite);
                }
                Err(error) => patched.errors.push(*error),
            }
        }
        let names: Vec<&str> = chosen
            .iter()
            .filter(|(_, offer)| patched.numbers.contains(&offer.number))
            .map(|(item, _)| item.name.as_str())
            .collect();
        if !names.is_empty() {
            self.history.push((earlier, format!("the repair of {}", names.join(", ")), rewrites));
        }
        self.refresh();
        patched
    }

    fn patch_file(
        &mut self,
        repairs: &Repairs,
        chosen: &[(&Repair, &Offer)],
    ) -> Result<Option<Rewrite>, Box<Diagnostic>> {
        let item = chosen[0].0;
        let file = self.files.iter().position(|file| name(&file.path) == item.file);
        let present = match file {
            Some(file) => self.files[file].text.to_string(),
            None if item.file == Document::PROMPT => self.prompt(),
            None => return Err(refusal(item, "is not loaded", format!("`:load {}` first", item.file))),
        };
        // The same search's other repairs may be in the text already; nothing else may.
        let is_there = |(other, offer): &(&Repair, &Offer)| {
            other.file == item.file && offer.applied && present.contains(&offer.replacement)
        };
        let there: Vec<&Offer> = repairs.offers().filter(is_there).map(|(_, offer)| offer).collect();
        if let Some((twice, _)) = chosen.iter().find(|(_, offer)| there.iter().any(|other| other.range == offer.range))
        {
            let message = format!("a repair of `{}` is applied already", twice.name);
            return Err(Diagnostic::error(Diagnostic::USAGE, message).with_help("`:undo` takes it back").into());
        }
        if item.text_after(there.iter().copied()) != present {
            return Err(refusal(
                item,
                "has changed since the repair was found, so it was left as it is",
                "repair it again".into(),
            ));
        }
        match file {
            Some(file) if !self.files[file].document().unsaved => {
                let after = item.text_after(there.into_iter().chain(chosen.iter().map(|(_, offer)| *offer)));
                let rewrite = Rewrite { path: self.files[file].path.clone(), before: present, after };
                self.rewrite(&rewrite.path, &rewrite.before, &rewrite.after)?;
                self.state.edits.remove(&self.files[file].identity);
                return Ok(Some(rewrite));
            }
            _ if chosen.iter().any(|(item, _)| item.name.contains("::")) => {
                // A member is changed within its block. From the last, so that each leaves the places of the others as they are.
                let mut offers: Vec<&Offer> = chosen.iter().map(|(_, offer)| *offer).collect();
                offers.sort_by_key(|offer| std::cmp::Reverse(offer.range.start));
                let depth = self.history.len();
                for offer in offers {
                    let before = there.iter().filter(|other| other.range.start < offer.range.start);
                    let start = before.fold(offer.range.start, |at, it| at + it.replacement.len() - it.range.len());
                    self.splice(&item.file, start..start + offer.range.len(), &offer.replacement, String::new());
                }
                self.history.truncate(depth);
            }
            Some(file) => chosen.iter().for_each(|(item, offer)| self.edit(file, &item.name, Some(&offer.replacement))),
            None => {
                let depth = self.history.len();
                for (item, offer) in chosen {
                    let entry = self.state.prompt.get(&item.name).map_or("", |entry| entry);
                    self.define(&entry.replacen(&item.base[offer.range.clone()], &offer.replacement, 1));
                }
                self.history.truncate(depth);
            }
        }
        Ok(None)
    }

    /// Gives a file another text and loads it, as one step that `undo` takes back.
    pub fn load_anew(&mut self, path: PathBuf, after: String) -> Vec<Diagnostic> {
        let before = self.disk.read(&path).unwrap_or_default();
        if let Err(error) = self.rewrite(&path, &before, &after) {
            return vec![*error];
        }
        let said = self.load(std::slice::from_ref(&path));
        if let Some((.., rewrites)) = self.history.last_mut() {
            rewrites.push(Rewrite { path, before, after });
        }
        said
    }

    pub(super) fn write_back(&self, rewrites: &[Rewrite]) -> Result<(), Box<Diagnostic>> {
        rewrites.iter().rev().try_for_each(|rewrite| self.rewrite(&rewrite.path, &rewrite.after, &rewrite.before))
    }

    fn rewrite(&self, path: &std::path::Path, from: &str, to: &str) -> Result<(), Box<Diagnostic>> {
        match self.disk.replace(path, to, Replacing::Text(from)) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                Err(about(path, format!("cannot write `{}`: {}", name(path), reason(&error))).into())
            }
            Err(_) if self.disk.read(path).ok().as_deref() != Some(to) => {
                Err(about(path, format!("`{}` has changed meanwhile, so it was left as it is", name(path))).into())
            }
            _ => Ok(()),
        }
    }
}

fn refusal(item: &Repair, what: &str, help: String) -> Box<Diagnostic> {
    about(item.file.as_ref(), format!("`{}` {what}", item.file)).with_help(help).into()
}
