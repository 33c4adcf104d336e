//! Takes every item through the checker's phases, in order, and keeps each error with its item.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::data::{self, Written};
use super::environment::{Definition, Environment, Scope};
use super::failure::{Failure, Outcome, fail};
use super::groups::Member;
use super::lower::{self, Extent, Uses};
use super::modules::Loaded;
use super::traits::{self, Owner, Role};
use super::{Checked, Declared, ItemKind, Module, signature};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Name, Origin, Passing, Program, Spelling};
use crate::syntax::ast;
use crate::threads;

pub struct Checker<'a> {
    pub environment: Environment,
    pub entries: Vec<Entry<'a>>,
    /// The entry that owns each name.
    pub positions: FxHashMap<Name, usize>,
    pub diagnostics: Vec<Diagnostic>,
    /// By a group's entry, what its members have from it.
    pub owners: FxHashMap<usize, Owner>,
}

pub struct Entry<'a> {
    pub declared: Declared,
    pub item: &'a ast::Item,
    pub origin: Origin,
    /// Still on its way into the program.
    pub present: bool,
    /// The absent items that it names.
    pub blocked_by: Vec<Name>,
    /// What all but a function's body needs.
    pub interface: Uses,
    pub body: Uses,
    pub function: Option<Arc<Function>>,
    /// How many of the function's locals and sites are its contract's.
    pub contract: Extent,
    pub member: Option<Member>,
}

impl<'a> Entry<'a> {
    pub fn new(declared: Declared, item: &'a ast::Item, origin: Origin, member: Option<Member>) -> Self {
        let (blocked_by, interface, body, function, contract) = Default::default();
        Entry { declared, item, origin, present: true, blocked_by, interface, body, function, contract, member }
    }
}

pub fn check(loaded: &Loaded) -> Checked {
    let (environment, entries, positions, diagnostics, owners) = Default::default();
    let mut checker = Checker { environment, entries, positions, diagnostics, owners };
    for (module, errors) in loaded.modules.iter().zip(&loaded.diagnostics) {
        checker.enter(module, errors, loaded);
    }
    checker.each(Checker::declare_effect);
    checker.each(Checker::declare_resource);
    checker.each(Checker::declare_ownership);
    checker.each(Checker::declare_alias);
    checker.each(Checker::declare_trait);
    checker.each(Checker::close_trait);
    checker.each(Checker::declare_type);
    checker.each(Checker::declare_prop);
    checker.refuse_infinite_types();
    checker.each(Checker::declare_impl);
    checker.inherit_impls();
    checker.each(Checker::declare_value);
    checker.each(Checker::conform_method);
    checker.each(Checker::settle);
    checker.each(Checker::check_alias);
    checker.each(Checker::lower_trait);
    checker.each(Checker::lower_conditions);
    checker.lower_functions();
    checker.each(Checker::list_resources);
    checker.each(Checker::lower_prop);
    checker.each(Checker::refuse_forged_tokens);
    checker.refuse_conjured_tokens();
    checker.prune();
    checker.check_recursion();
    checker.check_resources();
    checker.check_ownership();
    checker.check_stand_ins();
    checker.check_effects();
    checker.each(Checker::lower_machine);
    checker.spread_waiting();
    let program = Arc::new(checker.program());
    let Checker { environment, entries, mut diagnostics, .. } = checker;
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    let mut own: Vec<(usize, Entry)> =
        entries.into_iter().enumerate().filter(|(_, entry)| entry.origin == Origin::User).collect();
    own.sort_by_key(|(position, entry)| entry.member.map_or(*position, |member| member.group));
    let items = own.into_iter().map(|(_, entry)| entry.declared).collect();
    Checked { program, items, diagnostics, modules: loaded.modules.clone(), environment: Arc::new(environment) }
}

