//! Tasks as closures over copies of what they capture, and the calls that the runtime's scheduler performs.

use rustc_hash::FxHashSet;

use super::frame::{Frame, Held};
use super::reachable;
use super::spec::{lifted, lowered};
use super::text::{borrow, braces};
use crate::ir::{Body, Expr, ExprKind, Intrinsic, Name, Program, RUNNING};

/// The functions that a task may call, whose loops must notice that it was stopped.
pub fn run_by_tasks(program: &Program, reached: &[Name]) -> FxHashSet<Name> {
    let nodes = reached.iter().filter_map(|name| program.function(*name).body.expr()).flat_map(Expr::descendants);
    let called = nodes.filter(|node| matches!(node.kind, ExprKind::Start(_))).flat_map(Expr::callees);
    let mut found = reachable(program, &called.collect::<Vec<_>>());
    // What an abstract function runs was chosen outside the task, so it may be any `impl` or function value.
    if found.iter().any(|name| matches!(program.function(*name).body, Body::Abstract)) {
        let is_handed = |name: &&Name| name.is_function_value() || program.function(**name).ties.implements.is_some();
        found.extend(reached.iter().filter(is_handed));
        found = reachable(program, &found);
    }
    found.into_iter().collect()
}

pub fn has_tasks(program: &Program, entries: &[Name]) -> bool {
    reachable(program, entries).iter().any(|name| program.function(*name).body.expr().is_some_and(Expr::starts_tasks))
}

impl Frame<'_, '_> {
    pub fn start(&mut self, expr: &Expr, body: &Expr) -> String {
        let (outer, mut copies) = (self.variables.clone(), String::new());
        let captures = body.captures();
        let mut ghosts = String::new();
        for &local in captures.iter().filter(|local| self.is_annotated && self.function.local(**local).ghost) {
            let (name, ty) = (self.variable(local), &self.function.local(local).ty);
            copies += &format!("let {name} = rt::tasks::Ghost::of({});\n", lifted(format!("{name}.clone()"), ty));
            ghosts += &format!("let {name} = {};\n", lowered(format!("{name}.value()"), ty));
        }
        for node in body.descendants() {
            if let ExprKind::Old(local) = node.kind
                && let Some(old) = self.olds.get(&local).cloned()
            {
                copies += &format!("let {old} = {};\n", self.copy_of(old.clone(), &self.function.local(local).ty));
            }
        }
        let tasks = captures.iter().filter(|local| self.function.local(**local).ty.task_result().is_some());
        let tasks: Vec<String> = tasks.map(|local| format!("rt::tasks::number({})", self.view(*local))).collect();
        for local in captures.into_iter().filter(|local| !self.function.local(*local).ghost) {
            let ty = &self.function.local(local).ty;
            let (copy, ty) = (self.copy_of(self.variable(local), ty), self.emitter.rust_type(ty));
            copies += &format!("let mut {}: {ty} = {copy};\n", self.declare(local, Held::Owned));
        }
        let around = (self.measure.take(), std::mem::replace(&mut self.can_be_stopped, true));
        let (lines, ty) = (self.body(body, &body.ty), self.emitter.rust_type(&body.ty));
        (self.measure, self.can_be_stopped) = around;
        self.variables.extend(outer);
        let (may_diverge, tasks) = (self.function.may_diverge(), tasks.join(", "));
        let started =
            format!("rt::tasks::start({may_diverge}, &[{tasks}], move || -> {ty} {})", braces(&(ghosts + &lines), ""));
        braces(&copies, &self.emitter.construct(&expr.ty, RUNNING, vec![started]))
    }

    /// The body of one of the library's boundaries.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> String {
        let params = &self.function.params;
        let mut arguments: Vec<String> = params.iter().map(|param| borrow("&", self.variable(param.local))).collect();
        let name = match intrinsic {
            Intrinsic::Join => "join",
            Intrinsic::First => "first",
            Intrinsic::Cancel | Intrinsic::Forget => "cancel",
            Intrinsic::Keep => "keep",
            Intrinsic::Channel => "channel",
            Intrinsic::Send => {
                let (value, place) = (params[1].local, self.variable(params[1].local));
                let is_owned = self.variables[&value].1 == Held::Owned;
                arguments[1] = if is_owned { place } else { self.copy_of(place, &self.function.local(value).ty) };
                "send"
            }
            Intrinsic::Receive => "receive",
            Intrinsic::Acquire => "acquire",
            Intrinsic::Release => "release",
        };
        format!("rt::tasks::{name}({})\n", arguments.join(", "))
    }
}
