//! The IR as Rust. Code becomes plain Rust on plain types, one copy for each instance of a generic function;
//! contracts become Rust on the runtime's `Int` and `Value`. Only what the entries reach is written.

mod arithmetic;
mod calls;
mod closures;
mod code;
mod collections;
mod effects;
mod entries;
mod floats;
mod foreign;
mod frame;
mod functions;
mod instance;
mod liveness;
mod ownership;
mod places;
mod quantifiers;
mod spec;
mod tasks;
mod text;
mod types;

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::functions::Form;
use self::text::Names;
use super::{Checks, Order, Refusal};
use crate::diagnostic::{Sources, Span};
use crate::ir::{Body, Function, Instance, Name, Origin, Program, Type};

pub use self::foreign::MARK as BOUNDARY_MARK;
pub use self::instance::reachable;

pub use self::tasks::has_tasks;
pub use self::text::identifier;

/// Only a recursion on ever larger types has so many.
const MAX_INSTANCES: usize = 200;

/// What becomes of the content of each `Ghost`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ghosts {
    Erased,
    /// They were being erased, but a check needs one.
    Missed,
    Kept,
}

pub struct Emitter<'a> {
    program: &'a Program,
    sources: &'a Sources,
    order: &'a Order<'a>,
    /// Some quantifier ranges over a whole type, so comparisons are watched and a clause can be in doubt.
    hunts: bool,
    /// The program has a `Secret`.
    hides_values: bool,
    is_library: bool,
    ghosts: Ghosts,
    run_by_tasks: FxHashSet<Name>,
    names: Names,
    instances: FxHashMap<Name, FxHashMap<Instance, Rc<Function>>>,
    borrowed: FxHashMap<Name, Rc<[bool]>>,
    copied: FxHashMap<Type, bool>,
    functions: FxHashMap<(Instance, Form), String>,
    pending: VecDeque<(Instance, Form)>,
    type_names: FxHashMap<Type, String>,
    descriptors: FxHashMap<Type, String>,
    /// By text and place.
    checks: IndexMap<(String, String), String>,
    /// What runs each closure of a contract. None until one is made or called.
    closures: Option<Vec<String>>,
    declarations: String,
    tables: String,
    /// The first thing that cannot be built. Emission goes on to the end of the function, and is thrown away.
    refusal: Option<Refusal>,
}

const HEADER: &str = "\
use rt::{Int, Value};
use std::collections::BTreeMap;

/// A field of an enum whose variant is known.
macro_rules! field {
($of:expr, $variant:path, $name:tt) => {
match $of { $variant { $name: field, .. } => field, _ => unreachable!() }
};
}

