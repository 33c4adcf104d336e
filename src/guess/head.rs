//! One loop's head as guessing sees it: what can be named there, what changes, and the states that runs brought.

use super::states::State;
use crate::eval::{Runner, Value};
use crate::formula::summary::{Summary, summary};
use crate::formula::{self, Reader, distinct, fields, indexing, small};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Local, Loop, Prim, Site, Step, Type};

const MOST_DOUBTS: usize = 6;

pub struct Head<'a> {
    pub site: Site,
    pub looped: &'a Loop,
    pub reader: Reader<'a>,
    pub states: Vec<State>,
    pub summary: Summary,
    runner: &'a Runner<'a>,
    changed: Vec<Local>,
    /// Those of `changed` that may get another length.
    resized: Vec<Local>,
    idle: Vec<Local>,
}

/// Those that nothing reads, but to copy them to another such. No proof needs a fact about one.
fn idle_locals(function: &Function) -> Vec<Local> {
    let nodes = || function.nodes();
    let mut uses = vec![0; function.locals.len()];
    for node in nodes() {
        if let ExprKind::Local(local) | ExprKind::Old(local) = node.kind {
            uses[local.index()] += 1;
        }
        node.places().iter().for_each(|place| uses[place.root.index()] += 1);
    }
    function.loops().filter_map(|(_, looped)| looped.counter()).for_each(|index| uses[index.index()] += 1);
    for node in nodes() {
        if let ExprKind::Let(copy, value) = &node.kind
            && let Some(original) = value.as_local().filter(|_| uses[copy.index()] == 0)
        {
            uses[original.index()] -= 1;
        }
    }
    (0..).zip(uses).filter(|(_, uses)| *uses == 0).map(|(local, _)| Local(local)).collect()
}

impl<'a> Head<'a> {
    pub fn new(reader: Reader<'a>, runner: &'a Runner<'a>, site: Site, looped: &'a Loop, states: Vec<State>) -> Self {
        let (mut changed, mut resized) = (Vec::from_iter(looped.counter()), Vec::new());
        for node in looped.nodes() {
            for place in node.places() {
                let keeps_length = matches!(node.kind, ExprKind::Mutate(_, Prim::Swap, _))
                    || matches!(place.steps.first(), Some(Step::Index(..) | Step::Range(..)));
                changed.push(place.root);
                resized.extend((!keeps_length).then_some(place.root));
            }
        }
        let (summary, idle) = (summary(reader, Some(looped)), idle_locals(reader.function));
        Head { site, looped, reader, states, summary, runner, changed, resized, idle }
    }

    pub fn can_write(&self, formula: &Expr) -> bool {
        self.reader.can_write(formula, &self.looped.scope)
    }

    pub fn is_linear(&self) -> bool {
        !self.reader.function.expressions().any(formula::has_product)
    }

    /// Whether a turn may change its value.
    pub fn moves(&self, formula: &Expr) -> bool {
        match &formula.kind {
            ExprKind::Local(local) => self.changed.contains(local),
            ExprKind::Prim(Prim::Len, operands) if let Some(local) = operands[0].as_local() => {
                self.resized.contains(&local)
            }
            _ => {
                let mut moves = false;
                formula.each_child(&mut |child| moves = moves || self.moves(child));
                moves
            }
        }
    }

    pub fn value(&self, formula: &Expr, locals: &[Value], state: &State) -> Option<Value> {
        self.runner.evaluate(formula, locals, &state.inputs)
    }

    /// Whether no state makes it false or ill defined. One that runs cannot always decide gets the benefit of the
    /// doubt, and is tried on early turns first: a recursive spec function may be too slow to run on later ones.
    pub fn allows(&self, formula: &Expr) -> bool {
        let value = |state: &State| self.value(formula, &state.locals, state);
        let is_endless = formula.ranges_over_a_type();
        if !is_endless && formula.callees().next().is_none() {
            return self.states.iter().all(|state| value(state) == Some(Value::Bool(true)));
        }
        let mut states: Vec<&State> = self.states.iter().collect();
        states.sort_by_key(|state| state.turn);
        let (mut confirmed, mut doubts) = (0, 0);
        for state in states {
            match value(state) {
                Some(Value::Bool(true)) => confirmed += 1,
                Some(_) => return false,
                None if doubts == MOST_DOUBTS && !is_endless => return confirmed >= MOST_DOUBTS,
                None => doubts += 1,
            }
        }
        true
    }

    /// Its value in each state, with 1 for true.
    pub fn column(&self, formula: &Expr) -> Option<Vec<i128>> {
        let number = |state: &State| match self.value(formula, &state.locals, state)? {
            Value::Bool(value) => Some(value.into()),
            value => small(value.as_int()?).filter(|value| value.unsigned_abs() >> 100 == 0),
        };
        self.states.iter().map(number).collect()
    }

    /// The variables in scope, with the fields of those that are structs or tuples.
    pub fn variables(&self) -> Vec<Expr> {
        let used = self.looped.scope.iter().filter(|local| !self.idle.contains(local));
        let mut found: Vec<Expr> = used.map(|local| self.reader.function.read(*local)).collect();
        found.retain(|variable| self.can_write(variable));
        let mut next = 0;
        while let Some(whole) = found.get(next).filter(|_| next < 40).cloned() {
            found.extend(fields(self.reader.program, &whole));
            next += 1;
        }
        found
    }

