//! The prover's own methods of `forge serve`. Runs on unknowns are held against the interpreter.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::{MIDPOINT, Sandbox};

const PROGRAMS: &str = "
spec fn triangle(n: u64) -> u64 dec n { if n == 0 { 0 } else { n + triangle(n - 1) } }
struct Span { lo: u8, hi: u8 } inv lo <= hi
enum Shape { Dot, Line(u8), Rect { w: u8, h: u8 } }
#[boundary(\"os::now\")] fn now() -> u64 req true ens result > 0 fx time;
fn late() -> bool req true ens true fx time { if now() > 99 { true } else { false } }
fn sign(x: i8) -> i8 req true ens true fx pure { if x < 0 { -1 } else if x > 0 { 1 } else { 0 } }
fn total(xs: &[u8]) -> u8 req true ens true fx pure { let mut sum: u8 = 0; for x in xs { sum += x; } sum }
fn ratio(a: i8, b: i8) -> i8 req true ens result != 3 fx pure { a / b + a % b }
fn bits(a: u8, n: u8) -> i8 req true ens true fx pure { ((a << n) ^ (a >> 1)) as i8 }
fn area(s: Shape) -> u8 req true ens true fx pure { match s { Dot => 0, Line(n) if n > 3 => n, Line(_) => 1, Rect { w, h } => w * h } }
fn raise(s: &mut Span) req s.lo < 200 ens true fx pure { s.lo += 1; }
fn width(lo: u8, hi: u8) -> u8 req true ens true fx pure { let mut s = Span { lo, hi }; raise(&mut s); s.hi - s.lo }
fn shuffle(xs: &[u8], i: usize) -> Vec<u8> req true ens true fx alloc {
  let mut v = xs.to_vec(); v.push(7); v.swap(0, i); v[1] = 9; v.insert(1, 2); v.remove(0); v
}
fn find(xs: &[u8], x: u8) -> Option<usize> req true ens true fx pure {
  let mut i: usize = 0;
  while i < xs.len() { if xs[i] == 0 { i += 1; continue; } if xs[i] > 99 { break; } if xs[i] == x { return Some(i); } i += 1; }
  None
}
effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open;
atom barge(x: i64) effects: [Door]; body: { perform Door.open(x); if x > 5 { perform Door.open(x) }; x };
trait Share { fn share(a: Self, b: Self) -> Self; }
impl Share for u8 { fn share(a: u8, b: u8) -> u8 { a / b } }
fn shared(x: u8, y: u8) -> u8 req true ens true fx pure { share(x, y) }
fn first<T>(a: T, b: T, pick: bool) -> T req true ens true fx pure { if pick { a } else { b } }
fn fact(n: u8) -> u8 req true ens true fx pure dec n { if n == 0 { 1 } else { n * fact(n - 1) } }
";

fn client() -> (Client, Sandbox) {
    let sandbox = Sandbox::with(&[("a.th", &[PROGRAMS, MIDPOINT].concat())]);
    (Client::spawn(&sandbox, "serve a.th --battery off"), sandbox)
}

fn integers() -> Value {
    json!({"x": "u32", "y": "u32", "k": "i8", "p": "bool", "xs": "&[u8]", "o": "Option<u8>", "s": "Shape"})
}

#[test]
fn implies_proves_refutes_or_says_that_it_does_not_know() {
    let (mut client, files) = client();
    let mut implies = |assume: &[&str], claim| {
        client.call("implies", json!({"variables": integers(), "assume": assume, "claim": claim}))
    };
    let linear = implies(&["x < y"], "x + 1 <= y");
    assert_eq!((&linear["result"], &linear["engine"]), (&json!("valid"), &json!("fast")));
    assert_eq!(implies(&[], "(x ^ y) ^ y == x")["result"], "valid");
    assert_eq!(implies(&["sorted(xs)", "xs.len() > 2"], "xs[0] <= xs[2]")["result"], "valid");
    assert_eq!(implies(&[], "triangle(x) >= x")["result"], "valid");
    assert_eq!(
        implies(&["x > 70000"], "x % 1000 != 999")["counterexample"]["x"].as_str().unwrap().parse::<u32>().unwrap()
            % 1000,
        999
    );
    let undefined = implies(&[], "x / y <= x");
    assert_eq!((&undefined["result"], &undefined["goal"]), (&json!("invalid"), &json!("y is not zero")));

    let mut fast = Client::spawn(&files, "serve --engine fast");
    let hard = json!({"variables": {"x": "u64", "y": "u64"}, "assume": "y > 0", "claim": "x * x != 2 * y * y"});
    assert_eq!(fast.call("implies", hard)["result"], "unknown");
}

