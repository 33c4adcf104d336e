//! What ties a function to others besides its calls: the trait method that it implements, and the function values
//! that it takes and passes.

use serde::Serialize;

use super::{EffectKind, ExprKind, Function, FunctionKind, GoalKind, Name, Obligation, Program, Site, Type};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ties {
    /// The sites whose goal is not of the kind that their clause or node usually raises.
    pub goal_kinds: Vec<(Site, GoalKind)>,

    pub implements: Option<Implementation>,
    /// The abstract function of each parameter that is a function.
    pub parameters: Vec<Name>,
    pub forward: Option<super::Forward>,
    pub passed: Vec<super::Passed>,
    /// Of a lemma that takes more than code can hold: for each parameter, the least that it is proved for.
    pub breadths: Vec<super::Breadth>,
    /// The changes that prove no invariant. An `Assert` proves each, before anything can see the struct that has it.
    pub lapses: Vec<Site>,
}

/// A call of the abstract `method`, whose first type argument is like `target`, runs this function.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Implementation {
    /// The `Impl` that it stands in.
    pub within: Name,
    pub method: Name,
    /// Mentions each of the function's type parameters.
    pub target: Type,
}

impl Ties {
    /// Forgets what belongs to the sites from `count` on.
    pub fn truncate(&mut self, count: usize) {
        let stays = |site: Site| (site.0 as usize) < count;
        self.goal_kinds.retain(|(site, _)| stays(*site));

        self.lapses.retain(|site| stays(*site));
        self.passed.retain(|passed| stays(passed.call));
    }
}

impl Function {
    /// The goal at `site`, which has the `usual` kind unless the site has one of its own.
    pub fn obligation(&self, usual: GoalKind, site: Site) -> Obligation {
        let own = self.ties.goal_kinds.iter().find(|(marked, _)| *marked == site);
        Obligation { kind: own.map_or(usual, |(_, kind)| *kind), site }
    }

    /// Whether a clause of an `Assert` is the call of an invariant that has lapsed.
    pub fn ends_a_lapse(&self, clause: &super::Clause) -> bool {
        !self.ties.lapses.is_empty()
            && matches!(self.obligation(GoalKind::Assertion, clause.site).kind, GoalKind::TypeInvariant { .. })
    }

    /// Its parameters are the law's variables, and its `ensures` hold wherever the methods in them are defined.
    pub fn is_law(&self) -> bool {
        self.ties.goal_kinds.iter().any(|(_, kind)| *kind == GoalKind::Law)
    }

    /// Whether it ends, changes nothing, and does nothing that anyone can see.
    pub fn is_pure(&self) -> bool {
        self.is_silent() && self.outputs().count() == 1
    }

    /// Whether pure code may call it, which it may also if it changes a parameter.
    pub fn is_silent(&self) -> bool {
        self.effects.iter().all(|effect| effect.kind == EffectKind::Alloc)
    }

    /// Whether a caller's proof may read its body.
    pub fn shows_body(&self) -> bool {
        self.is_spec()
            || self.ties.implements.is_some()
            || self.name.is_function_value()
            || !self.ties.parameters.is_empty()
    }
}

impl Type {
    /// Whether two types differ at most in the types written inside them.
    pub fn has_head_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Seq(_), Type::Seq(_)) | (Type::Map(..), Type::Map(..)) => true,
            (Type::Array(_, a), Type::Array(_, b)) => a == b,
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
            (Type::Data(a, _), Type::Data(b, _)) => a == b,
            _ => self == other,
        }
    }

    /// Whether `ty` is this type with `found` for its parameters, to which it adds.
    pub fn matches(&self, ty: &Type, found: &mut Vec<Option<Type>>) -> bool {
        if let Type::Param(position) = self {
            let position = usize::from(*position);
            found.resize(found.len().max(position + 1), None);
            return found[position].get_or_insert_with(|| ty.clone()) == ty;
        }
        self.has_head_of(ty) && self.arguments().into_iter().zip(ty.arguments()).all(|(own, ty)| own.matches(ty, found))
    }

    /// The arguments for its parameters that make this type `ty`.
    pub fn arguments_for(&self, ty: &Type) -> Option<Vec<Type>> {
        let mut found = Vec::new();
        self.matches(ty, &mut found).then(|| found.into_iter().collect())?
    }
}

impl Program {
    /// Whether the body of an implementation or a function value can stand as its definition: one formula in its parameters.
    pub fn is_formula(&self, function: &Function) -> bool {
        let is_plain = |node: &super::Expr| match &node.kind {
            ExprKind::Call(call) => {
                let callee = self.function(call.callee);
                callee.kind != FunctionKind::Code || callee.is_pure()
            }
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Prim(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::If(..)
            | ExprKind::Block(_)
            | ExprKind::Let(..)
            | ExprKind::Assign(..)
            | ExprKind::Mutate(..)
            | ExprKind::Return(_)
            | ExprKind::Assert { by: None, .. }
            | ExprKind::Ghost(_)
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. }
            | ExprKind::Conform(_) => true,
            // Anything else brings in values of which only something is known.
            _ => false,
        };
        (function.ties.implements.is_some() || function.name.is_function_value())
            && function.is_pure()
            // A receiver's contract holds only of the function values that were proved to fit it.
            && function.ties.passed.is_empty()
            && self.cycle(function.name).is_empty()
            && function.code().is_some_and(|body| body.descendants().all(is_plain))
    }
}
