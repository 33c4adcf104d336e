//! Expressions, but for control flow and Verus's own.

use dashu_int::IBig;
use verus_syn::{self as syn, BinOp, Expr as Written, Lit, UnOp};

use super::{Read, Reader};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{self, BinaryOp, Expr, ExprKind, FieldValue, Ident, Literal, Type, TypeKind, UnaryOp};

const MAX_DIGITS: usize = 1_000;

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    Expr { kind: ExprKind::Binary { op, left: left.into(), right: right.into() }, span }
}

/// With whether it assigns.
fn operator(op: &BinOp) -> Option<(BinaryOp, bool)> {
    use BinaryOp::*;
    let plain = match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => Add,
        BinOp::Sub(_) | BinOp::SubAssign(_) => Sub,
        BinOp::Mul(_) | BinOp::MulAssign(_) => Mul,
        BinOp::Div(_) | BinOp::DivAssign(_) => Div,
        BinOp::Rem(_) | BinOp::RemAssign(_) => Rem,
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => BitXor,
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => BitAnd,
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => BitOr,
        BinOp::Shl(_) | BinOp::ShlAssign(_) => Shl,
        BinOp::Shr(_) | BinOp::ShrAssign(_) => Shr,
        BinOp::And(_) => And,
        BinOp::Or(_) => Or,
        BinOp::Imply(_) | BinOp::Exply(_) => Implies,
        BinOp::Eq(_) | BinOp::Equiv(_) | BinOp::BigEq(_) | BinOp::ExtEq(_) | BinOp::ExtDeepEq(_) => Eq,
        BinOp::Ne(_) | BinOp::BigNe(_) | BinOp::ExtNe(_) | BinOp::ExtDeepNe(_) => Ne,
        BinOp::Lt(_) => Lt,
        BinOp::Le(_) => Le,
        BinOp::Gt(_) => Gt,
        BinOp::Ge(_) => Ge,
        _ => return None,
    };
    use BinOp::{
        AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign, RemAssign, ShlAssign, ShrAssign,
        SubAssign,
    };
    let assigns = matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    );
    Some((plain, assigns))
}

fn chains(op: &BinOp) -> bool {
    matches!(op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) | BinOp::Eq(_))
}

