//! The programs in `tests/programs`, `examples` and `stdlib`. In the first, a line that ends in `//! refuted KIND`,
//! `//! open KIND` or `//! fails KIND` (either) has such a goal, and every other goal is proved. A run that breaks a goal
//! would hide a false proof of it, so the prover is also asked alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use forge::ladder::{self, Context, EngineChoice, Options};
use forge::prove::{Cancel, Solvers};
use serde_json::Value;

use crate::sandbox::{FORGE, Sandbox, finish, names};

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

/// The lines and kinds of the goals that are left when nothing is run, in the functions that have one of `lines`.
fn unproved_without_runs(text: &str, lines: &BTreeSet<u64>, trap_overflow: bool) -> BTreeSet<(u64, &'static str)> {
    let (checked, solvers, cancel) = (crate::generated::checked(text), Solvers::new(FORGE.into(), 1), Cancel::new());
    let options = Options { trap_overflow, budget: 0.1, bound: 2, engine: EngineChoice::Auto, fallback_on: None };
    let (context, line) =
        (Context::new(&checked.program, &options, &solvers, &cancel), |span| u64::from(checked.sources.line(span)));
    let mut left = BTreeSet::new();
    for function in checked.program.functions().filter(|it| it.origin == forge::ir::Origin::User && it.code().is_some())
    {
        if function.spans.iter().any(|span| lines.contains(&line(*span))) {
            let argument = ladder::argument(&context, function);
            let goals = argument.goals().map(|(_, goal)| goal.obligation).filter(|goal| !argument.proves(*goal));
            left.extend(goals.map(|goal| (line(function.span(goal.site)), goal.kind.label())));
        }
    }
    left
}

fn fails_as_marked(file: &str) {
    let path = project("tests/programs").join(file);
    let text = fs::read_to_string(&path).unwrap();
    // In Rust, `//!` starts documentation.
    let opening = if file.ends_with(".rs") { "//~ " } else { "//! " };
    let marks =
        text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once(opening)?.1.to_owned())));
    let expected: BTreeSet<(u64, String)> = marks.collect();
    assert!(!expected.is_empty());
    let traps = text.contains("`--overflow trap`");
    // A hole in dead code has no goal: the tree alone leaves it open.
    let needs_a_run = |line: u64| text.lines().nth(line as usize - 1).unwrap().contains("only a run finds it");
    let claims = || expected.iter().filter(|(line, mark)| mark != "open hole" && !needs_a_run(*line));
    let left = unproved_without_runs(&text, &claims().map(|(line, _)| *line).collect(), traps);
    let is_proved = |(line, mark): &&(u64, String)| !left.contains(&(*line, mark.split_once(' ').unwrap().1));
    let proved: Vec<_> = claims().filter(is_proved).collect();
    assert!(proved.is_empty(), "{file}: the prover alone proves {proved:?}");
    for engine in ["auto", "z3"] {
        let overflow = if traps { "--overflow trap" } else { "" };
        let report = check(&path, &format!("--battery off --engine {engine} {overflow}"));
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
    arrays: "arrays.th",
    atoms: "atoms.mm",
    borrows: "borrows.th",
    collections: "collections.th",
    control: "control.th",
    data: "data.th",
    desugaring: "desugaring.th",
    facts: "facts.th",
floats: "floats.mm",
    forms: "forms.th",
    functions: "functions.mm",
    generic_traits: "generic_traits.th",
    ghost_values: "ghost_values.th",
    ghost_values_in_rust: "ghost_values.rs",
    ghosts: "ghosts.th",
    integers: "integers.th",
    lapses: "lapses.th",
    machines: "machines.th",
    modules: "modules.th",
numbers: "numbers.th",
strings: "strings.rs",
    text: "text.th",
    operators: "operators.th",
    proofs: "proofs.th",
    protocols: "protocols.mm",
    refinements: "refinements.mm",
    specs: "specs.th",
    tasks: "tasks.mm",
    sums: "sums.th",
    chains: "chains.th",
    keyed: "keyed.th",
    library: "library.th",
    traits: "traits.mm",
strength: "strength.th",
    triggers: "triggers.rs",
    trapping: "trapping.th",
traps: "traps.th",
    verus: "verus.rs",
    verus_ghosts: "ghosts.rs",
    verus_library: "verus_library.rs",
    verus_traits: "verus_traits.rs",
    widths: "widths.th",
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
fn the_library_is_proved_for_each_row_of_its_templates() {
    for part in forge::check::parts::PARTS.iter().filter(|part| part.is_template) {
        let file = part.path().replace('/', "_");
        let sandbox = Sandbox::with(&[(&file, &part.text)]);
        let report = check(&sandbox.path(&file), "--battery off");
        assert_eq!(errors(&report), [&Value::Null; 0]);
        assert_eq!(names(&report, |item| item["status"] != "proved"), [""; 0]);
    }
}

#[test]
fn the_programs_in_the_language_manual_hold() {
    let manual =
        ["docs/language.md", "docs/specs.md", "docs/proofs.md", "docs/library.md", "docs/effects.md", "docs/types.md"]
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
