//! Which function a method's name means.

use super::Context;
use super::evidence::matching;
use crate::check::failure::{Outcome, advise};
use crate::check::resolve::built_in::{COMBINATORS, Receiver};
use crate::check::resolve::names::Namespace;
use crate::check::resolve::parts;
use crate::check::resolve::traits::{PRELUDE_TRAITS, Role, is_given};
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Name, Type};
use crate::syntax::ast::Ident;

/// How much is known of a receiver's type.
#[derive(Clone, Copy)]
pub enum Receiving<'t> {
    Known(&'t Type),
    SomeInteger,
    Anything,
}

impl Receiving<'_> {
    fn suits(self, target: &Type) -> bool {
        match self {
            Receiving::Known(Type::Exact | Type::Natural) | Receiving::SomeInteger => target.is_integer(),
            Receiving::Known(ty) => target.has_head_of(ty),
            Receiving::Anything => false,
        }
    }

    pub fn has_built_in(self, method: &str) -> bool {
        let kind = match self {
            Receiving::Known(Type::Data(mark, content)) if mark.is_mark() => {
                return Receiving::Known(&content[0]).has_built_in(method);
            }
            Receiving::Known(ty) => Receiver::of(ty),
            Receiving::SomeInteger => Receiver::Integer,
            Receiving::Anything => Receiver::Other,
        };
        method == "clone" || kind.methods().iter().any(|(known, _)| *known == method)
    }
}

/// The one of `found`, each a method and its trait.
fn only_method(found: &[(Name, Name)], name: Ident) -> Outcome<Option<Name>> {
    match found {
        [] => Ok(None),
        [(only, _)] => Ok(Some(*only)),
        [(first, one), (second, other), ..] => {
            let message = format!("both `{one}` and `{other}` have a method `{}`", name.name);
            advise(Code::Name, name.span, message, format!("write `{first}(…)` or `{second}(…)`"))
        }
    }
}

impl Context<'_, '_> {
    pub fn has_member(&self, name: Ident) -> bool {
        self.environment.has_member(self.modules[1], name.name)
    }

    /// The method that a bare name means, where nothing else does; in a trait's text, its own come first.
    pub fn bare_method(&self, (role, in_code): (Role, bool), name: Ident, is_undefined: bool) -> Outcome<Option<Name>> {
        let (environment, module) = (self.environment, self.modules[0]);
        let is_own = |of| role.of_trait().is_some_and(|own| environment.lineage(own).contains(&of));
        let is_bound = |of| self.bounds.iter().any(|bound| bound.of_trait() == Some(of));
        let is_built_in = COMBINATORS.iter().any(|(known, _)| name.name == *known) && !in_code;
        let is_seen = |of: Name| match is_built_in || parts::rank(&of.module).is_some() {
            true => of.module == module,
            false => environment.sees_trait(module, of),
        };
        let tiers: [&dyn Fn(Name) -> bool; 4] =
            [&is_own, &is_bound, &|of| is_seen(of) && of.module != PRELUDE_TRAITS, &is_seen];
        let open = match name.name.as_str() {
            // `len(x)` is `x.len()`, which goes by the type of `x`.
            "len" => 0,
            _ if is_undefined => tiers.len(),
            _ => usize::from(role.text_of().is_some()),
        };
        let mut among = tiers[..open].iter().map(|test| -> Vec<_> {
            environment.methods_named(module, name.name).filter(|(_, of)| test(*of)).collect()
        });
        only_method(&among.find(|found| !found.is_empty()).unwrap_or_default(), name)
    }

