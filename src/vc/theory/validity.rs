//! What it means for a value to be one that a program can hold: ranges, lengths and invariants, all the way down.
//! It is said of one value at a time and never of a whole sort, since a type may have no valid value at all.

use super::{Instance, Role, Theory};
use crate::ir::{MAX_LENGTH, Name, Type};
use crate::vc::term::{Sort, Symbol, Term};

impl Theory<'_> {
    pub fn valid(&mut self, value: Term, ty: &Type) -> Term {
        match ty {
            Type::Bool | Type::Exact | Type::Float => self.terms.bool(true),
            // It may stand for a type with any invariant, even one that nothing meets.
            Type::Param(_) => self.operation(Role::Valid(ty.clone()), &[value], Sort::Bool, |_, _, _| {}),
            Type::Natural => self.terms.non_negative(value),
            Type::Int(int) => self.terms.between(int.min(), value, int.max()),
            Type::Str => self.valid_sequence(value, &Type::U8),
            Type::Seq(element) => self.valid_sequence(value, element),
            Type::Map(key_type, value_type) => {
                let key_sort = self.sort(key_type);
                let entries = self.for_every(key_sort, |theory, key| {
                    let (present, stored) = (theory.has_key(value, key), theory.lookup(value, key));
                    let parts = [theory.valid(key, key_type), theory.valid(stored, value_type)];
                    let both = theory.terms.and(&parts);
                    theory.terms.implies(present, both)
                });
                let fits = self.fits_in_memory(value);
                self.terms.and(&[fits, entries])
            }
            Type::Data(..) if self.is_recursive(ty) => {
                self.operation(Role::Valid(ty.clone()), &[value], Sort::Bool, |theory, symbol, args| {
                    theory.define_recursive_validity(symbol, args[0], ty)
                })
            }
            Type::Tuple(_) | Type::Data(..) => {
                let mut parts: Vec<Term> = self.valid_fields(value, ty).into_iter().map(|(_, valid)| valid).collect();
                parts.extend(self.invariants(value, ty));
                self.terms.and(&parts)
            }
        }
    }

    /// What `function`'s contract asks of an argument, besides its preconditions.
    pub fn accepted(&mut self, function: Name, value: Term, ty: &Type) -> Term {
        match ty {
            _ if !self.knowledge.general.contains(&function) => self.valid(value, ty),
            Type::Int(int) if !int.signed => self.terms.non_negative(value),
            _ => self.terms.bool(true),
        }
    }

    pub fn fits_in_memory(&mut self, collection: Term) -> Term {
        let len = self.len(collection);
        self.terms.between(0, len, MAX_LENGTH)
    }

    fn valid_sequence(&mut self, sequence: Term, element_type: &Type) -> Term {
        let elements = self.for_every_index(sequence, |theory, index| {
            let element = theory.at(sequence, index);
            theory.valid(element, element_type)
        });
        let fits = self.fits_in_memory(sequence);
        self.terms.and(&[fits, elements])
    }

    /// Each field of each variant, with the claim that it is valid if the value is of that variant.
    fn valid_fields(&mut self, value: Term, ty: &Type) -> Vec<(Term, Term)> {
        let mut fields = Vec::new();
        for (variant, types) in (0..).zip(self.program.variants(ty)) {
            for (field, field_type) in (0..).zip(&types) {
                let (is, part) = (self.terms.is(value, variant), self.terms.field(value, variant, field));
                let valid = self.valid(part, field_type);
                fields.push((part, self.terms.implies(is, valid)));
            }
        }
        fields
    }

    /// One term for each of `Program::invariants`.
    pub fn invariants(&mut self, value: Term, ty: &Type) -> Vec<Term> {
        let Type::Data(_, arguments) = ty else { return Vec::new() };
        (self.program.invariants(ty).iter())
            .map(|name| self.apply_spec(&Instance { name: *name, type_args: arguments.to_vec() }, &[value], self.fuel))
            .collect()
    }

    fn is_recursive(&mut self, ty: &Type) -> bool {
        let sort = self.sort(ty);
        self.holds_sort(sort, |inner| inner == sort)
    }

    fn define_recursive_validity(&mut self, symbol: Symbol, value: Term, ty: &Type) {
        let valid = self.terms.apply(symbol, &[value]);
        for (field, field_is_valid) in self.valid_fields(value, ty) {
            self.axiom(symbol, &[&[valid, field]], &[valid], field_is_valid);
        }
        for invariant in self.invariants(value, ty) {
            self.axiom(symbol, &[&[valid]], &[valid], invariant);
        }
        let sort = self.sort(ty);
        for (variant, sorts) in (0..).zip(self.terms.variants(sort).to_vec()) {
            let fields: Vec<Term> = sorts.iter().map(|sort| self.variable(*sort)).collect();
            let built = self.terms.construct(sort, variant, &fields);
            let mut parts: Vec<Term> = self.valid_fields(built, ty).into_iter().map(|(_, valid)| valid).collect();
            parts.extend(self.invariants(built, ty));
            let valid = self.terms.apply(symbol, &[built]);
            self.axiom(symbol, &[&[valid]], &parts, valid);
        }
    }
}
