//! Calls of abstract functions, which go to the implementation or the function value that the evidence names.

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Choice, Evidence, Inconclusive, Value};
use crate::ir::{GoalKind, Site};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn dispatch(&mut self, frame: &Frame) -> Flow<Value> {
        let Some(instance) = self.program.resolve(frame.function.name, frame.types, frame.evidence) else {
            return self.make_up_value(frame);
        };
        let (callee, base) = (self.callee(instance.name), self.stack.len());
        self.ran_callees = true;
        self.stack.extend_from_within(frame.base..frame.base + callee.params.len());
        let inner = self.open_frame(callee, base, &instance, |_| true);
        let result = self.nested(|machine| machine.finish_call(&inner, true));
        for changed in callee.outputs().skip(1) {
            self.stack.swap(frame.slot(changed), inner.slot(changed));
        }
        self.stack.truncate(base);
        result
    }

    /// The oracle stands in for a function that the one under test takes. A pure one answers alike each time.
    fn make_up_value(&mut self, frame: &Frame) -> Flow<Value> {
        let Some(forward) = frame.function.ties.forward.as_ref().filter(|_| self.effects.is_none()) else {
            return Err(self.halt(Inconclusive::NoBody(frame.function.name)));
        };
        let arguments = self.stack[frame.base..=frame.base + forward.arity].to_vec();
        let question = (frame.function.result_type().substitute(frame.types), arguments);
        if let Some(answer) = self.oracle.answers.get(&question).filter(|_| frame.function.is_pure()) {
            // A mutant may lack the call that asked first, and must still get this answer here.
            let (site, value) = (self.oracle.site, answer.clone());
            if !self.settings.annotations && self.oracle.choices.iter().all(|choice| choice.site != site) {
                self.oracle.choices.push(Choice {
                    site,
                    callee: frame.function.name,
                    value: value.clone(),
                    ty: question.0,
                });
            }
            return Ok(value);
        }
        let answer = self.consult_oracle(frame)?;
        self.oracle.answers.insert(question, answer.clone());
        Ok(answer)
    }

    /// A fault in a function value, or in what a receiver was promised of it, is that of the call that passed it.
    #[cold]
    pub(super) fn blame_passer(&mut self, call: Site, caller: &Frame) {
        let Some(fault) = &self.fault else { return };
        let site = caller.function.passed_at(call).find_map(|passed| {
            let (runner, _) = passed.ty.runner()?;
            let is_promise = matches!(fault.obligation.kind, GoalKind::Postcondition | GoalKind::Refinement { .. });
            let keeps = (fault.function == passed.contract && is_promise).then_some(passed.keeps);
            (fault.function == runner).then_some(passed.admits).or(keeps)
        });
        if let Some((site, fault)) = site.and_then(|site| Some((site, self.fault.take()?)))
            && self.raise(GoalKind::Subsumption, site, Evidence::Within(fault.clone()), None, caller) != Stop::Fault
        {
            self.fault = Some(fault);
        }
    }
}
