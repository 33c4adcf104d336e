//! Follows a path through modules, `use` items and enums, with Rust's rules.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::built_in::{integer_named, is_type};
use super::environment::Environment;
use super::names::{Definition, Meaning, Namespace};
use super::tree::{Exported, Place, is_library_root, private};
use crate::check::failure::{Failure, Outcome, advise, fail};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::Name;
use crate::syntax::ast::{self, Ident};
use crate::threads::with_stack;

const NAMESPACES: [Namespace; 3] = [Namespace::Values, Namespace::Types, Namespace::Effects];

#[derive(Clone, Debug, PartialEq)]
enum Target {
    Module(Place),
    /// The segments after `std` or its like. Nothing says that the library has them.
    Library(Vec<Ustr>),
    Item(Meaning),
}

type Found = Option<Exported<Target>>;

/// One question about a name. Each module is asked for a name once, so a circle of `use` items ends.
struct Walk<'a> {
    environment: &'a Environment,
    asked: FxHashMap<(Place, Ustr, Namespace), Found>,
}

impl Environment {
    fn walk(&self) -> Walk<'_> {
        Walk { environment: self, asked: FxHashMap::default() }
    }

    fn place_of(&self, module: Ustr, span: Span) -> Place {
        Place(module, self.tree(module).map_or(0, |tree| tree.around(span)))
    }

    /// What a path means where it stands in `module`; `None` if its first name is not defined, or if it is a module.
    pub fn resolve(&self, module: Ustr, path: &[Ident], namespace: Namespace) -> Outcome<Option<Meaning>> {
        let last = path[path.len() - 1];
        match self.walk().path(self.place_of(module, path[0].span), path, namespace, false)? {
            Some(Target::Item(meaning)) => Ok(Some(meaning)),
            Some(Target::Library(segments)) => match self.in_library(module, &segments, last.span, namespace)? {
                None if path.len() > 1 && namespace != Namespace::Types => {
                    Err(self.undefined_in_library(&segments, path[0].span.to(last.span)))
                }
                found => Ok(found),
            },
            Some(Target::Module(_)) | None => Ok(None),
        }
    }

    fn undefined_in_library(&self, segments: &[Ustr], span: Span) -> Box<Failure> {
        let name = Ustr::from(&segments.iter().map(Ustr::as_str).collect::<Vec<_>>().join("::"));
        Failure::Undefined(Diagnostic::error(Code::Name, span, format!("forge's library has no `{name}`")), name).into()
    }

    /// The library's names are flat. A module of the library tells apart two items of one name, such as `mem::swap`.
    fn in_library(&self, module: Ustr, path: &[Ustr], span: Span, namespace: Namespace) -> Outcome<Option<Meaning>> {
        let (modules, own) = split_library_path(path);
        let Some(&name) = own.first() else { return Ok(None) };
        let inner = modules.last().map(|inner| Ustr::from(&format!("{inner}::{name}")));
        for name in inner.into_iter().chain([name]) {
            let (ident, namespace) = (Ident { name, span }, if own.len() > 1 { Namespace::Types } else { namespace });
            let found = self.in_parts(module, ident, namespace)?.or(self.given(module, ident, namespace)?);
            match (found, own) {
                (Some(found), [_]) => return self.require(found.item(), span).map(|()| Some(found)),
                (Some(Meaning::Item(data, Definition::Data { .. })), [_, name]) => {
                    return Ok(Some(Meaning::Variant(data, self.variant(module, data, Ident { name: *name, span })?)));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// A path to one of the language's own types, or to a member of one, as it is written without `use` or `std::`.
    pub fn plain_path<'p>(&self, module: Ustr, path: &'p ast::Path, is_type: bool) -> Outcome<Cow<'p, ast::Path>> {
        let (place, namespace) = (self.place_of(module, path.span), Namespace::Types);
        let may_be_renamed = is_type || path.segments.len() > 1;
        let found = may_be_renamed.then(|| self.walk().path(place, &path.segments, namespace, false));
        let Some(Ok(Some(Target::Library(segments)))) = found else { return Ok(Cow::Borrowed(path)) };
        let (modules, own) = split_library_path(&segments);
        let span = path.last().span;
        if own.len() < 2 - usize::from(is_type)
            || self.in_library(module, &segments[..=modules.len()], span, namespace)?.is_some()
        {
            return Ok(Cow::Borrowed(path));
        }
        let segments: Vec<Ident> = own.iter().map(|name| Ident { name: *name, span }).collect();
        if self.resolve(module, &segments[..1], namespace)?.is_some() {
            let message = format!("the library's `{}` cannot be named beside another type of that name", own[0]);
            return advise(Code::Name, path.span, message, "rename the other");
        }
        Ok(Cow::Owned(ast::Path { segments, ..path.clone() }))
    }

    /// What the library calls the type or the trait that a path names, whatever `use … as` has made of that.
    pub fn library_name(&self, module: Ustr, path: &ast::Path) -> Ustr {
        match self.walk().path(self.place_of(module, path.span), &path.segments, Namespace::Types, false) {
            Ok(Some(Target::Library(segments))) => segments.last().copied().unwrap_or(path.last().name),
            _ => path.last().name,
        }
    }

    /// Refuses a path of a `use` that names nothing. One of the library is judged where it is used.
    pub fn check_use(&self, module: Ustr, ast::UseLeaf { path, name }: &ast::UseLeaf) -> Outcome<()> {
        let (place, mut first_failure) = (self.place_of(module, path[0].span), None);
        for namespace in if name.is_some() { &NAMESPACES[..] } else { &[Namespace::Types] } {
            let target = match self.walk().path(place, path, *namespace, true).map_err(|failure| *failure) {
                Ok(None) => continue,
                Ok(Some(target)) => target,
                Err(Failure::Absent(..)) => return Ok(()),
                Err(failure) => {
                    first_failure.get_or_insert(failure);
                    continue;
                }
            };
            let other = name.filter(|name| name.name != "_").map(|name| self.walk().member(place, name, *namespace));
            return match (target, other.transpose()?.flatten().map(|found| found.what)) {
                (Target::Item(Meaning::Item(used, kind)), Some(Target::Item(Meaning::Item(own, its))))
                    if used != own && kind == its =>
                {
                    let message = format!("`{used}` would have the name of `{own}`");
                    advise(Code::Name, path[path.len() - 1].span, message, "give it another name with `as`")
                }
                _ => Ok(()),
            };
        }
        Err(first_failure.map_or_else(|| self.undefined(module, path[0], "module or item", &[]), Box::new))
    }

    /// An enum's variants are known before its fields are.
    fn variant_named(&self, data: Name, variant: Ustr) -> Option<Meaning> {
        let prefix = data.item.rfind("::").map_or("", |at| &data.item[..at + 2]);
        let namesakes = self.scope(data.module)?.variants.get(&Ustr::from(&format!("{prefix}{variant}")))?;
        namesakes.iter().find(|(own, _)| *own == data).map(|(_, position)| Meaning::Variant(data, *position))
    }
}

/// The modules, and what follows them: a type and its member, or one name.
fn split_library_path(path: &[Ustr]) -> (&[Ustr], &[Ustr]) {
    let is_a_type = |name: &Ustr| name.starts_with(char::is_uppercase) || is_built_in_type(name);
    path.split_at(path.iter().position(is_a_type).unwrap_or(path.len().saturating_sub(1)))
}

fn is_built_in_type(name: &str) -> bool {
    is_type(name) || integer_named(name).is_some() || matches!(name, "char" | "f32")
}

impl Walk<'_> {
    fn path(&mut self, from: Place, path: &[Ident], namespace: Namespace, in_use: bool) -> Outcome<Option<Target>> {
        let environment = self.environment;
        let namespace_at = |at: usize| if at + 1 < path.len() { Namespace::Types } else { namespace };
        let may_be_a_module = path.len() > 1 || in_use && namespace == Namespace::Types;
        let Some(mut target) = self.first(from, path[0], namespace_at(0), may_be_a_module)? else { return Ok(None) };
        for at in 0..path.len() {
            if let Target::Item(meaning) = target {
                environment.require(meaning.item(), path[at].span)?;
            }
            let Some(&next) = path.get(at + 1) else { break };
            target = match target {
                Target::Module(place) if next.name == "super" => Target::Module(self.parent(place)),
                Target::Module(place) => match self.member(place, next, namespace_at(at + 1))? {
                    Some(found) => self.visible(from, (place, found), next)?,
                    None => return Err(self.no_member(place, next)),
                },
                Target::Library(segments) => Target::Library([segments, vec![next.name]].concat()),
                Target::Item(Meaning::Item(data, Definition::Data { .. })) => {
                    Target::Item(match environment.variant_named(data, next.name) {
                        Some(variant) => variant,
                        None => Meaning::Variant(data, environment.variant(from.0, data, next)?),
                    })
                }
                Target::Item(_) => {
                    return fail(Code::Name, next.span, format!("`{}` has no member `{}`", path[at].name, next.name));
                }
            };
        }
        Ok(Some(target))
    }

    fn parent(&self, Place(module, at): Place) -> Place {
        Place(module, self.environment.tree(module).map_or(0, |tree| tree.modules[at].parent))
    }

    fn visible(&self, from: Place, (home, found): (Place, Exported<Target>), ident: Ident) -> Outcome<Target> {
        let is_visible = found.is_public || self.environment.is_inside(from, home);
        if is_visible { Ok(found.what) } else { private(ident.name, ident.span) }
    }

    fn no_member(&self, Place(module, at): Place, ident: Ident) -> Box<Failure> {
        let prefix = self.environment.tree(module).map_or("", |tree| tree.modules[at].prefix.as_str());
        let owner = prefix.strip_suffix("::").map_or_else(|| format!("\"{module}\""), |name| format!("`{name}`"));
        let mut error = Diagnostic::error(Code::Name, ident.span, format!("{owner} has no `{}`", ident.name));
        let names = self.environment.names_of(module).filter_map(|name| name.strip_prefix(prefix));
        error.help = self.environment.nearest(&ident.name, names);
        Failure::Undefined(error, ident.name).into()
    }

    fn first(
        &mut self,
        from: Place,
        ident: Ident,
        namespace: Namespace,
        may_be_a_module: bool,
    ) -> Outcome<Option<Target>> {
        let (environment, name) = (self.environment, ident.name);
        let Some(scope) = environment.scope(from.0) else {
            return Ok(environment.given(from.0, ident, namespace)?.map(Target::Item));
        };
        if let Some(imported) = scope.aliases.get(&name).filter(|_| may_be_a_module) {
            return imported.map_or_else(|| unread(ident), |module| Ok(Some(Target::Module(Place(module, 0)))));
        }
        if let Some(own) = self.member(from, ident, namespace)? {
            return Ok(Some(own.what));
        }
        match name.as_str() {
            _ if !may_be_a_module => {}
            "crate" => return Ok(Some(Target::Module(Place(from.0, 0)))),
            "self" => return Ok(Some(Target::Module(from))),
            "super" => return Ok(Some(Target::Module(self.parent(from)))),
            name if is_library_root(name) => return Ok(Some(Target::Library(Vec::new()))),
            _ => {}
        }
        if let Some(meaning) = environment.beyond(from.0, ident, namespace)? {
            return environment
                .require_visible(from.0, meaning.item(), ident.span)
                .map(|()| Some(Target::Item(meaning)));
        }
        if environment.is_reserved(&name, None, namespace) || is_built_in_type(&name) {
            return Ok(None);
        }
        for home in scope.imported.iter().chain(&scope.roots).map(|module| Place(*module, 0)) {
            if let Some(found) = self.member(home, ident, namespace)? {
                return self.visible(from, (home, found), ident).map(Some);
            }
        }
        let is_open = scope.tree.opens_library && name.starts_with(char::is_lowercase);
        let is_library = may_be_a_module && (is_open || matches!(name.as_str(), "mem" | "cmp" | "math"));
        Ok(is_library.then(|| Target::Library(vec![name])))
    }

    /// What a module has by this name: its own, or else from a `use`, or else from a glob.
    fn member(&mut self, place: Place, ident: Ident, namespace: Namespace) -> Outcome<Found> {
        let environment = self.environment;
        let Some(inner) = environment.tree(place.0).map(|tree| &tree.modules[place.1]) else { return Ok(None) };
        if let Some(child) = inner.children.get(&ident.name).filter(|_| namespace == Namespace::Types) {
            let found = |place| Ok(Some(Exported { what: Target::Module(place), is_public: child.is_public }));
            return child.what.map_or_else(|| unread(ident), found);
        }
        let own = environment.among(&[place.0], Ident { name: inner.qualified(ident.name), ..ident }, namespace);
        // A variant goes by its bare name only where nothing else does.
        if !matches!(own, Ok(Some(Meaning::Item(..))))
            && (inner.named.contains_key(&ident.name) || !inner.globs.is_empty())
        {
            let key = (place, ident.name, namespace);
            if !self.asked.contains_key(&key) {
                self.asked.insert(key, None);
                let found = with_stack(|| self.used(place, ident, namespace))?;
                self.asked.insert(key, found);
            }
            if let Some(found) = &self.asked[&key] {
                return Ok(Some(found.clone()));
            }
        }
        Ok(own?
            .map(|own| Exported { what: Target::Item(own), is_public: environment.private_to(own.item()).is_none() }))
    }

    fn used(&mut self, place: Place, ident: Ident, namespace: Namespace) -> Outcome<Found> {
        let (environment, mut found) = (self.environment, Vec::new());
        let inner = &environment.tree(place.0).expect("a place lies in a tree").modules[place.1];
        let named = inner.named.get(&ident.name).map_or(&[][..], Vec::as_slice);
        for Exported { what: path, is_public } in named {
            match self.path(place, path, namespace, true).map_err(|failure| *failure) {
                Err(Failure::Absent(name, _)) => return Err(Failure::Absent(name, ident.span).into()),
                Ok(Some(Target::Item(Meaning::Variant(..)))) if namespace == Namespace::Types => {}
                Ok(Some(what)) => found.push(Exported { what, is_public: *is_public }),
                Ok(None) | Err(_) => {}
            }
        }
        if found.is_empty() {
            for glob in &inner.globs {
                found.extend(self.through_glob(place, glob, ident, namespace)?);
            }
        }
        let mut names_nothing = |used: &Exported<Vec<Ident>>| {
            NAMESPACES.iter().all(|namespace| !matches!(self.path(place, &used.what, *namespace, true), Ok(Some(_))))
        };
        if found.is_empty() && named.iter().any(&mut names_nothing) {
            let message = format!("`{}` cannot be used, because its `use` has an error", ident.name);
            return advise(Code::Name, ident.span, message, "mend that first");
        }
        let is_library = |found: &Exported<Target>| matches!(found.what, Target::Library(_));
        // A name of the library may be in another namespace.
        found.sort_by_key(|each| (is_library(each), !each.is_public));
        if found.iter().any(|other| other.what != found[0].what && !is_library(other)) {
            let message = format!("`use` brings in two items called `{}`", ident.name);
            return advise(Code::Name, ident.span, message, "write the whole path, or `use` one of them by name");
        }
        Ok(found.into_iter().next())
    }

    fn through_glob(
        &mut self,
        place: Place,
        glob: &Exported<Vec<Ident>>,
        ident: Ident,
        namespace: Namespace,
    ) -> Outcome<Found> {
        let environment = self.environment;
        let found = match self.path(place, &glob.what, Namespace::Types, true) {
            Ok(Some(Target::Module(home))) => self
                .member(home, ident, namespace)?
                .filter(|found| found.is_public || environment.is_inside(place, home)),
            Ok(Some(Target::Item(Meaning::Item(data, _))))
                if matches!(namespace, Namespace::Values | Namespace::Code) =>
            {
                environment
                    .variant_named(data, ident.name)
                    .map(|own| Exported { what: Target::Item(own), is_public: true })
            }
            _ => None,
        };
        Ok(found.map(|found| Exported { is_public: found.is_public && glob.is_public, ..found }))
    }
}

fn unread<T>(module: Ident) -> Outcome<T> {
    fail(Code::Import, module.span, format!("`{}` could not be imported", module.name))
}
