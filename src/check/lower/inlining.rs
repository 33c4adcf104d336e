//! A closure that the language itself calls is written in place, so its body is known and may change variables.

use super::nodes::SOME;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Name, Type};
use crate::syntax::ast::{self, ExprKind as Written, PatternKind};

impl Lowerer<'_> {
    /// What a closure, or the function that a path names, gives for `arguments`.
    pub(super) fn inlined(&mut self, function: &ast::Expr, arguments: Vec<Expr>, want: Option<&Type>) -> Outcome<Expr> {
        let (span, first_assignable) = (function.span, self.first_assignable);
        self.scoped(|this| {
            let mut lets = Vec::new();
            let value = match &function.kind {
                Written::Unary { op: ast::UnaryOp::Ref, operand } => return this.inlined(operand, arguments, want),
                Written::Path(callee) => {
                    let mut args = Vec::new();
                    for (position, argument) in arguments.into_iter().enumerate() {
                        let name = ast::Ident { name: format!("argument {position}").into(), span };
                        let (local, bound) = this.bind(None, argument, Access::Fixed, span);
                        lets.push(bound);
                        this.scope.push((name.name, local));
                        args.push(ast::Expr { kind: Written::Path(name.into()), span });
                    }
                    this.expr(&ast::Expr { kind: Written::Call { callee: callee.clone(), args }, span }, want)?
                }
                _ => {
                    let (params, body) = super::combinators::closure(function, arguments.len())?;
                    for (param, mut argument) in params.iter().zip(arguments) {
                        if let Some(written) = &param.ty {
                            let declared = this.read_type(written)?;
                            argument = this.coerce(argument, &declared)?;
                            argument = this.refined(argument, Some(written), param.pattern.span)?;
                        }
                        this.bind_parts(&param.pattern, argument, &mut lets)?;
                    }
                    this.enclosed(this.mode, |this| {
                        this.first_assignable = first_assignable;
                        if want.is_some_and(Type::is_unit) { this.dropped(body) } else { this.expr(body, want) }
                    })?
                }
            };
            Ok(this.after(lets, value, span))
        })
    }

    pub(super) fn inlined_test(&mut self, predicate: &ast::Expr, arguments: Vec<Expr>) -> Outcome<Expr> {
        let holds = self.inlined(predicate, arguments, None)?;
        let holds = self.plain(holds, "a condition")?;
        self.coerce(holds, &Type::Bool)
    }

    /// Like `destructure`, but a tuple that is written out is never made.
    pub(super) fn bind_parts(&mut self, pattern: &ast::Pattern, value: Expr, lets: &mut Vec<Expr>) -> Outcome<()> {
        let is_rest = |part: &ast::Pattern| matches!(part.kind, PatternKind::Rest(_));
        match (&pattern.kind, &value.kind, &value.ty) {
            (PatternKind::Ref(inner), ..) => self.bind_parts(inner, value, lets),
            (PatternKind::Tuple(parts), ExprKind::Construct(_, fields), Type::Tuple(_))
                if parts.len() == fields.len() && !parts.iter().any(is_rest) =>
            {
                parts.iter().zip(fields).try_for_each(|(part, field)| self.bind_parts(part, field.clone(), lets))
            }
            _ => self.destructure(pattern, value, lets),
        }
    }

    /// A method with type arguments. Those of the library's say what its result is.
    pub(super) fn instantiated(&mut self, call: &ast::Expr, types: &[ast::Type]) -> Outcome<Expr> {
        let Written::MethodCall { method, .. } = &call.kind else { unreachable!("the readers wrap only a method") };
        let want = match (method.name.as_str(), types) {
            ("collect" | "sum" | "product", [result]) => self.read_type(result)?,
            ("parse", [value]) => Type::Data(
                Name::prelude("Result"),
                [self.read_type(value)?, self.unknown(method.span, usize::MAX)?].into(),
            ),
            _ => {
                self.method_arguments.push((method.span, types.to_vec()));
                let lowered = self.expr(call, None);
                return match self.method_arguments.pop_if(|(at, _)| *at == method.span) {
                    Some(_) if lowered.is_ok() => {
                        self.lacks(method.span, "type arguments on this method", "write the type at its `let`")
                    }
                    _ => lowered,
                };
            }
        };
        self.expect(call, &want)
    }

    pub(super) fn some(&mut self, value: Expr, span: Span) -> Expr {
        let ty = super::nodes::option_of(value.ty.clone());
        self.node(ExprKind::Construct(SOME, vec![value]), ty, span)
    }

    pub(super) fn require_option(&self, value: &Expr) -> Outcome<()> {
        match self.needed_type(value)? {
            Type::Data(name, _) if name == Name::prelude("Option") => Ok(()),
            ty => fail(Code::Type, self.span(value), format!("expected an `Option`, found {}", self.describe(&ty))),
        }
    }
}
