//! Results by key: recent ones in memory, over the host's store. A stored entry is checked against its key
//! and its own checksum, so a damaged or misplaced one is a miss.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::ladder::key::Digest;

/// Starts every entry, with the version of the format.
const HEADER: &[u8] = b"forge-cache-1\n";
/// A result that no run holds, and that this many in a row did not use, leaves memory.
const RUNS_KEPT: u64 = 16;

pub struct Cache {
    store: Option<Arc<dyn Store>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    run: u64,
    /// Each with the last run that used it.
    entries: FxHashMap<Digest, (u64, Arc<dyn Any + Send + Sync>)>,
}

impl Cache {
    pub fn new(store: Option<Arc<dyn Store>>) -> Cache {
        Cache { store, memory: Mutex::default() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Call when a run has looked up all that it needs.
    pub fn end_run(&self) {
        let mut memory = self.memory();
        memory.run += 1;
        let run = memory.run;
        if run.is_multiple_of(RUNS_KEPT) {
            memory.entries.retain(|_, (used, result)| {
                if Arc::strong_count(result) > 1 {
                    *used = run;
                }
                *used + RUNS_KEPT >= run
            });
        }
    }

    /// Looks in memory only.
    pub fn recall<T: Any + Send + Sync>(&self, key: Digest) -> Option<Arc<T>> {
        let Memory { run, entries } = &mut *self.memory();
        let (used, result) = entries.get_mut(&key)?;
        *used = *run;
        result.clone().downcast().ok()
    }

    /// Looks in the store only, for an entry in `slot` that has one of these keys.
    pub fn fetch<T: Any + Send + Sync + DeserializeOwned>(&self, slot: Digest, keys: &[Digest]) -> Option<Arc<T>> {
        let entry = self.store.as_ref()?.get(&slot.to_string())?;
        let (sum, content) = entry.strip_prefix(HEADER)?.split_first_chunk()?;
        let key = keys.iter().find(|key| checksum(**key, content) == *sum)?;
        let result = Arc::new(postcard::from_bytes::<T>(content).ok()?);
        self.keep(*key, result.clone());
        Some(result)
    }

    /// The store has one entry for each slot, so this one takes the place of any with another key.
    pub fn put<T: Any + Send + Sync + Serialize>(&self, slot: Digest, key: Digest, result: Arc<T>) {
        if let Some(store) = &self.store
            && let Ok(content) = postcard::to_stdvec(&*result)
        {
            store.put(&slot.to_string(), &[HEADER, &checksum(key, &content), &content].concat());
        }
        self.keep(key, result);
    }

    fn keep(&self, key: Digest, result: Arc<dyn Any + Send + Sync>) {
        let Memory { run, entries } = &mut *self.memory();
        entries.insert(key, (*run, result));
    }
}

fn checksum(key: Digest, content: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0, content).into()
}
