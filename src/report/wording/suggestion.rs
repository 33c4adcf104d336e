//! The next move for a goal that is not proved.

use indexmap::IndexSet;

use super::{Wording, shift_limit};
use crate::eval::Value;
use crate::ir::{BinaryOp, Expr, ExprKind, FunctionKind, GoalKind, Name, Obligation, Prim, Site, Spelling, Type};
use crate::ladder::{GoalVerdict, Outcome, Subject};

/// The most callees that are named for one open goal.
const MAX_SUSPECTS: usize = 3;

/// The clause keywords of one spelling.
pub(super) struct Keywords {
    pub requires: &'static str,
    pub ensures: &'static str,
    invariant: &'static str,
    measure: &'static str,
}

impl Wording<'_> {
    pub(super) fn keywords(&self) -> Keywords {
        match self.function.spelling {
            Spelling::Thermite => Keywords { requires: "req", ensures: "ens", invariant: "inv", measure: "dec" },
            Spelling::Rust => {
                Keywords { requires: "requires", ensures: "ensures", invariant: "invariant", measure: "decreases" }
            }
            Spelling::Mumei => {
                Keywords { requires: "requires:", ensures: "ensures:", invariant: "invariant:", measure: "decreases:" }
            }
        }
    }

    /// None for a proved goal.
    pub fn suggestion(&self, goal: &GoalVerdict) -> Option<String> {
        match &goal.outcome {
            _ if let Some(text) = self.machine_suggestion(goal) => Some(text),
            Outcome::Proved(_) => None,
            Outcome::Refuted(_) => Some(self.mend_program(goal.obligation)),
            Outcome::Open(state) => Some(self.mend_proof(goal.obligation, state)),
            Outcome::Unknown => Some("raise --budget, or split the goal with an `assert` or a `proof fn`".into()),
        }
    }

    /// Offers `condition` as a precondition if `parts` are about the inputs alone, and else as a test.
    fn guard(&self, condition: &str, parts: &[&Expr]) -> String {
        let is_about_inputs = parts.iter().flat_map(|part| part.descendants()).all(|node| match &node.kind {
            ExprKind::Local(local) => local.index() < self.function.params.len() && !self.function.changes(*local),
            ExprKind::Call(_) => false,
            _ => true,
        });
        if is_about_inputs {
            format!("add `{} {condition}`, or test for it first", self.keywords().requires)
        } else {
            format!("make sure that `{condition}` here")
        }
    }

    fn mend_program(&self, obligation: Obligation) -> String {
        let Keywords { requires, ensures, invariant, measure } = self.keywords();
        let (requires, ensures) = (requires.trim_end_matches(':'), ensures.trim_end_matches(':'));
        let site = obligation.site;
        let specific = match obligation.kind {
            GoalKind::Overflow => self.mend_overflow(site),
            GoalKind::Division => self
                .operands(site)
                .map(|(.., divisor)| self.guard(&format!("{} != 0", self.source(divisor.site)), &[divisor])),
            GoalKind::Shift => self.operands(site).map(|(node, .., count)| {
                self.guard(&format!("{} < {}", self.source(count.site), shift_limit(node)), &[count])
            }),
            GoalKind::Bounds => self.mend_bounds(site),
            GoalKind::Postcondition => self.mend_missing_old(site),
            GoalKind::Subsumption => self.mend_subsumption(site),
            _ => None,
        };
        specific.unwrap_or_else(|| match obligation.kind {
            GoalKind::Postcondition => format!("fix the body for this input; if it is right, correct the `{ensures}` or exclude the input with `{requires}`"),
            GoalKind::Precondition { callee, .. } if callee.is_internal() => format!("test for it first, or pass the duty on with a `{requires}`"),
            GoalKind::Precondition { callee, .. } => format!("test for it before calling `{callee}`, or pass the duty on with a `{requires}`"),
            GoalKind::InvariantEntry => format!("set the variables so that it holds before the loop, or weaken the `{invariant}` clause"),
            GoalKind::InvariantKept => format!("a real turn breaks it: fix the loop's body, or correct the `{invariant}` clause"),
            GoalKind::Termination => format!("make progress on this path, or give a `{measure}` clause that falls"),
            GoalKind::EffectState => self.mend_state(site),
            GoalKind::Assertion if self.is_dead_end(site) => format!("handle this case, or exclude it with `{requires}`"),
            GoalKind::Assertion => "fix the code before it, or correct the assertion".into(),
            GoalKind::TypeInvariant { invariant } if super::is_claim(invariant) => format!("test the value first, or exclude it with `{requires}`"),
            GoalKind::Law => "fix the `impl`'s methods for these values, or correct the law".into(),
            GoalKind::Subsumption => format!("callers know only the trait's contract: move this `{requires}` there, or handle the case"),
            GoalKind::Refinement { .. } => format!("test the value first, exclude this input with `{requires}`, or use a wider type"),
            GoalKind::TypeInvariant { .. } => format!("test the values first or exclude them with `{requires}`; it must hold again before the value is copied, passed on or returned, and at each loop"),
            GoalKind::Overflow
            | GoalKind::Division
            | GoalKind::Shift
            | GoalKind::Bounds
            | GoalKind::Conforms
            | GoalKind::Assumption
            | GoalKind::Hole => format!("test for this case first, or exclude it with `{requires}`"),
        })
    }

    /// For `self.count == self.count + 1`, which can only mean the value on entry on one side.
    fn mend_missing_old(&self, site: Site) -> Option<String> {
        let function = self.function;
        let clause = function.ensures.iter().find(|clause| clause.site == site)?;
        let ExprKind::Binary(op, left, right) = &clause.expr.kind else { return None };
        let mut lent = function.params.iter().filter(|param| param.passing.is_mutable()).map(|param| param.local);
        let local = lent.find(|local| left.mentions(*local) && right.mentions(*local))?;
        let is_within = |part: &Expr, whole: &Expr| {
            whole.descendants().any(|node| self.source(node.site) == self.source(part.site))
        };
        let looks_back = clause.expr.descendants().any(|node| matches!(node.kind, ExprKind::Old(_)));
        let is_change = matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Gt)
            && (is_within(left, right) || is_within(right, left));
        let name = function.local(local).name.filter(|_| is_change && !looks_back)?;
        Some(format!("both sides read `{name}` as it is afterwards; write `old({name})` for what it was before"))
    }

    fn mend_overflow(&self, site: Site) -> Option<String> {
        let node = self.function.find(site)?;
        let Type::Int(int) = node.ty else { return None };
        if let ExprKind::Negate(operand) = &node.kind {
            return Some(self.guard(&format!("{} != {int}::MIN", self.source(operand.site)), &[operand]));
        }
        let (_, op, left, right) = self.operands(site)?;
        let (first, second, whole) = (self.source(left.site), self.source(right.site), self.operation(node));
        let is_halved = |outer: &Expr| matches!(&outer.kind, ExprKind::Binary(BinaryOp::Div, sum, two) if sum.site == site && two.as_int() == Some(&2.into()));
        if op == BinaryOp::Add && self.function.nodes().any(is_halved) {
            return Some(format!("try `{first} + ({second} - {first}) / 2`"));
        }
        let condition = match op {
            BinaryOp::Div | BinaryOp::Rem => format!("!({first} == {int}::MIN && {second} == -1)"),
            BinaryOp::Sub if !int.signed => format!("{second} <= {first}"),
            _ if int.signed => format!("{int}::MIN <= {whole} && {whole} <= {int}::MAX"),
            _ => format!("{whole} <= {int}::MAX"),
        };
        let may_widen = int.bits < 64 && !int.is_char() && matches!(op, BinaryOp::Add | BinaryOp::Mul);
        Some(self.guard(&condition, &[node]) + if may_widen { "; or compute in a wider type" } else { "" })
    }

    fn mend_bounds(&self, site: Site) -> Option<String> {
        let node = self.function.find(site)?;
        let ExprKind::Prim(prim, operands) = &node.kind else { return None };
        let text: Vec<String> = operands.iter().map(|operand| self.source(operand.site)).collect();
        let len = if self.function.spelling == Spelling::Mumei {
            format!("len({})", text[0])
        } else {
            format!("{}.len()", text[0])
        };
        let is_signed = |position: usize| {
            matches!(operands[position].ty, Type::Int(int) if int.signed) && operands[position].as_int().is_none()
        };
        let condition = match prim {
            Prim::Index if is_signed(1) => format!("0 <= {0} && {0} < {len}", text[1]),
            Prim::Index => format!("{} < {len}", text[1]),
            Prim::Slice if operands.iter().all(|operand| operand.written) => {
                format!("{0} <= {1} && {1} <= {len}", text[1], text[2])
            }
            Prim::Last => format!("{len} > 0"),
            _ => return None,
        };
        Some(self.guard(&condition, &[node]))
    }

    /// The prover unfolds such a function only so far, so it may allow a state that the definition rules out.
    fn recursive_spec_at(&self, site: Site) -> Option<Name> {
        let span = self.function.span(site);
        let nodes = self.function.nodes();
        let is_within = |node: &&Expr| span.range().contains(&(self.function.span(node.site).start as usize));
        nodes.filter(is_within).find_map(|node| match &node.kind {
            ExprKind::Call(call) if self.program.function(call.callee).is_spec() => {
                Some(call.callee).filter(|spec| !self.program.cycle(*spec).is_empty())
            }
            _ => None,
        })
    }

    fn mend_proof(&self, obligation: Obligation, state: &[(Subject, Value)]) -> String {
        let Keywords { ensures, invariant, measure, .. } = self.keywords();
        let callee = |subject: &Subject| match subject {
            Subject::Call(site) => self.function.find(*site)?.callees().next().filter(|callee| !callee.is_internal()),
            Subject::Input(_) | Subject::Loop(..) | Subject::Trial(..) => None,
        };
        let mut callees: IndexSet<Name> = state.iter().rev().filter_map(|(subject, _)| callee(subject)).collect();
        // The likeliest first: one that promises nothing, and then the latest.
        callees.sort_by_cached_key(|name| !self.program.function(*name).ensures.is_empty());
        let suspects: Vec<String> = callees.iter().take(MAX_SUSPECTS).map(|name| format!("`{name}`")).collect();
        let suspects = (!suspects.is_empty()).then(|| suspects.join(" or "));
        let last_loop = state
            .iter()
            .rev()
            .find_map(|(subject, _)| if let Subject::Loop(number, _) = subject { Some(number) } else { None });
        let lemma = self.recursive_spec_at(obligation.site).map_or(String::new(), |spec| {
            format!(
                "; if the state cannot be, a fact about `{spec}` is missing: state it in a `proof fn`, and call that"
            )
        });
        match (obligation.kind, last_loop, suspects) {
            (GoalKind::Hole, ..) => {
                let hole = if self.function.is_rust() { "?todo".into() } else { self.source(obligation.site) };
                format!("`:fill {hole} CODE` puts code here, and `:fill {hole}` looks for some")
            }
            (GoalKind::EffectState, ..) => {
                let resumed = |(subject, _): &(Subject, Value)| match subject {
                    Subject::Call(site) => self.transition(*site).map(|_| *site),
                    Subject::Input(_) | Subject::Loop(..) | Subject::Trial(..) => None,
                };
                self.prove_state(obligation.site, state.iter().rev().find_map(resumed))
            }
            (GoalKind::Assumption, ..) => "prove it with `assert`, or make it a precondition".into(),
            (GoalKind::Subsumption, ..) if self.hands_impls(obligation.site) => {
                "with this `impl`, a law or a contract is known only of a call that has returned: let the generic function make each call that its proof needs".into()
            }
            (GoalKind::Subsumption, ..) if let Some(advice) = self.mend_subsumption(obligation.site) => advice,
            (GoalKind::Law, ..) => {
                format!("a method that loops or recurses is known only by its contract: give it an `{ensures}` clause")
            }
            (GoalKind::Termination, ..) => format!("give a `{measure}` clause that falls and stays at or above zero"),
            (_, Some(number), _) if *number >= crate::ir::Loop::FIRST_OF_CHAINS => {
                format!("what is known of an iterator chain may not be enough: write it as a `for` loop with an `{invariant}` clause{lemma}")
            }
            (_, Some(number), Some(callees)) => {
                format!(
                    "rule this state out with an `{invariant}` clause on loop#{number}, or a stronger `{ensures}` clause on {callees}{lemma}"
                )
            }
            (_, Some(number), None) => {
                format!("rule this state out with an `{invariant}` clause on loop#{number}{lemma}")
            }
            (_, None, Some(callees)) => {
                format!("a call is known only by its contract: strengthen the `{ensures}` clauses of {callees}{lemma}")
            }
            (_, None, None) if self.function.kind == FunctionKind::Lemma => {
                "give the proof a step: an `assert`, another lemma, or this one on smaller arguments".into()
            }
            (_, None, None) if let Some(spec) = self.recursive_spec_at(obligation.site) => {
                format!("state the fact about `{spec}` that this needs in a `proof fn`, and call that")
            }
            (_, None, None) => {
                "give the proof a step with an `assert` or a `proof fn`; an `#[opaque]` function needs `reveal`".into()
            }
        }
    }
}
