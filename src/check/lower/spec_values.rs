//! Values that only specs have: closures, the literals of ghost collections, `arbitrary()`, and how long a ghost collection may be.

use super::calls::require_arguments;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Outcome, counted, fail};
use crate::check::resolve::signature::Signature;
use crate::check::resolve::types::is_generic;
use crate::diagnostic::{Code, Span};
use crate::ir::{Breadth, Domain, Expr, ExprKind, FunctionKind, Name, Prim, Quantifier, Type};
use crate::syntax::ast;

fn names_a_ghost_collection(written: &ast::Type) -> bool {
    match &written.kind {
        ast::TypeKind::Named(path) => {
            matches!(path.last().name.as_str(), "Seq" | "Set" | "Multiset" | "spec_fn")
                || path.args.iter().any(names_a_ghost_collection)
        }
        ast::TypeKind::Tuple(parts) => parts.iter().any(names_a_ghost_collection),
        ast::TypeKind::Ref { inner, .. } | ast::TypeKind::Where { base: inner, .. } => names_a_ghost_collection(inner),
        _ => false,
    }
}

impl Lowerer<'_> {
    /// Which values a lemma's parameter or a quantifier's variable takes. A type parameter stands for values that code
    /// holds, since the methods of its bounds are proved for no others.
    fn breadth_of(&self, written: &ast::Type, ty: &Type) -> Breadth {
        let is_collection = ty.element().is_some() || ty.is_set() || ty.multiset_element().is_some();
        // In Rust all have any length.
        match names_a_ghost_collection(written) && !self.in_rust() {
            true if !is_generic(ty) => Breadth::AnyLength,
            true if is_collection => Breadth::AnyCount,
            _ => Breadth::Held,
        }
    }

    pub(super) fn whole_domain(&self, written: &ast::Type, ty: &Type) -> Domain {
        match self.breadth_of(written, ty) {
            Breadth::Held => Domain::Type,
            wider => Domain::Wider(wider),
        }
    }

    pub(super) fn note_breadths(&mut self, signature: &Signature, written: &ast::Function) {
        let each = written.params.iter().zip(&signature.params).map(|(written, param)| match &written.ty {
            _ if signature.name.is_parametric() && signature.owner.bounds.is_empty() => Breadth::AnyShape,
            Some(ty) => self.breadth_of(ty, &param.ty),
            None => Breadth::Held,
        });
        let breadths: Vec<Breadth> = each.collect();
        if signature.kind == FunctionKind::Lemma && breadths.iter().any(|it| *it != Breadth::Held) {
            self.ties.breadths = breadths;
        }
    }

    /// A closure outside code: a spec function without a name.
    pub(super) fn spec_closure(
        &mut self,
        written: &[ast::ClosureParam],
        body: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let (wanted, result) = want.and_then(Type::as_spec_fn).unzip();
        if let Some(takes) = wanted.map(|params| params.arguments().len()).filter(|takes| *takes != written.len()) {
            return fail(Code::Type, span, format!("expected a closure of {}", counted(takes, "parameter")));
        }
        let mut params = Vec::new();
        for (position, param) in written.iter().enumerate() {
            let wanted = wanted.map(|params| params.arguments()[position]);
            let ty = match &param.ty {
                Some(ty) => self.read_type(ty)?,
                None => self.wanted_or_unknown(wanted, param.pattern.span)?,
            };
            if let Some(wanted) = wanted.filter(|wanted| !self.unify(wanted, &ty)) {
                return Err(self.mismatch(param.pattern.span, wanted, &ty).into());
            }
            params.push(ty);
        }
        self.enclosed(Mode::Clause, |this| {
            let variable = this.declare(None, (Type::Tuple(params[..].into()), None), Access::Fixed);
            let arguments = (0..).zip(written).map(|(position, param)| {
                let all = this.read(variable, param.pattern.span);
                this.field(all, 0, position, param.pattern.span)
            });
            let (arguments, result) = (arguments.collect(), result.filter(|ty| !this.types.is_wholly_unknown(ty)));
            let (lets, value) = this.closure_body(written, arguments, body, result)?;
            let ty = Type::spec_fn(&params, result.cloned().unwrap_or_else(|| this.computed(&value.ty)));
            let (domain, body) = (Domain::Wider(Breadth::AnyShape), this.after(lets, value, body.span).into());
            Ok(this.node(ExprKind::Quantify { quantifier: Quantifier::Closure, variable, domain, body }, ty, span))
        })
    }

    /// `f(args)`, if `f` is a variable that holds a `spec_fn`.
    pub(super) fn spec_value_call(
        &mut self,
        path: &ast::Path,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let local = path.as_ident().and_then(|only| self.lookup(only.name));
        if local.is_none_or(|local| self.types.known(&self.locals[local.index()].ty).as_spec_fn().is_none()) {
            return Ok(None);
        }
        let call = self.in_contract(span, "a `spec_fn`", |this| {
            let function = this.path(path, None)?;
            this.applied_to(function, args, span)
        });
        call.map(Some)
    }

    pub(super) fn applied_to(&mut self, function: Expr, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let ty = self.types.known(&function.ty);
        let (params, result) = ty.as_spec_fn().expect("it is a function");
        if args.len() != params.arguments().len() {
            let takes = counted(params.arguments().len(), "argument");
            return fail(Code::Type, span, format!("this function takes {takes}, but has {}", args.len()));
        }
        let values =
            args.iter().zip(params.arguments()).map(|(arg, ty)| self.expect(arg, ty)).collect::<Outcome<_>>()?;
        let values = self.node(ExprKind::Construct(0, values), params.clone(), span);
        Ok(self.prim(Prim::Apply, vec![function, values], result.clone(), span))
    }

    /// `seq![…]`, `set![…]`, `multiset![…]` or `map![…]`.
    pub(super) fn ghost_literal(
        &mut self,
        word: &str,
        listed: &ast::Expr,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let parts = want.map(Type::arguments).filter(|parts| parts.len() == 1 + usize::from(word == "map"));
        let mut part =
            |at: usize| parts.as_ref().map_or_else(|| self.unknown(span, at + 1), |parts| Ok(parts[at].clone()));
        if word == "map" {
            let ty = Type::Map(part(0)?.into(), part(1)?.into());
            return self.map_of(Some(listed), ty, span);
        }
        let wanted = parts.map(|parts| Type::Seq(parts[0].clone().into()));
        let all = match &listed.kind {
            ast::ExprKind::Array(elements) => self.array(elements, wanted.as_ref(), span)?,
            ast::ExprKind::Repeat { value, count } if word != "set" => {
                let value = self.expr(value, wanted.as_ref().and_then(Type::element))?;
                let (element, count) = (self.computed(&value.ty), self.expect(count, &Type::Natural)?);
                self.call_library(("seq", "Seq::repeat"), vec![element], vec![value, count], span)?
            }
            _ => return fail(Code::Type, span, format!("`{word}!` takes its elements written out")),
        };
        let element = self.element_type(&self.types.known(&all.ty), span)?;
        let name = match word {
            "seq" => return Ok(all),
            "set" => Name::set(),
            _ => Name::multiset(),
        };
        self.uses.mentions.push((name, span));
        let ty = Type::Data(name, [element.clone()].into());
        let (true, ExprKind::Prim(_, members)) = (name.is_set(), &all.kind) else {
            return Ok(self.prim(Prim::ToMultiset, vec![all], ty, span));
        };
        let table = Type::Map(element.into(), Type::unit().into());
        let mut keys = self.prim(Prim::EmptyMap, Vec::new(), table.clone(), span);
        for member in members {
            let operands = vec![keys, member.clone(), self.unit(span)];
            keys = self.prim(Prim::InsertKey, operands, table.clone(), span);
        }
        Ok(self.node(ExprKind::Construct(0, vec![keys]), ty, span))
    }

    /// Verus's `Map::new(keys, f)`, of type `ty`.
    pub(super) fn map_on(&mut self, keys: &ast::Expr, f: &ast::Expr, ty: &Type, span: Span) -> Outcome<Expr> {
        if matches!(keys.kind, ast::ExprKind::Closure { .. }) {
            return self.lacks(
                keys.span,
                "`Map::new` with a predicate, which may be infinite",
                "give its keys as a `Set`",
            );
        }
        let types: Vec<Type> = ty.arguments().into_iter().cloned().collect();
        let keys = self.expect(keys, &Type::Data(Name::set(), types[..1].into()))?;
        let values = self.expect(f, &Type::spec_fn(&types[..1], types[1].clone()))?;
        self.call_library(("rust/vstd", "map_on"), types, vec![keys, values], span)
    }

    /// `arbitrary()`: a choice with no witness.
    pub(super) fn arbitrary(
        &mut self,
        path: &ast::Path,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        require_arguments("arbitrary", args, 0, span)?;
        self.in_contract(span, "`arbitrary`", |this| {
            let ty = match want.filter(|_| path.args.is_empty()) {
                Some(want) => want.clone(),
                None => this.type_arguments(path, 1)?.remove(0),
            };
            let (variable, body) =
                (this.declare(None, (ty.clone(), None), Access::Fixed), this.truth(false, span).into());
            let choice = ExprKind::Quantify { quantifier: Quantifier::Choose, variable, domain: Domain::Type, body };
            Ok(this.node(choice, ty, span))
        })
    }
}
