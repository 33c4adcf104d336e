//! Traits, function values, refinement types and floats beyond their goals: what the checker refuses, what a use
//! rests on, what an edit proves again, and that a built program gives what the interpreter does.

use std::process::Command;

use serde_json::json;

use crate::sandbox::{Sandbox, finish, item, names};

const CONTEXT: &str = "
effect Log;
effect Net;
effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open;
type Nat = i64 where v >= 0;
enum List<T> { Nil, Cons(T, Self) }
trait Join { fn join(a: Self, b: Self) -> Self; law commutes: join(a, b) == join(b, a); }
impl Join for u8 { fn join(a: u8, b: u8) -> u8 { a | b } }
atom merge<T: Join>(a: T, b: T) -> T ensures: result == join(b, a); body: join(a, b);
atom same(x: i64) body: x;
atom logs(x: i64) effects: [Log]; body: { perform Log.write(x); x };
atom opens(x: i64) effects: [Door]; body: { perform Door.open; x };
atom apply(f: atom_ref(i64) -> i64) body: call(f, 1);
atom pipe<E: Effect>(f: atom_ref(i64) -> i64 with E) effects: [E]; body: call(f, 1);
";

#[test]
fn what_cannot_be_proved_soundly_is_a_source_error() {
    let cases = [
        ("type A = [A];", "defined in terms of itself"),
        ("type Small = i64 where v < limit;", "no variable `limit`"),
        ("const LOW: Nat = -1;", "not a value of its type"),
        ("atom f(list: List<Nat>) body: 0;", "cannot take a refinement type"),
        ("impl Join for Nat { fn join(a: Nat, b: Nat) -> Nat { a } }", "cannot have an `impl`"),
        ("impl Join for u8 { fn join(a: u8, b: u8) -> u8 { a } } ", "defined twice"),
        ("impl Join for bool { }", "lacks `join`"),
        ("impl Join for bool { fn join(a: bool, b: u8) -> bool { a } }", "parameters and result"),
        ("impl Join for bool { atom join(a: bool, b: bool) effects: [Log]; body: a; }", "does not declare"),
        ("impl Join for bool { fn join(a: bool, b: bool) -> bool { merge(a, b) } }", "leads back to"),
        (
            "trait One { fn one(a: Self) -> i64 ensures: false; } atom any<T: One>(a: T) ensures: false; body: one(a);
             impl One for i64 { fn one(a: i64) -> i64 { apply(atom_ref(any)) } }",
            "leads back to this function value",
        ),
        (
            "impl Join for i64 { fn join(a: i64, b: i64) -> i64 { apply(|x| merge(x, b)) } }",
            "leads back to this function value",
        ),
        (
            "trait One { fn one(a: Self) -> i64; } spec fn any<T: One>(a: T) -> i64 { one(a) }
             atom ask(f: atom_ref(i64) -> i64) contract(f): ensures: result == any(x) + 1; body: call(f, 1);
             impl One for i64 { fn one(a: i64) -> i64 { ask(|x| x) } }",
            "leads back to",
        ),
        (
            "trait One { fn one() -> i64; } spec fn via<T: One>() -> bool { T::one() == 1 }
             struct S { x: i64 } inv via::<i64>()
             spec fn any<T>() -> bool { exists(s: T, true) } proof fn no() req any::<S>() ens false { }
             impl One for i64 { fn one() -> i64 ensures: result == 1 && result == 2; { no(); 7 } }",
            "the invariant of `S`",
        ),
        (
            "effect Get parent: Net; trait Call { fn ring(a: Self) effects: [Net, !Get]; }
             impl Call for i64 { fn ring(a: i64) effects: [Net]; { perform Get.page(a); } }",
            "which `i64::ring` denies",
        ),
        (
            "effect Get parent: Net; trait Call { fn ring(a: Self) effects: [Net, !Get]; }
             impl Call for i64 { fn ring(a: i64) { perform Get.page(a); } }",
            "which `i64::ring` denies",
        ),

        ("trait Wide: Join { } impl Wide for bool { }", "which this type lacks"),
        ("trait Round: Round { }", "extend itself"),
        ("trait A { } trait B: A { } impl<T: B> A for T { }", "assumes the trait"),
        (
            "trait Odd { fn odd(a: Self) -> bool; } struct S { on: bool where odd(v) }
             impl Odd for bool { fn odd(a: bool) -> bool ensures: false; { let s = S { on: a }; true } }",
            "whose proof depends on `S`",
        ),
        (
            "trait Odd { fn odd(a: Self) -> bool; } prop P(on: bool) = odd(on);
             atom lie() ensures: false; body: { establish::<P>(true); 0 };
             impl Odd for bool { fn odd(a: bool) -> bool ensures: false; { lie(); true } }",
            "whose proof depends on `Established<P>`",
        ),
        (
            "trait Odd { fn odd(a: Self) -> bool; } spec fn flip(n: i64) -> bool dec n { n > 0 && !odd(n - 1) }
             impl Odd for i64 { fn odd(a: i64) -> bool ensures: result == flip(a); decreases: a; { true } }",
            "which is proved from `flip`",
        ),
        ("trait See { fn see(a: &Self); } impl See for bool { fn see(a: bool) { } }", "only borrows"),
        (
            "#[unique] struct Key { } trait Dup { fn dup(a: Self) -> (Self, Self); }
             impl<T> Dup for T { fn dup(a: T) -> (T, T) { (a, a) } }
             atom both<T: Dup>(a: T) -> (T, T) body: dup(a); atom f(key: Key) body: both(key);",
            "may copy its generic values",
        ),
        (
            "prop Small(n: u8) = n < 9; #[boundary(\"any\")] fn any<T>() -> T req true ens true fx pure;
             atom relay<T>() -> T body: any(); atom f() -> Established<Small> body: relay();",
            "through `relay`, a boundary could make",
        ),
        (
            "prop Small(n: u8) = n < 9; #[boundary(\"any\")] fn any<T>(n: i64) -> T req true ens true fx pure;
             atom make<T>(f: atom_ref(i64) -> T) -> T body: call(f, 0); atom relay<T>() -> T body: make(atom_ref(any));
             atom f() -> Established<Small> body: relay();",
            "through `relay`, a boundary could make",
        ),
        (
            "prop Small(n: u8) = n < 9; #[boundary(\"any\")] fn any<T>() -> T req true ens true fx pure;
             trait Fill { fn fill(a: Self) -> Self; } impl<T> Fill for Option<T> { fn fill(a: Self) -> Self { Some(any()) } }
             atom relay<T: Fill>(a: T) -> T body: fill(a); atom f() -> Option<Established<Small>> body: relay(None);",
            "a boundary could make",
        ),
        (
            "#[unique] struct Key { } atom dup<T>(a: T) -> (T, T) body: (a, a);
             atom with<T>(f: atom_ref(T) -> (T, T), a: T) -> (T, T) body: call(f, a);
             atom both<T>(a: T) -> (T, T) body: with(atom_ref(dup), a); atom f(key: Key) body: both(key);",
            "`both` may copy its generic values",
        ),
        (
            "#[unique] struct Key { } atom with<T>(f: atom_ref(i64) -> T) -> T body: call(f, 0);
             atom keep<T>(a: T) -> T body: with(|x| a); atom f(key: Key) body: keep(key);",
            "`keep` may copy its generic values",
        ),
        (
            "atom is_same<T>(a: T, b: T) -> bool body: a == b;
             atom ask(f: atom_ref(Secret<u8>, Secret<u8>) -> bool, a: Secret<u8>) -> bool body: call(f, a, a);
             atom f(a: Secret<u8>) body: ask(atom_ref(is_same), a);",
            "may look inside its generic values",
        ),
        (
            "impl Join for Vec<u8> { fn join(a: Self, b: Self) -> Self { let v = a; v.push(1); v } }
             fn via<T: Join>(a: T) -> T req true ens true fx pure { join(a, a) }
             fn f(a: Vec<u8>) -> Vec<u8> req true ens true fx pure { via(a) }",
            "`alloc`, which `f` does not declare",
        ),
        (
            "impl Join for i64 { fn join(a: i64, b: i64) -> i64 { let v = Vec::new(); v.push(a); v[0] } }
             fn via<T: Join>(a: T) -> T req true ens true fx pure { join(a, a) }
             fn run(g: fn(i64) -> i64) -> i64 req true ens true fx pure { g(1) }
             fn f() -> i64 req true ens true fx pure { run(via) }",
            "`alloc`, which `f` does not declare",
        ),
        ("struct S<T: Join> { n: T } inv join(n, n) == n", "invariant cannot use the methods of `T`"),
        ("atom f() body: apply(|x| { chan<u8>(); x });", "makes a new channel"),
        ("atom f(a: bool) body: merge(a, a);", "does not implement `Join`"),
        ("atom f<T>(a: T) -> T body: merge(a, a);", "need not implement `Join`"),
        ("trait Div { fn div(a: Self where v > 0); } atom f<T: Div>(a: T) body: div(a);", "particular types"),
        ("atom f(x: f64) body: x % 2.0;", "`f64` has no `%`"),
        ("fn f(x: f64, n: i64) -> f64 req true ens true fx pure { x + n }", "expected `f64`"),
        ("atom f() effects: [Log]; body: apply(atom_ref(logs));", "does not allow"),
        ("atom f() effects: [Log]; body: apply(|x| logs(x));", "does not allow"),
        ("atom f() body: pipe(atom_ref(logs));", "`f` does not declare"),
        ("atom f() effects: [Net]; body: pipe<Net>(atom_ref(logs));", "does not allow"),
        ("atom f() body: pipe<Log>(atom_ref(same));", "`f` does not declare"),
        ("atom f<E: Effect>(g: atom_ref(i64) -> i64 with E) body: pipe<E>(g);", "`f` does not declare"),
        ("atom f<E: Effect>(g: atom_ref(i64) -> i64 with E) effects: [E]; body: apply(g);", "does not allow"),
        ("atom f() effects: [Door]; body: pipe(atom_ref(opens));", "effect with states"),
        ("atom free(h: i64) consume h; body: 0; atom f() body: apply(atom_ref(free));", "consumes"),
        ("atom f() body: apply(|b: bool| 1);", "expected `atom_ref(i64) -> i64`"),
        ("atom f(n) body: apply(|x| { n = x; x });", "cannot be changed"),
        ("atom f() body: atom_ref(same);", "cannot be a result"),
        ("atom f(x) contract(x): ensures: true; body: x;", "that is a function"),
    ];
    let sandbox = Sandbox::with(&[]);
    for (text, reason) in cases {
        sandbox.write("a.mm", format!("{CONTEXT}{text}\n"));
        let report = sandbox.check("--battery off --engine fast");
        let said = report["diagnostics"].as_array().unwrap().iter().filter(|said| said["severity"] == "error");
        let said: Vec<&str> = said.map(|said| said["message"].as_str().unwrap()).collect();
        assert!(said.iter().any(|message| message.contains(reason)), "{text}: {said:?}");
    }
}

