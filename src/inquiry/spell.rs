//! Facts that nobody wrote out, put together from the user's own text: a test that failed, a callee's promise.

use crate::diagnostic::{Sources, Span};
use crate::formula::opposite;
use crate::ir::{Arg, Call, Clause, Expr, ExprKind, Local};
use crate::report::wording::Wording;

/// Whether `text` can stand where a variable did, without brackets.
pub fn is_tight(text: &str) -> bool {
    let mut depth = 0_u32;
    !text.chars().any(|letter| {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (letter.is_whitespace() || "+-*/%<>=!|^&".contains(letter))
    })
}

pub fn operand(text: &str) -> String {
    if is_tight(text) { text.into() } else { format!("({text})") }
}

/// That `test` came out as `truth`: `a <= b` for a false `a > b`.
pub fn condition(wording: Wording, test: &Expr, truth: bool) -> String {
    let (function, text) = (wording.function, wording.source(test.site));
    if let Some(subject) = matched_subject(wording, test) {
        return format!("{} {} {text}", wording.quote(subject), if truth { "matches" } else { "does not match" });
    }
    match &test.kind {
        ExprKind::Not(inner) if test.written => condition(wording, inner, !truth),
        _ if truth => text,
        ExprKind::Binary(op, left, right) if let Some(opposite) = opposite(*op, left) => {
            let (whole, left, right) = (function.span(test.site), function.span(left.site), function.span(right.site));
            if !(whole.start <= left.end && left.end <= right.start) {
                return format!("!({text})");
            }
            let (before, after) = (Span { end: left.end, ..whole }, Span { start: left.end, ..whole });
            let after = wording.quote(after).replacen(op.symbol(), opposite.symbol(), 1);
            format!("{}{}{after}", wording.quote(before), if after.starts_with(')') { "" } else { " " })
        }
        _ => format!("!{}", operand(&text)),
    }
}

/// A pattern's test has the pattern's text, and reads a value that is written outside it.
pub fn matched_subject(wording: Wording, test: &Expr) -> Option<Span> {
    let pattern = wording.function.span(test.site);
    let mut spans = test.descendants().map(|node| wording.function.span(node.site));
    spans.find(|span| span.end <= pattern.start || pattern.end <= span.start).filter(|_| !test.written)
}

/// A clause of the callee, with the arguments for its parameters and `result` for what it gives.
pub fn promise(caller: Wording, call: &Call, clause: &Clause, result: &str) -> String {
    let callee = caller.program.function(call.callee);

    let given = |arg: &Arg| match arg {
        Arg::Value(value) => Some(operand(caller.source(value.site).trim_start_matches('&'))),
        Arg::Place(place) if place.steps.is_empty() => caller.function.local(place.root).name.map(|n| n.to_string()),
        Arg::Place(_) => None,
    };
    let name = |local: Local| {
        if local == callee.result { Some(result.to_owned()) } else { given(call.args.get(local.index())?) }
    };
    let changes = renamed(Wording { function: callee, ..caller }, &clause.expr, &name);
    rewritten(caller.sources, callee.span(clause.site), &changes)
}

/// A precondition as it reads later on, with `old(x)` for each parameter that the body changes.
pub fn on_entry(wording: Wording, clause: &Clause) -> String {
    let function = wording.function;
    let name = |local: Local| {
        let name =
            function.local(local).name.filter(|_| local.index() < function.params.len() && function.changes(local))?;
        Some(format!("old({name})"))
    };
    rewritten(wording.sources, function.span(clause.site), &renamed(wording, &clause.expr, &name))
}

/// The changes to the text of `expr` that give its variables new names.
pub fn renamed(wording: Wording, expr: &Expr, new_name: &dyn Fn(Local) -> Option<String>) -> Vec<(Span, String)> {
    let change = |node: &Expr| {
        let (ExprKind::Local(local) | ExprKind::Old(local)) = node.kind else { return None };
        let (span, name, text) =
            (wording.function.span(node.site), wording.function.local(local).name?, new_name(local)?);
        match wording.sources.snippet(span).trim_start_matches(['&', '*']) {
            written if name == written => Some((span, text)),
            written => (written == format!("old({name})")).then(|| (span, format!("old({text})"))),
        }
    };
    expr.descendants().filter_map(change).collect()
}

/// The text of `whole` on one line, with the changes that lie in it. Of two that overlap, the outer is made.
pub fn rewritten(sources: &Sources, whole: Span, changes: &[(Span, String)]) -> String {
    let mut changes: Vec<&(Span, String)> = changes.iter().filter(|(span, _)| whole.covers(*span)).collect();
    changes.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut text, mut start) = (String::new(), whole.start);
    for (span, new) in changes {
        if start <= span.start {
            text += sources.snippet(Span { start, end: span.start, ..whole });
            text += new;
            start = span.end;
        }
    }
    crate::report::wording::one_line(&(text + sources.snippet(Span { start, ..whole })))
}
