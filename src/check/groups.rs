//! `trait`, `impl` and `extern` items. Each member is an item of its own, and so is each law of each `impl`.

use std::sync::Arc;

use ustr::Ustr;

use super::failure::{Outcome, advise, fail, listed};
use super::items::{Checker, Entry};
use super::signature::{self, Signature};
use super::traits::{Owner, Role};
use super::types::{TypeReader, is_written_with, type_name};
use super::{Declared, ItemKind, lower};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Bound, EffectKind, Impl, Name, Origin, Passing, Spelling, Trait, Type};
use crate::syntax::ast;

/// An entry's place in a group.
#[derive(Clone, Copy)]
pub struct Member {
    /// The group's entry.
    pub group: usize,
    /// In an `impl`, the trait's method or law that it stands for.
    pub declared: Option<Name>,
    /// Its text is the trait's.
    pub is_inherited: bool,
}

/// How the members of an `impl` are named after its type: `Point`, `i64`, `Pair<u8, u8>`, and `Stack` for `Stack<T>`.
fn short_name(ty: &ast::Type, generics: &[ast::Generic]) -> String {
    let list = |types: &[ast::Type]| types.iter().map(|ty| short_name(ty, generics)).collect::<Vec<_>>().join(",");
    let is_param = |ty: &ast::Type| generics.iter().any(|generic| generic.name.name == short_name(ty, &[]));
    match &ty.kind {
        ast::TypeKind::Named(path) if path.args.iter().all(is_param) => path.last().name.to_string(),
        ast::TypeKind::Named(path) => format!("{}<{}>", path.last().name, list(&path.args)),
        ast::TypeKind::Ref { inner, .. } | ast::TypeKind::Where { base: inner, .. } => short_name(inner, generics),
        ast::TypeKind::Slice(element) => format!("[{}]", short_name(element, generics)),
        ast::TypeKind::Tuple(parts) => format!("({})", list(parts)),
        ast::TypeKind::Function { .. } | ast::TypeKind::Infer => "_".into(),
    }
}

/// Whether some type could be like both.
fn overlap(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Param(_), _) | (_, Type::Param(_)))
        || a.has_head_of(b) && a.arguments().into_iter().zip(b.arguments()).all(|(a, b)| overlap(a, b))
}

