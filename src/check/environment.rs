//! What each module can name, and what is known of every item without reading its body.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::PRELUDE;
use super::failure::{Failure, Outcome, advise, choices, did_you_mean, fail};
use super::signature::Signature;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Name};
use crate::syntax::ast::Ident;

/// Without it, thousands of undefined names would each be compared with thousands of items.
const MAX_COMPARED: usize = 500_000;

#[derive(Debug, Default)]
pub struct Environment {
    pub scopes: FxHashMap<Ustr, Scope>,
    pub data: super::function_types::DataTypes,
    pub effects: super::declared_effects::DeclaredEffects,
    pub ownership: super::ownership::Ownership,
    pub resources: super::resources::Resources,
    pub signatures: FxHashMap<Name, Signature>,
    pub aliases: FxHashMap<Name, Arc<crate::syntax::ast::Alias>>,
    pub traits: super::traits::Traits,
    /// Each is a tree of literals.
    pub constants: FxHashMap<Name, Expr>,
    /// By the token that each makes.
    pub doors: FxHashMap<Name, super::tokens::Door>,
    /// Items that will not be in the program.
    pub absent: FxHashSet<Name>,
    /// Constants without a value yet, and atoms whose body has yet to complete their signature.
    pub unsettled: FxHashSet<Name>,
    /// Those of them that are being worked out.
    pub settling: FxHashSet<Name>,
    /// Generic functions that may look inside a value of a type parameter.
    pub inspecting: FxHashSet<Name>,
    /// How many names have been compared with misspelt ones.
    pub compared: AtomicUsize,
}

#[derive(Debug, Default)]
pub struct Scope {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Types,
    Values,
    Effects,
}

pub fn prelude(item: &str) -> Name {
    Name { module: PRELUDE.into(), item: item.into() }
}

impl Environment {
    pub fn is_alias(&self, module: Ustr, name: Ustr) -> bool {
        self.scopes.get(&module).is_some_and(|scope| scope.aliases.contains_key(&name))
    }

    /// What a path means in `module`; `None` if its first name is not defined.
    pub fn resolve(&self, module: Ustr, path: &[Ident], namespace: Namespace) -> Outcome<Option<Meaning>> {
        let alias = self.scopes.get(&module).and_then(|scope| scope.aliases.get(&path[0].name));
        let (imported, path) = match (alias, path) {
            (Some(Some(target)), [_, _, ..]) => (Some(*target), &path[1..]),
            (Some(None), [alias, _, ..]) => {
                return fail(Code::Import, alias.span, format!("`{}` could not be imported", alias.name));
            }
            _ => (None, path),
        };
        let namespace = if path.len() > 1 { Namespace::Types } else { namespace };
        let first = match imported {
            Some(target) => Some(self.member(target, path[0], namespace)?),
            None => self.visible(module, path[0], namespace)?,
        };
        let Some(first) = first else { return Ok(None) };
        self.require(first.item(), path[0].span)?;
        match (first, path) {
            (_, [_]) => Ok(Some(first)),
            (Meaning::Item(name, Definition::Data { .. }), [_, variant]) if namespace == Namespace::Types => {
                Ok(Some(Meaning::Variant(name, self.variant(name, *variant)?)))
            }
            _ => fail(Code::Name, path[1].span, format!("`{}` has no member `{}`", path[0].name, path[1].name)),
        }
    }

    pub fn require(&self, name: Name, span: Span) -> Outcome<()> {
        if self.absent.contains(&name) { Err(Failure::Absent(name, span).into()) } else { Ok(()) }
    }

    pub fn variant(&self, name: Name, variant: Ident) -> Outcome<u32> {
        let variants = self.data.get(&name).filter(|data| !data.is_struct).map_or(&[][..], |data| &data.variants);
        if let Some(position) = variants.iter().position(|known| known.name == variant.name) {
            return Ok(position as u32);
        }
        let mut known: Vec<&str> = variants.iter().map(|known| known.name.as_str()).collect();
        let is_its =
            |(target, _): &(crate::ir::Type, Name)| matches!(target, crate::ir::Type::Data(data, _) if *data == name);
        known.extend(
            self.traits.inherent.iter().filter(|(_, all)| all.iter().any(is_its)).map(|(known, _)| known.as_str()),
        );
        known[variants.len()..].sort_unstable();
        advise(
            Code::Name,
            variant.span,
            format!("`{name}` has no {} `{}`", if variants.is_empty() { "function" } else { "variant" }, variant.name),
            choices(&variant.name, &known),
        )
    }

