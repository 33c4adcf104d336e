//! Programs that the checker must refuse, each with the words that say why, and odd ones that it must accept.

use super::checked;

const CONTEXT: &str = "
    enum Light { Red, Amber, Green }
    struct Point { x: u8, y: u8 }
    #[sealed] struct Query { id: u64 }
    spec fn peek(s: Secret<u64>) -> u64 { s.value }
    fn take(n: u64) req true ens true fx pure { }
    fn set(n: &mut u64) req true ens true fx pure { }
    fn grow(v: &mut Vec<u8>) req true ens true fx alloc { v.push(1); }
    fn same<T>(a: T, b: T) -> bool req true ens true fx pure { a == b }
    fn relay<T>(a: T, b: T) -> bool req true ens true fx pure { same(a, b) }
    fn may_fail() -> Result<u8, u8> req true ens true fx pure { Ok(1) }
    proof fn lemma(n: u64) req true ens true { }
";

/// The errors in a body that has one variable of each kind at hand.
fn errors(body: &str) -> Vec<String> {
    let parameters =
        "n: u64, light: Light, xs: &mut [u8], q: Query, t: Tainted<String>, s: Secret<u64>, p: Secret<Point>";
    let text = format!("{CONTEXT} fn f({parameters}) req true ens true fx alloc {{ {body} }}");
    checked(&text).diagnostics.into_iter().filter(|said| said.is_error()).map(|said| said.message).collect()
}

fn all_refused(cases: &[(&str, &str)]) {
    for (body, reason) in cases {
        let errors = errors(body);
        assert!(matches!(&errors[..], [only] if only.contains(reason)), "{body}: {errors:?}");
    }
}

#[test]
fn types_are_inferred_from_later_use() {
    for body in [
        "let mut v = Vec::new(); while n > v.len() inv forall_in(v, |p| p.x == 1) { v.push(Point { x: 1, y: 2 }); }",
        "let mut best = None; best = Some(n); if let Some(b) = best { take(b); }",
        "let mut i = 0; xs[i] = 1; i += 1; take(i);",
        "let mut m = Map::new(); m.insert(\"a\", (1, true)); let (k, _) = m.get(\"a\").unwrap(); take(k);",
        "let x: u8 = if n > 0 { return; } else { 3 }; let y = match light { Red => return, _ => x };",
        "let big = 18_446_744_073_709_551_615; take(big);",
    ] {
        assert_eq!(errors(body), [""; 0], "{body}");
    }
}

#[test]
fn a_mistake_in_types_or_names_is_named() {
    all_refused(&[
        ("let x: u8 = 256;", "256 does not fit `u8`"),
        ("let x = 300; xs[0] = x;", "300 does not fit `u8`"),
        ("let x = n + xs[0];", "`u64` and `u8`"),
        ("let x = -n;", "cannot be negated"),
        ("if n { }", "expected `bool`"),
        ("if n > 0 { 1 } take(n);", "expected no value"),
        ("let x: u8 = { take(n); };", "gives no value"),
        ("let p = Point { x: 1 };", "lacks `y`"),
        ("take(n, n);", "takes 1 argument"),
        ("xs.shuffle();", "no method `shuffle`"),
        ("may_fail();", "`Result` is ignored"),
        ("\"a\".concat(\"b\");", "changes nothing"),
        ("break;", "must be in a loop"),
        ("loop { while { break; true } { } }", "must be in a loop"),
        ("let mut v = Vec::new(); v.push(v);", "expected"),
    ]);
}

#[test]
fn a_missed_case_is_shown() {
    all_refused(&[
        ("match light { Red => {}, Green => {} }", "`Amber`"),
        ("match light { Red => {}, Ambre => {} }", "no variant `Ambre`"),
        ("match light { Red | Green => {}, Amber if n > 0 => {} }", "`Amber`"),
        ("match xs[0] { 0..=99 => {}, 101..=255 => {} }", "`100`"),
        ("match xs { [] => {}, [_, _, ..] => {} }", "`[_]`"),
        ("match xs { [] => {}, [0, ..] => {}, [.., 1..] => {} }", "`[1, 0]`"),
        ("match (Some(light), true) { (None, _) | (_, true) => {}, (Some(Red), _) => {} }", "`(Some(Amber), false)`"),
        ("let Some(x) = Some(n);", "`None`"),
        ("match Some(n) { Some(x) | None => {} }", "every alternative"),
    ]);
}

#[test]
fn only_what_may_change_does() {
    all_refused(&[
        ("n = 1;", "`n` cannot be changed"),
        ("for i in 0..n { i = 0; }", "`i` cannot be changed"),
        ("let mut m = n; set(m);", "may change"),
        ("xs.push(1);", "length of a lent slice"),
        ("*xs = [1];", "length of a lent slice"),
        ("grow(xs);", "length of a lent slice"),
        ("let mut v: Vec<u8> = [1]; grow(&mut v[..1]);", "length of a lent slice"),
    ]);
}

#[test]
fn a_borrow_inside_another_value_is_refused() {
    for change in [
        "let mut q = Box::new(r); q[0] = 5;",
        "Some(r).map(|mut v| v[0] = 5);",
        "match Some(r) { Some(mut v) => v[0] = 5, None => {} }",
        "for mut v in [r] { v[0] = 5; }",
        "let mut q = Some(r).unwrap(); q[0] = 5;",
        "let mut q = (r, 1).0; q[0] = 5;",
        "let mut q = true.then(|| r).unwrap(); q[0] = 5;",
    ] {
        all_refused(&[(&format!("let mut v = vec![1u8]; let r = &mut v; {change}"), "`&mut` that is stored")]);
    }
}

