//! Chooses the impl that meets each bound. This is the only place where an impl is found by its type.

use super::Context;
use crate::check::resolve::traits::{PRELUDE_TRAITS, is_given};
use crate::check::resolve::types::{is_small, is_written_with};
use crate::ir::{Bound, Evidence, Impl, ImplId, Interface, Name, Type};
use crate::threads::with_stack;

/// Each impl may need others, for its type's arguments.
const MAX_IMPLS: u32 = 1000;

/// The trait that some types could not be shown to have, the types that choose its impl, and why.
pub struct Unmet(pub Name, pub Vec<Type>, pub Reason);

pub enum Reason {
    NoImpl,
    /// These two impls both apply, and neither's module knows of the other.
    Ambiguous([Name; 2]),
    /// Two of the type's impls extend different impls of this trait.
    Incoherent,
    /// The associated type at this position is the first type, where the second is asked for.
    Differs(usize, Box<[Type; 2]>),
    Endless,
}

/// An argument for each type parameter, as far as those are known.
pub type Partial = Vec<Option<Type>>;

/// The candidates whose target `ty` is like, each with its type arguments. One for every type gives way to any for
/// this kind of type, so a type parameter has none.
pub fn matching<'t, T>(ty: &Type, candidates: impl Iterator<Item = (T, &'t Type)>) -> Vec<T> {
    let (blanket, mut particular): (Vec<_>, Vec<_>) =
        candidates.partition(|(_, target)| matches!(target, Type::Param(_)));
    particular.retain(|(_, target)| target.has_head_of(ty) && !are_named_unlike(target, ty));
    let is_general = particular.is_empty() && !matches!(ty, Type::Param(_));
    let if_alike = |(candidate, target): (T, &Type)| target.matches(ty, &mut Vec::new()).then_some(candidate);
    if is_general { blanket } else { particular }.into_iter().filter_map(if_alike).collect()
}

/// Whether one has `usize` where the other has `u64`, or their like.
fn are_named_unlike(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Int(a), Type::Int(b)) if a.is_named_unlike(*b))
        || a.arguments().into_iter().zip(b.arguments()).any(|(a, b)| are_named_unlike(a, b))
}

/// Whether two impls' types may be the same ones, with any type for each parameter.
pub fn overlap(one: &[Type], other: &[Type]) -> bool {
    fn each(a: &Type, b: &Type) -> bool {
        matches!((a, b), (Type::Param(_), _) | (_, Type::Param(_)))
            || a.has_head_of(b) && a.arguments().into_iter().zip(b.arguments()).all(|(a, b)| each(a, b))
    }
    one.iter().zip(other).all(|(a, b)| each(a, b) && !are_named_unlike(a, b))
}

fn is_blanket(its: &Impl) -> bool {
    matches!(its.target, Type::Param(_))
}

/// Whether both impls could be chosen for some types. The trait has this many `inputs`.
pub fn are_rivals(one: &Impl, other: &Impl, inputs: usize) -> bool {
    is_blanket(one) == is_blanket(other) && overlap(&one.head()[..inputs], &other.head())
}

/// `ty` with the arguments, if it needs none that is unknown.
fn filled(ty: &Type, known: &Partial) -> Option<Type> {
    let is_open = |part: &Type| matches!(part, Type::Param(at) if known[usize::from(*at)].is_none());
    let arguments = || known.iter().map(|ty| ty.clone().unwrap_or(Type::Bool)).collect::<Vec<_>>();
    (!is_written_with(ty, &is_open)).then(|| ty.substitute(&arguments()))
}

