//! Matches a trigger against the current state, up to equality. A sum in it is solved for its variable.

use dashu_int::IBig;

use super::patterns::{Pattern, Sum};
use super::state::State;
use crate::prove::fast::encode::Encoder;
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::{Head, Node};

pub type Values = Vec<Option<Node>>;

/// Values for a quantifier's variables, and the latest generation among the nodes that gave them.
pub struct Match {
    pub values: Values,
    pub generation: u32,
}

enum Task<'a> {
    /// With no target, any node will do.
    Part(&'a Pattern, Option<Node>),
    /// The parts of a sum from this position on must come to the form.
    Rest(&'a Sum, usize, Linear),
}

pub struct Matcher<'a, 'terms> {
    encoder: &'a mut Encoder<'terms>,
    state: &'a State,
    values: Values,
    tasks: Vec<Task<'a>>,
    found: Vec<Match>,
}

impl<'a, 'terms> Matcher<'a, 'terms> {
    pub fn new(encoder: &'a mut Encoder<'terms>, state: &'a State) -> Self {
        Self { encoder, state, values: Vec::new(), tasks: Vec::new(), found: Vec::new() }
    }

    pub fn matches(&mut self, trigger: &'a [Pattern], variables: usize, generation: u32) -> Vec<Match> {
        self.values.clear();
        self.values.resize(variables, None);
        self.with(trigger.iter().map(|part| Task::Part(part, None)), generation);
        std::mem::take(&mut self.found)
    }

    /// Goes on with these tasks first. The stack is left as it was.
    fn with(&mut self, first: impl DoubleEndedIterator<Item = Task<'a>>, generation: u32) {
        let height = self.tasks.len();
        self.tasks.extend(first.rev());
        self.go_on(generation);
        self.tasks.truncate(height);
    }

    fn go_on(&mut self, generation: u32) {
        let Some(task) = self.tasks.pop() else {
            return self.found.push(Match { values: self.values.clone(), generation });
        };
        self.encoder.solver.spend(1);
        match &task {
            _ if self.encoder.solver.steps_left() == 0 => {}
            Task::Part(Pattern::Application(head, args), target) => {
                for &node in self.candidates(*head, args, *target) {
                    if *head != Head::Product || target.is_none_or(|target| self.agree(node, target)) {
                        self.descend(node, args, generation);
                    }
                }
            }
            Task::Part(Pattern::Equation(sum, known), _) => {
                self.with([Task::Part(sum, Some(*known))].into_iter(), generation);
            }
            Task::Part(_, None) => self.go_on(generation),
            Task::Part(Pattern::Known(node), Some(target)) if self.agree(*node, *target) => self.go_on(generation),
            Task::Part(Pattern::Known(_), Some(_)) => {}
            Task::Part(Pattern::Variable(position), Some(target)) => self.bind(*position, *target, generation),
            Task::Part(Pattern::Sum(sum), Some(target)) => {
                let rest = self.encoder.solver.form(*target).minus(&sum.known);
                self.match_rest(sum, 0, &rest, generation);
            }
            Task::Rest(sum, position, rest) => self.match_rest(sum, *position, rest, generation),
        }
        self.tasks.push(task);
    }

    fn candidates(&self, head: Head, args: &[Pattern], target: Option<Node>) -> &'a [Node] {
        let (solver, state) = (&self.encoder.solver, self.state);
        let first = match args.first() {
            Some(Pattern::Known(node)) => Some(*node),
            Some(Pattern::Variable(position)) => self.values[*position],
            _ => None,
        };
        match (target, first) {
            // A product has a node for each order of its factors, and those are one value but not one class.
            (Some(target), _) if head != Head::Product => state.applications_in(head, solver.graph.root(target)),
            (_, Some(first)) => state.applications_to(head, state.value(solver, first)),
            (_, None) => state.applications_of(head),
        }
    }

    fn descend(&mut self, node: Node, args: &'a [Pattern], generation: u32) {
        let (height, entry) = (self.tasks.len(), &self.encoder.solver.graph[node]);
        let generation = generation.max(entry.generation);
        self.tasks.extend(args.iter().zip(&entry.args).rev().map(|(arg, target)| Task::Part(arg, Some(*target))));
        self.go_on(generation);
        self.tasks.truncate(height);
    }

    fn bind(&mut self, position: usize, target: Node, generation: u32) {
        let earlier = self.values[position];
        if earlier.is_none_or(|earlier| self.agree(earlier, target)) {
            self.values[position] = earlier.or(Some(target));
            self.go_on(generation);
            self.values[position] = earlier;
        }
    }

    fn match_rest(&mut self, sum: &'a Sum, position: usize, rest: &Linear, generation: u32) {
        self.encoder.solver.spend(4);
        let Some((part, factor)) = sum.parts.get(position) else {
            if self.encoder.solver.simplex.value(rest).is_zero() {
                self.go_on(generation);
            }
            return;
        };
        let after = |matcher: &Self, node: Node| {
            let mut rest = rest.clone();
            rest.add_scaled(matcher.encoder.solver.form(node), &-factor);
            Task::Rest(sum, position + 1, rest)
        };
        match part {
            Pattern::Application(head, args) => {
                for &node in self.candidates(*head, args, None) {
                    self.tasks.push(after(self, node));
                    self.descend(node, args, generation);
                    self.tasks.pop();
                }
            }
            Pattern::Variable(own) if let Some(node) = self.values[*own] => {
                self.with([after(self, node)].into_iter(), generation);
            }
            Pattern::Variable(_) => {
                let is_open =
                    |(later, _): &(Pattern, IBig)| matches!(later, Pattern::Variable(at) if self.values[*at].is_none());
                for share in shares(rest, factor, sum.parts[position + 1..].iter().any(is_open)) {
                    let (mut own, solver) = (share, &self.encoder.solver);
                    for (later, scale) in &sum.parts[position + 1..] {
                        if let Pattern::Variable(at) = later
                            && let Some(node) = self.values[*at]
                        {
                            own.add_scaled(solver.form(node), &-scale);
                        }
                    }
                    if let Some(value) = own.divided_by(factor) {
                        let node = self.encoder.sum(value);
                        self.with([Task::Part(part, Some(node)), after(self, node)].into_iter(), generation);
                    }
                }
            }
            Pattern::Known(_) | Pattern::Sum(_) | Pattern::Equation(..) => {
                unreachable!("a sum is flat, and holds what is known apart")
            }
        }
    }

    fn agree(&self, left: Node, right: Node) -> bool {
        let solver = &self.encoder.solver;
        left == right || self.state.value(solver, left) == self.state.value(solver, right)
    }
}

/// What `factor` times a variable may be of `rest`: all of it, or if another variable can take what is left, one term.
fn shares(rest: &Linear, factor: &IBig, is_shared: bool) -> Vec<Linear> {
    if !is_shared {
        return vec![rest.clone()];
    }
    let terms = rest.multiples.iter().filter(|(_, own)| own.signum() == factor.signum());
    let terms = terms.map(|(var, own)| Linear::from(*var).times(own));
    let mut shares: Vec<Linear> = terms.flat_map(|term| [term.clone(), term.offset(rest.constant.clone())]).collect();
    shares.dedup();
    shares
}
