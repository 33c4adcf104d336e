//! The invariants of an iterator chain's loop: what its turns so far have done, said with quantifiers and with the
//! spec functions of the function's own contract.

mod turn;

use turn::{Action, Event, Fresh, Reader, negated, with_local};

use crate::formula::{all_of, distinct, forall, implied, node, quantified, same, truth};
use crate::ir::{
    Arg, BinaryOp::*, Domain, Ending, Expr, ExprKind, Function, FunctionKind, Local, Loop, Prim, Program, Quantifier,
    Type,
};

/// More calls from the contract would cost more than they find.
const MAX_CALLS: usize = 8;

/// The variants of `Option`.
const NONE: u32 = 0;
const SOME: u32 = 1;

struct Guesser<'a, 'f> {
    reader: Reader<'a, 'f>,
    index: Local,
    start: Expr,
    now: Expr,
    /// The variables from outside that a turn may change.
    changed: Vec<Local>,
    found: Vec<Expr>,
}

/// The variables from outside a chain's loop that it reads or changes.
pub fn scope(looped: &Loop) -> Vec<Local> {
    looped.body.captures().into_iter().collect()
}

pub fn invariants(program: &Program, function: &Function, looped: &Loop, fresh: &mut Fresh) -> Vec<Expr> {
    let Ending::Counter(counter) = looped.ending else { return Vec::new() };
    let mut reader = Reader { program, function, fresh };
    let events = reader.events(looped);
    let mut changed = scope(looped);
    changed.retain(|local| looped.nodes().flat_map(Expr::places).any(|place| place.root == *local));
    let start = crate::formula::sole_value(function, counter.start).filter(|start| start.as_int().is_some());
    let (start, now) = (start.cloned().unwrap_or_else(|| function.read(counter.start)), function.read(counter.index));
    let mut guesser = Guesser { reader, index: counter.index, start, now, changed, found: Vec::new() };
    for (position, event) in events.iter().enumerate() {
        guesser.of_event(event, events.get(position + 1));
    }
    guesser.of_contract(&events);
    let is_formula = |part: &Expr| match &part.kind {
        ExprKind::Call(call) => program.function(call.callee).kind != FunctionKind::Code,
        _ => true,
    };
    distinct(guesser.found.into_iter().filter(|guess| guess.descendants().all(is_formula)))
}

fn is_variant(value: &Expr, variant: u32) -> Expr {
    node(ExprKind::Is(value.clone().into(), variant), Type::Bool)
}

fn content(option: &Expr) -> Option<Expr> {
    let Type::Data(name, held) = &option.ty else { return None };
    let field = ExprKind::Field { of: option.clone().into(), variant: SOME, field: 0 };
    (*name == crate::ir::Name::prelude("Option")).then(|| node(field, held[0].clone()))
}

/// The comparison in `test`, with its sides exchanged.
fn mirrored(test: &Expr) -> Expr {
    let mut test = test.clone();
    match &mut test.kind {
        ExprKind::Not(inner) => **inner = mirrored(inner),
        ExprKind::Binary(_, left, right) => std::mem::swap(left, right),
        ExprKind::Call(call) => call.args.reverse(),
        _ => {}
    }
    test
}

impl Guesser<'_, '_> {
    /// Whether it says the same of an index whenever it is asked.
    fn is_steady(&self, formula: &Expr) -> bool {
        let is_unknown = formula.descendants().any(|part| matches!(part.kind, ExprKind::Arbitrary));
        !is_unknown && !self.changed.iter().any(|local| formula.mentions(*local))
    }

    /// A claim about the index, for every or some index from `lo` up to the present one.
    fn since(&mut self, lo: &Expr, quantifier: Quantifier, claim: &Expr) -> Expr {
        let variable = (self.reader.fresh)(&Type::Exact);
        quantified(quantifier, &variable, lo, &self.now, &with_local(claim, self.index, &variable))
    }

    fn always(&mut self, claim: &Expr) -> Expr {
        self.since(&self.start.clone(), Quantifier::Forall, claim)
    }

    fn once(&mut self, claim: &Expr) -> Expr {
        self.since(&self.start.clone(), Quantifier::Exists, claim)
    }

    fn never(&mut self, guards: &[Expr]) -> Expr {
        let Some((last, earlier)) = guards.split_last() else { return self.now.with(Eq, &self.start) };
        let fails = self.reader.equal(last, &truth(false));
        self.always(&implied(earlier, &fails))
    }

