//! Operators on the types that a program gives them to, and the methods that the library's traits leave to the language.

use super::Lowerer;
use super::nodes::as_written;
use crate::check::failure::{Outcome, advise, unsupported};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::types::is_written_with;
use crate::diagnostic::{Code, Span};
use crate::ir::{Arg, BinaryOp, Expr, ExprKind, FunctionKind, Name, Type};
use crate::syntax::ast;

/// The method of the trait that gives an operator.
fn method_of(op: BinaryOp) -> Option<&'static str> {
    use BinaryOp::*;
    Some(match op {
        Add => "add",
        Sub => "sub",
        Mul => "mul",
        Div => "div",
        Rem => "rem",
        BitAnd => "bitand",
        BitOr => "bitor",
        BitXor => "bitxor",
        Shl => "shl",
        Shr => "shr",
        Eq | Ne | Lt | Le | Gt | Ge | And | Or | Implies => return None,
    })
}

fn is_users(data: Name) -> bool {
    !data.module.starts_with("std/") && data.module != crate::ir::PRELUDE && !data.is_function_value()
}

impl Lowerer<'_> {
    /// Whether only a program's own `impl` or bound can give the type an operator.
    fn is_open_to_operators(&self, ty: &Type) -> bool {
        match self.types.known(ty) {
            Type::Data(data, _) => is_users(data),
            ty => matches!(ty, Type::Param(_)) && !self.types.is_unknown(&ty),
        }
    }

    /// The function that an operator calls on these types. In a Verus spec it is the type's own `spec_add` or its like.
    pub(super) fn overload(&self, method: &str, types: &[&Type], span: Span) -> Outcome<Option<Name>> {
        if !types.iter().any(|ty| self.is_open_to_operators(ty)) {
            return Ok(None);
        }
        let first = self.types.known(types[0]);
        if self.in_verus_spec() {
            let name = ast::Ident { name: format!("spec_{method}").into(), span };
            return self.context().method_of(self.receiving(&first), name, false);
        }
        let mut methods = self.environment.methods_named(self.name.module, method.into());
        Ok(methods.find(|(_, of)| of.module == "std/operators").map(|(method, _)| method))
    }

    pub(super) fn binary_overload(&self, op: BinaryOp, [left, right]: [&Type; 2], span: Span) -> Outcome<Option<Name>> {
        match (method_of(op), self.types.known(left)) {
            (Some(method), _) => self.overload(method, &[left, right], span),
            (None, Type::Data(data, _)) if self.in_rust() && self.in_code() => {
                let own = |name: &str| {
                    let name = ast::Ident { name: name.into(), span };
                    self.context().method_of(Receiving::Known(&self.types.known(left)), name, false)
                };
                let has = |of: &str| self.environment.has_own_impl(self.name.module, of, data);
                match op {
                    BinaryOp::Eq if has("PartialEq") => own("eq"),
                    BinaryOp::Ne if has("PartialEq") => Ok(own("ne")?.or(own("eq")?)),
                    BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge if has("PartialOrd") => {
                        unsupported(span, format!("`{}` through a program's own `PartialOrd`", op.symbol()))
                    }
                    _ => Ok(None),
                }
            }
            (None, _) => Ok(None),
        }
    }

    /// `a != b` is `!a.eq(b)`, unless the type has a `ne`.
    pub(super) fn overloaded(&mut self, method: Name, op: BinaryOp, operands: [Expr; 2], span: Span) -> Outcome<Expr> {
        let result = self.call_on(method, operands.into(), span)?;
        let is_negated = op == BinaryOp::Ne && method.item.ends_with("::eq");
        Ok(if is_negated { self.written(ExprKind::Not(result.into()), Type::Bool, span) } else { result })
    }

    /// A call with operands that have been lowered.
    pub(super) fn call_on(&mut self, method: Name, operands: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let signature = self.signature(method, span)?;
        let is_plain = |param: &crate::check::resolve::signature::Parameter| {
            !param.passing.is_mutable() && param.function.is_none()
        };
        if signature.params.len() != operands.len() || !signature.params.iter().all(is_plain) {
            return self.environment.lacks(self.module, span, &format!("`{method}` as an operator"));
        }
        let slots = (0..signature.type_params.len()).map(|slot| self.unknown(span, OPERATOR_SLOTS + slot));
        let type_args = slots.collect::<Outcome<Vec<Type>>>()?;
        let (owed, mut args) = (self.owe(signature, &type_args), Vec::new());
        for (param, operand) in signature.params.iter().zip(operands) {
            args.push(Arg::Value(self.coerce(operand, &param.ty.substitute(&type_args))?));
        }
        self.learn(owed);
        let call = self.complete_call(signature, type_args, args, span)?;
        let callee = call.as_call().and_then(|call| self.environment.get_signature(call.callee));
        if self.types.is_final() && !self.in_code() && callee.is_some_and(|callee| callee.kind == FunctionKind::Code) {
            let help = "write a `spec fn` for what it computes";
            return advise(Code::Contract, span, "this operator is code here, so a contract cannot use it", help);
        }
        Ok(as_written(call))
    }

    /// What stands for a method of the library's traits on a type that is known. The language gives its own types their
    /// views, and `into` is `from`, so that a caller has that function's contract.
    pub(super) fn instead_of(&self, method: Name, ty: &Type) -> Option<Name> {
        let is_own = |part: &Type| self.is_open_to_operators(part);
        match (method.module.as_str(), method.item.as_str(), ty) {
            ("std/views", "View::view", Type::Seq(_) | Type::Array(..)) => None,
            ("std/views", "View::view", Type::Data(data, _)) if !is_users(*data) => None,
            ("std/views", ..) if !is_written_with(ty, &is_own) && self.in_rust() => None,
            ("std/making", "Into::into", _) => {
                let (context, of) = (self.context(), self.environment.declarer(method)?);
                let is_written = |its: &crate::ir::Impl| its.name.module != method.module && its.target.has_head_of(ty);
                let has_own = context.assumed().any(|(bound, _)| bound.of_trait() == Some(of) && bound.subject() == ty)
                    || self.environment.impls_of(self.name.module, of).any(is_written);
                Some(if has_own { method } else { Name { item: "From::from".into(), ..method } })
            }
            _ => Some(method),
        }
    }
}

/// Tells an operator's unknowns from the others at its place.
const OPERATOR_SLOTS: usize = 1 << 16;
