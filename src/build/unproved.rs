//! Which functions a build may take for proved, and which clauses no run can settle.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Order, reachable};
use crate::diagnostic::Span;
use crate::eval;
use crate::ir::{Body, Expr, ExprKind, Function, FunctionKind, Name, Origin, Program};

/// Of the functions that the entries reach, those that are L3 and rest on nothing that is not. `is_l3` is asked of
/// the user's own. A boundary that only code can call lowers nothing, since each of its results is checked.
pub fn proved(program: &Program, entries: &[Name], is_l3: impl Fn(Name) -> bool) -> FxHashSet<Name> {
    let reached: Vec<&Function> =
        reachable(program, entries).into_iter().map(|name| &**program.function(name)).collect();
    let mut dependents = FxHashMap::<Name, Vec<Name>>::default();
    for function in &reached {
        program
            .dependencies(function)
            .into_iter()
            .for_each(|used| dependents.entry(used).or_default().push(function.name));
    }
    let is_unproved = |function: &&&Function| match function.body {
        _ if function.origin != Origin::User => false,
        Body::Code(_) => !function.name.is_function_value() && !is_l3(function.name),
        Body::Slag(..) | Body::Broken => true,
        Body::Boundary { .. } => function.kind != FunctionKind::Code,
        Body::Abstract => false,
    };
    let mut pending: Vec<Name> = reached.iter().filter(is_unproved).map(|function| function.name).collect();
    let mut proved: FxHashSet<Name> = reached.iter().map(|function| function.name).collect();
    while let Some(name) = pending.pop() {
        if proved.remove(&name) {
            pending.extend(dependents.get(&name).into_iter().flatten());
            // A function value is proved only as a part of the function that makes it, and a generic function only
            // given the impls and the function values that its caller hands it.
            let body = program.function(name).body.expr().into_iter();
            pending.extend(body.clone().flat_map(Expr::descendants).filter_map(|node| Some(node.ty.runner()?.0)));
            let callees = body.flat_map(Expr::callees).map(|callee| program.function(callee));
            let generic = callees.filter(|each| each.origin == Origin::User && !each.type_params.is_empty());
            pending.extend(generic.filter(|each| each.code().is_some() && !each.is_spec()).map(|each| each.name));
        }
    }
    proved.retain(|name| matches!(program.function(*name).body, Body::Code(_)));
    proved
}

/// Whether a run can try only some of the values of a quantifier in `root`, or in what it calls.
fn is_sampled(program: &Program, function: &Function, root: &Expr) -> bool {
    let has_one = |function: &Function, root: &Expr| {
        root.descendants().any(|node| match &node.kind {
            ExprKind::Quantify { variable, body, .. } if node.searched_variable().is_some() => {
                !eval::is_decidable(program, &function.local(*variable).ty, *variable, body)
            }
            _ => false,
        })
    };
    let mut called = reachable(program, &Vec::from_iter(root.callees())).into_iter().map(|name| program.function(name));
    // Which impl a method runs is not followed here, so any such quantifier behind one counts.
    let has_evidence = root.descendants().filter_map(Expr::as_call).any(|call| !call.evidence.is_empty());
    has_evidence && program.is_only_sampled(root)
        || has_one(function, root)
        || called.any(|callee| callee.expressions().any(|root| has_one(callee, root)))
}

/// Of a function's `req` and its parameters' invariants, or else of its `ens` and its results' invariants, those that
/// a run can only sample.
fn sampled_clauses(program: &Program, function: &Function, at_entry: bool) -> Vec<Span> {
    let (clauses, locals) = match at_entry {
        true => (&function.requires, Vec::from_iter(function.params.iter().map(|param| param.local))),
        false => (&function.ensures, Vec::from_iter(function.outputs())),
    };
    let clauses = clauses.iter().filter(|clause| is_sampled(program, function, &clause.expr));
    let invariants = locals.into_iter().flat_map(|local| program.invariants_within(&function.local(local).ty));
    let invariants = invariants.map(|name| program.function(name));
    let invariants = invariants.filter(|each| each.expressions().any(|root| is_sampled(program, each, root)));
    clauses
        .map(|clause| function.span(clause.site))
        .chain(invariants.map(|each| each.span(Function::NAME_SITE)))
        .collect()
}

/// A clause that an entry's arguments must meet, and of which no run can tell whether they do.
pub fn undecidable_guard(program: &Program, entries: &[Name]) -> Option<(Name, Span)> {
    entries.iter().find_map(|name| Some((*name, *sampled_clauses(program, program.function(*name), true).first()?)))
}

/// The promises of unproved code that a run can only sample.
pub fn partly_checked(program: &Program, order: &Order) -> Vec<Span> {
    let unproved = reachable(program, order.entries).into_iter().filter(|name| !order.proved.contains(name));
    let unproved = unproved.map(|name| program.function(name));
    let code = unproved.filter(|function| function.origin == Origin::User && function.kind == FunctionKind::Code);
    code.flat_map(|function| sampled_clauses(program, function, false))
        .collect::<IndexSet<Span>>()
        .into_iter()
        .collect()
}
