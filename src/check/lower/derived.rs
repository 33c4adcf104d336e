//! Forge compares, hashes and clones by content. In Rust that is right only where the `impl` is a derived one.

use ustr::Ustr;

use super::Lowerer;
use crate::check::failure::{Outcome, unsupported};
use crate::diagnostic::Span;
use crate::ir::{Name, Type};
use crate::syntax::ast;

/// The library's functions that compare their elements, and those that clone them.
const COMPARING: [&str; 3] = ["Vec::dedup", "Vec::starts_with", "Vec::ends_with"];
const CLONING: [&str; 6] =
    ["repeated", "Vec::extend_from_slice", "Vec::resize", "Vec::fill", "Vec::clone_from_slice", "Vec::from"];

/// Each type of a Rust file, with each such trait that it does not derive. A key needs only one of `Hash` and `Ord`,
/// so those count only in a file that implements them.
pub fn underived(file: &ast::File, text: &str) -> Vec<(Ustr, &'static str)> {
    let mut found = Vec::new();
    if !file.is_rust {
        return found;
    }
    let words =
        if text.contains("Hash") || text.contains("Ord") { crate::syntax::rust_words(text) } else { Vec::new() };
    let is_implemented = |name: &&str| words.windows(2).any(|pair| pair == [*name, "for"]);
    let traits: Vec<&str> = ["Hash", "Ord"].into_iter().filter(is_implemented).chain(["PartialEq", "Clone"]).collect();
    for (prefix, item) in file.module_items() {
        let (ast::ItemKind::Struct(ast::Struct { name, .. }) | ast::ItemKind::Enum(ast::Enum { name, .. })) =
            &item.kind
        else {
            continue;
        };
        let derives = || item.attributes.iter().filter(|it| it.name.name == "derive").flat_map(|it| &it.args);
        let lacking =
            traits.iter().filter(|wanted| !derives().any(|arg| arg.key.is_some_and(|key| key.name == **wanted)));
        found.extend(lacking.map(|lacked| (Ustr::from(&format!("{prefix}{}", name.name)), *lacked)));
    }
    found
}

impl Lowerer<'_> {
    fn is_final_rust_code(&self) -> bool {
        self.in_rust() && self.in_code() && self.types.is_final()
    }

    pub(super) fn require_derived(&self, ty: &Type, traits: &[&'static str], span: Span) -> Outcome<()> {
        for wanted in traits.iter().filter(|_| self.is_final_rust_code()) {
            let lacks = |data: Name| {
                self.environment.module(data.module).is_some_and(|own| own.underived.contains(&(data.item, *wanted)))
            };
            if let Some(data) = self.environment.find_data(ty, lacks) {
                return unsupported(span, format!("a `{wanted}` of `{data}` that is not derived"));
            }
        }
        Ok(())
    }

    /// Of a map or a set.
    pub(super) fn require_plain_keys(&self, ty: &Type, span: Span) -> Outcome<()> {
        if !self.is_final_rust_code() || !super::chains::is_keyed(ty) {
            return Ok(());
        }
        let key = self.types.known(ty.arguments()[0]);
        self.require_plain_data(&key, "a key's `==`", span)?;
        self.require_derived(&key, &["Hash", "Ord"], span)
    }

    /// Of a call.
    pub(super) fn require_plain_elements(&self, callee: Name, type_args: &[Type], span: Span) -> Outcome<()> {
        let is_librarys =
            || callee.module == Name::prelude("repeated").module || crate::check::parts::rank(&callee.module).is_some();
        match (type_args, callee.item.as_str()) {
            ([element], name) if COMPARING.contains(&name) && is_librarys() => {
                self.require_plain_data(element, "`==`", span)
            }
            ([element], name) if CLONING.contains(&name) && is_librarys() => {
                self.require_derived(element, &["Clone"], span)
            }
            _ => Ok(()),
        }
    }
}
