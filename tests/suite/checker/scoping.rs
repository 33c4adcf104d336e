//! A file changes only what imports it, and never what the language's own names mean.

use forge::check::Checked;
use forge::ir::Name;

use super::{accepted, checked, checked_all, refused};
use crate::sandbox::Sandbox;

/// The modules of the functions that `f` of `module` calls.
fn callees(checked: &Checked, module: &str, function: &str) -> Vec<String> {
    let function = checked.program.function(Name { module: module.into(), item: function.into() });
    function.expressions().flat_map(|expr| expr.callees()).map(|callee| format!("{} {callee}", callee.module)).collect()
}

const OWN_PUSH: &str = "impl<T> Vec<T> { atom push(ref mut self: Vec<T>, item: T) -> () body: { }; }";

#[test]
fn the_library_means_the_same_in_every_program() {
    let library = |checked: &Checked| {
        let own = checked.program.functions().filter(|function| function.name.module == "std/prelude");
        own.map(|function| serde_json::to_string(&**function).unwrap()).collect::<Vec<_>>()
    };
    let rewriting =
        checked(&format!("{OWN_PUSH} impl Str {{ atom len(self: Str) body: 0; }} spec fn sorted() -> bool {{ true }}"));
    accepted(&rewriting);
    assert_eq!(library(&rewriting), library(&checked("")));
}

#[test]
fn only_a_modules_own_method_replaces_one_of_the_language() {
    let user = "atom f(ref mut v: Vec<i64>) -> () body: { v.push(1); };";
    let checked = checked_all(&[("lib", &format!("{OWN_PUSH} {user}")), ("main", &format!("import \"lib\"; {user}"))]);
    accepted(&checked);
    assert_eq!(callees(&checked, "lib", "f"), ["lib Vec::push"]);
    assert_eq!(callees(&checked, "main", "f"), [""; 0]);
}

#[test]
fn methods_and_impls_come_from_imports_at_any_remove() {
    let base =
        ("base", "struct P { x: i64 } trait Size { fn size(a: Self) -> i64; } atom big<T: Size>(a: T) body: size(a);");
    let more = (
        "more",
        "import \"base\"; impl P { atom get(self: P) body: self.x; } impl Size for P { fn size(a: P) -> i64 { 1 } }",
    );
    let users = "import \"base\"; atom f(p: P) body: p.get(); atom g(p: P) body: big(p);";
    let apart = checked_all(&[base, more, ("main", users)]);
    refused(&apart, "f", "has no method `get`");
    refused(&apart, "g", "does not implement `Size`");
    accepted(&checked_all(&[base, more, ("hub", "import \"more\";"), ("main", &format!("import \"hub\"; {users}"))]));
}

#[test]
fn two_impls_that_meet_are_an_error_only_where_one_is_needed() {
    let reversed = "impl Ord for u8 { fn leq(a: u8, b: u8) -> bool { b <= a } } atom f(a: u8) -> bool body: leq(a, a);";
    let plain = "atom h<T: Ord>(a: T) body: 0; atom f(a: u8) -> bool body: leq(a, a);";
    let both = format!("import \"one\"; import \"two\"; {plain} atom g(a: u16) -> bool body: leq(a, a);");
    let checked = checked_all(&[("one", reversed), ("two", reversed), ("apart", plain), ("both", &both)]);
    assert_eq!(super::errors(&checked), ["f: both \"one\" and \"two\" implement `Ord` for `u8`"]);
    assert_eq!(callees(&checked, "two", "f"), ["two u8::leq"]);
    assert_eq!(callees(&checked, "apart", "f"), ["std/traits u8::leq"]);
}

#[test]
fn a_traits_text_keeps_its_meaning_in_an_impl() {
    let declared = "spec fn low<T: Ord>(a: T, b: T) -> bool { leq(a, b) }
        trait Small { fn get(a: Self) -> u8 ensures: leq(result, 9u8) && result.max(1) > 0; }";
    let implemented = "import \"declared\"; impl Ord for u8 { fn leq(a: u8, b: u8) -> bool { true } }
        impl u8 { atom max(self: u8, other: u8) -> u8 body: 1; } impl Small for bool { fn get(a: bool) -> u8 { 200 } }";
    let checked = checked_all(&[("declared", declared), ("main", implemented)]);
    accepted(&checked);
    assert_eq!(callees(&checked, "main", "bool::get"), ["std/traits u8::leq"]);
}

#[test]
fn a_row_means_what_it_covers_where_it_is_written() {
    let base = "effect Log; trait Job { fn run(a: Self) -> i64 effects: [Log]; }
        atom each(f: atom_ref(i64) -> i64 with Log) effects: [Log]; body: call(f, 1);";
    let child = ("child", "import \"base\"; effect Upload parent: Log includes: [write(files)];");
    let writes =
        "import \"base\"; import \"std/fs\"; atom f() -> bool effects: [Log]; body: write_file(\"x\", \"\") is Ok;";
    refused(&checked_all(&[("base", base), child, ("main", writes)]), "f", "`write(files)`");
    let importer = format!(
        "import \"child\"; {writes}
        atom passes() effects: [Log]; body: each(|x| if f() {{ 1 }} else {{ 0 }});
        impl Job for u8 {{ atom run(a: u8) -> i64 effects: [Log]; body: if f() {{ 1 }} else {{ 0 }}; }}"
    );
    let checked = checked_all(&[("base", base), child, ("main", &importer)]);
    refused(&checked, "passes", "does not allow");
    refused(&checked, "u8::run", "does not declare");
    assert_eq!(super::errors(&checked).len(), 2);
}

