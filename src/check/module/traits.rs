//! What a trait declares, and which types an `impl` gives for its parameters.

use std::sync::Arc;

use ustr::Ustr;

use super::Checker;
use super::entries::{Entry, describe};
use super::groups::Member;
use crate::check::failure::{Failure, Outcome, advise, fail, listed};
use crate::check::infer::Context;
use crate::check::infer::evidence::{Unmet, overlap};
use crate::check::item::Declared;
use crate::check::resolve::bounds::{Subject, asked};
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::check::resolve::signature;
use crate::check::resolve::traits::{Named, Owner, Role, is_given};
use crate::check::resolve::types::{TypeReader, is_written_with};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Bound, Name, Trait, Type};
use crate::syntax::ast;

/// What an `impl` is for. Its owner has the trait's arguments, if it is of a trait.
pub(super) struct Head {
    pub owner: Owner,
    pub named: Option<Named>,
}

/// An associated type of an `impl` that has not been read yet.
const UNREAD: Type = Type::Param(u16::MAX);

/// Rust's traits whose methods it calls unseen, each with one of those.
const UNSEEN: [(&str, &str); 7] = [
    ("PartialEq", "eq"),
    ("Clone", "clone"),
    ("Drop", "drop"),
    ("Deref", "deref"),
    ("PartialOrd", "partial_cmp"),
    ("Ord", "cmp"),
    ("Hash", "hash"),
];

/// Rust's traits whose methods become the type's own, to be called by their names.
const BY_NAME: [&str; 5] = ["Eq", "PartialOrd", "Ord", "Hash", "Drop"];

fn associated_types(group: &ast::Group) -> impl Iterator<Item = &ast::Alias> + Clone {
    group
        .members
        .iter()
        .filter_map(|member| if let ast::ItemKind::Alias(own) = &member.kind { Some(own) } else { None })
}

