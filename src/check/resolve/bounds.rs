//! Reads the bounds of an item. Each associated type that they leave open becomes one more type parameter, `T::Item`.

use ustr::Ustr;

use super::environment::Environment;
use super::signature::{MAX_TYPE_PARAMS, Signature};
use super::traits::{Named, Owner};
use super::types::{TypeReader, is_small, is_written_with, type_name};
use crate::check::failure::{Failure, Outcome, advise, counted, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Bound, Marker, MarkerBound, Name, Spelling, Trait, Type};
use crate::syntax::ast;

const MAX_BOUNDS: usize = 1000;

/// Whether a type parameter stands for an associated type, so that no call gives it an argument.
pub fn is_associated(type_param: &str) -> bool {
    type_param.contains("::")
}

/// The bounded type, with one of its bounds.
pub type Asked<'w> = (Subject<'w>, &'w ast::Path);

#[derive(Clone, Copy)]
pub enum Subject<'w> {
    Param(usize),
    Written(&'w ast::Type),
}

/// All that type parameters which are numbered from `first` and a `where` clause ask.
pub fn asked<'w>(first: usize, generics: &'w [ast::Generic], predicates: &'w [ast::Predicate]) -> Vec<Asked<'w>> {
    let own = (first..).zip(generics).map(|(at, generic)| (Subject::Param(at), &generic.bounds));
    let all = own.chain(predicates.iter().map(|predicate| (Subject::Written(&predicate.ty), &predicate.bounds)));
    all.flat_map(|(subject, bounds)| bounds.iter().map(move |bound| (subject, bound))).collect()
}

/// An item's type parameters and bounds, while more are added.
#[derive(Clone)]
struct Adding {
    type_params: Vec<Ustr>,
    owner: Owner,
    /// The parameters from here on may still turn out to be other types.
    first_open: usize,
    markers: Vec<(Type, Marker)>,
}

