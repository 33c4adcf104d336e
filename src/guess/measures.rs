//! Guesses at what falls with each turn of a loop, kept if it fell in every turn that was seen.

use dashu_int::IBig;

use super::head::Head;
use super::routine;
use crate::eval::Value;
use crate::formula::{comparison, distinct, size, tidy};
use crate::ir::{BinaryOp::*, Expr, Function, Type};

const MOST_PARTS: usize = 16;

/// Each has one part, or two that are compared in order. The simplest come first.
pub fn measures(head: &Head) -> Vec<Vec<Expr>> {
    let numbers = head.numbers();
    let moving: Vec<&Expr> = numbers.iter().filter(|number| head.moves(number)).collect();
    let mut parts = Vec::new();
    for (_, left, right) in head.summary.tests.iter().flat_map(Expr::descendants).filter_map(comparison) {
        parts.extend([right.with(Sub, left), left.with(Sub, right)].into_iter().flat_map(|gap| [gap.plus(1), gap]));
    }
    let limits: Vec<Expr> =
        numbers.iter().cloned().chain(head.constants().into_iter().rev().take(2).map(Expr::exact)).collect();
    for variable in &moving {
        parts.push((*variable).clone());
        parts.extend(
            limits
                .iter()
                .flat_map(|limit| [limit.with(Sub, variable), variable.with(Sub, limit), variable.with(Add, limit)]),
        );
    }
    let flags = head.variables().into_iter().filter(|variable| variable.ty == Type::Bool);
    parts.extend(flags.flat_map(|flag| {
        [[0, 1], [1, 0]].map(|[then, otherwise]| flag.choose(&Expr::exact(then), &Expr::exact(otherwise)))
    }));
    let mut parts = distinct(parts.into_iter().map(tidy).filter(|part| head.moves(part) && head.can_write(part)));
    parts.sort_by_key(size);

    let steps: Vec<(Expr, Vec<[IBig; 2]>)> =
        parts.into_iter().filter_map(|part| steps(head, &part).map(|steps| (part, steps))).collect();
    let mut found: Vec<Vec<Expr>> =
        steps.iter().filter(|(_, steps)| steps.iter().all(has_fallen)).map(|(part, _)| vec![part.clone()]).collect();
    let never_rises = |steps: &[[IBig; 2]]| {
        steps.iter().all(|step| has_fallen(step) || step[0] == step[1]) && !steps.iter().all(has_fallen)
    };
    for (first, major) in steps.iter().filter(|(_, steps)| never_rises(steps)).take(MOST_PARTS) {
        let completes =
            |minor: &[[IBig; 2]]| major.iter().zip(minor).all(|(major, minor)| has_fallen(major) || has_fallen(minor));
        let seconds = steps.iter().filter(|(_, minor)| completes(minor) && !minor.iter().all(has_fallen)).take(2);
        found.extend(seconds.map(|(second, _)| vec![first.clone(), second.clone()]));
    }
    found
}

/// Its value before and after each turn that was seen.
fn steps(head: &Head, part: &Expr) -> Option<Vec<[IBig; 2]>> {
    let turns = head.states.iter().filter_map(|state| Some((state, state.next.as_ref()?)));
    let step = |(state, next): (&super::states::State, &Vec<Value>)| {
        let [before, after] = [&state.locals, next].map(|locals| head.value(part, locals, state)?.as_int().cloned());
        Some([before?, after?])
    };
    turns.map(step).collect()
}

pub fn falls(head: &Head, part: &Expr) -> bool {
    steps(head, part).is_none_or(|steps| steps.iter().all(has_fallen))
}

fn has_fallen([before, after]: &[IBig; 2]) -> bool {
    after < before && *before >= IBig::ZERO
}

/// For a recursive function: the routine ones, sums and pairs of parameters, and distances to `limits`.
pub fn of_recursion(function: &Function, limits: &[Expr]) -> Vec<Vec<Expr>> {
    let mut measures = routine::recursion_measures(function);
    let extents: Vec<Expr> = function.params.iter().filter_map(|param| function.read(param.local).extent()).collect();
    for (position, first) in extents.iter().enumerate() {
        for second in &extents[..position] {
            measures.extend([vec![second.with(Add, first)], vec![first.clone(), second.clone()]]);
        }
        measures.extend(limits.iter().map(|limit| vec![limit.with(Sub, first)]));
    }
    let shifted: Vec<Vec<Expr>> =
        measures.iter().filter(|parts| parts.len() == 1).map(|parts| vec![parts[0].plus(1)]).collect();
    measures.into_iter().chain(shifted).collect()
}
