//! What is erased can neither feed nor change what runs.

use super::*;

#[test]
fn code_cannot_learn_what_a_ghost_holds() {
    let given = "struct S { real: u8, ghost model: u8 }
        fn same<T>(a: T, b: T) -> bool req true ens true fx pure { a == b }
        fn bump(x: &mut u8) req true ens true fx pure { }";
    for (body, message) in [
        ("let x: u8 = s.model;", "expected `u8`, found `Ghost<u8>`"),
        ("let x = s.model.0;", "code cannot read a ghost"),
        ("match s.model { Ghost(0) => { } _ => { } }", "code cannot read a ghost"),
        ("let Ghost(x) = s.model; s.real = x;", "code cannot read the ghost `x`"),
        ("bump(&mut s.model.0);", "code cannot read a ghost"),
        ("let alike = s == t;", "code cannot compare values that hold a ghost"),
        ("let alike = same(t, t);", "may look inside its generic values"),
        ("proof { s.real = 1; }", "a proof cannot change this part of `s`"),
        ("proof { return; }", "nothing to return from"),
        ("loop dec 0 { proof { break; } }", "`break` must be in a loop's body"),
        ("ghost let mut g = 0; assert true by { g = 1; }", "cannot be changed from inside a proof"),
        ("ghost let mut g = 0; assert forall(k, 0, 1, true) by { g = 1; }", "cannot be changed from inside a proof"),
        ("let secret = Secret(t.real); s.model = secret.value;", "cannot make a ghost field or argument"),
    ] {
        let checked = checked(&format!("{given} fn f(s: &mut S, t: S) req true ens true fx pure {{ {body} }}"));
        assert!(errors(&checked).iter().any(|error| error.contains(message)), "{body}: {:?}", errors(&checked));
    }
}
