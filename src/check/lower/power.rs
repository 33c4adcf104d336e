//! `base ** exponent`: products for a small constant exponent, and otherwise the prelude's exact power.

use super::Lowerer;
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::Marks;
use crate::ir::{BinaryOp, Expr, ExprKind, Type};
use crate::syntax::ast;

/// No larger power of 2 fits a machine integer.
const MOST_FACTORS: usize = 64;
const LARGEST_CONSTANT_EXPONENT: usize = 4096;

impl Lowerer<'_> {
    pub(super) fn power(
        &mut self,
        base: &ast::Expr,
        exponent: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let (mut marks, mut lets) = (Marks::default(), Vec::new());
        let mut base = self.beside(base, want, &mut marks)?;
        let exponent = self.beside(exponent, Some(&Type::U64), &mut marks)?;
        self.require_integer(&exponent, "the exponent of `**`")?;
        self.refuse_letter(&base, "`**`")?;
        let count = exponent.as_int().and_then(|count| usize::try_from(count).ok());
        let result = match (base.as_int(), count) {
            (Some(value), Some(count @ ..=LARGEST_CONSTANT_EXPONENT)) if i64::try_from(value).is_ok() => {
                let (value, ty) = (value.pow(count), self.types.known(&base.ty));
                self.integer(value, None, Some(&ty), span)?
            }
            (_, Some(count @ 1..=MOST_FACTORS)) => {
                self.share([&mut base], &mut lets);
                let (factors, is_integer) =
                    ((1..count).map(|_| self.again(&base)).collect::<Vec<_>>(), self.types.make_integer(&base.ty));
                let (ty, mut product) = (self.computed(&base.ty), base);
                for (done, factor) in (2..).zip(factors) {
                    product = match is_integer {
                        // Only the whole power has to fit.
                        true => self.binary(
                            BinaryOp::Mul,
                            product,
                            factor,
                            if done == count { ty.clone() } else { Type::Exact },
                            span,
                        ),
                        false => Expr { written: false, ..self.apply(BinaryOp::Mul, product, factor, span)? },
                    };
                }
                self.after(lets, product, span)
            }
            _ if !base.ty.is_integer() && !self.types.is_unknown(&base.ty) => {
                let message = format!("{} cannot be raised to this power", self.describe(&base.ty));
                return advise(Code::Type, span, message, format!("give a constant exponent from 1 to {MOST_FACTORS}"));
            }
            _ => self.exact_power(base, exponent, span)?,
        };
        Ok(self.remark(result, marks))
    }

    fn exact_power(&mut self, base: Expr, exponent: Expr, span: Span) -> Outcome<Expr> {
        self.require_integer(&base, "`**`")?;
        let (ty, exponent_span) = (self.computed(&base.ty), self.span(&exponent));
        let exponent = self.node(ExprKind::Conform(exponent.into()), Type::U64, exponent_span);
        let exact = self.call_prelude("exact_power", Vec::new(), vec![base, exponent], span)?;
        if !self.in_code() {
            return Ok(exact);
        }
        let zero = self.number(0, &Type::Exact, span);
        Ok(self.binary(BinaryOp::Add, exact, zero, ty, span))
    }
}
