//! Operators and casts: on machine integers in code, on exact ones elsewhere.

use super::expression::is_plain_number;
use super::nodes::as_written;
use super::{Lowerer, Mode};
use crate::ir::Marks;

use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Prim, Type};
use crate::syntax::ast;

pub fn names_a_variant(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ast::ExprKind::Path(path) | ast::ExprKind::Call { callee: path, .. } | ast::ExprKind::Struct { path, .. } => {
            path.last().name.starts_with(char::is_uppercase)
        }
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn unary(
        &mut self,
        op: ast::UnaryOp,
        operand: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let mut marks = Marks::default();
        let result = match (op, &operand.kind) {
            (ast::UnaryOp::Ref | ast::UnaryOp::Deref, _) => {
                let value = self.expr(operand, want)?;
                self.spans[value.site.0 as usize] = span;
                return Ok(value);
            }
            (ast::UnaryOp::RefMut, _) => {
                let help = "lend it to a call, a `let`, a `match` or a `for`; to choose a place, choose its index";
                return self.lacks(span, "a `&mut` that is stored, returned, or chosen by a branch", help);
            }
            (ast::UnaryOp::Neg, ast::ExprKind::Literal(ast::Literal::Int { value, suffix })) => {
                return self.literal(&ast::Literal::Int { value: -value, suffix: *suffix }, want, span);
            }
            (ast::UnaryOp::Neg, ast::ExprKind::Literal(ast::Literal::Float(value))) => self.float(-value, span),
            (ast::UnaryOp::Neg, _) => {
                let value = self.content(operand, &mut marks)?;
                if let Some(method) = self.overload("neg", &[&value.ty], span)? {
                    return self.call_on(method, vec![value], span).map(|result| self.remark(result, marks));
                }
                if self.types.known(&value.ty) != Type::Float {
                    self.require_integer(&value, "`-`")?;
                }
                if matches!(value.ty, Type::Int(int) if !int.signed && self.in_code()) {
                    let message = format!("a {} cannot be negated", self.describe(&value.ty));
                    return advise(Code::Type, span, message, "convert it first, with `as i64`");
                }
                let (ty, width) =
                    (self.computed(&value.ty), self.width(&value).map(|int| IntType { signed: true, ..int }));
                let ty = if self.in_verus_spec() && ty != Type::Float { Type::Exact } else { ty };
                let negated = self.written(ExprKind::Negate(value.into()), ty, span);
                self.of_width(negated, width)
            }
            (ast::UnaryOp::Not, _) => {
                let value = self.content(operand, &mut marks)?;
                if let Some(method) = self.overload("not", &[&value.ty], span)? {
                    return self.call_on(method, vec![value], span).map(|result| self.remark(result, marks));
                }
                if !self.types.is_wholly_unknown(&value.ty) && self.types.make_integer(&value.ty) {
                    if self.in_verus_spec() && matches!(value.ty, Type::Exact | Type::Natural) {
                        return advise(
                            Code::Type,
                            span,
                            "`!` needs to know the width of its integer",
                            "cast it, as in `x as u64`",
                        );
                    }
                    let ones = self.width(&value).filter(|int| !int.signed).map_or((-1).into(), IntType::max);
                    let ones = self.number(ones, &value.ty, span);
                    Expr { written: false, ..self.apply(BinaryOp::BitXor, value, ones, span)? }
                } else {
                    let value = self.coerce(value, &Type::Bool)?;
                    self.written(ExprKind::Not(value.into()), Type::Bool, span)
                }
            }
        };
        Ok(self.remark(result, marks))
    }

    pub(super) fn require_integer(&mut self, value: &Expr, by: &str) -> Outcome<()> {
        self.refuse_letter(value, by).and_then(|()| self.require_ordinal(value, by))
    }

    /// An integer or a `char`.
    fn require_ordinal(&mut self, value: &Expr, by: &str) -> Outcome<()> {
        if self.types.make_integer(&value.ty) {
            return Ok(());
        }
        if self.in_rust() && self.is_text(&self.types.known(&value.ty)) {
            return crate::check::failure::unsupported(self.span(value), format!("{by} on strings"));
        }
        fail(Code::Type, self.span(value), format!("{by} takes an integer, but this is {}", self.describe(&value.ty)))
    }

    /// An operand that may take its type from the one beside it.
    pub(super) fn beside(&mut self, written: &ast::Expr, like: Option<&Type>, marks: &mut Marks) -> Outcome<Expr> {
        let like = like.map(|like| self.types.known(like)).filter(|like| match like {
            Type::Data(name, _) => names_a_variant(written) && !name.is_mark(),
            _ => is_plain_number(written) && (like.is_integer() || *like == Type::Float),
        });
        self.expr(written, like.as_ref())
            .map(|operand| self.unmark(operand, marks))
            .map(|operand| self.as_slice(operand))
    }

    pub(super) fn operation(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        if self.in_verus_spec() {
            return self.verus_operation(op, [left, right], want, span);
        }
        let mut marks = Marks::default();
        let want = want.filter(|want| want.is_integer());
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        let (left, right) = if is_plain_number(left) && !is_shift {
            let right = self.beside(right, want, &mut marks)?;
            (self.beside(left, Some(&right.ty), &mut marks)?, right)
        } else {
            let left = self.beside(left, want, &mut marks)?;

            let right = self.beside(right, Some(if is_shift { &Type::U64 } else { &left.ty }), &mut marks)?;

            (left, right)
        };
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            self.compares(&left.ty, &mut marks);
        }
        let result = self.apply(op, left, right, span)?;
        Ok(self.remark(result, marks))
    }

    pub(super) fn apply(&mut self, op: BinaryOp, mut left: Expr, mut right: Expr, span: Span) -> Outcome<Expr> {
        use BinaryOp::*;
        let symbol = format!("`{}`", op.symbol());
        (left, right) = (self.as_slice(left), self.as_slice(right));
        if self.context().operator_method(op, &self.types.known(&left.ty)).is_none()
            && let Some(method) = self.binary_overload(op, [&left.ty, &right.ty], span)?
        {
            return self.overloaded(method, op, [left, right], span);
        }
        // A Verus spec compares floats by content.
        if [&left, &right].iter().any(|side| self.types.known(&side.ty) == Type::Float)
            && !(self.in_verus_spec() && matches!(op, Eq | Ne))
        {
            return self.float_operation(op, left, right, span);
        }
        if matches!(op, Lt | Le | Gt | Ge) && self.is_ordered_by_parts(&self.types.known(&left.ty)) {
            return self.ordered(op, left, right, span);
        }
        if let Some(method) = self.context().operator_method(op, &self.types.known(&left.ty)) {
            return self.by_method(method, op, left, right, span);
        }
        let result = match (op, self.types.known(&left.ty)) {
            (And | Or | Implies, _) => {
                let (left, right) = (self.coerce(left, &Type::Bool)?, self.coerce(right, &Type::Bool)?);
                self.test(op, left, right, span)
            }
            (Eq | Ne, _) => {
                self.require_alike(&left, &right, &symbol, span)?;
                self.require_plain_data(&left.ty, &symbol, span)?;
                self.test(op, left, right, span)
            }

            (Add, ty) if self.is_text(&ty) => {
                let right = self.coerce(right, &ty)?;
                let parts = [left, right].map(|text| self.field(text, 0, 0, span));
                let letters = self.prim(Prim::Concat, parts.into(), Type::Seq(Type::CHAR.into()), span);
                self.node(ExprKind::Construct(0, vec![letters]), ty, span)
            }
            (Add, ty @ Type::Str) => {
                let right = self.coerce(right, &ty)?;
                self.prim(Prim::Concat, vec![left, right], ty, span)
            }
            (Add, ty @ Type::Seq(_)) if !self.in_code() || self.at_prompt => {
                let right = self.coerce(right, &ty)?;
                self.joined_sequences(left, right, span)
            }
            (_, ty) if let Some(method) = super::spec_methods::operator(op, &ty).filter(|_| !self.in_code()) => {
                let operands = vec![left, self.coerce(right, &ty)?];
                self.call_library(method, ty.arguments().into_iter().cloned().collect(), operands, span)?
            }
            (BitAnd | BitOr | BitXor, Type::Bool) => {
                let mut lets = Vec::new();
                right = self.coerce(right, &Type::Bool)?;
                self.share([&mut left, &mut right], &mut lets);
                let both = self.test(
                    if op == BitAnd {
                        And
                    } else if op == BitOr {
                        Or
                    } else {
                        Ne
                    },
                    left,
                    right,
                    span,
                );
                return Ok(self.after(lets, both, span));
            }
            (Lt | Le | Gt | Ge | Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor | Shl | Shr, _) => {
                let require =
                    if matches!(op, Lt | Le | Gt | Ge) { Self::require_ordinal } else { Self::require_integer };
                require(self, &left, &symbol)?;
                require(self, &right, &symbol)?;
                if self.in_verus_spec() {
                    let ty = self.verus_result(op, &left, &right, span)?;
                    return Ok(as_written(self.binary(op, left, right, ty, span)));
                }
                let is_shift = matches!(op, Shl | Shr);
                if !is_shift {
                    self.require_alike(&left, &right, &symbol, span)?;
                } else if self.is_long_shift(&left, &right) {
                    return Ok(self.long_shift(op, left, right, span));
                }
                let (ty, width) = match op {
                    Lt | Le | Gt | Ge => (Type::Bool, None),
                    _ if is_shift => (self.computed(&left.ty), self.width(&left)),
                    _ if right.ty == Type::Exact => (Type::Exact, self.widest([&left, &right])),
                    _ => (self.computed(&left.ty), self.widest([&left, &right])),
                };
                let result = self.binary(op, left, right, ty, span);
                self.of_width(result, width)
            }
        };
        Ok(as_written(result))
    }

    fn require_alike(&mut self, left: &Expr, right: &Expr, symbol: &str, span: Span) -> Outcome<()> {
        let types = [left, right].map(|operand| self.types.known(&operand.ty));
        let mixes_at_prompt = types.contains(&Type::Exact) && types.iter().all(Type::is_integer);
        if mixes_at_prompt || self.are_comparable(&types[0], &types[1]) {
            return Ok(());
        }
        let [first, second] = types.each_ref().map(|ty| self.describe(ty));
        let message = format!("{symbol} needs two values of one type, but has {first} and {second}");
        match types {
            [Type::Int(a), Type::Int(b)] => {
                let (side, to) = if a.includes(b) { ("right", a) } else { ("left", b) };
                advise(Code::Type, span, message, format!("convert the {side} side with `as {to}`"))
            }
            _ => fail(Code::Type, span, message),
        }
    }

    pub(super) fn chain(&mut self, first: &ast::Expr, rest: &[(BinaryOp, ast::Expr)], span: Span) -> Outcome<Expr> {
        if self.in_code() && !self.in_atom() && !self.at_prompt {
            let help = "write `a <= b && b < c`, or put one comparison in parentheses";
            return advise(Code::Syntax, span, "comparisons chain only in a contract or an `atom`", help);
        }
        let (mut marks, mut lets) = (Marks::default(), Vec::new());
        let like = self.in_verus_spec().then_some(&Type::Exact);
        let mut operands = vec![self.beside(first, like, &mut marks)?];
        for (_, written) in rest {
            operands.push(self.beside(written, like, &mut marks)?);
        }
        self.compares(&operands[0].ty.clone(), &mut marks);
        self.share(&mut operands, &mut lets);
        let mut operands = operands.into_iter();
        let (mut left, mut all) = (operands.next().expect("a chain has a first operand"), None);
        for ((op, _), right) in rest.iter().zip(operands) {
            let (next, link_span) = (self.again(&right), self.span(&left).to(self.span(&right)));
            let link = self.apply(*op, left, right, link_span)?;
            all = Some(match all {
                Some(earlier) => self.test(BinaryOp::And, earlier, link, span),
                None => link,
            });
            left = next;
        }
        let chain = self.after(lets, all.expect("a chain has a comparison"), span);
        Ok(self.remark(chain, marks))
    }

    pub(super) fn cast(&mut self, value: &ast::Expr, ty: &ast::Type, span: Span) -> Outcome<Expr> {
        let mut marks = Marks::default();
        let value = self.content(value, &mut marks)?;
        let target = self.read_type(ty)?;
        self.check_char_cast(&value, &target, span)?;
        if self.in_rust() && matches!(value.ty, Type::Data(..)) {
            return self.discriminant(value, &target, span).map(|number| self.remark(number, marks));
        }
        if target == Type::Float {
            if self.types.known(&value.ty) != Type::Float {
                self.require_integer(&value, "`as f64`")?;
            }
            let result = self.cast_to_float(value, span);
            return self.refined(result, Some(ty), span).map(|result| self.remark(result, marks));
        }
        if target.is_integer() && (self.in_verus_spec() || !matches!(target, Type::Int(_))) {
            let value = match self.types.known(&value.ty) {
                Type::Bool => {
                    let [one, zero] = [1, 0].map(|digit| self.number(digit, &target, span));
                    self.choice(value, one, zero, span)
                }
                _ => self.require_integer(&value, "`as`").map(|()| value)?,
            };
            let cast = self.exact_cast(value, &target, span);
            return Ok(if self.in_code() { Expr { ty: target, ..cast } } else { cast });
        }
        let Type::Int(to) = target else {
            let help =
                if target == Type::Bool { "compare it, as in `… != 0`" } else { "write a function that converts it" };
            return advise(Code::Type, ty.span, "`as` converts only to a number", help);
        };
        let result = if value.ty == Type::Bool {
            let [one, zero] = [1, 0].map(|digit| self.number(digit, &target, span));
            let digit = self.choice(value, one, zero, span);
            self.of_width(digit, Some(to))
        } else if self.types.known(&value.ty) == Type::Float {
            self.prim(Prim::Float(crate::ir::FloatOp::ToInteger(to)), vec![value], target, span)
        } else {
            self.require_ordinal(&value, "`as`")?;
            let cast = self.converted(value, to, span);
            if self.in_code() { as_written(cast) } else { cast }
        };
        let result = self.refined(result, Some(ty), span)?;
        Ok(self.remark(result, marks))
    }

    /// Whether `value` is arithmetic on machine integers, so that a cast to their own type can only mean to wrap it.
    fn may_leave_range(&self, value: &Expr) -> bool {
        use BinaryOp::*;
        let is_long_shift = !value.written
            && matches!(value.kind, ExprKind::If(..) | ExprKind::Block(..))
            && self.width(value).is_some_and(|int| int.bits == 128);
        (is_long_shift || matches!(value.kind, ExprKind::Binary(Add | Sub | Mul | Shl, ..) | ExprKind::Negate(_)))
            && self.mode != Mode::Definition
            && value.callees().next().is_none()
    }

    /// `value as to`.
    pub(super) fn converted(&mut self, value: Expr, to: IntType, span: Span) -> Expr {
        let widens = match value.as_int() {
            Some(number) => to.contains(number),
            None => self
                .width(&value)
                .is_some_and(|from| to.includes(from) && (from != to || !self.may_leave_range(&value))),
        };
        if widens && !self.in_code() {
            return self.of_width(value, Some(to));
        }
        self.node(ExprKind::Cast(value.into(), to), Type::Int(to), span)
    }

    pub(super) fn is(&mut self, value: &ast::Expr, variant: &ast::Path, span: Span) -> Outcome<Expr> {
        let mut marks = Marks::default();
        let value = self.content(value, &mut marks)?;
        let variant = self.variant_of(variant, &value.ty.clone())?.1;
        let test = self.written(ExprKind::Is(value.into(), variant), Type::Bool, span);
        Ok(self.remark(test, marks))
    }
}
