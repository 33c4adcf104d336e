//! Turns what Z3's Horn engine says of a loop's integers into formulas that a person could have written.

use dashu_int::IBig;

use crate::formula::{Linear, comparison, conjuncts, not, tidy, truth, unknown};
use crate::ir::{BinaryOp, BinaryOp::*, Expr, Type};
use crate::prove::{Formula, Operator};

/// The conjuncts of `meaning`, whose parameters stand for `parameters`.
pub fn invariants(meaning: &Formula, parameters: &[Expr]) -> Vec<Expr> {
    conjuncts(&tidy(read(meaning, parameters)))
}

fn read(formula: &Formula, parameters: &[Expr]) -> Expr {
    if let Some(simpler) = divisibility(formula, parameters) {
        return simpler;
    }
    let (operator, operands) = match formula {
        Formula::Bool(value) => return truth(*value),
        Formula::Int(value) => return Expr::exact(value.clone()),
        Formula::Parameter(position) => return parameters.get(*position).cloned().unwrap_or(unknown(&Type::Bool)),
        Formula::Unreadable => return unknown(&Type::Bool),
        Formula::Apply(operator, operands) => {
            (operator, operands.iter().map(|operand| read(operand, parameters)).collect::<Vec<_>>())
        }
    };
    let chain =
        |op: BinaryOp| operands.iter().cloned().reduce(|all, next| all.with(op, &next)).unwrap_or(unknown(&Type::Bool));
    let whole = match (operator, &operands[..]) {
        (Operator::Not, [operand]) => not(operand),
        (Operator::Ite, [condition, then, otherwise]) => condition.choose(then, otherwise),
        (Operator::Sub, [operand]) => Linear::default().plus(operand, -1).expr(),
        (Operator::Mod, [dividend, divisor]) => remainder(dividend, divisor),
        (Operator::Div, [dividend, divisor]) if is_natural(dividend) => dividend.with(Div, divisor),
        (Operator::Div, [dividend, divisor]) => dividend.with(Sub, &remainder(dividend, divisor)).with(Div, divisor),
        (Operator::Not | Operator::Ite | Operator::Mod | Operator::Div, _) => unknown(&Type::Bool),
        (Operator::And, _) => chain(And),
        (Operator::Or, _) => chain(Or),
        (Operator::Eq, _) => chain(Eq),
        (Operator::Le, _) => chain(Le),
        (Operator::Lt, _) => chain(Lt),
        (Operator::Ge, _) => chain(Ge),
        (Operator::Gt, _) => chain(Gt),
        (Operator::Add, _) => chain(Add),
        (Operator::Sub, _) => chain(Sub),
        (Operator::Mul, _) => chain(Mul),
    };
    comparison(&whole).map_or(whole.clone(), |(op, left, right)| Linear::difference(left, right).compared(op))
}

/// Whether a remainder is zero does not depend on how it rounds.
fn divisibility(formula: &Formula, parameters: &[Expr]) -> Option<Expr> {
    let Formula::Apply(operator, sides) = formula else { return None };
    let [Formula::Apply(Operator::Mod, operands), Formula::Int(limit)] = &sides[..] else { return None };
    let op = match operator {
        Operator::Eq | Operator::Le if limit.is_zero() => Eq,
        Operator::Ge if limit.is_one() => Ne,
        _ => return None,
    };
    let [dividend, divisor] = [operands.first()?, operands.get(1)?].map(|operand| read(operand, parameters));
    Some(dividend.with(Rem, &divisor).with(op, &Expr::exact(0)))
}

fn is_natural(value: &Expr) -> bool {
    let sum = Linear::of(value);
    let is_unsigned =
        |(term, factor): &(Expr, IBig)| *factor > IBig::ZERO && matches!(term.ty, Type::Int(int) if !int.signed);
    sum.constant >= IBig::ZERO && sum.terms.values().all(is_unsigned)
}

/// Z3's remainder is never negative; the language's has the dividend's sign.
fn remainder(dividend: &Expr, divisor: &Expr) -> Expr {
    let truncated = dividend.with(Rem, divisor);
    if is_natural(dividend) { truncated } else { truncated.with(Add, divisor).with(Rem, divisor) }
}
