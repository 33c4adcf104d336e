//! Gives each item of a module an entry and a name, and each message of the parser its item.

use std::sync::Arc;

use ustr::Ustr;

use super::groups::Member;
use super::{Checker, Input};
use crate::check::failure::{Outcome, fail};
use crate::check::item::{Declared, ItemKind};
use crate::check::lower::{Extent, Uses};
use crate::check::resolve::names::{Definition, Scope, prop_of, token_name};
use crate::check::resolve::signature;
use crate::check::resolve::tree::{Exported, Place, Tree};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Name, Site, Spelling};
use crate::syntax::ast;

pub struct Entry<'a> {
    pub declared: Declared,
    pub item: &'a ast::Item,
    pub member: Option<Member>,
    /// What the names of the items in its module start with.
    pub prefix: Ustr,
    /// Still on its way into the program.
    pub present: bool,
    /// What an earlier check made of it still holds, so the phases pass it by.
    pub is_reused: bool,
    /// The absent items that it names.
    pub blocked_by: Vec<Name>,
    /// Where it first calls back into its cycle, if it need not end.
    pub endless_call: Option<Site>,
    pub made: Made,
}

/// An item as IR.
#[derive(Clone, Debug, Default)]
pub struct Made {
    pub function: Option<Arc<Function>>,
    /// What all but a function's body needs.
    pub interface: Uses,
    pub body: Uses,
    /// How many of the function's locals and sites are its contract's.
    pub contract: Extent,
}

impl Made {
    /// Its own function first.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.function.iter().chain(&self.interface.generated).chain(&self.body.generated)
    }

    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Arc<Function>> {
        self.function.iter_mut().chain(&mut self.interface.generated).chain(&mut self.body.generated)
    }

    pub fn mentions(&self) -> impl Iterator<Item = Name> {
        self.interface.mentions.iter().chain(&self.body.mentions).map(|(name, _)| *name)
    }
}

