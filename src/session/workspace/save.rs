//! Writing the prompt's changes to disk, never over text that the session has not seen.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::draft::joined;
use super::outline::{Edit, Outline};
use super::patch::Rewrite;
use super::{File, Workspace, about, name, reason, unreadable};
use crate::session::Replacing;
use crate::session::report::{Diagnostic, Severity};

type Failure = Box<Diagnostic>;

/// Starts the refusal of a save whose cause the report has too, for as long as that lasts.
pub const NOTHING_SAVED: &str = "nothing was saved";

impl Workspace {
    /// Gives the files that it wrote. The caller has just refreshed, so changes on disk are merged already.
    pub fn save(&mut self, path: Option<&Path>, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        let identity = path.map(|path| self.disk.identity(path));
        let loaded = self.files.iter().position(|file| Some(&file.identity) == identity.as_ref());
        let written = match (path, loaded) {
            (Some(path), None) if self.is_one_file() => self.save_as(path, overwrite),
            (Some(path), None) => self.save_prompt(path, overwrite),
            (_, home) => self.save_in_place(home.or((self.files.len() == 1).then_some(0)), overwrite),
        };
        self.refresh();
        written
    }

    /// Saves in such a way that `undo` still goes back, in the files too.
    pub fn keep(&mut self) -> Result<Vec<PathBuf>, Failure> {
        let (mut history, earlier) = (std::mem::take(&mut self.history), self.files.clone());
        let written = self.save(None, false);
        let rewrites = written.iter().flatten().filter_map(|path| {
            let text = |files: &[File]| Some(files.iter().find(|file| file.path == *path)?.on_disk.to_string());
            Some(Rewrite { path: path.clone(), before: text(&earlier)?, after: text(&self.files)? })
        });
        if let Some((.., last)) = history.last_mut() {
            last.extend(rewrites);
        }
        self.history = history;
        written
    }

    /// Or none. A project is more than that, even while it has only one file.
    fn is_one_file(&self) -> bool {
        match &self.files[..] {
            [only] => self.state.roots.iter().all(|root| self.disk.identity(root) == only.identity),
            files => files.is_empty(),
        }
    }

    fn save_in_place(&mut self, home: Option<usize>, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        self.refuse_conflicts(overwrite)?;
        let names: Vec<String> = self.state.prompt.iter().map(|(name, _)| name.clone()).collect();
        match home.map(|home| (home, self.files[home].identity.clone())) {
            // Its comments and its half-typed lines go along.
            Some((home, _)) if self.state.prompt_draft.is_some() => {
                let (document, base) = (name(&self.files[home].path), self.files[home].text.clone());
                self.draft(super::Draft { document, text: self.with_prompt(&base).into(), base });
                (self.state.prompt, self.state.prompt_draft) = Default::default();
            }
            Some((_, identity)) => names.iter().for_each(|name| _ = self.adopt(&identity, name)),
            None if self.prompt().trim().is_empty() => {}
            None => {
                let error = Diagnostic::error(Diagnostic::USAGE, "the prompt's definitions have no file yet");
                return Err(error.with_help("name one, as in `:save work.th`").into());
            }
        }
        self.write_changed()
    }

    /// Everything goes to `path`, which takes the place of the one loaded file.
    fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        let loaded = self.files.first().map_or("", |file| &file.text);
        self.create(path, &self.with_prompt(loaded), overwrite)?;
        (self.state.edits, self.state.drafts) = Default::default();
        self.state.roots = vec![path.into()];
        Ok(vec![path.into()])
    }

    /// The prompt's items go to `path`, under imports of the files whose items they name.
    fn save_prompt(&mut self, path: &Path, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        self.refuse_conflicts(overwrite)?;
        let prompt = self.prompt();
        let mut words: Vec<&str> = prompt.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words.retain(|word| !self.state.prompt.has(word));
        let needed = self.files.iter().filter(|file| {
            let outline = Outline::of(&file.text);
            words.iter().any(|word| outline.item(word).is_some())
        });
        let imports: String = needed.map(|file| format!("import {:?};\n", self.disk.route(path, &file.path))).collect();
        self.create(path, &self.with_prompt(&imports), overwrite)?;
        self.state.roots.push(path.into());
        Ok([vec![path.into()], self.write_changed()?].concat())
    }

    fn with_prompt(&self, text: &str) -> String {
        if self.state.prompt_draft.is_some() {
            return joined(text, &self.prompt());
        }
        let edit = |(name, text): (&String, _)| Edit::new(name.clone(), None, Some(format!("{text}")));
        Outline::of(text).apply(&self.state.prompt.iter().map(edit).collect::<Vec<_>>())
    }

    fn create(&mut self, path: &Path, text: &str, overwrite: bool) -> Result<(), Failure> {
        let replacing = if overwrite { Replacing::Anything } else { Replacing::NOTHING };
        self.write(path, text, replacing).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => about(path, format!("`{}` exists already, and is not loaded", name(path)))
                .with_help(format!("`:save! {}` overwrites it", name(path))),
            _ => unwritten(path, &error),
        })?;
        (self.state.prompt, self.state.prompt_draft) = Default::default();
        Ok(())
    }

    fn write_changed(&mut self) -> Result<Vec<PathBuf>, Failure> {
        let mut written = Vec::new();
        for index in 0..self.files.len() {
            let File { path, identity, text, on_disk, is_lost } = self.files[index].clone();
            if text != on_disk {
                // Even `:save!` cannot merge into a text that it cannot read.
                let replacing = if is_lost { Replacing::NOTHING } else { Replacing::Text(&on_disk) };
                self.write(&path, &text, replacing).map_err(|error| unwritten(&path, &error))?;
                written.push(path);
            }
            self.state.edits.remove(&identity);
            self.state.drafts.remove(&identity);
        }
        Ok(written)
    }

    fn write(&mut self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        self.disk.replace(path, text, replacing)?;
        // Earlier states were changes to a text that is gone.
        self.history.clear();
        Ok(())
    }

    fn refuse_conflicts(&self, overwrite: bool) -> Result<(), Failure> {
        let lost = self.files.iter().filter(|file| file.is_lost).filter_map(|file| {
            let error = self.disk.read(&file.path).err()?;
            match error.kind() {
                ErrorKind::NotFound if overwrite => None,
                ErrorKind::NotFound => Some(unreadable(&file.path, &error).with_help("`:save!` writes it anew")),
                _ => Some(
                    unreadable(&file.path, &error).with_help("mend the file, and save again; your changes are kept"),
                ),
            }
        });
        match lost.chain(self.conflicts().into_iter().filter(|_| !overwrite)).next() {
            Some(cause) => {
                let message = format!("{NOTHING_SAVED}: {}", cause.message);
                Err(Diagnostic { severity: Severity::Error, message, ..cause }.into())
            }
            None => Ok(()),
        }
    }
}

fn unwritten(path: &Path, error: &io::Error) -> Diagnostic {
    about(path, format!("cannot write `{}`: {}", name(path), reason(error)))
}
