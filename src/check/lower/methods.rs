//! The methods that give a value: of sequences, strings, maps, options and integers.

use super::Lowerer;
use super::calls::require_arguments;
use super::expression::is_plain_number;
use super::nodes::{NONE, SOME, as_written, option_of};
use crate::ir::Marks;

use crate::check::failure::{Outcome, advise, fail};
use crate::check::resolve::built_in::Receiver;
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Prim, Type};
use crate::syntax::ast;

impl Lowerer<'_> {
    /// What kind of thing `ty` is, if it has the method.
    pub(super) fn receiver(
        &mut self,
        ty: &Type,
        method: ast::Ident,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Receiver> {
        let kind = if self.types.make_integer(ty) { Receiver::Integer } else { Receiver::of(ty) };
        let name = method.name;
        if let Some((_, takes)) = kind.methods().iter().chain(&[("clone", 0)]).find(|(known, _)| name == *known) {
            return require_arguments(&name, args, *takes, span).map(|()| kind);
        }
        if ["iter", "into_iter"].contains(&name.as_str()) && (ty.element().is_some() || super::chains::is_keyed(ty)) {
            return self.stored_iterator(span);
        }
        if name.ends_with("_mut") && kind != Receiver::Other {
            let help = match name.as_str() {
                "iter_mut" => "only a `for` takes it, alone or with `.enumerate()`; else loop over the indexes",
                _ => "bind what it gives with `let`, `if let` or `for`, and change that; or change the place itself",
            };
            return self.lacks(method.span, format!("`{name}` here"), help);
        }
        self.refuse_unicode(ty, method)?;
        let is_users = matches!(ty, Type::Data(data, _) if data.module == self.module);
        if self.in_rust() && !is_users {
            return crate::check::failure::unsupported(method.span, format!("`{name}` on {}", self.describe(ty)));
        }
        let help = match (kind, name.as_str()) {
            (Receiver::Other, _) => format!("define it in an `impl`, or call a function, as in `{name}(x)`"),
            _ => self.methods_hint(kind, &name),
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
        if args.is_empty()
            && let Some(found) = self.verus_method(receiver, method, span)?
        {
            return Ok(found);
        }
        if let Some(value) = self.spec_method(receiver, method, args, span)? {
            return Ok(value);
        }
        if super::in_place::changes_its_receiver(method) {
            return self.in_place(receiver, method, args, true, span);
        }
        if let ([index, value], true) = (args, self.sets_an_element(receiver, method)) {
            return self.set_element(receiver, index, value, span);
        }
        if let ([test], true) = (args, method.name == "retain" && self.in_code())
            && let Some(ty) = self.type_of_place(receiver)
        {
            if matches!(ty, Type::Array(..)) {
                let message = format!("`retain` would change the length of {}", self.describe(&ty));
                return advise(Code::Type, method.span, message, "use a `Vec`, which `.to_vec()` makes of an array");
            }
            if matches!(ty, Type::Seq(_)) || super::chains::is_keyed(&ty) {
                return self.retained(receiver, test, span);
            }
        }
        let mut marks = Marks::default();
        let of = self.expr(receiver, None).map(|of| self.unmark(of, &mut marks))?;
        let of = if method.name == "clone" { of } else { self.as_slice(of) };
        let ty = self.needed_type(&of)?;
        if self.has_payload_method(&ty, method) && (marks.is_empty() || !self.in_code()) {
            return self.with_payload(of, method, args, span);
        }
        let (kind, name) = (self.receiver(&ty, method, args, span)?, method.name.as_str());
        let result = match (kind, name) {
            (_, "clone" | "to_vec" | "as_slice" | "as_str") | (Receiver::Text, "to_string") => {
                if matches!(name, "clone" | "to_vec") {
                    self.require_plain_data(&ty, &format!("`{name}`"), span)?;
                }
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
                as_written(self.prim(Prim::Concat, vec![of, other], ty, span))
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
            (false, false) if self.in_rust() => Expr { ty: Type::Natural, ..length },
            (false, _) => length,
        }
    }

    /// An argument of type `ty`, whose marks pass to the result.
    fn operand(&mut self, written: &ast::Expr, ty: &Type, marks: &mut Marks) -> Outcome<Expr> {
        if super::marks::marked(&self.types.known(ty)).is_some() {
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
        let element = self.element_type(&self.types.known(&of.ty), span)?;
        let (prim, operands, ty) = match name {
            "get" => (Prim::Index, vec![of, self.position(&args[0])?], element),
            "last" => (Prim::Last, vec![of], element),
            _ => {
                let sought = self.operand(&args[0], &element, marks)?;
                self.compares(&element, marks);
                self.require_plain_data(&element, "`contains`, which uses `==`,", span)?;
                (Prim::Contains, vec![of, sought], Type::Bool)
            }
        };
        Ok(as_written(self.prim(prim, operands, ty, span)))
    }

    /// A `u8`, or a `u64` that must be one.
    pub(super) fn byte(&mut self, written: &ast::Expr, marks: &mut Marks) -> Outcome<Expr> {
        let is_small = match &written.kind {
            ast::ExprKind::Literal(ast::Literal::Int { value, .. }) => IntType::U8.contains(value),
            kind => matches!(kind, ast::ExprKind::Literal(ast::Literal::Char(..='\u{ff}'))),
        };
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
        match self.types.known(&value.ty) {
            Type::Int(int) if int != IntType::U64 && int.bits <= 64 && !int.is_char() && self.in_code() => {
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
                return Ok(as_written(self.prim(Prim::Push, vec![of, byte], Type::Str, span)));
            }
            "split" => {
                let separator = self.beside(&args[0], Some(&Type::U64), marks)?;
                if separator.ty == Type::Str || separator.ty == Type::CHAR {
                    let operands = vec![of, self.spelled(separator)?];
                    return self.call_library(("strings", "String::split_by"), Vec::new(), operands, span);
                }
                ("string_split".into(), Some(self.as_u64(separator)?))
            }
            "trim" => ("string_trim".into(), None),
            "as_bytes" => ("string_bytes".into(), None),
            _ => {
                // A contract gets the definition, and code the function that is proved to compute it.
                let prefix = if self.in_code() || name == "find" { "string_" } else { "" };
                (format!("{prefix}{name}"), Some(self.sought(&args[0], marks)?))
            }
        };
        self.call_prelude(&function, Vec::new(), [of].into_iter().chain(operand).collect(), span)
    }

    fn map_method(&mut self, mut of: Expr, name: &str, key: &ast::Expr, span: Span) -> Outcome<Expr> {
        let ty = self.types.known(&of.ty);
        let [key_type, value_type] = [0, 1].map(|index| ty.arguments()[index].clone());
        let mut key = self.expect(key, &key_type)?;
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
        let type_args: Vec<Type> = self.types.known(&of.ty).arguments().into_iter().cloned().collect();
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
        if !matches!(name, "min" | "max" | "to_string") {
            self.refuse_letter(&of, &format!("`{name}`"))?;
        }
        let op = match name {
            "to_string" if let Some(int) = width.filter(|int| int.bits == 128 || int.is_char()) => {
                return self.call_library(("strings", &format!("{int}::to_string")), Vec::new(), vec![of], span);
            }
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
            None if self.types.is_unknown(&ty) => Ok(Expr { ty, ..exact }),
            None => fail(Code::Type, span, format!("`{name}` needs to know the width of its integers")),
        }
    }
}
