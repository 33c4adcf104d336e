//! Verus files: what is read and what is not, and that all that forge writes is in Verus's spelling.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish, item, names};

const EXAMPLE: &str = include_str!("../../examples/verus.rs");

fn file(items: &str) -> String {
    format!("use vstd::prelude::*;\nverus! {{\n{items}\n}} // verus!\nfn main() {{}}\n")
}

fn sandbox(items: &str) -> Sandbox {
    Sandbox::with(&[("a.rs", &file(items))])
}

fn statuses(report: &Value) -> Vec<String> {
    let status = |item: &Value| format!("{} {}", item["name"].as_str().unwrap(), item["status"].as_str().unwrap());
    report["items"].as_array().unwrap().iter().map(status).collect()
}

#[test]
fn what_is_not_modelled_is_named_and_its_callers_rest_on_it() {
    let report = sandbox(
        "fn peek(x: u8) -> (r: u8) ensures r == x {\n unsafe { x } }\n\
         fn user() -> (r: u8) ensures r == 1 { peek(1) }\nfn alone() -> (r: u8) ensures r == 1 { 1 }",
    )
    .check("a.rs");
    assert_eq!(statuses(&report), ["peek unsupported", "user proved", "alone proved", "main proved"]);
    let note = &report["diagnostics"][0];
    assert_eq!((&note["severity"], &note["line"], &report["ok"]), (&json!("note"), &json!(4), &json!(false)));
    assert!(note["message"].as_str().unwrap().contains("`unsafe`"));
    assert_eq!(item(&report, "user")["rests_on"], json!(["peek"]));
}

#[test]
fn valid_rust_that_is_not_modelled_is_no_error() {
    for items in [
        "spec fn p() -> Set<int> { Set::new(|x: int| x > 0) }",
        "spec fn p() -> Map<int, int> { Map::new(|x: int| x > 0, |x: int| x) }",
        "fn p(x: f32) {}",
        "fn p(x: &str, y: &str) -> bool { x < y }",
        "fn p() { let mut n = 0u8; let mut f = || { n = 1; }; f(); }",
        "fn p() -> impl Copy { 1u8 }",
    ] {
        assert_eq!(item(&sandbox(items).check("a.rs"), "p")["status"], "unsupported", "{items}");
    }
}

#[test]
fn what_would_be_misread_is_not_proved() {
    for items in [
        "spec fn abs(x: int) -> int { x }\nproof fn p() { use vstd::math::abs; assert(abs(-1) == -1); }",
        "fn p() -> (r: u8) ensures r == 5 { let mut x = 0; #[cfg(test)] if true { x = 5; } x }",
        "fn p() -> (r: usize) ensures r == 2 { vec![1, #[cfg(test)] 2].len() }",
        "#[derive(PartialEq, Eq, PartialOrd, Ord)] enum E { A = 5, B = 1 }\nfn p() -> (r: bool) ensures r { E::A < E::B }",
        "spec fn old(x: int) -> int { 0 }\nproof fn p(x: int) ensures old(x) == x {}",
        "uninterp spec fn size<T>() -> nat;\nproof fn p() ensures size::<&u8>() == size::<u8>() {}",
        "fn p() -> (r: bool) ensures !r { match (1u8, 9u8) { (x, _) | (_, x) if x > 5 => true, _ => false } }",
        "fn p() -> (r: u8) ensures r == 1 { let mut a = [1u8, 1]; a[{ a[0] = 9; 0 }] }",
        "fn p(v: &mut Vec<u8>) -> u8 requires old(v).len() > 9 { let (a, b) = (&mut v[7], &mut v[{ v.truncate(1); 0 }]); *a }",
        "fn p() -> (r: u8) ensures r == 1 { let mut u = vec![1u8]; if let Some(mut x) = u.get_mut(0) { *x = 5; } u[0] }",
        "fn id<T>(x: T) -> T { x }\nfn p() { let mut t = vec![1u8]; let mut q = id(&mut t); q[0] = 5; assert(t[0] == 1); }",
        "fn p() { let mut t = vec![1u8]; let r = &mut t; let mut q = vec![]; q.push(r); q[0][0] = 5; assert(t[0] == 1); }",
        "fn p(n: u64) -> (r: u64) ensures r <= i64::MAX { let mut i = 0..n; let x = i.next(); n }",
        "#[derive(Clone, Copy)] struct S;\nimpl std::ops::Add for S { type Output = S; fn add(self, o: S) -> S { o } }\nfn p(mut a: S) { a += S; }",
        "struct U { x: u8 }\nimpl U { fn default() -> U { U { x: 2 } } }\nfn p(o: Option<U>) -> U { o.unwrap_or_default() }",
        "#[derive(PartialEq, Eq, PartialOrd, Ord)] struct O;\nimpl O { fn max(&self, o: O) -> O { o } }\nfn p() -> O { O.max(O) }",
        "trait D { fn reverse_bits(self) -> u8; }\nimpl D for u8 { fn reverse_bits(self) -> u8 { 7 } }\nfn p() -> u8 { 1u8.reverse_bits() }",
        "struct M;\ntrait Q { fn q(&self); }\nimpl<T> Q for T { fn q(&self) {} }\nimpl M { fn q(&self) {} }\nfn p() { Box::new(M).q() }",
        "#[verifier::external_body] fn f() {}\nfn p() no_unwind { f() }",
    ] {
        let report = sandbox(items).check("a.rs");
        assert!(["unsupported", "error"].contains(&item(&report, "p")["status"].as_str().unwrap()), "{items}");
    }
}

