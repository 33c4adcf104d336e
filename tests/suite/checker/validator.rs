//! Bounds, tokens, marks and rows hold for whatever makes the IR.

use forge::ir::{Effect, Evidence, Expr, ExprKind, Function, Marker, Name};
use forge::validate::validate;

use super::{accepted, checked, errors, refused};
use crate::sandbox::{Sandbox, finish};

const TOKENS: &str = "
    prop Paid by pay;
    prop Small(n: u8) = n < 9;
    atom pay() -> Established<Paid> body: establish::<Paid>();
    atom ship(receipt: Established<Paid>) body: 1;
    #[unique] struct Ticket { n: u8 }
";

fn with_tokens(text: &str) -> forge::check::Checked {
    checked(&format!("{TOKENS} {text}"))
}

#[test]
fn a_written_bound_binds_callers_whatever_the_body_does() {
    for (bound, argument, reason) in [
        ("Copy", "Ticket { n: 1 }", "may copy"),
        ("Plain", "Some(pay())", "may copy"),
        ("Inspect", "[Secret(1)]", "may look inside"),
        ("TokenFree", "establish::<Small>(1)", "could make"),
    ] {
        let text = format!(
            "trait Plain: Copy {{ }} impl<T> Plain for T {{ }} atom keep<T: {bound}>(x: T) body: 0;
            atom fine() body: keep(1); atom relay<T: {bound}>(x: T) body: keep(x); atom f() body: relay({argument});"
        );
        let checked = with_tokens(&text);
        refused(&checked, "f", reason);
        assert_eq!(errors(&checked).len(), 1, "{bound}");
    }
    refused(&with_tokens("trait Plain: Copy { } impl Plain for Ticket { }"), "impl Plain for Ticket", "is not `Copy`");
}

#[test]
fn what_a_body_needs_of_its_types_goes_into_its_signature() {
    let checked = checked(
        "atom moves<T>(x: T) -> T body: x; atom copies<A, B>(a: A, b: B) -> (A, B, B) body: (a, b, b);
        atom same<T>(ref a: T, ref b: T) -> bool body: a == b; atom relay<T>(ref a: T) -> bool body: same(a, a);",
    );
    let markers = |item: &str| -> Vec<_> {
        let function = checked.program.function(Name { module: "main".into(), item: item.into() });
        function.summary.markers.iter().map(|bound| (bound.param, bound.marker)).collect()
    };
    let sandbox = Sandbox::with(&[("script", "atom twice<T>(x: T) -> (T, T) body: (x, x);\n:doc twice\n")]);
    let ran = finish(sandbox.command("repl --battery off").stdin(std::fs::File::open(sandbox.path("script")).unwrap()));
    assert!(ran.stdout.contains("Its body needs T: Copy."), "{}", ran.stdout);
    assert_eq!(markers("moves"), []);
    assert_eq!(markers("copies"), [(1, Marker::Copy)]);
    assert_eq!(markers("relay"), [(0, Marker::Inspect)]);
}

#[test]
fn an_impl_binds_only_those_who_use_it() {
    let text = "struct Pair<T> { v: T } trait Size { fn size(a: &Self) -> i64; }
        impl Size for Ticket { fn size(a: &Ticket) -> i64 { 1 } }
        impl<T> Size for Pair<T> { fn size(a: &Pair<T>) -> i64 { let all = [a.v, a.v]; 2 } }
        atom measure<T: Size>(ref x: T) body: size(x); atom plain(t: Ticket) body: measure(t);";
    accepted(&with_tokens(text));
    refused(&with_tokens(&format!("{text} atom f(p: Pair<Ticket>) body: measure(p);")), "f", "may copy");
}

#[test]
fn a_boundary_gives_no_more_tokens_than_it_is_sure_to_get() {
    let boundary =
        |signature: &str| with_tokens(&format!("#[boundary(\"x::f\")] fn f{signature} req true ens true fx pure;"));
    for signature in [
        "(t: Option<Established<Paid>>) -> Established<Paid>",
        "(t: Vec<Established<Small>>) -> Established<Small>",
        "(t: &Established<Paid>) -> Established<Paid>",
        "(t: Established<Paid>) -> (Established<Paid>, Established<Paid>)",
        "(t: Established<Paid>) -> Vec<Established<Paid>>",
        "(t: &mut Option<Established<Paid>>)",
        "(c: chan<Established<Paid>>)",
    ] {
        refused(&boundary(signature), "f", "a boundary cannot make");
    }
    accepted(&boundary("(t: Established<Paid>) -> Option<Established<Paid>>"));
    let generic =
        "#[boundary(\"x::f\")] fn get<T>(t: Option<T>) -> T req true ens true fx pure; atom f() body: ship(get(None));";
    refused(&with_tokens(generic), "f", "could make");
}

