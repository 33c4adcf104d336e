//! The proof state at a line, for a front end that follows a cursor.

use super::address::sound;
use crate::inquiry::Line;
use crate::ir::{BinaryOp, ExprKind, Function, GoalKind, Obligation, Program};
use crate::report::wording::Wording;
use crate::session::report::{Goal, GoalStatus, Ground, Item, Level, Report, State, StateGoal, Status};
use crate::session::{Cancel, Snapshot, faults, places};

/// A goal names no more of what it leans on.
const MOST_GIVEN: usize = 3;

/// Whether the goal says nothing of any variable, as `400 is not zero` and `f(x) needs true` do.
fn is_trivial(program: &Program, function: &Function, goal: Obligation) -> bool {
    match goal.kind {
        GoalKind::Precondition { callee, clause } => {
            let demand = program.get(callee).and_then(|callee| callee.requires.get(usize::from(clause)));
            demand.is_some_and(|demand| demand.expr.kind == ExprKind::Bool(true))
        }
        GoalKind::Division | GoalKind::Shift | GoalKind::Overflow => matches!(
        function.find(goal.site).map(|node| &node.kind),
        Some(ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shl | BinaryOp::Shr, _, by))
            if matches!(by.kind, ExprKind::Int(_))
        ),
        _ => false,
    }
}

/// A line of a function that has a verdict.
struct Cursor<'a> {
    function: &'a Function,
    item: &'a Item,
    /// Those of the state, in its order.
    goals: Vec<&'a Goal>,
    state: State,
}

impl Snapshot {
    /// What is known at a line and what is still to be shown, without what the proofs used: it asks no prover.
    /// None outside a function, or in one with errors. `report` must be about these documents.
    pub fn quick_state_at(&self, report: &Report, document: &str, line: u32) -> Option<State> {
        faults::on_deep_stack("reading a line", || Some(self.cursor(report, document, line)?.state)).ok()?
    }

    /// The same, with the facts that each proved goal on the line used. None also if it is cancelled.
    pub fn state_at(&self, report: &Report, document: &str, line: u32, cancel: &Cancel) -> Option<State> {
        let state = self.inquire("reading a line", cancel, |inquirer| {
            let Cursor { function, item, goals, mut state } = self.cursor(report, document, line)?;
            let proved =
                state.goals.iter_mut().zip(goals).filter(|(goal, _)| goal.here && goal.status == GoalStatus::Proved);
            let (proved, asked): (Vec<&mut StateGoal>, Vec<Obligation>) =
                proved.map(|(shown, goal)| (shown, goal.obligation)).unzip();
            if !asked.is_empty() {
                let broken = item.goals.iter().filter(|goal| goal.status == GoalStatus::Refuted);
                let used = inquirer.used(function, &asked, broken.map(|goal| goal.obligation).collect());
                proved.into_iter().zip(used).for_each(|(goal, used)| goal.used = used);
            }
            Some(state)
        });
        state.ok()?.filter(|_| !cancel.is_cancelled())
    }

    fn cursor<'a>(&'a self, report: &'a Report, document: &str, number: u32) -> Option<Cursor<'a>> {
        let (project, sources) = (&*self.project, &self.project.sources);
        let span = sources.line_span(sources.files().find(|file| sources.path(*file) == document)?, number)?;
        let around = project.checked.items.iter().filter(|item| {
            item.kind.is_function()
                && item.span.file == span.file
                && item.span.start <= span.end
                && span.start < item.span.end
        });
        let declared = around.min_by_key(|item| item.span.range().len())?;
        let (function, place) = (sound(project, declared)?, places::place(sources, declared.name_span));
        let name = declared.name.to_string();
        let item =
            report.items.iter().find(|item| item.place == place && item.file == document && item.name == name)?;

        let line = Line::new(Wording::new(&project.checked.program, function, sources), span);
        let inferred = item.inferred.iter().filter(|fact| fact.line == place.line || line.is_in_loop_at(fact.line));
        let inferred =
            inferred.map(|fact| Ground { line: Some(fact.line), text: fact.text.clone(), source: "inferred".into() });
        // A loop's own goal has the whole loop for its place.
        let is_here = |goal: &Goal| {
            let last = if goal.kind == "termination" { goal.place.line } else { goal.place.end_line };
            (goal.place.line..=last).contains(&number)
        };
        let mut goals: Vec<&Goal> =
            item.goals.iter().filter(|goal| is_here(goal) || line.leads_to(goal.obligation)).collect();
        goals.sort_by_key(|goal| (!is_here(goal), goal.kind == "postcondition", goal.place.line < number));
        goals.retain(|goal| {
            goal.status != GoalStatus::Proved || !is_trivial(&project.checked.program, function, goal.obligation)
        });
        let refuted = item.goals.iter().filter(|goal| goal.status == GoalStatus::Refuted).map(|goal| &goal.address);
        let unproved = item.rests_on.iter().filter(|name| {
            report.item(name).is_some_and(|it| it.status != Status::Trusted && it.level != Some(Level::L3))
        });
        let given: Vec<String> = refuted.chain(unproved).take(MOST_GIVEN).cloned().collect();
        let shown = |goal: &&Goal| StateGoal {
            address: goal.address.clone(),
            line: goal.place.line,
            text: goal.text.clone(),
            status: goal.status,
            given: if goal.status == GoalStatus::Proved { given.clone() } else { Vec::new() },
            here: is_here(goal),
            used: None,
        };
        let is_defined = function.is_spec() && item.status == Status::Proved && item.extent.end_line == place.line;
        let definition = is_defined.then(|| line.definition()).flatten();
        let known = definition.into_iter().chain(line.known()).chain(inferred).collect();
        let state = State { item: name, known, goals: goals.iter().map(shown).collect() };
        Some(Cursor { function, item, goals, state })
    }
}
