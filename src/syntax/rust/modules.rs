//! `use` and `mod`, and the members of traits and impls that are no functions.

use verus_syn::{self as syn, UseTree};

use super::item::Content;
use super::{Read, Reader};
use crate::syntax::ast::{self, Attribute, Function, GroupKind, Ident, ItemKind, Type, TypeKind, UseLeaf};

impl Reader<'_> {
    pub(super) fn used(&mut self, written: &syn::ItemUse) -> Read<ItemKind> {
        let (span, mut leaves) = (self.span(&written.use_token).to(self.span(&written.tree)), Vec::new());
        self.leaves(&written.tree, &mut Vec::new(), &mut leaves)?;
        let title = self.titled(self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(ItemKind::Use(ast::Use { title: Ident { name: title.into(), span }, leaves }))
    }

    fn leaves(&mut self, tree: &UseTree, path: &mut Vec<Ident>, found: &mut Vec<UseLeaf>) -> Read<()> {
        let (last, name) = match tree {
            UseTree::Path(own) => {
                path.push(self.ident(&own.ident));
                self.nested(tree, |this| this.leaves(&own.tree, path, found))?;
                path.pop();
                return Ok(());
            }
            UseTree::Group(own) => {
                return own
                    .items
                    .iter()
                    .try_for_each(|inner| self.nested(tree, |this| this.leaves(inner, path, found)));
            }
            UseTree::Name(own) => (Some(self.ident(&own.ident)), None),
            UseTree::Rename(own) => (Some(self.ident(&own.ident)), Some(self.ident(&own.rename))),
            UseTree::Glob(_) => (None, None),
        };
        let path: Vec<Ident> = path.iter().copied().chain(last.filter(|last| last.name != "self")).collect();
        let Some(&own) = path.last() else { return self.unsupported(tree, "this `use`") };
        found.push(UseLeaf { name: last.map(|_| name.unwrap_or(own)), path });
        Ok(())
    }

    pub(super) fn module(&self, written: &syn::ItemMod) -> (GroupKind, Ident) {
        let name = self.ident(&written.ident);
        let title =
            Ident { name: format!("mod {}", name.name).into(), span: self.span(&written.mod_token).to(name.span) };
        (GroupKind::Module { name }, title)
    }

    pub(super) fn file_module(&self, written: &syn::ItemMod) -> Read<ItemKind> {
        let name = self.ident(&written.ident);
        if written.content.is_some() {
            return self.unsupported(&written.ident, "a module this deep");
        }
        let path = ast::Text { text: name.name.to_string(), span: name.span };
        Ok(ItemKind::Import(ast::Import { path, alias: Some(name), is_module: true }))
    }

    pub(super) fn declared_type(&mut self, written: &syn::TraitItemType) -> Read<ItemKind> {
        let (name, generics) = (self.ident(&written.ident), self.generics(&written.generics)?);
        if written.default.is_some() {
            return self.unsupported(&written.ident, "an associated type with a default");
        }
        let ty = Type { kind: TypeKind::Impl(self.bounds(&written.bounds)?), span: name.span };
        Ok(ItemKind::Alias(ast::Alias { name, generics, ty }))
    }

    pub(super) fn member_type(&mut self, written: &syn::ImplItemType) -> Read<ItemKind> {
        let (name, generics) = (self.ident(&written.ident), self.generics(&written.generics)?);
        Ok(ItemKind::Alias(ast::Alias { name, generics, ty: self.ty(&written.ty)? }))
    }

    pub(super) fn member_constant(
        &mut self,
        attributes: &[syn::Attribute],
        (name, ty, value): (&syn::Ident, &syn::Type, Option<&syn::Expr>),
    ) -> Read<Content> {
        let name = self.ident(name);
        let mut content = self.declaration(attributes, |this| match value {
            Some(value) => Ok(ItemKind::Const(ast::Const { name, ty: this.ty(ty)?, value: this.expr(value)? })),
            None => Ok(ItemKind::Function(Function::of_constant(name, this.ty(ty)?, None))),
        })?;
        content.0.kept.extend(value.is_none().then(|| Attribute::constant(name)));
        Ok(content)
    }
}
