//! `use`, the modules inside a file, and `pub`.

use std::ops::RangeInclusive;

use ustr::Ustr;

use super::{File, Group, GroupKind, Ident, Item, ItemKind};

pub const MAX_MODULE_DEPTH: usize = 32;

/// `use a::{b, c::*};`
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// Its text, without the `;`.
    pub title: Ident,
    pub leaves: Vec<UseLeaf>,
}

/// One path of a `use`, written out. `a::{self}` is `a`.
#[derive(Clone, Debug, PartialEq)]
pub struct UseLeaf {
    /// Never empty.
    pub path: Vec<Ident>,
    /// What it is called here; none for `path::*`.
    pub name: Option<Ident>,
}

impl Item {
    /// The name and the contents of a `mod name { … }`.
    pub fn as_module(&self) -> Option<(Ident, &Group)> {
        match &self.kind {
            ItemKind::Group(group @ Group { kind: GroupKind::Module { name }, .. }) => Some((*name, group)),
            _ => None,
        }
    }
}

impl File {
    /// The items of the file and of the modules in it, in source order. Each comes with what its full name starts with,
    /// such as `outer::inner::`.
    pub fn module_items(&self) -> Vec<(Ustr, &Item)> {
        fn add<'a>(prefix: Ustr, items: &'a [Item], found: &mut Vec<(Ustr, &'a Item)>) {
            for item in items {
                found.push((prefix, item));
                if let Some((name, module)) = item.as_module() {
                    add(format!("{prefix}{}::", name.name).into(), &module.members, found);
                }
            }
        }
        let mut found = Vec::with_capacity(self.items.len());
        add(Ustr::default(), &self.items, &mut found);
        found
    }

    /// Whether a `pub` stands before a token that starts at one of these offsets.
    pub fn has_pub(&self, offsets: RangeInclusive<u32>) -> bool {
        let first = self.after_pub.partition_point(|offset| offset < offsets.start());
        self.after_pub.get(first).is_some_and(|offset| offsets.contains(offset))
    }
}
