//! What one turn of a chain's loop does, as formulas in its index.

use rustc_hash::FxHashMap;

use crate::formula::{all_of, node, quantified, size, unknown};
use crate::ir::{
    Arg, BinaryOp, Call, Expr, ExprKind, Function, FunctionKind, Local, Loop, Prim, Program, Quantifier, Type,
};
use crate::threads::with_stack;

/// Writing variables out can double a formula at each `let`.
const MAX_FORMULA_NODES: usize = 400;

pub enum Action {
    Leave,
    Set(Local, Expr),
    Push(Local, Expr),
    Insert(Local, [Expr; 2]),
}

pub struct Event {
    /// What holds of a turn that comes to it, but for not having left the loop.
    pub guards: Vec<Expr>,
    pub action: Action,
}

/// Gives a new variable for a quantifier.
pub type Fresh<'a> = dyn FnMut(&Type) -> Expr + 'a;

pub struct Reader<'a, 'f> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub fresh: &'a mut Fresh<'f>,
}

/// Where an expression stands.
#[derive(Default)]
struct Frame<'a> {
    values: FxHashMap<Local, Expr>,
    guards: Vec<Expr>,
    events: Vec<Event>,
    /// The call whose contract it is a part of.
    callee: Option<&'a Call>,
    /// Its division rounds towards zero, and that of the formula does not.
    must_truncate: bool,
}

pub fn negated(claim: &Expr) -> Expr {
    if let ExprKind::Not(inner) = &claim.kind {
        Expr::clone(inner)
    } else {
        node(ExprKind::Not(claim.clone().into()), Type::Bool)
    }
}

pub fn with_local(formula: &Expr, local: Local, value: &Expr) -> Expr {
    let mut formula = formula.clone();
    formula.rewrite(&mut |part| {
        if part.as_local() == Some(local) {
            *part = value.clone();
        }
    });
    formula
}

impl Reader<'_, '_> {
    pub fn events(&mut self, looped: &Loop) -> Vec<Event> {
        let mut frame = Frame { must_truncate: self.function.is_rust(), ..Frame::default() };
        self.read(&looped.body, &mut frame);
        frame.events
    }

    /// A part of the function's own contract, with new variables for its quantifiers.
    pub fn copy(&mut self, claim: &Expr) -> Expr {
        self.read(claim, &mut Frame::default())
    }

    /// What follows from `value` being `actual`. Of a call of code, that is its contract.
    pub fn equal(&mut self, value: &Expr, actual: &Expr) -> Expr {
        match (&value.kind, &actual.kind) {
            (ExprKind::Not(inner), ExprKind::Bool(truth)) => {
                self.equal(inner, &node(ExprKind::Bool(!truth), Type::Bool))
            }
            (ExprKind::Call(call), _) if self.program.function(call.callee).kind == FunctionKind::Code => {
                let callee = self.program.function(call.callee);
                let promises = callee.ensures.iter().map(|clause| self.promised(&clause.expr, call, Some(actual)));
                all_of(&promises.collect::<Vec<_>>())
            }
            (_, ExprKind::Bool(true)) => value.clone(),
            (_, ExprKind::Bool(false)) => negated(value),
            _ => actual.with(BinaryOp::Eq, value),
        }
    }

    fn promised(&mut self, claim: &Expr, call: &Call, result: Option<&Expr>) -> Expr {
        let callee = self.program.function(call.callee);
        let given = callee.params.iter().zip(&call.args).filter_map(|(param, arg)| match arg {
            Arg::Value(value) => Some((param.local, value.clone())),
            Arg::Place(_) => None,
        });
        let values = given.chain(result.map(|result| (callee.result, result.clone()))).collect();
        let must_truncate = self.function.is_rust() && !callee.is_rust();
        self.read(claim, &mut Frame { values, callee: Some(call), must_truncate, ..Frame::default() })
    }