#[test]
fn a_syntax_error_stays_in_its_item() {
    for broken in ["{ 1 + }", "{ (1 }", "{ if true { 1 }", "{ let }"] {
        let report =
            sandbox(&format!("fn a() -> u8 {{ 1 }}\nfn b() -> u8 {broken}\nfn c() -> u8 {{ 1 }}")).check("a.rs");
        assert_eq!(statuses(&report)[..3], ["a proved", "b error", "c proved"], "{broken}");
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_goals() {
    let goals = |name: &str, text: &str| {
        let report = Sandbox::with(&[(name, text)]).check(&format!("--battery off {name}"));
        let all = report["items"].as_array().unwrap().iter().flat_map(|item| item["goals"].as_array().unwrap());
        all.map(|goal| json!([goal["line"], goal["kind"], goal["status"], goal["text"]])).collect::<Vec<_>>()
    };
    let saved =
        format!("\u{feff}{}", EXAMPLE.replace("    ", "\t").replace("{\n", "{ // größe 漢\n").replace('\n', "\r\n"));
    let clean = goals("a.rs", EXAMPLE);
    assert!(clean.len() > 10);
    assert_eq!(goals("A.RS", &saved), clean);
}

#[test]
fn deep_nesting_is_refused_in_its_item() {
    let count = 20_000;
    for deep in
        ["(".repeat(count) + "1" + &")".repeat(count), "!".repeat(count) + "1", "1".to_owned() + &" + x".repeat(count)]
    {
        let report = sandbox(&format!("fn a(x: u8) -> u8 {{ {deep} }}\nfn b() -> u8 {{ 1 }}")).check("a.rs");
        assert_eq!(statuses(&report)[..2], ["a error", "b proved"]);
        assert_eq!(report["diagnostics"][0]["code"], "limit");
    }
}

#[test]
fn the_row_is_inferred_and_an_endless_run_is_a_warning() {
    let report = sandbox(
        "fn ends(n: u8) { let mut i = 0; while i < n { i += 1; } }\nfn spins(n: u8) { while n == 7 { } }\nfn outer() { spins(1) }",
    )
    .check("a.rs");
    assert_eq!(names(&report, |item| item["effects"]["used"] == json!(["diverge"])), ["spins", "outer"]);
    assert!(report["diagnostics"].to_string().contains("spins(7)"), "{}", report["diagnostics"]);
    assert_eq!((&report["ok"], names(&report, |item| !item["warning"].is_null())), (&json!(true), vec![]));
}

#[test]
fn repair_adds_to_the_lists_that_are_there() {
    let sandbox = sandbox(
        "fn fill(v: &mut Vec<u32>, x: &u32)
    ensures v.len() == old(v).len(), forall|k: int| 0 <= k < v.len() ==> v[k] == *x
{
    let mut i = 0;
    while i < v.len()
        invariant i <= v.len() // so far
    {
        v.set(i, *x);
        i += 1;
    }
}
fn half(a: u32, b: u32) -> (r: u32) ensures r <= a { a / b }",
    );
    sandbox.forge("repair --only proof --write a.rs");
    sandbox.forge("repair --only weaker --apply 1 a.rs");
    let text = sandbox.read("a.rs");
    for wanted in [
        "invariant i <= v.len(), // so far\n",
        "\n            forall|k: int| 0 <= k < i ==> v[k] == *x,\n        decreases\n            v.len() - i,\n    {",
        "-> (r: u32)\n    requires\n        b != 0,\n    ensures r <= a {",
    ] {
        assert!(text.contains(wanted), "{text}");
    }
    assert_eq!(sandbox.check("a.rs")["ok"], true);
}

#[test]
fn a_hole_and_a_question_are_in_verus_syntax() {
    let sandbox = sandbox(
        "fn larger(a: u8, b: u8) -> (r: u8) ensures r >= a, r >= b, r == a || r == b { if a > b { a } else { todo!() } }",
    );
    assert_eq!(statuses(&sandbox.check("a.rs"))[0], "larger open");
    let ask = |fact: &str| {
        finish(sandbox.command("goal --json a.rs ?todo --ask").arg(fact)).json()["answer"]["truth"].clone()
    };
    assert_eq!([ask("exists|k: int| a <= k <= b"), ask("a as int - b < 0")], ["proved", "false"]);
    sandbox.forge("fill a.rs ?todo");
    assert!(sandbox.read("a.rs").contains("else { b } }\n}"), "{}", sandbox.read("a.rs"));
}

#[test]
fn an_item_from_the_prompt_goes_inside_the_macro() {
    let sandbox =
        sandbox("fn one() -> (r: u8) ensures r == 1 { 2 }\nstruct S { x: u8 }\nimpl S {\n    fn kept() {}\n}");
    let typed = "fn one() -> (r: u8) ensures r == 1 { 1 }\n\nspec fn two() -> int { 2 }\n\nimpl S { fn new() -> S { S { x: 1 } } }\n\n:save\n";
    sandbox.write("typed", typed);
    finish(sandbox.command("repl a.rs").stdin(std::fs::File::open(sandbox.path("typed")).unwrap()));
    let report = sandbox.check("a.rs");
    assert_eq!(statuses(&report), ["one proved", "S::kept proved", "S::new proved", "two proved", "main proved"]);
}

#[test]
fn a_weakened_contract_is_seen() {
    let sandbox = Sandbox::committed(&[("a.rs", EXAMPLE)]);
    sandbox.edit("a.rs", "position <= i < values.len() ==>", "position < i < values.len() ==>");
    let diff = sandbox.forge("diff --json").json();
    assert_eq!(item(&diff, "lower_bound")["change"], "weaker");
}

#[test]
fn only_cargo_builds_a_rust_file() {
    let sandbox = sandbox("fn one() -> (r: u8) ensures r == 1 { 1 }");
    for line in ["build a.rs --entry one", "export verus a.rs"] {
        let ran = sandbox.forge(line);
        assert!(ran.status != 0 && format!("{}{}", ran.stdout, ran.stderr).contains("is Rust already"), "{line}");
    }
    assert_eq!(sandbox.forge("run a.rs --entry one").stdout.trim(), "1");
}

#[test]
fn a_method_that_rust_calls_unseen_is_never_ignored() {
    let equal = "PartialEq for S { fn eq(&self, other: &S) -> bool { false } }";
    let cloned = "Clone for S { fn clone(&self) -> S { S(0) } }";
    let uses = [
        (equal, "Some(S(1)) == Some(S(1));"),
        (equal, "vec![S(1)].contains(&S(1));"),
        ("Same for S { fn eq(&self, other: &S) -> bool { false } }", "(S(1), 1) == (S(1), 1);"),
        (cloned, "vec![S(1)].clone();"),
        (cloned, "vec![S(1); 2];"),
        ("Drop for S { fn drop(&mut self) {} }", "let s = S(1);"),
        ("core::ops::Deref for S { type Target = u8; fn deref(&self) -> &u8 { &0 } }", "let s = S(1);"),
        ("PartialOrd for S { fn partial_cmp(&self, other: &S) -> Option<u8> { None } }", "S(1) < S(2);"),
    ];
    for (given, used) in uses {
        let items = format!("use core::cmp::PartialEq as Same; struct S(u8); impl {given} fn user() {{ {used} }}");
        assert_eq!(item(&sandbox(&items).check("a.rs"), "user")["status"], "unsupported", "{items}");
    }
}

#[test]
fn an_impl_for_a_reference_is_not_taken_for_the_type_s_own() {
    let items = "trait T { spec fn f() -> int; } impl T for u8 { spec fn f() -> int { 1 } }
        impl T for &u8 { spec fn f() -> int { 2 } } proof fn user() ensures <&u8 as T>::f() == 1 {}";
    assert_eq!(item(&sandbox(items).check("a.rs"), "user")["status"], "unsupported");
}
