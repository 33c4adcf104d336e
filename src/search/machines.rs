//! Runs a machine breadth first from its initial states, so that the first run to reach a state is a shortest one.
//! Its effort is counted in fuel, and it performs no effects.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::Generator;
use crate::eval::valid::all_values;
use crate::eval::{Outcome, Run, Runner, Settings, Value, is_valid};
use crate::ir::{Machine, Switch, Type};

const MOVE_FUEL: u64 = 100_000;
const MOVE_OVERHEAD: u64 = 30;
/// A move with no more argument lists than this is tried with all of them.
const WHOLE_DOMAIN: usize = 16;
const SAMPLED_ARGUMENTS: usize = 8;
const SAMPLES_TRIED: usize = 40;

/// One of a machine's `moves`, with its arguments besides the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub index: usize,
    pub arguments: Vec<Value>,
}

#[derive(Default)]
pub struct Graph {
    /// Each with the state before it, unless it is initial, and the move that first led to it.
    pub states: IndexMap<Value, (Option<usize>, Step), FxBuildHasher>,
    /// The state before, the move and the state after.
    pub edges: Vec<(Option<usize>, usize, usize)>,
    /// How many of the first states have had every move tried.
    pub expanded: usize,
    /// For each move that broke the invariant, the first run in which it did.
    pub broken: IndexMap<usize, Vec<Step>>,
    /// Every state was expanded, with every argument, and nothing outside had a say.
    pub is_whole: bool,
}

pub struct Explorer<'a> {
    machine: &'a Machine<'a>,
    /// By move.
    runners: Vec<Runner<'a>>,
}

impl Switch {
    pub fn position(&self, state: &Value) -> usize {
        match self.path.iter().fold(state, |whole, field| &whole.parts()[*field as usize]) {
            Value::Data(variant, _) => *variant as usize,
            other => usize::from(*other == Value::Bool(true)),
        }
    }
}

impl Machine<'_> {
    /// The inputs with which its function performs a run.
    pub fn inputs(&self, run: &[Step]) -> Vec<Value> {
        let mut each = run.iter().map(|step| Value::data(self.moves[step.index].variant, step.arguments.clone()));
        each.next().into_iter().chain([Value::sequence(each.collect())]).collect()
    }

    pub fn run_of(&self, inputs: &[Value]) -> Vec<Step> {
        let steps = inputs[1].parts().iter().map(|step| (false, step));
        let each = [(true, &inputs[0])].into_iter().chain(steps).filter_map(|(is_init, value)| {
            let Value::Data(variant, arguments) = value else { return None };
            let index = self.moves.iter().position(|each| (each.is_init, each.variant) == (is_init, *variant))?;
            Some(Step { index, arguments: arguments.to_vec() })
        });
        each.collect()
    }
}

