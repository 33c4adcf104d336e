//! Chooses the terms whose mention makes a solver instantiate one of the program's quantifiers.

use dashu_int::IBig;
use rustc_hash::FxHashSet;

use super::{Role, Theory};
use crate::vc::term::{Op, Term};

/// More ways to cover several variables cost more than they find.
const MAX_COMBINATIONS: usize = 6;

impl Theory<'_> {
    /// A quantifier over one variable. A sequence that is read only at `variable + c` could never trigger it,
    /// so the same formula is stated again in terms of that index.
    pub fn forall(&mut self, variable: Term, body: Term) -> Term {
        let mut versions = Vec::new();
        for replacement in self.reindexings(variable, body) {
            let shifted = self.terms.substitute(body, &[(variable, replacement)]);
            versions.push(self.triggered(&[variable], shifted));
        }
        if !self.patterns(&[variable], body).is_empty() {
            versions.insert(0, self.triggered(&[variable], body));
        } else if versions.is_empty() {
            let (variables, body) = self.absorb_inner_quantifier(variable, body);
            versions.push(self.triggered(&variables, body));
        }
        self.terms.and(&versions)
    }

    fn mentions(&self, term: Term, variable: Term) -> bool {
        self.terms.bound_number(variable).is_some_and(|number| self.terms.free_variables(term).contains(&number))
    }

    /// The parts of `body` that mention one of `variables`, and no variable that is bound inside `body`.
    fn open_parts(&self, variables: &[Term], body: Term) -> Vec<Term> {
        let outer = self.terms.free_variables(body);
        let mut seen = FxHashSet::default();
        let mut pending = vec![body];
        let mut parts = Vec::new();
        while let Some(term) = pending.pop() {
            if variables.iter().any(|variable| self.mentions(term, *variable)) && seen.insert(term) {
                pending.extend(&self.terms.node(term).args);
                if self.terms.free_variables(term).iter().all(|free| outer.contains(free)) {
                    parts.push(term);
                }
            }
        }
        parts.sort_unstable();
        parts
    }

    /// What to put for `variable` so that each sequence is read at the bare variable in some version.
    fn reindexings(&mut self, variable: Term, body: Term) -> Vec<Term> {
        let reads: Vec<(Term, Term)> = (self.open_parts(&[variable], body).into_iter())
            .filter_map(|part| match self.role(part) {
                Some((Role::At, &[sequence, index])) if !self.mentions(sequence, variable) => Some((sequence, index)),
                _ => None,
            })
            .collect();
        let mut covered: Vec<Term> = reads.iter().filter(|read| read.1 == variable).map(|read| read.0).collect();
        let mut replacements = Vec::new();
        for (sequence, index) in reads {
            let sign = self.terms.linear(&[(index, IBig::ONE)]).atoms.remove(&variable).unwrap_or_default();
            let moving = self.terms.scale(variable, sign.clone());
            let start = self.terms.sub(index, moving);
            if covered.contains(&sequence) || !(&sign * &sign).is_one() || self.mentions(start, variable) {
                continue;
            }
            covered.push(sequence);
            let distance = self.terms.sub(variable, start);
            replacements.push(self.terms.scale(distance, sign));
        }
        replacements
    }

    /// Turns `forall a. p || forall b. q` into `forall a, b. p || q`, where one term may mention both.
    fn absorb_inner_quantifier(&mut self, variable: Term, body: Term) -> (Vec<Term>, Term) {
        let node = self.terms.node(body);
        let mut cases = if node.op == Op::Or { node.args.to_vec() } else { vec![body] };
        let mut variables = vec![variable];
        for case in &mut cases {
            let node = self.terms.node(*case);
            if let Op::Forall { variables: inner, .. } = &node.op
                && self.mentions(*case, variable)
                && !inner.iter().any(|inner| self.mentions(body, *inner))
            {
                variables.extend(inner);
                *case = node.args[0];
                break;
            }
        }
        (variables, self.terms.or(&cases))
    }

    /// The smallest terms that can be matched, each with the variables that it finds.
    fn patterns(&self, variables: &[Term], body: Term) -> Vec<(Term, Vec<Term>)> {
        let finds =
            |term: Term| -> Vec<Term> { variables.iter().copied().filter(|v| self.mentions(term, *v)).collect() };
        let is_matchable = |term: Term| {
            matches!(self.terms.node(term).op, Op::Apply(_) | Op::Field { .. })
                && !matches!(
                    self.role(term),
                    Some((Role::Same | Role::Clipped | Role::Valid(..) | Role::Returns(_) | Role::Ieee(_), _))
                )
                && self.terms.is_pattern(term, variables)
        };
        let has_smaller =
            |term: Term| self.terms.node(term).args.iter().any(|arg| is_matchable(*arg) && finds(*arg) == finds(term));
        (self.open_parts(variables, body).into_iter())
            .filter(|part| is_matchable(*part) && !has_smaller(*part))
            .map(|part| (part, finds(part)))
            .collect()
    }

    pub(super) fn triggered(&mut self, variables: &[Term], body: Term) -> Term {
        let patterns = self.patterns(variables, body);
        let mut triggers: Vec<Vec<Term>> =
            patterns.iter().filter(|(_, found)| found.len() == variables.len()).map(|(part, _)| vec![*part]).collect();
        if triggers.is_empty() {
            triggers.push(Vec::new());
            for variable in variables {
                triggers = (triggers.into_iter())
                    .flat_map(|trigger| self.cover(trigger, *variable, &patterns))
                    .take(MAX_COMBINATIONS)
                    .collect();
            }
        }
        let triggers =
            triggers.iter().map(|trigger| trigger.iter().map(|part| self.at_any_fuel(*part)).collect()).collect();
        self.terms.forall(variables, triggers, body)
    }

    /// The ways to extend a trigger so that it finds `variable`.
    fn cover(&self, trigger: Vec<Term>, variable: Term, patterns: &[(Term, Vec<Term>)]) -> Vec<Vec<Term>> {
        if trigger.iter().any(|part| self.mentions(*part, variable)) {
            return vec![trigger];
        }
        let finding = patterns.iter().filter(|(_, found)| found.contains(&variable));
        finding.map(|(part, _)| [&trigger[..], &[*part]].concat()).collect()
    }

    /// Every use of a spec function brings in its synonym with no fuel, so that one matches them all.
    fn at_any_fuel(&mut self, pattern: Term) -> Term {
        match self.role(pattern) {
            Some((Role::Function(instance, 1..), args)) => {
                let (instance, args) = (instance.clone(), args.to_vec());
                self.apply_symbol(&instance, &args, 0)
            }
            _ => pattern,
        }
    }
}
