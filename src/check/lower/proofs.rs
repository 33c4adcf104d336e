//! Proofs inside a body: assertions, `proof` blocks, calls of lemmas, and hints.

use super::blocks::Wanted;
use super::{Lowerer, Mode};
use crate::check::failure::{Failure, Outcome, advise, choices, fail};
use crate::check::resolve::names::{Definition, Meaning};
use crate::check::resolve::signature::Signature;
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Clause, Expr, ExprKind, FunctionKind, Hint, Name, Prover, Type};
use crate::syntax::ast::{self, ExprKind as Written, ProofStep};

/// The claim with `by` inside its first `variables` quantifiers, and after the premise that follows them.
fn with_steps(claim: &ast::Expr, variables: u32, by: &ast::Block) -> ast::Expr {
    let mut whole = claim.clone();
    let mut inner = &mut whole;
    for _ in 0..variables {
        inner = match inner {
            ast::Expr { kind: Written::Quantifier { body, .. }, .. } => body,
            other => other,
        };
    }
    let conclusion = match inner {
        ast::Expr { kind: Written::Binary { op: BinaryOp::Implies, right, .. }, .. } => &mut **right,
        other => other,
    };
    let steps = ast::Expr { kind: Written::Proof(by.clone()), span: by.span };
    let statements = vec![ast::Statement { kind: ast::StatementKind::Expr(steps), span: by.span }];
    let block = ast::Block { statements, tail: Some(conclusion.clone().into()), span: conclusion.span };
    conclusion.kind = Written::Block(block);
    whole
}

fn is_unknown(path: &ast::Path, failure: &Failure) -> bool {
    matches!(failure, Failure::Undefined(..))
        || path.segments[0].name == "vstd"
        || path.last().name.starts_with("group_")
}

fn prover_named(name: ast::Ident) -> Outcome<Prover> {
    match Prover::NAMED.into_iter().find(|(known, _)| name.name == *known) {
        Some((_, prover)) => Ok(prover),
        None => {
            let help = choices(&name.name, &Prover::NAMED.map(|(known, _)| known));
            advise(Code::Name, name.span, format!("there is no prover `{}`", name.name), help)
        }
    }
}

