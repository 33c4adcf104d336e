//! The ladder's only way to `guess`. Nothing but plain formulas gets through, and the ladder proves each before it
//! uses it, so a fault in a guesser cannot make a proof.

use crate::guess::{self, routine};
use crate::ir::{BinaryOp, Clause, Expr, ExprKind, Function, FunctionKind, Loop, Program, Site, Type, print};
use crate::vc::{Lemma, LemmaUse};

/// It assumes nothing, changes nothing and never jumps.
fn is_formula(expr: &Expr) -> bool {
    is_formula_past(usize::MAX, expr)
}

/// A count leaves its variable changed, so that must be none of the first `locals`.
fn is_formula_past(locals: usize, expr: &Expr) -> bool {
    use ExprKind::*;
    expr.descendants().all(|node| match node.kind {
        Bool(_) | Int(_) | Local(_) | Not(_) | Binary(..) | Prim(..) | Is(..) | Field { .. } | If(..) => true,
        Text(_) | Old(_) | Negate(_) | Cast(..) | Construct(..) => true,
        Count { element, .. } => element.index() >= locals,
        Call(_) | Quantify { .. } => node.places().is_empty(),
        _ => false,
    })
}

/// `at_start` gives a name for the value that an expression has on entering the loop.
pub fn invariants(
    program: &Program,
    function: &Function,
    site: Site,
    looped: &Loop,
    at_start: &mut dyn FnMut(&Expr) -> Expr,
) -> Vec<Expr> {
    let at_start = &mut |value: &Expr| if is_formula(value) { at_start(value) } else { value.clone() };
    let scoped = looped.is_of_a_chain().then(|| Loop { scope: guess::chains::scope(looped), ..looped.clone() });
    let guesses = routine::invariants(program, function, site, scoped.as_ref().unwrap_or(looped), at_start);
    guesses.into_iter().filter(is_formula).collect()
}

/// For the loop of an iterator chain. `fresh` gives a new variable.
pub fn of_chain(
    program: &Program,
    function: &Function,
    looped: &Loop,
    fresh: &mut dyn FnMut(&Type) -> Expr,
) -> Vec<Expr> {
    let guesses = guess::chains::invariants(program, function, looped, fresh).into_iter();
    guesses.filter(|guess| is_formula_past(function.locals.len(), guess)).collect()
}

pub fn measures(function: &Function, site: Site) -> Vec<Expr> {
    routine::measures(function, site).into_iter().filter(is_formula).collect()
}

pub fn recursion_measures(function: &Function) -> Vec<Vec<Expr>> {
    routine::recursion_measures(function).into_iter().filter(|parts| parts.iter().all(is_formula)).collect()
}

/// In groups, of which the first that holds makes the others needless.
pub fn lemmas(program: &Program, spec: &Function) -> Vec<Vec<Lemma>> {
    let mut groups = guess::lemmas::about(program, spec);
    groups.iter_mut().for_each(|group| group.retain(|lemma| is_admissible(program, spec, lemma)));
    groups
}

fn is_admissible(program: &Program, spec: &Function, Lemma { statement, usage, .. }: &Lemma) -> bool {
    let has_no_steps = |body: &Expr| match &body.kind {
        ExprKind::Block(steps) => steps.is_empty(),
        other => matches!(other, ExprKind::Reveal(crate::ir::Hint::Reveal(_))),
    };
    let is_bare = statement.kind == FunctionKind::Lemma && statement.code().is_some_and(has_no_steps);
    let fits_usage = if let LemmaUse::Sum(at) = usage { states_a_sum(program, spec, statement, *at) } else { true };
    is_bare && fits_usage && statement.contract().all(is_formula) && program.get(statement.name).is_none()
}

/// The laws of sums are assumed on the strength of this one statement: an element at either end can be split off.
fn states_a_sum(program: &Program, spec: &Function, statement: &Function, at: usize) -> bool {
    let params: Vec<Expr> = spec.params.iter().map(|param| spec.read(param.local)).collect();
    let (whole, zero, len) = (&params[at], Expr::exact(0), params[at].length());
    let on = |part: Expr| spec.called_with([&params[..at], &[part], &params[at + 1..]].concat());
    let text = |expr: &Expr| print::expression(program, statement, expr);
    let is_just = |clauses: &[Clause], expr: Expr| matches!(clauses, [only] if text(&only.expr) == text(&expr));
    let splits_at = |cut: &Expr| {
        let sum = on(whole.slice(&zero, cut)).with(BinaryOp::Add, &on(whole.slice(cut, &len)));
        is_just(&statement.ensures, on(whole.clone()).with(BinaryOp::Eq, &sum))
    };
    is_just(&statement.requires, len.with(BinaryOp::Gt, &zero)) && [Expr::exact(1), len.plus(-1)].iter().any(splits_at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{ModuleSource, NoImports, check};
    use crate::ir::{Name, Type};

    #[test]
    fn a_guesser_can_neither_assume_nor_claim_a_sum_that_it_does_not_state() {
        let text = "spec fn f(s: &[u8]) -> u64 dec s.len() { if s.len() == 0 { 0 } else { s[0] + f(&s[1..]) } }";
        let mut sources = crate::diagnostic::Sources::new();
        let root = ModuleSource::new("a", sources.add("a.th", text));
        let program = check(&mut sources, &[root], &mut NoImports).program;
        let spec = program.function(Name { module: "a".into(), item: "f".into() });
        for mut lemma in guess::lemmas::about(&program, spec).into_iter().flatten() {
            assert!(is_admissible(&program, spec, &lemma));
            let usage = std::mem::replace(&mut lemma.usage, LemmaUse::Sum(0));
            assert_eq!(is_admissible(&program, spec, &lemma), usage == LemmaUse::Sum(0));
            let claim = &mut lemma.statement.ensures[0].expr;
            (*claim, lemma.usage) = (Expr::new(ExprKind::Assume(claim.clone().into()), Type::Bool, claim.site), usage);
            assert!(!is_admissible(&program, spec, &lemma));
        }
    }
}
