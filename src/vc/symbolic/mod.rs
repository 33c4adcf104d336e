//! Runs a function on unknowns. Each check that the interpreter would make becomes a goal under all that is known
//! at that point, and is a fact from there on.

mod arithmetic;
mod calls;
mod closures;
mod collections;
mod equivalence;
mod expression;
mod guesses;
mod induction;
mod isolation;
mod loops;
mod places;
mod proofs;
mod protocols;
mod quantifiers;
mod reading;
mod state;
mod subsumption;
mod tasks;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::term::Term;
use super::theory::Theory;
use super::{Case, Goal, Goals, Guess, Observed, Reason, Scope, Subject};
use crate::ir::{
    Breadth, Clause, Expr, Function, FunctionKind, GoalKind, Instance, Local, Name, Obligation, Site, Type,
};
pub use equivalence::equivalence;
pub use reading::{Reading, Unfolding};
use state::{Entry, State};
use subsumption::Subsuming;

/// Unrolling stops at this many terms.
const MAX_UNROLLED_TERMS: usize = 60_000;

/// With more ways out than this, and more postconditions, the ways are joined: a case for each pair is too many.
const MAX_SEPARATE_RETURNS: usize = 8;

/// An expression's value, or None when control does not come back from it.
type Flow = Option<Term>;

/// What becomes of a check.
enum Checks {
    /// A goal, and then a fact.
    Proved,
    /// A fact: some other function answers for it.
    Assumed,
    /// Nothing: the expression is only being read.
    Ignored,
    /// Likewise, but what a proof would assume is kept, as the hypotheses of the function's statement.
    Stated,
    /// Kept as a formula, under the branches taken since the trail had this length.
    Collected { since: usize, found: Vec<(Obligation, Term)> },
}

impl Checks {
    fn are_off(&self) -> bool {
        matches!(self, Checks::Ignored | Checks::Stated)
    }
}

/// What belongs to the function being run.
struct Frame<'f> {
    function: &'f Function,
    instance: Instance,
    /// The parameters on entry.
    entry: Vec<Term>,
    returns: Vec<(State, Term)>,
    loops: Vec<loops::Exits>,
}

struct Executor<'t, 'a, 'f> {
    theory: &'t mut Theory<'a>,
    frame: Frame<'f>,
    state: State,
    checks: Checks,
    in_spec: bool,
    /// Inside an erased statement.
    in_proof: bool,
    isolation: Option<isolation::Isolation>,
    scope: Scope,
    trap_overflow: bool,
    recursion: calls::Recursion,
    /// How many calls are being unrolled.
    depth: u32,
    goals: IndexMap<Obligation, Vec<Case>, FxBuildHasher>,
    guesses: BTreeMap<Site, Guess>,
    lockstep: Option<equivalence::Lockstep>,
    is_overgrown: bool,
    subsuming: subsumption::Subsuming<'f>,
}

pub fn goals(mut theory: Theory, scope: Scope) -> Option<Goals> {
    let (function, trap_overflow) = (theory.subject, theory.traps);
    let inputs = fresh_inputs(&mut theory, function);
    let mut executor = Executor::new(&mut theory, function, &function.generic_instance(), &inputs);
    (executor.scope, executor.trap_overflow) = (scope, trap_overflow);
    executor.enter();
    let exits = executor.run_to_exits();
    let Executor { goals, guesses, is_overgrown, .. } = executor;
    let goals = goals.into_iter().map(|(obligation, cases)| Goal { obligation, cases }).collect();
    (!is_overgrown).then_some(Goals { terms: theory.terms, goals, exits, guesses })
}

fn fresh_inputs(theory: &mut Theory, function: &Function) -> Vec<Term> {
    function.params.iter().map(|param| theory.fresh(&function.local(param.local).ty)).collect()
}

