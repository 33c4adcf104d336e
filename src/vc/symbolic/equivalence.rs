//! Proves that a mutant behaves as the original does, by running the two in lockstep on the same unknowns:
//! they enter each loop alike, go round it together and alike, and return the same. A second goal says that they
//! make the same calls with effects, in the same order.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::state::{Entry, State};
use super::{Checks, Executor, fresh_inputs};
use crate::ir::{Ending, ExprKind, Function, GoalKind, Instance, Local, Obligation, Site};
use crate::vc::term::{Sort, Symbol, Term};
use crate::vc::theory::Theory;
use crate::vc::{Goal, Goals};

/// A point at which the two runs are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Point {
    Enters(u16),
    Repeats(u16),
    Returns,
}

struct Arrival {
    point: Point,
    state: State,
    /// The last is the history.
    values: Vec<Term>,
}

#[derive(Default)]
pub struct Lockstep {
    /// For each loop, what the original may change in it, with the values at its head.
    heads: BTreeMap<u16, Vec<(Local, Term)>>,
    /// Equal calls give equal outputs. One with effects is told apart by its site.
    outputs: FxHashMap<(Instance, Option<Site>, usize), Symbol>,
    /// For each callee with effects: the history after a call, from the history before it and the arguments.
    histories: FxHashMap<Instance, Symbol>,
    /// Past the locals of both functions: a number that stands for all the calls with effects so far.
    history: u32,
    arrivals: Vec<Arrival>,
    is_mutant: bool,
    /// The mutant changes in a loop what the original does not.
    has_strayed: bool,
}

pub fn equivalence(mut theory: Theory, mutant: &Function) -> Option<Goals> {
    // The mutant is run without the ghost statements that its ghost values may come from.
    let original = Some(theory.subject).filter(|original| !original.makes_ghosts())?;
    let history = original.locals.len().max(mutant.locals.len()) as u32;
    let inputs = fresh_inputs(&mut theory, original);
    let mut lockstep = run(&mut theory, original, &inputs, Lockstep { history, ..Lockstep::default() });
    let expected = std::mem::take(&mut lockstep.arrivals);
    let lockstep = run(&mut theory, &without_annotations(mutant), &inputs, Lockstep { is_mutant: true, ..lockstep });

    let (mut outputs, mut effects) = (Vec::new(), Vec::new());
    for (first, second) in expected.iter().flat_map(|first| lockstep.arrivals.iter().map(move |second| (first, second)))
    {
        let mut alike: Vec<Term> = if first.point == second.point {
            first.values.iter().zip(&second.values).map(|(a, b)| theory.same(*a, *b)).collect()
        } else if matches!((first.point, second.point), (Point::Enters(_), _) | (_, Point::Enters(_))) {
            continue;
        } else {
            vec![theory.terms.bool(false); 2]
        };
        let mut both = first.state.clone();
        both.trail.extend(second.state.trail.iter().filter(|entry| !first.state.trail.contains(entry)).cloned());
        effects.extend(alike.pop().map(|claim| both.case(claim)));
        outputs.push(both.case(theory.terms.and(&alike)));
    }
    let goal = |kind, cases| Goal { obligation: Obligation { kind, site: Function::NAME_SITE }, cases };
    (!lockstep.has_strayed).then_some(Goals {
        terms: theory.terms,
        goals: vec![goal(GoalKind::Postcondition, outputs), goal(GoalKind::EffectState, effects)],
        exits: Vec::new(),
        guesses: Default::default(),
    })
}

/// The original's invariants and assertions need not hold of a mutant.
fn without_annotations(mutant: &Function) -> Function {
    let mut bare = mutant.clone();
    bare.rewrite_code(|node| match &mut node.kind {
        ExprKind::Loop(looped) => {
            looped.invariants.clear();
            if let Ending::Measure(_) | Ending::Unstated = looped.ending {
                looped.ending = Ending::Diverges;
            }
        }
        ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) => node.kind = ExprKind::Block(Vec::new()),
        _ => {}
    });
    bare
}

