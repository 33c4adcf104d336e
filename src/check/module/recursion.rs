//! Words the graph's rule on circles, and sees that each member of a cycle has a measure or may diverge.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Checker;
use crate::check::failure::{Outcome, advise};
use crate::check::lower::measure_prim;
use crate::check::resolve::environment::{Environment, Table};
use crate::check::resolve::types::are_regular;
use crate::diagnostic::Code;
use crate::ir::{
    Circle, CircleKind, Evidence, Expr, ExprKind, Function, FunctionKind, ImplId, Local, Measure, Name, Need, Node,
    Program, Site, Spelling, Type, components,
};

impl Checker<'_> {
    pub(super) fn check_recursion(&mut self) {
        let reached = self.find_entangled();
        self.prune();
        let (program, owners) = loop {
            let (program, owners) = self.part(&reached);
            let mut circles = program.circles();
            circles.retain(|circle| owners.contains_key(&circle.item) || self.positions.contains_key(&circle.item));
            // An invariant is a part of every circle that its type is in.
            if circles.iter().any(|circle| circle.kind == CircleKind::Invariant) {
                circles.retain(|circle| circle.kind == CircleKind::Invariant);
            }
            if circles.is_empty() {
                break (program, owners);
            }
            circles.iter().for_each(|circle| self.refuse_circle(&program, &owners, circle));
            self.prune();
        };
        let mut cycles = Vec::new();
        for &position in &reached {
            let entry = &self.entries[position];
            let Some(function) = &entry.made.function else { continue };
            let others = program.cycle(function.name).iter().filter_map(|member| owners.get(member));
            self.entangled.extend(others.filter(|other| **other != position));
            if !entry.is_reused {
                let admitted = entry
                    .made
                    .body
                    .generated
                    .iter()
                    .try_for_each(|made| first_call_into_cycle(&program, made).map(drop));
                cycles.push((position, admitted.and_then(|()| cycle_of(&self.environment, &program, function))));
            }
        }
        self.entangled.sort_unstable();
        self.entangled.dedup();
        drop(program);
        for (position, cycle) in cycles {
            let entry = &mut self.entries[position];
            match (cycle, entry.made.function.as_mut().map(Arc::make_mut)) {
                (Err(failure), _) => self.break_body(position, *failure),
                (Ok(None), Some(function)) => function.measure = None,
                (Ok(Some(cycle)), Some(function)) if function.may_diverge() => {
                    (function.measure, entry.endless_call) = (None, Some(cycle.call));
                }
                (Ok(Some(cycle)), Some(function))
                    if cycle.is_mutual
                        && function.measure.is_none()
                        && !(function.is_rust() && function.kind == FunctionKind::Code) =>
                {
                    function.measure = default_measure(&self.environment, function);
                }
                _ => {}
            }
        }
    }

    /// Gives the new entries and all that they name, at any remove. Any new circle lies among those.
    fn find_entangled(&mut self) -> Vec<usize> {
        let mut reached: IndexSet<usize, FxBuildHasher> =
            (0..self.entries.len()).filter(|entry| !self.entries[*entry].is_reused).collect();
        let (mut edges, mut next) = (Vec::new(), 0);
        while let Some(&entry) = reached.get_index(next) {
            let named = self.entries[entry].made.mentions().filter_map(|name| self.positions.get(&name));
            edges.extend(named.map(|other| (next, reached.insert_full(*other).0)));
            next += 1;
        }
        let circular = components(reached.len(), edges.into_iter()).into_iter().filter(|members| members.len() > 1);
        self.entangled = circular.flatten().map(|member| reached[member]).collect();
        reached.into_iter().collect()
    }

    /// These entries as a program, and the entry of each function. Imports cannot lead back here, but an invariant
    /// may reach a generic spec function of theirs that ranges over its own type.
    fn part(&mut self, entries: &[usize]) -> (Program, FxHashMap<Name, usize>) {
        let (environment, mut owners, mut functions) = (&self.environment, FxHashMap::default(), Table::default());
        for &entry in entries.iter().filter(|entry| self.entries[**entry].present) {
            for function in self.entries[entry].made.functions() {
                owners.insert(function.name, entry);
                functions.insert(function.name, function.clone());
            }
        }
        // What a call assumes of the impls that it hands over depends on its callee.
        let calls = functions
            .values()
            .flat_map(|function| function.expressions())
            .flat_map(Expr::descendants)
            .filter_map(Expr::as_call);
        let generic = calls
            .filter(|call| !call.evidence.is_empty())
            .filter_map(|call| environment.imported_function(call.callee));
        functions.extend(generic.map(|callee| (callee.name, callee.clone())).collect::<Vec<_>>());
        let mut asked: IndexSet<Name> =
            environment.own.data.values().flat_map(|data| data.invariants.clone()).collect();
        let (mut next, mut handed) = (0, IndexSet::<Name>::new());
        while let Some(&name) = asked.get_index(next) {
            if let Some(imported) = environment.imported_function(name).filter(|_| !owners.contains_key(&name)) {
                self.files_read.push(imported.spans[0].file);
                functions.insert(name, imported.clone());
            }
            let trees = functions.get(&name).into_iter().flat_map(|function| function.expressions());
            for call in trees.flat_map(Expr::descendants).filter_map(Expr::as_call) {
                asked.insert(call.callee);
                for (id, ..) in call.evidence.iter().flat_map(Evidence::impls) {
                    let ImplId::Declared(its) = id else { continue };
                    let methods = environment.implementation(its).methods.iter().map(|(_, own)| *own);
                    asked
                        .extend(methods.filter(|own| environment.get_signature(*own).is_some_and(|own| own.is_spec())));
                    handed.extend((its.module != environment.own.id).then_some(its));
                }
            }
            next += 1;
        }
        let (own, is_present) = (&environment.own, |name: Name| !environment.is_absent(name));
        let traits = own.traits.declared.values().filter(|each| is_present(each.name)).cloned().map(Arc::new);
        let impls = own.traits.impls.values().chain(handed.iter().map(|its| environment.implementation(*its)));
        let impls = impls.filter(|each| is_present(each.name)).cloned().map(Arc::new);
        (Program::new(functions.into_values(), own.data.values().cloned(), traits, impls), owners)
    }

    fn refuse_circle(&mut self, program: &Program, owners: &FxHashMap<Name, usize>, circle: &Circle) {
        let Some(&position) = owners.get(&circle.item) else { return self.refuse_invariant(program, circle) };
        let (made, function) = (&self.entries[position].made, program.function(circle.item));
        let is_in_body = match &made.function {
            Some(own) if own.name == function.name => circle.site.0 as usize >= made.contract.sites,
            _ => made.interface.generated.iter().all(|other| other.name != function.name),
        };
        match refuse(function, circle) {
            _ if !self.entries[position].present => {}
            Err(failure) if is_in_body && made.function.iter().any(|own| own.body.expr().is_some()) => {
                self.break_body(position, *failure)
            }
            Err(_) if is_in_body && self.entries[position].declared.has_errors && is_stale(made, function) => {}
            Err(failure) => self.remove(position, failure),
            Ok(()) => {}
        }
    }

    fn refuse_invariant(&mut self, program: &Program, Circle { item, path, .. }: &Circle) {
        match path.iter().find(|name| !program.function(**name).is_spec()) {
            Some(method) if program.function(*method).within().is_some() => self.refuse_type(
                *item,
                format!("the invariant of `{item}` calls `{method}`, whose proof depends on `{item}`"),
                "state the invariant with a `spec fn`, or keep the method off this type",
            ),
            _ => self.refuse_type(
                *item,
                format!("the invariant of `{item}` depends on which values satisfy an invariant"),
                "quantify over integers or a type without an invariant, and `match` instead of `unwrap`",
            ),
        }
    }
}

