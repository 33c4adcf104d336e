//! The methods of `Option`, `Result` and `bool` that take a closure, each as one `if`.

use super::Lowerer;
use super::calls::require_arguments;
use super::nodes::{NONE, SOME};
use crate::check::failure::Outcome;
use crate::check::resolve::built_in::Receiver;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Type};
use crate::syntax::ast;

/// Each with how many arguments it takes. Those with none give the value itself, since a reference is a value.
#[rustfmt::skip]
pub fn payload_methods(kind: Receiver) -> &'static [(&'static str, usize)] {
    match kind {
        Receiver::Optional => &[
            ("map", 1), ("and_then", 1), ("map_or", 2), ("map_or_else", 2), ("unwrap_or_else", 1), ("or_else", 1),
            ("filter", 1), ("is_some_and", 1), ("is_none_or", 1), ("ok_or_else", 1), ("unwrap_or_default", 0),
            ("as_ref", 0), ("as_deref", 0), ("copied", 0), ("cloned", 0),
        ],
        Receiver::Outcome => &[
            ("map", 1), ("and_then", 1), ("map_or", 2), ("map_or_else", 2), ("unwrap_or_else", 1), ("or_else", 1),
            ("map_err", 1), ("is_ok_and", 1), ("is_err_and", 1), ("unwrap_or_default", 0),
            ("as_ref", 0), ("as_deref", 0), ("copied", 0), ("cloned", 0),
        ],
        _ => &[],
    }
}

impl Lowerer<'_> {
    pub(super) fn has_payload_method(&self, ty: &Type, method: ast::Ident) -> bool {
        *ty == Type::Bool && method.name == "then"
            || payload_methods(Receiver::of(ty)).iter().any(|(known, _)| method.name == *known)
    }

    pub(super) fn with_payload(
        &mut self,
        of: Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Expr> {
        let (ty, name, mut lets) = (self.types.known(&of.ty), method.name.as_str(), Vec::new());
        let takes =
            payload_methods(Receiver::of(&ty)).iter().find(|(known, _)| *known == name).map_or(1, |found| found.1);
        require_arguments(name, args, takes, span)?;
        let function = match (name, args.last()) {
            (_, Some(function)) => function,
            ("unwrap_or_default", _) => return self.or_default(of, span),
            ("cloned", _) => return self.require_derived(&ty, &["Clone"], span).map(|()| of),
            _ => return Ok(of),
        };
        if ty == Type::Bool {
            let value = self.inlined(function, Vec::new(), None)?;
            return Ok(self.optional(of, value, span));
        }
        let (is_option, of) = (Receiver::of(&ty) == Receiver::Optional, self.hold(of, &mut lets));
        let success = if is_option { SOME } else { 0 };
        let [tested, held, failed, whole] = [(); 4].map(|()| self.again(&of));
        let mut succeeded = self.node(ExprKind::Is(tested.into(), success), Type::Bool, span);
        let content = self.field(held, success, 0, span);
        let reason = Vec::from_iter((!is_option).then(|| self.field(failed, 1, 0, span)));
        let Type::Data(data, parts) = &ty else { unreachable!("it is an `Option` or a `Result`") };
        let with = |position: usize, part: &Type| {
            Type::Data(
                *data,
                (0..parts.len()).map(|at| if at == position { part.clone() } else { parts[at].clone() }).collect(),
            )
        };
        let (then, otherwise) = match name {
            "map" => {
                let mapped = self.inlined(function, vec![content], None)?;
                let ty = with(0, &mapped.ty);
                (self.variant_with(success, vec![mapped], &ty, span), self.variant_with(1 - success, reason, &ty, span))
            }
            "map_err" => {
                let mapped = self.inlined(function, reason, None)?;
                let ty = with(1, &mapped.ty);
                (self.variant_with(0, vec![content], &ty, span), self.variant_with(1, vec![mapped], &ty, span))
            }
            "and_then" => {
                let ty = with(0, &self.unknown(method.span, 0)?);
                (self.inlined(function, vec![content], Some(&ty))?, self.variant_with(1 - success, reason, &ty, span))
            }
            "or_else" => {
                let ty = if is_option { ty.clone() } else { with(1, &self.unknown(method.span, 0)?) };
                (self.variant_with(success, vec![content], &ty, span), self.inlined(function, reason, Some(&ty))?)
            }
            "map_or" => {
                let fallback = self.expr(&args[0], None)?;
                let fallback = self.hold(fallback, &mut lets);
                (self.inlined(function, vec![content], Some(&fallback.ty))?, fallback)
            }
            "map_or_else" => {
                let fallback = self.inlined(&args[0], reason, None)?;
                (self.inlined(function, vec![content], Some(&fallback.ty))?, fallback)
            }
            "unwrap_or_else" => (content, self.inlined(function, reason, Some(&parts[0]))?),
            "ok_or_else" => {
                let error = self.inlined(function, Vec::new(), None)?;
                let ty = Type::Data(crate::ir::Name::prelude("Result"), [parts[0].clone(), error.ty.clone()].into());
                (self.variant_with(0, vec![content], &ty, span), self.variant_with(1, vec![error], &ty, span))
            }
            "filter" => {
                let holds = self.inlined_test(function, vec![content])?;
                succeeded = self.test(crate::ir::BinaryOp::And, succeeded, holds, span);
                (whole, self.variant_with(NONE, Vec::new(), &ty, span))
            }
            "is_err_and" => (self.truth(false, span), self.inlined_test(function, reason)?),
            _ => (self.inlined_test(function, vec![content])?, self.truth(name == "is_none_or", span)),
        };
        let chosen = self.choice(succeeded, then, otherwise, span);
        Ok(self.after(lets, chosen, span))
    }

    fn or_default(&mut self, of: Expr, span: Span) -> Outcome<Expr> {
        let success = if Receiver::of(&self.types.known(&of.ty)) == Receiver::Optional { SOME } else { 0 };
        let mut lets = Vec::new();
        let tested = self.hold(of, &mut lets);
        let held = self.again(&tested);
        let (content, succeeded) =
            (self.field(held, success, 0, span), self.node(ExprKind::Is(tested.into(), success), Type::Bool, span));
        let default = self.default_value(&content.ty, span)?;
        let chosen = self.choice(succeeded, content, default, span);
        Ok(self.after(lets, chosen, span))
    }

    fn variant_with(&mut self, variant: u32, fields: Vec<Expr>, ty: &Type, span: Span) -> Expr {
        self.node(ExprKind::Construct(variant, fields), ty.clone(), span)
    }
}
