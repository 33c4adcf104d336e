//! The commands that put a question to the prover or the interpreter about one function:
//! `:fill`, `:ask`, `:why`, `:trace` and `:machine`; and the proof state and the live values that follow a cursor.

mod address;
mod ask;
mod callees;
mod fill;
mod live;
mod machine;
mod state;
mod trace;
mod why;

use std::cell::OnceCell;
use std::sync::Arc;

pub use address::goal_address;
pub use machine::Walk;

use super::evaluate::Evaluator;
use super::project::Project;
use super::report::Diagnostic;
use super::run::Verifier;
use super::{Cancel, Console, Reply, Settings, Snapshot, faults};
use crate::diagnostic::FileId;
use crate::ir::{Function, Spelling};
use crate::ladder::key;
use crate::ladder::{Context, Options, Verdict};
use crate::report::wording::Wording;
use crate::syntax;

/// The error is a `Reply::Failed`.
type Answered<T> = Result<T, Box<Reply>>;

pub struct Inquirer<'a> {
    evaluator: Evaluator<'a>,
    project: &'a Project,
    settings: &'a Settings,
    verifier: &'a Verifier,
    options: Options,
    keys: OnceCell<key::Table>,
}

fn usage(message: String, help: impl Into<String>) -> Box<Reply> {
    Reply::failed(Diagnostic::error(Diagnostic::USAGE, message).with_help(help)).into()
}

fn cancelled() -> Box<Reply> {
    Reply::failed(Diagnostic::error(Diagnostic::RUN, "cancelled")).into()
}

impl Snapshot {
    /// The error is forge's own failure.
    fn inquire<T: Send>(
        &self,
        doing: &str,
        cancel: &Cancel,
        ask: impl FnOnce(&Inquirer) -> T + Send,
    ) -> Result<T, Box<Diagnostic>> {
        faults::on_deep_stack(doing, || {
            let evaluator = Evaluator {
                project: &self.project,
                settings: &self.settings,
                perform: |_| Err("an argument has no effects".into()),
                console: Console::Prompt(&|_| {}),
                cancel,
            };
            ask(&Inquirer::new(evaluator, &self.verifier))
        })
    }
}

impl<'a> Inquirer<'a> {
    pub fn new(evaluator: Evaluator<'a>, verifier: &'a Verifier) -> Inquirer<'a> {
        let Evaluator { project, settings, .. } = evaluator;
        Inquirer { evaluator, project, settings, verifier, options: settings.ladder(), keys: OnceCell::new() }
    }

    fn context<'c>(&'c self, project: &'c Project) -> Context<'c> {
        Context::new(&project.checked.program, &self.options, self.verifier.solvers(), self.evaluator.cancel)
    }

    fn wording<'w>(&'w self, function: &'w Function) -> Wording<'w> {
        Wording::new(&self.project.checked.program, function, &self.project.sources)
    }

    fn verdict(&self, function: &Function) -> Answered<Arc<Verdict>> {
        let keys = self.keys.get_or_init(|| key::keys(&self.project.checked.program))[&function.name];
        self.verifier.verdict(&self.context(self.project), function, keys).ok_or_else(cancelled)
    }
}

type ExpressionParser = fn(FileId, &str) -> Result<syntax::ast::Expr, Vec<crate::diagnostic::Diagnostic>>;

/// For text that is to stand in `function`.
fn expression_parser(function: &Function) -> ExpressionParser {
    match function.spelling {
        Spelling::Thermite => syntax::parse_expression,
        Spelling::Mumei => syntax::parse_atom_expression,
        Spelling::Rust => syntax::parse_verus_expression,
    }
}