impl<'a> Checker<'a> {
    fn group_at(&self, entry: usize) -> Option<&'a ast::Group> {
        if let ast::ItemKind::Group(group) = &self.entries[entry].item.kind { Some(group) } else { None }
    }

    /// The entries of the members that are written in a group.
    fn members(&self, group: usize) -> std::ops::Range<usize> {
        group + 1..group + 1 + self.group_at(group).map_or(0, |written| written.members.len())
    }

    /// `Point::new` or `i64.commutes`; where two traits would give the same, the second has its trait's name too.
    pub(super) fn member_name(&self, group: usize, member: &ast::Item) -> Name {
        let (module, own) = (self.entries[group].declared.name.module, member.name().map(|own| own.name));
        let (Some(written), Some(own)) = (self.group_at(group), own) else {
            return Name { module, item: Ustr::default() };
        };
        let joined = |parts: &[&str]| {
            let separator = if matches!(member.kind, ast::ItemKind::Law(_)) { "." } else { "::" };
            Name { module, item: parts.join(separator).into() }
        };
        match &written.kind {
            ast::GroupKind::Extern { .. } => joined(&[&own]),
            ast::GroupKind::Trait { .. } => joined(&[&written.title.name, &own]),
            ast::GroupKind::Impl { generics, of, target } => {
                let target = short_name(target, generics);
                let is_others = |entry: &usize| self.entries[*entry].member.is_some_and(|member| member.group != group);
                match (joined(&[&target, &own]), of) {
                    (name, Some(of)) if self.positions.get(&name).is_some_and(is_others) => {
                        joined(&[&target, &of.last().name, &own])
                    }
                    (name, _) => name,
                }
            }
        }
    }

    /// Refuses a member that its group cannot hold.
    pub(super) fn admit_member(&self, entry: usize) -> Outcome<()> {
        let Entry { item, member, declared, .. } = &self.entries[entry];
        let kind = member.and_then(|member| self.group_at(member.group)).map(|group| &group.kind);
        let (message, help) = match (&item.kind, kind) {
            (ast::ItemKind::Law(_), Some(ast::GroupKind::Trait { .. })) | (ast::ItemKind::Broken(_), _) => {
                return Ok(());
            }
            (ast::ItemKind::Law(_), _) => ("a law belongs in a trait", "move it there, or write a `proof fn`"),
            (_, None) | (ast::ItemKind::Function(_), Some(ast::GroupKind::Impl { of: None, .. })) => return Ok(()),
            (ast::ItemKind::Function(function), _) => match function.kind {
                ast::FunctionKind::Exec | ast::FunctionKind::Atom => return Ok(()),
                ast::FunctionKind::Spec | ast::FunctionKind::Proof => {
                    ("only code can stand here", "write `fn`: a contract can call a trait's pure methods")
                }
            },
            _ => ("only a function can stand here", "move it to the top level of the file"),
        };
        advise(Code::Syntax, declared.name_span, message, help)
    }

    pub(super) fn declare_trait(&mut self, entry: usize) -> Outcome<()> {
        let Some(ast::Group { kind: ast::GroupKind::Trait { parents }, title, .. }) = self.group_at(entry) else {
            return Ok(());
        };
        let name = self.entries[entry].declared.name;
        let mut declared = Trait { name, ancestors: Vec::new(), methods: Vec::new(), laws: Vec::new() };
        for path in parents {
            let parent =
                self.environment.trait_named(name.module, path, &mut self.entries[entry].interface.mentions)?;
            if parent.is_some_and(|parent| self.environment.traits.lineage(parent).contains(&name)) {
                return fail(Code::Type, path.span, format!("`{}` would extend itself", title.name));
            }
            declared.ancestors.extend(parent);
        }
        for member in self.members(entry) {
            let Entry { item, present, declared: Declared { name: own, name_span, .. }, .. } = self.entries[member];
            let traits = &mut self.environment.traits;
            match &item.kind {
                ast::ItemKind::Law(_) if present => declared.laws.push(own),
                ast::ItemKind::Function(method) if present => {
                    declared.methods.push(own);
                    traits.methods.entry(method.name.name).or_default().push(own);
                    traits.texts.insert(own, (name, Arc::new(method.clone())));
                }
                // An `impl` that lacked it would pass for whole.
                _ => {
                    return advise(
                        Code::Name,
                        name_span,
                        format!("`{name}` has a member with an error"),
                        "mend it first",
                    );
                }
            }
        }
        self.environment.traits.declared.insert(name, declared);
        Ok(())
    }

    pub(super) fn close_trait(&mut self, entry: usize) -> Outcome<()> {
        let (name, traits) = (self.entries[entry].declared.name, &mut self.environment.traits);
        let ancestors = traits.lineage(name).split_off(1);
        let Some(declared) = traits.declared.get_mut(&name) else { return Ok(()) };
        declared.ancestors = ancestors;
        let (type_params, bounds, own) = (vec!["Self".into()], traits.closed_bounds(0, name), Some(Type::Param(0)));
        self.owners.insert(entry, Owner { type_params, bounds, own, role: Role::Declares(name), within: None });
        Ok(())
    }

    pub(super) fn declare_impl(&mut self, entry: usize) -> Outcome<()> {
        let (Some(group), module) = (self.group_at(entry), self.entries[entry].declared.name.module) else {
            return Ok(());
        };
        signature::require_attributes(&self.entries[entry].item.attributes, &[], "this item")?;
        let (generics, of, written) = match &group.kind {
            ast::GroupKind::Trait { .. } => return Ok(()),
            ast::GroupKind::Extern { abi } => {
                let role = Role::Extern { is_c: abi.as_ref().is_none_or(|abi| abi.text == "C") };
                self.owners.insert(entry, Owner { role, ..Owner::default() });
                return Ok(());
            }
            ast::GroupKind::Impl { generics, of, target } => (generics, of, target),
        };
        let (environment, mentions) = (&self.environment, &mut self.entries[entry].interface.mentions);
        let (type_params, bounds) =
            (signature::type_params(generics)?, environment.bounds(module, generics, 0, mentions)?);
        let of = of.as_ref().map(|path| environment.trait_named(module, path, mentions)).transpose()?.flatten();
        let mut reader =
            TypeReader { environment, module, type_params: &type_params, own: None, mentions, infer: None };
        let target = reader.read(written)?;
        if !environment.refinement(module, &type_params, written).is_empty() {
            let help = format!("write it for `{}`", type_name(&target, &type_params, Spelling::Mumei));
            return advise(Code::Type, written.span, "a refinement type cannot have an `impl`", help);
        }
        let is_unused = |(position, _): &(u16, _)| !is_written_with(&target, &|part| *part == Type::Param(*position));
        if let Some((_, unused)) = (0..).zip(generics).find(is_unused) {
            return fail(Code::Type, unused.name.span, format!("`{}` is not part of the type", unused.name.name));
        }
        let is_assumed = |bound: &&Bound| target == Type::Param(bound.param) && bound.of_trait() == of;
        if let Some(bound) = bounds.iter().find(is_assumed).and_then(|bound| bound.of_trait()) {
            let message = format!("the bound `{bound}` assumes the trait that this `impl` is to prove");
            return advise(Code::Type, written.span, message, "write the `impl` for each type instead");
        }
        if let Some(of) = of {
            let name = self.entries[entry].declared.name;
            let (type_params, target, bounds) = (type_params.clone(), target.clone(), bounds.clone());
            let (ancestors, methods, laws) = Default::default();
            let made = Impl { name, of, type_params, bounds, target, ancestors, methods, laws };
            self.implement(entry, of, made)?;
        }
        for member in self.members(entry) {
            let Entry { item, declared, member, .. } = &self.entries[member];
            if let Some(own) = item.name().filter(|_| member.is_some_and(|member| member.declared.is_none())) {
                self.environment.traits.inherent.entry(own.name).or_default().push((target.clone(), declared.name));
            }
        }
        let role = of.map_or(Role::Plain, Role::Implements);
        let within = of.map(|_| self.entries[entry].declared.name);
        self.owners.insert(entry, Owner { type_params, bounds, own: Some(target), role, within });
        Ok(())
    }

    /// Pairs the trait's methods with the `impl`'s, and adds entries for the others and for the laws.
    fn implement(&mut self, entry: usize, of: Name, mut made: Impl) -> Outcome<()> {
        let title = self.entries[entry].declared.name_span;
        let is_blanket = |ty: &Type| matches!(ty, Type::Param(_));
        let rivals = |other: &&Impl| {
            is_blanket(&other.target) == is_blanket(&made.target) && overlap(&other.target, &made.target)
        };
        if let Some(earlier) = self.environment.traits.impls_of(of).iter().find(rivals) {
            // The library's entries come last, and give way.
            if self.entries[entry].origin == Origin::Library {
                self.members(entry).chain([entry]).for_each(|unused| self.entries[unused].present = false);
                return Ok(());
            }
            let error = Diagnostic::error(Code::Type, title, format!("this type has an `impl` of `{of}` already"));
            return Err(error
                .with_label(self.entries[self.positions[&earlier.name]].declared.name_span, "here")
                .into());
        }
        let (mut missing, mut inherited) = (Vec::new(), Vec::new());
        for declared in self.members(self.positions[&of]) {
            let Entry { item, declared: Declared { name, .. }, .. } = self.entries[declared];
            let is_its =
                |own: &usize| self.entries[*own].item.name().map(|own| own.name) == item.name().map(|its| its.name);
            match (&item.kind, self.members(entry).find(is_its)) {
                (ast::ItemKind::Function(_), Some(own)) => {
                    made.methods.push((name, self.entries[own].declared.name));
                    self.entries[own].member.iter_mut().for_each(|member| member.declared = Some(name));
                }
                (ast::ItemKind::Function(method), None) if method.body == ast::Body::Absent => {
                    missing.push(method.name.name)
                }
                _ => inherited.push((name, item)),
            }
        }
        if !missing.is_empty() {
            return advise(
                Code::Type,
                title,
                format!("this `impl` lacks {}", listed(&missing)),
                format!("`{of}` declares it"),
            );
        }
        for (declared, item) in inherited {
            let (name, is_law) = (self.member_name(entry, item), matches!(item.kind, ast::ItemKind::Law(_)));
            if self.positions.insert(name, self.entries.len()).is_some() {
                return advise(Code::Name, title, format!("`{name}` is defined twice"), "give the type an alias here");
            }
            if is_law {
                made.laws.push(name)
            } else {
                made.methods.push((declared, name))
            }
            let kind = if is_law { ItemKind::Lemma } else { ItemKind::Function };
            let described =
                Declared { name, kind, span: title, name_span: title, ..super::items::describe(name.module, item) };
            let member = Member { group: entry, declared: Some(declared), is_inherited: true };
            self.entries.push(Entry::new(described, item, self.entries[entry].origin, Some(member)));
        }
        self.environment.traits.impls.entry(of).or_default().push(made);
        Ok(())
    }

    /// Gives each impl those of its trait's ancestors. An impl may need another's, so it goes round until none is left.
    pub(super) fn inherit_impls(&mut self) {
        let lacking = |checker: &Self| -> Vec<(usize, Name, Name)> {
            let traits = &checker.environment.traits;
            let impls =
                traits.impls.values().flatten().filter(|each| each.ancestors.len() < traits.ancestors(each.of).len());
            impls.map(|each| (checker.positions[&each.name], each.of, each.name)).collect()
        };
        let (mut left, mut unmet) = (lacking(self), Vec::new());
        while left.len() != unmet.len() {
            unmet.clear();
            for (entry, of, name) in left.iter().copied() {
                let (traits, own) = (&self.environment.traits, self.environment.traits.implementation(name));
                let mut selector = super::infer::evidence::Selector::new(&self.environment, &own.bounds, None);
                match selector.all(&traits.closed_bounds(0, of)[1..], std::slice::from_ref(&own.target)) {
                    Ok(found) => {
                        let all = self.environment.traits.impls.values_mut().flatten();
                        all.filter(|each| each.name == name).for_each(|each| each.ancestors.clone_from(&found));
                    }
                    Err(why) => unmet.push((entry, of, why)),
                }
            }
            if left.len() != unmet.len() {
                (left, unmet) = (lacking(self), Vec::new());
            }
        }
        for (entry, of, why) in unmet {
            use super::infer::evidence::Unmet::*;
            let (NoImpl(parent, _) | Unbounded(parent, _) | Incoherent(parent, _) | Endless(parent)) = why;
            let message = format!("`{of}` extends `{parent}`, which this type lacks");
            let error = Diagnostic::error(Code::Type, self.entries[entry].declared.name_span, message);
            self.remove(entry, error.with_help(format!("write an `impl` of `{parent}` too")).into());
        }
    }

    /// What an entry has from its group, on which it then depends.
    pub(super) fn owner(&mut self, entry: usize) -> Outcome<Owner> {
        let Some(member) = self.entries[entry].member else { return Ok(Owner::default()) };
        let (group, span) = (self.entries[member.group].declared.name, self.entries[entry].declared.name_span);
        let owner = self.owners.get(&member.group).filter(|_| self.entries[member.group].present);
        let mut owner = owner.cloned().ok_or(super::failure::Failure::Absent(group, span))?;
        self.entries[entry]
            .interface
            .mentions
            .extend([group].into_iter().chain(member.declared).map(|name| (name, span)));
        owner.role = match (owner.role, member.declared) {
            (Role::Implements(_), None) => Role::Plain,
            (Role::Implements(of), Some(_)) if member.is_inherited => Role::Inherits(of),
            (role, _) => role,
        };
        Ok(owner)
    }

    /// Holds an `impl`'s method to the signature that the trait gives it.
    pub(super) fn conform_method(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, member, declared: Declared { name, name_span, .. }, .. } = self.entries[entry];
        let (Some(method), ast::ItemKind::Function(written)) = (member.and_then(|member| member.declared), &item.kind)
        else {
            return Ok(());
        };
        self.environment.require(method, name_span)?;
        let (declared, mut own) = (&self.environment.signatures[&method], self.environment.signatures[&name].clone());
        let (target, text) = (Vec::from_iter(own.owner.own.clone()), &self.environment.traits.texts[&method].1);
        let result = declared.result.as_ref().map(|result| result.substitute(&target));
        let shape = |signature: &Signature, target: &[Type]| -> Vec<_> {
            let lending = |param: &signature::Parameter| param.passing.is_mutable().then_some(param.passing);
            signature.params.iter().map(|param| (param.ty.substitute(target), lending(param))).collect()
        };
        let differs = |span: Span, message: String| {
            Err(Diagnostic::error(Code::Type, span, message)
                .with_label(text.signature, "the trait declares it so")
                .into())
        };
        if shape(declared, &target) != shape(&own, &[])
            || *own.result.get_or_insert_with(|| result.clone().unwrap_or_else(Type::unit))
                != result.unwrap_or_else(Type::unit)
        {
            return differs(
                written.signature,
                format!("`{name}` does not have the parameters and result of `{method}`"),
            );
        }
        let takes_loan = |(its, own): &(&signature::Parameter, &signature::Parameter)| {
            its.passing == Passing::Ref && own.passing == Passing::Value
        };
        if let Some((_, taken)) = declared.params.iter().zip(&own.params).find(takes_loan) {
            return differs(taken.span, format!("`{name}` takes `{}`, which `{method}` only borrows", taken.name));
        }
        if let Some(extra) =
            own.effects.iter().find(|effect| effect.kind != EffectKind::Alloc && !declared.effects.contains(effect))
        {
            return differs(name_span, format!("`{name}` has the effect `{extra}`, which `{method}` does not declare"));
        }
        own.effects.retain(|effect| !declared.effects.contains(effect));
        own.effects.extend(&declared.effects);
        own.denied.extend(&declared.denied);
        (own.kind, own.implements) = (declared.kind, Some(method));
        self.environment.signatures.insert(name, own);
        Ok(())
    }

    /// Lowers a trait's own methods, and then its laws, before anything that assumes them.
    pub(super) fn lower_trait(&mut self, entry: usize) -> Outcome<()> {
        let Some(ast::Group { kind: ast::GroupKind::Trait { .. }, .. }) = self.group_at(entry) else { return Ok(()) };
        let mut members: Vec<usize> = self.members(entry).filter(|member| self.entries[*member].present).collect();
        members.sort_by_key(|member| matches!(self.entries[*member].item.kind, ast::ItemKind::Law(_)));
        for member in members {
            let name = self.entries[member].declared.name;
            let mut outcome = self.lower_declaration(member);
            if matches!(outcome.as_ref().map_err(|failure| &**failure), Err(super::failure::Failure::Error(error)) if error.code == Code::Type)
            {
                self.environment.traits.particular.insert(name);
                outcome = if self.environment.signatures.contains_key(&name) {
                    self.lower_declaration(member)
                } else {
                    Ok(())
                };
            }
            if let Err(failure) = outcome {
                self.remove(member, failure);
            }
        }
        Ok(())
    }

    /// A trait's method, or a law: the trait's own or an `impl`'s.
    pub(super) fn lower_declaration(&mut self, entry: usize) -> Outcome<()> {
        let Entry { item, origin, member, declared: Declared { name, name_span, .. }, .. } = self.entries[entry];
        let declared = member.and_then(|member| member.declared);
        let mut lowered = match &item.kind {
            ast::ItemKind::Law(law) => {
                let owner = self.owner(entry)?;
                declared.map_or(Ok(()), |declared| self.environment.require(declared, name_span))?;
                lower::law(&self.environment, name, declared.unwrap_or(name), owner, law, origin)?
            }
            ast::ItemKind::Function(method) => {
                lower::function(&self.environment, &self.environment.signatures[&name], method, origin)
            }
            _ => return Ok(()),
        };
        if let Some(failure) = lowered.failures.pop() {
            return Err(failure.into());
        }
        let target = &mut self.entries[entry];
        target.interface.merge(lowered.interface);
        (target.contract, target.function) = (lowered.contract, lowered.function.map(Arc::new));
        Ok(())
    }
}

/// A trait's methods are told apart by their names alone, and have one contract for every `impl`.
pub fn require_plain_method(function: &ast::Function) -> Outcome<()> {
    let is_function = |ty: &&ast::Type| matches!(ty.kind, ast::TypeKind::Function { .. });
    let taken = function.params.iter().flat_map(|param| &param.ty).find(is_function).map(|ty| ty.span);
    match function.generics.first().map(|generic| generic.name.span).or(taken) {
        Some(span) => {
            let help = "write a function outside the trait, with the trait as a bound";
            advise(Code::Type, span, "a trait's method cannot have type parameters or take a function", help)
        }
        None => Ok(()),
    }
}
