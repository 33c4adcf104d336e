//! Marks an attempt at an exercise. It passes when it is proved, and when each function's contract is proved to give
//! what the solution's gives, in whatever words: a caller with the solution's contract is verified against it.

use std::path::PathBuf;

use super::report::{Goal, Item, Level, Report, Status};
use super::{Batch, BatteryMode, Host, Settings};
use crate::diagnostic::FileId;
use crate::syntax::ast::{self, Body, FunctionKind, ItemKind};
use crate::syntax::{parse_file, words};

const FILE: &str = "exercise.th";
/// Ends the name of the caller that stands for a function's wanted contract.
const WANTED: &str = "_as_the_lesson_wants";

#[derive(Clone, Debug)]
pub struct Exercise {
    pub start: String,
    pub solution: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    Passed,
    /// It has an error or an unproved goal.
    Unproved,
    /// It may be proved, but it is not what was asked for.
    Refused(String),
}

/// An item, and its text without comments or layout.
struct Part<'a> {
    item: ast::Item,
    words: Vec<&'a str>,
}

impl Part<'_> {
    fn name(&self) -> Option<&'static str> {
        self.item.name().map(|name| name.name.as_str())
    }

    /// A function with a body to prove. Every other item gives contracts their meaning, and may not change.
    fn task(&self) -> Option<&ast::Function> {
        let ItemKind::Function(function) = &self.item.kind else { return None };
        let is_trusted = function.trusted.is_some()
            || self.item.attributes.iter().any(|mark| matches!(mark.name.name.as_str(), "boundary" | "slag"));
        (function.kind != FunctionKind::Spec && !is_trusted).then_some(function)
    }
}

fn parts(text: &str) -> Vec<Part<'_>> {
    let items = parse_file(FileId::default(), text).0.items.into_iter();
    items.map(|item| Part { words: words(&text[item.span.range()]), item }).collect()
}

impl Exercise {
    /// Waits for the verifier. It uses forge's default options, whatever the learner's session has.
    pub fn grade(&self, attempt: &str, solver_program: PathBuf) -> Grade {
        let (given, solved) = (parts(&self.start), parts(&self.solution));
        let is_given = |part: &&Part| given.iter().any(|other| other.name() == part.name());
        let callers =
            solved.iter().filter(is_given).filter_map(Part::task).filter_map(|task| caller(&self.solution, task));
        let program = format!("{attempt}\n{}", String::from_iter(callers));
        let batch = Batch {
            host: Host::in_memory(&[(FILE, &program)], solver_program),
            settings: Settings { battery: Some(BatteryMode::Off), require: Some(Level::L3), ..Settings::default() },
            paths: vec![FILE.into()],
        };
        let report = batch.check(&|_| {}).report;
        let is_caller = |name: &str| name.ends_with(WANTED);
        let is_broken = |item: &Item| !is_caller(&item.name) && item.fails && item.level.is_none();
        let mut errors = report.diagnostics.iter().filter(|said| said.is_error());
        if report.items.iter().any(|item| is_broken(item))
            || errors.any(|said| !said.item.iter().any(|at| is_caller(at)))
        {
            return Grade::Unproved;
        }
        let mut items = report.items.iter().filter(|item| item.file == FILE);
        let objection = self.tampering(&given, &solved, &parts(attempt));
        match objection.or_else(|| items.find_map(|item| self.objection(&given, &report, item))) {
            Some(reason) => Grade::Refused(reason),
            None if report.ok => Grade::Passed,
            None => Grade::Unproved,
        }
    }

