//! `from`, `into`, `try_from`, `try_into` and `parse`, whose meaning goes by the type that is wanted.

use super::Lowerer;
use super::nodes::as_written;
use crate::check::failure::{Outcome, advise};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::built_in::integer_as_written;
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Name, Type};
use crate::syntax::ast;

/// Tells the type that a conversion gives from the other unknowns at its place.
const TARGET: usize = usize::MAX - 1;

fn result_of(value: Type, error: Type) -> Type {
    Type::Data(Name::prelude("Result"), [value, error].into())
}

/// The type of the `Ok` that is wanted.
fn wanted_value(want: Option<&Type>) -> Option<&Type> {
    match want? {
        Type::Data(name, args) if *name == Name::prelude("Result") => args.first(),
        _ => None,
    }
}

impl Lowerer<'_> {
    fn has_own_method(&self, ty: &Type, name: ast::Ident) -> Outcome<bool> {
        let receiving = if self.types.is_unknown(ty) { Receiving::SomeInteger } else { Receiving::Known(ty) };
        Ok(self.context().method_of(receiving, name, false)?.is_some_and(|own| !own.module.starts_with("std/")))
    }

    fn is_scalar(&self, ty: &Type) -> bool {
        ty.is_integer() || *ty == Type::Bool || self.types.is_unknown(ty) && !self.types.is_wholly_unknown(ty)
    }

    /// `u64::from(x)` and `u8::try_from(x)`. If it is neither, the argument is kept for whatever lowers it next.
    pub(super) fn conversion(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Option<Expr>> {
        let ([owner, function], [written]) = (&path.segments[..], args) else { return Ok(None) };
        let to = match (integer_as_written(&owner.name, self.in_rust()), function.name.as_str()) {
            (Some(int), "from" | "try_from") => Type::Int(int),
            (None, "from") if owner.name == "f64" => Type::Float,
            _ => return Ok(None),
        };
        if self.has_own_method(&to, *function)? {
            return Ok(None);
        }
        let value = self.expr(written, None)?;
        if !self.is_scalar(&value.ty) {
            self.receiver = Some((written.span, value));
            return Ok(None);
        }
        let convert = if function.name == "from" { Self::lossless } else { Self::tried };
        convert(self, value, to, span).map(Some)
    }

    /// The methods that no one signature describes. If it is none, the receiver is kept likewise.
    pub(super) fn generic_method(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let name = method.name.as_str();
        let is_literal = |arg: &ast::Expr| matches!(arg.kind, ast::ExprKind::Literal(ast::Literal::Int { .. }));
        match (name, args) {
            ("into" | "try_into" | "parse", []) | ("cmp" | "partial_cmp" | "min" | "max", [_]) => {}
            ("pow", [exponent]) if is_literal(exponent) => {}
            _ => return Ok(None),
        }
        let value = self.expr(receiver, None)?;
        let (ty, is_scalar) = (value.ty.clone(), self.is_scalar(&value.ty));
        let is_marked = super::marks::marked(&ty).is_some();
        Ok(Some(match name {
            _ if is_marked || self.has_own_method(&ty, method)? => return self.kept(receiver, value),
            "into" if is_scalar => match self.target(want, span)? {
                to @ (Type::Int(_) | Type::Float) => self.lossless(value, to, span)?,
                to if self.types.is_unknown(&to) => self.node(ExprKind::Arbitrary, to, span),
                _ => return self.kept(receiver, value),
            },
            "into" if want.is_some_and(|want| *want == ty) && (ty == Type::Str || self.is_text(&ty)) => value,
            "try_into" if is_scalar || ty.element().is_some() => {
                let to = self.target(wanted_value(want), span)?;
                self.tried(value, to, span)?
            }
            "parse" if ty == Type::Str || self.is_text(&ty) => {
                let to = self.target(wanted_value(want), span)?;
                self.parsed(value, to, span)?
            }
            "pow" if is_scalar => {
                self.receiver = Some((receiver.span, value));
                self.power(receiver, &args[0], want, span)?
            }
            "cmp" | "partial_cmp" => self.three_way(value, &args[0], name == "partial_cmp", span)?,
            "min" | "max" if self.has_order(&ty) => self.extreme(value, &args[0], name == "min", span)?,
            _ => return self.kept(receiver, value),
        }))
    }

    fn kept(&mut self, receiver: &ast::Expr, value: Expr) -> Outcome<Option<Expr>> {
        self.receiver = Some((receiver.span, value));
        Ok(None)
    }

    fn target(&mut self, want: Option<&Type>, span: Span) -> Outcome<Type> {
        let target = want.map_or_else(|| self.unknown(span, TARGET), |want| Ok(want.clone()))?;
        Ok(self.types.known(&target))
    }

    /// A type of the library's that desugaring makes. A `// reached by:` line above it has it loaded.
    pub(super) fn library_type(&mut self, (part, item): (&str, &str), span: Span) -> Outcome<Type> {
        let name = Name { module: format!("std/{part}").into(), item: item.into() };
        self.environment.require(name, span)?;
        self.uses.mentions.push((name, span));
        Ok(Type::Data(name, [].into()))
    }

    /// A conversion that loses nothing.
    fn lossless(&mut self, value: Expr, to: Type, span: Span) -> Outcome<Expr> {
        if value.ty == Type::Bool {
            let wide = if to == Type::Float { &Type::U8 } else { &to };
            let [one, zero] = [1, 0].map(|digit| self.number(digit, wide, span));
            let digit = self.choice(value, one, zero, span);
            return Ok(if to == Type::Float { self.cast_to_float(digit, span) } else { digit });
        }
        let fits = self.width(&value).filter(|_| self.types.is_final()).is_none_or(|from| match to {
            _ if to == Type::CHAR => from == IntType::U8 || from.is_char(),
            Type::Int(int) => int.includes(from),
            _ => from.bits <= 32,
        });
        match to {
            _ if !fits => {
                let message = format!("{} does not hold every {}", self.describe(&to), self.describe(&value.ty));
                advise(Code::Type, span, message, "write `try_from`, which gives a `Result`, or `as`")
            }
            Type::Int(int) => Ok(self.converted(value, int, span)),
            _ => Ok(self.cast_to_float(value, span)),
        }
    }

    fn tried(&mut self, mut value: Expr, to: Type, span: Span) -> Outcome<Expr> {
        let is_slice = value.ty.element().is_some();
        let error =
            self.library_type(("integers", if is_slice { "TryFromSliceError" } else { "TryFromIntError" }), span)?;
        let (result, mut lets) = (result_of(to.clone(), error.clone()), Vec::new());
        self.share([&mut value], &mut lets);
        let (fits, converted) = match &to {
            _ if self.types.is_unknown(&to) => return Ok(self.node(ExprKind::Arbitrary, result, span)),
            Type::Array(_, length) if is_slice => {
                let (measured, length) = (self.again(&value), self.number(*length, &Type::U64, span));
                let (measured, slice) = (self.length(measured, span), self.as_slice(value));
                (self.test(BinaryOp::Eq, measured, length, span), self.coerce(slice, &to)?)
            }
            Type::Int(int) if !is_slice && !int.is_char() && value.ty != Type::Bool => {
                let mut fits = self.truth(true, span);
                for (op, limit) in [(BinaryOp::Ge, int.min()), (BinaryOp::Le, int.max())] {
                    if !matches!(value.ty, Type::Int(from) if !from.contains(&limit)) {
                        let (tested, limit) = (self.again(&value), self.number(limit, &value.ty, span));
                        let within = self.test(op, tested, limit, span);
                        fits = self.test(BinaryOp::And, fits, within, span);
                    }
                }
                (fits, self.converted(value, *int, span))
            }
            _ => {
                let conversion = format!("this conversion of {} to {}", self.describe(&value.ty), self.describe(&to));
                return self.lacks(span, conversion, "test the value, and convert it yourself");
            }
        };
        let error = self.node(ExprKind::Construct(0, Vec::new()), error, span);
        let ok = self.node(ExprKind::Construct(0, vec![converted]), result.clone(), span);
        let failed = self.node(ExprKind::Construct(1, vec![error]), result, span);
        let chosen = self.choice(fits, ok, failed, span);
        Ok(self.after(lets, chosen, span))
    }

    fn parsed(&mut self, text: Expr, to: Type, span: Span) -> Outcome<Expr> {
        let result = result_of(to.clone(), self.library_type(("parsing", "ParseIntError"), span)?);
        match to {
            _ if self.types.is_unknown(&to) => Ok(self.node(ExprKind::Arbitrary, result, span)),
            Type::Int(int) if !int.is_char() => {
                let (function, text) = (format!("{}::from_str", int.by_width()), self.coerce(text, &Type::Str)?);
                let call = self.call_library(("parsing", &function), Vec::new(), vec![text], span)?;
                Ok(Expr { ty: result, ..as_written(call) })
            }
            _ => self.lacks(span, format!("`parse` to {}", self.describe(&to)), "parse an integer"),
        }
    }
}
