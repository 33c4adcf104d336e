//! Multisets, each of which is that of some sequence, and the keys of a map as a sequence. The library defines the
//! other operations on sets and multisets from these.

use super::{Hidden, Role, Theory};
use crate::ir::{Breadth, Type};
use crate::vc::term::{Sort, Symbol, Term};

impl Theory<'_> {
    fn member_sort(&self, multiset: Term) -> Sort {
        match self.hidden.get(&self.terms.sort(multiset)) {
            Some(Hidden::Multiset(element)) => *element,
            _ => unreachable!("only a multiset has multiplicities"),
        }
    }

    pub fn multiplicity(&mut self, multiset: Term, element: Term) -> Term {
        self.operation(Role::Multiplicity, &[multiset, element], Sort::Int, |theory, symbol, args| {
            let (count, len) = (theory.terms.apply(symbol, args), theory.len(args[0]));
            let within = [theory.terms.non_negative(count), theory.terms.le(count, len)];
            let within = theory.terms.and(&within);
            theory.axiom(symbol, &[&[count]], &[], within);
            if theory.holds_collections(theory.terms.sort(args[1])) {
                theory.define_congruence(symbol, symbol);
            }
        })
    }

    pub fn multiset_of(&mut self, sequence: Term, sort: Sort) -> Term {
        let sequence = self.as_pushes(sequence);
        self.operation(Role::ToMultiset, &[sequence], sort, |theory, symbol, args| {
            let (multiset, sequence) = (theory.terms.apply(symbol, args), args[0]);
            let lens = [multiset, sequence].map(|collection| theory.len(collection));
            let equally_long = theory.terms.eq(lens[0], lens[1]);
            theory.axiom(symbol, &[&[multiset]], &[], equally_long);

            let any = theory.variable(theory.member_sort(multiset));
            let counts = [theory.multiplicity(multiset, any), theory.occurrences(sequence, any)];
            let equally_often = theory.terms.eq(counts[0], counts[1]);
            theory.axiom(symbol, &[&[counts[0]], &[multiset, counts[1]]], &[], equally_often);

            let index = theory.variable(Sort::Int);
            let (inside, element) = (theory.inside(sequence, index), theory.at(sequence, index));
            let occurs = theory.is_member(multiset, element);
            theory.axiom(symbol, &[&[multiset, element]], &[inside], occurs);
        })
    }

    fn is_member(&mut self, multiset: Term, element: Term) -> Term {
        let (zero, count) = (self.terms.int(0), self.multiplicity(multiset, element));
        self.terms.lt(zero, count)
    }

    /// A map's keys or a multiset's elements, in an order that is not told.
    pub fn keys(&mut self, collection: Term, sort: Sort) -> Term {
        self.operation(Role::Keys, &[collection], sort, |theory, symbol, args| {
            let (keys, len) = (theory.terms.apply(symbol, args), theory.len(args[0]));
            theory.define_len(symbol, keys, &[], len);
            if theory.hidden.contains_key(&theory.terms.sort(args[0])) {
                let again = theory.multiset_of(keys, theory.terms.sort(args[0]));
                let equal = theory.terms.eq(again, args[0]);
                theory.axiom(symbol, &[&[keys]], &[], equal);
            } else {
                theory.define_keys_of_a_map(symbol, args[0], keys);
            }
        })
    }

    fn define_keys_of_a_map(&mut self, symbol: Symbol, map: Term, keys: Term) {
        let position = |theory: &mut Self, key| theory.operation(Role::Position, &[map, key], Sort::Int, |_, _, _| {});
        let index = self.variable(Sort::Int);
        let (inside, key) = (self.inside(keys, index), self.at(keys, index));
        let found = position(self, key);
        let facts = [self.has_key(map, key), self.terms.eq(found, index)];
        let facts = self.terms.and(&facts);
        self.axiom(symbol, &[&[key]], &[inside], facts);

        let any = self.variable(self.terms.sort(key));
        let (present, found) = (self.has_key(map, any), position(self, any));
        let listed = self.at(keys, found);
        let facts = [self.inside(keys, found), self.terms.eq(listed, any)];
        let facts = self.terms.and(&facts);
        self.axiom(symbol, &[&[keys, present]], &[present], facts);
    }

    pub(super) fn agree_on_some_element(&mut self, left: Term, right: Term) -> Term {
        let suspect = self.witness(&[left, right], self.member_sort(left));
        let [first, second] = [left, right].map(|multiset| self.multiplicity(multiset, suspect));
        self.terms.eq(first, second)
    }

    pub(super) fn valid_members(&mut self, multiset: Term, ty: &Type, breadth: Breadth) -> Term {
        self.for_every(self.member_sort(multiset), |theory, element| {
            let (is_member, valid) = (theory.is_member(multiset, element), theory.valid_as(element, ty, breadth));
            theory.terms.implies(is_member, valid)
        })
    }
}