#[test]
fn a_use_rests_on_the_laws_of_its_impl() {
    let more = "impl Join for bool { fn join(a: bool, b: bool) -> bool { a } }
                atom sound(a: u8) -> u8 body: merge(a, a);
                atom unsound(a: bool) -> bool body: merge(a, a);";
    let sandbox = Sandbox::with(&[("a.mm", &format!("{CONTEXT}{more}"))]);
    let report = sandbox.check("--battery off");
    assert_eq!(item(&report, "bool.commutes")["status"], "refuted");
    assert_eq!([&item(&report, "merge")["level"], &item(&report, "sound")["level"]], ["L3"; 2]);
    let unsound = item(&report, "unsound");
    assert_eq!((&unsound["level"], &unsound["rests_on"]), (&json!(null), &json!(["bool.commutes"])));
    assert!(sandbox.forge("build a.mm --entry unsound").stderr.contains("`bool.commutes` is refuted"));
}

#[test]
fn where_overflow_traps_generic_code_is_not_handed_a_method_that_may_if_it_needs_its_law() {
    let text = "trait Step { fn next(a: Self) -> Self; law moves: next(a) != a; }
                impl Step for bool { fn next(a: bool) -> bool { !a } }
                impl Step for u8 { fn next(a: u8) -> u8 { a ^ 1 } }
                atom stays<T: Step>(a: T) -> T ensures: next(result) != a; body: a;
                atom hands(a: u8) -> u8 body: stays(a);";
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    let check = || sandbox.check("--battery off --overflow trap");
    let failing = || names(&check(), |item| item["status"] != "proved").join(" ");
    assert_eq!(failing(), "");
    sandbox.edit("a.mm", "a ^ 1", "a + 1");
    assert_eq!(failing(), "hands");
}

