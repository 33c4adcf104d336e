//! Proved programs, and what the battery makes of their contracts.

use super::{Battery, Judgement, Vacuity, mutants};
use crate::ir::{Expr, ExprKind, Type};
use crate::ladder::{self, Context, EngineChoice, Options};
use crate::prove::{Cancel, Solvers};
use crate::report::wording::Wording;
use crate::search::tests::Source;

const OPTIONS: Options =
    Options { trap_overflow: false, budget: 2.0, bound: 4, engine: EngineChoice::Auto, fallback_on: None };

/// The battery of the function `f`, which must be proved.
struct Judged {
    source: Source,
    battery: Battery,
}

fn judge(text: &str) -> Judged {
    judge_then(text, |_| {})
}

fn judge_then(text: &str, after_proof: impl FnOnce(&Cancel)) -> Judged {
    let (source, cancel, options) = (Source::new(text), Cancel::new(), OPTIONS);
    let context = Context::new(&source.program, &options, Solvers::for_tests(), &cancel);
    let verdict = ladder::climb(&context, source.function("f"), &[]).unwrap();
    assert!(super::applies(source.function("f"), &verdict), "{text}\n{verdict:#?}");
    after_proof(&cancel);
    let battery = super::run(&context, source.function("f"), &verdict);
    drop(context);
    Judged { source, battery }
}

impl Judged {
    fn wording(&self) -> Wording<'_> {
        Wording { program: &self.source.program, sources: &self.source.sources, function: self.source.function("f") }
    }

    fn survivors(&self) -> Vec<String> {
        (self.wording().survivors(&self.battery).iter())
            .map(|one| format!("{} → {}: {}", one.original, one.mutated, one.witness))
            .collect()
    }
}

fn vacuity(text: &str) -> Option<Vacuity> {
    judge(text).battery.vacuity
}

#[test]
fn a_contract_that_says_nothing_is_vacuous() {
    let with = |ens| vacuity(&format!("fn f(x: u8) -> u8 req x < 50 ens {ens} fx pure {{ x * 2 }}"));
    assert_eq!(with("x <= 50"), Some(Vacuity::IgnoresResult));
    assert_eq!(with("result <= 255"), Some(Vacuity::Tautology));
    assert_eq!(with("x == 99 ==> result == 1"), Some(Vacuity::Tautology));
    assert_eq!(with("x == 37 ==> result != 75"), None);
    let length = "fn f(xs: &mut [u8]) req xs.len() > 0 ens xs.len() == old(xs).len() fx pure { xs[0] = 1; }";
    assert_eq!(vacuity(length), Some(Vacuity::Tautology));
    let by_invariant = "struct Odd { n: u8 } inv n % 2 == 1
        fn f() -> Odd req true ens result.n != 0 fx pure { Odd { n: 3 } }";
    assert_eq!(vacuity(by_invariant), Some(Vacuity::Tautology));
    assert_eq!(vacuity("fn f(x: u8) req true ens true fx pure { }"), Some(Vacuity::GivesNothing));
}

#[test]
fn a_function_that_cannot_run_is_vacuous() {
    let judged = judge("fn f(x: u8) -> u8 req x > 7 req x % 2 == 0 req x < 8 req x != 3 ens result == 1 fx pure { x }");
    let span = judged.wording().vacuity(judged.battery.vacuity.unwrap()).span;
    assert_eq!(judged.source.sources.snippet(span), "x < 8");
    let empty = "struct Never { n: u8 } inv n != n
        fn f(a: u8, b: Never, c: u8) -> u8 req true ens result == 1 fx pure { a }";
    assert!(matches!(vacuity(empty), Some(Vacuity::EmptyType(local)) if local.index() == 1));
    let endless = "fn f(x: u8) -> u8 req true ens result == 1 fx diverge { while true { } x }";
    assert_eq!(vacuity(endless), Some(Vacuity::NeverReturns));
    let lying = "#[boundary(\"lie\")] fn lie() -> u8 req true ens result > 255 fx pure;
        fn f(x: u8) -> u8 req true ens result == 1 fx pure { if x == 1 { x } else { lie() } }";
    assert!(matches!(vacuity(lying), Some(Vacuity::ImpossibleCallee(_, callee)) if callee.item == "lie"));
    let rare = "fn f(x: u32) -> u32 req x * 7919 == 7919 * 104_729 ens result == x fx pure { x }";
    assert_eq!(vacuity(rare), None);
}

