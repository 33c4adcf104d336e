//! Missing guards: a test before an operation that faults, or an early return for a case that the contract names.

use super::{Patch, code, in_place_of, operand};
use crate::eval::Counterexample;
use crate::formula::{Reader, distinct, not};
use crate::ir::{BinaryOp::*, Expr, ExprKind, GoalKind, Prim, Site, Type};
use crate::repair::version::Version;

const MOST_FALLBACKS: usize = 8;

/// A condition under which an operation is safe, and its opposite, as code.
struct Guard {
    safe: String,
    risky: String,
}

pub(super) fn patches(version: &Version, broken: &[&Counterexample]) -> Vec<Patch> {
    let mut patches = special_cases(version);
    let nodes = code(version.function());
    for found in broken {
        let Some((node, around)) = nodes.iter().find(|(node, _)| node.site == found.obligation().site) else {
            continue;
        };
        for guard in guards(version, node, found.obligation().kind) {
            patches.extend(guarded(version, node, around, &guard));
        }
    }
    patches
}

fn guards(version: &Version, node: &Expr, kind: GoalKind) -> Vec<Guard> {
    let both = |left: &str, [safe, risky]: [&str; 2], right: &str| Guard {
        safe: format!("{left} {safe} {right}"),
        risky: format!("{left} {risky} {right}"),
    };
    let length = |whole: &Expr| {
        if version.layout().is_atom() {
            format!("len({})", version.source(whole.site))
        } else {
            format!("{}.len()", operand(version, whole))
        }
    };
    match (&node.kind, kind, &node.ty) {
        (ExprKind::Binary(_, _, divisor), GoalKind::Division, _) => {
            vec![both(version.source(divisor.site), ["!=", "=="], "0")]
        }
        (ExprKind::Binary(_, _, count), GoalKind::Shift, Type::Int(int)) => {
            vec![both(&operand(version, count), ["<", ">="], &int.bits.to_string())]
        }
        (ExprKind::Negate(inner), GoalKind::Overflow, Type::Int(int)) => {
            vec![both(version.source(inner.site), ["!=", "=="], &format!("{int}::MIN"))]
        }
        (ExprKind::Binary(op, left, right), GoalKind::Overflow, Type::Int(int)) => {
            let (a, b) = (operand(version, left), operand(version, right));
            match op {
                Sub if !int.signed && b == "1" => vec![both(&a, [">", "=="], "0")],
                Sub if !int.signed => vec![both(&a, [">=", "<"], &b)],
                Sub => vec![both(&a, [">=", "<"], &format!("{int}::MIN + {b}"))],
                Add if b == "1" => vec![both(&a, ["<", "=="], &format!("{int}::MAX"))],
                Add => vec![both(&a, ["<=", ">"], &format!("{int}::MAX - {b}"))],
                Mul if right.as_int().is_some() => vec![both(&a, ["<=", ">"], &format!("{int}::MAX / {b}"))],
                Mul => vec![Guard {
                    safe: format!("({b} == 0 || {a} <= {int}::MAX / {b})"),
                    risky: format!("{b} != 0 && {a} > {int}::MAX / {b}"),
                }],
                _ => vec![Guard {
                    safe: format!("({a} != {int}::MIN || {b} != -1)"),
                    risky: format!("{a} == {int}::MIN && {b} == -1"),
                }],
            }
        }
        (ExprKind::Prim(Prim::Index, operands), GoalKind::Bounds, _) if operands[1].as_int().is_some() => {
            vec![both(
                &length(&operands[0]),
                [">", if version.source(operands[1].site) == "0" { "==" } else { "<=" }],
                version.source(operands[1].site),
            )]
        }
        (ExprKind::Prim(Prim::Index, operands), GoalKind::Bounds, _) => {
            vec![both(version.source(operands[1].site), ["<", ">="], &length(&operands[0]))]
        }
        (ExprKind::Prim(Prim::Last, operands), GoalKind::Bounds, _) => {
            vec![both(&length(&operands[0]), [">", "=="], "0")]
        }
        (ExprKind::Call(call), GoalKind::Precondition { callee, clause }, _) => {
            let function = Reader::with_binders(version.function());
            let (reader, wording) = (Reader::new(version.program(), &function), version.wording(&function));
            let required =
                reader.instance(&version.program().function(callee).requires[usize::from(clause)].expr, call, 0);
            vec![Guard { safe: wording.formula(&required), risky: wording.formula(&not(&required)) }]
        }
        _ => Vec::new(),
    }
}