#[test]
fn a_false_law_of_another_file_is_shown_at_its_impl() {
    let text = "struct P { x: u8 }\nimpl Ord for P { fn leq(a: P, b: P) -> bool { a.x < b.x } }";
    let report = Sandbox::with(&[("a.mm", text)]).check("--battery off");
    let goal = &item(&report, "P.reflexive")["goals"][0];
    assert_eq!([&goal["status"], &goal["line"]], [&json!("refuted"), &json!(2)]);
    assert_eq!(goal["related"][0]["file"], "std/traits.th");
}

#[test]
fn an_edit_to_a_body_that_a_proof_reads_proves_it_again() {
    let more = "atom tenth(x: i64) requires: x > 0; body: 10 / x;
                atom passes() body: apply(atom_ref(tenth));
                atom joins() -> u8 ensures: result == 3; body: join(1u8, 2);";
    let sandbox = Sandbox::with(&[("a.mm", &format!("{CONTEXT}{more}"))]);
    let failing = || names(&sandbox.check("--battery off"), |item| item["status"] != "proved").join(" ");
    assert_eq!(failing(), "");
    sandbox.edit("a.mm", "i64) body: call(f, 1)", "i64) body: call(f, 0)");
    assert_eq!(failing(), "passes");
    sandbox.edit("a.mm", "a | b", "a");
    assert_eq!(failing(), "u8.commutes passes joins");
}

