//! `prop`s. Each is a sealed struct named `Established<P>`: one that holds its subject and has the claim as its
//! invariant, or an empty one that only its door makes.

use std::sync::Arc;

use ustr::Ustr;

use super::environment::{Definition, Environment, Meaning, Namespace};
use super::failure::{Failure, Outcome, advise, fail};
use super::items::{Checker, Entry};
use super::types::{TypeReader, is_written_with};
use super::{lower, signature};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Body, DataType, ExprKind, Field, Function, Name, Origin, Type, Variant, VariantShape};
use crate::syntax::ast;

/// The name of a prop's item, and of its type.
pub fn token_name(prop: &str) -> Ustr {
    format!("Established<{prop}>").into()
}

/// The prop that a type is the token of.
pub fn prop_of(ty: Name) -> Option<&'static str> {
    ty.item.as_str().strip_prefix("Established<")?.strip_suffix('>')
}

/// The one function that may make a token.
#[derive(Clone, Copy, Debug)]
pub struct Door {
    pub name: Name,
    pub name_span: Span,
}

impl Environment {
    /// The token of the one prop among the type arguments of `path`.
    pub fn token(&self, module: Ustr, path: &ast::Path) -> Outcome<Name> {
        let shape = || {
            advise(
                Code::Type,
                path.span,
                "this needs the name of one `prop`",
                "write `Established<P>` or `establish::<P>(value)`",
            )
        };
        let [ast::Type { kind: ast::TypeKind::Named(prop), .. }] = &path.args[..] else { return shape() };
        match self.resolve(module, &prop.segments, Namespace::Types)? {
            Some(Meaning::Item(name, Definition::Prop)) if prop.args.is_empty() => Ok(name),
            Some(_) => shape(),
            None => Err(self.undefined(module, prop.segments[0], "prop", &[])),
        }
    }
}

