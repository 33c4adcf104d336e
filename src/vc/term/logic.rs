//! Builds formulas, folding what is constant.

use super::{Op, Sort, Term, Terms};

impl Terms {
    pub fn bool(&mut self, value: bool) -> Term {
        self.intern(Op::Bool(value), &[], Sort::Bool)
    }

    pub fn as_bool(&self, term: Term) -> Option<bool> {
        match self.node(term).op {
            Op::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn not(&mut self, term: Term) -> Term {
        let node = self.node(term);
        match node.op {
            Op::Bool(value) => self.bool(!value),
            Op::Not => node.args[0],
            _ => self.intern(Op::Not, &[term], Sort::Bool),
        }
    }

    pub fn and(&mut self, parts: &[Term]) -> Term {
        self.junction(Op::And, true, parts)
    }

    pub fn or(&mut self, parts: &[Term]) -> Term {
        self.junction(Op::Or, false, parts)
    }

    fn junction(&mut self, op: Op, neutral: bool, parts: &[Term]) -> Term {
        let mut kept = indexmap::IndexSet::<Term, rustc_hash::FxBuildHasher>::default();
        for part in parts {
            let node = self.node(*part);
            match node.op {
                Op::Bool(value) if value == neutral => {}
                Op::Bool(_) => return *part,
                _ if node.op == op => kept.extend(&node.args),
                _ => kept.extend([*part]),
            }
        }
        let opposed = |part: &Term| self.node(*part).op == Op::Not && kept.contains(&self.node(*part).args[0]);
        if kept.iter().any(opposed) {
            return self.bool(!neutral);
        }
        match kept.into_iter().collect::<Vec<_>>()[..] {
            [] => self.bool(neutral),
            [only] => only,
            ref several => self.intern(op, several, Sort::Bool),
        }
    }

    pub fn implies(&mut self, condition: Term, consequence: Term) -> Term {
        let unless = self.not(condition);
        self.or(&[unless, consequence])
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        debug_assert_eq!(self.sort(then), self.sort(otherwise));
        if let Some(value) = self.as_bool(condition) {
            return if value { then } else { otherwise };
        }
        if then == otherwise {
            return then;
        }
        // Records that share a field keep it, so a run of conditional writes stays one record of small choices.
        let is_built = |term: Term| matches!(self.node(term).op, Op::Construct(_));
        if (is_built(then) || is_built(otherwise))
            && let [fields] = self.variants(self.sort(then))
        {
            let count = fields.len() as u32;
            let chosen = |field: u32| {
                let [first, second] = [then, otherwise].map(|whole| self.field(whole, 0, field));
                crate::threads::with_stack(|| self.ite(condition, first, second))
            };
            let fields: Vec<Term> = (0..count).map(chosen).collect();
            return self.construct(self.sort(then), 0, &fields);
        }
        match (self.as_bool(then), self.as_bool(otherwise)) {
            (Some(true), _) => self.or(&[condition, otherwise]),
            (_, Some(false)) => self.and(&[condition, then]),
            (_, Some(true)) => self.implies(condition, then),
            (Some(false), _) => {
                let unless = self.not(condition);
                self.and(&[unless, otherwise])
            }
            (None, None) => self.intern(Op::Ite, &[condition, then, otherwise], self.sort(then)),
        }
    }

    pub fn eq(&mut self, left: Term, right: Term) -> Term {
        debug_assert_eq!(self.sort(left), self.sort(right));
        if left == right {
            return self.bool(true);
        }
        match (self.node(left).op.clone(), self.node(right).op.clone()) {
            (Op::Bool(value), _) => return if value { right } else { self.not(right) },
            (_, Op::Bool(value)) => return if value { left } else { self.not(left) },
            (Op::Construct(first), Op::Construct(second)) if first != second => return self.bool(false),
            _ => {}
        }
        if self.sort(left) == Sort::Int
            && let Some(gap) = self.constant_gap(left, right)
        {
            return self.bool(gap.is_zero());
        }
        self.intern(Op::Eq, &[left.min(right), left.max(right)], Sort::Bool)
    }

    /// Sorts are never empty, so a body that mentions no variable stands for the whole.
    pub fn forall(&mut self, variables: &[Term], mut triggers: Vec<Box<[Term]>>, body: Term) -> Term {
        let mentions = |term: Term, variable: &Term| {
            self.bound_number(*variable).is_some_and(|number| self.free_variables(term).contains(&number))
        };
        if !variables.iter().any(|variable| mentions(body, variable)) {
            return body;
        }
        let numbers: Vec<u32> = variables.iter().filter_map(|variable| self.bound_number(*variable)).collect();
        triggers.retain(|trigger| {
            trigger.iter().all(|part| self.is_application(*part) && self.is_matchable(*part, &numbers))
                && variables.iter().all(|variable| trigger.iter().any(|part| mentions(*part, variable)))
        });
        self.intern(Op::Forall { variables: variables.into(), triggers: triggers.into() }, &[body], Sort::Bool)
    }

    /// Whether it can be a part of a trigger: neither a variable nor a sum.
    pub fn is_application(&self, term: Term) -> bool {
        let node = self.node(term);
        match node.op {
            Op::Apply(_) | Op::Field { .. } | Op::Construct(_) | Op::Div | Op::Mod => true,
            Op::Mul => self.as_int(node.args[0]).is_none(),
            _ => false,
        }
    }

    /// Like `is_pattern`, but the variables with these numbers may stand under arithmetic too.
    pub fn is_matchable(&self, term: Term, numbers: &[u32]) -> bool {
        let node = self.node(term);
        !self.free_variables(term).iter().any(|free| numbers.contains(free))
            || (self.is_application(term) || matches!(node.op, Op::Bound(_) | Op::Add | Op::Mul))
                && node.args.iter().all(|arg| crate::threads::with_stack(|| self.is_matchable(*arg, numbers)))
    }

    /// Whether matching can find `variables` in `term`: they stand only under applications, fields and constructors.
    pub fn is_pattern(&self, term: Term, variables: &[Term]) -> bool {
        let free = self.free_variables(term);
        if !variables.iter().any(|variable| self.bound_number(*variable).is_some_and(|number| free.contains(&number))) {
            return true;
        }
        let node = self.node(term);
        matches!(node.op, Op::Bound(_) | Op::Apply(_) | Op::Field { .. } | Op::Construct(_))
            && node.args.iter().all(|arg| self.is_pattern(*arg, variables))
    }
}
