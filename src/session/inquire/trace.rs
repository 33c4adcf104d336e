//! `:trace`: a counterexample, or any call, run again with its values shown line by line. It performs no effects.

use super::address::sound;
use super::{Answered, Inquirer, usage};
use crate::diagnostic::FileId;
use crate::eval::{self, Counterexample, Fault, Inconclusive, Outcome, Value, literal};
use crate::inquiry::{self, Given};
use crate::ir::{Function, FunctionKind, Machine, Site};
use crate::ladder::{self, GoalVerdict};
use crate::report::wording::Wording;
use crate::session::report::{Insight, Trace};
use crate::session::{Overflow, evaluate};
use crate::syntax::{ast, parse_expression};

const FUEL: u64 = 50_000_000;
const TARGETS: &str = "`:trace f(1, 2)` steps through any call";

fn refutation(goal: &GoalVerdict) -> Option<Counterexample> {
    if let ladder::Outcome::Refuted(found) = &goal.outcome { Some((**found).clone()) } else { None }
}

impl Inquirer<'_> {
    /// Without a target, the first counterexample of the first of `lately` that has one, or else of any function.
    pub fn trace(&self, target: Option<&str>, lately: &[String]) -> Answered<Insight> {
        if let Some(call) = target.filter(|target| target.contains('(')) {
            let (function, inputs) = self.call(call)?;
            return Ok(self.run(function, &inputs, &[], true));
        }
        let (function, found) = self.counterexample(target, lately)?;
        if let Some(machine) = Machine::of(&self.project.checked.program, function) {
            return Ok(Insight::Trace(self.trace_machine(&machine, &found)));
        }
        Ok(self.run(function, found.inputs(), &found.hints(), found.runs_annotations()))
    }

    fn counterexample(&self, target: Option<&str>, lately: &[String]) -> Answered<(&Function, Counterexample)> {
        let none = |what: String| usage(format!("{what} has no counterexample"), TARGETS);
        let mut functions = match target.map(|target| self.function(target).map(|found| (target, found))).transpose()? {
            Some((_, (function, ""))) => vec![function],
            Some((address, _)) => {
                let (function, goal) = self.goal(address)?;
                return Ok((function, refutation(&goal).ok_or_else(|| none(format!("`{address}`")))?));
            }
            None => self.project.checked.items.iter().filter_map(|item| sound(self.project, item)).collect(),
        };
        functions.sort_by_key(|function| !lately.iter().any(|name| function.name.item == *name));
        for function in functions {
            if let Some(found) = self.verdict(function)?.goals.iter().find_map(refutation) {
                return Ok((function, found));
            }
        }
        Err(none(target.map_or("the workspace".into(), |name| format!("`{name}`"))))
    }

    pub(super) fn call(&self, text: &str) -> Answered<(&Function, Vec<Value>)> {
        let Ok(ast::Expr { kind: ast::ExprKind::Call { callee, args }, .. }) =
            parse_expression(FileId::default(), text)
        else {
            return Err(usage(format!("`{text}` is not a call of a function"), TARGETS));
        };
        // A method's name has its type in it, and no name has its module.
        let path: Vec<&str> = callee.segments.iter().map(|segment| segment.name.as_str()).collect();
        let method = path[path.len().saturating_sub(2)..].join("::");
        let is_method = !self.project.named(&method).is_empty();
        let (function, _) = self.function(if is_method { &method } else { callee.last().name.as_str() })?;
        let (name, count) = (function.name, function.params.len());
        if function.code().is_none() || function.kind == FunctionKind::Machine || !function.type_params.is_empty() {
            return Err(usage(
                format!("`{name}` is generic, trusted or a machine"),
                "only its counterexamples can be traced",
            ));
        } else if args.len() != count {
            return Err(usage(format!("`{name}` takes {count} arguments, not {}", args.len()), TARGETS));
        }
        let mut sources = self.project.sources.clone();
        let value = |(position, arg): (usize, &ast::Expr)| {
            self.evaluator.argument(
                &mut sources,
                function,
                position,
                text[arg.span.range()].trim_start_matches("&mut "),
            )
        };
        let inputs: Result<Vec<Value>, _> = args.iter().enumerate().map(value).collect();
        Ok((function, inputs.map_err(|errors| evaluate::failed(&sources, errors))?))
    }

    pub(super) fn run_settings(&self, annotations: bool) -> eval::Settings {
        eval::Settings { fuel: FUEL, annotations, trap_overflow: self.settings.overflow == Overflow::Trap }
    }

    fn run(&self, function: &Function, inputs: &[Value], hints: &[(Site, Value)], annotations: bool) -> Insight {
        let (wording, sources) = (self.wording(function), &self.project.sources);
        let cancel = || self.evaluator.cancel.is_cancelled();
        let traced =
            inquiry::trace(wording, Given { inputs, hints, settings: self.run_settings(annotations), cancel: &cancel });
        let (ending, site) = ending(wording, &traced.outcome);
        Insight::Trace(Trace {
            call: wording.call(inputs),
            file: sources.path(function.span(Function::NAME_SITE).file).into(),
            inputs: wording.inputs(inputs).into_iter().collect(),
            steps: traced.steps,
            ending,
            ending_line: site.map(|site| sources.line(function.span(site))),
            fails: !matches!(traced.outcome, Outcome::Returned(_)),
            because: traced.because,
        })
    }
}

pub(super) fn ending(wording: Wording, outcome: &Outcome) -> (String, Option<Site>) {
    let Wording { program, function, .. } = wording;
    let broken = |fault: &Fault| {
        let owner = Wording { function: program.function(fault.function), ..wording };
        let (text, is_own) = (owner.fault(fault), fault.function == function.name);
        let place = match &fault.recursive_call {
            Some(arguments) => format!("in {}, ", owner.call(arguments)),
            None if is_own => String::new(),
            None => format!("in `{}`, ", fault.function),
        };
        (place + &text, is_own.then_some(fault.obligation.site))
    };
    let plain = |text: &str| (text.to_owned(), None);
    match outcome {
        Outcome::Returned(_) if function.result_type().is_unit() => plain("it returns"),
        Outcome::Returned(returned) => {
            plain(&format!("it returns {}", literal(program, &returned.result, function.result_type())))
        }
        Outcome::Invalid(position) => plain(&format!("argument {} is not a valid value of its type", position + 1)),
        Outcome::Rejected(clause) => {
            let site = function.requires[*clause].site;
            (format!("the precondition {} is false", wording.source(site)), Some(site))
        }
        Outcome::Fault(fault) | Outcome::Inconclusive(Inconclusive::Trapped(fault)) => broken(fault),
        Outcome::Inconclusive(Inconclusive::Hole(name)) => plain(&format!("it reaches a hole in `{name}`")),
        Outcome::Inconclusive(Inconclusive::Assumption) => plain("an `assume` is false on this run"),
        Outcome::Inconclusive(Inconclusive::Endless) => plain("it comes back to the same state, and never ends"),
        Outcome::Inconclusive(_) => plain("the run was stopped before it ended"),
    }
}
