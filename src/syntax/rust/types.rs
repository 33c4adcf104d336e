//! Types, paths and generic parameters. Lifetimes are rustc's concern, and are left out.

use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, GenericArgument, PathArguments, Token, TypeParamBound};

use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{Generic, Path, Predicate, Type, TypeKind, merge_predicates};

impl Reader<'_> {
    pub(super) fn ty(&mut self, written: &syn::Type) -> Read<Type> {
        let kind = self.nested(written, |this| {
            Ok(match written {
                syn::Type::Path(own) => TypeKind::Named(this.qualified(own.qself.as_ref(), &own.path)?),
                syn::Type::Reference(own) => {
                    TypeKind::Ref { mutable: own.mutability.is_some(), inner: this.ty(&own.elem)?.into() }
                }
                syn::Type::Slice(own) => TypeKind::Slice(this.ty(&own.elem)?.into()),
                syn::Type::Tuple(own) => {
                    TypeKind::Tuple(own.elems.iter().map(|part| this.ty(part)).collect::<Read<_>>()?)
                }
                syn::Type::Paren(own) => this.ty(&own.elem)?.kind,
                syn::Type::Infer(_) => TypeKind::Infer,
                syn::Type::Array(own) => {
                    TypeKind::Array { element: this.ty(&own.elem)?.into(), length: this.boxed(&own.len)? }
                }
                syn::Type::FnSpec(own) => this.spec_fn(own)?,
                syn::Type::ImplTrait(own) => TypeKind::Impl(this.bounds(&own.bounds)?),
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
                PathArguments::Parenthesized(own) => {
                    let params = own.inputs.iter().map(|param| self.ty(param)).collect::<Read<_>>()?;
                    let result = match &own.output {
                        syn::ReturnType::Default => None,
                        syn::ReturnType::Type(_, _, _, result) => Some(self.ty(result)?.into()),
                    };
                    args.push(Type {
                        kind: TypeKind::Function { params, result, effects: Vec::new() },
                        span: self.span(own),
                    });
                }
            }
        }
        let is_plain = written.segments.iter().all(|segment| segment.arguments.is_none());
        let span = if is_plain { segments[0].span.to(segments[segments.len() - 1].span) } else { self.span(written) };
        Ok(Path { segments, args, span })
    }

    /// A path that may start with `<T as Trait>`, whose segments the parser puts first.
    pub(super) fn qualified(&mut self, qualifier: Option<&syn::QSelf>, written: &syn::Path) -> Read<Path> {
        let mut whole = self.path(written)?;
        let Some(syn::QSelf { lt_token, ty, position, gt_token, .. }) = qualifier else { return Ok(whole) };
        let (span, rest) = (self.span(lt_token).to(self.span(gt_token)), whole.segments.split_off(*position));
        let args = whole.args.split_off(whole.args.partition_point(|arg| arg.span.start < span.end));
        let end = args.last().map_or(whole.span, |last| whole.span.to(last.span));
        let of = whole
            .segments
            .first()
            .map(|first| first.span)
            .map(|first| Path { span: Span { start: first.start, end: span.end - 1, ..span }, ..whole });
        let mut path = Path::qualified(self.ty(ty)?, of, span);
        path.segments.extend(rest);
        path.args.extend(args);
        Ok(Path { span: span.to(end), ..path })
    }

    pub(super) fn type_arguments(&mut self, written: &syn::AngleBracketedGenericArguments) -> Read<Vec<Type>> {
        let each = written.args.iter().filter_map(|argument| match argument {
            GenericArgument::Lifetime(_) => None,
            GenericArgument::Type(ty) => Some(self.ty(ty)),
            GenericArgument::AssocType(own) => Some(self.ty(&own.ty).map(|ty| Type {
                kind: TypeKind::Binding { name: self.ident(&own.ident), ty: ty.into() },
                span: self.span(own),
            })),
            other => Some(self.unsupported(other, "a generic argument that is no type")),
        });
        each.collect()
    }

    /// Of a type, on which only the bounds of its own parameters bear.
    pub(super) fn generics(&mut self, written: &syn::Generics) -> Read<Vec<Generic>> {
        self.generics_and_predicates(written).map(|(generics, _)| generics)
    }

    /// With what their `where` clause says of other types.
    pub(super) fn generics_and_predicates(&mut self, written: &syn::Generics) -> Read<(Vec<Generic>, Vec<Predicate>)> {
        let (mut generics, mut predicates) = (Vec::new(), Vec::new());
        let is_self = |ty: &syn::Type| matches!(ty, syn::Type::Path(own) if own.path.is_ident("Self"));
        for param in &written.params {
            match param {
                syn::GenericParam::Lifetime(_) => {}
                syn::GenericParam::Type(own) if own.default.as_ref().is_none_or(is_self) => {
                    generics.push(Generic { name: self.ident(&own.ident), bounds: self.bounds(&own.bounds)? });
                }
                other => return self.unsupported(other, "a generic parameter that is a constant or has a default"),
            }
        }
        for predicate in written.where_clause.iter().flat_map(|clause| &clause.predicates) {
            let syn::WherePredicate::Type(own) = predicate else { continue };
            predicates.push(Predicate { ty: self.ty(&own.bounded_ty)?, bounds: self.bounds(&own.bounds)? });
        }
        let others = merge_predicates(&mut generics, predicates);
        Ok((generics, others))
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
