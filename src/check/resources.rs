//! Resources are acquired in rising priority only, through calls and tasks too, so they cannot deadlock.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::environment::{Definition, Environment, Meaning, Namespace};
use super::failure::{Failure, Outcome, fail};
use super::items::Checker;
use super::lower::Uses;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Function, Name};
use crate::syntax::ast;

#[derive(Debug, Default)]
pub struct Resources {
    declared: FxHashMap<Name, ast::Resource>,
    /// What each function lists or acquires, itself or through its callees.
    needed: FxHashMap<Name, IndexSet<Name>>,
}

/// One `acquire`.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub resource: Name,
    pub head: Span,
    pub body: Span,
}

impl Environment {
    pub fn resource(&self, module: Ustr, path: &ast::Path) -> Outcome<(Name, &ast::Resource)> {
        match self.resolve(module, &path.segments, Namespace::Values)? {
            Some(Meaning::Item(name, Definition::Resource)) => {
                Ok((name, self.resources.declared.get(&name).ok_or(Failure::Absent(name, path.span))?))
            }
            Some(_) => fail(Code::Name, path.span, format!("`{}` is not a resource", path.last().name)),
            None => Err(self.undefined(module, path.last(), "resource", &[])),
        }
    }
}

impl Resources {
    fn priority(&self, resource: Name) -> i64 {
        self.declared[&resource].priority
    }

    fn disorder(&self, (held, first): (Name, Span), (next, span): (Name, Span), doing: &str) -> Option<Diagnostic> {
        let (above, own) = (self.priority(held), self.priority(next));
        let message = format!("{doing} `{next}`, of priority {own}, after `{held}`, of priority {above}");
        let error = Diagnostic::error(Code::Ownership, span, message).with_label(first, format!("`{held}` comes here"));
        (own <= above)
            .then(|| error.with_help("take resources in rising priority, so that no two tasks wait for each other"))
    }

    /// The error for the first thing in a body that is acquired out of order.
    pub fn first_disorder(&self, function: &Function, uses: &Uses) -> Option<Diagnostic> {
        uses.holds.iter().find_map(|outer| {
            let own = uses.holds.iter().map(|hold| (hold.resource, hold.head, "this acquires".to_owned()));
            let called = uses.calls.iter().flat_map(|(callee, site)| {
                let needed = self.needed.get(callee).into_iter().flatten();
                needed.map(move |resource| (*resource, function.span(*site), format!("`{callee}` may acquire")))
            });
            let mut inner =
                own.chain(called).filter(|(_, span, _)| outer.body.start <= span.start && span.end <= outer.body.end);
            inner.find_map(|(next, span, doing)| self.disorder((outer.resource, outer.head), (next, span), &doing))
        })
    }
}

impl Checker<'_> {
    pub(super) fn declare_resource(&mut self, entry: usize) -> Outcome<()> {
        let (item, name) = (self.entries[entry].item, self.entries[entry].declared.name);
        if let ast::ItemKind::Resource(resource) = &item.kind {
            super::signature::require_attributes(&item.attributes, &[], "a resource")?;
            self.environment.resources.declared.insert(name, resource.clone());
        }
        Ok(())
    }

    /// Reads a function's `resources:`, which must have all that its own body acquires.
    pub(super) fn list_resources(&mut self, position: usize) -> Outcome<()> {
        let (entry, environment) = (&mut self.entries[position], &mut self.environment);
        let ast::ItemKind::Function(function) = &entry.item.kind else { return Ok(()) };
        let (name, mut listed) = (entry.declared.name, Vec::new());
        for path in function.contract.resources.iter().flatten() {
            let next = (environment.resource(name.module, path)?.0, path.span);
            if let Some(error) =
                listed.last().and_then(|last| environment.resources.disorder(*last, next, "this lists"))
            {
                return Err(error.into());
            }
            listed.push(next);
        }
        entry.interface.mentions.extend(&listed);
        let mut needed: IndexSet<Name> = listed.into_iter().map(|(resource, _)| resource).collect();
        let unlisted = entry.body.holds.iter().find(|hold| !needed.contains(&hold.resource)).copied();
        needed.extend(entry.body.holds.iter().map(|hold| hold.resource));
        environment.resources.needed.extend((!needed.is_empty()).then_some((name, needed)));
        if let Some(Hold { resource, head, .. }) = unlisted.filter(|_| function.contract.resources.is_some()) {
            let error = Diagnostic::error(Code::Ownership, head, format!("`{name}` does not list `{resource}`"));
            self.break_body(position, Failure::Error(error.with_help("add it to the `resources`")));
        }
        Ok(())
    }

    pub(super) fn check_resources(&mut self) {
        let resources: Vec<Name> = self.environment.resources.declared.keys().copied().collect();
        for resource in resources {
            let needs = |name| self.environment.resources.needed.get(&name).is_some_and(|all| all.contains(&resource));
            let callees = |entry: &super::items::Entry| entry.body.calls.iter().map(|(callee, _)| *callee).collect();
            for function in self.spread(|entry| needs(entry.declared.name), callees) {
                self.environment.resources.needed.entry(function).or_default().insert(resource);
            }
        }
        for position in 0..self.entries.len() {
            let entry = &self.entries[position];
            let error =
                entry.function.as_ref().and_then(|own| self.environment.resources.first_disorder(own, &entry.body));
            if let Some(error) = error {
                self.break_body(position, Failure::Error(error));
            }
        }
    }
}
