//! Closures and `choose`. A tuple's parts are variables of their own, so that a solver can find each by itself.

use super::state::Entry;
use super::{Checks, Executor};
use crate::ir::{Breadth, Expr, GoalKind, Local, Type};
use crate::vc::term::Term;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// Opens the scope of a variable for each part of `ty`, and gives them with the whole.
    fn enter_parts(&mut self, ty: &Type) -> (Vec<Term>, Term) {
        let sort = self.theory.sort(ty);
        if !matches!(ty, Type::Tuple(_)) {
            let only = self.theory.enter_quantifier(sort);
            return (vec![only], only);
        }
        let sorts = self.theory.terms.variants(sort)[0].clone();
        let parts: Vec<Term> = sorts.into_iter().map(|part| self.theory.enter_quantifier(part)).collect();
        let whole = self.theory.terms.construct(sort, 0, &parts);
        (parts, whole)
    }

    /// Like a spec function, a closure is undefined where it would fault, and its only goal is that it ends.
    pub(super) fn closure(&mut self, expr: &Expr, local: Local, body: &Expr) -> Term {
        let (variables, arguments) = self.enter_parts(&self.local_type(local));
        let declared = self.frame.function.local(local).ty.arguments().into_iter().zip(&variables);
        let naturals = declared.filter(|(ty, _)| **ty == Type::Natural);
        let mut conditions: Vec<Term> = naturals.map(|(_, natural)| self.theory.terms.non_negative(*natural)).collect();

        let outer = self.state.clone();
        self.state.set(local, arguments);
        self.state.trail.push(Entry::Branch(self.theory.terms.and(&conditions)));
        let collecting = Checks::Collected { since: outer.trail.len(), found: Vec::new() };
        let (value, checks) = self.with_checks(collecting, |executor| executor.spec_value(body));
        self.state = outer;

        let found = if let Checks::Collected { found, .. } = checks { found } else { Vec::new() };
        let (endings, faults): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| it.0.kind == GoalKind::Termination);
        conditions.extend(faults.into_iter().map(|(_, claim)| claim));
        let (ty, defined) = (self.instantiate(&expr.ty), self.theory.terms.and(&conditions));
        let closure = self.theory.closure(&ty, &variables, defined, value.expect("a closure cannot jump"));
        variables.iter().for_each(|_| self.theory.leave_quantifier());
        self.demand_for_every(&variables, endings);
        closure
    }

    pub(super) fn choose(&mut self, local: Local, breadth: Breadth, body: &Expr) -> Term {
        let ty = self.local_type(local);
        let (variables, whole) = self.enter_parts(&ty);
        let valid = self.theory.valid_as(whole, &ty, breadth);
        let (holds, checks) = self.under_binder(local, whole, valid, body);
        let accepts = self.theory.terms.and(&[valid, holds]);
        let chosen = self.theory.choice(&ty, &variables, accepts, self.frame.function.is_spec());
        variables.iter().for_each(|_| self.theory.leave_quantifier());
        self.demand_for_every(&variables, checks);
        chosen
    }
}
