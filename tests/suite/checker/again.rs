//! Checking again after any edits gives just what a first check gives, and redoes only what they touch.

use std::sync::Arc;

use forge::check::Checked;

use super::{checked_after, checked_all};

/// For each file, its items, each in several versions. The first versions are a sound program.
#[rustfmt::skip]
const FILES: [(&str, &[&[&str]]); 3] = [
    ("base", &[
        &["spec fn small(n: i64) -> bool { n < 9 }", "spec fn small(n: i64) -> bool { n < 10 }", "spec fn small(n: bool) -> bool { n }", "spec fn small(n: i64) -> bool { exists(b: Cell, true) }"],
        &["type Nat = i64 where v >= 0;", "type Nat = i64 where small(v);", "type Nat = u8;"],
        &["atom leaf(x) body: x;", "atom leaf(x) body: x + 1;", "atom leaf(x) body: x > 0;", "atom leaf(x) body: { let v = [x]; v.push(1); x };", "atom leaf(x) consume x; body: 0;", "atom leaf(x) body: middle(x);", "atom leaf(x) body: (;", "atom leaf(", "atom leaf(x) body: missing(x);"],
        &["struct Cell { n: i64 } inv small(n)", "struct Cell { n: i64 }", "#[unique] struct Cell { n: i64 }"],
        &["atom middle(x: Nat) body: leaf(x);", "atom middle(x: Nat) -> i64 body: leaf(x);", "atom middle(x) body: 0;"],
        &["spec fn every<T>(x: T) -> bool { true }", "spec fn every<T>(x: T) -> bool { forall(y: T, y == x) }"],
        &["atom keep<T>(x: T) -> T body: x;", "atom keep<T>(x: T) -> T body: { let y = (x, x); y.0 };", "atom keep<T>(x: T) -> T body: { let b = x == x; x };"],
        &["effect Log(n) where n > 0;", "effect Log(n) where small(n);", "effect Log includes: [rand];"],
        &["trait Size { fn size(a: Self) -> i64 ensures: result >= 0; fn twice(a: Self) -> i64 { leaf(1) } }", "trait Size { fn size(a: Self) -> i64; law same: size(a) == size(a); }"],
        &["impl Size for u8 { fn size(a: u8) -> i64 { 1 } }", "impl Size for u8 { fn size(a: u8) -> i64 { let v = [a]; v.push(a); 1 } }", "impl Size for u8 { fn size(a: u8) -> i64 { measure(a) } }", "impl Size for u8 { }"],
        &["fn measure<T: Size>(a: T) -> i64 req true ens true fx pure { size(a) }"],
        &["fn start(n: u8) -> u8 req n < 9 ens true fx pure { n }", "fn start(n: u8) -> u8 req n < 8 ens true fx pure { n }"],
        &["impl Cell { atom get(ref self: Cell) body: self.n; }", "impl Cell { atom get(ref self: Cell) body: 0; atom put(self: Cell) body: 0; }", "impl Cell { atom get(self: Cell) body: 0; }"],
    ]),
    ("user", &[
        &["import \"base\";", "import \"base\" as b;", "import \"nothing\";"],
        &["fn pure_one(x: i64) -> i64 req x > 0 ens true fx pure { middle(x) + x }"],
        &["atom even(n) body: if n <= 0 { 1 } else { odd(n - 1) };", "atom even(n) body: 1;", "atom even(n) body: { let v = [n]; v.push(1); odd(n - 1) };"],
        &["atom odd(n) body: if n <= 0 { 0 } else { even(n - 1) };", "atom odd(n) body: 0;"],
        &["fn parity() -> i64 req true ens true fx pure { odd(3) }"],
        &["atom cells(c: Cell) body: keep(c).get();", "atom cells(c: Cell) body: c.put();"],
        &["struct Box2 { n: i64 } inv every(n)"],
        &["atom hides(s: Secret<i64>) body: keep(s);"],
        &["atom logs(n: Nat) effects: [Log]; body: { perform Log.write(n); call(|x| leaf(x), n) };", "atom logs(n) effects: [Log, rand]; body: 0;"],
        &["fn sizes() -> i64 req true ens true fx pure { measure(1u8) }"],
        &["impl Size for bool { fn size(a: bool) -> i64 { 2 } }"],
        &["machine Walk for u8 inv self < 9 { init start; }"],
        &["", "atom leaf(x) body: 7;", "atom missing(x) body: x;", "atom len(x) body: 0;", "atom even(n) body: 2;"],
    ]),
    ("top", &[
        &["import \"user\";", "import \"user\"; import \"base\";"],
        &["atom first(xs: [i64]) body: len(xs) + even(2);", "atom first(xs: [i64]) body: { xs[0] = 1; 0 };"],
        &["atom second(xs: [i64]) body: first(xs);", "atom second(xs: [i64]) body: leaf(1);"],
    ]),
];

