//! Automatic induction: a lemma assumes its own statement at arguments where its measure is lower.
//! Any choice of arguments is sound, since each instance is guarded by the measure.

use super::{Executor, Reading};
use crate::ir::{Arg, Expr, ExprKind, FunctionKind, Type};
use crate::vc::Reason;
use crate::vc::term::Term;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn assume_induction_hypotheses(&mut self) {
        let lemma = self.frame.function;
        let is_alone = self.theory.view.cycle(lemma.name).len() <= 1;
        if lemma.kind != FunctionKind::Lemma || !lemma.result_type().is_unit() || !is_alone {
            return;
        }
        let mut instances = self.where_spec_functions_recurse();
        if instances.is_empty() {
            instances = self.one_step_smaller();
        }
        for args in instances {
            let own = self.frame.instance.clone();
            let smaller = self.descends(lemma, &own, &args);
            let statement = Reading::new(lemma, &own, &args).returning(self.theory.unit()).statement(self.theory);
            let hypothesis = self.theory.terms.implies(smaller, statement);
            self.learn(hypothesis, Reason::Induction);
        }
    }

    /// For each call in the postconditions, the lemma's arguments changed as the callee changes them in recursing.
    /// An integer that the callee does not see may have to fall in step, so that is offered too.
    fn where_spec_functions_recurse(&mut self) -> Vec<Vec<Term>> {
        let (lemma, entry) = (self.frame.function, self.frame.entry.clone());
        let mut instances = Vec::new();
        for node in lemma.ensures.iter().flat_map(|clause| clause.expr.descendants()) {
            let ExprKind::Call(call) = &node.kind else { continue };
            let callee = self.theory.function(call.callee);
            let param = |arg: &Arg| match arg {
                Arg::Value(Expr { kind: ExprKind::Local(local), .. }) if local.index() < entry.len() => {
                    Some(local.index())
                }
                Arg::Value(_) | Arg::Place(_) => None,
            };
            let Some(positions) = call.args.iter().map(param).collect::<Option<Vec<usize>>>() else { continue };
            if !callee.is_spec() || callee.code().is_none() {
                continue;
            }
            let instance = call.instance(&[], &[]);
            let args: Vec<Term> = positions.iter().map(|position| entry[*position]).collect();
            for recursion in self.theory.unfold(&instance, &args, self.theory.fuel).recursions {
                let (mut changed, mut in_step) = (entry.clone(), entry.clone());
                for (position, param) in lemma.params.iter().enumerate() {
                    if let Some(seen) = positions.iter().position(|seen| *seen == position) {
                        (changed[position], in_step[position]) = (recursion[seen], recursion[seen]);
                    } else if lemma.local(param.local).ty.is_integer() {
                        in_step[position] = self.theory.terms.offset(entry[position], -1);
                    }
                }
                for candidate in [changed, in_step] {
                    if candidate.iter().all(|arg| self.theory.terms.is_ground(*arg)) && !instances.contains(&candidate)
                    {
                        instances.push(candidate);
                    }
                }
            }
        }
        instances
    }

    /// The lemma's arguments with one of them made a step smaller.
    fn one_step_smaller(&mut self) -> Vec<Vec<Term>> {
        let (lemma, entry) = (self.frame.function, self.frame.entry.clone());
        let mut instances = Vec::new();
        for (position, param) in lemma.params.iter().enumerate() {
            for smaller in self.predecessors(entry[position], &lemma.local(param.local).ty) {
                instances.push([&entry[..position], &[smaller], &entry[position + 1..]].concat());
            }
        }
        instances
    }

    fn predecessors(&mut self, value: Term, ty: &Type) -> Vec<Term> {
        let theory = &mut *self.theory;
        if ty.is_integer() {
            return vec![theory.terms.offset(value, -1)];
        }
        if ty.element().is_some() {
            let (zero, one, len) = (theory.terms.int(0), theory.terms.int(1), theory.len(value));
            let last = theory.terms.offset(len, -1);
            return vec![theory.slice(value, one, len), theory.slice(value, zero, last)];
        }
        let mut children = Vec::new();
        for (variant, fields) in (0..).zip(theory.view.variants(ty)) {
            for (field, _) in (0..).zip(&fields).filter(|(_, field_type)| *field_type == ty) {
                children.push(theory.terms.field(value, variant, field));
            }
        }
        children
    }
}
