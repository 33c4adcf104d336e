//! The rules for cycles of calls: every member has a measure or may diverge, and nothing is defined in a circle.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environment::Environment;
use super::failure::{Outcome, advise};
use super::items::{Checker, Entry};
use super::lower::measure_prim;
use super::types::{are_regular, is_generic};
use crate::diagnostic::Code;
use crate::ir::{
    DataType, Domain, Expr, ExprKind, Function, FunctionKind, Local, Measure, Name, Origin, Program, Site, Spelling,
    Type,
};

impl Checker<'_> {
    pub(super) fn check_recursion(&mut self) {
        let program = self.program();
        let cycles: Vec<_> = (self.entries.iter())
            .map(|entry| {
                let function = entry.function.as_ref()?;
                let mut values = entry.body.generated.iter().filter(|made| made.name.is_function_value());
                let admitted = values.try_for_each(|value| first_call_into_cycle(&program, value).map(drop));
                Some(admitted.and_then(|()| cycle_of(&self.environment, &program, function)))
            })
            .collect();
        drop(program);
        for (position, cycle) in cycles.into_iter().enumerate() {
            let entry = &mut self.entries[position];
            match (cycle, entry.function.as_mut().map(Arc::make_mut)) {
                (Some(Err(failure)), _) => self.break_body(position, *failure),
                (Some(Ok(None)), Some(function)) => function.measure = None,
                (Some(Ok(Some(cycle))), Some(function)) if function.may_diverge() => {
                    function.measure = None;
                    entry.body.divergence.get_or_insert(cycle.call);
                }
                (Some(Ok(Some(cycle))), Some(function)) if cycle.is_mutual && function.measure.is_none() => {
                    function.measure = default_measure(&self.environment, function);
                }
                _ => {}
            }
        }
    }

    /// "Every valid value" is defined by invariants, so an invariant that used it could define itself by its negation.
    pub(super) fn refuse_circular_invariants(&mut self) {
        let functions: FxHashMap<Name, &Arc<Function>> = (self.entries.iter())
            .flat_map(|entry| entry.function.iter().chain(&entry.interface.generated).chain(&entry.body.generated))
            .map(|function| (function.name, function))
            .collect();
        let environment = &self.environment;
        let has_invariant = |name| environment.data.get(&name).is_some_and(|data| !data.invariants.is_empty());
        let rests_on_invariants = |ty: &Type| is_generic(ty) || environment.find_data(ty, has_invariant).is_some();
        let asks_for_validity = |function: &Function| {
            function.expressions().flat_map(Expr::descendants).any(|expr| match &expr.kind {
                ExprKind::Quantify { variable, domain: Domain::Type, .. } => {
                    rests_on_invariants(&function.local(*variable).ty)
                }
                ExprKind::Conform(_) => rests_on_invariants(&expr.ty),
                _ => false,
            })
        };
        let mut circular = Vec::new();
        for data in environment.data.values() {
            let mut pending = data.invariants.clone();
            let mut seen = FxHashSet::default();
            while let Some(name) = pending.pop() {
                let Some(function) = functions.get(&name).filter(|_| seen.insert(name)) else { continue };
                if asks_for_validity(function) {
                    circular.push(data.name);
                    break;
                }
                pending.extend(function.expressions().flat_map(Expr::callees));
                pending.extend(function.ties.reliances.iter().filter(|each| !each.optional).map(|each| each.name));
            }
        }
        for name in circular {
            let message = format!("the invariant of `{name}` depends on which values satisfy an invariant");
            self.refuse_type(
                name,
                message,
                "quantify over integers or a type without an invariant, and `match` instead of `unwrap`",
            );
        }
    }

    /// An invariant brings in the contracts of the methods that it calls, so their proofs cannot meet that invariant.
    pub(super) fn refuse_invariants_of_own_methods(&mut self) {
        let has_method = |entry: &Entry| entry.origin == Origin::User && entry.member.is_some();
        if !self.entries.iter().any(has_method) {
            return;
        }
        let program = self.program();
        let circle = |data: &Arc<DataType>| {
            let called = program.closure(data.invariants.clone(), |function| program.reached_by(function));
            let leads_back = |method: &Name| {
                let needed = program.closure([*method], |function| program.dependencies(function));
                data.invariants.iter().any(|invariant| needed.contains(invariant))
            };
            let mut methods = called.into_iter().filter(|name| !program.function(*name).is_spec());
            methods.find(leads_back).map(|method| (data.name, method))
        };
        let circular: Vec<(Name, Name)> = program.types().filter_map(circle).collect();
        for (name, method) in &circular {
            let message = format!("the invariant of `{name}` calls `{method}`, whose proof depends on `{name}`");
            self.refuse_type(*name, message, "state the invariant with a `spec fn`, or keep the method off this type");
        }
        if !circular.is_empty() {
            self.prune();
        }
    }
}

struct Cycle {
    /// The function's first call into its cycle.
    call: Site,
    is_mutual: bool,
}

/// Refuses each way into a cycle that no measure could be checked on.
fn first_call_into_cycle(program: &Program, function: &Function) -> Outcome<Option<Site>> {
    let (name, members) = (function.name, program.cycle(function.name));
    if members.is_empty() {
        return Ok(None);
    }
    let called = if name.is_function_value() { "this function value".into() } else { format!("`{name}`") };
    if let Some(reliance) = function
        .ties
        .reliances
        .iter()
        .find(|reliance| members.contains(&reliance.name) && !reliance.name.is_function_value())
    {
        let message = format!("this relies on `{}`, which leads back to {called}", reliance.name);
        let help = "an `impl` cannot be handed to generic code before it is proved: call its methods directly here";
        return advise(Code::Contract, function.span(reliance.site), message, help);
    }
    // What is inferred of a spec function assumes the contracts that it reaches, and serves in their proofs.
    if function.is_spec()
        && let Some(method) = members.iter().find(|member| program.function(**member).ties.implements.is_some())
    {
        let message = format!("`{name}` calls `{method}`, which is proved from `{name}`");
        let help = "let the spec function call itself instead of the method";
        return advise(Code::Contract, function.span(Function::NAME_SITE), message, help);
    }
    // A function value that leads back here is called by whatever it is passed to.
    let mut first =
        function.ties.reliances.iter().find(|reliance| members.contains(&reliance.name)).map(|reliance| reliance.site);
    for expr in function.expressions().flat_map(Expr::descendants) {
        let ExprKind::Call(call) = &expr.kind else { continue };
        if members.binary_search(&call.callee).is_err() {
            continue;
        }
        let span = function.span(expr.site);
        if program.function(call.callee).origin == Origin::Generated {
            let message = format!("the closure of this `{}` leads back to {called}", call.callee);
            return advise(
                Code::Contract,
                span,
                message,
                "write the recursion with `match`, so that its end can be proved",
            );
        }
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
