//! `count_where` and `permutation_of`. A predicate is split into a template and the values that it captures,
//! so that counts with the same template are one function, with laws for each way of changing a sequence.

use rustc_hash::FxHashMap;

use super::{FIRST_AXIOM_VARIABLE, Role, Theory};
use crate::vc::term::{Op, Sort, Symbol, Term};

/// A template's element has this number, and its captures the ones after it.
pub(super) const TEMPLATE_ELEMENT: u32 = FIRST_AXIOM_VARIABLE / 2;

struct Template {
    predicate: Term,
    /// The element, then the captures.
    placeholders: Vec<Term>,
}

struct Lifting {
    /// The element, and the variables of quantifiers inside the predicate.
    local_variables: Vec<u32>,
    captures: Vec<Term>,
    placeholders: Vec<Term>,
    done: FxHashMap<Term, Term>,
}

/// One count's symbol, while its laws are stated for any sequence and captures.
struct Laws<'t, 'a> {
    theory: &'t mut Theory<'a>,
    symbol: Symbol,
    template: Template,
    sequence: Term,
    captures: Vec<Term>,
}

impl Theory<'_> {
    /// How many elements satisfy `predicate`, in which `element` is a bound variable.
    pub fn count(&mut self, sequence: Term, element: Term, predicate: Term) -> Term {
        let ([predicate], placeholders, captures) = self.template(&[element], [predicate]);
        let args = [&[sequence], &captures[..]].concat();
        self.operation(Role::Count(predicate), &args, Sort::Int, |theory, symbol, args| {
            let template = Template { predicate, placeholders };
            let mut laws = Laws { theory, symbol, template, sequence: args[0], captures: args[1..].to_vec() };
            laws.of_elements();
            laws.of_changes();
            laws.of_slices();
            laws.of_a_changed_slice();
        })
    }

    /// `parts` in terms of a placeholder for each variable and then each capture; those placeholders; and the captures.
    pub(super) fn template<const N: usize>(
        &mut self,
        variables: &[Term],
        parts: [Term; N],
    ) -> ([Term; N], Vec<Term>, Vec<Term>) {
        let each = (TEMPLATE_ELEMENT..).zip(variables);
        let placeholders: Vec<Term> = each.map(|(number, it)| self.terms.bound(number, self.terms.sort(*it))).collect();
        let mut lifting = Lifting {
            local_variables: variables.iter().filter_map(|variable| self.terms.bound_number(*variable)).collect(),
            captures: Vec::new(),
            done: variables.iter().copied().zip(placeholders.iter().copied()).collect(),
            placeholders,
        };
        let parts =
            parts.map(|part| if self.terms.as_bool(part).is_some() { part } else { self.lift(part, &mut lifting) });
        (parts, lifting.placeholders, lifting.captures)
    }

    fn lift(&mut self, term: Term, lifting: &mut Lifting) -> Term {
        if let Some(lifted) = lifting.done.get(&term) {
            return *lifted;
        }
        let node = self.terms.node(term).clone();
        let lifted = if !self.terms.free_variables(term).iter().any(|free| lifting.local_variables.contains(free)) {
            let placeholder = self.terms.bound(TEMPLATE_ELEMENT + lifting.placeholders.len() as u32, node.sort);
            lifting.captures.push(term);
            lifting.placeholders.push(placeholder);
            placeholder
        } else if let Op::Forall { variables, .. } = &node.op {
            lifting.local_variables.extend(variables.iter().filter_map(|variable| self.terms.bound_number(*variable)));
            let body = self.lift(node.args[0], lifting);
            self.triggered(variables, body)
        } else {
            // A captured factor or divisor would make the template nonlinear.
            let keeps_constants = matches!(node.op, Op::Mul | Op::Div | Op::Mod);
            let lift = |arg: &Term| {
                if keeps_constants && self.terms.as_int(*arg).is_some() { *arg } else { self.lift(*arg, lifting) }
            };
            let mut args: Vec<Term> = node.args.iter().map(lift).collect();
            if self.role(term).is_some_and(|(role, _)| *role == Role::Same) {
                args.sort_unstable();
            }
            self.terms.rebuild(term, &args)
        };
        lifting.done.insert(term, lifted);
        lifted
    }

    pub(super) fn occurrences(&mut self, sequence: Term, wanted: Term) -> Term {
        let element = self.variable(self.terms.sort(wanted));
        let predicate = self.same(element, wanted);
        self.count(sequence, element, predicate)
    }

    pub fn permutation(&mut self, left: Term, right: Term) -> Term {
        if left == right {
            return self.terms.bool(true);
        }
        self.operation(Role::Permutation, &[left.min(right), left.max(right)], Sort::Bool, |theory, symbol, args| {
            let (holds, pair) = (theory.terms.apply(symbol, args), [args[0], args[1]]);
            let lens = pair.map(|sequence| theory.len(sequence));
            let equally_long = theory.terms.eq(lens[0], lens[1]);
            theory.axiom(symbol, &[&[holds]], &[holds], equally_long);

            let index = theory.variable(Sort::Int);
            let elements = pair.map(|sequence| theory.at(sequence, index));
            let any = theory.variable(theory.terms.sort(elements[0]));
            let counts = pair.map(|sequence| theory.occurrences(sequence, any));
            let equally_often = theory.terms.eq(counts[0], counts[1]);
            theory.axiom(symbol, &[&[holds, counts[0]], &[holds, counts[1]]], &[holds], equally_often);

            let suspect = theory.witness(args, theory.terms.sort(any));
            let counts = pair.map(|sequence| theory.occurrences(sequence, suspect));
            let equally_often = theory.terms.eq(counts[0], counts[1]);
            theory.axiom(symbol, &[&[holds]], &[equally_often], holds);

            for (own, other) in [(0, 1), (1, 0)] {
                let inside = theory.inside(pair[own], index);
                let (zero, count) = (theory.terms.int(0), theory.occurrences(pair[other], elements[own]));
                let occurs = theory.terms.lt(zero, count);
                theory.axiom(symbol, &[&[holds, elements[own]]], &[holds, inside], occurs);
            }
        })
    }
}

