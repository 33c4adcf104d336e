//! Contracts and spec functions. Their arithmetic is exact, but the parts of a value keep their machine types; so a
//! number goes into a value only where it is sure to fit, and otherwise the value is compared part by part.

use dashu_int::IBig;

use super::function::{Moment, Writer};
use super::instance::{field, is};
use super::text::fill;
use super::types::Shape;
use super::{Refusal, Written};
use crate::ir::{Arg, BinaryOp, Domain, Expr, ExprKind, Local, Prim, Quantifier, Type};

/// Text, and the type that it has.
type Typed = (String, Type);

const TOO_WIDE: &str = "a value that is built from a contract's arithmetic";

/// The type of a spec function's parameter or result.
pub fn unbounded(ty: &Type) -> Type {
    if ty.is_integer() { Type::Exact } else { ty.clone() }
}

impl Writer<'_, '_> {
    pub fn logic_type(&mut self, ty: &Type) -> Written<String> {
        let logic = &self.dialect.logic;
        let name = self.whole.type_name(ty.element().unwrap_or(ty), logic.integer)?;
        Ok(match self.shape(ty)? {
            Shape::Plain => name,
            Shape::Sequence => fill(logic.sequence_type, &[&name]),
            Shape::Holder => fill(logic.holder_type, &[&name]),
        })
    }

    /// A value as code or a struct holds it, as a contract takes it.
    pub fn viewed(&self, text: &str, ty: &Type) -> Written<String> {
        Ok(match self.shape(ty)? {
            Shape::Plain => text.into(),
            Shape::Sequence => fill(self.dialect.logic.view, &[text]),
            Shape::Holder => fill(self.dialect.logic.holder, &[text]),
        })
    }

    pub fn zero(&mut self, ty: &Type) -> Written<String> {
        match (self.shape(ty)?, self.whole.program.variants(ty).first()) {
            (Shape::Holder, _) => Err("a spec function that gives a struct with a sequence in it".into()),
            (Shape::Sequence, _) => self.literal_sequence(Vec::new(), ty),
            (Shape::Plain, Some(fields)) => {
                let values: Vec<String> = fields.iter().map(|field| self.zero(field)).collect::<Written<_>>()?;
                self.whole.construct(ty, 0, &values)
            }
            (Shape::Plain, None) if *ty == Type::Bool => Ok("false".into()),
            (Shape::Plain, None) => self.logic(&Expr::exact(0), ty),
        }
    }

    pub fn logic(&mut self, expr: &Expr, wanted: &Type) -> Written<String> {
        let written = self.typed(expr, wanted).and_then(|(text, ty)| match (&ty, wanted) {
            _ if ty == *wanted || ty.element().is_some() && ty.element() == wanted.element() => Ok(text),
            (Type::Int(_), Type::Exact | Type::Natural) => Ok(fill(self.dialect.logic.widen, &[&text])),
            (Type::Exact | Type::Natural, Type::Exact | Type::Natural) => Ok(text),
            (Type::Int(from), Type::Int(to)) if to.includes(*from) => {
                Ok(fill("$0 as #1", &[&text, &to.by_width().to_string()]))
            }
            _ => Err(TOO_WIDE.into()),
        });
        self.at(expr, written)
    }

    fn number(&mut self, expr: &Expr) -> Written<String> {
        self.logic(expr, &Type::Exact)
    }

    /// At its own type if it can be, and otherwise exact.
    pub fn bound_value(&mut self, value: &Expr) -> Written<Typed> {
        let exact = unbounded(&value.ty);
        let own = if value.ty == Type::Natural { &exact } else { &value.ty };
        match self.logic(value, own) {
            Err(_) if exact != *own => Ok((self.logic(value, &exact)?, exact)),
            written => Ok((written?, own.clone())),
        }
    }

