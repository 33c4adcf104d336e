//! The methods that give a value: of sequences, strings, maps, options and integers.

use super::Lowerer;
use super::calls::require_arguments;
use super::expression::is_plain_number;
use super::marks::Marks;
use super::nodes::{NONE, SOME, as_written, option_of};
use crate::check::environment::prelude;
use crate::check::failure::{Outcome, advise, choices, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Prim, Type};
use crate::syntax::ast;

/// What has methods. Each method is listed with how many arguments it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Sequence,
    Text,
    Map,
    Optional,
    Outcome,
    Integer,
    Float,
    Other,
}

impl Receiver {
    #[rustfmt::skip]
    pub fn methods(self) -> &'static [(&'static str, usize)] {
        match self {
            Receiver::Sequence => &[
                ("len", 0), ("is_empty", 0), ("get", 1), ("last", 0), ("contains", 1), ("concat", 1), ("to_vec", 0),
                ("as_slice", 0), ("push", 1), ("pop_last", 0), ("pop", 0), ("insert", 2), ("remove", 1), ("swap", 2),
                ("clear", 0),
            ],
            Receiver::Text => &[
                ("len", 0), ("is_empty", 0), ("byte_at", 1), ("slice", 2), ("concat", 1), ("push_byte", 1),
                ("contains", 1), ("starts_with", 1), ("ends_with", 1), ("find", 1), ("split", 1), ("trim", 0),
                ("to_string", 0), ("as_str", 0), ("as_bytes", 0),
            ],
            Receiver::Map => &[
                ("len", 0), ("is_empty", 0), ("contains_key", 1), ("get", 1), ("insert", 2), ("remove", 1), ("clear", 0),
            ],
            Receiver::Optional => &[("is_some", 0), ("is_none", 0), ("unwrap", 0), ("unwrap_or", 1)],
            Receiver::Outcome => &[("is_ok", 0), ("is_err", 0), ("unwrap", 0), ("unwrap_or", 1)],
            Receiver::Integer => &[
                ("to_string", 0), ("min", 1), ("max", 1), ("abs", 0), ("wrapping_add", 1), ("wrapping_sub", 1),
                ("wrapping_mul", 1),
            ],
            Receiver::Float => &[
                ("abs", 0), ("sqrt", 0), ("floor", 0), ("ceil", 0), ("min", 1), ("max", 1),
                ("is_nan", 0), ("is_finite", 0), ("is_infinite", 0),
            ],
            Receiver::Other => &[],
        }
    }
}

