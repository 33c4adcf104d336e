//! What a report does not show of the battery: the mutants that it does not make, and its being cancelled.

use std::sync::Arc;

use super::mutants;
use crate::check::{ModuleSource, NoImports, check};
use crate::diagnostic::Sources;
use crate::ir::{Expr, ExprKind, Name, Program, Type};
use crate::ladder::{self, Context, EngineChoice, Options};
use crate::prove::{Cancel, Solvers};

fn checked(text: &str) -> (Sources, Arc<Program>) {
    let mut sources = Sources::new();
    let root = ModuleSource::new("test", sources.add("test.th", text));
    let checked = check(&mut sources, &[root], &mut NoImports);
    assert!(!checked.has_errors(), "{:#?}", checked.diagnostics);
    (sources, checked.program)
}

fn f() -> Name {
    Name { module: "test".into(), item: "f".into() }
}

#[test]
fn mutants_leave_annotations_and_sealed_types_alone() {
    let (sources, program) = checked(
        "#[sealed] struct Key { id: u8 }
         #[boundary(\"key\")] fn key(id: u8) -> Key req true ens result.id == id fx pure;
         fn f(n: u8) -> Key req true ens true fx pure { assert n + 41 > 0; for i in 0..n inv i < 42 + n { } key(n) }",
    );
    let function = program.function(f());
    for mutation in mutants::mutations(&program, function) {
        assert!(!sources.snippet(function.span(mutation.site)).contains('4'), "{mutation:?}");
        let mutant = mutants::mutant(&program, function, &mutation);
        let builds = |expr: &Expr| matches!((&expr.kind, &expr.ty), (ExprKind::Construct(..), Type::Data(..)));
        assert!(!mutant.code().unwrap().descendants().any(builds), "{mutation:?}");
    }
}

#[test]
fn a_cancelled_battery_says_so() {
    let (_, program) = checked("fn f(x: u8) -> u8 req true ens result == x fx pure { x }");
    let options =
        Options { trap_overflow: false, budget: 2.0, bound: 4, engine: EngineChoice::Auto, fallback_on: None };
    let (cancel, function) = (Cancel::new(), program.function(f()));
    let context = Context::new(&program, &options, Solvers::for_tests(), &cancel);
    let verdict = ladder::climb(&context, function, &[]).unwrap();
    assert!(!super::run(&context, function, &verdict).disturbed);
    cancel.cancel();
    assert!(super::run(&context, function, &verdict).disturbed);
}
