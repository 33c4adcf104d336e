use super::{SETTINGS, Source, ints, list};
use forge::eval::{Effects, Evidence, Inconclusive, Outcome, Settings, Value, is_valid, literal};
use forge::ir::{Function, Local, Type};
use forge::search;

fn operation(ty: &str, body: &str, a: i128, b: i128) -> String {
    let text = format!("fn f(a: {ty}, b: {ty}) -> {ty} req true ens true fx pure {{ {body} }}");
    Source::new(&text).gives("f", &ints([a, b]))
}

#[test]
fn integers_behave_as_in_rust() {
    let source = Source::new(
        "fn f(a: i8, b: i8, op: u8) -> i8 req true ens true fx pure {
           match op { 0 => a + b, 1 => a - b, 2 => a * b, 3 => a / b, 4 => a % b, 5 => a & b, 6 => a | b,
                      7 => a ^ b, 8 => a << b, 9 => a >> b, 10 => -a, _ => (a as u8 / 2) as i8 } }",
    );
    let edges = [i8::MIN, -127, -9, -8, -2, -1, 0, 1, 2, 7, 8, 100, i8::MAX];
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        let expected = [
            a.checked_add(b),
            a.checked_sub(b),
            a.checked_mul(b),
            a.checked_div(b),
            a.checked_rem(b),
            Some(a & b),
            Some(a | b),
            Some(a ^ b),
            a.checked_shl(b as u32),
            a.checked_shr(b as u32),
            a.checked_neg(),
            Some((a as u8 / 2) as i8),
        ];
        for (op, expected) in (0..).zip(expected) {
            let result = match source.run("f", &ints([a.into(), b.into(), op])) {
                Outcome::Returned(returned) => Some(returned.result),
                Outcome::Fault(_) => None,
                other => panic!("{other:?}"),
            };
            assert_eq!(result, expected.map(Value::int), "{a}, {b}, operation {op}");
        }
    }
}

#[test]
fn each_arithmetic_fault_has_its_kind() {
    assert_eq!(operation("u8", "a + b", 255, 1), "overflow in f: a + b");
    assert_eq!(operation("u8", "a / b", 1, 0), "division in f: a / b");
    assert_eq!(operation("i8", "a % b", -128, -1), "overflow in f: a % b");
    assert_eq!(operation("u8", "a << b", 1, 8), "shift in f: a << b");
    assert_eq!(operation("u8", "if b != 0 && a / b > 0 { 1 } else { 2 }", 1, 0), "2");
}

#[test]
fn a_fault_carries_its_values() {
    let source = Source::new(
        "fn add(a: u32, b: u32) -> u32 req true ens true fx pure { a + b }
         fn all(xs: &[u8]) -> u8 req true ens forall(k, 0, xs.len(), xs[k] <= result) fx pure { 3 }",
    );
    let inputs = ints([1, u32::MAX.into()]);
    let Outcome::Fault(fault) = source.run("add", &inputs) else { panic!() };
    assert!(matches!(fault.evidence, Evidence::Arithmetic { exact: Some(sum), .. } if sum == (1u64 << 32).into()));
    let trapped = source.run_with("add", &inputs, Settings { trap_overflow: true, ..SETTINGS });
    assert!(matches!(trapped, Outcome::Inconclusive(Inconclusive::Trapped(_))));

    let Outcome::Fault(fault) = source.run("all", &[list([1, 2, 9])]) else { panic!() };
    let Evidence::Clause { indexes, sides } = &fault.evidence else { panic!() };
    assert_eq!([&indexes[0].1, &sides[0].1, &sides[1].1], ints([2, 9, 3]).each_ref());
    assert!(fault.locals.contains(&(Local(1), Value::int(3))));
}

#[test]
fn a_callee_answers_for_its_own_faults() {
    let source = Source::new(
        "fn wrong(x: u8) -> u8 req x < 10 ens result == x fx pure { x + 1 }
         fn caller(x: u8) -> u8 req x < 20 ens result == x fx pure { wrong(x) }",
    );
    assert_eq!(source.gives("caller", &ints([20])), "Rejected(0)");
    assert_eq!(source.gives("caller", &ints([256])), "Invalid(0)");
    assert_eq!(source.gives("caller", &ints([10])), "precondition in caller: wrong(x)");
    assert_eq!(source.gives("caller", &ints([1])), "postcondition in wrong: result == x");
    assert_eq!(source.breaks("caller"), ["precondition(10)"]);
}

#[test]
fn a_spec_function_is_zero_where_it_is_undefined() {
    let source = Source::new(
        "spec fn at(xs: &[u8], i: u64) -> u64 { xs[i] + 1 }
         spec fn down(xs: &[u8], i: u64) -> u64 dec i { xs[i] + down(xs, i - 1) }
         spec fn up(xs: &[u8], i: u64) -> u64 dec xs.len() - i { 100 + xs[i] + up(xs, i + 1) }
         spec fn all(xs: &[u8]) -> u64 { at(xs, 7) + at(xs, 0 - 1) + down(xs, 1) + up(xs, 0) }",
    );
    assert_eq!(source.gives("all", &[list([3, 4])]), "214");
}

