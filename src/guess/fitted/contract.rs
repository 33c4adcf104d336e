//! Invariants from what the code after a loop asks for, said of the part that is done: a bound becomes the counter,
//! a sequence becomes its prefix, and a spec function is applied to the loop's variables.

use crate::formula::{self, distinct, implied, not, quantified, replaced, rewritten, same, size, with_one_changed};
use crate::guess::head::Head;
use crate::ir::{BinaryOp::*, Domain, Expr, ExprKind, Prim, Quantifier, Type};

const MOST_DEMANDS: usize = 24;
const LARGEST_DEMAND: usize = 120;

pub fn generalised(head: &Head) -> Vec<Expr> {
    let counters = head.counters();
    let mut found = Vec::new();
    let demands = demands(head);
    for demand in &demands {
        found.push(demand.clone());
        for counter in &counters {
            let progress = [counter.clone(), counter.plus(1), counter.plus(-1)];
            let variants = [
                with_bound_replaced(head, demand, &progress),
                with_range_cut(demand, &progress[..2]),
                with_sequence_cut(head, demand, counter),
            ]
            .concat();
            found.extend(variants);
        }
    }
    let terms = found.iter().flat_map(Expr::descendants).filter(|node| is_spec_term(node) && head.can_write(node));
    let (moving, steady): (Vec<Expr>, Vec<Expr>) =
        distinct(terms.cloned()).into_iter().partition(|term| head.moves(term));
    found.extend(accumulations(head, moving, &steady));
    found
}

/// Each claim alone and under the branches that lead to it, as written and with its spec functions spelt out.
pub fn demands(head: &Head) -> Vec<Expr> {
    let mut demands = Vec::new();
    for demand in &head.summary.demands {
        let guards: Vec<Expr> = demand.guards.iter().filter(|guard| head.can_write(guard)).cloned().collect();
        for claim in [vec![demand.claim.clone()], formula::conjuncts(&head.reader.unfolded(&demand.claim))].concat() {
            demands.extend([implied(&guards, &claim), claim.clone()]);
            if let ExprKind::Binary(Implies | Or, _, last) = &claim.kind {
                demands.push(Expr::clone(last));
            }
        }
    }
    let demands = demands.into_iter().map(|demand| head.abbreviated(&formula::tidy(demand)));
    let demands = demands.filter(|demand| size(demand) <= LARGEST_DEMAND && head.can_write(demand));
    distinct(demands).into_iter().take(MOST_DEMANDS).collect()
}

/// A steady integer that the counter may be on its way to, replaced everywhere and in each one place.
fn with_bound_replaced(head: &Head, demand: &Expr, progress: &[Expr]) -> Vec<Expr> {
    let is_tested = |part: &Expr| head.summary.tests.iter().take(1).any(|test| formula::contains(test, part));
    let is_bound = |part: &Expr| {
        let is_name = matches!(
            part.kind,
            ExprKind::Local(_) | ExprKind::Old(_) | ExprKind::Field { .. } | ExprKind::Prim(Prim::Len, _)
        );
        part.ty.is_integer() && (is_name || is_tested(part)) && !head.moves(part) && head.can_write(part)
    };
    let bounds = distinct(demand.descendants().filter(|part| is_bound(part)).cloned());
    let mut found: Vec<Expr> =
        bounds.iter().flat_map(|bound| progress.iter().map(|done| replaced(demand, bound, done))).collect();
    found.extend(with_one_changed(demand, &|part| if is_bound(part) { progress[..1].to_vec() } else { Vec::new() }));
    // A loop that counts down has done what lies between its counter and its start.
    if let Some(start) = head.start(&progress[0]) {
        let done = [start.with(Sub, &progress[0]), progress[0].with(Sub, &start)];
        found.extend(bounds.iter().flat_map(|bound| done.iter().map(|done| replaced(demand, bound, done))));
    }
    found
}

fn with_range_cut(demand: &Expr, cuts: &[Expr]) -> Vec<Expr> {
    with_one_changed(demand, &|part| {
        let ExprKind::Quantify { quantifier, variable, domain: Domain::Range(lo, hi), body } = &part.kind else {
            return Vec::new();
        };
        let variable = formula::node(ExprKind::Local(*variable), Type::Exact);
        let ranges = cuts.iter().flat_map(|cut| [(&**lo, cut), (cut, &**hi)]);
        ranges.map(|(lo, hi)| quantified(*quantifier, &variable, lo, hi, body)).collect()
    })
}

