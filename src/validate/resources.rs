//! Resources are acquired in rising priority only, through calls and tasks too, so they cannot deadlock.

use super::needs::Subject;
use super::{Checked, refuse};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Arg, Expr, ExprKind, Intrinsic, Resource};

/// All that the body may acquire.
pub fn check(subject: &Subject) -> Checked<Vec<Resource>> {
    let mut all = Vec::new();
    for node in &subject.code {
        all.extend(acquired_by(subject, node)?);
        let ExprKind::Block(statements) = &node.kind else { continue };
        let Some((first, inside)) = statements.split_first().filter(|(first, _)| key(first).is_some()) else {
            continue;
        };
        let held = acquired_by(subject, first)?[0];
        for inner in inside.iter().flat_map(Expr::descendants) {
            if let Some(next) = acquired_by(subject, inner)?.into_iter().find(|next| next.priority <= held.priority) {
                let callee = inner.callees().next().filter(|_| key(inner).is_none());
                let doing = callee.map_or("this acquires".into(), |callee| format!("`{callee}` may acquire"));
                let [earlier, span] = [first, inner].map(|node| subject.function.span(node.site));
                return Err(disorder((held, earlier), (next, span), &doing).into());
            }
        }
    }
    Ok(all)
}

/// The error for taking `next` while `held` is held.
pub fn disorder(
    (held, earlier): (Resource, crate::diagnostic::Span),
    (next, span): (Resource, crate::diagnostic::Span),
    doing: &str,
) -> Diagnostic {
    let [first, second] =
        [held, next].map(|resource| format!("`{}`, of priority {}", resource.name, resource.priority));
    Diagnostic::error(Code::Ownership, span, format!("{doing} {second}, after {first}"))
        .with_label(earlier, format!("`{}` comes here", held.name))
        .with_help("take resources in rising priority, so that no two tasks wait for each other")
}

/// What an `acquire` gives the scheduler.
fn key(node: &Expr) -> Option<&Arg> {
    let ExprKind::Call(call) = &node.kind else { return None };
    call.args.first().filter(|_| Intrinsic::of(call.callee) == Some(Intrinsic::Acquire))
}

fn acquired_by(Subject { items, function, .. }: &Subject, node: &Expr) -> Checked<Vec<Resource>> {
    let ExprKind::Call(call) = &node.kind else { return Ok(Vec::new()) };
    let Some(key) = key(node) else { return Ok(items.function(call.callee).summary.resources.clone()) };
    let is_named = |resource: &&Resource| matches!(key, Arg::Value(Expr { kind: ExprKind::Text(text), .. }) if **text == *resource.key().as_bytes());
    match function.summary.resources.iter().find(is_named) {
        Some(resource) => Ok(vec![*resource]),
        None => refuse(Code::Ownership, function, node.site, "the signature lacks this resource", "list it"),
    }
}
