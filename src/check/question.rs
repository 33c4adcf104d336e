//! Questions about a checked program that add nothing to it: a function that is in no file, and what a name means.

use std::sync::Arc;

use ustr::Ustr;

use super::failure::{Failure, Outcome};
use super::module::summaries;
use super::resolve::environment::Environment;
use super::resolve::names::Namespace;
use super::resolve::signature;
use super::{Checked, lower};
use crate::diagnostic::Diagnostic;
use crate::ir::{Clause, Function, Local, Name, Origin, PRELUDE, Program, Type};
use crate::syntax::ast;
use crate::validate::Openness;

/// A function that is in no file, and a program that holds it and all that was checked.
#[derive(Clone, Debug)]
pub struct CheckedExpression {
    pub program: Arc<Program>,
    pub function: Arc<Function>,
}

fn said<T>(outcome: Outcome<T>) -> Result<T, Vec<Diagnostic>> {
    outcome.map_err(|failure| vec![failure.into_diagnostic()])
}

/// An effect and a state that the function's `effect_pre` asks for, and that a program does not start with.
pub fn unmet_start(checked: &Checked, function: Name) -> Option<(Name, Ustr)> {
    let environment = checked.environment(function.module);
    let mut protocols = environment.get_signature(function)?.protocols.iter();
    protocols.find_map(|protocol| Some((protocol.effect, protocol.later_start(&environment)?)))
}

/// Checks an expression as if written in `module`. It may call spec functions, use combinators and have any effect.
/// With `expected`, it must have that type, as an entry's argument must.
pub fn check_expression(
    checked: &Checked,
    module: Ustr,
    expr: &ast::Expr,
    expected: Option<&Type>,
) -> Result<CheckedExpression, Vec<Diagnostic>> {
    let environment = checked.environment(module);
    said(
        lower::prompt(&environment, module, expr, expected)
            .and_then(|(function, uses)| checked.admit(&environment, function, uses)),
    )
}

/// Checks a clause as if it stood in `function` where `scope` is visible. The function gains its sites and locals.
pub fn check_clause(
    checked: &Checked,
    function: &Function,
    scope: &[Local],
    clause: &ast::Expr,
) -> Result<(Function, Vec<Clause>), Vec<Diagnostic>> {
    said(lower::aside(&checked.environment(function.name.module), function, scope, clause))
}

impl Checked {
    fn environment(&self, module: Ustr) -> Environment {
        Environment::new(Default::default(), self.declarations.clone(), module)
    }

    /// Takes a new function through the gate that a file's go through.
    fn admit(&self, environment: &Environment, function: Function, uses: lower::Uses) -> Outcome<CheckedExpression> {
        uses.mentions.iter().try_for_each(|(name, span)| environment.require(*name, *span))?;
        let mut functions: Vec<_> = [Arc::new(function)].into_iter().chain(uses.generated).collect();
        let openness = |(nth, function): (usize, &Arc<Function>)| {
            if nth == 0 { Openness::Open } else { summaries::openness(function) }
        };
        let openness: Vec<_> = functions.iter().enumerate().map(openness).map(Some).collect();
        let faults = summaries::admit(environment, &mut functions.iter_mut().zip(openness).collect::<Vec<_>>());
        match faults.into_iter().next() {
            Some((_, fault)) => Err(fault.error.into()),
            None => Ok(CheckedExpression {
                function: functions[0].clone(),
                program: Arc::new(self.program.with(functions)),
            }),
        }
    }

    /// Checks a lemma as if it were written in `module`, under a name that no call can reach.
    pub fn lemma(&self, module: Ustr, written: &ast::Function) -> Result<CheckedExpression, Vec<Diagnostic>> {
        let (environment, name) = (&self.environment(module), Name { module, item: "the question".into() });
        let signature = said(signature::declare(environment, name, &[], written, Default::default(), &mut Vec::new()))?;
        let mut lowered = lower::function(environment, &signature, written, Origin::User);
        said(lowered.failure.map_or(Ok(()), Err))?;
        lowered.interface.merge(lowered.body);
        said(self.admit(environment, lowered.function.expect("nothing failed"), lowered.interface))
    }

    /// The item that `path` names in `module`, even one with errors. For a variant, that is its enum.
    pub fn meaning(&self, module: Ustr, path: &[ast::Ident]) -> Option<Name> {
        let environment = self.environment(module);
        [Namespace::Code, Namespace::Types].into_iter().find_map(|namespace| {
            match environment.resolve(module, path, namespace).map_err(|failure| *failure) {
                Ok(meaning) => meaning.map(|meaning| meaning.item()),
                Err(Failure::Absent(name, _)) => Some(name),
                Err(_) => None,
            }
        })
    }

    /// A line of comment for each bound that a function's signature has from its body.
    pub fn unwritten_bounds(&self, item: &ast::Item) -> String {
        let ast::ItemKind::Function(written) = &item.kind else { return String::new() };
        let may_be_generic =
            !written.generics.is_empty() || written.params.iter().any(|param| param.name.name == "self");
        let own =
            may_be_generic.then(|| self.program.functions().find(|function| function.spans[0] == written.name.span));
        let bounds = own.flatten().map(|function| function.inferred_bounds()).unwrap_or_default();
        bounds.into_iter().flat_map(|bound| ["\n// Its body needs ".into(), bound, ".".into()]).collect()
    }

    /// The module that `module` imports under this alias.
    pub fn aliased(&self, module: Ustr, alias: Ustr) -> Option<Ustr> {
        *self.declarations.get(&module)?.scope.aliases.get(&alias)?
    }

    /// The modules whose items `module` can name without an alias, itself first.
    pub fn seen_from(&self, module: Ustr) -> Vec<Ustr> {
        let scope = self.declarations.get(&module).map(|module| &module.scope);
        let others = scope.into_iter().flat_map(|scope| scope.imported.iter().chain(&scope.roots));
        [module].into_iter().chain(others.copied()).chain([PRELUDE.into()]).collect()
    }
}
