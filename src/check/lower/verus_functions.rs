//! The functions and macros that Verus builds in for specs, and the spec that stands for a function of the code.

use super::Lowerer;
use super::calls::require_arguments;
use crate::check::failure::{Outcome, unsupported};
use crate::check::resolve::signature::{Signature, Trust};
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, Expr, Name, Type};
use crate::syntax::ast;

impl Lowerer<'_> {
    /// None for any other name.
    pub(super) fn verus_function(
        &mut self,
        name: &str,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let op = match name {
            _ if !self.in_verus_spec() => return Ok(None),
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Sub,
            "mul" => BinaryOp::Mul,
            "imply" => BinaryOp::Implies,
            "equal" | "spec_eq" | "ext_equal" | "ext_equal_deep" => BinaryOp::Eq,
            _ => return Ok(None),
        };
        require_arguments(name, args, 2, span)?;
        if matches!(op, BinaryOp::Implies | BinaryOp::Eq) {
            return self.operation(op, &args[0], &args[1], want, span).map(Some);
        }
        // These keep their operands' type, as a cast of the exact result would.
        let typed = usize::from(super::expression::is_plain_number(&args[0]));
        let first = self.expr(&args[typed], want.filter(|_| super::expression::is_plain_number(&args[typed])))?;
        let ty = self.types.known(&first.ty);
        let other = self.expect(&args[1 - typed], &ty)?;
        let (left, right) = if typed == 0 { (first, other) } else { (other, first) };
        let exact = self.apply(op, left, right, span)?;
        Ok(Some(self.narrowed(exact, &ty, span)))
    }

    /// `value as target`, of an enum without fields.
    pub(super) fn discriminant(&mut self, value: Expr, target: &Type, span: Span) -> Outcome<Expr> {
        let numbers = match (&value.ty, target) {
            (Type::Data(name, _), Type::Int(_) | Type::Exact) => {
                self.environment.find(*name, |module| &module.discriminants)
            }
            _ => None,
        };
        let Some([earlier @ .., last]) = numbers.map(Vec::as_slice) else {
            return self.lacks(span, "this cast of an enum", "give each variant its number in a `match`");
        };
        let number = |this: &mut Self, exact: &dashu_int::IBig| {
            this.number(if let Type::Int(int) = target { int.wrap(exact) } else { exact.clone() }, target, span)
        };
        let mut lets = Vec::new();
        let (value, mut found) = (self.hold(value, &mut lets), number(self, last));
        for (variant, exact) in earlier.iter().enumerate().rev() {
            let (tested, own) = (self.again(&value), number(self, exact));
            let test = self.node(crate::ir::ExprKind::Is(tested.into(), variant as u32), Type::Bool, span);
            found = self.choice(test, own, found, span);
        }
        Ok(self.after(lets, found, span))
    }

    /// Forge's types have no `&` or `Box`, so a function of a type alone could not tell `&T` from `T`.
    pub(super) fn require_told_types(&self, callee: &Signature, path: &ast::Path) -> Outcome<()> {
        let is_erased = |ty: &&ast::Type| match &ty.kind {
            ast::TypeKind::Named(own) => ["Box", "Ghost"].contains(&own.last().name.as_str()),
            kind => matches!(kind, ast::TypeKind::Ref { .. }),
        };
        match path.args.iter().find(is_erased) {
            Some(ty) if self.in_rust() && callee.params.is_empty() && matches!(callee.trust, Trust::Boundary(_)) => {
                unsupported(ty.span, "a reference or a box as the type argument of a function without a body")
            }
            _ => Ok(()),
        }
    }

    /// What `#[verifier::when_used_as_spec]` names, which stands beside the function.
    pub(super) fn spec_of(&self, code: &Signature, span: Span) -> Outcome<Option<Name>> {
        let Some(spec) = code.as_spec.filter(|_| !self.in_code()) else { return Ok(None) };
        let beside = code.name.item.rfind("::").map_or("", |end| &code.name.item[..end + 2]);
        let name = Name { item: format!("{beside}{spec}").into(), ..code.name };
        let is_there = self.environment.is_absent(name)
            || self.environment.find(name, |module| &module.constant_texts).is_some()
            || self.environment.get_signature(name).is_some_and(Signature::is_spec);
        if !is_there || code.owner.role.of_trait().is_some() {
            return unsupported(span, format!("`when_used_as_spec` with a `{spec}` that is elsewhere, or in a trait"));
        }
        Ok(Some(name))
    }
}
