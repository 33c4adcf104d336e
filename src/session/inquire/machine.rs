//! `:machine` and `:step`: draws a machine from its runs, and performs one run a step at a time, without effects.

use indexmap::IndexSet;

use super::{Answered, Inquirer, usage};
use crate::check::type_name;
use crate::diagnostic::FileId;
use crate::eval::{self, Outcome, Value, broken_invariant, literal};
use crate::ir::{Function, Machine, MachineMove};
use crate::search::{self, Explorer, Graph};
use crate::session::report::{self, Arrow, Diagram, Insight, Offer, Stepping, Trace};
use crate::session::{Overflow, evaluate, run};
use crate::syntax::{ast, parse_expression};

const DRAWING_FUEL: u64 = 800_000;
const GUARD_FUEL: u64 = 100_000;

/// A run that the user is stepping through. It is kept as text, and so follows edits.
#[derive(Clone)]
pub struct Walk {
    pub machine: String,
    pub steps: Vec<String>,
}

impl Walk {
    /// With the steps of `text`, which are separated by commas.
    pub fn with(&self, text: &str) -> Answered<Walk> {
        let list = format!("[{text}]");
        let Ok(ast::ExprKind::Array(steps)) = parse_expression(FileId::default(), &list).map(|parsed| parsed.kind)
        else {
            return Err(usage(format!("`{text}` is not a step"), "write `:step ship`, or `:step pay(3), ship`"));
        };
        let more = steps.iter().map(|step| list[step.span.range()].to_owned());
        Ok(Walk { machine: self.machine.clone(), steps: self.steps.iter().cloned().chain(more).collect() })
    }
}

