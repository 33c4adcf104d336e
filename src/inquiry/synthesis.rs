//! The search for a hole's code: enumerate small expressions, discard those that a run breaks, and have the rest
//! proved. An input that refutes one joins the samples. Effort is counted, so the answer never depends on load.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::{precede, probe};
use crate::eval::{Inconclusive, Outcome, Runner, Settings, Value};
use crate::guess::code::branching::{Cases, Set};
use crate::guess::code::grammar::Grammar;
use crate::guess::code::terms::{Bank, Term, Values};
use crate::ir::{BinaryOp, Body, Expr, ExprKind, Function, Local, Param, Passing, Place, Program, Site, Type, print};
use crate::report::wording::Wording;
use crate::search::{self, Generator};

const FIRST_SAMPLES: usize = 12;
const INPUTS_TRIED: usize = 400;
/// States that no run need reach. They tell apart terms that differ only on a later turn, or in a rare case.
const IMAGINED_STATES: usize = 8;
const MAX_SIZE: usize = 11;
const MAX_PROOFS: u32 = 48;
const RUN_FUEL: u64 = 20_000;
/// In terms made.
const WORK_PER_SECOND: f64 = 250_000.0;
const FUEL_PER_WORK: u64 = 20;

/// What the ladder says of the function with some code in the hole.
pub enum Judgement {
    Closes,
    /// With the inputs, and the hints that replay its boundaries.
    Refuted(Vec<Value>, Vec<(Site, Value)>),
    Unproved,
    /// The checker does not take it.
    Refused,
}

#[derive(Default)]
pub struct NotFound {
    pub tried: u64,
    /// The first code that no run broke, though it was not proved.
    pub nearest: Option<String>,
    /// Runs went on to another hole.
    pub is_blocked: bool,
}

struct Sample {
    inputs: Vec<Value>,
    hints: Vec<(Site, Value)>,
    /// When the run first reaches the hole.
    locals: Vec<Value>,
}

/// A sample, the variable that is assigned if any, and the value.
type Trial = (usize, Option<Local>, Value);

enum Stop {
    Found(String),
    NewSample,
    Spent,
}

pub struct Synthesizer<'a> {
    program: &'a Program,
    function: &'a Function,
    hole: &'a Expr,
    judge: &'a mut dyn FnMut(&str) -> Judgement,
    cancel: &'a dyn Fn() -> bool,
    trap_overflow: bool,
    /// The function with the candidate in the hole.
    variant: Function,
    samples: Vec<Sample>,
    /// Whether a sample's run passes with a value in a variable or the hole. None if a run can reach the hole twice.
    passes: Option<FxHashMap<Trial, bool>>,
    judged: FxHashSet<String>,
    work_left: u64,
    outcome: NotFound,
}

impl<'a> Synthesizer<'a> {
    /// `budget` is in seconds. A hole that gives no value is filled with one assignment.
    pub fn search(
        wording: Wording<'a>,
        hole: &'a Expr,
        (budget, trap_overflow): (f64, bool),
        cancel: &'a dyn Fn() -> bool,
        judge: &'a mut dyn FnMut(&str) -> Judgement,
    ) -> Result<String, NotFound> {
        let Wording { program, function, .. } = wording;
        let ExprKind::Hole { scope, .. } = &hole.kind else { return Err(NotFound::default()) };
        let repeats = !program.cycle(function.name).is_empty()
            || function.loops().any(|(node, _)| node.descendants().any(|inner| inner.site == hole.site));
        let mut synthesizer = Synthesizer {
            variant: function.clone(),
            samples: Vec::new(),
            passes: (!repeats).then(FxHashMap::default),
            judged: FxHashSet::default(),
            work_left: (budget * WORK_PER_SECOND) as u64,
            outcome: NotFound::default(),
            program,
            function,
            hole,
            judge,
            cancel,
            trap_overflow,
        };
        let targets = synthesizer.targets();
        let wanted: Vec<Type> = targets.iter().map(|(_, ty)| ty.clone()).collect();
        let grammar = Grammar::new(program, function, scope, &wanted);
        synthesizer.gather_samples();
        // Behind another hole, anything would prove.
        if synthesizer.samples.is_empty() && synthesizer.outcome.is_blocked {
            return Err(synthesizer.outcome);
        }
        let imagined = synthesizer.imagined_states(scope);
        loop {
            match synthesizer.round(&grammar, &targets, &imagined) {
                Break(Stop::Found(code)) => return Ok(code),
                Break(Stop::NewSample) => {}
                Break(Stop::Spent) | Continue(()) => break,
            }
        }
        let is_blocked = synthesizer.outcome.is_blocked;
        let is_result = |side: &Expr| side.as_local() == Some(function.result);
        let stated = function.ensures.iter().filter_map(|clause| match &clause.expr.kind {
            ExprKind::Binary(BinaryOp::Eq, left, right) if is_result(left) => Some(wording.source(right.site)),
            ExprKind::Binary(BinaryOp::Eq, left, right) if is_result(right) => Some(wording.source(left.site)),
            _ => None,
        });
        // Too large to enumerate, the contract's own formula may still be the code.
        let mut stated = stated.filter(|_| !cancel() && !is_blocked);
        stated.find(|code| matches!((synthesizer.judge)(code), Judgement::Closes)).ok_or(synthesizer.outcome)
    }

