//! Running code for real: an expression at the prompt, or an entry with its arguments. Contracts are checked as it
//! runs, and each way to stop without a value gets a message.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use super::host::Limits;
use super::project::Project;
use super::report::Diagnostic;
use super::{BoundaryCall, Console, Document, Documents, Overflow, Reply, Settings, places};
use crate::build::runtime::{os, paths::Paths};
use crate::build::sandbox::{Grantee, Sandbox};
use crate::build::{Bindings, secrets};
use crate::check::{self, CheckedExpression};
use crate::diagnostic::{self, Sources, Span};
use crate::eval::{self, Fault, Inconclusive, Outcome, Returned, Value, redacted};
use crate::ir::{Function, LocalInfo, Name, Program, Type};
use crate::prove::Cancel;
use crate::report::wording::Wording;
use crate::search;
use crate::syntax::parse_expression;

/// A few seconds' worth.
const PROMPT_FUEL: u64 = 200_000_000;

type Errors = Vec<Diagnostic>;

pub struct Evaluator<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub perform: fn(BoundaryCall) -> Result<Value, String>,
    pub console: Console<'a>,
    pub cancel: &'a Cancel,
}

struct World<'a> {
    evaluator: &'a Evaluator<'a>,
    program: &'a Program,
    limits: Limits,
}

impl eval::Effects for World<'_> {
    fn perform(&self, path: &str, function: &Function, arguments: &mut [Value]) -> Result<Value, String> {
        let (program, console) = (self.program, self.evaluator.console);
        (self.evaluator.perform)(BoundaryCall { path, program, function, arguments, console, limits: &self.limits })
    }
}

fn limits(sandbox: &Sandbox, inputs: &[Value]) -> Limits {
    let path = |grantee: &Grantee| match grantee {
        Grantee::Path(path) => PathBuf::from(path),
        Grantee::Argument(at) => OsString::from_vec(inputs[*at].as_bytes().unwrap_or_default()).into(),
        Grantee::EditedFile => os::edited_file(),
    };
    let list = |grantees: &[Grantee]| Vec::from_iter(grantees.iter().map(path));
    let [readable, writable] = [&sandbox.readable, &sandbox.writable].map(|grantees| grantees.as_deref().map(list));
    let paths = Paths::new(readable.as_deref(), writable.as_deref(), &list(&sandbox.folders()));
    Limits { paths, may_read_input: sandbox.may_read_input, may_connect: sandbox.may_connect }
}

