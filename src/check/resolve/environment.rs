//! What is known of a module's items without reading their bodies, and of the modules that it imports.
//! Nothing else is in reach, so a file changes only what imports it.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use super::names::Scope;
use super::parts::PARTS;
use super::rows::Coverage;
use super::signature::Signature;
use super::traits::Traits;
use crate::check::failure::{Failure, Outcome};
use crate::diagnostic::Span;
use crate::ir::{DataType, Effect, Expr, Function, Impl, Name, Trait};
use crate::syntax::ast;
use crate::validate::Items;

pub type Table<T> = IndexMap<Name, T, FxBuildHasher>;
pub type Modules = FxHashMap<Ustr, Arc<Declarations>>;

/// What one module declares.
#[derive(Debug, Default)]
pub struct Declarations {
    pub id: Ustr,
    /// Its text is the standard library's own.
    pub is_embedded: bool,
    /// Its position among the library's parts, if it is one.
    pub part: Option<usize>,
    pub is_rust: bool,
    /// In a Rust file, the types that may have an `impl` of their own for a trait that forge takes to go by content.
    pub underived: Vec<(Ustr, &'static str)>,
    pub scope: Scope,
    /// All that it imports, at any remove. Their impls, methods and effects apply to it.
    pub visible: Vec<Ustr>,
    pub data: Table<Arc<DataType>>,
    pub signatures: Table<Arc<Signature>>,
    pub aliases: Table<Arc<ast::Alias>>,
    /// Each is a tree of literals.
    pub constants: Table<Expr>,
    /// For the lengths of arrays, which are read before the constants have their values.
    pub constant_texts: Table<ast::Const>,
    /// Of the Rust enums that can be cast.
    pub discriminants: Table<Vec<dashu_int::IBig>>,
    pub resources: Table<ast::Resource>,
    pub effects: Table<Arc<ast::EffectItem>>,
    /// Pairs of an effect and one that it covers.
    pub relations: Vec<(Effect, Effect)>,
    pub traits: Traits,
    /// The items that will not be in the program, each with the undefined names that it waits for.
    pub absent: Table<Vec<Ustr>>,
    /// Empty until the module has been checked.
    pub functions: Table<Arc<Function>>,
}

impl Declarations {
    /// Whether it is a part of the library that `user` may use.
    pub fn sees_as_part(&self, user: Option<&Declarations>) -> bool {
        let is_for_rust = |module: &Declarations| module.part.is_some_and(|rank| PARTS[rank].is_for_rust);
        self.part.is_some() && (!is_for_rust(self) || user.is_some_and(|user| user.is_rust || is_for_rust(user)))
    }
}

#[derive(Debug, Default)]
pub struct Environment {
    /// Of the module that is being checked.
    pub own: Declarations,
    imported: Arc<Modules>,
    /// The library's parts, the last first, and the prelude's traits if one of them has those.
    pub(super) given: Vec<Ustr>,
    pub(super) coverage: Coverage,
    /// Constants without a value yet, and atoms whose body has yet to complete their signature; with whether each is
    /// being worked out.
    pub unsettled: FxHashMap<Name, bool>,
    /// How many names have been compared with misspelt ones.
    pub(super) compared: AtomicUsize,
}

impl Environment {
    /// For text that stands in `module`, which is `own` or one of the `imported`.
    pub fn new(own: Declarations, imported: Arc<Modules>, module: Ustr) -> Environment {
        let mut parts: Vec<_> = imported.values().filter(|module| module.part.is_some()).collect();
        parts.sort_by_key(|module| std::cmp::Reverse(module.part));
        let traits = Ustr::from(super::traits::PRELUDE_TRAITS);
        let traits = parts.iter().any(|part| part.visible.contains(&traits)).then_some(traits);
        let given = parts.iter().map(|part| part.id).chain(traits).collect();
        let mut environment = Environment { own, imported, given, ..Environment::default() };
        environment.coverage = environment.seen(module).flat_map(|seen| &seen.relations).copied().collect();
        environment
    }

    pub fn module(&self, id: Ustr) -> Option<&Declarations> {
        if id == self.own.id { Some(&self.own) } else { self.imported.get(&id).map(|module| &**module) }
    }

    pub fn is_rust(&self, module: Ustr) -> bool {
        self.module(module).is_some_and(|module| module.is_rust)
    }

    /// `module`, and all that it imports at any remove.
    pub fn seen(&self, module: Ustr) -> impl Iterator<Item = &Declarations> + Clone {
        let own = self.module(module);
        let visible = own.map_or(&[][..], |own| &own.visible);
        let given = self.given.iter().filter(move |id| **id != module && !visible.contains(id));
        own.into_iter().chain(visible.iter().chain(given).filter_map(|id| self.module(*id)))
    }

    /// An item's entry in a table of the module that declares it.
    pub fn find<T>(&self, name: Name, table: fn(&Declarations) -> &Table<T>) -> Option<&T> {
        table(self.module(name.module)?).get(&name)
    }

    pub fn require(&self, name: Name, span: Span) -> Outcome<()> {
        if self.is_absent(name) { Err(Failure::Absent(name, span).into()) } else { Ok(()) }
    }

    pub fn is_absent(&self, name: Name) -> bool {
        self.find(name, |module| &module.absent).is_some()
    }

    /// It also answers for the type of a function value, which no item declares.
    pub fn get_data(&self, name: Name) -> Option<&DataType> {
        let declared = self.find(name, |module| &module.data);
        declared.or_else(|| name.is_function_value().then(DataType::of_values)).map(|data| &**data)
    }

    pub fn data(&self, name: Name) -> &DataType {
        self.get_data(name).expect("a type that can be named is declared")
    }

    pub fn get_signature(&self, name: Name) -> Option<&Signature> {
        self.find(name, |module| &module.signatures).map(|signature| &**signature)
    }

    pub fn signature(&self, name: Name) -> &Signature {
        self.get_signature(name).expect("a function that can be named is declared")
    }

    pub fn alias(&self, name: Name) -> &ast::Alias {
        self.find(name, |module| &module.aliases).expect("an alias that can be named is declared")
    }

    /// A function of a module that has been checked. The name of a generated one does not tell its module.
    pub fn imported_function(&self, name: Name) -> Option<&Arc<Function>> {
        match self.imported.get(&name.module) {
            Some(module) => module.functions.get(&name),
            None if name.module == self.own.id => None,
            None => self.imported.values().find_map(|module| module.functions.get(&name)),
        }
    }
}

impl Items for Environment {
    fn function(&self, name: Name) -> &Function {
        self.imported_function(name).expect("what names an absent function is pruned")
    }

    fn data(&self, name: Name) -> Option<&DataType> {
        self.get_data(name)
    }

    fn trait_named(&self, name: Name) -> &Trait {
        self.declared_trait(name)
    }

    fn implementation(&self, name: Name) -> &Impl {
        Environment::implementation(self, name)
    }
}
