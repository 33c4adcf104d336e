//! Instances of quantifiers: a witness for a false one; for a true one the matches of its triggers, oldest first,
//! and when those run out, the values of a small range or the integers that the goal mentions.

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::matching::{Match, Matcher, Values};
use super::patterns::{Pattern, Variables};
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

struct Trigger {
    parts: Vec<Pattern>,
    /// Added to the generation of its instances, so that those of surer triggers come first.
    delay: u32,
}

/// The least and the greatest value that a quantifier's guard allows a variable.
type Range = [Option<Linear>; 2];

struct Quantifier {
    source: Quantified,
    body: Term,
    numbers: Vec<u32>,
    sorts: Vec<Sort>,
    triggers: Vec<Trigger>,
    /// By variable; empty for an axiom, and unless they are all integers.
    ranges: Vec<Range>,
    instances: FxHashSet<Values>,
    has_witness: bool,
    is_axiom: bool,
}

pub struct Instance {
    quantifier: usize,
    generation: u32,
    /// Absent for the witness of a false quantifier.
    values: Option<Values>,
}

/// Each is a quantifier, and a path of argument positions.
type Descents = Vec<(usize, Vec<usize>)>;

#[derive(Default)]
pub struct Quantifiers {
    /// In order. Their triggers are all that they need.
    pub axioms: Vec<Term>,
    all: Vec<Quantifier>,
    /// See `Quantifier::descent`.
    descents: FxHashMap<(Head, Head), Descents>,
    /// The instances that the state met already, when it was last looked at.
    met: Vec<Instance>,
    has_added_met: bool,
    enumerations: u32,
}

impl Quantifiers {
    /// What the current state calls for. An instance that it meets already would not move it, and so can wait.
    pub fn instances(&mut self, encoder: &mut Encoder, state: &State) -> Vec<Instance> {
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
        let (mut evaluator, mut wanted) = (Evaluator::new(encoder, state), Vec::new());
        self.met.clear();
        for instance in found {
            let quantifier = &self.all[instance.quantifier];
            let holds = match &instance.values {
                Some(values) => evaluator.instance(quantifier.body, quantifier.bindings(values)),
                None => Some(false),
            };
            let is_plain = quantifier.triggers.iter().all(|trigger| trigger.parts.len() == 1);
            // The first instances of a plain trigger are few, and cheaper than the round that might call for them.
            match holds {
                Some(true) if !is_plain || instance.generation > 1 => self.met.push(instance),
                Some(false) => wanted.push((0, instance)),
                Some(true) | None => wanted.push((instance.generation, instance)),
            }
        }
        let steps = evaluator.steps;
        encoder.solver.spend(steps);
        wanted.sort_by_key(|(rank, instance)| (*rank, instance.generation));
        let latest = wanted.first().map_or(0, |(_, instance)| instance.generation + 1);
        let soonest = wanted.into_iter().filter(|(rank, _)| *rank <= latest).map(|(_, instance)| instance);
        soonest.take(INSTANCES_PER_ROUND).collect()
    }

    /// Once the state meets every instance: those that waited, for the terms that they bring, and then enumeration.
    pub fn last_resort(&mut self, encoder: &mut Encoder, state: &State) -> Vec<Instance> {
        let mut found = Vec::new();
        if !std::mem::replace(&mut self.has_added_met, true) {
            found = std::mem::take(&mut self.met);
            found.sort_by_key(|instance| instance.generation);
            found.truncate(INSTANCES_PER_ROUND);
        }
        if self.enumerations < ENUMERATION_ROUNDS {
            self.enumerations += 1;
            for (index, quantifier) in self.all.iter().enumerate() {
                if encoder.solver.truth(quantifier.source.lit) == Some(true) {
                    let tuples = quantifier.enumerate(encoder, state);
                    found.extend(quantifier.unseen(index, tuples, encoder));
                }
            }
        }
        found
    }

    /// Reading a changed collection comes to reading the one before. A long run of changes is followed here at once,
    /// since a round for each would take time by the square of its length.
    fn descend(&mut self, encoder: &mut Encoder, read: Node, generation: u32) {
        let graph = &encoder.solver.graph;
        let Some(&changed) = graph[read].args.first() else { return };
        let Some(laws) = self.descents.get(&(graph[read].head, graph[changed].head)) else { return };
        let arguments = [&graph[changed].args[..], &graph[read].args[1..]].concat();
        for (index, positions) in laws {
            let mut values = vec![None; positions.len()];
            positions.iter().zip(&arguments).for_each(|(position, node)| values[*position] = Some(*node));
            if !self.all[*index].instances.contains(&values) {
                self.all[*index].add(encoder, Instance { quantifier: *index, generation, values: Some(values) });
            }
        }
    }

    /// Adds the instances, and takes in the quantifiers that are new.
    pub fn add(&mut self, encoder: &mut Encoder, instances: Vec<Instance>) {
        for instance in instances {
            let (mut next, is_descent) =
                (encoder.solver.graph.len(), self.all[instance.quantifier].descent().is_some());
            let generation = instance.generation;
            self.all[instance.quantifier].add(encoder, instance);
            while is_descent && next < encoder.solver.graph.len() && encoder.solver.steps_left() > 0 {
                self.descend(encoder, Node::at(next), generation);
                next += 1;
            }
        }
        while let Some(source) = encoder.quantified.get(self.all.len()).cloned() {
            let is_axiom = self.axioms.binary_search(&source.term).is_ok();
            let mut quantifier = Quantifier::new(encoder, source, is_axiom);
            if encoder.solver.truth(quantifier.source.lit) == Some(false) {
                quantifier.add(encoder, quantifier.witness(self.all.len()));
            }
            if let Some((heads, positions)) = quantifier.descent() {
                self.descents.entry(heads).or_default().push((self.all.len(), positions));
            }
            self.all.push(quantifier);
        }
        encoder.solver.graph.generation = 0;
    }
}

