//! `int` and `nat`, and the types of integers in a Verus spec.
//!
//! In a Rust function every spec value is in its type's range, and `vc` relies on that. So a node is given Verus's type
//! or a wider one, never a narrower, and the only way into a narrower type is a node that lands in its range.

use super::Lowerer;
use super::expression::is_plain_number;
use super::nodes::as_written;
use crate::check::failure::{Outcome, advise};
use crate::check::infer::unifier::Leniency;
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Prim, Type};
use crate::syntax::ast;

const I32: IntType = IntType { signed: true, bits: 32, ..IntType::I64 };

impl Lowerer<'_> {
    pub(super) fn in_rust(&self) -> bool {
        self.spelling == crate::ir::Spelling::Rust
    }

    pub(super) fn in_verus_spec(&self) -> bool {
        self.in_rust() && !self.in_code()
    }

    /// What a number is if nothing decides.
    pub(super) fn usual_integer(&self) -> Type {
        match (self.in_rust(), self.in_code()) {
            (true, true) => Type::Int(I32),
            (true, false) => Type::Exact,
            (false, _) => Type::Int(IntType::I64),
        }
    }

    /// Code has no goal that would keep a `nat` from going negative.
    pub(super) fn refuse_exact_in_code(&self, value: &Expr) -> Outcome<()> {
        use ExprKind::{Block, Call, Field, If, Local};
        // Verus lets code pass one on.
        let is_passed_on =
            self.in_rust() && matches!(value.kind, Local(_) | Field { .. } | Call(_) | Block(_) | If(..));
        if self.in_code() && !is_passed_on && (value.ty == Type::Natural || value.ty == Type::Exact && !self.at_prompt)
        {
            let help = "use an integer type such as `u64` in code";
            return advise(Code::Type, self.span(value), "`int` and `nat` are for contracts and proofs", help);
        }
        Ok(())
    }

    /// Whether its form alone shows that an integer is not negative.
    fn is_natural(&self, value: &Expr) -> bool {
        let is_unsigned =
            matches!(self.types.known(&value.ty), Type::Natural | Type::Int(IntType { signed: false, .. }));
        match &value.kind {
            ExprKind::Int(number) => *number >= 0.into(),
            _ if is_unsigned && self.in_rust() => true,
            ExprKind::Prim(Prim::Len, _) | ExprKind::Count { .. } => true,
            ExprKind::Cast(..) | ExprKind::Conform(_) => is_unsigned,
            ExprKind::Local(local) => is_unsigned && local.index() < self.parameters,
            ExprKind::Call(call) => {
                self.environment.get_signature(call.callee).is_some_and(|callee| callee.result == Some(Type::Natural))
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul, left, right) | ExprKind::If(_, left, right) => {
                crate::threads::with_stack(|| self.is_natural(left) && self.is_natural(right))
            }
            ExprKind::Block(parts) => parts.last().is_some_and(|last| self.is_natural(last)),
            _ => false,
        }
    }

    /// An integer as one of the known type `to`. A value that is in its range stays the same.
    pub(super) fn narrowed(&mut self, value: Expr, to: &Type, span: Span) -> Expr {
        let from = self.types.known(&value.ty);
        match (to, &from) {
            (Type::Natural, _) if !self.is_natural(&value) => {
                self.node(ExprKind::Conform(value.into()), Type::Natural, span)
            }
            (Type::Int(int), _) if value.as_int().is_some_and(|number| int.contains(number)) => {
                Expr { ty: to.clone(), ..value }
            }
            (Type::Int(int), Type::Int(own)) if int.includes(*own) => self.widened(value, to, span),
            (Type::Int(int), _) => self.node(ExprKind::Cast(value.into(), *int), to.clone(), span),
            _ => self.widened(value, to, span),
        }
    }

    /// The same value at a type that holds it. Where a node's type decides what it computes, a block takes the new one.
    fn widened(&mut self, value: Expr, to: &Type, span: Span) -> Expr {
        match value.kind {
            _ if value.ty == *to || !self.in_rust() => value,
            ExprKind::Binary(BinaryOp::Shl, ..) | ExprKind::Conform(_) | ExprKind::Cast(..) => {
                self.node(ExprKind::Block(vec![value]), to.clone(), span)
            }
            _ => Expr { ty: to.clone(), ..value },
        }
    }

    /// The body of a function that gives a `nat`, with each of its results as one.
    pub(super) fn natural_results(&mut self, mut body: Expr) -> Expr {
        let natural = |this: &mut Self, value: &mut Expr| {
            let (given, span) = (value.clone(), this.span(value));
            *value = this.narrowed(given, &Type::Natural, span);
        };
        body.rewrite(&mut |node| {
            if let ExprKind::Return(value) = &mut node.kind {
                natural(self, value);
            }
        });
        natural(self, &mut body);
        body
    }

    /// `value as int` or `as nat`, and in a Verus spec a cast to any integer.
    pub(super) fn exact_cast(&mut self, value: Expr, to: &Type, span: Span) -> Expr {
        let value = if self.in_rust() { value } else { self.of_width(value, None) };
        let cast = self.narrowed(value, to, span);
        self.spans[cast.site.0 as usize] = span;
        cast
    }

    /// An operator of a Verus spec. Only those that Verus defines on one type let an operand take the other's.
    pub(super) fn verus_operation(
        &mut self,
        op: BinaryOp,
        [left, right]: [&ast::Expr; 2],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        use BinaryOp::*;
        let is_bitwise = matches!(op, BitAnd | BitOr | BitXor | Shl | Shr);
        let operand = |this: &mut Self, written: &ast::Expr, like: Option<&Type>, has_width: bool| {
            let like = like.map(|like| this.types.known(like));
            let like = match like {
                Some(Type::Float) if is_plain_number(written) => like,
                _ if is_plain_number(written) && has_width => Some(this.unknown_integer(written.span, I32)?),
                _ if is_plain_number(written) => Some(Type::Exact),
                Some(Type::Data(..)) if super::operators::names_a_variant(written) => like,
                _ => None,
            };
            this.expr(written, like.as_ref())
        };
        let left = operand(self, left, None, is_bitwise)?;
        let right = operand(self, right, Some(&left.ty), is_bitwise && !matches!(op, Shl | Shr))?;
        let result = self.apply(op, left, right, span)?;
        if let Some(want) = want.filter(|_| is_bitwise && self.types.is_unknown(&result.ty)) {
            self.unify(&result.ty, want);
        }
        Ok(result)
    }

    /// The type of an operator's result on two integers, in a Verus spec.
    pub(super) fn verus_result(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Outcome<Type> {
        use BinaryOp::*;
        let is_open = [left, right].iter().any(|side| self.types.is_unknown(&side.ty));
        if is_open
            && matches!(op, Div | Rem | BitAnd | BitOr | BitXor)
            && right.as_int().is_none_or(|_| right.ty != Type::Exact)
        {
            self.unify(&left.ty, &right.ty);
        }
        let [own, other] =
            [left, right].map(|side| if self.is_letter(&side.ty) { Type::Exact } else { self.types.known(&side.ty) });
        let fits =
            own == other || matches!((&own, right.as_int()), (Type::Int(int), Some(number)) if int.contains(number));
        Ok(match (op, &own) {
            (Lt | Le | Gt | Ge, _) => Type::Bool,
            (Div, Type::Natural | Type::Int(IntType { signed: false, .. })) if self.is_natural(right) => own,
            (Rem, Type::Natural) | (Shr, _) => own,
            (Rem | BitAnd | BitOr | BitXor, _) if fits => own,
            (Shl, Type::Exact | Type::Natural) => {
                return advise(
                    Code::Type,
                    span,
                    "`<<` needs to know the width of its integer",
                    "cast it, as in `x as u64`",
                );
            }
            (Shl, _) => own,
            _ => Type::Exact,
        })
    }

    /// A Verus spec compares integers of any two types, and so learns nothing of either.
    pub(super) fn are_comparable(&mut self, a: &Type, b: &Type) -> bool {
        let is_number = |ty: &Type| ty.is_integer() || self.types.is_unknown(ty) && !self.types.is_wholly_unknown(ty);
        match self.in_verus_spec() {
            true if is_number(a) || is_number(b) => self.types.make_integer(a) && self.types.make_integer(b),
            true => self.unify(a, b) || self.types.unify(a, b, Leniency { mixes_integers: true, promotes: false }),
            false => self.unify(a, b),
        }
    }

    /// A number in a Verus spec takes the type that is wanted, whenever that turns out.
    pub(super) fn verus_number(&mut self, value: dashu_int::IBig, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let ty = match want.filter(|want| self.types.make_integer(want)) {
            Some(want) => want.clone(),
            None => self.unknown_integer(span, IntType::I64)?,
        };
        let fits = match &ty {
            Type::Int(int) => int.contains(&value),
            Type::Natural => value >= 0.into(),
            _ => true,
        };
        if !fits {
            return advise(
                Code::Type,
                span,
                format!("{value} does not fit {}", self.describe(&ty)),
                "give it the suffix `int`",
            );
        }
        Ok(as_written(self.node(ExprKind::Int(value), ty, span)))
    }
}
