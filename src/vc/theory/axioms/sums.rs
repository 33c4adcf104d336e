//! Laws for a spec function that is proved to add up what each element gives alone. That proof splits off one element
//! at an end; by induction on the length the function is a sum, so any change moves it by the elements that come and go.

use super::{Instance, Theory};
use crate::vc::Lemma;
use crate::vc::term::{Sort, Symbol, Term};

impl Theory<'_> {
    /// `symbol` is the function with no unfolding left, and `summed` the position of its sequence.
    pub(in crate::vc::theory) fn define_sum(
        &mut self,
        lemma: &Lemma,
        instance: &Instance,
        symbol: Symbol,
        args: &[Term],
        summed: usize,
    ) {
        let function = self.function(instance.name);
        let types: Vec<_> = function
            .params
            .iter()
            .map(|param| function.local(param.local).ty.substitute(&instance.type_args))
            .collect();
        let (base, sort) = (args[summed], self.terms.sort(args[summed]));
        let over = |theory: &mut Self, sequence: Term, fuel: u32| {
            theory.apply_symbol(instance, &[&args[..summed], &[sequence], &args[summed + 1..]].concat(), fuel)
        };
        let alone = |theory: &mut Self, element: Term| {
            let single = theory.literal(sort, &[element]);
            over(theory, single, 1)
        };

        let (index, other) = (self.variable(Sort::Int), self.variable(sort));
        let replaced = self.at(base, index);
        let element = self.variable(self.terms.sort(replaced));
        let (gained, lost) = (alone(self, element), alone(self, replaced));
        let (others, zero) = (over(self, other, 1), self.terms.int(0));
        let (inside, insertable) = (self.inside(base, index), self.spans(base, index, index));
        let joined = self.concat(base, other);
        let changes = [
            (self.push(base, element), self.terms.bool(true), zero, gained),
            // Only an element shows that the empty sequence gives zero, and a type may have none.
            (joined, self.inside(joined, zero), zero, others),
            (self.update(base, index, element), inside, lost, gained),
            (self.insert(base, index, element), insertable, zero, gained),
            (self.remove(base, index), inside, lost, zero),
        ];
        let proved = self.takes(&lemma.statement);
        let valid: Vec<Term> = args.iter().zip(&types).map(|(arg, ty)| self.valid_as(*arg, ty, proved)).collect();
        for (changed, allowed, lost, gained) in changes {
            let after = over(self, changed, 0);
            // Either side of a join may be a short literal, whose value takes one unfolding.
            let before = over(self, base, u32::from(changed == joined));
            let premises = [&valid[..], &[allowed, self.valid_as(changed, &types[summed], proved)]].concat();
            let (left, right) = (self.terms.sum(&[after, lost]), self.terms.sum(&[before, gained]));
            let balanced = self.terms.eq(left, right);
            self.axiom(symbol, &[&[after]], &premises, balanced);
        }
    }
}
