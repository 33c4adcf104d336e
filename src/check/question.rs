//! Questions about a checked program that add nothing to it: a function that is in no file, and what a name means.

use std::sync::Arc;

use ustr::Ustr;

use super::environment::Namespace;
use super::failure::Failure;
use super::{Checked, CheckedExpression, lower, signature};
use crate::diagnostic::Diagnostic;
use crate::ir::{Name, Origin};
use crate::syntax::ast;

impl Checked {
    /// Checks a lemma as if it were written in `module`, under a name that no call can reach.
    pub fn lemma(&self, module: Ustr, written: &ast::Function) -> Result<CheckedExpression, Vec<Diagnostic>> {
        let name = Name { module, item: "the question".into() };
        let signature = signature::declare(&self.environment, name, &[], written, Default::default(), &mut Vec::new())
            .map_err(|failure| vec![failure.into_diagnostic()])?;
        let lowered = lower::function(&self.environment, &signature, written, Origin::User);
        let Some(function) = lowered.function.filter(|_| lowered.failures.is_empty()).map(Arc::new) else {
            return Err(lowered.failures.into_iter().map(Failure::into_diagnostic).collect());
        };
        let added = lowered.interface.generated.into_iter().chain([function.clone()]);
        let program = self.program.with(added);
        Ok(CheckedExpression { program: Arc::new(program), function })
    }

    /// The item that `path` names in `module`, even one with errors. For a variant, that is its enum.
    pub fn meaning(&self, module: Ustr, path: &[ast::Ident]) -> Option<Name> {
        [Namespace::Values, Namespace::Types].into_iter().find_map(|namespace| {
            match self.environment.resolve(module, path, namespace).map_err(|failure| *failure) {
                Ok(meaning) => meaning.map(|meaning| meaning.item()),
                Err(Failure::Absent(name, _)) => Some(name),
                Err(_) => None,
            }
        })
    }

    /// The module that `module` imports under this alias.
    pub fn aliased(&self, module: Ustr, alias: Ustr) -> Option<Ustr> {
        *self.environment.scopes.get(&module)?.aliases.get(&alias)?
    }

    /// The modules whose items `module` can name without an alias, itself first.
    pub fn seen_from(&self, module: Ustr) -> Vec<Ustr> {
        let others = self
            .environment
            .scopes
            .get(&module)
            .into_iter()
            .flat_map(|scope| scope.imported.iter().chain(&scope.roots));
        [module].into_iter().chain(others.copied()).chain([super::PRELUDE.into()]).collect()
    }
}
