//! Chooses the terms whose mention makes a solver instantiate one of the program's quantifiers.

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Role, Theory};
use crate::threads::with_stack;
use crate::vc::term::{Op, Sort, Term};

/// More ways to cover several variables cost more than they find.
const MAX_COMBINATIONS: usize = 6;
/// No more of a body's terms are considered for a trigger with arithmetic.
const MAX_PARTS: usize = 64;

impl Theory<'_> {
    /// A quantifier over one variable. A sequence that is read only at `variable + c` could never trigger it,
    /// so the same formula is stated again in terms of that index.
    pub fn forall(&mut self, variable: Term, body: Term) -> Term {
        let mut versions = Vec::new();
        for replacement in self.reindexings(variable, body) {
            let shifted = self.terms.substitute(body, &[(variable, replacement)]);
            versions.push(self.triggered(&[variable], shifted));
        }
        let own = self.patterns(&[variable], body);
        let (variables, joined) = self.absorb_inner_quantifier(variable, body);
        // A term with all the variables may be the only one that a proof mentions.
        let is_tied = variables.len() > 1 && {
            let all = [self.patterns(&variables, joined), self.loose_patterns(&variables, joined)].concat();
            let is_apart =
                |part: &Term| own.iter().all(|(inner, _)| !self.open_parts(&variables, *part).contains(inner));
            all.iter().any(|(part, found)| found.len() == variables.len() && is_apart(part))
        };
        if is_tied || own.is_empty() && versions.is_empty() {
            return self.triggered(&variables, joined);
        } else if !own.is_empty() {
            versions.insert(0, self.triggered(&[variable], body));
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

    /// Whether it is an application whose mention says something of what a proof is about.
    fn is_telling(&self, term: Term) -> bool {
        matches!(self.terms.node(term).op, Op::Apply(_) | Op::Field { .. })
            && !matches!(
                self.role(term),
                Some((Role::Same | Role::Clipped | Role::Valid(..) | Role::Returns(_) | Role::Ieee(_), _))
            )
    }

    /// The smallest applications with arithmetic or casts on the variables, as in `grid[row * width + column]`.
    fn loose_patterns(&mut self, variables: &[Term], body: Term) -> Vec<(Term, Vec<Term>)> {
        let mut parts = self.open_parts(variables, body);
        parts.retain(|part| self.is_telling(*part));
        let mut found = self.smallest(variables, &parts);
        found.retain(|(part, _)| !(parts.contains(part) && self.terms.is_pattern(*part, variables)));
        found
    }

    /// Products, quotients and remainders, for a body that applies nothing else to the variables.
    fn arithmetic_patterns(&mut self, variables: &[Term], body: Term) -> Vec<(Term, Vec<Term>)> {
        let mut parts = self.open_parts(variables, body);
        parts.retain(|part| {
            self.terms.is_application(*part) && matches!(self.terms.node(*part).op, Op::Mul | Op::Div | Op::Mod)
        });
        self.smallest(variables, &parts)
    }

    /// Those of `parts` that can be matched and hold no other that finds as much, without their casts.
    fn smallest(&mut self, variables: &[Term], parts: &[Term]) -> Vec<(Term, Vec<Term>)> {
        let numbers: Vec<u32> = variables.iter().filter_map(|variable| self.terms.bound_number(*variable)).collect();
        let (mut found, mut done) = (Vec::<(Term, Vec<Term>)>::new(), FxHashMap::default());
        for part in parts.iter().take(MAX_PARTS) {
            let part = self.without_casts(*part, variables, &mut done);
            let finds: Vec<Term> =
                variables.iter().copied().filter(|variable| self.mentions(part, *variable)).collect();
            let inside = self.open_parts(variables, part);
            let has_smaller = found.iter().any(|(other, its)| *its == finds && inside.contains(other));
            if !has_smaller && self.terms.is_application(part) && self.terms.is_matchable(part, &numbers) {
                found.push((part, finds));
            }
        }
        found
    }

    /// A cast is a choice whose first arm is the value as it was.
    fn without_casts(&mut self, term: Term, variables: &[Term], done: &mut FxHashMap<Term, Term>) -> Term {
        let node = self.terms.node(term).clone();
        if node.sort == Sort::Bool && !self.is_telling(term) || !variables.iter().any(|it| self.mentions(term, *it)) {
            return term;
        } else if let Some(known) = done.get(&term) {
            return *known;
        }
        let plain = with_stack(|| {
            if node.op == Op::Ite && node.sort == Sort::Int {
                return self.without_casts(node.args[1], variables, done);
            }
            let args: Vec<Term> = node.args.iter().map(|arg| self.without_casts(*arg, variables, done)).collect();
            self.terms.rebuild(term, &args)
        });
        done.insert(term, plain);
        plain
    }

    /// The smallest terms that can be matched, each with the variables that it finds.
    fn patterns(&self, variables: &[Term], body: Term) -> Vec<(Term, Vec<Term>)> {
        let finds =
            |term: Term| -> Vec<Term> { variables.iter().copied().filter(|v| self.mentions(term, *v)).collect() };
        let is_matchable = |term: Term| self.is_telling(term) && self.terms.is_pattern(term, variables);
        let has_smaller =
            |term: Term| self.terms.node(term).args.iter().any(|arg| is_matchable(*arg) && finds(*arg) == finds(term));
        (self.open_parts(variables, body).into_iter())
            .filter(|part| is_matchable(*part) && !has_smaller(*part))
            .map(|part| (part, finds(part)))
            .collect()
    }

    pub(super) fn triggered(&mut self, variables: &[Term], body: Term) -> Term {
        let mut patterns = self.patterns(variables, body);
        let mut triggers = self.coverings(variables, &patterns);
        let loose = self.loose_patterns(variables, body);
        triggers.extend(loose.iter().filter(|(_, found)| found.len() == variables.len()).map(|(part, _)| vec![*part]));
        if triggers.is_empty() {
            patterns.extend(loose);
            triggers = self.coverings(variables, &patterns);
        }
        if triggers.is_empty() {
            patterns.extend(self.arithmetic_patterns(variables, body));
            triggers = self.coverings(variables, &patterns);
        }
        let triggers =
            triggers.iter().map(|trigger| trigger.iter().map(|part| self.at_any_fuel(*part)).collect()).collect();
        self.terms.forall(variables, triggers, body)
    }

    /// Each pattern that finds all the variables, or else some sets that do.
    fn coverings(&self, variables: &[Term], patterns: &[(Term, Vec<Term>)]) -> Vec<Vec<Term>> {
        let mut triggers: Vec<Vec<Term>> =
            patterns.iter().filter(|(_, found)| found.len() == variables.len()).map(|(part, _)| vec![*part]).collect();
        if triggers.is_empty() {
            triggers.push(Vec::new());
            for variable in variables {
                triggers = (triggers.into_iter())
                    .flat_map(|trigger| self.cover(trigger, *variable, patterns))
                    .take(MAX_COMBINATIONS)
                    .collect();
            }
        }
        triggers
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