fn called(function: &Function) -> String {
    if function.name.is_function_value() { "this function value".into() } else { format!("`{}`", function.name) }
}

fn refuse(function: &Function, circle: &Circle) -> Outcome<()> {
    let (called, through) = (called(function), circle.path[0]);
    let (message, help) = match circle.kind {
        CircleKind::Invariant => return Ok(()),
        CircleKind::Evidence => (
            format!("this relies on `{through}`, which leads back to {called}"),
            "an `impl` cannot be handed to generic code before it is proved: call its methods directly here",
        ),
        CircleKind::Bound => (
            format!("a bound of {called} leads back to its own trait"),
            "write a function outside the trait, or move what the bound asks for into a trait of its own",
        ),
        CircleKind::Measure => (
            format!("the measure of {called} calls `{through}`, which leads back to it"),
            "state the measure with functions that end by themselves",
        ),
        CircleKind::Definition => (
            format!("{called} calls `{through}`, which is proved from {called}"),
            "let the spec function call itself instead of the method",
        ),
        CircleKind::Scheme => (
            format!("the closure of this `{through}` leads back to {called}"),
            "write the recursion with `match`, so that its end can be proved",
        ),
    };
    advise(Code::Contract, function.span(circle.site), message, help)
}

struct Cycle {
    /// The function's first call into its cycle.
    call: Site,
    is_mutual: bool,
}

