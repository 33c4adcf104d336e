//! A machine's goals, in terms of its states and steps rather than of the function that stands for it.

use super::{Named, Wording};
use crate::eval::{Evidence, Value, literal};
use crate::ir::{GoalKind, Machine, Obligation};
use crate::ladder::{GoalVerdict, Outcome, Subject};
use crate::search::Step;

/// A longer run is listed rather than written as one expression.
const MAX_NESTED: usize = 8;

impl Machine<'_> {
    /// `ship(3)`.
    pub fn step_text(&self, step: &Step) -> String {
        let (name, arguments) = (self.moves[step.index].callee.name, self.argument_texts(step));
        if arguments.is_empty() { name.to_string() } else { format!("{name}({})", arguments.join(", ")) }
    }

    fn argument_texts(&self, step: &Step) -> Vec<String> {
        let each = self.moves[step.index];
        let locals = &each.callee.locals[usize::from(!each.is_init)..];
        step.arguments.iter().zip(locals).map(|(value, local)| literal(self.program, value, &local.ty)).collect()
    }

    /// `new_order, pay ×3, ship`.
    pub fn run_text(&self, run: &[Step]) -> String {
        let each = run.chunk_by(|a, b| a == b).map(|same| match same.len() {
            1 => self.step_text(&same[0]),
            count => format!("{} ×{count}", self.step_text(&same[0])),
        });
        each.collect::<Vec<_>>().join(", ")
    }

    /// To paste at the prompt, unless it is long.
    pub(super) fn call_text(&self, inputs: &[Value]) -> String {
        let run = self.run_of(inputs);
        if run.len() > MAX_NESTED {
            return self.run_text(&run);
        }
        let call = |state: Option<String>, step: &Step| {
            let arguments: Vec<String> = state.into_iter().chain(self.argument_texts(step)).collect();
            Some(format!("{}({})", self.moves[step.index].callee.name, arguments.join(", ")))
        };
        run.iter().fold(None, call).unwrap_or_default()
    }

    fn move_of(&self, goal: Obligation) -> Option<crate::ir::MachineMove<'_>> {
        self.moves
            .iter()
            .copied()
            .find(|each| each.site == goal.site && matches!(goal.kind, GoalKind::TypeInvariant { .. }))
    }

    /// The state inside the struct that holds it.
    fn held_text(&self, held: &Value) -> Option<String> {
        Some(literal(self.program, held.parts().first()?, self.state))
    }

    /// From an open goal's model: the state before the last call, and after it.
    pub(super) fn allowed_state(&self, state: &[(Subject, Value)]) -> Vec<Named> {
        let is_held = |subject: &Subject| matches!(subject, Subject::Loop(_, local) if self.function.local(*local).ty == self.wrapper());
        let before = state.iter().find(|(subject, _)| is_held(subject)).and_then(|(_, held)| self.held_text(held));
        let after = state.iter().rfind(|(subject, _)| matches!(subject, Subject::Call(_)));
        let after = after.map(|(_, value)| literal(self.program, value, self.state));
        [("before", before), ("after", after)]
            .into_iter()
            .filter_map(|(name, text)| Some((name.into(), text?)))
            .collect()
    }
}

impl<'a> Wording<'a> {
    pub(super) fn machine(&self) -> Option<Machine<'a>> {
        Machine::of(self.program, self.function)
    }

    pub(super) fn machine_explanation(&self, goal: &GoalVerdict) -> Option<String> {
        let machine = self.machine()?;
        let (each, clause) = (machine.move_of(goal.obligation)?, self.quote(self.related(goal.obligation)?.0));
        let name = each.callee.name;
        Some(match &goal.outcome {
            Outcome::Refuted(found) => {
                let Evidence::Invalid(held, _) = &found.fault().evidence else { return None };
                let run = machine.run_text(&machine.run_of(found.inputs()));
                format!("after {run} the state is {}, which breaks {clause}", machine.held_text(held)?)
            }
            Outcome::Open(state) if state.is_empty() => return None,
            Outcome::Open(_) if each.is_init => {
                format!("no run broke it, but the contract of `{name}` allows a state that does")
            }
            Outcome::Open(_) => format!(
                "no run from an initial state broke it, but the invariant and the contract of `{name}` allow a step that does"
            ),
            Outcome::Proved(_) | Outcome::Unknown => return None,
        })
    }

    pub(super) fn machine_suggestion(&self, goal: &GoalVerdict) -> Option<String> {
        let machine = self.machine()?;
        let each = machine.move_of(goal.obligation)?;
        let (name, words) = (each.callee.name, Wording { function: each.callee, ..*self }.keywords());
        let [requires, ensures] = [words.requires, words.ensures].map(|word| word.trim_end_matches(':'));
        Some(match &goal.outcome {
            Outcome::Refuted(_) => format!(
                "rule this step out with a `{requires}` on `{name}`, or correct it or the invariant; `:trace` shows each state"
            ),
            Outcome::Open(_) if each.is_init => format!("say more of the result in an `{ensures}` of `{name}`"),
            Outcome::Open(_) => format!(
                "say more of the result in an `{ensures}` of `{name}`, or rule the state before out with another `inv`"
            ),
            Outcome::Proved(_) | Outcome::Unknown => return None,
        })
    }
}
