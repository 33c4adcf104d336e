//! `Prim::Size`, the measure of recursive values: a part is smaller than the whole.

use super::{Role, Theory};
use crate::vc::term::{Sort, SortInfo, Symbol, Term};

impl Theory<'_> {
    pub fn size(&mut self, value: Term) -> Term {
        let Some(info) = self.terms.sort_info(self.terms.sort(value)).cloned() else { return self.terms.int(0) };
        self.operation(Role::Size, &[value], Sort::Int, |theory, symbol, args| {
            let (whole, size) = (args[0], theory.terms.apply(symbol, args));
            let natural = theory.terms.non_negative(size);
            theory.axiom(symbol, &[&[size]], &[], natural);
            match info {
                SortInfo::Opaque | SortInfo::Float => {}
                SortInfo::Seq { .. } => theory.define_sequence_size(symbol, whole),
                SortInfo::Map { key, .. } => {
                    let key = theory.variable(key);
                    let (present, part) = (theory.has_key(whole, key), theory.lookup(whole, key));
                    theory.define_smaller(symbol, size, part, present);
                }
                SortInfo::Data(variants) => {
                    for (variant, fields) in (0..).zip(&variants) {
                        theory.define_variant_size(symbol, whole, variant, fields);
                    }
                }
            }
        })
    }

    fn define_smaller(&mut self, symbol: Symbol, whole_size: Term, part: Term, is_part: Term) {
        let part_size = self.size(part);
        let smaller = self.terms.lt(part_size, whole_size);
        self.axiom(symbol, &[&[whole_size, part]], &[is_part], smaller);
    }

    fn define_sequence_size(&mut self, symbol: Symbol, whole: Term) {
        let size = self.size(whole);
        let (lo, hi) = (self.variable(Sort::Int), self.variable(Sort::Int));
        let (inside, element) = (self.inside(whole, lo), self.at(whole, lo));
        self.define_smaller(symbol, size, element, inside);

        let (part, spans) = (self.slice(whole, lo, hi), self.spans(whole, lo, hi));
        let (part_size, len) = (self.size(part), self.len(whole));
        let after = self.terms.sub(len, hi);
        let with_the_rest = self.terms.sum(&[part_size, lo, after]);
        let smaller = self.terms.le(with_the_rest, size);
        self.axiom(symbol, &[&[part_size]], &[spans], smaller);
    }

    fn define_variant_size(&mut self, symbol: Symbol, whole: Term, variant: u32, sorts: &[Sort]) {
        let (size, is) = (self.size(whole), self.terms.is(whole, variant));
        for field in 0..sorts.len() as u32 {
            let part = self.terms.field(whole, variant, field);
            self.define_smaller(symbol, size, part, is);
        }
        let fields: Vec<Term> = sorts.iter().map(|sort| self.variable(*sort)).collect();
        let built = self.terms.construct(self.terms.sort(whole), variant, &fields);
        let mut parts: Vec<Term> = fields.iter().map(|field| self.size(*field)).collect();
        parts.push(self.terms.int(1));
        let (stated, total) = (self.size(built), self.terms.sum(&parts));
        let equal = self.terms.eq(stated, total);
        self.axiom(symbol, &[&[stated]], &[], equal);
    }
}
