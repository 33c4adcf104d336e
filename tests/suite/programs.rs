//! The programs in `tests/programs`, `examples` and `stdlib`. In the first, a line that ends in `//! refuted KIND`,
//! `//! open KIND` or `//! fails KIND` (either) has such a goal, and every other goal is proved.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, finish, names};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn check(path: &Path, options: &str) -> Value {
    finish(Sandbox::with(&[]).command(&format!("check --json --no-cache {options}")).arg(path)).json()
}

fn goals(report: &Value) -> impl Iterator<Item = &Value> {
    report["items"].as_array().unwrap().iter().flat_map(|item| item["goals"].as_array().unwrap())
}

fn errors(report: &Value) -> Vec<&Value> {
    report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error").collect()
}

fn fails_as_marked(file: &str) {
    let path = project("tests/programs").join(file);
    let text = fs::read_to_string(&path).unwrap();
    let marks =
        text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once("//! ")?.1.to_owned())));
    let expected: BTreeSet<(u64, String)> = marks.collect();
    assert!(!expected.is_empty());
    for engine in ["auto", "z3"] {
        let report = check(&path, &format!("--battery off --engine {engine}"));
        assert_eq!(errors(&report), [&Value::Null; 0]);
        let mark = |goal: &Value| {
            let [status, kind] = ["status", "kind"].map(|field| goal[field].as_str().unwrap());
            let either = (goal["line"].as_u64().unwrap(), format!("fails {kind}"));
            if status != "unknown" && expected.contains(&either) {
                either
            } else {
                (either.0, format!("{status} {kind}"))
            }
        };
        let failed: BTreeSet<_> = goals(&report).filter(|goal| goal["status"] != "proved").map(mark).collect();
        let (missing, extra) = (&expected - &failed, &failed - &expected);
        assert!(missing.is_empty() && extra.is_empty(), "{file} on {engine}: missing {missing:?}, extra {extra:?}");
    }
}

macro_rules! programs {
    ($($name:ident: $file:literal,)*) => {$(
        #[test]
        fn $name() {
            fails_as_marked($file);
        }
    )*};
}

programs! {
    atoms: "atoms.mm",
    collections: "collections.th",
    control: "control.th",
    data: "data.th",
    desugaring: "desugaring.th",
    floats: "floats.mm",
    functions: "functions.mm",
    integers: "integers.th",
    machines: "machines.th",
    protocols: "protocols.mm",
    refinements: "refinements.mm",
    specs: "specs.th",
    tasks: "tasks.mm",
    sums: "sums.th",
    traits: "traits.mm",
}

#[test]
fn the_examples_and_the_library_are_proved_and_the_fast_engine_closes_most_goals() {
    let reports = [check(&project("examples"), ""), check(&project("stdlib"), "--battery off")];
    for report in &reports {
        assert_eq!(errors(report), [&Value::Null; 0]);
        assert_eq!(names(report, |item| item["status"] != "proved" && item["status"] != "trusted"), [""; 0]);
        assert_eq!(report["level"], "L3");
    }
    let all = || reports.iter().flat_map(goals);
    assert!(2 * all().filter(|goal| goal["engine"] == "fast").count() >= all().count());
}

#[test]
fn the_programs_in_the_language_manual_hold() {
    let manual = ["docs/language.md", "docs/effects.md", "docs/types.md"]
        .map(|page| fs::read_to_string(project(page)).unwrap())
        .concat();
    let blocks: Vec<&str> = manual.split("```").skip(1).step_by(2).collect();
    assert!(!blocks.is_empty());
    for (_, program) in blocks.iter().filter_map(|block| block.split_once('\n')).filter(|(kind, _)| *kind != "toml") {
        let sandbox = Sandbox::with(&[("manual.th", program)]);
        let report = check(&sandbox.path("manual.th"), "--battery off");
        assert_eq!((&report["level"], &report["diagnostics"]), (&"L3".into(), &Value::Array(Vec::new())), "{program}");
    }
}
