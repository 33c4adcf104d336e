//! Traits, their impls, the bounds of generic functions, and the evidence that a call meets those bounds.
//! The checker chooses an impl once, where the call is written. Everything after it follows the evidence.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{Body, Function, Name, Program, Type};

/// Its methods and laws have its type parameters and its `bounds`. A method may have more of each after those.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trait {
    pub name: Name,
    /// `Self`, those that are written, its associated types, and then those of its ancestors.
    pub type_params: Vec<Ustr>,
    /// How many of them choose an impl, which then gives the rest.
    pub inputs: usize,
    /// How many associated types it declares itself.
    pub associated: usize,
    /// The traits that it extends and those that it asks of its other parameters, at any remove.
    pub ancestors: Vec<Bound>,
    pub methods: Vec<Name>,
    pub laws: Vec<Name>,
}

/// Its methods and laws have its type parameters and bounds, and then those that the trait's method adds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Impl {
    pub name: Name,
    pub of: Name,
    pub type_params: Vec<Ustr>,
    pub bounds: Vec<Bound>,
    pub target: Type,
    /// For the trait's parameters after `Self`.
    pub arguments: Vec<Type>,
    /// For each of the trait's ancestors, the impl with which this one's laws and methods were proved.
    pub ancestors: Vec<Evidence>,
    /// Each of the trait's methods, with the function that implements it.
    pub methods: Vec<(Name, Name)>,
    /// A lemma for each of the trait's laws.
    pub laws: Vec<Name>,
}

/// A list of bounds is closed: with a trait, it has each of that trait's ancestors.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Bound {
    /// The bounded type, and an argument for each other parameter of the trait.
    pub types: Arc<[Type]>,
    pub interface: Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Interface {
    Trait(Name),
    /// The built-in trait of function values. Its one method is this abstract function, which has the parameter's
    /// contract, and the type parameters and bounds of the function that takes the parameter.
    Function(Name),
}

/// Why a type meets a bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// By the enclosing function's bound at this position.
    Bound(u16),
    /// By an impl, with an argument for each of its type parameters and evidence for each of its bounds.
    Impl(ImplId, Arc<[Type]>, Arc<[Evidence]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImplId {
    Declared(Name),
    /// A closure, or a named function as a value. This generated function is its one method, and has the type
    /// parameters and bounds of the function that made the value.
    Closure(Name),
}

/// A function with an argument for each type parameter and evidence for each bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub name: Name,
    pub type_args: Vec<Type>,
    pub evidence: Vec<Evidence>,
}

type Arguments<'a> = (&'a [Type], &'a [Evidence]);

impl Bound {
    pub fn by_trait(name: Name, types: impl Into<Arc<[Type]>>) -> Bound {
        Bound { types: types.into(), interface: Interface::Trait(name) }
    }

    pub fn subject(&self) -> &Type {
        &self.types[0]
    }

    pub fn substitute(&self, type_args: &[Type]) -> Bound {
        Bound { types: self.types.iter().map(|ty| ty.substitute(type_args)).collect(), ..*self }
    }

    /// Whether it says what `other` does. Any function value will do for any contract, since goals compare those.
    pub fn serves(&self, other: &Bound) -> bool {
        self.of_trait() == other.of_trait() && self.types == other.types
    }

    pub fn of_trait(&self) -> Option<Name> {
        if let Interface::Trait(name) = self.interface { Some(name) } else { None }
    }
}

impl Evidence {
    /// What a function with these bounds gives to a callee that has the same.
    pub fn identity(bounds: &[Bound]) -> Vec<Evidence> {
        (0..bounds.len() as u16).map(Evidence::Bound).collect()
    }

