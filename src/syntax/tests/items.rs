//! Declarations and contracts in both spellings.

use super::*;

#[test]
fn clauses_come_in_any_order_under_either_name() {
    let text = "fn f<T>(x: &mut [T]) -> u8 ! read(\"/a\"), alloc measures a, b ensures r == P { x: 1 } req p ens q is None { 0 }";
    let contract = function(text).contract;
    assert_eq!((contract.requires.len(), contract.ensures.len()), (1, 2));
    assert_eq!(contract.effects.unwrap().effects.len(), 2);
    assert!(matches!(contract.measure.unwrap().expr.kind, ExprKind::Tuple(_)));
    assert_eq!(&text[contract.ensures[0].span.range()], "ensures r == P { x: 1 }");
    assert!(function("fn f() ens result == P { x } fx pure { x }").contract.effects.is_some());
    assert_eq!(function("fn f() fx pure;").contract.effects.unwrap().effects, []);
}

#[test]
fn an_atom_with_every_clause() {
    let atom = function(
        "trusted atom f(body, ref a: [i64], ref mut effects: Str) effects: [time] ensures: body > 0; decreases: body;
         requires: true; body: { while body > 0 invariant: body >= 0 decreases body { body = body - 1 }; body }",
    );
    assert!(atom.trusted.is_some() && atom.contract.measure.is_some() && atom.params[0].ty.is_none());
    let modes: Vec<_> = atom.params.iter().map(|param| param.mode).collect();
    assert_eq!(modes, [ParamMode::Plain, ParamMode::Ref, ParamMode::RefMut]);
}

#[test]
fn declarations() {
    let text = "import \"lib/m\" as m; pub const N: u8 = 1; /* a /* nested */ comment */
        /// One.
        #[sealed]
        /// Two.
        pub(crate) struct S<T> { /// A field.
            pub a: m.P, } inv a > 0 inv a < N
        enum L { Nil, Cons(u8, Self), R { w: u8 } } spec fn s() -> u8 { 0 } proof fn p() ens true { }";
    let items = items(text);
    let names: Vec<_> = items.iter().filter_map(Item::name).map(|name| name.name.as_str()).collect();
    assert_eq!(names, ["N", "S", "L", "s", "p"]);
    assert_eq!((items[2].docs.as_deref(), items[3].docs.as_deref()), (Some("One.\nTwo."), None));
    let source = &text[items[2].span.range()];
    assert!(source.starts_with("/// One.") && source.ends_with("a < N"));
    assert!(matches!(&items[2].kind, ItemKind::Struct(record) if record.invariants.len() == 2));
}

#[test]
fn a_file_as_saved_on_windows() {
    let items = items("\u{feff}/// Größe\r\nfn f()\r\n\treq true // ü\r\n{ }");
    assert_eq!(items[0].docs.as_deref(), Some("Größe"));
    assert_eq!(super::items(" // nothing"), []);
}
