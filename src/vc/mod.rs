//! The proving meaning: turns a function into goals, as first-order terms that any engine can read.
//! `symbolic` runs the function on unknowns, and `theory` says what the values that it meets are.

mod address;
mod goal;
mod reason;
mod symbolic;
pub mod term;
mod theory;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Breadth, Expr, Function, Name, View};
pub use address::addressed;
pub use goal::{Case, Goal, Goals, Guess, Isolated, Observed, Subject};
pub use reason::Reason;
use theory::Theory;

/// How deep recursive spec functions are unfolded in a proof for all inputs.
const FUEL: u32 = 2;
/// Enough for a short list whose length is known.
pub const DEEP_FUEL: u32 = 6;

/// What has been proved about spec functions, and so may be assumed.
#[derive(Clone, Default)]
pub struct Knowledge {
    /// The recursive ones whose whole cycle is proved to end.
    pub ending: FxHashSet<Name>,
    pub lemmas: Vec<Arc<Lemma>>,
    /// Recursions are unfolded further than usual.
    pub unfolds_deeply: bool,
    /// The `proof fn`s that are proved for more values than code can hold.
    pub general: FxHashMap<Name, Breadth>,
    /// The subject's bounds may be met by impls that are not total: see `theory::instances`.
    pub is_cautious: bool,
    /// That is so, or such an impl is below the subject. All of the above is then proved cautiously.
    pub meets_partial_impls: bool,
    /// The generic functions that are proved cautiously.
    pub cautious: FxHashSet<Name>,
}

impl Knowledge {
    pub fn learn(&mut self, lemma: Arc<Lemma>) {
        self.general.extend(lemma.is_general.then_some((lemma.statement.name, Breadth::AnyShape)));
        self.lemmas.push(lemma);
    }
}

/// A fact about a recursive spec function, brought in wherever its trigger is mentioned.
pub struct Lemma {
    pub about: Name,
    /// A `proof fn` with the type parameters of `about`.
    pub statement: Function,
    /// Calls that together mention every parameter of `statement`.
    pub trigger: Vec<Expr>,
    pub usage: LemmaUse,
    /// It holds for `Breadth::AnyShape`; its statement then has a name of its own.
    pub is_general: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LemmaUse {
    /// For every call, also those that unfolding brings in.
    Always,
    /// Only for the calls that are written, since it brings in more.
    Once,
    /// Like `Once`, and it says that the function is a sum over the sequence at this position.
    Sum(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// All inputs: loops are cut at their invariants, and calls go through contracts.
    Everything,
    /// Likewise, and a lemma may assume itself where its measure is lower.
    ByInduction,
    /// Like `Everything`, but each inferred invariant is assumed behind a switch of its own: see `Goals::guesses`.
    Guessing,
    /// Loops, recursion and input collections up to a bound, unrolled.
    UpTo(u32),
}

pub struct Setting<'a> {
    pub view: &'a View<'a>,
    pub knowledge: &'a Knowledge,
    pub trap_overflow: bool,
}

/// The goals of the view's subject. None when unrolling makes them too large.
pub fn goals(setting: &Setting, scope: Scope) -> Option<Goals> {
    require_valid(setting, setting.view.subject);
    let fuel = if let Scope::UpTo(bound) = scope { bound.max(FUEL) } else { FUEL };
    let fuel = if setting.knowledge.unfolds_deeply { fuel.max(DEEP_FUEL) } else { fuel };
    symbolic::goals(Theory::new(setting, fuel), scope)
}

/// Goals that hold only if `mutant` gives what the subject does, wherever it neither faults nor runs for ever.
/// The subject must be proved. None when the two are too unlike to compare.
pub fn equivalence(setting: &Setting, mutant: &Function) -> Option<Goals> {
    [setting.view.subject, mutant].into_iter().for_each(|function| require_valid(setting, function));
    symbolic::equivalence(Theory::new(setting, FUEL), mutant)
}

/// Whoever makes IR that is not valid gets forge's own failure, and never a proof.
fn require_valid(setting: &Setting, function: &Function) {
    if let Err(invalid) = crate::validate::admit(setting.view.whole(), function) {
        panic!("the prover was given a function that is not valid: {}", invalid.error.message);
    }
}
