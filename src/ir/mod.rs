//! The one typed, desugared tree for code and contracts, which `eval` runs and `vc` proves.
//! Nodes carry a `Site` rather than a span, so a function's serialised form ignores layout and comments.

mod compose;
mod effects;
mod expr;
mod float;
mod function;
mod machine;
mod obligation;
pub mod print;
mod program;
mod summary;
mod tasks;
mod ties;
mod traits;
mod types;
mod values;
mod walk;

pub use effects::{Effect, EffectKind, EffectUse, Move, OPERATION_PREFIX};
pub use expr::{Arg, BinaryOp, Call, Counter, Domain, Ending, Expr, ExprKind, Loop, Place, Prim, Quantifier, Step};
pub use float::{Float, FloatOp};
pub use function::{
    Body, C_PREFIX, Clause, Function, FunctionKind, Local, LocalInfo, Measure, Origin, Param, Passing, Site, Slag,
    Spelling,
};
pub use machine::{Machine, MachineMove, Switch};
pub use obligation::{GoalKind, Obligation};
pub use program::{Marking, Name, Program};
pub use summary::{Marker, MarkerBound, Resource, Summary};
pub use tasks::{FINISHED, Intrinsic, RUNNING, TASKS};
pub use ties::{Implementation, Reliance, Ties};
pub use traits::{Bound, Evidence, Impl, ImplId, Instance, Interface, Trait};
pub use types::{DataType, Field, IntType, MAX_LENGTH, Type, Variant, VariantShape};
pub use values::{Forward, Passed};
