//! A generated program, and what runs show of each of its functions. No prover has a part in that.

use super::Tally;
use crate::generated::{self, Checked, MODULE, checked};
use forge::eval::{Inconclusive, Outcome, Settings, Value, literal};
use forge::ir::{Arg, Expr, ExprKind, Function, FunctionKind, GoalKind, Obligation, Program, Type};
use forge::ladder::{self, Argument, Context, EngineChoice, Options};
use forge::prove::{Cancel, Solvers};
use forge::search::{self, Generator};
use forge::session::Overflow;

/// In seconds of Z3's steps.
pub const BUDGET: f64 = 0.01;
const FUEL: u64 = 50_000;
const FRESH_INPUTS: usize = 24;

pub struct Specimen<'a> {
    pub seed: u64,
    pub text: String,
    pub overflow: Overflow,
    checked: Checked,
    inputs: Vec<(String, Vec<Vec<Value>>)>,
    solvers: &'a Solvers,
}

/// A function, with what one engine proves of it and what runs break.
pub struct Subject<'a> {
    pub context: &'a Context<'a>,
    pub function: &'a Function,
    pub argument: Argument,
    /// Each with the first input that broke it.
    pub broken: Vec<(Obligation, Vec<Value>)>,
    /// Of its runs.
    pub tally: Tally,
}

impl<'a> Specimen<'a> {
    pub fn new(seed: u64, solvers: &'a Solvers) -> Self {
        Self::of(generated::learned(seed, 0), seed, solvers)
    }

    pub fn of(generated::Learned { text, inputs }: generated::Learned, seed: u64, solvers: &'a Solvers) -> Self {
        let checked = checked(&text);
        assert!(checked.errors.is_empty(), "forge refuses the program of seed {seed}:\n{}{text}", checked.errors);
        let overflow = if seed % 11 == 10 { Overflow::Trap } else { Overflow::Prove };
        Specimen { seed, text, overflow, checked, inputs, solvers }
    }

    /// The laws, and then the generated functions. One that rests on an unproved law or lemma, or may use a lemma past
    /// its parameters' ranges, is left out, since no run of it would notice that those are false.
    pub fn each_subject(
        &self,
        engine: EngineChoice,
        mut check: impl FnMut(Subject) -> Result<(), String>,
    ) -> Result<(), String> {
        let (program, trap_overflow) = (&*self.checked.program, self.overflow == Overflow::Trap);
        let (options, cancel) =
            (Options { trap_overflow, budget: BUDGET, bound: 2, engine, fallback_on: None }, Cancel::new());
        let context = &Context::new(program, &options, self.solvers, &cancel);
        let own = || program.functions().filter(|function| function.name.module == MODULE && function.code().is_some());
        let laws = own().filter(|function| function.is_law()).map(|law| (law, &[][..]));
        let generated = self
            .inputs
            .iter()
            .map(|(name, inputs)| (own().find(|f| f.name.item == name.as_str()).unwrap(), &inputs[..]));
        let (mut doubts_a_law, mut doubted) = (false, Vec::new());
        for (function, inputs) in laws.chain(generated) {
            let uses_laws = program.all_dependencies(function).iter().any(|name| program.function(*name).is_law());
            if doubts_a_law && uses_laws || program.dependencies(function).iter().any(|name| doubted.contains(name)) {
                continue;
            }
            let argument = ladder::argument(context, function);
            let mut subject = Subject { context, function, argument, broken: Vec::new(), tally: Tally::default() };
            doubts_a_law |= function.is_law() && !subject.is_proved();
            doubted.extend((function.kind == FunctionKind::Lemma && !subject.is_proved()).then_some(function.name));
            if subject.may_overstretch_a_lemma() {
                continue;
            }
            subject.run(inputs)?;
            check(subject).map_err(|found| format!("in `{}`, {found}", function.name))?;
        }
        Ok(())
    }

    pub fn describe(&self, subject: &Subject, obligation: Obligation) -> String {
        let (sources, function) = (&self.checked.sources, &subject.argument.function);
        let span = function.span(obligation.site);
        let broken = subject.broken.iter().find(|(broken, _)| *broken == obligation);
        let by = broken
            .map(|(_, inputs)| format!(", which ({}) breaks,", spelled(subject.context.program, function, inputs)));
        let (kind, line) = (obligation.kind.label(), sources.line(span));
        format!("the {kind} goal of `{}` on line {line}{}", sources.snippet(span), by.unwrap_or_default())
    }
}

fn spelled(program: &Program, function: &Function, inputs: &[Value]) -> String {
    let each = inputs.iter().zip(&function.locals).map(|(value, local)| literal(program, value, &local.ty));
    each.collect::<Vec<_>>().join(", ")
}

impl Subject<'_> {
    pub fn is_proved(&self) -> bool {
        self.argument.goals().all(|(_, goal)| self.argument.proves(goal.obligation))
    }

    fn may_overstretch_a_lemma(&self) -> bool {
        let is_doubted = |arg: &Arg| {
            let Arg::Value(value) = arg else { return false };
            let obligation = Obligation { kind: GoalKind::Conforms, site: value.site };
            self.argument.goals().any(|(_, goal)| goal.obligation == obligation) && !self.argument.proves(obligation)
        };
        self.function.expressions().flat_map(Expr::descendants).any(|expr| {
            matches!(&expr.kind, ExprKind::Call(call)
                if self.context.program.function(call.callee).kind == FunctionKind::Lemma && call.args.iter().any(is_doubted))
        })
    }

    pub fn is_broken(&self, obligation: Obligation) -> bool {
        self.broken.iter().any(|(broken, _)| *broken == obligation)
    }

    /// With the invariants and measures that were inferred, so that those are run too.
    fn run(&mut self, learned: &[Vec<Value>]) -> Result<(), String> {
        let (program, function) = (self.context.program, &self.argument.function);
        let settings = Settings { fuel: FUEL, annotations: true, trap_overflow: self.context.options.trap_overflow };
        let runner = search::runner(program, function, settings, &|| false);
        let mut generator = Generator::new(program, function, &|| false);
        let is_narrow = |ty: &Type| *ty == Type::Bool || matches!(ty, Type::Int(int) if int.bits == 8);
        let are_narrow = function.locals[..function.params.len()].iter().all(|local| is_narrow(&local.ty));
        let whole = generator.all(if are_narrow { 1 << 16 } else { 1 << 10 });
        self.tally.add("functions run on every input", whole.is_some());
        let sampled =
            || learned.iter().cloned().chain((0..FRESH_INPUTS).map(|turn| generator.fresh(2 + turn % 5))).collect();
        for (seed, inputs) in (0..).zip(whole.unwrap_or_else(sampled)) {
            // The seed varies what boundaries, function parameters and races give.
            let outcome = runner.run_seeded(&inputs, &[], seed % 3).outcome;
            self.tally.add("runs that met the req", matches!(outcome, Outcome::Returned(_) | Outcome::Fault(_)));
            match outcome {
                Outcome::Fault(fault) if fault.function == function.name && !self.is_broken(fault.obligation) => {
                    self.broken.push((fault.obligation, fault.recursive_call.unwrap_or(inputs)));
                }
                Outcome::Inconclusive(Inconclusive::IllTyped) => {
                    return Err(format!(
                        "`{}({})` met an ill-typed value",
                        function.name,
                        spelled(program, function, &inputs)
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
