//! `trait`, `impl` and `extern` items. Each member is an item of its own, and so is each law of each `impl`.

use std::sync::Arc;

use ustr::Ustr;

use super::Checker;
use super::entries::Entry;
use super::traits::{Head, lacks_ancestor};
use crate::check::failure::{Outcome, advise, fail, listed, unsupported};
use crate::check::infer::Context;
use crate::check::infer::evidence::{Unmet, are_rivals};
use crate::check::item::{Declared, ItemKind};
use crate::check::resolve::parts;
use crate::check::resolve::signature::{self, Signature};
use crate::check::resolve::traits::{Named, Owner, Role, is_given};
use crate::check::resolve::types::type_name;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Bound, Effect, Evidence, FunctionKind, Impl, ImplId, Marker, Name, Passing, Spelling, Type};
use crate::syntax::ast;
use crate::validate::lacking;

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

fn joined(module: Ustr, member: &ast::Item, parts: &[&str]) -> Name {
    let separator = if matches!(member.kind, ast::ItemKind::Law(_)) { "." } else { "::" };
    Name { module, item: parts.join(separator).into() }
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
        ast::TypeKind::Array { element, length } => match &length.kind {
            ast::ExprKind::Literal(ast::Literal::Int { value, .. }) => {
                format!("[{};{value}]", short_name(element, generics))
            }
            _ => format!("[{};_]", short_name(element, generics)),
        },
        ast::TypeKind::Tuple(parts) => format!("({})", list(parts)),
        ast::TypeKind::As { ty, .. } | ast::TypeKind::Binding { ty, .. } => short_name(ty, generics),
        ast::TypeKind::Function { .. } | ast::TypeKind::Impl(_) | ast::TypeKind::Infer => "_".into(),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn group_at(&self, entry: usize) -> Option<&'a ast::Group> {
        let item = self.entries[entry].item;
        if let (ast::ItemKind::Group(group), None) = (&item.kind, item.as_module()) { Some(group) } else { None }
    }

    /// The entries of the members that are written in a group.
    pub(super) fn members(&self, group: usize) -> std::ops::Range<usize> {
        group + 1..group + 1 + self.group_at(group).map_or(0, |written| written.members.len())
    }

    /// `Point::new` or `i64.commutes`; where two impls would give the same, the second has its trait's name too, and
    /// any further one a number.
    pub(super) fn member_name(&self, group: usize, member: &ast::Item) -> Name {
        let (module, own) = (self.entries[group].declared.name.module, member.name().map(|own| own.name));
        let (Some(written), Some(own)) = (self.group_at(group), own) else {
            return Name { module, item: Ustr::default() };
        };
        let prefix = self.entries[group].prefix;
        let joined =
            |parts: &[&str]| Name { module, item: format!("{prefix}{}", joined(module, member, parts)).into() };
        match &written.kind {
            ast::GroupKind::Extern { .. } | ast::GroupKind::Module { .. } => joined(&[&own]),
            ast::GroupKind::Trait { .. } => joined(&[&written.title.name, &own]),
            ast::GroupKind::Impl { generics, of, target } => {
                let target = short_name(target, generics);
                let is_others = |entry: &usize| self.entries[*entry].member.is_some_and(|member| member.group != group);
                let (short, Some(of)) = (joined(&[&target, &own]), of) else { return joined(&[&target, &own]) };
                let targets = [target.clone()].into_iter().chain((2..).map(|number| format!("{target}({number})")));
                let mut names =
                    [short].into_iter().chain(targets.map(|target| joined(&[&target, &of.last().name, &own])));
                names
                    .find(|name| !self.positions.get(name).is_some_and(is_others))
                    .expect("there is always another number")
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
            (_, None)
            | (ast::ItemKind::Function(_) | ast::ItemKind::Const(_), Some(ast::GroupKind::Impl { of: None, .. })) => {
                return Ok(());
            }
            (
                ast::ItemKind::Function(_) | ast::ItemKind::Alias(_),
                Some(ast::GroupKind::Trait { .. } | ast::GroupKind::Impl { of: Some(_), .. }),
            ) => {
                return Ok(());
            }
            (ast::ItemKind::Function(function), _) => match function.kind {
                ast::FunctionKind::Exec | ast::FunctionKind::Atom => return Ok(()),
                ast::FunctionKind::Spec | ast::FunctionKind::Proof => ("only code can stand here", "write `fn`"),
            },
            _ => ("only a function can stand here", "move it to the top level of the file"),
        };
        advise(Code::Syntax, declared.name_span, message, help)
    }

    pub(super) fn declare_impl(&mut self, entry: usize, head: Option<Head>) -> Outcome<()> {
        let (Some(group), module) = (self.group_at(entry), self.entries[entry].declared.name.module) else {
            return Ok(());
        };
        signature::require_attributes(&self.entries[entry].item.attributes, &[], "this item")?;
        let (written, Head { owner, named }) = match (&group.kind, head) {
            (ast::GroupKind::Extern { abi }, _) => {
                let role = Role::Extern { is_c: abi.as_ref().is_none_or(|abi| abi.text == "C") };
                self.owners.insert(entry, Owner { role, ..Owner::default() });
                return Ok(());
            }
            (ast::GroupKind::Impl { target, .. }, Some(head)) => (target, head),
            _ => return Ok(()),
        };
        let of = if let Some(Named::Trait(of)) = named { Some(of) } else { None };
        let (target, environment) = (owner.own.clone().expect("an `impl` is for a type"), &self.environment);
        let own = if let Some(Named::Marker(marker)) = named { Some(marker) } else { None };
        let mut markers = of.into_iter().flat_map(|of| environment.implied_markers(of)).chain(own);
        if let Some((marker, held)) = markers.find_map(|marker| Some((marker, lacking(environment, &target, marker)?)))
        {
            let message = format!("this type holds a `{held}`, so it is not `{}`", Marker::name(marker));
            return fail(Code::Type, written.span, message);
        }
        drop(markers);
        if !environment.refinement(module, &owner.type_params, written).is_empty() {
            let help = format!("write it for `{}`", type_name(&target, &owner.type_params, Spelling::Mumei));
            return advise(Code::Type, written.span, "a refinement type cannot have an `impl`", help);
        }
        let inputs = of.map_or(0, |of| environment.declared_trait(of).inputs);
        let is_assumed =
            |bound: &&Bound| bound.of_trait() == of && owner.implied[0].types.starts_with(&bound.types[..inputs]);
        if let Some(bound) = owner.bounds.iter().find(is_assumed).and_then(Bound::of_trait) {
            if environment.own.is_rust {
                return unsupported(written.span, "an `impl` for a reference or a box of any type with that trait");
            }
            let message = format!("the bound `{bound}` assumes the trait that this `impl` is to prove");
            return advise(Code::Type, written.span, message, "write the `impl` for each type instead");
        }
        if let Some(of) = of {
            let name = self.entries[entry].declared.name;
            let (type_params, target, bounds) = (owner.type_params.clone(), target.clone(), owner.bounds.clone());
            let (ancestors, methods, laws) = Default::default();
            let arguments = owner.implied[0].types[1..].to_vec();
            let made = Impl { name, of, type_params, bounds, target, arguments, ancestors, methods, laws };
            self.implement(entry, of, made)?;
        }
        for member in self.members(entry) {
            let Entry { item, declared, member, .. } = &self.entries[member];
            if let Some(own) = item.name().filter(|_| member.is_some_and(|member| member.declared.is_none()))
                && !matches!(item.kind, ast::ItemKind::Alias(_))
            {
                self.environment.own.traits.constants.extend(
                    (matches!(item.kind, ast::ItemKind::Const(_))
                        || crate::check::resolve::signature::is_constant(&item.attributes))
                    .then_some(own.name),
                );
                self.environment.own.traits.inherent.entry(own.name).or_default().push((target.clone(), declared.name));
            }
        }
        let role = of.map_or(Role::Plain, Role::Implements);
        let within = of.map(|_| self.entries[entry].declared.name);
        self.owners.insert(entry, Owner { own: Some(target), role, within, ..owner });
        Ok(())
    }

    /// Pairs the trait's methods with the `impl`'s, and adds entries for the others and for the laws.
    fn implement(&mut self, entry: usize, of: Name, mut made: Impl) -> Outcome<()> {
        let title = self.entries[entry].declared.name_span;
        let (module, inputs) = (made.name.module, self.environment.declared_trait(of).inputs);
        let is_rival =
            |other: &&Impl| (!is_given(other.name.module) || is_given(module)) && are_rivals(other, &made, inputs);
        if let Some(earlier) = self.environment.impls_of(module, of).find(is_rival) {
            if self.environment.own.is_rust {
                return unsupported(title, format!("this beside `{}`, since it holds their types alike", earlier.name));
            }
            let error = Diagnostic::error(Code::Type, title, format!("this type has an `impl` of `{of}` already"));
            return Err(match self.positions.get(&earlier.name) {
                Some(earlier) => error.with_label(self.entries[*earlier].declared.name_span, "here").into(),
                None => error.with_help(format!("it is in \"{}\"", earlier.name.module)).into(),
            });
        }
        let (mut missing, mut inherited) = (Vec::new(), Vec::new());
        for (name, item) in self.trait_members(of) {
            let is_its =
                |own: &usize| self.entries[*own].item.name().map(|own| own.name) == item.name().map(|its| its.name);
            let is_trusted = item.attributes.iter().any(|attribute| attribute.name.name == "boundary");
            match (&item.kind, self.members(entry).find(is_its)) {
                (ast::ItemKind::Alias(_), _) => {}
                (ast::ItemKind::Function(_), Some(own))
                    if matches!(self.entries[own].item.kind, ast::ItemKind::Alias(_)) =>
                {
                    return fail(Code::Type, self.entries[own].declared.name_span, format!("`{name}` is not a type"));
                }
                (ast::ItemKind::Function(_), Some(own)) => {
                    made.methods.push((name, self.entries[own].declared.name));
                    self.entries[own].member.iter_mut().for_each(|member| member.declared = Some(name));
                }
                (ast::ItemKind::Function(method), None) if method.body == ast::Body::Absent && !is_trusted => {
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
            if *self.positions.entry(name).or_insert(self.entries.len()) != self.entries.len() {
                return advise(Code::Name, title, format!("`{name}` is defined twice"), "give the type an alias here");
            }
            if is_law {
                made.laws.push(name)
            } else {
                made.methods.push((declared, name))
            }
            let kind = if is_law { ItemKind::Lemma } else { super::entries::describe(module, item).kind };
            let described =
                Declared { name, kind, span: title, name_span: title, ..super::entries::describe(name.module, item) };
            let member = Member { group: entry, declared: Some(declared), is_inherited: true };
            self.entries.push(Entry::new(described, item, Some(member)));
        }
        self.environment.own.traits.impls.insert(made.name, made);
        Ok(())
    }

    /// A trait's methods and laws, as they are written.
    fn trait_members(&self, of: Name) -> Vec<(Name, &'a ast::Item)> {
        let is_it = |(prefix, item): &(Ustr, &ast::Item)| {
            let is_named = |own: ast::Ident| of.item.strip_prefix(prefix.as_str()) == Some(&own.name);
            matches!(item.kind, ast::ItemKind::Group(_)) && item.name().is_some_and(is_named)
        };
        let module = self.modules.iter().find(|module| module.source.id == of.module);
        let (_, written) =
            module.and_then(|module| module.syntax.module_items().into_iter().find(is_it)).expect("a trait has a text");
        written
            .members()
            .iter()
            .filter_map(|item| Some((joined(of.module, item, &[&of.item, &item.name()?.name]), item)))
            .collect()
    }

    /// Gives each impl those of its trait's ancestors. An impl may need another's, so it goes round until none is left.
    pub(super) fn inherit_impls(&mut self) {
        let (mut left, mut unmet): (Vec<Name>, _) =
            (self.environment.own.traits.impls.keys().copied().collect(), Vec::new());
        loop {
            for &name in &left {
                let (environment, own) = (&self.environment, self.environment.implementation(name));
                let context = Context { environment, modules: [name.module; 2], bounds: &own.bounds, within: None };
                match context.evidence(&environment.declared_trait(own.of).ancestors, &own.head()) {
                    Ok(found) => {
                        let entry = &mut self.entries[self.positions[&name]];
                        let needed = found.iter().flat_map(Evidence::impls).filter_map(|(id, ..)| match id {
                            ImplId::Declared(needed) => Some((needed, entry.declared.name_span)),
                            ImplId::Closure(_) => None,
                        });
                        entry.made.interface.mentions.extend(needed);
                        self.environment.own.traits.impls[&name].ancestors = found;
                    }
                    Err(why) => unmet.push((name, why)),
                }
            }
            if unmet.len() == left.len() {
                break;
            }
            left = unmet.drain(..).map(|(name, ..)| name).collect();
        }
        for (name, why) in unmet {
            let (entry, own) = (self.positions[&name], self.environment.implementation(name));
            let title = self.entries[entry].declared.name_span;
            let said = match why {
                Unmet(parent, ..)
                    if self.environment.lineage(own.of).contains(&parent) && !self.environment.own.is_rust =>
                {
                    lacks_ancestor(own.of, parent, title)
                }
                why => self.environment.unmet(name.module, why, &own.type_params, title),
            };
            self.remove(entry, said.into());
        }
    }

    /// What an entry has from its group, on which it then depends.
    pub(super) fn owner(&mut self, entry: usize) -> Outcome<Owner> {
        let Some(member) = self.entries[entry].member else { return Ok(Owner::default()) };
        let (group, span) = (self.entries[member.group].declared.name, self.entries[entry].declared.name_span);
        let owner = self.owners.get(&member.group).filter(|_| self.entries[member.group].present);
        let mut owner = owner.cloned().ok_or(crate::check::failure::Failure::Absent(group, span))?;
        self.entries[entry]
            .made
            .interface
            .mentions
            .extend([group].into_iter().chain(member.declared).map(|name| (name, span)));
        owner.role = match (owner.role, member.declared) {
            (Role::Implements(_), None) => Role::Plain,
            (Role::Declares(_), _) if member.is_inherited => Role::Plain,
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
        let (declared, mut own) = (self.environment.signature(method), self.environment.signature(name).clone());
        let text = &self.environment.method_text(method).expect("it is a trait's").1;
        let differs = |span: Span, message: String| {
            Err(Diagnostic::error(Code::Type, span, message)
                .with_label(text.signature, "the trait declares it so")
                .into())
        };
        let sort = |it: &Signature| (it.is_spec(), it.kind == FunctionKind::Lemma, it.is_constant);
        // Only in a Rust file does a spec function keep its result's range.
        let loses_range = own.is_spec() && declared.spelling == Spelling::Rust && own.spelling != Spelling::Rust;
        if sort(declared) != sort(&own) || loses_range {
            return differs(name_span, format!("`{name}` is not the same kind of function as `{method}`"));
        }
        let Some(target) = own.take_generics_of(declared, &self.environment) else {
            return match self.environment.own.is_rust {
                true => unsupported(name_span, format!("bounds that are not written as those of `{method}` are")),
                false => {
                    differs(name_span, format!("`{name}` does not have the type parameters and bounds of `{method}`"))
                }
            };
        };
        let result = declared.result.as_ref().map(|result| result.substitute(&target));
        let shape = |signature: &Signature, target: &[Type]| -> Vec<_> {
            let lending = |param: &signature::Parameter| param.passing.is_mutable().then_some(param.passing);
            signature.params.iter().map(|param| (param.ty.substitute(target), lending(param))).collect()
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
        let takes_loan =
            |at: &usize| declared.params[*at].passing == Passing::Ref && own.params[*at].passing == Passing::Value;
        if let Some(taken) = (0..own.params.len()).find(takes_loan).map(|at| &written.params[at]) {
            return differs(taken.span, format!("`{name}` takes `{}`, which `{method}` only borrows", taken.name.name));
        }
        // The trait's row means what it covers where it is written, whatever this module adds to that.
        let rows = written.contract.effects.iter().flat_map(|row| &row.effects).filter(|entry| !entry.denied);
        let module = own.owner.role.text_of().unwrap_or(name).module;
        let mut listed = rows.filter_map(|entry| self.environment.effect(module, entry, &mut Vec::new()).ok());
        if let Some(extra) =
            listed.find(|effect| *effect != Effect::ALLOC && !declared.summary.allowed.contains(effect))
        {
            return differs(name_span, format!("`{name}` has the effect `{extra}`, which `{method}` does not declare"));
        }
        let allocation =
            Some(Effect::ALLOC).filter(|alloc| own.effects.contains(alloc) && !declared.effects.contains(alloc));
        own.effects = allocation.into_iter().chain(declared.effects.iter().copied()).collect();
        own.summary.denied.extend(&declared.summary.denied);
        let allowed =
            allocation.iter().chain(&declared.summary.allowed).filter(|effect| !own.summary.denied.contains(effect));
        own.summary.allowed = allowed.copied().collect();
        let is_pure = own.spelling != Spelling::Rust && own.params.iter().all(|param| !param.passing.is_mutable());
        own.kind = match declared.kind {
            FunctionKind::Spec { .. } => own.kind,
            FunctionKind::Code if is_pure && parts::rank(&method.module).is_some() => FunctionKind::Mathematical,
            kind => kind,
        };
        own.implements = Some(method);
        self.environment.own.signatures.insert(name, Arc::new(own));
        Ok(())
    }
}
