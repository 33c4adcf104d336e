//! Constants. One that is only a value is folded; one that needs a proof or a call is a function without parameters.

use verus_syn::{self as syn, FnMode};

use super::attributes::boundary;
use super::item::Content;
use super::{Read, Reader};
use crate::syntax::ast::{self, Attribute, Expr, ExprKind, Function, FunctionKind, ItemKind};

/// What a constant of a module and one of an `impl` have in common.
pub struct Written<'w> {
    pub attrs: &'w [syn::Attribute],
    pub mode: &'w FnMode,
    pub ident: &'w syn::Ident,
    pub ty: &'w syn::Type,
    pub ensures: Option<&'w syn::Ensures>,
    pub block: Option<&'w syn::Block>,
    pub expr: Option<&'w syn::Expr>,
}

macro_rules! written_constant {
    ($own:ident) => {
        super::constants::Written {
            attrs: &$own.attrs,
            mode: &$own.mode,
            ident: &$own.ident,
            ty: &$own.ty,
            ensures: $own.ensures.as_ref(),
            block: $own.block.as_deref(),
            expr: $own.expr.as_deref(),
        }
    };
}
pub(super) use written_constant;

/// A variant's name has a capital, and a function's has none.
fn computes(node: &Expr) -> bool {
    match &node.kind {
        ExprKind::Call { callee, .. } => callee.last().name.starts_with(char::is_lowercase),
        ExprKind::MethodCall { .. } | ExprKind::Macro { .. } | ExprKind::Quantifier { .. } => true,
        _ => false,
    }
}

impl Reader<'_> {
    pub(super) fn constant(&mut self, written: Written) -> Read<Content> {
        let mut attributes = self.attributes(written.attrs)?;
        if attributes.is_absent || attributes.is_external {
            return Ok((attributes, None));
        }
        let (name, ty) = (self.ident(written.ident), self.ty(written.ty)?);
        let value = match (written.expr, written.block) {
            _ if attributes.has_external_body => None,
            (Some(value), _) => Some(self.expr(value)?),
            (None, Some(block)) => {
                Some(self.block(block).map(|block| Expr { span: block.span, kind: ExprKind::Block(block) })?)
            }
            (None, None) => return self.unsupported(written.ident, "a constant without a value"),
        };
        let is_plain = |value: &Expr| match written.mode {
            FnMode::Default => true,
            _ => written.ensures.is_none() && written.block.is_none() && !value.descendants().any(computes),
        };
        let value = match value {
            Some(value) if is_plain(&value) => {
                return Ok((attributes, Some(ItemKind::Const(ast::Const { name, ty, value }))));
            }
            value => value,
        };
        attributes.kept.push(Attribute::constant(name));
        attributes.kept.extend(value.is_none().then(|| boundary("external_body", name.span)));
        let mut function = Function { result_name: Some(name), ..Function::of_constant(name, ty, value) };
        if let FnMode::Spec(_) | FnMode::SpecChecked(_) = written.mode {
            function.kind = FunctionKind::Spec;
        }
        self.own_constant = Some(name.name);
        let ensures = self.clauses(written.ensures.map(|it| &it.exprs));
        self.own_constant = None;
        function.contract.ensures = ensures?;
        Ok((attributes, Some(ItemKind::Function(function))))
    }
}
