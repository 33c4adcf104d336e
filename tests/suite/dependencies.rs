//! The dependency graph: what an item rests on, what its proof may read, and that revising gives what starting anew does.

use std::process::Command;
use std::sync::Arc;

use forge::ir::{CircleKind, Function, Graph, Name, Node, Program, View};
use forge::ladder::key;
use serde_json::json;

use crate::generated::checked;
use crate::sandbox::{Sandbox, finish, item, names};

/// `weigh` is proved from the law of its bound, which `i64` breaks.
const WEIGHING: &str = "
trait Mass { fn mass(a: Self) -> i64; law is_positive: mass(a) > 0; }
trait Weigh { fn weigh(a: Self) -> i64 ens result > 0; }
struct Crate<T> { load: T }
impl<T: Mass> Weigh for Crate<T> { fn weigh(a: Crate<T>) -> i64 ens result == mass(a.load) { mass(a.load) } }
impl Mass for i64 { fn mass(a: i64) -> i64 { a } }
spec fn weighed<T: Mass>(a: T) -> i64 { weigh(Crate { load: a }) }
spec fn of_number(n: i64) -> i64 { weighed(n) }
";

const LAYERS: &str = "
spec fn double(n: u64) -> u64 { 2 * n }
atom hidden(n: u8) -> u8 ensures: result == n; body: n;
atom middle(n: u8) -> u8 ensures: result <= double(n); body: hidden(n);
atom top(n: u8) -> u8 body: middle(n);
atom apart(n: u8) -> u8 body: n;
";

fn named<'p>(program: &'p Program, item: &str) -> &'p Arc<Function> {
    program.functions().find(|function| function.name.item == item).unwrap()
}

#[test]
fn a_law_supports_whoever_reads_a_spec_function_that_hands_its_impl_on() {
    let uses = "atom reads(n: i64) ensures: result > 0; body: { assert of_number(n) > 0; n };
                atom asks(n: i64) requires: weighed(n) > 0; body: n;
                atom calls(n: i64) requires: n > 0; body: asks(n);";
    let report = Sandbox::with(&[("a.mm", &format!("{WEIGHING}{uses}"))]).check("--battery off");
    for user in ["of_number", "reads", "asks", "calls"].map(|name| item(&report, name)) {
        assert_eq!((&user["level"], &user["rests_on"]), (&json!(null), &json!(["i64.is_positive"])), "{user}");
    }
    assert_eq!(item(&report, "weighed")["level"], "L3");
}

#[test]
fn a_law_is_not_proved_from_a_contract_that_was_proved_from_it() {
    let text = WEIGHING.replace("law is_positive: mass(a) > 0;", "law is_positive: mass(a) > 0 || via(a);")
        + "spec fn via<T: Mass>(a: T) -> bool { weighed(a) > 0 && false }";
    // The contract and the law then stand on each other, and one of the two has to give way.
    let report = Sandbox::with(&[("a.mm", &text)]).check("--battery off");
    assert_ne!(item(&report, "i64.is_positive")["status"], "proved");
    let program = checked(&text).program;
    let (law, weigh) = (named(&program, "i64.is_positive"), named(&program, "Crate::weigh"));
    let handed = named(&program, "of_number").code().unwrap().descendants().find_map(|node| node.as_call()).unwrap();
    let instance = forge::ir::Instance { name: weigh.name, ..handed.instance(&[], &[]) };
    assert!(!View::of(&program, law).may_assume(&instance));
    assert!(View::of(&program, named(&program, "of_number")).may_assume(&instance));
}

#[test]
fn a_law_with_an_error_leaves_its_users_without_a_level() {
    let text = "trait Small { fn size(a: Self) -> u8; law is_small: size(a) < limit(a); }
                spec fn limit<T>(a: T) -> u8 { missing }
                impl Small for u8 { fn size(a: u8) -> u8 { a } }
                atom bounded<T: Small>(a: T) -> u8 ensures: result < limit(a); body: size(a);
                atom user(a: u8) -> u8 body: bounded(a);";
    let report = Sandbox::with(&[("a.mm", text)]).check("--battery off");
    assert_eq!(item(&report, "user")["level"], json!(null));
}

#[test]
fn an_impl_that_may_run_out_of_memory_fails_only_the_call_that_hands_it_on() {
    let text = "trait Step { fn next(a: Self) -> Self; law moves: next(a) != a; }
                atom stays<T: Step>(a: T) -> T ensures: next(result) != a; body: a;
                impl Step for Vec<u64> {
                  fn next(a: Vec<u64>) -> Vec<u64> req true ens true fx alloc { let mut b = a; b.push(b.len()); b }
                }
                atom user(a: Vec<u64>) -> Vec<u64> body: next(a);";
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    let failing = || names(&sandbox.check("--battery off"), |item| item["status"] != "proved").join(" ");
    assert_eq!(failing(), "");
    sandbox.edit("a.mm", "body: next(a)", "body: stays(a)");
    assert_eq!(failing(), "user");
}

