//! Words the causes of a failed check, in the names that the check itself uses.

use rustc_hash::FxHashMap;

use super::spell;
use crate::diagnostic::Span;
use crate::eval::{Cause, Evidence, Fault, Value, literal};
use crate::ir::{BinaryOp, Expr, ExprKind, GoalKind, Local, Name, Prim, Site, Type};
use crate::report::places::place;
use crate::report::wording::Wording;
use crate::report::{Bindings, Reason};

/// What a spec function's parameters stand for, where that is a variable or a part of one: `old(self).data`.
type Arguments = FxHashMap<Local, String>;

/// Outermost first, and without what the fault's own explanation says already.
pub fn reasons(wording: Wording, fault: &Fault, causes: &[Cause]) -> Vec<Reason> {
    match (&fault.evidence, fault.obligation.kind) {
        (Evidence::Within(inner), _) => return reasons(wording, inner, causes),
        (Evidence::Arguments(_), GoalKind::Assertion) => return Vec::new(),
        (_, GoalKind::Precondition { callee, .. }) if callee.is_internal() => return Vec::new(),
        (Evidence::Clause { .. } | Evidence::Arguments(_), _) | (_, GoalKind::TypeInvariant { .. }) => {}
        _ => return Vec::new(),
    }
    let (mut reasons, mut arguments) = (Vec::<Reason>::new(), None);
    for cause in causes {
        let own = of(wording, cause.function);
        let Some(node) = own.function.find(cause.site) else { break };
        let level = Level::new(own, cause, node, arguments.take());
        if level.arguments.is_some() || !is_explained(of(wording, fault.function), fault, own, node) {
            // Of a recursion, only the innermost call is kept.
            let reason = level.reason();
            let earlier = reasons.iter().position(|other| (&other.file, other.place) == (&reason.file, reason.place));
            reasons.truncate(earlier.unwrap_or(usize::MAX));
            reasons.push(reason);
        }
        arguments = Some(level.passed());
    }
    reasons
}

/// The function under test may be a variant that the program does not have.
fn of(wording: Wording, name: Name) -> Wording {
    if name == wording.function.name {
        wording
    } else {
        Wording { function: wording.program.function(name), ..wording }
    }
}

/// Whether the first cause, `node` of `own`, is the whole clause, or the only comparison in a clause that is at hand.
fn is_explained(failed: Wording, fault: &Fault, own: Wording, node: &Expr) -> bool {
    let function = failed.function;
    let stated = failed.related(fault.obligation).map_or(function.span(fault.obligation.site), |(span, _)| span);
    let is_conjunction = |part: &Expr| {
        matches!(part.kind, ExprKind::Binary(BinaryOp::And, ..)) && stated.covers(function.span(part.site))
    };
    let has_sides = matches!(&fault.evidence, Evidence::Clause { sides, .. } if !sides.is_empty());
    let is_last = !matches!(node.kind, ExprKind::Call(_));
    own.function.span(node.site).covers(stated) || has_sides && is_last && !function.nodes().any(is_conjunction)
}

struct Level<'a> {
    wording: Wording<'a>,
    cause: &'a Cause,
    node: &'a Expr,
    /// None in the clause itself.
    arguments: Option<Arguments>,
    /// Each index becomes its value, and each of `arguments` its text.
    changes: Vec<(Span, String)>,
}

impl<'a> Level<'a> {
    fn new(wording: Wording<'a>, cause: &'a Cause, node: &'a Expr, arguments: Option<Arguments>) -> Level<'a> {
        let positions = cause.positions.iter().filter_map(|(site, value)| {
            let index = written_part(wording, node, *site)?;
            let text = literal(wording.program, value, &Type::Exact);
            Some((wording.function.span(index.site), text))
        });
        let renamed = spell::renamed(wording, node, &|local| arguments.as_ref()?.get(&local).cloned());
        let changes = positions.chain(renamed).collect();
        Level { wording, cause, node, arguments, changes }
    }

    fn text(&self, expr: &Expr) -> String {
        spell::rewritten(self.wording.sources, self.wording.function.span(expr.site), &self.changes)
    }

    fn literal(&self, value: &Value, ty: &Type) -> String {
        literal(self.wording.program, value, &ty.substitute(&self.cause.types))
    }

    fn reason(&self) -> Reason {
        let Level { wording: Wording { function, sources, .. }, cause, node, .. } = *self;
        let operand = |(site, value): &(Site, Value)| {
            let part = written_part(self.wording, node, *site)?;
            let (name, value) = (self.text(part), self.literal(value, &part.ty));
            (part.as_int().is_none() && name != value).then_some((name, value))
        };
        let mut values: Vec<(String, String)> = Vec::new();
        for operand in cause.operands.iter().filter_map(operand) {
            values.extend((!values.contains(&operand)).then_some(operand));
        }
        let named = |(local, value): &(Local, Value)| {
            let info = function.local(*local);
            (info.name.map_or("index".into(), |name| name.to_string()), self.literal(value, &info.ty))
        };
        let mut at: Vec<(String, String)> = cause.witnesses.iter().map(named).collect();
        values.retain(|operand| !at.contains(operand));
        // The clause's own variables are among the counterexample's values.
        let is_unknown = |local: &Local| self.arguments.as_ref().is_some_and(|known| !known.contains_key(local));
        for variable in cause.variables.iter().filter(|(local, _)| is_unknown(local)).map(named) {
            at.extend((!at.contains(&variable) && !values.contains(&variable)).then_some(variable));
        }
        let is_pattern = spell::matched_subject(self.wording, node).is_some();
        let span = function.span(node.site);
        Reason {
            text: if is_pattern { spell::condition(self.wording, node, true) } else { self.text(node) },
            is: cause.truth.map_or("undefined", |truth| if truth { "true" } else { "false" }),
            at: Bindings::from_iter(at),
            values: Bindings::from_iter(values),
            file: sources.path(span.file).into(),
            place: place(sources, span),
        }
    }

    /// The arguments of the next level.
    fn passed(&self) -> Arguments {
        let ExprKind::Call(call) = &self.node.kind else { return Arguments::default() };
        let paths = (0..).zip(call.values()).filter(|(_, value)| !value.ty.is_integer() && self.is_path(value));
        paths
            .map(|(position, value)| (Local(position), self.text(value).trim_start_matches(['&', '*']).into()))
            .collect()
    }

    fn is_path(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => {
                self.arguments.as_ref().is_none_or(|known| known.contains_key(local))
            }
            ExprKind::Field { of, .. } | ExprKind::Conform(of) => self.is_path(of),
            ExprKind::Prim(Prim::Index, parts) => self.is_path(&parts[0]),
            _ => false,
        }
    }
}

/// The part of `node` at `site`, if it has a text of its own. Desugaring's nodes borrow the text of what they stand for.
fn written_part<'e>(wording: Wording, node: &'e Expr, site: Site) -> Option<&'e Expr> {
    let part = node.descendants().find(|part| part.site == site)?;
    let is_name = wording.source(site).chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let (whole, span) = (wording.function.span(node.site), wording.function.span(site));
    (span != whole && (part.written || is_name)).then_some(part)
}