    pub fn typed(&mut self, expr: &Expr, wanted: &Type) -> Written<Typed> {
        let logic = &self.dialect.logic;
        let (truth, exact) = (|text| Ok((text, Type::Bool)), |text| Ok((text, Type::Exact)));
        match &expr.kind {
            ExprKind::Bool(value) => truth(value.to_string()),
            ExprKind::Int(value) => match wanted {
                Type::Int(int) if int.contains(value) => Ok((format!("{value}{}", int.by_width()), wanted.clone())),
                _ => exact(format!("{value}{}", logic.suffix)),
            },
            ExprKind::Text(bytes) => Ok((
                self.literal_sequence(bytes.iter().map(|byte| format!("{byte}u8")).collect(), &Type::Str)?,
                Type::Str,
            )),
            ExprKind::Local(local) => self.variable_value(*local, false),
            ExprKind::Old(local) => self.variable_value(*local, true),
            ExprKind::Not(operand) => truth(fill("!$0", &[&self.logic(operand, &Type::Bool)?])),
            ExprKind::Negate(operand) => exact(fill("-$0", &[&self.number(operand)?])),
            ExprKind::Cast(operand, to) => {
                self.whole.type_name(&expr.ty, "")?;
                let [least, count] = [to.min(), to.span()].map(Expr::exact);
                let shifted = if to.signed { operand.with(BinaryOp::Sub, &least) } else { Expr::clone(operand) };
                let wrapped = fill(logic.modulo, &[&self.number(&shifted)?, &self.number(&count)?]);
                exact(if to.signed { fill("$0 + $1", &[&wrapped, &self.number(&least)?]) } else { wrapped })
            }
            ExprKind::Binary(op, left, right) => self.operation(*op, left, right, &expr.ty),
            ExprKind::Prim(prim, operands) => self.sequence(*prim, operands, wanted),
            ExprKind::Construct(variant, fields) => {
                if self.shape(wanted)? != Shape::Plain {
                    return Err("a struct with a sequence in it that a contract builds".into());
                }
                let types = self.whole.program.variants(wanted).swap_remove(*variant as usize);
                let values: Written<Vec<String>> =
                    fields.iter().zip(&types).map(|(it, ty)| self.logic(it, ty)).collect();
                Ok((self.whole.construct(wanted, *variant as usize, &values?)?, wanted.clone()))
            }
            ExprKind::Is(of, variant) => {
                let value = self.logic(of, &of.ty)?;
                truth(self.whole.matched((&value, &of.ty), *variant as usize, None, "false")?)
            }
            ExprKind::Field { of, variant, field } => {
                let (variant, field) = (*variant as usize, *field as usize);
                let (value, ty) =
                    (self.logic(of, &of.ty)?, self.whole.program.variants(&of.ty)[variant][field].clone());
                // The checker guarantees the variant, so the other arm's value is never used.
                let unused = if self.shape(&ty)? == Shape::Plain { self.zero(&ty)? } else { String::new() };
                let part = self.whole.matched((&value, &of.ty), variant, Some(field), &unused)?;
                Ok((self.viewed(&part, &ty)?, ty))
            }
            ExprKind::If(condition, then, otherwise) => {
                let parts =
                    [self.logic(condition, &Type::Bool)?, self.logic(then, wanted)?, self.logic(otherwise, wanted)?];
                Ok((fill("if $0 { #1 } else { #2 }", &[&parts[0], &parts[1], &parts[2]]), wanted.clone()))
            }
            ExprKind::Block(parts) => Ok((self.bindings(parts, wanted)?, wanted.clone())),
            ExprKind::Conform(operand) => self.typed(operand, wanted),
            ExprKind::Call(call) => {
                let callee = self.whole.program.function(call.callee);
                let mut arguments = Vec::new();
                for (arg, param) in call.args.iter().zip(&callee.params) {
                    let (Arg::Value(value), true) = (arg, callee.is_spec()) else { break };
                    arguments.push(
                        self.logic(value, &unbounded(&callee.local(param.local).ty.substitute(&call.type_args)))?,
                    );
                }
                if !callee.is_spec() {
                    return Err("a call of code from a contract".into());
                }
                let ty = unbounded(&callee.result_type().substitute(&call.type_args));
                Ok((format!("{}({})", self.callee(call)?, arguments.join(", ")), ty))
            }
            ExprKind::Quantify { quantifier, variable, domain, body } if quantifier.gives_a_truth() => {
                let which = usize::from(*quantifier == Quantifier::Exists);
                truth(match domain {
                    Domain::Range(lo, hi) => {
                        let (lo, hi, name) = (self.number(lo)?, self.number(hi)?, self.bind(*variable, Type::Exact));
                        let (body, trigger) = self.triggered(*variable, body)?;
                        fill(logic.over_range[which], &[&name, &lo, &hi, &body, &trigger])
                    }
                    Domain::Wider(_) => return Err("a quantifier over this type".into()),
                    Domain::Type => {
                        let ty = &self.function.local(*variable).ty;
                        let is_whole = *ty != Type::Natural && self.whole.program.invariants_within(ty).is_empty();
                        let form =
                            logic.over_type.filter(|_| is_whole && self.shape(ty).is_ok_and(|it| it == Shape::Plain));
                        let (form, name) =
                            (form.ok_or("a quantifier over this type")?, self.bind(*variable, ty.clone()));
                        let (body, trigger) = self.triggered(*variable, body)?;
                        fill(form[which], &[&name, &self.logic_type(ty)?, &body, &trigger])
                    }
                })
            }
            ExprKind::Count { sequence, element, predicate } => {
                let (form, ty) = (logic.count.ok_or("`count_where`")?, &self.function.local(*element).ty);
                let (all, name) = (self.logic(sequence, &sequence.ty)?, self.bind(*element, ty.clone()));
                exact(fill(form, &[&all, &name, &self.logic_type(ty)?, &self.logic(predicate, &Type::Bool)?]))
            }
            ExprKind::Hole { .. } => Err("a hole".into()),
            _ => Err("this kind of expression in a contract".into()),
        }
    }

