//! Facts about a loop's integers, fitted to all its states, and to those on each side of the tests that it makes.

use rustc_hash::FxHashSet;

use super::table::{Column, Table};
use super::{Reach, bounds, equalities, hull};
use crate::formula::summary::Path;
use crate::formula::{self, comparison, distinct, fingerprint, has_quantifier, implied, not};
use crate::guess::head::Head;
use crate::ir::{BinaryOp::*, Expr, ExprKind, Type};

const MOST_GUARDS: usize = 8;
const FEWEST_ROWS: usize = 3;

pub fn facts(head: &Head, reach: Reach) -> Vec<Expr> {
    let (counters, constants) = (head.counters(), head.constants());
    let mut numbers = head.numbers();
    // An accumulator is explained by the counters, not the other way round.
    numbers.sort_by_key(|number| !counters.iter().any(|counter| formula::same(counter, number)));
    let column =
        |formula: Expr| Some(Column { values: head.column(&formula)?, is_subject: head.moves(&formula), formula });
    let table = Table::new(numbers.into_iter().filter_map(column));

    let degree = match reach {
        Reach::Near if head.is_linear() => 1,
        Reach::Near => 2,
        Reach::Far => 4,
    };
    let mut found = fitted(&table, &constants, reach, degree);
    if reach == Reach::Far {
        found.extend(hull::inequalities(&table));
    }
    let tests = tests(head);
    found.extend(tests.iter().flat_map(relatives));
    let known: FxHashSet<u64> = found.iter().filter(|fact| head.allows(fact)).map(fingerprint).collect();
    let mut guards: Vec<Expr> = head.has_turned().into_iter().collect();
    if reach == Reach::Far {
        guards.extend(guards.first().map(not));
        let nameable =
            |turn: &Path| turn.guards.iter().filter(|guard| head.can_write(guard)).cloned().collect::<Vec<_>>();
        let ways = head.summary.turns.iter().map(nameable).filter(|way| way.len() > 1);
        guards.extend(ways.take(MOST_GUARDS).map(|way| formula::all_of(&way)));
        guards.extend(tests.iter().take(MOST_GUARDS).flat_map(|test| [test.clone(), not(test)]));
    }
    for guard in distinct(guards) {
        let Some(mask) = head.column(&guard).filter(|mask| mask.contains(&0)) else { continue };
        let part = table.only(&mask);
        if part.rows() < FEWEST_ROWS {
            continue;
        }
        let mut facts = fitted(&part, &constants, Reach::Near, 1);
        facts.extend(tests.iter().filter(|_| reach == Reach::Far).flat_map(|test| [test.clone(), not(test)]));
        let says_more = |fact: &Expr| {
            let mut subjects = table
                .columns
                .iter()
                .filter(|column| column.is_subject || reach == Reach::Far)
                .map(|column| &column.formula);
            let is_wider =
                subjects.any(|subject| formula::contains(fact, subject) && !formula::contains(&guard, subject));
            (is_wider || comparison(fact).is_none()) && !known.contains(&fingerprint(fact))
        };
        found.extend(facts.into_iter().filter(says_more).map(|fact| implied(std::slice::from_ref(&guard), &fact)));
    }
    found
}

fn fitted(table: &Table, constants: &[i128], reach: Reach, degree: usize) -> Vec<Expr> {
    [equalities::equations(table, degree), bounds::inequalities(table, constants, reach), bounds::congruences(table)]
        .concat()
}

/// The simple conditions that the loop tests, or that the code after it does, and its flags.
fn tests(head: &Head) -> Vec<Expr> {
    let wanted = head.summary.demands.iter().flat_map(|demand| demand.guards.iter().chain([&demand.claim]));
    let wholes = head.summary.tests.iter().chain(wanted).filter(|whole| !has_quantifier(whole));
    let is_simple = |node: &&Expr| comparison(node).is_some() || matches!(node.kind, ExprKind::Is(..));
    let mut tests: Vec<Expr> = head.variables().into_iter().filter(|variable| variable.ty == Type::Bool).collect();
    tests.extend(wholes.flat_map(Expr::descendants).filter(is_simple).cloned());
    distinct(tests.into_iter().filter(|test| head.can_write(test)))
}

/// What may hold all along of the two sides of a test.
fn relatives(test: &Expr) -> Vec<Expr> {
    let Some((_, left, right)) = comparison(test) else { return vec![test.clone(), not(test)] };
    vec![left.with(Le, right), left.with(Ge, right), left.with(Lt, right), left.with(Gt, right)]
}