impl<'a> Inquirer<'a> {
    fn machine(&self, name: &str) -> Answered<Machine<'a>> {
        let (function, rest) = self.function(name)?;
        let machine = Machine::of(&self.project.checked.program, function).filter(|_| rest.is_empty());
        machine.ok_or_else(|| {
            usage(format!("`{name}` is not a machine"), "declare one with `machine NAME for TYPE { … }`")
        })
    }

    fn exploring<T>(&self, machine: &Machine, work: impl FnOnce(&Explorer) -> T) -> T {
        work(&Explorer::new(machine, self.settings.overflow == Overflow::Trap, &|| {
            self.evaluator.cancel.is_cancelled()
        }))
    }

    /// Takes the first step for the user where there is no choice.
    pub fn start_walk(&self, name: &str) -> Answered<Walk> {
        let machine = self.machine(name)?;
        let inits: Vec<&Function> = machine.moves.iter().filter(|each| each.is_init).map(|each| each.callee).collect();
        let only = inits.iter().filter(|init| inits.len() == 1 && init.params.is_empty());
        let walk = Walk { machine: name.into(), steps: only.map(|init| init.name.to_string()).collect() };
        let can_start = self.states(&machine, &walk.steps).is_ok();
        Ok(if can_start { walk } else { Walk { steps: Vec::new(), ..walk } })
    }

    pub fn diagram(&self, name: &str) -> Answered<Diagram> {
        Ok(self.draw(&self.machine(name)?, &[])?.0)
    }

    pub fn stepping(&self, walk: &Walk) -> Answered<Insight> {
        let machine = self.machine(&walk.machine)?;
        let (run, states): (Vec<_>, Vec<_>) = self.states(&machine, &walk.steps)?.into_iter().unzip();
        let (state, program) = (states.last(), machine.program);
        let (diagram, node) = self.draw(&machine, &run)?;
        let held = state.map(|state| Value::data(0, vec![state.clone()]));
        let broken = held.and_then(|held| broken_invariant(program, &held, &machine.wrapper()));
        let offers = machine.moves.iter().filter(|each| each.is_init == state.is_none());
        Ok(Insight::Machine(Box::new(Stepping {
            diagram,
            run: run.iter().map(|step| machine.step_text(step)).collect(),
            state: state.map(|state| literal(program, state, machine.state)),
            node: node.filter(|_| broken.is_none()),
            broken: broken.map(|name| self.wording(program.function(name)).source(Function::NAME_SITE)),
            offers: offers.map(|each| self.offer(each, state)).collect(),
        })))
    }

    /// A machine's counterexample, with the state after each step.
    pub(super) fn trace_machine(&self, machine: &Machine, found: &eval::Counterexample) -> Trace {
        let (function, sources, mut state) = (machine.function, &self.project.sources, None);
        let (run, mut steps) = (machine.run_of(found.inputs()), Vec::new());
        self.exploring(machine, |explorer| {
            for (number, step) in (1..).zip(&run) {
                let Outcome::Returned(returned) = explorer.take(state.as_ref(), step).outcome else { break };
                let values = [("state".into(), literal(machine.program, &returned.result, machine.state))];
                let line = sources.line(machine.moves[step.index].callee.span(Function::NAME_SITE));
                steps.push(report::Step {
                    number,
                    line,
                    text: machine.step_text(step),
                    values: values.into_iter().collect(),
                });
                state = Some(returned.result);
            }
        });
        let wording = self.wording(function);
        let clause = wording.related(found.obligation()).map(|(span, _)| span);
        Trace {
            call: wording.call(found.inputs()),
            file: sources.path(function.span(Function::NAME_SITE).file).into(),
            inputs: Default::default(),
            steps,
            ending: clause
                .map_or_else(|| wording.fault(found.fault()), |span| format!("{} is false", wording.quote(span))),
            ending_line: clause.map(|span| sources.line(span)),
            fails: true,
            because: Vec::new(),
        }
    }

    /// Each step, with the state after it.
    fn states(&self, machine: &Machine, texts: &[String]) -> Answered<Vec<(search::Step, Value)>> {
        let mut taken: Vec<(search::Step, Value)> = Vec::new();
        for text in texts {
            let state = taken.last().map(|(_, state)| state);
            let step = self.step(machine, text, state.is_none())?;
            match self.exploring(machine, |explorer| explorer.take(state, &step).outcome) {
                Outcome::Returned(returned) => taken.push((step, returned.result)),
                stopped => {
                    let (why, _) = super::trace::ending(self.wording(machine.moves[step.index].callee), &stopped);
                    return Err(usage(format!("`{text}` cannot be taken: {why}"), "`:back` takes back a step"));
                }
            }
        }
        Ok(taken)
    }

    fn step(&self, machine: &Machine, text: &str, is_init: bool) -> Answered<search::Step> {
        let (path, arguments) = match parse_expression(FileId::default(), text).map(|parsed| parsed.kind) {
            Ok(ast::ExprKind::Path(path)) => (Some(path), Vec::new()),
            Ok(ast::ExprKind::Call { callee, args }) => (Some(callee), args),
            _ => (None, Vec::new()),
        };
        let fits = |each: &MachineMove| {
            each.is_init == is_init
                && path
                    .as_ref()
                    .is_some_and(|path| each.callee.name.item.rsplit("::").next() == Some(&path.last().name))
                && each.callee.params.len() == arguments.len() + usize::from(!is_init)
        };
        let Some(index) = machine.moves.iter().position(fits) else {
            let known: Vec<String> =
                machine.moves.iter().filter(|each| each.is_init == is_init).map(signature).collect();
            let help = if known.is_empty() {
                "it has no transitions".into()
            } else {
                format!("choose from {}", known.join(", "))
            };
            return Err(usage(format!("`{text}` is not a step that `{}` can take now", machine.function.name), help));
        };
        let (mut sources, module) = (self.project.sources.clone(), machine.function.name.module);
        let locals = &machine.moves[index].callee.locals[usize::from(!is_init)..];
        let values = arguments.iter().zip(locals).map(|(argument, local)| {
            self.evaluator.literal(
                &mut sources,
                crate::session::Document::ENTRY,
                &text[argument.span.range()],
                &module,
                &local.ty,
            )
        });
        let arguments: Result<Vec<Value>, _> = values.collect();
        Ok(search::Step { index, arguments: arguments.map_err(|errors| evaluate::failed(&sources, errors))? })
    }

    fn offer(&self, each: &MachineMove, state: Option<&Value>) -> Offer {
        let (callee, program) = (each.callee, &self.project.checked.program);
        let settings = eval::Settings { fuel: GUARD_FUEL, annotations: false, trap_overflow: false };
        let given = &callee.params[usize::from(!each.is_init)..];
        let inputs: Vec<Value> = state.cloned().into_iter().chain(given.iter().map(|_| Value::UNIT)).collect();
        let runner = search::runner(program, callee, settings, &|| false);
        let mut clauses =
            callee.requires.iter().filter(|clause| given.iter().all(|param| !clause.expr.mentions(param.local)));
        let false_one =
            clauses.find(|clause| runner.evaluate(&clause.expr, &inputs, &inputs) == Some(Value::Bool(false)));
        Offer { step: signature(each), blocked_by: false_one.map(|clause| self.wording(callee).source(clause.site)) }
    }

    /// With the node at which `walked` ends.
    fn draw(&self, machine: &Machine, walked: &[search::Step]) -> Answered<(Diagram, Option<usize>)> {
        let survey = self.verdict(machine.function)?.survey.clone().unwrap_or_default();
        let known: Vec<_> =
            survey.rare_runs.iter().map(|inputs| machine.run_of(inputs)).chain([walked.to_vec()]).collect();
        let (graph, end) = self.exploring(machine, |explorer| {
            let next = |state: Option<Value>, step| match explorer.take(state.as_ref(), step).outcome {
                Outcome::Returned(returned) => Some(returned.result),
                _ => None,
            };
            (explorer.explore(&known, DRAWING_FUEL, &mut |_| false), walked.iter().fold(None, next))
        });
        let mut nodes = IndexSet::new();
        let node_of: Vec<Option<usize>> =
            labels(machine, &graph).into_iter().map(|label| Some(nodes.insert_full(label?).0)).collect();
        let arrows = graph.edges.iter().filter_map(|&(from, index, to)| {
            Some((from.map_or(Some(None), |from| node_of[from].map(Some))?, index, node_of[to]?))
        });
        let arrow =
            |(from, index, to): (_, usize, _)| Arrow { from, to, step: machine.moves[index].callee.name.to_string() };
        let broken = graph.broken.values().map(|run| format!("the run {} breaks the invariant", machine.run_text(run)));
        let unused = run::unused(&self.project.sources, machine, &survey).into_iter().map(|said| said.message);
        let diagram = Diagram {
            name: machine.function.name.to_string(),
            state_type: type_name(machine.state, &[], machine.function.spelling),
            nodes: nodes.into_iter().collect(),
            arrows: arrows.collect::<std::collections::BTreeSet<_>>().into_iter().map(arrow).collect(),
            remarks: broken.chain(unused).collect(),
            explored: graph.states.len(),
            complete: graph.is_whole,
        };
        Ok((diagram, end.and_then(|end| node_of[graph.states.get_index_of(&end)?])))
    }
}

