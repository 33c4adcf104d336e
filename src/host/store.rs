//! The cache on disk: a file for each entry, named by its key, so that two caches merge by copying.
//! It stays under a size limit by deleting the entries that were used longest ago; a file's time is its last use.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use super::writer::stage;
use crate::session::Store;

/// What a file takes on the disk is a multiple of this.
const BLOCK: u64 = 4096;
/// A use this soon after the last is not worth a write.
const SAME_USE: Duration = Duration::from_secs(60);
/// In hundredths of the limit. Each forge measures the folder after writing a `STEP`, so there is room above
/// `HIGH` for ten of them at once.
const STEP: u64 = 1;
const HIGH: u64 = 90;
const LOW: u64 = 75;
/// Only saves time: it is rebuilt wherever it is missing or out of date.
const SIZES: &str = "sizes/by-folder";

pub struct Folder {
    root: PathBuf,
    limit: u64,
    /// How many more bytes may be written before the next measurement, and the thread that made the last.
    upkeep: Mutex<(u64, Option<JoinHandle<()>>)>,
}

impl Folder {
    pub const USUAL_LIMIT: u64 = 500_000_000;

    /// `limit` is in bytes of disk.
    pub fn new(root: PathBuf, limit: u64) -> Folder {
        Folder { root, limit, upkeep: Mutex::default() }
    }

    /// The user's own, so that a project from elsewhere cannot bring its verdicts with it.
    pub fn usual() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("forge").join("results"))
    }

    fn path(&self, key: &str) -> PathBuf {
        let (fan, rest) = key.split_at(2);
        self.root.join(fan).join(rest)
    }
}

impl Store for Folder {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        let (mut file, mut entry) = (File::open(self.path(key)).ok()?, Vec::new());
        file.read_to_end(&mut entry).ok()?;
        if file.metadata().and_then(|about| about.modified()).ok()?.elapsed().is_ok_and(|idle| idle > SAME_USE) {
            // Another user's entry still serves, though it ages.
            let _ = file.set_modified(SystemTime::now());
        }
        Some(entry)
    }

    fn put(&self, key: &str, entry: &[u8]) {
        // A full or read-only disk only means that the result is worked out again next time.
        let _ = replace(&self.path(key), entry);
        let (allowance, trimming) = &mut *self.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        *allowance = allowance.saturating_sub((entry.len() as u64).next_multiple_of(BLOCK));
        if *allowance == 0 {
            *allowance = self.limit / 100 * STEP;
            trimming.take().map(JoinHandle::join);
            let (root, limit) = (self.root.clone(), self.limit);
            *trimming = std::thread::Builder::new().spawn(move || trim(&root, limit)).ok();
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.upkeep.get_mut().unwrap_or_else(PoisonError::into_inner).1.take().map(JoinHandle::join);
    }
}

/// By rename. It is not flushed: an entry that a crash damages fails its checksum.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = stage(folder, 0o666)?;
    staged.write_all(content)?;
    staged.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Any number of forges may do this at once: each deletes the same oldest entries, and a deleted entry is a miss.
fn trim(root: &Path, limit: u64) {
    if measure(root) <= limit / 100 * HIGH {
        return;
    }
    let mut all: Vec<_> = fans(root).flat_map(|(fan, _)| entries(&fan)).collect();
    all.sort_by_key(|(_, about)| std::cmp::Reverse(about.modified().ok()));
    let mut kept: u64 = fans(root).map(|(_, about)| on_disk(&about)).sum();
    for (path, about) in all {
        kept += on_disk(&about);
        if kept > limit / 100 * LOW {
            let _ = fs::remove_file(path);
        }
    }
}

/// Lists only the folders that have changed. Their change time shows that, and copying cannot set it.
fn measure(root: &Path) -> u64 {
    type Sizes = BTreeMap<String, ((i64, i64), u64)>;
    let stored = fs::read(root.join(SIZES)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let known: Sizes = stored.unwrap_or_default();
    let each = fans(root).map(|(fan, about)| {
        let (name, changed) =
            (fan.file_name().unwrap_or_default().display().to_string(), (about.ctime(), about.ctime_nsec()));
        let list = || on_disk(&about) + entries(&fan).map(|(_, about)| on_disk(&about)).sum::<u64>();
        let size = known.get(&name).filter(|(then, _)| *then == changed).map_or_else(list, |(_, size)| *size);
        (name, (changed, size))
    });
    let sizes: Sizes = each.collect();
    let _ = serde_json::to_vec(&sizes).map(|bytes| replace(&root.join(SIZES), &bytes));
    sizes.values().fold(0, |total, (_, size)| total.saturating_add(*size))
}

fn on_disk(about: &Metadata) -> u64 {
    about.len().max(about.blocks() * 512)
}

fn fans(root: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    listing(root, |name| is_hex(name, 2)).filter(|(_, about)| about.is_dir())
}

/// With what a killed forge left staged. Nothing else is counted or deleted: the folder may hold the user's files too.
fn entries(fan: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    listing(fan, |name| is_hex(name, 2 * blake3::OUT_LEN - 2) || name.starts_with(".forge-"))
}

fn listing(folder: &Path, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(move |entry| entry.file_name().to_str().is_some_and(is_wanted))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

fn is_hex(name: &str, length: usize) -> bool {
    name.len() == length && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}