    /// The integers that facts are made of: variables, lengths, elements at fixed places and values on entry.
    pub fn numbers(&self) -> Vec<Expr> {
        let (function, variables) = (self.reader.function, self.variables());
        let mut wholes = variables.clone();
        let assigned = function.params.iter().map(|param| param.local).filter(|local| function.changes(*local));
        wholes.extend(assigned.map(|local| formula::old(local, &function.local(local).ty)));
        let mut numbers: Vec<Expr> = wholes.iter().filter(|whole| whole.ty.is_integer()).cloned().collect();
        let nodes = function.nodes();
        let cells = nodes
            .filter(|node| node.ty.is_integer() && indexing(node).is_some_and(|(_, index)| index.as_int().is_some()));
        numbers.extend(cells.map(|cell| self.reader.plain(cell)));
        let stored = self.summary.turns.iter().flat_map(|turn| &turn.bindings.cells).map(|(cell, _)| cell);
        numbers.extend(
            stored
                .filter(|cell| cell.ty.is_integer() && indexing(cell).is_some_and(|(_, index)| !self.moves(index)))
                .cloned(),
        );
        let collections = wholes
            .iter()
            .filter(|whole| matches!(whole.ty, Type::Seq(_) | Type::Array(..) | Type::Str | Type::Map(..)));
        numbers.extend(collections.map(Expr::length));
        distinct(numbers.into_iter().filter(|number| self.can_write(number)))
    }

    /// The changing integers that say how far the loop has come: those that it tests or indexes with.
    pub fn counters(&self) -> Vec<Expr> {
        let mut telling: Vec<Expr> = self.indexes();
        telling.extend(self.summary.tests.iter().take(1).cloned());
        if self.summary.tests.first().is_none_or(|condition| !self.moves(condition)) {
            telling.extend(self.summary.tests.iter().cloned());
        }
        let is_counter = |number: &Expr| {
            self.moves(number)
                && indexing(number).is_none()
                && telling.iter().any(|part| formula::contains(part, number))
        };
        self.numbers().into_iter().filter(is_counter).collect()
    }

    /// What a turn indexes with.
    pub fn indexes(&self) -> Vec<Expr> {
        let turns = self.summary.turns.iter();
        let touched = turns.flat_map(|turn| {
            let pairs = turn.bindings.cells.iter().chain(&turn.appended).flat_map(|(place, value)| [place, value]);
            pairs.chain(turn.bindings.locals.values())
        });
        let nodes = touched.chain(&self.summary.tests).flat_map(Expr::descendants);
        let mut indexes: Vec<Expr> = nodes.filter_map(indexing).map(|(_, index)| index.clone()).collect();
        for node in self.looped.body.descendants() {
            if let ExprKind::Mutate(_, Prim::Swap, operands) = &node.kind {
                indexes.extend(operands.iter().map(|operand| self.reader.plain(operand)));
            }
        }
        distinct(indexes.into_iter().filter(|index| self.can_write(index) && self.moves(index)))
    }

    /// The formula with each call that a steady variable holds the value of replaced by that variable.
    pub fn abbreviated(&self, formula: &Expr) -> Expr {
        let steady = self.variables().into_iter().filter(|variable| !self.moves(variable));
        let named = steady.filter_map(|variable| Some((self.start(&variable)?, variable)));
        let calls = named.filter(|(value, _)| matches!(value.kind, ExprKind::Call(_)));
        calls.fold(formula.clone(), |formula, (value, variable)| formula::replaced(&formula, &value, &variable))
    }

    /// What a variable was last given before the loop, in the order of the text, as a formula that stays true.
    pub fn start(&self, variable: &Expr) -> Option<Expr> {
        let function = self.reader.function;
        if let ExprKind::Prim(Prim::Len, operands) = &variable.kind {
            return self.start(&operands[0]).map(|whole| formula::tidy(whole.length()));
        }
        let local = variable.as_local()?;
        let mut start = (local.index() < function.params.len()).then(|| formula::old(local, &variable.ty));
        for node in function.code()?.descendants().take_while(|node| node.site != self.site) {
            match &node.kind {
                ExprKind::Let(bound, value) if *bound == local => start = Some(self.reader.plain(value)),
                ExprKind::Assign(place, value) if place.root == local && place.steps.is_empty() => {
                    start = Some(self.reader.plain(value))
                }
                _ => {}
            }
        }
        start.filter(|start| self.can_write(start) && !self.moves(start))
    }

    /// That at least one turn is done, said of a counter.
    pub fn has_turned(&self) -> Option<Expr> {
        self.counters().iter().find_map(|counter| {
            let start = self.start(counter)?;
            let rises = self.allows(&counter.with(BinaryOp::Ge, &start));
            Some(counter.with(if rises { BinaryOp::Gt } else { BinaryOp::Lt }, &start))
        })
    }

    /// The function's literals and those of the contracts that it calls, in rising order.
    pub fn constants(&self) -> Vec<i128> {
        let (program, function) = (self.reader.program, self.reader.function);
        let callees =
            function.expressions().flat_map(Expr::callees).flat_map(|callee| program.function(callee).contract());
        let literal = |node: &Expr| match &node.kind {
            ExprKind::Negate(operand) => small(operand.as_int()?).map(|value| -value),
            _ => small(node.as_int()?),
        };
        let mut constants: Vec<i128> =
            function.expressions().chain(callees).flat_map(Expr::descendants).filter_map(literal).collect();
        constants.retain(|constant| constant.unsigned_abs() >> 65 == 0);
        constants.extend([0, 1]);
        constants.sort_unstable();
        constants.dedup();
        constants
    }
}
