// Verus's traits: views, defaults, and the methods that Rust calls for an operator.
use std::ops::Sub;
use vstd::prelude::*;

verus! {

struct Stack<T> { items: Vec<T> }

impl<T> View for Stack<T> {
    type V = Seq<T>;
    closed spec fn view(&self) -> Seq<T> { self.items@ }
}

fn push<T>(stack: &mut Stack<T>, item: T)
    ensures final(stack)@ == old(stack)@.push(item),
{
    stack.items.push(item);
}

proof fn same<A: View>(a: A, b: A)
    requires a@ == b@,
    ensures a == b, //~ fails postcondition
{}

proof fn viewed(a: Vec<u8>, b: u16) {
    same(a, a);
    same((b, b), (b, b));
}

trait Halve {
    fn halve(i: u32) -> (r: u32)
        ensures r <= i,
        default_ensures r == i / 2,
    { i / 2 }
}

impl Halve for u8 {}

fn known() {
    let r = <u8 as Halve>::halve(6);
    assert(r == 3);
}

fn unknown<A: Halve>() {
    let r = A::halve(6);
    assert(r == 3); //~ fails assertion
}

trait Unused {
    fn promise() -> (r: u8)
        ensures r == 1, //~ fails postcondition
    { 2 }
}

struct Odd(u8);

impl PartialEq for Odd {
    fn eq(&self, other: &Odd) -> (r: bool)
        ensures !r,
    { false }
}

impl Eq for Odd {}

impl Sub for Odd {
    type Output = u8;
    fn sub(self, other: Odd) -> (r: u8)
        ensures r == 9,
    { 9 }
}

fn compared() {
    let (is_same, differs, gap) = (Odd(1) == Odd(1), Odd(1) != Odd(1), Odd(1) - Odd(1));
    assert(differs && gap == 9);
    assert(is_same); //~ fails assertion
}

fn applied<F: Fn(u8) -> u8>(f: F, x: u8) -> (r: u8)
    requires f.requires((x,)),
{ f(x) }

}