impl<'a> Entry<'a> {
    pub fn new(declared: Declared, item: &'a ast::Item, member: Option<Member>) -> Self {
        let (prefix, blocked_by, endless_call, made) = Default::default();
        Entry { declared, item, member, prefix, present: true, is_reused: false, blocked_by, endless_call, made }
    }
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
        ast::ItemKind::Use(_) => ast::ItemKeyword::Use,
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
        ast::ItemKeyword::Import | ast::ItemKeyword::Use => ItemKind::Import,
        ast::ItemKeyword::Effect => ItemKind::Effect,
        ast::ItemKeyword::Resource => ItemKind::Resource,
        ast::ItemKeyword::Other => ItemKind::Other,
    };
    let spelling =
        if let ast::ItemKeyword::Function(kind) = keyword { signature::spelling(kind) } else { Spelling::Thermite };
    let (name, name_span) = match (&item.kind, item.name()) {
        (ast::ItemKind::Import(import), _) => (format!("{:?}", import.path.text).into(), import.path.span),
        (ast::ItemKind::Prop(prop), _) => (token_name(&prop.name.name), prop.name.span),
        (_, Some(ident)) => (ident.name, ident.span),
        (_, None) => (Ustr::default(), item.span),
    };
    let name = Name { module, item: name };
    Declared {
        name,
        kind,
        spelling,
        span: item.span,
        name_span,
        has_errors: false,
        is_unsupported: false,
        is_external: item.attributes.iter().any(|attribute| attribute.name.name == "external"),
        waits_for: Vec::new(),
        is_blocked: false,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn enter(&mut self, Input { module, links, syntax_errors, .. }: &Input<'a>) {
        let id = module.source.id;
        let scope = &mut Scope { roots: links.roots.clone(), implied: links.implied.clone(), ..Scope::default() };
        let (mut imports, syntax) = (links.imports.iter(), &*module.syntax);
        scope.tree = Tree::new(module.source.file, syntax, module.source.sees_roots);
        let siblings =
            links.siblings.iter().map(|(name, id)| (*name, Exported { what: Some(Place(*id, 0)), is_public: false }));
        scope.tree.modules[0].children.extend(siblings);
        for (prefix, item) in syntax.module_items() {
            let group = self.entries.len();
            let target = matches!(item.kind, ast::ItemKind::Import(_)).then(|| imports.next()).flatten();
            let mut declared = describe(id, item);
            declared.name = in_module(prefix, declared.name);
            self.add(Entry { prefix, ..Entry::new(declared, item, None) }, (syntax, scope), target);
            let ast::ItemKind::Group(ast::Group { kind, members, .. }) = &item.kind else { continue };
            let members = if item.as_module().is_some() { &[] } else { &members[..] };
            for item in members {
                let mut declared = Declared { name: self.member_name(group, item), ..describe(id, item) };
                if matches!(kind, ast::GroupKind::Trait { .. }) || declared.kind == ItemKind::Alias {
                    declared.kind = ItemKind::Group;
                }
                let member = Member { group, declared: None, is_inherited: false };
                self.add(Entry { prefix, ..Entry::new(declared, item, Some(member)) }, (syntax, scope), None);
                if let ast::GroupKind::Impl { of: None, .. } | ast::GroupKind::Extern { .. } = kind {
                    scope.tree.add_item(syntax, self.entries[self.entries.len() - 1].declared.name, item);
                }
            }
        }
        self.environment.own.scope = std::mem::take(scope);
        syntax_errors.iter().for_each(|error| self.adopt(error.clone()));
    }

    fn add(
        &mut self,
        entry: Entry<'a>,
        (syntax, scope): (&ast::File, &mut Scope),
        target: Option<&Result<Ustr, Diagnostic>>,
    ) {
        self.entries.push(entry);
        let entry = self.entries.len() - 1;
        let placed =
            self.admit_member(entry).and_then(|()| place(&self.entries[entry], syntax, &mut scope.tree, target));
        if let Err(failure) = placed.and_then(|()| self.define(entry, scope, target)) {
            self.remove(entry, failure);
        }
    }

    /// Gives a message of the parser to the item that it lies in.
    fn adopt(&mut self, mut diagnostic: Diagnostic) {
        let before = self.entries.partition_point(|entry| entry.item.span.start <= diagnostic.span.start);
        if let Some(entry) = before.checked_sub(1)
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

    fn define(&mut self, entry: usize, scope: &mut Scope, target: Option<&Result<Ustr, Diagnostic>>) -> Outcome<()> {
        let Entry { item, prefix, declared: Declared { name, name_span, .. }, .. } = self.entries[entry];
        let definition = match &item.kind {
            ast::ItemKind::Use(_) => return Ok(()),
            ast::ItemKind::Import(import) if import.is_module => {
                return target.expect("each import has been followed").clone().map(drop).map_err(Into::into);
            }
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
                return open(scope, import, target.expect("each import has been followed"));
            }
            ast::ItemKind::Effect(_) => Definition::Effect,
            ast::ItemKind::Resource(_) => Definition::Resource,
            ast::ItemKind::Broken(_) => Definition::Broken,
        };
        // A prop is written `P`, and its item is `Established<P>`.
        let written = Name { item: prop_of(name).map_or(name.item, Ustr::from), ..name };
        if let Some(earlier) = self.positions.get(&written) {
            let error = Diagnostic::error(Code::Name, name_span, format!("`{written}` is defined twice"));
            let earlier = self.entries[*earlier].declared.name_span;
            return Err(error.with_label(earlier, "first defined here").with_help("rename or remove one").into());
        }
        if !name.item.is_empty() {
            self.positions.insert(name, entry);
            self.positions.insert(written, entry);
            // The name of an `impl` or of its member is not one that a path can hold.
            let own = written.item.strip_prefix(prefix.as_str()).unwrap_or(&written.item);
            scope.items.extend((!own.contains([' ', ':', '.'])).then_some((written.item, definition)));
        }
        match &item.kind {
            ast::ItemKind::Enum(choice) => (0..).zip(&choice.variants).for_each(|(position, variant)| {
                scope
                    .variants
                    .entry(format!("{prefix}{}", variant.name.name).into())
                    .or_default()
                    .push((name, position));
            }),
            ast::ItemKind::Alias(alias) => drop(self.environment.own.aliases.insert(name, Arc::new(alias.clone()))),
            ast::ItemKind::Const(constant) => drop(self.environment.own.constant_texts.insert(name, constant.clone())),
            ast::ItemKind::Broken(_) => self.withdraw(entry),
            _ => {}
        }
        Ok(())
    }
}

/// The full name of an item of a module.
fn in_module(prefix: Ustr, name: Name) -> Name {
    match prop_of(name) {
        _ if prefix.is_empty() || name.item.is_empty() => name,
        Some(prop) => Name { item: token_name(&format!("{prefix}{prop}")), ..name },
        None => Name { item: format!("{prefix}{name}").into(), ..name },
    }
}

/// Puts an item of a module in the file's tree.
fn place(entry: &Entry, syntax: &ast::File, tree: &mut Tree, target: Option<&Result<Ustr, Diagnostic>>) -> Outcome<()> {
    let Entry { item, member, declared, .. } = entry;
    let (name, child) = match &item.kind {
        _ if member.is_some() => return Ok(()),
        _ if let Some((name, module)) = item.as_module() => {
            (name, Some(Place(declared.name.module, tree.add_module(syntax, item.span, name, module.inside))))
        }
        ast::ItemKind::Import(ast::Import { alias: Some(name), is_module: true, .. }) => {
            (*name, target.and_then(|target| target.as_ref().ok()).map(|file| Place(*file, 0)))
        }
        ast::ItemKind::Use(used) => {
            tree.add_use(syntax, item.span, used);
            return Ok(());
        }
        _ => {
            tree.add_item(syntax, declared.name, item);
            return Ok(());
        }
    };
    if tree.add_child(syntax, (item.span, name), child) {
        return Ok(());
    }
    crate::check::failure::advise(
        Code::Name,
        name.span,
        format!("`{}` is defined twice", name.name),
        "rename or remove one",
    )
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
