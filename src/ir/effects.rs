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
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// What `read`, `write` and `net` act on: a name, or a path or domain with its quotes.
    pub target: Option<Ustr>,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.kind.keyword())?;
        self.target.map_or(Ok(()), |target| write!(f, "({target})"))
    }
}

/// The first place where a body needs an effect.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EffectUse {
    pub effect: Effect,
    pub site: Site,
    /// The callee that brings it in, if it is not the body's own.
    pub from: Option<Name>,
}
