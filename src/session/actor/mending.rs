//! `:repair` and `:apply` on the session's thread. The search runs like a verification, so an edit or a cancel stops it.

use std::sync::Arc;

use super::Actor;
use super::runs::News;
use crate::session::repairs::{Choice, RepairRequest, Repairs};
use crate::session::report::Diagnostic;
use crate::session::{Event, Phase, Reply, faults};
use crate::threads;

impl Actor {
    pub(super) fn is_repairing(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.phase == Phase::Repair)
    }

    pub(super) fn start_repair(&mut self, item: Option<String>) {
        self.spare_time = None;
        self.launch(Phase::Repair, move |run, outbox| {
            let found = threads::contain(|| run.repair(&RepairRequest { item, ..RepairRequest::default() }));
            let failed = |panic: String| Some(Repairs::failed(faults::failure("repairing", &panic)));
            if let Some(repairs) = found.unwrap_or_else(failed) {
                let _ = outbox.send(News::Repairs(repairs));
            }
        });
    }

    pub(super) fn offer(&mut self, repairs: Repairs) {
        self.running = None;
        let is_own = |said: &&Diagnostic| said.code == Diagnostic::USAGE || said.code == Diagnostic::INTERNAL;
        let failures: Vec<Diagnostic> = repairs.diagnostics.iter().filter(is_own).cloned().collect();
        if failures.is_empty() || !repairs.items.is_empty() {
            self.emit(Event::Reply(Reply::Repairs(Arc::new(repairs.clone()))));
            self.repairs = Some(repairs);
        }
        failures.into_iter().for_each(|failure| self.fail(failure));
        self.answer();
    }

    pub(super) fn apply(&mut self, number: Option<usize>) {
        if let Err(reason) = self.try_to_apply(&number.map_or(Choice::Best, |number| Choice::Numbers(vec![number]))) {
            self.fail(Diagnostic::error(Diagnostic::USAGE, reason));
        }
    }

    fn try_to_apply(&mut self, choice: &Choice) -> Result<(), String> {
        self.refresh();
        let repairs = self.repairs.as_mut().filter(|repairs| repairs.offers().next().is_some());
        let repairs = repairs.ok_or("there is nothing to apply; `:repair` looks for edits")?;
        let chosen = repairs.chosen(choice)?;
        if chosen.is_empty() {
            return Err(
                "a weaker contract changes what a function promises, so it is applied only by its number".into()
            );
        }
        let budget = chosen.iter().find_map(|(_, offer)| offer.budget);
        let names: Vec<(usize, String)> =
            chosen.iter().map(|(item, offer)| (offer.number, item.name.clone())).collect();
        let patched = repairs.carry_out(choice, &mut self.workspace)?;
        patched.errors.into_iter().for_each(|error| self.fail(error));
        if let Some(budget) = budget {
            self.settings.budget = budget;
            self.edit_with_notice(format!("budget is now {budget}"));
        }
        let names: Vec<String> =
            names.into_iter().filter(|(number, _)| patched.numbers.contains(number)).map(|(_, name)| name).collect();
        if !names.is_empty() {
            let kept = if patched.is_unsaved {
                ":save keeps it".into()
            } else {
                format!("wrote {}", patched.written.join(", "))
            };
            self.edit_with_notice(format!("repaired {}; {kept}; :undo takes it back", names.join(", ")));
            self.changes.touch(names);
        }
        Ok(())
    }
}
