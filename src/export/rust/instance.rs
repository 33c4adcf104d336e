//! A function at one list of types, with all that forge takes as read written out as clauses: the invariants of its
//! values, the length of a `&mut` slice, and the range of a `for` loop's counter.

use crate::ir::{
    Arg, BinaryOp, Body, Call, Clause, Domain, Ending, Expr, ExprKind, Function, LocalInfo, Measure, Passing, Prim,
    Program, Quantifier, Type,
};

pub fn instance(program: &Program, mut function: Function, arguments: &[Type]) -> Function {
    substitute(&mut function, arguments);
    if function.is_spec() {
        return function;
    }
    for param in function.params.clone() {
        let value = function.read(param.local);
        let valid = validity(program, &mut function, &value);
        function.requires.splice(0..0, valid.into_iter().map(clause));
        if param.passing == Passing::MutSlice {
            let old = Expr { kind: ExprKind::Old(param.local), ..value.clone() };
            function.ensures.insert(0, clause(value.length().with(BinaryOp::Eq, &old.length())));
        }
    }
    for output in Vec::from_iter(function.outputs()) {
        let value = function.read(output);
        let valid = validity(program, &mut function, &value);
        function.ensures.splice(0..0, valid.into_iter().map(clause));
    }
    if let Some(mut body) = function.code().cloned() {
        assert_invariants(program, &mut function, &mut body);
        body.rewrite(&mut |node| {
            let ExprKind::Loop(looped) = &mut node.kind else { return };
            for local in &looped.scope {
                let value = function.read(*local);
                if !function.local(*local).ghost {
                    looped.invariants.splice(0..0, validity(program, &mut function, &value).into_iter().map(clause));
                }
            }
            if let Ending::Counter(counter) = looped.ending {
                let [index, start, end] = [counter.index, counter.start, counter.end].map(|local| function.read(local));
                let below = index.with(BinaryOp::Le, &end).with(BinaryOp::Or, &index.with(BinaryOp::Eq, &start));
                looped.invariants.splice(0..0, [start.with(BinaryOp::Le, &index), below].map(clause));
            }
        });
        function.body = Body::Code(body);
    }
    function
}

/// After code builds a value, or changes a part of one.
fn assert_invariants(program: &Program, function: &mut Function, expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) => {}
        ExprKind::Loop(looped) => {
            [&mut looped.condition, &mut looped.body]
                .into_iter()
                .for_each(|part| assert_invariants(program, function, part));
        }
        _ => expr.each_child_mut(&mut |child| assert_invariants(program, function, child)),
    }
    let changed = expr.places().into_iter().filter(|place| !place.steps.is_empty());
    let mut values: Vec<Expr> = changed.map(|place| function.read(place.root)).collect();
    values
        .retain(|value| !function.ties.lapses.contains(&expr.site) && !program.invariants_within(&value.ty).is_empty());
    let is_built = matches!(expr.kind, ExprKind::Construct(..)) && !program.invariants(&expr.ty).is_empty();
    if is_built || !values.is_empty() {
        let local = function.add_local(LocalInfo { name: None, ty: expr.ty.clone(), ghost: false });
        values.extend(is_built.then(|| function.read(local)));
        let clauses = values.iter().flat_map(|value| validity(program, function, value)).map(clause).collect();
        let statements = [ExprKind::Let(local, expr.clone().into()), ExprKind::Assert { clauses, by: None }];
        let statements = statements.map(|kind| Expr::new(kind, Type::unit(), expr.site));
        expr.kind = ExprKind::Block(statements.into_iter().chain([function.read(local)]).collect());
    }
}

fn clause(expr: Expr) -> Clause {
    Clause { site: Function::NAME_SITE, number: 0, part: None, inferred: false, expr }
}

fn substitute(function: &mut Function, arguments: &[Type]) {
    function.locals.iter_mut().for_each(|local| local.ty = local.ty.substitute(arguments));
    let contract = function.requires.iter_mut().chain(&mut function.ensures).map(|clause| &mut clause.expr);
    let measure = function.measure.iter_mut().flat_map(|Measure { parts, .. }| parts);
    let body = if let Body::Code(body) = &mut function.body { Some(body) } else { None };
    for expr in contract.chain(measure).chain(body) {
        expr.rewrite(&mut |node| {
            node.ty = node.ty.substitute(arguments);
            if let ExprKind::Call(call) = &mut node.kind {
                call.type_args.iter_mut().for_each(|ty| *ty = ty.substitute(arguments));
            }
        });
    }
}

pub fn field(of: &Expr, variant: usize, field: usize, ty: &Type) -> Expr {
    Expr::new(
        ExprKind::Field { of: of.clone().into(), variant: variant as u32, field: field as u32 },
        ty.clone(),
        of.site,
    )
}

pub fn is(of: &Expr, variant: usize) -> Expr {
    Expr::new(ExprKind::Is(of.clone().into(), variant as u32), Type::Bool, of.site)
}

/// The invariants of a value and of its parts.
fn validity(program: &Program, function: &mut Function, value: &Expr) -> Vec<Expr> {
    // A type without a shape may be recursive, and the function is refused for it.
    if program.invariants_within(&value.ty).is_empty() || super::types::shape(program, &value.ty).is_err() {
        return Vec::new();
    }
    let mut facts = Vec::new();
    if let Some(element) = value.ty.element() {
        let variable = function.add_local(LocalInfo { name: Some("at".into()), ty: Type::Exact, ghost: true });
        let each = value.prim(Prim::Element, &[&function.read(variable)], element.clone());
        facts.extend(validity(program, function, &each).into_iter().map(|fact| {
            let domain = Domain::Range(Expr::exact(0).into(), value.length().into());
            let all = ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain, body: fact.into() };
            Expr::new(all, Type::Bool, value.site)
        }));
    }
    let variants = program.variants(&value.ty);
    for (variant, fields) in variants.iter().enumerate() {
        for (position, ty) in fields.iter().enumerate() {
            let inner = validity(program, function, &field(value, variant, position, ty));
            let guard =
                |fact| if variants.len() > 1 { is(value, variant).with(BinaryOp::Implies, &fact) } else { fact };
            facts.extend(inner.into_iter().map(guard));
        }
    }
    facts.extend(program.invariants(&value.ty).iter().map(|&callee| {
        let type_args = value.ty.arguments().into_iter().cloned().collect();
        let call = Call { callee, type_args, evidence: Vec::new(), args: vec![Arg::Value(value.clone())] };
        Expr::new(ExprKind::Call(call.into()), Type::Bool, value.site)
    }));
    facts
}
