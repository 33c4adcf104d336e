//! What is known of each module's traits and impls, and the bounds that name them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::environment::{Environment, Table};
use super::names::{Definition, Meaning, Namespace};
use crate::check::failure::{Outcome, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Bound, Impl, Marker, MarkerBound, Name, Trait, Type};
use crate::syntax::ast;

/// The part of the prelude that is loaded only for a module that names one of its traits.
pub const PRELUDE_TRAITS: &str = "std/traits";

/// Every value can be cloned, compared with `==` and shown.
const ALWAYS_HOLD: [&str; 3] = ["Clone", "PartialEq", "Debug"];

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
    /// What the constants of plain `impl`s are called.
    pub constants: FxHashSet<Ustr>,
    /// For a trait's method, the trait and the text.
    pub texts: Table<(Name, Arc<ast::Function>)>,
    /// The laws and methods whose clauses make sense only for particular types, as `v != 0` of a `Self` does.
    pub particular: FxHashSet<Name>,
}

/// What a function has from its bounds, and from the `impl`, `trait` or `extern` around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    /// Those of the `impl`; in a trait, `Self`.
    pub type_params: Vec<Ustr>,
    pub bounds: Vec<Bound>,
    pub markers: Vec<MarkerBound>,
    /// What `Self` means.
    pub own: Option<Type>,
    pub role: Role,
    /// The impl of a trait that it stands in.
    pub within: Option<Name>,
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
    items.iter().any(|item| match &item.kind {
        ast::ItemKind::Function(function) => bounded(&function.generics),
        ast::ItemKind::Struct(record) => bounded(&record.generics),
        ast::ItemKind::Enum(choice) => bounded(&choice.generics),
        ast::ItemKind::Group(group) => {
            names_a_prelude_trait(&group.members)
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
        let (mut found, mut next) = (vec![name], 0);
        while let Some(current) = found.get(next).copied() {
            for parent in self.ancestors(current) {
                found.extend((!found.contains(parent)).then_some(*parent));
            }
            next += 1;
        }
        found
    }

    pub fn ancestors(&self, name: Name) -> &[Name] {
        self.find(name, |module| &module.traits.declared).map_or(&[], |declared| &declared.ancestors)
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

    /// `param: name`, and what that implies.
    pub fn closed_bounds(&self, param: u16, name: Name) -> Vec<Bound> {
        [name].iter().chain(self.ancestors(name)).map(|of| Bound::by_trait(param, *of)).collect()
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
            Some(Meaning::Item(name, Definition::Trait)) if path.args.is_empty() => {
                mentions.push((name, path.span));
                Ok(Named::Trait(name))
            }
            Some(Meaning::Item(_, Definition::Trait)) => fail(Code::Type, path.span, "a trait takes no type arguments"),
            Some(_) => fail(Code::Type, path.span, format!("`{}` is not a trait", last.name)),
            None if let Some(marker) = Marker::named(&last.name) => Ok(Named::Marker(marker)),
            None if ALWAYS_HOLD.contains(&last.name.as_str()) => Ok(Named::Trivial),
            None => Err(self.undefined(module, last, "trait", &["Eq", "Ord", "Numeric", "Copy"])),
        }
    }

    /// Gives `owner` the bounds of type parameters that are numbered from `first`.
    pub fn add_bounds(
        &self,
        module: Ustr,
        (first, generics): (usize, &[ast::Generic]),
        owner: &mut Owner,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<()> {
        for (param, generic) in (first as u16..).zip(generics) {
            for path in &generic.bounds {
                let (bounds, markers) = match self.bound_named(module, path, mentions)? {
                    Named::Trait(name) => (self.closed_bounds(param, name), self.implied_markers(name).collect()),
                    Named::Marker(marker) => (Vec::new(), vec![marker]),
                    Named::Trivial => continue,
                };
                for bound in bounds {
                    owner.bounds.extend((!owner.bounds.contains(&bound)).then_some(bound));
                }
                for bound in markers.into_iter().map(|marker| MarkerBound { param, marker, inferred_at: None }) {
                    owner.markers.extend((!owner.markers.contains(&bound)).then_some(bound));
                }
            }
        }
        Ok(())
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
