//! A trait's text for one `impl`: its laws, and its methods' contracts. It is read as generic code reads it and then
//! given the `impl`'s type, so that the `impl` proves just what generic code assumes.

use ustr::Ustr;

use super::items::Lowered;
use super::{Access, Lowerer};
use crate::check::failure::{Failure, Outcome};
use crate::check::resolve::environment::Environment;
use crate::check::resolve::signature::Signature;
use crate::check::resolve::traits::{Owner, Role};
use crate::ir::{
    Body, Clause, Evidence, ExprKind, Function, FunctionKind, GoalKind, Local, Name, Origin, Param, Passing, Spelling,
    Type,
};
use crate::syntax::ast;

const MAX_VARIABLES: usize = 16;

pub type Contract = (Vec<Clause>, Vec<Clause>);

/// A lemma whose parameters are the names that mean nothing else in the law. `declared` is the trait's law.
pub fn law(
    environment: &Environment,
    name: Name,
    declared: Name,
    owner: Owner,
    law: &ast::Law,
    origin: Origin,
) -> Outcome<Lowered> {
    let mut variables: Vec<Ustr> = Vec::new();
    loop {
        let mut lowerer = Lowerer::new(environment, declared.module, law.name.span);
        (lowerer.spelling, lowerer.parameters, lowerer.in_law) = (Spelling::Mumei, variables.len(), true);
        (lowerer.name, lowerer.type_params, lowerer.owner) = (name, owner.type_params.clone(), owner.clone());
        let own = owner.own.clone().expect("a law is about a type");
        let params = variables.iter().map(|name| lowerer.declare(Some(*name), (own.clone(), None), Access::Fixed));
        let params: Vec<Param> = params.map(|local| Param { local, passing: Passing::Value }).collect();
        let result = lowerer.declare(None, (Type::unit(), None), Access::Fixed);
        let types = vec![Type::Param(0); variables.len()];
        let ensures = match lowerer.in_trait(declared, &types, |this| Ok((Vec::new(), this.clause(&law.claim, 1)?))) {
            Ok((_, ensures)) => ensures,
            Err(failure) => match *failure {
                Failure::Undefined(_, free) if !variables.contains(&free) && variables.len() < MAX_VARIABLES => {
                    variables.push(free);
                    continue;
                }
                _ => return Err(failure),
            },
        };
        lowerer.ties.goal_kinds.extend(ensures.iter().map(|clause| (clause.site, GoalKind::Law)));
        let (interface, contract) = (std::mem::take(&mut lowerer.uses), lowerer.extent());
        let body = Body::Code(lowerer.unit(law.claim.span));
        let function = Function { origin, params, ensures, ..lowerer.finish(name, FunctionKind::Lemma, result, body) };
        return Ok(Lowered { function: Some(function), interface, contract, ..Lowered::default() });
    }
}

impl Lowerer<'_> {
    /// The contract that the trait gives the method that is being implemented.
    pub(super) fn inherited_contract(&mut self, method: Name, own: &Signature, result: Local) -> Outcome<Contract> {
        let declared = self.environment.signature(method);
        let (_, text) = self.environment.method_text(method).expect("an impl's method is its trait's");
        let types: Vec<Type> =
            declared.params.iter().map(|param| param.ty.clone()).chain(declared.result.clone()).collect();
        let names = (0..).zip(&declared.params).map(|(position, param)| (param.name, Local(position))).collect();
        let outer = std::mem::replace(&mut self.scope, names);
        self.spelling = declared.spelling;
        let contract = self.in_trait(method, &types, |this| this.contract(text, result));
        (self.scope, self.spelling) = (outer, own.spelling);
        contract
    }

    /// Lowers the text of a trait's `member`, in which the first locals have `types`.
    fn in_trait(
        &mut self,
        member: Name,
        types: &[Type],
        lower: impl FnOnce(&mut Self) -> Outcome<Contract>,
    ) -> Outcome<Contract> {
        let Some(of) = self.owner.role.of_trait() else { return lower(self) };
        let outer = (std::mem::replace(&mut self.module, member.module), self.owner.clone(), self.type_params.clone());
        if self.owner.role == Role::Declares(of) || self.environment.is_particular(member) {
            self.owner.role =
                if self.owner.role == Role::Declares(of) { Role::Declares(of) } else { Role::Inherits(of) };
            let contract = lower(self);
            (self.module, self.owner, self.type_params) = outer;
            return contract;
        }
        let item = std::mem::replace(&mut self.name, member);
        let (environment, within) =
            (self.environment, self.environment.implementation(self.owner.within.expect("it stands in an impl")));
        let (mut target, mut given) = (within.head(), within.own_evidence());
        self.owner = environment.owner_in(of);
        self.type_params.clone_from(&self.owner.type_params);
        if let Some(declared) = environment.get_signature(member) {
            (self.owner, self.type_params) = (declared.owner.clone(), declared.type_params.clone());
            target = environment.signature(item).arguments_for(declared);
            given.extend(Evidence::identity(&outer.1.bounds).split_off(within.bounds.len()));
        }
        self.locals.iter_mut().zip(types).for_each(|(local, ty)| local.ty = ty.clone());
        let first_own = self.locals.len();
        let contract = lower(self);
        (self.module, self.owner, self.type_params) = outer;
        self.name = item;

        for position in (0..types.len()).chain(first_own..self.locals.len()) {
            self.locals[position].ty = self.locals[position].ty.substitute(&target);
        }
        let (mut contract, mut outcome) = (contract?, Ok(()));
        for clause in contract.0.iter_mut().chain(&mut contract.1) {
            clause.expr.rewrite(&mut |node| {
                node.ty = node.ty.substitute(&target);
                if let (ExprKind::Call(call), Ok(())) = (&mut node.kind, &outcome) {
                    call.type_args.iter_mut().for_each(|ty| *ty = ty.substitute(&target));
                    call.evidence.iter_mut().for_each(|each| *each = each.substitute(&target, &given));
                    outcome = self.follow_evidence(call, self.spans[node.site.0 as usize]);
                }
            });
        }
        outcome.map(|()| contract)
    }
}
