//! A window on shared storage: slicing never copies, and a change is in place when nothing else sees the storage.

use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::Value;

#[derive(Clone)]
pub struct Sequence {
    storage: Arc<Vec<Value>>,
    start: u32,
    end: u32,
}

impl Sequence {
    /// The interpreter stops rather than make a longer one.
    pub const MAX_LENGTH: usize = 1 << 26;

    pub(crate) fn window(mut self, range: Range<usize>) -> Sequence {
        self.end = self.start + range.end as u32;
        self.start += range.start as u32;
        self
    }

    /// How many elements a change has to copy first.
    pub(crate) fn cost_of_change(&self) -> usize {
        if Arc::strong_count(&self.storage) == 1 { 0 } else { self.len() }
    }

    fn own(&mut self) {
        if Arc::strong_count(&self.storage) != 1 {
            *self = self.to_vec().into();
        }
    }

    pub(crate) fn elements_mut(&mut self) -> &mut [Value] {
        self.own();
        &mut Arc::make_mut(&mut self.storage)[self.start as usize..self.end as usize]
    }

    /// Replaces `range` with any number of elements.
    pub(crate) fn splice(&mut self, range: Range<usize>, elements: impl IntoIterator<Item = Value>) {
        self.own();
        let start = self.start as usize;
        let storage = Arc::make_mut(&mut self.storage);
        storage.truncate(self.end as usize);
        if start + range.start == storage.len() {
            storage.extend(elements);
        } else {
            storage.splice(start + range.start..start + range.end, elements);
        }
        self.end = storage.len() as u32;
    }
}

impl From<Vec<Value>> for Sequence {
    fn from(elements: Vec<Value>) -> Sequence {
        Sequence { start: 0, end: elements.len() as u32, storage: Arc::new(elements) }
    }
}

impl Deref for Sequence {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.storage[self.start as usize..self.end as usize]
    }
}

impl<'de> Deserialize<'de> for Sequence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Sequence::from)
    }
}