impl Environment {
    /// Gives `owner` the bounds, and `type_params` their associated types.
    pub fn add_bounds(
        &self,
        module: Ustr,
        mut left: Vec<Asked>,
        (type_params, owner): (&mut Vec<Ustr>, &mut Owner),
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<()> {
        let Some(span) = left.first().map(|(_, path)| path.span) else { return Ok(()) };
        let first_open = type_params.len();
        let mut state =
            Adding { type_params: type_params.clone(), owner: owner.clone(), first_open, markers: Vec::new() };
        // A bound may name a type that a later one brings.
        while !left.is_empty() {
            let (before, mut failures) = (left.len(), Vec::new());
            left.retain(|asked| match state.clone().with(self, module, *asked, mentions) {
                Ok(next) => {
                    state = next;
                    false
                }
                Err(failure) => {
                    failures.push(failure);
                    true
                }
            });
            if left.len() == before {
                let needs = failures.iter().position(|failure| matches!(**failure, Failure::Needs(..)));
                return Err(failures.swap_remove(needs.unwrap_or(0)));
            }
        }
        if state.type_params.len() > MAX_TYPE_PARAMS {
            let message = format!("an item has at most {MAX_TYPE_PARAMS} type parameters and associated types");
            return fail(Code::Limit, span, message);
        }
        (*type_params, *owner) = (state.type_params, state.owner);
        for (ty, marker) in state.markers {
            let Type::Param(param) = ty else { continue };
            let bound = MarkerBound { param, marker, inferred_at: None };
            owner.markers.extend((!owner.markers.contains(&bound)).then_some(bound));
        }
        Ok(())
    }
}

impl Adding {
    fn with(
        mut self,
        environment: &Environment,
        module: Ustr,
        (subject, path): Asked,
        mentions: &mut Vec<(Name, Span)>,
    ) -> Outcome<Adding> {
        let named = environment.bound_named(module, path, mentions)?;
        let (type_params, owner) = (&self.type_params, &self.owner);
        let mut reader = TypeReader { environment, module, type_params, owner, mentions, infer: None };
        let subject = match subject {
            Subject::Param(at) => Type::Param(at as u16),
            Subject::Written(written) => reader.read(written)?,
        };
        let declared = match named {
            Named::Trait(of) if environment.unsettled.contains_key(&of) => {
                return Err(Failure::Needs(of, path.span).into());
            }
            Named::Trait(of) => environment.declared_trait(of),
            Named::Marker(marker) => {
                self.markers.push((subject, marker));
                return Ok(self);
            }
            Named::Trivial => return Ok(self),
        };
        let mut types = reader.inputs(declared, subject.clone(), path)?;
        let names: Vec<String> = types.iter().map(|ty| type_name(ty, type_params, Spelling::Thermite)).collect();
        for own in &declared.type_params[declared.inputs..] {
            let (of, member) = own.split_once("::").expect("it is an associated type");
            let of =
                declared.type_params[..declared.inputs].iter().position(|name| *name == of).map_or(of, |at| &names[at]);
            types.push(Type::Param(self.type_params.len() as u16));
            self.type_params.push(format!("{of}::{member}").into());
        }
        self.markers.extend(environment.implied_markers(declared.name).map(|marker| (subject.clone(), marker)));
        let first = self.owner.bounds.len();
        self.owner.bounds.extend(declared.implied_by(&types));
        if self.owner.bounds.len() > MAX_BOUNDS || self.type_params.len() > MAX_BOUNDS {
            return fail(Code::Limit, path.span, format!("an item has at most {MAX_BOUNDS} bounds"));
        }
        for binding in &path.args {
            let ast::TypeKind::Binding { name, ty } = &binding.kind else { continue };
            let (type_params, owner) = (&self.type_params, &self.owner);
            let given = TypeReader { environment, module, type_params, owner, mentions, infer: None }.read(ty)?;
            let added = &self.owner.bounds[first..];
            let found = added.iter().filter(|bound| bound.subject() == added[0].subject()).find_map(|bound| {
                Some(&bound.types[environment.declared_trait(bound.of_trait()?).associated_type(&name.name)?])
            });
            let Some(found) = found.cloned() else {
                return fail(Code::Type, name.span, format!("`{}` has no type `{}`", declared.name, name.name));
            };
            self.equate(vec![(found, given)], binding.span)?;
        }
        while let Some(equal) = self.two_names_for_one_type(environment) {
            self.equate(equal, path.span)?;
        }
        let (all, mut kept) = (std::mem::take(&mut self.owner.bounds), Vec::new());
        all.into_iter().for_each(|bound| kept.extend((!kept.contains(&bound)).then_some(bound)));
        self.owner.bounds = kept;
        Ok(self)
    }

    /// The types of two bounds that choose one impl, and yet differ.
    fn two_names_for_one_type(&self, environment: &Environment) -> Option<Vec<(Type, Type)>> {
        let bounds = &self.owner.bounds;
        bounds.iter().enumerate().find_map(|(at, later)| {
            let inputs = environment.declared_trait(later.of_trait()?).inputs;
            let is_twin = |earlier: &&Bound| {
                earlier.interface == later.interface
                    && earlier.types[..inputs] == later.types[..inputs]
                    && *earlier != later
            };
            let earlier = bounds[..at].iter().find(is_twin)?;
            Some(earlier.types.iter().cloned().zip(later.types.iter().cloned()).collect())
        })
    }

