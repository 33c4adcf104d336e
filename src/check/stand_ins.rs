//! A function value, or an `impl`'s method, is called by code that knows only a signature. So it may not do what
//! a signature cannot say: consume an argument unannounced, acquire a resource, or give two answers where it counts as pure.

use super::environment::Environment;
use super::failure::Failure;
use super::items::Checker;
use super::ownership;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Expr, Function, Intrinsic, Program};

impl Checker<'_> {
    pub(super) fn check_stand_ins(&mut self) {
        let is_stand_in = |function: &Function| {
            function.name.is_function_value()
                || function.ties.implements.is_some() && !super::signature::is_library(function.name.module)
        };
        let mut found = Vec::new();
        for (position, entry) in self.entries.iter().enumerate() {
            let functions = entry.function.iter().chain(&entry.body.generated).filter(|function| is_stand_in(function));
            found.extend(functions.map(|function| (position, function.clone())));
        }
        if found.is_empty() {
            return;
        }
        let program = self.program();
        for (position, function) in found.into_iter().filter(|(_, function)| program.get(function.name).is_some()) {
            if let Err(error) = admit(&self.environment, &program, &function) {
                self.break_body(position, Failure::Error(*error));
            }
        }
    }
}

fn admit(environment: &Environment, program: &Program, function: &Function) -> Result<(), Box<Diagnostic>> {
    let what = if function.name.is_function_value() { "a function value" } else { "a trait's method" };
    let refuse = |code, why: &str, help: &str| {
        let message = format!("this {why}, which {what} cannot do");
        Err(Diagnostic::error(code, function.span(Function::NAME_SITE), message).with_help(help).into())
    };
    let announced =
        function.ties.implements.as_ref().map_or(&[][..], |own| environment.ownership.consumed_by(own.method));
    let is_hidden = |position: &usize| {
        // A caller gives up a value that moves, whatever the callee says; but it keeps the function value itself.
        let is_itself = function.name.is_function_value() && *position == 0;
        !announced.contains(position) && (is_itself || !environment.moves(&function.locals[*position].ty, &[]))
    };
    let consumed = ownership::check(environment, program, function)?;
    if consumed.iter().chain(environment.ownership.consumed_by(function.name)).any(is_hidden) {
        return refuse(
            Code::Ownership,
            "consumes a value unannounced",
            "call it by its name, or say `consume` in the trait",
        );
    }
    let reached = program.closure([function.name], |next| {
        let callees = next.body.expr().into_iter().flat_map(Expr::callees);
        callees.chain(next.ties.reliances.iter().map(|reliance| reliance.name)).collect()
    });
    if reached.contains(&Intrinsic::Acquire.name()) {
        return refuse(Code::Effect, "acquires a resource", "acquire it around the call instead");
    }
    if function.is_pure() && reached.contains(&Intrinsic::First.name()) {
        return refuse(Code::Effect, "races tasks and yet is pure", "declare an effect such as `rand` for it");
    }
    if function.is_pure() && reached.contains(&Intrinsic::Channel.name()) {
        return refuse(Code::Effect, "makes a new channel and yet is pure", "make the channel outside it");
    }
    Ok(())
}
