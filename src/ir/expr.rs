//! Expressions. Operands are evaluated left to right unless a node says otherwise.
//!
//! An expression is in *spec mode* inside a clause, a measure, `Ghost`, `Assert`, `Assume`, `Quantify`, `Count`, a `Ghost(…)` value,
//! and the body of a spec function or a lemma. There, building or changing a struct raises no invariant goal.
//! In a spec function's body nothing raises a goal: a fault makes the whole call undefined, and it runs as zero.

use std::sync::Arc;

use dashu_int::IBig;
use serde::Serialize;
use ustr::Ustr;

use super::{Clause, IntType, Local, Measure, Name, Site, Type};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expr {
    pub kind: ExprKind,
    /// For an expression that never gives a value, the type that its context wants.
    pub ty: Type,
    /// Unique within the function.
    pub site: Site,
    /// The user wrote this very node at its site, so a mutant may change it. False for desugaring's own nodes.
    pub written: bool,
    /// It stands in a `Box::new`, which changes no value but needs `alloc`.
    #[serde(skip)]
    pub is_boxed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum ExprKind {
    Bool(bool),
    Int(IBig),
    Text(Arc<[u8]>),
    Local(Local),
    /// A parameter's value on entry.
    Old(Local),
    Not(Box<Expr>),
    /// Raises `overflow` when the node's type is `Int`.
    Negate(Box<Expr>),
    /// Wraps into the type. A cast that cannot change the value may be absent.
    Cast(Box<Expr>, IntType),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Prim(Prim, Vec<Expr>),
    /// A variant of the node's data type, or a tuple (variant 0). Fields are in declaration order.
    Construct(u32, Vec<Expr>),
    Is(Box<Expr>, u32),
    /// The checker guarantees the variant.
    Field {
        of: Box<Expr>,
        variant: u32,
        field: u32,
    },
    /// A missing `else` is an empty block.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Has the value of its last expression, or unit when it is empty. The others' values are dropped.
    Block(Vec<Expr>),
    /// Each local has one `Let`, and is in scope until the enclosing `Block` ends.
    Let(Local, Box<Expr>),
    /// Evaluates the value, then the place's indexes, and then walks the place.
    Assign(Place, Box<Expr>),
    /// `place = prim(place, operands…)`: evaluates the operands, then the place's indexes, and then walks it.
    Mutate(Place, Prim, Vec<Expr>),
    Call(Box<Call>),
    /// Moves an effect with states, and gives its new state. The place is the whole local that holds the state.
    Transition(Place, super::Move),
    /// Starts a task, and gives its `Task<T>`. The body changes no outer variable and never jumps out. Once the function
    /// has its result, it waits for the tasks that are kept and stops the others.
    Start(Box<Expr>),
    /// Its type is unit, or anything when it cannot end but by `Return`.
    Loop(Box<Loop>),
    /// Of the innermost loop; never in that loop's condition.
    Break,
    Continue,
    Return(Box<Expr>),
    /// Each clause is a goal and then a fact. What the `by` block learns stays inside it, and so does what a clause's
    /// own steps learn: see `Expr::has_steps`.
    Assert {
        clauses: Vec<Clause>,
        by: Option<Box<Expr>>,
    },
    /// A fact that nothing proves: its goal stays open. A run on which it is false says nothing.
    Assume(Box<Expr>),
    /// An erased statement: a `ghost let`, a lemma call or a `proof` block. It assigns only ghost locals and never jumps out.
    Ghost(Box<Expr>),
    Reveal(super::Hint),
    Quantify {
        quantifier: Quantifier,
        variable: Local,
        domain: Domain,
        body: Box<Expr>,
    },
    /// How many elements satisfy `predicate`.
    Count {
        sequence: Box<Expr>,
        element: Local,
        predicate: Box<Expr>,
    },
    /// The operand, with a goal that it is valid for the node's type: how a spec value enters code or a lemma.
    Conform(Box<Expr>),
    /// Any valid value of the node's type. Only the battery makes one, and it cannot be run.
    Arbitrary,
    Hole {
        name: Ustr,
        scope: Vec<Local>,
        /// Where it stands for statements: the variables that those could change.
        changes: Vec<Place>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
pub enum BinaryOp {
    /// These three raise `overflow` when the node's type is `Int`.
    Add,
    Sub,
    Mul,
    /// These two truncate and raise `division`; then, when the type is a signed `Int`, `overflow` for `MIN` by -1.
    Div,
    Rem,
    /// Two's complement, of any width.
    BitAnd,
    BitOr,
    BitXor,
    /// These two raise `shift`: the count is in `0..bits` when the type is `Int`, and in `0..=64` when it is exact.
    /// `Shl` drops the bits that leave an `Int`; `Shr` rounds down.
    Shl,
    Shr,
    /// By content, for every type.
    Eq,
    Ne,
    /// These four compare integers, or floats.
    Lt,
    Le,
    Gt,
    Ge,
    /// These three evaluate the right side only when the left does not decide.
    And,
    Or,
    Implies,
}

impl BinaryOp {
    pub const MAX_EXACT_SHIFT: u8 = 64;

    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Sub => "-",
            BinaryOp::Mul => "*",
            BinaryOp::Div => "/",
            BinaryOp::Rem => "%",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::Shl => "<<",
            BinaryOp::Shr => ">>",
            BinaryOp::Eq => "==",
            BinaryOp::Ne => "!=",
            BinaryOp::Lt => "<",
            BinaryOp::Le => "<=",
            BinaryOp::Gt => ">",
            BinaryOp::Ge => ">=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Implies => "==>",
        }
    }
}

/// Operations on collections and floats. Each gives a new value; a stated condition is a `bounds` goal at the node's site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Prim {
    /// `(elements…)`: a sequence or a string.
    Sequence,
    /// `(s)`: of a sequence, a string or a map.
    Len,
    /// `(s, i)`, `0 <= i < len`.
    Index,
    /// `Index` where desugaring guarantees the condition.
    Element,
    /// `(s)`, not empty.
    Last,
    /// `(s, lo, hi)`, `0 <= lo <= hi <= len`.
    Slice,
    /// `Slice` where desugaring guarantees the condition.
    Window,
    /// `(a, b)`.
    Concat,
    /// `(s, x)`.
    Push,
    /// `(s)`, not empty: the sequence without its last element.
    DropLast,
    /// `(s, i, x)`, `0 <= i <= len`.
    Insert,
    /// `(s, i)`, `0 <= i < len`: the sequence without that element.
    Remove,
    /// `(s, i, j)`, both below `len`.
    Swap,
    /// `(s, x)`: whether an element equals `x`.
    Contains,
    /// `(a, b)`: the same elements, equally often.
    Permutation,
    /// `()`.
    EmptyMap,
    /// `(m, k)`.
    HasKey,
    /// `(m, k)`: the value, where desugaring guarantees the key.
    Lookup,
    /// `(m, k, v)`.
    InsertKey,
    /// `(m, k)`.
    RemoveKey,
    /// `(value)`, for measures: 0 for a scalar; one more than its fields' sizes for a tuple or a data value;
    /// its length plus its elements' (or values') sizes for a collection.
    Size,
    Float(super::FloatOp),
    /// `(s, i, x)`, `0 <= i < len`. This and the next five are only in spec mode.
    Update,
    /// `(m, k)`, which it must have: the value.
    Entry,
    /// `(m)`: a map's keys, or a multiset's elements, as a sequence. They run in order, which no proof knows.
    Keys,
    /// `(s)`.
    ToMultiset,
    /// `(m, x)`: how often a multiset holds `x`.
    Multiplicity,
    /// `(f, arguments)`: calls a `spec_fn` on a tuple.
    Apply,
}

