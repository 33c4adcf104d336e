//! What a path means in a module.

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::built_in::{self, COMBINATORS, FORMS};
use super::environment::Environment;
use super::modules::LIBRARY;
use crate::check::failure::{Failure, Outcome, advise, choices, did_you_mean, fail};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Name, PRELUDE, Type};
use crate::syntax::ast::{self, Ident};

/// Without it, thousands of undefined names would each be compared with thousands of items.
const MAX_COMPARED: usize = 500_000;
/// So many names of a file are searched for one that another of its modules has.
const MAX_SEARCHED: usize = 2_000;

#[derive(Debug, Default)]
pub struct Scope {
    pub tree: super::tree::Tree,
    /// By their full names, as `module::item`.
    pub items: FxHashMap<Ustr, Definition>,
    /// The enums that have a variant of each name, with its position.
    pub variants: FxHashMap<Ustr, Vec<(Name, u32)>>,
    /// An import that failed has no module.
    pub aliases: FxHashMap<Ustr, Option<Ustr>>,
    pub imported: Vec<Ustr>,
    /// The other roots, for a module that sees them.
    pub roots: Vec<Ustr>,
    /// The parts of the prelude that only some modules see.
    pub implied: Vec<Ustr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Function,
    Data { arity: usize },
    Alias,
    Trait,
    Constant,
    Effect,
    Resource,
    Prop,
    Machine,
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Item(Name, Definition),
    Variant(Name, u32),
}

impl Meaning {
    pub fn item(self) -> Name {
        match self {
            Meaning::Item(name, _) | Meaning::Variant(name, _) => name,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
    /// Values, where only code can stand.
    Code,
    Effects,
}

/// The name of a prop's item, and of its type.
pub fn token_name(prop: &str) -> Ustr {
    format!("Established<{prop}>").into()
}

/// The prop that a type is the token of.
pub fn prop_of(ty: Name) -> Option<&'static str> {
    ty.item.as_str().strip_prefix("Established<")?.strip_suffix('>')
}

impl Environment {
    pub fn scope(&self, module: Ustr) -> Option<&Scope> {
        self.module(module).map(|module| &module.scope)
    }

    pub fn is_alias(&self, module: Ustr, name: Ustr) -> bool {
        self.scope(module).is_some_and(|scope| scope.aliases.contains_key(&name))
    }

    /// The token of the one prop among the type arguments of `path`.
    pub fn token(&self, module: Ustr, path: &ast::Path) -> Outcome<Name> {
        let help = "write `Established<P>` or `establish::<P>(value)`";
        let shape = || advise(Code::Type, path.span, "this needs the name of one `prop`", help);
        let [ast::Type { kind: ast::TypeKind::Named(prop), .. }] = &path.args[..] else { return shape() };
        match self.resolve(module, &prop.segments, Namespace::Types)? {
            Some(Meaning::Item(name, Definition::Prop)) if prop.args.is_empty() => Ok(name),
            Some(_) => shape(),
            None => Err(self.undefined(module, prop.segments[0], "prop", &[])),
        }
    }

    pub fn resource(&self, module: Ustr, path: &ast::Path) -> Outcome<(crate::ir::Resource, &ast::Resource)> {
        match self.resolve(module, &path.segments, Namespace::Values)? {
            Some(Meaning::Item(name, Definition::Resource)) => {
                let declared = self.find(name, |module| &module.resources).ok_or(Failure::Absent(name, path.span))?;
                Ok((crate::ir::Resource { name, priority: declared.priority }, declared))
            }
            Some(_) => fail(Code::Name, path.span, format!("`{}` is not a resource", path.last().name)),
            None => Err(self.undefined(module, path.last(), "resource", &[])),
        }
    }

