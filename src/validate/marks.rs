//! `Secret` and `Tainted`. Code may take a mark off only to compute a value on which it puts the mark again. Until then
//! the value carries the mark as a taint, and can decide nothing that anyone could observe.

use rustc_hash::FxHashMap;

use super::contents::{enclosing_types, find_data};
use super::markers::Wanted;
use super::needs::Subject;
use super::{Checked, refuse};
use crate::diagnostic::Code;
use crate::ir::{
    Arg, BinaryOp, Body, Call, Expr, ExprKind, Function, Intrinsic, Local, Marker, Marks, PRELUDE, Place, Prim, Site,
    Type,
};
use crate::threads::with_stack;

const THROUGH_A_DOOR: &str = "pass it through a door first";

pub fn check(subject: &Subject, wanted: &mut Wanted) -> Checked {
    let function = subject.function;
    if matches!(function.body, Body::Boundary { .. }) && !function.name.is_built_in() {
        (0..function.type_params.len() as u16)
            .for_each(|param| wanted.add(param, Marker::Inspect, Function::NAME_SITE));
    }
    let Some(body) = function.body.expr() else { return Ok(()) };
    let mut flow = Flow { subject, wanted, locals: FxHashMap::default(), decision: None };
    let result = flow.taint(body)?;
    flow.require_within(result, Marks::default(), body.site)
}

struct Flow<'a> {
    subject: &'a Subject<'a>,
    wanted: &'a mut Wanted,
    /// The taint of each variable that has one.
    locals: FxHashMap<Local, Marks>,
    /// What decided that the node at hand runs, if a marked value did.
    decision: Option<(Marks, &'a Expr)>,
}

