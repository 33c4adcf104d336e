//! Cuts the invariants that hold down to those that the proof needs, preferring the ones that need not be written
//! and then the short ones.

use super::draft::{Author, Entry};
use super::houdini::{Chosen, Condition, Houdini, Strength};
use super::search::Search;
use crate::formula::size;
use crate::ir::Site;

impl Search<'_, '_> {
    /// After a successful `run`. The user's invariants that hold are all among them, and so are `given`, which
    /// must hold by themselves.
    pub fn needed(&mut self, given: &Chosen) -> Chosen {
        let houdini = Houdini::new(self.bench, &self.draft.function(&self.draft.alive));
        let entries = &self.draft.entries;
        let mut offered: Vec<Site> = entries.keys().copied().filter(|site| self.draft.alive.contains(site)).collect();
        offered.sort_by_key(|site| match &entries[site] {
            Entry { author: Author::Ladder, guess, .. } => (Author::Ladder, size(&guess.formula)),
            Entry { author, guess, .. } => (*author, guess.cost),
        });
        let mut needed: Chosen = offered.iter().copied().filter(|site| entries[site].author == Author::User).collect();
        needed.extend(given);
        // Later goals first: what a postcondition needs often settles the overflows before it.
        let mut pending: Vec<&Condition> = houdini
            .conditions
            .iter()
            .filter(|condition| condition.owner.is_none_or(|owner| needed.contains(&owner) && !given.contains(&owner)))
            .collect();
        while let Some(condition) = pending.pop() {
            let usable: Chosen = condition.guesses().collect();
            let rest: Vec<Site> =
                offered.iter().copied().filter(|site| usable.contains(site) && !needed.contains(site)).collect();
            let strength = self.strength_for(condition);
            for site in houdini.support(self.bench, condition, &needed, &rest, strength) {
                needed.insert(site);
                pending.extend(houdini.conditions.iter().filter(|condition| condition.owner == Some(site)));
            }
        }
        for site in offered
            .iter()
            .rev()
            .filter(|site| self.draft.entries[*site].author == Author::Repair)
            .copied()
            .collect::<Vec<_>>()
        {
            if needed.remove(&site) && !self.stands_without(&houdini, &needed, site) {
                needed.insert(site);
            }
        }
        needed
    }

    fn strength_for(&self, condition: &Condition) -> Strength {
        match condition.owner {
            Some(owner) => self.kept_with[&owner],
            None => self.proved.get(&condition.obligation).copied().unwrap_or(Strength::Glance),
        }
    }

    fn stands_without(&mut self, houdini: &Houdini, kept: &Chosen, dropped: Site) -> bool {
        let affected = houdini.conditions.iter().filter(|condition| {
            condition.owner.is_none_or(|owner| kept.contains(&owner) && !self.routine.contains(&owner))
                && condition.guesses().any(|guess| guess == dropped)
        });
        affected
            .collect::<Vec<_>>()
            .into_iter()
            .all(|condition| houdini.holds(self.bench, condition, kept, self.strength_for(condition)))
    }
}