impl Laws<'_, '_> {
    fn count(&mut self, sequence: Term) -> Term {
        self.theory.terms.apply(self.symbol, &[&[sequence], &self.captures[..]].concat())
    }

    fn accepts(&mut self, element: Term) -> Term {
        let values = [element].into_iter().chain(self.captures.iter().copied());
        let replacements: Vec<(Term, Term)> = self.template.placeholders.iter().copied().zip(values).collect();
        self.theory.terms.substitute(self.template.predicate, &replacements)
    }

    fn weight(&mut self, element: Term) -> Term {
        let (accepted, one, zero) = (self.accepts(element), self.theory.terms.int(1), self.theory.terms.int(0));
        self.theory.terms.ite(accepted, one, zero)
    }

    fn weight_at(&mut self, index: Term) -> Term {
        let element = self.theory.at(self.sequence, index);
        self.weight(element)
    }

    /// That the two lists have equal sums.
    fn balance(&mut self, trigger: &[Term], premises: &[Term], left: &[Term], right: &[Term]) {
        let (left, right) = (self.theory.terms.sum(left), self.theory.terms.sum(right));
        let equal = self.theory.terms.eq(left, right);
        self.theory.axiom(self.symbol, &[trigger], premises, equal);
    }

    fn counts_occurrences(&self) -> bool {
        let predicate = self.template.predicate;
        let compares = self.theory.terms.node(predicate).op == Op::Eq
            || self.theory.role(predicate).is_some_and(|(role, _)| *role == Role::Same);
        compares && self.theory.terms.node(predicate).args.iter().all(|arg| self.template.placeholders.contains(arg))
    }

    fn of_elements(&mut self) {
        let (sequence, symbol) = (self.sequence, self.symbol);
        let (count, len, zero) = (self.count(sequence), self.theory.len(sequence), self.theory.terms.int(0));
        let within = [self.theory.terms.le(zero, count), self.theory.terms.le(count, len)];
        let within = self.theory.terms.and(&within);
        self.theory.axiom(symbol, &[&[count]], &[], within);

        let args = self.theory.terms.node(count).args.to_vec();
        let some = [(true, self.theory.terms.lt(zero, count)), (false, self.theory.terms.lt(count, len))];
        // Each other element that a permutation heard of would be counted in turn, without end.
        let sides = if self.counts_occurrences() { 1 } else { 2 };
        for (accepted, there_is_one) in some.into_iter().take(sides) {
            let (any, found) = (self.theory.variable(Sort::Int), self.theory.witness(&args, Sort::Int));
            let [(element, any_is_one), (_, found_is_one)] = [any, found].map(|index| self.stands_at(index, accepted));
            self.theory.axiom(symbol, &[&[count, element]], &[any_is_one], there_is_one);
            self.theory.axiom(symbol, &[&[count]], &[there_is_one], found_is_one);
        }

        let other = self.theory.variable(self.theory.terms.sort(sequence));
        let (other_count, alike) = (self.count(other), self.theory.same(sequence, other));
        self.balance(&[count, other_count], &[alike], &[count], &[other_count]);
    }