#[test]
fn a_model_satisfies_its_condition() {
    let (mut client, _files) = client();
    let mut model = |variables, condition: &[&str]| {
        client.call("get-model", json!({"variables": variables, "condition": condition}))
    };
    assert_eq!(
        model(json!({"x": "u32", "y": "u32"}), &["x + y == 1000003", "x - y == 7"])["model"],
        json!({"x": "500005", "y": "499998"})
    );
    assert_eq!(model(json!({"x": "u8"}), &["12 / x == 12"])["model"], json!({"x": "1"}));
    assert_eq!(model(json!({"xs": "&[u8]"}), &["xs.len() == 2 && xs[1] == 77"])["model"]["xs"], "[0, 77]");
    assert_eq!(model(json!({"x": "u8"}), &["x > 255"])["result"], "unsat");
    assert_eq!(model(json!({"s": "Span"}), &["s.lo > s.hi"])["result"], "unsat");
}

#[test]
fn simplify_uses_the_assumptions_and_keeps_the_guards_that_matter() {
    let (mut client, _files) = client();
    let cases: [(&[&str], &str, &str); 16] = [
        (&[], "x + 1 + x - 1", "2 * x"),
        (&[], "3 - (x - y) - 4", "y - x - 1"),
        (&[], "triangle(10) + x * 0", "55"),
        (&["x < 10"], "x % 10 + x / 10", "x"),
        (&["x > y"], "if x >= y { x - y } else { y - x }", "x - y"),
        (&["x + 1 == 8"], "x + y", "y + 7"),
        (&[], "x >= 0 && !(p || x < y)", "!(p || x < y)"),
        (&[], "x > 3 && x > 5", "x > 5"),
        (&[], "y != 0 && x / y > 1", "y != 0 && x / y > 1"),
        (&[], "k / 2 * 2", "2 * (k / 2)"),
        (&[], "k % 2 >= 0", "k % 2 >= 0"),
        (&["x < 256"], "x as u8", "x"),
        (&[], "x as u8", "x as u8"),
        (&[], "match o { Some(v) => v > 1 + 1, None => false }", "o is Some && o.unwrap() > 2"),
        (&[], "match s { Line(n) => n > 2, _ => false }", "match s { Line(n) => n > 2, _ => false }"),
        (&["xs.len() == 0"], "forall(x, 0, xs.len(), xs[x] > y)", "true"),
    ];
    for (assume, expression, expected) in cases {
        let found =
            client.call("simplify", json!({"variables": integers(), "assume": assume, "expression": expression}));
        assert_eq!(found["expression"], expected, "{expression}");
    }
    let absurd = client.call("simplify", json!({"variables": integers(), "assume": "x < 0", "expression": "y > 1"}));
    assert_eq!((&absurd["expression"], &absurd["vacuous"]), (&json!("y > 1"), &json!(true)));
}

#[test]
fn a_bad_question_is_refused_at_its_place() {
    let (mut client, _files) = client();
    let cases = [
        ("implies", json!({"claim": "1 < z"}), "<claim>", "no variable"),
        ("implies", json!({"assume": ["true", "1 +"], "claim": "true"}), "<assume 2>", "expected"),
        (
            "implies",
            json!({"assume": "true ens true {} proof fn g() req false", "claim": "false"}),
            "<assume 1>",
            "expected",
        ),
        ("implies", json!({"variables": {"x": "u8) req false {} //"}, "claim": "false"}), "", "does not declare"),
        ("get-model", json!({"variables": {"x": "Spam"}, "condition": "true"}), "<variables>", "Spam"),
        ("simplify", json!({"expression": "sign(1)"}), "<expression>", "sign"),
        ("execute", json!({"function": "sing"}), "", "nothing is named"),
        ("execute", json!({"function": "sign", "arguments": {"y": "1"}}), "", "no parameter `y`"),
        ("execute", json!({"function": "sign", "arguments": {"x": "true"}}), "<argument x>", "bool"),
    ];
    for (method, params, file, message) in cases {
        let error = client.refusal(method, params);
        assert!(
            error["data"]["failures"][0]["file"] == file && error["message"].as_str().unwrap().contains(message),
            "{error}"
        );
    }
}

fn each<'a>(execution: &'a Value, field: &str) -> Vec<&'a Value> {
    execution["states"].as_array().unwrap().iter().map(|state| &state[field]).collect()
}

