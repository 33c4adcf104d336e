//! Warnings of the contracts that are weaker than at the last commit. Finding them takes the provers, so they follow
//! the verdicts.

use std::io;
use std::time::Duration;

use super::Server;
use crate::session::report::Problem;
use crate::session::{Cancel, Documents};

/// The provers are asked only once the typing pauses.
const PAUSE: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Weakenings {
    /// The text that they are about.
    documents: Documents,
    problems: Vec<Problem>,
}

impl Weakenings {
    pub fn about(&self, documents: &Documents) -> &[Problem] {
        if self.documents == *documents { &self.problems } else { &[] }
    }
}

impl Server {
    /// In place of the project's comparison that is under way.
    pub(super) fn compare_contracts(&mut self, index: usize) {
        let (project, cancel, found) = (&mut self.projects[index], Cancel::new(), self.weakenings.clone());
        std::mem::replace(&mut project.comparing, cancel.clone()).cancel();
        let session = project.session.handle();
        std::thread::spawn(move || {
            std::thread::sleep(PAUSE);
            let snapshot = (!cancel.is_cancelled()).then(|| session.snapshot())??;
            let problems = snapshot.weakened(&cancel).iter().map(Problem::from).collect();
            let weakenings = Weakenings { documents: snapshot.documents().clone(), problems };
            (!cancel.is_cancelled()).then(|| found.send((index, weakenings)).is_ok())
        });
    }

    pub(super) fn take_weakenings(&mut self, index: usize, weakenings: Weakenings) -> io::Result<()> {
        self.projects[index].weakenings = weakenings;
        self.publish(index, &self.projects[index].session.latest())
    }
}
