//! Generic traits, associated types, and the circles that they could close.

use super::{accepted, checked, checked_all, refused};

#[test]
fn no_circle_runs_through_a_trait() {
    let circles = [
        (
            "S::liar",
            "trait T { spec fn liar() -> bool; } struct S {}
             spec fn ask<A: T>() -> bool { A::liar() }
             impl T for S { spec fn liar() -> bool { !ask::<S>() } }",
        ),
        (
            "S::absurd",
            "trait T { proof fn absurd() ens false; } struct S {}
             proof fn ask<A: T>() ens false { A::absurd(); }
             impl T for S { proof fn absurd() { ask::<S>(); } }",
        ),
        (
            "T::absurd",
            "trait T { proof fn absurd<A: T>() ens false; } struct S {}
             impl T for S { proof fn absurd<A: T>() { A::absurd::<A>(); } }",
        ),
        (
            "T::absurd",
            "trait T { proof fn absurd<A: U>() ens false; } trait U: T {} struct S {}
             impl T for S { proof fn absurd<A: U>() { A::absurd::<A>(); } } impl U for S {}",
        ),
        ("U::back", "trait T { spec fn forth<A: U>() -> bool; } trait U { spec fn back<B: T>() -> bool; }"),
        (
            "R::absurd",
            "trait U { proof fn absurd() ens false; } trait T { type X: U; } struct S {} struct R {}
             proof fn ask<A: T>() ens false { A::X::absurd(); }
             impl T for S { type X = R; } impl U for R { proof fn absurd() { ask::<S>(); } }",
        ),
        (
            "S::absurd",
            "trait T { proof fn absurd() ens false; } struct S {} struct W<A> { a: A }
             impl<A: T> T for W<A> { proof fn absurd() { A::absurd(); } }
             impl T for S { proof fn absurd() { <W<S> as T>::absurd(); } }",
        ),
        (
            "S::absurd",
            "trait T { proof fn absurd() ens false; } trait U { proof fn ask<A: T>() ens false; } struct S {}
             impl U for S { proof fn ask<A: T>() { A::absurd(); } }
             impl T for S { proof fn absurd() { S::ask::<S>(); } }",
        ),
    ];
    for (item, text) in circles {
        refused(&checked(text), item, "leads back to");
    }
    refused(&checked("trait T { type X: T; }"), "T", "would extend itself");
    refused(&checked("trait T<A: U> {} trait U: T<u8> {}"), "U", "would extend itself");
}

#[test]
fn an_invariant_cannot_range_over_its_own_type_through_an_impl() {
    let library = "trait T { spec fn none<B>() -> bool; } struct S {}
        impl T for S { spec fn none<B>() -> bool { forall(b: B, false) } }
        spec fn ask<A: T, B>() -> bool { A::none::<B>() }";
    let user = "struct Odd { x: u8 } inv ask::<S, Odd>()";
    refused(&checked(&format!("{library} {user}")), "Odd", "the invariant of");
    refused(&checked_all(&[("lib", library), ("main", &format!("import \"lib\"; {user}"))]), "Odd", "the invariant of");
}

#[test]
fn an_impl_is_held_to_its_trait() {
    let declared = "trait M {} trait T<A> { type X: M; spec fn f<B>(a: A, b: B) -> Self::X; } impl M for u8 {}";
    let wrong = [
        ("spec fn f<B>(a: bool, b: B) -> u8 { 0 }", "lacks `type X`"),
        ("type X = u8; type Y = u8; spec fn f<B>(a: bool, b: B) -> u8 { 0 }", "has no type `Y`"),
        ("type X = Vec<Self::X>; spec fn f<B>(a: bool, b: B) -> u8 { 0 }", "in terms of itself"),
        ("type X = bool; spec fn f<B>(a: bool, b: B) -> bool { a }", "`bool` does not implement `M`"),
        ("type X = u8; spec fn f<B>(a: u8, b: B) -> u8 { 0 }", "parameters and result"),
        ("type X = u8; spec fn f<B: M>(a: bool, b: B) -> u8 { 0 }", "type parameters and bounds"),
        ("type X = u8; spec fn f(a: bool, b: u8) -> u8 { 0 }", "type parameters and bounds"),
        ("type X = u8; fn f<B>(a: bool, b: B) -> u8 { 0 }", "same kind of function"),
    ];
    for (members, reason) in wrong {
        let errors = super::errors(&checked(&format!("{declared} impl T<bool> for u8 {{ {members} }}")));
        assert!(errors.iter().any(|said| said.contains(reason)), "{members}: {errors:#?}");
    }
    let copies = "trait T { fn twice<B>(b: B) -> (B, B); } impl T for u8 { fn twice<B>(b: B) -> (B, B) { (b, b) } }";
    refused(&checked(copies), "u8::twice", "`B: Copy` unannounced");
    accepted(&checked(&copies.replacen("<B>", "<B: Copy>", 1)));
}

#[test]
fn associated_types_follow_bounds_and_impls() {
    let text = "trait Source { type Item; fn get(&self) -> Self::Item; }
        trait Bytes: Source<Item = u8> {}
        struct Twice<S> { inner: S } struct One {}
        impl Source for Vec<bool> { type Item = <Twice<One> as Source>::Item; fn get(&self) -> (u8, u8) { (1, 2) } }
        impl<S: Source> Source for Twice<S> {
            type Item = (S::Item, S::Item);
            fn get(&self) -> Self::Item { (self.inner.get(), self.inner.get()) }
        }
        impl Source for One { type Item = u8; fn get(&self) -> u8 { 1 } }
        impl Bytes for One {}
        atom byte<B: Bytes>(b: B) -> u8 body: b.get();
        atom nested<S>(s: S) -> u8 where S::Item: Bytes, S: Source body: s.get().get();
        atom same<A: Source, B: Source<Item = A::Item>>(a: A, b: B) -> Vec<A::Item> body: vec![a.get(), b.get()];
        atom all() -> u8 body: Twice { inner: Twice { inner: One {} } }.get().0.1 + byte(One {});";
    accepted(&checked(text));
    let other = "atom f() -> Vec<u8> body: same(One {}, Twice { inner: One {} });";
    refused(&checked(&format!("{text} {other}")), "f", "is `(u8, u8)`, but `u8` is needed");
}

#[test]
fn a_search_for_an_impl_ends() {
    let text = "trait T { type X; } struct W<A> { a: A }
        impl<A> T for W<A> where W<(A, A)>: T { type X = u8; }
        atom f(x: <W<u8> as T>::X) body: 0;";
    refused(&checked(text), "f", "does not end");
}

#[test]
fn a_variable_may_be_called_move() {
    accepted(&checked("atom f(move: u8, a: u8) -> u8 body: move | a | 1;"));
}
