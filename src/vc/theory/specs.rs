//! Functions that contracts call. A recursive one is a chain of synonyms, each defined through the next,
//! so that a solver unfolds it only so far. One that is not proved to end has no definition at all.

use dashu_int::ops::BitTest;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Role, Theory};
use crate::ir::{Expr, ExprKind, Function, FunctionKind, Hint, Instance, Name, Origin, Prover, Type, View};
use crate::vc::symbolic::{Reading, Unfolding};
use crate::vc::term::{Op, Symbol, Term};
use crate::vc::{Lemma, LemmaUse};

/// Calls on constants are computed, up to this many for one function's goals.
const MAX_COMPUTATIONS: u32 = 2000;
/// Or this many, where a proof asks for it with `by (compute)`.
const MAX_REQUESTED_COMPUTATIONS: u32 = 50_000;
/// No hint unfolds a recursion deeper.
const MAX_FUEL: u32 = 128;

/// Squaring at each call would soon fill the memory.
const MAX_COMPUTED_BITS: usize = 1024;

const MAX_TABLE_ROWS: u32 = 100;

/// What a proof says of the spec functions in it.
#[derive(Default)]
pub struct Hints {
    /// Each with the fuel that is asked for.
    revealed: FxHashMap<Name, u32>,
    hidden: FxHashSet<Name>,
    /// It has a `by (compute)`, which sees through what is opaque.
    computes: bool,
}

impl Hints {
    pub fn of(function: &Function) -> Hints {
        let mut hints = Hints::default();
        for hint in function.hints() {
            match hint {
                Hint::Reveal(name) => _ = hints.revealed.entry(name).or_default(),
                Hint::Fuel(name, fuel) => {
                    let most = hints.revealed.entry(name).or_default();
                    *most = fuel.min(MAX_FUEL).max(*most);
                }
                Hint::Hide(name) => _ = hints.hidden.insert(name),
                Hint::Prover(prover) => hints.computes |= prover == Prover::Compute,
                Hint::Broadcast(_) => {}
            }
        }
        hints
    }
}

pub fn computations(function: &Function) -> u32 {
    let is_requested = function.hints().any(|hint| hint == Hint::Prover(Prover::Compute));
    if is_requested { MAX_REQUESTED_COMPUTATIONS } else { MAX_COMPUTATIONS }
}

fn quantifies(function: &Function) -> bool {
    function.expressions().flat_map(Expr::descendants).any(|expr| matches!(expr.kind, ExprKind::Quantify { .. }))
}

/// The spec functions that a Verus proof calls under a quantifier. Its author counts on each call as a trigger, so
/// these keep their names and are not written out. So does any function that has a quantifier inside.
pub fn triggering(view: &View) -> FxHashSet<Name> {
    let others = view.assumed().filter(|function| function.is_rust() && function.name != view.subject.name);
    let read = others.flat_map(|function| function.contract().chain(function.code().filter(|_| function.is_spec())));
    let nodes = view.subject.expressions().chain(read).filter(|_| view.subject.is_rust()).flat_map(Expr::descendants);
    let mut names = FxHashSet::default();
    for node in nodes {
        if let ExprKind::Quantify { variable, body, .. } = &node.kind {
            let claim = body.without_steps();
            let open = claim.descendants().filter(|inner| inner.as_call().is_some() && inner.mentions(*variable));
            names.extend(open.filter_map(Expr::as_call).map(|call| call.callee));
        }
    }
    let written: FxHashSet<Name> = view.assumed().filter(|it| it.origin != Origin::Library).map(|it| it.name).collect();
    names.retain(|name| written.contains(name));
    names
}

