//! Lowers each kind of item: a function's contract and body, a struct's invariants, a constant, a typed expression.

use std::sync::Arc;

use ustr::Ustr;

use super::clauses::conjuncts;
use super::laws::Contract;
use super::{Access, Extent, Lowerer, Mode, Uses};
use crate::check::failure::{Failure, Outcome, advise};
use crate::check::resolve::data::{WrittenField, own_type};
use crate::check::resolve::environment::Environment;
use crate::check::resolve::signature::{Signature, Trust};
use crate::check::resolve::traits::{Owner, Role};
use crate::diagnostic::Code;
use crate::ir::{
    Body, Clause, EffectKind, Expr, Function, FunctionKind, GoalKind, Implementation, Local, Measure, Name, Origin,
    Param, Passing, Summary, Type,
};
use crate::syntax::ast;

#[derive(Default)]
pub struct Lowered {
    /// None when the contract has an error.
    pub function: Option<Function>,
    pub failure: Option<Box<Failure>>,
    /// The body's other errors.
    pub further_failures: Vec<Failure>,
    pub interface: Uses,
    pub body: Uses,
    pub contract: Extent,
}

pub fn function(environment: &Environment, signature: &Signature, written: &ast::Function, origin: Origin) -> Lowered {
    let mut lowerer = Lowerer::entering(environment, signature, written);
    lowerer.resources.clone_from(&signature.summary.resources);
    let target = signature.owner.own.clone();
    lowerer.ties.implements = (signature.implements.zip(target).zip(signature.owner.within))
        .map(|((method, target), within)| Implementation { within, method, target });
    let result = lowerer.declare_result(signature.result.as_ref().expect("signatures are settled first"));
    let (requires, ensures) = match lowerer.whole_contract(signature, written, result) {
        Ok(clauses) => clauses,
        Err(failure) => return Lowered { failure: Some(failure), ..Lowered::default() },
    };
    let mut lowered = Lowered { interface: lowerer.uses.take(), contract: lowerer.extent(), ..Lowered::default() };
    lowerer.recovery.is_on = true;
    let (measure, body) = match lowerer.measure_and_body(signature, written, result) {
        Ok(parts) if !lowerer.recovery.has_failed() => {
            lowered.body = lowerer.uses.take();
            parts
        }
        outcome => {
            outcome.err().into_iter().for_each(|failure| lowerer.note_failure(*failure));
            lowered.further_failures = std::mem::take(&mut lowerer.recovery.failures);
            lowered.failure = Some(lowered.further_failures.remove(0).into());
            lowerer.truncate(lowered.contract);
            (None, Body::Broken)
        }
    };
    let params =
        (0..).zip(&signature.params).map(|(index, param)| Param { local: Local(index), passing: param.passing });
    let summary = Summary { resources: lowerer.resources.clone(), ..signature.summary.clone() };
    lowered.function = Some(Function {
        origin,
        summary,
        params: params.collect(),
        requires,
        ensures,
        measure,
        effects: signature.effects.clone(),
        ..lowerer.finish(signature.name, signature.kind, result, body)
    });
    lowered
}

/// Reads an atom's body for what its signature leaves out: the result's type, and the slices that it stores into.
pub fn draft(
    environment: &Environment,
    signature: &Signature,
    written: &ast::Function,
) -> (Outcome<(Type, Uses)>, Vec<Local>) {
    let ast::Body::Expr(body) = &written.body else {
        let assumed = Type::Int(crate::ir::IntType::I64);
        return (Ok((assumed, Uses::default())), Vec::new());
    };
    let mut lowerer = Lowerer::entering(environment, signature, written);
    lowerer.declare_states(&signature.protocols, body.span);
    let result = lowerer.settled(body.span, |this| {
        let result = signature.result.clone().map_or_else(|| this.unknown(written.name.span, 0), Ok)?;
        (this.drafting, this.returns) = (Some((signature.name, result.clone())), Some(result.clone()));
        this.expect(body, &result)?;
        let is_function = |part: &Type| this.callable(part).is_some();
        if signature.result.is_none()
            && crate::check::resolve::types::is_written_with(&this.types.known(&result), &is_function)
        {
            return advise(
                Code::Type,
                body.span,
                "a function value cannot be a result",
                "call it here, or give an enum that says which to call",
            );
        }
        Ok(result)
    });
    (result.map(|result| (result, lowerer.uses)), lowerer.stored)
}

