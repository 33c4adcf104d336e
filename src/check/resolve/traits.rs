//! What is known of each module's traits and impls, and the bounds that name them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::environment::{Environment, Table};
use super::names::{Definition, Meaning, Namespace};
use crate::check::failure::{Outcome, fail, unsupported};
use crate::diagnostic::{Code, Span};
use crate::ir::{Bound, Impl, Marker, MarkerBound, Name, Trait, Type};
use crate::syntax::ast;

/// The part of the prelude that is loaded only for a module that names one of its traits.
pub const PRELUDE_TRAITS: &str = "std/traits";

/// Every value can be cloned, compared with `==` and shown.
const ALWAYS_HOLD: [&str; 7] = ["Clone", "PartialEq", "Debug", "Sized", "Send", "Sync", "Unpin"];

#[derive(Debug, Default)]
pub struct Traits {
    pub declared: Table<Trait>,
    /// By trait: the markers among its own parents.
    pub markers: Table<Vec<Marker>>,
    pub impls: Table<Impl>,
    /// By the name as written: the functions of plain `impl`s, each with its type.
    pub inherent: FxHashMap<Ustr, Vec<(Type, Name)>>,
    /// By the name as written: the traits' methods, each with its trait.
    pub methods: FxHashMap<Ustr, Vec<(Name, Name)>>,
    /// What the constants of traits and of plain `impl`s are called.
    pub constants: FxHashSet<Ustr>,
    /// For a trait's method, the trait and the text.
    pub texts: Table<(Name, Arc<ast::Function>)>,
    /// The laws and methods whose clauses make sense only for particular types, as `v != 0` of a `Self` does.
    pub particular: FxHashSet<Name>,
    /// In a Rust file: each `impl`'s trait as it is written, and the struct or enum that it is for, if that can be told.
    pub own_impls: Vec<(Ustr, Option<Name>)>,
}

/// What a function has from its bounds, and from the `impl`, `trait` or `extern` around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    /// Those of the `impl` or the trait.
    pub type_params: Vec<Ustr>,
    pub bounds: Vec<Bound>,
    pub markers: Vec<MarkerBound>,
    /// What `Self` means.
    pub own: Option<Type>,
    pub role: Role,
    /// The impl of a trait that it stands in.
    pub within: Option<Name>,
    /// What that impl meets: its trait, and then that trait's ancestors.
    pub implied: Vec<Bound>,
}

impl Owner {
    /// The type parameter of that name. The text that an `impl` takes from its trait knows only the trait's names.
    pub fn parameter(&self, environment: &Environment, type_params: &[Ustr], name: Ustr) -> Option<Type> {
        let position = |names: &[Ustr]| names.iter().rposition(|own| *own == name);
        let own = position(type_params).map(|at| (at, Type::Param(at as u16)));
        let Role::Inherits(of) = self.role else { return own.map(|(_, ty)| ty) };
        let of_trait = || Some(self.implied[0].types[position(&environment.declared_trait(of).type_params)?].clone());
        own.filter(|(at, _)| *at >= self.type_params.len()).map(|(_, ty)| ty).or_else(of_trait)
    }
}

/// What the name of a bound means.
#[derive(Clone, Copy)]
pub enum Named {
    Trait(Name),
    Marker(Marker),
    /// It says nothing of a type.
    Trivial,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// In the text of this trait.
    Declares(Name),
    /// In an `impl` of this trait.
    Implements(Name),
    /// The trait's own body for a method that an `impl` leaves out.
    Inherits(Name),
    Extern {
        is_c: bool,
    },
}

impl Role {
    pub fn of_trait(self) -> Option<Name> {
        match self {
            Role::Declares(name) | Role::Implements(name) | Role::Inherits(name) => Some(name),
            Role::Plain | Role::Extern { .. } => None,
        }
    }

    /// The trait in whose text the function stands.
    pub fn text_of(self) -> Option<Name> {
        if let Role::Declares(name) | Role::Inherits(name) = self { Some(name) } else { None }
    }
}

/// Whether a module is seen without an import, so that a program's own methods and impls replace its.
pub fn is_given(module: Ustr) -> bool {
    module == PRELUDE_TRAITS || super::parts::rank(&module).is_some()
}

/// Whether a file names `Eq`, `Ord` or `Numeric` where a trait goes.
pub fn names_a_prelude_trait(items: &[ast::Item]) -> bool {
    let is_named = |path: &ast::Path| matches!(path.last().name.as_str(), "Eq" | "Ord" | "Numeric");
    let bounded = |generics: &[ast::Generic]| generics.iter().flat_map(|generic| &generic.bounds).any(is_named);
    let asks = |predicates: &[ast::Predicate]| predicates.iter().flat_map(|predicate| &predicate.bounds).any(is_named);
    items.iter().any(|item| match &item.kind {
        ast::ItemKind::Function(function) => bounded(&function.generics) || asks(&function.contract.predicates),
        ast::ItemKind::Alias(own) => matches!(&own.ty.kind, ast::TypeKind::Impl(bounds) if bounds.iter().any(is_named)),
        ast::ItemKind::Struct(record) => bounded(&record.generics),
        ast::ItemKind::Enum(choice) => bounded(&choice.generics),
        ast::ItemKind::Group(group) => {
            names_a_prelude_trait(&group.members)
                || asks(&group.predicates)
                || match &group.kind {
                    ast::GroupKind::Impl { generics, of, .. } => bounded(generics) || of.iter().any(is_named),
                    ast::GroupKind::Trait { generics, parents } => bounded(generics) || parents.iter().any(is_named),
                    ast::GroupKind::Extern { .. } | ast::GroupKind::Module { .. } => false,
                }
        }
        _ => false,
    })
}