impl<'a> Explorer<'a> {
    pub fn new(machine: &'a Machine<'a>, trap_overflow: bool, cancel: &'a dyn Fn() -> bool) -> Explorer<'a> {
        let settings = Settings { fuel: MOVE_FUEL, annotations: false, trap_overflow };
        let runners = machine.moves.iter().map(|each| super::runner(machine.program, each.callee, settings, cancel));
        Explorer { machine, runners: runners.collect() }
    }

    /// `state` is none for an `init`.
    pub fn take(&self, state: Option<&Value>, step: &Step) -> Run {
        let inputs: Vec<Value> = state.into_iter().chain(&step.arguments).cloned().collect();
        self.runners[step.index].run(&inputs, &[])
    }

    pub fn keeps_invariant(&self, state: &Value) -> bool {
        is_valid(self.machine.program, &Value::data(0, vec![state.clone()]), &self.machine.wrapper())
    }

    /// Goes on until `is_enough` or until `fuel` is spent. The states of `known` runs are taken in as well.
    pub fn explore(&self, known: &[Vec<Step>], fuel: u64, is_enough: &mut dyn FnMut(&Graph) -> bool) -> Graph {
        let mut walk = Walk { explorer: self, graph: Graph::default(), fuel, is_exact: true };
        let pools: Vec<_> = (0..self.runners.len()).map(|index| self.pool(index, known)).collect();
        walk.is_exact = pools.iter().all(|(_, is_whole)| *is_whole);
        let mut from = None;
        loop {
            let numbers = from.map_or_else(Vec::new, |from| numbers_in(walk.state(from)));
            for (index, (pool, is_whole)) in pools.iter().enumerate() {
                if self.machine.moves[index].is_init != from.is_none() {
                    continue;
                }
                // A guard often compares an argument with a part of the state.
                let echoes = pool.iter().take(usize::from(!is_whole)).flat_map(|first| echoes(first, &numbers));
                for arguments in pool.iter().cloned().chain(echoes).collect::<IndexSet<_>>() {
                    walk.advance(from, Step { index, arguments });
                }
            }
            for run in known.iter().filter(|_| from.is_none()) {
                run.iter().try_fold(None, |from, step| {
                    Some(walk.advance(from, step.clone()).or(from)).filter(Option::is_some)
                });
            }
            let graph = &mut walk.graph;
            graph.expanded = from.map_or(0, |from| from + 1);
            let is_done = graph.expanded == graph.states.len();
            if is_done || walk.fuel == 0 || is_enough(graph) || (self.runners[0].cancel)() {
                return Graph { is_whole: is_done && walk.is_exact, ..walk.graph };
            }
            from = Some(graph.expanded);
        }
    }

    /// Argument lists for a move, and whether they are all that there are.
    fn pool(&self, index: usize, known: &[Vec<Step>]) -> (Vec<Vec<Value>>, bool) {
        let (each, runner) = (self.machine.moves[index], &self.runners[index]);
        let skipped = usize::from(!each.is_init);
        let types = each.callee.locals[skipped..each.callee.params.len()].iter().map(|local| local.ty.clone());
        if let Some(all) = all_values(runner.program, &Type::Tuple(types.collect()), WHOLE_DOMAIN) {
            return (all.iter().map(|row| row.parts().to_vec()).collect(), true);
        }
        let mut generator = Generator::new(runner.program, each.callee, runner.cancel);
        let sampled: IndexSet<Vec<Value>> =
            (0..SAMPLES_TRIED).map(|turn| generator.fresh(1 + turn % 3).split_off(skipped)).collect();
        let taught = known.iter().flatten().filter(|step| step.index == index).map(|step| step.arguments.clone());
        (sampled.into_iter().take(SAMPLED_ARGUMENTS).chain(taught).collect(), false)
    }
}

fn numbers_in(state: &Value) -> Vec<Value> {
    state.descendants().take(16).filter(|part| part.as_int().is_some()).cloned().collect()
}

/// `arguments`, with one of its integers replaced by one of `numbers`.
fn echoes<'v>(arguments: &'v [Value], numbers: &'v [Value]) -> impl Iterator<Item = Vec<Value>> + 'v {
    let positions = (0..arguments.len()).filter(|&at| arguments[at].as_int().is_some());
    positions.flat_map(move |at| {
        numbers
            .iter()
            .map(move |number| [&arguments[..at], std::slice::from_ref(number), &arguments[at + 1..]].concat())
    })
}

struct Walk<'a> {
    explorer: &'a Explorer<'a>,
    graph: Graph,
    fuel: u64,
    is_exact: bool,
}

impl Walk<'_> {
    fn state(&self, index: usize) -> &Value {
        self.graph.states.get_index(index).expect("states are only added").0
    }

    /// Gives the state that it leads to, if the guard holds and the invariant is kept.
    fn advance(&mut self, from: Option<usize>, step: Step) -> Option<usize> {
        let run = self.explorer.take(from.map(|from| self.state(from)), &step);
        self.fuel = self.fuel.saturating_sub(run.fuel_used + MOVE_OVERHEAD);
        let is_decided = matches!(&run.outcome, Outcome::Returned(_) | Outcome::Rejected(_) | Outcome::Invalid(_));
        self.is_exact &= is_decided && run.choices.is_empty();
        let Outcome::Returned(returned) = run.outcome else { return None };
        self.is_exact &= returned.certain;
        let (graph, index) = (&mut self.graph, step.index);
        let to = match graph.states.get_index_of(&returned.result) {
            Some(known) => known,
            None if self.explorer.keeps_invariant(&returned.result) => {
                graph.states.insert_full(returned.result, (from, step)).0
            }
            None => {
                self.is_exact = false;
                if !graph.broken.contains_key(&index) {
                    let before =
                        std::iter::successors(from, |at| graph.states[*at].0).map(|at| graph.states[at].1.clone());
                    let mut run: Vec<Step> = [step].into_iter().chain(before).collect();
                    run.reverse();
                    graph.broken.insert(index, run);
                }
                return None;
            }
        };
        graph.edges.push((from, index, to));
        Some(to)
    }
}