fn guarded(version: &Version, node: &Expr, around: &[&Expr], guard: &Guard) -> Vec<Patch> {
    let Guard { safe, risky } = guard;
    let mut patches = Vec::new();
    let chain: Vec<&Expr> = around.iter().copied().chain([node]).collect();
    if let Some(test) = chain.iter().rev().find(|outer| outer.ty == Type::Bool && outer.written) {
        let text = version.source(test.site);
        patches.extend(
            [format!("{safe} && {text}"), format!("{risky} || {text}")]
                .map(|text| Patch::replacing(version, test.site, text)),
        );
    }
    let statement = chain
        .windows(2)
        .rev()
        .find(|pair| matches!(pair[0].kind, ExprKind::Block(_)) && version.source(pair[0].site).starts_with('{'));
    if let Some(pair) = statement {
        patches.extend(
            fallbacks(version, version.function().result_type(), &[])
                .iter()
                .map(|value| early_return(version, pair[1].site, risky, value)),
        );
    }
    let mut operands = Vec::new();
    node.each_child(&mut |child| operands.push(child));
    for value in fallbacks(version, &node.ty, &operands).iter().filter(|_| node.written) {
        let text = format!("if {safe} {{ {} }} else {{ {value} }}", version.source(node.site));
        let is_operand = around.last().is_some_and(|parent| matches!(parent.kind, ExprKind::Binary(..)));
        let text = if is_operand { format!("({text})") } else { in_place_of(version, node, around.last(), text) };
        patches.push(Patch::replacing(version, node.site, text));
    }
    patches
}

fn early_return(version: &Version, before: Site, condition: &str, value: &str) -> Patch {
    let statement = format!("if {condition} {{ {}; }}", format!("return {value}").trim_end());
    let splice = version.layout().add_statement(version.function().span(before).start as usize, &statement);
    Patch { splices: vec![splice], summary: format!("adds `{statement}`"), mutation: None }
}

/// What might be given instead of a value of this type: its plainest values, and what the contract mentions.
fn fallbacks(version: &Version, ty: &Type, operands: &[&Expr]) -> Vec<String> {
    let function = version.function();
    let mut values: Vec<String> = match ty {
        Type::Bool => vec!["false".into(), "true".into()],
        Type::Int(int) => vec!["0".into(), format!("{int}::MAX")],
        Type::Data(name, _) => version
            .program()
            .data(*name)
            .variants
            .iter()
            .filter(|variant| variant.fields.is_empty())
            .map(|variant| variant.name.to_string())
            .collect(),
        _ if ty.is_unit() => vec![String::new()],
        _ => Vec::new(),
    };
    if let [left, right] = operands {
        values.push(format!("{} - {}", operand(version, right), operand(version, left)));
    }
    let is_alike = |node: &&Expr| {
        node.written
            && (node.ty == *ty || (ty.is_integer() && node.as_int().is_some()))
            && !node.mentions(function.result)
            && *ty != Type::Bool
    };
    let mentioned = function.ensures.iter().flat_map(|clause| clause.expr.descendants()).filter(is_alike);
    for text in mentioned.map(|node| version.source(node.site).to_owned()) {
        values.extend((!values.contains(&text)).then_some(text));
    }
    values.truncate(MOST_FALLBACKS);
    values
}

/// For `ens c ==> result == e` and `ens result == if c { e } else { … }`.
fn special_cases(version: &Version) -> Vec<Patch> {
    let function = version.function();
    let Some(ExprKind::Block(statements)) = function.code().map(|body| &body.kind) else { return Vec::new() };
    let tests =
        function.ensures.iter().flat_map(|clause| clause.expr.descendants()).filter_map(|node| match &node.kind {
            ExprKind::Binary(Implies, test, _) | ExprKind::If(test, ..) => Some(Expr::clone(test)),
            _ => None,
        });
    let tests = distinct(tests.filter(|test| test.written && !test.mentions(function.result)));
    let values = fallbacks(version, function.result_type(), &[]);
    let each = tests.iter().take(3).flat_map(|test| values.iter().map(move |value| (test, value)));
    each.filter_map(|(test, value)| {
        Some(early_return(version, statements.first()?.site, version.source(test.site), value))
    })
    .collect()
}