/// Makes a spec function of each refined field, and of each conjunct of a struct's `inv`.
pub fn invariants(
    environment: &Environment,
    name: Name,
    fields: &[WrittenField],
    clauses: &[ast::Clause],
) -> Outcome<Uses> {
    let (mut uses, mut number) = (Uses::default(), 0);
    let mut add = |span, lower: &dyn Fn(&mut Lowerer, Local) -> Outcome<Expr>| -> Outcome<()> {
        let mut lowerer = Lowerer::new(environment, name.module, span);
        (lowerer.mode, lowerer.parameters) = (Mode::Clause, 1);
        lowerer.type_params.clone_from(&environment.data(name).type_params);
        let own = own_type(name, lowerer.type_params.len());
        let subject = lowerer.declare(Some("self".into()), (own, None), Access::Fixed);
        lowerer.subject = Some(subject);
        let result = lowerer.declare_result(&Type::Bool);
        let body = lowerer.settled(span, |this| lower(this, subject))?;
        uses.merge(lowerer.uses.take());
        number += 1;
        let name = Name { module: name.module, item: format!("{name}.inv#{number}").into() };
        let function = lowerer.finish(name, FunctionKind::Spec { opaque: false }, result, Body::Code(body));
        uses.generated.push(Arc::new(Function {
            origin: Origin::Generated,
            params: vec![Param { local: subject, passing: Passing::Value }],
            ..function
        }));
        Ok(())
    };
    for &WrittenField { variant, position, ty, span } in fields {
        let data = environment.data(name);
        let refinement = environment.refinement(name.module, &data.type_params, ty);
        if !refinement.is_empty() {
            add(span, &|this, subject| {
                let [whole, again] = [(); 2].map(|()| this.read(subject, span));
                let part = this.field(whole, variant, position, span);
                let claims = this.claims(
                    &refinement,
                    &part,
                    Some(data.variants[variant as usize].fields[position as usize].name),
                )?;
                let claim = this.all_of(claims).map_or_else(|| this.truth(true, span), |(claim, _)| claim);
                Ok(this.in_variant(&again, variant, claim))
            })?;
        }
    }
    for conjunct in clauses.iter().flat_map(|clause| conjuncts(&clause.expr)) {
        add(conjunct.span, &|this, _| this.expect(conjunct, &Type::Bool))?;
    }
    Ok(uses)
}

pub fn constant(environment: &Environment, module: Ustr, owner: Owner, constant: &ast::Const) -> Outcome<(Expr, Uses)> {
    let mut lowerer = Lowerer::new(environment, module, constant.name.span);
    if matches!(&constant.ty.kind, ast::TypeKind::Named(path) if ["int", "nat"].contains(&path.last().name.as_str())) {
        lowerer.mode = Mode::Clause;
    }
    lowerer.owner = owner;
    let value = lowerer.settled(constant.value.span, |this| {
        let ty = this.read_type(&constant.ty)?;
        this.expect(&constant.value, &ty)
    })?;
    let value = super::fold::fold(&value, &lowerer.spans)?;
    let (refinement, span) = (lowerer.refinement(Some(&constant.ty)), constant.value.span);
    for (claim, condition) in
        lowerer.enclosed(Mode::Clause, |this| this.settled(span, |this| this.claims(&refinement, &value, None)))?
    {
        if !matches!(super::fold::fold(&claim, &lowerer.spans)?.kind, crate::ir::ExprKind::Bool(true)) {
            let error =
                crate::diagnostic::Diagnostic::error(Code::Type, span, "this constant is not a value of its type");
            return Err(error.with_label(condition, "it breaks this").into());
        }
    }
    Ok((value, lowerer.uses))
}

