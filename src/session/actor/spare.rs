//! Spare time: once the workspace has been left alone for a moment, items that reached only L1 or L2 get a search for
//! a proof, with a longer run of the solver. It changes nothing, and only tells what it finds.

use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};

use super::Actor;
use crate::prove::Cancel;
use crate::session::repairs::{Offer, Repair, RepairKind, RepairRequest};
use crate::session::report::Status;
use crate::session::run::Run;
use crate::session::{Event, Reply};
use crate::threads;

const QUIET: Duration = Duration::from_secs(1);
const FOR_EACH_ITEM: Duration = Duration::from_secs(300);

/// Dropping it stops the work.
pub(super) struct SpareTime {
    cancel: Cancel,
    _ends_the_wait: Sender<()>,
}

impl Drop for SpareTime {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Actor {
    pub(super) fn use_spare_time(&mut self) {
        let report = self.handle.latest().report;
        let degraded = report.items.iter().filter(|item| matches!(item.status, Status::Bounded | Status::Runtime));
        let names: Vec<String> = degraded.map(|item| item.name.clone()).collect();
        if names.is_empty() {
            return;
        }
        let ((sender, wait), cancel) = (crossbeam_channel::bounded(0), Cancel::new());
        self.spare_time = Some(SpareTime { cancel: cancel.clone(), _ends_the_wait: sender });
        let (project, verifier, settings, events) =
            (self.project(), self.verifier.clone(), self.settings.clone(), self.events.clone());
        let thread = threads::deep().spawn(move || {
            if wait.recv_timeout(QUIET) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            for name in names.into_iter().take_while(|_| !cancel.is_cancelled()) {
                let request = RepairRequest { item: Some(name), kinds: vec![RepairKind::Proof], time: FOR_EACH_ITEM };
                // A failure here is no news: `:repair` would report it.
                let found =
                    threads::contain(|| Run::new(&verifier, &project, &settings, &cancel, &|_| {}).repair(&request));
                for (item, offer) in found.iter().flatten().flat_map(|repairs| repairs.offers()) {
                    let _ = events.send(Event::Reply(Reply::Notice(news(item, offer))));
                }
            }
        });
        self.threads.extend(thread);
    }
}

fn news(item: &Repair, offer: &Offer) -> String {
    let name = &item.name;
    match offer.budget {
        Some(budget) => {
            format!("a longer run proves {name}; `:set budget {budget}` or `--budget {budget}` gives it that")
        }
        None => format!("an edit that {} proves {name}; `:repair {name}` or `forge repair` shows it", offer.summary),
    }
}