fn signature(each: &MachineMove) -> String {
    let callee = each.callee;
    let parameters: Vec<String> =
        (usize::from(!each.is_init)..callee.params.len()).map(|at| evaluate::parameter(callee, at)).collect();
    if parameters.is_empty() { callee.name.to_string() } else { format!("{}({})", callee.name, parameters.join(", ")) }
}

/// For each state; none where it goes by the transitions, and those were not all tried.
fn labels(machine: &Machine, graph: &Graph) -> Vec<Option<String>> {
    let switches = machine.switches();
    if !switches.is_empty() {
        let label =
            |state| switches.iter().map(|switch| switch.text(switch.position(state))).collect::<Vec<_>>().join(", ");
        return graph.states.keys().map(|state| Some(label(state))).collect();
    }
    let mut allowed = vec![std::collections::BTreeSet::new(); graph.states.len()];
    for &(from, index, _) in &graph.edges {
        from.into_iter().for_each(|from| _ = allowed[from].insert(index));
    }
    let label = |(at, moves): (usize, std::collections::BTreeSet<usize>)| {
        let names: Vec<&str> = moves.into_iter().map(|index| machine.moves[index].callee.name.item.as_str()).collect();
        (at < graph.expanded)
            .then(|| if names.is_empty() { "at rest".into() } else { format!("can {}", names.join(", ")) })
    };
    allowed.into_iter().enumerate().map(label).collect()
}
