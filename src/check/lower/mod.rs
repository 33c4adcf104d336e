//! Types one item's expressions and lowers them to the IR, desugaring as it goes.

mod arrays;
mod aside;
mod blocks;
mod borrows;
mod bounds;
mod calls;
mod chains;
mod clauses;
mod combinators;
mod conditions;
mod construct;
mod conversions;
mod coverage;
mod defaults;
mod deferred;
mod derived;
mod dispatch;
mod entries;
mod exact;
mod expression;
mod floats;
mod flow;
mod fold;
mod formatting;
mod function_params;
mod function_values;
mod ghosts;
mod in_place;

mod inlining;
mod items;
mod labels;
mod lapses;
mod laws;
mod library;
mod loans;
mod loops;
mod macros;
mod marks;
mod matching;
mod members;
mod methods;
mod nodes;
mod operators;
mod orders;
mod overloading;
mod patterns;
mod payloads;
mod perform;
mod places;
mod power;
mod proofs;
mod protocols;
mod ranges;
mod recovery;
mod refinements;
mod routes;
mod schemes;
mod spec_methods;
mod spec_values;
mod tasks;
mod text;
mod tokens;
mod typing;
mod unseen;
mod verus_functions;
mod verus_methods;
mod widths;

use std::sync::Arc;

pub use aside::aside;
pub use clauses::measure_prim;
pub use derived::underived;

pub use items::{Lowered, constant, draft, function, invariants, prompt};
pub use laws::law;
pub use perform::effect_condition;

pub use refinements::alias;
pub use tokens::{blank, claims_about};
use ustr::Ustr;

use crate::check::infer::unifier::Unifier;
use crate::check::resolve::environment::Environment;
use crate::diagnostic::Span;
use crate::ir::{Function, IntType, Local, LocalInfo, Name, Resource, Spelling, Type};

/// What a part of an item needs from the rest of the program.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub mentions: Vec<(Name, Span)>,
    pub generated: Vec<Arc<Function>>,
    /// It makes a collection, so `alloc` is not idle in its row even where it is not required.
    pub may_allocate: bool,
}

impl Uses {
    /// Adds what another part of the same interface names.
    pub fn merge(&mut self, other: Uses) {
        self.mentions.extend(other.mentions);
        self.generated.extend(other.generated);
    }

    /// Leaves these empty. A function may have been generated several times, as a closure inside another is.
    fn take(&mut self) -> Uses {
        let mut seen = rustc_hash::FxHashSet::default();
        self.generated.retain(|function| seen.insert(function.name));
        std::mem::take(self)
    }
}

/// A count of a function's locals and sites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub locals: usize,
    pub sites: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Code,
    /// A lemma's body or a `by` block: statements, with exact integers.
    Proof,
    /// A spec function's body.
    Definition,
    /// A clause, or anything else that only has a value.
    Clause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Fixed,
    Assignable,
    /// A `&mut`: a parameter, or a name for a place.
    Lent,
    /// A `&mut [T]` parameter, whose length stays.
    LentSlice,
    /// An atom's slice, while it is being found out whether the body stores into it.
    LentIfStored,
}

#[derive(Clone, Copy)]
struct Usage {
    access: Access,
    width: Option<IntType>,
}

