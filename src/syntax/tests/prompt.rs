//! When the prompt submits what was typed.

use crate::syntax::EntryKind::*;
use crate::syntax::Progress::*;
use crate::syntax::{Entry, classify, starts_item};

#[test]
fn entries() {
    for (text, kind, progress) in [
        ("// note", Empty, Complete),
        ("f(1) + 2", Expression, Complete),
        ("atom + 1", Expression, Complete),
        ("1 2", Expression, Complete),
        ("f(1,", Expression, Unfinished),
        ("1 +", Expression, Unfinished),
        ("/// Doc.", Items, Unfinished),
        ("#[opaque]", Items, Unfinished),
        ("fn f() -> u8\n ens match r { _ => true }", Items, Unfinished),
        ("fn f() fx pure { if a { 1 }", Items, Unfinished),
        ("fn f() fx pure { 1 }", Items, Complete),
        ("fn f() fx pure { (1 + }", Items, Complete),
        ("fn f(x u8)\n ens match r { _ => true }", Items, MayGoOn),
        ("fn f(x u8) fx pure { 1 }", Items, Complete),
        ("#[boundary(\"a\")] fn f() fx time;", Items, Complete),
        ("atom f(x) requires: x > 0;", Items, Unfinished),
        ("atom f(x) requires: x > ;", Items, MayGoOn),
        ("atom f(x) body: { x }", Items, MayGoOn),
        ("atom f(x) body: x;", Items, Complete),
        ("struct S { a: u8 }", Items, MayGoOn),
        ("enum E { A }", Items, Complete),
        ("const A: u8 = 1; const B: u8 =", Items, Unfinished),
    ] {
        assert_eq!(classify(text), Entry { kind, progress }, "{text}");
    }
}

#[test]
fn lines_that_start_items() {
    for line in ["fn f(", "  spec fn g()", "atom h(x)", "#[opaque]", "/// Doc.", "pub struct S {", "import \"a\";"] {
        assert!(starts_item(line), "{line}");
    }
    for line in ["", "inv a > 0", "atom + 1", "spec", "import(1)", "effect is None", "pub a: u8,"] {
        assert!(!starts_item(line), "{line}");
    }
}
