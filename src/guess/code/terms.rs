//! All small expressions over some variables, by size. Of those that agree on every sample, only the first is kept.

use std::ops::ControlFlow;
use std::rc::Rc;

use dashu_int::IBig;
use rustc_hash::FxHashSet;

use super::grammar::{Form, Grammar, Production};
use crate::eval::{Outcome, Settings, Value};
use crate::ir::{BinaryOp, Expr, Program, Type};
use crate::search;

/// Later terms are tried, but nothing is built from them.
const MAX_KEPT: usize = 30_000;
const CALL_FUEL: u64 = 5_000;
/// Of a term that is only of use as a condition.
const MAX_CONDITION_SIZE: usize = 5;

/// By sample; none where it faults.
pub type Values = Rc<[Option<Value>]>;

#[derive(Clone)]
pub struct Term {
    origin: Origin,
    /// Indexes the grammar's types.
    pub ty: usize,
    pub size: usize,
    pub values: Values,
    is_constant: bool,
}

#[derive(Clone)]
enum Origin {
    Leaf(usize),
    Built(usize, Vec<usize>),
}

pub struct Bank<'a> {
    program: &'a Program,
    grammar: &'a Grammar,
    pub terms: Vec<Term>,
    /// Indexes into `terms`, by size and then by type.
    levels: Vec<Vec<Vec<usize>>>,
    seen: FxHashSet<(usize, Values)>,
}

/// Is shown each new term, or none for one that was made in vain.
pub type Visit<'v, T> = &'v mut dyn FnMut(&Bank, Option<&Term>) -> ControlFlow<T>;

