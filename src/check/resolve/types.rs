//! Types as they are written: from the syntax to the IR, and back to text for messages.

use std::sync::Arc;

use ustr::Ustr;

use super::built_in::{TYPES, integer_as_written};
use super::environment::Environment;
use super::names::{Definition, Meaning, Namespace};
use super::traits::Owner;
use crate::check::failure::{Outcome, advise, counted, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Name, Spelling, Type};
use crate::syntax::ast;

/// Reads the types of one item.
pub struct TypeReader<'a> {
    pub environment: &'a Environment,
    pub module: Ustr,
    pub type_params: &'a [Ustr],
    /// What `Self` and the associated types mean.
    pub owner: &'a Owner,
    pub mentions: &'a mut Vec<(Name, Span)>,
    /// Gives a type for `_`, where one can be inferred.
    pub infer: Option<&'a mut dyn FnMut(Span) -> Outcome<Type>>,
}

/// An alias is read again at each use, and may name others twice or name itself.
const MAX_ALIAS_USES: u32 = 200;

impl TypeReader<'_> {
    pub fn read(&mut self, ty: &ast::Type) -> Outcome<Type> {
        self.within(ty, &mut 0)
    }

    /// `aliases` counts those that have been read for the whole type.
    fn within(&mut self, ty: &ast::Type, aliases: &mut u32) -> Outcome<Type> {
        match &ty.kind {
            ast::TypeKind::Named(path) => self.named(path, aliases),
            ast::TypeKind::Where { base, .. } => self.within(base, aliases),
            ast::TypeKind::Function { .. } => advise(
                Code::Type,
                ty.span,
                "only a parameter can be a function",
                "hold an enum that says which function to call",
            ),
            ast::TypeKind::Ref { mutable: false, inner } => self.within(inner, aliases),
            ast::TypeKind::Ref { mutable: true, .. } if self.environment.is_rust(self.module) => {
                crate::check::failure::unsupported(ty.span, "a `&mut` that is stored or returned")
            }
            ast::TypeKind::Ref { mutable: true, .. } => advise(
                Code::Ownership,
                ty.span,
                "only a parameter can be `&mut`",
                "hold the value itself, or an index into it",
            ),
            ast::TypeKind::Slice(element) => Ok(Type::Seq(self.within(element, aliases)?.into())),
            ast::TypeKind::Array { element, length } => {
                let element = self.within(element, aliases)?;
                Ok(Type::Array(
                    element.into(),
                    super::lengths::length(self.environment, self.module, length, self.mentions)?,
                ))
            }
            ast::TypeKind::Tuple(parts) => Ok(Type::Tuple(self.each(parts, aliases)?)),
            ast::TypeKind::Impl(_) if self.environment.is_rust(self.module) => {
                crate::check::failure::unsupported(ty.span, "`impl Trait` other than as a parameter's type")
            }
            ast::TypeKind::Impl(_) => {
                advise(Code::Type, ty.span, "only a parameter's type can be `impl Trait`", "name the type")
            }
            ast::TypeKind::Binding { .. } | ast::TypeKind::As { .. } => {
                fail(Code::Type, ty.span, "only a bound can say what an associated type is")
            }
            ast::TypeKind::Infer => match &mut self.infer {
                Some(infer) => infer(ty.span),
                None => fail(Code::Type, ty.span, "this type must be written out"),
            },
        }
    }

    fn each(&mut self, types: &[ast::Type], aliases: &mut u32) -> Outcome<Arc<[Type]>> {
        types.iter().map(|ty| self.within(ty, aliases)).collect()
    }

    fn alias(&mut self, name: Name, args: &[Type], span: Span, aliases: &mut u32) -> Outcome<Type> {
        *aliases += 1;
        if *aliases > MAX_ALIAS_USES {
            return advise(
                Code::Type,
                span,
                format!("`{name}` is defined in terms of itself, or is too large"),
                "a recursive type is an `enum` or a `struct`",
            );
        }
        let (environment, mentions) = (self.environment, &mut *self.mentions);
        let alias = environment.alias(name);
        let type_params = &super::signature::type_params(&alias.generics)?;
        let mut reader = TypeReader {
            environment,
            module: name.module,
            type_params,
            owner: &Owner::default(),
            mentions,
            infer: None,
        };
        let ty = reader.within(&alias.ty, aliases)?.substitute(args);
        if is_small(&ty) { Ok(ty) } else { fail(Code::Limit, span, format!("`{name}` is too large a type")) }
    }

    pub fn parameter(&self, name: Ustr) -> Option<Type> {
        self.owner.parameter(self.environment, self.type_params, name)
    }

    fn named(&mut self, path: &ast::Path, aliases: &mut u32) -> Outcome<Type> {
        if let Some(ty) = path.as_ident().and_then(|only| self.parameter(only.name)) {
            return Ok(ty);
        }
        if let Some(ty) = self.projection(path)? {
            return Ok(ty);
        }
        let path = &*self.environment.plain_path(self.module, path, true)?;
        let first = path.segments[0];
        if first.name == "Established"
            && self.environment.resolve(self.module, &path.segments, Namespace::Types)?.is_none()
        {
            let token = self.environment.token(self.module, path)?;
            self.mentions.push((token, path.span));
            return Ok(Type::Data(token, [].into()));
        }
        let args = self.each(&path.args, aliases)?;
        let takes = |arity: usize| match args.len() {
            given if given == arity => Ok(()),
            given => {
                let takes = counted(arity, "type argument");
                fail(Code::Type, path.span, format!("`{}` takes {takes}, but has {given}", path.last().name))
            }
        };
        match self.environment.resolve(self.module, &path.segments, Namespace::Types)? {
            Some(Meaning::Item(name, Definition::Data { arity })) => {
                self.mentions.push((name, path.span));
                if name.is_spec_fn() && !matches!(args.first(), Some(Type::Tuple(_))) {
                    return advise(
                        Code::Type,
                        path.span,
                        "a `spec_fn` needs its parameters",
                        "write `spec_fn(A) -> B`",
                    );
                }
                return takes(arity).map(|()| Type::Data(name, args));
            }
            Some(Meaning::Item(token, Definition::Prop)) => {
                let message = format!("`{}` is a prop, not a type", path.last().name);
                return advise(Code::Type, path.span, message, format!("its token's type is `{token}`"));
            }
            Some(Meaning::Item(name, Definition::Alias)) => {
                self.mentions.push((name, path.span));
                takes(self.environment.alias(name).generics.len())?;
                return self.alias(name, &args, path.span, aliases);
            }
            None if path.segments.len() == 1 => {}
            _ => return fail(Code::Type, path.span, format!("`{}` is not a type", path.last().name)),
        }
        let instead = |help: &str| advise(Code::Type, path.span, format!("the language has no `{}`", first.name), help);
        match (super::built_in::own_name(first.name.as_str()), &self.owner.own) {
            (name, _) if let Some(int) = integer_as_written(name, self.environment.is_rust(self.module)) => {
                takes(0).map(|()| Type::Int(int))
            }
            ("bool", _) => takes(0).map(|()| Type::Bool),
            ("String" | "str", _) if self.environment.is_rust(self.module) => {
                self.mentions.push((Name::text(), path.span));
                takes(0).map(|()| Type::Data(Name::text(), args))
            }
            ("String" | "Str" | "str", _) => takes(0).map(|()| Type::Str),
            ("Vec" | "Seq", _) => takes(1).map(|()| Type::Seq(args[0].clone().into())),
            ("Box", _) => takes(1).map(|()| args[0].clone()),
            ("Map", _) => takes(2).map(|()| Type::Map(args[0].clone().into(), args[1].clone().into())),
            ("Self", Some(own)) => takes(0).map(|()| own.clone()),
            ("f64", _) => takes(0).map(|()| Type::Float),
            ("f32", _) if self.environment.is_rust(self.module) => {
                crate::check::failure::unsupported(path.span, "`f32`")
            }
            ("f32", _) => instead("use `f64`"),
            ("int", _) => takes(0).map(|()| Type::Exact),
            ("nat", _) => takes(0).map(|()| Type::Natural),

            _ => Err(self.environment.undefined(self.module, first, "type", TYPES)),
        }
    }
}