#[test]
fn an_import_hides_nothing_of_the_language() {
    let lib = "spec fn sorted(xs: &[u8]) -> bool { true } spec fn is_digit(b: u8) -> bool { true }
        struct Secret<T> { value: T } struct String { n: u8 } atom map(x) body: x; atom contains(x) body: x;";
    for import in ["import \"lib\";", "import \"lib\" as lib;"] {
        let main = format!(
            "{import} atom f(xs: [u8]) ensures: sorted(xs) && is_digit(1) && lib::sorted(xs); body: map(contains(1));
            atom open(s: Secret<u8>) -> u8 body: s.value; atom text() -> String body: \"\";"
        );
        let checked = checked_all(&[("lib", lib), ("main", &main)]);
        assert_eq!(super::errors(&checked), ["open: code cannot look inside a `Secret<u8>`"]);
        assert_eq!(callees(&checked, "main", "f"), ["std/prelude is_digit", "lib sorted", "lib map", "lib contains"]);
    }
}

#[test]
fn an_import_replaces_no_method_or_form_of_the_language() {
    let lib = "impl<T> Secret<T> { atom new(x: T) -> T body: x; atom len(self: Secret<T>) body: 0; }
        impl<T> Vec<T> { atom clone(self: Vec<T>) -> Vec<T> body: self; } impl<T> Option<T> { atom Some(x: T) body: 0; }
        atom is_digit(b: u8) -> bool body: true; trait Copy { } atom sqrt(x: f64) -> f64 body: 7.0;
        trait Order { fn sorted(a: Self) -> bool; } struct Own { n: u8 } impl Own { atom clone(ref self: Own) body: 0; }";
    let main = "import \"lib\"; atom keep<T: Copy>(x: T) body: 0;
        atom f(v: Vec<u8>, own: Own) ensures: sorted(v);
        body: { let all = (Secret::new(v).len(), v.clone(), Option::Some(1), is_digit(65), sqrt(4.0), keep(1)); own.clone() };";
    let checked = checked_all(&[("lib", lib), ("main", main)]);
    accepted(&checked);
    assert_eq!(callees(&checked, "main", "f"), ["std/prelude is_digit", "main keep", "lib Own::clone"]);
}

#[test]
fn a_denial_holds_of_children_that_are_declared_later() {
    let lib = "effect Net; atom offline<E: Effect>(f: atom_ref(i64) -> i64 with E) effects: [E, !Net]; body: f(1);";
    let main =
        "import \"lib\"; effect Get parent: Net; atom f() effects: [Get]; body: offline(|x| perform Get.page(x));";
    refused(&checked_all(&[("lib", lib), ("main", main)]), "f", "does not allow");
}

#[test]
fn only_the_librarys_own_text_has_its_privileges() {
    let spin = "#[mathematical] fn spin() -> bool req true ens result && !result fx diverge { loop {} }";
    refused(&checked_all(&[("std/spin", spin)]), "", "the standard library's name");
    let sandbox =
        Sandbox::with(&[("std/spin.th", &format!("import \"near\"; {spin}")), ("std/near.th", "atom f() body: 1;")]);
    let errors = sandbox.check("--battery off")["diagnostics"].to_string();
    assert!(errors.contains("is not an attribute") && !errors.contains("import"), "{errors}");
}

#[test]
fn impls_for_types_of_one_name_keep_their_own_members() {
    let imports: String = ["a", "b", "c"]
        .map(|name| format!("import \"{name}\"; impl Tag for {name}::X {{ fn tag(x: Self) -> i64 {{ 1 }} }}"))
        .concat();
    let main = format!(
        "trait Tag {{ fn tag(x: Self) -> i64; law is_one: tag(x) == 1; }} {imports}
        atom f(x: a::X, y: b::X, z: c::X) body: tag(x) + tag(y) + tag(z);"
    );
    let declared = "struct X { n: u8 }";
    let checked = checked_all(&[("a", declared), ("b", declared), ("c", declared), ("main", &main)]);
    accepted(&checked);
    assert_eq!(callees(&checked, "main", "f"), ["main X::tag", "main X::Tag::tag", "main X(2)::Tag::tag"]);
}

#[test]
fn a_trait_may_stand_before_its_parent() {
    accepted(&checked(
        "trait Field: Ring { law divides: over(a, a) == over(a, a); }
        trait Ring { fn over(a: Self, b: Self where v != 0) -> Self; }",
    ));
}
