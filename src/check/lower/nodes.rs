//! Makes the IR's nodes and locals, and the temporaries that let desugaring use an operand twice.

use dashu_int::IBig;
use ustr::Ustr;

use super::{Access, Lowerer, Usage};
use crate::diagnostic::Span;
use crate::ir::Name;
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Local, LocalInfo, Prim, Site, Type};

/// Up to this size, a contract's operand is written out twice rather than named.
const MAX_REPEATED_NODES: usize = 24;

pub const NONE: u32 = 0;
pub const SOME: u32 = 1;

pub fn option_of(ty: Type) -> Type {
    Type::Data(Name::prelude("Option"), [ty].into())
}

pub fn as_written(expr: Expr) -> Expr {
    Expr { written: true, ..expr }
}

pub fn changes_a_variable(expr: &Expr) -> bool {
    expr.descendants().any(|node| !node.places().is_empty())
}

impl Lowerer<'_> {
    pub(super) fn site(&mut self, span: Span) -> Site {
        self.spans.push(span);
        self.widths.push(None);
        Site(self.spans.len() as u32 - 1)
    }

    pub(super) fn span(&self, expr: &Expr) -> Span {
        self.spans[expr.site.0 as usize]
    }

    pub(super) fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr::new(kind, ty, self.site(span))
    }

    pub(super) fn written(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        as_written(self.node(kind, ty, span))
    }

    pub(super) fn width(&self, expr: &Expr) -> Option<IntType> {
        self.widths[expr.site.0 as usize].or(if let Type::Int(int) = expr.ty { Some(int) } else { None })
    }

    /// The width that holds those of all the `operands` that have one.
    pub(super) fn widest<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> Option<IntType> {
        operands.into_iter().filter_map(|operand| self.width(operand)).reduce(|a, b| match (a, b) {
            _ if a.includes(b) => a,
            _ if b.includes(a) => b,
            _ => IntType::new(true, a.bits.max(b.bits).max(64) | 1),
        })
    }

    pub(super) fn of_width(&mut self, expr: Expr, width: Option<IntType>) -> Expr {
        self.widths[expr.site.0 as usize] = width;
        expr
    }

    /// The type that a computed value of `ty` has here: outside code, an integer has no range.
    pub(super) fn computed(&self, ty: &Type) -> Type {
        let ty = self.types.known(ty);
        if !self.in_code() && !self.in_rust() && ty.is_integer() { Type::Exact } else { ty }
    }

    pub(super) fn unit(&mut self, span: Span) -> Expr {
        self.node(ExprKind::Block(Vec::new()), Type::unit(), span)
    }

    pub(super) fn truth(&mut self, value: bool, span: Span) -> Expr {
        self.node(ExprKind::Bool(value), Type::Bool, span)
    }

    pub(super) fn number(&mut self, value: impl Into<IBig>, ty: &Type, span: Span) -> Expr {
        self.node(ExprKind::Int(value.into()), self.computed(ty), span)
    }

    pub(super) fn prim(&mut self, prim: Prim, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let ty = if prim.gives_a_held_part() || !matches!(self.types.known(&ty), Type::Array(..)) {
            ty
        } else {
            self.types.known(&ty).without_length()
        };
        self.node(ExprKind::Prim(prim, operands), ty, span)
    }

    pub(super) fn length(&mut self, of: Expr, span: Span) -> Expr {
        self.prim(Prim::Len, vec![of], self.size_type(), span)
    }

    /// Of a length or an index.
    pub(super) fn size_type(&self) -> Type {
        if self.in_rust() { Type::Int(IntType::USIZE) } else { Type::U64 }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
        self.node(ExprKind::Binary(op, left.into(), right.into()), ty, span)
    }

    /// A comparison or a connective.
    pub(super) fn test(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        self.binary(op, left, right, Type::Bool, span)
    }

    pub(super) fn choice(&mut self, condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
        let (ty, width) = (self.computed(&then.ty), self.widest([&then, &otherwise]));
        let choice = self.node(ExprKind::If(condition.into(), then.into(), otherwise.into()), ty, span);
        self.of_width(choice, width)
    }

    pub(super) fn field(&mut self, of: Expr, variant: u32, field: u32, span: Span) -> Expr {
        let ty = self.environment.fields(&self.types.known(&of.ty), variant).swap_remove(field as usize);
        self.node(ExprKind::Field { of: of.into(), variant, field }, ty, span)
    }

    /// `value`, after `statements`.
    pub(super) fn after(&mut self, mut statements: Vec<Expr>, value: Expr, span: Span) -> Expr {
        if statements.is_empty() {
            return value;
        }
        let (ty, width) = (value.ty.clone(), self.width(&value));
        statements.push(value);
        let block = self.node(ExprKind::Block(statements), ty, span);
        self.of_width(block, width)
    }

    pub(super) fn declare(&mut self, name: Option<Ustr>, info: (Type, Option<IntType>), access: Access) -> Local {
        let local = Local(self.locals.len() as u32);
        self.locals.push(LocalInfo { name, ty: info.0, ghost: !self.in_code() });
        self.usages.push(Usage { access, width: info.1 });
        self.scope.extend(name.filter(|name| *name != "_").map(|name| (name, local)));
        local
    }

    /// A new local that holds `value`, and its `Let`.
    pub(super) fn bind(&mut self, name: Option<Ustr>, value: Expr, access: Access, span: Span) -> (Local, Expr) {
        let local = self.declare(name, (self.computed(&value.ty), self.width(&value)), access);
        (local, self.node(ExprKind::Let(local, value.into()), Type::unit(), span))
    }

    pub(super) fn read(&mut self, local: Local, span: Span) -> Expr {
        let read = self.node(ExprKind::Local(local), self.types.known(&self.locals[local.index()].ty), span);
        self.of_width(read, self.usages[local.index()].width)
    }

    pub(super) fn lookup(&self, name: Ustr) -> Option<Local> {
        self.scope.iter().rev().find(|(bound, _)| *bound == name).map(|(_, local)| *local)
    }

    /// The locals that a name reaches here.
    pub(super) fn visible(&self) -> Vec<Local> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut visible: Vec<Local> =
            self.scope.iter().rev().filter(|(name, _)| seen.insert(*name)).map(|(_, local)| *local).collect();
        visible.reverse();
        visible
    }

    /// Evaluates `value` now, among `lets`, and gives what reads it.
    pub(super) fn hold(&mut self, value: Expr, lets: &mut Vec<Expr>) -> Expr {
        let span = self.span(&value);
        let (local, bound) = self.bind(None, value, Access::Fixed, span);
        lets.push(bound);
        self.read(local, span)
    }

    /// Makes each operand one that `again` can repeat, by evaluating those that need it among `lets`, in order.
    pub(super) fn share<'e>(&mut self, operands: impl IntoIterator<Item = &'e mut Expr>, lets: &mut Vec<Expr>) {
        let operands: Vec<&mut Expr> = operands.into_iter().collect();
        let is_steady = !operands.iter().any(|operand| changes_a_variable(operand));
        for operand in operands {
            if !(is_steady && self.is_repeatable(operand)) {
                let value = std::mem::replace(operand, Expr::exact(0));
                *operand = self.hold(value, lets);
            }
        }
    }

    fn is_repeatable(&self, expr: &Expr) -> bool {
        let is_plain = |node: &Expr| match &node.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) | ExprKind::Local(_) | ExprKind::Old(_) => true,
            ExprKind::Field { .. } | ExprKind::Cast(..) | ExprKind::Prim(Prim::Len | Prim::Float(_), _) => true,
            ExprKind::Binary(..) | ExprKind::Negate(_) | ExprKind::Prim(..) | ExprKind::Call(_) => !self.in_code(),
            ExprKind::Conform(_) => self.in_verus_spec(),
            _ => false,
        };
        expr.descendants().nth(MAX_REPEATED_NODES).is_none() && expr.descendants().all(is_plain)
    }

    /// A shared operand once more. Its first evaluation has checked its bounds.
    pub(super) fn again(&mut self, shared: &Expr) -> Expr {
        let mut copy = self.copied(shared, None);
        copy.rewrite(&mut |node| match &mut node.kind {
            ExprKind::Prim(prim @ Prim::Index, _) => *prim = Prim::Element,
            ExprKind::Prim(prim @ Prim::Slice, _) => *prim = Prim::Window,
            _ => {}
        });
        self.of_width(copy, self.width(shared))
    }

    /// A tree that binds nothing, with new sites: at `span`, or else at the text of its own.
    pub(super) fn copied(&mut self, tree: &Expr, span: Option<Span>) -> Expr {
        let mut copy = tree.clone();
        copy.rewrite(&mut |node| {
            (node.site, node.written) = (self.site(span.unwrap_or_else(|| self.span(node))), false);
        });
        copy
    }
}
