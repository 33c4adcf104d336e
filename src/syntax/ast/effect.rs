//! Declared effects: the item, the states that a contract names, and `perform`.

use super::{Clause, Expr, Ident, Param, Path};
use crate::diagnostic::Span;

/// `effect Read(path: Str) where …;`, `effect Get parent: Net;`, `effect Door states: […]; …`.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectItem {
    pub name: Ident,
    pub params: Vec<Param>,
    /// `where`.
    pub conditions: Vec<Clause>,
    pub parents: Vec<super::Effect>,
    pub includes: Vec<super::Effect>,
    pub states: Vec<Ident>,
    pub initial: Option<Ident>,
    pub transitions: Vec<Transition>,
}

/// `transition open: Shut | Ajar -> Open`.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub operation: Ident,
    pub from: Vec<Ident>,
    pub to: Ident,
}

/// `Door: Shut`, in `effect_pre` or `effect_post`.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectState {
    pub effect: Path,
    pub state: Ident,
    pub span: Span,
}

/// `perform Door.open(a)`; without arguments, the parentheses are optional.
#[derive(Clone, Debug, PartialEq)]
pub struct Perform {
    pub effect: Path,
    pub operation: Ident,
    pub args: Vec<Expr>,
}