    fn bind(&mut self, local: Local, ty: Type) -> String {
        let name = self.names[local.index()].clone();
        self.bound.insert(local, (name.clone(), ty));
        name
    }

    fn bindings(&mut self, parts: &[Expr], wanted: &Type) -> Written<String> {
        let Some((last, lets)) = parts.split_last() else { return Ok("()".into()) };
        let mut text = String::new();
        for part in lets {
            let ExprKind::Let(local, value) = &part.kind else { return Err("a statement in a contract".into()) };
            let (value, ty) = self.bound_value(value)?;
            text += &format!("let {} = {value}; ", self.bind(*local, ty));
        }
        let value = self.logic(last, wanted)?;
        Ok(if lets.is_empty() { value } else { format!("{{ {text}{value} }}") })
    }

    fn variable_value(&mut self, local: Local, is_old: bool) -> Written<Typed> {
        if let Some(bound) = self.bound.get(&local) {
            return Ok(bound.clone());
        }
        let (logic, ty) = (&self.dialect.logic, &self.function.local(local).ty);
        let names = [&self.names, &self.first_names].map(|names| names[local.index()].as_str());
        let form = match (self.passing(local).is_some_and(|passing| passing.is_mutable()), self.moment) {
            (true, _) if is_old => logic.old,
            (true, Moment::Entry) => logic.before,
            (true, Moment::Exit) => logic.after,
            (true, Moment::Body) => "*#0",
            (false, Moment::Body) if !is_old && (self.passing(local).is_none() || self.is_changed(local)) => "#0",
            (false, _) if self.passing(local).is_some() && self.shape(ty)? == Shape::Holder => "*#1",
            (false, _) => "#1",
        };
        let text = self.viewed(&fill(form, &names), ty)?;
        // In code, an exact integer is an `i128`.
        Ok((if *ty == Type::Exact { fill(logic.widen, &[&text]) } else { text }, ty.clone()))
    }

