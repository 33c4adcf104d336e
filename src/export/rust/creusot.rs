//! Creusot: contracts are attributes in Pearlite, and spec functions are `#[logic]` functions.

use super::dialect::{Code, Definition, Dialect, Logic, Looping, Routine};
use super::text::{LINTS, each};

pub const CREUSOT: Dialect = Dialect {
    name: "Creusot",
    file,
    function,
    definition,
    looping,
    is_deductive: true,
    derives: ["#[derive(creusot_std::prelude::Clone, Copy)]\n", ""],
    code: Code {
        borrow: "&$0[..]",
        own: "$0.to_vec()",
        append: "$0.extend(#1)",
        leave: "return #0",
        unreachable: "unreachable!()",
        assert: "proof_assert!(#0);",
        ghost_let: "let #0: Snapshot<#1> = snapshot!(#2);",
        ghost: "*#0",
    },
    logic: Logic {
        integer: "Int",
        suffix: "",
        widen: "$0@",
        before: "*#0",
        after: "^#0",
        old: "**#1",
        implies: "$0 ==> $1",
        quotient: "$0 / $1",
        remainder: "$0 % $1",
        modulo: "$0.rem_euclid(#1)",
        over_range: ["forall<#0: Int> $1 <= #0 && #0 < $2 ==> $3", "exists<#0: Int> $1 <= #0 && #0 < $2 && $3"],
        over_type: Some(["forall<#0: #1> #2", "exists<#0: #1> #2"]),
        triggers: None,
        holder_type: "#0",
        holder: "#0",
        sequence_type: "Seq<#0>",
        view: "$0@",
        empty: "Seq::<#0>::empty()",
        len: "$0.len()",
        index: "$0[#1]",
        slice: "$0.subsequence(#1, #2)",
        concat: "$0.concat(#1)",
        push: "$0.snoc(#1)",
        same_contents: "$0.ext_eq(#1)",
        permutation: "$0.permutation_of(#1)",
        count: None,
    },
};

fn file(items: &str, _: u32) -> String {
    format!(
        "// Written by forge. Make it the `src/lib.rs` of a `cargo creusot new` project.\n{LINTS}\n\
         use creusot_std::prelude::*;\n{items}"
    )
}

fn function(routine: &Routine) -> String {
    let trusted = if routine.body.is_none() { "#[trusted]\n" } else { "" };
    // Outside an `ensures`, nothing gives a parameter's first value.
    let copies: String =
        routine.changed().map(|(param, old)| format!("let {old} = snapshot!({});\n", param.name)).collect();
    let olds = |clause: &String| {
        routine.changed().fold(clause.clone(), |clause, (param, old)| {
            clause.replace(&format!("**{old}"), &format!("*{}", param.name))
        })
    };
    let ensures: Vec<String> = routine.ensures.iter().map(olds).collect();
    let body = routine.body.as_ref().map_or("unimplemented!()\n".into(), |body| copies + body);
    let contract = each("#[requires(#0)]\n", &routine.requires) + &each("#[ensures(#0)]\n", &ensures);
    format!("{trusted}{contract}{} {{\n{body}}}\n", routine.signature())
}

fn definition(Definition { name, params, result, measure, body }: &Definition) -> String {
    let variant = match &measure[..] {
        [] => String::new(),
        [only] => format!("#[variant({only})]\n"),
        several => format!("#[variant(({}))]\n", several.join(", ")),
    };
    format!("#[logic(open)]\n{variant}pub fn {name}({params}) -> {result} {{\npearlite! {{\n{body}\n}}\n}}\n")
}

fn looping(looping: &Looping) -> String {
    format!("{}{} {{\n{}}}", each("#[invariant(#0)]\n", &looping.invariants), looping.head(), looping.body)
}
