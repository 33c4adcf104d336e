//! A buffer is verified under the manifest above its file, as `forge check` would, so each project has its own session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Server;
use super::weakened::Weakenings;
use crate::host::manifest::Manifest;
use crate::host::{Disk, Git, Watching};
use crate::session::{Cancel, Command, Host, Overlay, Session};

pub struct Project {
    manifest: Option<PathBuf>,
    own_buffers: Arc<Overlay>,
    /// Under its own, since one project may import another's file.
    all_buffers: Arc<Overlay>,
    pub session: Session,
    pub weakenings: Weakenings,
    /// Ends the search for newer ones.
    pub comparing: Cancel,
}

impl Server {
    /// Lays a buffer's text over its file, and gives the index of its project.
    pub(super) fn hold(&mut self, path: &Path, text: &str) -> usize {
        let manifest = Manifest::find(path);
        let known = self.projects.iter().position(|project| project.manifest == manifest);
        let index = known.unwrap_or_else(|| self.start_project(manifest));
        for (other, project) in self.projects.iter().enumerate() {
            project.all_buffers.set(path, text);
            if other == index { project.own_buffers.set(path, text) } else { project.own_buffers.remove(path) }
        }
        index
    }

    pub(super) fn release(&self, path: &Path) {
        self.projects
            .iter()
            .flat_map(|project| [&project.own_buffers, &project.all_buffers])
            .for_each(|overlay| overlay.remove(path));
    }

    fn start_project(&mut self, manifest: Option<PathBuf>) -> usize {
        let root = manifest.as_deref().and_then(Path::parent).unwrap_or(Path::new("."));
        let all_buffers = Arc::new(Overlay::over(Arc::new(Disk::new(root.into(), Watching::Notified))));
        self.buffers.values().for_each(|buffer| all_buffers.set(&buffer.path, &buffer.text));
        let own_buffers = Arc::new(Overlay::over(all_buffers.clone()));
        let git = Arc::new(Git { root: root.into() });
        let host = Host { files: own_buffers.clone(), revisions: Some(git), ..self.host.clone() };
        let session = Session::start(host, self.settings.clone());
        session.send(Command::Load(vec![Overlay::ALL.into()]));
        let (index, events, outbox) = (self.projects.len(), session.events().clone(), self.events.clone());
        std::thread::spawn(move || events.iter().all(|event| outbox.send((index, event)).is_ok()));
        let (weakenings, comparing) = (Weakenings::default(), Cancel::new());
        self.projects.push(Project { manifest, own_buffers, all_buffers, session, weakenings, comparing });
        index
    }
}
