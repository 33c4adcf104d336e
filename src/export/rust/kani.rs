//! Kani: plain Rust in which each function asserts its contract, and a harness that calls it on any input that its
//! `req` allows. Contracts compute in `i128`, so one that needs more fails its harness and cannot pass by wrapping.

use super::dialect::{Code, Definition, Dialect, Logic, Looping, Routine};
use super::text::{LINTS, each, tight};

pub const KANI: Dialect = Dialect {
    name: "Kani",
    file,
    function,
    definition,
    looping,
    is_deductive: false,
    derives: ["#[derive(Clone, Copy, PartialEq)]\n", "#[derive(Clone)]\n"],
    code: Code {
        borrow: "&$0[..]",
        own: "$0.to_vec()",
        append: "$0.extend(#1)",
        leave: "break 'body $0",
        unreachable: "unreachable!()",
        assert: "assert!(#0, \"assert\");",
        ghost_let: "let #0 = $2.to_owned();",
        ghost: "#0",
    },
    logic: Logic {
        integer: "i128",
        suffix: "i128",
        widen: "$0 as i128",
        before: "*#0",
        after: "*#0",
        old: "#1",
        implies: "!$0 || $1",
        quotient: "$0 / $1",
        remainder: "$0 % $1",
        modulo: "$0.rem_euclid(#1)",
        over_range: ["($1..$2).all(|#0: i128| #3)", "($1..$2).any(|#0: i128| #3)"],
        over_type: None,
        triggers: None,
        holder_type: "&'a #0",
        holder: "&$0",
        sequence_type: "&'a [#0]",
        view: "&$0[..]",
        empty: "&[] as &[#0]",
        len: "$0.len() as i128",
        index: "$0[position(#1)]",
        slice: "&$0[position(#1)..position(#2)]",
        concat: "&*[&$0[..], &$1[..]].concat().leak()",
        push: "&*[&$0[..], &[#1]].concat().leak()",
        same_contents: "$0.iter().eq($1.iter())",
        permutation: "is_permutation(&$0, &$1)",
        count: Some("$0.iter().filter(|&&#1| #3).count() as i128"),
    },
};

const SUPPORT: &str = "
fn position(at: i128) -> usize {
std::convert::TryFrom::try_from(at).unwrap()
}

fn is_permutation<T: PartialEq>(a: &[T], b: &[T]) -> bool {
let count = |all: &[T], one: &T| all.iter().filter(|each| *each == one).count();
a.len() == b.len() && a.iter().all(|one| count(a, one) == count(b, one))
}

fn any_sequence<T>(any_element: impl Fn() -> T) -> Vec<T> {
let length: usize = kani::any();
kani::assume(length <= LONGEST);
(0..length).map(|_| any_element()).collect()
}
";

fn file(items: &str, bound: u32) -> String {
    format!(
        "// Written by forge. Check it with `kani FILE`.\n{LINTS}\nconst LONGEST: usize = {bound};\n{SUPPORT}{items}"
    )
}

fn function(routine: &Routine) -> String {
    let requires = each("assert!(#0, \"req\");\n", &routine.requires);
    let copies: String =
        routine.changed().map(|(param, old)| format!("let {old} = (*{}).clone();\n", param.name)).collect();
    let (result, ty) = routine.result.clone().unwrap_or(("result".into(), "()".into()));
    let outcome = match &routine.body {
        Some(body) => {
            format!("let {result}: {ty} = 'body: {{\n{body}}};\n{}", each("assert!(#0, \"ens\");\n", &routine.ensures))
        }
        None => {
            let changes: String =
                routine.changed().map(|(param, _)| format!("*{} = {};\n", param.name, param.any)).collect();
            let ensures = each("kani::assume(#0);\n", &routine.ensures);
            format!("{changes}let {result}: {ty} = {};\n{ensures}", routine.any_result)
        }
    };
    format!(
        "{} {{\n{requires}{copies}{outcome}{result}\n}}\n{}",
        routine.signature(),
        harness(routine).unwrap_or_default()
    )
}

fn harness(routine: &Routine) -> Option<String> {
    let name = routine.harness.as_ref().filter(|_| routine.body.is_some())?;
    let inputs = routine.params.iter().map(|it| format!("let {}: {} = {}{};\n", it.name, it.ty, it.lent, it.any));
    let names: Vec<&str> = routine.params.iter().map(|param| param.name.as_str()).collect();
    Some(format!(
        "\n#[cfg_attr(kani, kani::proof, kani::unwind({}))]\npub fn {name}() {{\n{}{}{}({});\n}}\n",
        routine.bound + 2,
        String::from_iter(inputs),
        each("kani::assume(#0);\n", &routine.requires),
        routine.name,
        names.join(", ")
    ))
}

fn definition(Definition { name, params, result, body, .. }: &Definition) -> String {
    format!("pub fn {name}<'a>({params}) -> {result} {{\n{body}\n}}\n")
}

fn looping(looping: &Looping) -> String {
    let test = looping.condition.as_ref().map(|condition| format!("if !{} {{\nbreak;\n}}\n", tight(condition)));
    let invariants = each("assert!(#0, \"inv\");\n", &looping.invariants);
    format!("loop {{\n{invariants}{}{}}}", test.unwrap_or_default(), looping.body)
}
