//! Effect rows: what a function may do besides giving its result.

use std::fmt;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{Name, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EffectKind {
    Read,
    Write,
    Net,
    Alloc,
    Time,
    Rand,
    Panic,
    Diverge,
    Term,
    /// By an `effect` item. A row that has one also has the built-in effects that it includes.
    Declared(Name),
}

impl EffectKind {
    pub const ALL: [EffectKind; 9] = {
        use EffectKind::*;
        [Read, Write, Net, Alloc, Time, Rand, Panic, Diverge, Term]
    };

    pub fn keyword(self) -> &'static str {
        match self {
            EffectKind::Read => "read",
            EffectKind::Write => "write",
            EffectKind::Net => "net",
            EffectKind::Alloc => "alloc",
            EffectKind::Time => "time",
            EffectKind::Rand => "rand",
            EffectKind::Panic => "panic",
            EffectKind::Diverge => "diverge",
            EffectKind::Term => "term",
            EffectKind::Declared(name) => name.item.as_str(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// What `read`, `write` and `net` act on: a name, or a path or domain with its quotes.
    pub target: Option<Ustr>,
}

impl Effect {
    pub const ALLOC: Effect = Effect { kind: EffectKind::Alloc, target: None };
    pub const DIVERGE: Effect = Effect { kind: EffectKind::Diverge, target: None };

    pub fn declared(name: Name) -> Effect {
        Effect { kind: EffectKind::Declared(name), target: None }
    }

    pub fn as_declared(self) -> Option<Name> {
        if let EffectKind::Declared(name) = self.kind { Some(name) } else { None }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.kind.keyword())?;
        self.target.map_or(Ok(()), |target| write!(f, "({target})"))
    }
}

/// The first place where a body needs an effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct EffectUse {
    pub effect: Effect,
    pub site: Site,
    /// The callee that brings it in, if it is not the body's own.
    pub from: Option<Name>,
}

/// `perform Log.write(…)` calls a generated boundary whose path is this and then `Log.write`.
pub const OPERATION_PREFIX: &str = "perform ";

/// How an effect with states goes on. States are numbered as the variants of the effect's type.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Move {
    /// A `perform`: from and to, for each state that allows it.
    Operation(Vec<(u32, u32)>),
    /// Just before a call: the state in which the callee starts.
    Call(u32),
    /// Just after it: the state that the callee promises. Without one, a run takes the state of the effect's
    /// latest move, and the prover any state.
    Resume(Option<u32>),
    /// On the way out: the function's own `effect_post`.
    Leave(u32),
}

impl Move {
    /// From and to. A move that has any raises `effect-state` in every other state.
    pub fn steps(&self) -> Vec<(u32, u32)> {
        match self {
            Move::Operation(steps) => steps.clone(),
            Move::Call(state) | Move::Leave(state) => vec![(*state, *state)],
            Move::Resume(_) => Vec::new(),
        }
    }
}

/// Of the module in the name of an effect parameter.
const PARAMETER_PREFIX: &str = "\0effect of ";

impl Effect {
    /// The `E` of `owner<E: Effect>`, which stands for whatever the functions that it is given do.
    pub fn parameter(owner: Name, name: Ustr) -> Effect {
        Effect::declared(Name { module: format!("{PARAMETER_PREFIX}{owner} in {}", owner.module).into(), item: name })
    }

    pub fn is_parameter(self) -> bool {
        self.as_declared().is_some_and(|name| name.module.starts_with(PARAMETER_PREFIX))
    }
}