impl Checker<'_> {
    /// A trait is settled after those that it names.
    pub(super) fn announce_trait(&mut self, entry: usize) -> Outcome<()> {
        if let Some(ast::Group { kind: ast::GroupKind::Trait { .. }, .. }) = self.group_at(entry) {
            self.environment.unsettled.insert(self.entries[entry].declared.name, false);
        }
        Ok(())
    }

    pub(super) fn declare_trait(&mut self, entry: usize) -> Outcome<()> {
        let name = self.entries[entry].declared.name;
        let declared = self.read_trait(entry, name);
        self.environment.own.traits.declared.shift_remove(&name);
        let (declared, owner) = declared.map_err(|failure| match *failure {
            Failure::Needs(other, span) if self.environment.unsettled.get(&other) == Some(&true) => {
                Diagnostic::error(Code::Type, span, format!("`{name}` would extend itself")).into()
            }
            _ => failure,
        })?;
        let markers = owner.markers.iter().filter(|bound| bound.param == 0).map(|bound| bound.marker).collect();
        let declared = self.with_members(entry, declared)?;
        let traits = &mut self.environment.own.traits;
        traits.markers.insert(name, markers);
        traits.declared.insert(name, declared);
        self.owners.insert(entry, self.environment.owner_in(name));
        Ok(())
    }

    /// Meanwhile the trait stands among the declared ones, so that its bounds can name its associated types.
    fn read_trait(&mut self, entry: usize, name: Name) -> Outcome<(Trait, Owner)> {
        let Some(group @ ast::Group { kind: ast::GroupKind::Trait { generics, parents }, .. }) = self.group_at(entry)
        else {
            unreachable!("only a trait is announced")
        };
        let mut type_params = [vec!["Self".into()], signature::type_params(generics)?].concat();
        let (inputs, mut left) =
            (type_params.len(), Vec::from_iter(parents.iter().map(|path| (Subject::Param(0), path))));
        left.extend(asked(1, generics, &group.predicates));
        for own in associated_types(group) {
            let (ast::TypeKind::Impl(bounds), None) = (&own.ty.kind, own.generics.first()) else {
                let what = "an associated type with a default or with type parameters";
                return self.environment.lacks(name.module, own.name.span, what);
            };
            left.extend(bounds.iter().map(|path| (Subject::Param(type_params.len()), path)));
            type_params.push(format!("Self::{}", own.name.name).into());
        }
        if type_params.len() > signature::MAX_TYPE_PARAMS {
            return fail(Code::Limit, group.title.span, "this trait has too many type parameters and associated types");
        }
        let (associated, (ancestors, methods, laws)) = (type_params.len() - inputs, Default::default());
        let mut declared = Trait { name, type_params, inputs, associated, ancestors, methods, laws };
        self.environment.own.traits.declared.insert(name, declared.clone());
        let mut owner = Owner { own: Some(Type::Param(0)), implied: declared.bounds(), ..Owner::default() };
        let mentions = &mut self.entries[entry].made.interface.mentions;
        self.environment.add_bounds(name.module, left, (&mut declared.type_params, &mut owner), mentions)?;
        declared.ancestors.clone_from(&owner.bounds);
        Ok((declared, owner))
    }

    fn with_members(&mut self, entry: usize, mut declared: Trait) -> Outcome<Trait> {
        let name = declared.name;
        for member in self.members(entry) {
            let Entry { item, present, declared: Declared { name: own, name_span, .. }, .. } = self.entries[member];
            let traits = &mut self.environment.own.traits;
            match &item.kind {
                ast::ItemKind::Law(_) if present => declared.laws.push(own),
                ast::ItemKind::Alias(_) if present => {}
                ast::ItemKind::Function(method) if present => {
                    declared.methods.push(own);
                    traits.methods.entry(method.name.name).or_default().push((own, name));
                    traits.texts.insert(own, (name, Arc::new(method.clone())));
                    traits.constants.extend(signature::is_constant(&item.attributes).then_some(method.name.name));
                    self.check_default_for_all(member, method);
                }
                // An `impl` that lacked it would pass for whole.
                _ if self.environment.own.is_rust => return Err(Failure::Absent(own, name_span).into()),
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
        Ok(declared)
    }

    /// In a Rust file, a method's default body must keep its contract whatever the `impl` is, also where none is written.
    fn check_default_for_all(&mut self, member: usize, method: &ast::Function) {
        let Entry { item, member: Some(place), declared: Declared { name, .. }, .. } = self.entries[member] else {
            return;
        };
        let has_goals = method.kind != ast::FunctionKind::Spec && !signature::is_constant(&item.attributes);
        if self.environment.own.is_rust && has_goals && method.body != ast::Body::Absent {
            let owner = name.item.strip_suffix(method.name.name.as_str()).unwrap_or_default();
            let name = Name { item: format!("{owner}default::{}", method.name.name).into(), ..name };
            self.positions.insert(name, self.entries.len());
            let described = Declared { name, ..describe(name.module, item) };
            self.entries.push(Entry::new(described, item, Some(Member { is_inherited: true, ..place })));
        }
    }

    /// An `impl` may name the associated types of a later one, so it goes round until none is left.
    pub(super) fn declare_impls(&mut self) {
        let is_new = |entry: &usize| self.entries[*entry].present && !self.entries[*entry].is_reused;
        let mut left: Vec<usize> =
            (0..self.entries.len()).filter(is_new).filter(|it| self.group_at(*it).is_some()).collect();
        let all = left.clone();
        if self.environment.own.is_rust {
            self.environment.own.traits.own_impls =
                self.entries.iter().filter_map(|entry| self.own_impl(entry)).collect();
        }
        while !left.is_empty() {
            let (before, mut failures) = (left.len(), Vec::new());
            for entry in std::mem::take(&mut left) {
                match self.read_head(entry).map(|head| self.declare_impl(entry, head)) {
                    Ok(Ok(())) => {}
                    Ok(Err(failure)) => self.remove(entry, failure),
                    Err(failure) => failures.push((entry, failure)),
                }
            }
            if failures.len() < before {
                left = failures.into_iter().map(|(entry, _)| entry).collect();
            } else {
                failures.into_iter().for_each(|(entry, failure)| self.remove(entry, failure));
            }
        }
        if self.environment.own.is_rust {
            all.into_iter().for_each(|entry| self.withdraw_look_alikes(entry));
        }
    }

    /// An `impl` of one of Rust's own traits, whether or not it can be checked.
    fn own_impl(&self, Entry { item, declared, .. }: &Entry) -> Option<(Ustr, Option<Name>)> {
        let (environment, module) = (&self.environment, self.environment.own.id);
        let ast::ItemKind::Group(ast::Group { kind: ast::GroupKind::Impl { of: Some(of), target, .. }, .. }) =
            &item.kind
        else {
            // Of an `impl` whose head could not be read, only the names of its functions are left.
            let method =
                declared.name.item.rsplit_once("_::").filter(|_| matches!(item.kind, ast::ItemKind::Broken(_)))?.1;
            return UNSEEN.iter().find(|(_, own)| *own == method).map(|(of, _)| ((*of).into(), None));
        };
        let is_users = |found: Option<Meaning>| found.is_some_and(|found| !is_given(found.item().module));
        if environment.resolve(module, &of.segments, Namespace::Types).is_ok_and(is_users) {
            return None;
        }
        let mut target = target;
        while let ast::TypeKind::Ref { inner, .. } = &target.kind {
            target = inner;
        }
        let ast::TypeKind::Named(path) = &target.kind else { return None };
        let data = match environment.resolve(module, &path.segments, Namespace::Types) {
            Ok(Some(Meaning::Item(data, Definition::Data { .. }))) if !is_given(data.module) => Some(data),
            Err(_) => return None,
            Ok(_) => None,
        };
        Some((environment.library_name(module, of), data))
    }

    /// Rust tells `&T` from `T` and `[T]` from `Vec<T>`. Where an `impl` is lost, no other may be taken for it.
    fn withdraw_look_alikes(&mut self, entry: usize) {
        let Some(ast::Group { kind: ast::GroupKind::Impl { generics, of: Some(path), target }, .. }) =
            self.group_at(entry)
        else {
            return;
        };
        let (lost, environment) = (self.entries[entry].declared.name, &self.environment);
        let (module, mentions, owner) = (lost.module, &mut Vec::new(), &Owner::default());
        let named = (!self.entries[entry].present).then(|| environment.bound_named(module, path, mentions));
        let Some(Ok(Named::Trait(of))) = named else { return };
        let type_params = &Vec::from_iter(generics.iter().map(|generic| generic.name.name));
        let mut reader = TypeReader { environment, module, type_params, owner, mentions, infer: None };
        let Ok(inputs) = reader.read(target).and_then(|ty| reader.inputs(environment.declared_trait(of), ty, path))
        else {
            return;
        };
        let own =
            environment.own.traits.impls.values().filter(|other| other.of == of && overlap(&inputs, &other.head()));
        for other in own.map(|other| self.positions[&other.name]).collect::<Vec<_>>() {
            if self.entries[other].present {
                let said =
                    Diagnostic::unsupported(self.entries[other].declared.name_span, format!("this beside `{lost}`"));
                self.remove(other, said.into());
            }
        }
    }

    /// None for a group that is no `impl`.
    fn read_head(&mut self, entry: usize) -> Outcome<Option<Head>> {
        let Some(group @ ast::Group { kind: ast::GroupKind::Impl { generics, of, target }, .. }) = self.group_at(entry)
        else {
            return Ok(None);
        };
        let (environment, mentions) = (&self.environment, &mut self.entries[entry].made.interface.mentions);
        let (module, mut type_params, mut owner) =
            (environment.own.id, signature::type_params(generics)?, Owner::default());
        let early = TypeReader { environment, module, type_params: &type_params, owner: &owner, mentions, infer: None }
            .read(target);
        owner.own = early.ok();
        environment.add_bounds(
            module,
            asked(0, generics, &group.predicates),
            (&mut type_params, &mut owner),
            mentions,
        )?;
        let named = of.as_ref().map(|path| match environment.bound_named(module, path, mentions) {
            Ok(Named::Trait(of)) if !is_given(of.module) => Ok(Named::Trait(of)),
            _ if environment.own.is_rust && BY_NAME.contains(&environment.library_name(module, path).as_str()) => {
                Ok(Named::Trivial)
            }
            named => named,
        });
        let named = named.transpose()?;
        let mut reader =
            TypeReader { environment, module, type_params: &type_params, owner: &owner, mentions, infer: None };
        let mut inputs = vec![reader.read(target)?];
        if let (Some(Named::Trait(name)), Some(path)) = (named, of) {
            inputs = reader.inputs(environment.declared_trait(name), inputs.remove(0), path)?;
        }
        (owner.own, owner.type_params) = (Some(inputs[0].clone()), type_params);
        if let Some(unused) = self.first_undetermined(&owner, &inputs).and_then(|at| generics.get(at)) {
            return fail(Code::Type, unused.name.span, format!("`{}` is not part of the type", unused.name.name));
        }
        match (named, associated_types(group).next()) {
            (Some(Named::Trait(of)), _) => owner.implied = self.read_associated(entry, (of, inputs), owner.clone())?,
            (_, Some(own)) => return fail(Code::Type, own.name.span, format!("no trait declares `{}`", own.name.name)),
            (_, None) => {}
        }
        Ok(Some(Head { owner, named }))
    }

    /// A type parameter that neither the `inputs` nor their associated types hold.
    fn first_undetermined(&self, owner: &Owner, inputs: &[Type]) -> Option<usize> {
        let mut open = Type::parameters(owner.type_params.len());
        let holds = |types: &[Type], param: &Type| types.iter().any(|ty| is_written_with(ty, &|part| part == param));
        open.retain(|param| !holds(inputs, param));
        for _ in 0..open.len() {
            for bound in &owner.bounds {
                let inputs = bound.of_trait().map_or(1, |of| self.environment.declared_trait(of).inputs);
                if !open.iter().any(|param| holds(&bound.types[..inputs], param)) {
                    open.retain(|param| !holds(&bound.types, param));
                }
            }
        }
        (0..owner.type_params.len()).find(|at| open.contains(&Type::Param(*at as u16)))
    }

    /// The bounds that an `impl` meets: its trait with all of its arguments, and then that trait's ancestors.
    fn read_associated(
        &mut self,
        entry: usize,
        (of, mut head): (Name, Vec<Type>),
        mut owner: Owner,
    ) -> Outcome<Vec<Bound>> {
        let group = self.group_at(entry).expect("it is an `impl`");
        let (environment, mentions) = (&self.environment, &mut self.entries[entry].made.interface.mentions);
        let (declared, module, title) = (environment.declared_trait(of), environment.own.id, group.title.span);
        let mut left = Vec::new();
        for own in associated_types(group) {
            let Some(at) = declared.associated_type(&own.name.name) else {
                return fail(Code::Type, own.name.span, format!("`{of}` has no type `{}`", own.name.name));
            };
            if !own.generics.is_empty() || !environment.refinement(module, &owner.type_params, &own.ty).is_empty() {
                return environment.lacks(module, own.name.span, "an associated type that is generic or a refinement");
            }
            left.push((at, own));
        }
        let missing =
            (declared.inputs..declared.inputs + declared.associated).filter(|at| left.iter().all(|it| it.0 != *at));
        let missing: Vec<Ustr> =
            missing.map(|at| declared.type_params[at].replacen("Self::", "type ", 1).into()).collect();
        if !missing.is_empty() {
            return advise(
                Code::Type,
                title,
                format!("this `impl` lacks {}", listed(&missing)),
                format!("`{of}` declares it"),
            );
        }
        head.resize(declared.type_params.len(), UNREAD);
        let is_read = |ty: &Type| !is_written_with(ty, &|part| *part == UNREAD);
        loop {
            let (before, mut failure) = (head.clone(), None);
            let mut known: Vec<Option<Type>> = head.iter().map(|ty| Some(ty.clone()).filter(is_read)).collect();
            let bounds = &[&[Bound::by_trait(of, &head[..])], &owner.bounds[..]].concat();
            let context = Context { environment, modules: [module; 2], bounds, within: None };
            if let Err(Unmet(parent, ..)) = context.determine(&declared.ancestors, &mut known) {
                failure = Some(lacks_ancestor(of, parent, title).into());
            }
            let hidden = head.iter_mut().zip(known).skip(declared.inputs + declared.associated);
            hidden.for_each(|(ty, known)| *ty = known.unwrap_or(UNREAD));
            owner.implied = declared.implied_by(&head).collect();
            for (at, own) in &left {
                let (type_params, owner) = (&owner.type_params, &owner);
                match (TypeReader { environment, module, type_params, owner, mentions, infer: None }).read(&own.ty) {
                    Ok(ty) if is_read(&ty) => head[*at] = ty,
                    Ok(_) => {}
                    Err(own) => failure = Some(own),
                }
            }
            if head.iter().all(is_read) {
                return Ok(declared.implied_by(&head).collect());
            }
            if head == before {
                let message = "an associated type of this `impl` is defined in terms of itself";
                return Err(failure.unwrap_or_else(|| Diagnostic::error(Code::Type, title, message).into()));
            }
        }
    }

    pub(super) fn is_default_for_all(&self, entry: &Entry) -> bool {
        let role = entry.member.filter(|member| member.is_inherited).and_then(|member| self.owners.get(&member.group));
        role.is_some_and(|owner| matches!(owner.role, Role::Declares(_)))
    }
}

pub(super) fn lacks_ancestor(of: Name, parent: Name, title: crate::diagnostic::Span) -> Diagnostic {
    Diagnostic::error(Code::Type, title, format!("`{of}` extends `{parent}`, which this type lacks"))
        .with_help(format!("write an `impl` of `{parent}` too"))
}
