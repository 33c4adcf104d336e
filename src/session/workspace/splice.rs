//! A change to a stretch of one item's text, kept like any other change from the prompt.

use std::ops::Range;

use super::outline::Outline;
use super::{Workspace, name};
use crate::session::Document;

impl Workspace {
    /// A copy to try changes on.
    pub fn scratch(&self) -> Workspace {
        let Workspace { disk, files, problems, state, .. } = self;
        Workspace {
            disk: disk.clone(),
            files: files.clone(),
            problems: problems.clone(),
            misconfigured: None,
            state: state.clone(),
            history: Vec::new(),
        }
    }

    /// Puts `text` for `range` of a document; `deed` is what `undo` will call it. Says whether the document is one
    /// that the prompt can change, which a file that is only imported is not.
    pub fn splice(&mut self, document: &str, range: Range<usize>, text: &str, deed: String) -> bool {
        let changed =
            |item: &str, start: usize| [&item[..range.start - start], text, &item[range.end - start..]].concat();
        if document == Document::PROMPT && self.state.prompt_draft.is_some() {
            self.remember(deed);
            self.retype_prompt(changed(&self.prompt(), 0).into());
        } else if document == Document::PROMPT {
            let mut start = 0;
            let found = self.state.prompt.iter().find_map(|(name, item)| {
                let own = start..start + item.len();
                start = own.end + super::PROMPT_GAP.len();
                own.contains(&range.start).then(|| (name.clone(), changed(item, own.start)))
            });
            let Some((item, new)) = found else { return false };
            self.remember(deed);
            self.state.prompt.insert(item, new.into());
        } else {
            let Some(file) = self.files.iter().position(|file| name(&file.path) == document) else { return false };
            let whole = self.files[file].text.clone();
            let Some((item, own)) = Outline::of(&whole).around(range.start) else { return false };
            self.remember(deed);
            self.edit(file, &item, Some(&changed(&whole[own.clone()], own.start)));
        }
        true
    }
}
