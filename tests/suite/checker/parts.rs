//! The parts of the library that need no import.

use forge::check::parts::{INDEX, PARTS};

use super::*;

fn loaded(checked: &Checked) -> Vec<String> {
    let functions = checked.program.functions().map(|function| function.name);
    functions.filter(|name| PARTS.iter().any(|part| name.module == part.id)).map(|name| name.to_string()).collect()
}

const FILLS: &str = "fn f(xs: &mut [u8]) req true ens true fx pure { xs.fill(0); }";

#[test]
fn only_the_items_that_a_program_names_are_loaded() {
    assert_eq!(loaded(&checked("atom f(fill) body: fill + 1; // xs.fill(0)")), [""; 0]);
    assert_eq!(loaded(&checked(FILLS)), ["Vec::fill"]);
}

#[test]
fn each_item_brings_all_that_it_needs() {
    let mut seen = std::collections::HashSet::new();
    for piece in INDEX.named().filter(|piece| seen.insert(piece.name)) {
        let checked = checked(&format!("const NAMES: String = \"{} ::{}\";", piece.owner, piece.name));
        assert_eq!(errors(&checked), [""; 0], "{}", piece.name);
        let mut items = checked.modules.iter().flat_map(|module| module.syntax.items_and_members());
        assert!(items.any(|item| item.name().is_some_and(|own| own.name == piece.name)), "{}", piece.name);
    }
}

#[test]
fn a_programs_own_method_hides_the_librarys() {
    let own = "trait Fill { fn fill(self: &mut Self, with: bool) req true ens true fx pure; }
        impl Fill for Vec<u8> { fn fill(self: &mut Vec<u8>, with: bool) req true ens true fx pure {} }
        fn f(xs: &mut Vec<u8>) req true ens true fx pure { xs.fill(true); }";
    accepted(&checked(own));
}

#[test]
fn a_new_word_in_one_file_leaves_the_others_checked() {
    let before = checked_all(&[("other", FILLS), ("main", "atom g() body: 1;")]);
    let edited = "atom g(o: Option<i64>) body: o.take();";
    let after = checked_after(&before, &[("other", FILLS), ("main", edited)]);
    accepted(&after);
    let [before, after] = [&before, &after].map(|checked| checked.each_module().next().unwrap().1);
    assert!(std::sync::Arc::ptr_eq(before, after));
}
