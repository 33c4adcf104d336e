//! Whole functions. One becomes its bare body, and a wrapper for each set of checks that some call needs.

use super::frame::{Frame, Held, Mode, is_trivial};
use super::instance::body;
use super::spec::{constant, kind, lowered};
use super::text::{self, borrow, quoted};
use super::types::mangled;
use super::{Emitter, Instance};
use crate::eval::Value;
use crate::ir::{Body, Expr, ExprKind, Function, FunctionKind, GoalKind, Intrinsic, Local, Passing, Prim, Type};

/// What becomes of a call that breaks the `req`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Guard {
    None,
    Stop,
    /// The spec function that made it has no value.
    Undefined,
    /// It came from outside, and so its arguments' invariants are checked too.
    Reject,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form {
    pub guard: Guard,
    pub ensures: bool,
    /// It takes the caller's measure, and checks that its own is lower.
    pub is_measured: bool,
}

impl Form {
    pub const BODY: Form = Form { guard: Guard::None, ensures: false, is_measured: false };
}

impl Emitter<'_> {
    pub(super) fn checks_ensures(&self, function: &Function) -> bool {
        // What a proof says of a task is not how the runtime holds it.
        Intrinsic::of(function.name).is_none()
            && !self.is_trusted(function)
            && function.kind != FunctionKind::Lemma
            && !function.ensures.iter().all(is_trivial)
    }

    /// The name of this form of the function, which will be written.
    pub(super) fn name(&mut self, instance: &Instance, form: Form) -> String {
        if let Some(known) = self.functions.get(&(instance.clone(), form)) {
            return known.clone();
        }
        let stem =
            instance.type_args.iter().fold(instance.name.to_string(), |name, ty| format!("{name}_{}", mangled(ty)));
        let suffix = match form {
            Form::BODY if self.order.entries.contains(&instance.name) => "_body",
            Form::BODY | Form { guard: Guard::Reject, .. } => "",
            Form { ensures: true, .. } => "_checked",
            Form { ensures: false, .. } => "_guarded",
        };
        let name = self.names.item(&(stem + suffix));
        self.functions.insert((instance.clone(), form), name.clone());
        self.pending.push_back((instance.clone(), form));
        name
    }

    pub(super) fn function(&mut self, instance: &Instance, form: Form) -> String {
        let (function, name) = (self.instance(instance), self.name(instance, form));
        let origin = text::comment(&format!("{}, {}", function.name, self.place(function.span(Function::NAME_SITE))));
        let mut frame = Frame::new(self, &function);
        let written = match form {
            Form::BODY if function.is_spec() => frame.definition(&name),
            Form::BODY => frame.bare(&name),
            _ => frame.wrapper(&name, instance, form),
        };
        format!("{origin}{written}\n")
    }
}

impl Frame<'_, '_> {
    fn is_native(&self) -> bool {
        matches!(self.function.kind, FunctionKind::Code | FunctionKind::Mathematical)
    }

    /// Declares them, and gives each as Rust writes it.
    fn parameters(&mut self, takes_references: &[bool]) -> Vec<String> {
        let each = self.function.params.iter().zip(takes_references).map(|(param, is_shared)| {
            let ty = &self.function.local(param.local).ty;
            let (held, ty) = match param.passing {
                _ if !self.is_native() => (Held::Spec, kind(ty, "'a")),
                Passing::Mut => (Held::Lent, format!("&mut {}", self.emitter.rust_type(ty))),
                Passing::MutSlice => (Held::LentSlice, format!("&mut {}", self.emitter.pointee(ty))),
                Passing::Value | Passing::Ref if *is_shared => (Held::Shared, format!("&{}", self.emitter.pointee(ty))),
                Passing::Value | Passing::Ref => (Held::Owned, self.emitter.rust_type(ty)),
            };
            format!("{}{}: {ty}", if held == Held::Owned { "mut " } else { "" }, self.declare(param.local, held))
        });
        each.collect()
    }

