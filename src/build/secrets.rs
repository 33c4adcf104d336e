//! What a real run may show of a program that has a `Secret`. Contracts, operators and the library work on a secret's
//! content, where no type marks it; so a failed check of such a program shows only variables whose types are its own.

use super::reachable;
use crate::ir::{Expr, Function, FunctionKind, Local, Name, Origin, Program, Type};

pub fn holds_secret(program: &Program, ty: &Type) -> bool {
    let mut names = Default::default();
    program.collect_types(ty, &mut names);
    names.iter().any(|name| name.is_secret())
}

/// Whether the function, or any that it reaches, has a secret. It need not be in the program.
pub fn handles_secrets(program: &Program, function: &Function) -> bool {
    let has_one = |function: &Function| program.types_of(function).into_iter().any(Name::is_secret);
    let called: Vec<Name> = function.contract().chain(function.body.expr()).flat_map(Expr::callees).collect();
    let own = program.get(function.name).map(|_| function.name);
    let reached = reachable(program, &Vec::from_iter(own.into_iter().chain(called)));
    has_one(function) || reached.into_iter().any(|name| has_one(program.function(name)))
}

/// Whether any secret in the variable is sure to be marked by its type.
pub fn keeps_marks(function: &Function, local: Local) -> bool {
    function.kind == FunctionKind::Code
        && function.origin == Origin::User
        && !function.name.is_function_value()
        && !function.local(local).ghost
}
