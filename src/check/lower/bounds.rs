//! What a callee's bounds say of the types of a call: where only one impl can meet a bound, the types are that impl's.

use super::Lowerer;
use crate::check::infer::evidence::Partial;
use crate::check::resolve::bounds::is_associated;
use crate::check::resolve::signature::Signature;
use crate::check::resolve::types::is_written_with;
use crate::ir::{Bound, Impl, Name, Type};

/// Each impl may bring further bounds.
const MAX_STEPS: usize = 200;

impl<'a> Lowerer<'a> {
    /// Notes the bounds of a call, and gives the position from which `learn` reads them.
    pub(super) fn owe(&mut self, signature: &Signature, type_args: &[Type]) -> usize {
        let first = self.types.owed.len();
        if !self.types.is_final() {
            self.owe_all(&signature.owner.bounds, type_args);
        }
        first
    }

    fn owe_all(&mut self, bounds: &[Bound], type_args: &[Type]) {
        let tells = self.in_rust();
        let telling = bounds.iter().filter(|bound| bound.of_trait().is_some() && (tells || bound.types.len() > 1));
        self.types.owed.extend(telling.map(|bound| bound.substitute(type_args)));
    }

    /// Solves for what the owed bounds from `first` on say. Those that may yet say more stay.
    pub(super) fn learn(&mut self, first: usize) {
        for _ in 0..MAX_STEPS {
            let owed = self.types.owed.split_off(first.min(self.types.owed.len()));
            let count = owed.len();
            let left: Vec<Bound> = owed.into_iter().filter(|bound| !self.learn_from(bound)).collect();
            let is_stuck = left.len() == count;
            self.types.owed.extend(left);
            if is_stuck || self.types.owed.len() > first + MAX_STEPS * count {
                break;
            }
        }
    }

    /// At the end of a pass, where an integer that nothing decides gets its default.
    pub(super) fn learn_all(&mut self) {
        self.learn(0);
        for bound in self.types.owed.clone() {
            let inputs = bound.of_trait().map_or(1, |of| self.environment.declared_trait(of).inputs);
            for ty in &bound.types[..inputs] {
                if self.types.is_unknown(ty) && !self.types.is_wholly_unknown(ty) {
                    let default = self.types.defaulted(ty, &self.usual_integer());
                    self.unify(ty, &default);
                    self.learn(0);
                }
            }
        }
    }

    fn has_unknown(&self, ty: &Type) -> bool {
        is_written_with(&self.types.known(ty), &|part| self.types.is_unknown(part))
    }

    /// Whether the bound has said all that it can.
    fn learn_from(&mut self, bound: &Bound) -> bool {
        let Some(of) = bound.of_trait().filter(|_| bound.types.iter().any(|ty| self.has_unknown(ty))) else {
            return true;
        };
        let inputs = &bound.types[..self.environment.declared_trait(of).inputs];
        let inputs: Vec<Type> = inputs.iter().map(|ty| self.types.known(ty)).collect();
        let head = match self.types.is_wholly_unknown(&inputs[0]) {
            true => None,
            false if !inputs.iter().any(|ty| self.has_unknown(ty)) => self.context().head(of, &inputs).ok(),
            false => self.only_head(of, &inputs),
        };
        let Some(head) = head else { return false };
        bound.types.iter().zip(head).for_each(|(own, given)| _ = self.unify(own, &given));
        true
    }

    /// The arguments of the one bound or impl that may meet a trait for these types.
    fn only_head(&mut self, of: Name, inputs: &[Type]) -> Option<Vec<Type>> {
        let may_be =
            |own: &[Type], is_pattern| inputs.iter().zip(own).all(|(ty, own)| self.may_be(ty, own, is_pattern));
        let context = self.context();
        let assumed =
            context.assumed().map(|(own, _)| own).filter(|own| own.of_trait() == Some(of) && may_be(&own.types, false));
        let mut assumed: Vec<Bound> = assumed.collect();
        assumed.dedup();
        let environment: &'a _ = self.environment;
        let impls: Vec<&Impl> =
            environment.impls_of(self.name.module, of).filter(|its| may_be(&its.head(), true)).collect();
        match (&assumed[..], &impls[..]) {
            ([only], others) if others.is_empty() || matches!(inputs[0], Type::Param(_)) => Some(only.types.to_vec()),
            ([], [only]) => {
                let types: Vec<Type> = only.type_params.iter().map(|_| self.types.fresh()).collect::<Option<_>>()?;
                self.owe_all(&only.bounds, &types);
                Some(only.head().iter().map(|ty| ty.substitute(&types)).collect())
            }
            _ => None,
        }
    }

    /// Whether `ty` can still become `other`. In a pattern, a type parameter stands for any type.
    fn may_be(&self, ty: &Type, other: &Type, is_pattern: bool) -> bool {
        match other {
            Type::Param(_) if is_pattern => true,
            _ if self.types.is_unknown(ty) => self.types.is_wholly_unknown(ty) || other.is_integer(),
            _ => {
                let mut parts = ty.arguments().into_iter().zip(other.arguments());
                ty.has_head_of(other) && parts.all(|(ty, other)| self.may_be(ty, other, is_pattern))
            }
        }
    }

    /// Gives a call the associated types that its other type arguments have. In a contract, where integers of all
    /// types mix, its arguments may have said something else.
    pub(super) fn give_associated_types(&mut self, signature: &Signature, type_args: &mut [Type]) {
        if !self.in_code() {
            // An integer of a contract has only now got the type that chooses an impl.
            let owed = self.owe(signature, type_args);
            self.learn(owed);
            type_args.iter_mut().for_each(|ty| *ty = self.types.known(ty));
        }
        let is_given = |name: &&ustr::Ustr| !is_associated(name);
        let given = signature.type_params.iter().zip(&*type_args).map(|(name, ty)| is_given(&name).then(|| ty.clone()));
        let mut known: Partial = given.collect();
        if known.iter().flatten().any(|ty| self.has_unknown(ty)) || !known.contains(&None) {
            return;
        }
        if self.context().determine(&signature.owner.bounds, &mut known).is_ok() {
            for (ty, known) in type_args.iter_mut().zip(known) {
                if let Some(known) = known.filter(|known| self.unify(ty, known)) {
                    *ty = known;
                }
            }
        }
    }
}
