//! Proves a function's goals under chosen subsets of its guessed invariants: to find the largest subset that holds
//! together, and then the few in it that the function's own goals need.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{comparison, has_quantifier, size};
use crate::ir::{Expr, Function, GoalKind, Obligation, Site};
use crate::ladder::Workbench;
use crate::prove::{Effort, Formula, fast};
use crate::vc::term::{Op, Query, Symbol, Term, Terms};
use crate::vc::{Case, Goals};

pub type Chosen = FxHashSet<Site>;

/// Bounds this large come from types. They rarely matter, and they lead the Horn engine astray.
const TYPE_SIZED: u32 = 1 << 30;
const MOST_NARROWINGS: usize = 40;
const LARGEST_PLAIN: usize = 7;

/// One case of one goal.
pub struct Condition {
    pub obligation: Obligation,
    /// The guess that it establishes or keeps; None for one of the function's own goals.
    pub owner: Option<Site>,
    /// Each with the guess that it rests on.
    facts: Vec<(Option<Site>, Term)>,
    claim: Term,
}

impl Condition {
    pub fn guesses(&self) -> impl Iterator<Item = Site> {
        self.facts.iter().filter_map(|(guess, _)| *guess)
    }

    fn hypotheses(&self, chosen: &Chosen) -> Vec<Term> {
        self.facts
            .iter()
            .filter(|(guess, _)| guess.is_none_or(|guess| chosen.contains(&guess)))
            .map(|(_, fact)| *fact)
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Glance,
    Full,
    /// Also with few quantified guesses at a time, since together they can swamp the engines.
    Narrowed,
}

pub struct Houdini {
    terms: Terms,
    pub conditions: Vec<Condition>,
    relations: FxHashMap<Site, Symbol>,
    /// The guesses that are one short comparison.
    plain: Chosen,
    quantified: Chosen,
}

impl Houdini {
    pub fn new(bench: &mut Workbench, draft: &Function) -> Houdini {
        let Goals { mut terms, goals, guesses, .. } = bench.goals(draft);
        let switches: FxHashMap<Term, Site> = guesses.iter().map(|(site, guess)| (guess.off, *site)).collect();
        let mut split = FxHashMap::default();
        let mut conditions = Vec::new();
        for goal in goals.iter().filter(|goal| !matches!(goal.obligation.kind, GoalKind::Hole | GoalKind::Assumption)) {
            let is_invariant = matches!(goal.obligation.kind, GoalKind::InvariantEntry | GoalKind::InvariantKept);
            for case in &goal.cases {
                let facts = case
                    .hypotheses
                    .iter()
                    .map(|fact| *split.entry(*fact).or_insert_with(|| unswitched(&mut terms, *fact, &switches)));
                let owner = is_invariant.then_some(goal.obligation.site);
                conditions.push(Condition {
                    obligation: goal.obligation,
                    owner,
                    facts: facts.collect(),
                    claim: case.claim,
                });
            }
        }
        let relations = guesses.iter().filter_map(|(site, guess)| Some((*site, guess.relation?))).collect();
        let those = |wanted: fn(&Expr) -> bool| {
            let clauses = draft.loops().flat_map(|(_, looped)| &looped.invariants);
            clauses.filter(|clause| wanted(&clause.expr)).map(|clause| clause.site).collect()
        };
        let plain = those(|formula| comparison(formula).is_some() && size(formula) <= LARGEST_PLAIN);
        Houdini { terms, conditions, relations, plain, quantified: those(has_quantifier) }
    }

    pub fn holds(&self, bench: &mut Workbench, condition: &Condition, chosen: &Chosen, strength: Strength) -> bool {
        let case = Case::new(condition.hypotheses(chosen), condition.claim);
        match strength {
            Strength::Glance => bench.holds_at_a_glance(&self.terms, &case),
            Strength::Full => bench.holds(&self.terms, &case),
            Strength::Narrowed => self.holds_narrowly(condition, chosen) || bench.holds_at_a_glance(&self.terms, &case),
        }
    }

    /// With the plain guesses, the condition's own, and one that has a quantifier.
    fn holds_narrowly(&self, condition: &Condition, chosen: &Chosen) -> bool {
        let few: Chosen = chosen
            .iter()
            .copied()
            .filter(|guess| self.plain.contains(guess) || Some(*guess) == condition.owner)
            .collect();
        let mut more: Vec<Site> =
            condition.guesses().filter(|guess| chosen.contains(guess) && self.quantified.contains(guess)).collect();
        more.reverse();
        [None].into_iter().chain(more.into_iter().take(MOST_NARROWINGS).map(Some)).any(|more| {
            let hypotheses = condition.hypotheses(&few.iter().copied().chain(more).collect());
            let effort = if more.is_none() { Effort::Full } else { Effort::Glance };
            fast::prove(Query { terms: &self.terms, hypotheses: &hypotheses, claim: condition.claim }, effort).is_ok()
        })
    }