impl<'a> Flow<'a> {
    fn taint(&mut self, node: &'a Expr) -> Checked<Marks> {
        with_stack(|| match &node.kind {
            ExprKind::Local(local) => Ok(self.locals.get(local).copied().unwrap_or_default()),
            ExprKind::Field { of, .. } => Ok(self.taint(of)? | Marks::on(&of.ty)),
            ExprKind::Construct(..) if node.makes_ghost() => Ok(Marks::default()),
            ExprKind::Construct(..) => Ok(self.operands(node)? - Marks::on(&node.ty)),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                self.decided(node, left, &[right])
            }
            ExprKind::If(condition, then, otherwise) => self.decided(node, condition, &[then, otherwise]),
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, compared, _) => {
                Ok(self.operands(node)? | self.compared(&compared.ty, node.site))
            }
            ExprKind::Prim(Prim::Contains | Prim::Permutation | Prim::Size, operands) => {
                Ok(self.operands(node)? | self.compared(&operands[0].ty, node.site))
            }
            ExprKind::Prim(Prim::HasKey | Prim::Lookup | Prim::InsertKey | Prim::RemoveKey, operands) => {
                self.require_plain_key(&operands[1])?;
                self.operands(node)
            }
            ExprKind::Block(statements) => statements.iter().try_fold(Marks::default(), |_, next| self.taint(next)),
            ExprKind::Let(local, value) => {
                let taint = self.taint(value)? | self.deciding();
                self.locals.extend((!taint.is_empty()).then_some((*local, taint)));
                Ok(Marks::default())
            }
            ExprKind::Assign(place, _) => self.store(node, place),
            ExprKind::Mutate(place, prim, operands) => {
                if matches!(prim, Prim::InsertKey | Prim::RemoveKey) {
                    self.require_plain_key(&operands[0])?;
                }
                self.store(node, place)
            }
            ExprKind::Call(call) => self.call(node, call),
            // A loop that never turns, such as a trace's probe, shows nothing of the tests around it.
            ExprKind::Loop(looped)
                if matches!(looped.condition.kind, ExprKind::Bool(false))
                    && matches!(&looped.body.kind, ExprKind::Block(statements) if statements.is_empty()) =>
            {
                Ok(Marks::default())
            }
            ExprKind::Loop(looped) => {
                let condition = self.observable(&looped.condition)?;
                self.taint(&looped.body).map(|_| condition)
            }
            ExprKind::Return(value) | ExprKind::Start(value) => self.observable(value),
            ExprKind::Break | ExprKind::Continue | ExprKind::Transition(..) | ExprKind::Hole { .. } => {
                self.require_undecided().map(|()| Marks::default())
            }
            ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) | ExprKind::Reveal(_) => {
                Ok(Marks::default())
            }
            ExprKind::Quantify { .. } | ExprKind::Count { .. } => Ok(self.read_by_a_contract(node)),
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Old(_)
            | ExprKind::Arbitrary
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Prim(..)
            | ExprKind::Is(..)
            | ExprKind::Conform(_) => self.operands(node),
        })
    }

    fn operands(&mut self, node: &'a Expr) -> Checked<Marks> {
        let mut all = Ok(Marks::default());
        node.each_child(&mut |child| {
            if let Ok(so_far) = all {
                all = self.taint(child).map(|taint| so_far | taint);
            }
        });
        all
    }

    fn deciding(&self) -> Marks {
        self.decision.map(|(marks, _)| marks).unwrap_or_default()
    }

    /// The taint of a choice among `branches`.
    fn decided(&mut self, node: &'a Expr, condition: &'a Expr, branches: &[&'a Expr]) -> Checked<Marks> {
        let (taint, outer) = (self.taint(condition)?, self.decision);
        if !taint.is_empty() {
            self.decision = Some((taint | self.deciding(), node));
        }
        let all = branches.iter().try_fold(taint, |all, branch| self.taint(branch).map(|taint| all | taint));
        self.decision = outer;
        all
    }

    fn require_undecided(&self) -> Checked {
        let Some((_, node)) = self.decision else { return Ok(()) };
        let what = match &node.kind {
            ExprKind::Binary(op, ..) => format!("the right side of `{}`", op.symbol()),
            _ => "this".into(),
        };
        let message = format!("a marked value cannot decide whether {what} runs");
        refuse(Code::Type, self.subject.function, node.site, message, "compute the right side first, with `let`")
    }

    /// A value that leaves this expression for all to see.
    fn observable(&mut self, value: &'a Expr) -> Checked<Marks> {
        self.require_undecided()?;
        let taint = self.taint(value)?;
        self.require_within(taint, Marks::default(), value.site).map(|()| taint)
    }

    fn require_within(&self, taint: Marks, allowed: Marks, site: Site) -> Checked {
        let Some(mark) = (taint - allowed).names().next() else { return Ok(()) };
        let message = format!("a `{mark}` value cannot go into an unmarked variable, argument or result");
        refuse(Code::Type, self.subject.function, site, message, THROUGH_A_DOOR)
    }

    /// The marks of the values that a place lies in.
    fn marks_around(&self, place: &Place) -> Marks {
        let around = enclosing_types(self.subject.items, self.subject.function, place);
        around.iter().fold(self.locals.get(&place.root).copied().unwrap_or_default(), |all, ty| all | Marks::on(ty))
    }

    fn store(&mut self, node: &'a Expr, place: &Place) -> Checked<Marks> {
        let (taint, around) = (self.operands(node)?, self.marks_around(place));
        if !(self.deciding() - around).is_empty() {
            self.require_undecided()?;
        }
        self.require_within(taint, around, node.site).map(|()| Marks::default())
    }

    fn call(&mut self, node: &'a Expr, call: &Call) -> Checked<Marks> {
        let Subject { items, function, .. } = self.subject;
        let (callee, taint) = (items.function(call.callee), self.operands(node)?);
        // Only of the prelude's code is it known that nothing outside can see what it does with a value.
        let is_silent = callee.name.module == PRELUDE && callee.is_pure() && Intrinsic::of(callee.name).is_none();
        if callee.is_spec() && !call.args.iter().all(|arg| matches!(arg, Arg::Value(value) if value.ty.is_integer())) {
            return Ok(taint | self.read_by_a_contract(node));
        } else if callee.is_spec() {
            return Ok(taint);
        } else if !is_silent {
            self.require_undecided()?;
        }
        if !is_silent || matches!(callee.body, Body::Boundary { .. }) {
            self.require_within(taint, Marks::default(), node.site)?;
        }
        for arg in &call.args {
            let (site, mark, message) = match arg {
                Arg::Place(place) => {
                    (node.site, self.marks_around(place).names().next(), "cannot be lent unmarked, in whole or in part")
                }
                Arg::Value(value) if callee.operation().is_some() => (
                    value.site,
                    find_data(*items, &value.ty, |data| data.name.is_mark()),
                    "cannot be given to an effect",
                ),
                Arg::Value(_) => continue,
            };
            if let Some(mark) = mark {
                return refuse(Code::Type, function, site, format!("a `{mark}` value {message}"), THROUGH_A_DOOR);
            }
        }
        Ok(taint)
    }

    /// A contract sees through marks, so where the prompt runs one, its value has those of each variable in it.
    fn read_by_a_contract(&mut self, node: &Expr) -> Marks {
        let function = self.subject.function;
        let variables = node.descendants().filter_map(Expr::as_local).filter(|local| !function.local(*local).ghost);
        variables.fold(Marks::default(), |all, local| {
            all | self.locals.get(&local).copied().unwrap_or_default()
                | self.compared(&function.local(local).ty, node.site)
        })
    }

    /// The outcome of comparing two values has every mark inside them.
    fn compared(&mut self, ty: &Type, site: Site) -> Marks {
        let is_marked = self.wanted.of_type(self.subject, ty, Marker::Inspect, site).is_some();
        let holds = |mark| is_marked && find_data(self.subject.items, ty, |data| data.name == mark).is_some();
        Marks::ALL.names().filter(|mark| holds(*mark)).fold(Marks::default(), |all, mark| all | Marks::named(mark))
    }

    /// A map's keys are compared with each other, and its length tells the outcome.
    fn require_plain_key(&mut self, key: &Expr) -> Checked {
        let Some(mark) = self.compared(&key.ty, key.site).names().next() else { return Ok(()) };
        let message = format!("a `{mark}` value cannot be in a key");
        refuse(Code::Type, self.subject.function, key.site, message, THROUGH_A_DOOR)
    }
}