pub(super) fn describe(module: Ustr, item: &ast::Item) -> Declared {
    let keyword = match &item.kind {
        ast::ItemKind::Function(function) => ast::ItemKeyword::Function(function.kind),
        ast::ItemKind::Prop(_) => ast::ItemKeyword::Prop,
        ast::ItemKind::Machine(_) => ast::ItemKeyword::Machine,
        ast::ItemKind::Struct(_) => ast::ItemKeyword::Struct,
        ast::ItemKind::Enum(_) => ast::ItemKeyword::Enum,
        ast::ItemKind::Const(_) => ast::ItemKeyword::Const,
        ast::ItemKind::Alias(_) => ast::ItemKeyword::Alias,
        ast::ItemKind::Group(_) => ast::ItemKeyword::Group,
        ast::ItemKind::Law(_) => ast::ItemKeyword::Law,
        ast::ItemKind::Import(_) => ast::ItemKeyword::Import,
        ast::ItemKind::Effect(_) => ast::ItemKeyword::Effect,
        ast::ItemKind::Resource(_) => ast::ItemKeyword::Resource,
        ast::ItemKind::Broken(broken) => broken.keyword,
    };
    let kind = match keyword {
        ast::ItemKeyword::Function(ast::FunctionKind::Exec | ast::FunctionKind::Atom) => ItemKind::Function,
        ast::ItemKeyword::Function(ast::FunctionKind::Spec) => ItemKind::Spec,
        ast::ItemKeyword::Function(ast::FunctionKind::Proof) => ItemKind::Lemma,
        ast::ItemKeyword::Prop => ItemKind::Prop,
        ast::ItemKeyword::Machine => ItemKind::Machine,
        ast::ItemKeyword::Struct => ItemKind::Struct,
        ast::ItemKeyword::Enum => ItemKind::Enum,
        ast::ItemKeyword::Const => ItemKind::Const,
        ast::ItemKeyword::Alias => ItemKind::Alias,
        ast::ItemKeyword::Group | ast::ItemKeyword::Law => ItemKind::Group,
        ast::ItemKeyword::Import => ItemKind::Import,
        ast::ItemKeyword::Effect => ItemKind::Effect,
        ast::ItemKeyword::Resource => ItemKind::Resource,
        ast::ItemKeyword::Other => ItemKind::Other,
    };
    let spelling =
        if let ast::ItemKeyword::Function(kind) = keyword { signature::spelling(kind) } else { Spelling::Thermite };
    let (name, name_span) = match (&item.kind, item.name()) {
        (ast::ItemKind::Import(import), _) => (format!("{:?}", import.path.text).into(), import.path.span),
        (ast::ItemKind::Prop(prop), _) => (super::tokens::token_name(&prop.name.name), prop.name.span),
        (_, Some(ident)) => (ident.name, ident.span),
        (_, None) => (Ustr::default(), item.span),
    };
    let name = Name { module, item: name };
    Declared { name, kind, spelling, span: item.span, name_span, has_errors: false, waits_for: Vec::new() }
}

impl<'a> Checker<'a> {
    /// Runs a phase on each item that is still present, and removes those that fail it.
    fn each(&mut self, phase: fn(&mut Self, usize) -> Outcome<()>) {
        for entry in 0..self.entries.len() {
            if self.entries[entry].present
                && let Err(failure) = phase(self, entry)
            {
                self.remove(entry, failure);
            }
        }
    }

    pub(super) fn program(&self) -> Program {
        let functions = self.entries.iter().filter(|entry| entry.present).flat_map(|entry| {
            entry.function.iter().chain(&entry.interface.generated).chain(&entry.body.generated).cloned()
        });
        let made = self.entries.iter().filter(|entry| entry.present).flat_map(|entry| &entry.interface.types);
        let (traits, is_present) = (&self.environment.traits, |name| !self.environment.absent.contains(&name));
        let declared = traits.declared.values().filter(|each| is_present(each.name)).cloned().map(Arc::new);
        let impls = traits.impls.values().flatten().filter(|each| is_present(each.name)).cloned().map(Arc::new);
        Program::new(functions, self.environment.data.values().chain(made).cloned(), declared, impls)
    }

