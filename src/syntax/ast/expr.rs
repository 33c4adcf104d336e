//! Expressions and statements, for code and contracts alike.

use dashu_int::IBig;
use ustr::Ustr;

use super::{BinaryOp, Clause, Ident, Path, Pattern, Type};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A variable, `result`, a constant, a variant, `u32::MAX`.
    Path(Path),
    /// `?0` or `?name`, without the `?`.
    Hole(Ustr),
    /// `(a, b)`; `()` is the empty tuple.
    Tuple(Vec<Expr>),
    /// `[a, b]`.
    Array(Vec<Expr>),
    /// `[value; count]`.
    Repeat {
        value: Box<Expr>,
        count: Box<Expr>,
    },
    /// `Point { x: 1, y, ..base }`. The short form `y` arrives as `y: y`.
    Struct {
        path: Path,
        fields: Vec<FieldValue>,
        base: Option<Box<Expr>>,
    },
    /// `-5` is a negation of the literal 5.
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `base ** exponent`.
    Power {
        base: Box<Expr>,
        exponent: Box<Expr>,
    },
    /// `a <= b < c`, with two or more comparisons, which holds if each one does.
    Chain {
        first: Box<Expr>,
        rest: Vec<(BinaryOp, Expr)>,
    },
    /// `place = value`, or with `op`, `place += value` and its kin.
    Assign {
        op: Option<BinaryOp>,
        place: Box<Expr>,
        value: Box<Expr>,
    },
    Cast {
        value: Box<Expr>,
        ty: Type,
    },
    /// `value is Variant`.
    Is {
        value: Box<Expr>,
        variant: Path,
    },
    /// Also variants with fields, `len(a)`, and combinators such as `forall_in(xs, |x| p)`.
    Call {
        callee: Path,
        args: Vec<Expr>,
    },
    /// Also `math.add(1, 2)`, where `math` is an import.
    MethodCall {
        receiver: Box<Expr>,
        method: Ident,
        args: Vec<Expr>,
    },
    /// A `MethodCall` with type arguments, as in `xs.collect::<Vec<u8>>()`.
    Instantiated {
        call: Box<Expr>,
        types: Vec<Type>,
    },
    /// Also `math.LIMIT`, where `math` is an import.
    Field {
        base: Box<Expr>,
        name: Ident,
    },
    /// `pair.0`.
    TupleField {
        base: Box<Expr>,
        index: u32,
    },
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    /// `base[lo..hi]`.
    Slice {
        base: Box<Expr>,
        range: Range,
    },
    /// `old(x)`.
    Old(Box<Expr>),
    /// `forall(i, lo, hi, body)`, `exists(k: T, body)`.
    Quantifier {
        quantifier: Quantifier,
        variable: Ident,
        domain: Domain,
        body: Box<Expr>,
    },
    /// `|x, acc| body`. Parses wherever an expression does.
    Closure {
        params: Vec<ClosureParam>,
        body: Box<Expr>,
    },
    Block(Block),
    /// `proof { … }`, and `ghost if` or `ghost match` as a block with only that.
    Proof(Block),
    /// `otherwise` is a `Block` or another `If`.
    If {
        condition: Condition,
        then: Block,
        otherwise: Option<Box<Expr>>,
    },
    Match {
        scrutinee: Box<Expr>,
        arms: Vec<Arm>,
    },
    Loop(Box<Loop>),
    Perform(Box<super::Perform>),
    Concurrent(Box<super::Concurrent>),
    /// `'label: loop { … }`. The body is a `Loop` or a `Block`.
    Labeled {
        label: Ident,
        body: Box<Expr>,
    },
    Break {
        label: Option<Ident>,
        value: Option<Box<Expr>>,
    },
    Continue(Option<Ident>),
    Return(Option<Box<Expr>>),
    /// `value?`.
    Try(Box<Expr>),
    /// A `bool`. Its names are in scope to the right of `&&` and `==>`, and in the block that it guards.
    Let {
        pattern: Box<Pattern>,
        value: Box<Expr>,
    },
    /// Anywhere but directly in an index or a `for`.
    Range(Range),
    /// `vec![…]` and its kin have one `Array` or `Repeat`, `map![k => v]` an `Array` of pairs, and `matches!` a `Let`
    /// with its guard after `&&`.
    Macro {
        name: Ident,
        args: Vec<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// Also `b'A'`, with the suffix `u8`. A suffix names an integer type.
    /// Negative only in a pattern.
    Int {
        value: IBig,
        suffix: Option<Ustr>,
    },
    /// Finite and not negative.
    Float(f64),
    Bool(bool),
    Str(Vec<u8>),
    Char(char),
    /// `b"…"`.
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldValue {
    pub name: Ident,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Not,
    Deref,
    Ref,
    RefMut,
}

/// `lo..hi` or `lo..=hi`.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub lo: Option<Box<Expr>>,
    pub hi: Option<Box<Expr>>,
    pub inclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
    /// Only over a type.
    Choose,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// `lo <= i < hi`.
    Range {
        lo: Box<Expr>,
        hi: Box<Expr>,
    },
    Type(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClosureParam {
    pub pattern: Pattern,
    pub ty: Option<Type>,
}

/// What an `if` or a `while` tests.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Bool(Box<Expr>),
    Let { pattern: Box<Pattern>, value: Box<Expr> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub kind: LoopKind,
    /// From the keyword to the end of the condition or range: new clauses go after it.
    pub head: Span,
    /// `inv`, `keeps`, `invariant`.
    pub invariants: Vec<Clause>,
    /// `dec`, `measures`, `decreases`. The parser refuses a second one.
    pub measure: Option<Clause>,
    pub body: Block,
    /// The `it` of Verus's `for x in it: xs`.
    pub progress: Option<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopKind {
    /// `loop`.
    Forever,
    While(Condition),
    /// `for variable in lo..hi`; the variable may be `_`.
    For {
        variable: Ident,
        lo: Expr,
        hi: Expr,
        inclusive: bool,
    },
    /// `for pattern in sequence`.
    ForEach {
        pattern: Pattern,
        sequence: Expr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The block's value. In an atom, a last expression is here even if a `;` follows it.
    pub tail: Option<Box<Expr>>,
    /// Includes the braces.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Includes the `;`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// `let mut x` is a binding pattern that is `mutable`.
    Let {
        ghost: bool,
        pattern: Pattern,
        ty: Option<Type>,
        value: Expr,
    },
    /// `let name: T;`, which gets its value later.
    Declare {
        name: Ident,
        mutable: bool,
        ty: Option<Type>,
    },
    /// `let pattern = value else { … };`
    LetElse {
        pattern: Pattern,
        ty: Option<Type>,
        value: Expr,
        otherwise: Block,
    },
    /// An expression whose value is dropped: an assignment, a call, a loop.
    Expr(Expr),
    /// `assert claim;` or `assert claim by { … }`.
    Assert {
        claim: Expr,
        by: Option<Block>,
    },
    Assume(Expr),
    /// `reveal(f);`
    Reveal(Path),
    Step(Box<super::ProofStep>),
}
