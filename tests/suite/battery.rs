//! What the battery makes of impossible contracts, exact ones, and mutants that differ only in their effects.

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