impl Evaluator<'_> {
    pub fn expression(&self, text: &str) -> Reply {
        let mut sources = self.project.sources.clone();
        let reply =
            checked(self.project, &mut sources, Document::ENTRY, text, Document::PROMPT, None).and_then(|checked| {
                let CheckedExpression { program, function } = checked;
                Ok(value(&program, &function, &self.run(&sources, &program, &function, &[], None)?))
            });
        reply.unwrap_or_else(|diagnostics| failed(&sources, diagnostics))
    }

    pub fn entry(
        &self,
        name: &str,
        arguments: &[String],
        bindings: impl FnOnce(&Function) -> Result<Bindings, Errors>,
    ) -> Reply {
        let mut sources = self.project.sources.clone();
        let program = &self.project.checked.program;
        let reply = self.find(name, arguments.len()).and_then(|function| {
            let each = arguments.iter().enumerate().map(|(at, text)| self.argument(&mut sources, function, at, text));
            let inputs = each.collect::<Result<Vec<Value>, Errors>>()?;
            let limits = limits(&Sandbox::of(program, function, &bindings(function)?), &inputs);
            Ok(value(program, function, &self.run(&sources, program, function, &inputs, Some(limits))?))
        });
        reply.unwrap_or_else(|diagnostics| failed(&sources, diagnostics))
    }

    fn find(&self, name: &str, given: usize) -> Result<&Function, Errors> {
        let project = self.project;
        let errors: Errors = project.diagnostics.iter().filter(|said| said.is_error()).cloned().collect();
        let usage = |message: String| vec![Diagnostic::error(Diagnostic::USAGE, message)];
        if !errors.is_empty() {
            return Err(errors);
        }
        let function = entry_function(project, name)?;
        let mut parameters = function.locals[..function.params.len()].iter();
        if function.kind == crate::ir::FunctionKind::Machine {
            return Err(usage(format!("`{name}` is a machine; `:machine {name}` at the prompt steps through it")));
        } else if let Some(sealed) = parameters.find_map(|local| project.checked.program.sealed_within(&local.ty)) {
            return Err(usage(format!(
                "`{name}` takes a `{sealed}`, which is sealed and so cannot come from an argument"
            )));
        } else if function.params.len() != given {
            let parameters: Vec<String> = (0..function.params.len()).map(|at| parameter(function, at)).collect();
            let (signature, count) = (format!("{name}({})", parameters.join(", ")), parameters.len());
            let plural = if count == 1 { "" } else { "s" };
            return Err(usage(format!("`{signature}` takes {count} argument{plural}, but was given {given}")));
        }
        Ok(function)
    }

    pub fn argument(
        &self,
        sources: &mut Sources,
        entry: &Function,
        position: usize,
        text: &str,
    ) -> Result<Value, Errors> {
        let (name, ty) = (format!("<argument {}>", position + 1), &entry.locals[position].ty);
        let computed = self.literal(sources, &name, text, &entry.name.module, ty);
        let help = format!(
            "write a literal for `{}`; quote it for the shell, as in '[1, 2]' or '\"text\"'",
            parameter(entry, position)
        );
        let as_usage = |error: Diagnostic| Diagnostic { code: Diagnostic::USAGE, ..error.with_help(&help) };
        // A secret may have been given in another's place.
        let is_secret = |local: &LocalInfo| secrets::holds_secret(&self.project.checked.program, &local.ty);
        let may_be_secret = text.contains("Secret") || entry.locals[..entry.params.len()].iter().any(is_secret);
        match computed {
            // Its own errors would quote it.
            Err(_) if may_be_secret => {
                let message = format!("argument {} is not a valid `{}`", position + 1, parameter(entry, position));
                Err(vec![as_usage(Diagnostic::error(Diagnostic::USAGE, message))])
            }
            computed => computed.map_err(|errors| errors.into_iter().map(as_usage).collect()),
        }
    }

    /// Any expression of the type that has no effects will do. `name` is what messages call the text.
    pub fn literal(
        &self,
        sources: &mut Sources,
        name: &str,
        text: &str,
        module: &str,
        ty: &Type,
    ) -> Result<Value, Errors> {
        let CheckedExpression { program, function } = checked(self.project, sources, name, text, module, Some(ty))?;
        if let Some(used) = function.used_effects.iter().find(|used| used.effect.kind != crate::ir::EffectKind::Alloc) {
            let error = Diagnostic::error(Diagnostic::USAGE, "an argument is a literal, and has no effects");
            return Err(vec![places::at(sources, function.span(used.site), error)]);
        }
        Ok(self.run(sources, &program, &function, &[], None)?.result)
    }

    /// An entry has the `limits` of its row. What is typed has none, but for the number of its steps.
    fn run(
        &self,
        sources: &Sources,
        program: &Program,
        function: &Function,
        inputs: &[Value],
        limits: Option<Limits>,
    ) -> Result<Returned, Errors> {
        let fuel = if limits.is_some() { u64::MAX } else { PROMPT_FUEL };
        let limits = limits.unwrap_or(Limits { paths: Paths::default(), may_read_input: true, may_connect: true });
        let settings =
            eval::Settings { fuel, annotations: false, trap_overflow: self.settings.overflow == Overflow::Trap };
        let cancel = || self.cancel.is_cancelled();
        let run = search::runner(program, function, settings, &cancel).perform(
            inputs,
            &World { evaluator: self, program, limits },
            &cancel,
        );
        let stop = Stop { sources, program, function };
        Err(vec![match run.outcome {
            Outcome::Returned(returned) => return Ok(returned),
            Outcome::Invalid(position) => {
                let message = format!("argument {} is not a valid `{}`", position + 1, parameter(function, position));
                Diagnostic::error(Diagnostic::USAGE, message).with_help("it must meet its type's range and invariant")
            }
            Outcome::Rejected(clause) => stop.rejected(clause, inputs),
            Outcome::Fault(fault) => stop.fault(&fault),
            Outcome::Inconclusive(reason) => stop.inconclusive(reason),
        }])
    }
}

