//! The one typed, desugared tree for code and contracts, which `eval` runs and `vc` proves.
//! Nodes carry a `Site` rather than a span, so a function's serialised form ignores layout and comments.

mod circles;
mod compose;
mod dependency;
mod effects;
mod expr;
mod float;
mod function;
mod ghost;
mod graph;
mod hint;
mod instance;
mod integers;
mod machine;
mod marks;
mod mathematics;
mod obligation;
pub mod print;
mod program;
mod summary;
mod tasks;
mod ties;
mod totality;
mod traits;
mod types;
mod values;
mod view;
mod walk;

pub use circles::{Circle, CircleKind};
pub use dependency::{Dependency, Need, Node, Part};
pub use graph::{Graph, Nodes, components};
pub use totality::{Breadth, Totality};
pub use view::View;

pub use effects::{Effect, EffectKind, EffectUse, Move, OPERATION_PREFIX};
pub use expr::{Arg, BinaryOp, Call, Counter, Domain, Ending, Expr, ExprKind, Loop, Place, Prim, Quantifier, Step};
pub use float::{Float, FloatOp};
pub use function::{
    Body, C_PREFIX, Clause, Function, FunctionKind, Local, LocalInfo, Measure, Origin, Param, Passing, Site, Slag,
    Spelling,
};
pub use hint::{Hint, Prover};
pub use integers::{IntType, Naming};
pub use machine::{Machine, MachineMove, Switch};
pub use marks::Marks;
pub use obligation::{GoalKind, Obligation};
pub use program::{Marking, Name, Program};
pub use summary::{Marker, MarkerBound, Resource, Summary};
pub use tasks::{FINISHED, Intrinsic, PRELUDE, RUNNING, TASKS};
pub use ties::{Implementation, Ties};
pub use traits::{Bound, Evidence, Impl, ImplId, Instance, Interface, Trait};
pub use types::{DataType, Derived, Field, MAX_ARRAY_LENGTH, MAX_LENGTH, Token, Type, Variant, VariantShape};
pub use values::{Forward, Passed};