#[test]
fn a_token_is_spent_once() {
    for (item, reason) in [
        ("atom f(ref all: Vec<Established<Paid>>) body: { let mine = all; ship(mine.pop_last()) };", "is borrowed"),
        ("const ONE: (u8, Ticket) = (1, Ticket { n: 1 }); atom f() body: ONE;", "each use of a constant"),
        ("const FREE: Established<Paid> = establish::<Paid>(); atom f() body: ship(FREE);", "each use of a constant"),
        ("atom f() body: { let v = [pay()]; let x = (v[0], v[0]); let y = x; ship(y.0) + ship(x.1) };", "twice"),
        ("atom f() body: { let t = pay(); let x = Some(Some(Some(Some(Some(Some((t, t))))))); 0 };", "twice"),
        ("atom f() body: { let v = [pay()]; ship(v[{ ship(v.pop_last()); 0 }]) };", "after it was moved"),
        ("atom f(ref all: Vec<Established<Paid>>) body: { let v = all; ship(v[{ v = [pay()]; 0 }]) };", "is borrowed"),
        ("atom f() body: { let t = pay(); let x = (t, ship(t)); ship(x.0) };", "after it was moved"),
        ("#[boundary(\"x::f\")] fn f(use_it: fn(Established<Paid>)) req true ens true fx pure;", "cannot make"),
        ("atom f() body: ship(establish::<Paid>());", "only `pay` can make"),
        ("atom f() body: call(|x| ship(establish::<Paid>()), 1);", "only `pay` can make"),
    ] {
        refused(&with_tokens(item), "f", reason);
    }
}

#[test]
fn a_secret_decides_nothing_that_can_be_seen() {
    for seen in ["send(c, true)", "recv(c)", "task { 1 }", "chan<bool>()", "perform Log.write(1)", "n = 1"] {
        let text = format!(
            "effect Log; atom f(s: Secret<i64>, c: chan<bool>, n) effects: [Chan, Log]; body: {{ let b = s > 0 && {{ {seen}; true }}; n }};"
        );
        refused(&checked(&text), "f", "cannot decide");
    }
}

#[test]
fn a_part_of_an_effect_takes_the_parameters_of_its_condition() {
    let read = "effect Read(path: Str) where starts_with(path, \"/srv/\");";
    refused(&checked(&format!("{read} effect Count(n) parent: Read;")), "Count", "other parameters");
    let silent = format!("{read} effect Log parent: Read; atom f() effects: [Log]; body: perform Log.file();");
    refused(&checked(&silent), "f", "takes 1 argument");
}

#[test]
fn a_variant_of_a_function_passes_the_same_gate() {
    let checked = with_tokens(
        "atom f(a: Established<Paid>, b: Established<Paid>) body: ship(a) + ship(b);
        fn grows(v: &mut Vec<u8>) req true ens true fx alloc { v.push(1); }
        atom low<T: Ord>(a: T) -> bool body: true; atom user() -> bool body: low(1u8);",
    );
    let fault = |item: &str, change: &dyn Fn(&mut Function)| {
        let mut variant = Function::clone(checked.program.function(Name { module: "main".into(), item: item.into() }));
        assert!(validate(&checked.program, &variant).is_ok());
        change(&mut variant);
        validate(&checked.program, &variant).expect_err("it is refused").error.message
    };
    let rewrite = |function: &mut Function, change: &mut dyn FnMut(&mut Expr)| {
        let forge::ir::Body::Code(body) = &mut function.body else { panic!("it has a body") };
        body.rewrite(change);
    };
    let first = |node: &mut Expr| {
        if let ExprKind::Local(local) = &mut node.kind {
            local.0 = 0;
        }
    };
    assert!(fault("f", &|f| rewrite(f, &mut { first })).contains("`a` is used after"));
    assert!(fault("grows", &|f| f.summary.allowed.retain(|effect| *effect != Effect::ALLOC)).contains("`alloc`"));
    let unfounded = |node: &mut Expr| {
        if let ExprKind::Call(call) = &mut node.kind {
            call.evidence = vec![Evidence::Bound(0)];
        }
    };
    assert!(fault("user", &|f| rewrite(f, &mut { unfounded })).contains("evidence"));
}