    /// The position of a variant of the enum `name`, which `module` names.
    pub fn variant(&self, module: Ustr, name: Name, variant: Ident) -> Outcome<u32> {
        let variants = self.get_data(name).filter(|data| !data.is_struct).map_or(&[][..], |data| &data.variants);
        if let Some(position) = variants.iter().position(|known| known.name == variant.name) {
            return Ok(position as u32);
        }
        let mut known: Vec<&str> = variants.iter().map(|known| known.name.as_str()).collect();
        let is_its = |(target, _): &(Type, Name)| matches!(target, Type::Data(data, _) if *data == name);
        let members = self.seen(module).flat_map(|seen| &seen.traits.inherent);
        known.extend(members.filter(|(_, all)| all.iter().any(is_its)).map(|(known, _)| known.as_str()));
        known[variants.len()..].sort_unstable();
        advise(
            Code::Name,
            variant.span,
            format!("`{name}` has no {} `{}`", if variants.is_empty() { "function" } else { "variant" }, variant.name),
            choices(&variant.name, &known),
        )
    }

    /// What the library calls so.
    pub(super) fn given(&self, module: Ustr, ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let implied = self.scope(module).map_or(&[][..], |scope| &scope.implied);
        self.first_among([implied, &[PRELUDE.into()]], ident, namespace)
    }

    fn first_among(&self, tiers: [&[Ustr]; 2], ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        tiers.into_iter().find_map(|tier| self.among(tier, ident, namespace).transpose()).transpose()
    }

    /// A name that is not the module's own. Only those hide the language's, and at the prompt the roots' do. An import's
    /// needs its alias.
    pub(super) fn beyond(&self, module: Ustr, ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let given = self.given(module, ident, namespace)?;
        let Some(scope) = self.scope(module) else { return Ok(given) };
        if self.is_reserved(&ident.name, given, namespace) {
            return Ok(self.among(&scope.roots, ident, namespace)?.or(given));
        }
        let is_public = |module: &Ustr| self.private_to(Name { module: *module, item: ident.name }).is_none();
        let imported: Vec<Ustr> = scope.imported.iter().copied().filter(is_public).collect();
        // The methods of a program's traits hide the functions of the library's parts.
        let is_own = |(_, of): (Name, Name)| !super::traits::is_given(of.module) && self.sees_trait(module, of);
        match self.first_among([&imported, &scope.roots], ident, namespace)?.or(given) {
            None => Ok(self
                .in_parts(module, ident, namespace)?
                .filter(|_| !self.methods_named(module, ident.name).any(is_own))),
            found => Ok(found),
        }
    }

    /// A later part hides an earlier one.
    pub(super) fn in_parts(&self, module: Ustr, ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let is_seen = |id: &&Ustr| self.module(**id).is_some_and(|part| part.sees_as_part(self.module(module)));
        let parts = self.given.iter().filter(is_seen);
        let found: Vec<Meaning> =
            parts.filter_map(|part| self.among(&[*part], ident, namespace).transpose()).collect::<Outcome<_>>()?;
        // Code and contracts each have a `min`.
        let is_spec = |meaning: &Meaning| self.get_signature(meaning.item()).is_some_and(|it| it.is_spec());
        Ok(found.iter().find(|meaning| is_spec(meaning) != (namespace == Namespace::Code)).or(found.first()).copied())
    }

    /// Whether the language has a meaning for `name` here. What it has only for contracts is free in code.
    pub(super) fn is_reserved(&self, name: &str, given: Option<Meaning>, namespace: Namespace) -> bool {
        let is_spec =
            |meaning: Meaning| self.get_signature(meaning.item()).is_some_and(|it| it.is_spec() && !it.is_byte_class());
        match (given, namespace) {
            (Some(given), _) => !(namespace == Namespace::Code && is_spec(given)),
            (None, Namespace::Types) => built_in::is_type(name),
            (None, Namespace::Values) => FORMS.contains(&name) || COMBINATORS.iter().any(|(known, _)| *known == name),
            (None, Namespace::Code) => FORMS.contains(&name) || name == "len",
            (None, Namespace::Effects) => false,
        }
    }

