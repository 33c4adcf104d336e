//! What a proved machine never does: the states that no run reaches, and the transitions that no run takes.
//! Running finds candidates; each is then put to the ladder as a claim about every run.

use serde::{Deserialize, Serialize};

use super::climb::rungs;
use super::{Context, Outcome};
use crate::eval::Value;
use crate::ir::{Body, Clause, Expr, ExprKind, Function, Machine, Site, Switch, Type};
use crate::search::{Explorer, Graph};

const FUEL: u64 = 400_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// Each with whether that is certain. If not, no run was found and no proof either.
    pub unused: Vec<(Unused, bool)>,
    /// The inputs of runs that exploring alone did not find.
    pub rare_runs: Vec<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unused {
    /// Indexes the machine's `switches`, and that one's positions.
    State(usize, usize),
    /// Indexes its `moves`.
    Move(usize),
}

/// With the reason if a solver failed, and none if it is cancelled.
pub fn survey(context: &Context, machine: &Machine) -> Option<(Survey, Option<String>)> {
    let (switches, is_cancelled) = (machine.switches(), || context.cancel.is_cancelled());
    let states = switches
        .iter()
        .enumerate()
        .flat_map(|(at, switch)| (0..switch.positions.len()).map(move |position| Unused::State(at, position)));
    let mut left: Vec<Unused> = states.chain((0..machine.moves.len()).map(Unused::Move)).collect();
    let mut seen = 0;
    let mut strike_off = |graph: &Graph| {
        for (_, index, to) in &graph.edges[std::mem::replace(&mut seen, graph.edges.len())..] {
            let state = graph.states.get_index(*to).expect("an edge ends at a state").0;
            left.retain(|unused| match *unused {
                Unused::State(at, position) => switches[at].position(state) != position,
                Unused::Move(unused) => unused != *index,
            });
        }
        left.is_empty()
    };
    let graph =
        Explorer::new(machine, context.options.trap_overflow, &is_cancelled).explore(&[], FUEL, &mut strike_off);
    strike_off(&graph);

    let (mut survey, mut disturbed) = (Survey::default(), None);
    // The claims lean on each other, so they stand only once all that are left are proved together.
    let mut doubted = Vec::new();
    while !graph.is_whole && !left.is_empty() {
        let (variant, sites) = claiming(machine, &switches, &left);
        let verdict = rungs(context, &variant, &[])?;
        let (before, mut sites) = (left.len(), sites.into_iter());
        left.retain(|unused| {
            let site = sites.next();
            let mut outcomes =
                verdict.goals.iter().filter(|goal| Some(goal.obligation.site) == site).map(|goal| &goal.outcome);
            if let Some(Outcome::Refuted(found)) =
                outcomes.clone().find(|outcome| matches!(outcome, Outcome::Refuted(_)))
            {
                survey.rare_runs.push(found.inputs().to_vec());
                return false;
            }
            let is_proved = outcomes.all(|outcome| matches!(outcome, Outcome::Proved(_)));
            doubted.extend((!is_proved).then_some(*unused));
            is_proved
        });
        disturbed = disturbed.or(verdict.disturbed);
        if left.len() == before {
            break;
        }
        // A run that is found ends the search for others, which deserve another try.
        if verdict.goals.iter().any(|goal| matches!(goal.outcome, Outcome::Refuted(_)))
            && left.len() + doubted.len() < before
        {
            left.append(&mut doubted);
        }
    }
    survey.unused = left
        .into_iter()
        .map(|unused| (unused, true))
        .chain(doubted.into_iter().map(|unused| (unused, false)))
        .collect();
    Some((survey, disturbed))
}

/// The machine with an invariant against each state and a false assertion before each move, and the site of each.
fn claiming(machine: &Machine, switches: &[Switch], claims: &[Unused]) -> (Function, Vec<Site>) {
    let mut variant = machine.function.clone();
    let sites: Vec<Site> = claims.iter().map(|_| variant.add_site(Function::NAME_SITE)).collect();
    let node = |kind, ty| Expr::new(kind, ty, Function::NAME_SITE);
    let held =
        variant.locals.iter().position(|local| local.ty == machine.wrapper()).expect("a machine holds its state");
    let held = variant.read(crate::ir::Local(held as u32));
    let is_at = |switch: &Switch, position: usize| {
        let part = [0].iter().chain(&switch.path).fold(held.clone(), |whole, &field| {
            let ty = machine.program.variants(&whole.ty).swap_remove(0).swap_remove(field as usize);
            node(ExprKind::Field { of: whole.into(), variant: 0, field }, ty)
        });
        match (&switch.ty, position) {
            (Type::Bool, 0) => node(ExprKind::Not(part.into()), Type::Bool),
            (Type::Bool, _) => part,
            _ => node(ExprKind::Is(part.into(), position as u32), Type::Bool),
        }
    };
    if let Body::Code(body) = &mut variant.body {
        body.rewrite(&mut |here| {
            for (claim, &site) in claims.iter().zip(&sites) {
                let clause = |expr| Clause { site, number: 1, part: None, inferred: false, expr };
                match (*claim, &mut here.kind) {
                    (Unused::State(at, position), ExprKind::Loop(looped)) => {
                        looped
                            .invariants
                            .push(clause(node(ExprKind::Not(is_at(&switches[at], position).into()), Type::Bool)));
                    }
                    (Unused::Move(index), _) if here.site == machine.moves[index].site => {
                        let clauses = vec![clause(node(ExprKind::Bool(false), Type::Bool))];
                        let never = node(ExprKind::Assert { clauses, by: None }, Type::unit());
                        *here = node(ExprKind::Block(vec![never, here.clone()]), here.ty.clone());
                    }
                    _ => {}
                }
            }
        });
    }
    (variant, sites)
}