    fn enter(&mut self, module: &'a Module, syntax_errors: &[Diagnostic], loaded: &Loaded) {
        let id = module.source.id;
        let mut scope = Scope::default();
        if module.source.sees_roots {
            scope.roots = loaded.roots.iter().copied().filter(|root| *root != id).collect();
        }
        if module.source.sees_roots || traits::names_a_prelude_trait(&module.syntax.items) {
            scope.implied.extend(Some(traits::PRELUDE_TRAITS.into()).filter(|implied: &Ustr| *implied != id));
        }
        let (first, origin) = (self.entries.len(), if module.is_library { Origin::Library } else { Origin::User });
        for item in &module.syntax.items {
            let group = self.entries.len();
            self.add(Entry::new(describe(id, item), item, origin, None), &mut scope, loaded);
            let ast::ItemKind::Group(ast::Group { kind, members, .. }) = &item.kind else { continue };
            for item in members {
                let mut declared = Declared { name: self.member_name(group, item), ..describe(id, item) };
                if let ast::GroupKind::Trait { .. } = kind {
                    declared.kind = ItemKind::Group;
                }
                let member = Member { group, declared: None, is_inherited: false };
                self.add(Entry::new(declared, item, origin, Some(member)), &mut scope, loaded);
            }
        }
        self.environment.scopes.insert(id, scope);
        for error in syntax_errors {
            self.adopt(first, error.clone());
        }
    }

    fn add(&mut self, entry: Entry<'a>, scope: &mut Scope, loaded: &Loaded) {
        self.entries.push(entry);
        let entry = self.entries.len() - 1;
        if let Err(failure) = self.admit_member(entry).and_then(|()| self.define(entry, scope, loaded)) {
            self.remove(entry, failure);
        }
    }

    /// Gives a message of the parser to the item that it lies in, among the entries from `first` on.
    fn adopt(&mut self, first: usize, mut diagnostic: Diagnostic) {
        let before = self.entries[first..].partition_point(|entry| entry.item.span.start <= diagnostic.span.start);
        if let Some(entry) = before.checked_sub(1).map(|offset| first + offset)
            && diagnostic.is_error()
            && diagnostic.span.start < self.entries[entry].item.span.end
        {
            let Entry { declared, item, .. } = &self.entries[entry];
            let name = declared.name.item;
            if diagnostic.item.is_none() && !name.is_empty() {
                diagnostic.item = Some(name.to_string());
            }
            let in_body = matches!(&item.kind, ast::ItemKind::Function(function) if matches!(function.body, ast::Body::Broken(_)));
            if !in_body && diagnostic.item.as_deref() == Some(&name) {
                self.withdraw(entry);
            }
        }
        self.diagnostics.push(diagnostic);
    }

    fn define(&mut self, entry: usize, scope: &mut Scope, loaded: &Loaded) -> Outcome<()> {
        let Entry { item, declared: Declared { name, name_span, .. }, .. } = self.entries[entry];
        let definition = match &item.kind {
            ast::ItemKind::Function(_) => Definition::Function,
            ast::ItemKind::Prop(_) => Definition::Prop,
            ast::ItemKind::Machine(_) => Definition::Machine,
            ast::ItemKind::Struct(record) => Definition::Data { arity: record.generics.len() },
            ast::ItemKind::Enum(choice) => Definition::Data { arity: choice.generics.len() },
            ast::ItemKind::Const(_) => Definition::Constant,
            ast::ItemKind::Alias(_) => Definition::Alias,
            ast::ItemKind::Group(_) | ast::ItemKind::Law(_) => Definition::Trait,
            ast::ItemKind::Import(import) => {
                signature::require_attributes(&item.attributes, &[], "an import")?;
                return open(scope, import, &loaded.imports[&import.path.span]);
            }
            ast::ItemKind::Effect(_) => Definition::Effect,
            ast::ItemKind::Resource(_) => Definition::Resource,
            ast::ItemKind::Broken(_) => Definition::Broken,
        };
        // A prop is written `P`, and its item is `Established<P>`.
        let written = Name { item: super::prop_of(name).map_or(name.item, Ustr::from), ..name };
        if let Some(earlier) = self.positions.get(&written) {
            let error = Diagnostic::error(Code::Name, name_span, format!("`{written}` is defined twice"));
            let earlier = self.entries[*earlier].declared.name_span;
            return Err(error.with_label(earlier, "first defined here").with_help("rename or remove one").into());
        }
        if !name.item.is_empty() {
            self.positions.insert(name, entry);
            self.positions.insert(written, entry);
            // The name of an `impl` or of its member is not one that a path can hold.
            scope.items.extend((!written.item.contains([' ', ':', '.'])).then_some((written.item, definition)));
        }
        match &item.kind {
            ast::ItemKind::Enum(choice) => (0..).zip(&choice.variants).for_each(|(position, variant)| {
                scope.variants.entry(variant.name.name).or_default().push((name, position));
            }),
            ast::ItemKind::Alias(alias) => drop(self.environment.aliases.insert(name, Arc::new(alias.clone()))),
            ast::ItemKind::Broken(_) => self.withdraw(entry),
            _ => {}
        }
        Ok(())
    }

