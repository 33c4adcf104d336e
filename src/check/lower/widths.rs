//! What sets `char` and the 128-bit types apart from the other integers.

use super::Lowerer;
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Type};

impl Lowerer<'_> {
    /// Whether `ty` is `char` where that is no number. In a contract of a `fn` or an atom, all integers are alike.
    pub(super) fn is_letter(&self, ty: &Type) -> bool {
        (self.in_code() || self.in_rust()) && self.types.known(ty) == Type::CHAR
    }

    pub(super) fn refuse_letter(&self, value: &Expr, by: &str) -> Outcome<()> {
        if self.in_code() && self.is_letter(&value.ty) {
            let message = format!("{by} takes an integer, but this is `char`");
            return advise(Code::Type, self.span(value), message, "convert it with `as u32`");
        }
        Ok(())
    }

    /// Outside Rust files it is a `char` only where one is wanted, and otherwise its number.
    pub(super) fn char_literal(&mut self, letter: char, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        if let Some(want) = want.filter(|want| **want == Type::Str || self.is_text(want)) {
            return self.string_literal(letter.to_string().as_bytes(), Some(want), span);
        }
        self.integer(u32::from(letter).into(), self.in_rust().then_some(IntType::CHAR), want, span)
    }

    pub(super) fn refuse_number_as_char(&self, number: Expr) -> Outcome<Expr> {
        if self.is_letter(&number.ty) {
            let help = "write it in quotes, as in `'a'`";
            return advise(Code::Type, self.span(&number), "expected `char`, found a number", help);
        }
        Ok(number)
    }

    /// Code casts only a byte to `char`, and a `char` only to an integer. The library knows which numbers are one.
    pub(super) fn check_char_cast(&mut self, value: &Expr, to: &Type, span: Span) -> Outcome<()> {
        if *to == Type::CHAR && self.in_code() && self.types.is_unknown(&value.ty) {
            self.unify(&value.ty, &Type::U8);
        }
        let from = self.types.known(&value.ty);
        let may_be_any = !self.in_code() || self.environment.own.is_embedded;
        if *to == Type::CHAR
            && !(from == Type::U8 || from == Type::CHAR || may_be_any && self.types.make_integer(&from))
        {
            let message = format!("only a `u8` can be cast to `char`, and this is {}", self.describe(&from));
            return advise(Code::Type, span, message, "write `char::from_u32(…)`, which gives an `Option`");
        }
        if *to == Type::Float { self.refuse_letter(value, "`as f64`") } else { Ok(()) }
    }

    /// Whether an exact shift may go further than one node can.
    pub(super) fn is_long_shift(&self, value: &Expr, count: &Expr) -> bool {
        !self.in_code()
            && match count.as_int() {
                Some(count) => *count > BinaryOp::MAX_EXACT_SHIFT.into(),
                None => self.width(value).is_some_and(|int| int.bits >= 128),
            }
    }

    /// An exact shift by up to 128, in two steps.
    pub(super) fn long_shift(&mut self, op: BinaryOp, mut value: Expr, mut count: Expr, span: Span) -> Expr {
        let (width, mut lets) = (self.width(&value), Vec::new());
        self.share([&mut value, &mut count], &mut lets);
        let [limit, first, done] = [(); 3].map(|()| self.number(BinaryOp::MAX_EXACT_SHIFT, &Type::Exact, span));
        let [same_value, tested, whole] = [&value, &count, &count].map(|shared| self.again(shared));
        let halfway = self.binary(op, same_value, first, Type::Exact, span);
        let rest = match whole.as_int() {
            Some(whole) => self.node(ExprKind::Int(whole - BinaryOp::MAX_EXACT_SHIFT), Type::Exact, span),
            None => self.binary(BinaryOp::Sub, whole, done, Type::Exact, span),
        };
        let mut shifted = self.binary(op, halfway, rest, Type::Exact, span);
        if count.as_int().is_none() {
            let (is_short, short) =
                (self.test(BinaryOp::Le, tested, limit, span), self.binary(op, value, count, Type::Exact, span));
            shifted = self.choice(is_short, short, shifted, span);
        }
        let shifted = self.after(lets, shifted, span);
        self.of_width(shifted, width)
    }
}