    /// Calls itself again on more stack, if it may need that.
    fn growth(&self, name: &str) -> String {
        if self.emitter.program.cycle(self.function.name).is_empty() && !matches!(self.function.body, Body::Slag(..)) {
            return String::new();
        }
        let arguments: Vec<&str> = self.function.params.iter().map(|param| &*self.variables[&param.local].0).collect();
        format!("if rt::stack::is_low() {{\nreturn rt::stack::grow(move || {name}({}));\n}}\n", arguments.join(", "))
    }

    fn definition(&mut self, name: &str) -> String {
        let (function, result) = (self.function, self.function.result_type());
        self.mode = Mode::Definition;
        let parameters = self.parameters(&vec![false; function.params.len()]).join(", ");
        let naturals = function.params.iter().filter(|param| function.local(param.local).ty == Type::Natural);
        let naturals: String =
            naturals.map(|param| format!("rt::natural(&{})?;\n", self.variable(param.local))).collect();
        let value = body(function).map(|body| self.value(body)).unwrap_or_default();
        let zero = lowered(constant(&Value::zero(self.emitter.program, result)), result);
        let (growth, result, defined) = (self.growth(name), kind(result, "'a"), self.fresh("defined"));
        format!(
            "fn {name}<'a>({parameters}) -> {result} {{\n{growth}\
             let {defined} = || -> Result<{result}, rt::Undefined> {{\n{naturals}Ok({value})\n}};\n\
             {defined}().unwrap_or_else(|_| {zero})\n}}\n"
        )
    }

    /// A lemma with a result, which the checks of a ghost need.
    fn witness(&mut self, name: &str, parameters: &str) -> String {
        let (function, result) = (self.function, self.function.result_type());
        (self.mode, self.is_ghost, self.is_annotated) = (Mode::Clause, true, true);
        let lines = match function.code() {
            Some(body) => self.body(body, result),
            None => {
                let message = format!("`{}` has no body that gives its result", function.name);
                self.emitter.refuse(function.span(Function::NAME_SITE), message, "write one")
            }
        };
        format!("fn {name}<'a>({parameters}) -> {} {{\n{}{lines}}}\n", kind(result, "'a"), self.growth(name))
    }

    fn bare(&mut self, name: &str) -> String {
        let function = self.function;
        let takes_references = self.takes_references(function);
        let parameters = self.parameters(&takes_references).join(", ");
        if !self.is_native() && !function.result_type().is_unit() {
            return self.witness(name, &parameters);
        }
        // The body of any other lemma is erased.
        if !self.is_native() {
            return format!("fn {name}<'a>({parameters}) -> Value<'a> {{\nValue::data(0, Vec::new())\n}}\n");
        }
        let mut lines = self.growth(name);
        match &function.body {
            Body::Code(_) if let Some(call) = self.rusts_own_method() => lines += &call,
            Body::Code(body) | Body::Slag(_, body) => {
                self.references = self.emitter.references(function);
                self.last_reads = self.emitter.last_reads(function, body, &self.references);
                if self.is_annotated {
                    lines += &self.entry_state(body);
                }
                if body.starts_tasks() {
                    self.bind("tasks", "rt::tasks::scope()".into(), &mut lines);
                }
                lines += &self.body(body, function.result_type());
            }
            Body::Boundary { .. } if let Some(intrinsic) = Intrinsic::of(function.name) => {
                lines += &self.intrinsic(intrinsic)
            }
            Body::Boundary { path } => lines += &self.cross(path),
            Body::Abstract => {
                let message = format!("no `impl` gives `{}` at this type", function.name);
                self.emitter.refuse(function.span(Function::NAME_SITE), message, "build an entry that is not generic");
            }
            Body::Broken => {
                let message = format!("`{}` has a source error", function.name);
                self.emitter.refuse(function.span(Function::NAME_SITE), message, "`forge check` shows it");
            }
        }
        format!("fn {name}({parameters}) -> {} {{\n{lines}}}\n", self.emitter.rust_type(function.result_type()))
    }

