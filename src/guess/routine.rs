//! The cheapest tier, read off the text with no run: counter ranges, accumulator bounds and obvious measures.

use dashu_int::IBig;

use crate::formula::{distinct, node, not, sole_value};
use crate::ir::{BinaryOp, BinaryOp::*, Ending, Expr, ExprKind, Function, Local, Loop, Prim, Program, Site, Type};

/// More guesses for one loop would cost more than they find.
const MAX_GUESSES: usize = 64;

/// An integer that a loop changes: a variable, or a collection's length.
struct LoopVariable {
    local: Local,
    now: Expr,
    /// Its value on entering the loop.
    start: Expr,
    /// What a statement of the loop adds to it, with whether it is subtracted instead.
    steps: Vec<(Expr, bool)>,
}

fn changes(node: &Expr, local: Local) -> bool {
    node.places().iter().any(|place| place.root == local)
}

fn changed_locals(looped: &Loop) -> Vec<Local> {
    let assigned = looped.scope.iter().copied().filter(|local| looped.nodes().any(|node| changes(node, *local)));
    assigned.chain(looped.counter()).collect()
}

/// The same value as a contract expression at the loop's head, if it is simple enough to be one.
fn at_head(looped: &Loop, expr: &Expr) -> Option<Expr> {
    let is_bound = |local: Local| {
        looped.scope.contains(&local) || matches!(&looped.ending, Ending::Counter(counter) if counter.end == local)
    };
    match &expr.kind {
        ExprKind::Int(_) => Some(expr.clone()),
        ExprKind::Local(local) => is_bound(*local).then(|| expr.clone()),
        ExprKind::Cast(operand, _) => at_head(looped, operand),
        ExprKind::Block(parts) if parts.len() == 1 => at_head(looped, &parts[0]),
        ExprKind::Binary(op @ (Add | Sub | Mul), left, right) => {
            Some(at_head(looped, left)?.with(*op, &at_head(looped, right)?))
        }
        ExprKind::Binary(Div, left, right) if right.as_int().is_some_and(|divisor| !divisor.is_zero()) => {
            Some(at_head(looped, left)?.with(Div, right))
        }
        ExprKind::Prim(Prim::Len, operands) => Some(at_head(looped, &operands[0])?.length()),
        ExprKind::Field { of, variant: 0, .. } if matches!(of.kind, ExprKind::Local(_) | ExprKind::Field { .. }) => {
            at_head(looped, of).map(|_| expr.clone())
        }
        _ => None,
    }
}

/// Pairs `(low, high)` that the loop compares, in its condition or on the way to leaving it.
fn compared(looped: &Loop) -> Vec<(Expr, Expr)> {
    let leaves =
        |node: &Expr| node.descendants().any(|inner| matches!(inner.kind, ExprKind::Break | ExprKind::Return(_)));
    let exits = looped.body.descendants().filter_map(|node| match &node.kind {
        ExprKind::If(condition, ..) if leaves(node) => Some(&**condition),
        _ => None,
    });
    let mut pairs = Vec::new();
    for (is_own, node) in (looped.condition.descendants().map(|node| (true, node)))
        .chain(exits.flat_map(Expr::descendants).map(|node| (false, node)))
    {
        let ExprKind::Binary(op @ (Lt | Le | Gt | Ge | Eq | Ne), left, right) = &node.kind else { continue };
        let Some((left, right)) = at_head(looped, left).zip(at_head(looped, right)).filter(|_| left.ty.is_integer())
        else {
            continue;
        };
        if !(is_own && matches!(op, Gt | Ge)) {
            pairs.push((left.clone(), right.clone()));
        }
        if !(is_own && matches!(op, Lt | Le)) {
            pairs.push((right, left));
        }
    }
    pairs
}

/// For the loop at `site`, if it lacks a measure.
pub fn measures(function: &Function, site: Site) -> Vec<Expr> {
    let unstated =
        function.loops().find(|(node, looped)| node.site == site && matches!(looped.ending, Ending::Unstated));
    let Some((_, looped)) = unstated else { return Vec::new() };
    let mut guesses: Vec<Expr> = compared(looped).iter().map(|(low, high)| high.with(Sub, low)).collect();
    let changed: Vec<Expr> = changed_locals(looped).into_iter().map(|local| function.read(local)).collect();
    guesses.extend(changed.iter().filter_map(Expr::extent));
    // A variable that only rises, and is proved not to overflow, cannot rise for ever.
    guesses.extend(changed.iter().filter_map(|variable| match variable.ty {
        Type::Int(int) => Some(Expr::exact(int.max()).with(Sub, variable)),
        _ => None,
    }));
    guesses
}

