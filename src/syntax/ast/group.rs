//! Type aliases, and the items that hold others: `impl`, `trait`, `extern` and `mod`.

use super::{Clause, Expr, Generic, Ident, Item, Path, Text, Type};
use crate::diagnostic::Span;

/// `type Nat = i64 where v >= 0;`
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub name: Ident,
    pub generics: Vec<Generic>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub kind: GroupKind,
    /// A trait's name; for the others, the text before the `{`.
    pub title: Ident,
    /// Between the braces.
    pub inside: Span,
    /// A `fn` among them that has no clause, or an atom's clauses, arrives as an atom.
    pub members: Vec<Item>,
    /// What its `where` says of other types than its own parameters.
    pub predicates: Vec<super::Predicate>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupKind {
    /// `impl<T> Target` or `impl<T> Trait for Target`.
    Impl { generics: Vec<Generic>, of: Option<Path>, target: Type },
    /// `trait Name<T>: Parent + Other`.
    Trait { generics: Vec<Generic>, parents: Vec<Path> },
    /// `mod name`, whose members are items of any kind.
    Module { name: Ident },
    /// `extern "C"`.
    Extern { abi: Option<Text> },
}

/// `law commutes: join(a, b) == join(b, a);`
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    pub name: Ident,
    pub claim: Expr,
}

/// `contract(f): requires: E, ensures: E;`
#[derive(Clone, Debug, PartialEq)]
pub struct ParamContract {
    pub param: Ident,
    pub requires: Vec<Clause>,
    pub ensures: Vec<Clause>,
    pub span: Span,
}