#[test]
fn a_run_stops_at_a_return_a_branch_a_fault_or_a_depth_and_can_be_resumed() {
    let (mut client, _files) = client();
    let mut execute = |params| client.call("execute", params);
    let branched = execute(json!({"function": "sign"}));
    assert_eq!(branched["reason"], "branched");
    assert_eq!(each(&branched, "condition"), [&json!(["x < 0"]), &json!(["x >= 0"])]);
    assert_eq!(each(&execute(json!({"function": "sign", "assume": "x > 4"})), "result"), ["1"]);
    assert_eq!(each(&execute(json!({"function": "first", "branches": 1})), "result"), ["a", "b"]);

    assert_eq!(each(&execute(json!({"function": "triangle", "arguments": {"n": "4"}})), "result"), ["10"]);

    let barged = execute(json!({"function": "barge", "branches": 1}));
    assert_eq!(each(&barged, "kind"), [&json!("effect-state"), &Value::Null]);

    let midpoint = execute(json!({"function": "mid"}));
    assert_eq!(each(&midpoint, "result")[0], "(a + b) / 2");
    assert_eq!(each(&midpoint, "kind"), [&Value::Null, &json!("overflow")]);
    assert_eq!(each(&midpoint, "condition")[1], &json!(["a <= b", "a + b > 4294967295"]));
    assert_eq!(each(&execute(json!({"function": "mid", "arguments": {"a": "2", "b": "1"}})), "kind"), ["precondition"]);
    assert_eq!(execute(json!({"function": "sign", "arguments": {"x": "300"}}))["reason"], "vacuous");

    let mixed =
        json!({"function": "total", "variables": {"y": "u8"}, "arguments": {"xs": "[1, y, y]"}, "assume": "y < 9"});
    assert_eq!(each(&execute(mixed), "result"), ["2 * y + 1"]);
    let cut = execute(json!({"function": "total", "arguments": {"xs": "[1, 1, 1, 1, 1, 1, 1, 1]"}, "depth": 12}));
    assert_eq!((&cut["reason"], each(&cut, "depth")), (&json!("depth"), vec![&json!(12)]));
    let sum: u64 = each(&cut, "locals")[0]["sum"].as_str().unwrap().parse().unwrap();
    assert!((1..8).contains(&sum), "{cut}");

    let state = execute(json!({"function": "late"}))["states"][0].clone();
    let resumed = execute(json!({"function": "late", "assume": state["condition"], "variables": state["variables"]}));
    assert_eq!((&state["variables"], each(&resumed, "result")), (&json!({"now_1": "u64"}), vec![&json!("true")]));
}

/// Each state's example must, in the interpreter, fault or give the state's result; and as concrete arguments too.
#[test]
fn every_path_agrees_with_the_interpreter() {
    let (mut client, _files) = client();
    let functions: [(&str, &[&str], usize); 8] = [
        ("total", &["xs"], 5),
        ("ratio", &["a", "b"], 4),
        ("bits", &["a", "n"], 2),
        ("area", &["s"], 5),
        ("width", &["lo", "hi"], 4),
        ("shuffle", &["xs", "i"], 3),
        ("find", &["xs", "x"], 6),
        ("fact", &["n"], 5),
    ];
    for (function, parameters, least) in functions {
        let execution = client.call("execute", json!({"function": function, "branches": 4}));
        let mut states = execution["states"].as_array().unwrap().clone();
        assert!(states.len() >= least && states.iter().all(|state| state["reason"] != "stuck"), "{execution}");
        states.retain(|state| state["reason"] != "branched");
        for state in states {
            let example = state["example"].as_object().unwrap_or_else(|| panic!("no example in {state}"));
            let value = |name: &&str| example[*name].as_str().unwrap();
            let call = format!("{function}({})", parameters.iter().map(value).collect::<Vec<_>>().join(", "));
            client.send("evaluate", json!({"expression": call}));
            let real = client.response()["result"]["value"].clone();
            assert_eq!(real.is_null(), state["reason"] == "fault", "{call} gives {real} in {state}");

            let arguments: Value = parameters.iter().map(|name| (*name, value(name))).collect();
            let concrete = client.call("execute", json!({"function": function, "arguments": arguments}));
            assert_eq!(
                (each(&concrete, "result"), each(&concrete, "kind")),
                (vec![&real], vec![&state["kind"]]),
                "{call}"
            );
            if let (Some(real), Some(result)) = (real.as_str(), state["result"].as_str()) {
                let mut assume: Vec<Value> = state["condition"].as_array().unwrap().clone();
                assume.extend(
                    example.iter().map(|(name, value)| format!("{name} == {}", value.as_str().unwrap()).into()),
                );
                assume.push(if result == real { "true".into() } else { format!("({result}) == {real}").into() });
                let model = client.call("get-model", json!({"variables": state["variables"], "condition": assume}));
                assert_eq!(model["result"], "sat", "{call} gives {real} in {state}");
            }
        }
    }
}

#[test]
fn a_simplified_cast_still_wraps_when_it_is_read_again() {
    let (mut client, _files) = client();
    let variables = json!({"x": "u8", "y": "u8", "k": "i8"});
    for expression in [
        "(x as u16).wrapping_sub(1)",
        "(x as u64).wrapping_sub(y as u64)",
        "((x as u16) * 300) as u16",
        "(k as i16).wrapping_mul(1000)",
        "x.wrapping_add(y)",
    ] {
        let found = client.call("simplify", json!({"variables": variables, "expression": expression}));
        let claim = format!("({expression}) == ({})", found["expression"].as_str().unwrap());
        let answer = client.call("implies", json!({"variables": variables, "claim": claim}));
        assert_eq!(answer["result"], "valid", "{claim}");
    }
}

#[test]
fn execute_enters_the_method_that_an_impl_gives() {
    let (mut client, _files) = client();
    let ran = client.call("execute", json!({"function": "shared", "arguments": {"x": "1", "y": "0"}}));
    assert_eq!(ran["states"][0]["kind"], "division", "{ran}");
}