#[test]
fn long_recursions_and_deep_values_fit() {
    let source = Source::new(
        "spec fn total(xs: &[u32]) -> u64 dec xs.len() { match xs { [] => 0, [x, ..rest] => x + total(rest) } }
         spec fn depth(n: u64) -> u64 dec n { if n == 0 { 0 } else { (depth(n - 1) + 1) * 1 } }
         spec fn of(xs: &[u32]) -> u64 { total(xs) + depth(20_000) }
         enum List { Nil, Cons(u64, Box<List>) }
         fn long(n: u64) -> bool req true ens result fx alloc {
           let mut a = Nil; let mut b = Nil;
           for i in 0..n { a = Cons(i, Box::new(a)); b = Cons(i, Box::new(b)); }
           a == b }
         fn forever(n: u64) -> u64 req true ens true fx diverge { forever(n) }",
    );
    assert_eq!(source.gives("of", &[list(std::iter::repeat_n(1, 1_000_000))]), "1020000");
    assert_eq!(source.gives("long", &ints([100_000])), "true");
    let outcome = source.run_with("forever", &ints([0]), Settings { fuel: 100_000, ..SETTINGS });
    assert!(matches!(outcome, Outcome::Inconclusive(Inconclusive::Fuel)));
}

#[test]
fn changes_in_place_cost_no_copy() {
    let source = Source::new(
        "struct Log { lines: Vec<u64> }
         fn fill(n: u64) -> u64 req true ens true fx alloc {
           let mut log = Log { lines: Vec::new() };
           let mut text = \"\";
           for i in 0..n { log.lines.push(i); log.lines[0] = i; text = text.push_byte(65); }
           log.lines[0] + text.len() }",
    );
    let outcome = source.run_with("fill", &ints([20_000]), Settings { fuel: 20_000 * 60, ..SETTINGS });
    assert!(matches!(outcome, Outcome::Returned(returned) if returned.result == Value::int(39_999)));
}

#[test]
fn fuel_bounds_big_integers_collections_and_ranges() {
    let source = Source::new(
        "spec fn square(x: u64, n: u64) -> u64 dec n { if n == 0 { x } else { square(x * x, n - 1) } }
         spec fn huge(n: u64) -> u64 { square(3, n) }
         spec fn every(n: u64) -> bool { forall(k, 0, n * n * n * n * n, k >= 0) }
         fn doubled(n: u64) -> String req true ens true fx alloc { let mut s = \"ab\"; for i in 0..n { s = s + s; } s }
         enum Tree { Leaf, Node(Box<Tree>, Box<Tree>) }
         fn shared(n: u64) -> Tree req true ens true fx alloc {
           let mut t = Leaf; for i in 0..n { t = Node(Box::new(t), Box::new(t)); } t }",
    );
    for name in ["huge", "every", "doubled", "shared"] {
        let outcome = source.run_with(name, &ints([90]), Settings { fuel: 50_000, ..SETTINGS });
        assert!(matches!(outcome, Outcome::Inconclusive(Inconclusive::Fuel)), "{name}: {outcome:?}");
    }
    let cancelled = search::runner(&source.program, source.function("every"), SETTINGS, &|| true).run(&ints([90]), &[]);
    assert!(matches!(cancelled.outcome, Outcome::Inconclusive(Inconclusive::Cancelled)));
}

#[test]
fn values_are_copied_and_lent_parts_come_back() {
    let source = Source::new(
        "struct Span { lo: u8, hi: u8 } inv lo <= hi
         fn bump(x: &mut u8) req x < 200 ens x == old(x) + 1 fx pure { *x = *x + 1; }
         fn narrow(s: Span) -> Span req s.lo < 200 ens true fx pure { let mut t = s; bump(&mut t.lo); t }
         fn flip(xs: &mut [u8]) req xs.len() == 2 ens xs[0] == old(xs)[1] fx pure { xs.swap(0, 1); }
         fn both(xs: Vec<u8>) -> (Vec<u8>, Vec<u8>) req true ens true fx alloc {
           let mut ys = xs; flip(&mut ys[1..3]); (xs, ys) }",
    );
    let span = |lo, hi| [Value::data(0, ints([lo, hi]).into())];
    assert_eq!(source.gives("narrow", &span(1, 2)), "Span { lo: 2, hi: 2 }");
    assert_eq!(source.gives("narrow", &span(2, 2)), "type-invariant in narrow: bump(&mut t.lo)");
    assert!(!is_valid(&source.program, &span(3, 2)[0], source.function("narrow").result_type()));
    assert_eq!(source.gives("both", &[list([1, 2, 3, 4])]), "([1, 2, 3, 4], [1, 3, 2, 4])");
    assert!(source.gives("both", &[list([1, 2])]).starts_with("bounds in both"));
}

#[test]
fn literals_are_source_text() {
    let source = Source::new(
        "enum Tree { Leaf, Node(Box<Tree>, u8) }
         fn all() -> (Option<u8>, Tree, Map<u8, String>) req true ens true fx alloc {
           (Some(3), Node(Box::new(Leaf), 1), Map::from([(1, \"a'\\\"\\n\\0\\xff\")])) }",
    );
    assert_eq!(source.gives("all", &[]), r#"(Some(3), Node(Box::new(Leaf), 1), Map::from([(1, "a'\"\n\x00\xff")]))"#);
    assert_eq!(literal(&source.program, &Value::text(b"\x1b[2J"), &Type::Str), r#""\x1b[2J""#);
}

#[test]
fn a_real_boundary_is_checked() {
    struct Clock(i128);
    impl Effects for Clock {
        fn perform(&self, _: &str, _: &Function, _: &mut [Value]) -> Result<Value, String> {
            Ok(Value::int(self.0))
        }
    }
    let source = Source::new(
        "#[boundary(\"os::now\")] fn now() -> u8 req true ens result > 0 fx time;
         fn read() -> u8 req true ens true fx time { now() }",
    );
    let runner = search::runner(&source.program, source.function("read"), SETTINGS, &|| false);
    let kind = |time| match runner.perform(&[], &Clock(time), &|| false).outcome {
        Outcome::Fault(fault) => Some(fault.obligation.kind.label()),
        _ => None,
    };
    assert_eq!([7, 0, 256].map(kind), [None, Some("postcondition"), Some("type-invariant")]);
}