/// The function that the user means to run or to build.
pub(super) fn entry_function<'p>(project: &'p Project, name: &str) -> Result<&'p Function, Errors> {
    let usage = |message: String| vec![Diagnostic::error(Diagnostic::USAGE, message)];
    let mut found = project.named(name);
    if found.iter().any(|item| project.roots.contains(&item.name.module)) {
        found.retain(|item| project.roots.contains(&item.name.module));
    }
    let function = match found[..] {
        [] => return Err(vec![project.unknown(name)]),
        [only] => project.checked.program.get(only.name).ok_or_else(|| usage(format!("`{name}` is not a function")))?,
        _ => return Err(usage(format!("several files define `{name}`; give the path of one"))),
    };
    if !function.type_params.is_empty() {
        return Err(usage(format!("`{name}` is generic; call it from a function that is not, and use that")));
    }
    if let Some((effect, state)) = check::unmet_start(&project.checked, function.name) {
        return Err(usage(format!("`{name}` needs `{effect}` to be {state}, which it is not when a program starts")));
    }
    Ok(function)
}

fn checked(
    project: &Project,
    sources: &mut Sources,
    name: &str,
    text: &str,
    module: &str,
    expected: Option<&Type>,
) -> Result<CheckedExpression, Errors> {
    let parsed = parse_expression(sources.add(name, text), text);
    let whole = project.checked_for(sources, text);
    let checked = parsed.and_then(|expr| check::check_expression(&whole, module.into(), &expr, expected));
    let describe =
        |said: Vec<diagnostic::Diagnostic>| said.iter().map(|said| places::diagnostic(sources, said)).collect();
    checked.map_err(describe)
}

/// A function's name gives its signature.
pub(super) fn type_of(project: &Project, text: &str) -> Reply {
    let functions = project.named(text).into_iter().filter_map(|item| project.checked.program.get(item.name));
    let signature = |function: &Arc<Function>| {
        let parameters: Vec<String> = (0..function.params.len()).map(|at| parameter(function, at)).collect();
        let result = check::type_name(function.result_type(), &function.type_params, function.spelling);
        format!("{text}({}) -> {result}\n", parameters.join(", "))
    };
    let (signatures, mut sources) = (functions.map(signature).collect::<String>(), project.sources.clone());
    if !signatures.is_empty() {
        return Reply::Text(signatures);
    }
    match checked(project, &mut sources, Document::ENTRY, text, Document::PROMPT, None) {
        Ok(CheckedExpression { function, .. }) => {
            Reply::Text(check::type_name(function.result_type(), &[], function.spelling))
        }
        Err(diagnostics) => failed(&sources, diagnostics),
    }
}

/// Words the end of a run that gave no value.
struct Stop<'a> {
    sources: &'a Sources,
    program: &'a Program,
    function: &'a Function,
}

