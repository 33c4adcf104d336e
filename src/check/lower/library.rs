//! The methods and functions of the library's parts, which come after a program's own.

use super::Lowerer;
use super::in_place::changes_its_receiver;
use crate::check::failure::{Outcome, choices, did_you_mean};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::built_in::Receiver;
use crate::check::resolve::parts::{self, PARTS};
use crate::diagnostic::Span;
use crate::ir::{Arg, Expr, FunctionKind, IntType, Name, Type};
use crate::syntax::ast::{self, ExprKind as Written};

impl Lowerer<'_> {
    /// The function that a receiver has by that name: the program's own, or else the library's.
    pub(super) fn method_named(
        &self,
        (receiver, width): (Receiving, Option<IntType>),
        name: ast::Ident,
        is_built_in: bool,
    ) -> Outcome<Option<Name>> {
        if let Some(inherited) = self.inherited_method(receiver, name) {
            return Ok(Some(inherited));
        }
        let own = self.context().method_of(receiver, name, is_built_in)?;
        self.refuse_rival_methods(receiver, own, name, is_built_in)?;
        if own.is_some_and(|own| !own.module.starts_with("std/")) {
            return Ok(own);
        }
        let is_rust = self.environment.module(self.module).is_some_and(|module| module.is_rust);
        let default = Type::Int(if is_rust { IntType::new(true, 32) } else { IntType::I64 });
        let types = match receiver {
            Receiving::Known(ty @ (Type::Exact | Type::Natural)) => {
                let exact = (!self.in_code()).then_some(Type::Exact);
                exact.into_iter().chain(width.map(Type::Int)).chain([ty.clone(), Type::Exact, default]).collect()
            }
            Receiving::Known(ty @ Type::Int(_)) if !self.in_code() => vec![Type::Exact, ty.clone()],
            Receiving::Known(ty @ Type::Array(..)) => {
                let slice = ty.without_length();
                return own.map_or_else(
                    || self.method_named((Receiving::Known(&slice), width), name, is_built_in),
                    |own| Ok(Some(own)),
                );
            }
            Receiving::Known(ty) => vec![ty.clone()],
            Receiving::SomeInteger => vec![default, Type::U64, Type::U8, Type::CHAR],
            Receiving::Anything => Vec::new(),
        };
        Ok(types.iter().find_map(|ty| self.library_method(ty, name, is_built_in)).or(own))
    }

    /// Code prefers code, and all else a spec function. Only Rust's methods replace the language's, and outside code
    /// those that give a new collection where the language's would change one.
    pub(super) fn library_method(&self, ty: &Type, name: ast::Ident, is_built_in: bool) -> Option<Name> {
        let environment = self.environment;
        let is_rust = environment.module(self.module).is_some_and(|module| module.is_rust);
        let parts = environment.seen(self.module).filter(|seen| seen.sees_as_part(environment.module(self.module)));
        let found = parts.filter_map(|part| part.traits.inherent.get(&name.name)).flatten();
        let ranked = found.filter(|(target, _)| target.has_head_of(ty)).filter_map(|(target, function)| {
            let is_code =
                matches!(environment.get_signature(*function)?.kind, FunctionKind::Code | FunctionKind::Mathematical);
            // What a Verus spec names so is some function of `vstd`'s that forge lacks.
            if is_rust && !self.in_code() && environment.get_signature(*function)?.kind == FunctionKind::Code {
                return None;
            }
            let is_rusts = is_rust && parts::rank(&function.module).is_some_and(|rank| PARTS[rank].is_for_rust);
            let suits_mode = is_code == self.in_code();
            let replaces = suits_mode && (is_rusts || !is_code && changes_its_receiver(name));
            let is_near = target.arguments_for(ty).is_none();
            (!is_built_in || replaces).then_some(((!suits_mode, !is_rusts, is_near), *function))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, function)| function)
    }

    /// Whether `receiver.method(…);` changes a collection of the language's in place, whatever the library has.
    pub(super) fn is_built_in_change(&self, receiver: &ast::Expr, method: ast::Ident) -> bool {
        let is_built_in = |ty: Type| self.types.is_unknown(&ty) || Receiving::Known(&ty).has_built_in(&method.name);
        changes_its_receiver(method)
            && !self.in_verus_spec()
            && self.root_of(receiver).is_some()
            && !self.environment.has_own_member(self.name.module, method.name)
            && (!self.context().has_member(method) || self.type_of_place(receiver).is_some_and(is_built_in))
    }

    /// The nearest of a built-in type's methods, or else the language's own.
    pub(super) fn methods_hint(&self, kind: Receiver, wrong: &str) -> String {
        let owner = match kind {
            Receiver::Sequence => "Vec",
            Receiver::Text => "String",
            Receiver::Map => "Map",
            Receiver::Optional => "Option",
            Receiver::Outcome => "Result",
            Receiver::Integer => "i64",
            Receiver::Float | Receiver::Other => "f64",
        };
        let own: Vec<&str> = kind.methods().iter().map(|(known, _)| *known).collect();
        let library = parts::INDEX.named().filter(|piece| piece.owner == owner).map(|piece| piece.name);
        let inlined = super::payloads::payload_methods(kind).iter().map(|(known, _)| *known);
        let is_iterators =
            || super::chains::ADAPTERS.iter().chain(super::chains::CONSUMERS).any(|(known, _)| *known == wrong);
        match did_you_mean(wrong, own.iter().copied().chain(library).chain(inlined)) {
            _ if kind == Receiver::Sequence && self.in_code() && is_iterators() => {
                format!("write `.iter().{wrong}(…)`")
            }
            Some(hint) => hint,
            None => choices(wrong, &own),
        }
    }

    pub(super) fn type_of_place(&self, written: &ast::Expr) -> Option<Type> {
        let ty = self.written_type_of_place(written)?;
        Some(ty.ghost_content().filter(|_| !self.in_rust()).unwrap_or(&ty).clone())
    }

    /// Where the place is a ghost field, this is its `Ghost` type.
    pub(super) fn written_type_of_place(&self, written: &ast::Expr) -> Option<Type> {
        let field = |base: &ast::Expr, name| {
            let whole = self.type_of_place(base)?;
            let position = self.field_position(&whole, name)?;
            Some(self.environment.fields(&whole, 0).swap_remove(position as usize))
        };
        let ty = match &written.kind {
            Written::Path(_) => self.locals[self.root_of(written)?.index()].ty.clone(),
            Written::Unary { operand: base, .. } | Written::Slice { base, .. } => self.type_of_place(base)?,
            Written::Field { base, name } => field(base, name.name)?,
            Written::TupleField { base, index } => field(base, index.to_string().into())?,
            Written::Index { base, .. } => self.type_of_place(base)?.element()?.clone(),
            _ => return None,
        };
        Some(self.types.known(&ty))
    }

    /// A call that desugaring makes to an item of a part. A `// reached by:` line above the item has it loaded.
    pub(super) fn call_library(
        &mut self,
        (part, item): (&str, &str),
        type_args: Vec<Type>,
        args: Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let signature = self.signature(Name { module: format!("std/{part}").into(), item: item.into() }, span)?;
        self.complete_call(signature, type_args, args.into_iter().map(Arg::Value).collect(), span)
    }
}
