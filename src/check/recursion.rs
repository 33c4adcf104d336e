//! The rules for cycles of calls: every member has a measure or may diverge, and nothing is defined in a circle.

use std::sync::Arc;

use super::environment::Environment;
use super::failure::{Outcome, advise};
use super::items::Checker;
use super::lower::measure_prim;
use super::types::are_regular;
use crate::diagnostic::Code;
use crate::ir::{
    Circle, CircleKind, Expr, ExprKind, Function, FunctionKind, Local, Measure, Need, Node, Program, Site, Spelling,
    Type,
};

impl Checker<'_> {
    pub(super) fn check_recursion(&mut self) {
        let mut program = self.program();
        let mut circles = program.circles();
        if circles.iter().any(|circle| circle.kind == CircleKind::Invariant) {
            circles
                .iter()
                .filter(|it| it.kind == CircleKind::Invariant)
                .for_each(|it| self.refuse_invariant(&program, it));
            self.prune();
            program = self.program();
            circles = program.circles();
        }
        let cycles: Vec<_> = (self.entries.iter())
            .map(|entry| {
                let function = entry.function.as_ref()?;
                let made = entry.interface.generated.iter().chain(&entry.body.generated);
                let admitted = made.chain([function]).try_for_each(|own| {
                    circles
                        .iter()
                        .filter(|circle| circle.item == own.name)
                        .try_for_each(|circle| refuse(own, circle))?;
                    first_call_into_cycle(&program, own).map(drop)
                });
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
