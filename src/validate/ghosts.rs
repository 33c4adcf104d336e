//! Code carries a `Ghost` and never looks inside it, so a build can leave its content out.

use super::contents::{enclosing_types, find_data};
use super::needs::Subject;
use super::{Checked, refuse};
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, ExprKind, Prim};

const FOR_PROOFS: &str = "it is erased from the program; use it in a contract or a proof";

pub fn check(Subject { items, function, code, .. }: &Subject) -> Checked {
    for node in code.iter() {
        let compared = match &node.kind {
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, left, _) => Some(left.as_ref()),
            ExprKind::Prim(Prim::Contains | Prim::Permutation | Prim::Size, operands) => operands.first(),
            ExprKind::Prim(Prim::HasKey | Prim::Lookup | Prim::InsertKey | Prim::RemoveKey, operands) => {
                operands.get(1)
            }
            ExprKind::Mutate(_, Prim::InsertKey | Prim::RemoveKey, operands) => operands.first(),
            _ => None,
        };
        if compared.is_some_and(|value| find_data(*items, &value.ty, |data| data.name.is_ghost()).is_some()) {
            let help = "compare the fields that are no ghosts";
            return refuse(Code::Contract, function, node.site, "code cannot compare values that hold a ghost", help);
        }
        let mut around = node.places().into_iter().flat_map(|place| enclosing_types(*items, function, place));
        if node.opens_ghost() || around.any(|ty| ty.ghost_content().is_some()) {
            return refuse(Code::Contract, function, node.site, "code cannot read a ghost", FOR_PROOFS);
        }
        // A contract sees through marks, and a run may show the ghosts in its result.
        let marks =
            || function.locals.iter().find_map(|local| find_data(*items, &local.ty, |data| data.name.is_mark()));
        if let Some(mark) = node.makes_ghost().then(marks).flatten() {
            let message = format!("a function that holds a `{mark}` value cannot make a ghost field or argument");
            return refuse(Code::Type, function, node.site, message, "make it in a function that has no marked data");
        }
    }
    Ok(())
}
