//! What is new in a report, compared with the last one that the front end was given.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Diagnostic, Item, Removed, Report};
use super::run::Findings;
use super::{Documents, Phase, Update};
use crate::ladder::key::Digest;

#[derive(Default)]
pub struct Changes {
    last: Update,
    /// Of the last report's items.
    fingerprints: Vec<Digest>,
    /// Defined at the prompt since: they get a verdict even if it is the same.
    touched: FxHashSet<String>,
}

impl Changes {
    pub fn touch(&mut self, names: Vec<String>) {
        self.touched.extend(names);
    }

    /// The battery's update repeats what the ladder's update before it had.
    pub fn update(&mut self, phase: Phase, findings: Findings, documents: Documents, elapsed: Duration) -> Update {
        let Findings { report, fingerprints } = findings;
        let earlier = if phase == Phase::Battery { self.last.clone() } else { Update::default() };
        let mut named = std::mem::take(&mut self.touched);
        let repeated: FxHashSet<usize> = earlier.affected.iter().copied().collect();
        let displaced = (0..self.fingerprints.len()).filter(|&index| !stays(&self.fingerprints, &fingerprints, index));
        let displaced: FxHashSet<Digest> = displaced.map(|index| self.fingerprints[index]).collect();
        let is_new = |&index: &usize| {
            let is_known = stays(&fingerprints, &self.fingerprints, index) || displaced.contains(&fingerprints[index]);
            !is_known || repeated.contains(&index) || named.contains(&report.items[index].name)
        };
        let affected: Vec<usize> = (0..report.items.len()).filter(is_new).collect();
        named.extend(affected.iter().map(|&index| report.items[index].name.clone()));

        let mut said: FxHashSet<_> = self.last.report.diagnostics.iter().map(gist).collect();
        earlier.fresh_diagnostics.iter().for_each(|&index| _ = said.remove(&gist(&earlier.report.diagnostics[index])));
        let is_fresh = |diagnostic: &Diagnostic| {
            !said.contains(&gist(diagnostic)) || diagnostic.item.as_ref().is_some_and(|item| named.contains(item))
        };
        let fresh_diagnostics = (0..report.diagnostics.len()).filter(|&at| is_fresh(&report.diagnostics[at])).collect();

        let removed = [earlier.removed.clone(), gone(&self.last.report, &report)].concat();
        self.fingerprints = fingerprints;
        self.last = Update { report: Arc::new(report), documents, affected, fresh_diagnostics, removed, elapsed };
        self.last.clone()
    }
}

/// Whether one of `these` is as far from the start or the end of `those`, as most are after an edit.
fn stays(these: &[Digest], those: &[Digest], index: usize) -> bool {
    [index, (index + those.len()).wrapping_sub(these.len())]
        .iter()
        .any(|&other| those.get(other) == Some(&these[index]))
}

/// What stays the same when a message only moves.
fn gist(diagnostic: &Diagnostic) -> (&str, Option<&str>, &str) {
    (&diagnostic.file, diagnostic.item.as_deref(), &diagnostic.message)
}

/// An item that moved to another file is gone from the first, and affected in the second.
fn gone(before: &Report, after: &Report) -> Vec<Removed> {
    let is_same = |(old, new): &(&Arc<Item>, &Arc<Item>)| {
        Arc::ptr_eq(old, new) || (&old.name, &old.file) == (&new.name, &new.file)
    };
    let first = before.items.iter().zip(&after.items).take_while(is_same).count();
    if before.items[first..].iter().rev().zip(after.items.iter().rev()).take_while(is_same).count()
        == before.items.len() - first
    {
        return Vec::new();
    }
    let (then, now) = (places(before), places(after));
    let arrived: FxHashMap<&str, &str> = now.difference(&then).copied().collect();
    let absent = before.items.iter().filter(|item| !now.contains(&(&*item.name, &*item.file)));
    let moved_to = |item: &Item| arrived.get(&*item.name).map(|file| (*file).into());
    absent.map(|item| Removed { name: item.name.clone(), file: item.file.clone(), moved_to: moved_to(item) }).collect()
}

fn places(report: &Report) -> FxHashSet<(&str, &str)> {
    report.items.iter().map(|item| (&*item.name, &*item.file)).collect()
}