    fn operation(&mut self, op: BinaryOp, left: &Expr, right: &Expr, ty: &Type) -> Written<Typed> {
        use BinaryOp::*;
        let logic = &self.dialect.logic;
        let (form, operands, result) = match op {
            Eq => return Ok((self.equal(left, right)?, Type::Bool)),
            Ne => return Ok((fill("!$0", &[&self.equal(left, right)?]), Type::Bool)),
            Shl | Shr => return self.shifted(op, left, right),
            Implies => (logic.implies, Type::Bool, Type::Bool),
            BitXor if *ty == Type::Bool => ("$0 != $1", Type::Bool, Type::Bool),
            BitAnd | BitOr if *ty == Type::Bool => {
                (if op == BitAnd { "$0 && $1" } else { "$0 || $1" }, Type::Bool, Type::Bool)
            }
            And | Or => ("$0 #2 $1", Type::Bool, Type::Bool),
            Lt | Le | Gt | Ge => ("$0 #2 $1", Type::Exact, Type::Bool),
            Div => (logic.quotient, Type::Exact, Type::Exact),
            Rem => (logic.remainder, Type::Exact, Type::Exact),
            BitAnd | BitOr | BitXor if self.dialect.is_deductive => {
                let own =
                    [left, right].into_iter().flat_map(Expr::descendants).find(|it| matches!(it.ty, Type::Int(_)));
                let refusal = Refusal::from("a bit operator on a contract's arithmetic");
                let ty = own.ok_or(refusal.clone())?.ty.clone();
                let (left, right) = self.logic(left, &ty).ok().zip(self.logic(right, &ty).ok()).ok_or(refusal)?;
                return Ok((fill("$0 #2 $1", &[&left, &right, op.symbol()]), ty));
            }
            Add | Sub | Mul | BitAnd | BitOr | BitXor => ("$0 #2 $1", Type::Exact, Type::Exact),
            #[allow(unreachable_patterns, reason = "a new operator is refused until it is taught here")]
            _ => return Err("this operator".into()),
        };
        Ok((fill(form, &[&self.logic(left, &operands)?, &self.logic(right, &operands)?, op.symbol()]), result))
    }

    fn shifted(&mut self, op: BinaryOp, value: &Expr, count: &Expr) -> Written<Typed> {
        let count =
            count.as_int().and_then(|count| u8::try_from(count).ok()).filter(|it| *it <= BinaryOp::MAX_EXACT_SHIFT);
        let power = Expr::exact(IBig::ONE << usize::from(count.ok_or("a shift by a variable in a contract")?));
        let (logic, value, power) = (&self.dialect.logic, self.number(value)?, self.number(&power)?);
        let rounded_down = fill("$0 - $1", &[&value, &fill(logic.modulo, &[&value, &power])]);
        let text = if op == BinaryOp::Shl {
            fill("$0 * $1", &[&value, &power])
        } else {
            fill(logic.quotient, &[&rounded_down, &power])
        };
        Ok((text, Type::Exact))
    }

    fn equal(&mut self, left: &Expr, right: &Expr) -> Written<String> {
        let (ty, shape) = (unbounded(&left.ty), self.shape(&left.ty)?);
        let form = if shape == Shape::Sequence { self.dialect.logic.same_contents } else { "$0 == $1" };
        let whole = match shape {
            Shape::Holder => Err(TOO_WIDE.into()),
            _ => self.logic(left, &ty).and_then(|left| Ok(fill(form, &[&left, &self.logic(right, &ty)?]))),
        };
        whole.or_else(|refusal| match self.part_by_part(left, right) {
            Some(parts) => self.logic(&parts, &Type::Bool),
            None => Err(refusal),
        })
    }

