//! The battery's questions to the provers, each put as a variant of the function.

use super::variants;
use crate::eval::Value;
use crate::ir::{Function, Program};
use crate::ladder::{self, Attempt, Context, Patience};

pub(super) struct Provers<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    /// Some answer was lost, so what follows from the answers cannot be kept.
    pub disturbed: bool,
    context: &'a Context<'a>,
    is_exact: Option<bool>,
}

/// Proved, or else some inputs that may show why not.
pub(super) type Answer = Result<(), Vec<Vec<Value>>>;

impl<'a> Provers<'a> {
    pub fn new(context: &'a Context<'a>, function: &'a Function) -> Provers<'a> {
        Provers { program: context.program, function, disturbed: false, context, is_exact: None }
    }

    fn answer(&mut self, ask: impl FnOnce(&Context) -> Attempt) -> Answer {
        let attempt =
            if self.disturbed || self.context.cancel.is_cancelled() { Attempt::Disturbed } else { ask(self.context) };
        match attempt {
            Attempt::Proved => Ok(()),
            Attempt::Unproved(guesses) => Err(guesses),
            Attempt::Disturbed => {
                self.disturbed = true;
                Err(Vec::new())
            }
        }
    }

    pub fn prove(&mut self, variant: &Function) -> Answer {
        self.answer(|context| ladder::attempt(context, variant, Patience::Brief))
    }

    /// For a variant that needs all that the function's own proof did.
    pub fn prove_patiently(&mut self, variant: &Function) -> Answer {
        self.answer(|context| ladder::attempt(context, variant, Patience::Full))
    }

    pub fn behaves_the_same(&mut self, mutant: &Function, effects: bool) -> Answer {
        let function = self.function;
        self.answer(|context| ladder::same_behaviour(context, function, mutant, effects))
    }

    /// Whether the contract admits only one result for each input.
    pub fn is_exact(&mut self) -> bool {
        let function = self.function;
        let is_exact = self.is_exact.unwrap_or_else(|| {
            variants::defines_outputs(function) || self.prove(&variants::admits_one_result(function)).is_ok()
        });
        *self.is_exact.insert(is_exact)
    }
}
