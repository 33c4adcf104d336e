//! Triggers: reading or choosing them, and matching them against the current state up to equality.

use rustc_hash::FxHashSet;

use super::state::{State, Value};
use crate::prove::fast::encode::{Encoder, Scope};
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::{Head, Node};
use crate::threads::with_stack;
use crate::vc::term::{Op, Term, Terms};

pub enum Pattern {
    /// By position among the quantifier's variables.
    Variable(usize),
    /// A variable plus something known, as in `a[k + 1]`.
    Shifted(usize, Linear),
    Known(Node),
    Application(Head, Vec<Pattern>),
}

/// Values for a quantifier's variables, and the latest generation among the nodes that gave them.
#[derive(Clone)]
pub struct Match {
    pub values: Vec<Option<Node>>,
    pub generation: u32,
}

/// The `Bound` numbers of one quantifier.
pub struct Variables<'a> {
    pub terms: &'a Terms,
    pub numbers: &'a [u32],
}

impl Variables<'_> {
    pub fn count_in(&self, term: Term) -> usize {
        self.terms.free_variables(term).iter().filter(|number| self.numbers.contains(number)).count()
    }

    pub fn position(&self, term: Term) -> Option<usize> {
        let number = self.terms.bound_number(term)?;
        self.numbers.iter().position(|own| *own == number)
    }

    fn head(&self, term: Term) -> Option<Head> {
        let source = self.terms.node(term);
        match source.op {
            Op::Apply(symbol) => Some(Head::Apply(symbol)),
            Op::Construct(variant) => Some(Head::Construct(source.sort, variant)),
            Op::Field { variant, field } => Some(Head::Field(self.terms.sort(source.args[0]), variant, field)),
            _ => None,
        }
    }

    /// The position of the variable in a sum of one variable and known parts.
    fn shifted(&self, term: Term) -> Option<usize> {
        let source = self.terms.node(term);
        let mut open = source.args.iter().filter(|arg| self.count_in(**arg) > 0);
        self.position(*open.next()?).filter(|_| source.op == Op::Add && open.next().is_none())
    }

    fn is_matchable(&self, term: Term) -> bool {
        let is_leaf = self.count_in(term) == 0 || self.position(term).or(self.shifted(term)).is_some();
        is_leaf || self.head(term).is_some() && self.terms.node(term).args.iter().all(|arg| self.is_matchable(*arg))
    }

    /// The term must be matchable.
    pub fn compile(&self, term: Term, encoder: &mut Encoder, scope: &mut Scope) -> Pattern {
        let args = &self.terms.node(term).args;
        if let Some(position) = self.position(term) {
            Pattern::Variable(position)
        } else if let Some(position) = self.shifted(term) {
            let known = args.iter().filter(|arg| self.count_in(**arg) == 0);
            Pattern::Shifted(position, known.fold(Linear::default(), |sum, arg| sum.plus(&encoder.linear(*arg, scope))))
        } else if let Some(head) = self.head(term).filter(|_| self.count_in(term) > 0) {
            Pattern::Application(head, args.iter().map(|arg| self.compile(*arg, encoder, scope)).collect())
        } else {
            Pattern::Known(encoder.node(term, scope))
        }
    }

    /// Each smallest application that has all the variables; failing that, one set of applications that has them.
    pub fn choose_triggers(&self, body: Term) -> Vec<Vec<Term>> {
        let mut found = Vec::new();
        self.collect(body, &[], &mut FxHashSet::default(), &mut found);
        let needed = self.count_in(body);
        let whole: Vec<Vec<Term>> =
            found.iter().filter(|term| self.count_in(**term) == needed).map(|term| vec![*term]).collect();
        if !whole.is_empty() {
            return whole;
        }
        let mut covered = FxHashSet::default();
        found.retain(|term| {
            let before = covered.len();
            covered.extend(
                self.terms.free_variables(*term).iter().filter(|number| self.numbers.contains(number)).copied(),
            );
            covered.len() > before
        });
        if covered.len() == needed { vec![found] } else { Vec::new() }
    }

    /// Finds the applications that have more variables than any application among their arguments.
    fn collect(&self, term: Term, inner: &[u32], seen: &mut FxHashSet<Term>, found: &mut Vec<Term>) {
        if self.count_in(term) == 0 || !seen.insert(term) {
            return;
        }
        let source = self.terms.node(term);
        let mut inner = inner.to_vec();
        if let Op::Forall { variables, .. } = &source.op {
            inner.extend(variables.iter().filter_map(|variable| self.terms.bound_number(*variable)));
        }
        source.args.iter().for_each(|arg| with_stack(|| self.collect(*arg, &inner, seen, found)));
        let adds_nothing = |arg: &Term| self.head(*arg).is_some() && self.count_in(*arg) == self.count_in(term);
        if self.head(term).is_some()
            && !source.args.iter().any(adds_nothing)
            && !self.terms.free_variables(term).iter().any(|number| inner.contains(number))
            && self.is_matchable(term)
        {
            found.push(term);
        }
    }
}

pub struct Matcher<'a, 'terms> {
    pub encoder: &'a mut Encoder<'terms>,
    pub state: &'a State,
}

impl Matcher<'_, '_> {
    pub fn matches(&mut self, trigger: &[Pattern], start: Match) -> Vec<Match> {
        trigger.iter().fold(vec![start], |partial, part| self.extend(partial, part, None))
    }

    /// The ways to go on from `partial` so that `pattern` is `target`, or with no target any node.
    fn extend(&mut self, mut partial: Vec<Match>, pattern: &Pattern, target: Option<Node>) -> Vec<Match> {
        self.encoder.solver.spend(partial.len());
        match (pattern, target) {
            _ if partial.is_empty() => {}
            (Pattern::Application(head, args), _) => return self.extend_by_application(&partial, *head, args, target),
            (_, None) => {}
            (Pattern::Known(node), Some(target)) if self.agree(*node, target) => {}
            (Pattern::Known(_), Some(_)) => partial.clear(),
            (Pattern::Variable(position), Some(target)) => {
                partial.retain_mut(|found| self.agree(*found.values[*position].get_or_insert(target), target))
            }
            (Pattern::Shifted(position, shift), Some(target)) => {
                let value = self.encoder.sum(self.encoder.solver.form(target).minus(shift));
                return self.extend(partial, &Pattern::Variable(*position), Some(value));
            }
        }
        partial
    }

    fn extend_by_application(
        &mut self,
        partial: &[Match],
        head: Head,
        args: &[Pattern],
        target: Option<Node>,
    ) -> Vec<Match> {
        let mut all = Vec::new();
        for &node in self.state.applications_of(head) {
            self.encoder.solver.spend(1);
            let graph = &self.encoder.solver.graph;
            if target.is_some_and(|target| graph.root(target) != graph.root(node))
                || self.encoder.solver.steps_left() == 0
            {
                continue;
            }
            let generation = graph[node].generation;
            let mut found = partial.to_vec();
            found.iter_mut().for_each(|found| found.generation = found.generation.max(generation));
            for (position, arg) in args.iter().enumerate() {
                found = self.extend(found, arg, Some(self.encoder.solver.graph[node].args[position]));
            }
            all.append(&mut found);
        }
        all
    }

    /// Integers agree by value, since arithmetic does not tell congruence of every equality that it implies.
    fn agree(&self, left: Node, right: Node) -> bool {
        left == right || Value::of(&self.encoder.solver, left) == Value::of(&self.encoder.solver, right)
    }
}