impl<'a> Context<'a, '_> {
    /// Evidence for each of the `wanted` bounds, which are closed, at `type_args`.
    pub fn evidence(&self, wanted: &[Bound], type_args: &[Type]) -> Result<Vec<Evidence>, Unmet> {
        self.all(wanted, type_args, &mut 0)
    }

    /// An argument for each of a trait's parameters, from those that choose the impl.
    pub fn head(&self, of: Name, inputs: &[Type]) -> Result<Vec<Type>, Unmet> {
        self.completed(of, inputs, &mut 0)
    }

    /// Adds the type arguments that the `bounds` determine. The parameters that stay open get none.
    pub fn determine(&self, bounds: &[Bound], known: &mut Partial) -> Result<(), Unmet> {
        self.solve(bounds, known, &mut 0)
    }

    /// What holds here without an impl being looked for, each with its evidence.
    pub fn assumed(&self) -> impl Iterator<Item = (Bound, Evidence)> {
        let own = self.within.into_iter().flat_map(|own| {
            let implied: Vec<Bound> = self.environment.declared_trait(own.of).implied_by(&own.head()).collect();
            implied.into_iter().zip(own.own_evidence())
        });
        own.chain(self.bounds.iter().cloned().zip((0..).map(Evidence::Bound)))
    }

    fn assumption(&self, of: Option<Name>, inputs: &[Type]) -> Option<(Bound, Evidence)> {
        let is_alike = |(own, given): (&Type, &Type)| own == given && !are_named_unlike(own, given);
        self.assumed().find(|(own, _)| own.of_trait() == of && own.types.iter().zip(inputs).all(is_alike))
    }

    /// Whether an impl for every type serves a type parameter. It cannot where another may take its place.
    pub(super) fn has_blanket(&self, of: Name) -> bool {
        let (environment, module) = (self.environment, self.modules[1]);
        let mut impls = environment.impls_of(module, of);
        match environment.is_rust(module) {
            _ if of.module == PRELUDE_TRAITS => false,
            true => impls.any(is_blanket),
            false => impls.next().is_some_and(is_blanket) && impls.next().is_none(),
        }
    }

    /// The impls of a trait that these types have here. A program's own replaces the prelude's.
    pub fn candidates(&self, of: Name, inputs: &[Type]) -> Vec<(&'a Impl, Partial)> {
        let environment = self.environment;
        let with_arguments = |its: &'a Impl| {
            let mut known = vec![None; its.type_params.len()];
            let fits = |(own, given): (&Type, &Type)| own.matches(given, &mut known) && !are_named_unlike(own, given);
            let is_alike = [&its.target].into_iter().chain(&its.arguments).zip(inputs).all(fits);
            is_alike.then_some((its, known))
        };
        let mut each = self.modules.into_iter().map(|module| {
            let all = environment.impls_of(module, of);
            let mut found: Vec<(&Impl, Partial)> = match inputs {
                [Type::Param(_), ..] if !self.has_blanket(of) => Vec::new(),
                [Type::Param(_), ..] => all.filter_map(with_arguments).collect(),
                [ty] if !environment.is_rust(module) => {
                    matching(ty, all.map(|its| (its, &its.target))).into_iter().filter_map(with_arguments).collect()
                }
                _ => all.filter_map(with_arguments).collect(),
            };
            if found.iter().any(|(each, _)| !is_given(each.name.module)) {
                found.retain(|(each, _)| !is_given(each.name.module));
            }
            found.sort_by_key(|(its, _)| is_blanket(its));
            let is_particular = found.first().is_some_and(|(first, _)| !is_blanket(first));
            found.retain(|(its, _)| environment.is_rust(module) || !(is_particular && is_blanket(its)));
            found
        });
        each.find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn count(of: Name, inputs: &[Type], impls_seen: &mut u32) -> Result<(), Unmet> {
        *impls_seen += 1;
        let is_endless = *impls_seen > MAX_IMPLS || !inputs.iter().all(is_small);
        if is_endless { Err(Unmet(of, Vec::new(), Reason::Endless)) } else { Ok(()) }
    }

    /// The impl for these types, with its arguments. Of several, it is the one whose own bounds hold.
    fn chosen(&self, of: Name, inputs: &[Type], impls_seen: &mut u32) -> Result<(&'a Impl, Vec<Type>), Unmet> {
        Self::count(of, inputs, impls_seen)?;
        let unmet = |reason| Unmet(of, inputs.to_vec(), reason);
        let candidates = self.candidates(of, inputs);
        let is_contested = candidates.len() > 1 && self.environment.is_rust(self.modules[1]);
        let mut found = Vec::new();
        for (its, mut known) in candidates {
            let types = with_stack(|| {
                self.solve(&its.bounds, &mut known, impls_seen)?;
                let types: Vec<Type> = known.into_iter().collect::<Option<_>>().ok_or_else(|| unmet(Reason::NoImpl))?;
                if is_contested { self.all(&its.bounds, &types, impls_seen).map(|_| types) } else { Ok(types) }
            });
            match types {
                Ok(types) => found.push((its, types)),
                Err(Unmet(_, _, Reason::NoImpl | Reason::Differs(..))) if is_contested => {}
                Err(unmet) => return Err(unmet),
            }
        }
        match &found[..] {
            [(first, _), (second, _), ..] => Err(unmet(Reason::Ambiguous([first.name, second.name]))),
            _ => found.pop().ok_or_else(|| unmet(Reason::NoImpl)),
        }
    }

    fn completed(&self, of: Name, inputs: &[Type], impls_seen: &mut u32) -> Result<Vec<Type>, Unmet> {
        if let Some((own, _)) = self.assumption(Some(of), inputs) {
            return Ok(own.types.to_vec());
        }
        let (its, types) = self.chosen(of, inputs, impls_seen)?;
        Ok(its.head().iter().map(|ty| ty.substitute(&types)).collect())
    }

    fn solve(&self, bounds: &[Bound], known: &mut Partial, impls_seen: &mut u32) -> Result<(), Unmet> {
        while known.contains(&None) {
            let next = bounds.iter().find_map(|bound| {
                let declared = self.environment.declared_trait(bound.of_trait()?);
                let (inputs, outputs) = bound.types.split_at(declared.inputs);
                outputs.iter().find(|ty| filled(ty, known).is_none())?;
                Some((bound, declared, inputs.iter().map(|ty| filled(ty, known)).collect::<Option<Vec<Type>>>()?))
            });
            let Some((bound, declared, inputs)) = next else { break };
            let head = self.completed(declared.name, &inputs, impls_seen)?;
            if let Some(at) = (declared.inputs..head.len()).find(|at| !bound.types[*at].matches(&head[*at], known)) {
                let wanted = filled(&bound.types[at], known);
                let reason =
                    wanted.map_or(Reason::NoImpl, |wanted| Reason::Differs(at, [head[at].clone(), wanted].into()));
                return Err(Unmet(declared.name, inputs, reason));
            }
        }
        Ok(())
    }

    /// A trait's laws were proved with particular impls of its ancestors, so those come from its impl.
    fn all(&self, wanted: &[Bound], type_args: &[Type], impls_seen: &mut u32) -> Result<Vec<Evidence>, Unmet> {
        let environment = self.environment;
        let ancestors = |bound: &Bound| -> Vec<Bound> {
            let declared = bound.of_trait().map_or(&[][..], |of| &environment.declared_trait(of).ancestors);
            declared.iter().map(|ancestor| ancestor.substitute(&bound.types)).collect()
        };
        let implied: Vec<Bound> = wanted.iter().flat_map(ancestors).collect();
        let mut found: Vec<Option<Evidence>> = vec![None; wanted.len()];
        for bound in wanted.iter().filter(|bound| !implied.contains(bound)) {
            let evidence = self.one(&bound.substitute(type_args), impls_seen)?;
            for (nth, ancestor) in [bound.clone()].into_iter().chain(ancestors(bound)).enumerate() {
                let given = ancestor.substitute(type_args);
                let inherited = match (nth.checked_sub(1), &evidence) {
                    (None, _) => evidence.clone(),
                    (Some(nth), Evidence::Impl(ImplId::Declared(name), types, inner)) => {
                        let chosen = environment.implementation(*name).ancestors.get(nth);
                        chosen.ok_or_else(|| self.unmet(&given, Reason::NoImpl))?.substitute(types, inner)
                    }
                    (Some(_), Evidence::Impl(ImplId::Closure(_), ..) | Evidence::Bound(_)) => {
                        self.one(&given, impls_seen)?
                    }
                };
                for (slot, _) in found.iter_mut().zip(wanted).filter(|(_, each)| **each == ancestor) {
                    if *slot.get_or_insert_with(|| inherited.clone()) != inherited {
                        return Err(self.unmet(&given, Reason::Incoherent));
                    }
                }
            }
        }
        Ok(found.into_iter().map(|evidence| evidence.expect("no trait extends itself")).collect())
    }

    fn inputs<'t>(&self, bound: &'t Bound) -> &'t [Type] {
        &bound.types[..bound.of_trait().map_or(1, |of| self.environment.declared_trait(of).inputs)]
    }

    fn unmet(&self, bound: &Bound, reason: Reason) -> Unmet {
        let (Interface::Trait(of) | Interface::Function(of)) = bound.interface;
        Unmet(of, self.inputs(bound).to_vec(), reason)
    }

    fn one(&self, bound: &Bound, impls_seen: &mut u32) -> Result<Evidence, Unmet> {
        let inputs = self.inputs(bound);
        let (head, evidence) = match (self.assumption(bound.of_trait(), inputs), bound.of_trait()) {
            (Some((own, evidence)), _) => (own.types.to_vec(), evidence),
            (None, Some(of)) => {
                let (its, types) = self.chosen(of, inputs, impls_seen)?;
                let inner = with_stack(|| self.all(&its.bounds, &types, impls_seen))?;
                let head = its.head().iter().map(|ty| ty.substitute(&types)).collect();
                (head, Evidence::Impl(ImplId::Declared(its.name), types.into(), inner.into()))
            }
            (None, None) => {
                let (runner, types) = bound.subject().runner().ok_or_else(|| self.unmet(bound, Reason::NoImpl))?;
                return Ok(Evidence::Impl(
                    ImplId::Closure(runner),
                    types.into(),
                    Evidence::identity(self.bounds).into(),
                ));
            }
        };
        match (0..head.len()).find(|at| head[*at] != bound.types[*at]) {
            Some(at) => Err(self.unmet(bound, Reason::Differs(at, [head[at].clone(), bound.types[at].clone()].into()))),
            None => Ok(evidence),
        }
    }
}
