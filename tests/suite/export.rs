//! `forge export`. The checks that need cvc5, or the other verifiers' crates, are in `.ci/exports`.

use std::process::Command;

use crate::sandbox::{MIDPOINT, Sandbox, finish};

const FORMS: &str = include_str!("../exports/forms.th");

#[test]
fn a_kani_harness_fails_just_where_forge_refutes() {
    let sandbox = Sandbox::with(&[("forms.th", FORMS)]);
    let exported = sandbox.forge("export kani forms.th");
    assert_eq!(exported.status, 0, "{}", exported.stderr);
    let harnesses: Vec<&str> =
        exported.stdout.lines().filter_map(|line| line.strip_prefix("pub fn check_")?.split('(').next()).collect();
    let calls: String = harnesses.iter().map(|name| format!("try_harness(\"{name}\", check_{name});")).collect();
    sandbox
        .write("main.rs", format!("{}{}fn main() {{ {calls} }}", exported.stdout, include_str!("../exports/kani.rs")));
    // `kani FILE` takes rustc's first edition.
    let compiled = finish(Command::new("rustc").args(["--edition=2015", "main.rs"]).current_dir(sandbox.path(".")));
    assert_eq!(compiled.status, 0, "{}", compiled.stderr);

    let report = sandbox.check("forms.th --battery off");
    let expected = report["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["kind"] != "spec fn" && item["status"] != "trusted");
    let expected = expected.map(|item| {
        let name = item["name"].as_str().unwrap();
        assert_eq!(item["status"], if name.starts_with("wrong_") { "refuted" } else { "proved" }, "{name}");
        format!("{name} {}\n", if name.starts_with("wrong_") { "fails" } else { "passes" })
    });
    assert_eq!(finish(&mut Command::new(sandbox.path("main"))).stdout, String::from_iter(expected));
}

#[test]
fn the_deductive_formats_carry_the_contract_with_exact_arithmetic() {
    let sandbox = Sandbox::with(&[("forms.th", FORMS)]);
    for (format, item, wanted) in [
        ("verus", "halve", "(result as int) == quotient(x as int, 2int),"),
        ("verus", "order", "(*final(xs))@.to_multiset() == (*old(xs))@.to_multiset(),"),
        ("verus", "width", "requires\n            Range_inv"),
        ("verus", "count_down", "decreases\n                    n_now as int,"),
        ("creusot", "halve", "#[ensures(result@ == (x@ / 2))]"),
        ("creusot", "order", "#[ensures((^xs)@.permutation_of((*xs)@))]"),
        ("creusot", "doubled", "#[trusted]\n#[requires(true)]\n#[ensures(result@ < 100)]\npub fn reading"),
    ] {
        let exported = sandbox.forge(&format!("export {format} forms.th --item {item}"));
        assert!(exported.status == 0 && exported.stdout.contains(wanted), "{}{}", exported.stdout, exported.stderr);
    }
}

#[test]
fn every_quantifier_has_a_trigger_that_verus_accepts() {
    let text = "fn f(xs: &[u8], n: u8) -> u8
          req sorted(xs) && forall(k, 0, n, k * k != 2) && forall(m, 0, xs.len(), xs[m] > 0)
          ens true fx pure { 0 }";
    let exported = Sandbox::with(&[("a.th", text)]).forge("export verus a.th").stdout;
    let clauses: Vec<&str> = exported.lines().filter(|line| line.contains("forall|")).collect();
    assert!(clauses[0].trim_start().starts_with("forall|t: int| #![trigger xs@[t]] "), "{exported}");
    assert!(clauses[1].contains("#![trigger considered(k)]") && exported.contains("spec fn considered"), "{exported}");
    assert!(!clauses[2].contains("trigger"), "{exported}");
}

#[test]
fn what_a_format_cannot_carry_is_left_out_with_its_callers_and_named() {
    let more = "fn has(k: u8) -> bool req true ens result fx alloc {\n Map::from([(k, 1)]).contains_key(k) }\n\
                fn asks() -> bool req true ens result fx alloc { has(1) }";
    let sandbox = Sandbox::with(&[("a.th", &[MIDPOINT, more].concat()), ("broken.th", "fn f( {")]);
    for format in ["verus", "kani", "creusot"] {
        let ran = sandbox.forge(&format!("export {format} a.th"));
        assert!(
            ran.status == 1
                && ran.stdout.contains("fn mid(")
                && !ran.stdout.contains("has")
                && !ran.stdout.contains("asks")
        );
        for wanted in ["it has a map", "a.th:7", "it needs `has`, which has a map"] {
            assert!(ran.stderr.contains(wanted), "{}", ran.stderr);
        }
    }
    let broken = sandbox.forge("export smt2 broken.th");
    assert_eq!((broken.status, broken.stdout.as_str()), (1, ""));
    assert_eq!(sandbox.forge("export smt2 a.th --item absent").status, 2);
}

#[test]
fn the_req_of_a_spec_function_is_never_dropped_in_silence() {
    let text = "spec fn share(n: u8) -> int req n > 0 { 100 / n }
                fn all() -> u8 req true ens result == share(1) fx pure { 100 }";
    let ran = Sandbox::with(&[("a.th", text)]).forge("export verus a.th");
    assert!(ran.status == 1 && ran.stderr.contains("a spec function's `req`"), "{}", ran.stderr);
}

#[test]
fn a_law_is_never_dropped_in_silence() {
    let text = "trait J { fn j(a: Self, b: Self) -> Self; law c: j(a, b) == j(b, a); }
                impl J for i64 { fn j(a: i64, b: i64) -> i64 { a } }";
    let ran = Sandbox::with(&[("a.th", text)]).forge("export kani a.th");
    assert!(
        ran.status == 1 && ran.stderr.contains("`i64.c` is left out for Kani: it is a trait's law"),
        "{}",
        ran.stderr
    );
}

#[test]
fn each_goal_is_announced_by_its_address_and_no_text_leaves_its_comment() {
    let text = "fn f(s: String) -> u8 req true ens s != \"\n(assert false)\" || result > 0 fx pure { 0 }";
    let sandbox = Sandbox::with(&[("a.th", &[MIDPOINT, text].concat())]);
    let script = sandbox.forge("export smt2 a.th").stdout;
    for wanted in ["(echo \"mid.overflow#1 unproved\")", "(echo \"mid.ens#1.1 proved\")", "(echo \"f.ens#1 unproved\")"]
    {
        assert!(script.contains(wanted), "{script}");
    }
    assert!(!script.contains("\n(assert false)\""), "{script}");
}
