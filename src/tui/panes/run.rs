//! One real run beside the source: the values that each line gave in one turn of its loops, the lines that it took,
//! and the likeliest culprit if it failed.

use std::sync::Arc;

use super::verdicts::Verdict;
use crate::repl::look::{Role, Row};
use crate::session::Documents;
use crate::session::report::{Bindings, Live};
use crate::tui::wording::{Mark, one_line};

pub struct Run {
    pub live: Live,
    /// What its lines are lines of.
    pub text: Arc<str>,
    /// Those that it has steps of, in order.
    turns: Vec<u32>,
    /// An index into `turns`. None stays at the last.
    chosen: Option<usize>,
}

impl Run {
    /// A pinned call opens at its first turn, and a failure at its last. The same call stays at the turn that was chosen.
    pub fn of(live: Live, documents: &Documents, earlier: Option<Run>, is_pinned: bool) -> Option<Run> {
        let text = documents.iter().find(|document| document.name == live.file)?.text.clone();
        let turns = std::collections::BTreeSet::from_iter(live.steps.iter().filter_map(|step| step.turn));
        let earlier = earlier.filter(|earlier| earlier.live.call == live.call && !earlier.turns.is_empty());
        let chosen = earlier.map_or(is_pinned.then_some(0), |earlier| earlier.chosen);
        Some(Run {
            chosen: chosen.filter(|&index| index < turns.len()),
            turns: turns.into_iter().collect(),
            live,
            text,
        })
    }

    fn turn(&self) -> Option<u32> {
        self.chosen.map_or(self.turns.last(), |index| self.turns.get(index)).copied()
    }

    /// Says whether there is a loop to step through.
    pub fn step(&mut self, direction: isize) -> bool {
        let Some(last) = self.turns.len().checked_sub(1) else { return false };
        self.chosen = Some(self.chosen.unwrap_or(last).saturating_add_signed(direction)).filter(|&index| index < last);
        true
    }

    /// Whether the last of `turns` gets no further than a loop's head, and so is no turn of its body.
    fn ends_at_a_head(&self) -> bool {
        let mut lines =
            self.live.steps.iter().filter(|step| step.turn == self.turns.last().copied()).map(|step| step.line);
        let is_left = self.live.steps.last().is_some_and(|step| step.turn.is_none());
        is_left && lines.next().is_some_and(|head| lines.all(|line| line == head))
    }

    /// `turn 2 of 3`, or `after turn 3`.
    pub fn position(&self) -> Option<String> {
        let (turn, count) = (self.turn()?, self.turns.last()?.saturating_sub(self.ends_at_a_head().into()));
        Some(match count {
            0 => "no turn".into(),
            _ if turn > count => format!("after turn {count}"),
            _ => format!("turn {turn} of {count}"),
        })
    }

    /// Adds the run to what is said of the line with this number. A failure's own note stays, unless `is_pinned`.
    pub fn annotate(&self, number: u32, (first, last): (u32, u32), is_pinned: bool, verdict: &mut Verdict) {
        let (live, turn) = (&self.live, self.turn());
        let mut steps = live.steps.iter().filter(|step| step.line == number).peekable();
        let is_sampled = steps.peek().is_some();
        let mut steps: Vec<_> = steps.filter(|step| step.turn.is_none() || step.turn == turn).collect();
        // A loop's head has a step before its turns too.
        if steps.iter().any(|step| step.turn.is_some()) {
            steps.retain(|step| step.turn.is_some());
        }
        let is_past_the_turns = self.chosen.is_none() && self.ends_at_a_head();
        verdict.ran = !steps.is_empty() || (!is_sampled || is_past_the_turns) && live.lines.contains(&number);
        let values = Bindings(steps.iter().flat_map(|step| step.values.iter().cloned()).collect());
        let mut parts = Vec::new();
        if number == first {
            parts.push(Row::new(Role::Value, one_line(&live.call)));
        }
        parts.extend((!values.is_empty()).then(|| Row::new(Role::Value, one_line(&values.to_string()))));
        if number == live.ending_line.unwrap_or(last) && (is_pinned || !live.fails) {
            parts.push(Row::new(if live.fails { Role::Failed } else { Role::Value }, one_line(&live.ending)));
        }
        if let Some(place) = live.culprit.filter(|place| place.line == number) {
            verdict.suspect = Some(place);
            parts.insert(0, Row::new(Role::Failed, "likeliest culprit"));
        }
        let is_failure_s_turn = self.chosen.is_none() || steps.iter().all(|step| step.turn.is_none());
        if verdict.note.is_none() || is_pinned || !is_failure_s_turn {
            let note = parts.into_iter().reduce(|left, right| left.and(Role::Faint, " · ").then(right));
            verdict.note = note.map(|note| (Mark::Proved, note)).or(verdict.note.take());
        }
    }
}
