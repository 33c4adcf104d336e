//! A simpler form of an expression under assumptions. Each part is tried against smaller ones, under the conditions
//! that reach it, and the whole is given only if it is proved equal to the original.

use super::unknowns::Unknowns;
use crate::eval::Value;
use crate::formula::{as_bool, constant, truth};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Type};
use crate::ladder::{Prover, Witness};

/// Past this many guesses, only identities are applied.
const MAX_GUESSES: u32 = 400;

pub struct Simplified {
    pub text: String,
    /// No values satisfy the assumptions, so any answer would do; the expression is given as it was.
    pub vacuous: bool,
}

/// `expr` belongs to the lemma `question`, whose `req` are the assumptions. The error says why there is no answer.
pub fn simplify(prover: &mut Prover, question: &Function, expr: &Expr) -> Result<Simplified, String> {
    let (mut unknowns, mut scope) = Unknowns::of(prover.program(), question);
    let unreadable = "it has a part that is not a formula";
    for clause in &question.requires {
        let fact = unknowns.read(&clause.expr, &mut scope).ok_or(unreadable)?;
        unknowns.assume(fact);
    }
    let original = unknowns.read(expr, &mut scope).ok_or(unreadable)?;
    let example = match unknowns.example(prover) {
        Witness::Impossible => return Ok(Simplified { text: unknowns.show(&original), vacuous: true }),
        Witness::Found(found) => found,
        Witness::Unknown => Vec::new(),
    };
    let mut simplifier = Simplifier { unknowns: unknowns.clone(), prover: &mut *prover, example, guesses: 0 };
    let simpler = simplifier.simpler(original.clone());

    let is_equal = unknowns.may_replace(prover, &original, &simpler);
    let text = unknowns.show(if is_equal { &simpler } else { &original });
    Ok(Simplified { text, vacuous: false })
}

struct Simplifier<'a, 'e, 'c> {
    unknowns: Unknowns<'a>,
    prover: &'e mut Prover<'c>,
    /// Values of the unknowns that satisfy the assumptions, if some were found.
    example: Vec<Value>,
    guesses: u32,
}

impl Simplifier<'_, '_, '_> {
    fn simpler(&mut self, mut expr: Expr) -> Expr {
        match &mut expr.kind {
            ExprKind::Quantify { .. } | ExprKind::Count { .. } => expr = self.unknowns.tidy(expr),
            ExprKind::If(condition, then, otherwise) => {
                self.improve(condition, None);
                self.improve(then, Some(Expr::clone(condition)));
                self.improve(otherwise, Some(self.unknowns.not(condition)));
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                self.improve(left, None);
                let reached = if *op == BinaryOp::Or { self.unknowns.not(left) } else { Expr::clone(left) };
                self.improve(right, Some(reached));
            }
            _ => expr.each_child_mut(&mut |child| self.improve(child, None)),
        }
        let expr = self.unknowns.fold(expr);
        self.candidates(&expr).into_iter().find(|candidate| self.is_equal(candidate, &expr)).unwrap_or(expr)
    }

    fn improve(&mut self, part: &mut Expr, given: Option<Expr>) {
        let known = self.unknowns.facts.len();
        self.unknowns.facts.extend(given);
        *part = self.simpler(std::mem::replace(part, truth(true)));
        self.unknowns.facts.truncate(known);
    }

    /// Constants, then the expression's own operands.
    fn candidates(&self, expr: &Expr) -> Vec<Expr> {
        let mut found = match expr.ty {
            _ if as_bool(expr).is_some() || expr.as_int().is_some() => return Vec::new(),
            Type::Bool => vec![truth(true), truth(false)],
            _ if expr.ty.is_integer() => self.at_example(expr).into_iter().collect(),
            _ => Vec::new(),
        };
        if !matches!(expr.kind, ExprKind::Quantify { .. } | ExprKind::Count { .. }) {
            let fits = |child: &Expr| child.ty == expr.ty || (child.ty.is_integer() && expr.ty.is_integer());
            expr.each_child(&mut |child| found.extend(fits(child).then(|| child.clone())));
        }
        found
    }

    fn at_example(&self, expr: &Expr) -> Option<Expr> {
        let mut closed = expr.clone();
        closed.rewrite(&mut |part| {
            let position = self.unknowns.free.iter().position(|free| part.as_local() == Some(*free));
            let value = position.and_then(|position| self.example.get(position));
            if let Some(value) = value.and_then(|value| constant(self.unknowns.program, value, &part.ty)) {
                *part = value;
            }
        });
        constant(self.unknowns.program, &self.unknowns.value(&closed)?, &expr.ty)
    }

    fn is_equal(&mut self, candidate: &Expr, expr: &Expr) -> bool {
        self.guesses += 1;
        self.guesses <= MAX_GUESSES
            && self.unknowns.suggests(self.prover, &candidate.with(BinaryOp::Eq, expr))
            && self.unknowns.may_replace(self.prover, expr, candidate)
    }
}

impl Unknowns<'_> {
    /// That `simpler` is defined and equal to `original`, wherever that is defined.
    fn may_replace(&mut self, prover: &mut Prover, original: &Expr, simpler: &Expr) -> bool {
        // A fact is taken to be well defined, and this one says no more than that.
        self.facts.push(original.with(BinaryOp::Eq, original).with(BinaryOp::Or, &truth(true)));
        let is_equal = self.proves(prover, &simpler.with(BinaryOp::Eq, original));
        self.facts.pop();
        is_equal
    }
}
