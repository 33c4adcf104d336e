//! Functions as values, and `choose`. A function is any total one from its parameters' sorts to its result's; the
//! checker refuses a type that would hold functions of itself. A choice is the first witness, or else zero.

use super::{Hidden, Role, Theory};
use crate::ir::{Breadth, Type};
use crate::vc::term::{Op, Sort, Term};

fn is_made_of_integers(ty: &Type) -> bool {
    ty.is_integer() || matches!(ty, Type::Tuple(parts) if parts.iter().all(is_made_of_integers))
}

impl Theory<'_> {
    fn signature(&self, function: Sort) -> (Vec<Sort>, Sort) {
        match self.hidden.get(&function) {
            Some(Hidden::Function { params, result }) => (params.clone(), *result),
            _ => unreachable!("only a function is called"),
        }
    }

    fn parts_of(&mut self, tuple: Term) -> Vec<Term> {
        let count = self.terms.variants(self.terms.sort(tuple))[0].len() as u32;
        (0..count).map(|field| self.terms.field(tuple, 0, field)).collect()
    }

    pub fn call_with_tuple(&mut self, function: Term, arguments: Term) -> Term {
        let arguments = self.parts_of(arguments);
        self.call(function, &arguments)
    }

    fn call(&mut self, function: Term, arguments: &[Term]) -> Term {
        let (_, result) = self.signature(self.terms.sort(function));
        self.operation(Role::Call, &[&[function], arguments].concat(), result, |_, _, _| {})
    }

    /// The function that gives `value` wherever `defined` holds. Those with one template are one symbol.
    pub fn closure(&mut self, ty: &Type, variables: &[Term], defined: Term, value: Term) -> Term {
        let sort = self.sort(ty);
        assert!(!self.holds_sort(sort, |inner| inner == sort), "a type holds functions of itself");
        let (template, placeholders, captures) = self.template(variables, [defined, value]);
        self.operation(Role::Closure(sort, template), &captures, sort, |theory, symbol, captures| {
            let arguments: Vec<Term> = variables.iter().map(|each| theory.variable(theory.terms.sort(*each))).collect();
            let given: Vec<_> = placeholders.into_iter().zip([&arguments[..], captures].concat()).collect();
            let [defined, value] = template.map(|part| theory.terms.substitute(part, &given));
            let closure = theory.terms.apply(symbol, captures);
            let call = theory.call(closure, &arguments);
            let definition = theory.terms.eq(call, value);
            theory.axiom(symbol, &[&[call]], &[defined], definition);
        })
    }

    /// A value of `ty` whose parts, as `variables`, meet `accepts` if any do. Comparing each two predicates of a proof
    /// would swamp it, so they are compared only with those that are `in_definition`.
    pub fn choice(&mut self, ty: &Type, variables: &[Term], accepts: Term, in_definition: bool) -> Term {
        let params = if let Type::Tuple(parts) = ty { parts.to_vec() } else { vec![ty.clone()] };
        let always = self.terms.bool(true);
        let predicate = self.closure(&Type::spec_fn(&params, Type::Bool), variables, always, accepts);
        let Op::Apply(symbol) = self.terms.node(predicate).op else { unreachable!("a closure is an application") };
        if self.witnessed.insert((symbol, ty.clone())) {
            let ([_, template], placeholders, _) = self.template(variables, [always, accepts]);
            let any: Vec<Term> = placeholders.iter().map(|each| self.variable(self.terms.sort(*each))).collect();
            let (candidates, captures) = any.split_at(variables.len());
            let accepting = |theory: &mut Self, parts: &[Term]| {
                let given: Vec<_> = placeholders.iter().copied().zip([parts, captures].concat()).collect();
                theory.terms.substitute(template, &given)
            };
            let any_predicate = self.terms.apply(symbol, captures);
            let chosen = self.chosen(ty, any_predicate, false);
            let parts = if let Type::Tuple(_) = ty { self.parts_of(chosen) } else { vec![chosen] };
            let (is_witness, is_one) = (accepting(self, &parts), accepting(self, candidates));
            // The template has the bounds of the type as captures, so it may accept what is out of its range.
            let ranges = candidates.iter().zip(&params).filter(|_| is_made_of_integers(ty));
            let mut conditions: Vec<Term> = ranges.map(|(candidate, ty)| self.valid(*candidate, ty)).collect();
            conditions.push(is_one);
            let is_one = self.terms.and(&conditions);
            let refuses = self.terms.not(is_one);
            let none = candidates.iter().rfold(refuses, |inner, candidate| self.forall(*candidate, inner));
            let some = self.terms.not(none);
            self.axiom(symbol, &[&[chosen]], &[some], is_witness);
            if is_made_of_integers(ty) {
                let in_range = self.valid(chosen, ty);
                self.axiom(symbol, &[&[chosen]], &[], in_range);
            }
        }
        self.chosen(ty, predicate, in_definition)
    }

    fn chosen(&mut self, ty: &Type, predicate: Term, in_definition: bool) -> Term {
        let sort = self.sort(ty);
        self.operation(Role::Choice(ty.clone(), in_definition), &[predicate], sort, |theory, twin, args| {
            if in_definition {
                let (own, plain) = (theory.terms.apply(twin, args), theory.chosen(ty, args[0], false));
                let equal = theory.terms.eq(own, plain);
                theory.axiom(twin, &[&[own]], &[], equal);
                if let Op::Apply(symbol) = theory.terms.node(plain).op {
                    theory.define_congruence(twin, symbol);
                }
            }
        })
    }

    /// If both terms are choices at one type, their predicates.
    pub(super) fn rival_predicates(&self, left: Term, right: Term) -> Option<[Term; 2]> {
        match (self.role(left)?, self.role(right)?) {
            ((Role::Choice(one, _), &[first]), (Role::Choice(other, _), &[second])) if one == other => {
                Some([first, second])
            }
            _ => None,
        }
    }

    pub(super) fn agree_on_some_arguments(&mut self, left: Term, right: Term) -> Term {
        let (params, _) = self.signature(self.terms.sort(left));
        let arguments: Vec<Term> = params.into_iter().map(|sort| self.witness(&[left, right], sort)).collect();
        let [first, second] = [left, right].map(|function| self.call(function, &arguments));
        self.same(first, second)
    }

    /// That it takes valid arguments to valid results.
    pub(super) fn valid_function(&mut self, function: Term, params: &Type, result: &Type) -> Term {
        let (sorts, _) = self.signature(self.terms.sort(function));
        let arguments: Vec<Term> = sorts.into_iter().map(|sort| self.enter_quantifier(sort)).collect();
        let each = arguments.iter().zip(params.arguments());
        let valid: Vec<Term> = each.map(|(argument, ty)| self.valid_as(*argument, ty, Breadth::AnyLength)).collect();
        let call = self.call(function, &arguments);
        let (given, gives) = (self.terms.and(&valid), self.valid_as(call, result, Breadth::AnyLength));
        arguments.iter().for_each(|_| self.leave_quantifier());
        let claim = self.terms.implies(given, gives);
        self.terms.forall(&arguments, vec![[call].into()], claim)
    }
}
