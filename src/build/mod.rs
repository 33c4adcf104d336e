//! Turns verified functions into Rust, with their checks and their sandbox. It only makes text: the host compiles it.

mod bindings;
mod emit;
mod filter;
mod libraries;
pub mod runtime;
pub mod sandbox;
pub mod secrets;
mod system_calls;
mod unproved;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::bindings::{Bindings, Paths};
use self::emit::Emitter;
pub use self::emit::{identifier, reachable};
pub use self::libraries::provide_libraries;
use self::sandbox::Sandbox;
pub use self::unproved::{partly_checked, proved, undecidable_guard};
use crate::diagnostic::{Sources, Span};
use crate::ir::{Name, Program};

pub use crate::report::SIGNATURE;

/// What is checked at run time, beyond all that is not proved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Checks {
    /// Nothing that is proved for all inputs, but an entry's arguments.
    Boundary,
    /// Every `req` and `ens`.
    #[default]
    Contracts,
    /// Every `inv`, `dec` and `assert` too.
    All,
}

pub struct Order<'a> {
    /// A program has one.
    pub entries: &'a [Name],
    pub checks: Checks,
    pub traps_overflow: bool,
    /// The functions whose checks may be left out, as `proved` finds them.
    pub proved: &'a FxHashSet<Name>,
    pub bindings: &'a Bindings,
    /// The name and the text of each of the bindings' modules.
    pub modules: &'a [(String, String)],
}

/// Why something that was verified cannot be built.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub span: Option<Span>,
    pub message: String,
    pub help: String,
}

/// A crate's one file, but for the runtime.
pub struct Rust {
    text: String,
    pub has_tasks: bool,
    /// The line on which each of the user's modules starts, with its name.
    modules: Vec<(usize, String)>,
}

/// Whose text a line of the Rust is.
pub enum Author<'a> {
    Forge,
    /// It calls this path.
    Boundary(&'a str),
    /// With the line in the module's own file.
    Module(&'a str, usize),
}

const PREAMBLE: &str =
    "#![allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, unconditional_recursion)]\n\n";

impl Rust {
    /// `architecture` is the first part of a target's name.
    pub fn program(
        program: &Program,
        sources: &Sources,
        order: &Order,
        sandbox: &Sandbox,
        architecture: &str,
    ) -> Result<Rust, Refusal> {
        let filters = filter::compile(sandbox, architecture)?;
        Ok(Rust::of(
            program,
            Emitter::new(program, sources, order).program(order.entries[0], sandbox, &filters)?,
            order,
        ))
    }

    pub fn library(program: &Program, sources: &Sources, order: &Order) -> Result<Rust, Refusal> {
        Ok(Rust::of(program, Emitter::new(program, sources, order).library()?, order))
    }

    fn of(program: &Program, emitted: String, order: &Order) -> Rust {
        let mut rust = Rust {
            text: format!("// {SIGNATURE}\n{PREAMBLE}{emitted}"),
            has_tasks: emit::has_tasks(program, order.entries),
            modules: Vec::new(),
        };
        for (name, text) in order.modules {
            rust.text += &format!("mod {} {{\n", identifier(name));
            rust.modules.push((rust.text.lines().count(), name.clone()));
            rust.text += &format!("{}\n}}\n\n", text.trim_start_matches('\u{feff}').trim_end());
        }
        rust
    }

    /// For compiling against the runtime as a crate of its own.
    pub fn linked(&self) -> String {
        format!("{}use {} as rt;\n", self.text, runtime::CRATE)
    }

    pub fn standalone(&self) -> String {
        format!("{}mod rt {{\n{}}}\n", self.text, runtime::source())
    }

    /// Lines count from 1.
    pub fn author(&self, line: usize) -> Author<'_> {
        let Some(text) = self.text.lines().nth(line.wrapping_sub(1)) else { return Author::Forge };
        match self.modules.iter().rfind(|(start, _)| *start < line) {
            Some((_, name)) if libraries::is_library_module(name) => Author::Forge,
            Some((start, name)) => Author::Module(name, line - start),
            None => text.rsplit_once(emit::BOUNDARY_MARK).map_or(Author::Forge, |(_, path)| Author::Boundary(path)),
        }
    }
}
