//! Prepares a query for an encoding that sees each quantifier as a free boolean, by adding the instances
//! and witnesses that are likely to matter. If the facts are unsatisfiable, the query is proved.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::threads::with_stack;
use crate::vc::term::{Op, Query, Sort, Term, Terms};

const ROUNDS: usize = 4;
const MOST_INSTANCES: usize = 200;

type Binding = Vec<(Term, Term)>;

pub struct Ground {
    /// Extends the query's own.
    pub terms: Terms,
    /// No fact is a conjunction.
    pub facts: IndexSet<Term, FxBuildHasher>,
}

/// What stands outside all quantifiers.
#[derive(Default)]
struct Surface {
    applications: IndexSet<Term, FxBuildHasher>,
    /// Each with a truth value that the facts may need it to have.
    quantifiers: Vec<(Term, bool)>,
}

impl Ground {
    pub fn of(query: Query) -> Self {
        let mut ground = Self { terms: query.terms.clone(), facts: IndexSet::default() };
        let denial = ground.terms.not(query.claim);
        [denial].iter().chain(query.hypotheses).chain(&query.axioms()).for_each(|fact| ground.assume(*fact));
        let mut witnessed = FxHashSet::default();
        let mut instances = FxHashSet::default();
        for _ in 0..ROUNDS {
            let surface = ground.surface();
            for &(quantifier, holds) in &surface.quantifiers {
                if holds {
                    for binding in ground.bindings(quantifier, &surface) {
                        if instances.len() < MOST_INSTANCES && instances.insert((quantifier, binding.clone())) {
                            ground.instantiate(quantifier, &binding);
                        }
                    }
                } else if witnessed.insert(quantifier) {
                    ground.witness(quantifier);
                }
            }
        }
        ground
    }

    fn assume(&mut self, fact: Term) {
        let node = self.terms.node(fact).clone();
        match node.op {
            Op::And => node.args.iter().for_each(|part| with_stack(|| self.assume(*part))),
            Op::Not if self.terms.node(node.args[0]).op == Op::Or => {
                for part in self.terms.node(node.args[0]).args.clone() {
                    let denied = self.terms.not(part);
                    with_stack(|| self.assume(denied));
                }
            }
            _ => self.facts.extend([fact]),
        }
    }

    fn assume_under(&mut self, condition: Term, fact: Term) {
        let fact = if self.facts.contains(&condition) { fact } else { self.terms.implies(condition, fact) };
        self.assume(fact);
    }

    fn instantiate(&mut self, quantifier: Term, binding: &Binding) {
        let instance = self.terms.substitute(self.terms.node(quantifier).args[0], binding);
        self.assume_under(quantifier, instance);
    }

    fn witness(&mut self, quantifier: Term) {
        let node = self.terms.node(quantifier).clone();
        let Op::Forall { variables, .. } = node.op else { return };
        let binding: Binding =
            variables.iter().map(|bound| (*bound, self.terms.fresh(self.terms.sort(*bound)))).collect();
        let instance = self.terms.substitute(node.args[0], &binding);
        let (fails, fails_here) = (self.terms.not(quantifier), self.terms.not(instance));
        self.assume_under(fails, fails_here);
    }

    fn surface(&self) -> Surface {
        let mut surface = Surface::default();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<(Term, bool)> = self.facts.iter().rev().map(|fact| (*fact, true)).collect();
        while let Some((term, holds)) = pending.pop() {
            if !seen.insert((term, holds)) {
                continue;
            }
            let node = self.terms.node(term);
            match node.op {
                Op::Forall { .. } => surface.quantifiers.push((term, holds)),
                Op::Not => pending.push((node.args[0], !holds)),
                Op::And | Op::Or => pending.extend(node.args.iter().map(|arg| (*arg, holds))),
                _ => pending.extend(node.args.iter().flat_map(|arg| [(*arg, true), (*arg, false)])),
            }
            if matches!(node.op, Op::Apply(_) | Op::Field { .. } | Op::Construct(_)) {
                surface.applications.insert(term);
            }
        }
        surface
    }

    /// Values for all of a quantifier's variables, from the terms that look like one of its triggers.
    fn bindings(&self, quantifier: Term, surface: &Surface) -> Vec<Binding> {
        let node = self.terms.node(quantifier);
        let Op::Forall { variables, triggers } = &node.op else { return Vec::new() };
        let triggers = if triggers.is_empty() { self.triggers_in(node.args[0], variables) } else { triggers.to_vec() };
        let mut found = Vec::new();
        for trigger in triggers {
            let mut partial = vec![Binding::new()];
            for part in trigger {
                let op = &self.terms.node(part).op;
                let candidates = surface.applications.iter().filter(|term| self.terms.node(**term).op == *op);
                let pairs = partial.iter().flat_map(|binding| candidates.clone().map(move |term| (binding, term)));
                let extended = pairs.filter_map(|(binding, term)| self.matched(part, *term, binding.clone()));
                partial = extended.take(MOST_INSTANCES).collect();
            }
            found.extend(partial.into_iter().filter(|binding| binding.len() == variables.len()));
        }
        found
    }

    /// The applications in `body` that mention every variable and can be matched.
    fn triggers_in(&self, body: Term, variables: &[Term]) -> Vec<Box<[Term]>> {
        let mut open = IndexSet::from([body]);
        let mut next = 0;
        while let Some(&term) = open.get_index(next) {
            let node = self.terms.node(term);
            if !matches!(node.op, Op::Forall { .. }) {
                open.extend(node.args.iter().filter(|arg| self.terms.free_variables(**arg).len() == variables.len()));
            }
            next += 1;
        }
        let usable =
            |term: &Term| matches!(self.terms.node(*term).op, Op::Apply(_)) && self.terms.is_pattern(*term, variables);
        open.into_iter().filter(usable).map(|term| [term].into()).collect()
    }

    /// Any instance is true, so a closed sequence or record in a pattern matches all others: they may be equal.
    fn matched(&self, pattern: Term, term: Term, mut binding: Binding) -> Option<Binding> {
        let (wanted, found) = (self.terms.node(pattern), self.terms.node(term));
        if wanted.sort != found.sort {
            None
        } else if self.terms.is_ground(pattern) {
            (pattern == term || matches!(wanted.sort, Sort::Declared(_))).then_some(binding)
        } else if let Op::Bound(_) = wanted.op {
            match binding.iter().find(|(variable, _)| *variable == pattern) {
                Some((_, earlier)) if *earlier != term => return None,
                Some(_) => {}
                None => binding.push((pattern, term)),
            }
            Some(binding)
        } else if wanted.op == found.op {
            let mut pairs = wanted.args.iter().zip(&found.args);
            pairs.try_fold(binding, |binding, (pattern, term)| with_stack(|| self.matched(*pattern, *term, binding)))
        } else {
            None
        }
    }
}