#[test]
fn a_built_program_gives_what_the_interpreter_does() {
    let more = "type Pos = f64 where v > 0.0;
        struct Reading { level: Pos, count: Nat }
        impl Reading { atom scaled(self: Reading, by: f64)
          ensures: by.is_nan() => result.is_nan();
          body: (self.level ** 2 / by).sqrt() + self.count; }
        impl<T: Join> Join for (T, T) { fn join(a: Self, b: Self) -> Self { (join(a.0, b.0), join(a.1, b.1)) } }
        atom least<T: Ord>(a: T, b: T) -> T body: if a <= b { a } else { b };
        atom main(reading: Reading, by: f64, n: u8)
          ensures: by.is_nan() => result.0.is_nan();
          body: {
            let (wide, text) = (n as i64, \"ab\");
            (reading.scaled(by), merge((n, 1), (4, n)), apply(|x| len(text) % 7 + wide), pipe(same), least(n, 3), by as u8)
          };";
    let sandbox = Sandbox::with(&[("a.mm", &format!("{CONTEXT}{more}"))]);
    let built = sandbox.forge("build a.mm --battery off --out main");
    assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
    for (by, expected) in [("4", "3.5"), ("-0.0", "f64::NAN"), ("0.0", "f64::INFINITY"), ("f64::NAN", "f64::NAN")] {
        let arguments = ["Reading { level: 3.0, count: 2 }", by, "2"];
        let native = finish(Command::new(sandbox.path("main")).args(arguments));
        let interpreted = finish(sandbox.command("run a.mm --entry main --").args(arguments));
        let whole = if by == "4" { 4 } else { 0 };
        assert_eq!(native.stdout, format!("({expected}, (6, 3), 4, 1, 2, {whole})\n"), "{}", native.stderr);
        assert_eq!(interpreted.stdout, native.stdout, "{}", interpreted.stderr);
    }
    let refused = finish(Command::new(sandbox.path("main")).args(["Reading { level: 0.0, count: 2 }", "1.0", "2"]));
    assert!(refused.status != 0 && refused.stderr.contains("level: Pos"), "{}", refused.stderr);
}

#[test]
fn an_extern_function_is_trusted_and_a_built_program_checks_it() {
    let text = "extern \"C\" { fn fabs(x: f64) -> f64 ensures: result > 0.0; }
                atom main(x: f64) ensures: result > 0.0; body: fabs(x);";
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    let report = sandbox.check("--battery off");
    assert_eq!((&item(&report, "fabs")["status"], &report["scope"]), (&json!("trusted"), &json!("to-the-boundary")));
    assert_eq!(sandbox.forge("build a.mm --battery off --out main").status, 0);
    let run = |argument| finish(Command::new(sandbox.path("main")).arg(argument));
    assert_eq!(run("-1.5").stdout, "1.5\n");
    assert!(run("0.0").stderr.contains("result > 0.0"));
}
