//! The ladder's provers and routine guesses, lent to repair, which tries many annotations on one function.

use super::engines::{Engines, Push};
use super::infer::{self, loop_guesses};
use super::{Context, knowledge};
use crate::ir::{Expr, Function, Program, Site};
use crate::vc::term::Terms;
use crate::vc::{Case, Goals, Knowledge, Scope};

pub struct Workbench<'a> {
    engines: Engines<'a>,
    knowledge: Knowledge,
}

impl<'a> Workbench<'a> {
    /// Knows all that the ladder would about the spec functions that `function` mentions.
    pub fn new(context: &'a Context<'a>, function: &Function) -> Self {
        let mut engines = Engines::new(context);
        let mut knowledge = knowledge::definitions(&mut engines, function);
        knowledge::add_lemmas(&mut engines, function, &mut knowledge, &mut Vec::new());
        Workbench { engines, knowledge }
    }

    pub fn context(&self) -> &'a Context<'a> {
        self.engines.context
    }

    /// The function with the invariants that the ladder tries by itself, none of them proved yet.
    pub fn with_routine_guesses(&self, function: &Function) -> Function {
        loop_guesses::with_invariants(self.engines.context.program, function)
    }

    /// What the ladder tries for the loop at `site`, if that has no measure.
    pub fn routine_measures(function: &Function, site: Site) -> Vec<Expr> {
        loop_guesses::measures(function, site)
    }

    /// What the ladder tries for a recursive function that has no measure.
    pub fn recursion_measures(program: &Program, function: &Function) -> Vec<Vec<Expr>> {
        let unmeasured = Function { measure: None, ..function.clone() };
        let variants = infer::with_each_measure(program, &unmeasured);
        variants.into_iter().filter_map(|variant| Some(variant.measure?.parts)).collect()
    }

    pub fn goals(&mut self, function: &Function) -> Goals {
        self.engines.goals(function, &self.knowledge, Scope::Guessing).expect("nothing is unrolled")
    }

    /// With the effort that the ladder gives to a guess.
    pub fn holds_at_a_glance(&mut self, terms: &Terms, case: &Case) -> bool {
        self.engines.settle(terms, std::slice::from_ref(case), Push::Sift).is_proved()
    }

    /// With the effort that the ladder first gives to a written goal.
    pub fn holds(&mut self, terms: &Terms, case: &Case) -> bool {
        let brief = self.engines.brief();
        self.engines.settle(terms, std::slice::from_ref(case), brief).is_proved()
    }
}