impl Reader<'_> {
    pub(super) fn expr(&mut self, written: &Written) -> Read<Expr> {
        self.nested(written, |this| this.expr_by_kind(written))
    }

    pub(super) fn boxed(&mut self, written: &Written) -> Read<Box<Expr>> {
        self.expr(written).map(Box::new)
    }

    pub(super) fn optional(&mut self, written: &Option<Box<Written>>) -> Read<Option<Box<Expr>>> {
        written.as_deref().map(|inner| self.boxed(inner)).transpose()
    }

    pub(super) fn exprs<'e>(&mut self, written: impl IntoIterator<Item = &'e Written>) -> Read<Vec<Expr>> {
        written.into_iter().map(|each| self.expr(each)).collect()
    }

    pub(super) fn member(&self, written: &syn::Member) -> Ident {
        match written {
            syn::Member::Named(name) => self.ident(name),
            syn::Member::Unnamed(index) => Ident { name: index.index.to_string().into(), span: self.at(index.span) },
        }
    }

    fn expr_by_kind(&mut self, written: &Written) -> Read<Expr> {
        let (kind, span) = match written {
            Written::Lit(own) => (self.literal(&own.lit)?, self.at(own.lit.span())),
            Written::Path(own)
                if let Some(last) = own.path.segments.last().map(|last| self.ident(&last.ident))
                    && self.own_constant == Some(last.name)
                    && (own.path.segments.len() == 1 || own.path.segments[0].ident == "Self") =>
            {
                (ExprKind::Path(last.into()), last.span)
            }
            Written::Path(own) => self
                .qualified(own.qself.as_ref(), &own.path)
                .map(|path| (path.span, path))
                .map(|(span, path)| (ExprKind::Path(path), span))?,
            Written::Paren(own) => (self.expr(&own.expr)?.kind, self.at(own.paren_token.span.join())),
            Written::Tuple(own) => (ExprKind::Tuple(self.exprs(&own.elems)?), self.at(own.paren_token.span.join())),
            Written::Array(own) => (ExprKind::Array(self.exprs(&own.elems)?), self.at(own.bracket_token.span.join())),
            Written::Repeat(own) => (
                ExprKind::Repeat { value: self.boxed(&own.expr)?, count: self.boxed(&own.len)? },
                self.at(own.bracket_token.span.join()),
            ),
            Written::Struct(own) if own.qself.is_none() => return self.record_value(own),
            Written::Binary(own) => return self.operation(own),
            Written::Unary(own) => match own.op {
                UnOp::Deref(_) => return self.unary(UnaryOp::Deref, self.span(&own.op), &own.expr),
                UnOp::Not(_) => return self.unary(UnaryOp::Not, self.span(&own.op), &own.expr),
                UnOp::Neg(_) => return self.unary(UnaryOp::Neg, self.span(&own.op), &own.expr),
                _ => return self.verus_expr(written),
            },
            Written::Reference(own) => {
                return self.unary(
                    if own.mutability.is_some() { UnaryOp::RefMut } else { UnaryOp::Ref },
                    self.span(&own.and_token),
                    &own.expr,
                );
            }
            Written::Assign(own) => return self.assignment(None, &own.left, &own.right),
            Written::Cast(own) => {
                let (value, ty) = (self.boxed(&own.expr)?, self.ty(&own.ty)?);
                let span = value.span.to(ty.span);
                (ExprKind::Cast { value, ty }, span)
            }
            Written::Call(own) => return self.call(own),
            Written::MethodCall(own) if let Some(call) = self.call_with_range(own)? => return Ok(call),
            Written::MethodCall(own) => {
                let (receiver, args) = (self.boxed(&own.receiver)?, self.exprs(&own.args)?);
                let span = receiver.span.to(self.at(own.paren_token.span.close()));
                let kind = ExprKind::MethodCall { receiver, method: self.ident(&own.method), args };
                let mut types = Vec::new();
                for argument in own.turbofish.iter().flat_map(|written| &written.args) {
                    let syn::GenericArgument::Type(ty) = argument else {
                        return self.unsupported(argument, "this argument");
                    };
                    types.push(self.ty(ty)?);
                }
                (
                    if types.is_empty() {
                        kind
                    } else {
                        ExprKind::Instantiated { call: ast::Expr { kind, span }.into(), types }
                    },
                    span,
                )
            }
            Written::Field(own) => {
                let (base, name) = (self.boxed(&own.base)?, self.member(&own.member));
                let span = base.span.to(name.span);
                (
                    if let syn::Member::Unnamed(index) = &own.member {
                        ExprKind::TupleField { base, index: index.index }
                    } else {
                        ExprKind::Field { base, name }
                    },
                    span,
                )
            }
            Written::Index(own) => return self.index(own),
            Written::Closure(own) => return self.closure(own),
            Written::Macro(own) => return self.invocation(&own.mac),
            Written::Struct(_) => return self.unsupported(written, "a qualified path"),

            Written::Range(own) => (ExprKind::Range(self.range(own)?), self.span(written)),
            Written::Try(own) => {
                let value = self.boxed(&own.expr)?;
                let span = value.span.to(self.span(&own.question_token));
                (ExprKind::Try(value), span)
            }
            Written::Unsafe(own) => return self.unsupported(&own.unsafe_token, "`unsafe`"),
            Written::Async(_) | Written::Await(_) => return self.unsupported(written, "`async`"),
            Written::RawAddr(_) => return self.unsupported(written, "a raw pointer"),
            _ => return self.control(written),
        };
        Ok(Expr { kind, span })
    }

    pub(super) fn literal(&mut self, written: &Lit) -> Read<ExprKind> {
        let span = self.at(written.span());
        Ok(ExprKind::Literal(match written {
            Lit::Bool(own) => Literal::Bool(own.value),
            Lit::Byte(own) => Literal::Int { value: own.value().into(), suffix: Some("u8".into()) },
            Lit::Int(own) if own.base10_digits().len() > MAX_DIGITS => {
                return Err(
                    Diagnostic::error(Code::Limit, span, format!("a number has at most {MAX_DIGITS} digits")).into()
                );
            }
            Lit::Int(own) => {
                let value: IBig = own.base10_digits().parse().expect("the parser gives digits");
                match own.suffix() {
                    "" => Literal::Int { value, suffix: None },
                    exact @ ("int" | "nat") => {
                        let ty = Type { kind: TypeKind::Named(Ident { name: exact.into(), span }.into()), span };
                        return Ok(ExprKind::Cast {
                            value: Expr { kind: ExprKind::Literal(Literal::Int { value, suffix: None }), span }.into(),
                            ty,
                        });
                    }
                    suffix @ ("u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64"
                    | "i128" | "isize") => Literal::Int { value, suffix: Some(suffix.into()) },
                    suffix => return self.unsupported(written, format!("the type `{suffix}`")),
                }
            }
            Lit::Float(own)
                if matches!(own.suffix(), "" | "f64")
                    && let Some(value) =
                        own.base10_parse().ok().filter(|value: &f64| value.is_finite() && value.is_sign_positive()) =>
            {
                Literal::Float(value)
            }
            Lit::Char(own) => Literal::Char(own.value()),
            Lit::ByteStr(own) => Literal::Bytes(own.value()),
            Lit::Str(own) => Literal::Str(own.value().into_bytes()),
            _ => return self.unsupported(written, "this kind of literal"),
        }))
    }

    fn unary(&mut self, op: UnaryOp, mark: Span, operand: &Written) -> Read<Expr> {
        let operand = self.boxed(operand)?;
        Ok(Expr { span: mark.to(operand.span), kind: ExprKind::Unary { op, operand } })
    }

    fn assignment(&mut self, op: Option<BinaryOp>, place: &Written, value: &Written) -> Read<Expr> {
        let is_pattern = |part: &Written| {
            matches!(
                part,
                Written::Tuple(_)
                    | Written::Array(_)
                    | Written::Struct(_)
                    | Written::Call(_)
                    | Written::Infer(_)
                    | Written::Range(_)
            )
        };
        if if let Written::Tuple(parts) = place { parts.elems.iter().any(is_pattern) } else { is_pattern(place) } {
            return self.unsupported(place, "an assignment to a pattern");
        }
        let (place, value) = (self.boxed(place)?, self.boxed(value)?);
        Ok(Expr { span: place.span.to(value.span), kind: ExprKind::Assign { op, place, value } })
    }

    fn operation(&mut self, written: &syn::ExprBinary) -> Read<Expr> {
        let Some((op, assigns)) = operator(&written.op) else { return self.unsupported(&written.op, "this operator") };
        if assigns {
            return self.assignment(Some(op), &written.left, &written.right);
        }
        let (mut links, mut first) = (vec![(op, &*written.right)], &*written.left);
        while let Written::Binary(inner) = first
            && chains(&written.op)
            && chains(&inner.op)
        {
            links.extend(operator(&inner.op).map(|(op, _)| (op, &*inner.right)));
            first = &inner.left;
        }
        let left = self.expr(first)?;
        let mut rest =
            links.into_iter().rev().map(|(op, right)| Ok((op, self.expr(right)?))).collect::<Read<Vec<_>>>()?;
        if let [.., _, (_, last)] = &rest[..] {
            return Ok(Expr { span: left.span.to(last.span), kind: ExprKind::Chain { first: left.into(), rest } });
        }
        let right = rest.remove(0).1;
        Ok(if let BinOp::Exply(_) = written.op { binary(op, right, left) } else { binary(op, left, right) })
    }

    fn record_value(&mut self, written: &syn::ExprStruct) -> Read<Expr> {
        let each = written
            .fields
            .iter()
            .map(|field| Ok(FieldValue { name: self.member(&field.member), value: self.expr(&field.expr)? }));
        let fields = each.collect::<Read<_>>()?;
        let (path, base) = (self.path(&written.path)?, self.optional(&written.rest)?);
        Ok(Expr {
            span: path.span.to(self.at(written.brace_token.span.close())),
            kind: ExprKind::Struct { path, fields, base },
        })
    }

    fn call(&mut self, written: &syn::ExprCall) -> Read<Expr> {
        if let (Written::Path(callee), Some(Written::Closure(closure))) = (&*written.func, written.args.first())
            && callee.path.segments.last().is_some_and(|last| last.ident == "choose_tuple")
            && !self.defined.contains("choose_tuple")
        {
            return self.chosen(self.span(callee), closure);
        }
        let (callee, mut args) = (self.expr(&written.func)?, self.exprs(&written.args)?);
        let span = callee.span.to(self.at(written.paren_token.span.close()));
        let ExprKind::Path(callee) = callee.kind else {
            let method = Ident { name: "call".into(), span: callee.span };
            return Ok(Expr { kind: ExprKind::MethodCall { receiver: callee.into(), method, args }, span });
        };
        let kind = match (callee.as_ident().map(|only| only.name.as_str()), args.len()) {
            (Some(name @ ("old" | "admit")), _) if self.defined.contains(name) => {
                return self.unsupported(&written.func, format!("`{name}` beside the file's own"));
            }
            (Some("old"), 1) => ExprKind::Old(args.remove(0).into()),
            (Some("admit"), 0) => return Ok(super::proof::admission(span)),
            _ => ExprKind::Call { callee, args },
        };
        Ok(Expr { kind, span })
    }

    /// The library's methods that take a range, which is no value here. None for any other call.
    fn call_with_range(&mut self, written: &syn::ExprMethodCall) -> Read<Option<Expr>> {
        let (method, args) = (self.ident(&written.method), Vec::from_iter(&written.args));
        let kind = match (method.name.as_str(), &args[..]) {
            (name, _) if self.defined.contains(name) => return Ok(None),
            ("index", [Written::Range(range)]) => {
                ExprKind::Slice { base: self.boxed(&written.receiver)?, range: self.range(range)? }
            }
            ("index", [index]) => ExprKind::Index { base: self.boxed(&written.receiver)?, index: self.boxed(index)? },
            ("copy_within", [Written::Range(range), to]) if matches!(*written.receiver, Written::Path(_)) => {
                let (receiver, ast::Range { lo, hi, inclusive }) = (self.boxed(&written.receiver)?, self.range(range)?);
                let node = |kind| Expr { kind, span: self.span(range) };
                let number = |value: u8| node(ExprKind::Literal(Literal::Int { value: value.into(), suffix: None }));
                let length = ExprKind::MethodCall {
                    receiver: receiver.clone(),
                    method: Ident { name: "len".into(), ..method },
                    args: Vec::new(),
                };
                let end =
                    hi.map_or(node(length), |hi| if inclusive { binary(BinaryOp::Add, *hi, number(1)) } else { *hi });
                let start = lo.map_or(number(0), |lo| *lo);
                ExprKind::MethodCall { receiver, method, args: vec![start, end, self.expr(to)?] }
            }
            _ => return Ok(None),
        };
        Ok(Some(Expr { kind, span: self.span(written) }))
    }

    fn index(&mut self, written: &syn::ExprIndex) -> Read<Expr> {
        let base = self.boxed(&written.expr)?;
        let span = base.span.to(self.at(written.bracket_token.span.close()));
        let kind = match &*written.index {
            Written::Range(range) => ExprKind::Slice { base, range: self.range(range)? },
            index => ExprKind::Index { base, index: self.boxed(index)? },
        };
        Ok(Expr { kind, span })
    }

    pub(super) fn range(&mut self, written: &syn::ExprRange) -> Read<ast::Range> {
        let inclusive = matches!(written.limits, syn::RangeLimits::Closed(_));
        Ok(ast::Range { lo: self.optional(&written.start)?, hi: self.optional(&written.end)?, inclusive })
    }

    fn closure(&mut self, written: &syn::ExprClosure) -> Read<Expr> {
        if written.requires.is_some()
            || written.ensures.is_some()
            || written.proof_fn.is_some()
            || written.asyncness.is_some()
        {
            return self.unsupported(&written.or1_token, "a closure with a contract");
        }

        let each = written
            .inputs
            .iter()
            .map(|param| self.typed_pattern(&param.pat).map(|(pattern, ty)| ast::ClosureParam { pattern, ty }));
        let params = each.collect::<Read<_>>()?;
        let body = Box::new(self.closure_body(written)?);
        Ok(Expr { span: self.span(&written.or1_token).to(body.span), kind: ExprKind::Closure { params, body } })
    }
}
