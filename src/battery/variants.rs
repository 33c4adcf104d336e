//! Variants of a function whose proof answers a question about its contract.

use rustc_hash::FxHashMap;

use crate::formula::{informative_outputs, node, truth};
use crate::ir::{BinaryOp, Body, Clause, Expr, ExprKind, Function, Local, LocalInfo, Passing, Place, Site, Type};

pub(super) fn mentions(expr: &Expr, locals: &[Local]) -> bool {
    locals.iter().any(|local| expr.mentions(*local))
}

pub(super) fn gives_something(function: &Function) -> bool {
    !informative_outputs(function).is_empty()
}

/// Whether each output has a clause that equates it with something of the inputs alone.
pub(super) fn defines_outputs(function: &Function) -> bool {
    let outputs = informative_outputs(function);
    outputs.iter().all(|output| {
        let defines = |side: &Expr, other: &Expr| {
            matches!(side.kind, ExprKind::Local(local) if local == *output) && !mentions(other, &outputs)
        };
        function.ensures.iter().any(|clause| {
            matches!(&clause.expr.kind, ExprKind::Binary(BinaryOp::Eq, a, b) if defines(a, b) || defines(b, a))
        })
    })
}

/// Proved if the `ens` holds whatever the function gives back.
pub(super) fn gives_anything(function: &Function) -> Function {
    let mut variant = Variant::of(function);
    let outputs = variant.arbitrary_outputs();
    for (output, chosen) in function.outputs().zip(&outputs).skip(1) {
        let value = Box::new(variant.function.read(*chosen));
        variant.add(ExprKind::Assign(Place { root: output, steps: Vec::new() }, value));
    }
    let result = variant.function.read(outputs[0]);
    variant.finish(result, function.ensures.clone())
}

/// Proved if any two lists of outputs that the `ens` allows are equal.
pub(super) fn admits_one_result(function: &Function) -> Function {
    let mut variant = Variant::of(function);
    let (first, second) = (variant.allowed_outputs(), variant.allowed_outputs());
    for (first, second) in first.into_iter().zip(second) {
        let (first, second) = (variant.function.read(first), variant.function.read(second));
        variant.assert(first.with(BinaryOp::Eq, &second));
    }
    variant.finish_with_anything()
}

/// Proved if the `ens` allows no outputs at all.
pub(super) fn admits_no_result(function: &Function) -> Function {
    let mut variant = Variant::of(function);
    variant.allowed_outputs();
    variant.assert(truth(false));
    variant.finish_with_anything()
}

/// Proved if no valid input meets the first `count` clauses of the `req`.
pub(super) fn admits_no_input(function: &Function, count: usize) -> Function {
    let mut variant = Variant::of(function);
    variant.function.requires.truncate(count);
    variant.assert(truth(false));
    variant.finish_with_anything()
}

/// The same body, with `promise` for its only `ens`, or as one more where recursion needs the others.
pub(super) fn promising(function: &Function, promise: Expr, keeps_others: bool) -> Function {
    let mut variant = function.clone();
    if !keeps_others {
        variant.ensures.clear();
    }
    let clause = clause(&mut variant, promise);
    variant.ensures.push(clause);
    variant
}

fn clause(function: &mut Function, mut expr: Expr) -> Clause {
    expr.rewrite(&mut |node| node.site = function.add_site(node.site));
    let number = function.ensures.last().map_or(1, |last| last.number + 1);
    Clause { site: function.add_site(expr.site), number, part: None, inferred: false, expr }
}

/// A function that is getting a new body.
struct Variant {
    function: Function,
    statements: Vec<Expr>,
}

impl Variant {
    fn of(function: &Function) -> Variant {
        Variant { function: Function { measure: None, ..function.clone() }, statements: Vec::new() }
    }

    fn add(&mut self, statement: ExprKind) {
        self.statements.push(node(statement, Type::unit()));
    }

    fn assert(&mut self, claim: Expr) {
        let clause = Clause { number: self.statements.len() as u16, ..clause(&mut self.function, claim) };
        self.add(ExprKind::Assert { clauses: vec![clause], by: None });
    }

    /// Binds a new local to any valid value for each output.
    fn arbitrary_outputs(&mut self) -> Vec<Local> {
        let outputs: Vec<Local> = self.function.outputs().collect();
        let mut chosen = Vec::new();
        for output in outputs {
            let ty = self.function.local(output).ty.clone();
            let local = self.function.add_local(LocalInfo { name: None, ty: ty.clone(), ghost: false });
            self.add(ExprKind::Let(local, Box::new(node(ExprKind::Arbitrary, ty))));
            if self.function.params.get(output.index()).is_some_and(|param| param.passing == Passing::MutSlice) {
                let [new, old] = [local, output].map(|local| self.function.read(local).length());
                self.add(ExprKind::Assume(Box::new(new.with(BinaryOp::Eq, &old))));
            }
            chosen.push(local);
        }
        chosen
    }

    /// Arbitrary outputs, of which the `ens` is assumed.
    fn allowed_outputs(&mut self) -> Vec<Local> {
        let chosen = self.arbitrary_outputs();
        for clause in self.function.ensures.clone() {
            let renamed = self.function.outputs().zip(chosen.iter().copied()).collect();
            let fact = self.renaming(clause.expr, renamed);
            self.add(ExprKind::Assume(Box::new(fact)));
        }
        chosen
    }

    /// A copy of a clause with other locals for those in `renamed`, and new ones for those that it binds.
    fn renaming(&mut self, mut expr: Expr, mut renamed: FxHashMap<Local, Local>) -> Expr {
        expr.rewrite(&mut |node| {
            if let ExprKind::Let(local, _)
            | ExprKind::Quantify { variable: local, .. }
            | ExprKind::Count { element: local, .. } = &mut node.kind
            {
                let fresh = self.function.add_local(self.function.local(*local).clone());
                renamed.insert(std::mem::replace(local, fresh), fresh);
            }
        });
        expr.rewrite(&mut |node| {
            if let ExprKind::Local(local) = &mut node.kind {
                *local = renamed.get(local).copied().unwrap_or(*local);
            }
        });
        expr
    }

    fn finish_with_anything(self) -> Function {
        let result = node(ExprKind::Arbitrary, self.function.result_type().clone());
        self.finish(result, Vec::new())
    }

    fn finish(mut self, result: Expr, ensures: Vec<Clause>) -> Function {
        let ty = result.ty.clone();
        self.statements.push(result);
        let mut body = node(ExprKind::Block(self.statements), ty);
        let mut fresh = |like: Site| self.function.add_site(like);
        body.rewrite(&mut |node| node.site = fresh(node.site));
        Function { body: Body::Code(body), ensures, ..self.function }
    }
}
