// Sequences, sets, maps and choices in Verus's spelling, with the lemmas and macros of `vstd`.

use vstd::prelude::*;

verus! {

uninterp spec fn related(i: int, j: int) -> bool;

proof fn a_choice_needs_a_witness() {
    let (i, j) = choose|i: int, j: int| related(i, j);
    assert((exists|i: int, j: int| related(i, j)) ==> related(i, j));
    assert(related(i, j)); //~ open assertion
}

spec fn down(n: int) -> int
    decreases n when n >= 0
{
    if n == 0 { 0 } else { down(n - 1) }
}

proof fn nothing_is_known_outside_when() {
    assert(down(1) == down(0));
    assert(down(-1) == down(-2)); //~ open assertion
}

proof fn a_map_on_a_set(keys: Set<int>) {
    let next = Map::new(keys, |k: int| k + 1);
    assert(keys.contains(3) ==> next[3] == 4 && next.contains_value(4));
    assert(next.contains_key(3)); //~ refuted assertion
}

proof fn equal_by_content(a: Seq<u8>, b: Seq<u8>, s: Set<int>, t: Set<int>)
    requires a.is_prefix_of(b), b.is_prefix_of(a), s <= t, t <= s,
{
    assert_seqs_equal!(a, b, i => { assert(0 <= i); });
    assert_sets_equal!(s == t, x: int => { });
    assert_multisets_equal!(a.to_multiset(), b.to_multiset());
    assert_maps_equal!(s.mk_map(|k: int| k), t.mk_map(|k: int| k), k => { });
}

proof fn lengths_count_too(a: Seq<u8>) {
    assert_seqs_equal!(a, a.push(0), i => { }); //~ refuted assertion
}

proof fn sorting(s: Seq<int>) {
    s.lemma_sort_ensures();
    s.max_ensures();
    vstd::seq_lib::lemma_multiset_commutative(s, s);
    assert(s.sort().len() == s.to_multiset().len());
    assert(s.len() > 1 ==> s.sort()[0] <= s.sort()[1] && s[0] <= s.max());
    assert(s.sort() == s); //~ refuted assertion
}

proof fn sorting_needs_an_order(s: Seq<int>) {
    s.lemma_sort_by_ensures(|a: int, b: int| a < b); //~ fails precondition
}

} // verus!