/// For a recursive function, from its parameters.
pub fn recursion_measures(function: &Function) -> Vec<Vec<Expr>> {
    let params: Vec<Expr> = function.params.iter().map(|param| function.read(param.local)).collect();
    let extents: Vec<Expr> = params.iter().filter_map(Expr::extent).collect();
    let mut guesses: Vec<Vec<Expr>> = extents.iter().map(|extent| vec![extent.clone()]).collect();
    for rising in params.iter().filter(|param| param.ty.is_integer()) {
        let limits = extents.iter().filter(|limit| limit.as_local() != rising.as_local());
        guesses.extend(limits.map(|limit| vec![limit.with(Sub, rising)]));
    }
    guesses.extend((extents.len() > 1).then_some(extents));
    guesses
}

/// For the loop at `site`. `at_start` gives a name for the value that an expression has on entering it.
pub fn invariants(
    program: &Program,
    function: &Function,
    site: Site,
    looped: &Loop,
    at_start: &mut dyn FnMut(&Expr) -> Expr,
) -> Vec<Expr> {
    let moving = |local| {
        let now = function.read(local).extent().filter(|_| !matches!(function.local(local).ty, Type::Data(..)))?;
        let start = constant_start(function, site, local).unwrap_or_else(|| at_start(&now));
        Some(LoopVariable { local, now, start, steps: steps(looped, local) })
    };
    let moving: Vec<LoopVariable> = changed_locals(looped).into_iter().filter_map(moving).collect();
    let guesses =
        [effect_states(program, function, looped), ranges(looped, &moving), accumulations(function, looped, &moving)];
    distinct(guesses.concat()).into_iter().take(MAX_GUESSES).collect()
}

/// For each effect that the loop moves, that it is not in this state or that: those that hold leave where it can be.
fn effect_states(program: &Program, function: &Function, looped: &Loop) -> Vec<Expr> {
    let moved = looped.nodes().filter_map(|node| match &node.kind {
        ExprKind::Transition(place, _) => Some(function.read(place.root)),
        _ => None,
    });
    let avoids = |state: &Expr, variant| not(&node(ExprKind::Is(state.clone().into(), variant), Type::Bool));
    moved
        .flat_map(|state| (0..program.variants(&state.ty).len() as u32).map(move |variant| avoids(&state, variant)))
        .collect()
}

/// The literal that a variable was last given before the loop at `site`, in the order of the text.
fn constant_start(function: &Function, site: Site, local: Local) -> Option<Expr> {
    let mut start = None;
    for node in function.code()?.descendants().take_while(|node| node.site != site) {
        match &node.kind {
            ExprKind::Let(bound, value) if *bound == local => {
                start = match &value.kind {
                    ExprKind::Int(_) => Some(Expr::clone(value)),
                    ExprKind::Prim(Prim::Sequence, elements) => Some(Expr::exact(elements.len())),
                    _ => None,
                }
            }
            // An enclosing loop may come round with another value.
            ExprKind::Loop(_) if node.descendants().any(|inner| changes(inner, local)) => start = None,
            _ if changes(node, local) => start = None,
            _ => {}
        }
    }
    start
}

fn steps(looped: &Loop, local: Local) -> Vec<(Expr, bool)> {
    let mut steps = Vec::from_iter((looped.counter() == Some(local)).then(|| (Expr::exact(1), false)));
    for node in looped.nodes().filter(|node| changes(node, local)) {
        match &node.kind {
            ExprKind::Mutate(_, Prim::Push | Prim::Insert | Prim::InsertKey, _) => steps.push((Expr::exact(1), false)),
            ExprKind::Mutate(_, Prim::DropLast | Prim::Remove, _) => steps.push((Expr::exact(1), true)),
            ExprKind::Assign(_, value) => match &value.kind {
                ExprKind::Binary(op @ (Add | Sub), own, step) if own.as_local() == Some(local) => {
                    steps.push((Expr::clone(step), *op == Sub))
                }
                ExprKind::Binary(Add, step, own) if own.as_local() == Some(local) => {
                    steps.push((Expr::clone(step), false))
                }
                _ => {}
            },
            _ => {}
        }
    }
    steps
}