/// A function without parameters that computes `expr`.
pub fn prompt(
    environment: &Environment,
    module: Ustr,
    expr: &ast::Expr,
    expected: Option<&Type>,
) -> Outcome<(Function, Uses)> {
    let mut lowerer = Lowerer::new(environment, module, expr.span);
    (lowerer.at_prompt, lowerer.may_diverge) = (true, true);
    let result = lowerer.declare_result(&Type::unit());
    let declared = environment.seen(module).flat_map(|seen| seen.effects.keys());
    let declared: Vec<_> = declared.map(|name| crate::ir::Effect::declared(*name)).collect();
    let protocols = crate::check::resolve::protocols::protocols(
        environment,
        module,
        &declared,
        &Default::default(),
        &mut Vec::new(),
    )?;
    let mut body = lowerer
        .with_states((&protocols, &[]), expr.span, |this| this.settled(expr.span, |this| this.expr(expr, expected)))?;
    lowerer.keep_invariants(&mut body)?;
    lowerer.locals[result.index()].ty = body.ty.clone();
    let uses = lowerer.uses.take();
    let name = Name { module, item: "the expression".into() };
    Ok((lowerer.finish(name, FunctionKind::Code, result, Body::Code(body)), uses))
}

impl<'a> Lowerer<'a> {
    /// With the parameters in scope.
    fn entering(environment: &'a Environment, signature: &Signature, written: &ast::Function) -> Self {
        let module = signature.owner.role.text_of().unwrap_or(signature.name).module;
        let mut lowerer = Lowerer::new(environment, module, written.name.span);
        (lowerer.name, lowerer.owner) = (signature.name, signature.owner.clone());
        lowerer.declare_callables(signature, written);
        let patterns = (0..).zip(&written.params).filter(|(_, param)| param.mode == ast::ParamMode::Ghost);
        lowerer.ghost_patterns = patterns.map(|(position, _)| Local(position)).collect();
        lowerer.note_breadths(signature, written);
        (lowerer.spelling, lowerer.parameters) = (signature.spelling, signature.params.len());
        lowerer.type_params.clone_from(&signature.type_params);
        lowerer.may_diverge = signature.effects.iter().any(|effect| effect.kind == EffectKind::Diverge);
        if signature.is_spec() {
            lowerer.mode = Mode::Definition;
        }
        for param in &signature.params {
            let access = match param.passing {
                Passing::Mut => Access::Lent,
                Passing::MutSlice => Access::LentSlice,
                _ if param.lent_if_stored => Access::LentIfStored,
                _ if param.assignable && signature.kind != FunctionKind::Lemma => Access::Assignable,
                Passing::Value | Passing::Ref => Access::Fixed,
            };
            let held = match param.ty {
                Type::Int(int) if signature.is_spec() && !lowerer.in_rust() => {
                    (if int.signed { Type::Exact } else { Type::Natural }, Some(int))
                }
                _ => (param.ty.clone(), None),
            };
            lowerer.declare(Some(param.name), held, access);
        }
        lowerer
    }

    pub(super) fn declare_result(&mut self, ty: &Type) -> Local {
        let ty = if *ty == Type::Natural { Type::Natural } else { self.computed(ty) };
        let result = self.declare(None, (ty, None), Access::Fixed);
        self.locals[result.index()].name = Some("result".into());
        result
    }

