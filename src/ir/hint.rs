//! What a proof tells the prover. A hint has no effect on a run, and no hint can make a false goal pass.

use serde::Serialize;

use super::{Clause, Expr, ExprKind, Function, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Hint {
    /// Shows an opaque spec function's body to the whole of the enclosing function.
    Reveal(Name),
    /// Likewise, and unfolds its recursion this deep.
    Fuel(Name, u32),
    /// Keeps a spec function's body from the enclosing function, unless that also reveals it.
    Hide(Name),
    /// From here on, a lemma is known of all arguments. A spec function stands for the lemmas that its body names so.
    Broadcast(Name),
    /// The goals after it are first tried alone: see `Expr::by_prover`.
    Prover(Prover),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Prover {
    Nonlinear,
    BitVector,
    Compute,
}

impl Prover {
    pub const NAMED: [(&str, Prover); 5] = [
        ("integer_ring", Prover::Nonlinear),
        ("nonlinear_arith", Prover::Nonlinear),
        ("bit_vector", Prover::BitVector),
        ("compute", Prover::Compute),
        ("compute_only", Prover::Compute),
    ];
}

impl Hint {
    pub fn function(mut self) -> Option<Name> {
        self.function_mut().copied()
    }

    pub fn function_mut(&mut self) -> Option<&mut Name> {
        match self {
            Hint::Reveal(name) | Hint::Fuel(name, _) | Hint::Hide(name) | Hint::Broadcast(name) => Some(name),
            Hint::Prover(_) => None,
        }
    }

    pub fn revealed(self) -> Option<Name> {
        if let Hint::Reveal(name) | Hint::Fuel(name, _) = self { Some(name) } else { None }
    }
}

impl Function {
    pub fn hints(&self) -> impl Iterator<Item = Hint> {
        self.nodes().filter_map(|node| if let ExprKind::Reveal(hint) = node.kind { Some(hint) } else { None })
    }
}

impl Expr {
    /// Of the `by` block of an assertion that names a prover: what it requires, and its steps.
    pub fn by_prover(&self) -> Option<(&[Clause], &[Expr])> {
        let ExprKind::Block(parts) = &self.kind else { return None };
        let [required, hint, steps @ ..] = &parts[..] else { return None };
        match (&required.kind, &hint.kind) {
            (ExprKind::Assert { clauses, by: None }, ExprKind::Reveal(Hint::Prover(_))) => Some((clauses, steps)),
            _ => None,
        }
    }

    /// Whether it is the claim of an `assert forall … by`, which has its proof inside its quantifiers.
    pub fn has_steps(&self) -> bool {
        self.descendants().any(|node| matches!(node.kind, ExprKind::Ghost(_)))
    }

    /// The claim alone.
    pub fn without_steps(&self) -> Expr {
        let mut claim = self.clone();
        claim.rewrite(&mut |node| {
            if let ExprKind::Block(parts) = &mut node.kind
                && let [Expr { kind: ExprKind::Ghost(_), .. }, _] = parts[..]
            {
                *node = parts.swap_remove(1);
            }
        });
        claim
    }
}
