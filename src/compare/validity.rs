//! What one version's types ask of a value beyond what the joined program's do, as a formula.

use indexmap::IndexMap;

use super::versions::{Side, Versions};
use crate::ir::{
    Arg, BinaryOp, Body, Call, Domain, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Measure, Name, Origin,
    Param, Passing, Prim, Quantifier, Type,
};

pub struct Validity<'a> {
    versions: &'a Versions<'a>,
    /// A spec function for each data type that was asked about; None while it is being written.
    functions: IndexMap<Name, Option<Function>>,
}

pub fn node(kind: ExprKind, ty: Type) -> Expr {
    Expr::new(kind, ty, Function::NAME_SITE)
}

fn all(parts: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    parts.into_iter().reduce(|all, next| all.with(BinaryOp::And, &next))
}

/// A function with the generics of `like`, these parameters, and nothing else yet.
pub fn blank(like: &Function, name: Name, kind: FunctionKind, mut locals: Vec<LocalInfo>, result: Type) -> Function {
    let count = locals.len() as u32;
    locals.push(LocalInfo { name: None, ty: result, ghost: false });
    Function {
        name,
        kind,
        origin: Origin::Generated,
        spelling: like.spelling,
        type_params: like.type_params.clone(),
        bounds: Vec::new(),
        params: (0..count).map(|index| Param { local: Local(index), passing: Passing::Value }).collect(),
        result: Local(count),
        locals,
        requires: Vec::new(),
        ensures: Vec::new(),
        measure: None,
        effects: Vec::new(),
        used_effects: Vec::new(),
        summary: Default::default(),
        body: Body::Broken,
        ties: Default::default(),
        spans: vec![like.span(Function::NAME_SITE)],
    }
}

impl<'a> Validity<'a> {
    pub fn new(versions: &'a Versions<'a>) -> Validity<'a> {
        Validity { versions, functions: IndexMap::new() }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values().flatten()
    }

    /// That `value`, which stands in `owner`, is a valid `ty`. None if every value of its own type is.
    pub fn of(&mut self, side: Side, owner: &mut Function, value: &Expr, ty: &Type) -> Option<Expr> {
        match ty {
            Type::Int(int) if value.ty != *ty && int.is_char() => {
                Some(node(ExprKind::Cast(value.clone().into(), *int), ty.clone()).with(BinaryOp::Eq, value))
            }
            Type::Int(int) if value.ty != *ty => all([
                Expr::exact(int.min()).with(BinaryOp::Le, value),
                value.with(BinaryOp::Le, &Expr::exact(int.max())),
            ]),
            _ if !self.versions.differs_in_validity(ty) => None,
            Type::Seq(element) | Type::Array(element, _) => {
                let index = owner.add_local(LocalInfo { name: None, ty: Type::Exact, ghost: true });
                let part = value.prim(Prim::Element, &[&owner.read(index)], Type::clone(element));
                let domain = Domain::Range(Expr::exact(0).into(), value.length().into());
                Some(forall(index, domain, self.of(side, owner, &part, element)?))
            }
            Type::Map(key_type, value_type) => {
                let variable = owner.add_local(LocalInfo { name: None, ty: Type::clone(key_type), ghost: true });
                let key = owner.read(variable);
                let part = value.prim(Prim::Lookup, &[&key], Type::clone(value_type));
                let parts = [self.of(side, owner, &key, key_type), self.of(side, owner, &part, value_type)];
                let present = value.prim(Prim::HasKey, &[&key], Type::Bool);
                Some(forall(
                    variable,
                    Domain::Type,
                    present.with(BinaryOp::Implies, &all(parts.into_iter().flatten())?),
                ))
            }
            Type::Data(name, _) => {
                let module = format!("\0valid {side:?} {} {ty:?}", owner.type_params.len()).into();
                let callee = Name { module, item: name.item };
                if !self.functions.contains_key(&callee) {
                    self.functions.insert(callee, None);
                    let function = self.define(side, owner, callee, ty);
                    self.functions.insert(callee, Some(function));
                }
                Some(call(callee, Type::parameters(owner.type_params.len()), std::slice::from_ref(value), Type::Bool))
            }
            _ => all(self.of_fields(side, owner, value)),
        }
    }

    fn of_fields(&mut self, side: Side, owner: &mut Function, value: &Expr) -> Vec<Expr> {
        let (variants, mut claims) = (self.versions.now.variants(&value.ty), Vec::new());
        for (variant, types) in (0..).zip(&variants) {
            let valid = (0..).zip(types).filter_map(|(field, ty)| {
                let part = node(ExprKind::Field { of: value.clone().into(), variant, field }, ty.clone());
                self.of(side, owner, &part, ty)
            });
            let is_variant = node(ExprKind::Is(value.clone().into(), variant), Type::Bool);
            let guarded = |valid| if variants.len() > 1 { is_variant.with(BinaryOp::Implies, &valid) } else { valid };
            claims.extend(all(valid).map(guarded));
        }
        claims
    }

    fn define(&mut self, side: Side, like: &Function, name: Name, ty: &Type) -> Function {
        let param = LocalInfo { name: None, ty: ty.clone(), ghost: true };
        let mut function = blank(like, name, FunctionKind::Spec { opaque: false }, vec![param], Type::Bool);
        let (value, versions) = (function.read(Local(0)), self.versions);
        let mut claims = self.of_fields(side, &mut function, &value);
        let own = versions.program(side).invariants(ty).iter().filter(|it| !versions.is_shared_invariant(**it));
        let arguments = || ty.arguments().into_iter().cloned().collect();
        let holds = |invariant: &Name| {
            call(versions.name_in(side, *invariant), arguments(), std::slice::from_ref(&value), Type::Bool)
        };
        claims.extend(own.map(holds));
        let mut body = all(claims).unwrap_or(node(ExprKind::Bool(true), Type::Bool));
        let mut size = value.prim(Prim::Size, &[], Type::Exact);
        for tree in [&mut size, &mut body] {
            tree.rewrite(&mut |node| node.site = function.add_site(Function::NAME_SITE));
        }
        let measure = Some(Measure { site: function.add_site(Function::NAME_SITE), parts: vec![size] });
        Function { measure, body: Body::Code(body), ..function }
    }
}

fn forall(variable: Local, domain: Domain, body: Expr) -> Expr {
    node(ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain, body: body.into() }, Type::Bool)
}

pub fn call(callee: Name, type_args: Vec<Type>, arguments: &[Expr], result: Type) -> Expr {
    let call =
        Call { callee, type_args, evidence: Vec::new(), args: arguments.iter().cloned().map(Arg::Value).collect() };
    node(ExprKind::Call(call.into()), result)
}