    /// An `impl`'s method has the trait's contract, and may promise more.
    fn whole_contract(&mut self, signature: &Signature, written: &ast::Function, result: Local) -> Outcome<Contract> {
        self.parameter_contracts(signature, written)?;
        let Some(method) = signature.implements.filter(|_| !signature.is_spec()) else {
            let is_particular = self.environment.is_particular(signature.name);
            if signature.is_spec() {
                return self
                    .settled(written.signature, |this| Ok((this.clauses(&written.contract.requires)?, Vec::new())));
            }
            return if is_particular { Ok(Contract::default()) } else { self.contract(written, result) };
        };
        let (requires, mut ensures) = self.inherited_contract(method, signature, result)?;
        if let Role::Implements(_) = signature.owner.role {
            if !matches!(signature.trust, Trust::Verified) {
                self.require_nothing_more(written, &requires)?;
            }
            let last = ensures.last().map_or(0, |last| last.number);
            let own = self.postconditions(written, result)?.into_iter();
            ensures.extend(own.map(|clause| Clause { number: clause.number.saturating_add(last), ..clause }));
        } else if !written.contract.default_ensures.is_empty() {
            let (last, name) = (ensures.last().map_or(0, |last| last.number), written.result_name);
            let own = self.scoped(|this| {
                this.scope.extend(name.map(|name| (name.name, result)));
                this.clauses(&written.contract.default_ensures)
            })?;
            ensures
                .extend(own.into_iter().map(|clause| Clause { number: clause.number.saturating_add(last), ..clause }));
        }
        Ok((requires, ensures))
    }

    pub(super) fn contract(&mut self, written: &ast::Function, result: Local) -> Outcome<Contract> {
        Ok((self.preconditions(written)?, self.postconditions(written, result)?))
    }

    pub(super) fn preconditions(&mut self, written: &ast::Function) -> Outcome<Vec<Clause>> {
        let mut requires = Vec::new();
        for (position, param) in (0..).zip(&written.params) {
            requires.extend(self.refining(&self.refinement(param.ty.as_ref()), Local(position), false, param.span)?);
        }
        requires.extend(self.clauses(&written.contract.requires)?);
        Ok(requires)
    }

    fn postconditions(&mut self, written: &ast::Function, result: Local) -> Outcome<Vec<Clause>> {
        let mut ensures = Vec::new();
        for (position, param) in (0..).zip(&written.params) {
            if matches!(self.usages[position as usize].access, Access::Lent | Access::LentSlice) {
                ensures.extend(self.refining(
                    &self.refinement(param.ty.as_ref()),
                    Local(position),
                    true,
                    param.span,
                )?);
            }
        }
        if let Some(ty) = &written.result {
            ensures.extend(self.refining(&self.refinement(Some(ty)), result, false, ty.span)?);
        }
        ensures.extend(self.scoped(|this| {
            let name = if this.in_rust() { written.result_name.map(|name| name.name) } else { Some("result".into()) };
            this.locals[result.index()].name = name.or(this.locals[result.index()].name);
            this.scope.extend(name.map(|name| (name, result)));
            match this.owner.role {
                Role::Plain => {
                    this.clauses(&[&written.contract.ensures[..], &written.contract.default_ensures].concat())
                }
                _ => this.clauses(&written.contract.ensures),
            }
        })?);
        Ok(ensures)
    }

    /// A trusted method has no goals, so nothing could prove that what it asks follows from what the trait asks.
    fn require_nothing_more(&mut self, written: &ast::Function, declared: &[Clause]) -> Outcome<()> {
        let (extent, content) = (self.extent(), |clause: &Clause| super::schemes::content(&clause.expr));
        let is_asked = |own: &Clause| {
            matches!(own.expr.kind, crate::ir::ExprKind::Bool(true))
                || declared.iter().any(|its| content(its) == content(own))
        };
        if let Some(extra) = self.preconditions(written)?.iter().find(|own| !is_asked(own)) {
            let help = "state it in the trait, or let a proved method call a trusted function";
            return advise(
                Code::Contract,
                self.span(&extra.expr),
                "a trusted method cannot ask more than its trait does",
                help,
            );
        }
        self.truncate(extent);
        Ok(())
    }

