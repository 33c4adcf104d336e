//! Noticing that files may have changed. It watches folders, since editors save by rename; the session then
//! compares content, so a needless call costs only a read.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::disk::{OUTPUT_TAG, walk_noting};
use super::manifest::{FILE_NAME, Manifest};
use crate::session::is_source;

/// How long a file that is being written, or has just vanished, gets to become whole again.
const SETTLING: Duration = Duration::from_millis(40);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watching {
    Never,
    Notified,
    /// For file systems that send no events, such as network mounts.
    Polled,
}

type Changed = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Follower {
    watching: Watching,
    active: Option<Active>,
}

/// Dropping it ends its thread.
struct Active {
    watcher: Option<RecommendedWatcher>,
    signals: Sender<Signal>,
    watched: BTreeSet<PathBuf>,
    wanted: Arc<Mutex<Wanted>>,
}

/// The places where a change can change what is read.
#[derive(Default, PartialEq)]
struct Wanted {
    /// Each folder, link and file on the way to a source, with where it leads. It need not exist.
    passed: BTreeMap<PathBuf, PathBuf>,
    /// The folders in which any source counts.
    searched: BTreeSet<PathBuf>,
    /// Sources with a second name, through which a write reaches no watched folder.
    shared: BTreeSet<PathBuf>,
}

enum Signal {
    /// A file was closed after writing, or renamed into place.
    Whole,
    Changing,
}

impl Follower {
    pub fn new(watching: Watching) -> Follower {
        Follower { watching, active: None }
    }

    pub fn follow(&mut self, paths: &[PathBuf], changed: Changed) -> io::Result<()> {
        if paths.is_empty() || self.watching == Watching::Never {
            self.active = None;
            return Ok(());
        }
        let active = self.active.take().map_or_else(|| Active::start(self.watching, changed), Ok);
        let followed = active.and_then(|active| self.active.insert(active).follow(paths));
        // Said once is enough.
        followed.inspect_err(|_| self.watching = Watching::Never).map_err(io::Error::other)
    }
}

impl Active {
    fn start(watching: Watching, changed: Changed) -> notify::Result<Active> {
        let (signals, inbox) = crossbeam_channel::unbounded();
        let wanted = Arc::<Mutex<Wanted>>::default();
        let (outbox, filter) = (signals.clone(), wanted.clone());
        let on_event = move |event: notify::Result<Event>| {
            let wanted = filter.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(signal) = event.map_or(Some(Signal::Changing), |event| signal(&event, &wanted)) {
                let _ = outbox.send(signal);
            }
        };
        let watcher = (watching == Watching::Notified).then(|| notify::recommended_watcher(on_event)).transpose()?;
        let idle = if watcher.is_some() { Duration::MAX } else { POLL_INTERVAL };
        std::thread::Builder::new().spawn(move || relay(&inbox, idle, &*changed))?;
        Ok(Active { watcher, signals, watched: BTreeSet::new(), wanted })
    }

    fn follow(&mut self, paths: &[PathBuf]) -> notify::Result<()> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        let mut wanted = Wanted::default();
        paths.iter().filter_map(|path| std::path::absolute(path).ok()).for_each(|path| wanted.add(&path));
        // A manifest at or above the current folder decides which project is the default.
        std::path::absolute(FILE_NAME).iter().for_each(|manifest| _ = wanted.pass(manifest));
        let around = wanted.passed.keys().filter_map(|path| path.parent());
        let watched: BTreeSet<PathBuf> =
            around.map(Path::to_owned).chain(wanted.searched.union(&wanted.shared).cloned()).collect();
        let mut present = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = *present != wanted;
        *present = wanted;
        drop(present);
        for gone in self.watched.difference(&watched) {
            // The watch of a deleted folder has ended by itself.
            let _ = watcher.unwatch(gone);
        }
        // A folder that was deleted and made again has the same path and no watch, so each is watched anew.
        for folder in &watched {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => return Err(error),
                Ok(()) | Err(_) => {}
            }
        }
        if is_new {
            // Something may have changed between the read and the watch.
            let _ = self.signals.send(Signal::Changing);
        }
        self.watched = watched;
        Ok(())
    }
}

impl Wanted {
    fn add(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.add_file(path);
        }
        self.pass(&path.join(FILE_NAME));
        // A manifest that cannot be read names nothing until it changes.
        for start in Manifest::sources_of(path).unwrap_or_default() {
            let mut tags = Vec::new();
            for entry in walk_noting(&self.pass(&start), |tag| tags.push(tag)).flatten() {
                if entry.file_type().is_dir() {
                    self.searched.insert(entry.into_path());
                } else if is_source(entry.path())
                    && entry.path().symlink_metadata().is_ok_and(|it| it.is_symlink() || it.nlink() > 1)
                {
                    self.add_file(entry.path());
                }
            }
            tags.iter().for_each(|tag| _ = self.pass(tag));
        }
    }

    fn add_file(&mut self, path: &Path) {
        let real = self.pass(path);
        self.shared.extend(real.metadata().is_ok_and(|about| about.nlink() > 1).then_some(real));
    }

    /// Follows an absolute path as the system would, and gives where it ends.
    fn pass(&mut self, path: &Path) -> PathBuf {
        path.components().fold(PathBuf::new(), |folder, part| {
            let place = folder.join(part);
            if part == Component::ParentDir {
                return folder.parent().unwrap_or(&folder).into();
            } else if let Some(known) = self.passed.get(&place) {
                return known.clone();
            }
            // Noted first, so that a circle of links ends.
            self.passed.insert(place.clone(), place.clone());
            let end = place.read_link().map_or(place.clone(), |target| self.pass(&folder.join(target)));
            self.passed.insert(place, end.clone());
            end
        })
    }

    fn has(&self, path: &Path) -> bool {
        let is_searched = path.parent().is_some_and(|folder| self.searched.contains(folder));
        self.passed.contains_key(path)
            || self.searched.contains(path)
            || path.ends_with(FILE_NAME)
            || is_searched && (is_source(path) || path.ends_with(OUTPUT_TAG) || path.is_dir())
    }
}

fn signal(event: &Event, wanted: &Wanted) -> Option<Signal> {
    if !event.need_rescan() && !event.paths.iter().any(|path| wanted.has(path)) {
        return None;
    }
    match event.kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write)) => Some(Signal::Whole),
        EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Some(Signal::Whole),
        // Reading a file must not wake its reader, and each half of a rename has an event of its own.
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => None,
        _ => Some(Signal::Changing),
    }
}

fn relay(signals: &Receiver<Signal>, idle: Duration, changed: &dyn Fn()) {
    let mut patience = idle;
    loop {
        patience = match signals.recv_timeout(patience) {
            Ok(Signal::Changing) => SETTLING,
            Ok(Signal::Whole) | Err(RecvTimeoutError::Timeout) => {
                changed();
                idle
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
    }
}
