//! The callees whose promises are not proved, and the program as it is when an answer does not take their word.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Answered, Inquirer};
use crate::ir::{Body, Function, Name, Program, Site};
use crate::ladder::{Outcome, Standing};

/// Each function that is called, directly or not, and is not proved, with the sites at which runs break it.
pub(super) struct Doubts(Vec<(Name, Vec<Site>)>);

impl Inquirer<'_> {
    pub(super) fn doubtful_callees(&self, function: &Function) -> Answered<Doubts> {
        let (checked, mut doubts) = (&self.project.checked, Vec::new());
        for name in checked.program.all_dependencies(function).into_iter().filter(|name| *name != function.name) {
            let (callee, declared) =
                (checked.program.function(name), checked.items.iter().find(|item| item.name == name));
            if declared.is_some_and(|item| item.has_errors) || matches!(callee.body, Body::Broken) {
                doubts.push((name, Vec::new()));
            } else if declared.is_some() && callee.code().is_some() {
                let verdict = self.verdict(callee)?;
                let broken = verdict.goals.iter().filter(|goal| matches!(goal.outcome, Outcome::Refuted(_)));
                let sites = broken.map(|goal| goal.obligation.site).collect();
                doubts.extend((verdict.standing() != Standing::Proved).then_some((name, sites)));
            }
        }
        Ok(Doubts(doubts))
    }
}

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.to_string()).collect()
    }

    /// Without their postconditions, or those of the functions that rest on them.
    pub fn unheard<'p>(&self, program: &'p Program) -> Cow<'p, Program> {
        self.keeping(program, |function, _| {
            let resting = [program.all_dependencies(function), vec![function.name]].concat();
            !self.0.iter().any(|(name, _)| resting.contains(name))
        })
    }

    /// Without just the postconditions that runs break.
    pub fn believed<'p>(&self, program: &'p Program) -> Cow<'p, Program> {
        self.keeping(program, |function, site| {
            !self.0.iter().any(|(name, broken)| *name == function.name && broken.contains(&site))
        })
    }

    fn keeping<'p>(&self, program: &'p Program, is_kept: impl Fn(&Function, Site) -> bool) -> Cow<'p, Program> {
        if self.is_empty() {
            return Cow::Borrowed(program);
        }
        let trimmed = |function: &Arc<Function>| {
            let mut trimmed = Function::clone(function);
            trimmed.ensures.retain(|clause| is_kept(function, clause.site));
            Arc::new(trimmed)
        };
        Cow::Owned(program.with(program.functions().map(trimmed)))
    }
}
