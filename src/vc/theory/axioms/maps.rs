//! Maps: each operation is given by its keys, its values and its length.

use super::{Role, Theory};
use crate::vc::term::{Sort, SortInfo, Symbol, Term};

impl Theory<'_> {
    /// The key sort, `has` and `get`.
    fn map_parts(&self, map: Term) -> (Sort, Symbol, Symbol) {
        match self.terms.sort_info(self.terms.sort(map)) {
            Some(&SortInfo::Map { key, has, get, .. }) => (key, has, get),
            _ => unreachable!("only a map has keys"),
        }
    }

    /// The map without its latest changes at other numbers than `key`.
    fn before_other_keys(&self, mut map: Term, key: Term) -> Term {
        while let Some((Role::Insert | Role::Remove, &[base, changed, ..])) = self.role(map)
            && changed != key
            && self.terms.as_int(key).and(self.terms.as_int(changed)).is_some()
        {
            map = base;
        }
        map
    }

    pub fn has_key(&mut self, map: Term, key: Term) -> Term {
        let map = self.before_other_keys(map, key);
        let (key_sort, has, _) = self.map_parts(map);
        if self.terms.symbol(has).axioms.is_empty() {
            let (any_map, any_key) = (self.variable(self.terms.sort(map)), self.variable(key_sort));
            let present = self.terms.apply(has, &[any_map, any_key]);
            let (zero, len) = (self.terms.int(0), self.len(any_map));
            let inhabited = self.terms.lt(zero, len);
            self.axiom(has, &[&[present]], &[present], inhabited);
            if self.holds_collections(key_sort) {
                // Only a mention makes the solver compare two keys by content.
                let other_key = self.variable(key_sort);
                let other = self.terms.apply(has, &[any_map, other_key]);
                let (alike, agree) = (self.same(any_key, other_key), self.terms.eq(present, other));
                self.axiom(has, &[&[present, other]], &[alike], agree);
            }
        }
        self.terms.apply(has, &[map, key])
    }

    /// The length of a map that was last changed at a number, from that of the map before.
    pub(super) fn len_after_change(&mut self, map: Term) -> Option<Term> {
        let (base, key, growth) = match self.role(map)? {
            (Role::Insert, &[base, key, _]) => (base, key, [0, 1]),
            (Role::Remove, &[base, key]) => (base, key, [-1, 0]),
            _ => return None,
        };
        self.terms.as_int(key)?;
        let earlier = self.before_other_keys(base, key);
        let is_empty = self.literals.get(&(self.terms.sort(map), Vec::new())) == Some(&earlier);
        let was_present = if is_empty { self.terms.bool(false) } else { self.has_key(earlier, key) };
        let [if_present, if_absent] = growth.map(|change| self.terms.int(change));
        let (before, change) = (self.len(base), self.terms.ite(was_present, if_present, if_absent));
        Some(self.terms.add(before, change))
    }

    pub fn lookup(&mut self, map: Term, key: Term) -> Term {
        match self.role(self.before_other_keys(map, key)) {
            Some((Role::Insert, &[_, changed, value])) if changed == key && self.terms.as_int(key).is_some() => value,
            _ => self.terms.apply(self.map_parts(map).2, &[map, key]),
        }
    }

    pub fn empty_map(&mut self, sort: Sort) -> Term {
        if let Some(known) = self.literals.get(&(sort, Vec::new())) {
            return *known;
        }
        let symbol = self.terms.declare(Vec::new(), sort);
        let map = self.terms.apply(symbol, &[]);
        let (len, zero) = (self.len(map), self.terms.int(0));
        let empty = self.terms.eq(len, zero);
        self.terms.add_axiom(symbol, empty);
        self.literals.insert((sort, Vec::new()), map);
        map
    }

    pub fn insert_key(&mut self, map: Term, key: Term, value: Term) -> Term {
        self.operation(Role::Insert, &[map, key, value], self.terms.sort(map), |theory, symbol, args| {
            let built = theory.terms.apply(symbol, args);
            let stored = theory.lookup(built, args[1]);
            let at_key = [theory.has_key(built, args[1]), theory.terms.eq(stored, args[2])];
            theory.define_change(symbol, args, &at_key, [0, 1]);
        })
    }

    pub fn remove_key(&mut self, map: Term, key: Term) -> Term {
        self.operation(Role::Remove, &[map, key], self.terms.sort(map), |theory, symbol, args| {
            let built = theory.terms.apply(symbol, args);
            let present = theory.has_key(built, args[1]);
            let at_key = [theory.terms.not(present)];
            theory.define_change(symbol, args, &at_key, [-1, 0]);
        })
    }

    /// A change at one key. `growth` is the change in length when the key was there, and when it was not.
    fn define_change(&mut self, symbol: Symbol, args: &[Term], at_key: &[Term], growth: [i8; 2]) {
        let (built, base, key) = (self.terms.apply(symbol, args), args[0], args[1]);
        let (was_present, base_len, len) = (self.has_key(base, key), self.len(base), self.len(built));
        let [if_present, if_absent] = growth.map(|change| self.terms.offset(base_len, change));
        let expected = self.terms.ite(was_present, if_present, if_absent);
        let mut facts = vec![self.terms.eq(len, expected)];
        facts.extend(at_key);
        let facts = self.terms.and(&facts);
        self.axiom(symbol, &[&[built]], &[], facts);

        let other = self.variable(self.terms.sort(key));
        let is_changed = self.same(other, key);
        let untouched = self.terms.not(is_changed);
        let (had, has) = (self.has_key(base, other), self.has_key(built, other));
        let kept = self.terms.eq(has, had);
        self.axiom(symbol, &[&[has], &[built, had]], &[untouched], kept);
        let (before, after) = (self.lookup(base, other), self.lookup(built, other));
        let kept = self.terms.eq(after, before);
        self.axiom(symbol, &[&[after], &[built, before]], &[untouched, had], kept);
    }
}
