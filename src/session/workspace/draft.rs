//! Text that is typed into a document as a whole. It is merged by lines with whatever else changes that document, and
//! where both change one line, both versions stand between markers.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::outline::{Edit, Outline};
use super::prompt::Prompt;
use super::{File, Workspace, about, name};
use crate::session::Document;
use crate::session::report::{Diagnostic, Place, Severity};

const TYPED: &str = "typed here";
const ELSEWHERE: &str = "changed meanwhile";
/// Starts the journal's entry for a draft.
const ENTRY: &str = ":draft ";

/// A document's text was changed from `base` to `text`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub document: String,
    pub base: Arc<str>,
    pub text: Arc<str>,
}

impl Draft {
    /// The same change, made to a text that may have moved on from `base`.
    pub(super) fn over(&self, present: &Arc<str>) -> Arc<str> {
        if *present == self.base {
            return self.text.clone();
        }
        let mut merge = similar::TextMerge::from_lines(&*self.base, &*self.text, &**present);
        merge.labels("", TYPED, ELSEWHERE);
        if merge.is_conflicted() { unnested(&merge.to_string()) } else { merge.to_string() }.into()
    }

    pub fn to_entry(&self) -> String {
        format!("{ENTRY}{}", serde_json::to_string(self).expect("it has only strings"))
    }

    pub fn from_entry(entry: &str) -> Option<Draft> {
        serde_json::from_str(entry.strip_prefix(ENTRY)?).ok()
    }
}

/// Where one version has markers itself, its versions join the others between one pair.
fn unnested(merged: &str) -> String {
    let (opening, closing, mut depth) = (format!("<<<<<<< {TYPED}"), format!(">>>>>>> {ELSEWHERE}"), 0_usize);
    let is_kept = |line: &&str| {
        let before = depth;
        depth =
            (depth + usize::from(line.trim_end() == opening)).saturating_sub(usize::from(line.trim_end() == closing));
        before == depth || before.min(depth) == 0
    };
    merged.split_inclusive('\n').filter(is_kept).collect()
}

/// The prompt's document as it was typed in place, and the items that it had then.
#[derive(Clone)]
pub(super) struct PromptDraft {
    text: Arc<str>,
    items: Prompt,
}

impl PromptDraft {
    /// With what has been defined and dropped at the prompt since.
    pub(super) fn with(&self, items: &Prompt) -> String {
        let dropped = self.items.iter().filter(|(name, _)| !items.has(name)).map(|(name, _)| (name, None));
        let defined = items.iter().filter(|(name, text)| self.items.get(name) != Some(*text));
        let changes = dropped.chain(defined.map(|(name, text)| (name, Some(text.to_string()))));
        let edits: Vec<Edit> = changes.map(|(name, text)| Edit::new(name.clone(), None, text)).collect();
        if edits.is_empty() { self.text.to_string() } else { Outline::of(&self.text).apply(&edits) }
    }
}

impl Workspace {
    /// A stretch of typing is one step for `undo`.
    pub fn draft(&mut self, draft: Draft) {
        let deed = format!("the typing in {}", draft.document);
        if self.history.last().is_none_or(|(_, last, _)| *last != deed) {
            self.remember(deed);
        }
        if draft.document == Document::PROMPT {
            return self.retype_prompt(draft.over(&self.prompt().into()));
        }
        let path = PathBuf::from(&draft.document);
        let identity = self.disk.identity(&path);
        let Some(file) = self.files.iter().position(|file| file.identity == identity) else {
            // A file that is only imported is loaded for as long as it has changes.
            self.state.drafts.insert(identity, (path, draft));
            self.refresh();
            return;
        };
        let mut text = draft.over(&self.files[file].text);
        if let Some((_, edits)) = self.state.edits.remove(&identity) {
            // Where the disk and the prompt disagree about an item, the disk's version must come into view.
            let on_disk = &self.files[file].on_disk;
            let outline = Outline::of(on_disk);
            let disputed = edits.iter().filter(|edit| outline.conflicts(edit));
            let left_out: Vec<Edit> = disputed.map(|edit| Edit::new(edit.name.clone(), None, None)).collect();
            text = Draft { base: outline.apply(&left_out).into(), text, ..draft }.over(on_disk);
        }
        self.retype(file, text);
    }

    pub(super) fn retype(&mut self, file: usize, text: Arc<str>) {
        let file = &mut self.files[file];
        file.text = text.clone();
        if text == file.on_disk && !file.is_lost {
            self.state.drafts.remove(&file.identity);
        } else {
            let draft = Draft { document: name(&file.path), base: file.on_disk.clone(), text };
            self.state.drafts.insert(file.identity.clone(), (file.path.clone(), draft));
        }
    }

    pub(super) fn retype_prompt(&mut self, text: Arc<str>) {
        self.state.prompt = Prompt::default();
        Outline::of(&text).items().for_each(|(name, item)| self.state.prompt.insert(name.into(), item.into()));
        self.state.prompt_draft = Some(PromptDraft { text, items: self.state.prompt.clone() });
    }

    /// A warning at the first markers that a merge has left in a file.
    pub(super) fn unmerged(&self, file: &File) -> Option<Diagnostic> {
        self.state.drafts.get(&file.identity)?;
        let marker = format!("<<<<<<< {TYPED}");
        let line = file.text.lines().position(|line| line == marker)? as u32 + 1;
        let message = format!("these lines of `{}` have several versions: {TYPED}, and {ELSEWHERE}", name(&file.path));
        let said = about(&file.path, message).with_help("keep what you want of each, and delete the markers");
        let place = Place { line, column: 1, end_line: line, end_column: marker.len() as u32 + 1 };
        Some(Diagnostic { severity: Severity::Warning, place, ..said })
    }
}

/// `more` after `text`, with a blank line between them and in its line endings.
pub(super) fn joined(text: &str, more: &str) -> String {
    match text.trim().is_empty() {
        true => more.into(),
        false if more.trim().is_empty() => text.into(),
        false => Outline::of(text).apply(&[Edit::new(String::new(), None, Some(more.trim().into()))]),
    }
}