fn ranges(looped: &Loop, moving: &[LoopVariable]) -> Vec<Expr> {
    let moving: Vec<&LoopVariable> =
        moving.iter().filter(|variable| looped.counter() != Some(variable.local)).collect();
    let mut guesses: Vec<Expr> =
        moving.iter().flat_map(|v| [v.start.with(Le, &v.now), v.now.with(Le, &v.start)]).collect();
    for (low, high) in compared(looped) {
        let Some(variable) =
            moving.iter().find(|variable| low.mentions(variable.local) || high.mentions(variable.local))
        else {
            continue;
        };
        let unmoved = variable.now.with(Eq, &variable.start);
        let (within, just_past) = (low.with(Le, &high), low.with(Le, &high.plus(1)));
        guesses.extend([within.with(Or, &unmoved), just_past.with(Or, &unmoved), within, just_past]);
    }
    let contract = looped.invariants.iter().flat_map(|clause| clause.expr.descendants());
    for node in looped.nodes().chain(contract) {
        let ExprKind::Prim(Prim::Index | Prim::Slice, operands) = &node.kind else { continue };
        let Some(len) = at_head(looped, &operands[0]).map(|sequence| sequence.length()) else { continue };
        let indexes = |variable: &&&LoopVariable| {
            variable.now.as_local().is_some() && operands[1..].iter().any(|i| i.mentions(variable.local))
        };
        guesses.extend(
            moving.iter().filter(indexes).flat_map(|index| [index.now.with(Le, &len), index.now.with(Lt, &len)]),
        );
    }
    guesses
}

/// That a variable has moved by at most, at least or exactly its step for each step of a counter.
fn accumulations(function: &Function, looped: &Loop, moving: &[LoopVariable]) -> Vec<Expr> {
    let is_unit_step = |(step, _): &(Expr, bool)| step.as_int() == Some(&IBig::ONE);
    let mut guesses = Vec::new();
    for counter in
        moving.iter().filter(|variable| !variable.steps.is_empty() && variable.steps.iter().all(is_unit_step))
    {
        let turns = if counter.steps[0].1 {
            counter.start.with(Sub, &counter.now)
        } else {
            counter.now.with(Sub, &counter.start)
        };
        for variable in moving.iter().filter(|variable| variable.local != counter.local) {
            for (step, falls) in &variable.steps {
                let (direction, ahead, behind) = if *falls { (Sub, Ge, Le) } else { (Add, Le, Ge) };
                let mut guess = |relation: BinaryOp, by: &Expr| {
                    guesses.push(variable.now.with(relation, &variable.start.with(direction, &turns.with(Mul, by))))
                };
                let is_steady = |step: &Expr| !moving.iter().any(|other| step.mentions(other.local));
                if let Some(step) = at_head(looped, step).filter(is_steady) {
                    [ahead, behind].into_iter().for_each(|relation| guess(relation, &step));
                    continue;
                }
                for limit in limits(function, step) {
                    guess(if limit > IBig::ZERO { ahead } else { behind }, &Expr::exact(limit));
                }
            }
        }
    }
    guesses
}

/// Constants that may bound a step: from its own form, and from the preconditions' quantifiers.
fn limits(function: &Function, step: &Expr) -> Vec<IBig> {
    let quantified = (function.requires.iter().flat_map(|clause| clause.expr.descendants()))
        .filter_map(|node| if let ExprKind::Quantify { body, .. } = &node.kind { Some(body) } else { None });
    let mut limits: Vec<IBig> =
        quantified.flat_map(|body| body.descendants()).filter_map(Expr::as_int).take(3).cloned().collect();
    limits.extend(range(function, step).into_iter().flatten());
    limits.retain(|limit| !limit.is_zero());
    limits
}

fn range(function: &Function, expr: &Expr) -> Option<[IBig; 2]> {
    let of_type = if let Type::Int(int) = expr.ty { Some([int.min(), int.max()]) } else { None };
    let both = |left: &Expr, right: &Expr| range(function, left).zip(range(function, right));
    let of_form = match &expr.kind {
        ExprKind::Int(value) => Some([value.clone(), value.clone()]),
        ExprKind::Cast(operand, _) => range(function, operand),
        ExprKind::Block(parts) => parts.last().and_then(|last| range(function, last)),
        ExprKind::Local(local) => sole_value(function, *local).and_then(|value| range(function, value)),
        ExprKind::If(_, then, otherwise) => both(then, otherwise).map(|([a, b], [c, d])| [a.min(c), b.max(d)]),
        ExprKind::Binary(Add, left, right) => both(left, right).map(|([a, b], [c, d])| [a + c, b + d]),
        ExprKind::Binary(Mul, left, right) => {
            both(left, right).map(|([a, b], [c, d])| [(&a * &d).min(&b * &c), (a * c).max(b * d)])
        }
        ExprKind::Binary(Rem | BitAnd, _, right) => range(function, right).map(|[_, most]| [IBig::ZERO, most]),
        _ => None,
    };
    of_form.or(of_type)
}
