//! Lowers each kind of item: a function's contract and body, a struct's invariants, a constant, a typed expression.

use std::sync::Arc;

use ustr::Ustr;

use super::clauses::conjuncts;
use super::{Access, Extent, Lowerer, Mode, Uses};
use crate::check::data::own_type;
use crate::check::environment::Environment;
use crate::check::failure::{Failure, Outcome, advise};
use crate::check::signature::{Signature, Trust};
use crate::diagnostic::Code;
use crate::ir::{
    Body, Clause, EffectKind, Expr, Function, FunctionKind, Local, Measure, Name, Origin, Param, Passing, Type,
};
use crate::syntax::ast;

#[derive(Default)]
pub struct Lowered {
    /// None when the contract has an error.
    pub function: Option<Function>,
    pub failures: Vec<Failure>,
    pub interface: Uses,
    pub body: Uses,
    pub contract: Extent,
}

pub fn function(environment: &Environment, signature: &Signature, written: &ast::Function, origin: Origin) -> Lowered {
    let mut lowerer = Lowerer::entering(environment, signature, written);
    let result = lowerer.declare_result(signature.result.as_ref().expect("signatures are settled first"));
    let (requires, ensures) = match lowerer.contract(&written.contract, result) {
        Ok(clauses) => clauses,
        Err(failure) => return Lowered { failures: vec![*failure], ..Lowered::default() },
    };
    let mut lowered =
        Lowered { interface: std::mem::take(&mut lowerer.uses), contract: lowerer.extent(), ..Lowered::default() };
    let (measure, body) = match lowerer.measure_and_body(signature, written, result) {
        Ok(parts) => {
            lowered.body = std::mem::take(&mut lowerer.uses);
            parts
        }
        Err(failure) => {
            lowered.failures.push(*failure);
            lowerer.truncate(lowered.contract);
            (None, Body::Broken)
        }
    };
    let params =
        (0..).zip(&signature.params).map(|(index, param)| Param { local: Local(index), passing: param.passing });
    lowered.function = Some(Function {
        origin,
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
) -> (Outcome<Option<(Type, Uses)>>, Vec<Local>) {
    let ast::Body::Expr(body) = &written.body else {
        let assumed = Type::Int(crate::ir::IntType::I64);
        return (Ok(Some((assumed, Uses::default()))), Vec::new());
    };
    let mut lowerer = Lowerer::entering(environment, signature, written);
    lowerer.declare_states(&signature.protocols, body.span);
    let result = lowerer.settled(body.span, |this| {
        let result = signature.result.clone().map_or_else(|| this.unknown(written.name.span, 0), Ok)?;
        (this.drafting, this.returns) = (Some((signature.name, result.clone())), Some(result.clone()));
        this.expect(body, &result).map(|_| result)
    });
    (result.map(|result| Some((result, lowerer.uses))), lowerer.stored)
}

/// Makes a spec function of each conjunct.
pub fn invariants(environment: &Environment, name: Name, record: &ast::Struct) -> Outcome<Uses> {
    let mut uses = Uses::default();
    for (number, conjunct) in (1..).zip(record.invariants.iter().flat_map(|clause| conjuncts(&clause.expr))) {
        let mut lowerer = Lowerer::new(environment, name.module, conjunct.span);
        (lowerer.mode, lowerer.parameters) = (Mode::Clause, 1);
        lowerer.type_params.clone_from(&environment.data[&name].type_params);
        let own = own_type(name, lowerer.type_params.len());
        let subject = lowerer.declare(Some("self".into()), (own, None), Access::Fixed);
        lowerer.subject = Some(subject);
        let result = lowerer.declare_result(&Type::Bool);
        let body = lowerer.settled(conjunct.span, |this| this.expect(conjunct, &Type::Bool))?;
        uses.merge(std::mem::take(&mut lowerer.uses));
        let name = Name { module: name.module, item: format!("{name}.inv#{number}").into() };
        let function = lowerer.finish(name, FunctionKind::Spec { opaque: false }, result, Body::Code(body));
        uses.generated.push(Arc::new(Function {
            origin: Origin::Generated,
            params: vec![Param { local: subject, passing: Passing::Value }],
            ..function
        }));
    }
    Ok(uses)
}

pub fn constant(environment: &Environment, module: Ustr, constant: &ast::Const) -> Outcome<(Expr, Uses)> {
    let mut lowerer = Lowerer::new(environment, module, constant.name.span);
    let value = lowerer.settled(constant.value.span, |this| {
        let ty = this.read_type(&constant.ty)?;
        this.expect(&constant.value, &ty)
    })?;
    Ok((crate::check::constant::fold(&value, &lowerer.spans)?, lowerer.uses))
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
    let declared = environment.effects.items.keys().map(|name| crate::ir::Effect::declared(*name)).collect();
    let protocols = super::protocols(environment, module, &declared, &Default::default(), &mut Vec::new())?;
    let body =
        lowerer.with_states(&protocols, expr.span, |this| this.settled(expr.span, |this| this.expr(expr, expected)))?;
    lowerer.locals[result.index()].ty = body.ty.clone();
    let uses = std::mem::take(&mut lowerer.uses);
    let name = Name { module, item: "the expression".into() };
    Ok((lowerer.finish(name, FunctionKind::Code, result, Body::Code(body)), uses))
}

impl<'a> Lowerer<'a> {
    /// With the parameters in scope.
    fn entering(environment: &'a Environment, signature: &Signature, written: &ast::Function) -> Self {
        let mut lowerer = Lowerer::new(environment, signature.name.module, written.name.span);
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
                Type::Int(int) if signature.is_spec() => {
                    (if int.signed { Type::Exact } else { Type::Natural }, Some(int))
                }
                _ => (param.ty.clone(), None),
            };
            lowerer.declare(Some(param.name), held, access);
        }
        lowerer
    }

    pub(super) fn declare_result(&mut self, ty: &Type) -> Local {
        let result = self.declare(None, (self.computed(ty), None), Access::Fixed);
        self.locals[result.index()].name = Some("result".into());
        result
    }

    fn contract(&mut self, contract: &ast::Contract, result: Local) -> Outcome<(Vec<Clause>, Vec<Clause>)> {
        let requires = self.clauses(&contract.requires)?;
        let ensures = self.scoped(|this| {
            this.scope.push(("result".into(), result));
            this.clauses(&contract.ensures)
        })?;
        Ok((requires, ensures))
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
        let body = self.with_states(&signature.protocols, body.span, |this| {
            this.settled(body.span, |this| if is_statement { this.dropped(body) } else { this.expect(body, &ty) })
        })?;
        Ok(match &signature.trust {
            Trust::Slag(slag) => (None, Body::Slag(slag.clone(), body)),
            Trust::Verified | Trust::Boundary(_) => (measure, Body::Code(body)),
        })
    }

    /// A function with no parameters and no contract.
    pub(super) fn finish(self, name: Name, kind: FunctionKind, result: Local, body: Body) -> Function {
        Function {
            name,
            kind,
            origin: Origin::User,
            spelling: self.spelling,
            type_params: self.type_params,
            params: Vec::new(),
            result,
            locals: self.locals,
            requires: Vec::new(),
            ensures: Vec::new(),
            measure: None,
            effects: Vec::new(),
            used_effects: Vec::new(),
            body,
            spans: self.spans,
        }
    }
}