fn run(theory: &mut Theory, function: &Function, inputs: &[Term], lockstep: Lockstep) -> Lockstep {
    let (history, empty) = (Local(lockstep.history), theory.terms.int(0));
    let mut executor = Executor::new(theory, function, &function.generic_instance(), inputs);
    executor.state.locals.resize(history.index(), None);
    executor.state.locals.push(Some(empty));
    (executor.checks, executor.lockstep) = (Checks::Assumed, Some(lockstep));
    executor.enter();
    let returns = function.code().map(|body| executor.run_body(body)).unwrap_or_default();
    if let Some(result) = executor.join(returns) {
        let changed = function.params.iter().filter(|param| param.passing.is_mutable());
        let values =
            changed.map(|param| executor.state.get(param.local)).chain([result, executor.state.get(history)]).collect();
        executor.arrive(Point::Returns, executor.state.clone(), values);
    }
    executor.lockstep.unwrap_or_default()
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    fn arrive(&mut self, point: Point, state: State, values: Vec<Term>) {
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.arrivals.push(Arrival { point, state, values });
        }
    }

    /// Called at a loop's head, with the state before it and the variables that were forgotten.
    pub(super) fn note_head(&mut self, number: u16, entry: State, mut changed: Vec<Local>) {
        let Some(lockstep) = self.lockstep.as_mut().filter(|_| !self.in_spec) else { return };
        changed.retain(|local| !self.frame.function.local(*local).ghost);
        changed.push(Local(lockstep.history));
        if !lockstep.is_mutant {
            self.state.set(Local(lockstep.history), self.theory.terms.fresh(Sort::Int));
            lockstep.heads.insert(number, changed.iter().map(|local| (*local, self.state.get(*local))).collect());
        }
        let head = lockstep.heads.get(&number).cloned().unwrap_or_default();
        let is_bound = head.iter().all(|(local, _)| entry.locals[local.index()].is_some());
        if !is_bound || !changed.iter().all(|local| head.iter().any(|(known, _)| known == local)) {
            lockstep.has_strayed = true;
            return;
        }
        if lockstep.is_mutant {
            self.state = entry.clone();
            head.iter().for_each(|(local, value)| self.state.set(*local, *value));
        }
        let values = head.iter().map(|(local, _)| entry.get(*local)).collect();
        self.arrive(Point::Enters(number), entry, values);
    }

    pub(super) fn note_repeats(&mut self, number: u16, repeats: Vec<State>) {
        let in_step = self.lockstep.as_ref().filter(|lockstep| !lockstep.has_strayed && !self.in_spec);
        let Some(head) = in_step.map(|lockstep| lockstep.heads.get(&number).cloned().unwrap_or_default()) else {
            return;
        };
        if self.join_states(repeats).is_some() {
            let values = head.iter().map(|(local, _)| self.state.get(*local)).collect();
            self.arrive(Point::Repeats(number), self.state.clone(), values);
        }
    }

    /// In lockstep, ties a call's outputs to its arguments. One with effects has a `site`, and joins the history.
    pub(super) fn repeat_call(&mut self, instance: &Instance, site: Option<Site>, args: &[Term], outputs: &[Term]) {
        let Some(lockstep) = &mut self.lockstep else { return };
        let terms = &mut self.theory.terms;
        if let Some(Some(history)) = self.state.locals.get_mut(lockstep.history as usize).filter(|_| site.is_some()) {
            let given = [&[*history], args].concat();
            let declare = || terms.declare(given.iter().map(|part| terms.sort(*part)).collect(), Sort::Int);
            let symbol = *lockstep.histories.entry(instance.clone()).or_insert_with(declare);
            *history = terms.apply(symbol, &given);
        }
        for (position, output) in
            outputs.iter().enumerate().filter(|(position, output)| args.get(*position) != Some(output))
        {
            let symbol = *lockstep.outputs.entry((instance.clone(), site, position)).or_insert_with(|| {
                terms.declare(args.iter().map(|arg| terms.sort(*arg)).collect(), terms.sort(*output))
            });
            let determined = terms.apply(symbol, args);
            self.state.trail.push(Entry::Fact(terms.eq(*output, determined)));
        }
    }
}
