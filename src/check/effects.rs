//! What passes from callee to caller: effects, which each row must cover, and the power to look inside a generic value.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::PRELUDE;
use super::environment::Environment;
use super::items::{Checker, Entry};
use super::lower::Uses;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Body, Effect, EffectKind, EffectUse, Function, Name, Spelling, TASKS};
use crate::syntax::ast;

const ALLOC: Effect = Effect { kind: EffectKind::Alloc, target: None };
const DIVERGE: Effect = Effect { kind: EffectKind::Diverge, target: None };

/// Each effect that a body needs, at the first place that needs it.
pub fn used<'a>(uses: &Uses, row_of: impl Fn(Name) -> &'a Vec<Effect>) -> Vec<EffectUse> {
    let own = [(ALLOC, uses.allocation), (DIVERGE, uses.divergence)];
    let own = own
        .into_iter()
        .chain(uses.performed.iter().map(|(effect, site)| (*effect, Some(*site))))
        .filter_map(|(effect, site)| Some(EffectUse { effect, site: site?, from: None }));
    let called = uses.calls.iter().flat_map(|&(callee, site)| {
        // What an effect parameter stands for is counted where the function is passed.
        row_of(callee).iter().filter(|effect| !effect.is_parameter()).map(move |effect| EffectUse {
            effect: *effect,
            site,
            from: Some(callee),
        })
    });
    let allocating = uses.handed.iter().filter(|(method, _)| row_of(*method).contains(&ALLOC));
    let handed = allocating.map(|&(method, site)| EffectUse { effect: ALLOC, site, from: Some(method) });
    let mut all: Vec<EffectUse> = own.chain(called).chain(handed).collect();
    all.sort_by_key(|used| used.site);
    let mut seen = FxHashSet::default();
    all.retain(|used| seen.insert(used.effect));
    all
}

/// The error for the first marked value that goes, as a type argument, to a function that may look inside it.
pub fn leak_through_generic(inspecting: &FxHashSet<Name>, uses: &Uses) -> Option<Diagnostic> {
    let (callee, mark, span) = uses.marked_instances.iter().find(|(callee, ..)| inspecting.contains(callee))?;
    let message = format!("`{callee}` may look inside its generic values, so it cannot be given `{mark}` ones");
    Some(Diagnostic::error(Code::Type, *span, message).with_help(format!("give it a parameter of type `{mark}<…>`")))
}

impl Checker<'_> {
    pub(super) fn check_effects(&mut self) {
        self.environment.inspecting = self.spread(is_inspecting, |entry| entry.body.generic_calls.clone());
        let is_atom = |entry: &Entry| entry.declared.spelling == Spelling::Mumei;
        let allocates = |entry: &Entry| match &entry.function {
            Some(function) if function.effects.contains(&ALLOC) => true,
            _ => is_atom(entry) && entry.body.allocation.is_some(),
        };
        let callees = |entry: &Entry| {
            let all = entry.body.calls.iter().chain(&entry.body.handed);
            all.filter(|_| is_atom(entry)).map(|(callee, _)| *callee).collect()
        };
        for name in self.spread(allocates, callees) {
            if let Some(signature) =
                self.environment.signatures.get_mut(&name).filter(|row| !row.effects.contains(&ALLOC))
            {
                signature.effects.push(ALLOC);
            }
        }
        for position in 0..self.entries.len() {
            if let Err(error) = self.check_row(position) {
                self.break_body(position, super::failure::Failure::Error(*error));
            }
        }
    }

    /// The functions for which `holds`, and those that reach one of them through `callees`.
    pub(super) fn spread(
        &self,
        holds: impl Fn(&Entry) -> bool,
        callees: impl Fn(&Entry) -> Vec<Name>,
    ) -> FxHashSet<Name> {
        let mut callers = FxHashMap::<Name, Vec<Name>>::default();
        let mut pending = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.function.is_some()) {
            pending.extend(holds(entry).then_some(entry.declared.name));
            for callee in callees(entry) {
                callers.entry(callee).or_default().push(entry.declared.name);
            }
        }
        let mut found = FxHashSet::default();
        while let Some(name) = pending.pop() {
            found.insert(name);
            pending.extend(callers.remove(&name).unwrap_or_default());
        }
        found
    }

    fn check_row(&mut self, position: usize) -> Result<(), Box<Diagnostic>> {
        let entry = &mut self.entries[position];
        let (Some(function), ast::ItemKind::Function(written)) = (&mut entry.function, &entry.item.kind) else {
            return Ok(());
        };
        let signatures = &self.environment.signatures;
        let function = Arc::make_mut(function);
        function.effects.clone_from(&signatures[&function.name].effects);
        function.used_effects = used(&entry.body, |callee| &signatures[&callee].effects);
        let leak = leak_through_generic(&self.environment.inspecting, &entry.body);
        if let Some(error) = leak
            .or_else(|| denied(&self.environment, function, written, &entry.body))
            .or_else(|| uncovered(&self.environment, function, written))
        {
            return Err(error.into());
        }
        if function.code().is_none() {
            return Ok(());
        }
        for declared in written.contract.effects.iter().flat_map(|row| &row.effects) {
            let Ok(effect) = self.environment.effect(function.name.module, declared, &mut Vec::new()) else { continue };
            let covered = self.environment.covered_by(&[effect]);
            let is_used = function.used_effects.iter().any(|used| covered.contains(&used.effect));
            if !(is_used || declared.denied || (effect == ALLOC && entry.body.may_allocate)) {
                let row = row_text(function.effects.iter().filter(|other| **other != effect), function.spelling);
                let warning = Diagnostic::warning(
                    Code::Effect,
                    declared.span,
                    format!("`{}` never uses `{effect}`", function.name),
                );
                self.diagnostics.push(warning.with_help(format!("write `{row}`")).in_item(function.name));
            }
        }
        Ok(())
    }
}

