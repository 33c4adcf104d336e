//! Contract expressions as things to build, compare, rewrite and write out. No verdict rests on anything here:
//! whatever comes of it is proved before it is used.

mod build;

mod reading;
mod simplify;
pub mod summary;

mod linear;

use std::hash::{Hash, Hasher};

use dashu_int::IBig;

use crate::ir::{BinaryOp, Expr, ExprKind, Function, Local, Loop, Prim};
pub use build::{
    all_of, conjuncts, constant, element, fields, forall, implied, node, old, quantified, truth, unit, unknown,
};
pub use reading::{Bindings, Reader};
pub use simplify::{identity, not, opposite, tidy};

pub use linear::Linear;

/// The operator and the operands of a comparison between integers.
pub fn comparison(expr: &Expr) -> Option<(BinaryOp, &Expr, &Expr)> {
    use BinaryOp::*;
    match &expr.kind {
        ExprKind::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) if left.ty.is_integer() => {
            Some((*op, left, right))
        }
        _ => None,
    }
}

/// The sequence and the index of an element.
pub fn indexing(expr: &Expr) -> Option<(&Expr, &Expr)> {
    if let ExprKind::Prim(Prim::Index, operands) = &expr.kind { Some((&operands[0], &operands[1])) } else { None }
}

pub fn size(expr: &Expr) -> usize {
    expr.descendants().count()
}

pub fn has_quantifier(expr: &Expr) -> bool {
    expr.descendants().any(|node| matches!(node.kind, ExprKind::Quantify { .. }))
}

/// Whether it multiplies two things that are not literals.
pub fn has_product(expr: &Expr) -> bool {
    let varies =
        |factor: &Expr| factor.descendants().any(|node| matches!(node.kind, ExprKind::Local(_) | ExprKind::Old(_)));
    expr.descendants()
        .any(|node| matches!(&node.kind, ExprKind::Binary(BinaryOp::Mul, left, right) if varies(left) && varies(right)))
}

pub fn small(value: &IBig) -> Option<i128> {
    i128::try_from(value).ok()
}

/// Equal for expressions of the same shape, whatever their sites and integer types.
pub fn fingerprint(expr: &Expr) -> u64 {
    fn feed(expr: &Expr, hasher: &mut std::hash::DefaultHasher) {
        std::mem::discriminant(&expr.kind).hash(hasher);
        match &expr.kind {
            ExprKind::Bool(value) => value.hash(hasher),
            ExprKind::Int(value) => value.hash(hasher),
            ExprKind::Text(bytes) => bytes.hash(hasher),
            ExprKind::Local(local) | ExprKind::Old(local) => local.hash(hasher),
            ExprKind::Binary(op, ..) => op.hash(hasher),
            ExprKind::Prim(prim, operands) => (prim, operands.len()).hash(hasher),
            ExprKind::Construct(variant, fields) => (variant, fields.len()).hash(hasher),
            ExprKind::Is(_, variant) => variant.hash(hasher),
            ExprKind::Field { variant, field, .. } => (variant, field).hash(hasher),
            ExprKind::Cast(_, to) => to.hash(hasher),
            ExprKind::Call(call) => (call.callee, &call.type_args, &call.evidence).hash(hasher),
            ExprKind::Quantify { quantifier, variable, .. } => (*quantifier as u8, variable).hash(hasher),
            _ => {}
        }
        expr.each_child(&mut |child| feed(child, hasher));
    }
    let mut hasher = std::hash::DefaultHasher::new();
    feed(expr, &mut hasher);
    hasher.finish()
}

pub fn same(left: &Expr, right: &Expr) -> bool {
    std::mem::discriminant(&left.kind) == std::mem::discriminant(&right.kind) && fingerprint(left) == fingerprint(right)
}

pub fn contains(whole: &Expr, part: &Expr) -> bool {
    whole.descendants().any(|node| same(node, part))
}

/// Keeps the first of each shape.
pub fn distinct(exprs: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    let mut seen = rustc_hash::FxHashSet::default();
    exprs.into_iter().filter(|expr| seen.insert(fingerprint(expr))).collect()
}

/// Replaces each outermost node for which `replacement` gives something, and tidies the result.
pub fn rewritten(expr: &Expr, replacement: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
    fn visit(expr: &mut Expr, replacement: &mut dyn FnMut(&Expr) -> Option<Expr>) {
        match replacement(expr) {
            Some(new) => *expr = new,
            None => expr.each_child_mut(&mut |child| visit(child, replacement)),
        }
    }
    let mut expr = expr.clone();
    visit(&mut expr, replacement);
    tidy(expr)
}

pub fn replaced(expr: &Expr, from: &Expr, to: &Expr) -> Expr {
    rewritten(expr, &mut |node| same(node, from).then(|| to.clone()))
}

/// The expression once for each replacement that `replacements` gives for each one of its nodes.
pub fn with_one_changed(expr: &Expr, replacements: &dyn Fn(&Expr) -> Vec<Expr>) -> Vec<Expr> {
    let mut variants = Vec::new();
    for (position, original) in expr.descendants().enumerate() {
        for new in replacements(original) {
            let mut visited = 0..;
            variants.push(rewritten(expr, &mut |_| (visited.next() == Some(position)).then(|| new.clone())));
        }
    }
    variants
}

pub fn as_bool(expr: &Expr) -> Option<bool> {
    if let ExprKind::Bool(value) = expr.kind { Some(value) } else { None }
}

/// The result and the `&mut` parameters, but for those that are unit.
pub fn informative_outputs(function: &Function) -> Vec<Local> {
    function.outputs().filter(|local| !function.local(*local).ty.is_unit()).collect()
}

/// What the one `let` of `local` binds it to, if nothing changes it afterwards.
pub fn sole_value(function: &Function, local: Local) -> Option<&Expr> {
    let counts = |(_, looped): (_, &Loop)| looped.counter() == Some(local);
    let bound = function.code_nodes().find_map(|node| match &node.kind {
        ExprKind::Let(bound, value) if *bound == local => Some(&**value),
        _ => None,
    });
    bound.filter(|_| !function.changes(local) && !function.loops().any(counts))
}