    /// `left == right`, for values with fields, without building either.
    fn part_by_part(&self, left: &Expr, right: &Expr) -> Option<Expr> {
        let variants = [left, right].map(|side| self.whole.program.variants(&side.ty));
        let truth = |value| Expr::new(ExprKind::Bool(value), Type::Bool, left.site);
        if variants[0].is_empty() {
            return None;
        }
        for (side, other) in [(left, right), (right, left)] {
            match &side.kind {
                ExprKind::If(test, then, otherwise) => {
                    return Some(test.choose(&then.with(BinaryOp::Eq, other), &otherwise.with(BinaryOp::Eq, other)));
                }
                ExprKind::Block(parts) if let [lets @ .., last] = &parts[..] => {
                    let parts = lets.iter().cloned().chain([last.with(BinaryOp::Eq, other)]).collect();
                    return Some(Expr::new(ExprKind::Block(parts), Type::Bool, side.site));
                }
                _ => {}
            }
        }
        let as_variant = |side: &Expr, types: &[Type], variant: usize| match &side.kind {
            ExprKind::Construct(built, fields) => (*built as usize == variant).then(|| (None, fields.clone())),
            _ => {
                let fields = types.iter().enumerate().map(|(at, ty)| field(side, variant, at, ty));
                Some(((variants[0].len() > 1).then(|| is(side, variant)), fields.collect()))
            }
        };
        let cases = (0..variants[0].len()).filter_map(|variant| {
            let (left_is, ours) = as_variant(left, &variants[0][variant], variant)?;
            let (right_is, theirs) = as_variant(right, &variants[1][variant], variant)?;
            let same = ours.iter().zip(&theirs).map(|(our, their)| our.with(BinaryOp::Eq, their));
            let all =
                left_is.into_iter().chain(right_is).chain(same).reduce(|all, next| all.with(BinaryOp::And, &next));
            Some(all.unwrap_or(truth(true)))
        });
        Some(cases.reduce(|any, next| any.with(BinaryOp::Or, &next)).unwrap_or(truth(false)))
    }

    fn literal_sequence(&mut self, elements: Vec<String>, ty: &Type) -> Written<String> {
        let logic = &self.dialect.logic;
        let empty = fill(logic.empty, &[&self.logic_type(ty.element().ok_or("a map")?)?]);
        Ok(elements.iter().fold(empty, |so_far, element| fill(logic.push, &[&so_far, element])))
    }

    fn sequence(&mut self, prim: Prim, operands: &[Expr], wanted: &Type) -> Written<Typed> {
        let logic = &self.dialect.logic;
        if let (Prim::Sequence, Some(element)) = (prim, wanted.element()) {
            let elements: Written<Vec<String>> = operands.iter().map(|each| self.logic(each, element)).collect();
            return Ok((self.literal_sequence(elements?, wanted)?, wanted.clone()));
        }
        let first = operands.first().ok_or("a map")?;
        self.shape(&first.ty)?;
        let (ty, element) = (&first.ty, first.ty.element().ok_or("a measure that is not a number or a sequence")?);
        let all = self.logic(first, ty)?;
        Ok(match prim {
            Prim::Len => (fill(logic.len, &[&all]), Type::Exact),
            Prim::Size if element.is_integer() => (fill(logic.len, &[&all]), Type::Exact),
            Prim::Index | Prim::Element => (fill(logic.index, &[&all, &self.number(&operands[1])?]), element.clone()),
            Prim::Last => (fill(logic.index, &[&all, &self.number(&first.length().plus(-1))?]), element.clone()),
            Prim::Slice | Prim::Window => {
                (fill(logic.slice, &[&all, &self.number(&operands[1])?, &self.number(&operands[2])?]), ty.clone())
            }
            Prim::Concat => (fill(logic.concat, &[&all, &self.logic(&operands[1], ty)?]), ty.clone()),
            Prim::Push => (fill(logic.push, &[&all, &self.logic(&operands[1], element)?]), ty.clone()),
            Prim::Permutation => (fill(logic.permutation, &[&all, &self.logic(&operands[1], ty)?]), Type::Bool),
            Prim::Contains => {
                let (at, sought) = (self.scope.fresh("at"), self.logic(&operands[1], &unbounded(element))?);
                let found =
                    fill(if element.is_integer() { logic.widen } else { "#0" }, &[&fill(logic.index, &[&all, &at])]);
                let (zero, same) = (self.zero(&Type::Exact)?, fill("$0 == $1", &[&found, &sought]));
                (fill(logic.over_range[1], &[&at, &zero, &fill(logic.len, &[&all]), &same, ""]), Type::Bool)
            }
            _ => return Err("this operation in a contract".into()),
        })
    }
}
