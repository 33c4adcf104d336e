//! Names, types, ownership and effects: turns source files into a closed `ir::Program`.
//! An error in one item leaves the others checked, and what cannot be lowered faithfully is an error.

mod aliases;
mod constant;
mod data;
mod declared_effects;
mod effects;
mod environment;
mod failure;
mod function_types;
mod groups;
mod infer;
mod interface;
mod items;
mod lower;
mod machines;
mod modules;
mod ownership;
mod prune;
mod question;
mod recursion;
mod resources;
mod signature;
mod stand_ins;
#[cfg(test)]
mod tests;
mod tokens;
mod traits;
mod types;
pub mod vocabulary;

use std::sync::Arc;

pub use interface::{Checked, CheckedExpression, Declared, ItemKind, Loader, Module, ModuleSource, NoImports};
pub use tokens::prop_of;
pub use types::type_name;
use ustr::Ustr;

use crate::diagnostic::{Diagnostic, Sources};
use crate::ir::{Clause, Function, Local, Type};
use crate::syntax::ast;

/// The module that every other one sees.
pub const PRELUDE: &str = "std/prelude";

/// The embedded modules, as id and text. Giving one as a root, under its id, checks it as user code.
pub const LIBRARY: &[(&str, &str)] = {
    macro_rules! embedded {
        ($($name:literal)*) => { &[$((concat!("std/", $name), include_str!(concat!("../../stdlib/", $name, ".th"))),)*] };
    }
    embedded!("prelude" "alloc" "failure" "fs" "http" "io" "json" "math" "net" "random" "tasks" "term" "time" "traits")
};

/// Parses and checks `roots` and all that they import. The library files that it reads are added to `sources`.
pub fn check(sources: &mut Sources, roots: &[ModuleSource], loader: &mut dyn Loader) -> Checked {
    items::check(&modules::load(sources, roots, loader))
}

/// An effect and a state that the function's `effect_pre` asks for, and that a program does not start with.
pub fn unmet_start(checked: &Checked, function: crate::ir::Name) -> Option<(crate::ir::Name, Ustr)> {
    let mut protocols = checked.environment.signatures.get(&function)?.protocols.iter();
    protocols.find_map(|protocol| Some((protocol.effect, protocol.later_start(&checked.environment)?)))
}

/// Checks an expression as if written in `module`. It may call spec functions, use combinators and have any effect.
/// With `expected`, it must have that type, as an entry's argument must.
pub fn check_expression(
    checked: &Checked,
    module: Ustr,
    expr: &ast::Expr,
    expected: Option<&Type>,
) -> Result<CheckedExpression, Vec<Diagnostic>> {
    let environment = &checked.environment;
    let (mut function, uses) =
        lower::prompt(environment, module, expr, expected).map_err(|failure| vec![failure.into_diagnostic()])?;
    if let Some(leak) = effects::leak_through_generic(&environment.inspecting, &uses) {
        return Err(vec![leak]);
    }
    if let Some(disorder) = environment.resources.first_disorder(&function, &uses) {
        return Err(vec![disorder]);
    }
    ownership::check(environment, &checked.program, &function).map_err(|error| vec![*error])?;
    function.used_effects = effects::used(&uses, |callee| &checked.program.function(callee).effects);
    function.effects = function.used_effects.iter().map(|used| used.effect).collect();
    let function = Arc::new(function);
    let program = Arc::new(checked.program.with(uses.generated.into_iter().chain([function.clone()])));
    Ok(CheckedExpression { program, function })
}

/// Checks a clause as if it stood in `function` where `scope` is visible. The function gains its sites and locals.
pub fn check_clause(
    checked: &Checked,
    function: &Function,
    scope: &[Local],
    clause: &ast::Expr,
) -> Result<(Function, Vec<Clause>), Vec<Diagnostic>> {
    lower::aside(&checked.environment, function, scope, clause).map_err(|failure| vec![failure.into_diagnostic()])
}
