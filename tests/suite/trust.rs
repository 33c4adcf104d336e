//! Forge's own decisions, in `src/trust/decisions`: they are proved, and the Rust that forge runs is built from them.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::{Sandbox, names};

const TRUST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/trust");
const STRICTLY: &str = "--require L3 --battery gate --overflow prove";

fn decisions() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for file in fs::read_dir(Path::new(TRUST).join("decisions")).unwrap().map(Result::unwrap) {
        sandbox.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    sandbox
}

/// `FORGE_REGENERATE=1` writes the Rust anew.
#[test]
fn the_decisions_are_proved_and_their_rust_is_fresh() {
    let sandbox = decisions();
    let report = sandbox.check(STRICTLY);
    let is_sound = |item: &serde_json::Value| {
        item["level"] == "L3" && (item["kind"] != "fn" || item["battery"]["killed"].as_u64() > Some(0))
    };
    assert_eq!(names(&report, |item| !is_sound(item)), [""; 0]);
    assert_eq!(
        json!([report["ok"], report["level"], report["scope"], report["diagnostics"]]),
        json!([true, "L3", "end-to-end", []])
    );

    sandbox.build(&format!("{STRICTLY} --emit lib --checks boundary --out built"));
    // A library ends with a copy of `stdlib/runtime`, which forge has already.
    let built = sandbox.read("built/src/lib.rs");
    let fresh = format!("{}use super::runtime as rt;\n", built.split_once("mod rt {\n").unwrap().0);
    let file = Path::new(TRUST).join("generated.rs");
    if std::env::var_os("FORGE_REGENERATE").is_some() {
        fs::write(&file, &fresh).unwrap();
    }
    let is_fresh = fs::read_to_string(file).unwrap() == fresh;
    assert!(is_fresh, "src/trust/generated.rs is stale: run `FORGE_REGENERATE=1 cargo test --test suite trust::`");
}

#[test]
fn a_decision_that_breaks_its_promise_is_refuted() {
    let slips = [
        ("covered_by", "effects.th", "let above = found[next];", "let above = next;"),
        ("standing", "levels.th", "Outcome::Refuted => return Standing::Refuted", "Outcome::Refuted => ran_out = true"),
        ("grants", "sandbox.th", "permit is UpdateFiles && reads && writes", "permit is UpdateFiles"),
        ("claim", "levels.th", "(Status::Trusted, Some(L0))", "(Status::Trusted, Some(L3))"),
        ("weakest", "levels.th", "(None, _) | (Some(L0), Some(_))", "(Some(L0), Some(_))"),
        ("meets_floor", "battery.th", "{ killed > 0 && ", "{ "),
    ];
    let sandbox = decisions();
    slips.iter().for_each(|(_, file, from, to)| sandbox.edit(file, from, to));
    let report = sandbox.check("--battery off --budget 0.05");
    let (mut refuted, mut expected) = (names(&report, |item| item["status"] == "refuted"), slips.map(|slip| slip.0));
    refuted.sort_unstable();
    expected.sort_unstable();
    assert_eq!(refuted, expected);
}