/// A variable, or a part of one. Changing it re-proves the invariant of every struct around the part, innermost
/// first, at the site of the node that changes it, unless that is among `Ties::lapses`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub root: Local,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Step {
    /// Of a struct or a tuple.
    Field(u32),
    /// Raises `bounds` at the site.
    Index(Site, Expr),
    /// `lo..hi`, only ever changed to a sequence of the same length. Raises `bounds` at the site.
    Range(Site, Expr, Expr),
    /// A variant of an enum, and a field of it. The checker guarantees the variant.
    Payload(u32, u32),
    /// The value of a map's key. The checker guarantees the key.
    Key(Site, Expr),
}

/// Values and the places' indexes are evaluated in order; then the places are walked, and after the call written
/// back in order. No two places share a root.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    pub callee: Name,
    pub type_args: Vec<Type>,
    /// One for each of the callee's bounds.
    pub evidence: Vec<super::Evidence>,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Arg {
    Value(Expr),
    Place(Place),
}

/// Each turn checks the invariants, evaluates the measure, tests the condition and runs the body.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// Counts the function's loops from 1, in source order.
    pub number: u16,
    pub invariants: Vec<Clause>,
    pub ending: Ending,
    pub condition: Expr,
    pub body: Expr,
    /// The locals in scope at the loop's head, shadowed ones left out.
    pub scope: Vec<Local>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Ending {
    /// A `for`: the condition is `index < end`, and each turn that reaches the head again adds one to `index`.
    Counter(Counter),
    /// On reaching the head again, it is below what it was, which was not negative. The goal is at its site.
    Measure(Measure),
    /// Must end, but has no measure: the `termination` goal is at the loop's site.
    Unstated,
    Diverges,
}

/// Three locals bound before the loop, `index` to `start`'s value. Nothing else assigns them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Counter {
    pub index: Local,
    pub start: Local,
    pub end: Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Quantifier {
    Forall,
    Exists,
    /// A value for which the body holds, if there is one. Equal predicates choose alike. Its domain is never a range.
    Choose,
    /// The `spec_fn` that gives the body, of a variable that is the tuple of its parameters and may have any shape.
    /// Where the body would fault, nothing is known of the result.
    Closure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Domain {
    /// `lo <= variable < hi`. The body must be well defined over all of it.
    Range(Box<Expr>, Box<Expr>),
    /// Every valid value of the variable's type.
    Type,
    /// Likewise, with values that code could not hold.
    Wider(super::Breadth),
}

impl Expr {
    /// A node that the user did not write.
    pub fn new(kind: ExprKind, ty: Type, site: Site) -> Expr {
        Expr { kind, ty, site, written: false, is_boxed: false }
    }
}
