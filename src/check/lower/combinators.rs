//! Quantifiers, and the built-in functions over sequences that contracts use.

use super::calls::require_arguments;
use super::nodes::as_written;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, counted, fail};
use crate::check::resolve::built_in::COMBINATORS;
use crate::diagnostic::{Code, Span};
use crate::ir::Marks;
use crate::ir::{BinaryOp, Domain, Expr, ExprKind, IntType, Local, Prim, Quantifier, Type};
use crate::syntax::ast;

/// The parameters and the body of a closure that takes `count` values.
pub fn closure(written: &ast::Expr, count: usize) -> Outcome<(&[ast::ClosureParam], &ast::Expr)> {
    match &written.kind {
        ast::ExprKind::Closure { params, body } if params.len() == count => Ok((params, body)),
        _ => {
            let example = if count == 1 { "write it as in `|x| x > 0`" } else { "write it as in `|x, acc| x + acc`" };
            advise(Code::Type, written.span, format!("expected a closure of {}", counted(count, "parameter")), example)
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn quantifier(
        &mut self,
        quantifier: ast::Quantifier,
        variable: ast::Ident,
        domain: &ast::Domain,
        body: &ast::Expr,
        span: Span,
    ) -> Outcome<Expr> {
        let written = if let ast::Domain::Type(ty) = domain { Some(ty) } else { None };
        let (domain, held) = match domain {
            ast::Domain::Range { lo, hi } => {
                let (lo, hi) = (self.position(lo)?, self.position(hi)?);
                let width = self.widest([&lo, &hi]);
                (Domain::Range(lo.into(), hi.into()), (Type::Exact, width))
            }
            ast::Domain::Type(written) => {
                let ty = self.read_type(written)?;
                (self.whole_domain(written, &ty), (ty, None))
            }
        };
        let quantifier = match quantifier {
            ast::Quantifier::Forall => Quantifier::Forall,
            ast::Quantifier::Exists => Quantifier::Exists,
            ast::Quantifier::Choose => Quantifier::Choose,
        };
        let ty = if quantifier == Quantifier::Choose { held.0.clone() } else { Type::Bool };
        self.scoped(|this| {
            let variable = this.declare(Some(variable.name), held, Access::Fixed);
            let mut body = this.expect(body, &Type::Bool)?;
            if let Some(written) = written {
                body = this.among_refined(body, variable, written, quantifier)?;
            }
            let mut claim =
                this.written(ExprKind::Quantify { quantifier, variable, domain, body: body.into() }, ty, span);
            if this.in_rust() && this.types.is_final() {
                this.find_ranges(&mut claim);
            }
            Ok(claim)
        })
    }

    /// A call of a name that no item has.
    pub(super) fn combinator(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let first = path.segments[0];
        if let (true, [only]) = (self.in_atom() && path.as_ident().is_some() && first.name == "sqrt", args) {
            let value = self.expr(only, Some(&Type::Float))?;
            let value = self.coerce(value, &Type::Float)?;
            return Ok(as_written(self.float_method(value, "sqrt", None, span)));
        }
        let Some((name, takes)) =
            COMBINATORS.into_iter().find(|(name, _)| path.as_ident().is_some() && first.name == *name)
        else {
            if let [owner, function] = path.segments[..]
                && self.is_built_in_type(owner)
            {
                let help = "`forge doc` lists the library; or define it in an `impl`";
                return self.lacks(function.span, format!("`{}::{}`", owner.name, function.name), help);
            }
            return Err(self.undefined(
                first,
                if path.segments.len() > 1 { "type or import" } else { "function" },
                &COMBINATORS.map(|(name, _)| name),
            ));
        };
        require_arguments(name, args, takes, span)?;
        if name == "len" {
            return self.declared_method(&args[0], first, &[], None, span);
        }
        self.in_contract(span, &format!("`{name}`"), |this| match name {
            "fold" | "map" | "for_all" | "exists" => this.scheme(name, args, span),
            _ => this.over_sequence(name, args, span).map(as_written),
        })
    }

    fn is_built_in_type(&self, name: ast::Ident) -> bool {
        crate::check::resolve::built_in::integer_named(&name.name).is_some()
            || ["bool", "char", "f64", "str"].contains(&name.name.as_str())
    }

    fn sequence(&mut self, written: &ast::Expr, name: &str) -> Outcome<(Expr, Type)> {
        let sequence = self.content(written, &mut Marks::default())?;
        match self.needed_type(&sequence)?.element() {
            Some(element) => Ok((sequence, element.clone())),
            None => fail(
                Code::Type,
                written.span,
                format!("`{name}` takes a slice, but this is {}", self.describe(&sequence.ty)),
            ),
        }
    }

    fn over_sequence(&mut self, name: &str, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let ((mut xs, element), mut lets) = (self.sequence(&args[0], name)?, Vec::new());
        let result = match name {
            "count_where" => {
                let local = self.declare(None, (element, None), Access::Fixed);
                let current = self.read(local, span);
                let predicate = self.applied(&args[1], current)?.into();
                let count =
                    self.node(ExprKind::Count { sequence: xs.into(), element: local, predicate }, Type::Exact, span);
                self.of_width(count, Some(IntType::U64))
            }
            "permutation_of" => {
                let ys = self.expect(&args[1], &xs.ty)?;
                self.prim(Prim::Permutation, vec![xs, ys], Type::Bool, span)
            }
            "sorted" | "disjoint" => {
                let order = self.context().operator_method(BinaryOp::Le, &element).filter(|_| name == "sorted");
                if name == "sorted" && order.is_none() && !self.types.make_integer(&element) {
                    let message = format!("`sorted` needs an order, and {} has none", self.describe(&element));
                    return advise(Code::Type, args[0].span, message, "implement `Ord`, or use `sorted_by`");
                }
                let mut ys = args.get(1).map(|other| self.expect(other, &xs.ty)).transpose()?;
                self.share([&mut xs].into_iter().chain(&mut ys), &mut lets);
                let (outer, inner) = (self.index_variable(), self.index_variable());
                let (later, earlier) =
                    (self.element(&xs, outer, span), self.element(ys.as_ref().unwrap_or(&xs), inner, span));
                let (op, end) = match ys {
                    Some(ys) => (BinaryOp::Ne, self.length(ys, span)),
                    None => (BinaryOp::Le, self.read(outer, span)),
                };
                let pair = match order {
                    Some(method) => self.by_method(method, op, earlier, later, span)?,
                    None => self.test(op, earlier, later, span),
                };
                let length = self.length(xs, span);
                let each = self.below(Quantifier::Forall, inner, end, pair, span);
                self.below(Quantifier::Forall, outer, length, each, span)
            }
            _ => {
                let mut limit = (args.len() == 3).then(|| self.position(&args[1])).transpose()?;
                self.share([&mut xs], &mut lets);
                if limit
                    .as_ref()
                    .is_some_and(|limit| limit.descendants().any(|node| matches!(node.kind, ExprKind::Quantify { .. })))
                {
                    self.share(&mut limit, &mut lets);
                }
                let index = self.index_variable();
                let current = self.element(&xs, index, span);
                let mut body = self.applied(&args[args.len() - 1], current)?;
                if let Some(limit) = limit {
                    let at = self.read(index, span);
                    let applies =
                        self.test(if name == "forall_below" { BinaryOp::Lt } else { BinaryOp::Ge }, at, limit, span);
                    body = self.test(BinaryOp::Implies, applies, body, span);
                }
                let length = self.length(xs, span);
                self.below(
                    if name == "exists_in" { Quantifier::Exists } else { Quantifier::Forall },
                    index,
                    length,
                    body,
                    span,
                )
            }
        };
        Ok(self.after(lets, result, span))
    }

    fn index_variable(&mut self) -> Local {
        self.declare(None, (Type::Exact, Some(IntType::U64)), Access::Fixed)
    }

    fn element(&mut self, shared: &Expr, index: Local, span: Span) -> Expr {
        let ty = self.types.known(&shared.ty).element().expect("it is a sequence").clone();
        let operands = vec![self.again(shared), self.read(index, span)];
        self.prim(Prim::Element, operands, ty, span)
    }

    fn below(&mut self, quantifier: Quantifier, variable: Local, end: Expr, body: Expr, span: Span) -> Expr {
        let domain = Domain::Range(self.number(0, &Type::Exact, span).into(), end.into());
        self.node(ExprKind::Quantify { quantifier, variable, domain, body: body.into() }, Type::Bool, span)
    }

    /// A predicate's body, with `argument` written in for its parameter, so that it prints as a plain quantifier.
    fn applied(&mut self, predicate: &ast::Expr, argument: Expr) -> Outcome<Expr> {
        let (params, body) = closure(predicate, 1)?;
        let (mut lets, body) = self.closure_body(params, vec![argument], body, Some(&Type::Bool))?;
        let mut body = body;
        if let [Expr { kind: ExprKind::Let(local, argument), .. }] = &lets[..] {
            body.rewrite(&mut |node| {
                if node.as_local() == Some(*local) {
                    *node = self.copied(argument, Some(self.span(node)));
                }
            });
            lets.clear();
        }
        Ok(self.after(lets, body, predicate.span))
    }

    /// The `Let`s that bind a closure's parameters to `arguments`, and its body.
    pub(super) fn closure_body(
        &mut self,
        params: &[ast::ClosureParam],
        arguments: Vec<Expr>,
        body: &ast::Expr,
        want: Option<&Type>,
    ) -> Outcome<(Vec<Expr>, Expr)> {
        self.scoped(|this| {
            let mut lets = Vec::new();
            for (param, mut argument) in params.iter().zip(arguments) {
                if let Some(declared) = &param.ty {
                    let declared = this.read_type(declared)?;
                    argument = this.coerce(argument, &declared)?;
                }
                this.destructure(&param.pattern, argument, &mut lets)?;
            }
            Ok((lets, this.expr(body, want)?))
        })
    }
}