/// A type as the user would write it. `type_params` names the parameters of the item that it is in.
pub fn type_name(ty: &Type, type_params: &[Ustr], spelling: Spelling) -> String {
    let name = |ty: &Type| type_name(ty, type_params, spelling);
    let names = |types: &[Type]| types.iter().map(name).collect::<Vec<_>>().join(", ");
    match (ty, spelling) {
        (Type::Bool, _) => "bool".into(),
        (Type::Int(int), _) => int.to_string(),
        (Type::Float, _) => "f64".into(),
        (Type::Exact, _) => "int".into(),
        (Type::Natural, _) => "nat".into(),
        (Type::Seq(element), Spelling::Thermite | Spelling::Rust) => format!("Vec<{}>", name(element)),
        (Type::Seq(element), Spelling::Mumei) => format!("[{}]", name(element)),
        (Type::Str, Spelling::Thermite | Spelling::Rust) => "String".into(),
        (Type::Str, Spelling::Mumei) => "Str".into(),
        (Type::Array(element, length), _) => format!("[{}; {length}]", name(element)),
        (Type::Map(key, value), _) => format!("Map<{}, {}>", name(key), name(value)),
        (Type::Tuple(parts), _) => format!("({}{})", names(parts), if parts.len() == 1 { "," } else { "" }),
        _ if let Some((params, result)) = ty.as_spec_fn() => {
            format!(
                "spec_fn({}) -> {}",
                params.arguments().into_iter().map(name).collect::<Vec<_>>().join(", "),
                name(result)
            )
        }
        (Type::Data(data, args), _) if args.is_empty() || data.is_function_value() => data.to_string(),
        (Type::Data(data, args), _) => format!("{data}<{}>", names(args)),
        (Type::Param(position), _) => type_params.get(usize::from(*position)).map_or("_", Ustr::as_str).into(),
    }
}