impl<'t, 'a: 'f, 'f> Executor<'t, 'a, 'f> {
    fn new(theory: &'t mut Theory<'a>, function: &'f Function, instance: &Instance, args: &[Term]) -> Self {
        Executor {
            theory,
            frame: Frame::new(function, instance, args),
            state: State::new(function, args),
            checks: Checks::Proved,
            in_spec: matches!(function.kind, FunctionKind::Spec { .. } | FunctionKind::Lemma),
            in_proof: false,
            isolation: None,
            scope: Scope::Everything,
            trap_overflow: false,
            recursion: calls::Recursion::Unlimited,
            depth: 0,
            goals: IndexMap::default(),
            guesses: BTreeMap::new(),
            lockstep: None,
            is_overgrown: false,
            subsuming: Default::default(),
        }
    }

    /// Learns what a caller guarantees.
    fn enter(&mut self) {
        let function = self.frame.function;
        self.assume_arguments();
        for (param, value) in function.params.iter().zip(self.frame.entry.clone()) {
            let ty = function.local(param.local).ty.clone();
            if let Scope::UpTo(bound) = self.scope {
                let small = self.within_bound(value, &ty, bound, &mut Vec::new());
                self.assume(small);
            }
            self.observe(Subject::Input(param.local), value, ty);
        }
        let mut laws = self.theory.view.laws();
        laws.retain(|law| self.theory.may_assume(law));
        for law in laws {
            let holds = self.theory.law(&law);
            self.assume(holds);
        }
        self.assume_preconditions();
        if self.must_end(function.name)
            && let Some(measure) = &function.measure
        {
            self.measure(measure);
        }
        if self.scope == Scope::ByInduction {
            self.assume_induction_hypotheses();
        }
    }

    fn assume_arguments(&mut self) {
        let (function, takes) = (self.frame.function, self.theory.takes(self.frame.function));
        for (param, value) in function.params.iter().zip(self.frame.entry.clone()) {
            let ty = self.local_type(param.local);
            // A spec function is called on anything, and defined only where what is known here holds.
            if !function.is_spec() || self.theory.guards(function, param.local) {
                let valid = self.theory.valid_as(value, &ty, takes.max(function.least_breadth(param.local.index())));
                self.assume(valid);
            }
        }
    }

    fn assume_preconditions(&mut self) {
        for clause in &self.frame.function.requires {
            if let Some(holds) = self.spec_value(&clause.expr) {
                self.learn(holds, Reason::Clause(clause.site));
            }
        }
    }

    /// Runs the body, and checks the postconditions on each way out of it.
    fn run_to_exits(&mut self) -> Vec<Case> {
        let function = self.frame.function;
        let mut returns = match function.code() {
            Some(body) => self.run_body(body),
            None => self.return_anything(),
        };
        if returns.len() > MAX_SEPARATE_RETURNS && function.ensures.len() > MAX_SEPARATE_RETURNS {
            returns = Vec::from_iter(State::join(returns, &mut self.theory.terms));
        }
        let mut exits = Vec::new();
        for (state, result) in returns {
            self.state = state;
            let never = self.theory.terms.bool(false);
            exits.push(self.state.case(never));
            self.leave(result);
        }
        exits
    }

    fn run_body(&mut self, body: &Expr) -> Vec<(State, Term)> {
        if let Some(result) = self.value(body) {
            self.frame.returns.push((self.state.clone(), result));
        }
        std::mem::take(&mut self.frame.returns)
    }

    /// Stands in for a trusted body, whose contract must still be well defined.
    fn return_anything(&mut self) -> Vec<(State, Term)> {
        let function = self.frame.function;
        for param in function.params.iter().filter(|param| param.passing.is_mutable()) {
            let before = self.frame.entry[param.local.index()];
            let after = self.lent_back(before, param.passing, &function.local(param.local).ty);
            self.state.set(param.local, after);
        }
        let result = self.arbitrary(function.result_type());
        vec![(self.state.clone(), result)]
    }

    fn leave(&mut self, result: Term) {
        let function = self.frame.function;
        for param in function.params.iter().filter(|param| !param.passing.is_mutable()) {
            self.state.set(param.local, self.frame.entry[param.local.index()]);
        }
        self.state.set(function.result, result);
        if function.kind == FunctionKind::Lemma && function.code().is_some() && !function.result_type().is_unit() {
            let valid = self.theory.valid_as(result, &self.local_type(function.result), Breadth::AnyLength);
            self.check(GoalKind::Conforms, Function::NAME_SITE, valid);
        }
        for clause in &function.ensures {
            if function.code().is_some() {
                self.check_clause(clause, GoalKind::Postcondition);
            } else if let Some(holds) = self.spec_value(&clause.expr) {
                self.assume(holds);
            }
        }
    }

    fn must_end(&self, callee: Name) -> bool {
        let function = match &self.subsuming {
            Subsuming::No => self.frame.function,
            Subsuming::Calling(given) => given.passer.function,
            // Its measure may be one that was inferred, which is not at hand.
            Subsuming::Watching(..) => return false,
        };
        !function.may_diverge() && self.theory.view.cycle(function.name).contains(&callee)
    }

    fn in_verus_spec(&self) -> bool {
        self.in_spec && self.frame.function.is_rust()
    }

    fn instantiate(&self, ty: &Type) -> Type {
        ty.substitute(&self.frame.instance.type_args)
    }

    fn local_type(&self, local: Local) -> Type {
        self.instantiate(&self.frame.function.local(local).ty)
    }

    fn assume(&mut self, fact: Term) {
        if self.theory.terms.as_bool(fact) != Some(true) {
            self.state.trail.push(Entry::Fact(fact));
        }
    }

    fn learn(&mut self, fact: Term, reason: Reason) {
        if !self.checks.are_off() {
            self.theory.terms.because(fact, reason);
        }
        self.assume(fact);
    }

    /// Which values the running function's variables are known to be among.
    fn breadth(&self) -> Breadth {
        self.theory.totality(self.frame.function).makes
    }

    fn valid(&mut self, value: Term, ty: &Type) -> Term {
        self.theory.valid_as(value, ty, self.breadth())
    }

    fn assume_valid(&mut self, value: Term, ty: &Type) {
        let valid = self.valid(value, ty);
        self.learn(valid, Reason::Types);
    }

    fn arbitrary(&mut self, ty: &Type) -> Term {
        let value = self.theory.fresh(ty);
        self.assume_valid(value, ty);
        value
    }

    fn observe(&mut self, subject: Subject, term: Term, ty: Type) {
        if !ty.is_unit() && self.depth == 0 {
            self.state.trail.push(Entry::Seen(Observed { subject, term, ty }));
        }
    }

    /// Raises a goal, without making it a fact. Tells whether later goals may rely on it.
    fn demand(&mut self, obligation: Obligation, claim: Term) -> bool {
        let obligation = match (&self.subsuming, obligation.kind) {
            (Subsuming::Calling(given), kind @ GoalKind::Termination) => Obligation { kind, site: given.site },
            (Subsuming::Calling(given), _) => Obligation { kind: GoalKind::Subsumption, site: given.site },
            (Subsuming::No | Subsuming::Watching(..), kind) => self.frame.function.obligation(kind, obligation.site),
        };
        match &mut self.checks {
            Checks::Ignored | Checks::Stated => false,
            Checks::Assumed => true,
            Checks::Collected { since, found } => {
                let reached = self.state.branches_since(*since, &mut self.theory.terms);
                found.push((obligation, self.theory.terms.implies(reached, claim)));
                false
            }
            Checks::Proved if self.frame.function.name.is_only_read() && obligation.kind != GoalKind::Postcondition => {
                false
            }
            // A spec function is total: it only has to end.
            Checks::Proved
                if self.frame.function.is_spec() && !self.in_proof && obligation.kind != GoalKind::Termination =>
            {
                false
            }
            Checks::Proved => {
                let case = (self.theory.terms.as_bool(claim) != Some(true)).then(|| self.case(claim));
                self.goals.entry(obligation).or_default().extend(case);
                true
            }
        }
    }

    fn check(&mut self, kind: GoalKind, site: Site, claim: Term) {
        if self.in_verus_spec() && self.frame.function.leaves_unspecified(kind) {
            return;
        }
        let is_trapped = kind == GoalKind::Overflow && self.trap_overflow && !self.in_spec;
        if is_trapped || self.demand(Obligation { kind, site }, claim) {
            self.learn(claim, Reason::Checked(Obligation { kind, site }));
        }
    }

    fn check_clause(&mut self, clause: &Clause, kind: GoalKind) {
        if let Some(claim) = self.spec_value(&clause.expr) {
            self.check(kind, clause.site, claim);
        }
    }

    fn spec_value(&mut self, expr: &Expr) -> Flow {
        let outer = std::mem::replace(&mut self.in_spec, true);
        let value = self.value(expr);
        self.in_spec = outer;
        value
    }

    fn with_checks<T>(&mut self, checks: Checks, run: impl FnOnce(&mut Self) -> T) -> (T, Checks) {
        let outer = std::mem::replace(&mut self.checks, checks);
        let result = run(self);
        (result, std::mem::replace(&mut self.checks, outer))
    }

    /// The value of a clause or a measure, with no goal for its being well defined.
    fn read(&mut self, expr: &Expr) -> Term {
        let (value, _) = self.with_checks(Checks::Ignored, |executor| executor.spec_value(expr));
        value.expect("a clause cannot jump")
    }

    /// Whether unrolling has gone too far to go on.
    fn has_overgrown(&mut self) -> bool {
        self.is_overgrown |= self.theory.terms.count() > MAX_UNROLLED_TERMS;
        self.is_overgrown
    }

    /// That no collection in a value is longer than `bound`. `enclosing` stops it at recursive types.
    fn within_bound(&mut self, value: Term, ty: &Type, bound: u32, enclosing: &mut Vec<Type>) -> Term {
        let mut parts = Vec::new();
        if matches!(ty, Type::Seq(_) | Type::Str | Type::Map(..)) {
            let len = self.theory.len(value);
            parts.push(self.theory.terms.between(0, len, bound));
        } else if !enclosing.contains(ty) {
            enclosing.push(ty.clone());
            for (variant, types) in (0..).zip(self.theory.view.variants(ty)) {
                for (field, field_type) in (0..).zip(&types) {
                    let (is, part) =
                        (self.theory.terms.is(value, variant), self.theory.terms.field(value, variant, field));
                    let small = self.within_bound(part, field_type, bound, enclosing);
                    parts.push(self.theory.terms.implies(is, small));
                }
            }
            enclosing.pop();
        }
        self.theory.terms.and(&parts)
    }
}

impl<'f> Frame<'f> {
    fn new(function: &'f Function, instance: &Instance, args: &[Term]) -> Self {
        Frame { function, instance: instance.clone(), entry: args.to_vec(), returns: Vec::new(), loops: Vec::new() }
    }
}
