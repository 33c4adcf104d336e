//! Chooses the impl that meets each bound. This is the only place where an impl is found by its type.

use crate::check::environment::Environment;
use crate::ir::{Bound, Evidence, Impl, ImplId, Interface, Name, Type};
use crate::threads::with_stack;

/// Each impl may need others, for its type's arguments.
const MAX_IMPLS: u32 = 1000;

/// Why a type does not meet a bound, which is named first.
pub enum Unmet {
    NoImpl(Name, Type),
    /// The type parameter at this position lacks the bound.
    Unbounded(Name, u16),
    /// Two of the type's impls extend different impls of this trait.
    Incoherent(Name, Type),
    Endless(Name),
}

/// The place where evidence is wanted.
pub struct Selector<'a> {
    environment: &'a Environment,
    bounds: &'a [Bound],
    /// The impl whose text this is.
    within: Option<&'a Impl>,
    impls_seen: u32,
}

impl<'a> Selector<'a> {
    pub fn new(environment: &'a Environment, bounds: &'a [Bound], within: Option<&'a Impl>) -> Self {
        Selector { environment, bounds, within, impls_seen: 0 }
    }

    /// A trait's laws were proved with particular impls of its ancestors, so those come from its impl.
    pub fn all(&mut self, wanted: &[Bound], type_args: &[Type]) -> Result<Vec<Evidence>, Unmet> {
        let environment = self.environment;
        let ancestors = |bound: &Bound| {
            let (param, of) = (bound.param, bound.of_trait());
            of.into_iter().flat_map(|of| environment.traits.ancestors(of)).map(move |of| Bound::by_trait(param, *of))
        };
        let mut found: Vec<Option<Evidence>> = vec![None; wanted.len()];
        for (position, bound) in wanted.iter().enumerate() {
            if wanted.iter().flat_map(ancestors).any(|implied| implied == *bound) {
                continue;
            }
            let ty = &type_args[usize::from(bound.param)];
            let evidence = self.one(bound.interface, ty)?;
            for (nth, ancestor) in ancestors(bound).enumerate() {
                let inherited = match &evidence {
                    Evidence::Impl(ImplId::Declared(name), types, inner) => {
                        let of = ancestor.of_trait().expect("it is a trait");
                        let chosen = environment.traits.implementation(*name).ancestors.get(nth);
                        chosen.ok_or_else(|| Unmet::NoImpl(of, ty.clone()))?.substitute(types, inner)
                    }
                    Evidence::Impl(ImplId::Closure(_), ..) | Evidence::Bound(_) => self.one(ancestor.interface, ty)?,
                };
                let slot = wanted.iter().position(|each| *each == ancestor).expect("bounds are closed");
                if *found[slot].get_or_insert_with(|| inherited.clone()) != inherited {
                    return Err(Unmet::Incoherent(ancestor.of_trait().expect("it is a trait"), ty.clone()));
                }
            }
            found[position] = Some(evidence);
        }
        Ok(found.into_iter().map(|evidence| evidence.expect("no trait extends itself")).collect())
    }

    fn one(&mut self, interface: Interface, ty: &Type) -> Result<Evidence, Unmet> {
        let (Interface::Trait(of) | Interface::Function(of)) = interface;
        self.impls_seen += 1;
        if self.impls_seen > MAX_IMPLS {
            return Err(Unmet::Endless(of));
        }
        if let Some(own) = self.within.filter(|own| Interface::Trait(own.of) == interface && own.target == *ty) {
            return Ok(own.own_evidence().swap_remove(0));
        }
        match (interface, ty, ty.runner()) {
            (_, Type::Param(param), _) => {
                let serves =
                    |own: &Bound| own.param == *param && own.of_trait() == Bound { interface, ..*own }.of_trait();
                let position = self.bounds.iter().position(serves).ok_or(Unmet::Unbounded(of, *param))?;
                Ok(Evidence::Bound(position as u16))
            }
            (Interface::Function(_), _, Some((runner, types))) => {
                Ok(Evidence::Impl(ImplId::Closure(runner), types.into(), Evidence::identity(self.bounds).into()))
            }
            (Interface::Function(_), _, None) => Err(Unmet::NoImpl(of, ty.clone())),
            (Interface::Trait(_), ..) => {
                let (chosen, types) = self.environment.traits.select(of, ty).ok_or(Unmet::NoImpl(of, ty.clone()))?;
                let inner = with_stack(|| self.all(&chosen.bounds, &types))?;
                Ok(Evidence::Impl(ImplId::Declared(chosen.name), types.into(), inner.into()))
            }
        }
    }
}