    fn read(&mut self, expr: &Expr, frame: &mut Frame) -> Expr {
        let ty = expr.ty.substitute(frame.callee.map_or(&[], |call| &call.type_args));
        let formula = with_stack(|| self.by_kind(expr, &ty, frame));
        formula.filter(|formula| size(formula) <= MAX_FORMULA_NODES).unwrap_or_else(|| unknown(&ty))
    }

    fn by_kind(&mut self, expr: &Expr, ty: &Type, frame: &mut Frame) -> Option<Expr> {
        let action = match &expr.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => {
                return frame.values.get(local).cloned().or_else(|| frame.callee.is_none().then(|| expr.clone()));
            }
            ExprKind::Block(parts) if !parts.is_empty() => {
                return parts.iter().fold(None, |_, part| Some(self.read(part, frame)));
            }
            ExprKind::Block(_) => return Some(crate::formula::unit()),
            ExprKind::Let(local, value) => {
                let value = self.read(value, frame);
                frame.values.insert(*local, value);
                return None;
            }
            ExprKind::If(condition, then, otherwise) => {
                return Some(self.branches(condition, [then, otherwise], frame));
            }
            ExprKind::Loop(inner) => {
                self.inner_loop(inner, frame);
                return None;
            }
            ExprKind::Conform(operand) => return Some(self.read(operand, frame)),
            ExprKind::Cast(operand, to) if keeps_value(expr, operand, *to) => return Some(self.read(operand, frame)),
            ExprKind::Ghost(_) | ExprKind::Assert { .. } | ExprKind::Assume(_) => return None,
            ExprKind::Break => Action::Leave,
            ExprKind::Assign(place, value) if place.steps.is_empty() => {
                let value = self.read(value, frame);
                if let Some(own) = frame.values.get_mut(&place.root) {
                    *own = unknown(&value.ty);
                }
                Action::Set(place.root, value)
            }
            ExprKind::Mutate(place, Prim::Push, operands) if place.steps.is_empty() => {
                Action::Push(place.root, self.read(&operands[0], frame))
            }
            ExprKind::Mutate(place, Prim::InsertKey, operands) if place.steps.is_empty() => {
                Action::Insert(place.root, [0, 1].map(|at| self.read(&operands[at], frame)))
            }
            _ if !expr.places().is_empty() => return None,
            _ => return Some(self.operation(expr, ty, frame)),
        };
        frame.events.push(Event { guards: frame.guards.clone(), action });
        None
    }

    fn branches(&mut self, condition: &Expr, [then, otherwise]: [&Expr; 2], frame: &mut Frame) -> Expr {
        let (holds, depth) = (self.read(condition, frame), frame.guards.len());
        let [first, second] = [(then, holds.clone()), (otherwise, negated(&holds))].map(|(branch, guard)| {
            frame.guards.push(guard);
            let value = self.read(branch, frame);
            frame.guards.truncate(depth);
            value
        });
        frame.guards.extend(matches!(otherwise.kind, ExprKind::Continue).then(|| holds.clone()));
        let chosen = holds.choose(&first, &second);
        if chosen.ty.is_integer() { Expr { ty: Type::Exact, ..chosen } } else { chosen }
    }

    /// An `all` or an `any` inside a closure is a quantifier. Nothing is known of what another loop changes.
    fn inner_loop(&mut self, inner: &Loop, frame: &mut Frame) {
        let mut own = Frame { values: frame.values.clone(), must_truncate: frame.must_truncate, ..Frame::default() };
        for changed in inner.nodes().flat_map(Expr::places).map(|place| place.root) {
            frame.values.insert(changed, unknown(&self.function.local(changed).ty));
        }
        let crate::ir::Ending::Counter(counter) = inner.ending else { return };
        let variable = (self.fresh)(&Type::Exact);
        own.values.insert(counter.index, variable.clone());
        self.read(&inner.body, &mut own);
        if let [Event { guards, action: Action::Set(answer, found) }, Event { action: Action::Leave, .. }] =
            &own.events[..]
            && let ExprKind::Bool(found) = found.kind
            && let (Some(start), Some(end)) = (own.values.get(&counter.start), own.values.get(&counter.end))
        {
            let none = quantified(Quantifier::Forall, &variable, start, end, &negated(&all_of(guards)));
            frame.values.insert(*answer, if found { negated(&none) } else { none });
        }
    }

    fn operation(&mut self, expr: &Expr, ty: &Type, frame: &mut Frame) -> Expr {
        let mut formula = Expr::new(expr.kind.clone(), ty.clone(), Function::NAME_SITE);
        if let ExprKind::Quantify { variable, .. } | ExprKind::Count { element: variable, .. } = &mut formula.kind {
            let owner = frame.callee.map_or(self.function, |call| self.program.function(call.callee));
            let own =
                (self.fresh)(&owner.local(*variable).ty.substitute(frame.callee.map_or(&[], |call| &call.type_args)));
            frame.values.insert(std::mem::replace(variable, own.as_local().expect("it is a variable")), own);
        }
        formula.each_child_mut(&mut |child| *child = self.read(&child.clone(), frame));
        match &mut formula.kind {
            ExprKind::Binary(BinaryOp::Shl, ..) => {}
            ExprKind::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), left, right)
                if frame.must_truncate && ty.is_integer() && !matches!(ty, Type::Int(int) if !int.signed) =>
            {
                let zero = Expr::exact(0);
                let mirrored = zero.with(BinaryOp::Sub, &zero.with(BinaryOp::Sub, left).with(*op, right));
                return left.with(BinaryOp::Ge, &zero).choose(&left.with(*op, right), &mirrored);
            }
            ExprKind::Binary(..) | ExprKind::Negate(_) if ty.is_integer() => formula.ty = Type::Exact,
            ExprKind::Field { of, variant, field }
                if let ExprKind::Construct(built, fields) = &of.kind
                    && built == variant =>
            {
                return fields[*field as usize].clone();
            }
            // A quantifier is matched by the elements of the whole sequence.
            ExprKind::Prim(prim @ (Prim::Index | Prim::Element | Prim::Len), operands)
                if let ExprKind::Prim(Prim::Window, window) = &operands[0].kind =>
            {
                return match prim {
                    Prim::Len => window[2].with(BinaryOp::Sub, &window[1]),
                    _ => window[0].prim(Prim::Element, &[&window[1].with(BinaryOp::Add, &operands[1])], ty.clone()),
                };
            }
            ExprKind::Call(call) => {
                frame.callee.into_iter().for_each(|outer| call.substitute(&outer.type_args, &outer.evidence));
                let callee = self.program.function(call.callee);
                let defining = callee.ensures.iter().find_map(|clause| match &clause.expr.kind {
                    ExprKind::Binary(BinaryOp::Eq, left, right) if left.as_local() == Some(callee.result) => {
                        Some(right)
                    }
                    _ => None,
                });
                if let Some(value) =
                    defining.filter(|value| callee.kind == FunctionKind::Code && !value.mentions(callee.result))
                {
                    return self.promised(value, call, None);
                }
            }
            _ => {}
        }
        formula
    }
}

/// A cast that widens, or one that the chain itself makes of an index.
fn keeps_value(cast: &Expr, operand: &Expr, to: crate::ir::IntType) -> bool {
    let wraps = matches!(&operand.kind, ExprKind::Binary(_, left, right) if left.ty == right.ty);
    matches!(operand.ty, Type::Int(from) if to.includes(from)) || !cast.written && !wraps && is_index(operand)
}

fn is_index(operand: &Expr) -> bool {
    !operand.written && matches!(operand.kind, ExprKind::Local(_) | ExprKind::Binary(BinaryOp::Add, ..))
}