#[test]
fn a_proof_cannot_read_what_is_not_below_it() {
    let program = checked(LAYERS).program;
    let (view, name) = (View::of(&program, named(&program, "top")), |item| named(&program, item).name);
    let fails = |ask: &dyn Fn()| std::panic::catch_unwind(std::panic::AssertUnwindSafe(ask)).is_err();
    assert!(!fails(&|| _ = (view.callee(name("middle")), view.body(name("double")))));
    assert!(fails(&|| _ = view.body(name("middle"))));
    assert!(fails(&|| _ = view.function(name("hidden"))));
    assert!(fails(&|| _ = view.callee(name("apart"))));
}

#[test]
fn keys_after_an_edit_are_those_of_a_fresh_start() {
    let edits = [
        ("2 * n", "3 * n"),
        ("body: n;\natom middle", "body: n + 0;\natom middle"),
        ("body: hidden(n)", "decreases: n; body: top(n)"),
        ("atom apart(n: u8) -> u8 body: n;", ""),
        ("{ a } }", "{ a + 1 } }"),
        ("{ a } }", "{ of_number(a); a } }"),
        ("law is_positive: mass(a) > 0;", ""),
    ];
    let text = format!("{LAYERS}{WEIGHING}");
    let before = checked(&text).program;
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        let fresh = checked(&text.replace(old, new)).program;
        let is_alike = |then: &&Arc<Function>, now: &Function| key::Digest::of(*then) == key::Digest::of(&now);
        let shared =
            fresh.functions().map(|now| before.get(now.name).filter(|then| is_alike(then, now)).unwrap_or(now));
        let parts = (fresh.types().cloned(), fresh.traits().cloned(), fresh.impls().cloned());
        let revised = Arc::new(Program::new(shared.cloned(), parts.0, parts.1, parts.2));
        let (cold, warm) = (key::keys(&fresh), key::keys(&before).after(&revised));
        for name in fresh.functions().chain(before.functions()).map(|function| function.name) {
            assert_eq!(
                (cold.get(&name), fresh.cycle(name)),
                (warm.get(&name), revised.cycle(name)),
                "{name} after {new}"
            );
        }
    }
}

#[test]
fn the_graph_below_a_function_has_its_circles() {
    let program = checked(&format!("{LAYERS}atom again(n: u8) -> u8 decreases: n; body: again(n);")).program;
    let mut again = Function::clone(named(&program, "again"));
    again.measure.as_mut().unwrap().parts = vec![again.code().unwrap().clone()];
    let (name, program): (Name, Program) = (again.name, program.with([again.into()]));
    let below = |item| Graph::below(&program, [Node::Function(named(&program, item).name)]).circles(&program);
    for circles in [program.circles(), below("again")] {
        let found: Vec<_> = circles.into_iter().map(|circle| (circle.kind, circle.item, circle.path)).collect();
        assert_eq!(found, [(CircleKind::Measure, name, vec![name])]);
    }
    assert!(below("top").is_empty());
}

#[test]
fn each_meaning_follows_the_impl_that_a_call_was_given() {
    let rank = "trait Rank { fn rank(a: Self) -> i64; }
                spec fn ranked<T: Rank>(a: T) -> i64 { rank(a) }
                atom rank_of<T: Rank>(a: T) ensures: result == ranked(a); body: rank(a);";
    let side = |name: &str, value: u8| {
        format!(
            "import \"rank.mm\";
             impl Rank for u8 {{ fn rank(a: u8) -> i64 {{ {value} }} }}
             spec fn {name}_rank(a: u8) -> i64 {{ ranked(a) }}
             atom {name}(a: u8) ensures: result == {value} && result == {name}_rank(a); body: rank_of(a);"
        )
    };
    let both = "import \"low.mm\"; import \"high.mm\";
                atom main(a: u8) ensures: result == 12; body: 10 * low(a) + high(a);
                proof fn are_alike(a: u8) ens low_rank(a) == high_rank(a) {}";
    let (low, high) = (side("low", 1), side("high", 2));
    let sandbox = Sandbox::with(&[("rank.mm", rank), ("low.mm", &low), ("high.mm", &high), ("both.mm", both)]);
    let report = sandbox.check("--battery off");
    assert_eq!([&item(&report, "main")["level"], &item(&report, "are_alike")["status"]], ["L3", "refuted"]);
    sandbox.edit("both.mm", "== high_rank(a)", "!= high_rank(a)");
    assert_eq!(sandbox.forge("run both.mm --entry main -- 3").stdout, "12\n");
    let built = sandbox.forge("build both.mm --battery off --out main");
    assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
    assert_eq!(finish(Command::new(sandbox.path("main")).arg("3")).stdout, "12\n");
}
