//! The statements that only guide a proof.

use super::{
    BinaryOp, Block, Body, Contract, Expr, ExprKind, Function, FunctionKind, Ident, Path, Statement, StatementKind,
    Type, TypeKind,
};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum ProofStep {
    /// Verus's `assert forall|i, j| p implies q by { … }`. The claim starts with a quantifier for each of the `variables`.
    ForAll { claim: Expr, variables: u32, by: Block },
    /// `assert claim by (nonlinear_arith) req p { … }`.
    ByProver { claim: Expr, prover: Ident, requires: Vec<Expr>, by: Option<Block> },
    /// `by (nonlinear_arith)` on a lemma, as the first statement of its body.
    Prover(Ident),
    /// `reveal_with_fuel(f, 3);`
    Fuel { function: Path, fuel: u32 },
    /// `hide(f);`
    Hide(Path),
    /// `broadcast use lemma, group;`
    Broadcast(Vec<Path>),
}

/// One step of a `calc`: `(<=) { … } next;`
pub struct CalcStep {
    /// None for the relation of the whole.
    pub relation: Option<BinaryOp>,
    pub by: Block,
    pub next: Expr,
}

impl ProofStep {
    pub fn block(&self) -> Option<&Block> {
        match self {
            ProofStep::ForAll { by, .. } => Some(by),
            ProofStep::ByProver { by, .. } => by.as_ref(),
            ProofStep::Prover(_) | ProofStep::Fuel { .. } | ProofStep::Hide(_) | ProofStep::Broadcast(_) => None,
        }
    }
}

impl From<ProofStep> for StatementKind {
    fn from(step: ProofStep) -> Self {
        StatementKind::Step(step.into())
    }
}

/// A `calc` is an assertion about its two ends, by an assertion for each step.
pub fn calc(relation: BinaryOp, first: Expr, steps: Vec<CalcStep>) -> StatementKind {
    let related = |op, left: &Expr, right: &Expr| Expr {
        span: left.span.to(right.span),
        kind: ExprKind::Binary { op, left: left.clone().into(), right: right.clone().into() },
    };
    let (mut last, mut statements) = (first.clone(), Vec::new());
    for step in steps {
        let claim = related(step.relation.unwrap_or(relation), &last, &step.next);
        statements.push(Statement { span: claim.span, kind: StatementKind::Assert { claim, by: Some(step.by) } });
        last = step.next;
    }
    let claim = related(relation, &first, &last);
    StatementKind::Assert { by: Some(Block { statements, tail: None, span: claim.span }), claim }
}

/// A `broadcast group` is a spec function without a result, whose body broadcasts its members.
pub fn broadcast_group(name: Ident, members: Vec<Path>, span: Span) -> Function {
    let statements = vec![Statement { kind: ProofStep::Broadcast(members).into(), span }];
    Function {
        kind: FunctionKind::Spec,
        trusted: None,
        name,
        generics: Vec::new(),
        params: Vec::new(),
        result: Some(Type { kind: TypeKind::Tuple(Vec::new()), span: name.span }),
        result_name: None,
        signature: name.span,
        contract: Contract::default(),
        body: Body::Expr(Expr { kind: ExprKind::Block(Block { statements, tail: None, span }), span }),
    }
}
