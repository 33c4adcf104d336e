use vstd::arithmetic::div_mod::lemma_mul_mod_noop;
use vstd::arithmetic::mul::group_mul_is_distributive;
use vstd::arithmetic::power2::{lemma2_to64, pow2};
use vstd::math::{abs, max as larger, min};
use vstd::prelude::*;

verus! {

struct Counter { n: u64, log: Ghost<Seq<u64>> }

impl Counter {
    fn new() -> (made: Counter)
        ensures made.log@.len() == 0, made.n == 0,
    { Counter { n: 0, log: Ghost(Seq::empty()) } }

    fn bump(&mut self, Ghost(now): Ghost<int>) -> (next: Ghost<int>)
        requires old(self).n < 100, now == old(self).n,
        ensures self.log@ == old(self).log@.push(old(self).n), next@ == now + 1 == self.n,
    {
        proof { self.log@ = self.log@.push(self.n); }
        self.n = self.n + 1;
        let ghost later = now + 1;
        Ghost(later)
    }
}

fn counts() {
    let mut counter = Counter::new();
    let Ghost(next) = counter.bump(Ghost(0));
    let mut other: Ghost<int> = Ghost(3);
    proof { other@ = other@ + next; }
    assert(other@ == 4);
    assert(counter.log@[0] == 1); //~ refuted assertion
}

proof fn arithmetic(n: nat, x: int, y: int, m: int)
    requires n == 10, m > 0,
{
    lemma2_to64();
    assert(pow2(n) == 1024);
    assert(min(x, y) <= larger(x, y) && abs(x) >= x);
    lemma_mul_mod_noop(x, y, m);
    assert(x * (y + m) == x * y + x * m) by { broadcast use group_mul_is_distributive; }
    calc! { (<=) x; {} x + 1; (==) {} 1 + x; }
    lemma_mul_mod_noop(x, y, m - 1); //~ refuted precondition
}

proof fn computed(n: nat)
    requires n == 12,
{
    assert(pow2(12) == 4096) by (compute);
    assert(pow2(n) == 4096);
}

#[verifier::opaque]
spec fn lower(n: int) -> int { n - 1 }

spec fn depth(n: int) -> nat
    decreases n when n >= 0 via depth_ends
{ if n == 0 { 0 } else { 1 + depth(lower(n)) } }

#[via_fn]
proof fn depth_ends(n: int) {
    reveal(lower);
    assert(n >= 0);
}

spec fn endless(n: int) -> int
    decreases n via shows_nothing
{ endless(n) + 1 } //~ refuted termination

#[via_fn]
proof fn shows_nothing(n: int) {}

proof fn shadows(i: int, s: Seq<u8>)
    requires i < 0,
{
    assert forall|i: int| 0 <= i < s.len() implies s[i] < 256 by { assert(i >= 0); }
    assert forall|i: int| 0 <= i < s.len() implies s[i] < 255 by {} //~ refuted assertion
}

} // verus!