    fn declare_alias(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared: Declared { name, .. }, interface, .. } = &mut self.entries[entry];
        let ast::ItemKind::Alias(alias) = &item.kind else { return Ok(()) };
        signature::require_attributes(&item.attributes, &[], "an alias")?;
        let (environment, type_params, mentions) =
            (&self.environment, &signature::type_params(&alias.generics)?, &mut interface.mentions);
        super::types::TypeReader { environment, module: name.module, type_params, own: None, mentions, infer: None }
            .read(&alias.ty)
            .map(drop)
    }

    fn check_alias(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, interface, .. } = &mut self.entries[entry];
        if let ast::ItemKind::Alias(alias) = &item.kind {
            interface.mentions.extend(lower::alias(&self.environment, declared.name, alias)?.mentions);
        }
        Ok(())
    }

    fn declare_type(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared, interface, .. } = &mut self.entries[entry];
        let Some(written) = Written::of(item) else { return Ok(()) };
        let data =
            data::declare(&self.environment, declared.name, &item.attributes, &written, &mut interface.mentions)?;
        self.environment.data.insert(data.name, Arc::new(data));
        Ok(())
    }

    fn declare_value(&mut self, entry: usize) -> Outcome<()> {
        let owner = self.owner(entry)?;
        let Entry { item, declared: Declared { name, .. }, interface, .. } = &mut self.entries[entry];
        match &item.kind {
            ast::ItemKind::Function(function) => {
                let signature = signature::declare(
                    &self.environment,
                    *name,
                    &item.attributes,
                    function,
                    owner,
                    &mut interface.mentions,
                )?;
                if signature.needs_its_body() && signature.owner.role.of_trait().is_none() {
                    self.environment.unsettled.insert(*name);
                }
                self.environment.signatures.insert(*name, signature);
            }
            ast::ItemKind::Const(_) => {
                signature::require_attributes(&item.attributes, &[], "a constant")?;
                self.environment.unsettled.insert(*name);
            }
            _ => {}
        }
        Ok(())
    }

    /// Works out a constant's value or the rest of an atom's signature, after those that it needs.
    fn settle(&mut self, entry: usize) -> Outcome<()> {
        let mut pending = vec![self.entries[entry].declared.name];
        while let Some(&name) = pending.last().filter(|name| self.environment.unsettled.contains(name)) {
            self.environment.settling.insert(name);
            let entry = self.positions[&name];
            match self.try_to_settle(entry).map_err(|failure| *failure) {
                Err(Failure::Needs(other, _)) if !self.environment.settling.contains(&other) => {
                    pending.push(other);
                    continue;
                }
                Err(failure) => self.remove(entry, failure.into()),
                Ok(()) => {}
            }
            self.environment.settling.remove(&name);
            self.environment.unsettled.remove(&name);
            pending.pop();
        }
        Ok(())
    }

    fn try_to_settle(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared: Declared { name, .. }, .. } = self.entries[entry];
        match &item.kind {
            ast::ItemKind::Const(constant) => {
                let (value, uses) = lower::constant(&self.environment, name.module, constant)?;
                self.environment.constants.insert(name, value);
                self.entries[entry].interface = uses;
            }
            ast::ItemKind::Function(function) => {
                let mut signature = self.environment.signatures[&name].clone();
                let (result, stored) = lower::draft(&self.environment, &signature, function);
                match result {
                    Ok(Some((result, uses))) if signature.result.is_none() => {
                        signature.result = Some(result);
                        let types =
                            uses.mentions.into_iter().filter(|(name, _)| self.environment.data.contains_key(name));
                        self.entries[entry].interface.mentions.extend(types);
                    }
                    Err(failure) if signature.result.is_none() || matches!(*failure, Failure::Needs(..)) => {
                        return Err(failure);
                    }
                    _ => {}
                }
                for local in stored {
                    signature.params[local.index()].passing = Passing::MutSlice;
                }
                signature.params.iter_mut().for_each(|param| param.lent_if_stored = false);
                if signature.result.is_none() {
                    self.withdraw(entry);
                } else {
                    self.environment.signatures.insert(name, signature);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn is_in_a_trait(&self, entry: &Entry) -> bool {
        let group = entry.member.and_then(|member| self.owners.get(&member.group));
        group.is_some_and(|owner| matches!(owner.role, Role::Declares(_)))
    }

    /// Each sees the same environment, so they are lowered side by side; `prune` finds the users of one that fails.
    fn lower_functions(&mut self) {
        let lowered = threads::each_small(&self.entries, |entry| match &entry.item.kind {
            ast::ItemKind::Function(function) if entry.present && !self.is_in_a_trait(entry) => {
                let signature = &self.environment.signatures[&entry.declared.name];
                let is_broken = matches!(function.body, ast::Body::Broken(_));
                Some((lower::function(&self.environment, signature, function, entry.origin), is_broken))
            }
            _ => None,
        });
        for (entry, lowered) in lowered.into_iter().enumerate() {
            let Some((lowered, is_broken)) = lowered else { continue };
            for failure in lowered.failures {
                self.report(entry, failure);
            }
            let target = &mut self.entries[entry];
            target.declared.has_errors |= is_broken;
            target.interface.merge(lowered.interface);
            (target.body, target.contract) = (lowered.body, lowered.contract);
            target.function = lowered.function.map(Arc::new);
            if target.function.is_none() {
                self.withdraw(entry);
            }
        }
    }

    fn lower_conditions(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, declared: Declared { name, .. }, .. } = self.entries[entry];
        match &item.kind {
            _ if self.is_in_a_trait(&self.entries[entry]) => {}
            ast::ItemKind::Law(_) => self.lower_declaration(entry)?,
            _ if let Some(written) = Written::of(item) => {
                let uses = lower::invariants(&self.environment, name, &written.fields(), written.invariants())?;
                let data = self.environment.data.get_mut(&name).expect("a present type is declared");
                let generated = uses.generated.iter().map(|function| function.name);
                Arc::make_mut(data).invariants = generated.filter(|function| function.module == name.module).collect();
                self.entries[entry].interface.merge(uses);
            }
            ast::ItemKind::Effect(_) => {
                self.entries[entry].interface.merge(lower::effect_condition(&self.environment, name)?);
            }
            _ => {}
        }
        Ok(())
    }
}

fn open(scope: &mut Scope, import: &ast::Import, target: &Result<Ustr, Diagnostic>) -> Outcome<()> {
    let file = import.path.text.rsplit('/').next().unwrap_or_default();
    let alias = import.alias.map_or_else(|| file.split('.').next().unwrap_or(file).into(), |alias| alias.name);
    let module = target.as_ref().ok().copied();
    match (scope.aliases.get(&alias), import.alias) {
        (Some(earlier), Some(written)) if *earlier != module => {
            return fail(Code::Import, written.span, format!("another import is called `{alias}` already"));
        }
        (Some(_), _) => {}
        (None, _) => drop(scope.aliases.insert(alias, module)),
    }
    let module = target.clone()?;
    if !scope.imported.contains(&module) {
        scope.imported.push(module);
    }
    Ok(())
}