    /// The function that a receiver has by that name. Where the language has one, only this module or the type's own
    /// can replace it.
    pub fn method_of(&self, receiver: Receiving, name: Ident, is_built_in: bool) -> Outcome<Option<Name>> {
        let (environment, [text, item]) = (self.environment, self.modules);
        let home = if let Receiving::Known(Type::Data(data, _)) = receiver { data.module } else { text };
        let counts = |declared: Name| !is_built_in || declared.module == text || declared.module == home;
        let has = |of: Name| match receiver {
            Receiving::Known(ty) if self.is_bounded(ty, of) => true,
            Receiving::Known(Type::Param(_)) => self.has_blanket(of),
            _ => environment.impls_of(item, of).any(|each| {
                (counts(of) || counts(each.name))
                    && (receiver.suits(&each.target) || matches!(each.target, Type::Param(_)))
            }),
        };
        for module in self.modules {
            let inherent = environment.seen(module).filter(|seen| seen.part.is_none()).filter_map(|seen| {
                let all = seen.traits.inherent.get(&name.name)?.iter().filter(|(_, function)| counts(*function));
                let exact = match receiver {
                    Receiving::Known(ty) => matching(ty, all.clone().map(|(target, function)| (*function, target))),
                    Receiving::SomeInteger | Receiving::Anything => Vec::new(),
                };
                let near =
                    || all.clone().find(|(target, _)| receiver.suits(target)).map(|(_, function)| (true, *function));
                exact.first().map(|function| (false, *function)).or_else(near)
            });
            let mut inherent: Vec<(bool, Name)> = inherent.collect();
            inherent.sort_by_key(|(is_near, _)| *is_near);
            match inherent[..] {
                [(false, first), (false, second), ..] if first.module != module => {
                    let message = format!("both \"{}\" and \"{}\" define `{first}`", first.module, second.module);
                    return advise(Code::Name, name.span, message, "rename one of them");
                }
                [(_, first), ..] => return Ok(Some(first)),
                [] => {}
            }
            let mut found: Vec<_> = environment.methods_named(module, name.name).filter(|(_, of)| has(*of)).collect();
            if found.iter().any(|(_, of)| !is_given(of.module)) {
                found.retain(|(_, of)| !is_given(of.module));
            }
            if found.len() > 1 {
                self.keep_nearest(&mut found, receiver, name);
            }
            if !found.is_empty() {
                return only_method(&found, name);
            }
        }
        Ok(None)
    }

    fn is_bounded(&self, ty: &Type, of: Name) -> bool {
        self.bounds.iter().any(|bound| bound.of_trait() == Some(of) && bound.subject() == ty)
    }

    /// Of several traits with a method, those that a bound names come first, then those that can be named here,
    /// and the prelude's before the library's.
    fn keep_nearest(&self, found: &mut Vec<(Name, Name)>, receiver: Receiving, name: Ident) {
        let is_bound = |of: Name| matches!(receiver, Receiving::Known(ty) if self.is_bounded(ty, of));
        let is_in_scope = |of: Name| {
            let own = Ident { name: of.item.rsplit("::").next().unwrap_or_default().into(), ..name };
            let meaning = self.environment.resolve(self.modules[0], &[own], Namespace::Types);
            self.environment.is_rust(self.modules[0]) && meaning.is_ok_and(|it| it.is_some_and(|it| it.item() == of))
        };
        for test in [&is_bound as &dyn Fn(Name) -> bool, &is_in_scope, &|of| of.module == PRELUDE_TRAITS] {
            if found.iter().any(|(_, of)| test(*of)) {
                found.retain(|(_, of)| test(*of));
            }
        }
    }

    /// The method behind an operator, for a type that has it from `Ord` or `Numeric`.
    pub fn operator_method(&self, op: BinaryOp, ty: &Type) -> Option<Name> {
        let item = match op {
            _ if !matches!(ty, Type::Param(_) | Type::Data(..) | Type::Seq(_)) => return None,
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => "Ord::leq",
            BinaryOp::Add => "Numeric::add",
            BinaryOp::Sub => "Numeric::sub",
            BinaryOp::Mul => "Numeric::mul",
            _ => return None,
        };
        let method = Name { module: PRELUDE_TRAITS.into(), item: item.into() };
        let of = self.environment.declarer(method)?;
        let has = match ty {
            Type::Param(_) => self.is_bounded(ty, of),
            _ => !self.candidates(of, std::slice::from_ref(ty)).is_empty(),
        };
        has.then_some(method)
    }
}
