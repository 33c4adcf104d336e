//! Keeps the program closed: an item with an error leaves it, and so does all that cannot do without that item.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::check::failure::Failure;
use crate::check::lower::Uses;
use crate::diagnostic::Span;
use crate::ir::{Body, Name};

impl Checker<'_> {
    pub(super) fn report(&mut self, entry: usize, failure: Failure) {
        let (position, is_rust) = (entry, self.environment.own.is_rust);
        let entry = &mut self.entries[entry];
        match &failure {
            Failure::Undefined(_, name) if !is_rust && !entry.declared.waits_for.contains(name) => {
                entry.declared.waits_for.push(*name)
            }
            Failure::Absent(name, _) if entry.blocked_by.contains(name) => return,
            Failure::Absent(name, _) => entry.blocked_by.push(*name),
            _ => {}
        }
        let has_own_error = entry.declared.has_errors && !entry.declared.is_blocked;
        entry.declared.is_blocked = !has_own_error && matches!(failure, Failure::Absent(..));
        entry.declared.has_errors = true;
        let said = if is_rust { self.in_rust(failure) } else { failure.into_diagnostic() };
        self.diagnostics.push(said.in_item(self.entries[position].declared.name));
    }

    /// Takes an item out of the program, for an error that has been reported.
    pub(super) fn withdraw(&mut self, position: usize) {
        let entry = &mut self.entries[position];
        (entry.present, entry.declared.has_errors, entry.made.function) = (false, true, None);
        let name = entry.declared.name;
        if self.positions.get(&name) == Some(&position) {
            self.environment.own.absent.insert(name, Vec::new());
        }
    }

    #[expect(clippy::boxed_local, reason = "failures travel boxed")]
    pub(super) fn remove(&mut self, entry: usize, failure: Box<Failure>) {
        self.report(entry, *failure);
        self.withdraw(entry);
    }

    /// Leaves a function in the program with only its contract, which a spec function lacks.
    pub(super) fn break_body(&mut self, entry: usize, failure: Failure) {
        if self.entries[entry].made.function.as_ref().is_some_and(|function| function.is_spec()) {
            return self.remove(entry, failure.into());
        }
        self.report(entry, failure);
        let entry = &mut self.entries[entry];
        entry.made.body = Uses::default();
        if let Some(function) = entry.made.function.as_mut().map(Arc::make_mut) {
            function.body = Body::Broken;
            function.measure = None;
            function.used_effects.clear();
            function.locals.truncate(entry.made.contract.locals);
            function.spans.truncate(entry.made.contract.sites);
            function.ties.truncate(entry.made.contract.sites);
        }
    }

    /// Removes the items whose interface names an absent item, and breaks the bodies that do.
    pub(super) fn prune(&mut self) {
        if self.environment.seen(self.environment.own.id).all(|module| module.absent.is_empty()) {
            return;
        }
        let mut users = FxHashMap::<Name, Vec<(usize, Span, bool)>>::default();
        for (position, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.present) {
            let is_spec = entry.made.function.as_ref().is_some_and(|function| function.is_spec());
            for (uses, in_body) in [(&entry.made.interface, false), (&entry.made.body, !is_spec)] {
                for (name, span) in &uses.mentions {
                    users.entry(*name).or_default().push((position, *span, in_body));
                }
            }
        }
        let named = users.keys().filter(|name| self.environment.is_absent(**name));
        let mut pending: Vec<Name> = named.chain(self.environment.own.absent.keys()).copied().collect();
        pending.sort_by_key(|name| (name.module.as_str(), name.item.as_str()));
        while let Some(name) = pending.pop() {
            self.environment.own.data.swap_remove(&name);
            for (user, span, in_body) in users.remove(&name).unwrap_or_default() {
                match (self.entries[user].present, in_body) {
                    (false, _) => {}
                    (true, true) => self.break_body(user, Failure::Absent(name, span)),
                    (true, false) => {
                        self.remove(user, Failure::Absent(name, span).into());
                        pending.push(self.entries[user].declared.name);
                    }
                }
            }
        }
    }

    /// An item also waits for the names that its absent items wait for.
    pub(super) fn spread_waiting(&mut self) {
        let mut blocks = FxHashMap::<usize, Vec<usize>>::default();
        for (position, entry) in self.entries.iter_mut().enumerate() {
            let imported =
                entry.blocked_by.iter().filter_map(|name| self.environment.find(*name, |module| &module.absent));
            for name in imported.flatten() {
                entry.declared.waits_for.extend((!entry.declared.waits_for.contains(name)).then_some(name));
            }
            for blocker in entry.blocked_by.iter().filter_map(|name| self.positions.get(name)) {
                blocks.entry(*blocker).or_default().push(position);
            }
        }
        let waiting = self.entries.iter().enumerate();
        let mut pending: Vec<_> = waiting
            .flat_map(|(position, entry)| entry.declared.waits_for.iter().map(move |name| (position, *name)))
            .collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some((position, name)) = pending.pop() {
            for &blocked in blocks.get(&position).into_iter().flatten() {
                if seen.insert((blocked, name)) {
                    self.entries[blocked].declared.waits_for.push(name);
                    pending.push((blocked, name));
                }
            }
        }
    }
}