    /// Rust's own method, for one of the library's integer methods. Their bodies are for the proof that the contracts can be met.
    fn rusts_own_method(&self) -> Option<String> {
        let function = self.function;
        let (_, method) = function.name.item.split_once("::").filter(|_| function.name.module == "std/integers")?;
        let arguments: Vec<String> = function.params.iter().map(|param| self.variable(param.local)).collect();
        let (path, arguments) = (function.name.item, arguments.join(", "));
        match method {
            "is_multiple_of" => None,
            "to_be_bytes" | "to_le_bytes" => Some(format!("{path}({arguments}).to_vec()\n")),
            "from_be_bytes" | "from_le_bytes" => Some(format!("{path}(std::array::from_fn(|at| ({arguments})[at]))\n")),
            _ => Some(format!("{path}({arguments})\n")),
        }
    }

    /// What the body's annotations need to know of its start.
    fn entry_state(&mut self, body: &Expr) -> String {
        let (function, mut lets) = (self.function, String::new());
        for param in &function.params {
            if body.descendants().any(|node| matches!(node.kind, ExprKind::Old(local) if local == param.local)) {
                self.keep_old(param.local, &mut lets);
            }
        }
        let is_measured = !function.may_diverge() && !self.emitter.program.cycle(function.name).is_empty();
        if let Some(measure) = function.measure.as_ref().filter(|_| is_measured) {
            let measure = self.measured(&measure.parts);
            self.measure = Some(self.bind("measure", measure, &mut lets));
        }
        lets
    }

    fn keep_old(&mut self, local: Local, lets: &mut String) {
        let copy = self.copy_of(self.variable(local), &self.function.local(local).ty);
        let old = self.bind(&format!("old_{}", self.source_name(local).unwrap_or_default()), copy, lets);
        self.olds.insert(local, old);
    }

    /// Works out now the lengths and numbers that an `ens` takes from arguments on entry, so that those need no copy.
    /// Gives the variables that it reads otherwise, each with whether that is through `old`.
    fn anticipate(&mut self, expr: &Expr, lets: &mut String, read: &mut Vec<(Local, bool)>) {
        let mut path = if let ExprKind::Prim(Prim::Len, operands) = &expr.kind { &operands[0] } else { expr };
        while let ExprKind::Field { of, .. } = &path.kind
            && self.emitter.program.variants(&of.ty).len() == 1
        {
            path = of;
        }
        let is_first = match path.kind {
            ExprKind::Old(_) => true,
            _ => path
                .as_local()
                .is_some_and(|root| self.variables.get(&root).is_some_and(|(_, held)| *held == Held::Owned)),
        };
        match expr.kind {
            ExprKind::Local(local) => read.push((local, false)),
            ExprKind::Old(local) => read.push((local, true)),
            _ if is_first && expr.ty.is_integer() && !self.emitter.is_copy(&path.ty) => {
                let value = self.in_contract(|frame| frame.value(expr));
                let name = self.bind("before", value, lets);
                self.stand_ins.insert(expr, name);
            }
            _ => expr.each_child(&mut |child| self.anticipate(child, lets, read)),
        }
    }