    /// Puts `type_args` for the type parameters and `given` for the bounds. With none, they stay generic.
    pub fn substitute(&self, type_args: &[Type], given: &[Evidence]) -> Evidence {
        match self {
            Evidence::Bound(_) if given.is_empty() => self.clone(),
            Evidence::Bound(position) => given[usize::from(*position)].clone(),
            Evidence::Impl(id, types, inner) => Evidence::Impl(
                *id,
                types.iter().map(|ty| ty.substitute(type_args)).collect(),
                inner.iter().map(|each| each.substitute(type_args, given)).collect(),
            ),
        }
    }

    /// Each impl in it, outermost first, with its arguments.
    pub fn impls(&self) -> impl Iterator<Item = (ImplId, &[Type], &[Evidence])> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                if let Evidence::Impl(id, types, inner) = pending.pop()? {
                    pending.extend(inner.iter().rev());
                    return Some((*id, &types[..], &inner[..]));
                }
            }
        })
    }
}

impl Trait {
    /// `Self: this trait`, and then its ancestors.
    pub fn bounds(&self) -> Vec<Bound> {
        self.implied_by(&Type::parameters(self.type_params.len())).collect()
    }

    /// Its `bounds`, with these arguments for its parameters.
    pub fn implied_by(&self, types: &[Type]) -> impl Iterator<Item = Bound> {
        let ancestors = self.ancestors.iter().map(|ancestor| ancestor.substitute(types));
        [Bound::by_trait(self.name, types)].into_iter().chain(ancestors)
    }

    /// The position of one of its own associated types.
    pub fn associated_type(&self, name: &str) -> Option<usize> {
        (self.inputs..self.inputs + self.associated)
            .find(|at| self.type_params[*at].strip_prefix("Self::") == Some(name))
    }
}

impl Impl {
    /// Its argument for each of the trait's parameters.
    pub fn head(&self) -> Vec<Type> {
        [&self.target].into_iter().chain(&self.arguments).cloned().collect()
    }
    pub fn method(&self, declared: Name) -> Option<Name> {
        self.methods.iter().find(|(method, _)| *method == declared).map(|(_, own)| *own)
    }

    /// Its function for a call of the trait's method with these arguments, where it has the `own` ones itself.
    pub fn instance(&self, declared: Name, (type_args, evidence): Arguments, own: Arguments) -> Option<Instance> {
        Some(Instance {
            name: self.method(declared)?,
            type_args: [own.0, type_args.get(1 + self.arguments.len()..)?].concat(),
            evidence: [own.1, evidence.get(1 + self.ancestors.len()..)?].concat(),
        })
    }

    /// What the impl itself gives for the bounds of its trait's methods and laws.
    pub fn own_evidence(&self) -> Vec<Evidence> {
        let types = Type::parameters(self.type_params.len()).into();
        let itself = Evidence::Impl(ImplId::Declared(self.name), types, Evidence::identity(&self.bounds).into());
        [itself].into_iter().chain(self.ancestors.iter().cloned()).collect()
    }
}

impl Function {
    /// The impl of which it is a method.
    pub fn within(&self) -> Option<Name> {
        self.ties.implements.as_ref().map(|method| method.within)
    }

    /// Of an abstract function: the position of the bound whose impl has the function that runs.
    pub fn dispatching_bound(&self) -> Option<usize> {
        let own = self.bounds.iter().position(|bound| bound.interface == Interface::Function(self.name));
        matches!(self.body, Body::Abstract).then_some(own.unwrap_or(0))
    }
}

impl Program {
    /// What a call of the abstract `method` runs. None while its evidence is a bound of the caller.
    pub fn resolve(&self, method: Name, type_args: &[Type], evidence: &[Evidence]) -> Option<Instance> {
        let Evidence::Impl(id, types, inner) = evidence.get(self.get(method)?.dispatching_bound()?)? else {
            return None;
        };
        match id {
            ImplId::Declared(name) => self.get_impl(*name)?.instance(method, (type_args, evidence), (types, inner)),
            ImplId::Closure(name) => {
                Some(Instance { name: *name, type_args: types.to_vec(), evidence: inner.to_vec() })
            }
        }
    }
}