";

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program, sources: &'a Sources, order: &'a Order<'a>) -> Emitter<'a> {
        let reached = reachable(program, order.entries);
        let mut faults =
            reached.iter().filter_map(|name| crate::validate::validate(program, program.function(*name)).err());
        assert_eq!(faults.next().map(|invalid| invalid.error.message), None, "only valid functions are built");
        Emitter {
            program,
            sources,
            order,
            hunts: reached.iter().any(|name| quantifiers::ranges_over_a_type(program.function(*name))),
            hides_values: reached
                .iter()
                .any(|name| program.types_of(program.function(*name)).into_iter().any(Name::is_secret)),
            is_library: false,
            ghosts: if reached
                .iter()
                .any(|name| program.types_of(program.function(*name)).into_iter().any(Name::is_ghost))
            {
                Ghosts::Erased
            } else {
                Ghosts::Kept
            },
            run_by_tasks: tasks::run_by_tasks(program, &reached),
            names: Names::new(order.bindings.crates.keys().chain(order.bindings.modules.keys())),
            instances: Default::default(),
            borrowed: Default::default(),
            copied: Default::default(),
            functions: Default::default(),
            pending: Default::default(),
            type_names: Default::default(),
            descriptors: Default::default(),
            checks: Default::default(),
            closures: None,
            declarations: String::new(),
            tables: String::new(),
            refusal: None,
        }
    }

    /// The entries' own text, and all that it needs.
    fn finish(mut self, write_front: impl Fn(&mut Self) -> String) -> Result<String, Refusal> {
        let front = write_front(&mut self);
        self.declare_types_of_modules();
        let mut functions = String::new();
        while let Some((instance, form)) = self.pending.pop_front().filter(|_| self.refusal.is_none()) {
            functions += &self.function(&instance, form);
        }
        functions += &self.closure_dispatcher();
        if self.ghosts == Ghosts::Missed {
            return Emitter { ghosts: Ghosts::Kept, ..Emitter::new(self.program, self.sources, self.order) }
                .finish(write_front);
        }
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        let checks = self.checks.iter().map(|((text, place), name)| {
            let (text, place) = (text::quoted(text), text::quoted(place));
            let fields = format!("text: {text}, place: {place}, hides_values: {}", self.hides_values);
            format!("static {name}: rt::Check = rt::Check {{ {fields} }};\n")
        });
        let checks: String = checks.collect();
        Ok(text::indented(&[HEADER, &self.declarations, &front, &functions, &checks, "\n", &self.tables].concat()))
    }

    /// A foreign module is compiled whole, so it may name the types of boundaries that the entries never call.
    fn declare_types_of_modules(&mut self) {
        let (program, modules) = (self.program, self.order.modules);
        let boundaries = program.functions().filter(|function| {
            function.origin == Origin::User
                && function.type_params.is_empty()
                && matches!(function.body, Body::Boundary { .. })
        });
        for ty in boundaries.flat_map(|function| &function.locals).map(|local| &local.ty) {
            let mut names = Default::default();
            program.collect_types(ty, &mut names);
            if names.iter().any(|name| modules.iter().any(|(_, text)| text.contains(name.item.as_str()))) {
                self.rust_type(ty);
            }
        }
    }

    fn erases(&self, ty: &Type) -> bool {
        self.ghosts != Ghosts::Kept && ty.ghost_content().is_some()
    }

    /// Notes that a check reads or shows a value of this type.
    fn inspect(&mut self, ty: &Type) {
        if self.ghosts == Ghosts::Erased && self.program.holds_ghost(ty) {
            self.ghosts = Ghosts::Missed;
        }
    }

    fn refuse(&mut self, span: Span, message: String, help: &str) -> String {
        self.refusal.get_or_insert(Refusal { span: Some(span), message, help: help.into() });
        "()".into()
    }

    fn place(&self, span: Span) -> String {
        let position = self.sources.position(span);
        format!("{}:{}:{}", self.sources.path(span.file), position.line, position.column)
    }

    /// The name of the static that words a check.
    fn check(&mut self, text: String, span: Span) -> String {
        let (key, number) = ((text, self.place(span)), self.checks.len() + 1);
        self.checks.entry(key).or_insert_with(|| self.names.item(&format!("CHECK_{number}"))).clone()
    }

    /// Whether every goal of its body is proved for all inputs.
    fn is_proved(&self, function: &Function) -> bool {
        let is_forges_own = function.origin != Origin::User && !function.name.is_function_value();
        matches!(function.body, Body::Code(_)) && (is_forges_own || self.order.proved.contains(&function.name))
    }

    /// Whether its contract, and the conditions of its operations, go unchecked.
    fn is_trusted(&self, function: &Function) -> bool {
        self.is_proved(function) && (self.order.checks == Checks::Boundary || function.origin != Origin::User)
    }

    /// Whether its `inv`, `dec`, `assert` and ghost code run, and the invariants of what it builds are checked.
    fn is_annotated(&self, function: &Function) -> bool {
        !self.is_proved(function)
            || self.order.checks == Checks::All && function.origin == Origin::User
            || self.ghosts == Ghosts::Kept && function.makes_ghosts()
    }
}