    fn wrapper(&mut self, name: &str, instance: &Instance, form: Form) -> String {
        let (function, is_entry) = (self.function, form.guard == Guard::Reject);
        let inner = self.takes_references(function);
        let as_declared = function
            .params
            .iter()
            .map(|param| param.passing == Passing::Ref && !self.emitter.is_copy(&function.local(param.local).ty));
        let outer = if is_entry { as_declared.collect() } else { inner.clone() };
        let mut parameters = self.parameters(&outer);
        let mut lines = self.guard(form.guard, &mut parameters);
        if let Some(measure) = function.measure.as_ref().filter(|_| form.is_measured) {
            let above = self.fresh("above");
            parameters.push(format!("{above}: (&rt::Check, &[Int])"));
            lines += &format!("{above}.0.falls({above}.1, &{});\n", self.measured(&measure.parts));
        }
        let (ensures, mut read) = (if form.ensures { &function.ensures[..] } else { &[] }, Vec::new());
        ensures.iter().for_each(|clause| self.anticipate(&clause.expr, &mut lines, &mut read));
        let arguments = function.params.iter().zip(inner).map(|(param, is_shared)| {
            let (local, (name, held)) = (param.local, self.variables[&param.local].clone());
            match held {
                Held::Lent | Held::LentSlice if read.contains(&(local, true)) => self.keep_old(local, &mut lines),
                Held::Owned if is_shared => return borrow("&", name),
                Held::Owned if !read.iter().any(|(other, _)| *other == local) => {}
                Held::Owned | Held::Shared if !is_shared => {
                    return self.copy_of(self.variable(local), &function.local(local).ty);
                }
                Held::Owned | Held::Shared | Held::Lent | Held::LentSlice | Held::Spec => {}
            }
            name
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let (bare, result) = (self.emitter.name(instance, Form::BODY), self.declare(function.result, Held::Owned));
        lines += &format!("let {result} = {bare}({arguments});\n");
        lines += &self.clauses("ens", ensures, GoalKind::Postcondition);
        let (lifetime, ty) = match self.is_native() {
            true => ("", self.emitter.rust_type(function.result_type())),
            false => ("<'a>", kind(function.result_type(), "'a")),
        };
        let (ty, result) = match form.guard {
            Guard::None | Guard::Stop => (ty, result),
            Guard::Undefined => (format!("Result<{ty}, rt::Undefined>"), format!("Ok({result})")),
            Guard::Reject => (format!("Result<{ty}, rt::Rejected>"), format!("Ok({result})")),
        };
        format!(
            "{}fn {name}{lifetime}({}) -> {ty} {{\n{lines}{result}\n}}\n",
            if is_entry { "pub " } else { "" },
            parameters.join(", ")
        )
    }

    fn guard(&mut self, guard: Guard, parameters: &mut Vec<String>) -> String {
        let (function, mut lines) = (self.function, String::new());
        let call = match guard {
            Guard::None => return lines,
            Guard::Stop => self.fresh("call"),
            Guard::Undefined | Guard::Reject => String::new(),
        };
        parameters.extend((guard == Guard::Stop).then(|| format!("{call}: &rt::Check")));
        for (position, param) in function.params.iter().enumerate().filter(|_| guard == Guard::Reject) {
            let ty = &function.local(param.local).ty;
            if self.emitter.program.has_invalid_values(ty) {
                let is_secret = crate::build::secrets::holds_secret(self.emitter.program, ty);
                let (written, ty) =
                    (quoted(&super::entries::parameter(function, position)), self.emitter.descriptor(ty));
                let (number, value) = (position + 1, self.view(param.local));
                lines += &format!("rt::admit({number}, {written}, {value}, {ty}, {is_secret})?;\n");
            }
        }
        for clause in &function.requires {
            lines += &self.clause("req", clause, |frame| match guard {
                Guard::None | Guard::Undefined => "return Err(rt::Undefined::because(\"a `req` is false\"));\n".into(),
                // A macro's goal is an assertion of the caller's, with no `req` to point at.
                Guard::Stop
                    if function.name.is_internal() && matches!(&*function.name.item, "asserted" | "not_reached") =>
                {
                    format!("{call}.fail(&[]);\n")
                }
                Guard::Stop => {
                    format!("{}.fail_at({call}, {});\n", frame.quotation(clause.site), frame.shown(&clause.expr))
                }
                Guard::Reject => {
                    let arguments: Vec<String> =
                        function.params.iter().map(|param| frame.parameter_shown(param.local)).collect();
                    format!(
                        "return Err({}.reject({}, &[{}]));\n",
                        frame.quotation(clause.site),
                        quoted(&function.name.item),
                        arguments.join(", ")
                    )
                }
            });
        }
        if guard == Guard::Reject && self.emitter.hunts {
            lines =
                format!("rt::hunt::begin_guard();\n{lines}rt::hunt::end_guard({})?;\n", quoted(&function.name.item));
        }
        lines
    }
}
