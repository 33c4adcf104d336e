//! The answers to the commands that ask about one function, machine or type, as lines.

use super::{BAD, DOUBTFUL, FAINT, GOOD, line, paint};
use crate::diagnostic::terminal_safe;
use crate::report::{Answer, Filled, Ground, Grounds, Insight, Prompt, State, Trace, Truth};

/// A longer text pushes what follows it to the right.
const MAX_COLUMN: usize = 48;

pub fn insight(insight: &Insight) -> String {
    match insight {
        Insight::Fill(Filled { item, hole, code, found, .. }) => {
            line(&format!("{} {hole} in {item}: {code}", if *found { "found" } else { "filled" }))
        }
        Insight::Ask(asked) => answer(asked),
        Insight::Why(found) => grounds(found),
        Insight::Trace(run) => trace(run),
        Insight::Machine(stepping) => super::machine::stepping(stepping),
        Insight::Prompt(Prompt { path, wanted, rules, .. }) => {
            let rules = if rules.is_empty() { String::new() } else { format!(", so that {}", rules.join(" && ")) };
            paint(DOUBTFUL, "? ") + &line(&format!("{path}: {wanted}{rules}"))
        }
        Insight::Value { literal, json } => line(literal) + &line(json),
    }
}

fn column<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| text.chars().count()).filter(|width| *width <= MAX_COLUMN).max().unwrap_or(0)
}

fn margin(number: Option<u32>) -> String {
    paint(FAINT, format!("{:>4} | ", number.map_or(String::new(), |number| number.to_string())))
}

fn answer(answer: &Answer) -> String {
    let style = match answer.truth {
        Truth::Proved => GOOD,
        Truth::False => BAD,
        Truth::Unknown => DOUBTFUL,
    };
    let mut notes = Vec::new();
    if let Some(found) = &answer.counterexample {
        let values = if found.values.is_empty() { String::new() } else { format!(", where {}", found.values) };
        notes.push(format!("for {}{values}", found.call));
    }
    notes.extend(answer.explanation.clone());
    notes.extend(
        answer.counterexample.iter().flat_map(|found| &found.because).map(|reason| format!("because {reason}")),
    );
    notes.extend((!answer.state.is_empty()).then(|| format!("allowed state: {}", answer.state)));
    notes.extend(
        (!answer.given.is_empty()).then(|| format!("given what is not proved yet: {}", answer.given.join(", "))),
    );
    let notes: String = notes.iter().map(|note| line(&format!("  {note}"))).collect();
    paint(style.bold(), answer.truth) + &line(&format!(" at {}: {}", answer.address, answer.fact)) + &notes
}

fn grounds(Grounds { address, text, facts }: &Grounds) -> String {
    let lead = if facts.is_empty() { "the code alone" } else { "the code and these facts" };
    let width = column(facts.iter().map(|fact| &fact.text));
    let rows = facts.iter().map(|fact| {
        format!("{}{:width$}  {}\n", margin(fact.line), terminal_safe(&fact.text), paint(FAINT, &fact.source))
    });
    line(&format!("{address}: {text} follows from {lead}")) + &String::from_iter(rows)
}

fn trace(trace: &Trace) -> String {
    let width = column(trace.steps.iter().map(|step| &step.text));
    let (mut text, mut shown) = (line(&trace.call), 0);
    text.extend((!trace.inputs.is_empty()).then(|| margin(None) + &line(&trace.inputs.to_string())));
    for step in &trace.steps {
        let skipped = step.number - shown - 1;
        text.extend((skipped > 0).then(|| margin(None) + &paint(FAINT, format!("({skipped} more steps)")) + "\n"));
        text += &(margin(Some(step.line)) + &line(&format!("{:width$}  {}", step.text, step.values)));
        shown = step.number;
    }
    text += &(margin(trace.ending_line) + &paint(if trace.fails { BAD } else { GOOD }, &trace.ending) + "\n");
    text.extend(trace.because.iter().map(|reason| margin(None) + &line(&format!("because {reason}"))));
    text
}

/// Without styles, for a hover or an agent. Empty if nothing is known and nothing is left to show.
pub fn state(State { known, goals, .. }: &State) -> String {
    let fact = |Ground { line, text, source }: &Ground| match line {
        Some(line) => format!("{text}  ({source}, line {line})"),
        None => format!("{text}  ({source})"),
    };
    let mut text = String::new();
    text.extend((!known.is_empty()).then_some("known\n"));
    text.extend(known.iter().map(|known| line(&format!("  {}", fact(known)))));
    for group in goals.chunk_by(|a, b| a.here == b.here) {
        text += if group[0].here { "on this line\n" } else { "ahead\n" };
        for goal in group {
            let given =
                if goal.given.is_empty() { String::new() } else { format!(" only given {}", goal.given.join(", ")) };
            text += &line(&format!("  {}{given}: {}  ({})", goal.status, goal.text, goal.address));
            text.extend(goal.used.iter().flatten().map(|used| line(&format!("    by {}", fact(used)))));
            text.extend(goal.used.as_ref().filter(|used| used.is_empty()).map(|_| "    by the code alone\n"));
        }
    }
    text
}
