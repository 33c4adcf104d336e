//! The cache on disk: a file for each entry, named by its key, so that two caches merge by copying.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::session::Store;

pub struct Folder(pub PathBuf);

impl Folder {
    /// The user's own, so that a project from elsewhere cannot bring its verdicts with it.
    pub fn usual() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("forge").join("results"))
    }

    fn path(&self, key: &str) -> PathBuf {
        let (fan, rest) = key.split_at(2);
        self.0.join(fan).join(rest)
    }

    /// An entry arrives by rename. It is not flushed: one that a crash damages fails its checksum.
    fn write(&self, key: &str, entry: &[u8]) -> io::Result<()> {
        let path = self.path(key);
        let folder = path.parent().unwrap_or(&self.0);
        fs::create_dir_all(folder)?;
        let mut staged = super::disk::stage(folder)?;
        staged.write_all(entry)?;
        staged.persist(&path).map(drop).map_err(|failure| failure.error)
    }
}

impl Store for Folder {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(self.path(key)).ok()
    }

    fn put(&self, key: &str, entry: &[u8]) {
        // A full or read-only disk only means that the result is worked out again next time.
        let _ = self.write(key, entry);
    }
}