impl Environment {
    /// A trait, and all that it extends.
    pub fn lineage(&self, name: Name) -> Vec<Name> {
        let ancestors = self.declared_trait(name).ancestors.iter().filter(|bound| *bound.subject() == Type::Param(0));
        [name].into_iter().chain(ancestors.filter_map(Bound::of_trait)).collect()
    }

    pub fn declared_trait(&self, name: Name) -> &Trait {
        self.find(name, |module| &module.traits.declared).expect("a bound names a declared trait")
    }

    /// What the members of a trait have from it.
    pub fn owner_in(&self, name: Name) -> Owner {
        let (declared, own) = (self.declared_trait(name), Some(Type::Param(0)));
        let (type_params, bounds) = (declared.type_params.clone(), declared.bounds());
        Owner { type_params, bounds, own, role: Role::Declares(name), ..Owner::default() }
    }

    /// Whether a Rust file may implement a trait of this name for one of the program's types.
    pub fn has_own_impl(&self, module: Ustr, of: &str, data: Name) -> bool {
        let mut all = self.seen(module).flat_map(|seen| &seen.traits.own_impls);
        all.any(|(own, target)| {
            *own == of && target.map_or(self.is_rust(data.module) && !is_given(data.module), |it| it == data)
        })
    }

    /// Refuses what Rust has, and forge does not.
    pub fn lacks<T>(&self, module: Ustr, span: Span, what: &str) -> Outcome<T> {
        if self.is_rust(module) {
            unsupported(span, what)
        } else {
            fail(Code::Type, span, format!("{what} is not part of the language"))
        }
    }

    /// The markers that every type with this trait has.
    pub fn implied_markers(&self, name: Name) -> impl Iterator<Item = Marker> {
        self.lineage(name)
            .into_iter()
            .filter_map(|of| self.find(of, |module| &module.traits.markers))
            .flatten()
            .copied()
    }

    pub fn implementation(&self, name: Name) -> &Impl {
        self.find(name, |module| &module.traits.impls).expect("evidence names a declared impl")
    }

    /// The impls of a trait that apply in `module`.
    pub fn impls_of(&self, module: Ustr, of: Name) -> impl Iterator<Item = &Impl> + Clone {
        self.seen(module).flat_map(|seen| seen.traits.impls.values()).filter(move |each| each.of == of)
    }

    /// Of a trait's method: the trait, and the method as it is written there.
    pub fn method_text(&self, method: Name) -> Option<&(Name, Arc<ast::Function>)> {
        self.find(method, |module| &module.traits.texts)
    }

    /// The trait that declares a method.
    pub fn declarer(&self, method: Name) -> Option<Name> {
        self.method_text(method).map(|(owner, _)| *owner)
    }

    pub fn is_particular(&self, member: Name) -> bool {
        self.module(member.module).is_some_and(|module| module.traits.particular.contains(&member))
    }

    /// Each trait's method that is written so and applies in `module`, with the trait.
    pub fn methods_named(&self, module: Ustr, name: Ustr) -> impl Iterator<Item = (Name, Name)> {
        self.seen(module).filter_map(move |seen| seen.traits.methods.get(&name)).flatten().copied()
    }

    pub fn has_member(&self, module: Ustr, name: Ustr) -> bool {
        self.seen(module)
            .any(|seen| seen.traits.methods.contains_key(&name) || seen.traits.inherent.contains_key(&name))
    }

    /// Like `has_member`, without the library's parts.
    pub fn has_own_member(&self, module: Ustr, name: Ustr) -> bool {
        let mut own = self.seen(module).filter(|seen| seen.part.is_none());
        own.any(|seen| seen.traits.methods.contains_key(&name) || seen.traits.inherent.contains_key(&name))
    }

    pub fn bound_named(&self, module: Ustr, path: &ast::Path, mentions: &mut Vec<(Name, Span)>) -> Outcome<Named> {
        let last = path.last();
        match self.resolve(module, &path.segments, Namespace::Types)? {
            Some(Meaning::Item(name, Definition::Trait)) => {
                mentions.push((name, path.span));
                Ok(Named::Trait(name))
            }

            Some(_) => fail(Code::Type, path.span, format!("`{}` is not a trait", last.name)),
            None if let Some(marker) = Marker::named(&last.name) => Ok(Named::Marker(marker)),
            None if ALWAYS_HOLD.contains(&last.name.as_str()) => Ok(Named::Trivial),
            None if matches!(last.name.as_str(), "Fn" | "FnMut" | "FnOnce") => {
                self.lacks(module, path.span, &format!("`{}` as a bound of anything but a parameter's type", last.name))
            }
            None => Err(self.undefined(module, last, "trait", &["Eq", "Ord", "Numeric", "Copy"])),
        }
    }

    /// Whether `module` can call a trait's methods by their bare names.
    pub fn sees_trait(&self, module: Ustr, name: Name) -> bool {
        self.scope(module).is_some_and(|scope| {
            [&[module][..], &scope.imported, &scope.roots, &scope.implied]
                .iter()
                .any(|tier| tier.contains(&name.module))
        })
    }
}
