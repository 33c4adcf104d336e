//! Code as Rust. A value that holds a sequence is read where it is, and copied whenever it is kept.

use super::Written;
use super::dialect::Looping;
use super::function::Writer;
use super::text::{fill, tight};
use super::types::Shape;
use crate::ir::{Arg, BinaryOp, Call, Ending, Expr, ExprKind, Local, Loop, Passing, Place, Step, Type};

impl Writer<'_, '_> {
    /// What stands between the braces of a block whose value is `expr`.
    pub fn statements(&mut self, expr: &Expr, wanted: &Type) -> Written<String> {
        let parts = if let ExprKind::Block(parts) = &expr.kind { &parts[..] } else { std::slice::from_ref(expr) };
        let mut text = String::new();
        for (position, part) in parts.iter().enumerate() {
            let is_value = position + 1 == parts.len() && !wanted.is_unit();
            let line = if is_value { self.owned(part, wanted)? } else { self.statement(part)? };
            text += &format!("{line}{}", if line.is_empty() { "" } else { "\n" });
        }
        Ok(text)
    }

    fn statement(&mut self, expr: &Expr) -> Written<String> {
        let code = &self.dialect.code;
        let written = match &expr.kind {
            ExprKind::Let(local, value) if !self.function.local(*local).ghost => {
                let ty = &self.function.local(*local).ty;
                let (value, ty) = (self.owned(value, ty)?, self.whole.type_name(ty, "i128"));
                ty.map(|ty| format!("let mut {}: {ty} = {value};", self.names[local.index()]))
            }
            ExprKind::Let(local, value) => {
                let (text, ty) = self.bound_value(value)?;
                let name = self.names[local.index()].clone();
                let line = fill(code.ghost_let, &[&name, &self.logic_type(&ty)?, &text]);
                let is_copy = !self.dialect.is_deductive && self.shape(&ty)? != Shape::Plain;
                let read = if is_copy { self.viewed(&name, &ty)? } else { fill(code.ghost, &[&name]) };
                self.bound.insert(*local, (read, ty));
                Ok(line)
            }
            ExprKind::Ghost(inner) if matches!(inner.kind, ExprKind::Let(..)) => self.statement(inner),
            ExprKind::Ghost(inner) if !matches!(inner.kind, ExprKind::Call(_)) => {
                Err("a ghost statement other than `ghost let NAME`".into())
            }
            ExprKind::Ghost(_) | ExprKind::Reveal(_) => Ok(String::new()),
            ExprKind::Assert { clauses, .. } => {
                Ok(Vec::from_iter(self.clauses(clauses)?.iter().map(|claim| fill(code.assert, &[claim]))).join("\n"))
            }
            ExprKind::Loop(looped) => self.looped(looped),
            ExprKind::If(..) | ExprKind::Block(_) if expr.ty.is_unit() => self.owned(expr, &expr.ty),
            _ => Ok(self.owned(expr, &expr.ty)? + ";"),
        };
        self.at(expr, written)
    }

    /// A value of the type `wanted`, to keep.
    pub fn owned(&mut self, expr: &Expr, wanted: &Type) -> Written<String> {
        let written = self.unconverted(expr, wanted);
        let is_typed_by_context = matches!(expr.kind, ExprKind::Int(_) | ExprKind::If(..) | ExprKind::Block(_));
        let text = self.at(expr, written)?;
        if wanted.is_integer() && expr.ty != *wanted && !is_typed_by_context {
            if *wanted == Type::Exact && matches!(expr.ty, Type::Int(int) if int.bits > 64) {
                return self.at(expr, Err("`..=` on a 128-bit integer".into()));
            }
            return Ok(fill("$0 as #1", &[&text, &self.whole.type_name(wanted, "i128")?]));
        }
        Ok(text)
    }