    /// Drops from `alive` each of `tried` that is not established and kept, until the rest are.
    pub fn sift(&self, bench: &mut Workbench, alive: &mut Chosen, tried: &FxHashMap<Site, Strength>) {
        let mut pending: Vec<bool> = self
            .conditions
            .iter()
            .map(|condition| condition.owner.is_some_and(|owner| tried.contains_key(&owner)))
            .collect();
        while pending.contains(&true) {
            for (position, condition) in self.conditions.iter().enumerate() {
                let Some(owner) =
                    condition.owner.filter(|owner| std::mem::take(&mut pending[position]) && alive.contains(owner))
                else {
                    continue;
                };
                if !self.holds(bench, condition, alive, tried[&owner]) {
                    alive.remove(&owner);
                    for (is_pending, other) in pending.iter_mut().zip(&self.conditions) {
                        *is_pending |= other.owner.is_some_and(|own| tried.contains_key(&own))
                            && other.guesses().any(|guess| guess == owner);
                    }
                }
            }
        }
    }

    /// A subset of `offered` that with `given` proves the condition, with no guess to spare and as early in `offered` as
    /// can be. All of them together are taken to prove it.
    pub fn support(
        &self,
        bench: &mut Workbench,
        condition: &Condition,
        given: &Chosen,
        offered: &[Site],
        strength: Strength,
    ) -> Vec<Site> {
        let (mut taken, mut rest) = (Vec::new(), offered);
        loop {
            let mut suffices = |count: usize| {
                let chosen = given.iter().chain(&taken).chain(&rest[..count]).copied().collect();
                self.holds(bench, condition, &chosen, strength)
            };
            if rest.is_empty() || suffices(0) {
                return taken;
            }
            let (mut too_few, mut enough) = (0, rest.len());
            while too_few + 1 < enough {
                let middle = (too_few + enough) / 2;
                if suffices(middle) { enough = middle } else { too_few = middle }
            }
            taken.push(rest[enough - 1]);
            rest = &rest[..enough - 1];
        }
    }

    /// Asks the Horn engine what the relations at `unknowns` must mean for the `wanted` goals to hold.
    pub fn solve(
        &mut self,
        bench: &Workbench,
        alive: &Chosen,
        unknowns: &[Site],
        wanted: &[Obligation],
        keeps_ranges: bool,
        rlimit: u64,
    ) -> Option<Vec<Formula>> {
        let relations: Vec<Symbol> =
            unknowns.iter().map(|site| self.relations.get(site).copied()).collect::<Option<_>>()?;
        let chosen: Chosen = alive.iter().chain(unknowns).copied().collect();
        let is_rule = |condition: &&Condition| {
            condition.owner.map_or(wanted.contains(&condition.obligation), |owner| unknowns.contains(&owner))
        };
        let mut rules: Vec<(Vec<Term>, Term)> = self
            .conditions
            .iter()
            .filter(is_rule)
            .map(|condition| (condition.hypotheses(&chosen), condition.claim))
            .collect();
        for (hypotheses, claim) in &mut rules {
            // A relation's claim comes last, after the conditions for its arguments to be defined.
            let node = self.terms.node(*claim);
            let is_relation =
                |part: &&Term| relations.iter().any(|relation| self.terms.node(**part).op == Op::Apply(*relation));
            *claim = node.args.iter().filter(|_| node.op == Op::And).find(is_relation).copied().unwrap_or(*claim);
            if !keeps_ranges {
                hypotheses.iter_mut().for_each(|fact| *fact = without_ranges(&mut self.terms, *fact));
            }
        }
        let rules: Vec<Query> =
            rules.iter().map(|(hypotheses, claim)| Query { terms: &self.terms, hypotheses, claim: *claim }).collect();
        let context = bench.context();
        context.solvers.solve_horn(&relations, &rules, rlimit, context.cancel)
    }
}

fn unswitched(terms: &mut Terms, fact: Term, switches: &FxHashMap<Term, Site>) -> (Option<Site>, Term) {
    let parts = if terms.node(fact).op == Op::Or { terms.node(fact).args.to_vec() } else { vec![fact] };
    let (own, rest): (Vec<Term>, Vec<Term>) = parts.iter().partition(|part| switches.contains_key(part));
    own.first().map_or((None, fact), |switch| (Some(switches[switch]), terms.or(&rest)))
}

fn is_type_sized(terms: &Terms, term: Term) -> bool {
    let node = terms.node(term);
    match terms.as_int(term) {
        Some(value) => *value > TYPE_SIZED.into() || -value > TYPE_SIZED.into(),
        None => {
            matches!(node.op, Op::Not | Op::Le | Op::Add | Op::Mul)
                && node.args.iter().any(|part| is_type_sized(terms, *part))
        }
    }
}

fn without_ranges(terms: &mut Terms, fact: Term) -> Term {
    let node = terms.node(fact).clone();
    match node.op {
        Op::And | Op::Or => {
            let parts: Vec<Term> = node.args.iter().map(|part| without_ranges(terms, *part)).collect();
            terms.rebuild(fact, &parts)
        }
        _ if is_type_sized(terms, fact) => terms.bool(true),
        _ => fact,
    }
}
