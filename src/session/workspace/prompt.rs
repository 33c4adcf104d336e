//! The items that were typed at the prompt and belong to no file, by name and in order.

use std::sync::Arc;

use indexmap::IndexMap;

const PAGE_ITEMS: usize = 128;

/// The undo history has a copy for each entry, so copies share their pages.
#[derive(Clone, Default)]
pub struct Prompt(Vec<Arc<IndexMap<String, Arc<str>>>>);

impl Prompt {
    pub fn iter(&self) -> impl Iterator<Item = (&String, &Arc<str>)> {
        self.0.iter().flat_map(|page| page.iter())
    }

    pub fn get(&self, name: &str) -> Option<&Arc<str>> {
        self.0.iter().find_map(|page| page.get(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// In place of the item with that name, or else at the end.
    pub fn insert(&mut self, name: String, text: Arc<str>) {
        let own = self.0.iter().position(|page| page.contains_key(&name));
        if own.is_none() && self.0.last().is_none_or(|page| page.len() == PAGE_ITEMS) {
            self.0.push(Arc::default());
        }
        let page = own.unwrap_or(self.0.len() - 1);
        Arc::make_mut(&mut self.0[page]).insert(name, text);
    }

    pub fn remove(&mut self, name: &str) -> Option<Arc<str>> {
        Arc::make_mut(self.0.iter_mut().find(|page| page.contains_key(name))?).shift_remove(name)
    }
}
