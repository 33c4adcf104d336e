//! `default()`, of the language's own types and of those that derive it.

use super::Lowerer;
use crate::check::failure::{Failure, Outcome};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::names::Namespace;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Name, Prim, Type};
use crate::syntax::ast;

/// Whether `owner::default()` can mean the default of `ty`, where `owner` is no whole type.
fn is_named(ty: &Type, owner: &str) -> bool {
    match ty {
        _ if owner == "Default" || owner == "Box" => true,
        _ if ty.is_set() && ["HashSet", "BTreeSet"].contains(&owner) => true,
        Type::Data(name, _) => name.item == owner,
        Type::Seq(_) => ["Vec", "VecDeque"].contains(&owner),
        Type::Map(..) => ["HashMap", "BTreeMap"].contains(&owner),
        _ => false,
    }
}

impl Lowerer<'_> {
    /// `Type::default()` or `Default::default()`, unless the program itself says what that means.
    pub(super) fn default_call(&mut self, path: &ast::Path, want: Option<&Type>, span: Span) -> Outcome<Option<Expr>> {
        let Some((name, owner @ [.., last])) = path.segments.split_last() else { return Ok(None) };
        if name.name != "default" {
            return Ok(None);
        }
        let owner = ast::Path { segments: owner.to_vec(), ..path.clone() };
        let ty = match self.read_type(&ast::Type { kind: ast::TypeKind::Named(owner), span: last.span }) {
            Ok(ty) => Some(ty),
            Err(_) => want.filter(|want| is_named(want, &last.name)).cloned(),
        };
        match ty {
            Some(ty) if self.own_default(&ty, span)?.is_none() => self.default_of(&ty, span),
            _ => Ok(None),
        }
    }

    /// `mem::take(place)` is `mem::replace(place, Default::default())`. No contract could say what it leaves behind.
    pub(super) fn take_call(
        &mut self,
        path: &ast::Path,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let ([place], "take") = (args, path.last().name.as_str()) else { return Ok(None) };
        let Err(failure) = self.environment.resolve(self.module, &path.segments, Namespace::Values) else {
            return Ok(None);
        };
        if !matches!(&*failure, Failure::Undefined(_, name) if name.ends_with("mem::take")) {
            return Ok(None);
        }
        let named = |names: [&str; 2]| ast::Path {
            segments: names.map(|name| ast::Ident { name: name.into(), span: path.span }).to_vec(),
            args: Vec::new(),
            span: path.span,
        };
        let default = ast::ExprKind::Call { callee: named(["Default", "default"]), args: Vec::new() };
        let args = [place.clone(), ast::Expr { kind: default, span }];
        self.call(&named(["mem", "replace"]), &args, want, span).map(Some)
    }

    /// What `or_default` and its kin give.
    pub(super) fn default_value(&mut self, ty: &Type, span: Span) -> Outcome<Expr> {
        let ty = self.types.known(ty);
        if self.types.is_unknown(&ty) {
            // The type is learned later, and the body is lowered again then.
            return Ok(self.node(ExprKind::Arbitrary, ty, span));
        }
        match self.default_of(&ty, span)? {
            Some(value) => Ok(value),
            None => self.lacks(span, format!("a default for {}", self.describe(&ty)), "give the value"),
        }
    }

    fn own_default(&self, ty: &Type, span: Span) -> Outcome<Option<Name>> {
        let found =
            self.context().method_of(Receiving::Known(ty), ast::Ident { name: "default".into(), span }, false)?;
        let is_inherent =
            found.is_some_and(|own| self.environment.declarer(own).is_none() && !own.module.starts_with("std/"));
        if is_inherent && self.in_rust() {
            return crate::check::failure::unsupported(span, "`Default` of a type that has a `default` of its own");
        }
        // The library's impls are there for bounds.
        let is_users =
            matches!(ty, Type::Param(_)) || matches!(ty, Type::Data(data, _) if *data != Name::prelude("Option"));
        Ok(found.filter(|own| is_users || own.module != "std/making"))
    }

    fn default_of(&mut self, ty: &Type, span: Span) -> Outcome<Option<Expr>> {
        if let Some(own) = self.own_default(ty, span)? {
            if own.module == "std/making" {
                let signature = self.signature(own, span)?;
                return self.complete_call(signature, vec![ty.clone()], Vec::new(), span).map(Some);
            }
            let path = ast::Ident { name: "default".into(), span }.into();
            return self
                .call_function(own, &path, &[], Some(ty), span)
                .and_then(|made| self.coerce(made, ty))
                .map(Some);
        }
        self.uses.may_allocate |= matches!(ty, Type::Str | Type::Seq(_) | Type::Map(..));
        let parts = match ty {
            Type::Bool => return Ok(Some(self.truth(false, span))),
            Type::Int(_) => return Ok(Some(self.number(0, ty, span))),
            Type::Float => return Ok(Some(self.float(0.0, span))),
            Type::Seq(_) => return Ok(Some(self.prim(Prim::Sequence, Vec::new(), ty.clone(), span))),
            Type::Map(..) => return Ok(Some(self.prim(Prim::EmptyMap, Vec::new(), ty.clone(), span))),
            _ if *ty == Type::Str || self.is_text(ty) => return self.string_literal(b"", Some(ty), span).map(Some),
            Type::Array(element, length) => {
                let Some(value) = self.default_of(element, span)? else { return Ok(None) };
                let operands = vec![value, self.number(*length, &Type::U64, span)];
                let made = self.call_prelude("repeated", vec![(**element).clone()], operands, span)?;
                return self.coerce(made, ty).map(Some);
            }
            Type::Data(name, _) if *name == Name::prelude("Option") => {
                return Ok(Some(self.node(ExprKind::Construct(super::nodes::NONE, Vec::new()), ty.clone(), span)));
            }
            Type::Data(name, _) if self.environment.data(*name).derived.default => {
                if !self.environment.data(*name).is_struct {
                    return self.lacks(span, "the derived `default` of an enum", "name the variant");
                }
                self.environment.fields(ty, 0)
            }
            Type::Tuple(parts) => parts.to_vec(),
            _ if ty.is_set() => self.environment.fields(ty, 0),
            _ => return Ok(None),
        };
        let fields: Outcome<Option<Vec<Expr>>> = parts.iter().map(|part| self.default_of(part, span)).collect();
        Ok(fields?.map(|fields| self.node(ExprKind::Construct(0, fields), ty.clone(), span)))
    }
}
