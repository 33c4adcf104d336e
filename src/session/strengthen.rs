//! Adds a suggested clause to a function's text, in the layout of the clauses that it has.

use super::Update;
use super::workspace::is_block_of;
use crate::diagnostic::FileId;
use crate::repair::layout::{Layout, Section, spliced};
use crate::syntax::ast::{Item, ItemKind};
use crate::syntax::parse_text;

impl Update {
    /// The text to define so that a function of the report has one more postcondition, such as a survivor suggests.
    pub fn with_clause(&self, file: &str, name: &str, clause: &str) -> Option<String> {
        with_clause(&self.documents.iter().find(|document| document.name == file)?.text, name, clause)
    }
}

fn with_clause(text: &str, name: &str, clause: &str) -> Option<String> {
    let (file, _) = parse_text(FileId::default(), text);
    let named = file.module_items().into_iter().find_map(|(prefix, item)| {
        let name = name.strip_prefix(prefix.as_str()).filter(|_| item.as_module().is_none())?;
        let (owner, own) = name.rsplit_once("::").unzip();
        let is_named = |item: &&Item| item.name().is_some_and(|ident| ident.name == own.unwrap_or(name));
        let is_owner = |owner| item.name().is_some_and(|title| is_block_of(&title.name, owner));
        owner.map_or(Some(item).filter(is_named), |owner| {
            item.members().iter().find(is_named).filter(|_| is_owner(owner))
        })
    })?;
    let item = file.items.iter().find(|item| named.span.end <= item.span.end)?;
    let ItemKind::Function(function) = &named.kind else { return None };
    let splice = Layout { text, function, is_rust: file.is_rust }.add_to_contract(Section::Ensures, clause);
    Some(spliced(&text[..item.span.end as usize], &[splice]).split_off(item.span.start as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_follows_the_last_one_in_either_spelling() {
        let text = "fn f() -> u8\n  req true\n  ens result < 9\n  fx pure\n{ 1 }\natom g(x) ensures: true; body: x;\natom h() body: 1;";
        let added = |name, clause| with_clause(text, name, clause).unwrap();
        assert_eq!(
            added("f", "ens result > 0"),
            "fn f() -> u8\n  req true\n  ens result < 9\n  ens result > 0\n  fx pure\n{ 1 }"
        );
        assert_eq!(added("g", "ensures: result == x;"), "atom g(x) ensures: result == x; body: x;");
        assert_eq!(added("h", "ensures: result == 1"), "atom h() ensures: result == 1; body: 1;");
    }
}
