//! What went wrong, with the values.

use dashu_int::IBig;

use super::{Wording, shift_limit};
use crate::eval::{Evidence, Fault, literal};
use crate::ir::{ExprKind, GoalKind, Type};
use crate::ladder::{GoalVerdict, Outcome, Subject};

fn numbers(values: &[IBig]) -> String {
    let each: Vec<String> = values.iter().map(IBig::to_string).collect();
    if let [only] = &each[..] { only.clone() } else { format!("({})", each.join(", ")) }
}

impl Wording<'_> {
    /// None for a proved goal.
    pub fn explanation(&self, goal: &GoalVerdict) -> Option<String> {
        let state = match &goal.outcome {
            _ if let Some(text) = self.machine_explanation(goal) => return Some(text),
            Outcome::Proved(_) => return None,
            Outcome::Refuted(counterexample) => return Some(self.fault(counterexample.fault())),
            Outcome::Unknown => return Some("the solver ran out before it could prove this or break it".into()),
            Outcome::Open(state) => state,
        };
        let has = |wanted: fn(&Subject) -> bool| state.iter().any(|(subject, _)| wanted(subject));
        let allowed_by = match (has(|s| matches!(s, Subject::Loop(..))), has(|s| matches!(s, Subject::Call(_)))) {
            (true, true) => "the invariants and the callees' contracts allow",
            (true, false) => "the invariants allow",
            (false, true) => "the callees' contracts allow",
            (false, false) if has(|s| matches!(s, Subject::Trial(..))) => "the contracts allow",
            (false, false) => "what the prover knows allows",
        };
        Some(match goal.obligation.kind {
            GoalKind::Hole => "there is no code here yet".into(),
            GoalKind::Assumption => "this is assumed, and nothing proves it".into(),
            GoalKind::Termination if self.is_loop(goal.obligation.site) => {
                "the loop has no measure, and no obvious one falls".into()
            }
            GoalKind::InvariantKept if !state.is_empty() => {
                format!("no run broke it, but it is not inductive: {allowed_by} a state from which one turn breaks it")
            }
            _ if state.is_empty() => "no proof was found, and no run broke it".into(),
            _ if !has(|s| !matches!(s, Subject::Input(_))) => {
                "no proof was found; the solver doubts this input, but running it showed no fault".into()
            }
            _ => format!("no run broke it, but {allowed_by} a state that does"),
        })
    }

    /// A fault in this function: `a + b is 4294967296`.
    pub fn fault(&self, fault: &Fault) -> String {
        let (site, source) = (fault.obligation.site, self.source(fault.obligation.site));
        match (&fault.evidence, fault.obligation.kind) {
            (Evidence::Arithmetic { exact: Some(exact), .. }, _) => {
                format!("{} is {exact}", self.function.find(site).map_or(source, |node| self.operation(node)))
            }
            (Evidence::Arithmetic { operands, .. }, GoalKind::Shift) => {
                let limit = self.function.find(site).map_or(64, shift_limit);
                format!(
                    "{source} shifts by {}, outside 0..{limit}",
                    numbers(&operands[operands.len().saturating_sub(1)..])
                )
            }
            (Evidence::Arithmetic { .. }, GoalKind::Division) => format!("{source} divides by zero"),
            (Evidence::Arithmetic { operands, .. }, _) => format!("{source} overflows on {}", numbers(operands)),
            (Evidence::Bounds { indexes, .. }, _) if indexes.is_empty() => format!("{source} finds nothing there"),
            (Evidence::Bounds { length, indexes }, _) => {
                format!("{source} is at {}, and the length is {length}", numbers(indexes))
            }
            (Evidence::Clause { indexes, sides }, kind) => {
                let mut text = match kind {
                    GoalKind::InvariantEntry => format!("{source} is false on a real run, before the first turn"),
                    GoalKind::InvariantKept => format!("{source} is false on a real run, after a turn"),
                    GoalKind::Refinement { condition } => {
                        format!("{} breaks {}", self.refined(site), self.source(condition))
                    }
                    _ => format!("{source} is false"),
                };
                let positions = indexes.iter().map(|(local, value)| match self.named(*local, value) {
                    Some((name, value)) => format!("{name} = {value}"),
                    None => format!("index {}", literal(self.program, value, &Type::Exact)),
                });
                let sides = sides.iter().filter_map(|(site, value)| {
                    let side = self.function.find(*site).filter(|side| side.written || side.as_local().is_some())?;
                    let (name, value) = (self.source(*site), literal(self.program, value, &side.ty));
                    (name != value && name != source && !matches!(side.kind, ExprKind::Int(_)))
                        .then(|| format!("{name} is {value}"))
                });
                for (lead, parts) in [(" at ", positions.collect::<Vec<_>>()), (": ", sides.collect())] {
                    if !parts.is_empty() {
                        text = format!("{text}{lead}{}", parts.join(", "));
                    }
                }
                text
            }
            (Evidence::Arguments(args), GoalKind::Precondition { callee, clause }) => {
                let clause = self.requirement((callee, site), clause);
                if callee.is_internal() {
                    return format!("{clause} is false");
                }
                let callee = Wording { function: self.program.function(callee), ..*self };
                format!("it calls {}, for which {clause} is false", callee.call(args))
            }
            (Evidence::Arguments(args), GoalKind::Assertion) if args.is_empty() => {
                format!("a real run reaches {source}")
            }
            (Evidence::Arguments(_), GoalKind::Assertion) => format!("{source} fails"),
            (Evidence::Within(inner), _) => self.fault_within(inner),
            (Evidence::Arguments(_), _) => format!("{source} has arguments that are not allowed"),
            (Evidence::Invalid(state, ty @ Type::Data(effect, _)), GoalKind::EffectState) => {
                format!("{effect} is {} there", literal(self.program, state, ty))
            }
            (Evidence::Invalid(value, ty), _) => match self.related(fault.obligation) {
                Some((span, _)) => format!("{} breaks {}", literal(self.program, value, ty), self.quote(span)),
                None => format!("{source} is {}, which its type does not allow", literal(self.program, value, ty)),
            },
            (Evidence::Measure { before, after }, _) if after < before => {
                format!("the measure is {}, below zero, and it goes on", numbers(before))
            }
            (Evidence::Measure { before, after }, _) => {
                format!("the measure goes from {} to {}", numbers(before), numbers(after))
            }
            (Evidence::Repeats, _) if self.is_call(site) => "it calls itself again with the same arguments".into(),
            (Evidence::Repeats, _) => "the loop comes back to the same state".into(),
        }
    }
}
