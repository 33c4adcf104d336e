//! What it means for a value to be one that a program can hold: ranges, lengths and invariants, all the way down.
//! It is said of one value at a time and never of a whole sort, since a type may have no valid value at all.

use super::{Instance, Role, Theory};
use crate::ir::{Breadth, IntType, MAX_LENGTH, Type};
use crate::vc::term::{Sort, Symbol, Term};

impl Theory<'_> {
    pub fn valid(&mut self, value: Term, ty: &Type) -> Term {
        self.valid_as(value, ty, Breadth::Held)
    }

    pub fn valid_as(&mut self, value: Term, ty: &Type, breadth: Breadth) -> Term {
        let inner = if breadth == Breadth::AnyCount { Breadth::Held } else { breadth };
        match ty {
            Type::Natural => self.terms.non_negative(value),
            Type::Int(int) if breadth == Breadth::AnyShape && !int.signed => self.terms.non_negative(value),
            _ if breadth == Breadth::AnyShape => self.terms.bool(true),
            _ if breadth == Breadth::AnyLength && !self.view.may_hold_collections(ty) => self.valid(value, ty),
            Type::Data(..) if let Some((params, result)) = ty.as_spec_fn() => {
                self.valid_function(value, params, result)
            }
            Type::Data(..) if let Some(element) = ty.multiset_element() => {
                let members = self.valid_members(value, element, inner);
                self.with_length(value, None, members, breadth)
            }
            Type::Param(_) | Type::Tuple(_) | Type::Data(..) if inner != breadth && !ty.is_set() => {
                self.valid(value, ty)
            }
            _ if breadth == Breadth::Held && ty.ghost_content().is_some() && self.view.may_hold_collections(ty) => {
                self.valid_as(value, ty, Breadth::AnyLength)
            }
            Type::Bool | Type::Exact | Type::Float => self.terms.bool(true),
            // In Rust every term is of its type, so the sort holds nothing else.
            Type::Param(_) if self.subject.is_rust() => self.terms.bool(true),
            // It may stand for a type with any invariant, even one that nothing meets.
            Type::Param(_) => self.validity_symbol(value, ty, breadth, |_, _, _| {}),
            Type::Int(int) => self.in_range(value, *int),
            Type::Array(element, length) => {
                let parts = [self.has_length(value, *length), self.valid_sequence(value, element, breadth)];
                self.terms.and(&parts)
            }
            Type::Str => self.valid_sequence(value, &Type::U8, breadth),
            Type::Seq(element) => self.valid_sequence(value, element, breadth),
            Type::Map(key_type, value_type) => {
                let key_sort = self.sort(key_type);
                let entries = self.for_every(key_sort, |theory, key| {
                    let (present, stored) = (theory.has_key(value, key), theory.lookup(value, key));
                    let parts = [theory.valid_as(key, key_type, inner), theory.valid_as(stored, value_type, inner)];
                    let both = theory.terms.and(&parts);
                    theory.terms.implies(present, both)
                });
                self.with_length(value, None, entries, breadth)
            }
            Type::Data(..) if self.is_recursive(ty) => {
                self.validity_symbol(value, ty, breadth, |theory, symbol, any| {
                    theory.define_recursive_validity(symbol, any, ty, breadth)
                })
            }
            Type::Tuple(_) | Type::Data(..) => {
                let mut parts: Vec<Term> =
                    self.valid_fields(value, ty, breadth).into_iter().map(|(_, valid)| valid).collect();
                parts.extend(self.invariants(value, ty));
                self.terms.and(&parts)
            }
        }
    }

    pub fn in_range(&mut self, value: Term, int: IntType) -> Term {
        let within = self.terms.between(int.min(), value, int.max());
        if !int.is_char() {
            return within;
        }
        let in_gap = self.terms.between(*IntType::SURROGATES.start(), value, *IntType::SURROGATES.end());
        let parts = [within, self.terms.not(in_gap)];
        self.terms.and(&parts)
    }

    pub fn has_length(&mut self, sequence: Term, length: u32) -> Term {
        let (len, length) = (self.len(sequence), self.terms.int(length));
        self.terms.eq(len, length)
    }

    fn validity_symbol(
        &mut self,
        value: Term,
        ty: &Type,
        breadth: Breadth,
        define: impl FnOnce(&mut Self, Symbol, Term),
    ) -> Term {
        self.operation(Role::Valid(ty.clone(), breadth), &[value], Sort::Bool, |theory, symbol, args| {
            define(theory, symbol, args[0]);
            if breadth != Breadth::Held {
                let (held, valid) = (theory.valid(args[0], ty), theory.terms.apply(symbol, args));
                theory.axiom(symbol, &[&[valid], &[held]], &[held], valid);
            }
        })
    }

    fn with_length(&mut self, collection: Term, element: Option<&Type>, contents: Term, breadth: Breadth) -> Term {
        let fits =
            if breadth == Breadth::Held { self.fits_in_memory(collection, element) } else { self.terms.bool(true) };
        self.terms.and(&[fits, contents])
    }

    /// Rust lets a sequence of elements without a size be as long as a `usize` can count.
    pub fn fits_in_memory(&mut self, collection: Term, element: Option<&Type>) -> Term {
        let len = self.len(collection);
        match self.subject.is_rust()
            && element.is_some_and(|element| element.may_have_no_size(&|ty| self.view.variants(ty)))
        {
            true => self.terms.between(0, len, u64::MAX),
            false => self.terms.between(0, len, MAX_LENGTH),
        }
    }

    fn valid_sequence(&mut self, sequence: Term, element_type: &Type, breadth: Breadth) -> Term {
        let elements = self.for_every_index(sequence, |theory, index| {
            let element = theory.at(sequence, index);
            theory.valid_as(element, element_type, if breadth == Breadth::AnyCount { Breadth::Held } else { breadth })
        });
        self.with_length(sequence, Some(element_type), elements, breadth)
    }

    /// Each field of each variant, with the claim that it is valid if the value is of that variant.
    fn valid_fields(&mut self, value: Term, ty: &Type, breadth: Breadth) -> Vec<(Term, Term)> {
        let mut fields = Vec::new();
        for (variant, types) in (0..).zip(self.view.variants(ty)) {
            for (field, field_type) in (0..).zip(&types) {
                let (is, part) = (self.terms.is(value, variant), self.terms.field(value, variant, field));
                let valid = self.valid_as(part, field_type, breadth);
                fields.push((part, self.terms.implies(is, valid)));
            }
        }
        fields
    }

    /// One term for each of `Program::invariants`.
    pub fn invariants(&mut self, value: Term, ty: &Type) -> Vec<Term> {
        let Type::Data(_, arguments) = ty else { return Vec::new() };
        (self.view.invariants(ty).iter())
            .map(|name| self.apply_spec(&Instance::new(*name, arguments), &[value], self.fuel))
            .collect()
    }

    fn is_recursive(&mut self, ty: &Type) -> bool {
        let sort = self.sort(ty);
        self.holds_sort(sort, |inner| inner == sort)
    }

    fn define_recursive_validity(&mut self, symbol: Symbol, value: Term, ty: &Type, breadth: Breadth) {
        let valid = self.terms.apply(symbol, &[value]);
        for (field, field_is_valid) in self.valid_fields(value, ty, breadth) {
            self.axiom(symbol, &[&[valid, field]], &[valid], field_is_valid);
        }
        for invariant in self.invariants(value, ty) {
            self.axiom(symbol, &[&[valid]], &[valid], invariant);
        }
        let sort = self.sort(ty);
        for (variant, sorts) in (0..).zip(self.terms.variants(sort).to_vec()) {
            let fields: Vec<Term> = sorts.iter().map(|sort| self.variable(*sort)).collect();
            let built = self.terms.construct(sort, variant, &fields);
            let mut parts: Vec<Term> =
                self.valid_fields(built, ty, breadth).into_iter().map(|(_, valid)| valid).collect();
            parts.extend(self.invariants(built, ty));
            let valid = self.terms.apply(symbol, &[built]);
            self.axiom(symbol, &[&[valid]], &parts, valid);
        }
    }
}
