//! Iterator chains. Each becomes one counted loop, with its closures written in place and no invariant: the ladder
//! guesses those (`guess::chains`) and proves them like any others.
//!
//! `sources` says which element stands at each index, `stages` what happens to the elements one after another, and
//! `consumers` and `loops` what is done with those that are left.

mod consumers;
mod loops;
mod progress;
mod sources;
mod stages;
mod stored;

use super::Lowerer;
use crate::check::failure::{Outcome, choices};
use crate::diagnostic::Span;
use crate::ir::{Name, Type};
use crate::syntax::ast::{self, ExprKind as Written};

/// Each is listed with how many arguments it takes.
type Methods = &'static [(&'static str, usize)];

/// The methods that start a chain over a collection of the language's.
#[rustfmt::skip]
const WALKS: Methods = &[
    ("iter", 0), ("into_iter", 0), ("bytes", 0), ("keys", 0), ("values", 0), ("into_keys", 0), ("into_values", 0),
    ("windows", 1), ("chunks", 1), ("chunks_exact", 1),
];

/// The library's methods that give a `Vec` where Rust's give an iterator.
#[rustfmt::skip]
const LISTS: Methods = &[
    ("chars", 0), ("char_indices", 0), ("lines", 0), ("split", 1), ("split_whitespace", 0), ("union", 1),
    ("intersection", 1), ("difference", 1),
];

#[rustfmt::skip]
pub const ADAPTERS: Methods = &[
    ("copied", 0), ("cloned", 0), ("rev", 0), ("enumerate", 0), ("zip", 1), ("chain", 1), ("skip", 1), ("take", 1),
    ("step_by", 1), ("map", 1), ("filter", 1), ("filter_map", 1), ("take_while", 1), ("skip_while", 1),
    ("peekable", 0),
];

#[rustfmt::skip]
pub const CONSUMERS: Methods = &[
    ("all", 1), ("any", 1), ("find", 1), ("find_map", 1), ("position", 1), ("rposition", 1), ("next", 0), ("nth", 1),
    ("last", 0), ("count", 0), ("sum", 0), ("product", 0), ("fold", 2), ("for_each", 1), ("min", 0), ("max", 0),
    ("min_by_key", 1), ("max_by_key", 1), ("min_by", 1), ("max_by", 1), ("collect", 0),
];

fn takes(methods: Methods, name: &str) -> Option<usize> {
    methods.iter().find(|(known, _)| *known == name).map(|(_, count)| *count)
}

/// Whether it is a map or a set.
pub fn is_keyed(ty: &Type) -> bool {
    matches!(ty, Type::Map(..)) || ty.is_set()
}

/// `argument`, collected if it is an iterator.
fn collecting(argument: &ast::Expr) -> ast::Expr {
    let (method, receiver) = (ast::Ident { name: "collect".into(), span: argument.span }, argument.clone().into());
    ast::Expr { kind: Written::MethodCall { receiver, method, args: Vec::new() }, span: argument.span }
}

/// One call of a chain.
#[derive(Clone, Copy)]
pub struct Link<'w> {
    pub receiver: &'w ast::Expr,
    pub method: ast::Ident,
    pub args: &'w [ast::Expr],
    pub span: Span,
}

impl<'w> Link<'w> {
    pub fn of(written: &'w ast::Expr) -> Option<Link<'w>> {
        let Written::MethodCall { receiver, method, args, .. } = &written.kind else { return None };
        Some(Link { receiver, method: *method, args, span: written.span })
    }

    fn name(self) -> &'static str {
        self.method.name.as_str()
    }

    fn is_among(self, methods: Methods) -> bool {
        takes(methods, self.name()) == Some(self.args.len())
    }
}

impl Lowerer<'_> {
    /// Whether `written` is an iterator, by its form.
    pub(super) fn is_chain(&self, written: &ast::Expr) -> bool {
        match Link::of(written) {
            // Outside code, these give a sequence and a set.
            Some(link) if matches!(link.name(), "keys" | "values") && !self.in_code() => false,
            Some(link) if link.is_among(WALKS) || link.is_among(LISTS) && self.in_code() => true,
            Some(link) => link.is_among(ADAPTERS) && crate::threads::with_stack(|| self.continues_chain(link)),
            None => matches!(written.kind, Written::Range(_)) || self.is_stored(written),
        }
    }

    /// Whether a call is one of an iterator's methods. What a function gives keeps the methods of its own type.
    pub(super) fn continues_chain(&self, link: Link) -> bool {
        if self.is_stored(link.receiver) {
            return !stored::OF_STORED.contains(&link.name()) && link.name() != "clone";
        }
        let is_own = |method: ast::Ident| self.environment.has_own_member(self.name.module, method.name);
        let Some(source) = Link::of(link.receiver).filter(|source| source.is_among(LISTS) || is_own(source.method))
        else {
            return self.is_chain(link.receiver);
        };
        let is_elements =
            link.name() == "last" && (is_own(source.method) || source.name() == "split" && !self.in_rust());
        let is_texts =
            link.name() == "find" && !link.args.iter().all(|arg| matches!(arg.kind, Written::Closure { .. }));
        let is_known = link.is_among(ADAPTERS) || link.is_among(CONSUMERS);
        let is_hidden = is_own(source.method) && is_own(link.method);
        is_known && !(is_elements || is_texts || is_hidden) && self.is_chain(link.receiver)
    }

    /// The arguments of a library's function, which takes a collection where Rust's takes any iterator.
    pub(super) fn listed_arguments(&self, function: Name, args: &[ast::Expr]) -> Vec<ast::Expr> {
        let takes_any = function.item.ends_with("::extend") && crate::check::parts::rank(&function.module).is_some();
        args.iter().map(|arg| if takes_any && self.is_chain(arg) { collecting(arg) } else { arg.clone() }).collect()
    }

    /// The error for a call that ends no chain.
    fn unfinished<T>(&self, link: Link) -> Outcome<T> {
        let name = link.name();
        if let Some(count) = takes(ADAPTERS, name).or(takes(CONSUMERS, name)) {
            super::calls::require_arguments(name, link.args, count, link.span)?;
            return self.stored_iterator(link.span);
        }
        let known: Vec<&str> = ADAPTERS.iter().chain(CONSUMERS).map(|(known, _)| *known).collect();
        self.lacks(link.method.span, format!("`{name}` on an iterator"), &choices(name, &known))
    }

    pub(super) fn stored_iterator<T>(&self, span: Span) -> Outcome<T> {
        self.lacks(span, "this iterator as a value", "loop over it with `for`, or end it, as with `.collect()`")
    }
}
