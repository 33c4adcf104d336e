//! The methods that change a `Vec`, a slice or a `Map` in place.

use super::Lowerer;
use super::places::{Target, Use};
use crate::check::failure::{Outcome, advise};
use crate::check::resolve::built_in::Receiver;
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Prim, Type};
use crate::syntax::ast;

pub fn changes_its_receiver(method: ast::Ident) -> bool {
    ["push", "pop_last", "pop", "insert", "remove", "swap", "clear"].contains(&method.name.as_str())
}

impl Lowerer<'_> {
    /// Unless `is_used`, an element that is taken out is not read.
    pub(super) fn in_place(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        is_used: bool,
        span: Span,
    ) -> Outcome<Expr> {
        self.changing(receiver, span, |this| {
            let name = method.name.as_str();
            let mut target = this.place(receiver, if name == "swap" { Use::Rearrange } else { Use::Replace })?;
            this.enter_marks(&mut target);
            let ty = this.types.known(&target.ty);
            let is_map = this.receiver(&ty, method, args, span)? == Receiver::Map;
            if matches!(ty, Type::Array(..)) && name != "swap" {
                let message = format!("`{name}` would change the length of {}", this.describe(&ty));
                return advise(Code::Type, method.span, message, "use a `Vec`, which `.to_vec()` makes of an array");
            }
            let parts: Vec<Type> = ty.arguments().into_iter().cloned().collect();
            let (prim, operands) = match name {
                "clear" => {
                    let empty = this.prim(if is_map { Prim::EmptyMap } else { Prim::Sequence }, Vec::new(), ty, span);
                    return Ok(this.written(ExprKind::Assign(target.place, empty.into()), Type::unit(), span));
                }
                _ if is_map => {
                    let mut operands = vec![this.expect(&args[0], &parts[0])?];
                    for value in &args[1..] {
                        operands.push(this.stored_value(value, &parts[1], target.marks)?);
                    }
                    (if name == "insert" { Prim::InsertKey } else { Prim::RemoveKey }, operands)
                }
                "push" => (Prim::Push, vec![this.stored_value(&args[0], &parts[0], target.marks)?]),
                "insert" => (
                    Prim::Insert,
                    vec![this.position(&args[0])?, this.stored_value(&args[1], &parts[0], target.marks)?],
                ),
                "remove" => (Prim::Remove, vec![this.position(&args[0])?]),
                "swap" => (Prim::Swap, vec![this.position(&args[0])?, this.position(&args[1])?]),
                _ => (Prim::DropLast, Vec::new()),
            };
            if name == "pop" || (is_used && matches!(prim, Prim::DropLast | Prim::Remove)) {
                return Ok(this.take_out(target, (prim, operands), name == "pop", span));
            }
            Ok(this.written(ExprKind::Mutate(target.place, prim, operands), Type::unit(), span))
        })
    }

    /// Whether it is `vstd`'s `xs.set(i, x)`.
    pub(super) fn sets_an_element(&self, receiver: &ast::Expr, method: ast::Ident) -> bool {
        let is_sequence = || matches!(self.type_of_place(receiver), Some(Type::Seq(_) | Type::Array(..)));
        method.name == "set" && self.in_rust() && self.in_code() && is_sequence()
    }

    /// `receiver[index] = value`, with the index worked out first.
    pub(super) fn set_element(
        &mut self,
        receiver: &ast::Expr,
        index: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Outcome<Expr> {
        let (mut target, mut lets) = (self.place(receiver, Use::Rearrange)?, Vec::new());
        let (element, mut index) = (self.element_type(&self.types.known(&target.ty), span)?, self.position(index)?);
        let mut value = self.expect(value, &element)?;
        if super::nodes::changes_a_variable(&value) || super::nodes::changes_a_variable(&index) {
            self.share(target.indexes().into_iter().chain([&mut index, &mut value]), &mut lets);
        }
        target.place.steps.push(crate::ir::Step::Index(self.site(span), index));
        let stored = self.written(ExprKind::Assign(target.place, value.into()), Type::unit(), span);
        Ok(self.after(lets, stored, span))
    }

    /// Removes an element and gives it; if `is_optional`, only where there is one.
    fn take_out(
        &mut self,
        mut target: Target,
        (prim, mut operands): (Prim, Vec<Expr>),
        is_optional: bool,
        span: Span,
    ) -> Expr {
        let (mut lets, mut steps) = (Vec::new(), Vec::new());
        self.share(target.indexes().into_iter().chain(&mut operands), &mut lets);
        let element = self.types.known(&target.ty).element().expect("only a sequence gives its element back").clone();
        let sequence = self.read_place(&target.place, span);
        let is_filled = is_optional.then(|| {
            let again = self.copied(&sequence, None);
            let (length, zero) = (self.length(again, span), self.number(0, &Type::U64, span));
            self.test(BinaryOp::Gt, length, zero, span)
        });
        let read = [sequence].into_iter().chain(operands.iter().map(|index| self.again(index))).collect();
        let read = self.prim(if prim == Prim::Remove { Prim::Index } else { Prim::Last }, read, element, span);
        let taken = self.hold(read, &mut steps);
        steps.push(self.node(ExprKind::Mutate(target.place, prim, operands), Type::unit(), span));
        let mut result = self.after(steps, taken, span);
        if let Some(is_filled) = is_filled {
            result = self.optional(is_filled, result, span);
        }
        let result = self.after(lets, result, span);
        self.remark(result, target.marks)
    }
}
