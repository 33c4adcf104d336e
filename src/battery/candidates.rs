//! Guesses at `ens` clauses that a function may meet: what each path of its body gives, and simple relations
//! between its outputs and its inputs.

use rustc_hash::FxHashMap;

use super::variants::{node, relation, telling_outputs};
use crate::ir::{Arg, BinaryOp, Call, Expr, ExprKind, Function, Local, Origin, Prim, Program, Type};

const MAX_PATHS: usize = 8;
const MAX_NODES: usize = 60;
const MAX_TERMS: usize = 10;
const MAX_CONSTANTS: usize = 6;

pub(super) fn clauses(program: &Program, function: &Function) -> Vec<Expr> {
    let mut clauses = by_path(program, function);
    clauses.extend(by_relation(program, function));
    clauses.extend(by_spec_function(program, function));
    clauses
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
        ty if has_plain_fields(program, ty) => {
            for (field, ty) in (0..).zip(program.variants(ty).concat()) {
                aspects(program, node(ExprKind::Field { of: Box::new(value.clone()), variant: 0, field }, ty), found);
            }
        }
        _ => {}
    }
    found.push(value);
}

/// Whether its fields can be named without a `match`. The library's structs hide theirs.
fn has_plain_fields(program: &Program, ty: &Type) -> bool {
    match ty {
        Type::Data(name, _) => program.data(*name).is_struct && !name.module.starts_with("std/"),
        _ => matches!(ty, Type::Tuple(_)),
    }
}

