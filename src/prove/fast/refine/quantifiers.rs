//! Instances of quantifiers: a witness for a false one; for a true one the matches of its triggers, oldest first,
//! and when those run out, the values of a small range or the integers that the goal mentions.

use dashu_int::IBig;
use rustc_hash::FxHashSet;

use super::patterns::{Match, Matcher, Pattern, Variables};
use super::state::State;
use crate::prove::fast::encode::{Encoder, Quantified, Scope};
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::{Head, Node};
use crate::vc::term::{Op, Sort, Term};

/// An instance can make the term that triggers the next, so chains of them are cut at this length.
const MAX_GENERATION: u32 = 12;
const INSTANCES_PER_ROUND: usize = 96;
const ENUMERATION_ROUNDS: u32 = 2;
/// The most values tried for one variable, and the most instances made of them for one quantifier.
const MAX_VALUES: usize = 32;
const MAX_TUPLES: usize = 128;

type Values = Vec<Option<Node>>;

/// The least and the greatest value that a quantifier's guard allows a variable.
type Range = [Option<Linear>; 2];

struct Quantifier {
    source: Quantified,
    body: Term,
    numbers: Vec<u32>,
    sorts: Vec<Sort>,
    triggers: Vec<Vec<Pattern>>,
    /// By variable; empty unless they are all integers.
    ranges: Vec<Range>,
    instances: Vec<Values>,
    has_witness: bool,
}

pub struct Instance {
    quantifier: usize,
    generation: u32,
    /// Absent for the witness of a false quantifier.
    values: Option<Values>,
}

#[derive(Default)]
pub struct Quantifiers {
    all: Vec<Quantifier>,
    enumerations: u32,
}

impl Quantifiers {
    /// What the current state calls for. Values are enumerated only when nothing else is left to try.
    pub fn instances(&mut self, encoder: &mut Encoder, state: &State, may_enumerate: bool) -> Vec<Instance> {
        let mut found = Vec::new();
        for (index, quantifier) in self.all.iter().enumerate() {
            match encoder.solver.truth(quantifier.source.lit) {
                Some(true) => {
                    let matches = quantifier.matches(encoder, state);
                    found.extend(quantifier.unseen(index, matches, encoder));
                }
                Some(false) if !quantifier.has_witness => found.push(quantifier.witness(index)),
                Some(false) | None => {}
            }
        }
        if found.is_empty() && may_enumerate && self.enumerations < ENUMERATION_ROUNDS {
            self.enumerations += 1;
            for (index, quantifier) in self.all.iter().enumerate() {
                if encoder.solver.truth(quantifier.source.lit) == Some(true) {
                    let tuples = quantifier.enumerate(encoder, state);
                    found.extend(quantifier.unseen(index, tuples, encoder));
                }
            }
        } else {
            found.sort_by_key(|instance| instance.generation);
            found.truncate(INSTANCES_PER_ROUND);
        }
        found
    }

    /// Adds the instances, and takes in the quantifiers that are new.
    pub fn add(&mut self, encoder: &mut Encoder, instances: Vec<Instance>) {
        for instance in instances {
            self.all[instance.quantifier].add(encoder, instance);
        }
        while let Some(source) = encoder.quantified.get(self.all.len()).cloned() {
            let mut quantifier = Quantifier::new(encoder, source);
            if encoder.solver.truth(quantifier.source.lit) == Some(false) {
                quantifier.add(encoder, quantifier.witness(self.all.len()));
            }
            self.all.push(quantifier);
        }
        encoder.solver.graph.generation = 0;
    }
}

impl Quantifier {
    fn new(encoder: &mut Encoder, source: Quantified) -> Self {
        let terms = encoder.terms;
        let node = terms.node(source.term);
        let Op::Forall { variables, triggers } = &node.op else { unreachable!("only a `Forall` is quantified") };
        let (body, mut scope) = (node.args[0], Scope::new(source.bindings.clone()));
        let numbers: Vec<u32> = variables.iter().filter_map(|variable| terms.bound_number(*variable)).collect();
        let sorts: Vec<Sort> = variables.iter().map(|variable| terms.sort(*variable)).collect();
        let own = Variables { terms, numbers: &numbers };
        encoder.solver.graph.generation = source.generation;
        encoder.solver.spend(40);
        let triggers = if triggers.is_empty() {
            own.choose_triggers(body)
        } else {
            triggers.iter().map(|parts| parts.to_vec()).collect()
        };
        let mut compile =
            |parts: &Vec<Term>| parts.iter().map(|part| own.compile(*part, encoder, &mut scope)).collect();
        let triggers = triggers.iter().map(&mut compile).collect();
        let mut ranges = Vec::new();
        if sorts.iter().all(|sort| *sort == Sort::Int) {
            ranges.resize(sorts.len(), Range::default());
            read_ranges(&own, body, true, &mut ranges, encoder, &mut scope);
        }
        Self { source, body, numbers, sorts, triggers, ranges, instances: Vec::new(), has_witness: false }
    }

