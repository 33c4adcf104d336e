//! The phases that lower each kind of item's expressions.

use std::sync::Arc;

use super::Checker;
use super::entries::Entry;
use crate::check::failure::{Failure, Outcome};
use crate::check::item::Declared;
use crate::check::lower::{self, Lowered};
use crate::check::resolve::data::Written;
use crate::check::resolve::traits::Role;
use crate::diagnostic::Code;
use crate::ir::{Body, Function, Passing};
use crate::syntax::ast;
use crate::threads;

impl Checker<'_> {
    /// Works out a trait's bounds, a constant's value or the rest of an atom's signature, after those that it needs.
    pub(super) fn settle(&mut self, entry: usize) -> Outcome<()> {
        let mut pending = vec![self.entries[entry].declared.name];
        while let Some(&name) = pending.last().filter(|name| self.environment.unsettled.contains_key(name)) {
            self.environment.unsettled.insert(name, true);
            let entry = self.positions[&name];
            match self.try_to_settle(entry).map_err(|failure| *failure) {
                Err(Failure::Needs(other, _)) if self.environment.unsettled.get(&other) == Some(&false) => {
                    pending.push(other);
                    continue;
                }
                Err(failure) => self.remove(entry, failure.into()),
                Ok(()) => {}
            }
            self.environment.unsettled.remove(&name);
            pending.pop();
        }
        Ok(())
    }

    fn try_to_settle(&mut self, entry: usize) -> Outcome<()> {
        if self.group_at(entry).is_some() {
            return self.declare_trait(entry);
        }
        let (Entry { item, declared: Declared { name, .. }, made, .. }, environment) =
            (&mut self.entries[entry], &mut self.environment);
        match &item.kind {
            ast::ItemKind::Const(constant) => {
                let (value, uses) = lower::constant(environment, name.module, self.owners[&entry].clone(), constant)?;
                environment.own.constants.insert(*name, value);
                made.interface.merge(uses);
            }
            ast::ItemKind::Function(function) => {
                let mut signature = environment.signature(*name).clone();
                let (result, stored) = lower::draft(environment, &signature, function);
                match result {
                    Ok((result, uses)) if signature.result.is_none() => {
                        signature.result = Some(result);
                        let types = uses.mentions.into_iter().filter(|(name, _)| environment.get_data(*name).is_some());
                        made.interface.mentions.extend(types);
                    }
                    Err(failure) if signature.result.is_none() || matches!(*failure, Failure::Needs(..)) => {
                        return Err(failure);
                    }
                    _ => {}
                }
                stored.into_iter().for_each(|local| signature.params[local.index()].passing = Passing::MutSlice);
                signature.params.iter_mut().for_each(|param| param.lent_if_stored = false);
                environment.own.signatures.insert(*name, Arc::new(signature));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn is_in_a_trait(&self, entry: &Entry) -> bool {
        let group = entry.member.and_then(|member| self.owners.get(&member.group));
        group.is_some_and(|owner| matches!(owner.role, Role::Declares(_))) && !self.is_default_for_all(entry)
    }

    /// Lowers each trait's methods and then its laws, after those of its ancestors and before all that assumes them.
    pub(super) fn lower_traits(&mut self) {
        let mut traits: Vec<_> = self
            .environment
            .own
            .traits
            .declared
            .values()
            .map(|it| (it.ancestors.len(), self.positions[&it.name]))
            .collect();
        traits.sort_unstable();
        traits.into_iter().for_each(|(_, entry)| self.lower_trait(entry));
    }

    fn lower_trait(&mut self, entry: usize) {
        let is_declared = |member: &usize| self.entries[*member].present && self.is_in_a_trait(&self.entries[*member]);
        let mut members: Vec<usize> = self.members(entry).filter(is_declared).collect();
        members.sort_by_key(|member| matches!(self.entries[*member].item.kind, ast::ItemKind::Law(_)));
        for member in members {
            let (name, mut outcome) = (self.entries[member].declared.name, self.lower_declaration(member));
            if matches!(outcome.as_ref().map_err(|failure| &**failure), Err(Failure::Error(error)) if error.code == Code::Type)
                && !self.environment.own.is_rust
            {
                self.environment.own.traits.particular.insert(name);
                let is_method = self.environment.get_signature(name).is_some();
                outcome = if is_method { self.lower_declaration(member) } else { Ok(()) };
            }
            if let Err(failure) = outcome {
                self.remove(member, failure);
            }
        }
    }

    /// A trait's method, or a law: the trait's own or an `impl`'s.
    fn lower_declaration(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, member, declared: Declared { name, name_span, .. }, .. } = self.entries[entry];
        let declared = member.and_then(|member| member.declared);
        let mut lowered = match &item.kind {
            ast::ItemKind::Law(law) => {
                let owner = self.owner(entry)?;
                declared.map_or(Ok(()), |declared| self.environment.require(declared, name_span))?;
                lower::law(&self.environment, name, declared.unwrap_or(name), owner, law, self.origin)?
            }
            ast::ItemKind::Function(method) => {
                lower::function(&self.environment, self.environment.signature(name), method, self.origin)
            }
            _ => return Ok(()),
        };
        lowered.failure.take().map_or(Ok(()), Err)?;
        self.adopt_lowered(entry, lowered);
        Ok(())
    }

    fn adopt_lowered(&mut self, entry: usize, lowered: Lowered) {
        let made = &mut self.entries[entry].made;
        made.interface.merge(lowered.interface);
        (made.function, made.body, made.contract) = (lowered.function.map(Arc::new), lowered.body, lowered.contract);
    }

    /// Laws, invariants, claims, and the `where` of an alias or an effect.
    pub(super) fn lower_conditions(&mut self, entry: usize) -> Outcome<()> {
        let (Entry { item, declared: Declared { name, .. }, .. }, environment) =
            (&self.entries[entry], &self.environment);
        let name = *name;
        let uses = match &item.kind {
            _ if self.is_in_a_trait(&self.entries[entry]) => return Ok(()),
            ast::ItemKind::Law(_) => return self.lower_declaration(entry),
            ast::ItemKind::Alias(alias) if self.entries[entry].member.is_none() => {
                lower::alias(environment, name, alias)?
            }
            ast::ItemKind::Effect(_) => lower::effect_condition(environment, name)?,
            ast::ItemKind::Prop(ast::Prop { basis: ast::PropBasis::Claim { subject, ty, claim }, .. }) => {
                let held = &environment.data(name).variants[0].fields[0].ty;
                lower::claims_about(environment, name, (subject.name, held, ty), &[claim])?.1
            }
            _ if let Some(written) = Written::of(item) => {
                lower::invariants(environment, name, &written.fields(), written.invariants())?
            }
            _ => return Ok(()),
        };
        if let Some(data) = self.environment.own.data.get_mut(&name) {
            let generated = uses.generated.iter().map(|function| function.name);
            Arc::make_mut(data).invariants = generated.filter(|function| function.module == name.module).collect();
        }
        self.entries[entry].made.interface.merge(uses);
        Ok(())
    }

    /// Each sees the same environment, so they are lowered side by side; `prune` finds the users of one that fails.
    pub(super) fn lower_functions(&mut self) {
        let fresh = self.entries.iter().enumerate().filter_map(|(position, entry)| match &entry.item.kind {
            ast::ItemKind::Function(function) if entry.present && !entry.is_reused && !self.is_in_a_trait(entry) => {
                Some((position, entry.declared.name, function))
            }
            _ => None,
        });
        let fresh: Vec<_> = fresh.collect();
        let lowered = threads::each_small(&fresh, |(_, name, function)| {
            lower::function(&self.environment, self.environment.signature(*name), function, self.origin)
        });
        for ((entry, _, function), mut lowered) in fresh.into_iter().zip(lowered) {
            let failures = lowered
                .failure
                .take()
                .map(|first| *first)
                .into_iter()
                .chain(std::mem::take(&mut lowered.further_failures));
            failures.for_each(|failure| self.report(entry, failure));
            self.entries[entry].declared.has_errors |= matches!(function.body, ast::Body::Broken(_));
            self.adopt_lowered(entry, lowered);
            // A spec function is its body: nothing that uses it can be judged without that.
            let is_undefined = |function: &Arc<Function>| function.is_spec() && function.body == Body::Broken;
            if self.entries[entry].made.function.as_ref().is_none_or(is_undefined) {
                self.withdraw(entry);
            }
        }
    }
}