fn by_relation(program: &Program, function: &Function) -> Vec<Expr> {
    let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
    telling_outputs(function).into_iter().for_each(|local| aspects(program, function.read(local), &mut outputs));
    function.params.iter().for_each(|param| aspects(program, on_entry(function, param.local), &mut inputs));
    let written = function.expressions().flat_map(Expr::descendants);
    let mut constants = vec![0.into(), 1.into()];
    for constant in written.filter_map(|expr| if let ExprKind::Int(value) = &expr.kind { Some(value) } else { None }) {
        if constants.len() < MAX_CONSTANTS && !constants.contains(constant) {
            constants.push(constant.clone());
        }
    }
    inputs.extend(constants.into_iter().map(Expr::exact));
    let mut clauses = Vec::new();
    for (output, input) in outputs.iter().flat_map(|output| inputs.iter().map(move |input| (output, input))) {
        let related = |op| relation(op, output.clone(), input.clone());
        let with =
            |prim, operands: [&Expr; 2]| node(ExprKind::Prim(prim, operands.map(Expr::clone).into()), Type::Bool);
        if output.ty.is_integer() && input.ty.is_integer() {
            clauses.extend([BinaryOp::Eq, BinaryOp::Lt, BinaryOp::Le, BinaryOp::Gt, BinaryOp::Ge].map(related));
        } else if output.ty == input.ty {
            clauses.push(related(BinaryOp::Eq));
            clauses.extend(matches!(output.ty, Type::Seq(_)).then(|| with(Prim::Permutation, [output, input])));
        }
        if matches!(&input.ty, Type::Seq(element) if **element == output.ty) {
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
        .map(|spec| {
            let args = function.params.iter().map(|param| Arg::Value(on_entry(function, param.local))).collect();
            let call = Call { callee: spec.name, type_args: Vec::new(), evidence: Vec::new(), args };
            let value = node(ExprKind::Call(Box::new(call)), spec.result_type().clone());
            relation(BinaryOp::Eq, function.read(function.result), value)
        })
        .collect()
}

/// One way through the body: what was tested, and what each variable holds, over the inputs.
#[derive(Clone)]
struct Path {
    conditions: Vec<Expr>,
    values: FxHashMap<Local, Expr>,
}

struct Tracer<'a> {
    program: &'a Program,
    function: &'a Function,
    clauses: Vec<Expr>,
    forks: usize,
}

/// `result == …` for a body that is one expression, and `condition ==> result == …` for each path that ends
/// before it meets anything that a contract cannot say.
fn by_path(program: &Program, function: &Function) -> Vec<Expr> {
    let Some(body) = function.code().filter(|_| !function.result_type().is_unit()) else { return Vec::new() };
    let values = function.params.iter().map(|param| (param.local, on_entry(function, param.local))).collect();
    let mut tracer = Tracer { program, function, clauses: Vec::new(), forks: 0 };
    let start = Path { conditions: Vec::new(), values };
    tracer.end(body, &start);
    tracer.follow(vec![body], start);
    tracer.clauses
}

impl Tracer<'_> {
    /// `pending` is what is left to run, last first; the value of its bottom entry is the result.
    fn follow(&mut self, mut pending: Vec<&Expr>, mut path: Path) -> Option<()> {
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Block(statements) => pending.extend(statements.iter().rev()),
                ExprKind::Return(value) => pending = vec![value],
                ExprKind::Let(local, value) => self.bind(*local, value, &mut path)?,
                ExprKind::Assign(place, value) if place.steps.is_empty() => self.bind(place.root, value, &mut path)?,
                ExprKind::Assert { .. } | ExprKind::Ghost(_) | ExprKind::Reveal(_) => {}
                ExprKind::If(condition, then, otherwise) if self.forks < MAX_PATHS => {
                    self.forks += 1;
                    let condition = self.over_inputs(condition, &path)?;
                    for (condition, branch) in [(condition.clone(), then), (negated(condition), otherwise)] {
                        let mut path = path.clone();
                        path.conditions.push(condition);
                        self.follow([&pending[..], &[branch]].concat(), path);
                    }
                    return None;
                }
                _ => return if pending.is_empty() { self.end(expr, &path) } else { None },
            }
        }
        None
    }

    fn bind(&self, local: Local, value: &Expr, path: &mut Path) -> Option<()> {
        path.values.insert(local, self.over_inputs(value, path)?);
        Some(())
    }

    fn end(&mut self, value: &Expr, path: &Path) -> Option<()> {
        let (result, value) = (self.function.read(self.function.result), self.over_inputs(value, path)?);
        let claim = relation(BinaryOp::Eq, result, value);
        self.clauses.push(match path.conditions.iter().cloned().reduce(|a, b| relation(BinaryOp::And, a, b)) {
            Some(condition) => relation(BinaryOp::Implies, condition, claim),
            None => claim,
        });
        Some(())
    }

    /// The expression as a contract would say it, if one can, and briefly.
    fn over_inputs(&self, expr: &Expr, path: &Path) -> Option<Expr> {
        let is_sayable = |node: &Expr| match &node.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) | ExprKind::Not(_) | ExprKind::Negate(_) => true,
            ExprKind::Cast(..) | ExprKind::Construct(..) | ExprKind::Is(..) | ExprKind::If(..) => true,
            ExprKind::Local(local) => path.values.contains_key(local),
            // In a contract, a left shift keeps the bits that code drops.
            ExprKind::Binary(op, ..) => *op != BinaryOp::Shl,
            ExprKind::Prim(prim, _) => matches!(prim, Prim::Len | Prim::Index | Prim::Sequence | Prim::Contains),
            ExprKind::Field { of, .. } => has_plain_fields(self.program, &of.ty),
            ExprKind::Block(statements) => statements.len() == 1,
            _ => false,
        };
        let mut said = expr.descendants().all(is_sayable).then(|| expr.clone())?;
        said.rewrite(&mut |node| match &mut node.kind {
            ExprKind::Local(local) => *node = path.values[local].clone(),
            ExprKind::Block(statements) => *node = statements.remove(0),
            ExprKind::Binary(..) | ExprKind::Negate(_) | ExprKind::If(..) if node.ty.is_integer() => {
                node.ty = Type::Exact
            }
            _ => {}
        });
        (said.descendants().count() <= MAX_NODES).then_some(said)
    }
}

fn negated(condition: Expr) -> Expr {
    use BinaryOp::*;
    let opposite =
        |op| [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)].into_iter().find(|pair| pair.0 == op);
    match condition.kind {
        ExprKind::Not(operand) => *operand,
        ExprKind::Binary(op, left, right) if let Some((_, op)) = opposite(op) => relation(op, *left, *right),
        kind => node(ExprKind::Not(Box::new(node(kind, Type::Bool))), Type::Bool),
    }
}