    fn witness(&self, index: usize) -> Instance {
        Instance { quantifier: index, generation: self.source.generation, values: None }
    }

    fn add(&mut self, encoder: &mut Encoder, instance: Instance) {
        encoder.solver.graph.generation = instance.generation;
        encoder.solver.spend(30);
        let holds = instance.values.is_some();
        let values = instance.values.unwrap_or_else(|| {
            self.sorts.iter().map(|sort| Some(encoder.solver.node(Head::Leaf, &[], *sort).0)).collect()
        });
        let own = self.numbers.iter().zip(&values).filter_map(|(number, value)| Some((*number, (*value)?)));
        let mut scope = Scope::new(own.chain(self.source.bindings.iter().copied()).collect());
        encoder.assume_under(self.source.lit.signed(holds), self.body, holds, &mut scope);
        if holds { self.instances.push(values) } else { self.has_witness = true }
    }

    fn matches(&self, encoder: &mut Encoder, state: &State) -> Vec<Match> {
        let start = Match { values: vec![None; self.numbers.len()], generation: self.source.generation };
        let mut matcher = Matcher { encoder, state };
        self.triggers.iter().flat_map(|trigger| matcher.matches(trigger, start.clone())).collect()
    }

    /// The matches that are not equal, in the current state, to an instance that there is already.
    fn unseen(&self, index: usize, mut matches: Vec<Match>, encoder: &mut Encoder) -> Vec<Instance> {
        if matches.is_empty() {
            return Vec::new();
        }
        encoder.solver.spend(3 * (self.instances.len() + matches.len()));
        let graph = &encoder.solver.graph;
        let classes =
            |values: &Values| values.iter().map(|value| value.map(|node| graph.root(node))).collect::<Values>();
        let mut seen: FxHashSet<Values> = self.instances.iter().map(classes).collect();
        matches.retain(|found| found.generation < MAX_GENERATION && seen.insert(classes(&found.values)));
        let instance =
            |found: Match| Instance { quantifier: index, generation: found.generation + 1, values: Some(found.values) };
        matches.into_iter().map(instance).collect()
    }

    fn enumerate(&self, encoder: &mut Encoder, state: &State) -> Vec<Match> {
        if self.ranges.is_empty() {
            return Vec::new();
        }
        let mut tuples = vec![Values::new()];
        for range in &self.ranges {
            let values = self.candidates(range, encoder, state);
            let longer =
                tuples.iter().flat_map(|tuple| values.iter().map(|value| [&tuple[..], &[Some(*value)]].concat()));
            tuples = longer.take(MAX_TUPLES).collect();
        }
        let generation = self.source.generation.max(MAX_GENERATION / 2);
        tuples.into_iter().map(|values| Match { values, generation }).collect()
    }

    fn candidates(&self, range: &Range, encoder: &mut Encoder, state: &State) -> Vec<Node> {
        if let [Some(least), Some(greatest)] = range
            && let Some(width) = encoder.solver.simplex.interval(&greatest.minus(least)).hi
            && width < MAX_VALUES.into()
        {
            let count = usize::try_from(width + IBig::ONE).unwrap_or(0);
            return (0..count).map(|step| encoder.sum(least.clone().offset(step))).collect();
        }
        let mut values: Vec<Node> = range.iter().flatten().map(|end| encoder.sum(end.clone())).collect();
        if self.triggers.is_empty() {
            let graph = &encoder.solver.graph;
            let indexes = state.applications.iter().flat_map(|node| &graph[*node].args);
            let mut seen: FxHashSet<Node> = values.iter().map(|node| graph.root(*node)).collect();
            let is_new = |node: &&Node| graph[**node].sort == Sort::Int && seen.insert(graph.root(**node));
            values.extend(state.unknowns.iter().chain(indexes).filter(is_new).take(MAX_VALUES));
        }
        values
    }
}

/// Finds the comparisons of a variable with something known that give `formula` this truth value by themselves.
fn read_ranges(
    own: &Variables,
    formula: Term,
    holds: bool,
    ranges: &mut [Range],
    encoder: &mut Encoder,
    scope: &mut Scope,
) {
    let source = own.terms.node(formula);
    match (&source.op, holds) {
        (Op::Not, _) => read_ranges(own, source.args[0], !holds, ranges, encoder, scope),
        (Op::Or, true) | (Op::And, false) => {
            for part in source.args.iter().filter(|part| own.count_in(**part) > 0) {
                read_ranges(own, *part, holds, ranges, encoder, scope);
            }
        }
        (Op::Le, _) => {
            for (variable, limit, is_left) in
                [(source.args[0], source.args[1], true), (source.args[1], source.args[0], false)]
            {
                if let Some(position) = own.position(variable).filter(|_| own.count_in(limit) == 0) {
                    let is_greatest = is_left != holds;
                    let step = i32::from(holds) * if is_greatest { -1 } else { 1 };
                    ranges[position][usize::from(is_greatest)] = Some(encoder.linear(limit, scope).offset(step));
                }
            }
        }
        _ => {}
    }
}