#[test]
fn the_prompt_refuses_what_a_file_does() {
    let text = "#[boundary(\"x::make\")] fn make<T>() -> T req true ens true fx pure;
        atom apply(x, f: atom_ref(i64) -> i64) body: f(x);
        atom race(x) body: task_group:any { task { x }; task { 0 } };
        atom twice<T>(x: T) -> (T, T) body: (x, x);
        spec fn open(s: Secret<i64>) -> i64 { s.value } spec fn both<T>(x: T) -> (T, T) { (x, x) }
        enum List { Nil, Cons(u8, Box<List>) }
        spec fn built() -> Authorized<u8> { Authorized { value: 1 } }";
    let typed = [
        ("apply(1, race)", "races tasks"),
        ("make::<Established<Paid>>()", "could make"),
        ("twice(pay())", "may copy"),
        ("{ let t = pay(); ship(t) + ship(t) }", "is used after"),
        ("built()", "is sealed"),
        ("{ let s = Secret(7); open(s) }", "cannot go into"),
        ("{ let s = Secret(7); fold(Cons(1, Box::new(Nil)), 0, |x, sum| s.value) }", "cannot go into"),
        ("{ let t = Ticket { n: 1 }; both(t) }", "may copy"),
        ("fold(Cons(1, Box::new(Nil)), establish::<Small>(1), |x, old| establish::<Small>(99))", "error"),
        ("open(Secret(1234 + 1))", "1235"),
    ];
    let script: String = typed.iter().map(|(line, _)| format!("{line}\n")).collect();
    let sandbox = Sandbox::with(&[("a.mm", &format!("{TOKENS}{text}")), ("script", &script)]);
    let script = std::fs::File::open(sandbox.path("script")).unwrap();
    let ran = finish(sandbox.command("repl a.mm --battery off").stdin(script));
    let answers: Vec<&str> = ran.stdout.split("forge> ").collect();
    for (line, reason) in typed {
        assert!(
            answers.iter().any(|answer| answer.starts_with(line) && answer.contains(reason)),
            "{line}: {}",
            ran.stdout
        );
    }
}

#[test]
fn what_stands_in_for_a_signature_needs_no_more_than_that_says() {
    let slag = "#[slag(reason = \"r\", owner = \"o\", review = \"x\")]";
    let pick = |req: &str| {
        checked(&format!(
            "trait Pick {{ fn pick(a: Self, n: i64) -> i64 req n > 0 ens true fx pure; }}
            impl Pick for i64 {{ {slag} fn pick(a: i64, n: i64) -> i64 req {req} ens result == a fx pure {{ a }} }}"
        ))
    };
    accepted(&pick("n > 0"));
    refused(&pick("n > 0 && a > 0"), "i64::pick", "cannot ask more");
    for (body, reason) in
        [("let c = chan<u8>();", "new channel"), ("*a = task_group:any { task { 1 }; task { 2 } };", "races")]
    {
        let text = format!(
            "trait Draw {{ fn draw(a: &mut Self) -> (); }} impl Draw for u8 {{ fn draw(a: &mut u8) -> () {{ {body} }} }}"
        );
        refused(&checked(&text), "u8::draw", reason);
    }
}

#[test]
fn what_denies_allocation_is_given_nothing_that_may_allocate() {
    let checked = checked(
        "atom apply(f: atom_ref(i64) -> i64) effects: [!alloc]; body: f(1);
        atom relays(f: atom_ref(i64) -> i64) body: apply(f);
        atom relays_the_denial(f: atom_ref(i64) -> i64) effects: [!alloc]; body: apply(f);
        trait Make { fn make(a: Self) -> i64; } impl Make for u8 { fn make(a: u8) -> i64 { let v = [a]; v.push(a); 1 } }
        atom makes<T: Make>(a: T) effects: [!alloc]; body: make(a); atom hands() body: makes(1u8);",
    );
    refused(&checked, "relays", "does not allow the effect `alloc`");
    refused(&checked, "hands", "does not allow the effect `alloc`");
    assert_eq!(errors(&checked).len(), 2);
}

#[test]
fn only_the_prelude_sees_a_marked_values_content() {
    let text = "struct Key { n: u8 } impl Ord for Key { fn leq(a: Key, b: Key) -> bool { a.n <= b.n } }
        atom f(s: Secret<Key>) -> Secret<bool> body: s <= s;
        atom g(s: Secret<Str>) -> Secret<bool> body: s.trim().starts_with(\"a\");";
    assert_eq!(errors(&checked(text)), ["f: a `Secret` value cannot go into an unmarked variable, argument or result"]);
}

#[test]
fn a_part_of_an_effect_does_not_move_its_state_unseen() {
    let text =
        "effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open; effect Side parent: Door;
        atom f() effects: [Door]; body: perform Side.open; atom g() effects: [Door]; body: perform Side.knock;";
    assert_eq!(errors(&checked(text)), ["f: `Side` is a part of `Door`, whose state `open` moves"]);
}

#[test]
fn a_scheme_takes_only_the_types_and_bounds_that_it_uses() {
    accepted(&checked(
        "enum List<T> { Nil, Cons(T, Self) } import \"std/alloc\";
        spec fn one<T>(l: List<T>, k: T) -> bool { for_all(l, |x| x == k) }
        spec fn two<T, U: Ord>(l: List<T>, k: T, u: U) -> bool { for_all(l, |x| x == k) && for_all(l, |x| leq(u, u)) }
        trait Has { fn has(l: List<Self>, k: Self) -> bool ensures: result ==> exists(l, |x| x == k); }
        impl Has for u8 { fn has(l: List<u8>, k: u8) -> bool { false } }
        atom apply(f: atom_ref(i64) -> i64) body: f(1); atom asserts(k) body: { let n = 1; apply(|x| { assert k == k; x + n }) };
        fn ghostly(v: Vec<u8>) req true ens true fx pure { ghost let mut seen = v; seen.push(1); }",
    ));
}
