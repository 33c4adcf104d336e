//! Chooses the impl that meets each bound. This is the only place where an impl is found by its type.

use super::Context;
use crate::check::resolve::traits::is_given;
use crate::ir::{Bound, Evidence, Impl, ImplId, Interface, Name, Type};
use crate::threads::with_stack;

/// Each impl may need others, for its type's arguments.
const MAX_IMPLS: u32 = 1000;

/// The trait that a type could not be shown to have, and why.
pub struct Unmet(pub Name, pub Reason);

pub enum Reason {
    NoImpl(Type),
    /// The type parameter at this position lacks the bound.
    Unbounded(u16),
    /// These two impls both apply, and neither's module knows of the other.
    Ambiguous(Type, [Name; 2]),
    /// Two of the type's impls extend different impls of this trait.
    Incoherent(Type),
    Endless,
}

/// The candidates whose target `ty` is like, each with its type arguments. One for every type gives way to any for
/// this kind of type, so a type parameter has none.
pub fn matching<'t, T>(ty: &Type, candidates: impl Iterator<Item = (T, &'t Type)>) -> Vec<(T, Vec<Type>)> {
    let (blanket, mut particular): (Vec<_>, Vec<_>) =
        candidates.partition(|(_, target)| matches!(target, Type::Param(_)));
    particular.retain(|(_, target)| target.has_head_of(ty) && !are_named_unlike(target, ty));
    let is_general = particular.is_empty() && !matches!(ty, Type::Param(_));
    let with_arguments = |(candidate, target): (T, &Type)| Some((candidate, target.arguments_for(ty)?));
    if is_general { blanket } else { particular }.into_iter().filter_map(with_arguments).collect()
}

/// Whether one has `usize` where the other has `u64`, or their like.
fn are_named_unlike(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Int(a), Type::Int(b)) if a.is_named_unlike(*b))
        || a.arguments().into_iter().zip(b.arguments()).any(|(a, b)| are_named_unlike(a, b))
}

/// Whether both impls could be chosen for some type.
pub fn are_rivals(one: &Impl, other: &Impl) -> bool {
    fn overlap(a: &Type, b: &Type) -> bool {
        matches!((a, b), (Type::Param(_), _) | (_, Type::Param(_)))
            || a.has_head_of(b) && a.arguments().into_iter().zip(b.arguments()).all(|(a, b)| overlap(a, b))
    }
    let is_blanket = |each: &Impl| matches!(each.target, Type::Param(_));
    is_blanket(one) == is_blanket(other)
        && overlap(&one.target, &other.target)
        && !are_named_unlike(&one.target, &other.target)
}

impl<'a> Context<'a, '_> {
    /// Evidence for each of the `wanted` bounds, which are closed, at `type_args`.
    pub fn evidence(&self, wanted: &[Bound], type_args: &[Type]) -> Result<Vec<Evidence>, Unmet> {
        self.all(wanted, type_args, &mut 0)
    }

    /// The impls of a trait that `ty` has here. A program's own replaces the prelude's.
    pub(super) fn candidates(&self, of: Name, ty: &Type) -> Vec<(&'a Impl, Vec<Type>)> {
        let environment = self.environment;
        let mut each = self.modules.into_iter().map(|module| {
            let mut found = matching(ty, environment.impls_of(module, of).map(|each| (each, &each.target)));
            if found.iter().any(|(each, _)| !is_given(each.name.module)) {
                found.retain(|(each, _)| !is_given(each.name.module));
            }
            found
        });
        each.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// A trait's laws were proved with particular impls of its ancestors, so those come from its impl.
    fn all(&self, wanted: &[Bound], type_args: &[Type], impls_seen: &mut u32) -> Result<Vec<Evidence>, Unmet> {
        let environment = self.environment;
        let ancestors = |bound: &Bound| bound.of_trait().map_or(&[][..], |of| environment.ancestors(of));
        let is_implied = |bound: &Bound| {
            let extends = |other: &Bound| bound.of_trait().is_some_and(|of| ancestors(other).contains(&of));
            wanted.iter().any(|other| other.param == bound.param && extends(other))
        };
        let mut found: Vec<Option<Evidence>> = vec![None; wanted.len()];
        for (position, bound) in wanted.iter().enumerate().filter(|(_, bound)| !is_implied(bound)) {
            let ty = &type_args[usize::from(bound.param)];
            let evidence = self.one(bound.interface, ty, impls_seen)?;
            for (nth, &of) in ancestors(bound).iter().enumerate() {
                let inherited = match &evidence {
                    Evidence::Impl(ImplId::Declared(name), types, inner) => {
                        let chosen = environment.implementation(*name).ancestors.get(nth);
                        chosen.ok_or_else(|| Unmet(of, Reason::NoImpl(ty.clone())))?.substitute(types, inner)
                    }
                    Evidence::Impl(ImplId::Closure(_), ..) | Evidence::Bound(_) => {
                        self.one(Interface::Trait(of), ty, impls_seen)?
                    }
                };
                let slot = wanted.iter().position(|each| *each == Bound::by_trait(bound.param, of));
                if *found[slot.expect("bounds are closed")].get_or_insert_with(|| inherited.clone()) != inherited {
                    return Err(Unmet(of, Reason::Incoherent(ty.clone())));
                }
            }
            found[position] = Some(evidence);
        }
        Ok(found.into_iter().map(|evidence| evidence.expect("no trait extends itself")).collect())
    }

    fn one(&self, interface: Interface, ty: &Type, impls_seen: &mut u32) -> Result<Evidence, Unmet> {
        let (Interface::Trait(of) | Interface::Function(of)) = interface;
        *impls_seen += 1;
        if *impls_seen > MAX_IMPLS {
            return Err(Unmet(of, Reason::Endless));
        }
        if let Some(own) = self.within.filter(|own| own.target == *ty && !are_named_unlike(&own.target, ty)) {
            let lineage = [&own.of].into_iter().chain(self.environment.ancestors(own.of));
            if let Some((_, evidence)) = lineage.zip(own.own_evidence()).find(|(known, _)| **known == of) {
                return Ok(evidence);
            }
        }
        match (interface, ty, ty.runner()) {
            (_, Type::Param(param), _) => {
                let serves =
                    |own: &Bound| own.param == *param && own.of_trait() == Bound { interface, ..*own }.of_trait();
                let position = self.bounds.iter().position(serves).ok_or(Unmet(of, Reason::Unbounded(*param)))?;
                Ok(Evidence::Bound(position as u16))
            }
            (Interface::Function(_), _, Some((runner, types))) => {
                Ok(Evidence::Impl(ImplId::Closure(runner), types.into(), Evidence::identity(self.bounds).into()))
            }
            (Interface::Function(_), _, None) => Err(Unmet(of, Reason::NoImpl(ty.clone()))),
            (Interface::Trait(_), ..) => match &self.candidates(of, ty)[..] {
                [] => Err(Unmet(of, Reason::NoImpl(ty.clone()))),
                [(chosen, types)] => {
                    let inner = with_stack(|| self.all(&chosen.bounds, types, impls_seen))?;
                    Ok(Evidence::Impl(ImplId::Declared(chosen.name), types[..].into(), inner.into()))
                }
                [(first, _), (second, _), ..] => {
                    Err(Unmet(of, Reason::Ambiguous(ty.clone(), [first.name, second.name])))
                }
            },
        }
    }
}
