//! Real states at the heads of a function's loops, from runs on small inputs. They are what guesses are fitted to,
//! and what most false guesses die of.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{LoopHead, Outcome, Settings, Value};
use crate::formula::comparison;
use crate::ir::{Expr, ExprKind, Function, Program, Site, Type};
use crate::search::{self, Generator};

const TRIES: usize = 600;
const RUNS: usize = 90;
const RUN_FUEL: u64 = 8_000;
const TOTAL_FUEL: u64 = 250_000;
/// For one more run, when the short ones may have missed something.
const LONG_RUN_FUEL: u64 = 2_000_000;
const MOST_STATES: usize = 200;
/// Of the parts of one input, while there are smaller inputs to be had.
const HEAVIEST: usize = 90;
const ANSWERS: usize = 30;

#[derive(Clone)]
pub struct State {
    pub turn: u64,
    pub locals: Vec<Value>,
    pub inputs: Vec<Value>,
    /// The locals one turn later, if there is such a turn and it was seen.
    pub next: Option<Vec<Value>>,
}

/// By loop number.
pub fn observe(program: &Program, function: &Function, cancel: &dyn Fn() -> bool) -> FxHashMap<u16, Vec<State>> {
    let settings = Settings { fuel: RUN_FUEL, annotations: false, trap_overflow: true };
    let (mut runner, mut generator) =
        (search::runner(program, function, settings, cancel), Generator::new(program, function, cancel));
    let (mut log, mut rng) = (Log::default(), Rng::with_seed(1));
    let (mut tried, mut runs, mut fuel, mut has_returned, mut unfinished) = (FxHashSet::default(), 0, 0, false, None);
    for attempt in 0..TRIES {
        if runs == RUNS || fuel > TOTAL_FUEL || cancel() {
            break;
        }
        let (inputs, answers) = (generator.fresh(2 + attempt % 6), answers(program, function, &mut rng));
        let weight = inputs.iter().flat_map(Value::descendants).take(HEAVIEST).count();
        let may_be_heavy = attempt > TRIES / 8 && runs < 3;
        if (weight == HEAVIEST && !may_be_heavy) || !tried.insert((inputs.clone(), answers.clone())) {
            continue;
        }
        let run = runner.observe(&inputs, &answers, &mut |head| log.note(&head));
        fuel += run.fuel_used.min(RUN_FUEL / 2);
        runs += usize::from(!matches!(run.outcome, Outcome::Invalid(_) | Outcome::Rejected(_)));
        has_returned |= matches!(run.outcome, Outcome::Returned(_));
        if run.fuel_used >= RUN_FUEL {
            unfinished.get_or_insert((inputs, answers));
        }
    }
    if let Some((inputs, answers)) = unfinished.filter(|_| !has_returned || has_threshold(function)) {
        runner.settings.fuel = LONG_RUN_FUEL;
        runner.observe(&inputs, &answers, &mut |head| log.note(&head));
    }
    let thinned = log.loops.into_iter().map(|(number, mut states)| {
        let scope =
            function.loops().find(|(_, looped)| looped.number == number).map_or(&[][..], |(_, looped)| &looped.scope);
        let mut seen = FxHashSet::default();
        let visible = |state: &State| scope.iter().map(|local| state.locals[local.index()].clone()).collect::<Vec<_>>();
        states.retain(|state| seen.insert((visible(state), state.inputs.clone())));
        // The long run came last, and may be the only one to have reached a later phase.
        let latest = states.split_off(states.len().saturating_sub(MOST_STATES / 4));
        rng.shuffle(&mut states);
        states.truncate(MOST_STATES - latest.len());
        states.extend(latest);
        (number, states)
    });
    thinned.collect()
}

/// Whether a loop's body compares with a number that no short run counts up to.
fn has_threshold(function: &Function) -> bool {
    let tests = function.loops().flat_map(|(_, looped)| looped.body.descendants()).filter_map(comparison);
    tests.flat_map(|(_, left, right)| [left, right]).filter_map(Expr::as_int).any(|limit| *limit >= 100.into())
}

#[derive(Default)]
struct Log {
    loops: FxHashMap<u16, Vec<State>>,
}

impl Log {
    fn note(&mut self, head: &LoopHead) {
        let seen = self.loops.entry(head.number).or_default();
        if let Some(last) = seen.last_mut().filter(|last| head.turn == last.turn + 1 && last.next.is_none()) {
            last.next = Some(head.locals.to_vec());
        }
        // Later turns are kept ever more sparsely.
        let stride = (head.turn.next_power_of_two() / 32).max(1) | 1;
        if head.turn.is_multiple_of(stride) && seen.len() < 100 * MOST_STATES {
            seen.push(State {
                turn: head.turn,
                locals: head.locals.to_vec(),
                inputs: head.inputs.to_vec(),
                next: None,
            });
        }
    }
}

/// What boundaries answer in one run. Each leans one way throughout, so that a loop that asks one runs for a while.
fn answers(program: &Program, function: &Function, rng: &mut Rng) -> Vec<(Site, Value)> {
    let mut answers = Vec::new();
    for node in function.code_nodes() {
        if !matches!(&node.kind, ExprKind::Call(call) if program.function(call.callee).code().is_none()) {
            continue;
        }
        let percent = [10, 50, 50, 90, 90, 97][rng.usize(..6)];
        for _ in 0..ANSWERS {
            let is_yes = rng.u8(..100) < percent;
            let value = match node.ty {
                Type::Bool => Value::Bool(is_yes),
                Type::Int(_) if is_yes => Value::int(rng.i8(1..9)),
                Type::Int(int) => Value::int(if int.signed && rng.bool() { rng.i8(-5..0) } else { 0 }),
                _ => break,
            };
            answers.push((node.site, value));
        }
    }
    answers
}
