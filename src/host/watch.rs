//! Noticing that files may have changed. It watches folders, since editors save by rename; the session then
//! compares content, so a needless call costs only a read.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::disk::{is_source, resolve, walk};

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
    folders: BTreeSet<PathBuf>,
    /// The paths that were asked for, which may have any ending, and the folders around them.
    named: Arc<Mutex<BTreeSet<PathBuf>>>,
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
        let named = Arc::<Mutex<BTreeSet<PathBuf>>>::default();
        let (outbox, wanted) = (signals.clone(), named.clone());
        let on_event = move |event: notify::Result<Event>| {
            let wanted = wanted.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(signal) = event.map_or(Some(Signal::Changing), |event| signal(&event, &wanted)) {
                let _ = outbox.send(signal);
            }
        };
        let watcher = (watching == Watching::Notified).then(|| notify::recommended_watcher(on_event)).transpose()?;
        let idle = if watcher.is_some() { Duration::MAX } else { POLL_INTERVAL };
        std::thread::Builder::new().spawn(move || relay(&inbox, idle, &*changed))?;
        Ok(Active { watcher, signals, folders: BTreeSet::new(), named })
    }

    fn follow(&mut self, paths: &[PathBuf]) -> notify::Result<()> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        let mut named: BTreeSet<PathBuf> = paths.iter().flat_map(|path| places(path)).collect();
        let mut folders = BTreeSet::new();
        for entry in paths.iter().filter(|path| path.is_dir()).flat_map(|path| walk(&resolve(path))).flatten() {
            if entry.file_type().is_dir() {
                folders.insert(entry.into_path());
            } else if entry.path_is_symlink() && is_source(entry.path()) {
                named.insert(resolve(entry.path()));
            }
        }
        folders.extend(
            named.iter().filter_map(|path| path.ancestors().skip(1).find(|up| up.is_dir())).map(Path::to_owned),
        );
        named.extend(folders.iter().cloned());
        *self.named.lock().unwrap_or_else(PoisonError::into_inner) = named;

        for gone in self.folders.difference(&folders) {
            // The watch of a deleted folder has ended by itself.
            let _ = watcher.unwatch(gone);
        }
        // A folder that was deleted and made again has the same path and no watch, so each is watched anew.
        for folder in &folders {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => return Err(error),
                Ok(()) | Err(_) => {}
            }
        }
        if !folders.is_subset(&self.folders) {
            // Something may have changed between the read and the watch.
            let _ = self.signals.send(Signal::Changing);
        }
        self.folders = folders;
        Ok(())
    }
}

/// Where a path is, and where it leads if it is a link.
fn places(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let itself = path.parent().zip(path.file_name()).map(|(folder, name)| resolve(folder).join(name));
    itself.into_iter().chain([resolve(path)])
}

fn signal(event: &Event, named: &BTreeSet<PathBuf>) -> Option<Signal> {
    let matters = |path: &PathBuf| is_source(path) || named.contains(path) || path.is_dir();
    if !event.need_rescan() && !event.paths.iter().any(matters) {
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