    /// What the code may give a value to: the hole itself, or else each variable that can be assigned.
    fn targets(&self) -> Vec<(Option<Local>, Type)> {
        if !self.hole.ty.is_unit() {
            return vec![(None, self.hole.ty.clone())];
        }
        let target = |place: &Place| (Some(place.root), self.function.local(place.root).ty.clone());
        self.hole.places().into_iter().map(target).collect()
    }

    fn runner<'r>(&'r self, function: &'r Function) -> Runner<'r> {
        let settings = Settings { fuel: RUN_FUEL, annotations: true, trap_overflow: self.trap_overflow };
        search::runner(self.program, function, settings, self.cancel)
    }

    fn gather_samples(&mut self) {
        let mut generator = Generator::new(self.program, self.function, self.cancel);
        for turn in 0..INPUTS_TRIED {
            if self.samples.len() < FIRST_SAMPLES {
                self.add_sample(generator.fresh(1 + turn % 6), Vec::new());
            }
        }
    }

    /// Says whether it is new, and reaches the hole.
    fn add_sample(&mut self, inputs: Vec<Value>, hints: Vec<(Site, Value)>) -> bool {
        let is_known = self.samples.iter().any(|sample| sample.inputs == inputs && sample.hints == hints);
        if is_known || self.samples.len() == Set::BITS as usize {
            return false;
        }
        let (mut probed, mut locals) = (self.function.clone(), None);
        probed.rewrite_at(self.hole.site, |node| precede(node, probe(0)));
        let run = self.runner(&probed).observe(&inputs, &hints, &mut |head| {
            locals = (head.number == 0).then(|| head.locals.to_vec());
        });
        let is_at_a_hole = matches!(run.outcome, Outcome::Inconclusive(Inconclusive::Hole(_)));
        self.outcome.is_blocked |= is_at_a_hole && locals.is_none();
        let before = self.samples.len();
        self.samples.extend(locals.filter(|_| is_at_a_hole).map(|locals| Sample { inputs, hints, locals }));
        self.samples.len() > before
    }

    fn imagined_states(&self, scope: &[Local]) -> Vec<Vec<Value>> {
        let locals = scope.iter().chain([&self.function.result]).map(|local| self.function.local(*local).clone());
        let result = Local(scope.len() as u32);
        let params = (0..result.0).map(|index| Param { local: Local(index), passing: Passing::Value }).collect();
        let (requires, ensures, locals) = (Vec::new(), Vec::new(), locals.collect());
        let shape = Function {
            params,
            result,
            locals,
            requires,
            ensures,
            measure: None,
            body: Body::Broken,
            ..self.function.clone()
        };
        let mut generator = Generator::new(self.program, &shape, self.cancel);
        let mut dice = fastrand::Rng::with_seed(0);
        let state = |number: usize| {
            let mut state = vec![Value::UNIT; self.function.locals.len()];
            for (local, value) in scope.iter().zip(generator.fresh(5)) {
                // Half the states have small numbers, or every index would fault alike.
                let is_small = number.is_multiple_of(2) && value.as_int().is_some();
                state[local.index()] = if is_small { Value::int(dice.u8(..3)) } else { value };
            }
            state
        };
        (0..IMAGINED_STATES).map(state).collect()
    }

