//! Code and contracts as Rust for Verus, Kani or Creusot. One translation serves all three; a `Dialect` has the rest.
//! Lemmas are hints to forge's prover, and are left out.

mod code;
mod collections;
mod creusot;
mod dialect;
mod function;
mod instance;
mod kani;
mod logic;
mod text;
mod triggers;
mod types;
mod verus;

use indexmap::{IndexMap, IndexSet};

pub use creusot::CREUSOT;
pub use dialect::Dialect;
pub use kani::KANI;
pub use verus::VERUS;

use crate::diagnostic::Span;
use crate::ir::{Function, Name, Program, Type};
use text::Names;

/// What cannot be carried, as a noun: `a map`.
#[derive(Clone)]
pub struct Refusal {
    pub what: &'static str,
    pub place: Option<(Name, Span)>,
}

impl From<&'static str> for Refusal {
    fn from(what: &'static str) -> Refusal {
        Refusal { what, place: None }
    }
}

type Written<T> = Result<T, Refusal>;

/// A function, with its type arguments.
type Instance = (Name, Vec<Type>);

struct Crate<'a> {
    program: &'a Program,
    dialect: &'static Dialect,
    bound: u32,
    names: Names,
    /// Each with its name and its declaration.
    types: IndexMap<Type, (String, String)>,
    /// Every function that has been asked for or called, with its name.
    functions: IndexMap<Instance, String>,
}

impl Crate<'_> {
    /// Its position in `functions`.
    fn mention(&mut self, instance: Instance) -> usize {
        let entry = self.functions.entry(instance);
        let position = entry.index();
        entry.or_insert_with_key(|(name, _)| self.names.fresh(&name.item));
        position
    }
}

/// The file, with every root that can be carried and all that those need, and why each of the others cannot.
/// `with_inferred` gives a function with the facts that forge infers for it.
pub fn file(
    program: &Program,
    roots: &[Name],
    (dialect, bound): (&'static Dialect, u32),
    with_inferred: &dyn Fn(&Function) -> Function,
) -> (String, Vec<(Name, Refusal)>) {
    let (types, functions) = Default::default();
    let mut whole = Crate { program, dialect, bound, names: Names::new(), types, functions };
    roots.iter().for_each(|root| _ = whole.mention((*root, Vec::new())));
    let mut written: Vec<Written<function::Text>> = Vec::new();
    while let Some(((name, arguments), _)) = whole.functions.get_index(written.len()) {
        let original = program.function(*name);
        let needs_facts = original.loops().next().is_some() || !program.cycle(*name).is_empty();
        let full =
            if dialect.is_deductive && needs_facts { with_inferred(original) } else { Function::clone(original) };
        let function = instance::instance(program, full, arguments);
        written.push(function::write(&mut whole, &function, written.len(), written.len() < roots.len()));
    }
    let (mut kept, mut refused) = (IndexSet::new(), Vec::new());
    for (position, root) in roots.iter().enumerate() {
        match needed(position, &written) {
            Ok(all) => kept.extend(all),
            Err(refusal) => refused.push((*root, refusal)),
        }
    }
    kept.sort();
    let functions = kept.iter().filter_map(|position| written[*position].as_ref().ok()).map(|each| &each.text);
    let items: String =
        whole.types.values().map(|(_, text)| text).chain(functions).map(|item| format!("\n{item}")).collect();
    (text::indented(&(dialect.file)(&items, bound)), refused)
}

/// A function and all that it calls, transitively.
fn needed(root: usize, written: &[Written<function::Text>]) -> Written<IndexSet<usize>> {
    let (mut all, mut next) = (IndexSet::from([root]), 0);
    while let Some(position) = all.get_index(next) {
        all.extend(&written[*position].as_ref().map_err(Refusal::clone)?.callees);
        next += 1;
    }
    Ok(all)
}