impl Lowerer<'_> {
    /// What kind of thing `ty` is, if it has the method.
    pub(super) fn receiver(
        &mut self,
        ty: &Type,
        method: ast::Ident,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Receiver> {
        let kind = match ty {
            Type::Seq(_) => Receiver::Sequence,
            Type::Str => Receiver::Text,
            Type::Float => Receiver::Float,
            Type::Map(..) => Receiver::Map,
            Type::Data(name, _) if *name == prelude("Option") => Receiver::Optional,
            Type::Data(name, _) if *name == prelude("Result") => Receiver::Outcome,
            _ if self.make_integer(ty) => Receiver::Integer,
            _ => Receiver::Other,
        };
        let name = method.name;
        if let Some((_, takes)) = kind.methods().iter().chain(&[("clone", 0)]).find(|(known, _)| name == *known) {
            return require_arguments(&name, args, *takes, span).map(|()| kind);
        }
        let help = match (kind, name.as_str()) {
            (Receiver::Sequence, "iter" | "into_iter") => {
                "loop with `for x in xs`; a contract has `forall_in(xs, |x| …)`".into()
            }
            (Receiver::Other, _) => format!("define it in an `impl`, or call a function, as in `{name}(x)`"),
            _ => choices(&name, &kind.methods().iter().map(|(known, _)| *known).collect::<Vec<_>>()),
        };
        advise(Code::Name, method.span, format!("{} has no method `{name}`", self.describe(ty)), help)
    }

    pub(super) fn method(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Expr> {
        if super::in_place::changes_its_receiver(method) {
            return self.in_place(receiver, method, args, true, span);
        }
        let mut marks = Marks::default();
        let of = self.content(receiver, &mut marks)?;
        let ty = self.needed_type(&of)?;
        let (kind, name) = (self.receiver(&ty, method, args, span)?, method.name.as_str());
        let result = match (kind, name) {
            (_, "clone" | "to_vec" | "as_slice" | "as_str") | (Receiver::Text, "to_string") => {
                self.uses.may_allocate = true;
                of
            }
            (_, "len") => self.count_of(of, span),
            (_, "is_empty") => {
                let (length, zero) = (self.length(of, span), self.number(0, &Type::U64, span));
                self.test(BinaryOp::Eq, length, zero, span)
            }
            (_, "concat") => {
                let other = self.operand(&args[0], &ty, &mut marks)?;
                let joined = as_written(self.prim(Prim::Concat, vec![of, other], ty, span));
                self.note_allocation(joined.site);
                joined
            }
            (Receiver::Sequence, _) => self.sequence_method(of, name, args, &mut marks, span)?,
            (Receiver::Text, _) => self.text_method(of, name, args, &mut marks, span)?,
            (Receiver::Map, _) => self.map_method(of, name, &args[0], span)?,
            (Receiver::Optional | Receiver::Outcome, _) => {
                self.payload_method((of, kind), name, args, &mut marks, span)?
            }
            (Receiver::Float, _) => {
                let other = args.first().map(|other| self.operand(other, &ty, &mut marks)).transpose()?;
                self.float_method(of, name, other, span)
            }
            (Receiver::Integer | Receiver::Other, _) => self.integer_method(of, name, args, &mut marks, span)?,
        };
        Ok(self.remark(result, marks))
    }

    /// A length: an `i64` in an atom's code, and a `usize` elsewhere.
    pub(super) fn count_of(&mut self, of: Expr, span: Span) -> Expr {
        let length = as_written(self.length(of, span));
        match (self.in_atom(), self.in_code()) {
            (true, true) => self.converted(length, IntType::I64, span),
            (true, false) => self.of_width(length, Some(IntType::I64)),
            (false, _) => length,
        }
    }

    /// An argument of type `ty`, whose marks pass to the result.
    fn operand(&mut self, written: &ast::Expr, ty: &Type, marks: &mut Marks) -> Outcome<Expr> {
        if super::marks::marked(&self.known(ty)).is_some() {
            return self.expect(written, ty);
        }
        let value = self.beside(written, Some(ty), marks)?;
        self.coerce(value, ty)
    }

    fn sequence_method(
        &mut self,
        of: Expr,
        name: &str,
        args: &[ast::Expr],
        marks: &mut Marks,
        span: Span,
    ) -> Outcome<Expr> {
        let element = self.element_type(&self.known(&of.ty), span)?;
        let (prim, operands, ty) = match name {
            "get" => (Prim::Index, vec![of, self.position(&args[0])?], element),
            "last" => (Prim::Last, vec![of], element),
            _ => {
                let sought = self.operand(&args[0], &element, marks)?;
                self.compares(&element, marks);
                (Prim::Contains, vec![of, sought], Type::Bool)
            }
        };
        Ok(as_written(self.prim(prim, operands, ty, span)))
    }

    /// A `u8`, or a `u64` that must be one.
    pub(super) fn byte(&mut self, written: &ast::Expr, marks: &mut Marks) -> Outcome<Expr> {
        let is_small = matches!(&written.kind, ast::ExprKind::Literal(ast::Literal::Int { value, .. }) if IntType::U8.contains(value));
        let byte = self.beside(written, Some(if is_small { &Type::U8 } else { &Type::U64 }), marks)?;
        self.require_integer(&byte, "a byte")?;
        if byte.ty == Type::U8 || !self.in_code() {
            return Ok(byte);
        }
        let wide = self.as_u64(byte)?;
        self.call_prelude("to_byte", Vec::new(), vec![wide], written.span)
    }

    /// A negative number becomes one that no byte equals.
    fn as_u64(&mut self, value: Expr) -> Outcome<Expr> {
        match self.known(&value.ty) {
            Type::Int(int) if int != IntType::U64 && self.in_code() => {
                let span = self.span(&value);
                Ok(self.converted(value, IntType::U64, span))
            }
            _ => self.coerce(value, &Type::U64),
        }
    }

    fn text_method(
        &mut self,
        of: Expr,
        name: &str,
        args: &[ast::Expr],
        marks: &mut Marks,
        span: Span,
    ) -> Outcome<Expr> {
        let (function, operand) = match name {
            "byte_at" => {
                let index = self.position(&args[0])?;
                let byte = as_written(self.prim(Prim::Index, vec![of, index], Type::U8, span));
                return Ok(self.converted(byte, IntType::U64, span));
            }
            "slice" => {
                let operands = vec![of, self.position(&args[0])?, self.position(&args[1])?];
                self.uses.may_allocate = true;
                return Ok(as_written(self.prim(Prim::Slice, operands, Type::Str, span)));
            }
            "push_byte" => {
                let byte = self.byte(&args[0], marks)?;
                let longer = as_written(self.prim(Prim::Push, vec![of, byte], Type::Str, span));
                self.note_allocation(longer.site);
                return Ok(longer);
            }
            "split" => {
                let separator = self.beside(&args[0], Some(&Type::U64), marks)?;
                ("string_split".into(), Some(self.as_u64(separator)?))
            }
            "trim" => ("string_trim".into(), None),
            "as_bytes" => ("string_bytes".into(), None),
            _ => {
                // A contract gets the definition, and code the function that is proved to compute it.
                let prefix = if self.in_code() || name == "find" { "string_" } else { "" };
                (format!("{prefix}{name}"), Some(self.operand(&args[0], &Type::Str, marks)?))
            }
        };
        self.call_prelude(&function, Vec::new(), [of].into_iter().chain(operand).collect(), span)
    }

    fn map_method(&mut self, mut of: Expr, name: &str, key: &ast::Expr, span: Span) -> Outcome<Expr> {
        let ty = self.known(&of.ty);
        let [key_type, value_type] = [0, 1].map(|index| ty.arguments()[index].clone());
        let mut key = self.expect(key, &key_type)?;
        self.require_plain_key(&key_type, self.span(&key))?;
        if name == "contains_key" {
            return Ok(as_written(self.prim(Prim::HasKey, vec![of, key], Type::Bool, span)));
        }
        let mut lets = Vec::new();
        self.share([&mut of, &mut key], &mut lets);
        let again = vec![self.again(&of), self.again(&key)];
        let (has_key, value) = (
            self.prim(Prim::HasKey, vec![of, key], Type::Bool, span),
            self.prim(Prim::Lookup, again, value_type, span),
        );
        let found = self.optional(has_key, value, span);
        Ok(self.after(lets, found, span))
    }

    /// `if condition { Some(value) } else { None }`.
    pub(super) fn optional(&mut self, condition: Expr, value: Expr, span: Span) -> Expr {
        let ty = option_of(value.ty.clone());
        let some = self.node(ExprKind::Construct(SOME, vec![value]), ty.clone(), span);
        let none = self.node(ExprKind::Construct(NONE, Vec::new()), ty, span);
        self.choice(condition, some, none, span)
    }

    fn payload_method(
        &mut self,
        (mut of, kind): (Expr, Receiver),
        name: &str,
        args: &[ast::Expr],
        marks: &mut Marks,
        span: Span,
    ) -> Outcome<Expr> {
        let type_args: Vec<Type> = self.known(&of.ty).arguments().into_iter().cloned().collect();
        let (holding, unwrap) = if kind == Receiver::Optional { (SOME, "unwrap") } else { (0, "unwrap_ok") };
        Ok(match name {
            "unwrap" => self.call_prelude(unwrap, type_args, vec![of], span)?,
            "unwrap_or" => {
                let (mut fallback, mut lets) = (self.operand(&args[0], &type_args[0], marks)?, Vec::new());
                self.share([&mut of, &mut fallback], &mut lets);
                let again = self.again(&of);
                let (holds, held) = (
                    self.node(ExprKind::Is(of.into(), holding), Type::Bool, span),
                    self.field(again, holding, 0, span),
                );
                let chosen = self.choice(holds, held, fallback, span);
                self.after(lets, chosen, span)
            }
            _ => {
                let variant = if matches!(name, "is_some" | "is_ok") { holding } else { 1 - holding };
                self.node(ExprKind::Is(of.into(), variant), Type::Bool, span)
            }
        })
    }

    fn integer_method(
        &mut self,
        mut of: Expr,
        name: &str,
        args: &[ast::Expr],
        marks: &mut Marks,
        span: Span,
    ) -> Outcome<Expr> {
        let (ty, mut lets) = (self.computed(&of.ty), Vec::new());
        let mut other = match args.first() {
            Some(other) => self.operand(other, &ty, marks)?,
            None => self.number(0, &ty, span),
        };
        let width = self.width(&of).or(self.width(&other).filter(|_| !args.iter().any(is_plain_number)));
        let op = match name {
            "to_string" => {
                let wide = if width.is_some_and(|int| !int.signed) { IntType::U64 } else { IntType::I64 };
                let number = if self.in_code() && ty != Type::Int(wide) { self.converted(of, wide, span) } else { of };
                return self.call_prelude(&format!("{wide}_to_string"), Vec::new(), vec![number], span);
            }
            "wrapping_add" => BinaryOp::Add,
            "wrapping_sub" => BinaryOp::Sub,
            "wrapping_mul" => BinaryOp::Mul,
            _ => {
                self.share([&mut of, &mut other], &mut lets);
                let (first, mut second) = (self.again(&of), self.again(&other));
                if name == "abs" {
                    let again = self.again(&of);
                    second = self.node(ExprKind::Negate(again.into()), ty, span);
                }
                let keeps_first = self.test(if name == "min" { BinaryOp::Le } else { BinaryOp::Ge }, of, other, span);
                let chosen = self.choice(keeps_first, first, second, span);
                return Ok(self.after(lets, chosen, span));
            }
        };
        let exact = self.binary(op, of, other, Type::Exact, span);
        match width {
            Some(int) => Ok(self.node(ExprKind::Cast(exact.into(), int), Type::Int(int), span)),
            None if self.is_unknown(&ty) => Ok(Expr { ty, ..exact }),
            None => fail(Code::Type, span, format!("`{name}` needs to know the width of its integers")),
        }
    }
}