    fn round(
        &mut self,
        grammar: &Grammar,
        targets: &[(Option<Local>, Type)],
        imagined: &[Vec<Value>],
    ) -> ControlFlow<Stop> {
        let states: Vec<Vec<Value>> =
            self.samples.iter().map(|sample| &sample.locals).chain(imagined).cloned().collect();
        let settings = Settings::bare(RUN_FUEL);
        let reader = search::runner(self.program, self.function, settings, self.cancel);
        let leaf_values =
            |leaf: &Expr| -> Values { states.iter().map(|state| reader.evaluate(leaf, state, state)).collect() };
        let (mut bank, mut cases) = (Bank::new(self.program, grammar), Cases::new(self.samples.len()));
        for size in 1..=MAX_SIZE {
            bank.grow(&leaf_values, &mut |bank, term| {
                self.spend(1)?;
                let Some(term) = term else { return Continue(()) };
                if grammar.types[term.ty] == Type::Bool {
                    cases.add_test(term, || bank.expression(term));
                }
                for (target, _) in targets.iter().filter(|(_, ty)| *ty == grammar.types[term.ty]) {
                    self.outcome.tried += 1;
                    let passed = self.passed(bank, term, *target)?;
                    if passed == cases.all {
                        self.propose(&bank.expression(term), *target)?;
                    } else if target.is_none() {
                        cases.add_value(passed, term.size, || bank.expression(term));
                    }
                }
                Continue(())
            })?;
            if let Some(branching) = cases.split(4 * size).filter(|_| self.hole.ty != Type::Bool || size > 5) {
                self.propose(&branching, None)?;
            }
        }
        Continue(())
    }

    fn spend(&mut self, work: u64) -> ControlFlow<Stop> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 || (self.cancel)() { Break(Stop::Spent) } else { Continue(()) }
    }

    /// The samples whose runs pass with the term in the hole. Where each takes a run, all of them or none.
    fn passed(&mut self, bank: &Bank, term: &Term, target: Option<Local>) -> ControlFlow<Stop, Set> {
        let (mut passed, mut is_in_place) = (0, false);
        for index in 0..self.samples.len() {
            let key = term.values[index].clone().map(|value| (index, target, value));
            let known = key.as_ref().map_or(Some(false), |key| self.passes.as_ref()?.get(key).copied());
            let passes = match known {
                Some(known) => known,
                None => {
                    if !std::mem::replace(&mut is_in_place, true) {
                        self.put(bank.expression(term), target);
                    }
                    let Sample { inputs, hints, .. } = &self.samples[index];
                    let run = self.runner(&self.variant).run(inputs, hints);
                    self.spend(1 + run.fuel_used / FUEL_PER_WORK)?;
                    self.outcome.is_blocked |= matches!(run.outcome, Outcome::Inconclusive(Inconclusive::Hole(_)));
                    let passes = matches!(run.outcome, Outcome::Returned(_));
                    self.passes.iter_mut().for_each(|known| known.extend(key.clone().map(|key| (key, passes))));
                    passes
                }
            };
            passed |= Set::from(passes) << index;
            // A large term is not worth a branch of its own.
            if !passes && (self.passes.is_none() || target.is_some() || term.size > Cases::MAX_PART) {
                return Continue(0);
            }
        }
        Continue(passed)
    }

    fn put(&mut self, code: Expr, target: Option<Local>) {
        let kind = match target {
            Some(root) => ExprKind::Assign(Place { root, steps: Vec::new() }, code.into()),
            None => code.kind,
        };
        self.variant.rewrite_at(self.hole.site, |node| node.kind = kind.clone());
    }

    fn propose(&mut self, code: &Expr, target: Option<Local>) -> ControlFlow<Stop> {
        let write = |expr: &Expr| print::expression(self.program, self.function, expr);
        let code = target
            .map_or_else(|| write(code), |local| format!("{} = {};", write(&self.function.read(local)), write(code)));
        if self.judged.len() as u32 == MAX_PROOFS {
            return Break(Stop::Spent);
        }
        if !self.judged.insert(code.clone()) {
            return Continue(());
        }
        match (self.judge)(&code) {
            Judgement::Closes => return Break(Stop::Found(code)),
            Judgement::Refuted(inputs, hints) if self.add_sample(inputs.clone(), hints.clone()) => {
                return Break(Stop::NewSample);
            }
            Judgement::Unproved => _ = self.outcome.nearest.get_or_insert(code),
            Judgement::Refuted(..) | Judgement::Refused => {}
        }
        Continue(())
    }
}
