//! Ownership: a consumed variable is dead, and so are its copies; a value of a `#[unique]` type moves and never copies.
//! A function that consumes a parameter takes it from its callers, whether or not it says so.

mod flow;
mod state;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use self::flow::{Findings, Instance};
use super::environment::{Environment, prelude};
use super::failure::{Failure, Outcome};
use super::items::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Name, Program, Type};
use crate::syntax::ast;

/// What generic code must heed of a type argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Motion {
    Copies,
    /// It copies, as a channel does, but a generic `impl` for it can get at values that move.
    Carries,
    Moves,
}

#[derive(Debug, Default)]
pub struct Ownership {
    /// The types whose values move.
    pub unique: FxHashSet<Name>,
    /// The positions of the parameters that each function consumes.
    consumed: FxHashMap<Name, Vec<usize>>,
}

impl Ownership {
    pub fn consumed_by(&self, function: Name) -> &[usize] {
        self.consumed.get(&function).map_or(&[], Vec::as_slice)
    }
}

impl Environment {
    /// Whether a value of `ty` holds one that moves. A channel does not: each element leaves it only once.
    pub fn moves(&self, ty: &Type, params: &[Motion]) -> bool {
        if self.ownership.unique.is_empty() {
            return false;
        }
        // A field's type parameters are its own type's, whose arguments are looked at anyway.
        let (mut pending, mut seen) = (vec![(ty, params)], FxHashSet::default());
        while let Some((ty, params)) = pending.pop() {
            match ty {
                Type::Param(at) if params.get(usize::from(*at)) == Some(&Motion::Moves) => return true,
                Type::Data(name, _) if self.ownership.unique.contains(name) => return true,
                Type::Data(name, _) if *name == prelude("chan") => continue,
                Type::Data(name, _) if seen.insert(*name) => {
                    pending.extend(self.field_types(*name).map(|field| (field, &[][..])))
                }
                _ => {}
            }
            pending.extend(ty.arguments().into_iter().map(|inner| (inner, params)));
        }
        false
    }

    fn motion(&self, ty: &Type, params: &[Motion]) -> Motion {
        match ty {
            Type::Param(at) => params.get(usize::from(*at)).copied().unwrap_or(Motion::Copies),
            _ if self.moves(ty, params) => Motion::Moves,
            _ if ty.arguments().into_iter().any(|inner| self.motion(inner, params) != Motion::Copies) => {
                Motion::Carries
            }
            _ => Motion::Copies,
        }
    }
}

/// The positions of the parameters that a function's `consume` names.
fn declared(function: &ast::Function) -> Outcome<Vec<usize>> {
    let position = |consumed: &ast::Ident| {
        let name = consumed.name;
        let error = |message: String| Diagnostic::error(Code::Ownership, consumed.span, message);
        let Some(position) = function.params.iter().position(|param| param.name.name == name) else {
            return Err(error(format!("`{name}` is not a parameter")).with_help("`consume` names parameters").into());
        };
        let param = &function.params[position];
        let is_reference = param.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ast::TypeKind::Ref { .. }));
        if is_reference || matches!(param.mode, ast::ParamMode::Ref | ast::ParamMode::RefMut) {
            let error = error(format!("`{name}` is borrowed, so it cannot be consumed"));
            return Err(error.with_label(param.span, "borrowed here").with_help("take it by value, or keep it").into());
        }
        Ok(position)
    };
    function.contract.consumed.iter().map(position).collect()
}

impl Checker<'_> {
    pub(super) fn declare_ownership(&mut self, entry: usize) -> Outcome<()> {
        let (item, name) = (self.entries[entry].item, self.entries[entry].declared.name);
        let ownership = &mut self.environment.ownership;
        if item.attributes.iter().any(|attribute| attribute.name.name == "unique") {
            ownership.unique.insert(name);
        }
        if let ast::ItemKind::Function(function) = &item.kind
            && !function.contract.consumed.is_empty()
        {
            ownership.consumed.insert(name, declared(function)?);
        }
        Ok(())
    }

    pub(super) fn check_ownership(&mut self) {
        let mut callers = FxHashMap::<Name, Vec<usize>>::default();
        for (position, entry) in self.entries.iter().enumerate() {
            entry.body.calls.iter().for_each(|(callee, _)| callers.entry(*callee).or_default().push(position));
        }
        let ownership = &self.environment.ownership;
        let mut pending: Vec<usize> = match ownership.unique.is_empty() {
            true => ownership.consumed.keys().filter_map(|name| callers.get(name)).flatten().copied().collect(),
            false => (0..self.entries.len()).collect(),
        };
        if pending.is_empty() {
            return;
        }
        pending.sort_unstable();
        pending.dedup();
        let program = self.program();
        while let Some(position) = pending.pop() {
            let Some(function) = self.entries[position].function.clone() else { continue };
            match check(&self.environment, &program, &function) {
                Ok(found) => {
                    let known = self.environment.ownership.consumed.entry(function.name).or_default();
                    let added: Vec<usize> = found.into_iter().filter(|each| !known.contains(each)).collect();
                    pending.extend(callers.get(&function.name).filter(|_| !added.is_empty()).into_iter().flatten());
                    known.extend(added);
                }
                Err(error) => self.break_body(position, Failure::Error(*error)),
            }
        }
    }
}

/// Gives the positions of the parameters that the body consumes.
pub fn check(environment: &Environment, program: &Program, function: &Function) -> Result<Vec<usize>, Box<Diagnostic>> {
    let Findings { consumed, instances } = flow::follow(environment, function, &[])?;
    for (instance, site) in instances {
        let callee = instance.0;
        if let Some(copy) = first_copy(environment, program, instance) {
            let message = format!("`{callee}` may copy its generic values, so it cannot be given ones that move");
            let error = Diagnostic::error(Code::Ownership, function.span(site), message);
            return Err(error.with_label(copy.span, "copied here").with_help("write it for this type").into());
        }
    }
    Ok(consumed)
}

/// What is wrong with a generic function, or with those that it calls, once its type arguments move.
fn first_copy(environment: &Environment, program: &Program, instance: Instance) -> Option<Box<Diagnostic>> {
    let (mut pending, mut seen) = (vec![instance], FxHashSet::default());
    while let Some(instance) = pending.pop() {
        let Some(function) = program.get(instance.0).filter(|_| seen.insert(instance.clone())) else { continue };
        // Any generic `impl` may be the one that runs.
        let implementations = program.implementations(instance.0).iter().map(|name| program.function(*name));
        let generic = implementations.filter(|each| !each.type_params.is_empty());
        pending.extend(generic.map(|each| (each.name, vec![Motion::Moves; each.type_params.len()])));
        match flow::follow(environment, function, &instance.1) {
            // A function value can be called again, so it must keep what it captured.
            Ok(findings) if function.name.is_function_value() && findings.consumed.contains(&0) => {
                let span = function.span(Function::NAME_SITE);
                return Some(Diagnostic::error(Code::Ownership, span, "this gives away what it captured").into());
            }
            Ok(findings) => pending.extend(findings.instances.into_iter().map(|(instance, _)| instance)),
            Err(error) => return Some(error),
        }
    }
    None
}