    /// Makes each pair one type, by doing without open parameters.
    fn equate(&mut self, mut pairs: Vec<(Type, Type)>, span: Span) -> Outcome<()> {
        while let Some((a, b)) = pairs.pop() {
            let open = |ty: &Type| match ty {
                Type::Param(at) => Some(usize::from(*at)).filter(|at| *at >= self.first_open),
                _ => None,
            };
            let (lost, kept) = if open(&a) > open(&b) { (&a, &b) } else { (&b, &a) };
            match open(lost) {
                _ if a == b => {}
                Some(at) if !is_written_with(kept, &|part| part == lost) => {
                    let mut renumbered = Type::parameters(self.type_params.len() - 1);
                    renumbered.insert(at, Type::unit());
                    renumbered[at] = kept.substitute(&renumbered);
                    self.type_params.remove(at);
                    self.owner.bounds.iter_mut().for_each(|bound| *bound = bound.substitute(&renumbered));
                    let marked = self.markers.iter_mut().map(|(ty, _)| ty);
                    marked
                        .chain(pairs.iter_mut().flat_map(|(a, b)| [a, b]))
                        .for_each(|ty| *ty = ty.substitute(&renumbered));
                }
                None if a.has_head_of(&b) => {
                    pairs.extend(a.arguments().into_iter().cloned().zip(b.arguments().into_iter().cloned()));
                }
                _ => {
                    let [a, b] = [a, b].map(|ty| type_name(&ty, &self.type_params, Spelling::Thermite));
                    let message = format!("these bounds make `{a}` and `{b}` one type");
                    return advise(Code::Type, span, message, "say what the associated type is only once");
                }
            }
            if !self.owner.bounds.iter().flat_map(|bound| bound.types.iter()).all(is_small) {
                return fail(Code::Limit, span, "these bounds make too large a type");
            }
        }
        Ok(())
    }
}

impl Signature {
    /// The arguments for the type parameters of the trait's method that it stands for.
    pub fn arguments_for(&self, declared: &Signature) -> Vec<Type> {
        let (first, count) =
            (self.owner.type_params.len(), declared.type_params.len() - declared.owner.type_params.len());
        [&self.owner.implied[0].types[..], &Type::parameters(first + count)[first..]].concat()
    }

    /// Gives an `impl`'s method the own bounds of the trait's, and tells its `arguments_for` that. None if it asks more.
    pub fn take_generics_of(&mut self, declared: &Signature, environment: &Environment) -> Option<Vec<Type>> {
        let (types, outer) = (self.arguments_for(declared), &environment.implementation(self.owner.within?).bounds);
        let own = &declared.type_params[declared.owner.type_params.len()..];
        let written = self.type_params.len() - self.owner.type_params.len();
        self.type_params.extend(own.get(written..)?);
        let given = declared.owner.bounds[self.owner.implied.len()..].iter().map(|bound| bound.substitute(&types));
        let given: Vec<Bound> = given.collect();
        let bounds = [&outer[..], &given].concat();
        let asks_more = self.owner.bounds.iter().any(|own| !bounds.contains(own) && !self.owner.implied.contains(own));
        // Each of the two could come with another impl, and laws would be assumed of a mixture.
        let repeats = given.iter().any(|bound| outer.contains(bound)) && self.spelling != Spelling::Rust;
        // The trait's own bounds stand once in its method's, and must close these too.
        let is_closed = |bound: &Bound| {
            bound
                .of_trait()
                .is_none_or(|of| environment.declared_trait(of).implied_by(&bound.types).all(|it| bounds.contains(&it)))
        };
        let fits = self.generics.len() == declared.generics.len() && self.type_params.len() <= MAX_TYPE_PARAMS;
        let is_sound = fits && !asks_more && !repeats && given.iter().all(is_closed);
        self.owner.bounds = bounds;
        is_sound.then_some(types)
    }
}

impl TypeReader<'_> {
    /// The types that choose an impl of the trait that `path` names. One that is left out is the `subject`.
    pub fn inputs(&mut self, declared: &Trait, subject: Type, path: &ast::Path) -> Outcome<Vec<Type>> {
        let written = path.args.iter().filter(|arg| !matches!(arg.kind, ast::TypeKind::Binding { .. }));
        let mut types = vec![subject.clone()];
        for arg in written {
            if !self.environment.refinement(self.module, self.type_params, arg).is_empty() {
                return advise(
                    Code::Type,
                    arg.span,
                    "a trait's argument cannot be a refinement type",
                    "give its base type",
                );
            }
            types.push(self.read(arg)?);
        }
        match declared.inputs - 1 {
            0 if types.len() > 1 => fail(Code::Type, path.span, format!("`{}` takes no type arguments", declared.name)),
            takes if types.len() > declared.inputs => {
                let (takes, given) = (counted(takes, "type argument"), types.len() - 1);
                fail(Code::Type, path.span, format!("`{}` takes {takes}, but has {given}", declared.name))
            }
            _ => {
                types.resize(declared.inputs, subject);
                Ok(types)
            }
        }
    }
}
