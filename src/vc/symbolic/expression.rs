//! The meaning of each kind of node, and control flow.

use super::state::{Entry, State};
use super::{Executor, Flow};
use crate::ir::{BinaryOp, Expr, ExprKind, FunctionKind, GoalKind, Obligation, Quantifier, Site, Type};
use crate::threads::with_stack;
use crate::vc::Reason;
use crate::vc::term::Term;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// Calls of spec functions unfold in place, so the limit on nesting does not bound the depth.
    pub(super) fn value(&mut self, expr: &Expr) -> Flow {
        with_stack(|| self.value_by_kind(expr))
    }

    fn value_by_kind(&mut self, expr: &Expr) -> Flow {
        let site = expr.site;
        Some(match &expr.kind {
            ExprKind::Bool(value) => self.theory.terms.bool(*value),
            ExprKind::Int(value) => self.theory.terms.int(value.clone()),
            ExprKind::Text(bytes) => {
                let bytes: Vec<Term> = bytes.iter().map(|byte| self.theory.terms.int(*byte)).collect();
                let sort = self.theory.sort(&Type::Str);
                self.theory.literal(sort, &bytes)
            }
            ExprKind::Local(local) => self.state.get(*local),
            ExprKind::Old(param) => self.frame.entry[param.index()],
            ExprKind::Not(operand) => {
                let operand = self.value(operand)?;
                self.theory.terms.not(operand)
            }
            ExprKind::Negate(operand) if operand.ty == Type::Float => {
                let operand = self.value(operand)?;
                self.theory.negate_float(operand)
            }
            ExprKind::Negate(operand) => {
                let operand = self.value(operand)?;
                let negated = self.theory.terms.scale(operand, -1);
                self.fitting(expr, negated)
            }
            ExprKind::Cast(operand, to) => {
                let value = self.value(operand)?;
                let widens = (!self.in_spec || self.in_verus_spec())
                    && matches!(operand.ty, Type::Int(from) if to.includes(from));
                if widens { value } else { self.wrapped(value, *to) }
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                self.short_circuit(*op, left, right)?
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(expr, *op, left, right)
            }
            ExprKind::Prim(prim, operands) => {
                let operands = self.values(operands)?;
                self.prim(*prim, &operands, &self.instantiate(&expr.ty), site)
            }
            ExprKind::Construct(_, content) if expr.makes_ghost() && !self.in_spec => {
                self.make_ghost(expr, &content[0])?
            }
            ExprKind::Construct(variant, fields) => {
                let (fields, ty) = (self.values(fields)?, self.instantiate(&expr.ty));
                self.construct(&ty, *variant, &fields, site)
            }
            ExprKind::Is(of, variant) => {
                let of = self.value(of)?;
                self.theory.terms.is(of, *variant)
            }
            ExprKind::Field { of, variant, field } => {
                let of = self.value(of)?;
                let part = self.theory.terms.field(of, *variant, *field);
                self.held(part, &self.instantiate(&expr.ty))
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.tested(condition)?;
                self.branch(condition, |executor| executor.value(then), |executor| executor.value(otherwise))?
            }
            ExprKind::Block(statements) => match self.values(statements)?.last() {
                Some(last) => *last,
                None => self.theory.unit(),
            },
            ExprKind::Let(local, value) => {
                let value = self.value(value)?;
                self.state.set(*local, value);
                self.theory.unit()
            }
            ExprKind::Assign(place, value) => self.assign(place, value, site)?,
            ExprKind::Mutate(place, prim, operands) => self.mutate(place, *prim, operands, site)?,
            ExprKind::Call(call) => self.call(call, site)?,
            ExprKind::Transition(place, step) => self.transition(expr, place, step),
            ExprKind::Start(body) => self.start(expr, body)?,
            ExprKind::Loop(looped) => {
                self.run_loop(looped, site)?;
                if expr.ty.is_unit() { self.theory.unit() } else { self.theory.fresh(&self.instantiate(&expr.ty)) }
            }
            ExprKind::Break | ExprKind::Continue => {
                let exits = self.frame.loops.last_mut().expect("a jump is inside a loop");
                let ways = if matches!(expr.kind, ExprKind::Break) { &mut exits.breaks } else { &mut exits.continues };
                ways.push(self.state.clone());
                return None;
            }
            ExprKind::Return(result) => {
                let result = self.value(result)?;
                self.frame.returns.push((self.state.clone(), result));
                return None;
            }
            ExprKind::Assert { clauses, by } => self.assert(clauses, by.as_deref()),
            ExprKind::Assume(fact) => {
                let fact = self.spec_value(fact)?;
                self.leave_open(GoalKind::Assumption, site);
                self.learn(fact, Reason::Clause(site));
                self.theory.unit()
            }
            ExprKind::Ghost(statement) => self.ghost(statement)?,
            ExprKind::Reveal(hint) => self.hint(*hint, site),
            ExprKind::Quantify { quantifier, variable, domain, body } => match quantifier {
                Quantifier::Forall | Quantifier::Exists => self.quantify(*quantifier, *variable, domain, body)?,
                Quantifier::Choose => self.choose(*variable, self.breadth_of(domain), body),
                Quantifier::Closure => self.closure(expr, *variable, body),
            },
            ExprKind::Count { sequence, element, predicate } => self.count(sequence, *element, predicate)?,
            ExprKind::Conform(operand) if self.in_verus_spec() && expr.ty == Type::Natural => {
                let value = self.value(operand)?;
                self.theory.clipped(value)
            }
            ExprKind::Conform(operand) => {
                let value = self.value(operand)?;
                let valid = match expr.ty {
                    Type::Array(_, length) if !self.in_spec && operand.ty == expr.ty.without_length() => {
                        self.theory.has_length(value, length)
                    }
                    _ => self.theory.valid(value, &self.instantiate(&expr.ty)),
                };
                self.check(GoalKind::Conforms, site, valid);
                value
            }
            ExprKind::Arbitrary => self.arbitrary(&self.instantiate(&expr.ty)),
            ExprKind::Hole { changes, .. } => {
                self.leave_open(GoalKind::Hole, site);
                changes.iter().for_each(|place| self.forget_variable(place.root));
                self.arbitrary(&self.instantiate(&expr.ty))
            }
        })
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Option<Vec<Term>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn leave_open(&mut self, kind: GoalKind, site: Site) {
        let unprovable = self.theory.terms.bool(false);
        self.demand(Obligation { kind, site }, unprovable);
    }

    /// Notes the range of an integer that code has taken out of a valid value, which saves instantiating for it.
    pub(super) fn held(&mut self, value: Term, ty: &Type) -> Term {
        if !self.in_spec && ty.is_integer() {
            self.assume_valid(value, ty);
        }
        value
    }

    pub(super) fn construct(&mut self, ty: &Type, variant: u32, fields: &[Term], site: Site) -> Term {
        let sort = self.theory.sort(ty);
        let built = self.theory.terms.construct(sort, variant, fields);
        if !self.in_spec {
            for (invariant, holds) in self.theory.view.invariants(ty).iter().zip(self.theory.invariants(built, ty)) {
                self.check(GoalKind::TypeInvariant { invariant: *invariant }, site, holds);
            }
        }
        built
    }

    /// The value of a condition that the run will fork on.
    pub(super) fn tested(&mut self, test: &Expr) -> Flow {
        let holds = self.value(test)?;
        if !self.in_spec || self.in_proof || self.frame.function.kind == FunctionKind::Lemma {
            let fails = self.theory.terms.not(holds);
            self.theory.terms.because(fails, Reason::Test(test.site, false));
            self.theory.terms.because(holds, Reason::Test(test.site, true));
        }
        Some(holds)
    }

    fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Flow {
        let left = self.tested(left)?;
        let goes_on = if op == BinaryOp::Or { self.theory.terms.not(left) } else { left };
        let decided = self.theory.terms.bool(op != BinaryOp::And);
        self.branch(goes_on, |executor| executor.value(right), |_| Some(decided))
    }

    pub(super) fn branch(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (taken, skipped) = self.fork(condition);
        let mut ways = Vec::new();
        ways.extend(taken.and_then(|state| self.follow(state, then)));
        ways.extend(skipped.and_then(|state| self.follow(state, otherwise)));
        self.join(ways)
    }

    /// The states in which a condition is true and false, where it can be.
    pub(super) fn fork(&mut self, condition: Term) -> (Option<State>, Option<State>) {
        let opposite = self.theory.terms.not(condition);
        let under = |condition: Term| {
            let known = self.theory.terms.as_bool(condition);
            (known != Some(false)).then(|| {
                let mut state = self.state.clone();
                state.trail.extend(known.is_none().then_some(Entry::Branch(condition)));
                state
            })
        };
        (under(condition), under(opposite))
    }

    fn follow(&mut self, state: State, run: impl FnOnce(&mut Self) -> Flow) -> Option<(State, Term)> {
        self.state = state;
        let value = run(self)?;
        Some((self.state.clone(), value))
    }

    pub(super) fn join(&mut self, ways: Vec<(State, Term)>) -> Flow {
        let (state, value) = State::join(ways, &mut self.theory.terms)?;
        self.state = state;
        Some(value)
    }
}
