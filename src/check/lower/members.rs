//! Paths to the members of types and traits: `Type::name`, `Trait::name` and `<Type as Trait>::name`.

use super::Lowerer;
use crate::check::failure::{Outcome, counted, fail, unsupported};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::bounds::is_associated;
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::check::resolve::signature::{MAX_TYPE_PARAMS, Signature};
use crate::check::resolve::traits::is_given;
use crate::check::resolve::traits::{Named, Role};
use crate::check::resolve::types::map_arguments;
use crate::diagnostic::Code;
use crate::ir::{Effect, Expr, Name, Passing, Type};
use crate::syntax::ast;

/// What a written argument of a call is for.
pub(super) enum Generic {
    Type(usize),
    Effect(Effect),
}

/// The path to the type or the trait that a path's last segment is a member of, and that segment's own arguments.
fn split(path: &ast::Path) -> (ast::Path, Vec<ast::Type>) {
    let (own, args) = path.args.iter().cloned().partition(|arg| arg.span.start > path.last().span.start);
    (ast::Path { segments: path.segments[..path.segments.len() - 1].to_vec(), args, span: path.span }, own)
}

/// `<ty as of>::name::<args>`, where `path` stands.
fn qualified(path: &ast::Path, ty: ast::Type, of: Option<ast::Path>, args: Vec<ast::Type>) -> ast::Path {
    let mut made = ast::Path::qualified(ty, of, path.span);
    made.segments.push(path.last());
    made.args.extend(args);
    made
}

/// The methods that Rust's own traits give to a `Box` or a reference, and to a value, before a type's own are tried.
const GIVEN_TO_REFERENCES: [&str; 5] = ["as_ref", "as_mut", "borrow", "borrow_mut", "to_owned"];
const GIVEN_BY_VALUE: [&str; 5] = ["max", "min", "clamp", "into", "try_into"];

