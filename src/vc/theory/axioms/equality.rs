//! Equality by content. For values that hold collections it is a symbol of its own, so that mentioning it
//! makes the solver look for a place where the two differ.

use super::{Hidden, Role, Theory};
use crate::vc::term::{Sort, SortInfo, Symbol, Term};

const MAX_SPELLED_OUT: usize = 16;

impl Theory<'_> {
    pub(in crate::vc::theory) fn holds_collections(&self, sort: Sort) -> bool {
        let is_collection = |sort| {
            self.hidden.contains_key(&sort)
                || matches!(self.terms.sort_info(sort), Some(SortInfo::Seq { .. } | SortInfo::Map { .. }))
        };
        is_collection(sort) || self.holds_sort(sort, is_collection)
    }

    pub fn same(&mut self, left: Term, right: Term) -> Term {
        if let Some([first, second]) = self.rival_predicates(left, right) {
            let either = [self.same(first, second), self.same_content(left, right)];
            return self.terms.or(&either);
        }
        let same = self.same_content(left, right);
        self.with_known_elements(same, left, right)
    }

    /// `same`, with what it means for the elements where one side is a few numbers, as a keyword is.
    fn with_known_elements(&mut self, same: Term, left: Term, right: Term) -> Term {
        let (known, other) = match (self.elements.get(&left), self.elements.get(&right)) {
            (Some(known), None) => (known.clone(), right),
            (None, Some(known)) => (known.clone(), left),
            _ => return same,
        };
        if known.len() > MAX_SPELLED_OUT || known.iter().any(|element| self.terms.as_int(*element).is_none()) {
            return same;
        }
        let mut parts = vec![self.has_length(other, known.len() as u32)];
        for (index, element) in known.iter().enumerate() {
            let index = self.terms.int(index);
            let own = self.at(other, index);
            parts.push(self.terms.eq(own, *element));
        }
        parts.push(same);
        self.terms.and(&parts)
    }

    fn same_content(&mut self, left: Term, right: Term) -> Term {
        if left == right || !self.holds_collections(self.terms.sort(left)) {
            return self.terms.eq(left, right);
        }
        if let (Some(first), Some(second)) = (self.elements.get(&left).cloned(), self.elements.get(&right).cloned()) {
            let mut parts = vec![self.terms.bool(first.len() == second.len())];
            parts.extend(first.iter().zip(second.iter()).map(|(a, b)| self.same(*a, *b)));
            return self.terms.and(&parts);
        }
        self.operation(Role::Same, &[left.min(right), left.max(right)], Sort::Bool, |theory, symbol, args| {
            let same = theory.terms.apply(symbol, args);
            let equal = theory.terms.eq(args[0], args[1]);
            let meaning = theory.terms.eq(same, equal);
            theory.axiom(symbol, &[&[same]], &[], meaning);
            let agree = theory.agree_where_they_would_differ(args[0], args[1]);
            theory.axiom(symbol, &[&[same]], &[agree], same);
        })
    }

    fn agree_where_they_would_differ(&mut self, left: Term, right: Term) -> Term {
        let sort = self.terms.sort(left);
        match self.terms.sort_info(sort).cloned() {
            Some(SortInfo::Seq { .. }) => {
                let index = self.witness(&[left, right], Sort::Int);
                let (lens, elements) = ([left, right].map(|s| self.len(s)), [left, right].map(|s| self.at(s, index)));
                let (inside, alike) = (self.inside(left, index), self.same(elements[0], elements[1]));
                let parts = [self.terms.eq(lens[0], lens[1]), self.terms.implies(inside, alike)];
                self.terms.and(&parts)
            }
            Some(SortInfo::Map { key, .. }) => {
                let key = self.witness(&[left, right], key);
                let has = [left, right].map(|map| self.has_key(map, key));
                let values = [left, right].map(|map| self.lookup(map, key));
                let is_a_set = matches!(self.terms.variants(self.terms.sort(values[0])), [only] if only.is_empty());
                let alike = if is_a_set { self.terms.bool(true) } else { self.same(values[0], values[1]) };
                let parts = [self.terms.eq(has[0], has[1]), self.terms.implies(has[0], alike)];
                self.terms.and(&parts)
            }
            Some(SortInfo::Data(variants)) => {
                let cases: Vec<Term> = (0..).zip(&variants).map(|(v, of)| self.agree_as(left, right, v, of)).collect();
                self.terms.or(&cases)
            }
            None | Some(SortInfo::Opaque | SortInfo::Float) => match self.hidden.get(&sort) {
                // A parameter's sort has only its values, but that of `u8` has all integers, on which two functions may differ.
                Some(Hidden::Function { .. }) if self.subject.is_rust() && !self.subject.type_params.is_empty() => {
                    self.terms.eq(left, right)
                }
                Some(Hidden::Function { .. }) => self.agree_on_some_arguments(left, right),
                Some(Hidden::Multiset(_)) => self.agree_on_some_element(left, right),
                None => self.terms.eq(left, right),
            },
        }
    }

    fn agree_as(&mut self, left: Term, right: Term, variant: u32, fields: &[Sort]) -> Term {
        let sort = self.terms.sort(left);
        let mut parts = vec![self.terms.is(left, variant), self.terms.is(right, variant)];
        for (field, field_sort) in (0..).zip(fields) {
            let [first, second] = [left, right].map(|value| self.terms.field(value, variant, field));
            // Following a recursive field would never end.
            let recurs = *field_sort == sort || self.holds_sort(*field_sort, |inner| inner == sort);
            parts.push(if recurs { self.terms.eq(first, second) } else { self.same(first, second) });
        }
        self.terms.and(&parts)
    }

    /// Makes the solver compare the arguments of a use of `symbol` and a use of `twin`, its synonym, by content.
    pub(in crate::vc::theory) fn define_congruence(&mut self, symbol: Symbol, twin: Symbol) {
        let params = self.terms.symbol(symbol).params.clone();
        if !params.iter().any(|sort| self.holds_collections(*sort)) {
            return;
        }
        let first: Vec<Term> = params.iter().map(|sort| self.variable(*sort)).collect();
        let second: Vec<Term> = params.iter().map(|sort| self.variable(*sort)).collect();
        let alike: Vec<Term> = first.iter().zip(&second).map(|(a, b)| self.same(*a, *b)).collect();
        let uses = [self.terms.apply(symbol, &first), self.terms.apply(twin, &second)];
        let equal = self.terms.eq(uses[0], uses[1]);
        self.axiom(symbol, &[&uses], &alike, equal);
    }
}
