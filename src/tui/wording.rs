//! The panes' short words for the parts of a report. Every verdict has a mark of its own, so that
//! none is told by colour alone.

use crate::repl::look::{Role, Row};
use crate::session::report::{
    BatteryState, Diagnostic, Goal, GoalStatus, Inferred, Item, Level, Mutant, Severity, Status, Survivor, Trust,
    Vacuity,
};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Failed,
    Weakened,
    Open,
    Waiting,
    Warning,
    Pending,
    Partial,
    Proved,
}

impl Mark {
    pub fn of_item(item: &Item) -> Mark {
        match item.status {
            _ if item.is_pending => Mark::Pending,
            Status::Error if !item.waits_for.is_empty() => Mark::Waiting,
            Status::Unsupported if !item.fails => Mark::Waiting,
            Status::Error | Status::Unsupported | Status::Refuted => Mark::Failed,
            Status::Open => Mark::Open,
            _ if item.is_below_the_bar() => Mark::Open,
            Status::Vacuous | Status::Weak => Mark::Warning,
            _ if item.warning.is_some() => Mark::Warning,
            Status::Proved if item.level == Some(Level::L3) => Mark::Proved,
            Status::Proved | Status::Bounded | Status::Runtime | Status::Trusted => Mark::Partial,
        }
    }

    pub fn of_goal(goal: &Goal) -> Mark {
        Mark::of_status(goal.status)
    }

    pub fn of_status(status: GoalStatus) -> Mark {
        match status {
            GoalStatus::Refuted => Mark::Failed,
            GoalStatus::Open => Mark::Open,
            GoalStatus::Unknown => Mark::Partial,
            GoalStatus::Proved => Mark::Proved,
        }
    }

    pub fn of_message(message: &Diagnostic) -> Mark {
        match (message.severity, message.code) {
            (Severity::Error, _) => Mark::Failed,
            (_, Diagnostic::WEAKENED) => Mark::Weakened,
            (_, Diagnostic::ACCEPTED) => Mark::Partial,
            _ => Mark::Warning,
        }
    }

    pub fn role(self) -> Role {
        match self {
            Mark::Failed | Mark::Weakened => Role::Failed,
            Mark::Open | Mark::Waiting | Mark::Warning => Role::Warning,
            Mark::Pending => Role::Faint,
            Mark::Partial => Role::Partial,
            Mark::Proved => Role::Proved,
        }
    }

    /// The mark and a space.
    pub fn row(self) -> Row {
        let symbol = match self {
            Mark::Failed => "✗ ",
            Mark::Weakened => "↓ ",
            Mark::Open => "? ",
            Mark::Waiting => "○ ",
            Mark::Warning => "! ",
            Mark::Pending => "· ",
            Mark::Partial => "≈ ",
            Mark::Proved => "✓ ",
        };
        Row::new(self.role(), symbol)
    }
}

/// Joins the lines of a clause or a message.
pub fn one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// `✓ cap  L3  3/4 killed`
pub fn item(item: &Item, name_width: usize) -> Row {
    let mark = Mark::of_item(item);
    let mut standing: Vec<String> = item.level.iter().map(Level::to_string).collect();
    match (item.status, item.level, item.rests_on.first()) {
        _ if mark == Mark::Waiting => standing.push(format!("waits for {}", item.waits_for.join(", "))),
        _ if mark == Mark::Pending => standing.push("verifying".into()),
        (Status::Proved, Some(Level::L3), _) => {}
        (Status::Proved, _, Some(callee)) => {
            standing.push(format!("rests on {callee}{}", if item.rests_on.len() > 1 { ", …" } else { "" }));
        }
        (status, ..) => standing.push(status.to_string()),
    }
    standing.extend(item.warning.iter().map(Status::to_string));
    if item.is_stale() {
        let row = Row::new(Role::Faint, mark.row().text()).and(Role::Function, format!("{:<name_width$}  ", item.name));
        return row.and(Role::Faint, standing.join(" ")).and(Role::Warning, " stale");
    }
    let row =
        mark.row().and(Role::Function, format!("{:<name_width$}  ", item.name)).and(mark.role(), standing.join(" "));
    match (item.battery.state, item.battery.scored()) {
        (BatteryState::Done, scored @ 1..) => {
            row.and(Role::Faint, format!("  {}/{scored} killed", item.battery.killed))
        }
        (BatteryState::Pending, _) => row.and(Role::Faint, "  …"),
        _ => row,
    }
}

/// `✗ a + b fits u32  overflow`
pub fn goal(goal: &Goal) -> Row {
    Mark::of_goal(goal).row().and(Role::Text, one_line(&goal.text)).and(Role::Faint, format!("  {}", goal.kind))
}

/// What stands beside an unproved goal's line.
pub fn values(goal: &Goal) -> Row {
    match &goal.counterexample {
        Some(found) if !(found.inputs.is_empty() && found.values.is_empty()) => {
            Row::new(Role::Value, found.all_values().to_string())
        }
        None if !goal.state.is_empty() => {
            Row::new(Role::Faint, "not ruled out: ").and(Role::Value, goal.state.to_string())
        }
        _ => Row::new(Role::Value, one_line(goal.explanation.as_deref().unwrap_or(goal.status.as_str()))),
    }
}

