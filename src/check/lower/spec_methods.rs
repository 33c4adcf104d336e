//! What a sequence, a map or a multiset has outside code, where each method gives a new value.

use super::Lowerer;
use super::calls::require_arguments;
use super::nodes::as_written;
use crate::check::failure::Outcome;
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, Expr, ExprKind, Marks, Name, Prim, Type};
use crate::syntax::ast;

/// Each with how many arguments it takes. The library has the others.
#[rustfmt::skip]
const OF_SEQUENCES: &[(&str, usize)] = &[
    ("push", 1), ("update", 2), ("insert", 2), ("remove", 1), ("swap", 2), ("add", 1), ("index", 1), ("first", 0),
    ("subrange", 2), ("take", 1), ("skip", 1), ("drop_first", 0), ("drop_last", 0), ("to_multiset", 0),
];
const OF_MAPS: &[(&str, usize)] = &[("insert", 2), ("remove", 1), ("index", 1), ("keys", 0)];
const OF_MULTISETS: &[(&str, usize)] = &[("count", 1), ("to_seq", 0)];

/// How many arguments the method takes, if a value of `ty` has it.
fn arity(ty: &Type, name: &str) -> Option<usize> {
    let methods = match ty {
        Type::Seq(_) | Type::Array(..) | Type::Str => OF_SEQUENCES,
        Type::Map(..) => OF_MAPS,
        _ if ty.multiset_element().is_some() => OF_MULTISETS,
        _ => return ty.as_spec_fn().filter(|_| name == "call").map(|(params, _)| params.arguments().len()),
    };
    methods.iter().find(|(known, _)| *known == name).map(|(_, takes)| *takes)
}

/// The part of the library, and its function, that an operator stands for on a set or a multiset.
pub fn operator(op: BinaryOp, ty: &Type) -> Option<(&'static str, &'static str)> {
    Some(match (op, ty.is_set(), ty.multiset_element().is_some()) {
        (BinaryOp::Add, true, _) => ("set", "Set::union"),
        (BinaryOp::Mul, true, _) => ("set", "Set::intersect"),
        (BinaryOp::Sub, true, _) => ("set", "Set::difference"),
        (BinaryOp::Le, true, _) => ("set", "Set::subset_of"),
        (BinaryOp::Add, _, true) => ("multiset", "Multiset::add"),
        (BinaryOp::Sub, _, true) => ("multiset", "Multiset::sub"),
        (BinaryOp::Le, _, true) => ("multiset", "Multiset::subset_of"),
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// Whether the method is one of these, rather than the library's `function` for code.
    pub(super) fn prefers_spec_method(&self, ty: &Type, method: ast::Ident, function: Name) -> bool {
        !self.in_code() && function.module.starts_with("std/") && arity(ty, &method.name).is_some()
    }

    /// None if the receiver has no such method here.
    pub(super) fn spec_method(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let name = method.name.as_str();
        let is_named = name == "call" || [OF_SEQUENCES, OF_MAPS, OF_MULTISETS].concat().iter().any(|it| it.0 == name);
        if !is_named || self.in_code() && super::in_place::changes_its_receiver(method) {
            return Ok(None);
        }
        let whole = self.expr(receiver, None)?;
        let of = self.unmark(whole.clone(), &mut Marks::default());
        let of = self.as_slice(of);
        let ty = self.needed_type(&of)?;
        let Some(takes) = arity(&ty, name) else {
            self.receiver = Some((receiver.span, whole));
            return Ok(None);
        };
        require_arguments(name, args, takes, span)?;
        let value = match &ty {
            _ if self.in_code() => {
                self.in_contract(span, &format!("`{name}`"), |this| this.method(receiver, method, args, span))?
            }
            _ if name == "call" => self.applied_to(of, args, span)?,
            Type::Map(key, value) => self.of_map(of, [&**key, &**value], name, args, span)?,
            _ if let Some(element) = ty.multiset_element() => match args {
                [sought] => {
                    let operands = vec![of, self.expect(sought, element)?];
                    self.prim(Prim::Multiplicity, operands, Type::Natural, span)
                }
                _ => self.prim(Prim::Keys, vec![of], Type::Seq(element.clone().into()), span),
            },
            _ => self.of_sequence(of, name, args, span)?,
        };
        Ok(Some(value))
    }

    fn of_sequence(&mut self, mut of: Expr, name: &str, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let (whole, mut lets) = (self.types.known(&of.ty), Vec::new());
        let element = self.element_type(&whole, span)?;
        let (prim, others, ty) = match name {
            "push" => (Prim::Push, vec![self.expect(&args[0], &element)?], whole),
            "update" | "insert" => {
                let others = vec![self.position(&args[0])?, self.expect(&args[1], &element)?];
                (if name == "update" { Prim::Update } else { Prim::Insert }, others, whole)
            }
            "remove" => (Prim::Remove, vec![self.position(&args[0])?], whole),
            "swap" => (Prim::Swap, vec![self.position(&args[0])?, self.position(&args[1])?], whole),
            "add" => return self.expect(&args[0], &whole).map(|back| self.joined_sequences(of, back, span)),
            "index" => (Prim::Index, vec![self.position(&args[0])?], element),
            "first" => (Prim::Index, vec![self.number(0, &Type::Exact, span)], element),
            "subrange" => (Prim::Slice, vec![self.position(&args[0])?, self.position(&args[1])?], whole),
            "take" => (Prim::Slice, vec![self.number(0, &Type::Exact, span), self.position(&args[0])?], whole),
            "skip" | "drop_first" => {
                let from = match args {
                    [count] => self.position(count)?,
                    _ => self.number(1, &Type::Exact, span),
                };
                self.share([&mut of], &mut lets);
                let again = self.again(&of);
                (Prim::Slice, vec![from, self.length(again, span)], whole)
            }
            "drop_last" => (Prim::DropLast, Vec::new(), whole),
            _ => {
                self.uses.mentions.push((Name::multiset(), span));
                (Prim::ToMultiset, Vec::new(), Type::Data(Name::multiset(), [element].into()))
            }
        };
        let value = as_written(self.prim(prim, [of].into_iter().chain(others).collect(), ty, span));
        Ok(self.after(lets, value, span))
    }

    /// `front + back`. `xs + [x]` is the very term that `push` leaves in code.
    pub(super) fn joined_sequences(&mut self, front: Expr, back: Expr, span: Span) -> Expr {
        let ty = self.types.known(&front.ty);
        as_written(match back.kind {
            ExprKind::Prim(Prim::Sequence, only) if only.len() == 1 => {
                self.prim(Prim::Push, [front].into_iter().chain(only).collect(), ty, span)
            }
            _ => self.prim(Prim::Concat, vec![front, back], ty, span),
        })
    }

    pub(super) fn of_map(
        &mut self,
        of: Expr,
        [key, value]: [&Type; 2],
        name: &str,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Expr> {
        let (prim, ty) = match name {
            "insert" => (Prim::InsertKey, of.ty.clone()),
            "remove" => (Prim::RemoveKey, of.ty.clone()),
            "index" => (Prim::Entry, value.clone()),
            _ => (Prim::Keys, Type::Seq(key.clone().into())),
        };
        let mut operands = vec![of];
        for (arg, ty) in args.iter().zip([key, value]) {
            operands.push(self.expect(arg, ty)?);
        }
        Ok(as_written(self.prim(prim, operands, ty, span)))
    }
}
