//! Cuts the invariants that hold down to those that the proof needs, preferring the ones that need not be written
//! and then the short ones.

use super::draft::Author;
use super::search::Search;
use super::sieve::{Chosen, Duty, Force, Sieve};
use crate::ir::Site;

impl Search<'_, '_> {
    /// After a successful `run`. The user's invariants that hold are all among them, and so are `given`, which
    /// must hold by themselves.
    pub fn needed(&mut self, given: &Chosen) -> Chosen {
        let sieve = Sieve::new(self.bench, &self.draft.function(&self.draft.alive));
        let entries = &self.draft.entries;
        let mut offered: Vec<Site> = entries.keys().copied().filter(|site| self.draft.alive.contains(site)).collect();
        offered.sort_by_key(|site| (entries[site].author, entries[site].guess.cost));
        let mut needed: Chosen = offered.iter().copied().filter(|site| entries[site].author == Author::User).collect();
        needed.extend(given);
        // Later goals first: what a postcondition needs often settles the overflows before it.
        let mut pending: Vec<&Duty> = sieve
            .duties
            .iter()
            .filter(|duty| duty.owner.is_none_or(|owner| needed.contains(&owner) && !given.contains(&owner)))
            .collect();
        while let Some(duty) = pending.pop() {
            let usable: Chosen = duty.guesses().collect();
            let rest: Vec<Site> =
                offered.iter().copied().filter(|site| usable.contains(site) && !needed.contains(site)).collect();
            let force = self.force_for(duty);
            for site in sieve.support(self.bench, duty, &needed, &rest, force) {
                needed.insert(site);
                pending.extend(sieve.duties.iter().filter(|duty| duty.owner == Some(site)));
            }
        }
        for site in offered
            .iter()
            .rev()
            .filter(|site| self.draft.entries[*site].author == Author::Repair)
            .copied()
            .collect::<Vec<_>>()
        {
            if needed.remove(&site) && !self.stands_without(&sieve, &needed, site) {
                needed.insert(site);
            }
        }
        needed
    }

    fn force_for(&self, duty: &Duty) -> Force {
        match duty.owner {
            Some(owner) => self.kept_with[&owner],
            None => self.proved.get(&duty.obligation).copied().unwrap_or(Force::Glance),
        }
    }

    fn stands_without(&mut self, sieve: &Sieve, kept: &Chosen, dropped: Site) -> bool {
        let affected = sieve.duties.iter().filter(|duty| {
            duty.owner.is_none_or(|owner| kept.contains(&owner) && !self.routine.contains(&owner))
                && duty.guesses().any(|guess| guess == dropped)
        });
        affected.collect::<Vec<_>>().into_iter().all(|duty| sieve.holds(self.bench, duty, kept, self.force_for(duty)))
    }
}
