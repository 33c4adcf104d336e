//! The modules inside one file: what each brings in with `use`, and what each keeps private.
//! They share the file's tables, in which an item of one is called `module::item`. A name is looked up from the module
//! in whose text it stands.

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::environment::Environment;
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, FileId, Span};
use crate::ir::Name;
use crate::syntax::ast::{self, Ident};

/// A module: the file's id, and a position in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(pub Ustr, pub usize);

#[derive(Debug, Default)]
pub struct Tree {
    file: FileId,
    /// In source order, the file itself first.
    pub modules: Vec<Inner>,
    /// Each item, and each field as `Type.field`, that only a module and those inside it may name.
    pub private: FxHashMap<Ustr, usize>,
    /// Nothing is private to the prompt.
    pub sees_all: bool,
    /// It has a `use` of all the modules of a part of the library.
    pub opens_library: bool,
}

#[derive(Debug, Default)]
pub struct Inner {
    /// What the names of its items start with.
    pub prefix: Ustr,
    inside: std::ops::Range<u32>,
    pub parent: usize,
    /// It has a `pub`, so what has none is private.
    pub has_privacy: bool,
    /// A file that could not be read has no place.
    pub children: FxHashMap<Ustr, Exported<Option<Place>>>,
    pub named: FxHashMap<Ustr, Vec<Exported<Vec<Ident>>>>,
    pub globs: Vec<Exported<Vec<Ident>>>,
}

#[derive(Clone, Debug)]
pub struct Exported<T> {
    pub what: T,
    pub is_public: bool,
}

/// The first segments of the library's paths.
pub fn is_library_root(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc" | "vstd")
        || matches!(name.trim_start_matches("verus_"), "builtin" | "builtin_macros")
}

fn field_key(owner: &str, field: &str) -> Ustr {
    format!("{owner}.{field}").into()
}

impl Inner {
    pub fn qualified(&self, name: Ustr) -> Ustr {
        if self.prefix.is_empty() { name } else { format!("{}{name}", self.prefix).into() }
    }
}

impl Tree {
    pub fn new(file: FileId, syntax: &ast::File, sees_all: bool) -> Tree {
        let root = Inner { inside: 0..u32::MAX, has_privacy: !syntax.after_pub.is_empty(), ..Inner::default() };
        Tree { file, modules: vec![root], sees_all, ..Tree::default() }
    }

    /// The innermost module around a piece of text. Text from elsewhere stands at the top of the file.
    pub fn around(&self, span: Span) -> usize {
        let count = if span.file == self.file { self.modules.len() } else { 0 };
        let mut at = self.modules[..count].partition_point(|inner| inner.inside.start <= span.start).saturating_sub(1);
        while at > 0 && !self.modules[at].inside.contains(&span.start) {
            at = self.modules[at].parent;
        }
        at
    }

    fn is_public(&self, syntax: &ast::File, from: Span, name: Span) -> bool {
        !self.modules[self.around(from)].has_privacy || syntax.has_pub(from.start..=name.start)
    }

    /// False if the module around it has a child of that name already.
    pub fn add_child(&mut self, syntax: &ast::File, (item, name): (Span, Ident), child: Option<Place>) -> bool {
        let (around, is_public) = (self.around(item), self.is_public(syntax, item, name.span));
        let children = &mut self.modules[around].children;
        let is_new = !children.contains_key(&name.name);
        children.entry(name.name).or_insert(Exported { what: child, is_public });
        is_new
    }

    /// Modules are added in source order.
    pub fn add_module(&mut self, syntax: &ast::File, item: Span, name: Ident, inside: Span) -> usize {
        let parent = self.around(item);
        self.modules.push(Inner {
            prefix: format!("{}{}::", self.modules[parent].prefix, name.name).into(),
            inside: inside.start..inside.end,
            parent,
            has_privacy: syntax.has_pub(inside.start..=inside.end),
            ..Inner::default()
        });
        self.modules.len() - 1
    }

    pub fn add_use(&mut self, syntax: &ast::File, item: Span, written: &ast::Use) {
        let (around, is_public) = (self.around(item), self.is_public(syntax, item, written.title.span));
        for ast::UseLeaf { path, name } in &written.leaves {
            let (inner, used) = (&mut self.modules[around], Exported { what: path.clone(), is_public });
            match name {
                Some(name) => inner.named.entry(name.name).or_default().push(used),
                // The library's items need no `use`.
                None if is_library_root(&path[0].name) && !inner.children.contains_key(&path[0].name) => {
                    self.opens_library |= path[path.len() - 1].name != "prelude";
                }
                None => inner.globs.push(used),
            }
        }
    }

    /// Notes whether an item, and each of its fields, is private.
    pub fn add_item(&mut self, syntax: &ast::File, name: Name, item: &ast::Item) {
        let around = self.around(item.span);
        let Some(own) = item.name().filter(|_| self.modules[around].has_privacy) else { return };
        if !self.is_public(syntax, item.span, own.span) {
            self.private.insert(name.item, around);
        }
        if let ast::ItemKind::Struct(record) = &item.kind {
            let hidden = record.fields.iter().filter(|field| !syntax.has_pub(field.span.start..=field.span.start));
            self.private.extend(hidden.map(|field| (field_key(&name.item, &field.name.name), around)));
        }
    }
}

impl Environment {
    pub fn tree(&self, module: Ustr) -> Option<&Tree> {
        self.scope(module).map(|scope| &scope.tree).filter(|tree| !tree.modules.is_empty())
    }

    /// Whether text in `viewer` may name what is private to `home`.
    pub(super) fn is_inside(&self, viewer: Place, home: Place) -> bool {
        self.tree(viewer.0).is_some_and(|tree| {
            tree.sees_all
                || viewer.0 == home.0 && tree.modules[viewer.1].prefix.starts_with(&*tree.modules[home.1].prefix)
        })
    }

    pub(super) fn private_to(&self, name: Name) -> Option<Place> {
        Some(Place(name.module, *self.tree(name.module)?.private.get(&name.item)?))
    }

    /// A question about a module, such as an entry's argument, is no text of that module and sees all.
    fn is_hidden(&self, module: Ustr, name: Name, span: Span) -> bool {
        let tree = self.tree(module).filter(|tree| tree.file == span.file);
        self.private_to(name)
            .zip(tree)
            .is_some_and(|(home, tree)| !self.is_inside(Place(module, tree.around(span)), home))
    }

    /// Refuses an item that the text at `span` of `module` may not name.
    pub fn require_visible(&self, module: Ustr, name: Name, span: Span) -> Outcome<()> {
        if self.is_hidden(module, name, span) { private(name, span) } else { Ok(()) }
    }

    pub fn require_visible_field(&self, module: Ustr, owner: Name, field: Ident) -> Outcome<()> {
        let may_hide = self.tree(owner.module).is_some_and(|tree| !tree.private.is_empty());
        if may_hide && self.is_hidden(module, Name { item: field_key(&owner.item, &field.name), ..owner }, field.span) {
            let message = format!("the field `{}` of `{owner}` is private", field.name);
            return advise(
                Code::Name,
                field.span,
                message,
                "write `pub` before it, or reach it through a `pub` function",
            );
        }
        Ok(())
    }
}

pub(super) fn private<T>(name: impl std::fmt::Display, span: Span) -> Outcome<T> {
    advise(Code::Name, span, format!("`{name}` is private"), "write `pub` before it: its module has `pub` items")
}
