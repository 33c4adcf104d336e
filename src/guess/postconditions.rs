//! Guesses at `ens` clauses that a function may meet: what each path of its body gives, and simple relations
//! between its outputs and its inputs.

use crate::formula::summary::summary;
use crate::formula::{Reader, fields, has_quantifier, implied, informative_outputs, node, not};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Local, Origin, Prim, Program, Type};

const MAX_PATHS: usize = 8;

const MAX_TERMS: usize = 10;
const MAX_CONSTANTS: usize = 6;

pub fn clauses(program: &Program, function: &Function) -> Vec<Expr> {
    [by_path, by_relation, by_spec_function].iter().flat_map(|source| source(program, function)).collect()
}

fn on_entry(function: &Function, local: Local) -> Expr {
    let is_lent = function.params[local.index()].passing.is_mutable();
    node(if is_lent { ExprKind::Old(local) } else { ExprKind::Local(local) }, function.local(local).ty.clone())
}

/// A value, its length or its fields, and theirs in turn.
fn aspects(program: &Program, value: Expr, found: &mut Vec<Expr>) {
    if found.len() >= MAX_TERMS {
        return;
    }
    match &value.ty {
        Type::Seq(_) | Type::Str | Type::Map(..) => found.push(value.length()),
        // The library's structs hide their fields.
        Type::Data(name, _) if name.module.starts_with("std/") => {}
        _ => fields(program, &value).into_iter().for_each(|field| aspects(program, field, found)),
    }
    found.push(value);
}

fn by_relation(program: &Program, function: &Function) -> Vec<Expr> {
    let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
    informative_outputs(function).into_iter().for_each(|local| aspects(program, function.read(local), &mut outputs));
    function.params.iter().for_each(|param| aspects(program, on_entry(function, param.local), &mut inputs));
    let written = function.nodes().filter_map(Expr::as_int).cloned();
    let constants = crate::formula::distinct([0.into(), 1.into()].into_iter().chain(written).map(Expr::exact));
    inputs.extend(constants.into_iter().take(MAX_CONSTANTS));
    let mut clauses = Vec::new();
    for (output, input) in outputs.iter().flat_map(|output| inputs.iter().map(move |input| (output, input))) {
        let related = |op| output.with(op, input);
        let with =
            |prim, operands: [&Expr; 2]| node(ExprKind::Prim(prim, operands.map(Expr::clone).into()), Type::Bool);
        if output.ty.is_integer() && input.ty.is_integer() {
            clauses.extend([BinaryOp::Eq, BinaryOp::Lt, BinaryOp::Le, BinaryOp::Gt, BinaryOp::Ge].map(related));
        } else if output.ty == input.ty {
            clauses.push(related(BinaryOp::Eq));
            clauses.extend(
                matches!(output.ty, Type::Seq(_) | Type::Array(..)).then(|| with(Prim::Permutation, [output, input])),
            );
        }
        if matches!(&input.ty, Type::Seq(element) | Type::Array(element, _) if **element == output.ty) {
            clauses.push(with(Prim::Contains, [input, output]));
        }
    }
    clauses
}

/// `result == f(parameters)`, for each spec function that the function already relies on and that fits.
fn by_spec_function(program: &Program, function: &Function) -> Vec<Expr> {
    let fits = |a: &Type, b: &Type| a == b || a.is_integer() && b.is_integer();
    let specs = program.dependencies(function).into_iter().map(|name| program.function(name));
    (specs.filter(|spec| spec.is_spec() && spec.origin == Origin::User && spec.type_params.is_empty()))
        .filter(|spec| spec.params.len() == function.params.len())
        .filter(|spec| {
            (spec.locals.iter().zip(&function.locals)).take(spec.params.len() + 1).all(|(a, b)| fits(&a.ty, &b.ty))
        })
        .map(|spec| spec.called_with(function.params.iter().map(|param| on_entry(function, param.local)).collect()))
        .map(|value| function.read(function.result).with(BinaryOp::Eq, &value))
        .collect()
}

/// `result == …` for the whole body, and `condition ==> result == …` for each of its paths.
fn by_path(program: &Program, function: &Function) -> Vec<Expr> {
    let Some(body) = function.code().filter(|_| !function.result_type().is_unit()) else { return Vec::new() };
    let extended = Reader::with_binders(function);
    let reader = Reader { keeps_casts: true, ..Reader::new(program, &extended) };
    let (mut paths, mut clauses) = (summary(reader, None).results, vec![(Vec::new(), reader.plain(body))]);
    paths.reverse();
    while let Some((guards, value)) = paths.pop() {
        match &value.kind {
            ExprKind::If(test, then, otherwise) if clauses.len() + paths.len() <= MAX_PATHS => {
                let branches = [(not(test), otherwise), (Expr::clone(test), then)];
                paths.extend(branches.map(|(test, value)| ([&guards[..], &[test]].concat(), Expr::clone(value))));
            }
            _ => clauses.push((guards, value)),
        }
    }
    let params: Vec<Local> = function.params.iter().map(|param| param.local).collect();
    let is_plain =
        |part: &Expr| reader.can_write(part, &params) && !has_quantifier(part) && part.callees().next().is_none();
    clauses.retain(|(guards, value)| guards.iter().chain([value]).all(is_plain));
    let claim = |(guards, value): &(Vec<Expr>, Expr)| {
        let mut claim = implied(guards, &function.read(function.result).with(BinaryOp::Eq, value));
        claim.rewrite(&mut |part| {
            if let Some(param) = part.as_local().filter(|local| params.contains(local)) {
                *part = on_entry(function, param);
            }
        });
        claim
    };
    clauses.iter().map(claim).collect()
}
