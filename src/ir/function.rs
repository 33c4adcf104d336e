//! Functions, spec functions and lemmas, with their contracts.

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{Effect, EffectKind, EffectUse, Expr, ExprKind, Name, Type};
use crate::diagnostic::Span;

/// A place in one function. Sites are numbered by the function's structure alone; `Function::span` finds the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site(pub u32);

/// An index into `Function::locals`. The parameters come first, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Local(pub u32);

impl Local {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LocalInfo {
    /// None for desugaring's temporaries.
    pub name: Option<Ustr>,
    pub ty: Type,
    /// Bound in spec mode, so its value need not be valid for its type.
    pub ghost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Param {
    pub local: Local,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Passing {
    Value,
    Ref,
    Mut,
    /// `&mut [T]`: the checker guarantees that the length stays.
    MutSlice,
}

impl Passing {
    pub fn is_mutable(self) -> bool {
        matches!(self, Passing::Mut | Passing::MutSlice)
    }
}

/// One top-level conjunct of a `req`, `ens`, `inv` or `assert`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Clause {
    /// The site of the clause's own goals; its span is the conjunct.
    pub site: Site,
    /// Counts the written clauses of its kind from 1: in the function, or for an `inv` in the loop.
    pub number: u16,
    /// Counts the conjuncts from 1, when the written clause has several.
    pub part: Option<u16>,
    /// Added by forge rather than written.
    pub inferred: bool,
    pub expr: Expr,
}

/// Integers, compared lexicographically: the first that differs has fallen, from a value that was not negative.
/// Measures of different lengths are compared over the shorter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measure {
    pub site: Site,
    pub parts: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum FunctionKind {
    Code,
    /// A trait's method, or library code, that contracts may call too: pure, terminating, with no `&mut` parameter.
    /// Equal arguments give equal results, of which the contract is all that is known.
    Mathematical,
    Spec {
        opaque: bool,
    },
    Lemma,
    /// Code that performs one run of a state machine. Nothing calls it.
    Machine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Origin {
    User,
    /// From the embedded standard library, which forge's own tests prove.
    Library,
    /// Made by the checker: the boundary for a `perform`, or a spec function for an invariant or a recursion
    /// scheme, which recurses only on its argument's fields.
    Generated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Spelling {
    Thermite,
    Mumei,
    /// Verus's. In spec mode every value is in its type's range, `/` and `%` are Euclidean, and an operation that has
    /// no value raises no goal: it gives one of which nothing is known.
    Rust,
}

/// The path of a boundary in an `extern "C"` block is this and then its name.
pub const C_PREFIX: &str = "C function ";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Body {
    Code(Expr),
    /// Run when called for real; never verified, and never run during verification.
    Slag(Slag, Expr),
    Boundary {
        path: String,
    },
    /// A trait's method: `Program::dispatch` finds what runs.
    Abstract,
    /// The body has a source error; callers still have the contract.
    Broken,
}

impl Body {
    /// What runs when it is called for real.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Body::Code(body) | Body::Slag(_, body) => Some(body),
            Body::Boundary { .. } | Body::Abstract | Body::Broken => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slag {
    pub reason: String,
    pub owner: String,
    pub review: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    pub origin: Origin,
    pub spelling: Spelling,
    pub type_params: Vec<Ustr>,
    pub bounds: Vec<super::Bound>,
    pub params: Vec<Param>,
    /// What `result` names in `ensures`; the local right after the parameters.
    pub result: Local,
    pub locals: Vec<LocalInfo>,
    pub requires: Vec<Clause>,
    /// Here a `&mut` parameter has its last value, and any other its first.
    pub ensures: Vec<Clause>,
    /// Over the parameters. A call within the function's cycle raises `termination` at the call's site.
    pub measure: Option<Measure>,
    pub effects: Vec<Effect>,
    pub used_effects: Vec<EffectUse>,
    pub summary: super::Summary,
    pub body: Body,
    pub ties: super::Ties,
    /// By site. Site 0 is the function's name; the contract's sites and locals come before the body's.
    #[serde(skip)]
    pub spans: Vec<Span>,
}

impl Function {
    pub const NAME_SITE: Site = Site(0);

    pub fn span(&self, site: Site) -> Span {
        self.spans[site.0 as usize]
    }

    /// Whether the two differ at most in where their text stands.
    pub fn is_same_but_for_spans(&self, other: &Function) -> bool {
        macro_rules! compare {
        ($($field:ident)*) => {{
            let Function { $($field,)* spans: _ } = self;
            $(*$field == other.$field)&&*
        }};
    }
        compare!(name kind origin spelling type_params bounds params result locals requires ensures measure effects
        used_effects summary body ties)
    }

    pub fn local(&self, local: Local) -> &LocalInfo {
        &self.locals[local.index()]
    }

    pub fn result_type(&self) -> &Type {
        &self.local(self.result).ty
    }

    /// What a call gives back: the result, then each `&mut` parameter.
    pub fn outputs(&self) -> impl Iterator<Item = Local> {
        let changed = self.params.iter().filter(|param| param.passing.is_mutable()).map(|param| param.local);
        std::iter::once(self.result).chain(changed)
    }

    pub fn is_spec(&self) -> bool {
        matches!(self.kind, FunctionKind::Spec { .. })
    }

    pub fn is_rust(&self) -> bool {
        self.spelling == Spelling::Rust
    }

    /// Whether a goal of this kind, met in spec mode, only marks a value as unspecified.
    pub fn leaves_unspecified(&self, kind: super::GoalKind) -> bool {
        use super::GoalKind::*;
        self.is_rust() && matches!(kind, Bounds | Division | Shift | Overflow | Conforms)
    }

    /// Whether the goal is that Rust code ends where it has no `decreases`. If that is not proved, the row has `diverge`.
    pub fn need_not_prove(&self, goal: super::Obligation) -> bool {
        let is_unstated = || {
            let mut loops = self.loops();
            let found = loops.find_map(|(node, looped)| match &looped.ending {
                super::Ending::Measure(measure) => (measure.site == goal.site).then_some(false),
                _ => (node.site == goal.site).then_some(true),
            });
            found.unwrap_or(self.measure.is_none())
        };
        self.is_rust() && self.kind == FunctionKind::Code && goal.kind == super::GoalKind::Termination && is_unstated()
    }

    pub fn may_diverge(&self) -> bool {
        self.effects.iter().any(|effect| effect.kind == EffectKind::Diverge)
    }

    /// Of the boundary for a `perform`: the operation, as `Log.write`.
    pub fn operation(&self) -> Option<&str> {
        let Body::Boundary { path } = &self.body else { return None };
        path.strip_prefix(super::OPERATION_PREFIX).filter(|_| self.origin == Origin::Generated)
    }

    /// The body that verification reads.
    pub fn code(&self) -> Option<&Expr> {
        match &self.body {
            Body::Code(body) => Some(body),
            Body::Slag(..) | Body::Boundary { .. } | Body::Abstract | Body::Broken => None,
        }
    }

    pub fn contract(&self) -> impl Iterator<Item = &Expr> {
        self.requires.iter().chain(&self.ensures).map(|clause| &clause.expr)
    }

    /// The contract, the measure and the body that verification reads.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.contract().chain(self.measure.iter().flat_map(|measure| &measure.parts)).chain(self.code())
    }

    pub fn find(&self, site: Site) -> Option<&Expr> {
        self.expressions().flat_map(Expr::descendants).find(|expr| expr.site == site)
    }

    /// Every loop of the body, with its node.
    pub fn loops(&self) -> impl Iterator<Item = (&Expr, &super::Loop)> {
        self.code().into_iter().flat_map(Expr::descendants).filter_map(|expr| match &expr.kind {
            ExprKind::Loop(looped) => Some((expr, &**looped)),
            _ => None,
        })
    }

    /// A new site with the text of `like`, for a variant of this function.
    pub fn add_site(&mut self, like: Site) -> Site {
        self.spans.push(self.span(like));
        Site(self.spans.len() as u32 - 1)
    }

    pub fn add_local(&mut self, info: LocalInfo) -> Local {
        self.locals.push(info);
        Local(self.locals.len() as u32 - 1)
    }
}