/// Why a goal is not proved: the goal, then its context, then what to try.
pub fn evidence(goal: &Goal, names_goal: bool) -> Vec<Row> {
    if let Some(hole) = &goal.hole {
        let row =
            |(lead, text): (&str, String)| Row::new(Role::Faint, format!("{lead} ")).and(Role::Text, one_line(&text));
        return hole.rows().into_iter().map(row).chain(advice(goal.suggestion.as_deref())).collect();
    }
    let verb = if goal.status == GoalStatus::Refuted { "breaks " } else { "needs " };
    let mut rows =
        Vec::from_iter(names_goal.then(|| Row::new(Role::Faint, verb).and(Role::Text, one_line(&goal.text))));
    // That the goal is false has just been said, and the values follow.
    let restated = format!("{} is false", goal.text);
    let news = goal.explanation.iter().filter(|explanation| **explanation != restated);
    let news = news.map(|explanation| explanation.strip_prefix(&format!("{restated}: ")).unwrap_or(explanation));
    rows.extend(news.map(|explanation| Row::new(Role::Text, one_line(explanation))));
    let reasons = goal.counterexample.iter().flat_map(|found| &found.because);
    rows.extend(reasons.map(|reason| Row::new(Role::Faint, "because ").and(Role::Text, one_line(&reason.to_string()))));
    let values = goal.counterexample.as_ref().map_or(&goal.state, |found| &found.values);
    rows.extend((!values.is_empty()).then(|| Row::new(Role::Value, values.to_string())));
    rows.extend(advice(goal.suggestion.as_deref()));
    rows
}

pub fn advice(suggestion: Option<&str>) -> Option<Row> {
    suggestion.map(|suggestion| Row::new(Role::Partial, "→ ").and(Role::Text, one_line(suggestion)))
}

pub fn vacuity(vacuity: &Vacuity) -> Vec<Row> {
    let reason = Mark::Warning.row().and(Role::Text, one_line(&vacuity.reason));
    [reason].into_iter().chain(advice(vacuity.suggestion.as_deref()).map(|row| row.indented(2))).collect()
}

pub fn inferred(fact: &Inferred) -> Row {
    Mark::Proved.row().and(Role::Code, &fact.text).and(Role::Faint, "  inferred")
}

/// What an item's verdict takes for granted.
pub fn grounds(item: &Item) -> Vec<Row> {
    let trust = item.trust.iter().map(|trust| match trust {
        Trust::Slag { reason, .. } => format!("slag: {reason}"),
        Trust::Boundary { path } => format!("boundary: {path}"),
    });
    let bound = item.bound.map(|bound| format!("holds up to a bound of {bound}"));
    let callees = (!item.rests_on.is_empty()).then(|| format!("rests on {}", item.rests_on.join(", ")));
    let assumed = item.assumes.iter().map(|assumed| format!("assumes {assumed}"));
    let accepted = item.accepted.iter().map(|acceptance| format!("accepts {}: {}", acceptance.what, acceptance.reason));
    trust
        .chain(bound)
        .chain(accepted)
        .chain(callees)
        .chain(assumed)
        .map(|text| Row::new(Role::Faint, one_line(&text)))
        .collect()
}

pub fn message(message: &Diagnostic) -> Vec<Row> {
    let said = Mark::of_message(message).row().and(Role::Text, one_line(&message.message));
    [said].into_iter().chain(advice(message.help.as_deref()).map(|row| row.indented(2))).collect()
}

/// `! cap:5  n > 9 → true`
pub fn mutant(item: &Item, mutant: &Mutant, mark: Mark, standing: &str) -> Row {
    let place = mark.row().and(Role::Function, &item.name).and(Role::Faint, format!(":{}  ", mutant.place.line));
    let change = place.and(Role::Code, one_line(&mutant.original)).and(Role::Warning, " → ");
    change.and(Role::Code, one_line(&mutant.mutated)).and(Role::Faint, standing)
}

/// Where a survivor differs, and the clause that kills it.
pub fn witness(survivor: &Survivor) -> Vec<Row> {
    let mut rows = vec![Row::new(Role::Value, one_line(&survivor.witness)).indented(2)];
    rows.extend(
        survivor.suggestion.iter().map(|clause| Row::new(Role::Partial, "  add ").and(Role::Code, one_line(clause))),
    );
    rows
}

pub fn effects(item: &Item) -> Vec<Row> {
    let effects = &item.effects;
    let mut rows = vec![Row::new(Role::Function, &item.name).and(Role::Faint, "  pure")];
    if !effects.declared.is_empty() {
        rows[0] = Row::new(Role::Function, format!("{}  ", item.name)).and(Role::Builtin, effects.declared.join(", "));
    }
    for used in &effects.uses {
        let effect = if effects.declared == [&*used.effect] { String::new() } else { format!("{} ", used.effect) };
        let origin = used.from.as_ref().map_or("at ".into(), |callee| format!("from {callee}, "));
        rows.push(
            Row::new(Role::Text, effect).and(Role::Faint, format!("{origin}line {}", used.place.line)).indented(2),
        );
    }
    rows
}

/// How far a built program is held to each effect of its row, and the system calls that it is granted.
pub fn enforcement(item: &Item) -> Vec<Row> {
    let (effects, mut rows) = (&item.effects, Vec::new());
    for each in &effects.enforcement {
        let effect = if effects.declared.len() == 1 { String::new() } else { format!("{} ", each.effect) };
        let is_used = item.trust.is_some() || effects.used.contains(&each.effect);
        let unused = if is_used { "" } else { "unused, " };
        let strength = Row::new(Role::Text, format!("{effect}{unused}{}", each.strength));
        rows.push(strength.and(Role::Faint, format!(": {}", each.extent)).indented(2));
        rows.extend(
            (!each.system_calls.is_empty()).then(|| Row::new(Role::Faint, each.system_calls.join(" ")).indented(4)),
        );
    }
    rows
}