/// An outer loop's claim about the places before its own, with this loop's part of the place that it has come to.
pub fn partway(head: &Head, outer: &Expr) -> Vec<Expr> {
    let cuts = head.counters();
    with_one_changed(outer, &|part| {
        let ExprKind::Quantify { quantifier, variable, domain: Domain::Range(_, hi), body } = &part.kind else {
            return Vec::new();
        };
        if hi.as_local().is_none() || head.moves(hi) || !head.can_write(part) {
            return Vec::new();
        }
        let next = replaced(body, &formula::node(ExprKind::Local(*variable), Type::Exact), hi);
        let join = if *quantifier == Quantifier::Forall { And } else { Or };
        with_range_cut(&next, &cuts).iter().map(|begun| part.with(join, begun)).collect()
    })
}

fn is_spec_term(part: &Expr) -> bool {
    matches!(part.kind, ExprKind::Call(_) | ExprKind::Count { .. })
}

/// A sequence that is used whole, cut at the counter.
fn with_sequence_cut(head: &Head, demand: &Expr, counter: &Expr) -> Vec<Expr> {
    let mut wholes: Vec<Expr> = Vec::new();
    for part in demand.descendants() {
        if is_spec_term(part)
            || matches!(part.kind, ExprKind::Prim(Prim::Contains | Prim::Permutation, _) | ExprKind::Binary(Eq, ..))
        {
            part.each_child(&mut |child| {
                wholes.extend((child.ty.element().is_some() && head.can_write(child)).then(|| child.clone()))
            });
        }
    }
    let wholes = distinct(wholes);
    let cuts: [&dyn Fn(&Expr) -> Expr; 2] =
        [&|whole| whole.slice(&Expr::exact(0), counter), &|whole| whole.slice(counter, &whole.length())];
    let mut found = Vec::new();
    for cut in cuts {
        let cut_each = |chosen: &[Expr]| {
            rewritten(demand, &mut |part| match &part.kind {
                ExprKind::Prim(Prim::Index | Prim::Slice, _) => Some(part.clone()),
                _ => chosen.iter().any(|whole| same(whole, part)).then(|| cut(part)),
            })
        };
        found.extend(wholes.chunks(1).chain([&wholes[..]]).map(cut_each));
    }
    found
}

/// That a variable holds a spec function's value so far, or that with what is left it makes up the whole.
fn accumulations(head: &Head, mut partial: Vec<Expr>, wholes: &[Expr]) -> Vec<Expr> {
    let variables: Vec<Expr> = head.variables().into_iter().filter(|variable| head.moves(variable)).collect();
    let starts: Vec<(Expr, &Expr)> =
        variables.iter().filter_map(|variable| Some((head.start(variable)?, variable))).collect();
    for whole in wholes {
        let moved = |part: &Expr| {
            starts
                .iter()
                .filter(|(start, _)| start.as_int().is_none() && same(start, part))
                .map(|(_, now)| (*now).clone())
                .collect::<Vec<_>>()
        };
        partial.extend(with_one_changed(whole, &moved));
        partial.push(rewritten(whole, &mut |part| moved(part).pop()));
        if let ExprKind::Call(call) = &whole.kind {
            for constant in call.values().filter(|value| value.as_int().is_some()) {
                let begun = starts.iter().filter(|(start, _)| same(start, constant));
                partial.extend(begun.map(|(_, now)| {
                    rewritten(whole, &mut |part| {
                        if same(part, constant) { Some((*now).clone()) } else { moved(part).pop() }
                    })
                }));
            }
        }
    }
    let mut found = Vec::new();
    for part in distinct(partial).iter().filter(|part| head.moves(part)) {
        let is_alike = |other: &&Expr| other.ty == part.ty || (other.ty.is_integer() && part.ty.is_integer());
        found.extend(variables.iter().filter(is_alike).map(|variable| variable.with(Eq, part)));
        found.extend((part.ty == Type::Bool).then(|| [part.clone(), not(part)]).into_iter().flatten());
        for whole in wholes.iter().filter(is_alike) {
            found.push(part.with(Eq, whole));
            for variable in variables.iter().filter(|variable| variable.ty.is_integer() && part.ty.is_integer()) {
                found.extend([Add, Mul].map(|op| variable.with(op, part).with(Eq, whole)));
            }
        }
    }
    found
}
