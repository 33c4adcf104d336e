//! What a workspace has that no file does, as the entries that would bring a new workspace to the same state.

use std::path::PathBuf;

use super::outline::{Edit, Outline, heading};
use super::{Draft, Workspace};
use crate::session::Document;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unsaved {
    /// The paths that are loaded.
    pub roots: Vec<PathBuf>,
    /// Drafts, definitions and `:drop` commands; none if all is saved.
    pub entries: Vec<String>,
}

impl Workspace {
    pub fn unsaved(&self) -> Unsaved {
        let changed = self.files.iter().filter(|file| file.text != file.on_disk);
        let edits = changed.filter_map(|file| self.state.edits.get(&file.identity)).flat_map(|(_, edits)| edits);
        let drafts = self.state.drafts.values().map(|(_, draft)| draft.to_entry());
        let typed: Vec<String> = match self.state.prompt_draft.as_ref().map(|_| self.prompt()) {
            Some(text) if text.trim().is_empty() => Vec::new(),
            Some(text) => {
                vec![Draft { document: Document::PROMPT.into(), base: "".into(), text: text.into() }.to_entry()]
            }
            None => self.state.prompt.iter().map(|(_, item)| item.to_string()).collect(),
        };
        Unsaved {
            roots: self.state.roots.clone(),
            entries: drafts.chain(edits.flat_map(entries)).chain(typed).collect(),
        }
    }
}

fn entries(Edit { name, base, text, .. }: &Edit) -> Vec<String> {
    let (Some(base), Some(text), Some(heading)) = (base, text, heading(name)) else {
        return text.clone().or(base.as_ref().map(|_| format!(":drop {name}"))).into_iter().collect();
    };
    // A typed block only adds and replaces members.
    let (before, after) = (Outline::of_members(base, false), Outline::of_members(text, false));
    let dropped = before.items().filter(|(member, _)| after.item(member).is_none());
    let owner = owner(heading).map(|owner| format!("{owner}::")).unwrap_or_default();
    dropped.map(|(member, _)| format!(":drop {owner}{member}")).chain([text.clone()]).collect()
}

/// The name of the type in `impl<T> Trait for Type<T>`.
fn owner(heading: &str) -> Option<&str> {
    let rest = heading.strip_prefix("impl")?;
    let rest = if rest.starts_with('<') { rest.split_once('>')?.1 } else { rest };
    rest.rsplit(" for ").next()?.trim_start().split('<').next()
}
