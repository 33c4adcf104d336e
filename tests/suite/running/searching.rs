use super::{SETTINGS, Source, ints, list};
use forge::eval::{Outcome, Value};
use forge::search::{self, Search};

fn breaks(text: &str) -> Vec<String> {
    Source::new(text).breaks("f")
}

/// How many distinct inputs of a quick search get past the `req`.
fn accepted(text: &str) -> usize {
    let source = Source::new(text);
    let mut search = Search::new(&source.program, source.function("f"), false, &|| false);
    search.quick();
    search.accepted().len()
}

#[test]
fn counterexamples_are_shrunk() {
    let mid = "fn f(a: u32, b: u32) -> u32 req a <= b ens a <= result && result <= b fx pure { (a + b) / 2 }";
    assert_eq!(breaks(mid), ["overflow(1, 4294967295)"]);
    assert_eq!(
        breaks("fn f(x: i64) -> i64 req true ens result >= 0 fx pure { if x < 0 { -x } else { x } }"),
        ["overflow(-9223372036854775808)"]
    );
    let tied = "fn f(a: u64, b: u64) -> u64 req a == b + 1000 ens result < 5000 fx pure { a }";
    assert_eq!(breaks(tied), ["postcondition(5000, 4000)"]);
    let indexed = "fn f(xs: &[u8], n: u64) -> u8 req n == xs.len() && n > 1 ens result < 77 fx pure { xs[n - 1] }";
    assert_eq!(breaks(indexed), ["postcondition([0, 77], 2)"]);
    let tree = "enum Tree { Leaf, Node(Box<Tree>, u8, Box<Tree>) }
        spec fn has(t: Tree, k: u8) -> bool dec t { match t { Leaf => false, Node(l, x, r) => x == k || has(*l, k) || has(*r, k) } }
        fn f(t: Tree) -> bool req true ens result == has(t, 9) fx pure { false }";
    assert_eq!(breaks(tree), ["postcondition(Node(Box::new(Leaf), 9, Box::new(Leaf)))"]);
}

#[test]
fn a_broken_invariant_does_not_hide_the_postcondition() {
    let text = "fn f(n: u8) -> u8 req n < 100 ens result == n fx pure {
        let mut i: u8 = 0; while i < n inv i <= n dec n - i { i = i + 2; } i }";
    assert_eq!(breaks(text), ["postcondition(1)", "invariant-kept(1)"]);
}

#[test]
fn endless_loops_and_recursions_are_faults() {
    let rising = "fn f(n: u8) -> u8 req n < 9 ens true fx pure dec n { if n == 3 { f(n + 1) } else { 0 } }";
    assert_eq!(breaks(rising), ["termination(3)"]);
    let stuck =
        "fn f(n: u8) -> u8 req true ens true fx pure { let mut i = n; while i != 0 { if i != 5 { i = i / 2; } } i }";
    assert_eq!(breaks(stuck), ["termination(5)"]);
    assert!(breaks(&stuck.replace("pure", "diverge")).is_empty());
    assert_eq!(breaks("spec fn f(n: u64) -> u64 dec n { if n == 2 { f(n) + 1 } else { 0 } }"), ["termination(2)"]);
}

#[test]
fn a_fault_in_a_recursive_call_is_shown_on_that_call() {
    let text = "fn f(n: u8) -> u8 req n < 50 ens result == n fx pure dec n { if n == 0 { 0 } else if n == 4 { 9 } else { f(n - 1) + 1 } }";
    let source = Source::new(text);
    let mut search = Search::new(&source.program, source.function("f"), false, &|| false);
    search.try_input(ints([30]).into(), &[]);
    assert_eq!(search.finish()[0].inputs(), ints([4]));
}

#[test]
fn ill_shaped_guesses_are_ignored() {
    let source = Source::new("fn f(x: Option<u8>, ys: &[u8]) -> u8 req true ens false fx pure { 0 }");
    let mut search = Search::new(&source.program, source.function("f"), false, &|| false);
    let none = Value::data(0, Vec::new());
    search.try_input(Vec::new(), &[]);
    search.try_input(vec![Value::data(1, Vec::new()), list([])], &[]);
    search.try_input(vec![Value::data(7, Vec::new()), list([])], &[]);
    search.try_input(vec![none.clone(), list([256])], &[]);
    search.try_input(vec![none.clone(), Value::Bool(true)], &[]);
    assert!(!search.found_any());
    search.try_input(vec![none, list([255])], &[]);
    assert!(search.found_any());
}

