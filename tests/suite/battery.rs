//! Proved programs, and what the battery makes of their contracts.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, item};

/// The item `f`, as `forge check` reports it.
fn judged(file: &str, text: &str, options: &str) -> Value {
    item(&Sandbox::with(&[(file, text)]).check(options), "f").clone()
}

fn witnesses(judged: &Value) -> Vec<&str> {
    judged["battery"]["survivors"].as_array().unwrap().iter().map(|one| one["witness"].as_str().unwrap()).collect()
}

#[test]
fn an_atom_that_nothing_satisfies_fails() {
    for text in [
        "atom f(n: i64) requires: n > 5 && n < 6; ensures: result == 1; body: n;",
        "type Never = i64 where v > 0 && v < 0;\natom f(n: Never) requires: true; ensures: result == 1; body: n;",
        "trusted atom lie(n: i64) requires: true; ensures: result > n && result < n; body: n;
         atom f(n: i64) requires: true; ensures: result == 1; body: lie(n);",
    ] {
        let verdict = |options| {
            let found = judged("a.mm", text, options);
            json!([found["status"], found["fails"], found["warning"]])
        };
        assert_eq!(verdict(""), json!(["vacuous", true, null]), "{text}");
        assert_eq!(verdict("--battery warn"), json!(["proved", false, "vacuous"]), "{text}");
    }
    let silent = judged("a.mm", "atom f(n: i64) requires: true; ensures: true; body: n;", "");
    assert_eq!((&silent["status"], &silent["warning"]), (&json!("proved"), &json!("vacuous")));
}

#[test]
fn a_mutant_that_performs_something_else_survives() {
    let with = |body| {
        let text = format!(
            "effect Valve;
             fn open(by: i64) req true ens true fx Valve {{ perform Valve.open(by); }}
             fn f(a: i64) -> i64 req 0 <= a && a < 1_000_000 ens result == a fx Valve {{ {body} a }}"
        );
        judged("a.th", &text, "")
    };
    for (body, witness) in [
        ("perform Valve.open(a + 5);", "f(0) performs Valve.open(6) where the body performs Valve.open(5)"),
        ("open(a + 5);", "f(0) performs Valve.open(-5) where the body performs Valve.open(5)"),
        ("for i in 0..2 { open(7); }", "f(0) performs Valve.open(7) where the body performs nothing more"),
        // No run comes upon this input unless a prover suggests it.
        ("if a * 7 == 864_192 { open(1); }", "f(123456) performs nothing more where the body performs Valve.open(1)"),
    ] {
        let found = with(body);
        assert!(witnesses(&found).contains(&witness), "{body}: {:#}", found["battery"]);
        assert_eq!((&found["status"], &found["battery"]["equivalent"]), (&json!("proved"), &json!(0)), "{body}");
    }
    // With `>=`, this opens by the same amount.
    assert_eq!(with("open(if a > 9 { 9 } else { a });")["battery"]["equivalent"], 2);
}

#[test]
fn mutants_that_no_ens_could_kill_do_not_make_a_contract_weak() {
    let text = "effect Log;
        fn f(a: u8) -> bool req true ens a > 9 ==> result ens a < 9 ==> !result fx Log
        { perform Log.note(1, 2); perform Log.note(3, 4); a > 9 }";
    let found = judged("a.th", text, "");
    assert!(witnesses(&found).len() as u64 > found["battery"]["killed"].as_u64().unwrap(), "{found:#}");
    assert_eq!(found["status"], "proved");
}

#[test]
fn no_cap_on_questions_makes_a_contract_weak() {
    let table = (1..=45).map(|row| format!("{} => {row}, ", row * 977)).collect::<String>() + "_ => 0";
    for ens in ["result == table(x)", "x > 0 ==> result == table(x)"] {
        let text = format!(
            "spec fn table(x: u32) -> u32 {{ match x {{ {table} }} }}
             fn f(x: u32) -> u32 req true ens {ens} fx pure {{ match x {{ {table} }} }}"
        );
        assert_eq!(judged("a.th", &text, "")["status"], "proved", "{ens}");
    }
}

#[test]
fn an_exact_contract_is_never_weak() {
    // Most of these mutants overflow only past what a run reaches, or change nothing that is returned.
    let text = "effect Log;
        fn f(a: u8) -> u8 req true ens result == a fx Log
        { if a > 3 { perform Log.note(a); } let mut b = a; for i in 0..3 inv b == a { b = b * 1; } b }";
    assert_eq!(judged("a.th", text, "")["status"], "proved");
}

fn status(text: &str) -> Value {
    judged("a.th", text, "")["status"].clone()
}

#[track_caller]
fn assert_vacuous(text: &str, reason: &str) -> Value {
    let vacuity = judged("a.th", text, "")["battery"]["vacuity"].clone();
    assert!(vacuity["reason"].as_str().is_some_and(|given| given.contains(reason)), "{text}: {vacuity}");
    vacuity
}

/// How many mutants are equivalent, and how many count against the contract.
fn equivalent_and_alive(judged: &Value) -> (u64, u64) {
    let count = |fate: &str| judged["battery"][fate].as_u64().unwrap();
    (count("equivalent"), count("undecided") + witnesses(judged).len() as u64)
}

