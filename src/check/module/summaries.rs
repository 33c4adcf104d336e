//! Puts each new function before the validator, callees first, after adding to its summary what may be inferred.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Checker;
use super::entries::Entry;
use crate::check::failure::Failure;
use crate::check::resolve::environment::Environment;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{DataType, Effect, EffectUse, Function, Impl, Name, Spelling, Trait, components};
use crate::syntax::ast;
use crate::threads;
use crate::validate::{self, Invalid, Items, Openness, Promise};

/// With no openness, it is known to be valid.
pub type Candidate<'f> = (&'f mut Arc<Function>, Option<Openness>);

struct Overlay<'a, 'f> {
    environment: &'a Environment,
    candidates: &'a [Candidate<'f>],
    positions: &'a FxHashMap<Name, usize>,
}

impl Items for Overlay<'_, '_> {
    fn function(&self, name: Name) -> &Function {
        match self.positions.get(&name) {
            Some(position) => self.candidates[*position].0,
            None => self.environment.function(name),
        }
    }

    fn data(&self, name: Name) -> Option<&DataType> {
        self.environment.get_data(name)
    }

    fn trait_named(&self, name: Name) -> &Trait {
        self.environment.trait_named(name)
    }

    fn implementation(&self, name: Name) -> &Impl {
        self.environment.implementation(name)
    }
}

pub fn openness(function: &Function) -> Openness {
    match function.spelling {
        _ if function.name.is_function_value() => Openness::Open,
        Spelling::Mumei => Openness::ToAllocation,
        Spelling::Thermite => Openness::Closed,
        Spelling::Rust => Openness::Open,
    }
}

/// Gives the position and the fault of each candidate that is not valid.
pub fn admit(environment: &Environment, candidates: &mut [Candidate]) -> Vec<(usize, Box<Invalid>)> {
    let positions = &candidates.iter().enumerate().map(|(position, (function, _))| (function.name, position)).collect();
    let fresh: Vec<usize> = (0..candidates.len()).filter(|position| candidates[*position].1.is_some()).collect();
    let overlay = Overlay { environment, candidates, positions };
    let callees = threads::each_small(&fresh, |position| -> Vec<usize> {
        let all = validate::callees(&overlay, overlay.candidates[*position].0).into_iter();
        all.filter_map(|callee| fresh.binary_search(positions.get(&callee)?).ok()).collect()
    });
    let mut faults = FxHashMap::default();
    for layer in layers(&callees) {
        let mut pending: Vec<&Vec<usize>> = layer.iter().collect();
        while !pending.is_empty() {
            let members: Vec<usize> = pending.iter().copied().flatten().map(|member| fresh[*member]).collect();
            let overlay = Overlay { environment, candidates, positions };
            let needs =
                threads::each_small(&members, |member| validate::needs(&overlay, overlay.candidates[*member].0));
            let mut needs = members.into_iter().zip(needs);
            pending.retain(|component| {
                let mut has_grown = false;
                for (position, needs) in needs.by_ref().take(component.len()) {
                    let (function, openness) = &mut candidates[position];
                    let fault = needs.and_then(|needs| {
                        has_grown |= needs.widen(Arc::make_mut(function), openness.expect("it is fresh"));
                        needs.within(function)
                    });
                    faults.insert(position, fault.err());
                }
                has_grown && (component.len() > 1 || callees[component[0]].contains(&component[0]))
            });
        }
    }
    fresh.into_iter().filter_map(|position| Some((position, faults.remove(&position)??))).collect()
}

/// The cycles of a graph, in layers that lead only to those before them.
fn layers(edges: &[Vec<usize>]) -> Vec<Vec<Vec<usize>>> {
    let pairs = edges.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)));
    let (mut layers, mut heights) = (Vec::<Vec<_>>::new(), vec![0; edges.len()]);
    for component in components(edges.len(), pairs) {
        let layer = component.iter().flat_map(|member| &edges[*member]).map(|to| heights[*to]).max().unwrap_or(0);
        component.iter().for_each(|member| heights[*member] = layer + 1);
        layers.resize_with(layers.len().max(layer + 1), Vec::new);
        layers[layer].push(component);
    }
    layers
}

