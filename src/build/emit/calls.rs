//! Calls: which form of the callee each goes to, and how its arguments are passed, lent or converted.

use super::frame::{Frame, Held, Mode, is_trivial};
use super::functions::{Form, Guard};
use super::spec::{lifted, lowered};
use super::text::{after, borrow, braces};
use crate::ir::{Arg, Call, Expr, ExprKind, Function, FunctionKind, GoalKind, Origin, Type};

impl Frame<'_, '_> {
    /// The callee's name, and the arguments that its checks add to the program's own.
    fn callee(&mut self, expr: &Expr, call: &Call) -> (String, Form, Vec<String>) {
        let (emitter, callee) = (&*self.emitter, &**self.emitter.program.function(call.callee));
        let is_inner = emitter.program.cycle(self.function.name).contains(&callee.name);
        let is_forges_own = self.function.origin != Origin::User && !callee.name.is_function_value();
        let is_sure = self.is_trusted && (is_forges_own || emitter.is_trusted(callee));
        let guard = match self.mode {
            _ if callee.requires.iter().all(is_trivial) => Guard::None,
            Mode::Definition => Guard::Undefined,
            Mode::Code | Mode::Clause if is_sure => Guard::None,
            Mode::Code | Mode::Clause => Guard::Stop,
        };
        // As in the interpreter, a proved recursion is checked at its outermost call, so as not to go quadratic.
        let ensures = emitter.checks_ensures(callee) && !(is_inner && emitter.is_proved(callee));
        let measure = self.measure.clone().filter(|_| is_inner && self.mode == Mode::Code && callee.measure.is_some());
        let form = Form { guard, ensures, is_measured: measure.is_some() };
        let mut more: Vec<String> =
            (guard == Guard::Stop).then(|| format!("&{}", self.quotation(expr.site))).into_iter().collect();
        more.extend(measure.map(|measure| format!("(&{}, &{measure})", self.check(GoalKind::Termination, expr.site))));
        (self.emitter.name(&call.instance(&[], &[]), form), form, more)
    }

    /// For each parameter, whether it takes a shared reference.
    pub fn takes_references(&mut self, callee: &Function) -> Vec<bool> {
        let borrowed = self.emitter.borrowed(callee.name);
        borrowed
            .iter()
            .zip(&callee.locals)
            .map(|(is_borrowed, local)| *is_borrowed && !self.emitter.is_copy(&local.ty))
            .collect()
    }

    /// Given `lets`, it is evaluated there.
    pub fn argument(&mut self, value: &Expr, whole: &Expr, is_borrowed: bool, lets: Option<&mut String>) -> String {
        let Some(lets) = lets else {
            return if is_borrowed { borrow("&", self.place_among(value, whole)) } else { self.value(value) };
        };
        if is_borrowed && self.references.lenders(value).is_some() && !self.is_disturbed(value, whole) {
            let reference = borrow("&", self.place(value));
            return self.bind("argument", reference, lets);
        }
        let owned = self.operand(value);
        let owned = if self.is_steady(value, whole) { owned } else { self.bind("argument", owned, lets) };
        if is_borrowed { borrow("&", owned) } else { owned }
    }

    pub fn call(&mut self, expr: &Expr, call: &Call) -> String {
        let callee = self.emitter.instance(&call.instance(&[], &[]));
        if callee.is_spec() {
            return self.call_spec_from_code(expr, call);
        }
        let (mut lets, mut arguments, mut targets) = (String::new(), Vec::new(), Vec::new());
        let lends = !expr.places().is_empty();
        for (arg, is_borrowed) in call.args.iter().zip(self.takes_references(&callee)) {
            arguments.push(match arg {
                Arg::Value(value) => self.argument(value, expr, is_borrowed, lends.then_some(&mut lets)),
                Arg::Place(place) => {
                    targets.push(self.target(place, expr, &mut lets));
                    borrow("&mut ", targets[targets.len() - 1].text.clone())
                }
            });
        }
        let (name, _, more) = self.callee(expr, call);
        let called = format!("{name}({})", [arguments, more].concat().join(", "));
        let guards: String = targets.iter().map(|target| self.guards(target, expr.site)).collect();
        if guards.is_empty() {
            return after(&lets, called);
        }
        let result = self.bind("returned", called, &mut lets);
        braces(&(lets + &guards), &result)
    }

    fn call_spec_from_code(&mut self, expr: &Expr, call: &Call) -> String {
        let arguments = values(call).map(|value| match value.ty.is_integer() {
            true => self.exact(value),
            false => lowered(format!("rt::view({}).detach()", borrow("&", self.operand(value))), &value.ty),
        });
        let arguments: Vec<String> = arguments.collect();
        let called = format!("{}({})", self.callee(expr, call).0, arguments.join(", "));
        if expr.ty == Type::Bool { called } else { self.native(lifted(called, &expr.ty), &expr.ty) }
    }

    /// A lemma may hold past its parameters' ranges, so only a negative for a natural is sure to be wrong for one.
    fn lemma_argument(&mut self, argument: &Expr) -> String {
        match (&argument.kind, &argument.ty) {
            (ExprKind::Conform(operand), Type::Int(int)) if !int.signed => {
                self.conformed(operand, &Type::Natural, argument.site)
            }
            (ExprKind::Conform(operand), _) => self.value(operand),
            _ => self.value(argument),
        }
    }

    pub fn call_in_contract(&mut self, expr: &Expr, call: &Call) -> String {
        let callee = self.emitter.instance(&call.instance(&[], &[]));
        let is_native = matches!(callee.kind, FunctionKind::Code | FunctionKind::Mathematical);
        let borrowed = if is_native { self.takes_references(&callee) } else { Vec::new() };
        let arguments = values(call).enumerate().map(|(at, value)| {
            let held = value.as_local().filter(|local| self.variables[local].1 != Held::Spec);
            match (borrowed.get(at), held) {
                (None, _) if callee.kind == FunctionKind::Lemma => self.lemma_argument(value),
                (None, _) => self.value(value),
                (Some(true), Some(local)) => borrow("&", self.variable(local)),
                (Some(is_borrowed), _) => {
                    let lifted = self.lifted(value);
                    format!("{}{}", if *is_borrowed { "&" } else { "" }, self.native(lifted, &callee.locals[at].ty))
                }
            }
        });
        let arguments: Vec<String> = arguments.collect();
        let (name, form, more) = self.callee(expr, call);
        let called = format!(
            "{name}({}){}",
            [arguments, more].concat().join(", "),
            if form.guard == Guard::Undefined { "?" } else { "" }
        );
        if is_native { lowered(format!("rt::view(&{called}).detach()"), &expr.ty) } else { called }
    }
}

/// Nothing is lent to a function that a contract can call.
fn values(call: &Call) -> impl Iterator<Item = &Expr> {
    call.args.iter().filter_map(|arg| if let Arg::Value(value) = arg { Some(value) } else { None })
}
