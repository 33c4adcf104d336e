//! Running an expression backwards: changing the variables that it reads so that it has a wanted value.
//! This gets inputs past a `req` or an invariant, and finds results that an `ens` allows. It only guesses;
//! whatever it makes is then checked by an ordinary run.

use dashu_int::IBig;
use dashu_int::ops::Abs;

use super::random::Random;
use crate::eval::Value;
use crate::eval::collections::{position_below, range_within};
use crate::eval::machine::{Flow, Frame, Machine, Stop};
use crate::eval::quantify::is_comparison;
use crate::eval::valid::{field_type, in_range, type_arguments};
use crate::ir::{
    BinaryOp, Call, Clause, Domain, Expr, ExprKind, FloatOp, Function, Instance, Local, Prim, Quantifier, Type,
};

struct Steering<'s> {
    frame: Frame<'s>,
    /// The variables that may change.
    free: &'s [Local],
    /// What each `let` on the way down stands for.
    aliases: Vec<(Local, &'s Expr)>,
    /// A sequence may be made this long.
    longest: usize,
}

const ROUNDS: usize = 5;
const USUAL_LONGEST: usize = 24;
/// Where the contract names the length itself.
const DEMANDED_LONGEST: usize = 5000;
const PART_SIZE: usize = 2;

pub(super) struct Steerer<'m, 'a, 'r> {
    pub machine: &'m mut Machine<'a>,
    pub random: &'m mut Random<'r>,
}