#[test]
fn a_contract_that_says_nothing_is_vacuous() {
    let with = |ens| format!("fn f(x: u8) -> u8 req x < 50 ens {ens} fx pure {{ x * 2 }}");
    assert_vacuous(&with("x <= 50"), "mentions what it gives back");
    assert_vacuous(&with("result <= 255"), "holds whatever it gives back");
    assert_vacuous(&with("x == 99 ==> result == 1"), "holds whatever it gives back");
    assert_eq!(status(&with("x == 37 ==> result != 75")), "weak");
    let length = "fn f(xs: &mut [u8]) req xs.len() > 0 ens xs.len() == old(xs).len() fx pure { xs[0] = 1; }";
    assert_vacuous(length, "holds whatever it gives back");
    let by_invariant = "struct Odd { n: u8 } inv n % 2 == 1
        fn f() -> Odd req true ens result.n != 0 fx pure { Odd { n: 3 } }";
    assert_vacuous(by_invariant, "holds whatever it gives back");
    assert_vacuous("fn f(x: u8) req true ens true fx pure { }", "gives nothing back");
}

#[test]
fn a_function_that_cannot_run_is_vacuous() {
    let unmet = "fn f(x: u8) -> u8 req x > 7 req x % 2 == 0 req x < 8 req x != 3 ens result == 1 fx pure { x }";
    assert_eq!(assert_vacuous(unmet, "no input meets")["column"], unmet.find("x < 8").unwrap() + 1);
    let empty = "struct Never { n: u8 } inv n != n
        fn f(a: u8, b: Never, c: u8) -> u8 req true ens result == 1 fx pure { a }";
    assert_vacuous(empty, "no value of `b`");
    assert_vacuous("fn f(x: u8) -> u8 req true ens result == 1 fx diverge { while true { } x }", "never returns");
    let lying = "#[boundary(\"lie\")] fn lie() -> u8 req true ens result > 255 fx pure;
        fn f(x: u8) -> u8 req true ens result == 1 fx pure { if x == 1 { x } else { lie() } }";
    assert_vacuous(lying, "no result meets the contract of `lie`");
    assert_eq!(status("fn f(x: u32) -> u32 req x * 7919 == 7919 * 104_729 ens result == x fx pure { x }"), "proved");
}

#[test]
fn a_loose_contract_shows_its_survivors_and_how_to_kill_them() {
    let text = "fn f(n: u8) -> u8 req true ens result <= 9 fx pure { if n > 9 { 9 } else { n } }";
    let found = judged("a.th", text, "");
    assert_eq!(found["status"], "weak");
    let [survivors, probes] = ["survivors", "probes"].map(|list| found["battery"][list].as_array().unwrap());
    let told = |one: &Value| json!([one["original"], one["mutated"], one["witness"]]);
    assert!(survivors.iter().any(|one| told(one) == json!(["n > 9", "true", "f(0) gives 9, not 0"])), "{found:#}");
    assert_eq!(probes[0]["kind"], "wrong-result");
    let clauses: Vec<&str> = probes.iter().filter_map(|probe| probe["text"].as_str()).collect();
    let tightened = judged("a.th", &text.replace("fx pure", &format!("{} fx pure", clauses.join(" "))), "");
    assert_eq!((witnesses(&tightened), &tightened["status"]), (vec![], &json!("proved")), "{clauses:?}");
}

#[test]
fn equivalent_and_faulting_mutants_are_not_scored() {
    let text = "fn f(a: u32, b: u32) -> u32 req true
          ens result + (if a < b { a } else { b }) == (if a < b { b } else { a }) fx pure
        { if a > b { a - b } else { b - a } }";
    let found = judged("a.th", text, "");
    assert_eq!(equivalent_and_alive(&found), (1, 0), "{found:#}");
    assert!(found["battery"]["faulting"].as_u64() >= Some(4), "{found:#}");
}

#[test]
fn a_difference_that_only_a_prover_finds_is_not_taken_for_equivalence() {
    let text = "fn f(x: u64) -> u64 req x < 1_000_000 ens result == (if 3 * x == 370_368 { 1 } else { 0 }) fx pure
        { if x * 3 == 370_368 { 1 } else { 0 } }";
    assert_eq!(equivalent_and_alive(&judged("a.th", text, "")), (0, 0));
}

#[test]
fn a_loop_is_judged_without_its_annotations() {
    let text = |ens| {
        format!(
            "fn f(n: u32) -> u32 req n < 1000 ens {ens} fx pure {{
               let mut total: u32 = 0; let mut i: u32 = 0;
               while i < n inv i <= n && total == 3 * i dec n - i {{ total = total + 3; i = i + 1; }}
               total }}"
        )
    };
    assert_eq!(status(&text("result == 3 * n")), "proved");
    assert_eq!(status(&text("result < 100_000")), "weak");
}

#[test]
fn no_mutants_passes_only_for_an_exact_contract() {
    let identity = |ens| format!("fn f<T>(x: T, c: bool) -> T req true ens {ens} fx pure {{ x }}");
    let exact = judged("a.th", &identity("result == x"), "");
    assert_eq!((&exact["battery"]["killed"], equivalent_and_alive(&exact).1), (&json!(0), 0));
    assert_eq!(exact["status"], "proved");
    assert_eq!(status(&identity("c ==> result == x")), "weak");
}

#[test]
fn a_function_parameter_answers_a_mutant_as_it_did_the_body() {
    let found = judged("a.mm", "atom f(x: i64, g: atom_ref(i64) -> i64) ensures: result == g(x); body: g(x);", "");
    assert_eq!((&found["battery"]["state"], witnesses(&found)), (&json!("done"), vec![]));
}
