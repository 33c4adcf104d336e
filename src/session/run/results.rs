//! The cache as one run sees it: a result is filed under the tools, the options, and the narrowest of a function's
//! keys that covers what it depends on.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ladder::Options;
use crate::ladder::key::{Digest, Keys};
use crate::session::cache::Cache;
use crate::session::certificate::Tools;

pub struct Results<'a> {
    cache: &'a Cache,
    /// Of the tools and the options.
    pub salt: Digest,
}

impl<'a> Results<'a> {
    pub fn new(cache: &'a Cache, options: &Options) -> Results<'a> {
        Results { cache, salt: Digest::of(&(Tools::present(), options)) }
    }

    fn key(&self, purpose: &str, content: Digest) -> Digest {
        Digest::of(&(purpose, self.salt, content))
    }

    /// From memory.
    pub fn recall<T: Any + Send + Sync>(&self, purpose: &str, keys: Keys) -> Option<Arc<T>> {
        [keys.proof, keys.run].into_iter().find_map(|content| self.cache.recall(self.key(purpose, content)))
    }

    /// From the store.
    pub fn fetch<T: Any + Send + Sync + DeserializeOwned>(&self, purpose: &str, keys: Keys) -> Option<Arc<T>> {
        let keys = [keys.proof, keys.run].map(|content| self.key(purpose, content));
        self.cache.fetch(keys[0], &keys)
    }

    pub fn put<T: Any + Send + Sync + Serialize>(&self, purpose: &str, keys: Keys, needs_bodies: bool, result: Arc<T>) {
        // Filed by the proof's key either way, so that editing a body adds no entry for its callers.
        let slot = self.key(purpose, keys.proof);
        self.cache.put(slot, if needs_bodies { self.key(purpose, keys.run) } else { slot }, result);
    }
}
