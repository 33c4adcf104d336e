//! Types, paths and generic parameters. Lifetimes are rustc's concern, and are left out.

use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, GenericArgument, PathArguments, Token, TypeParamBound};

use super::{Read, Reader};
use crate::syntax::ast::{Generic, Path, Type, TypeKind};

impl Reader<'_> {
    pub(super) fn ty(&mut self, written: &syn::Type) -> Read<Type> {
        let kind = self.nested(written, |this| {
            Ok(match written {
                syn::Type::Path(own) if own.qself.is_none() => TypeKind::Named(this.path(&own.path)?),
                syn::Type::Reference(own) => {
                    TypeKind::Ref { mutable: own.mutability.is_some(), inner: this.ty(&own.elem)?.into() }
                }
                syn::Type::Slice(own) => TypeKind::Slice(this.ty(&own.elem)?.into()),
                syn::Type::Tuple(own) => {
                    TypeKind::Tuple(own.elems.iter().map(|part| this.ty(part)).collect::<Read<_>>()?)
                }
                syn::Type::Paren(own) => this.ty(&own.elem)?.kind,
                syn::Type::Infer(_) => TypeKind::Infer,
                syn::Type::Array(_) => return this.unsupported(written, "an array type"),
                syn::Type::FnSpec(_) => return this.unsupported(written, "`spec_fn`"),
                syn::Type::ImplTrait(_) => return this.unsupported(written, "`impl` as a type"),
                syn::Type::Path(_) => return this.unsupported(written, "a qualified path"),
                syn::Type::TraitObject(_) => return this.unsupported(written, "`dyn`"),
                syn::Type::Ptr(_) => return this.unsupported(written, "a raw pointer"),
                syn::Type::Never(_) => return this.unsupported(written, "the type `!`"),
                syn::Type::BareFn(_) => return this.unsupported(written, "a function pointer"),
                _ => return this.unsupported(written, "this kind of type"),
            })
        })?;
        Ok(Type { kind, span: self.span(written) })
    }

    pub(super) fn path(&mut self, written: &syn::Path) -> Read<Path> {
        let (mut segments, mut args) = (Vec::new(), Vec::new());
        for segment in &written.segments {
            segments.push(self.ident(&segment.ident));
            match &segment.arguments {
                PathArguments::None => {}
                PathArguments::AngleBracketed(own) => args.extend(self.type_arguments(own)?),
                PathArguments::Parenthesized(own) => return self.unsupported(own, "an `Fn` bound"),
            }
        }
        let is_plain = written.segments.iter().all(|segment| segment.arguments.is_none());
        let span = if is_plain { segments[0].span.to(segments[segments.len() - 1].span) } else { self.span(written) };
        Ok(Path { segments, args, span })
    }

    pub(super) fn type_arguments(&mut self, written: &syn::AngleBracketedGenericArguments) -> Read<Vec<Type>> {
        let each = written.args.iter().filter_map(|argument| match argument {
            GenericArgument::Lifetime(_) => None,
            GenericArgument::Type(ty) => Some(self.ty(ty)),
            other => Some(self.unsupported(other, "a generic argument that is no type")),
        });
        each.collect()
    }

    /// With the bounds of their `where` clause.
    pub(super) fn generics(&mut self, written: &syn::Generics) -> Read<Vec<Generic>> {
        let mut generics = Vec::new();
        for param in &written.params {
            match param {
                syn::GenericParam::Lifetime(_) => {}
                syn::GenericParam::Type(own) if own.default.is_none() => {
                    generics.push(Generic { name: self.ident(&own.ident), bounds: self.bounds(&own.bounds)? });
                }
                other => return self.unsupported(other, "a generic parameter that is a constant or has a default"),
            }
        }
        for predicate in written.where_clause.iter().flat_map(|clause| &clause.predicates) {
            let syn::WherePredicate::Type(own) = predicate else { continue };
            let (bounds, subject) = (self.bounds(&own.bounds)?, self.ty(&own.bounded_ty)?);
            let name = if let TypeKind::Named(path) = &subject.kind { path.as_ident() } else { None };
            match generics.iter_mut().find(|generic| name.is_some_and(|name| name.name == generic.name.name)) {
                Some(generic) => generic.bounds.extend(bounds),
                None if bounds.is_empty() => {}
                None => return self.unsupported(own, "a bound on what is not the item's own parameter"),
            }
        }
        Ok(generics)
    }

    pub(super) fn bounds(&mut self, written: &Punctuated<TypeParamBound, Token![+]>) -> Read<Vec<Path>> {
        let says_nothing = |path: &syn::Path| ["Sized", "Send", "Sync"].iter().any(|name| path.is_ident(name));
        let each = written.iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(own) => (!says_nothing(&own.path)).then(|| self.path(&own.path)),
            TypeParamBound::Lifetime(_) => None,
            other => Some(self.unsupported(other, "this kind of bound")),
        });
        each.collect()
    }
}
