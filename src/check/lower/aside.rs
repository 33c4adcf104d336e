//! Lowers a clause that is about a function but is no part of its text, such as a question at the prompt.

use super::{Access, Lowerer, Usage};
use crate::check::failure::{Outcome, fail};
use crate::check::resolve::environment::Environment;
use crate::diagnostic::Code;
use crate::ir::{Clause, Function, Local};
use crate::syntax::ast;

/// Gives the function with the clauses' sites and locals after its own.
pub fn aside(
    environment: &Environment,
    function: &Function,
    scope: &[Local],
    written: &ast::Expr,
) -> Outcome<(Function, Vec<Clause>)> {
    let mut lowerer = Lowerer::new(environment, function.name.module, written.span);
    (lowerer.spelling, lowerer.parameters) = (function.spelling, function.params.len());
    lowerer.type_params.clone_from(&function.type_params);
    if let Some(signature) = environment.get_signature(function.name) {
        (lowerer.name, lowerer.owner) = (function.name, signature.owner.clone());
    }
    lowerer.usages = vec![Usage { access: Access::Assignable, width: None }; function.locals.len()];
    (lowerer.locals, lowerer.spans) = (function.locals.clone(), function.spans.clone());
    lowerer.widths = vec![None; function.spans.len()];
    lowerer.scope = scope.iter().filter_map(|local| Some((function.local(*local).name?, *local))).collect();
    let clauses = lowerer.clause(written, 0)?;
    if !lowerer.uses.generated.is_empty() {
        return fail(
            Code::Contract,
            written.span,
            "a question cannot fold over a recursive type; name that in a spec function",
        );
    }
    Ok((Function { locals: lowerer.locals, spans: lowerer.spans, ..function.clone() }, clauses))
}