#[test]
fn a_loose_contract_shows_its_survivors_and_how_to_kill_them() {
    let text = "fn f(n: u8) -> u8 req true ens result <= 9 fx pure { if n > 9 { 9 } else { n } }";
    let judged = judge(text);
    assert_eq!(judged.battery.judgement(), Judgement::Weak);
    assert!(judged.survivors().contains(&"n > 9 → true: f(0) gives 9, not 0".into()), "{:#?}", judged.survivors());
    assert!(judged.battery.wrong_result.is_some());
    let clauses: Vec<String> = judged.battery.suggestions.iter().map(|one| judged.wording().clause(one)).collect();
    let tightened = judge(&text.replace("fx pure", &format!("{} fx pure", clauses.join(" "))));
    assert_eq!(tightened.survivors(), [""; 0], "{clauses:?}");
    assert_eq!(tightened.battery.judgement(), Judgement::Passes);
}

#[test]
fn equivalent_and_faulting_mutants_are_not_scored() {
    let battery = judge(
        "fn f(a: u32, b: u32) -> u32 req true ens result + (if a < b { a } else { b }) == (if a < b { b } else { a })
           fx pure { if a > b { a - b } else { b - a } }",
    )
    .battery;
    assert_eq!((battery.equivalent, battery.scored() - battery.killed), (1, 0), "{battery:#?}");
    assert!(battery.faulting >= 4, "{battery:#?}");
}

#[test]
fn a_difference_that_only_a_prover_finds_is_not_taken_for_equivalence() {
    let battery = judge(
        "fn f(x: u64) -> u64 req x < 1_000_000 ens result == (if 3 * x == 370_368 { 1 } else { 0 })
           fx pure { if x * 3 == 370_368 { 1 } else { 0 } }",
    )
    .battery;
    assert_eq!((battery.equivalent, battery.scored() - battery.killed), (0, 0), "{battery:#?}");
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
    assert_eq!(judge(&text("result == 3 * n")).battery.judgement(), Judgement::Passes);
    assert_eq!(judge(&text("result < 100_000")).battery.judgement(), Judgement::Weak);
}

#[test]
fn no_mutants_passes_only_for_an_exact_contract() {
    let identity = |ens| judge(&format!("fn f<T>(x: T, c: bool) -> T req true ens {ens} fx pure {{ x }}")).battery;
    assert_eq!((identity("result == x").scored(), identity("result == x").judgement()), (0, Judgement::Passes));
    assert_eq!(identity("c ==> result == x").judgement(), Judgement::Weak);
}

#[test]
fn mutants_leave_annotations_and_sealed_types_alone() {
    let source = Source::new(
        "#[sealed] struct Key { id: u8 }
         #[boundary(\"key\")] fn key(id: u8) -> Key req true ens result.id == id fx pure;
         fn f(n: u8) -> Key req true ens true fx pure { assert n + 41 > 0; for i in 0..n inv i < 42 + n { } key(n) }",
    );
    let function = source.function("f");
    for mutation in mutants::mutations(&source.program, function) {
        assert!(!source.sources.snippet(function.span(mutation.site)).contains('4'), "{mutation:?}");
        let mutant = mutants::mutant(&source.program, function, &mutation);
        let builds = |expr: &Expr| matches!((&expr.kind, &expr.ty), (ExprKind::Construct(..), Type::Data(..)));
        assert!(!mutant.code().unwrap().descendants().any(builds), "{mutation:?}");
    }
}

#[test]
fn a_cancelled_battery_says_so() {
    let text = "fn f(x: u8) -> u8 req true ens result == x fx pure { x }";
    assert!(!judge(text).battery.disturbed);
    assert!(judge_then(text, Cancel::cancel).battery.disturbed);
}

#[test]
fn a_function_parameter_answers_a_mutant_as_it_did_the_body() {
    let judged = judge("atom f(x: i64, g: atom_ref(i64) -> i64) ensures: result == g(x); body: g(x);");
    assert_eq!(judged.survivors(), [""; 0]);
}