    /// What an `impl`'s method asks of its callers must follow from what the trait asks.
    fn after_own_preconditions(&mut self, written: &ast::Function, body: Expr) -> Outcome<Expr> {
        let clauses = self.preconditions(written)?;
        let (span, is_own) = (self.span(&body), |site| clauses.iter().any(|clause| clause.site == site));
        self.ties.goal_kinds.retain(|(site, _)| !is_own(*site));
        self.ties.goal_kinds.extend(clauses.iter().map(|clause| (clause.site, GoalKind::Subsumption)));
        let goals = (!clauses.is_empty())
            .then(|| self.node(crate::ir::ExprKind::Assert { clauses, by: None }, Type::unit(), span));
        Ok(self.after(Vec::from_iter(goals), body, span))
    }

    fn measure_and_body(
        &mut self,
        signature: &Signature,
        written: &ast::Function,
        result: Local,
    ) -> Outcome<(Option<Measure>, Body)> {
        let measure = match &written.contract.measure {
            Some(clause) => self.settled(clause.span, |this| this.measure(clause))?,
            None => None,
        };
        let name = written.name;
        let body = match (&written.body, &signature.trust) {
            (_, Trust::Abstract) => return Ok((None, Body::Abstract)),
            (ast::Body::Broken(_), _) => return Ok((None, Body::Broken)),
            (ast::Body::Absent, Trust::Boundary(path)) => return Ok((None, Body::Boundary { path: path.clone() })),
            (ast::Body::Absent, _) => {
                let help = "write one, or mark it `#[boundary(\"path\")]` if it is defined outside";
                return advise(Code::Contract, name.span, format!("`{}` has no body", name.name), help);
            }
            (ast::Body::Expr(body), Trust::Boundary(_)) => {
                let help = "end it with `;`, or use `#[slag(…)]` to trust this body";
                return advise(Code::Contract, body.span, "a boundary has no body of its own", help);
            }
            (ast::Body::Expr(body), _) => body,
        };
        if signature.kind == FunctionKind::Lemma {
            self.mode = Mode::Proof;
        }
        let ty = self.locals[result.index()].ty.clone();
        self.returns = Some(ty.clone());
        let is_statement = ty.is_unit() && self.in_atom();
        for (position, param) in (0..).zip(&written.params) {
            let refinement = self.refinement(param.ty.as_ref());
            self.refined.extend((self.in_code() && !refinement.is_empty()).then_some((Local(position), refinement)));
        }
        let text = body;
        let mut body = self.with_states((&signature.protocols, &written.contract.states_after), body.span, |this| {
            let body =
                this.settled(body.span, |this| if is_statement { this.dropped(body) } else { this.expect(body, &ty) })?;
            if this.recovery.has_failed() { Err(Failure::Echo.into()) } else { Ok(body) }
        })?;
        if ty == Type::Natural && !self.in_code() {
            body = self.natural_results(body);
        }
        self.keep_invariants(&mut body)?;
        self.refuse_unseen_calls(signature, text, &body)?;
        if matches!(signature.owner.role, Role::Implements(_)) && !signature.is_spec() {
            body = self.after_own_preconditions(written, body)?;
        }
        Ok(match &signature.trust {
            Trust::Slag(slag) => (None, Body::Slag(slag.clone(), body)),
            Trust::Verified | Trust::Boundary(_) | Trust::Abstract => (measure, Body::Code(body)),
        })
    }

    /// Has a whole body keep what the types of its variables say.
    pub(super) fn keep_invariants(&mut self, body: &mut Expr) -> Outcome<()> {
        self.keep_refinements(body)?;
        // Last, since it must see every read of a value.
        self.allow_lapses(body);
        Ok(())
    }

    /// A function with no parameters and no contract.
    pub(super) fn finish(self, name: Name, kind: FunctionKind, result: Local, body: Body) -> Function {
        Function {
            name,
            kind,
            origin: Origin::User,
            spelling: self.spelling,
            type_params: self.type_params,
            bounds: self.owner.bounds,
            summary: Summary { resources: self.resources, ..Summary::default() },
            params: Vec::new(),
            result,
            locals: self.locals,
            requires: Vec::new(),
            ensures: Vec::new(),
            measure: None,
            effects: Vec::new(),
            used_effects: Vec::new(),
            body,
            ties: self.ties,
            spans: self.spans,
        }
    }
}
