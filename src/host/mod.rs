//! The real world for a session: files and their watcher, the cache store, the manifest, the compiler and the effects
//! of running code. Knows nothing of the language's rules.

mod bug_report;
mod building;
mod disk;
mod effects;
mod git;
pub mod manifest;
mod recording;
mod store;
mod watch;
mod writer;

use std::path::PathBuf;
use std::sync::Arc;

pub use bug_report::BugReport;
pub use disk::{Disk, read_text};
pub use effects::restore_terminal;
pub use git::Git;
pub use recording::{Recorder, Recording};
pub use store::Folder;
pub use watch::Watching;
pub use writer::write;

use crate::session::{Host, Store};

/// A host on this machine. `root` is the project's; without a `cache` folder nothing is stored.
pub fn host(root: PathBuf, watching: Watching, cache: Option<Folder>) -> std::io::Result<Host> {
    let store = cache.map(|folder| Arc::new(folder) as Arc<dyn Store>);
    Ok(Host {
        builder: Some(Arc::new(building::Toolchain { root: root.clone(), store: store.clone() })),
        revisions: Some(Arc::new(Git { root: root.clone() })),
        files: Arc::new(Disk::new(root, watching)),
        store,
        perform: effects::perform,
        configure: None,
        solver_program: std::env::current_exe()?,
    })
}
