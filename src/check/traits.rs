//! What is known of every trait and `impl`, and how a method's name finds its function.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::environment::{Definition, Environment, Meaning, Namespace};
use super::failure::{Outcome, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Bound, Impl, Name, Trait, Type};
use crate::syntax::ast;

/// The part of the prelude that is loaded only for a module that names one of its traits.
pub const PRELUDE_TRAITS: &str = "std/traits";

/// Every value can be copied, compared with `==` and shown.
const ALWAYS_HOLD: [&str; 4] = ["Copy", "Clone", "PartialEq", "Debug"];

#[derive(Debug, Default)]
pub struct Traits {
    pub declared: FxHashMap<Name, Trait>,
    /// By trait.
    pub impls: FxHashMap<Name, Vec<Impl>>,
    /// By the name as written: the functions of plain `impl`s, each with its type.
    pub inherent: FxHashMap<Ustr, Vec<(Type, Name)>>,
    /// By the name as written: the traits' methods.
    pub methods: FxHashMap<Ustr, Vec<Name>>,
    /// For a trait's method, the trait and the text.
    pub texts: FxHashMap<Name, (Name, Arc<ast::Function>)>,
    /// The laws and methods whose clauses make sense only for particular types, as `v != 0` of a `Self` does.
    pub particular: FxHashSet<Name>,
}

/// What a function has from its bounds, and from the `impl`, `trait` or `extern` around it.
#[derive(Clone, Debug, Default)]
pub struct Owner {
    /// Those of the `impl`; in a trait, `Self`.
    pub type_params: Vec<Ustr>,
    pub bounds: Vec<Bound>,
    /// What `Self` means.
    pub own: Option<Type>,
    pub role: Role,
    /// The impl of a trait that it stands in.
    pub within: Option<Name>,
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

/// Whether a file names `Eq`, `Ord` or `Numeric` where a trait goes.
pub fn names_a_prelude_trait(items: &[ast::Item]) -> bool {
    let is_named = |path: &ast::Path| matches!(path.last().name.as_str(), "Eq" | "Ord" | "Numeric");
    let bounded = |generics: &[ast::Generic]| generics.iter().flat_map(|generic| &generic.bounds).any(is_named);
    items.iter().any(|item| match &item.kind {
        ast::ItemKind::Function(function) => bounded(&function.generics),
        ast::ItemKind::Struct(record) => bounded(&record.generics),
        ast::ItemKind::Enum(choice) => bounded(&choice.generics),
        ast::ItemKind::Group(group) => {
            names_a_prelude_trait(&group.members)
                || match &group.kind {
                    ast::GroupKind::Impl { generics, of, .. } => bounded(generics) || of.iter().any(is_named),
                    ast::GroupKind::Trait { parents } => parents.iter().any(is_named),
                    ast::GroupKind::Extern { .. } => false,
                }
        }
        _ => false,
    })
}

impl Traits {
    /// A trait, and all that it extends.
    pub fn lineage(&self, name: Name) -> Vec<Name> {
        let mut found = vec![name];
        let mut next = 0;
        while let Some(current) = found.get(next).copied() {
            for parent in self.declared.get(&current).into_iter().flat_map(|declared| &declared.ancestors) {
                found.extend((!found.contains(parent)).then_some(*parent));
            }
            next += 1;
        }
        found
    }

    pub fn ancestors(&self, name: Name) -> &[Name] {
        self.declared.get(&name).map_or(&[], |declared| &declared.ancestors)
    }

    pub fn implementation(&self, name: Name) -> &Impl {
        self.impls.values().flatten().find(|each| each.name == name).expect("evidence names a declared impl")
    }

    /// `param: name`, and what that implies.
    pub fn closed_bounds(&self, param: u16, name: Name) -> Vec<Bound> {
        [name].iter().chain(self.ancestors(name)).map(|of| Bound::by_trait(param, *of)).collect()
    }

    pub fn impls_of(&self, name: Name) -> &[Impl] {
        self.impls.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn select(&self, name: Name, ty: &Type) -> Option<(&Impl, Vec<Type>)> {
        ty.select(self.impls_of(name).iter().map(|each| (each, &each.target)))
    }

    /// The trait that declares a method.
    pub fn declarer(&self, method: Name) -> Option<Name> {
        self.texts.get(&method).map(|(owner, _)| *owner)
    }

    /// Each trait's method that is written so, with the trait.
    pub fn methods_named(&self, name: Ustr) -> impl Iterator<Item = (Name, Name)> {
        self.methods.get(&name).into_iter().flatten().map(|method| (*method, self.texts[method].0))
    }

    pub fn has_member(&self, name: Ustr) -> bool {
        self.methods.contains_key(&name) || self.inherent.contains_key(&name)
    }
}

impl Environment {
    /// None for a bound that says nothing of a type.
    pub fn trait_named(
        &self,
        module: Ustr,
        path: &ast::Path,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<Option<Name>> {
        let last = path.last();
        match self.resolve(module, &path.segments, Namespace::Types)? {
            Some(Meaning::Item(name, Definition::Trait)) if path.args.is_empty() => {
                mentions.push((name, path.span));
                Ok(Some(name))
            }
            Some(Meaning::Item(_, Definition::Trait)) => fail(Code::Type, path.span, "a trait takes no type arguments"),
            Some(_) => fail(Code::Type, path.span, format!("`{}` is not a trait", last.name)),
            None if ALWAYS_HOLD.contains(&last.name.as_str()) => Ok(None),
            None => Err(self.undefined(module, last, "trait", &["Eq", "Ord", "Numeric"])),
        }
    }

    /// The bounds of type parameters that are numbered from `first`.
    pub fn bounds(
        &self,
        module: Ustr,
        generics: &[ast::Generic],
        first: usize,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<Vec<Bound>> {
        let mut bounds = Vec::new();
        for (position, generic) in (first as u16..).zip(generics) {
            for path in &generic.bounds {
                let named = self.trait_named(module, path, mentions)?;
                for bound in named.into_iter().flat_map(|name| self.traits.closed_bounds(position, name)) {
                    bounds.extend((!bounds.contains(&bound)).then_some(bound));
                }
            }
        }
        Ok(bounds)
    }

    /// Whether `module` can call a trait's methods by their bare names.
    pub fn sees_trait(&self, module: Ustr, name: Name) -> bool {
        self.scopes.get(&module).is_some_and(|scope| {
            [&[module][..], &scope.imported, &scope.roots, &scope.implied]
                .iter()
                .any(|tier| tier.contains(&name.module))
        })
    }
}
