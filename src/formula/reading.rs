//! Reads code or a contract as a plain formula: exact arithmetic, no `let`, no casts, and the same few names for
//! every quantifier's variable.

use rustc_hash::FxHashMap;
use ustr::ustr;

use super::simplify::simplify;
use super::{element, quantified, rewritten, same, sole_value, unknown};
use crate::ir::{
    Arg, BinaryOp, Call, Domain, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Origin, Prim, Program,
    Quantifier, Type,
};

const BINDER_NAMES: [&str; 12] = ["k", "m", "p", "q", "j", "t", "u", "w", "k1", "k2", "k3", "k4"];
const BINDERS: usize = 4;

/// What is known of variables, and of parts of them that were stored into.
#[derive(Clone, Default)]
pub struct Bindings {
    pub locals: FxHashMap<Local, Expr>,
    pub cells: Vec<(Expr, Expr)>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub program: &'a Program,
    /// Made by `with_binders`.
    pub function: &'a Function,
    /// Most casts change nothing, and only hide a value from the guesser.
    pub keeps_casts: bool,
}

/// Whose expression is being read.
#[derive(Clone, Copy)]
struct Within<'a> {
    /// For another function than the reader's, its type arguments.
    foreign: Option<&'a Call>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a Program, function: &'a Function) -> Self {
        Reader { program, function, keeps_casts: false }
    }
    /// The function with variables for quantifiers as its last locals.
    pub fn with_binders(function: &Function) -> Function {
        let mut extended = function.clone();
        let bound = function.nodes().filter_map(|node| match node.kind {
            ExprKind::Quantify { variable, domain: Domain::Range(..), .. } => Some(variable.index()),
            _ => None,
        });
        let bound: Vec<usize> = bound.collect();
        let is_free = |name: &String| {
            let mut locals = function.locals.iter().enumerate();
            !locals
                .any(|(index, local)| local.name.is_some_and(|taken| taken == name.as_str()) && !bound.contains(&index))
        };
        let names = BINDER_NAMES.map(String::from).into_iter().chain((5..).map(|number| format!("k{number}")));
        for name in names.filter(is_free).take(BINDERS) {
            extended.add_local(LocalInfo { name: Some(ustr(&name)), ty: Type::Exact, ghost: true });
        }
        let element = ["x", "y", "element"].map(String::from).into_iter().find(is_free).map(|name| ustr(&name));
        for node in function.nodes() {
            if let ExprKind::Count { element: counted, .. } = node.kind {
                extended.locals[counted.index()].name = element;
            }
        }
        extended
    }

    /// The variable of a quantifier that is inside `depth` others.
    pub fn binder(&self, depth: usize) -> Expr {
        self.function.read(Local((self.function.locals.len() - BINDERS + depth.min(BINDERS - 1)) as u32))
    }

    pub fn plain(&self, expr: &Expr) -> Expr {
        self.value(expr, &Bindings::default())
    }

    pub fn value(&self, expr: &Expr, bindings: &Bindings) -> Expr {
        self.read(expr, &mut bindings.clone(), Within { foreign: None, depth: 0 })
    }

    /// An expression of the function that `call` calls, on the call's arguments, which are formulas already.
    pub fn instance(&self, expr: &Expr, call: &Call, depth: usize) -> Expr {
        let params = self.program.function(call.callee).params.iter();
        let values = params.zip(&call.args).filter_map(|(param, arg)| match arg {
            Arg::Value(value) => Some((param.local, value.clone())),
            Arg::Place(_) => None,
        });
        let mut bindings = Bindings { locals: values.collect(), cells: Vec::new() };
        self.read(expr, &mut bindings, Within { foreign: Some(call), depth })
    }

    /// With `contains` and the spec functions that do not recurse spelt out, where no quantifier is around them.
    pub fn unfolded(&self, formula: &Expr) -> Expr {
        rewritten(formula, &mut |part| match &part.kind {
            ExprKind::Quantify { domain: Domain::Range(..), .. } => Some(part.clone()),
            ExprKind::Prim(Prim::Contains, operands) => {
                let (sequence, k) = (&operands[0], self.binder(0));
                let found = element(sequence, &k).with(BinaryOp::Eq, &operands[1]);
                Some(quantified(Quantifier::Exists, &k, &Expr::exact(0), &sequence.length(), &found))
            }
            ExprKind::Call(call) if self.program.cycle(call.callee).is_empty() => {
                let callee = self.program.function(call.callee);
                let body = callee.code().filter(|_| callee.kind == FunctionKind::Spec { opaque: false })?;
                Some(self.unfolded(&self.instance(body, call, 0)))
            }
            _ => None,
        })
    }

    /// Whether it can be written where just these variables are in scope.
    pub fn can_write(&self, formula: &Expr, scope: &[Local]) -> bool {
        let is_hidden = |bound: Local, body: &Expr| {
            let name = self.function.local(bound).name;
            name.is_none()
                || scope
                    .iter()
                    .any(|local| *local != bound && self.function.local(*local).name == name && body.mentions(*local))
        };
        let under =
            |bound: Local, body: &Expr| !is_hidden(bound, body) && self.can_write(body, &[scope, &[bound]].concat());
        let own = match &formula.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => {
                scope.contains(local) && self.function.local(*local).name.is_some()
            }
            ExprKind::Quantify { variable, domain: Domain::Range(lo, hi), body, .. } => {
                return self.can_write(lo, scope) && self.can_write(hi, scope) && under(*variable, body);
            }
            ExprKind::Quantify { quantifier: Quantifier::Closure, variable, body, .. } => {
                return self.can_write(body, &[scope, &[*variable]].concat());
            }
            ExprKind::Field { of, .. }
                if of.as_local().is_some_and(|it| scope.contains(&it) && self.is_of_a_closure(it)) =>
            {
                return true;
            }
            ExprKind::Quantify { variable, body, .. } => {
                return matches!(self.function.local(*variable).ty, Type::Int(_)) && under(*variable, body);
            }
            ExprKind::Count { sequence, element, predicate } => {
                return self.can_write(sequence, scope) && under(*element, predicate);
            }
            ExprKind::Field { of, .. } => !matches!(&of.ty, Type::Data(name, _) if !self.program.data(*name).is_struct),
            ExprKind::Prim(prim, _) => !matches!(
                prim,
                Prim::Push
                    | Prim::DropLast
                    | Prim::Insert
                    | Prim::Remove
                    | Prim::Swap
                    | Prim::InsertKey
                    | Prim::RemoveKey
            ),
            ExprKind::Call(call) => self.program.function(call.callee).origin != Origin::Generated,
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) | ExprKind::Not(_) | ExprKind::Negate(_) => true,
            ExprKind::Binary(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::If(..)
            | ExprKind::Cast(..) => true,
            _ => false,
        };
        let mut all = own;
        formula.each_child(&mut |child| all = all && self.can_write(child, scope));
        all
    }

    fn is_of_a_closure(&self, local: Local) -> bool {
        let binds = |node: &Expr| matches!(node.kind, ExprKind::Quantify { quantifier: Quantifier::Closure, variable, .. } if variable == local);
        self.function.local(local).name.is_none() && self.function.nodes().any(binds)
    }

    fn read(&self, expr: &Expr, bindings: &mut Bindings, within: Within) -> Expr {
        let ty = expr.ty.substitute(within.foreign.map_or(&[], |call| &call.type_args));
        let mut formula = match &expr.kind {
            ExprKind::Local(local) if let Some(value) = bindings.locals.get(local) => return value.clone(),
            ExprKind::Local(_) | ExprKind::Old(_) if within.foreign.is_some() => return unknown(&ty),
            ExprKind::Local(local)
                if self.function.local(*local).name.is_none()
                    && let Some(value) = sole_value(self.function, *local) =>
            {
                return self.plain(value);
            }
            ExprKind::Cast(operand, _) if !self.keeps_casts => return self.read(operand, bindings, within),
            ExprKind::Conform(operand) => return self.read(operand, bindings, within),
            ExprKind::Block(parts) => {
                let values: Vec<Expr> = parts.iter().map(|part| self.read(part, bindings, within)).collect();
                return values.into_iter().next_back().unwrap_or_else(|| unknown(&ty));
            }
            ExprKind::Ghost(inner) => return self.read(inner, bindings, within),
            ExprKind::Let(local, value) => {
                let value = self.read(value, bindings, within);
                bindings.locals.insert(*local, value);
                return unknown(&ty);
            }
            ExprKind::Quantify { quantifier, variable, domain: Domain::Range(lo, hi), body }
                if within.depth < BINDERS =>
            {
                let [lo, hi] = [lo, hi].map(|end| self.read(end, bindings, within));
                let binder = self.binder(within.depth);
                bindings.locals.insert(*variable, binder.clone());
                let body = self.read(body, bindings, Within { depth: within.depth + 1, ..within });
                quantified(*quantifier, &binder, &lo, &hi, &body)
            }
            ExprKind::Quantify { .. } | ExprKind::Count { .. } if within.foreign.is_some() => return unknown(&ty),
            _ => {
                let mut copy = Expr { ty, written: expr.written && within.foreign.is_none(), ..expr.clone() };
                copy.each_child_mut(&mut |child| *child = self.read(child, bindings, within));
                self.in_contract(copy, within)
            }
        };
        simplify(&mut formula);
        let stored = bindings.cells.iter().rfind(|(cell, _)| same(cell, &formula));
        stored.map_or(formula, |(_, value)| value.clone())
    }

    /// What a contract says for one node of code.
    fn in_contract(&self, mut expr: Expr, within: Within) -> Expr {
        match &mut expr.kind {
            ExprKind::Negate(_) | ExprKind::Binary(..) | ExprKind::If(..) if expr.ty.is_integer() => {
                expr.ty = Type::Exact
            }
            ExprKind::Prim(prim @ Prim::Element, _) => *prim = Prim::Index,
            ExprKind::Prim(prim @ Prim::Window, _) => *prim = Prim::Slice,
            ExprKind::Call(call) => {
                within.foreign.into_iter().for_each(|outer| call.substitute(&outer.type_args, &outer.evidence));
                let callee = self.program.function(call.callee);
                if matches!(callee.kind, FunctionKind::Code | FunctionKind::Lemma) {
                    let promised = callee.ensures.iter().find_map(|clause| defining(&clause.expr, callee.result));
                    return promised.map_or(unknown(&expr.ty), |value| self.instance(value, call, within.depth));
                }
            }
            ExprKind::Hole { .. } => return unknown(&expr.ty),
            _ => {}
        }
        expr
    }
}

/// The other side of `result == …`.
fn defining(clause: &Expr, result: Local) -> Option<&Expr> {
    let ExprKind::Binary(BinaryOp::Eq, left, right) = &clause.kind else { return None };
    (left.as_local() == Some(result) && !right.mentions(result)).then_some(right)
}