impl Checker<'_> {
    /// The `fn` or `atom` that a path names, at the top of a file or in an `impl`.
    pub(super) fn function_named(&self, module: Ustr, path: &ast::Path) -> Outcome<Name> {
        let (environment, owner) = (&self.environment, &path.segments[..path.segments.len() - 1]);
        if !owner.is_empty()
            && let Some(Meaning::Item(ty, Definition::Data { .. })) =
                environment.resolve(module, owner, Namespace::Types)?
        {
            let item = format!("{ty}::{}", path.last().name).into();
            let mut places = [module, ty.module].into_iter().map(|module| Name { module, item });
            if let Some(member) = places.find(|name| self.positions.contains_key(name)) {
                return Ok(member);
            }
        }
        match environment.resolve(module, &path.segments, Namespace::Values)? {
            Some(Meaning::Item(name, Definition::Function)) => Ok(name),
            Some(_) => fail(Code::Type, path.span, format!("`{}` is not a function", path.last().name)),
            None => Err(environment.undefined(module, path.segments[0], "function", &[])),
        }
    }

    pub(super) fn declare_prop(&mut self, entry: usize) -> Outcome<()> {
        let (item, name) = (self.entries[entry].item, self.entries[entry].declared.name);
        let ast::ItemKind::Prop(prop) = &item.kind else { return Ok(()) };
        signature::require_attributes(&item.attributes, &[], "a prop")?;
        let fields = match &prop.basis {
            ast::PropBasis::Claim { ty, .. } => {
                let (environment, mentions) = (&self.environment, &mut self.entries[entry].interface.mentions);
                let mut reader =
                    TypeReader { environment, module: name.module, type_params: &[], own: None, mentions, infer: None };
                vec![Field { name: "value".into(), ty: reader.read(ty)?, boxed: false }]
            }
            ast::PropBasis::Door(path) => {
                let door = self.function_named(name.module, path)?;
                let name_span = self.entries[self.positions[&door]].declared.name_span;
                self.environment.doors.insert(name, Door { name: door, name_span });
                self.environment.ownership.unique.insert(name);
                Vec::new()
            }
        };
        // So that its literal is the call that makes it.
        let variant =
            Variant { name: format!("establish::<{}>", prop.name.name).into(), shape: VariantShape::Tuple, fields };
        let data = DataType {
            name,
            type_params: Vec::new(),
            is_struct: true,
            sealed: true,
            unique: matches!(prop.basis, ast::PropBasis::Door(_)),
            variants: vec![variant],
            invariants: Vec::new(),
        };
        self.environment.data.insert(name, Arc::new(data));
        Ok(())
    }

    pub(super) fn lower_prop(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, interface, .. } = &mut self.entries[entry];
        let ast::ItemKind::Prop(ast::Prop { basis: ast::PropBasis::Claim { subject, ty, claim }, .. }) = &item.kind
        else {
            return Ok(());
        };
        let held = self.environment.data[&declared.name].variants[0].fields[0].ty.clone();
        let (invariants, uses) =
            lower::claims_about(&self.environment, declared.name, (subject.name, &held, ty), &[claim])?;
        interface.merge(uses);
        Arc::make_mut(self.environment.data.get_mut(&declared.name).expect("it was just read")).invariants = invariants;
        Ok(())
    }

    /// A boundary could otherwise hand out any token on its word alone.
    pub(super) fn refuse_forged_tokens(&mut self, entry: usize) -> Outcome<()> {
        let Entry { function: Some(function), declared, .. } = &self.entries[entry] else { return Ok(()) };
        if !matches!(function.body, Body::Boundary { .. }) {
            return Ok(());
        }
        let environment = &self.environment;
        let holds = |ty: &Type, token: Name| environment.find_data(ty, |held| held == token).is_some();
        let is_forged = |token: Name| {
            prop_of(token).is_some()
                && environment.doors.get(&token).is_none_or(|door| door.name != function.name)
                && !function.params.iter().any(|param| holds(&function.local(param.local).ty, token))
        };
        match function.outputs().find_map(|output| environment.find_data(&function.local(output).ty, is_forged)) {
            Some(token) => {
                let help =
                    "return the plain value, and test it and `establish` it in code; or make this the prop's door";
                advise(Code::Type, declared.name_span, format!("a boundary cannot make an `{token}`"), help)
            }
            None => Ok(()),
        }
    }

    /// So could a boundary that gives a `T` without taking one, and whatever hands its own `T` on to it.
    pub(super) fn refuse_conjured_tokens(&mut self) {
        let conjuring = self.spread(
            |entry| entry.origin == Origin::User && entry.function.as_deref().is_some_and(conjures),
            |entry| entry.body.generic_calls.clone(),
        );
        for position in (0..self.entries.len()).filter(|_| !conjuring.is_empty()) {
            let entry = &self.entries[position];
            let forgery = entry.function.iter().chain(&entry.body.generated).find_map(|function| {
                let calls = function.code()?.descendants().filter_map(|node| match &node.kind {
                    ExprKind::Call(call) => Some((call.callee, &call.type_args, node.site)),
                    _ => None,
                });
                let handed = function.ties.reliances.iter().map(|each| (each.name, &each.type_args, each.site));
                calls.chain(handed).find_map(|(callee, type_args, site)| {
                    let mut types = type_args.iter().filter(|_| conjuring.contains(&callee));
                    let token = types.find_map(|ty| self.environment.find_data(ty, |held| prop_of(held).is_some()))?;
                    let message = format!("through `{callee}`, a boundary could make an `{token}`");
                    let error = Diagnostic::error(Code::Type, function.span(site), message);
                    Some(error.with_help("take the plain value from it, and test it and `establish` it in code"))
                })
            });
            if let Some(error) = forgery {
                self.break_body(position, Failure::Error(error));
            }
        }
    }
}

fn conjures(function: &Function) -> bool {
    let has = |local, at| is_written_with(&function.local(local).ty, &|part| *part == Type::Param(at));
    let is_new = |at| has(function.result, at) && !function.params.iter().any(|param| has(param.local, at));
    matches!(function.body, Body::Boundary { .. }) && (0..function.type_params.len() as u16).any(is_new)
}
