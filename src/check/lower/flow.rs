//! Follows one fact along all the ways through some statements, such as "this variable has no value yet".

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::failure::Outcome;
use crate::ir::{BinaryOp, Ending, Expr, ExprKind, Local, Site};
use crate::threads::with_stack;

/// Whether the fact holds on some way here; none if no way leads here. Ways join to their maximum.
type State = Option<bool>;

/// Tells what a node, whose operands have been evaluated, makes of the fact.
pub type Effect<'e> = dyn FnMut(&Expr, bool) -> Outcome<bool> + 'e;

struct Flow<'f, 'e> {
    effect: &'f mut Effect<'e>,
    /// The flags of the jumps that pass through a loop, each with the state in which it is set.
    relayed: FxHashMap<Local, State>,
    /// For each enclosing loop, the state of its `break`s and that of its `continue`s.
    jumps: Vec<[State; 2]>,
    /// The loops at whose heads it is known to hold, so that nested loops are not settled over and over.
    holding: FxHashSet<Site>,
}

/// A jump out of `statements` is not followed.
pub fn follow(statements: &[Expr], at_first: bool, relayed: &[Local], effect: &mut Effect) -> Outcome<()> {
    let relayed = relayed.iter().map(|flag| (*flag, None)).collect();
    let mut flow = Flow { effect, relayed, jumps: Vec::new(), holding: FxHashSet::default() };
    flow.all(statements, Some(at_first)).map(drop)
}

impl Flow<'_, '_> {
    fn all<'x>(&mut self, exprs: impl IntoIterator<Item = &'x Expr>, state: State) -> Outcome<State> {
        exprs.into_iter().try_fold(state, |state, expr| with_stack(|| self.after(expr, state)))
    }

    fn after(&mut self, expr: &Expr, state: State) -> Outcome<State> {
        Ok(match &expr.kind {
            ExprKind::If(condition, then, otherwise) => {
                let tested = self.all([&**condition], state)?;
                let flag = if let ExprKind::Is(flag, _) = &condition.kind { flag } else { condition };
                let relayed = flag.as_local().and_then(|flag| self.relayed.get(&flag).copied());
                self.all([&**then], relayed.unwrap_or(tested))?.max(self.all([&**otherwise], tested)?)
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                let decided = self.all([&**left], state)?;
                decided.max(self.all([&**right], decided)?)
            }
            ExprKind::Loop(looped) => {
                let mut head = state.map(|holds| holds || self.holding.contains(&expr.site));
                loop {
                    let measure = if let Ending::Measure(measure) = &looped.ending { &measure.parts[..] } else { &[] };
                    let clauses = looped.invariants.iter().map(|clause| &clause.expr).chain(measure);
                    let tested = self.all(clauses.chain([&looped.condition]), head)?;
                    self.jumps.push([tested.filter(|_| !matches!(looped.condition.kind, ExprKind::Bool(true))), None]);
                    let end = self.all([&looped.body], tested)?;
                    let [left, continued] = self.jumps.pop().expect("it was pushed above");
                    if end.max(continued) <= head {
                        break left;
                    }
                    head = Some(true);
                    self.holding.insert(expr.site);
                }
            }
            ExprKind::Break | ExprKind::Continue => {
                let way = usize::from(matches!(expr.kind, ExprKind::Continue));
                self.jumps.last_mut().into_iter().for_each(|ways| ways[way] = ways[way].max(state));
                None
            }
            ExprKind::Return(value) => self.all([&**value], state).map(|_| None)?,
            ExprKind::Assign(flag, value) if self.relayed.contains_key(&flag.root) => {
                let state = self.all([&**value], state)?;
                self.relayed.entry(flag.root).and_modify(|set| *set = state.max(*set));
                None
            }
            _ => {
                let mut children = Vec::new();
                expr.each_child(&mut |child| children.push(child));
                self.all(children, state)?.map(|holds| (self.effect)(expr, holds)).transpose()?
            }
        })
    }
}
