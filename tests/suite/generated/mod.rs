//! Seeded, well-typed programs with contracts, as source, in both spellings. Nothing in one is sure to hold: its
//! functions overflow, index out of bounds and break their clauses on some inputs, and every loop and recursion ends.

mod clauses;
pub mod composed;
mod contracts;
mod declarations;
mod expressions;
mod forms;
mod functions;
mod learning;
mod operations;
mod relays;
mod statements;
mod types;

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use forge::check::{self, ModuleSource, NoImports};
use forge::diagnostic::{self, Sources};
use forge::eval::Value;
use forge::ir::Program;

use self::clauses::Slot;
use self::declarations::Declarations;
use self::functions::{Body, Signature};
pub use self::relays::relays;
use self::types::{Type, Variable};

pub const MODULE: &str = "tested";

pub struct Checked {
    pub sources: Sources,
    pub program: Arc<Program>,
    pub errors: String,
}

pub fn checked(text: &str) -> Checked {
    let mut sources = Sources::new();
    let root = ModuleSource::new(MODULE, sources.add(if text.contains("verus!") { "a.rs" } else { MODULE }, text));
    let checked = check::check(&mut sources, &[root], &mut NoImports);
    let errors = checked.diagnostics.iter().filter(|said| said.is_error());
    let errors = errors.map(|said| diagnostic::render(said, &sources, false)).collect();
    Checked { sources, program: checked.program, errors }
}

/// Those that `FORGE_SEEDS` names, as in `100..200`, or else the usual ones.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(named) = std::env::var("FORGE_SEEDS") else { return usual };
    let (first, end) = named.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Functions `f0`, `f1`, … over every type, each with about `statements` of them. Their clauses are guesses.
pub fn program(seed: u64, functions: usize, statements: usize) -> String {
    let mut writer = Writer::new(seed, None);
    let declarations = Declarations::new(&mut writer);
    let each = (0..functions).map(|number| {
        let is_called = writer.random.bool();
        writer.function(format!("f{number}"), statements, is_called)
    });
    declarations.before(&each.collect::<String>())
}

/// A small program whose clauses were learned from its own runs: each held on all of them, or on all but a few.
pub struct Learned {
    pub text: String,
    /// The inputs of those runs, by function.
    pub inputs: Vec<(String, Vec<Vec<Value>>)>,
}

/// Each `variant` has the same code, and other clauses.
pub fn learned(seed: u64, variant: u64) -> Learned {
    let mut writer = Writer::new(seed, Some(Vec::new()));
    writer.narrow();
    let declarations = Declarations::new(&mut writer);
    let (mut functions, mut inputs) = (String::new(), Vec::new());
    let (count, mut random) = (writer.pick(&[1, 1, 1, 2, 2]), Rng::with_seed(writer.random.u64(..) ^ variant));
    for number in 0..count {
        let (name, is_called) = (format!("f{number}"), number + 1 < count);
        let function = match writer.pick(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            0 if writer.one_in(5) => writer.lemma(name.clone()),
            statements => writer.function(name.clone(), statements, is_called),
        };
        let slots = writer.slots.replace(Vec::new()).unwrap();
        let draft = declarations.before(&(functions.clone() + &learning::draft(&function, &slots)));
        let (clauses, tried) = learning::learn(&draft, &name, &slots, is_called, &mut random);
        functions += &learning::filled(&function, &slots, clauses);
        inputs.push((name, tried));
    }
    Learned { text: declarations.before(&functions), inputs }
}

struct Writer {
    random: Rng,
    /// The places for clauses in the function being written. None if clauses are guessed on the spot.
    slots: Option<Vec<Slot>>,
    /// The types to prefer; empty for all.
    palette: Vec<Type>,
    uses_bits: bool,
    /// Whether terms may call the spec functions that differ from program to program.
    has_specs: bool,
    callees: Vec<Signature>,
    body: Body,
}

impl Writer {
    fn new(seed: u64, slots: Option<Vec<Slot>>) -> Writer {
        let (random, palette, callees, body) = (Rng::with_seed(seed), Vec::new(), Vec::new(), Body::default());
        Writer { random, slots, palette, uses_bits: true, has_specs: false, callees, body }
    }

    /// Few features at a time meet each other more often, and leave the provers a chance.
    fn narrow(&mut self) {
        self.uses_bits = self.one_in(5);
        self.palette = match self.random.usize(..8) {
            0 | 1 => vec![self.pick(&[Type::U8, Type::I8])],
            2 => vec![self.integer_type(), self.integer_type()],
            _ => vec![self.any_type(), self.any_type()],
        };
    }

    fn learns(&self) -> bool {
        self.slots.is_some()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    /// Whether to write something that is likely to fail. A callee seldom does, or it would hide its callers.
    fn is_daring(&mut self) -> bool {
        self.one_in(if self.body.is_called { 12 } else { 2 })
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn declare(&mut self, ty: &Type, is_mutable: bool) -> String {
        self.body.names_used += 1;
        let name = format!("v{}", self.body.names_used);
        self.body.scope.push(Variable { name: name.clone(), ty: ty.clone(), is_mutable, is_lent: false });
        name
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.scope.clone();
        let written = write(self);
        self.body.scope = outer;
        written
    }
}