impl Stop<'_> {
    fn at(&self, span: Span, message: String) -> Diagnostic {
        places::at(self.sources, span, Diagnostic::error(Diagnostic::RUN, message))
    }

    fn named(&self, name: Name) -> &Function {
        self.program.get(name).map_or(self.function, |function| function)
    }

    fn rejected(&self, clause: usize, inputs: &[Value]) -> Diagnostic {
        let span = self.function.span(self.function.requires[clause].site);
        let call = if secrets::handles_secrets(self.program, self.function) {
            let each =
                inputs.iter().zip(&self.function.locals).map(|(it, local)| redacted(self.program, it, &local.ty));
            format!("{}({})", self.function.name, Vec::from_iter(each).join(", "))
        } else {
            Wording::new(self.program, self.function, self.sources).call(inputs)
        };
        self.at(span, format!("{call} breaks the precondition `{}`", self.sources.snippet(span)))
    }

    fn fault(&self, fault: &Fault) -> Diagnostic {
        let function = self.named(fault.function);
        let (sources, obligation) = (self.sources, fault.obligation);
        let wording = Wording::new(self.program, function, sources);
        let span = function.span(obligation.site);
        let detail = if secrets::handles_secrets(self.program, self.function) {
            // The types of a generic function do not say which of its values are secrets.
            let shown = fault
                .locals
                .iter()
                .filter(|(local, _)| function.type_params.is_empty() && secrets::keeps_marks(function, *local));
            let shown = shown.map(|(local, value)| {
                let local = function.local(*local);
                format!("{} is {}", local.name.as_deref().unwrap_or("result"), redacted(self.program, value, &local.ty))
            });
            let shown = Vec::from_iter(shown).join(", ");
            if shown.is_empty() { "this fails".into() } else { format!("this fails where {shown}") }
        } else {
            wording.fault(fault)
        };
        let labels = [(span, detail)].into_iter().chain(wording.related(obligation));
        Diagnostic {
            labels: labels.map(|(span, text)| places::label(sources, span, text)).collect(),
            ..self.at(span, format!("a check failed: {}", wording.text(obligation)))
        }
    }

    fn inconclusive(&self, reason: Inconclusive) -> Diagnostic {
        let plain = |message: &str| Diagnostic::error(Diagnostic::RUN, message);
        let about = |name, what: &str| self.at(self.named(name).span(Function::NAME_SITE), format!("`{name}` {what}"));
        match reason {
            Inconclusive::Fuel => plain(&format!("stopped after {} million steps", PROMPT_FUEL / 1_000_000))
                .with_help("it may never end; `forge run` runs a function without this limit"),
            Inconclusive::Depth => {
                plain("stopped: calls are nested too deeply").with_help("the recursion may never end")
            }
            Inconclusive::Memory => plain("stopped: a value grew too large for the interpreter"),
            Inconclusive::Cancelled | Inconclusive::Stopped => plain("cancelled"),
            Inconclusive::Endless => plain("stopped: it came back to the same state, so it would never end"),
            Inconclusive::Unspecified => plain("stopped: a spec reads a value that is unspecified"),
            Inconclusive::Assumption => plain("stopped: an `assume` is false on this run"),
            Inconclusive::Trapped(fault) => self.fault(&fault),
            Inconclusive::Hole(name) => about(name, "has a hole, and the run reached it"),
            Inconclusive::NoBody(name) => about(name, "has a source error, so it cannot be run"),
            Inconclusive::NoChoice(name) => about(name, "gave no value that its contract allows"),
            Inconclusive::Effect(message) => plain(&message),
            Inconclusive::Incomplete => plain("the answer depends on more values of a quantifier than a run can try"),
            Inconclusive::IllTyped => super::faults::failure("running", "a value does not have its type"),
        }
    }
}

pub fn parameter(function: &Function, position: usize) -> String {
    let local = &function.locals[position];
    let ty = check::type_name(&local.ty, &function.type_params, function.spelling);
    format!("{}: {ty}", local.name.unwrap_or_default())
}

/// The result; or, if there is none, what the `&mut` parameters became.
fn value(program: &Program, function: &Function, returned: &Returned) -> Reply {
    let mut changed =
        function.params.iter().filter(|param| param.passing.is_mutable()).map(|param| &function.local(param.local).ty);
    let (value, ty) = match &returned.changed[..] {
        [only]
            if function.result_type().is_unit()
                && let Some(ty) = changed.next() =>
        {
            (only.clone(), ty.clone())
        }
        [_, _, ..] if function.result_type().is_unit() => {
            (Value::data(0, returned.changed.clone()), Type::Tuple(changed.cloned().collect()))
        }
        _ => (returned.result.clone(), function.result_type().clone()),
    };
    Reply::Value { literal: redacted(program, &value, &ty), ty: check::type_name(&ty, &[], function.spelling) }
}

pub fn failed(sources: &Sources, diagnostics: Errors) -> Reply {
    let is_named = |name: &str| {
        diagnostics.iter().any(|said| said.file == name || said.labels.iter().any(|label| label.file == name))
    };
    let files = sources.files().filter(|&file| is_named(sources.path(file)));
    let document =
        |file| Document { name: sources.path(file).into(), text: Arc::from(sources.text(file)), unsaved: false };
    let documents: Documents = files.map(document).collect();
    Reply::Failed { diagnostics, documents }
}
