// Rust's collections and Verus's named iterators.

use std::collections::{HashMap, HashSet, VecDeque};
use vstd::prelude::*;

verus! {

fn replaced(table: &mut HashMap<u8, u8>) -> (before: Option<u8>)
    requires old(table)@.contains_key(1),
    ensures
        before == Some(old(table)@[1]),
        before == Some(2u8), //~ refuted postcondition
{
    table.insert(1, 2)
}

fn members() {
    let mut set = HashSet::<u32>::new();
    let is_new = set.insert(3);
    assert(is_new && set@.contains(3) && set@.len() == 1);
    let was_there = set.remove(&4);
    assert(was_there); //~ refuted assertion
}

fn equal_sets_have_no_common_order(a: &HashSet<u8>, b: &HashSet<u8>)
    requires a@ == b@,
{
    let first = a.iter().next();
    let second = b.iter().next();
    assert(first is Some ==> b@.contains(first->0));
    assert(first == second); //~ open assertion
}

fn copy(xs: &Vec<u8>) -> (ys: Vec<u8>)
    ensures ys@ == xs@,
{
    let mut ys = Vec::new();
    for x in it: xs.iter()
        invariant ys@ == it.history(),
    {
        assert(*x == it.seq()[it.index()]);
        ys.push(*x);
    }
    ys
}

fn backwards(xs: &VecDeque<u8>) -> (ys: Vec<u8>)
    ensures
        ys@ == xs@.reverse(),
        ys@ == xs@, //~ refuted postcondition
{
    let mut ys = Vec::new();
    for x in it: xs.iter().rev()
        invariant ys@ == it@,
    {
        ys.push(*x);
    }
    ys
}

fn turns() {
    let mut count = 0u8;
    for i in it: 5u8..=9
        invariant count == it.index(),
    {
        assert(i == it.seq()[it.index()]);
        count += 1;
    }
    assert(count == 5);
    assert(count == 4); //~ refuted assertion
}

}
