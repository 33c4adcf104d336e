//! Candidate preconditions: just what each faulting operation needs, and the usual simple claims about parameters.

use crate::formula::{Reader, all_of, distinct, element, fields, forall, implied, size, small, summary, tidy};
use crate::ir::{BinaryOp::*, Expr, ExprKind, GoalKind, Local, Obligation, Prim, Type};

const LARGEST: usize = 40;
const ROUND_LIMITS: [i128; 7] =
    [1_000_000_000_000_000_000, 1_000_000_000_000, 1_000_000_000, 1_000_000, 10_000, 1000, 100];

/// Of two that do equally well, the earlier is the better.
pub fn candidates(reader: Reader, unproved: impl Iterator<Item = Obligation>) -> Vec<Expr> {
    let function = reader.function;
    let params: Vec<Local> = function.params.iter().map(|param| param.local).collect();
    let summary = summary::summary(reader, None);
    let mut found = Vec::new();
    for goal in unproved {
        for (path, node) in summary.operations.iter().filter(|(_, node)| node.site == goal.site) {
            let needs = needs(node, goal.kind, &|operand| reader.value(operand, &path.bindings));
            found.extend(needs.iter().cloned());
            found.extend([all_of(&needs), implied(&path.guards, &all_of(&needs))]);
        }
    }
    found.extend(simple_claims(reader));
    found.extend(
        summary.demands.iter().flat_map(|demand| [demand.claim.clone(), implied(&demand.guards, &demand.claim)]),
    );
    let is_usable = |formula: &Expr| {
        let is_on_entry = formula.descendants().all(|node| !matches!(node.kind, ExprKind::Old(_) | ExprKind::Bool(_)));
        is_on_entry && size(formula) <= LARGEST && reader.can_write(formula, &params)
    };
    distinct(found.into_iter().map(tidy).filter(is_usable))
}

fn needs(node: &Expr, kind: GoalKind, value: &dyn Fn(&Expr) -> Expr) -> Vec<Expr> {
    let zero = Expr::exact(0);
    match (&node.kind, kind, &node.ty) {
        (ExprKind::Binary(_, _, divisor), GoalKind::Division, _) => vec![value(divisor).with(Ne, &zero)],
        (ExprKind::Binary(_, _, count), GoalKind::Shift, Type::Int(int)) => {
            vec![value(count).with(Lt, &Expr::exact(int.bits))]
        }
        (ExprKind::Negate(operand), GoalKind::Overflow, Type::Int(int)) => {
            vec![value(operand).with(Gt, &Expr::exact(int.min()))]
        }
        (ExprKind::Binary(Sub, left, right), GoalKind::Overflow, Type::Int(int)) if !int.signed => {
            vec![value(right).with(Le, &value(left))]
        }
        (_, GoalKind::Overflow, Type::Int(int)) => {
            let least = int.signed.then(|| Expr::exact(int.min()).with(Le, &value(node)));
            least.into_iter().chain([value(node).with(Le, &Expr::exact(int.max()))]).collect()
        }
        (ExprKind::Prim(Prim::Index, operands), GoalKind::Bounds, _) => {
            let (length, index) = (value(&operands[0]).length(), value(&operands[1]));
            vec![if index.as_int().is_some() { length.with(Gt, &index) } else { index.with(Lt, &length) }]
        }
        _ => Vec::new(),
    }
}

fn simple_claims(reader: Reader) -> Vec<Expr> {
    let (function, zero, k) = (reader.function, Expr::exact(0), reader.binder(0));
    let mut wholes: Vec<Expr> = function.params.iter().map(|param| function.read(param.local)).collect();
    wholes.extend(wholes.clone().iter().flat_map(|whole| fields(reader.program, whole)));
    let sequences: Vec<&Expr> = wholes.iter().filter(|whole| whole.ty.element().is_some()).collect();
    let numbers: Vec<Expr> = wholes
        .iter()
        .filter(|whole| whole.ty.is_integer())
        .cloned()
        .chain(sequences.iter().map(|whole| whole.length()))
        .collect();
    let mut constants: Vec<i128> = function.nodes().filter_map(|node| small(node.as_int()?)).collect();
    constants.sort_unstable_by(|a, b| b.cmp(a));
    let mut found = Vec::new();
    for (position, number) in numbers.iter().enumerate() {
        found.extend([Gt, Ge, Ne].map(|op| number.with(op, &zero)));
        found.extend(
            numbers[..position].iter().flat_map(|earlier| [Le, Ge, Lt, Gt, Ne, Eq].map(|op| earlier.with(op, number))),
        );
        found.extend(
            constants
                .iter()
                .flat_map(|constant| [Le, Lt, Ge, Gt, Ne].map(|op| number.with(op, &Expr::exact(*constant)))),
        );
    }
    let within = |number: &Expr, limit: i128| match number.ty {
        Type::Int(int) if int.signed => {
            Expr::exact(-limit).with(Le, number).with(And, &number.with(Le, &Expr::exact(limit)))
        }
        _ => number.with(Le, &Expr::exact(limit)),
    };
    for limit in ROUND_LIMITS.into_iter().chain([20, 10]) {
        found.extend(numbers.iter().flat_map(|number| [number.with(Le, &Expr::exact(limit)), within(number, limit)]));
        let elements = sequences.iter().filter(|whole| whole.ty.element().is_some_and(Type::is_integer));
        found.extend(elements.map(|whole| forall(&k, &zero, &whole.length(), &within(&element(whole, &k), limit))));
    }
    for whole in sequences.iter().filter(|whole| whole.ty.element().is_some_and(Type::is_integer)) {
        let (m, each) = (reader.binder(1), |claim: &Expr| forall(&k, &zero, &whole.length(), claim));
        found.extend([Gt, Ge].map(|op| each(&element(whole, &k).with(op, &zero))));
        found.push(each(&forall(&m, &zero, &k, &element(whole, &m).with(Le, &element(whole, &k)))));
    }
    found
}
