//! Facts that nobody wrote out, put together from the user's own text: a test that failed, a callee's promise.

use crate::diagnostic::Span;
use crate::formula::opposite;
use crate::ir::{Arg, Call, Clause, Expr, ExprKind};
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
    let (whole, sources) = (callee.span(clause.site), caller.sources);
    let given = |arg: &Arg| match arg {
        Arg::Value(value) => Some(operand(caller.source(value.site).trim_start_matches('&'))),
        Arg::Place(place) if place.steps.is_empty() => caller.function.local(place.root).name.map(|n| n.to_string()),
        Arg::Place(_) => None,
    };
    let mut changes: Vec<(Span, String)> = (clause.expr.descendants())
        .filter_map(|node| {
            let (ExprKind::Local(local) | ExprKind::Old(local)) = node.kind else { return None };
            let (span, name) = (callee.span(node.site), callee.local(local).name?);
            let text = if local == callee.result { result.to_owned() } else { given(call.args.get(local.index())?)? };
            match sources.snippet(span).trim_start_matches(['&', '*']) {
                _ if span.start < whole.start || whole.end < span.end => None,
                written if name == written => Some((span, text)),
                written => (written == format!("old({name})")).then(|| (span, format!("old({text})"))),
            }
        })
        .collect();
    changes.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    changes.dedup_by_key(|(span, _)| span.start);
    let mut text = sources.snippet(whole).to_owned();
    for (span, new) in changes {
        text.replace_range((span.start - whole.start) as usize..(span.end - whole.start) as usize, &new);
    }
    crate::report::wording::one_line(&text)
}
