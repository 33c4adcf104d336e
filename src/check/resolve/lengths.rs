//! The length in an array's type. Types are read before constants are lowered, so it is worked out from their text.

use dashu_int::IBig;
use ustr::Ustr;

use super::built_in::integer_named;
use super::environment::Environment;
use super::names::{Definition, Meaning, Namespace};
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, IntType, MAX_ARRAY_LENGTH, Name};
use crate::syntax::ast::{self, ExprKind as Written};

/// A constant may name others twice, or name itself.
const MAX_PARTS: u32 = 400;

struct Reader<'a> {
    environment: &'a Environment,
    mentions: &'a mut Vec<(Name, Span)>,
    /// Of the length, where every fault is reported.
    span: Span,
    parts: u32,
}

pub fn length(
    environment: &Environment,
    module: Ustr,
    written: &ast::Expr,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<u32> {
    let span = written.span;
    let value = Reader { environment, mentions, span, parts: 0 }.value(module, written, IntType::U64)?;
    match u32::try_from(&value) {
        Ok(length @ ..=MAX_ARRAY_LENGTH) => Ok(length),
        _ => advise(Code::Limit, span, format!("an array has at most {MAX_ARRAY_LENGTH} elements"), "use a `Vec`"),
    }
}

fn integer_type(written: &ast::Type) -> Option<IntType> {
    if let ast::TypeKind::Named(path) = &written.kind { integer_named(&path.as_ident()?.name) } else { None }
}

impl Reader<'_> {
    fn unfit<T>(&self) -> Outcome<T> {
        let help = "write it with numbers, integer constants, `+`, `-`, `*`, `/`, `%`, `<<` and `>>`";
        advise(Code::Type, self.span, "the length of an array must be a constant", help)
    }

    /// Each step stays within `ty` and above zero, so that exact arithmetic gives what the machine's does.
    fn value(&mut self, module: Ustr, written: &ast::Expr, ty: IntType) -> Outcome<IBig> {
        self.parts += 1;
        let value = match &written.kind {
            _ if self.parts > MAX_PARTS => return self.unfit(),
            Written::Literal(ast::Literal::Int { value, .. }) => value.clone(),
            Written::Block(ast::Block { statements, tail: Some(tail), .. }) if statements.is_empty() => {
                self.value(module, tail, ty)?
            }
            Written::Cast { value, ty } if let Some(ty) = integer_type(ty) => self.value(module, value, ty)?,
            Written::Path(path) => self.constant(module, path)?,
            Written::Binary { op, left, right } => {
                let (a, b) = (self.value(module, left, ty)?, self.value(module, right, ty)?);
                match (op, usize::try_from(&b)) {
                    (BinaryOp::Add, _) => a + b,
                    (BinaryOp::Sub, _) => a - b,
                    (BinaryOp::Mul, _) => a * b,
                    (BinaryOp::Div, Ok(1..)) => a / b,
                    (BinaryOp::Rem, Ok(1..)) => a % b,
                    (BinaryOp::Shl, Ok(count @ ..64))
                        if matches!(left.kind, Written::Literal(ast::Literal::Int { suffix: None, .. })) =>
                    {
                        a << count
                    }
                    (BinaryOp::Shr, Ok(count @ ..64)) => a >> count,
                    _ => return self.unfit(),
                }
            }
            _ => return self.unfit(),
        };
        if value < IBig::ZERO || !ty.contains(&value) {
            return fail(Code::Type, self.span, format!("{value} cannot be part of this length"));
        }
        Ok(value)
    }

    fn constant(&mut self, module: Ustr, path: &ast::Path) -> Outcome<IBig> {
        if let [ty, limit] = path.segments[..]
            && let Some(int) = integer_named(&ty.name)
        {
            return match limit.name.as_str() {
                "MAX" => Ok(int.max()),
                "BITS" => Ok(int.bits.into()),
                _ => self.unfit(),
            };
        }
        let environment = self.environment;
        match environment.resolve(module, &path.segments, Namespace::Values)? {
            Some(Meaning::Item(name, Definition::Constant))
                if let Some(constant) = environment.find(name, |module| &module.constant_texts) =>
            {
                self.mentions.push((name, self.span));
                let Some(ty) = integer_type(&constant.ty) else { return self.unfit() };
                self.value(name.module, &constant.value, ty)
            }
            None if path.segments.len() == 1 => Err(environment.undefined(module, path.last(), "constant", &[])),
            _ => self.unfit(),
        }
    }
}