impl Checker<'_> {
    /// Validates the functions of the new entries that `is_due`.
    pub(super) fn validate(&mut self, is_due: fn(&Entry) -> bool) {
        let due: Vec<usize> = (0..self.entries.len())
            .filter(|entry| {
                self.entries[*entry].present && !self.entries[*entry].is_reused && is_due(&self.entries[*entry])
            })
            .collect();
        if due.is_empty() {
            return;
        }
        let (mut candidates, mut owners) = (Vec::new(), Vec::new());
        for (position, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.present) {
            let (is_due, has_own) = (due.binary_search(&position).is_ok(), entry.made.function.is_some());
            for (nth, function) in entry.made.functions_mut().enumerate() {
                let openness = is_due.then(|| openness(function));
                candidates.push((function, openness));
                owners.push((position, has_own && nth == 0));
            }
        }
        let mut faults = admit(&self.environment, &mut candidates);
        // What is wrong inside a closure is wrong again wherever its owner calls it.
        faults.dedup_by_key(|(candidate, _)| owners[*candidate].0);
        for (candidate, fault) in faults {
            let (position, is_own) = owners[candidate];
            let (entry, Invalid { error, against }) = (&self.entries[position], *fault);
            let error = match (&entry.made.function, &entry.item.kind, against.filter(|_| is_own)) {
                (Some(function), ast::ItemKind::Function(written), Some(promise)) => {
                    self.against(promise, function, written, error)
                }
                _ => error,
            };
            match entry.made.function.as_ref().and_then(|function| function.body.expr()) {
                Some(_) => self.break_body(position, Failure::Error(error)),
                None => self.remove(position, error.into()),
            }
        }
        self.prune();
        due.into_iter().for_each(|entry| self.warn_of_idle_effects(entry));
    }

    /// Points at the part of the signature that the body does not keep.
    fn against(&self, promise: Promise, function: &Function, written: &ast::Function, error: Diagnostic) -> Diagnostic {
        let row = written.contract.effects.as_ref();
        match promise {
            Promise::Borrow(param) => error.with_label(written.params[param.index()].span, "borrowed here"),
            Promise::Denial => match row.filter(|row| row.effects.iter().any(|entry| entry.denied)) {
                Some(row) => error.with_label(row.span, "denied here").with_help("do without it, or remove the `!`"),
                None => error.with_help("do without it, or remove the `!` in the trait"),
            },
            Promise::Row(missing) => {
                let whole: indexmap::IndexSet<Effect> = function.effects.iter().chain(&missing).copied().collect();
                let is_implied = |effect: &Effect| {
                    whole.iter().any(|other| other != effect && self.environment.covered_by(&[*other]).contains(effect))
                };
                let text = row_text(whole.iter().filter(|effect| !is_implied(effect)), function.spelling);
                let error = error.with_help(format!("write `{text}`"));
                row.into_iter().fold(error, |error, row| error.with_label(row.span, "its effects are declared here"))
            }
        }
    }

    fn warn_of_idle_effects(&mut self, entry: usize) {
        let Entry { item, made, endless_call, .. } = &mut self.entries[entry];
        let (Some(function), ast::ItemKind::Function(written)) = (&mut made.function, &item.kind) else { return };
        if function.code().is_none() {
            return;
        }
        if let Some(site) =
            endless_call.filter(|_| function.used_effects.iter().all(|used| used.effect != Effect::DIVERGE))
        {
            Arc::make_mut(function).used_effects.push(EffectUse { effect: Effect::DIVERGE, site, from: None });
        }
        for declared in written.contract.effects.iter().flat_map(|row| &row.effects) {
            let Ok(effect) = self.environment.effect(function.name.module, declared, &mut Vec::new()) else { continue };
            let covered = self.environment.covered_by(&[effect]);
            let is_used = function.used_effects.iter().any(|used| covered.contains(&used.effect));
            if !(is_used || declared.denied || (effect == Effect::ALLOC && made.body.may_allocate)) {
                let row = row_text(function.effects.iter().filter(|other| **other != effect), function.spelling);
                let warning = Diagnostic::warning(
                    Code::Effect,
                    declared.span,
                    format!("`{}` never uses `{effect}`", function.name),
                );
                self.diagnostics.push(warning.with_help(format!("write `{row}`")).in_item(function.name));
            }
        }
    }
}

fn row_text<'a>(effects: impl Iterator<Item = &'a Effect>, spelling: Spelling) -> String {
    let distinct: indexmap::IndexSet<String> = effects.map(Effect::to_string).collect();
    let list = Vec::from_iter(distinct).join(", ");
    match spelling {
        Spelling::Thermite if list.is_empty() => "fx pure".into(),
        Spelling::Thermite | Spelling::Rust => format!("fx {list}"),
        Spelling::Mumei => format!("effects: [{list}];"),
    }
}
