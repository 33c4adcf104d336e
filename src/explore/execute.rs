//! Runs code along one path, with expressions over the unknowns for values. It makes the interpreter's checks, but
//! for loop invariants and measures, and stops at a form that it does not know.

use dashu_int::IBig;

use super::paths::{Ending, Path, PathEnd};
use super::unknowns::Scope;
use crate::formula::{fingerprint, node, truth, unit};
use crate::ir::BinaryOp::{And, Eq, Le, Ne, Or};
use crate::ir::{
    self, Arg, BinaryOp, Expr, ExprKind, Function, FunctionKind, GoalKind, IntType, Loop, Prim, Site, Type,
};

/// The most nodes in one value.
const MAX_SIZE: usize = 5000;

/// Why an expression gives no value.
pub enum Exit {
    Break,
    Continue,
    Return(Box<Expr>),
    Stop(Box<PathEnd>),
}

pub type Flow<T = Expr> = Result<T, Exit>;

impl<'a> Path<'a, '_> {
    /// Runs the body of the function in scope, or stands in for it, and checks or assumes its `ens`.
    pub(super) fn finish_call(&mut self) -> Flow {
        let function = self.scope.function;
        let result = match function.code() {
            Some(body) if function.is_spec() => self.read(body)?,
            Some(body) => match self.value(body) {
                Err(Exit::Return(result)) => *result,
                other => other?,
            },
            None => self.unknown_outputs(),
        };
        self.scope.locals[function.params.len()..].fill(None);
        for param in function.params.iter().filter(|param| !param.passing.is_mutable()) {
            self.scope.locals[param.local.index()] = Some(self.scope.entry[param.local.index()].clone());
        }
        self.scope.locals[function.result.index()] = Some(result.clone());
        for clause in &function.ensures {
            let promised = self.read(&clause.expr)?;
            match function.code() {
                Some(_) => self.require(&promised, GoalKind::Postcondition, clause.site)?,
                None => self.unknowns.assume(promised),
            }
        }
        Ok(result)
    }

    /// Of a boundary or a slag function, only the contract is known.
    fn unknown_outputs(&mut self) -> Expr {
        let function = self.scope.function;
        for param in function.params.iter().filter(|param| param.passing.is_mutable()) {
            let (local, before) = (function.local(param.local), self.scope.entry[param.local.index()].clone());
            let after = self.invent(&local.name.unwrap_or_default(), &self.instance(&local.ty));
            if param.passing == ir::Passing::MutSlice {
                self.unknowns.assume(after.length().with(Eq, &self.unknowns.length(&before)));
            }
            self.scope.locals[param.local.index()] = Some(after);
        }
        let ty = self.instance(function.result_type());
        if ty.is_unit() { unit() } else { self.invent(&function.name.item, &ty) }
    }

    fn instance(&self, ty: &Type) -> Type {
        ty.substitute(&self.scope.type_args)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Flow {
        let value = self.unchecked_value(expr)?;
        if value.descendants().nth(MAX_SIZE).is_some() {
            return Err(self.stop(Ending::Stuck("a value grew too large to write down"), expr.site));
        }
        Ok(value)
    }

    fn unchecked_value(&mut self, expr: &Expr) -> Flow {
        let (site, ty) = (expr.site, self.instance(&expr.ty));
        Ok(match &expr.kind {
            ExprKind::Int(value) => Expr::exact(value.clone()),
            ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::Local(_) | ExprKind::Old(_) => self.read(expr)?,
            ExprKind::Not(operand) => {
                let operand = self.value(operand)?;
                self.unknowns.not(&operand)
            }
            ExprKind::Negate(operand) if ty.is_integer() => {
                let negated = Expr::exact(0).with(BinaryOp::Sub, &self.value(operand)?);
                self.fitting(self.unknowns.fold(negated), &ty, GoalKind::Overflow, site)?
            }
            ExprKind::Cast(operand, to) => match (self.value(operand)?, &operand.ty) {
                (value, Type::Int(from)) if to.includes(*from) => value,
                (value, _) => self.wrapped(value, *to),
            },
            ExprKind::Binary(op @ (And | Or | BinaryOp::Implies), left, right) => {
                let holds = self.condition(left)?;
                if holds == (*op == Or) { truth(*op != And) } else { self.value(right)? }
            }
            ExprKind::Binary(op, left, right) if ty.is_integer() || ty == Type::Bool => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, &left, &right, &ty, site)?
            }
            ExprKind::Prim(prim, operands) => {
                let operands = self.values(operands)?;
                self.prim(*prim, operands, ty, site)?
            }
            ExprKind::Construct(variant, fields) => {
                let fields = self.values(fields)?;
                self.construct(ty, *variant, fields, site)?
            }
            ExprKind::Is(of, variant) => {
                let of = self.value(of)?;
                self.unknowns.fold(node(ExprKind::Is(of.into(), *variant), ty))
            }
            ExprKind::Field { of, variant, field } => {
                let of = self.value(of)?;
                self.fields(&of, *variant).swap_remove(*field as usize)
            }
            ExprKind::If(condition, then, otherwise) => {
                let taken = if self.condition(condition)? { then } else { otherwise };
                self.value(taken)?
            }
            ExprKind::Block(statements) => self.block(statements)?,
            ExprKind::Let(local, value) => {
                self.scope.locals[local.index()] = Some(self.value(value)?);
                unit()
            }
            ExprKind::Assign(place, value) => {
                let (value, turns) = (self.value(value)?, self.turns(place)?);
                let reached = self.walk(place.root, turns)?;
                self.store(reached, value, site)?
            }
            ExprKind::Mutate(place, prim, operands) => {
                let (mut operands, turns) = (self.values(operands)?, self.turns(place)?);
                let reached = self.walk(place.root, turns)?;
                operands.insert(0, reached.value.clone());
                let changed = self.prim(*prim, operands, reached.value.ty.clone(), site)?;
                self.store(reached, changed, site)?
            }
            ExprKind::Call(call) => self.call(call, site)?,
            ExprKind::Transition(place, step) => self.transition(place.root, step, ty, site)?,
            ExprKind::Loop(looped) => self.run_loop(looped, site)?,
            ExprKind::Break => return Err(Exit::Break),
            ExprKind::Continue => return Err(Exit::Continue),
            ExprKind::Return(result) => return Err(Exit::Return(self.value(result)?.into())),
            ExprKind::Assert { clauses, .. } => {
                for clause in clauses {
                    let claim = self.read(&clause.expr)?;
                    self.require(&claim, GoalKind::Assertion, clause.site)?;
                }
                unit()
            }
            ExprKind::Assume(fact) => {
                let fact = self.read(fact)?;
                self.unknowns.assume(fact);
                unit()
            }
            // It matters only for the ghost variables that it binds, and a use of one that is missing stops the path.
            ExprKind::Ghost(statement) => {
                self.unknowns.read(statement, &mut self.scope);
                unit()
            }
            ExprKind::Reveal(_) => unit(),
            ExprKind::Quantify { .. } | ExprKind::Count { .. } => self.read(expr)?,
            ExprKind::Conform(operand) if ty.is_integer() || ty == Type::Bool => {
                let value = self.value(operand)?;
                self.fitting(value, &ty, GoalKind::Conforms, site)?
            }
            ExprKind::Hole { .. } => return Err(self.stop(Ending::Stuck("it reached a hole"), site)),
            _ => return Err(self.unreadable(site)),
        })
    }

    fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Expr>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn condition(&mut self, condition: &Expr) -> Flow<bool> {
        let value = self.value(condition)?;
        self.branch(&value, condition.site)
    }

    fn block(&mut self, statements: &[Expr]) -> Flow {
        let last = statements.iter().try_fold(unit(), |_, statement| {
            self.step(statement.site)?;
            self.value(statement)
        });
        // A path that has stopped may have left a callee in scope.
        for statement in statements.iter().filter(|_| !matches!(last, Err(Exit::Stop(_)))) {
            if let ExprKind::Let(local, _) = statement.kind {
                self.scope.locals[local.index()] = None;
            }
        }
        last
    }

    fn run_loop(&mut self, looped: &Loop, site: Site) -> Flow {
        while self.condition(&looped.condition)? {
            self.step(site)?;
            match self.value(&looped.body) {
                Ok(_) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(exit) => return Err(exit),
            }
            if let ir::Ending::Counter(counter) = &looped.ending {
                let index = &mut self.scope.locals[counter.index.index()];
                *index = index.take().map(|index| self.unknowns.fold(index.plus(1)));
            }
        }
        Ok(unit())
    }

    /// On one path an effect's state is always known.
    fn transition(&mut self, holder: ir::Local, step: &ir::Move, ty: Type, site: Site) -> Flow {
        let Some(Expr { kind: ExprKind::Construct(now, _), .. }) = self.scope.locals[holder.index()] else {
            return Err(self.unreadable(site));
        };
        let next = match step {
            ir::Move::Resume(promised) => promised.or(self.effect_states.get(&ty).copied()),
            _ => step.steps().into_iter().find(|(from, _)| *from == now).map(|(_, to)| to),
        };
        let broken = ir::Obligation { kind: GoalKind::EffectState, site };
        let next = next.ok_or_else(|| self.stop(Ending::Fault(broken), site))?;
        self.effect_states.insert(ty.clone(), next);
        Ok(self.scope.locals[holder.index()].insert(node(ExprKind::Construct(next, Vec::new()), ty)).clone())
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, ty: &Type, site: Site) -> Flow {
        let machine = if let Type::Int(int) = ty { Some(*int) } else { None };
        let is = |value: &Expr, op, constant: IBig| self.unknowns.combine(value, op, &Expr::exact(constant));
        match op {
            BinaryOp::Div | BinaryOp::Rem => {
                let fits = machine.filter(|int| int.signed);
                let fits =
                    fits.map(|int| self.unknowns.combine(&is(left, Ne, int.min()), Or, &is(right, Ne, IBig::NEG_ONE)));
                self.require(&is(right, Ne, IBig::ZERO), GoalKind::Division, site)?;
                self.require(&fits.unwrap_or(truth(true)), GoalKind::Overflow, site)?;
            }
            BinaryOp::Shl | BinaryOp::Shr => {
                let most = machine.map_or(BinaryOp::MAX_EXACT_SHIFT, |int| int.bits - 1);
                self.require_between(IBig::ZERO, right, most.into(), GoalKind::Shift, site)?;
            }
            _ => {}
        }
        let exact = self.unknowns.combine(left, op, right);
        match (op, machine) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, _) => self.fitting(exact, ty, GoalKind::Overflow, site),
            (BinaryOp::Shl, Some(int)) => Ok(self.wrapped(exact, int)),
            _ => Ok(exact),
        }
    }

    fn wrapped(&self, value: Expr, to: IntType) -> Expr {
        self.unknowns.fold(node(ExprKind::Cast(value.into(), to), Type::Int(to)))
    }

    fn fitting(&mut self, exact: Expr, ty: &Type, kind: GoalKind, site: Site) -> Flow {
        if let Type::Int(int) = ty {
            self.require_between(int.min(), &exact, int.max(), kind, site)?;
        }
        Ok(exact)
    }

    fn require_between(&mut self, least: IBig, value: &Expr, most: IBig, kind: GoalKind, site: Site) -> Flow<()> {
        self.require(&self.unknowns.combine(value, BinaryOp::Ge, &Expr::exact(least)), kind, site)?;
        self.require(&self.unknowns.combine(value, Le, &Expr::exact(most)), kind, site)
    }

    pub(super) fn prim(&mut self, prim: Prim, operands: Vec<Expr>, ty: Type, site: Site) -> Flow {
        for condition in self.unknowns.bounds(prim, &operands) {
            self.require(&condition, GoalKind::Bounds, site)?;
        }
        Ok(self.unknowns.fold(node(ExprKind::Prim(prim, operands), ty)))
    }

    pub(super) fn construct(&mut self, ty: Type, variant: u32, fields: Vec<Expr>, site: Site) -> Flow {
        let (program, built) = (self.unknowns.program, node(ExprKind::Construct(variant, fields), ty));
        for invariant in program.invariants(&built.ty) {
            let (check, type_args) =
                (program.function(*invariant), built.ty.arguments().into_iter().cloned().collect());
            let mut scope = Scope::new(check, type_args, vec![built.clone()]);
            let holds = check.code().and_then(|body| self.unknowns.read(body, &mut scope));
            let holds = self.unknowns.tidy(holds.ok_or_else(|| self.unreadable(site))?);
            self.require(&holds, GoalKind::TypeInvariant { invariant: *invariant }, site)?;
        }
        Ok(built)
    }

    /// An enum's fields have no spelling outside a pattern, so those of an unknown value become unknowns.
    pub(super) fn fields(&mut self, of: &Expr, variant: u32) -> Vec<Expr> {
        if let ExprKind::Construct(_, fields) = &of.kind {
            return fields.clone();
        }
        if !matches!(of.ty, Type::Data(name, _) if !self.unknowns.program.data(name).is_struct) {
            return crate::formula::fields(self.unknowns.program, of);
        }
        let types = self.unknowns.program.variants(&of.ty).swap_remove(variant as usize);
        let key = (fingerprint(of), variant);
        if !self.opened.contains_key(&key) {
            let fields: Vec<Expr> = types.iter().map(|ty| self.invent("field", ty)).collect();
            self.unknowns.assume(of.with(Eq, &node(ExprKind::Construct(variant, fields.clone()), of.ty.clone())));
            self.opened.insert(key, fields);
        }
        self.opened[&key].clone()
    }

    fn call(&mut self, call: &ir::Call, site: Site) -> Flow {
        let callee: &'a Function = self.unknowns.program.function(call.callee);
        let (mut args, mut places, mut lent) = (Vec::new(), Vec::new(), Vec::new());
        for (position, arg) in call.args.iter().enumerate() {
            match arg {
                Arg::Value(value) => args.push(self.value(value)?),
                Arg::Place(place) => {
                    places.push((position, place.root, self.turns(place)?));
                    args.push(unit());
                }
            }
        }
        for (position, root, turns) in places {
            let reached = self.walk(root, turns)?;
            args[position] = reached.value.clone();
            lent.push((position, reached));
        }
        self.step(site)?;
        let instance = call.instance(&self.scope.type_args, &self.scope.evidence);
        let mut scope = Scope::of(callee, instance.clone(), args.clone());
        for (clause, requirement) in (0..).zip(&callee.requires) {
            let holds = self.unknowns.read(&requirement.expr, &mut scope).ok_or_else(|| self.unreadable(site))?;
            self.require(&self.unknowns.tidy(holds), GoalKind::Precondition { callee: call.callee, clause }, site)?;
        }
        let program = self.unknowns.program;
        if let Some(resolved) = program.resolve(call.callee, &scope.type_args, &scope.evidence) {
            let target = program.function(resolved.name);
            scope = Scope::of(target, resolved, args[..target.params.len()].to_vec());
        }
        // The library's mathematical functions are proved, and read better as calls.
        let is_users_method = scope.function.kind == FunctionKind::Mathematical
            && scope.function.origin == ir::Origin::User
            && scope.function.code().is_some();
        if scope.function.kind != FunctionKind::Code && !is_users_method {
            let ir::Instance { name: callee_name, type_args, evidence } = instance;
            let ty = callee.result_type().substitute(&type_args);
            let call =
                ir::Call { callee: callee_name, type_args, evidence, args: args.into_iter().map(Arg::Value).collect() };
            return Ok(self.unknowns.fold(node(ExprKind::Call(call.into()), ty)));
        }
        let caller = std::mem::replace(&mut self.scope, scope);
        let result = self.finish_call()?;
        let mut left = std::mem::replace(&mut self.scope, caller).locals;
        for (position, reached) in lent {
            self.store(reached, left[position].take().unwrap_or_else(unit), site)?;
        }
        Ok(result)
    }
}