impl Theory<'_> {
    /// How deep a spec function is unfolded: as deep as a hint asks for any in its cycle.
    pub fn fuel_for(&self, name: Name) -> u32 {
        let asked = self.view.cycle(name).iter().filter_map(|member| self.hints.revealed.get(member));
        asked.fold(self.fuel, |most, fuel| most.max(*fuel))
    }

    fn is_defined(&self, instance: &Instance) -> bool {
        let FunctionKind::Spec { opaque } = self.function(instance.name).kind else { return false };
        let is_hidden = opaque || self.hints.hidden.contains(&instance.name);
        (!is_hidden || self.hints.revealed.contains_key(&instance.name)) && self.has_definition(instance)
    }

    /// Whether it is a spec function with a body that is known to end.
    fn has_definition(&self, instance: &Instance) -> bool {
        let function = self.function(instance.name);
        function.is_spec()
            && function.code().is_some()
            && (self.view.cycle(function.name).is_empty()
                || self.knowledge.ending.contains(&function.name) && self.keeps_contracts(instance))
    }

    /// Whether a spec function is defined only where this parameter is valid. In Rust every argument is, so only the
    /// proof that a recursion ends needs it said.
    pub fn guards(&self, function: &Function, param: crate::ir::Local) -> bool {
        let ty = &function.local(param).ty;
        match function.is_rust() {
            true => !self.view.cycle(function.name).is_empty() && !self.view.may_hold_collections(ty),
            false => *ty == Type::Natural,
        }
    }

    /// Whether a spec function's symbol is said to be in its result's range. It is defined only where its body is.
    pub fn has_range(&self, function: &Function) -> bool {
        let is_written_out = || {
            function.kind == FunctionKind::Spec { opaque: false }
                && function.code().is_some()
                && !quantifies(function)
                && self.view.cycle(function.name).is_empty()
        };
        function.is_spec()
            && matches!(function.result_type(), Type::Natural | Type::Int(_))
            && !(function.is_rust() && is_written_out())
    }

    /// The value of a spec function or a mathematical one. A recursive one may be unfolded `fuel` more times.
    pub fn apply_spec(&mut self, instance: &Instance, args: &[Term], fuel: u32) -> Term {
        let (function, instance) = (self.function(instance.name), &*super::routine::by_shape(instance));
        if let Some(forward) = &function.ties.forward {
            return self.apply_value(function, instance, &args[..=forward.arity], forward.slot);
        }
        let computes = self.computations > 0 && args.iter().all(|arg| self.is_constant(*arg));
        let (is_defined, is_forced) =
            (self.is_defined(instance), computes && self.hints.computes && !quantifies(function));
        if !(is_defined || is_forced && self.has_definition(instance)) {
            let as_stated = |arg: &Term| if instance.name.is_parametric() { self.as_pushes(*arg) } else { *arg };
            let args: Vec<Term> = args.iter().map(as_stated).collect();
            return self.apply_symbol(instance, &args, 0);
        }
        let key = (instance.clone(), args.to_vec());
        if let Some(known) = self.expansions.get(&key) {
            return *known;
        }
        let is_recursive = !self.view.cycle(instance.name).is_empty();
        let is_a_trigger = self.triggering.contains(&instance.name);
        // A quantifier stays behind its function's name, which then serves as a trigger.
        if quantifies(function) || (is_recursive || is_a_trigger) && !computes {
            return self.apply_symbol(instance, args, if is_recursive { fuel } else { 0 });
        }
        self.computations -= u32::from(is_recursive);
        let is_outermost =
            (is_recursive || is_a_trigger || !is_defined) && !std::mem::replace(&mut self.is_computing, true);
        let Unfolding { defined, value, .. } = self.unfold(instance, args, fuel);
        self.is_computing &= !is_outermost;
        let result = if self.terms.as_bool(defined) == Some(true) {
            value
        } else {
            let unknown = self.apply_symbol(instance, args, 0);
            self.terms.ite(defined, value, unknown)
        };
        self.expansions.insert(key, result);
        if is_outermost && (self.hints.computes || self.subject.is_rust()) {
            self.record_value(instance, args, result);
        }
        result
    }

    /// Keeps what a call on constants came to, for the calls on unknowns that turn out to equal those.
    fn record_value(&mut self, instance: &Instance, args: &[Term], value: Term) {
        let call = self.apply_symbol(instance, args, 0);
        if let Op::Apply(symbol) = self.terms.node(call).op
            && self.terms.is_ground(value)
        {
            let fact = self.terms.eq(call, value);
            self.terms.add_axiom(symbol, fact);
        }
    }

    /// `value as nat` in a Verus spec.
    pub fn clipped(&mut self, value: Term) -> Term {
        let fits = self.terms.non_negative(value);
        if self.terms.as_bool(fits) == Some(true) {
            return value;
        }
        let other = self.operation(Role::Clipped, &[value], crate::vc::term::Sort::Int, |theory, symbol, args| {
            let any = theory.terms.apply(symbol, args);
            let is_natural = theory.terms.non_negative(any);
            theory.axiom(symbol, &[&[any]], &[], is_natural);
        });
        self.terms.ite(fits, value, other)
    }

    fn is_constant(&self, term: Term) -> bool {
        let node = self.terms.node(term);
        match (&node.op, self.elements.get(&term)) {
            (Op::Bool(_), _) => true,
            (Op::Int(value), _) => value.bit_len() <= MAX_COMPUTED_BITS,
            (Op::Construct(_), _) => node.args.iter().all(|field| self.is_constant(*field)),
            (_, elements) => elements.is_some_and(|elements| elements.iter().all(|element| self.is_constant(*element))),
        }
    }

    pub fn unfold(&mut self, instance: &Instance, args: &[Term], fuel: u32) -> Unfolding {
        Reading::new(self.function(instance.name), instance, args).with_fuel(instance.name, fuel).body(self)
    }

    pub fn apply_symbol(&mut self, instance: &Instance, args: &[Term], fuel: u32) -> Term {
        let (function, instance) = (self.function(instance.name), &*super::routine::by_shape(instance));
        let result = self.sort(&function.result_type().substitute(&instance.type_args));
        self.operation(Role::Function(instance.clone(), fuel), args, result, |theory, symbol, args| {
            if theory.has_range(function) && fuel == 0 {
                let call = theory.terms.apply(symbol, args);
                let is_in_range = theory.valid(call, function.result_type());
                theory.axiom(symbol, &[&[call]], &[], is_in_range);
            }
            if theory.is_defined(instance) {
                theory.define_layer(instance, symbol, args, fuel);
            } else {
                theory.define_congruence(symbol, symbol);
                theory.define_code(instance, symbol, args);
            }
            if fuel == 0 {
                theory.state_routine_lemmas(instance, symbol);
            }
        })
    }

    fn define_layer(&mut self, instance: &Instance, symbol: Symbol, args: &[Term], fuel: u32) {
        let call = self.terms.apply(symbol, args);
        let is_recursive = !self.view.cycle(instance.name).is_empty();
        if fuel > 0 {
            let synonym = self.apply_symbol(instance, args, fuel - 1);
            let equal = self.terms.eq(call, synonym);
            self.axiom(symbol, &[&[call]], &[], equal);
            let Unfolding { defined, value, .. } = self.unfold(instance, args, fuel - 1);
            let definition = self.terms.eq(call, value);
            self.axiom(symbol, &[&[call]], &[defined], definition);
            if is_recursive
                && fuel == self.fuel_for(instance.name)
                && let Op::Apply(twin) = self.terms.node(synonym).op
            {
                self.define_congruence(symbol, twin);
            }
        } else if !is_recursive {
            if quantifies(self.function(instance.name)) || self.triggering.contains(&instance.name) {
                let Unfolding { defined, value, .. } = self.unfold(instance, args, 0);
                let definition = self.terms.eq(call, value);
                self.axiom(symbol, &[&[call]], &[defined], definition);
            }
        } else {
            let Unfolding { defined, value, .. } =
                Reading::new(self.function(instance.name), instance, args).base_cases(self);
            let definition = self.terms.eq(call, value);
            self.axiom(symbol, &[&[call]], &[defined], definition);
            // Lemmas are there only once a proof has failed without help.
            if self.knowledge.lemmas.iter().any(|lemma| lemma.about == instance.name) {
                self.define_by_table(instance, symbol, args);
            }
        }
        for lemma in self.knowledge.lemmas.iter().filter(|lemma| lemma.about == instance.name) {
            let (trigger_fuel, statement_fuel) = match lemma.usage {
                LemmaUse::Always => (0, 0),
                LemmaUse::Once | LemmaUse::Sum(_) => (self.fuel_for(instance.name), self.fuel_for(instance.name) - 1),
            };
            if trigger_fuel == fuel {
                self.state_lemma(lemma, instance, symbol, [trigger_fuel, statement_fuel]);
            }
            if let (LemmaUse::Sum(summed), 0) = (lemma.usage, fuel) {
                self.define_sum(lemma, instance, symbol, args, summed);
            }
        }
    }

    /// A function of one natural that soon outgrows 64 bits, as a factorial does, is listed up to there.
    fn define_by_table(&mut self, instance: &Instance, symbol: Symbol, args: &[Term]) {
        let function = self.function(instance.name);
        let ([param], [index]) = (&function.params[..], args) else { return };
        if function.local(param.local).ty != Type::Natural {
            return;
        }
        let (call, mut rows) = (self.terms.apply(symbol, args), Vec::new());
        for row in 0..MAX_TABLE_ROWS {
            let row = self.terms.int(row);
            let was_computing = std::mem::replace(&mut self.is_computing, true);
            let value = self.apply_spec(instance, &[row], 0);
            self.is_computing = was_computing;
            let Some(is_last) = self.terms.as_int(value).map(|value| value.bit_len() > 64) else { return };
            let (is_row, has_value) = (self.terms.eq(*index, row), self.terms.eq(call, value));
            rows.push(self.terms.implies(is_row, has_value));
            if is_last {
                let table = self.terms.and(&rows);
                return self.axiom(symbol, &[&[call]], &[], table);
            }
        }
    }

    fn state_lemma(&mut self, lemma: &Lemma, instance: &Instance, symbol: Symbol, [trigger_fuel, fuel]: [u32; 2]) {
        let statement = &lemma.statement;
        let variables = self.variables(statement, &instance.type_args);
        let reading = Reading::new(statement, instance, &variables);
        let on_mention = reading.clone().with_fuel(lemma.about, trigger_fuel);
        let trigger: Vec<Term> = lemma.trigger.iter().map(|part| on_mention.value(self, part)).collect();
        let claim = reading.with_fuel(lemma.about, fuel).statement(self);
        self.axiom(symbol, &[&trigger], &[], claim);
    }
}
