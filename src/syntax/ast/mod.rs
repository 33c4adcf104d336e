//! The tree that both spellings parse to. It keeps what was written: names are unresolved, and nothing is desugared.
//! Parentheses leave no node; they widen the span of what they hold.

mod bounds;
mod effect;
mod expr;
mod group;
mod item;
mod machine;
mod module;
mod pattern;
mod proof;
mod shift;
mod task;
mod walk;

pub use crate::ir::BinaryOp;
pub use bounds::*;
pub use effect::*;
pub use expr::*;
pub use group::*;
pub use item::*;
pub use machine::*;
pub use module::*;
pub use pattern::*;
pub use proof::*;
pub(super) use shift::Shift;
pub use task::*;
use ustr::Ustr;

use crate::diagnostic::Span;

/// No expression, pattern or type from the parser nests deeper than this.
pub const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ident {
    pub name: Ustr,
    pub span: Span,
}

/// `x`, `Shape::Circle`, `u32::MAX`, `Vec::<u8>::new`, or in a type `Map<K, V>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Never empty.
    pub segments: Vec<Ident>,
    /// The type arguments, on whichever segment they were written; first the qualifier, if `Path::qualified` made it.
    pub args: Vec<Type>,
    pub span: Span,
}

impl Path {
    /// The name, if the path is nothing more than one.
    pub fn as_ident(&self) -> Option<Ident> {
        match (&self.segments[..], &self.args[..]) {
            ([only], []) => Some(*only),
            _ => None,
        }
    }

    pub fn last(&self) -> Ident {
        self.segments[self.segments.len() - 1]
    }
}

impl From<Ident> for Path {
    fn from(name: Ident) -> Self {
        Path { segments: vec![name], args: Vec::new(), span: name.span }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `u32`, `Str`, `Self`, `T`, `Vec<T>`, `math::Point` (or `math.Point`).
    Named(Path),
    /// `&T` or `&mut T`.
    Ref { mutable: bool, inner: Box<Type> },
    /// `[T]`.
    Slice(Box<Type>),
    /// `[T; N]`.
    Array { element: Box<Type>, length: Box<Expr> },
    /// `(A, B)`; `()` is the empty tuple.
    Tuple(Vec<Type>),
    /// `i64 where v >= 0`: of a parameter, a result, a field or an alias.
    Where { base: Box<Type>, condition: Box<Expr> },
    /// `atom_ref(i64) -> i64 with E`, or with `fn` for `atom_ref`.
    Function { params: Vec<Type>, result: Option<Box<Type>>, effects: Vec<Effect> },
    /// `impl Bound + Other`; in a trait, what `type Name: Bound + Other;` is declared as.
    Impl(Vec<Path>),
    /// `Item = u8`, among the arguments of a bound.
    Binding { name: Ident, ty: Box<Type> },
    /// `<T as Trait>` or `<T>`, as the first argument of the path that it starts.
    As { ty: Box<Type>, of: Option<Path> },
    /// `_`.
    Infer,
}