impl Lowerer<'_> {
    /// What `Type::name` or `Trait::name` means, with a path whose arguments are that function's.
    pub(super) fn qualified_method(&mut self, path: &ast::Path) -> Outcome<Option<(Name, ast::Path)>> {
        let (name, environment) = (path.last(), self.environment);
        if path.segments.len() < 2 || !self.context().has_member(name) && path.qualifier().is_none() {
            return Ok(None);
        }
        let (owner, own) = split(path);
        let mut written = ast::Type { kind: ast::TypeKind::Named(owner.clone()), span: owner.last().span };
        match owner.qualifier().filter(|_| owner.segments.len() == 1) {
            Some((ty, Some(of))) => match environment.bound_named(self.module, of, &mut self.uses.mentions)? {
                Named::Trait(of) => return self.member_of_trait(of, name).map(|method| Some((method, path.clone()))),
                Named::Marker(_) | Named::Trivial => written = ty.clone(),
            },
            Some((ty, None)) => written = ty.clone(),
            None if self.names_a_type_parameter(&owner) => {}
            None => {
                if let Some(Meaning::Item(of, Definition::Trait)) =
                    environment.resolve(self.module, &owner.segments, Namespace::Types)?
                {
                    let method = self.member_of_trait(of, name)?;
                    let is_plain = owner.args.is_empty() || environment.declared_trait(of).inputs == 1;
                    let any = ast::Type { kind: ast::TypeKind::Infer, span: owner.last().span };
                    return Ok(Some((
                        method,
                        if is_plain { path.clone() } else { qualified(path, any, Some(owner), own) },
                    )));
                }
            }
        }
        let ty = match self.without_arguments(&written) {
            Some(ty) => ty,
            None if path.qualifier().is_some() || owner.segments.len() > 1 && self.names_a_type_parameter(&owner) => {
                self.read_type(&written)?
            }
            None if let Ok(ty) = self.read_type(&written) => ty,
            None => return Ok(None),
        };
        let is_built_in = match ty {
            Type::Data(data, _) => {
                data.is_mark() && name.name == "new" || environment.variant(self.module, data, name).is_ok()
            }
            _ => super::construct::ASSOCIATED.contains(
                &format!("{}::{}", crate::check::resolve::built_in::own_name(&owner.last().name), name.name).as_str(),
            ),
        };
        let Some(function) = self.method_named((self.receiving(&ty), None), name, is_built_in)? else {
            return match path.qualifier() {
                Some(_) => {
                    environment.lacks(self.module, name.span, &format!("`{}` on {}", name.name, self.describe(&ty)))
                }
                None => Ok(None),
            };
        };
        let is_by_type = environment.declarer(function).is_some()
            || path.qualifier().is_some()
            || self.in_rust() && !function.module.starts_with("std/");
        Ok(Some((function, if is_by_type { qualified(path, written, None, own) } else { path.clone() })))
    }

    /// The path for `receiver.method`, with the type arguments that are written after it.
    pub(super) fn method_path(&mut self, method: ast::Ident) -> ast::Path {
        match self.method_arguments.pop_if(|(at, _)| *at == method.span) {
            Some((span, args)) => qualified(&method.into(), ast::Type { kind: ast::TypeKind::Infer, span }, None, args),
            None => method.into(),
        }
    }

    fn names_a_type_parameter(&self, path: &ast::Path) -> bool {
        let first = path.segments[0].name;
        first == "Self"
            || path.qualifier().is_some()
            || self.owner.parameter(self.environment, &self.type_params, first).is_some()
    }

    fn member_of_trait(&self, of: Name, name: ast::Ident) -> Outcome<Name> {
        let methods: Vec<_> = self.environment.methods_named(of.module, name.name).collect();
        let lineage = self.environment.lineage(of);
        match lineage.iter().find_map(|of| methods.iter().find(|(_, declarer)| declarer == of)) {
            Some((method, _)) => Ok(*method),
            None if self.in_rust() => unsupported(name.span, format!("`{of}::{}`", name.name)),
            None => fail(Code::Name, name.span, format!("`{of}` has no member `{}`", name.name)),
        }
    }

    /// Some instance of a generic type that is named without arguments, as in `Vec::with_capacity`.
    fn without_arguments(&mut self, written: &ast::Type) -> Option<Type> {
        let ast::TypeKind::Named(path) = &written.kind else { return None };
        if !path.args.is_empty() || self.names_a_type_parameter(path) {
            return None;
        }
        if let Ok(Some(Meaning::Item(data, Definition::Data { arity }))) =
            self.environment.resolve(self.module, &path.segments, Namespace::Types)
        {
            return Some(Type::Data(data, vec![Type::unit(); arity].into()));
        }
        let unit = ast::Type { kind: ast::TypeKind::Tuple(Vec::new()), span: path.span };
        (1..=2).find_map(|arity| {
            let path = ast::Path { args: vec![unit.clone(); arity], ..path.clone() };
            self.read_type(&ast::Type { kind: ast::TypeKind::Named(path), span: written.span }).ok()
        })
    }

    /// The parameters that a path's own arguments are for: the function's, those of its `impl`, or both.
    pub(super) fn parameters_given(&self, signature: &Signature, path: &ast::Path) -> Outcome<Vec<Generic>> {
        let (outer, given) = (&signature.owner.type_params, path.own_args().len());
        let of_impl = (0..outer.len()).filter(|slot| !is_associated(&outer[*slot])).map(Generic::Type);
        let mut slots = outer.len()..;
        let own = signature.generics.iter().filter_map(|effect| match effect {
            Some(effect) => Some(Generic::Effect(*effect)),
            None => slots.next().filter(|slot| !signature.type_params[*slot].starts_with("impl ")).map(Generic::Type),
        });
        let (mut of_impl, own): (Vec<Generic>, Vec<Generic>) = (of_impl.collect(), own.collect());
        let is_own =
            path.qualifier().is_some() || self.environment.declarer(signature.name).is_some() || self.in_rust();
        match given {
            0 => Ok(Vec::new()),
            _ if given == own.len() && (is_own || given != of_impl.len()) => Ok(own),
            _ if path.qualifier().is_none() && (given == of_impl.len() || given == of_impl.len() + own.len()) => {
                of_impl.extend(own);
                Ok(of_impl)
            }
            _ => {
                let takes = own.len() + if path.qualifier().is_some() { 0 } else { of_impl.len() };
                let takes = counted(takes, "type argument");
                fail(Code::Type, path.span, format!("`{}` takes {takes}, but has {given}", path.last().name))
            }
        }
    }

    /// Adds what `<Type as Trait>` says of a trait's method. For any other function, gives the type that `Self` is.
    pub(super) fn qualifier_arguments(
        &mut self,
        signature: &Signature,
        path: &ast::Path,
        given: &mut [Option<Type>],
    ) -> Outcome<Option<Type>> {
        let Some((written, of)) = path.qualifier() else { return Ok(None) };
        let own = match self.without_arguments(written) {
            Some(ty) => {
                let slots = (1..=ty.arguments().len()).map(|slot| self.unknown(path.span, MAX_TYPE_PARAMS + slot));
                let mut unknowns = slots.collect::<Outcome<Vec<Type>>>()?.into_iter();
                map_arguments(&ty, |part| unknowns.next().unwrap_or_else(|| part.clone()))
            }
            None => self.read_type(written)?,
        };
        let Some(declarer) = self.environment.declarer(signature.name) else { return Ok(Some(own)) };
        given[0] = Some(own);
        let is_declarer = |of: &&ast::Path| matches!(self.environment.bound_named(self.module, of, &mut Vec::new()), Ok(Named::Trait(of)) if of == declarer);
        let args = of.filter(is_declarer).map_or(&[][..], |of| &of.args);
        let takes = self.environment.declared_trait(declarer).inputs - 1;
        if args.len() > takes {
            return fail(Code::Type, path.span, format!("`{declarer}` takes {}", counted(takes, "type argument")));
        }
        for (slot, written) in given[1..].iter_mut().zip(args) {
            *slot = Some(self.read_type(written)?);
        }
        Ok(None)
    }

    /// In the text that an `impl` takes from its trait, a method of `Self` is the trait's, whatever else the type has.
    pub(super) fn inherited_method(&self, receiver: Receiving, name: ast::Ident) -> Option<Name> {
        let (Receiving::Known(ty), Role::Inherits(_), true) = (receiver, self.owner.role, self.in_rust()) else {
            return None;
        };
        let has =
            |of: Name| self.owner.implied.iter().any(|bound| bound.of_trait() == Some(of) && bound.subject() == ty);
        self.environment.methods_named(self.module, name.name).find(|(_, of)| has(*of)).map(|(method, _)| method)
    }

    /// Rust chooses between a trait's method and a type's own by how each takes `self`, which forge does not follow.
    pub(super) fn refuse_rival_methods(
        &self,
        receiver: Receiving,
        found: Option<Name>,
        name: ast::Ident,
        is_built_in: bool,
    ) -> Outcome<()> {
        let (Receiving::Known(ty), Some(found), true) = (receiver, found, self.in_rust()) else { return Ok(()) };
        let environment = self.environment;
        let passing = |method| environment.get_signature(method).and_then(|it| it.params.first()).map(|it| it.passing);
        let has_rival = match environment.declarer(found) {
            _ if found.module.starts_with("std/") || matches!(ty, Type::Param(_)) => false,
            Some(_) if matches!(ty, Type::Data(data, _) if !data.module.starts_with("std/")) => false,
            // Rust's own types have more methods than the library here.
            Some(_) => {
                self.in_code() && !matches!(ty, Type::Tuple(_))
                    || is_built_in
                    || self.library_method(ty, name, false).is_some()
            }
            None if self.in_code() && GIVEN_TO_REFERENCES.contains(&name.name.as_str()) => true,
            None if GIVEN_BY_VALUE.contains(&name.name.as_str())
                && passing(found).is_some_and(|it| it != Passing::Value) =>
            {
                self.in_code()
            }
            None => environment.methods_named(self.module, name.name).any(|(method, of)| {
                let rank = |passing| {
                    [Some(Passing::Value), Some(Passing::Ref)].iter().position(|it| *it == passing).unwrap_or(2)
                };
                // An impl for all types is also one for a `Box` or a reference, and a module's method may be private.
                let is_for_all =
                    environment.impls_of(self.name.module, of).any(|each| matches!(each.target, Type::Param(_)));
                let may_be_private = found.item.matches("::").count() > 1 && !is_given(of.module);
                (rank(passing(method)) < rank(passing(found)) || is_for_all && !is_given(of.module) || may_be_private)
                    && !self.context().candidates(of, std::slice::from_ref(ty)).is_empty()
            }),
        };
        if has_rival {
            unsupported(name.span, format!("the choice between two methods called `{}`", name.name))
        } else {
            Ok(())
        }
    }

    fn constant_named(&mut self, path: &ast::Path) -> Outcome<Option<(Name, ast::Path)>> {
        let (environment, last) = (self.environment, path.last().name);
        let is_named = path.segments.len() > 1
            && environment.seen(self.name.module).any(|seen| seen.traits.constants.contains(&last));
        if is_named { self.qualified_method(path) } else { Ok(None) }
    }

    /// What `Type::NAME` means, if a plain `impl` has that constant.
    pub(super) fn member_constant(&mut self, path: &ast::Path) -> Outcome<Option<Meaning>> {
        let (Some((name, _)), environment) = (self.constant_named(path)?, self.environment) else { return Ok(None) };
        environment.require(name, path.span)?;
        environment.require_visible(self.module, name, path.span)?;
        Ok(environment.get_signature(name).is_none().then_some(Meaning::Item(name, Definition::Constant)))
    }

    /// The value of a trait's constant, which is a method without parameters.
    pub(super) fn trait_constant(&mut self, path: &ast::Path, want: Option<&Type>) -> Outcome<Option<Expr>> {
        let environment = self.environment;
        match self.constant_named(path)? {
            Some((name, own)) if environment.get_signature(name).is_some_and(|signature| signature.is_constant) => {
                self.call_function(name, &own, &[], want, path.span).map(Some)
            }
            _ => Ok(None),
        }
    }
}
