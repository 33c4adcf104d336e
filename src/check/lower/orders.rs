//! The order of values that are no numbers, which is Rust's, and what follows from an order.

use super::Lowerer;
use crate::check::failure::Outcome;
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, Expr, ExprKind, Name, Type};
use crate::syntax::ast;

impl Lowerer<'_> {
    /// Whether the language itself orders the type by its parts.
    pub(super) fn is_ordered_by_parts(&self, ty: &Type) -> bool {
        match ty {
            Type::Data(name, _) if *name == Name::prelude("Option") => {
                self.context().operator_method(BinaryOp::Le, ty).is_none()
            }
            Type::Data(name, _) => self.environment.get_data(*name).is_some_and(|data| data.derived.order),
            _ => matches!(ty, Type::Bool | Type::Tuple(_) | Type::Str),
        }
    }

    /// Whether something other than a number has `<`.
    pub(super) fn has_order(&self, ty: &Type) -> bool {
        self.is_ordered_by_parts(ty) || self.context().operator_method(BinaryOp::Le, ty).is_some()
    }

    /// `<` and its kin, for a type that `is_ordered_by_parts`.
    pub(super) fn ordered(&mut self, op: BinaryOp, mut left: Expr, right: Expr, span: Span) -> Outcome<Expr> {
        let (ty, mut lets) = (self.types.known(&left.ty), Vec::new());
        if self.environment.holds_recursive_data(&ty) {
            return self.lacks(span, "the derived order of a recursive type", "write its `impl Ord`");
        }
        let mut right = if self.in_code() || !right.ty.has_head_of(&ty) { self.coerce(right, &ty)? } else { right };
        self.share([&mut left, &mut right], &mut lets);
        let is_strict = matches!(op, BinaryOp::Lt | BinaryOp::Gt);
        let sides = if matches!(op, BinaryOp::Gt | BinaryOp::Ge) { [right, left] } else { [left, right] };
        let result = match &ty {
            Type::Tuple(parts) => self.by_fields(&sides, (0, parts.len()), is_strict, span)?,
            Type::Data(name, _) => self.by_variants(&sides, *name, is_strict, span)?,
            _ => {
                let [low, high] = sides;
                let [low, high] = if is_strict { [high, low] } else { [low, high] };
                let at_most = match ty {
                    Type::Str => self.call_library(("ordering", "string_leq"), Vec::new(), vec![low, high], span)?,
                    _ => self.test(BinaryOp::Implies, low, high, span),
                };
                if is_strict { self.node(ExprKind::Not(at_most.into()), Type::Bool, span) } else { at_most }
            }
        };
        Ok(self.after(lets, result, span))
    }

    /// The first fields that do not tie decide.
    fn by_fields(
        &mut self,
        sides: &[Expr; 2],
        (variant, count): (u32, usize),
        is_strict: bool,
        span: Span,
    ) -> Outcome<Expr> {
        let mut later = None;
        for position in (0..count as u32).rev() {
            let mut compare = |op| {
                let [low, high] = sides.each_ref().map(|side| {
                    let whole = self.again(side);
                    self.field(whole, variant, position, span)
                });
                self.apply(op, low, high, span).map(|test| Expr { written: false, ..test })
            };
            later = Some(match later {
                None => compare(if is_strict { BinaryOp::Lt } else { BinaryOp::Le })?,
                Some(later) => {
                    let (at_most, less) = (compare(BinaryOp::Le)?, compare(BinaryOp::Lt)?);
                    let decided = self.test(BinaryOp::Or, less, later, span);
                    self.test(BinaryOp::And, at_most, decided, span)
                }
            });
        }
        Ok(later.unwrap_or_else(|| self.truth(!is_strict, span)))
    }

    /// A variant comes before those that are declared after it. `None` is declared first.
    fn by_variants(&mut self, sides: &[Expr; 2], name: Name, is_strict: bool, span: Span) -> Outcome<Expr> {
        let mut later = None;
        for (variant, own) in self.environment.data(name).variants.iter().enumerate().rev() {
            let fields = self.by_fields(sides, (variant as u32, own.fields.len()), is_strict, span)?;
            let [low, high, again] = [0, 1, 1].map(|side| {
                let tested = self.again(&sides[side]);
                self.node(ExprKind::Is(tested.into(), variant as u32), Type::Bool, span)
            });
            later = Some(match later {
                None => fields,
                Some(later) => {
                    let is_other = self.node(ExprKind::Not(again.into()), Type::Bool, span);
                    let (same, later) = (
                        self.test(BinaryOp::Implies, high, fields, span),
                        self.test(BinaryOp::And, is_other, later, span),
                    );
                    self.choice(low, same, later, span)
                }
            });
        }
        Ok(later.unwrap_or_else(|| self.truth(true, span)))
    }

    /// Both operands, each to be read more than once.
    fn rivals(&mut self, mut left: Expr, right: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<[Expr; 2]> {
        let mut right = self.expect(right, &self.computed(&left.ty))?;
        self.share([&mut left, &mut right], lets);
        Ok([left, right])
    }

    fn ranked(&mut self, op: BinaryOp, sides: &[Expr; 2], span: Span) -> Outcome<Expr> {
        let [left, right] = sides.each_ref().map(|side| self.again(side));
        self.apply(op, left, right, span).map(|test| Expr { written: false, ..test })
    }

    /// `cmp` or `partial_cmp`.
    pub(super) fn three_way(&mut self, left: Expr, right: &ast::Expr, is_partial: bool, span: Span) -> Outcome<Expr> {
        let (ty, mut lets) = (self.library_type(("ordering", "Ordering"), span)?, Vec::new());
        let sides = self.rivals(left, right, &mut lets)?;
        let [less, equal, greater] =
            [0, 1, 2].map(|variant| self.node(ExprKind::Construct(variant, Vec::new()), ty.clone(), span));
        let (is_less, is_greater) =
            (self.ranked(BinaryOp::Lt, &sides, span)?, self.ranked(BinaryOp::Gt, &sides, span)?);
        let rest = self.choice(is_greater, greater, equal, span);
        let mut order = self.choice(is_less, less, rest, span);
        if is_partial {
            let (below, above) = (self.ranked(BinaryOp::Le, &sides, span)?, self.ranked(BinaryOp::Ge, &sides, span)?);
            let is_comparable = self.test(BinaryOp::Or, below, above, span);
            order = self.optional(is_comparable, order, span);
        }
        Ok(self.after(lets, order, span))
    }

    /// `min` or `max`. Of two that tie, the first is the least and the second the greatest.
    pub(super) fn extreme(&mut self, left: Expr, right: &ast::Expr, is_least: bool, span: Span) -> Outcome<Expr> {
        let mut lets = Vec::new();
        let sides = self.rivals(left, right, &mut lets)?;
        let keeps_first = self.ranked(if is_least { BinaryOp::Le } else { BinaryOp::Gt }, &sides, span)?;
        let [first, second] = sides;
        let chosen = self.choice(keeps_first, first, second, span);
        Ok(self.after(lets, chosen, span))
    }

    /// In code, the library's `min(a, b)` and `max(a, b)` take any type that has an order.
    pub(super) fn extreme_call(
        &mut self,
        name: Name,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        super::calls::require_arguments(&name.item, args, 2, span)?;
        let first = self.expr(&args[0], want)?;
        self.extreme(first, &args[1], name.item == "min", span)
    }
}