fn first_call_into_cycle(program: &Program, function: &Function) -> Outcome<Option<Site>> {
    let members = program.cycle(function.name);
    if members.is_empty() {
        return Ok(None);
    }
    let (called, mut first) = (called(function), None);
    let is_passed = |on: Node| on.as_function().is_some_and(|name| members.contains(&name));
    if program.edges_of(function).iter().any(|each| each.need == Need::Closure && is_passed(each.on)) {
        let leads_back = |ty: &Type| ty.runner().is_some_and(|(runner, _)| members.contains(&runner));
        first = function.ties.passed.iter().find(|passed| leads_back(&passed.ty)).map(|passed| passed.call);
    }
    for expr in function.expressions().flat_map(Expr::descendants) {
        let ExprKind::Call(call) = &expr.kind else { continue };
        if members.binary_search(&call.callee).is_err() {
            continue;
        }
        let span = function.span(expr.site);

        if !are_regular(&call.type_args) {
            let message = format!("{called} recurses with ever larger type arguments");
            return advise(Code::Type, span, message, "pass the type parameters on unchanged");
        }
        first.get_or_insert(expr.site);
    }
    Ok(first)
}

fn cycle_of(environment: &Environment, program: &Program, function: &Function) -> Outcome<Option<Cycle>> {
    let (name, members) = (function.name, program.cycle(function.name));
    if members.is_empty() {
        return Ok(None);
    }
    let first = first_call_into_cycle(program, function)?;
    let must_state = function.spelling == Spelling::Thermite
        && matches!(function.kind, FunctionKind::Code | FunctionKind::Mathematical);
    if must_state && function.measure.is_none() && !function.may_diverge() {
        let guess = measurable(environment, function).and_then(|local| function.local(local).name);
        let help = format!(
            "add `dec {}` with a value that falls at each call, or add `diverge` to its effects",
            guess.map_or("…", |name| name.as_str())
        );
        let span = function.span(Function::NAME_SITE);
        return advise(Code::Contract, span, format!("`{name}` is recursive, but has no `dec`"), help);
    }
    Ok(first.map(|call| Cycle { call, is_mutual: members.len() > 1 }))
}

/// The first parameter that is an integer, a collection or recursive data.
fn measurable(environment: &Environment, function: &Function) -> Option<Local> {
    function.params.iter().map(|param| param.local).find(|local| {
        let ty = &function.local(*local).ty;
        ty.is_integer() || ty.element().is_some() || environment.holds_recursive_data(ty)
    })
}

fn default_measure(environment: &Environment, function: &mut Function) -> Option<Measure> {
    let local = measurable(environment, function)?;
    let mut part =
        Expr::new(ExprKind::Local(local), function.local(local).ty.clone(), function.add_site(Function::NAME_SITE));
    if let Some(prim) = measure_prim(environment, &part.ty) {
        part = Expr::new(ExprKind::Prim(prim, vec![part]), Type::Exact, function.add_site(Function::NAME_SITE));
    }
    Some(Measure { site: function.add_site(Function::NAME_SITE), parts: vec![part] })
}

/// Whether `function` has left the entry, or lost its body, since its circle was found.
fn is_stale(made: &super::entries::Made, function: &Arc<Function>) -> bool {
    made.functions().all(|own| !Arc::ptr_eq(own, function))
}