    /// The element at an index, and the claim that there is one and that it is accepted, or that it is not.
    fn stands_at(&mut self, index: Term, accepted: bool) -> (Term, Term) {
        let element = self.theory.at(self.sequence, index);
        let (accepts, wanted) = (self.accepts(element), self.theory.terms.bool(accepted));
        let parts = [self.theory.inside(self.sequence, index), self.theory.terms.eq(accepts, wanted)];
        (element, self.theory.terms.and(&parts))
    }

    fn of_changes(&mut self) {
        let base = self.sequence;
        let index = self.theory.variable(Sort::Int);
        let element = self.theory.variable(self.theory.terms.sort(self.template.placeholders[0]));
        let other = self.theory.variable(self.theory.terms.sort(base));
        let (before, gained, lost) = (self.count(base), self.weight(element), self.weight_at(index));
        let (inside, insertable) = (self.theory.inside(base, index), self.theory.spans(base, index, index));
        let (always, zero, others) = (self.theory.terms.bool(true), self.theory.terms.int(0), self.count(other));
        let changes = [
            (self.theory.push(base, element), always, zero, gained),
            (self.theory.concat(base, other), always, zero, others),
            (self.theory.update(base, index, element), inside, lost, gained),
            (self.theory.insert(base, index, element), insertable, zero, gained),
            (self.theory.remove(base, index), inside, lost, zero),
        ];
        for (changed, allowed, lost, gained) in changes {
            let after = self.count(changed);
            self.balance(&[after], &[allowed], &[after, lost], &[before, gained]);
        }

        let (len, one) = (self.theory.len(base), self.theory.terms.int(1));
        let (is_single, only) = (self.theory.terms.eq(len, one), self.weight_at(zero));
        self.balance(&[before], &[is_single], &[before], &[only]);
    }

    fn of_a_changed_slice(&mut self) {
        let base = self.sequence;
        let [lo, hi, index] = [(); 3].map(|()| self.theory.variable(Sort::Int));
        let element = self.theory.variable(self.theory.terms.sort(self.template.placeholders[0]));
        let changed = self.theory.update(base, index, element);
        let [before, after] = [base, changed].map(|whole| {
            let slice = self.theory.slice(whole, lo, hi);
            self.count(slice)
        });
        let allowed = [self.theory.spans(base, lo, hi), self.theory.inside(base, index)];
        let (gained, lost) = (self.weight(element), self.weight_at(index));
        let terms = &mut self.theory.terms;
        let within = [terms.le(lo, index), terms.lt(index, hi)];
        let (is_within, change, zero) = (terms.and(&within), terms.sub(gained, lost), terms.int(0));
        let change = terms.ite(is_within, change, zero);
        self.balance(&[after], &allowed, &[after], &[before, change]);
    }

    /// Laws between slices that are both mentioned; one that brought in a shorter slice would never stop.
    fn of_slices(&mut self) {
        let base = self.sequence;
        let [lo, hi, from, to] = [(); 4].map(|()| self.theory.variable(Sort::Int));
        let [part, other, joined] = [(lo, hi), (from, to), (lo, to)].map(|(start, end)| {
            let slice = self.theory.slice(base, start, end);
            self.count(slice)
        });
        let (whole, first, next) = (self.count(base), self.weight_at(lo), self.weight_at(hi));
        let (zero, len) = (self.theory.terms.int(0), self.theory.len(base));
        let (head, spans) = (self.weight_at(zero), self.theory.spans(base, lo, hi));
        let terms = &mut self.theory.terms;
        let (after_lo, after_hi, one) = (terms.offset(lo, 1), terms.offset(hi, 1), terms.int(1));
        let (ordered, other_ordered, fewer) = (terms.le(lo, hi), terms.le(from, to), terms.le(part, whole));
        let grows = [ordered, terms.eq(from, lo), terms.eq(to, after_hi)];
        let shrinks = [other_ordered, terms.eq(from, after_lo), terms.eq(to, hi)];
        let adjoins = [ordered, other_ordered, terms.eq(from, hi)];
        let lacks_last = [ordered, terms.eq(lo, zero), terms.eq(after_hi, len)];
        let lacks_first = [ordered, terms.eq(lo, one), terms.eq(hi, len)];
        self.theory.axiom(self.symbol, &[&[part]], &[spans], fewer);
        self.balance(&[part, other], &grows, &[other], &[part, next]);
        self.balance(&[part, other], &shrinks, &[part], &[first, other]);
        self.balance(&[part, other], &adjoins, &[joined], &[part, other]);
        self.balance(&[part], &lacks_last, &[whole], &[part, next]);
        self.balance(&[part], &lacks_first, &[whole], &[head, part]);
    }
}