impl Quantifier {
    fn new(encoder: &mut Encoder, source: Quantified, is_axiom: bool) -> Self {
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
        let is_exact = |part: &Term| terms.is_pattern(*part, variables);
        let has_exact = triggers.iter().any(|parts| parts.iter().all(is_exact));
        let compile = |mut parts: Vec<Term>| {
            // A sum is solved best once the other parts have given their variables.
            parts.sort_by_key(|part| !is_exact(part));
            let delay =
                u32::from(has_exact && !parts.iter().all(is_exact)) * 2 + u32::from(is_axiom && parts.len() > 1);
            let parts = parts.into_iter().map(|part| own.compile(part, encoder, &mut scope));
            Some(Trigger { parts: parts.collect::<Option<_>>()?, delay })
        };
        let mut triggers: Vec<Trigger> = triggers.into_iter().filter_map(compile).collect();
        if !has_exact && !is_axiom {
            let equations = own.equations(body, encoder, &mut scope).into_iter();
            triggers.extend(equations.map(|equation| Trigger { parts: vec![equation], delay: 0 }));
        }
        let mut ranges = Vec::new();
        if !is_axiom && sorts.iter().all(|sort| *sort == Sort::Int) {
            ranges.resize(sorts.len(), Range::default());
            read_ranges(&own, body, true, &mut ranges, encoder, &mut scope);
        }
        Self {
            source,
            body,
            numbers,
            sorts,
            triggers,
            ranges,
            instances: FxHashSet::default(),
            has_witness: false,
            is_axiom,
        }
    }

    /// Of an axiom whose first trigger is `read(change(x, ..), ..)` on just its variables: those heads and variables.
    fn descent(&self) -> Option<((Head, Head), Vec<usize>)> {
        let trigger = self.triggers.first().filter(|_| self.is_axiom)?;
        let [Pattern::Application(read, args)] = &trigger.parts[..] else { return None };
        let (Pattern::Application(change, inner), outer) = args.split_first()? else { return None };
        let position = |arg: &Pattern| if let Pattern::Variable(position) = arg { Some(*position) } else { None };
        let positions: Vec<usize> = inner.iter().chain(outer).map(position).collect::<Option<_>>()?;
        let is_read = read != change && !outer.is_empty() && positions.len() == self.numbers.len();
        is_read.then_some(((*read, *change), positions))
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
        let mut scope = Scope::new(self.bindings(&values).collect());
        encoder.assume_under(self.source.lit.signed(holds), self.body, holds, &mut scope);
        if holds { _ = self.instances.insert(values) } else { self.has_witness = true }
    }

    fn bindings(&self, values: &[Option<Node>]) -> impl Iterator<Item = (u32, Node)> {
        let own = self.numbers.iter().zip(values).filter_map(|(number, value)| Some((*number, (*value)?)));
        own.chain(self.source.bindings.iter().copied())
    }

    fn matches(&self, encoder: &mut Encoder, state: &State) -> Vec<Match> {
        let (mut matcher, mut all) = (Matcher::new(encoder, state), Vec::new());
        for Trigger { parts, delay } in &self.triggers {
            let found = matcher.matches(parts, self.numbers.len(), self.source.generation);
            all.extend(found.into_iter().map(|found| Match { generation: found.generation + delay, ..found }));
        }
        all.sort_by_key(|found| found.generation);
        all
    }

    /// The matches that are not equal, in the current state, to an instance that there is already.
    fn unseen(&self, index: usize, mut matches: Vec<Match>, encoder: &mut Encoder) -> Vec<Instance> {
        encoder.solver.spend(matches.len());
        matches.retain(|found| found.generation < MAX_GENERATION && !self.instances.contains(&found.values));
        if matches.is_empty() {
            return Vec::new();
        }
        encoder.solver.spend(3 * (self.instances.len() + matches.len()));
        let graph = &encoder.solver.graph;
        let classes =
            |values: &Values| values.iter().map(|value| value.map(|node| graph.root(node))).collect::<Values>();
        let mut seen: FxHashSet<Values> = self.instances.iter().map(classes).collect();
        matches.retain(|found| seen.insert(classes(&found.values)));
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
        // A proof mentions the elements that it is about, but seldom all the calls and products.
        let is_read = |part: &Pattern| part.is_plain_read(encoder.terms);
        if !self.triggers.iter().flat_map(|trigger| &trigger.parts).any(is_read) {
            let graph = &encoder.solver.graph;
            let indexes = state.applications.iter().flat_map(|node| &graph[*node].args);
            let mut seen: FxHashSet<Node> = values.iter().map(|node| graph.root(*node)).collect();
            let is_new = |node: &&Node| graph[**node].sort == Sort::Int && seen.insert(graph.root(**node));
            let results = state.applications.iter().filter(|node| matches!(graph[**node].head, Head::Apply(_)));
            values.extend(state.unknowns.iter().chain(indexes).chain(results).filter(is_new).take(MAX_VALUES));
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
        (Op::Eq, false) if own.terms.sort(source.args[0]) == Sort::Int => {
            for (variable, value) in [(source.args[0], source.args[1]), (source.args[1], source.args[0])] {
                if let Some(position) = own.position(variable).filter(|_| own.count_in(value) == 0) {
                    let only = Some(encoder.linear(value, scope));
                    ranges[position] = [only.clone(), only];
                }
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