    fn member(&self, module: Ustr, ident: Ident, namespace: Namespace) -> Outcome<Meaning> {
        self.among(&[module], ident, namespace)?.ok_or_else(|| {
            let mut error = Diagnostic::error(Code::Name, ident.span, format!("\"{module}\" has no `{}`", ident.name));
            error.help = self.nearest(&ident.name, self.names_of(module));
            Failure::Undefined(error, ident.name).into()
        })
    }

    /// The module's own names hide those that it imports, and those hide the prelude's.
    fn visible(&self, module: Ustr, ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        if let Some(scope) = self.scopes.get(&module) {
            for tier in [&[module][..], &scope.imported, &scope.roots, &scope.implied] {
                if let Some(found) = self.among(tier, ident, namespace)? {
                    return Ok(Some(found));
                }
            }
        }
        self.among(&[PRELUDE.into()], ident, namespace)
    }

    fn among(&self, modules: &[Ustr], ident: Ident, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let mut found = Vec::new();
        for (module, scope) in modules.iter().filter_map(|module| Some((*module, self.scopes.get(module)?))) {
            let belongs = |item: &Definition| {
                *item == Definition::Broken || (*item == Definition::Effect) == (namespace == Namespace::Effects)
            };
            let item = scope.items.get(&ident.name).copied().filter(belongs);
            let variants = scope.variants.get(&ident.name).filter(|_| namespace == Namespace::Values);
            match (item, variants) {
                (None | Some(Definition::Data { .. } | Definition::Alias | Definition::Trait), Some(variants)) => {
                    found.extend(variants.iter().map(|(name, position)| Meaning::Variant(*name, *position)));
                }
                (Some(Definition::Function | Definition::Constant | Definition::Resource), _)
                    if namespace == Namespace::Types => {}
                (Some(Definition::Prop), _) => {
                    found.push(Meaning::Item(
                        Name { module, item: super::tokens::token_name(&ident.name) },
                        Definition::Prop,
                    ));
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

    fn names_of(&self, module: Ustr) -> impl Iterator<Item = &'static str> {
        let scope = self.scopes.get(&module);
        scope.into_iter().flat_map(|scope| scope.items.keys().chain(scope.variants.keys())).map(Ustr::as_str)
    }

    /// A hint among the names of items, until there have been too many.
    pub fn nearest<'a>(&self, wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
        let counted = names.inspect(|_| _ = self.compared.fetch_add(1, Ordering::Relaxed));
        (self.compared.load(Ordering::Relaxed) < MAX_COMPARED).then(|| did_you_mean(wrong, counted))?
    }

    /// The failure for a name that means nothing. `nearby` holds names that are not items'.
    pub fn undefined(&self, module: Ustr, ident: Ident, what: &str, nearby: &[&'static str]) -> Box<Failure> {
        let others = self.scopes.get(&module).into_iter().flat_map(|scope| scope.imported.iter().chain(&scope.roots));
        let names = others.copied().chain([module, PRELUDE.into()]).flat_map(|module| self.names_of(module));
        let mut error = Diagnostic::error(Code::Name, ident.span, format!("there is no {what} `{}`", ident.name));
        let defines = |line: &str| {
            let mut words = line.split([' ', '(', '<']);
            matches!(words.next(), Some("fn" | "struct" | "enum")) && words.next() == Some(&ident.name)
        };
        let home = super::LIBRARY.iter().find(|(id, text)| *id != module && text.lines().any(defines));
        error.help = self
            .nearest(&ident.name, names.chain(nearby.iter().copied()))
            .or(home.map(|(id, _)| format!("the library has one: `import \"{id}\";`")));
        Failure::Undefined(error, ident.name).into()
    }
}