/// Rebuilds a type with `change` applied to each type written directly inside it.
pub fn map_arguments(ty: &Type, mut change: impl FnMut(&Type) -> Type) -> Type {
    match ty {
        Type::Bool | Type::Int(_) | Type::Exact | Type::Natural | Type::Float | Type::Str | Type::Param(_) => {
            ty.clone()
        }
        Type::Seq(element) => Type::Seq(change(element).into()),
        Type::Array(element, length) => Type::Array(change(element).into(), *length),
        Type::Map(key, value) => Type::Map(change(key).into(), change(value).into()),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(change).collect()),
        Type::Data(name, args) => Type::Data(*name, args.iter().map(change).collect()),
    }
}

/// Whether `ty`, or a type written inside it, passes `test`.
pub fn is_written_with(ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
    test(ty) || ty.arguments().into_iter().any(|inner| is_written_with(inner, test))
}

pub fn is_generic(ty: &Type) -> bool {
    is_written_with(ty, &|part| matches!(part, Type::Param(_)))
}

/// Whether repeating an instantiation with these arguments gives only finitely many types.
pub fn are_regular(args: &[Type]) -> bool {
    args.iter().all(|arg| matches!(arg, Type::Param(_)) || !is_generic(arg))
}

impl Environment {
    /// The first data type that a value of `ty` can hold, at any depth, and that passes `test`.
    pub fn find_data(&self, ty: &Type, test: impl Fn(Name) -> bool) -> Option<Name> {
        crate::validate::find_data(self, ty, |data| test(data.name))
    }

    pub fn field_types(&self, name: Name) -> impl Iterator<Item = &Type> {
        let variants = self.get_data(name).into_iter().flat_map(|data| &data.variants);
        variants.flat_map(|variant| &variant.fields).map(|field| &field.ty)
    }

    pub fn holds_recursive_data(&self, ty: &Type) -> bool {
        let is_recursive =
            |name| self.field_types(name).any(|field| self.find_data(field, |held| held == name).is_some());
        self.find_data(ty, is_recursive).is_some()
    }

    /// The types of the fields of a tuple, or of one variant of a data type.
    pub fn fields(&self, ty: &Type, variant: u32) -> Vec<Type> {
        match ty {
            Type::Tuple(parts) => parts.to_vec(),
            Type::Data(name, args) => self.data(*name).variants[variant as usize]
                .fields
                .iter()
                .map(|field| field.ty.substitute(args))
                .collect(),
            _ => Vec::new(),
        }
    }
}

pub const MAX_TYPE_PARTS: usize = 1_000;

/// Tuples of tuples double in size with each `let`.
pub fn is_small(ty: &Type) -> bool {
    let mut pending = vec![ty];
    let mut parts = std::iter::from_fn(|| pending.pop().inspect(|part| pending.extend(part.arguments())));
    parts.nth(MAX_TYPE_PARTS).is_none()
}