    /// What was removed, or was changed or added so that a contract's words would mean something else.
    fn tampering(&self, given: &[Part], solved: &[Part], attempt: &[Part]) -> Option<String> {
        let changed = given.iter().find_map(|part| match (part.name(), part.task()) {
            (Some(name), _) if attempt.iter().all(|own| own.name() != Some(name)) => Some(format!("`{name}` is gone")),
            (_, Some(_)) => None,
            _ if attempt.iter().any(|own| own.words == part.words) => None,
            (name, None) => {
                Some(format!("`{}` was given, and must stay as it was", name.map_or(part.words.concat(), Into::into)))
            }
        });
        let used = [words(&self.start), words(&self.solution)].concat();
        let is_expected = |own: &Part| {
            let matches = |part: &Part| part.words == own.words || part.task().is_some() && part.name() == own.name();
            given.iter().chain(solved).any(matches)
        };
        let added = attempt.iter().filter(|own| !is_expected(own)).find_map(|own| match (&own.item.kind, own.name()) {
            (ItemKind::Function(_) | ItemKind::Const(_), Some(name)) if !used.contains(&name) => None,
            (ItemKind::Function(_) | ItemKind::Const(_), Some(name)) => {
                Some(format!("the exercise uses the name `{name}` already; choose another"))
            }
            _ => Some("you may add functions and constants here, but no types or imports".into()),
        });
        let calls = |parts: &[Part], name| parts.iter().any(|part| part.task().is_some() && part.words.contains(&name));
        let mut boundaries = given.iter().filter(|part| part.words.contains(&"boundary")).filter_map(Part::name);
        let skipped = boundaries.find(|name| calls(solved, *name) && !calls(attempt, *name));
        changed.or(added).or(skipped.map(|name| format!("the exercise is to use `{name}`, and nothing calls it")))
    }

    fn objection(&self, given: &[Part], report: &Report, item: &Item) -> Option<String> {
        let Some(name) = item.name.strip_suffix(WANTED) else {
            let may_be_trusted = given.iter().any(|part| part.name() == Some(&item.name) && part.task().is_none());
            return match item.status {
                Status::Trusted if !may_be_trusted => Some(format!("`{}` is taken on trust; prove it", item.name)),
                Status::Bounded | Status::Runtime => Some(format!("`{}` is not proved for all inputs", item.name)),
                _ => None,
            };
        };
        let error = report.diagnostics.iter().find(|said| said.is_error() && said.item.as_ref() == Some(&item.name));
        match error.map(|said| said.code) {
            Some("effect") => Some(format!("the effect row of `{name}` allows more than it needs to")),
            Some(_) => Some(format!("`{name}` must keep the parameters and the result that it was given")),
            None => item.failures().first().map(|goal| self.shortfall(name, goal)),
        }
    }

    /// A clause is quoted only if the learner was given it, since otherwise it is the answer.
    fn shortfall(&self, name: &str, goal: &Goal) -> String {
        let clause = words(&goal.text);
        match (goal.kind, &goal.counterexample) {
            ("precondition", Some(found)) => {
                format!("your precondition shuts out {}, which must be allowed", found.call.replace(WANTED, ""))
            }
            ("precondition", None) => format!("the precondition of `{name}` asks for more than it needs to"),
            (_, Some(found)) => format!("{} does not give what the lesson asks for", found.call.replace(WANTED, "")),
            _ if words(&self.start).windows(clause.len().max(1)).any(|given| given == clause) => {
                format!("`{name}` no longer promises `{}`; a weaker contract does not pass", goal.text)
            }
            _ => format!("the contract of `{name}` promises less than the lesson asks for"),
        }
    }
}

/// A function with the contract of `task`, which only calls the function of that name.
fn caller(solution: &str, task: &ast::Function) -> Option<String> {
    let Body::Expr(body) = &task.body else { return None };
    let (start, name_end) = (task.signature.range().start, task.name.span.range().end);
    let heading = format!("{}{WANTED}{}", &solution[start..name_end], &solution[name_end..body.span.range().start]);
    let arguments: Vec<&str> = task.params.iter().map(|param| param.name.name.as_str()).collect();
    let call = format!("{}({})", task.name.name, arguments.join(", "));
    Some(match task.kind {
        FunctionKind::Atom => format!("{heading}{call};\n"),
        _ => format!("{heading}{{ {call}{} }}\n", if task.result.is_none() { ";" } else { "" }),
    })
}