/// All that a check gives, places included.
fn whole(checked: &Checked) -> Vec<String> {
    let program = &checked.program;
    let functions = program
        .functions()
        .filter(|function| !function.name.module.starts_with("std/"))
        .map(|function| format!("{function:?}"));
    let (types, impls) =
        (program.types().map(|data| format!("{data:?}")), program.impls().map(|each| format!("{each:?}")));
    let (said, items) = (
        checked.diagnostics.iter().map(|said| format!("{said:?}")),
        checked.items.iter().map(|item| format!("{item:?}")),
    );
    let mut all: Vec<String> = functions.chain(types).chain(impls).collect();
    all.sort();
    said.chain(items).chain(all).collect()
}

fn check(earlier: &Checked, files: &[Vec<String>]) -> Checked {
    let texts: Vec<String> = files.iter().map(|items| items.join("\n")).collect();
    checked_after(
        earlier,
        &FILES.iter().zip(&texts).map(|((name, _), text)| (*name, text.as_str())).collect::<Vec<_>>(),
    )
}

#[test]
fn a_later_check_agrees_with_a_first_one() {
    let sound: Vec<Vec<String>> =
        FILES.iter().map(|(_, items)| items.iter().map(|versions| versions[0].into()).collect()).collect();
    let mut warm = check(&Checked::default(), &sound);
    super::accepted(&warm);
    let (mut random, mut files) = (fastrand::Rng::with_seed(7), sound.clone());
    for step in 0..std::env::var("FORGE_EDITS").map_or(150, |count| count.parse().unwrap()) {
        if random.u8(..8) == 0 {
            files.clone_from(&sound);
        }
        let file = [0, 0, 0, 1, 1, 2][random.usize(..6)];
        let item = random.usize(..files[file].len());
        files[file][item] = match random.u8(..8) {
            0 => String::new(),
            1 => format!("// a note\n{}", files[file][item]),
            _ => random.choice(FILES[file].1[item]).unwrap().to_string(),
        };
        warm = check(&warm, &files);
        let (found, expected) = (whole(&warm), whole(&check(&Checked::default(), &files)));
        let differing = found.iter().zip(&expected).find(|(found, expected)| found != expected);
        assert!(found == expected, "step {step}, after {:?}: {differing:#?}\n{files:#?}", files[file][item]);
    }
}

#[test]
fn an_edit_leaves_alone_what_it_does_not_touch() {
    let lib = |last: &str| format!("atom first(x) body: x; atom caller(x) body: last(x); atom last(x) body: {last};");
    let main = "import \"lib\"; atom apart(x) body: first(x); atom user(x) body: last(x);";
    let before = checked_all(&[("lib", &lib("x")), ("main", main)]);
    let redone = |last: &str| {
        let after = checked_after(&before, &[("lib", &lib(last)), ("main", main)]);
        let new =
            after.program.functions().filter(|function| !Arc::ptr_eq(function, before.program.function(function.name)));
        new.map(|function| function.name.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(redone("x + 1"), ["last"]);
    assert_eq!(redone("x > 1"), ["caller", "last", "user"]);
}