    fn unconverted(&mut self, expr: &Expr, wanted: &Type) -> Written<String> {
        let (code, ty) = (&self.dialect.code, &expr.ty);
        self.shape(ty)?;
        Ok(match &expr.kind {
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value) => format!("{value}{}", self.whole.type_name(wanted, "i128")?),
            ExprKind::Text(bytes) => self.listed(bytes.iter().map(|byte| format!("{byte}u8")).collect(), &Type::U8)?,
            ExprKind::Local(_) | ExprKind::Field { .. } => {
                let (text, is_slice) = self.in_place(expr)?;
                self.copy(&text, ty, is_slice)?
            }
            ExprKind::Not(operand) => fill("!$0", &[&self.owned(operand, ty)?]),
            ExprKind::Negate(operand) => fill("-$0", &[&self.owned(operand, ty)?]),
            ExprKind::Cast(operand, to) => match &operand.kind {
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right)
                    if operand.ty == Type::Exact =>
                {
                    let method = format!("wrapping_{op:?}").to_lowercase();
                    fill("$0.#1(#2)", &[&self.owned(left, ty)?, &method, &self.owned(right, ty)?])
                }
                _ => fill("$0 as #1", &[&self.owned(operand, &operand.ty)?, &to.by_width().to_string()]),
            },
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, ty)?,
            ExprKind::Prim(prim, operands) => self.collection(expr, *prim, operands)?,
            ExprKind::Construct(..) if expr.makes_ghost() => return Err("a ghost field or argument".into()),
            ExprKind::Construct(variant, fields) => {
                let types = self.whole.program.variants(ty).swap_remove(*variant as usize);
                let values: Written<Vec<String>> =
                    fields.iter().zip(&types).map(|(it, ty)| self.owned(it, ty)).collect();
                self.whole.construct(ty, *variant as usize, &values?)?
            }
            ExprKind::Is(of, variant) => {
                let value = self.in_place(of)?.0;
                self.whole.matched((&value, &of.ty), *variant as usize, None, "false")?
            }
            ExprKind::If(condition, then, otherwise) => {
                let (test, then) = (self.owned(condition, &Type::Bool)?, self.statements(then, wanted)?);
                match self.statements(otherwise, wanted)? {
                    nothing if nothing.is_empty() => format!("if {test} {{\n{then}}}"),
                    otherwise => format!("if {test} {{\n{then}}} else {{\n{otherwise}}}"),
                }
            }
            ExprKind::Block(parts) if parts.len() == 1 && !wanted.is_unit() => self.owned(&parts[0], wanted)?,
            ExprKind::Block(_) => format!("{{\n{}}}", self.statements(expr, wanted)?),
            ExprKind::Let(..)
            | ExprKind::Ghost(_)
            | ExprKind::Reveal(_)
            | ExprKind::Assert { .. }
            | ExprKind::Loop(_) => {
                format!("{{\n{}\n}}", self.statement(expr)?)
            }
            ExprKind::Assign(place, value) => {
                let mut first = String::new();
                let ty = self.type_at(place);
                let value = self.owned(value, &ty)?;
                let value = if place.steps.is_empty() { value } else { self.held(value, &mut first) };
                let target = self.place(place, &mut first)?;
                after(first, format!("{target} = {value}"))
            }
            ExprKind::Mutate(place, prim, operands) => self.mutation(place, *prim, operands)?,
            ExprKind::Call(call) => self.call(call)?,
            ExprKind::Break => "break".into(),
            ExprKind::Continue => after(self.steps.last().cloned().unwrap_or_default(), "continue".into()),
            ExprKind::Return(value) if value.ty.is_unit() => {
                after(self.statements(value, &value.ty)?, fill(code.leave, &["()"]))
            }
            ExprKind::Return(value) => fill(code.leave, &[&self.owned(value, self.function.result_type())?]),
            ExprKind::Assume(_) => return Err("an `assume`".into()),
            ExprKind::Transition(..) => return Err("an effect with states".into()),
            ExprKind::Start(_) => return Err("a task".into()),
            ExprKind::Hole { .. } => return Err("a hole".into()),
            _ => return Err("a kind of expression that only forge has".into()),
        })
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, ty: &Type) -> Written<String> {
        let is_number =
            |expr: &Expr| expr.as_int().is_some_and(|value| matches!(left.ty, Type::Int(int) if int.contains(value)));
        let operands = match (&left.ty, &right.ty) {
            _ if ty.is_integer() => ty,
            (left_type, right_type) if left_type == right_type || is_number(right) => left_type,
            (left_type, _) if left_type.is_integer() => &Type::Exact,
            (left_type, _) => left_type,
        };
        if !operands.is_integer() && *operands != Type::Bool {
            return self
                .same_in_code(left, right)
                .map(|same| if op == BinaryOp::Ne { fill("!$0", &[&same]) } else { same });
        }
        let count = matches!(op, BinaryOp::Shl | BinaryOp::Shr).then_some(&right.ty);
        let (left, right) = (self.owned(left, operands)?, self.owned(right, count.unwrap_or(operands))?);
        Ok(fill(if op == BinaryOp::Implies { "!$0 || $2" } else { "$0 #1 $2" }, &[&left, op.symbol(), &right]))
    }

    /// The value where it stands, not to be moved; and whether it is a slice rather than a `Vec`.
    pub fn in_place(&mut self, expr: &Expr) -> Written<(String, bool)> {
        match &expr.kind {
            ExprKind::Local(local) => {
                let is_lent = self.passing(*local).is_some_and(|it| !it.is_mutable()) && !self.is_changed(*local);
                Ok((self.variable(*local), is_lent))
            }
            ExprKind::Field { of, variant, field } => {
                let (value, unreachable) = (self.in_place(of)?.0, self.dialect.code.unreachable);
                Ok((
                    self.whole.matched((&value, &of.ty), *variant as usize, Some(*field as usize), unreachable)?,
                    false,
                ))
            }
            _ => Ok(match self.window(expr)? {
                Some(slice) => (slice, true),
                None => (self.owned(expr, &expr.ty)?, false),
            }),
        }
    }

    fn variable(&self, local: Local) -> String {
        let star = if self.passing(local).is_some_and(Passing::is_mutable) { "*" } else { "" };
        format!("{star}{}", self.names[local.index()])
    }

    pub fn copy(&mut self, text: &str, ty: &Type, is_slice: bool) -> Written<String> {
        let code = &self.dialect.code;
        match self.shape(ty)? {
            Shape::Plain => Ok(text.into()),
            Shape::Sequence if is_slice => Ok(fill(code.own, &[text])),
            Shape::Sequence => Ok(fill(code.own, &[&fill(code.borrow, &[text])])),
            Shape::Holder => {
                let mut parts = Vec::new();
                for (at, part) in self.whole.program.variants(ty)[0].iter().enumerate() {
                    parts.push(self.copy(&fill("$0.#1", &[text, &self.whole.field_name(ty, 0, at)]), part, false)?);
                }
                self.whole.construct(ty, 0, &parts)
            }
        }
    }

    /// Evaluates `value` in `first`, so that it is done before a place is borrowed.
    pub fn held(&mut self, value: String, first: &mut String) -> String {
        let name = self.scope.fresh("held");
        *first += &format!("let mut {name} = {value};\n");
        name
    }

    pub fn type_at(&self, place: &Place) -> Type {
        place.steps.iter().fold(self.function.local(place.root).ty.clone(), |ty, step| self.type_after(ty, step))
    }

    fn type_after(&self, ty: Type, step: &Step) -> Type {
        match step {
            Step::Field(field) => self.whole.program.variants(&ty)[0][*field as usize].clone(),
            Step::Payload(variant, field) => {
                self.whole.program.variants(&ty)[*variant as usize][*field as usize].clone()
            }
            Step::Index(..) => ty.element().unwrap_or(&ty).clone(),
            Step::Key(..) => ty.arguments()[1].clone(),
            Step::Range(..) => ty,
        }
    }

    pub fn place(&mut self, place: &Place, first: &mut String) -> Written<String> {
        let (mut text, mut ty) = (self.variable(place.root), self.function.local(place.root).ty.clone());
        for step in &place.steps {
            text = match step {
                Step::Field(field) => format!("{}.{}", tight(&text), self.whole.field_name(&ty, 0, *field as usize)),
                Step::Index(_, index) => {
                    let index = self.index(index)?;
                    format!("{}[{}]", tight(&text), self.held(index, first))
                }
                Step::Payload(..) => return Err("a change inside a variant".into()),
                Step::Key(..) => return Err("a change inside a map's value".into()),
                Step::Range(..) => return Err("a `&mut` part of a sequence".into()),
            };
            ty = self.type_after(ty, step);
        }
        Ok(text)
    }

    fn call(&mut self, call: &Call) -> Written<String> {
        let callee = self.whole.program.function(call.callee);
        let lends = call.args.iter().any(|arg| matches!(arg, Arg::Place(_)));
        let (mut first, mut arguments) = (String::new(), Vec::new());
        for (arg, param) in call.args.iter().zip(&callee.params) {
            let ty = callee.local(param.local).ty.substitute(&call.type_args);
            arguments.push(match arg {
                Arg::Place(place) => fill("&mut $0", &[&self.place(place, &mut first)?]),
                Arg::Value(value) => {
                    let shape = self.shape(&ty)?;
                    let (text, is_lent) = if lends || shape == Shape::Plain {
                        (self.owned(value, &ty)?, false)
                    } else {
                        self.in_place(value)?
                    };
                    let text = if lends { self.held(text, &mut first) } else { text };
                    match shape {
                        Shape::Sequence if !is_lent => fill(self.dialect.code.borrow, &[&text]),
                        Shape::Holder if !is_lent => fill("&$0", &[&text]),
                        _ => text,
                    }
                }
            });
        }
        Ok(after(first, format!("{}({})", self.callee(call)?, arguments.join(", "))))
    }

    fn looped(&mut self, looped: &Loop) -> Written<String> {
        let (step, measure) = match &looped.ending {
            Ending::Counter(counter) => {
                let left = self.function.read(counter.end).with(BinaryOp::Sub, &self.function.read(counter.index));
                (format!("{} += 1;\n", self.names[counter.index.index()]), vec![self.logic(&left, &Type::Exact)?])
            }
            Ending::Measure(measure) => (String::new(), self.measure(Some(measure))?),
            Ending::Unstated | Ending::Diverges => Default::default(),
        };
        let invariants = self.clauses(&looped.invariants)?;
        let is_endless = matches!(looped.condition.kind, ExprKind::Bool(true));
        let condition = (!is_endless).then(|| self.owned(&looped.condition, &Type::Bool)).transpose()?;
        self.steps.push(step);
        let body = self.statements(&looped.body, &Type::unit());
        let body = body? + &self.steps.pop().unwrap_or_default();
        Ok((self.dialect.looping)(&Looping { condition, invariants, measure, body }))
    }
}

pub fn after(statements: String, value: String) -> String {
    if statements.is_empty() { value } else { format!("{{\n{statements}{value}\n}}") }
}