impl Steerer<'_, '_, '_> {
    fn nested<T>(&mut self, work: impl FnOnce(&mut Steerer) -> Flow<T>) -> Flow<T> {
        self.machine.nested(|machine| work(&mut Steerer { machine, random: self.random }))
    }

    /// Tries to make the `free` variables valid and the clauses true.
    pub(super) fn satisfy(&mut self, clauses: &[Clause], free: &[Local], frame: &Frame) -> Flow<()> {
        let mut steering = Steering { frame: frame.in_spec_mode(), free, aliases: Vec::new(), longest: USUAL_LONGEST };
        for _ in 0..ROUNDS {
            let before = self.machine.stack[frame.base..frame.first_values().start].to_vec();
            for &local in free {
                let mut value = self.machine.stack[frame.slot(local)].clone();
                self.make_valid(&mut value, &frame.function.local(local).ty.substitute(frame.types))?;
                self.machine.stack[frame.slot(local)] = value;
            }
            for clause in clauses {
                self.steer(&clause.expr, Value::Bool(true), &mut steering)?;
            }
            if free.iter().all(|local| before[local.index()] == self.machine.stack[frame.slot(*local)]) {
                break;
            }
        }
        Ok(())
    }

    fn make_valid(&mut self, value: &mut Value, ty: &Type) -> Flow<()> {
        match (&mut *value, ty) {
            (Value::Seq(elements), Type::Seq(element) | Type::Array(element, _)) if !element.is_integer() => elements
                .elements_mut()
                .iter_mut()
                .try_for_each(|part| self.nested(|inner| inner.make_valid(part, element))),
            (Value::Map(entries), Type::Map(key_type, value_type)) => {
                let mut entries: Vec<(Value, Value)> = (**entries).clone().into_iter().collect();
                for (key, value) in &mut entries {
                    self.nested(|inner| inner.make_valid(key, key_type))?;
                    self.nested(|inner| inner.make_valid(value, value_type))?;
                }
                *value = Value::map(entries);
                Ok(())
            }
            (&mut Value::Data(variant, _), _) => {
                for (position, field) in value.parts_mut().iter_mut().enumerate() {
                    if let Some(ty) = field_type(self.machine.program, ty, variant, position) {
                        self.nested(|inner| inner.make_valid(field, &ty))?;
                    }
                }
                for &invariant in self.machine.program.invariants(ty) {
                    let (function, arguments) = (self.machine.program.function(invariant), std::slice::from_mut(value));
                    self.steer_body(
                        function,
                        arguments,
                        &[Local(0)],
                        &Instance::new(function.name, type_arguments(ty)),
                        Value::Bool(true),
                    )?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Whether `expr` now has, or probably has, the value `target`.
    fn steer<'s>(&mut self, expr: &'s Expr, target: Value, steering: &mut Steering<'s>) -> Flow<bool> {
        if target.as_int().is_some_and(|target| !in_range(target, &expr.ty.substitute(steering.frame.types))) {
            return Ok(false);
        }
        let steered = self.nested(|inner| match inner.machine.eval(expr, &steering.frame)? {
            now if now == target => Ok(true),
            now => inner.steer_from(expr, now, target, steering),
        });
        match steered {
            Err(stop) if stop != Stop::Halt => Ok(false),
            steered => steered,
        }
    }

    fn steer_from<'s>(&mut self, expr: &'s Expr, now: Value, target: Value, s: &mut Steering<'s>) -> Flow<bool> {
        let frame = &{ s.frame };
        let wanted = target == Value::Bool(true);
        match &expr.kind {
            ExprKind::Local(local) => {
                let alias = s.aliases.iter().rfind(|(alias, _)| alias == local).map(|(_, definition)| *definition);
                let may_change = match alias {
                    Some(definition) => self.steer(definition, target.clone(), s)?,
                    None => s.free.contains(local),
                };
                if may_change {
                    self.machine.stack[frame.slot(*local)] = target;
                }
                Ok(may_change)
            }
            ExprKind::Not(operand) => self.steer(operand, Value::Bool(!wanted), s),
            ExprKind::Negate(operand) if let Value::Int(target) = &target => {
                self.steer(operand, Value::Int(-target), s)
            }
            ExprKind::Cast(operand, _) | ExprKind::Conform(operand) => self.steer(operand, target, s),
            ExprKind::Binary(op, left, right) => match (op, target) {
                (_, Value::Int(target)) => self.steer_arithmetic(*op, [left, right], &target, s),
                (_, Value::Float(_)) => Ok(false),
                (op, _) if is_comparison(*op) => self.steer_comparison(*op, [left, right], wanted, s),
                (op, _) => self.steer_logic(*op, [left, right], wanted, s),
            },
            ExprKind::Prim(Prim::Float(op), operands) => match (op, &operands[..]) {
                (FloatOp::Equal, [left, right]) => self.steer_comparison(BinaryOp::Eq, [left, right], wanted, s),
                (FloatOp::Abs, [operand]) => self.steer(operand, target, s),
                _ => Ok(false),
            },
            ExprKind::Prim(prim, operands) => self.steer_prim(*prim, operands, target, s),
            ExprKind::Construct(..) | ExprKind::Is(..) | ExprKind::Field { .. } => {
                self.steer_data(expr, now, target, s)
            }
            ExprKind::If(condition, then, otherwise) => {
                let taken = self.machine.test(condition, frame)?;
                let (this, other) = if taken { (then, otherwise) } else { (otherwise, then) };
                Ok(self.steer(this, target.clone(), s)?
                    || self.steer(condition, Value::Bool(!taken), s)? && self.steer(other, target, s)?)
            }
            ExprKind::Block(statements) if let Some(last) = statements.last() => {
                let outer = s.aliases.len();
                s.aliases.extend(statements.iter().filter_map(|statement| match &statement.kind {
                    ExprKind::Let(local, definition) => Some((*local, &**definition)),
                    _ => None,
                }));
                let steered = self.steer(last, target, s);
                s.aliases.truncate(outer);
                steered
            }
            ExprKind::Call(call) => self.steer_call(call, target, s),
            ExprKind::Quantify { quantifier, variable, domain, body } if quantifier.gives_a_truth() => {
                let is_for_all = (*quantifier == Quantifier::Forall) == wanted;
                self.steer_quantifier(is_for_all, *variable, domain, body, target, s)
            }
            _ => Ok(false),
        }
    }

    fn either_order<'s>(&mut self, [left, right]: [&'s Expr; 2]) -> [(&'s Expr, &'s Expr, bool); 2] {
        let mut order = [(left, right, true), (right, left, false)];
        order.rotate_left(self.random.below(2));
        order
    }

    fn steer_logic<'s>(
        &mut self,
        op: BinaryOp,
        sides: [&'s Expr; 2],
        wanted: bool,
        s: &mut Steering<'s>,
    ) -> Flow<bool> {
        let target = |is_left| Value::Bool(wanted != (is_left && op == BinaryOp::Implies));
        if (op == BinaryOp::And) == wanted {
            return Ok(self.steer(sides[0], target(true), s)? && self.steer(sides[1], target(false), s)?);
        }
        for (side, _, is_left) in self.either_order(sides) {
            if self.steer(side, target(is_left), s)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn steer_comparison<'s>(
        &mut self,
        op: BinaryOp,
        sides: [&'s Expr; 2],
        wanted: bool,
        s: &mut Steering<'s>,
    ) -> Flow<bool> {
        let order = self.either_order(sides);
        for is_tight in [false, true] {
            for (side, other, is_left) in order {
                let target = match self.machine.eval(other, &s.frame)? {
                    equal if (op == BinaryOp::Eq) == wanted && matches!(op, BinaryOp::Eq | BinaryOp::Ne) => equal,
                    Value::Int(bound) => {
                        let is_strict = matches!(op, BinaryOp::Lt | BinaryOp::Gt) == wanted;
                        let (is_above, gap) = match op {
                            BinaryOp::Eq | BinaryOp::Ne => (is_tight, 1),
                            BinaryOp::Lt | BinaryOp::Le => (is_left != wanted, u8::from(is_strict)),
                            _ => (is_left == wanted, u8::from(is_strict)),
                        };
                        let distance = IBig::from(gap) + if is_tight { IBig::ZERO } else { self.slack(&bound) };
                        Value::Int(if is_above { bound + distance } else { bound - distance })
                    }
                    Value::Float(bound) if !matches!(op, BinaryOp::Eq | BinaryOp::Ne) => {
                        let is_above = (is_left == wanted) == matches!(op, BinaryOp::Gt | BinaryOp::Ge);
                        let is_strict = matches!(op, BinaryOp::Lt | BinaryOp::Gt) == wanted;
                        Value::Float(super::floats::beyond(&mut self.random.rng, bound, is_above, is_strict, is_tight))
                    }
                    _ => self.random.value(&side.ty.substitute(s.frame.types), PART_SIZE),
                };
                let is_demanded = is_tight && matches!(other.kind, ExprKind::Int(_));
                s.longest = if is_demanded { DEMANDED_LONGEST } else { USUAL_LONGEST };
                if self.steer(side, target, s)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// How far inside a bound to land.
    fn slack(&mut self, bound: &IBig) -> IBig {
        match self.random.below(5) {
            0 | 1 => IBig::ZERO,
            2 => IBig::from(1 + self.random.below(4)),
            _ => (bound.abs() * IBig::from(self.random.below(1025))) >> 10,
        }
    }

    fn steer_arithmetic<'s>(
        &mut self,
        op: BinaryOp,
        sides: [&'s Expr; 2],
        target: &IBig,
        s: &mut Steering<'s>,
    ) -> Flow<bool> {
        let order = self.either_order(sides);
        for (side, other, is_left) in order {
            let (own, other) = (self.machine.integer(side, &s.frame)?, self.machine.integer(other, &s.frame)?);
            let needed = match op {
                BinaryOp::Add => target - other,
                BinaryOp::Sub if is_left => target + other,
                BinaryOp::Sub => other - target,
                BinaryOp::Mul if !other.is_zero() => target / other,
                BinaryOp::Div if is_left => target * other,
                BinaryOp::Rem if is_left && !other.is_zero() => &own - &own % other + target,
                BinaryOp::BitXor => target ^ other,
                BinaryOp::BitAnd => own & !other | target,
                _ => continue,
            };
            if self.steer(side, Value::Int(needed), s)? {
                return Ok(true);
            }
        }
        // Neither term can make up the difference alone, so they share the sum.
        let half = target / IBig::from(2);
        Ok(op == BinaryOp::Add
            && self.steer(order[0].0, Value::Int(target - &half), s)?
            && self.steer(order[1].0, Value::Int(half), s)?)
    }

    fn steer_data<'s>(&mut self, expr: &'s Expr, now: Value, target: Value, s: &mut Steering<'s>) -> Flow<bool> {
        match (&expr.kind, &now, &target) {
            (ExprKind::Construct(_, fields), Value::Data(variant, _), Value::Data(wanted, parts))
                if variant == wanted =>
            {
                (fields.iter().zip(parts.iter()))
                    .try_fold(true, |all, (field, part)| Ok(all && self.steer(field, part.clone(), s)?))
            }
            (ExprKind::Is(of, variant), _, Value::Bool(wanted)) => {
                let ty = of.ty.substitute(s.frame.types);
                let count = self.machine.program.variants(&ty).len();
                let skipped = if *wanted { 0 } else { 1 + self.random.below(count.saturating_sub(1)) };
                let value = self.random.variant(&ty, ((*variant as usize + skipped) % count.max(1)) as u32, PART_SIZE);
                self.steer(of, value, s)
            }
            (ExprKind::Field { of, field, .. }, ..) => {
                let mut whole = self.machine.eval(of, &s.frame)?;
                let Some(part) = whole.parts_mut().get_mut(*field as usize) else { return Ok(false) };
                *part = target;
                self.steer(of, whole, s)
            }
            _ => Ok(false),
        }
    }

    fn steer_prim<'s>(&mut self, prim: Prim, operands: &'s [Expr], target: Value, s: &mut Steering<'s>) -> Flow<bool> {
        let Some(first) = operands.first().filter(|_| prim != Prim::Sequence) else { return Ok(false) };
        let [subject, a, b] = self.machine.operands(0, operands, &s.frame)?;
        let ty = first.ty.substitute(s.frame.types);
        let wanted = target == Value::Bool(true);
        let changed = match (subject, &ty) {
            (Value::Map(entries), Type::Map(key_type, value_type)) => {
                let mut entries: Vec<(Value, Value)> = (*entries).clone().into_iter().collect();
                match prim {
                    Prim::HasKey if wanted => entries.push((a, self.random.value(value_type, PART_SIZE))),
                    Prim::HasKey => entries.retain(|(key, _)| *key != a),
                    Prim::Lookup => entries.push((a, target)),
                    Prim::Len if let Some(length) = position_below(&target, USUAL_LONGEST) => {
                        let random = &mut self.random;
                        entries
                            .resize_with(length, || (random.value(key_type, 9), random.value(value_type, PART_SIZE)));
                    }
                    _ => return Ok(false),
                }
                Value::map(entries)
            }
            (subject, _) if prim == Prim::Permutation && wanted => {
                return Ok(self.steer(&operands[1], subject, s)? || self.steer(first, a, s)?);
            }
            (subject, _) => {
                let (mut elements, length) = (subject.parts().to_vec(), subject.parts().len());
                self.machine.charge(length / 4)?;
                match prim {
                    Prim::Len if let Some((length, element)) = position_below(&target, s.longest).zip(ty.element()) => {
                        elements.resize_with(length, || self.random.value(element, PART_SIZE));
                    }
                    Prim::Index | Prim::Element if let Some(at) = position_below(&a, length) => elements[at] = target,
                    Prim::Last if length > 0 => elements[length - 1] = target,
                    Prim::Slice | Prim::Window if let Some(range) = range_within(&a, &b, length) => {
                        elements.splice(range, target.parts().iter().cloned());
                    }
                    Prim::Contains if wanted => elements.insert(self.random.below(length + 1), a),
                    Prim::Contains => elements.retain(|element| *element != a),
                    _ => return Ok(false),
                }
                Value::sequence(elements)
            }
        };
        self.steer(first, changed, s)
    }

    fn steer_quantifier<'s>(
        &mut self,
        is_for_all: bool,
        variable: Local,
        domain: &'s Domain,
        body: &'s Expr,
        target: Value,
        s: &mut Steering<'s>,
    ) -> Flow<bool> {
        let Domain::Range(lo, hi) = domain else {
            // The variable is still at the value that decided it.
            return Ok(is_for_all && self.steer(body, target, s)?);
        };
        let start = self.machine.integer(lo, &s.frame)?;
        let count =
            usize::try_from(&(self.machine.integer(hi, &s.frame)? - &start).max(IBig::ZERO)).unwrap_or(usize::MAX);
        let one = self.random.below(count.min(DEMANDED_LONGEST));
        for offset in if is_for_all { 0..count } else { one..count.min(one + 1) } {
            self.machine.stack[s.frame.slot(variable)] = Value::Int(&start + IBig::from(offset));
            if !self.steer(body, target.clone(), s)? {
                return Ok(false);
            }
        }
        Ok(count > 0)
    }

    fn steer_call<'s>(&mut self, call: &'s Call, target: Value, s: &mut Steering<'s>) -> Flow<bool> {
        let callee = self.machine.callee(call.callee);
        let passed: Vec<&Expr> = call.values().collect();
        let before = passed.iter().map(|arg| self.machine.eval(arg, &s.frame)).collect::<Flow<Vec<Value>>>()?;
        let may_change = |arg: &Expr| {
            arg.descendants().any(|node| match node.kind {
                ExprKind::Local(local) => s.free.contains(&local) || s.aliases.iter().any(|(alias, _)| *alias == local),
                _ => false,
            })
        };
        let free: Vec<Local> = (0..).zip(&passed).filter(|(_, arg)| may_change(arg)).map(|(at, _)| Local(at)).collect();
        let mut after = before.clone();
        if free.is_empty() || !self.steer_body(callee, &mut after, &free, &s.frame.callee(call), target)? {
            return Ok(false);
        }
        for ((arg, before), after) in passed.into_iter().zip(before).zip(after) {
            if before != after && !self.steer(arg, after, s)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Changes the `free` ones among a spec function's arguments so that it gives `target`.
    fn steer_body(
        &mut self,
        function: &Function,
        arguments: &mut [Value],
        free: &[Local],
        instance: &Instance,
        target: Value,
    ) -> Flow<bool> {
        let Some(body) = function.code().filter(|_| function.is_spec()) else { return Ok(false) };
        let base = self.machine.stack.len();
        self.machine.stack.extend_from_slice(arguments);
        let frame = self.machine.open_frame(function, base, instance, |_| true);
        let steered =
            self.steer(body, target, &mut Steering { frame, free, aliases: Vec::new(), longest: USUAL_LONGEST });
        arguments.swap_with_slice(&mut self.machine.stack[frame.parameters()]);
        self.machine.stack.truncate(base);
        steered
    }
}