    fn of_event(&mut self, event: &Event, next: Option<&Event>) {
        let function = self.reader.function;
        let (steady, moving): (Vec<Expr>, Vec<Expr>) =
            event.guards.iter().cloned().partition(|guard| self.is_steady(guard));
        let guesses = match &event.action {
            Action::Set(local, _) | Action::Push(local, _) | Action::Insert(local, _)
                if !self.changed.contains(local) =>
            {
                return;
            }
            Action::Leave if moving.is_empty() => vec![self.never(&steady)],
            Action::Leave => return,
            Action::Set(local, found) if next.is_some_and(|next| matches!(next.action, Action::Leave)) => {
                let result = function.read(*local);
                match found.kind {
                    ExprKind::Bool(found) => vec![if found { negated(&result) } else { result }],
                    _ => Vec::from_iter(content(&result).map(|_| is_variant(&result, NONE))),
                }
            }
            Action::Set(local, value) => match &value.kind {
                ExprKind::Construct(SOME, _) => {
                    self.of_selection(&function.read(*local), value, &steady, moving.last())
                }
                ExprKind::Binary(Add, own, step) if own.as_local() == Some(*local) && same(step, &Expr::exact(1)) => {
                    if moving.is_empty() {
                        self.of_count(own, &steady)
                    } else {
                        Vec::new()
                    }
                }
                _ => return,
            },
            Action::Push(local, value) => self.of_pushes(&function.read(*local), value, &steady, moving.is_empty()),
            Action::Insert(local, entry) if moving.is_empty() => {
                self.of_inserts(&function.read(*local), entry, &steady)
            }
            Action::Insert(..) => return,
        };
        self.found.extend(guesses);
    }

    /// `count` goes up by one where the guards hold.
    fn of_count(&mut self, count: &Expr, guards: &[Expr]) -> Vec<Expr> {
        let turns = self.now.with(Sub, &self.start);
        if guards.is_empty() {
            return vec![count.with(Eq, &turns)];
        }
        let mut test = all_of(guards);
        if let [(element, walked)] = &self.walked([&test])[..] {
            let variable = (self.reader.fresh)(&element.ty);
            test.rewrite(&mut |part| {
                if same(part, element) {
                    *part = variable.clone();
                }
            });
            if let (false, Some(element)) = (test.mentions(self.index), variable.as_local()) {
                let counted = ExprKind::Count { sequence: walked.clone().into(), element, predicate: test.into() };
                return vec![count.with(Eq, &node(counted, Type::Exact)), count.with(Le, &turns)];
            }
        }
        vec![count.with(Eq, &Expr::exact(0)).with(Eq, &self.never(guards)), count.with(Le, &turns)]
    }

    /// `best` becomes `value` where the guards hold, if it is `None` or else if that wins a comparison.
    fn of_selection(&mut self, best: &Expr, value: &Expr, guards: &[Expr], replaces: Option<&Expr>) -> Vec<Expr> {
        if content(best).is_none() {
            return Vec::new();
        }
        let (is_none, is_it) = (is_variant(best, NONE), all_of(&[guards, &[best.with(Eq, value)]].concat()));
        let mut guesses = vec![is_none.with(Eq, &self.never(guards))];
        match replaces.map(|replaces| &replaces.kind) {
            Some(ExprKind::Binary(Or, _, wins)) => {
                let is_no_better = negated(wins).with(Or, &mirrored(wins));
                guesses.extend(
                    [self.once(&is_it), self.always(&implied(guards, &is_no_better))].map(|it| is_none.with(Or, &it)),
                );
            }
            _ if guards.is_empty() => {
                guesses.push(is_none.with(Or, &with_local(&is_it, self.index, &self.now.plus(-1))))
            }
            _ => {
                let (last, start) = ((self.reader.fresh)(&Type::Exact), self.start.clone());
                let none_later = self.since(&last.plus(1), Quantifier::Forall, &negated(&all_of(guards)));
                let is_last = with_local(&is_it, self.index, &last).with(And, &none_later);
                guesses.push(is_none.with(Or, &quantified(Quantifier::Exists, &last, &start, &self.now, &is_last)));
            }
        }
        guesses
    }

    /// Unless `is_whole`, there are more guards than these.
    fn of_pushes(&mut self, all: &Expr, value: &Expr, guards: &[Expr], is_whole: bool) -> Vec<Expr> {
        let (position, length) = ((self.reader.fresh)(&Type::Exact), all.length());
        let element = all.prim(Prim::Element, &[&position], all.ty.element().unwrap_or(&value.ty).clone());
        let mut guesses = if is_whole { self.of_count(&length, guards) } else { Vec::new() };
        let each = |claim: &Expr| forall(&position, &Expr::exact(0), &length, claim);
        if guards.is_empty() && is_whole {
            let own = with_local(value, self.index, &self.start.with(Add, &position));
            guesses.push(each(&self.reader.equal(&own, &element)));
            return guesses;
        }
        let mut made: Vec<Expr> = guards.iter().map(|guard| self.reader.equal(guard, &truth(true))).collect();
        made.push(self.reader.equal(value, &element));
        guesses.push(each(&self.once(&all_of(&made))));
        if is_whole {
            guesses.push(self.always(&implied(guards, &all.prim(Prim::Contains, &[value], Type::Bool))));
        }
        guesses
    }

