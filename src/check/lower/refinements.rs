//! Refinement types as clauses: in a contract, in a data type's invariants, and wherever a variable of one is set.

use ustr::Ustr;

use super::clauses::conjuncts;
use super::nodes::as_written;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Failure, Outcome, advise};
use crate::check::resolve::aliases::{Condition, Refinement};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Clause, Domain, Expr, ExprKind, GoalKind, Local, Name, Prim, Quantifier, Type};
use crate::syntax::ast;

/// A claim about a value, with the span of the condition that makes it.
pub type Claim = (Expr, Span);

impl Lowerer<'_> {
    pub(super) fn refinement(&self, written: Option<&ast::Type>) -> Refinement {
        written.map(|ty| self.environment.refinement(self.module, &self.type_params, ty)).unwrap_or_default()
    }

    /// That `value`, which binds nothing, is of the refined type. A `where` may call it `name` as well as `v`.
    pub(super) fn claims(&mut self, refinement: &Refinement, value: &Expr, name: Option<Ustr>) -> Outcome<Vec<Claim>> {
        self.claims_within(refinement, value, name, &mut Vec::new())
    }

    fn claims_within(
        &mut self,
        refinement: &Refinement,
        value: &Expr,
        name: Option<Ustr>,
        enclosing: &mut Vec<Type>,
    ) -> Outcome<Vec<Claim>> {
        let (mut claims, ty, span) = (Vec::new(), self.types.known(&value.ty), self.span(value));
        match &ty {
            _ if refinement.arguments.iter().all(Refinement::is_empty) => {}
            Type::Seq(_) | Type::Array(..) | Type::Map(..) => {
                claims = self.claims_of_elements(refinement, value, enclosing)?
            }
            Type::Data(data, _) if *data == Name::prelude("chan") => return super::tasks::refined_channel(span),
            Type::Data(data, _) if data.hides_its_fields() => {
                return advise(
                    Code::Type,
                    span,
                    format!("a `{data}` cannot take a refinement type"),
                    "say it in a `req`",
                );
            }
            Type::Data(data, _) if enclosing.contains(&ty) => {
                let help = "put the condition on the field, in a type of your own";
                return advise(Code::Type, span, format!("the recursive `{data}` cannot take a refinement type"), help);
            }
            _ => {
                enclosing.push(ty.clone());
                for (variant, field, inner) in self.refined_fields(refinement, &ty) {
                    let whole = self.again(value);
                    let part = self.field(whole, variant, field, span);
                    for (claim, written) in self.claims_within(&inner, &part, None, enclosing)? {
                        claims.push((self.in_variant(value, variant, claim), written));
                    }
                }
                enclosing.pop();
            }
        }
        for condition in &refinement.conditions {
            claims.extend(self.stated(condition, value, name)?);
        }
        Ok(claims)
    }

    fn refined_fields(&self, refinement: &Refinement, ty: &Type) -> Vec<(u32, u32, Refinement)> {
        let Type::Data(name, _) = ty else {
            return (0..).zip(&refinement.arguments).map(|(field, inner)| (0, field, inner.clone())).collect();
        };
        let variants = (0..).zip(&self.environment.data(*name).variants);
        let fields =
            variants.flat_map(|(variant, each)| (0..).zip(&each.fields).map(move |(at, field)| (variant, at, field)));
        fields.map(|(variant, at, field)| (variant, at, refinement.of_field(&field.ty))).collect()
    }

    /// `claim`, if `value` is of that variant.
    pub(super) fn in_variant(&mut self, value: &Expr, variant: u32, claim: Expr) -> Expr {
        if !matches!(&value.ty, Type::Data(name, _) if self.environment.data(*name).variants.len() > 1) {
            return claim;
        }
        let (span, whole) = (self.span(&claim), self.again(value));
        let applies = self.node(ExprKind::Is(whole.into(), variant), Type::Bool, span);
        self.test(BinaryOp::Implies, applies, claim, span)
    }

    fn claims_of_elements(
        &mut self,
        refinement: &Refinement,
        value: &Expr,
        enclosing: &mut Vec<Type>,
    ) -> Outcome<Vec<Claim>> {
        let (mut claims, span, ty) = (Vec::new(), self.span(value), self.types.known(&value.ty));
        for (position, (inner, part_type)) in refinement.arguments.iter().zip(ty.arguments()).enumerate() {
            let is_map = matches!(ty, Type::Map(..));
            let held = if is_map { ty.arguments()[0].clone() } else { Type::Exact };
            let variable = self.declare(None, (held, None), Access::Fixed);
            let [operands, present] = [(); 2].map(|()| vec![self.again(value), self.read(variable, span)]);
            let part = match (is_map, position) {
                (true, 0) => self.read(variable, span),
                _ => self.prim(if is_map { Prim::Lookup } else { Prim::Element }, operands, part_type.clone(), span),
            };
            let Some((mut body, written)) =
                self.claims_within(inner, &part, None, enclosing).map(|all| self.all_of(all))?
            else {
                continue;
            };
            let domain = if is_map {
                let has_key = self.prim(Prim::HasKey, present, Type::Bool, span);
                body = self.test(BinaryOp::Implies, has_key, body, written);
                Domain::Type
            } else {
                let whole = self.again(value);
                Domain::Range(self.number(0, &Type::Exact, span).into(), self.length(whole, span).into())
            };
            let every = ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain, body: body.into() };
            claims.push((self.node(every, Type::Bool, written), written));
        }
        Ok(claims)
    }

    pub(super) fn all_of(&mut self, claims: Vec<Claim>) -> Option<Claim> {
        claims.into_iter().reduce(|(earlier, first), (later, last)| {
            // The conjuncts of one condition are neighbours; those of two aliases are not.
            let is_next = first.file == last.file && (first.end..first.end + 16).contains(&last.start);
            let span = if is_next { first.to(last) } else { first };
            (self.test(BinaryOp::And, earlier, later, span), span)
        })
    }

    /// An alias may call its value anything; it is then the one name there that means nothing else.
    fn stated(&mut self, condition: &Condition, value: &Expr, name: Option<Ustr>) -> Outcome<Vec<Claim>> {
        let Some(module) = condition.alias_module else {
            return self.said_of(&condition.claim, value, ["v".into()].into_iter().chain(name));
        };
        let outer =
            (self.module, std::mem::take(&mut self.scope), self.subject.take(), std::mem::take(&mut self.owner));
        self.module = module;
        let recovers = std::mem::take(&mut self.recovery.is_on);
        let claims = self.said_of(&condition.claim, value, ["v".into()]).or_else(|failure| match *failure {
            Failure::Undefined(_, other) => self.said_of(&condition.claim, value, [other]).map_err(|_| failure),
            _ => Err(failure),
        });
        (self.module, self.scope, self.subject, self.owner) = outer;
        self.recovery.is_on = recovers;
        claims
    }

    fn said_of(
        &mut self,
        claim: &ast::Expr,
        value: &Expr,
        names: impl IntoIterator<Item = Ustr>,
    ) -> Outcome<Vec<Claim>> {
        self.scoped(|this| {
            let subject = this.declare(None, (this.types.known(&value.ty), this.width(value)), Access::Fixed);
            this.scope.extend(names.into_iter().map(|name| (name, subject)));
            let each = conjuncts(claim).into_iter().map(|conjunct| {
                let mut claim = this.expect(conjunct, &Type::Bool)?;
                claim.rewrite(&mut |node| {
                    if node.as_local() == Some(subject) {
                        *node = as_written(this.copied(value, Some(this.span(node))));
                    }
                });
                Ok((claim, conjunct.span))
            });
            each.collect()
        })
    }

    /// Clauses at `span`. With `on_entry`, the other parameters in them have their first values.
    pub(super) fn refining(
        &mut self,
        refinement: &Refinement,
        local: Local,
        on_entry: bool,
        span: Span,
    ) -> Outcome<Vec<Clause>> {
        if refinement.is_empty() || self.drafting.is_some() {
            return Ok(Vec::new());
        }
        let outer = std::mem::replace(&mut self.in_old, on_entry);
        let claims = self.erased(Mode::Clause, span, |this| {
            let value = this.read(local, span);
            this.claims(refinement, &value, this.locals[local.index()].name)
        });
        self.in_old = outer;
        let clause = |(expr, written): Claim| {
            let (site, condition) = (self.site(span), self.site(written));
            self.ties.goal_kinds.push((site, GoalKind::Refinement { condition }));
            Clause { site, number: 0, part: None, inferred: false, expr }
        };
        Ok(claims?.into_iter().flatten().map(clause).collect())
    }

    /// The statement that proves a variable to be of its type; none where a type says nothing, as in a contract.
    pub(super) fn refinement_goal(
        &mut self,
        refinement: &Refinement,
        local: Local,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        if matches!(self.mode, Mode::Clause | Mode::Definition) {
            return Ok(None);
        }
        let clauses = self.refining(refinement, local, true, span)?;
        Ok((!clauses.is_empty()).then(|| self.node(ExprKind::Assert { clauses, by: None }, Type::unit(), span)))
    }

    /// `value`, with the goal that it is of the written type.
    pub(super) fn refined(&mut self, value: Expr, written: Option<&ast::Type>, span: Span) -> Outcome<Expr> {
        let refinement = self.refinement(written);
        if refinement.is_empty() {
            return Ok(value);
        }
        let (local, bound) = self.bind(None, value, Access::Fixed, span);
        let statements = [bound].into_iter().chain(self.refinement_goal(&refinement, local, span)?).collect();
        let value = self.read(local, span);
        Ok(self.after(statements, value, span))
    }

    /// Proves the type of a refined variable again after each change to it, and lets a loop that changes one know it.
    pub(super) fn keep_refinements(&mut self, body: &mut Expr) -> Outcome<()> {
        let mut outcome = Ok(());
        for (local, refinement) in std::mem::take(&mut self.refined) {
            body.rewrite(&mut |node| {
                if outcome.is_ok() {
                    outcome = self.keep_refinement(node, local, &refinement);
                }
            });
        }
        outcome
    }

    fn keep_refinement(&mut self, node: &mut Expr, local: Local, refinement: &Refinement) -> Outcome<()> {
        let (changes, span) = (|node: &Expr| node.places().iter().any(|place| place.root == local), self.span(node));
        if let ExprKind::Loop(looped) = &mut node.kind {
            if looped.scope.contains(&local)
                && looped.condition.descendants().chain(looped.body.descendants()).any(changes)
            {
                let keyword = Span { end: self.span(&looped.condition).end.clamp(span.start, span.end), ..span };
                looped.invariants.splice(0..0, self.refining(refinement, local, true, keyword)?);
            }
        } else if changes(node) {
            let (mut statements, change) = (Vec::new(), std::mem::replace(node, Expr::exact(0)));
            let value = if change.ty.is_unit() {
                statements.push(change);
                self.unit(span)
            } else {
                self.hold(change, &mut statements)
            };
            statements.extend(self.refinement_goal(refinement, local, span)?);
            *node = self.after(statements, value, span);
        }
        Ok(())
    }

    /// A quantifier's body, for just the values of its variable's written type.
    pub(super) fn among_refined(
        &mut self,
        body: Expr,
        variable: Local,
        written: &ast::Type,
        quantifier: Quantifier,
    ) -> Outcome<Expr> {
        let (refinement, value) = (self.refinement(Some(written)), self.read(variable, written.span));
        let claims = self.claims(&refinement, &value, None)?;
        let op = if quantifier == Quantifier::Forall { BinaryOp::Implies } else { BinaryOp::And };
        Ok(match self.all_of(claims) {
            Some((guard, _)) => self.test(op, guard, body, written.span),
            None => body,
        })
    }
}

/// Checks an alias's conditions, so that a mistake in one is reported once, where it is.
pub fn alias(
    environment: &crate::check::resolve::environment::Environment,
    name: Name,
    alias: &ast::Alias,
) -> Outcome<super::Uses> {
    let mut lowerer = Lowerer::new(environment, name.module, alias.name.span);
    (lowerer.mode, lowerer.type_params) =
        (Mode::Clause, crate::check::resolve::signature::type_params(&alias.generics)?);
    let ty = lowerer.read_type(&alias.ty)?;
    let mut refinement = lowerer.refinement(Some(&alias.ty));
    refinement.conditions.iter_mut().for_each(|condition| _ = condition.alias_module.get_or_insert(name.module));
    let local = lowerer.declare(None, (ty, None), Access::Fixed);
    lowerer.settled(alias.ty.span, |this| {
        let value = this.read(local, alias.ty.span);
        this.claims(&refinement, &value, None)
    })?;
    Ok(lowerer.uses)
}
