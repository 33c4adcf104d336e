//! Sequences and strings: each operation is given by its length and its elements.

use super::{Role, Theory};
use crate::vc::term::{Sort, SortInfo, Symbol, Term};

/// Joining a literal to itself doubles it each time.
const MAX_JOINED_LITERAL: usize = 1024;
const MAX_PUSHED_LITERAL: usize = 16;

impl Theory<'_> {
    pub(in crate::vc::theory) fn length_symbol(&mut self, sort: Sort) -> Symbol {
        let (symbol, is_new) = self.symbol(Role::Len, &[sort], Sort::Int);
        if is_new {
            let collection = self.variable(sort);
            let len = self.terms.apply(symbol, &[collection]);
            let natural = self.terms.non_negative(len);
            self.axiom(symbol, &[&[len]], &[], natural);
        }
        symbol
    }

    /// The length as a symbol's value, even where `len` would compute it.
    fn stated_len(&mut self, collection: Term) -> Term {
        let symbol = self.length_symbol(self.terms.sort(collection));
        self.terms.apply(symbol, &[collection])
    }

    /// Of a sequence or a map.
    pub fn len(&mut self, collection: Term) -> Term {
        if let Some(known) = self.lengths.get(&collection) {
            return *known;
        }
        let len = self.computed_len(collection);
        self.lengths.insert(collection, len);
        len
    }

    fn computed_len(&mut self, collection: Term) -> Term {
        if let Some(count) = self.elements.get(&collection).map(|elements| elements.len()) {
            return self.terms.int(count);
        }
        if self.element_sort(self.terms.sort(collection)).is_none() {
            let changed = crate::threads::with_stack(|| self.len_after_change(collection));
            return changed.unwrap_or_else(|| self.stated_len(collection));
        }
        let (base, change) = match self.role(collection) {
            Some((Role::Update | Role::Keys, &[base, ..])) => (base, 0),
            Some((Role::Push | Role::Insert, &[base, ..])) => (base, 1),
            Some((Role::Concat, &[front, back])) => {
                let parts = [self.len(front), self.len(back)];
                return self.terms.sum(&parts);
            }
            _ => return self.stated_len(collection),
        };
        let len = self.len(base);
        self.terms.offset(len, change)
    }

    pub(in crate::vc::theory) fn element_sort(&self, sort: Sort) -> Option<Sort> {
        match self.terms.sort_info(sort) {
            Some(SortInfo::Seq { element, .. }) => Some(*element),
            _ => None,
        }
    }

    pub fn inside(&mut self, sequence: Term, index: Term) -> Term {
        let len = self.len(sequence);
        self.terms.below(index, len)
    }

    /// `0 <= lo <= hi <= len`.
    pub fn spans(&mut self, sequence: Term, lo: Term, hi: Term) -> Term {
        let len = self.len(sequence);
        let parts = [self.terms.non_negative(lo), self.terms.le(lo, hi), self.terms.le(hi, len)];
        self.terms.and(&parts)
    }

    fn constant_index(&self, index: Term) -> Option<usize> {
        usize::try_from(self.terms.as_int(index)?).ok()
    }

    pub fn at(&mut self, sequence: Term, index: Term) -> Term {
        if let Some(element) = self.elements.get(&sequence).and_then(|all| all.get(self.constant_index(index)?)) {
            return *element;
        }
        let Some(&SortInfo::Seq { at, .. }) = self.terms.sort_info(self.terms.sort(sequence)) else {
            unreachable!("only a sequence is indexed")
        };
        self.terms.apply(at, &[sequence, index])
    }

    /// For a table of numbers, that an element within it is between the least and the greatest of them.
    pub fn within_table(&mut self, table: Term, index: Term) -> Option<Term> {
        let numbers: Vec<_> =
            self.elements.get(&table)?.iter().map(|it| self.terms.as_int(*it)).collect::<Option<_>>()?;
        let (least, greatest) = ((*numbers.iter().min()?).clone(), (*numbers.iter().max()?).clone());
        let (inside, element) = (self.inside(table, index), self.at(table, index));
        let between = self.terms.between(least, element, greatest);
        Some(self.terms.implies(inside, between))
    }

    pub fn literal(&mut self, sort: Sort, elements: &[Term]) -> Term {
        if !elements.iter().all(|element| self.terms.is_ground(*element)) {
            let empty = self.literal(sort, &[]);
            return elements.iter().fold(empty, |front, element| self.push(front, *element));
        }
        if let Some(known) = self.literals.get(&(sort, elements.to_vec())) {
            return *known;
        }
        let symbol = self.terms.declare(Vec::new(), sort);
        let sequence = self.terms.apply(symbol, &[]);
        let (len, count) = (self.stated_len(sequence), self.terms.int(elements.len()));
        let mut facts = vec![self.terms.eq(len, count)];
        for (index, element) in elements.iter().enumerate() {
            let index = self.terms.int(index);
            let stated = self.at(sequence, index);
            facts.push(self.terms.eq(stated, *element));
        }
        let definition = self.terms.and(&facts);
        self.terms.add_axiom(symbol, definition);
        self.literals.insert((sort, elements.to_vec()), sequence);
        self.elements.insert(sequence, elements.into());
        sequence
    }

    /// A short literal as one `push` after another, for a function whose laws are about those. Any other term stays.
    pub fn as_pushes(&mut self, term: Term) -> Term {
        let Some(elements) = self.elements.get(&term).filter(|all| all.len() <= MAX_PUSHED_LITERAL).cloned() else {
            return term;
        };
        let empty = self.literal(self.terms.sort(term), &[]);
        elements.iter().fold(empty, |front, element| self.push(front, *element))
    }

    pub(super) fn define_len(&mut self, symbol: Symbol, built: Term, premises: &[Term], len: Term) {
        let stated = self.stated_len(built);
        let equal = self.terms.eq(stated, len);
        self.axiom(symbol, &[&[built]], premises, equal);
    }

    /// Says that `source`'s elements `lo..hi` stand in `built`, `distance` further on. It is stated from both ends, so
    /// that what is known of either sequence carries to the other.
    fn define_run(&mut self, symbol: Symbol, built: Term, source: Term, [lo, hi, distance]: [Term; 3], given: &[Term]) {
        let variable = self.variable(Sort::Int);
        let moved_back = self.terms.sub(variable, distance);
        let moved_on = self.terms.add(variable, distance);
        for (from, to, on_source) in [(moved_back, variable, false), (variable, moved_on, true)] {
            let (original, copy) = (self.at(source, from), self.at(built, to));
            let mut premises = vec![self.terms.le(lo, from), self.terms.lt(from, hi)];
            premises.extend(given);
            let equal = self.terms.eq(copy, original);
            let trigger = if on_source { vec![built, original] } else { vec![copy] };
            self.axiom(symbol, &[&trigger], &premises, equal);
        }
    }

    fn define_element(&mut self, symbol: Symbol, built: Term, index: Term, element: Term, premises: &[Term]) {
        let stated = self.at(built, index);
        let equal = self.terms.eq(stated, element);
        self.axiom(symbol, &[&[built]], premises, equal);
    }

    pub fn update(&mut self, sequence: Term, index: Term, element: Term) -> Term {
        self.operation(Role::Update, &[sequence, index, element], self.terms.sort(sequence), |theory, symbol, args| {
            let (built, base, index) = (theory.terms.apply(symbol, args), args[0], args[1]);
            let len = theory.len(base);
            theory.define_len(symbol, built, &[], len);
            let inside = theory.inside(base, index);
            theory.define_element(symbol, built, index, args[2], &[inside]);

            let other = theory.variable(Sort::Int);
            let (before, after) = (theory.at(base, other), theory.at(built, other));
            let is_changed = theory.terms.eq(other, index);
            let premises = [theory.inside(base, other), theory.terms.not(is_changed)];
            let kept = theory.terms.eq(after, before);
            theory.axiom(symbol, &[&[after], &[built, before]], &premises, kept);
        })
    }

    pub fn push(&mut self, sequence: Term, element: Term) -> Term {
        self.operation(Role::Push, &[sequence, element], self.terms.sort(sequence), |theory, symbol, args| {
            let (built, base) = (theory.terms.apply(symbol, args), args[0]);
            let (zero, len, longer) = (theory.terms.int(0), theory.len(base), theory.len(built));
            theory.define_len(symbol, built, &[], longer);
            theory.define_element(symbol, built, len, args[1], &[]);
            theory.define_run(symbol, built, base, [zero, len, zero], &[]);

            // Arithmetic would tell congruence that an index is the last only after a search.
            let index = theory.variable(Sort::Int);
            let (read, is_last) = (theory.at(built, index), theory.terms.eq(index, len));
            let is_pushed = theory.terms.eq(read, args[1]);
            theory.axiom(symbol, &[&[read]], &[is_last], is_pushed);
        })
    }

    pub fn concat(&mut self, front: Term, back: Term) -> Term {
        let sort = self.terms.sort(front);
        match (self.elements.get(&front), self.elements.get(&back)) {
            (Some(first), Some(second)) if first.len() + second.len() <= MAX_JOINED_LITERAL => {
                return self.literal(sort, &[&first[..], &second[..]].concat());
            }
            (Some(first), _) if first.is_empty() => return back,
            (_, Some(second)) if second.is_empty() => return front,
            _ => {}
        }
        self.operation(Role::Concat, &[front, back], sort, |theory, symbol, args| {
            let (built, zero) = (theory.terms.apply(symbol, args), theory.terms.int(0));
            let (front_len, back_len, len) = (theory.len(args[0]), theory.len(args[1]), theory.len(built));
            theory.define_len(symbol, built, &[], len);
            theory.define_run(symbol, built, args[0], [zero, front_len, zero], &[]);
            theory.define_run(symbol, built, args[1], [zero, back_len, front_len], &[]);
        })
    }

    pub fn slice(&mut self, sequence: Term, lo: Term, hi: Term) -> Term {
        let sort = self.terms.sort(sequence);
        if let (Some(lo), Some(hi)) = (self.constant_index(lo), self.constant_index(hi))
            && let Some(part) = self.elements.get(&sequence).and_then(|all| all.get(lo..hi))
        {
            let part = part.to_vec();
            return self.literal(sort, &part);
        }
        if self.constant_index(lo) == Some(0) && hi == self.len(sequence) {
            return sequence;
        }
        self.operation(Role::Slice, &[sequence, lo, hi], sort, Self::define_slice)
    }

    fn define_slice(&mut self, symbol: Symbol, args: &[Term]) {
        let (built, base, lo, hi) = (self.terms.apply(symbol, args), args[0], args[1], args[2]);
        let (ordered, len) = (self.terms.le(lo, hi), self.terms.sub(hi, lo));
        // Elsewhere a slice's bounds are goals. In Rust they are not, and nothing is known of one that is out of them.
        let given = Vec::from_iter(self.subject.is_rust().then(|| self.spans(base, lo, hi)));
        self.define_len(symbol, built, &[&[ordered], &given[..]].concat(), len);
        let distance = self.terms.scale(lo, -1);
        self.define_run(symbol, built, base, [lo, hi, distance], &given);
        let (zero, base_len) = (self.terms.int(0), self.len(base));
        let whole = [self.terms.eq(lo, zero), self.terms.eq(hi, base_len)];
        let unchanged = self.terms.eq(built, base);
        self.axiom(symbol, &[&[built]], &whole, unchanged);

        let (from, to) = (self.variable(Sort::Int), self.variable(Sort::Int));
        let nested = self.terms.apply(symbol, &[built, from, to]);
        let direct = [base, self.terms.add(lo, from), self.terms.add(lo, to)];
        let direct = self.terms.apply(symbol, &direct);
        let within = [self.terms.non_negative(from), self.terms.le(from, to), self.terms.le(to, len)];
        let flattened = self.terms.eq(nested, direct);
        self.axiom(symbol, &[&[nested]], &[&within[..], &given].concat(), flattened);
    }

    pub fn insert(&mut self, sequence: Term, index: Term, element: Term) -> Term {
        self.operation(Role::Insert, &[sequence, index, element], self.terms.sort(sequence), |theory, symbol, args| {
            let (built, base, index) = (theory.terms.apply(symbol, args), args[0], args[1]);
            let (zero, one) = (theory.terms.int(0), theory.terms.int(1));
            let (len, longer) = (theory.len(base), theory.len(built));
            let allowed = [theory.spans(base, index, index)];
            theory.define_len(symbol, built, &[], longer);
            theory.define_element(symbol, built, index, args[2], &allowed);
            theory.define_run(symbol, built, base, [zero, index, zero], &allowed);
            theory.define_run(symbol, built, base, [index, len, one], &allowed);
        })
    }

    pub fn remove(&mut self, sequence: Term, index: Term) -> Term {
        self.operation(Role::Remove, &[sequence, index], self.terms.sort(sequence), |theory, symbol, args| {
            let (built, base, index) = (theory.terms.apply(symbol, args), args[0], args[1]);
            let (zero, back, len) = (theory.terms.int(0), theory.terms.int(-1), theory.len(base));
            let (shorter, next) = (theory.terms.offset(len, -1), theory.terms.offset(index, 1));
            let allowed = [theory.inside(base, index)];
            theory.define_len(symbol, built, &allowed, shorter);
            theory.define_run(symbol, built, base, [zero, index, zero], &allowed);
            theory.define_run(symbol, built, base, [next, len, back], &allowed);
        })
    }

    pub fn contains(&mut self, sequence: Term, wanted: Term) -> Term {
        let absent = self.for_every_index(sequence, |theory, index| {
            let element = theory.at(sequence, index);
            let found = theory.same(element, wanted);
            theory.terms.not(found)
        });
        self.terms.not(absent)
    }
}