impl<'a> Bank<'a> {
    pub fn new(program: &'a Program, grammar: &'a Grammar) -> Bank<'a> {
        Bank { program, grammar, terms: Vec::new(), levels: vec![Vec::new()], seen: FxHashSet::default() }
    }

    pub fn expression(&self, term: &Term) -> Expr {
        match &term.origin {
            Origin::Leaf(leaf) => self.grammar.leaves[*leaf].clone(),
            Origin::Built(production, operands) => {
                let operands = operands.iter().map(|operand| self.expression(&self.terms[*operand])).collect();
                self.grammar.build(&self.grammar.productions[*production], operands)
            }
        }
    }

    /// Adds the terms that are one larger than the largest so far.
    pub fn grow<T>(&mut self, leaf_values: &dyn Fn(&Expr) -> Values, visit: Visit<T>) -> ControlFlow<T> {
        let (grammar, size) = (self.grammar, self.levels.len());
        self.levels.push(vec![Vec::new(); grammar.types.len()]);
        for (index, leaf) in grammar.leaves.iter().enumerate().filter(|_| size == 1) {
            let (values, is_constant) = (leaf_values(leaf), leaf.descendants().all(|node| node.as_local().is_none()));
            self.offer(
                Term { origin: Origin::Leaf(index), ty: grammar.index(&leaf.ty), size, values, is_constant },
                visit,
            )?;
        }
        for (index, production) in grammar.productions.iter().enumerate() {
            let is_condition =
                grammar.types[production.result] == Type::Bool && !grammar.wanted.contains(&production.result);
            if !is_condition || size <= MAX_CONDITION_SIZE {
                self.choose(index, &mut Vec::new(), size - 1, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Chooses the rest of a production's operands, with sizes that add up to `room`.
    fn choose<T>(&mut self, index: usize, chosen: &mut Vec<usize>, room: usize, visit: Visit<T>) -> ControlFlow<T> {
        let production = &self.grammar.productions[index];
        let Some(ty) = production.operands.get(chosen.len()) else {
            return if room == 0 { self.combine(index, chosen, visit) } else { ControlFlow::Continue(()) };
        };
        let later = production.operands.len() - chosen.len() - 1;
        for size in (if later == 0 { room.max(1) } else { 1 })..=room.saturating_sub(later) {
            for position in 0..self.levels[size][*ty].len() {
                chosen.push(self.levels[size][*ty][position]);
                self.choose(index, chosen, room - size, visit)?;
                chosen.pop();
            }
        }
        ControlFlow::Continue(())
    }

    fn combine<T>(&mut self, index: usize, chosen: &[usize], visit: Visit<T>) -> ControlFlow<T> {
        use BinaryOp::{Add, Eq, Mul, Ne};
        let production = &self.grammar.productions[index];
        let operands: Vec<&Term> = chosen.iter().map(|operand| &self.terms[*operand]).collect();
        let is_constant = operands.iter().all(|operand| operand.is_constant);
        let order = |at: usize| (operands[at].is_constant, chosen[at]);
        let is_needless = match production.form {
            Form::Binary(Add | Mul | Eq | Ne) => is_constant || order(0) > order(1),
            Form::Binary(_) | Form::Cast(_) | Form::Not => is_constant,
            Form::Negate | Form::Index | Form::Construct(_) | Form::Call(_) => false,
        };
        if is_needless {
            return ControlFlow::Continue(());
        }
        let samples = self.terms.first().map_or(0, |term| term.values.len());
        let values = (0..samples).map(|sample| self.apply(production, &operands, sample)).collect();
        let (origin, size) = (Origin::Built(index, chosen.to_vec()), self.levels.len() - 1);
        self.offer(Term { origin, ty: production.result, size, values, is_constant }, visit)
    }

    fn offer<T>(&mut self, term: Term, visit: Visit<T>) -> ControlFlow<T> {
        let key = (term.ty, term.values.clone());
        if term.values.iter().all(Option::is_none) || self.seen.contains(&key) {
            return visit(self, None);
        }
        visit(self, Some(&term))?;
        if self.terms.len() < MAX_KEPT {
            self.seen.insert(key);
            self.levels[term.size][term.ty].push(self.terms.len());
            self.terms.push(term);
        }
        ControlFlow::Continue(())
    }

    /// This only sorts candidates: one that is chosen is run and proved as the code that it is.
    fn apply(&self, production: &Production, operands: &[&Term], sample: usize) -> Option<Value> {
        let value = |at: usize| operands[at].values[sample].as_ref();
        let all = || (0..operands.len()).map(|at| value(at).cloned()).collect::<Option<Vec<Value>>>();
        let int = |at: usize| i128::try_from(value(at)?.as_int()?).ok();
        let fitting = |exact: Option<i128>| match self.grammar.types[production.result] {
            Type::Int(ty) => exact.filter(|exact| !ty.is_char() && ty.contains(&(*exact).into())).map(Value::int),
            _ => None,
        };
        match production.form {
            Form::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
                value(usize::from(*value(0)? == Value::Bool(op == BinaryOp::And))).cloned()
            }
            Form::Binary(BinaryOp::Eq) => Some(Value::Bool(value(0)? == value(1)?)),
            Form::Binary(BinaryOp::Ne) => Some(Value::Bool(value(0)? != value(1)?)),
            Form::Binary(BinaryOp::Lt) => Some(Value::Bool(int(0)? < int(1)?)),
            Form::Binary(BinaryOp::Le) => Some(Value::Bool(int(0)? <= int(1)?)),
            Form::Binary(BinaryOp::Add) => fitting(int(0)?.checked_add(int(1)?)),
            Form::Binary(BinaryOp::Sub) => fitting(int(0)?.checked_sub(int(1)?)),
            Form::Binary(BinaryOp::Mul) => fitting(int(0)?.checked_mul(int(1)?)),
            Form::Binary(BinaryOp::Div) => fitting(int(0)?.checked_div(int(1)?)),
            Form::Binary(BinaryOp::Rem) => fitting(int(0)?.checked_rem(int(1)?)),
            Form::Binary(_) => None,
            Form::Not => Some(Value::Bool(*value(0)? == Value::Bool(false))),
            Form::Negate => fitting(int(0)?.checked_neg()),
            Form::Cast(to) => Some(Value::Int(to.wrap(&IBig::from(int(0)?)))),
            Form::Index => value(0)?.parts().get(usize::try_from(int(1)?).ok()?).cloned(),
            Form::Construct(variant) => Some(Value::data(variant, all()?)),
            Form::Call(callee) => {
                let settings = Settings::bare(CALL_FUEL);
                let runner = search::runner(self.program, self.program.function(callee), settings, &|| false);
                if let Outcome::Returned(returned) = runner.run(&all()?, &[]).outcome {
                    Some(returned.result)
                } else {
                    None
                }
            }
        }
    }
}