#[test]
fn what_rust_has_and_forge_lacks_is_named() {
    all_refused(&[("let mut a: [u8; 2] = [1, 2]; a.retain(|x| *x > 1);", "would change the length of `[u8; 2]`")]);
    let only = |text: &str| match &checked(text).diagnostics[..] {
        [said] => format!("{said:?}"),
        all => panic!("{all:?}"),
    };
    assert!(only("struct Fixed<const N: usize> { bytes: [u8; N] }").contains("const generics"));
    let getter = "fn f(v: &[u8]) -> Option<u8> req true ens true fx pure { Some(v.get(0)?) }";
    assert!(only(getter).contains("gives the element itself"));
}

#[test]
fn a_borrow_that_cannot_be_followed_is_named() {
    all_refused(&[
        ("let mut m = n; let pair = (&mut m, 1);", "`&mut` that is stored"),
        ("let r = &mut xs[0]; let pair = (r, 1);", "`&mut` that is stored"),
        ("let mut r = &mut xs[0]; r = &mut xs[1];", "pointing a `&mut` at something else"),
        ("let mut o = Some(n); if let Some(x) = &mut o { o = None; *x = 1; }", "what it borrows from was changed"),
        ("let mut v: Vec<u8> = [1]; for x in v.iter_mut() { *x = 1; v.pop(); }", "changes what is lent"),
        ("let r = &mut n;", "cannot be changed"),
    ]);
}

#[test]
fn a_variable_has_a_value_before_it_is_read() {
    all_refused(&[
        ("let x: u64; if n > 0 { x = 1; } take(x);", "may have no value yet"),
        ("let mut x: u64; for _ in 0..n { x = 1; } take(x);", "may have no value yet"),
        ("let x: u64; x = 1; x = 2;", "may have its value already"),
        ("let x: u64; for _ in 0..n { x = 1; }", "may have its value already"),
    ]);
}

#[test]
fn a_body_says_each_of_its_mistakes_once() {
    let errors = errors("let m = absent(); take(m + 1); let b: bool = n; if b { take(unknown); }");
    assert_eq!(errors.len(), 3, "{errors:?}");
}

#[test]
fn proofs_and_code_stay_apart() {
    all_refused(&[
        ("ghost let g = n; take(g);", "cannot read the ghost"),
        ("let mut m = n; assert true by { m = 1; }", "from inside a proof"),
        ("assert true by { return; }", "nothing to return from"),
        ("loop { assert true by { break; } }", "must be in a loop"),
        ("assert true by { take(n); }", "is code"),
        ("ghost let mut g = 0; let mut m = n; g = { m = 1; 2 };", "a proof cannot change"),
        ("assert { lemma(n); true };", "cannot be in a contract"),
        ("let all = forall(i, 0, n, i < n);", "for contracts"),
        ("let mut m = n; assert old(m) == n;", "only a parameter"),
    ]);
}

#[test]
fn a_marked_value_leaves_by_no_route_but_its_door() {
    assert_eq!(
        errors("let m: Secret<u64> = s * 2 + p.x as u64; take(declassify(m)); let u: Tainted<u64> = n;"),
        [""; 0]
    );
    all_refused(&[
        ("take(s);", "found `Secret<u64>`"),
        ("take(s + 1);", "found `Secret<u64>`"),
        ("take(p.x as u64);", "found `Secret<u64>`"),
        ("take((\"select \" + t).len());", "found `Tainted<u64>`"),
        ("take(\"select \".concat(t).len());", "found `Tainted<u64>`"),
        ("take(declassify(s + t.len()));", "found `Tainted<u64>`"),
        ("take(s.value);", "cannot look inside"),
        ("let Secret { value } = s;", "cannot look inside"),
        ("match s { 0 => {}, _ => {} }", "cannot look inside"),
        ("take(peek(s));", "for contracts"),
        ("if s > 0 { }", "cannot be a condition"),
        ("if Some(s) == Some(Secret(1)) { }", "cannot be a condition"),
        ("if [s].contains(Secret(1)) { }", "cannot be a condition"),
        ("let b = s > 0 && same(n, n);", "cannot decide"),
        ("for i in 0..s { }", "cannot decide"),
        ("for byte in t { }", "cannot be looped over"),
        ("xs[s] = 1;", "cannot be an index"),
        ("let v = [0; s];", "cannot be an index"),
        ("let mut m = 0; m += s;", "unmarked variable"),
        ("let mut m = Map::new(); m.insert(s, 1);", "cannot be in a key"),
        ("let mut w: Secret<(u64, u64)> = Secret((n, n)); set(&mut w.0);", "cannot be lent"),
        ("let b = relay(s, Secret(1));", "may look inside"),
    ]);
}

#[test]
fn a_sealed_value_comes_only_from_its_door() {
    all_refused(&[
        ("let forged = Query { id: n };", "is sealed"),
        ("let forged = Query { ..q };", "is sealed"),
        ("let mut all = [q]; all[0].id = n;", "is sealed"),
        ("let mut own = q; set(&mut own.id);", "is sealed"),
        ("let forged = Authorized { value: n };", "is sealed"),
    ]);
}

#[test]
fn an_invariant_cannot_be_defined_by_its_own_negation() {
    let checked = checked("struct Barber { n: u8 } inv !exists(other: Barber, true)");
    assert!(checked.diagnostics[0].message.contains("depends on which values satisfy an invariant"));
}

#[test]
fn types_that_double_are_refused_before_they_grow() {
    let doubling: String = (0..60).map(|level| format!("let a{} = (a{level}, a{level});", level + 1)).collect();
    all_refused(&[(&format!("let a0 = n; {doubling}"), "more than 1000 parts")]);
}
