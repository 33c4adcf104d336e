//! A Verus program, which forge reads as it is. Delete a loop's `invariant`, and `forge repair` finds one again.

use vstd::prelude::*;

verus! {

pub open spec fn is_sorted(values: Seq<u64>) -> bool {
    forall|i: int, j: int| 0 <= i <= j < values.len() ==> values[i] <= values[j]
}

/// The first position whose value is at least `key`.
pub fn lower_bound(values: &Vec<u64>, key: u64) -> (position: usize)
    requires
        is_sorted(values@),
    ensures
        position <= values.len(),
        forall|i: int| 0 <= i < position ==> values[i] < key,
        forall|i: int| position <= i < values.len() ==> values[i] >= key,
{
    let mut low: usize = 0;
    let mut high: usize = values.len();
    while low < high
        invariant
            is_sorted(values@),
            low <= high <= values.len(),
            forall|i: int| 0 <= i < low ==> values[i] < key,
            forall|i: int| high <= i < values.len() ==> values[i] >= key,
        decreases high - low,
    {
        let middle = low + (high - low) / 2;
        if values[middle] < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

pub open spec fn total(weights: Seq<u32>) -> int
    decreases weights.len(),
{
    if weights.len() == 0 { 0 } else { total(weights.drop_last()) + weights.last() }
}

/// What the parcels weigh together.
pub fn load(weights: &Vec<u32>) -> (sum: u64)
    requires
        weights.len() <= 1_000_000,
    ensures
        sum == total(weights@),
{
    let mut sum: u64 = 0;
    for i in 0..weights.len()
        invariant
            weights.len() <= 1_000_000,
            sum == total(weights@.take(i as int)),
            sum <= i * u32::MAX,
    {
        assert(weights@.take(i + 1).drop_last() =~= weights@.take(i as int));
        sum += weights[i] as u64;
    }
    assert(weights@.take(weights.len() as int) =~= weights@);
    sum
}

} // verus!
