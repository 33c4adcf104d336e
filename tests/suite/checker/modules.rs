//! `mod`, `use` and `pub`.

use super::{accepted, checked, checked_after, checked_all, errors, refused};

const STACK: &str = "pub struct Stack { items: Vec<u8>, pub limit: u8 }
    impl Stack {
        pub atom new() -> Stack body: Stack { items: Vec::new(), limit: Self::USUAL };
        atom inner(self: Stack) body: 0;
        const USUAL: u8 = 9;
    }
    atom helper() body: 1;
    pub atom shown() body: helper();";

#[test]
fn what_lacks_pub_is_private_to_a_module_that_has_it() {
    let uses = [
        "lib::helper()",
        "lib::Stack::new().inner()",
        "lib::Stack::new().items",
        "lib::Stack::USUAL",
        "lib::Stack { limit: 1, ..lib::Stack::new() }",
        "match lib::Stack::new() { lib::Stack { items, .. } => 1 }",
        "{ let s = lib::Stack::new(); s.items.push(1); 0 }",
    ];
    let in_each_way = |library: &str, user: &str| {
        let from_a_file = |heading: &str| checked_all(&[("lib", library), ("main", &format!("{heading} {user}"))]);
        [checked(&format!("mod lib {{ {library} }} {user}")), from_a_file("mod lib;"), from_a_file("import \"lib\";")]
    };
    for used in uses {
        let user = format!("atom f() body: {used};");
        in_each_way(STACK, &user).iter().for_each(|checked| refused(checked, "f", "is private"));
        in_each_way(&STACK.replace("pub ", ""), &user).iter().for_each(accepted);
    }
    in_each_way(STACK, "atom f() body: (lib::shown(), lib::Stack::new().limit);").iter().for_each(accepted);
    refused(&checked_all(&[("lib", STACK), ("main", "import \"lib\"; atom f() body: helper();")]), "f", "is private");
}

#[test]
fn a_module_sees_what_is_private_around_it_but_only_by_a_path() {
    let outer = "atom secret() body: 1; pub atom other() body: 2;";
    accepted(&checked(&format!("{outer} mod inner {{ use super::*; atom f() body: secret() + crate::secret(); }}")));
    refused(&checked(&format!("{outer} mod inner {{ atom f() body: secret(); }}")), "inner::f", "no function `secret`");
}

#[test]
fn a_use_must_name_one_thing() {
    let two = "mod a { atom f() body: 1; } mod b { atom f() body: 2; }";
    refused(&checked(&format!("{two} use a::*; use b::*; atom g() body: f();")), "g", "two items called `f`");
    refused(&checked(&format!("{two} use a::f; atom f() body: 3;")), "use a::f", "would have the name of `f`");
    let missing = checked(&format!("{two} use a::pow10; atom g() ensures: pow10(0) == 1; body: 1;"));
    refused(&missing, "use a::pow10", "`a` has no `pow10`");
    refused(&missing, "g", "its `use` has an error");
    let circle = checked("mod a { use crate::b::f; use crate::b::*; } mod b { use crate::a::f; use crate::a::*; }");
    assert_eq!(errors(&circle).len(), 2);
}

#[test]
fn a_path_of_the_library_never_means_the_users_item() {
    accepted(&checked("use std::nothing::at_all; use vstd::prelude::*; atom f() body: 1;"));
    refused(
        &checked("atom nothing() body: 1; atom f() body: std::mem::nothing();"),
        "f",
        "library has no `mem::nothing`",
    );
    accepted(&checked("enum Option { Own } atom f() -> std::option::Option<u8> body: core::option::Option::Some(1);"));
}

#[test]
fn a_file_reaches_those_beside_it_through_crate() {
    let files = [("a", "pub atom f() body: 1;"), ("b", "use crate::a::f; pub atom g() body: f();")];
    accepted(&checked_all(&[files[0], files[1], ("main", "mod a; mod b; atom h() body: b::g();")]));
    refused(&checked_all(&[files[0], ("main", "mod a; atom h() body: f();")]), "h", "no function `f`");
}

#[test]
fn a_second_check_notices_a_change_of_pub_or_of_module() {
    let program = |inside: &str| format!("mod a {{ {inside} }} atom g() body: a::f();");
    let first = checked(&program("atom f() body: 1; atom e() body: 1;"));
    accepted(&first);
    let second = checked_after(&first, &[("main", &program("atom f() body: 1; pub atom e() body: 1;"))]);
    refused(&second, "g", "is private");
    let third = checked_after(&second, &[("main", &program("pub atom f() body: 1; pub atom e() body: 1;"))]);
    accepted(&third);
    refused(
        &checked_after(&third, &[("main", &program("atom f() body: 1; pub atom e() body: 1;"))]),
        "g",
        "is private",
    );
}

#[test]
fn modules_nest_only_so_deep() {
    let deep = checked(&("mod a { ".repeat(5_000) + &"}".repeat(5_000)));
    assert!(errors(&deep).iter().any(|said| said.contains("nest more than 32 deep")));
}
