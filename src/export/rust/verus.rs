//! Verus: contracts are clauses inside `verus!`, and spec functions are its own.

use super::dialect::{Code, Definition, Dialect, Logic, Looping, Routine};
use super::text::{LINTS, each};

pub const VERUS: Dialect = Dialect {
    name: "Verus",
    file,
    function,
    definition,
    looping,
    is_deductive: true,
    derives: ["#[derive(Clone, Copy, PartialEq, Eq, Structural)]\n", ""],
    code: Code {
        borrow: "$0.as_slice()",
        own: "vstd::slice::slice_to_vec(#0)",
        append: "$0.append(&mut #1)",
        leave: "return #0",
        unreachable: "vstd::pervasive::unreached()",
        assert: "assert(#0);",
        ghost_let: "let ghost #0: #1 = #2;",
        ghost: "#0",
    },
    logic: Logic {
        integer: "int",
        suffix: "int",
        widen: "$0 as int",
        before: "*old(#0)",
        after: "*final(#0)",
        old: "*old(#0)",
        implies: "$0 ==> $1",
        quotient: "quotient(#0, #1)",
        remainder: "remainder(#0, #1)",
        modulo: "$0 % $1",
        over_range: ["forall|#0: int| #4$1 <= #0 < $2 ==> $3", "exists|#0: int| #4$1 <= #0 < $2 && $3"],
        over_type: Some(["forall|#0: #1| #3#2", "exists|#0: #1| #3#2"]),
        triggers: Some(["#![trigger #0] ", "considered(#0)"]),
        holder_type: "#0",
        holder: "#0",
        sequence_type: "Seq<#0>",
        view: "$0@",
        empty: "Seq::<#0>::empty()",
        len: "$0.len() as int",
        index: "$0[#1]",
        slice: "$0.subrange(#1, #2)",
        concat: "$0 + $1",
        push: "$0.push(#1)",
        same_contents: "$0 =~= $1",
        permutation: "$0.to_multiset() == $1.to_multiset()",
        count: Some("$0.filter(|#1: #2| #3).len() as int"),
    },
};

/// Verus's own `/` and `%` are Euclidean.
const DIVISION: &str = "
pub open spec fn quotient(a: int, b: int) -> int {
if a >= 0 { a / b } else { -((-a) / b) }
}

pub open spec fn remainder(a: int, b: int) -> int {
if a >= 0 { a % b } else { -((-a) % b) }
}
";

/// For a quantifier that has no other trigger.
const CONSIDERED: &str = "
pub open spec fn considered<T>(value: T) -> bool {
true
}
";

fn file(items: &str, _: u32) -> String {
    let considered = if items.contains("considered(") { CONSIDERED } else { "" };
    let division = if items.contains("quotient(") || items.contains("remainder(") { DIVISION } else { "" };
    format!(
        "// Written by forge. Check it with `verus --crate-type lib FILE`.\n{LINTS}\nuse vstd::prelude::*;\n\n\
         verus! {{\n\nglobal size_of usize == 8;\n{division}{considered}{items}\n}}\n"
    )
}

fn clauses(keyword: &str, clauses: &[String]) -> String {
    if clauses.is_empty() { String::new() } else { format!("    {keyword}\n{}", each("        #0,\n", clauses)) }
}

fn function(routine: &Routine) -> String {
    let attributes = match (&routine.body, routine.may_diverge) {
        (None, _) => "#[verifier::external_body]\n",
        (_, true) => "#[verifier::loop_isolation(false)]\n#[verifier::exec_allows_no_decreases_clause]\n",
        (_, false) => "#[verifier::loop_isolation(false)]\n",
    };
    let result = routine.result.as_ref().map(|(name, ty)| format!(" -> ({name}: {ty})")).unwrap_or_default();
    let contract = [("requires", &routine.requires), ("ensures", &routine.ensures), ("decreases", &routine.measure)];
    let contract = contract.map(|(keyword, list)| clauses(keyword, list)).concat();
    let body = routine.body.as_deref().unwrap_or("unimplemented!()\n");
    format!("{attributes}{}{result}\n{contract}{{\n{body}}}\n", routine.head())
}

fn definition(Definition { name, params, result, measure, body }: &Definition) -> String {
    format!("pub open spec fn {name}({params}) -> {result}\n{}{{\n{body}\n}}\n", clauses("decreases", measure))
}

fn looping(looping: &Looping) -> String {
    let contract = clauses("invariant", &looping.invariants) + &clauses("decreases", &looping.measure);
    format!("{}\n{contract}{{\n{}}}", looping.head(), looping.body)
}
