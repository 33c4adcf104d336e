//! What generated functions share: types, spec functions, a trait, and functions that are generic, trusted or take
//! others. Some differ from program to program, and a program has only those that it mentions.

use super::Writer;
use super::functions::Body;
use super::types::Type;

/// Each with the names that bring it in. One may mention only those above it.
pub struct Declarations(Vec<(&'static str, String)>);

const FIXED: [(&str, &str); 12] = [
    ("Bag", "struct Bag { items: Vec<i32>, count: u8, name: String }"),
    ("Shape Dot Line Cloud", "enum Shape { Dot, Line(i16), Cloud { points: Vec<u8>, weight: u64 } }"),
    ("List Nil Cons", "enum List { Nil, Cons(u8, Box<List>) }"),
    ("total", "spec fn total(xs: &[i32]) -> i64 dec xs.len() { match xs { [] => 0, [x, ..rest] => x + total(rest) } }"),
    ("length", "spec fn length(l: List) -> u64 dec l { match l { Nil => 0, Cons(_, rest) => 1 + length(*rest) } }"),
    ("partial", "spec fn partial(xs: &[u8], at: u64) -> u64 { xs[at] / (at - 1) + 1 }"),
    ("hidden", "#[opaque] spec fn hidden(n: u64) -> u64 { n + 1 }"),
    (
        "first_or",
        "fn first_or<T>(xs: &[T], other: T) -> T req true ens result == if xs.len() > 0 { xs[0] } else { other } fx pure
{ if xs.len() > 0 { xs[0] } else { other } }",
    ),
    (
        "swap_ends",
        "fn swap_ends<T>(xs: &mut [T]) req true ens xs.len() > 0 ==> xs[0] == old(xs).last() fx pure
{ if xs.len() > 0 { xs.swap(0, xs.len() - 1); } }",
    ),
    ("outside", "#[boundary(\"outside\")] fn outside(x: u8) -> u8 req x != 7 ens result / 2 == x / 2 fx pure;"),
    ("half", "atom half(x: u8) -> u8 requires: x > 0; ensures: result == x / 2; body: x / 2;"),
    (
        "twice",
        "atom twice(x: u8, f: atom_ref(u8) -> u8) -> u8 ensures: result == call(f, call(f, x)); body: f(f(x));",
    ),
];

impl Declarations {
    pub fn new(writer: &mut Writer) -> Declarations {
        let mut all: Vec<_> = FIXED.iter().map(|(names, text)| (*names, text.to_string())).collect();
        let order = writer.pick(&["lo <= hi", "lo <= hi", "lo < hi + 2", "lo <= hi && hi != 4"]);
        let (most, least) = (writer.pick(&[3, 100, 254]), writer.pick(&[-127, -3, 0]));
        let (bound, promise) = (writer.pick(&[2, 9, 256]), writer.pick(&["<= x", "< 200", "!= x + 1"]));
        all.extend([
            ("Range", format!("struct Range {{ lo: u8, hi: u8 }} inv {order}")),
            ("Capped", format!("type Capped = u8 where v <= {most};")),
            ("Floored", format!("type Floored = i8 where v >= {least};")),
            (
                "apply",
                format!(
                    "atom apply(x: u8, f: atom_ref(u8) -> u8) -> u8 requires: x < {bound}; ensures: result {promise};
  contract(f): requires: x < {bound}, ensures: result {promise}; body: call(f, x);"
                ),
            ),
            ("Join join", writer.lawful_trait()),
        ]);
        all.extend(writer.spec_functions());
        writer.has_specs = true;
        Declarations(all)
    }

    pub fn before(&self, functions: &str) -> String {
        self.0.iter().rev().fold(functions.to_owned(), |text, (names, declaration)| {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 2);
            let is_mentioned = words.any(|word| names.split(' ').any(|name| name == word));
            if is_mentioned { format!("{declaration}\n{text}") } else { text }
        })
    }
}

impl Writer {
    fn lawful_trait(&mut self) -> String {
        let law = self.pick(&[
            "join(a, b) == join(b, a)",
            "join(a, a) == a",
            "join(join(a, b), c) == join(a, join(b, c))",
            "join(a, join(a, b)) == join(a, b)",
        ]);
        let body = self.pick(&["a.max(b)", "a.min(b)", "a", "a / 2 + b / 2", "a.wrapping_add(b)", "a | b"]);
        format!(
            "trait Join {{ fn join(a: Self, b: Self) -> Self; law holds: {law}; }}
impl Join for u8 {{ fn join(a: u8, b: u8) -> u8 {{ {body} }} }}"
        )
    }

    fn spec_functions(&mut self) -> [(&'static str, String); 3] {
        let mut over = |types: &[Type], depth: usize| {
            self.body = Body::default();
            types.iter().for_each(|ty| drop(self.declare(ty, false)));
            (self.term(depth), self.pick(&["+", "+", "+", "-", "*", "+ 2 *"]))
        };
        let ((mixed, _), (first, _)) = (over(&[Type::I32, Type::U64], 2), over(&[], 0));
        let ((step, by), (each, with)) = (over(&[Type::U64], 1), over(&[Type::U8], 1));
        [
            ("mix", format!("spec fn mix(v1: i64, v2: u64) -> i64 {{ {mixed} }}")),
            (
                "series",
                format!(
                    "spec fn series(v1: u64) -> i64 dec v1\n{{ if v1 == 0 {{ {first} }} else {{ {step} {by} series(v1 - 1) }} }}"
                ),
            ),
            (
                "tally",
                format!(
                    "spec fn tally(xs: &[u8]) -> i64 dec xs.len()
{{ match xs {{ [] => {first}, [v1, ..rest] => {each} {with} tally(rest) }} }}"
                ),
            ),
        ]
    }
}