struct Lowerer<'a> {
    environment: &'a Environment,
    module: Ustr,
    spelling: Spelling,
    type_params: Vec<Ustr>,
    owner: crate::check::resolve::traits::Owner,
    /// Of the item, after which its function values are named.
    name: Name,
    /// By where each is made, or is a parameter.
    callables: indexmap::IndexMap<Span, function_values::Callable>,
    in_closure: bool,
    /// There, a name that stands as a value is a variable even if a function has it too.
    in_law: bool,
    mode: Mode,
    /// At the prompt, code may use what is otherwise for contracts.
    at_prompt: bool,
    may_diverge: bool,
    /// The atom whose signature this pass completes, with its result's type.
    drafting: Option<(Name, Type)>,
    /// In an invariant, the value whose fields are in scope.
    subject: Option<Local>,
    parameters: usize,
    locals: Vec<LocalInfo>,
    usages: Vec<Usage>,
    spans: Vec<Span>,
    /// By site: the machine type that an exact integer would have in code, which decides what a cast does.
    widths: Vec<Option<IntType>>,
    scope: Vec<(Ustr, Local)>,
    /// The type that `return` takes, where it is allowed.
    returns: Option<Type>,
    in_loop: bool,
    enclosing: Vec<labels::Enclosing>,
    /// The flags that a test after a loop reads, to take a jump on.
    relayed: Vec<Local>,
    borrows: borrows::Borrows,
    /// The variables whose `let` has no value, each with whether it is mutable.
    deferred: Vec<(Local, bool)>,
    recovery: recovery::Recovery,
    /// Locals below this index cannot be assigned here.
    first_assignable: usize,
    in_old: bool,
    loop_count: u16,
    assert_count: u16,
    /// The block of the `assert forall … by` whose claim is being lowered: the one proof that a clause may hold.
    steps_in_claim: Option<Span>,
    /// The parameters that are written `Ghost(name)`.
    ghost_patterns: Vec<Local>,
    stored: Vec<Local>,
    /// The local that holds the state of each effect that has states.
    states: Vec<(Name, Local)>,
    /// The resource and the head of the innermost `acquire` around here.
    holding: Option<(Name, Span)>,
    /// Those that the function lists, and that its body has acquired so far.
    resources: Vec<Resource>,
    /// The variables whose written type has conditions.
    refined: Vec<(Local, crate::check::resolve::aliases::Refinement)>,
    /// A method's receiver that has been lowered to find the method, until it is asked for again.
    receiver: Option<(Span, crate::ir::Expr)>,
    /// What `::<…>` gives the methods at these places, until their calls take it.
    method_arguments: Vec<(Span, Vec<crate::syntax::ast::Type>)>,
    ties: crate::ir::Ties,
    uses: Uses,
    types: Unifier,
}

impl<'a> Lowerer<'a> {
    /// `name` is the text of site 0.
    fn new(environment: &'a Environment, module: Ustr, name: Span) -> Self {
        Lowerer {
            environment,
            module,
            spelling: if environment.is_rust(module) { Spelling::Rust } else { Spelling::Thermite },
            type_params: Vec::new(),
            mode: Mode::Code,
            at_prompt: false,
            may_diverge: false,
            drafting: None,
            subject: None,
            parameters: 0,
            locals: Vec::new(),
            usages: Vec::new(),
            spans: vec![name],
            widths: vec![None],
            scope: Vec::new(),
            returns: None,
            in_loop: false,
            enclosing: Vec::new(),
            relayed: Vec::new(),
            borrows: Default::default(),
            deferred: Vec::new(),
            recovery: Default::default(),
            first_assignable: 0,
            in_old: false,
            loop_count: 0,
            assert_count: 0,
            steps_in_claim: None,
            ghost_patterns: Vec::new(),
            stored: Vec::new(),
            states: Vec::new(),
            holding: None,
            resources: Vec::new(),
            owner: Default::default(),
            name: Name { module, item: Ustr::default() },
            callables: Default::default(),
            in_closure: false,
            in_law: false,
            refined: Vec::new(),
            receiver: None,
            method_arguments: Vec::new(),
            ties: Default::default(),
            uses: Uses::default(),
            types: Unifier::default(),
        }
    }

    fn in_code(&self) -> bool {
        self.mode == Mode::Code
    }

    fn in_atom(&self) -> bool {
        self.spelling == Spelling::Mumei
    }

    fn extent(&self) -> Extent {
        Extent { locals: self.locals.len(), sites: self.spans.len() }
    }

    fn truncate(&mut self, extent: Extent) {
        self.locals.truncate(extent.locals);
        self.usages.truncate(extent.locals);
        self.spans.truncate(extent.sites);
        self.widths.truncate(extent.sites);
        self.ties.truncate(extent.sites);
        self.borrows.truncate(extent);
        self.relayed.retain(|local| local.index() < extent.locals);
        self.deferred.retain(|(local, _)| local.index() < extent.locals);
        self.recovery.unknowable.retain(|local| local.index() < extent.locals);
        self.refined.retain(|(local, _)| local.index() < extent.locals);
    }

    /// Runs `lower` in `mode`, where it can neither jump out nor assign what is outside it.
    fn enclosed<T>(&mut self, mode: Mode, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.mode, self.returns.take(), std::mem::take(&mut self.in_loop), self.first_assignable);
        (self.mode, self.first_assignable) = (mode, self.locals.len());
        let lowered = lower(self);
        (self.mode, self.returns, self.in_loop, self.first_assignable) = outer;
        lowered
    }

    /// Runs `lower`, and forgets the names that it binds.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let lowered = lower(self);
        self.scope.truncate(depth);
        lowered
    }
}
