//! Rust calls some methods where no call is written: to drop a value, to look through it, or inside its library to
//! compare or clone it. Code that may reach a program's own method in such a way is not modelled.

use super::Lowerer;
use crate::check::failure::{Outcome, unsupported};
use crate::check::resolve::signature::Signature;
use crate::check::resolve::types::is_written_with;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Name, Passing, Type};
use crate::syntax::ast;

const CLONING: [&str; 9] =
    ["cloned", "clone_from", "clone_from_slice", "to_owned", "extend_from_slice", "resize", "fill", "repeat", "concat"];
const COMPARING: [&str; 6] = ["contains", "dedup", "starts_with", "ends_with", "eq", "ne"];
const ORDERING: [&str; 7] = ["sort", "min", "max", "cmp", "partial_cmp", "binary_search", "is_sorted"];

/// Whether a written expression may call a method of this trait.
fn may_call(of: &str, written: &ast::Expr) -> bool {
    let name = match &written.kind {
        ast::ExprKind::MethodCall { method, .. } => method.name,
        ast::ExprKind::Call { callee, .. } => callee.last().name,
        ast::ExprKind::Macro { name, .. } => return of == "PartialEq" && name.name.contains("assert_"),
        ast::ExprKind::Repeat { .. } => return of == "Clone",
        ast::ExprKind::Assign { op: Some(_), .. } => return of.ends_with("Assign"),
        _ => return false,
    };
    match of {
        "Clone" => CLONING.contains(&name.as_str()),
        "PartialEq" => COMPARING.contains(&name.as_str()),
        "PartialOrd" | "Ord" => ORDERING.iter().any(|start| name.starts_with(start)),
        _ => false,
    }
}

impl Lowerer<'_> {
    /// The first type that a value of `ty` can hold, and for which the program has an `impl` of one of Rust's traits.
    pub(super) fn with_own_impl(&self, of: &str, ty: &Type) -> Option<Name> {
        self.environment.find_data(ty, |data| self.environment.has_own_impl(self.name.module, of, data))
    }

    pub(super) fn refuse_unseen_calls(&self, signature: &Signature, written: &ast::Expr, body: &Expr) -> Outcome<()> {
        let all = self.environment.seen(self.name.module).flat_map(|seen| &seen.traits.own_impls);
        let mut traits: Vec<&str> =
            all.filter(|_| self.in_rust() && self.in_code()).map(|(of, _)| of.as_str()).collect();
        traits.sort_unstable();
        traits.dedup();
        if traits.is_empty() {
            return Ok(());
        }
        let (mut running, mut next) = (vec![body], 0);
        while let Some(&node) = running.get(next) {
            node.each_child(&mut |child| running.extend(node.runs(child).then_some(child)));
            next += 1;
        }
        let is_called_there = |span: Span| {
            let is_users = |node: &Expr| node.as_call().is_some_and(|call| !call.callee.module.starts_with("std/"));
            running.iter().any(|node| self.span(node) == span && is_users(node))
        };
        for of in traits {
            let held = |ty: &Type| self.with_own_impl(of, ty);
            let anywhere = || running.iter().find_map(|node| Some((held(&node.ty)?, self.span(node))));
            let found = match of {
                "Drop" => {
                    let mut owned = signature.params.iter().filter(|param| param.passing == Passing::Value);
                    let is_made = |node: &&&Expr| {
                        matches!(node.kind, ExprKind::Construct(..) | ExprKind::Call(_) | ExprKind::Prim(..))
                    };
                    let places =
                        running.iter().flat_map(|node| node.places().into_iter().map(|place| (place, self.span(node))));
                    let mut changed = places.filter(|_| !signature.name.item.ends_with("::drop"));
                    (owned.find_map(|param| Some((held(&param.ty)?, written.span))))
                        .or_else(|| {
                            running.iter().filter(is_made).find_map(|node| Some((held(&node.ty)?, self.span(node))))
                        })
                        .or_else(|| {
                            changed.find_map(|(place, span)| Some((held(&self.locals[place.root.index()].ty)?, span)))
                        })
                }
                "Deref" | "DerefMut" => anywhere(),
                _ => {
                    let is_key = |part: &Type| match part {
                        Type::Map(key, _) => held(key).is_some(),
                        Type::Data(data, keys) => {
                            data.module == "std/set" && keys.iter().any(|key| held(key).is_some())
                        }
                        _ => false,
                    };
                    let keyed = running.iter().filter(|_| ["PartialEq", "Hash", "Ord"].contains(&of));
                    let keyed = keyed.filter(|node| is_written_with(&node.ty, &is_key)).map(|node| self.span(node));
                    let hidden = written.descendants().filter(|part| may_call(of, part) && !is_called_there(part.span));
                    let first = keyed.chain(hidden.map(|part| part.span)).next();
                    first.and_then(|span| Some((anywhere()?.0, span)))
                }
            };
            if let Some((data, span)) = found {
                return unsupported(span, format!("the calls that Rust makes here to the `{of}` of `{data}`"));
            }
        }
        Ok(())
    }
}