fn is_inspecting(entry: &Entry) -> bool {
    let is_foreign = |function: &Arc<Function>| {
        matches!(function.body, Body::Boundary { .. } | Body::Abstract)
            && ![PRELUDE, TASKS].contains(&function.name.module.as_str())
    };
    entry.body.compares_generic_values || entry.function.as_ref().is_some_and(is_foreign)
}

/// The error for the first thing that the body may do, itself or through a callee, and that its row has with `!`.
fn denied(environment: &Environment, function: &Function, written: &ast::Function, uses: &Uses) -> Option<Diagnostic> {
    let own = &environment.signatures[&function.name];
    if own.denied.is_empty() {
        return None;
    }
    let refused = environment.covered_by(&own.denied);
    let is_refused =
        |effect: &Effect| own.denied.contains(effect) || effect.as_declared().is_some() && refused.contains(effect);
    let called = uses.calls.iter().flat_map(|&(callee, site)| {
        let row = &environment.signatures[&callee];
        let allowed = environment.allowed(&row.effects, &row.denied);
        allowed.into_iter().map(move |effect| EffectUse { effect, site, from: Some(callee) })
    });
    let EffectUse { effect, site, from } =
        function.used_effects.iter().copied().chain(called).find(|used| is_refused(&used.effect))?;
    let cause = from.map_or("this has".into(), |callee| format!("calling `{callee}` may have"));
    let message = format!("{cause} the effect `{effect}`, which `{}` denies", function.name);
    let error = Diagnostic::error(Code::Effect, function.span(site), message);
    Some(match written.contract.effects.as_ref().filter(|row| row.effects.iter().any(|entry| entry.denied)) {
        Some(row) => error.with_label(row.span, "denied here").with_help("do without it, or remove the `!`"),
        None => error.with_help("do without it, or remove the `!` in the trait"),
    })
}

fn uncovered(environment: &Environment, function: &Function, written: &ast::Function) -> Option<Diagnostic> {
    let covered = environment.covered_by(&function.effects);
    let missing = || function.used_effects.iter().filter(|used| !covered.contains(&used.effect));
    let EffectUse { effect, site, from } = missing().next()?;
    let cause = from.map_or("this".into(), |callee| format!("calling `{callee}`"));
    let message = format!("{cause} has the effect `{effect}`, which `{}` does not declare", function.name);
    let whole: Vec<Effect> = function.effects.iter().copied().chain(missing().map(|used| used.effect)).collect();
    let is_implied = |effect: &Effect| {
        whole.iter().any(|other| other != effect && environment.covered_by(&[*other]).contains(effect))
    };
    let row = row_text(whole.iter().filter(|effect| !is_implied(effect)), function.spelling);
    let error = Diagnostic::error(Code::Effect, function.span(*site), message).with_help(format!("write `{row}`"));
    Some(match &written.contract.effects {
        Some(declared) => error.with_label(declared.span, "its effects are declared here"),
        None => error,
    })
}

fn row_text<'a>(effects: impl Iterator<Item = &'a Effect>, spelling: Spelling) -> String {
    let list = effects.map(Effect::to_string).collect::<Vec<_>>().join(", ");
    match spelling {
        Spelling::Thermite if list.is_empty() => "fx pure".into(),
        Spelling::Thermite => format!("fx {list}"),
        Spelling::Mumei => format!("effects: [{list}];"),
    }
}
