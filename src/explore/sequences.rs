//! Changed sequences, written with the slices and concatenations that a contract may use, and their identities.

use dashu_int::IBig;

use super::unknowns::Unknowns;
use crate::formula::{Linear, node};
use crate::ir::BinaryOp::{Add, Le, Lt, Sub};
use crate::ir::{Expr, ExprKind, Prim, Type};

impl Unknowns<'_> {
    pub fn length(&self, of: &Expr) -> Expr {
        self.fold(of.length())
    }

    pub fn element(&self, of: &Expr, index: &Expr) -> Expr {
        self.fold(of.prim(Prim::Index, &[index], of.ty.element().unwrap_or(&of.ty).clone()))
    }

    pub fn window(&self, of: &Expr, lo: &Expr, hi: &Expr) -> Expr {
        self.fold(of.slice(lo, hi))
    }

    fn joined(&self, left: &Expr, right: &Expr) -> Expr {
        self.fold(left.prim(Prim::Concat, &[right], left.ty.clone()))
    }

    /// `of`, with `middle` in place of `lo..hi`.
    pub fn spliced(&self, of: &Expr, lo: &Expr, hi: &Expr, middle: &Expr) -> Expr {
        let (before, after) = (self.window(of, &Expr::exact(0), lo), self.window(of, hi, &self.length(of)));
        self.joined(&self.joined(&before, middle), &after)
    }

    pub fn stored(&self, of: &Expr, index: &Expr, value: &Expr) -> Expr {
        self.spliced(of, index, &self.fold(index.plus(1)), &listed(vec![value.clone()], &of.ty))
    }

    /// The conditions of a primitive's `bounds` goal.
    pub fn bounds(&self, prim: Prim, operands: &[Expr]) -> Vec<Expr> {
        let (zero, length) = (Expr::exact(0), || self.length(&operands[0]));
        let all = |links: &[(&Expr, _, &Expr)]| links.iter().map(|(a, op, b)| self.combine(a, *op, b)).collect();
        match (prim, operands) {
            (Prim::Index | Prim::Remove, [_, at]) | (Prim::Update, [_, at, _]) => {
                all(&[(&zero, Le, at), (at, Lt, &length())])
            }
            (Prim::Last | Prim::DropLast, _) => all(&[(&zero, Lt, &length())]),
            (Prim::Slice, [_, lo, hi]) => all(&[(&zero, Le, lo), (lo, Le, hi), (hi, Le, &length())]),
            (Prim::Insert, [_, at, _]) => all(&[(&zero, Le, at), (at, Le, &length())]),
            (Prim::Swap, [_, i, j]) => all(&[(&zero, Le, i), (i, Lt, &length()), (&zero, Le, j), (j, Lt, &length())]),
            _ => Vec::new(),
        }
    }

    pub(super) fn sequence_identity(&self, prim: Prim, operands: &[Expr], ty: &Type) -> Option<Expr> {
        let last = |of| self.fold(self.length(of).plus(-1));
        match (prim, operands) {
            (Prim::Index | Prim::Element, [of, index]) => self.known_element(of, index),
            (Prim::Slice | Prim::Window, [of, lo, hi]) => self.known_window(of, lo, hi),
            (Prim::Concat, [left, right]) => match (elements(left), elements(right)) {
                (Some(left), Some(right)) => Some(listed([left, right].concat(), ty)),
                (Some([]), _) => Some(right.clone()),
                (_, Some([])) => Some(left.clone()),
                _ => None,
            },
            _ if *ty == Type::Str => None,
            (Prim::Last, [of]) => Some(self.element(of, &last(of))),
            (Prim::Push, [of, value]) => Some(self.joined(of, &listed(vec![value.clone()], ty))),
            (Prim::DropLast, [of]) => Some(self.window(of, &Expr::exact(0), &last(of))),
            (Prim::Insert, [of, at, value]) => Some(self.spliced(of, at, at, &listed(vec![value.clone()], ty))),
            (Prim::Remove, [of, at]) => Some(self.spliced(of, at, &self.fold(at.plus(1)), &listed(Vec::new(), ty))),
            (Prim::Update, [of, at, value]) => Some(self.stored(of, at, value)),
            (Prim::Swap, [of, i, j]) => {
                Some(self.stored(&self.stored(of, i, &self.element(of, j)), j, &self.element(of, i)))
            }
            _ => None,
        }
    }

    fn known_element(&self, of: &Expr, index: &Expr) -> Option<Expr> {
        let ExprKind::Prim(prim, operands) = &of.kind else { return None };
        match (prim, &operands[..]) {
            (Prim::Sequence, _) => operands.get(position(index)?).cloned(),
            (Prim::Slice | Prim::Window, [whole, lo, _]) => Some(self.element(whole, &self.combine(lo, Add, index))),
            (Prim::Concat, [left, right]) => match Linear::gap(index, &self.length(left))? {
                past if past < IBig::ZERO => Some(self.element(left, index)),
                past => Some(self.element(right, &Expr::exact(past))),
            },
            _ => None,
        }
    }

    fn known_window(&self, of: &Expr, lo: &Expr, hi: &Expr) -> Option<Expr> {
        let meets = |left: &Expr, right: &Expr| Linear::gap(left, right) == Some(IBig::ZERO);
        if meets(lo, hi) && of.ty != Type::Str {
            return Some(listed(Vec::new(), &of.ty));
        } else if position(lo) == Some(0) && meets(hi, &self.length(of)) {
            return Some(of.clone());
        }
        let ExprKind::Prim(prim, operands) = &of.kind else { return None };
        match (prim, &operands[..]) {
            (Prim::Sequence, _) => Some(listed(operands.get(position(lo)?..position(hi)?)?.to_vec(), &of.ty)),
            (Prim::Slice | Prim::Window, [whole, start, _]) => {
                Some(self.window(whole, &self.combine(start, Add, lo), &self.combine(start, Add, hi)))
            }
            (Prim::Concat, [left, right]) => {
                let seam = self.length(left);
                match (Linear::gap(lo, &seam), Linear::gap(hi, &seam)) {
                    (_, Some(past)) if past <= IBig::ZERO => Some(self.window(left, lo, hi)),
                    (Some(past), _) if past >= IBig::ZERO => {
                        Some(self.window(right, &Expr::exact(past), &self.combine(hi, Sub, &seam)))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn listed(elements: Vec<Expr>, ty: &Type) -> Expr {
    node(ExprKind::Prim(Prim::Sequence, elements), ty.clone())
}

fn elements(sequence: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Prim(Prim::Sequence, elements) = &sequence.kind { Some(elements) } else { None }
}

fn position(index: &Expr) -> Option<usize> {
    index.as_int()?.try_into().ok()
}