impl Lowerer<'_> {
    fn asserted(&mut self, claim: &ast::Expr) -> Outcome<Vec<Clause>> {
        self.assert_count = self.assert_count.saturating_add(1);
        self.clause(claim, self.assert_count)
    }

    fn steps(&mut self, by: Option<&ast::Block>) -> Outcome<Option<Expr>> {
        by.map_or(Ok(None), |by| self.erased(Mode::Proof, by.span, |this| this.block(by, Wanted::Dropped)))
    }

    pub(super) fn assert_statement(
        &mut self,
        claim: &ast::Expr,
        by: Option<&ast::Block>,
        span: Span,
    ) -> Outcome<ExprKind> {
        self.require_statements(span, "`assert`")?;
        if let (Some(by), variables @ 1..) = (by, self.introduced(claim)) {
            return self.for_all(claim, variables, by);
        }
        self.assert_count = self.assert_count.saturating_add(1);
        let (number, by) = (self.assert_count, self.steps(by)?);
        Ok(ExprKind::Assert { clauses: self.clause(claim, number)?, by: by.map(Box::new) })
    }

    /// How many of the claim's variables its `by` block sees. A name that is taken keeps its meaning there.
    fn introduced(&self, mut claim: &ast::Expr) -> u32 {
        let mut count = 0;
        while let Written::Quantifier { quantifier: ast::Quantifier::Forall, variable, body, .. } = &claim.kind
            && self.lookup(variable.name).is_none()
            && !self.in_rust()
        {
            (claim, count) = (body, count + 1);
        }
        count
    }

    fn for_all(&mut self, claim: &ast::Expr, variables: u32, by: &ast::Block) -> Outcome<ExprKind> {
        let outer = self.steps_in_claim.replace(by.span);
        let clauses = self.asserted(&with_steps(claim, variables, by));
        self.steps_in_claim = outer;
        Ok(ExprKind::Assert { clauses: clauses?, by: None })
    }

    pub(super) fn proof_step(&mut self, step: &ProofStep, span: Span, parts: &mut Vec<Expr>) -> Outcome<()> {
        if self.mode != Mode::Definition || !matches!(step, ProofStep::Broadcast(_) | ProofStep::Hide(_)) {
            self.require_statements(span, "a step of a proof")?;
        }
        let kind = match step {
            ProofStep::ForAll { claim, variables, by } => self.for_all(claim, *variables, by)?,
            ProofStep::ByProver { claim, prover, requires, by } => {
                let (hint, clauses) = (Hint::Prover(prover_named(*prover)?), self.asserted(claim)?);
                let required = requires.iter().map(|clause| self.asserted(clause)).collect::<Outcome<Vec<_>>>()?;
                let head = [ExprKind::Assert { clauses: required.concat(), by: None }, ExprKind::Reveal(hint)];
                let mut steps = Vec::from(head.map(|kind| self.node(kind, Type::unit(), prover.span)));
                steps.extend(self.steps(by.as_ref())?);
                let block =
                    self.node(ExprKind::Block(steps), Type::unit(), by.as_ref().map_or(prover.span, |by| by.span));
                ExprKind::Assert { clauses, by: Some(block.into()) }
            }
            ProofStep::Prover(prover) => ExprKind::Reveal(Hint::Prover(prover_named(*prover)?)),
            ProofStep::Fuel { function, fuel } => ExprKind::Reveal(Hint::Fuel(self.spec_function(function)?, *fuel)),
            ProofStep::Hide(function) => ExprKind::Reveal(Hint::Hide(self.spec_function(function)?)),
            ProofStep::Broadcast(paths) => {
                for path in paths {
                    let hint = match self.broadcast(path) {
                        // Much of what `vstd` broadcasts is built in here, and has no name.
                        Err(failure) if self.in_rust() && is_unknown(path, &failure) => continue,
                        lemma => Hint::Broadcast(lemma?),
                    };
                    parts.push(self.written(ExprKind::Reveal(hint), Type::unit(), path.span));
                }
                return Ok(());
            }
        };
        parts.push(self.written(kind, Type::unit(), span));
        Ok(())
    }

    /// `hide(f)` and `reveal_with_fuel(f, n)`, which a program's own functions of those names hide.
    pub(super) fn hint_call(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let kinds: Vec<&Written> = args.iter().map(|arg| &arg.kind).collect();
        let step = match (path.last().name.as_str(), &kinds[..]) {
            ("hide", [Written::Path(function)]) => ProofStep::Hide(function.clone()),
            ("hide", _) => return advise(Code::Contract, span, "`hide` takes a spec function", "write `hide(f);`"),
            (_, [Written::Path(function), Written::Literal(ast::Literal::Int { value, .. })]) => {
                ProofStep::Fuel { function: function.clone(), fuel: value.try_into().unwrap_or(u32::MAX) }
            }
            _ => {
                let message = "`reveal_with_fuel` takes a spec function and a number";
                return advise(Code::Contract, span, message, "write `reveal_with_fuel(f, 3);`");
            }
        };
        let mut parts = Vec::new();
        self.proof_step(&step, span, &mut parts)?;
        Ok(parts.swap_remove(0))
    }

    /// None if `path` names something that is no function.
    fn function_at(&mut self, path: &ast::Path, what: &str) -> Outcome<Option<Name>> {
        self.enclosed(Mode::Clause, |this| match this.qualified_method(path)? {
            Some((method, _)) => Ok(Some(method)),
            None => match this.meaning(path, None)? {
                Some(Meaning::Item(name, Definition::Function)) => Ok(Some(name)),
                Some(_) => Ok(None),
                None => Err(this.undefined(path.segments[0], what, &[])),
            },
        })
    }

    pub(super) fn spec_function(&mut self, path: &ast::Path) -> Outcome<Name> {
        match self.function_at(path, "spec function")? {
            Some(name) if self.signature(name, path.span)?.is_spec() => Ok(name),
            _ => fail(Code::Contract, path.span, "only a spec function can be revealed"),
        }
    }

    fn broadcast(&mut self, path: &ast::Path) -> Outcome<Name> {
        let is_usable = |it: &Signature| {
            it.result.as_ref().is_some_and(Type::is_unit) && (it.kind == FunctionKind::Lemma || it.is_spec())
        };
        match self.function_at(path, "lemma")? {
            Some(name) if is_usable(self.signature(name, path.span)?) => Ok(name),
            _ => fail(Code::Contract, path.span, "only a lemma without a result, or a group of them, can be broadcast"),
        }
    }

    /// `proof { … }`, which may change the ghosts around it.
    pub(super) fn proof_block(&mut self, block: &ast::Block, span: Span) -> Outcome<Expr> {
        match self.mode {
            Mode::Proof => return self.block(block, Wanted::Dropped),
            Mode::Clause if self.steps_in_claim != Some(block.span) => self.require_statements(span, "a proof")?,
            Mode::Code => return self.ghost_statements(span, |this| this.block(block, Wanted::Dropped)),
            Mode::Definition | Mode::Clause => {}
        }
        let steps = self.enclosed(Mode::Proof, |this| this.block(block, Wanted::Dropped))?;
        Ok(self.node(ExprKind::Ghost(steps.into()), Type::unit(), span))
    }

    /// Verus has no loop in a proof, and in Rust a loop need not end.
    pub(super) fn refuse_loop_in_proof(&self, head: Span) -> Outcome<()> {
        if self.in_verus_spec() { fail(Code::Contract, head, "a loop cannot be in a proof") } else { Ok(()) }
    }

    /// The value of a ghost may be a lemma's result, which only a proof can ask for.
    pub(super) fn mode_of_ghost(&mut self, value: &ast::Expr) -> Mode {
        if self.in_rust() {
            return Mode::Proof;
        }
        let Written::Call { callee, .. } = &value.kind else { return Mode::Clause };
        let name = self.function_at(callee, "function").ok().flatten();
        let signature = name.and_then(|name| self.environment.get_signature(name));
        if signature.is_some_and(|it| it.kind == FunctionKind::Lemma) { Mode::Proof } else { Mode::Clause }
    }
}