    pub(super) fn among(&self, modules: &[Ustr], ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let mut found = Vec::new();
        for (module, scope) in modules.iter().filter_map(|module| Some((*module, self.scope(*module)?))) {
            let belongs = |item: &Definition| {
                *item == Definition::Broken || (*item == Definition::Effect) == (namespace == Namespace::Effects)
            };
            let item = scope.items.get(&ident.name).copied().filter(belongs);
            let variants = scope
                .variants
                .get(&ident.name)
                .filter(|_| matches!(namespace, Namespace::Values | Namespace::Code) && !self.is_rust(module));
            match (item, variants) {
                (None | Some(Definition::Data { .. } | Definition::Alias | Definition::Trait), Some(variants)) => {
                    found.extend(variants.iter().map(|(name, position)| Meaning::Variant(*name, *position)));
                }
                (Some(Definition::Function | Definition::Constant | Definition::Resource), _)
                    if namespace == Namespace::Types => {}
                (Some(Definition::Prop), _) => {
                    found.push(Meaning::Item(Name { module, item: token_name(&ident.name) }, Definition::Prop));
                }
                (Some(definition), _) => found.push(Meaning::Item(Name { module, item: ident.name }, definition)),
                (None, None) => {}
            }
        }
        let (name, span) = (ident.name, ident.span);
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [Meaning::Variant(first, _), Meaning::Variant(second, _), ..] if first.item != second.item => advise(
                Code::Name,
                span,
                format!("both `{first}` and `{second}` have a variant `{name}`"),
                format!("write `{first}::{name}` or `{second}::{name}`"),
            ),
            [first, second, ..] => advise(
                Code::Name,
                span,
                format!("both \"{}\" and \"{}\" define `{name}`", first.item().module, second.item().module),
                format!("import one of them `as m` and write `m::{name}`"),
            ),
        }
    }

    pub(super) fn names_of(&self, module: Ustr) -> impl Iterator<Item = &'static str> {
        let scope = self.scope(module);
        scope.into_iter().flat_map(|scope| scope.items.keys().chain(scope.variants.keys())).map(Ustr::as_str)
    }

    /// A hint among the names of items, until there have been too many.
    pub fn nearest<'a>(&self, wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
        let counted = names.inspect(|_| _ = self.compared.fetch_add(1, Ordering::Relaxed));
        (self.compared.load(Ordering::Relaxed) < MAX_COMPARED).then(|| did_you_mean(wrong, counted))?
    }

    /// The failure for a name that means nothing. `nearby` holds names that are not items'.
    pub fn undefined(&self, module: Ustr, ident: Ident, what: &str, nearby: &[&'static str]) -> Box<Failure> {
        if let Some(error) = super::missing::missing(ident, self.is_rust(module)) {
            return error.into();
        }
        let others = self.scope(module).into_iter().flat_map(|scope| scope.imported.iter().chain(&scope.roots));
        let names = others.copied().chain([module, PRELUDE.into()]).flat_map(|module| self.names_of(module));
        let mut error = Diagnostic::error(Code::Name, ident.span, format!("there is no {what} `{}`", ident.name));
        let defines = |line: &str| {
            let mut words = line.split([' ', '(', '<']);
            matches!(words.next(), Some("fn" | "struct" | "enum")) && words.next() == Some(&ident.name)
        };
        let home = LIBRARY.iter().find(|(id, text)| *id != module && text.lines().any(defines));
        let is_namesake = |name: &&str| name.rsplit("::").next() == Some(&ident.name);
        let elsewhere = self.names_of(module).take(MAX_SEARCHED).filter(is_namesake).min();
        let is_elsewhere = self.tree(module).is_some_and(|tree| tree.modules.len() > 1);
        error.help = (elsewhere.filter(|_| is_elsewhere).map(|name| format!("bring it in with `use crate::{name};`")))
            .or_else(|| self.nearest(&ident.name, names.chain(nearby.iter().copied())))
            .or_else(|| {
                let items = super::parts::INDEX.named().filter(|piece| piece.owner.is_empty() && what != "variable");
                self.nearest(&ident.name, items.map(|piece| piece.name)).filter(|_| home.is_none())
            })
            .or(home.map(|(id, _)| format!("the library has one: `import \"{id}\";`")));
        Failure::Undefined(error, ident.name).into()
    }
}