#[test]
fn generation_gets_past_common_preconditions() {
    let preconditions = [
        ("a: u64, b: u64", "a >= 1000 && a <= 2000 && b == a + 7"),
        ("a: i32, b: i32, c: i32", "a + b + c == 1000 && a % 7 == 3"),
        ("xs: &[u8], ys: &[u8], i: u64", "xs.len() == 12 && ys.len() == xs.len() && i < xs.len()"),
        ("xs: &[i64]", "xs.len() >= 5 && sorted(xs)"),
        ("xs: &[u64]", "xs.len() > 3 && forall(k, 1, xs.len(), xs[k - 1] < xs[k]) && forall_in(xs, |x| x > 500)"),
        ("s: &String", "s.len() >= 4 && all_digits(s)"),
        ("r: Range", "r.hi - r.lo == 64"),
        ("m: Map<u64, u8>, k: u64", "m.contains_key(k) && k > 1_000_000"),
    ];
    for (parameters, precondition) in preconditions {
        let text = format!(
            "struct Range {{ lo: u64, hi: u64 }} inv 4096 <= lo && lo < hi
             fn f({parameters}) -> u8 req {precondition} ens true fx pure {{ 0 }}"
        );
        assert!(accepted(&text) >= 10, "{precondition}: {}", accepted(&text));
    }
}

#[test]
fn the_oracle_keeps_to_the_contract_and_is_replayed() {
    let source = Source::new(
        "#[boundary(\"os::now\")] fn now() -> u64 req true ens result > 1000 && result % 2 == 0 fx time;
         #[boundary(\"twice\")] fn twice(x: u8) -> u64 req true ens result == 2 * x fx pure;
         fn f() -> u64 req true ens result < 2000 fx time { now() }
         fn right(x: u8) -> u64 req true ens result == x + x fx pure { twice(x) }",
    );
    let found = &source.search("f")[0];
    assert_eq!(found.choices()[0].value, Value::int(2000));
    let replay = search::runner(&source.program, source.function("f"), SETTINGS, &|| false).run(&[], &found.hints());
    assert!(matches!(replay.outcome, Outcome::Fault(fault) if *fault == *found.fault()));
    assert!(source.search("right").is_empty());
    assert!(
        matches!(source.run("right", &ints([21])), Outcome::Returned(returned) if returned.result == Value::int(42))
    );
}

#[test]
fn an_incomplete_search_refutes_nothing() {
    let unmet = "fn f(x: u64) -> u64 req forall(k: u64, k * 3 != 3_000_003 * 7 + x * 0) ens false fx pure { x }";
    assert!(breaks(unmet).is_empty());
    assert!(breaks("fn f(x: u32) -> u32 req true ens exists(k: u64, k - 77 == result) fx pure { x }").is_empty());
    let by_a_witness = "fn f(x: u32) -> u32 req true ens forall(k: u64, k * 1 != result) fx pure { x }";
    assert_eq!(breaks(by_a_witness), ["postcondition(0)"]);
}

#[test]
fn a_variable_that_is_only_compared_is_searched_completely() {
    let below = |bound| {
        format!(
            "spec fn within(k: u64, m: Map<u64, u8>) -> bool {{ m.contains_key(k) || k == 40 * 40 }}
             fn f(m: Map<u64, u8>) -> u64 req forall(k: u64, within(k, m) ==> k < {bound}) ens result == 0 fx pure {{ m.len() }}"
        )
    };
    assert_eq!(breaks(&below(2000)), ["postcondition(Map::from([(0, 0)]))"]);
    assert!(breaks(&below(1500)).is_empty());
}

#[test]
fn a_false_assumption_says_nothing() {
    let text = "fn f(x: u8) -> u8 req true ens result > 9 fx pure { ghost let g = x; assume g > 9; assert x > 10; x }";
    assert_eq!(breaks(text), ["assertion(10)"]);
}

#[test]
fn a_lemma_is_tested_and_its_callers_meet_its_req() {
    let source = Source::new(
        "proof fn grows(x: u64) req x > 0 ens x * x > x { }
         fn f(x: u64) -> u64 req true ens true fx pure { grows(x); x }",
    );
    assert_eq!(source.breaks("grows"), ["postcondition(1)"]);
    assert_eq!(source.breaks("f"), ["precondition(0)"]);
}
