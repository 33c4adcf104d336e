//! Builds contract expressions, for the facts that forge proposes by itself. They share their operands' sites,
//! so they must never be a goal's only name: a clause around them has a site of its own.

use dashu_int::IBig;

use super::{Arg, BinaryOp, Call, Expr, ExprKind, Function, Local, Prim, Type};

impl Function {
    pub fn read(&self, local: Local) -> Expr {
        Expr::new(ExprKind::Local(local), self.local(local).ty.clone(), Function::NAME_SITE)
    }

    /// A call to this function from one with the same type parameters.
    pub fn called_with(&self, args: Vec<Expr>) -> Expr {
        let (type_args, evidence) = (Type::parameters(self.type_params.len()), super::Evidence::identity(&self.bounds));
        let call = Call { callee: self.name, type_args, evidence, args: args.into_iter().map(Arg::Value).collect() };
        Expr::new(ExprKind::Call(call.into()), self.result_type().clone(), Function::NAME_SITE)
    }
}

impl Expr {
    pub fn exact(value: impl Into<IBig>) -> Expr {
        Expr::new(ExprKind::Int(value.into()), Type::Exact, Function::NAME_SITE)
    }

    pub fn as_int(&self) -> Option<&IBig> {
        if let ExprKind::Int(value) = &self.kind { Some(value) } else { None }
    }

    pub fn as_local(&self) -> Option<Local> {
        if let ExprKind::Local(local) = self.kind { Some(local) } else { None }
    }

    /// With exact arithmetic, leaving out what changes nothing.
    pub fn with(&self, op: BinaryOp, right: &Expr) -> Expr {
        use BinaryOp::*;
        let is = |expr: &Expr, value: IBig| expr.as_int() == Some(&value);
        let ty = match op {
            Add | Sub if is(right, IBig::ZERO) => return self.clone(),
            Add if is(self, IBig::ZERO) => return right.clone(),
            Mul if is(right, IBig::ONE) => return self.clone(),
            Mul if is(right, IBig::ZERO) => return right.clone(),
            Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor | Shl | Shr => Type::Exact,
            Eq | Ne | Lt | Le | Gt | Ge | And | Or | Implies => Type::Bool,
        };
        Expr::new(ExprKind::Binary(op, self.clone().into(), right.clone().into()), ty, self.site)
    }

    pub fn plus(&self, constant: i32) -> Expr {
        self.with(if constant < 0 { BinaryOp::Sub } else { BinaryOp::Add }, &Expr::exact(constant.abs()))
    }

    pub fn choose(&self, then: &Expr, otherwise: &Expr) -> Expr {
        let kind = ExprKind::If(self.clone().into(), then.clone().into(), otherwise.clone().into());
        Expr::new(kind, then.ty.clone(), self.site)
    }

    /// A primitive with this expression as its first operand.
    pub fn prim(&self, prim: Prim, others: &[&Expr], ty: Type) -> Expr {
        let operands = [self].into_iter().chain(others.iter().copied()).cloned().collect();
        Expr::new(ExprKind::Prim(prim, operands), ty, self.site)
    }

    pub fn length(&self) -> Expr {
        self.prim(Prim::Len, &[], Type::U64)
    }

    pub fn slice(&self, lo: &Expr, hi: &Expr) -> Expr {
        self.prim(Prim::Slice, &[lo, hi], self.ty.without_length())
    }

    /// The integer that stands for this value in a measure.
    pub fn extent(&self) -> Option<Expr> {
        match self.ty {
            Type::Int(_) | Type::Exact | Type::Natural => Some(self.clone()),
            Type::Seq(_) | Type::Array(..) | Type::Str | Type::Map(..) => Some(self.length()),
            Type::Data(..) => Some(self.prim(Prim::Size, &[], Type::Exact)),
            Type::Bool | Type::Float | Type::Tuple(_) | Type::Param(_) => None,
        }
    }

    pub fn mentions(&self, local: Local) -> bool {
        self.descendants().any(|node| node.as_local() == Some(local))
    }
}

impl Call {
    /// The `count` of `[value; count]`, if that is a number.
    pub fn literal_length(&self) -> Option<usize> {
        let count = self.values().nth(1)?.as_int().filter(|_| self.callee == super::Name::prelude("repeated"))?;
        usize::try_from(count).ok()
    }

    /// The arguments that are not lent.
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.args.iter().filter_map(|arg| if let Arg::Value(value) = arg { Some(value) } else { None })
    }
}

impl super::Step {
    /// The variant and the field, unless it is into a sequence.
    pub fn field(&self) -> Option<(u32, u32)> {
        match self {
            super::Step::Field(field) => Some((0, *field)),
            super::Step::Payload(variant, field) => Some((*variant, *field)),
            super::Step::Index(..) | super::Step::Range(..) | super::Step::Key(..) => None,
        }
    }
}

impl super::Loop {
    /// The loops of iterator chains are numbered from here, so that they do not count among those that are written.
    pub const FIRST_OF_CHAINS: u16 = 1 << 15;

    pub fn is_of_a_chain(&self) -> bool {
        self.number >= Self::FIRST_OF_CHAINS
    }
    /// The index of a `for`.
    pub fn counter(&self) -> Option<Local> {
        if let super::Ending::Counter(counter) = self.ending { Some(counter.index) } else { None }
    }

    /// Every node of the condition and the body.
    pub fn nodes(&self) -> impl Iterator<Item = &Expr> {
        self.condition.descendants().chain(self.body.descendants())
    }
}

impl Function {
    /// Every node of the contract, the measure and the body.
    pub fn nodes(&self) -> impl Iterator<Item = &Expr> {
        self.expressions().flat_map(Expr::descendants)
    }

    /// Every node of the body, parents first.
    pub fn code_nodes(&self) -> impl Iterator<Item = &Expr> {
        self.code().into_iter().flat_map(Expr::descendants)
    }

    /// Whether its row lets it do something that can be seen from outside.
    pub fn acts(&self) -> bool {
        self.effects.iter().any(|effect| !matches!(effect.kind, super::EffectKind::Alloc | super::EffectKind::Diverge))
    }

    /// Whether the body assigns, mutates or lends any part of `local`.
    pub fn changes(&self, local: Local) -> bool {
        self.code_nodes().flat_map(Expr::places).any(|place| place.root == local)
    }

    /// Changes each node of the body, children first.
    pub fn rewrite_code(&mut self, mut change: impl FnMut(&mut Expr)) {
        if let super::Body::Code(body) = &mut self.body {
            body.rewrite(&mut change);
        }
    }

    pub fn rewrite_at(&mut self, site: super::Site, mut change: impl FnMut(&mut Expr)) {
        self.rewrite_code(|node| {
            if node.site == site {
                change(node);
            }
        });
    }

    pub fn rewrite_loops(&mut self, mut change: impl FnMut(super::Site, &mut super::Loop)) {
        self.rewrite_code(|node| {
            if let ExprKind::Loop(looped) = &mut node.kind {
                change(node.site, looped);
            }
        });
    }
}
