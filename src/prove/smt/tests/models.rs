//! The values that come back with an unproved query.

use super::*;

#[test]
fn scalars_of_any_size_and_terms_outside_the_query() {
    let mut goal = Goal::default();
    let huge: IBig = -(IBig::ONE << 200);
    let (small, large, flag) = (goal.ranged(-7, -7), goal.ranged(huge.clone(), huge.clone()), goal.fresh(Sort::Bool));
    goal.assume(flag);
    let (derived, unmentioned) = (goal.offset(small, 10), goal.fresh(Sort::Int));
    let values = goal.example(&[small, large, flag, derived, unmentioned]);
    assert_eq!(values, [int(-7), int(huge), ModelValue::Bool(true), int(3), int(0)]);
}

fn sequence_of_length(length: usize) -> ModelValue {
    let mut goal = Goal::default();
    let (sort, len, at) = goal.sequences(|_, _| Sort::Int);
    let sequence = goal.fresh(sort);
    let size = goal.apply(len, &[sequence]);
    goal.assume_is(size, length);
    for index in 0..2 {
        let position = goal.int(index);
        let element = goal.apply(at, &[sequence, position]);
        goal.assume_is(element, 10 + index);
    }
    goal.example(&[sequence]).remove(0)
}

#[test]
fn sequences_are_read_up_to_a_limit() {
    assert_eq!(sequence_of_length(2), ModelValue::Seq(vec![int(10), int(11)]));
    assert!(matches!(sequence_of_length(4096), ModelValue::Seq(elements) if elements.len() == 4096));
    assert_eq!(sequence_of_length(4097), ModelValue::Unknown);
}

#[test]
fn a_map_has_the_keys_that_the_query_finds_in_it() {
    let mut goal = Goal::default();
    let sort = goal.declare_sort(SortInfo::Opaque);
    let (has, get) = (goal.declare(vec![sort, Sort::Int], Sort::Bool), goal.declare(vec![sort, Sort::Int], Sort::Int));
    goal.sorts[0] = SortInfo::Map { key: Sort::Int, value: Sort::Int, has, get };
    let map = goal.fresh(sort);
    for (key, is_present) in [(1, true), (2, false), (3, true)] {
        let key_term = goal.ranged(key, key);
        let (found, wanted) = (goal.apply(has, &[map, key_term]), goal.bool(is_present));
        goal.assume_eq(found, wanted);
        let value = goal.apply(get, &[map, key_term]);
        goal.assume_is(value, key * 10);
    }
    let [ModelValue::Map(entries)] = &goal.example(&[map])[..] else { panic!("expected a map") };
    assert_eq!(entries.len(), 2);
    assert!(entries.contains(&(int(1), int(10))) && entries.contains(&(int(3), int(30))));
}

#[test]
fn mutually_recursive_data() {
    let mut goal = Goal::default();
    let (even, odd) = (Sort::Declared(0), Sort::Declared(1));
    goal.declare_sort(SortInfo::Data(vec![vec![], vec![Sort::Int, odd]]));
    goal.declare_sort(SortInfo::Data(vec![vec![even]]));
    let list = goal.fresh(even);
    let (head, tail) = (goal.field(list, 1, 0), goal.field(list, 1, 1));
    let (rest, end) = (goal.field(tail, 0, 0), goal.construct(even, 0, &[]));
    let is_cell = goal.is(list, 1);
    goal.assume(is_cell);
    let cyclic = goal.eq(rest, list);
    let acyclic = goal.not(cyclic);
    goal.proves(acyclic);
    goal.assume_is(head, 5);
    goal.assume_eq(rest, end);
    let expected = ModelValue::Data(1, vec![int(5), ModelValue::Data(0, vec![ModelValue::Data(0, vec![])])]);
    assert_eq!(goal.example(&[list]), [expected]);
}

#[test]
fn a_tree_that_contains_itself_through_a_sequence_is_cut_off() {
    let mut goal = Goal::default();
    let (_, len, at) = goal.sequences(|terms, children| terms.declare_sort(SortInfo::Data(vec![vec![children]])));
    let (tree, zero) = (goal.fresh(Sort::Declared(1)), goal.int(0));
    let children = goal.field(tree, 0, 0);
    let (count, first) = (goal.apply(len, &[children]), goal.apply(at, &[children, zero]));
    goal.assume_is(count, 1);
    goal.assume_eq(first, tree);
    assert_eq!(goal.example(&[tree]), [ModelValue::Data(0, vec![ModelValue::Seq(vec![ModelValue::Unknown])])]);
}

#[test]
fn opaque_values_are_numbered_by_equality() {
    let mut goal = Goal::default();
    let sort = goal.declare_sort(SortInfo::Opaque);
    let (a, b, c) = (goal.fresh(sort), goal.fresh(sort), goal.fresh(sort));
    goal.assume_eq(a, c);
    let claim = goal.eq(a, b);
    assert_eq!(goal.counterexample(claim, &[a, b, c]), [0, 1, 0].map(ModelValue::Opaque));
}
