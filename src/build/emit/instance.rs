//! Which functions a build reaches, and a function as it is emitted: with its type arguments put in.

use std::rc::Rc;

use super::{Emitter, Instance, MAX_INSTANCES};
use crate::ir::{Arg, Body, Call, Expr, ExprKind, Function, Name, Param, Place, Prim, Program, Step};

pub fn body(function: &Function) -> Option<&Expr> {
    function.body.expr()
}

/// Every node of the contract, the measure and the body that runs.
pub fn expressions(function: &Function) -> impl Iterator<Item = &Expr> {
    let slag = body(function).filter(|_| function.code().is_none());
    function.expressions().chain(slag).flat_map(Expr::descendants)
}

/// The entries, and all that they call or rely on, nearest first.
pub fn reachable(program: &Program, entries: &[Name]) -> Vec<Name> {
    program.reachable(entries.iter().copied())
}

impl Emitter<'_> {
    pub(super) fn instance(&mut self, instance: &Instance) -> Rc<Function> {
        let Instance { name, type_args: types, evidence } = instance;
        let known = self.instances.entry(*name).or_default();
        if let Some(function) = known.get(instance) {
            return function.clone();
        }
        let mut function = Function::clone(self.program.function(*name));
        if known.len() == MAX_INSTANCES {
            let message = format!("`{name}` is used at more than {MAX_INSTANCES} types, so it cannot be compiled");
            self.refuse(function.span(Function::NAME_SITE), message, "let its recursion keep the same type arguments");
        }
        let is_proved = self.is_proved(&function);
        function.locals.iter_mut().for_each(|local| local.ty = local.ty.substitute(types));
        let mut specialise = |expr: &mut Expr| {
            expr.ty = expr.ty.substitute(types);
            if let ExprKind::Call(call) = &mut expr.kind {
                call.substitute(types, evidence);
            }
            append_in_place(expr, is_proved);
        };
        let clauses = function.requires.iter_mut().chain(&mut function.ensures).map(|clause| &mut clause.expr);
        let measure = function.measure.iter_mut().flat_map(|measure| &mut measure.parts);
        let body = match &mut function.body {
            Body::Code(body) | Body::Slag(_, body) => Some(body),
            Body::Boundary { .. } | Body::Abstract | Body::Broken => None,
        };
        clauses.chain(measure).chain(body).for_each(|root| root.rewrite(&mut specialise));
        let resolved = self.program.resolve(*name, &instance.type_args, evidence);
        if let Some(Instance { name: callee, type_args, evidence }) = resolved {
            let pass = |param: &Param| match param.passing.is_mutable() {
                true => Arg::Place(Place { root: param.local, steps: Vec::new() }),
                false => Arg::Value(function.read(param.local)),
            };
            let args = function.params[..self.program.function(callee).params.len()].iter().map(pass).collect();
            let call = ExprKind::Call(Call { callee, type_args, evidence, args }.into());
            function.body = Body::Code(Expr::new(call, function.result_type().clone(), Function::NAME_SITE));
        }
        let function = Rc::new(function);
        self.instances.entry(*name).or_default().insert(instance.clone(), function.clone());
        function
    }
}

/// Turns `s = s + t` into a change of `s`, which need not copy it. That moves the check of an index in `s` to after
/// `t`, so it is done to such a place only where no check can fail.
fn append_in_place(expr: &mut Expr, is_proved: bool) {
    let ExprKind::Assign(place, value) = &expr.kind else { return };
    let ExprKind::Prim(prim @ (Prim::Push | Prim::Concat), operands) = &value.kind else { return };
    let may_move = is_proved || place.steps.iter().all(|step| matches!(step, Step::Field(_)));
    if may_move && reads(&operands[0], place, &place.steps) && value.descendants().all(|node| node.places().is_empty())
    {
        expr.kind = ExprKind::Mutate(place.clone(), *prim, operands[1..].to_vec());
    }
}

fn reads(expr: &Expr, place: &Place, steps: &[Step]) -> bool {
    match (&expr.kind, steps.split_last()) {
        (ExprKind::Local(local), None) => *local == place.root,
        (ExprKind::Field { of, field, .. }, Some((Step::Field(step), before))) => {
            field == step && reads(of, place, before)
        }
        (ExprKind::Prim(Prim::Index | Prim::Element, operands), Some((Step::Index(_, index), before))) => {
            let same = |other: &Expr| (other.as_local(), other.as_int()) == (index.as_local(), index.as_int());
            (index.as_local().is_some() || index.as_int().is_some())
                && same(&operands[1])
                && reads(&operands[0], place, before)
        }
        _ => false,
    }
}