    fn of_inserts(&mut self, map: &Expr, [key, value]: &[Expr; 2], guards: &[Expr]) -> Vec<Expr> {
        let Type::Map(keys, values) = &map.ty else { return Vec::new() };
        let (has, any) = (|key: &Expr| map.prim(Prim::HasKey, &[key], Type::Bool), (self.reader.fresh)(keys));
        let stored = self.reader.equal(value, &map.prim(Prim::Lookup, &[&any], Type::clone(values)));
        let body = has(&any).with(Implies, &self.once(&all_of(&[guards, &[any.with(Eq, key), stored]].concat())));
        let variable = any.as_local().expect("it is a variable");
        let only =
            ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain: Domain::Type, body: body.into() };
        vec![self.always(&implied(guards, &has(key))), node(only, Type::Bool)]
    }

    /// Each element that a turn reads by the index, with the part of its sequence that the turns so far have read.
    fn walked<'e>(&self, formulas: impl IntoIterator<Item = &'e Expr>) -> Vec<(Expr, Expr)> {
        let reads = formulas.into_iter().flat_map(Expr::descendants).filter(|part| match &part.kind {
            ExprKind::Prim(Prim::Element | Prim::Index, operands) => {
                operands[1].mentions(self.index) && !operands[0].mentions(self.index) && self.is_steady(part)
            }
            _ => false,
        });
        let falls = |part: &Expr| matches!(&part.kind, ExprKind::Binary(Sub, _, right) if right.mentions(self.index));
        let each = distinct(reads.cloned()).into_iter().filter_map(|read| {
            let ExprKind::Prim(_, operands) = &read.kind else { return None };
            let (first, next) = (with_local(&operands[1], self.index, &self.start), &operands[1]);
            let [lo, hi] =
                if next.descendants().any(falls) { [next.plus(1), first.plus(1)] } else { [first, next.clone()] };
            let part = operands[0].prim(Prim::Window, &[&lo, &hi], operands[0].ty.clone());
            Some((read, part))
        });
        each.collect()
    }

    /// That a variable is what a spec function of the contract gives for the elements or the numbers so far.
    fn of_contract(&mut self, events: &[Event]) {
        let (program, function) = (self.reader.program, self.reader.function);
        let formulas = events.iter().flat_map(|event| match &event.action {
            Action::Set(_, value) | Action::Push(_, value) => [Some(value)].into_iter().flatten().chain(&event.guards),
            Action::Leave | Action::Insert(..) => [None].into_iter().flatten().chain(&event.guards),
        });
        let parts: Vec<Expr> = self.walked(formulas).into_iter().map(|(_, part)| part).collect();
        let is_spec_call = |part: &&Expr| part.as_call().is_some_and(|call| program.function(call.callee).is_spec());
        let calls = distinct(function.nodes().filter(is_spec_call).cloned());
        let (accumulators, mut guesses) =
            (Vec::from_iter(self.changed.iter().map(|local| function.read(*local))), Vec::new());
        for call in calls.iter().take(MAX_CALLS) {
            let is_alike = |value: &Expr| value.ty.is_integer() && call.ty.is_integer() || is_like(&value.ty, &call.ty);
            let call = self.reader.copy(call);
            for so_far in self.partial_calls(&call, &parts) {
                for variable in &accumulators {
                    guesses.extend(is_alike(variable).then(|| variable.with(Eq, &so_far)));
                    let held = content(variable).filter(is_alike);
                    guesses.extend(held.map(|held| is_variant(variable, NONE).with(Or, &held.with(Eq, &so_far))));
                }
            }
        }
        self.found.extend(guesses);
    }

    /// The call with the walked parts for its sequences, or with the index for one of its integers.
    fn partial_calls(&self, whole: &Expr, parts: &[Expr]) -> Vec<Expr> {
        let args: Vec<&Expr> = whole.as_call().into_iter().flat_map(|call| call.values()).collect();
        let mut ways: Vec<Vec<(usize, Expr)>> = Vec::new();
        let sequences: Vec<usize> =
            (0..args.len()).filter(|at| parts.iter().any(|part| is_like(&part.ty, &args[*at].ty))).collect();
        if sequences.len() == parts.len() && parts.len() > 1 {
            ways.push(sequences.iter().copied().zip(parts.iter().cloned()).collect());
        }
        ways.extend(sequences.iter().map(|at| vec![(*at, parts[0].clone())]));
        for at in (0..args.len()).filter(|at| args[*at].ty.is_integer()) {
            ways.extend([self.now.clone(), self.now.plus(-1)].map(|count| vec![(at, count)]));
        }
        let function = self.reader.function;
        let is_known = |arg: &Expr| arg.captures().iter().all(|local| local.index() < function.params.len());
        let each = ways.into_iter().filter_map(|way| {
            let is_whole = (0..args.len()).all(|at| way.iter().any(|(own, _)| *own == at) || is_known(args[at]));
            let fits = way.iter().all(|(at, arg)| is_like(&arg.ty, &args[*at].ty));
            let mut partial = whole.clone();
            let ExprKind::Call(call) = &mut partial.kind else { return None };
            way.into_iter().for_each(|(at, arg)| call.args[at] = Arg::Value(arg));
            (is_whole && fits).then_some(partial)
        });
        each.collect()
    }
}

/// Whether a contract takes a value of one type for one of the other.
fn is_like(one: &Type, other: &Type) -> bool {
    one.is_integer() && other.is_integer()
        || one.has_head_of(other) && one.arguments().into_iter().zip(other.arguments()).all(|(a, b)| is_like(a, b))
}
