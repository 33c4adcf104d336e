//! `:ask`: whether a fact holds at a point of a function, by putting it there and climbing the ladder.

use super::{Answered, Inquirer, cancelled, usage};
use crate::check::check_clause;
use crate::diagnostic::{Diagnostic, Sources};
use crate::inquiry::{ProgramPoint, Question};
use crate::ir::{Function, GoalKind, Site};
use crate::ladder::{self, Context, GoalVerdict, Outcome};
use crate::report::wording::{Wording, one_line};
use crate::session::report::{Answer, Bindings, Insight, Truth};
use crate::session::{Document, evaluate, places, run};

const POINTS: &str = "a point is a goal's address, a hole, `f` for its exit, `f.loop#1` or `f:LINE`";

const UNREACHED: &str = "no run reaches this point";

impl Inquirer<'_> {
    pub fn ask(&self, address: &str, fact: &str) -> Answered<Insight> {
        let (function, point) = self.point(address)?;
        let mut sources = self.project.sources.clone();
        let question = self.question(&mut sources, function, point, fact)?;
        let mut answer = Answer {
            address: address.into(),
            fact: one_line(fact),
            truth: Truth::Unknown,
            explanation: None,
            counterexample: None,
            state: Bindings::default(),
            given: Vec::new(),
        };
        let is_recursive = !self.project.checked.program.cycle(function.name).is_empty();
        let known = self.verdict(function)?;
        let callees = self.doubtful_callees(function)?;
        let sites = |test: fn(&Outcome) -> bool| -> Vec<Site> {
            // A recursive call is known by the postconditions, so those stay.
            let may_go = |goal: &&GoalVerdict| !is_recursive || goal.obligation.kind != GoalKind::Postcondition;
            known
                .goals
                .iter()
                .filter(may_go)
                .filter(|goal| test(&goal.outcome))
                .map(|goal| goal.obligation.site)
                .collect()
        };
        // First without any clause that is in doubt. One that a run breaks is never leaned on.
        let (doubted, refuted) = (
            sites(|outcome| !matches!(outcome, Outcome::Proved(_))),
            sites(|outcome| matches!(outcome, Outcome::Refuted(_))),
        );
        let program = &self.project.checked.program;
        let mut tries = vec![(question.without(&doubted), callees.unheard(program), Vec::new())];
        if doubted != refuted || !callees.is_empty() {
            tries.push((question.without(&refuted), callees.believed(program), callees.names()));
        }
        let ways = [|question: &Question| Some(question.asserted()), Question::as_invariant];
        for ((question, program, believed), way) in tries.iter().flat_map(|each| ways.map(|way| (each, way))) {
            let Some(variant) = way(question) else { continue };
            let context = Context::new(program, &self.options, self.verifier.solvers(), self.evaluator.cancel);
            let verdict = ladder::climb(&context, &variant, &[]).ok_or_else(cancelled)?;
            let is_asked = |goal: &&GoalVerdict| goal.obligation.site.0 as usize >= function.spans.len();
            let asked: Vec<&GoalVerdict> = verdict.goals.iter().filter(is_asked).collect();
            let wording = Wording::new(&self.project.checked.program, &variant, &sources);
            let refuted = asked.iter().find_map(|goal| match &goal.outcome {
                Outcome::Refuted(found) => Some(found),
                Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
            });
            if let Some(found) = refuted {
                (answer.truth, answer.state) = (Truth::False, Bindings::default());
                answer.explanation = Some(wording.fault(found.fault()));
                answer.counterexample = Some(run::counterexample(wording, found, &run::diagnose(wording, found)));
                break;
            }
            match asked.iter().find(|goal| !matches!(goal.outcome, Outcome::Proved(_))) {
                None if asked.is_empty() => answer.explanation = Some(UNREACHED.into()),
                None => {
                    (answer.truth, answer.state, answer.explanation) = (Truth::Proved, Bindings::default(), None);
                    let doubts = verdict.goals.iter().filter(|goal| is_leaned_on(function, goal, point, is_recursive));
                    let named =
                        doubts.filter_map(|doubt| known.goals.iter().find(|goal| goal.obligation == doubt.obligation));
                    answer.given = named.map(|goal| format!("{}.{}", function.name, goal.address)).collect();
                    answer.given.extend(believed.iter().cloned());
                    if answer.given.is_empty() && is_unreached(&context, question) {
                        (answer.truth, answer.explanation) = (Truth::Unknown, Some(UNREACHED.into()));
                    }
                    break;
                }
                Some(goal) if answer.explanation.is_none() => {
                    answer.explanation = wording.explanation(goal);
                    if let Outcome::Open(state) = &goal.outcome {
                        answer.state = wording.state(state).into_iter().collect();
                    }
                }
                Some(_) => {}
            }
        }
        Ok(Insight::Ask(answer))
    }

    fn point(&self, address: &str) -> Answered<(&Function, ProgramPoint)> {
        let address = super::goal_address(self.project, address)?;
        let (function, rest) = self.function(&address)?;
        if function.is_spec() || function.kind == crate::ir::FunctionKind::Machine || function.code().is_none() {
            let help = "ask in a function that calls it, or evaluate an expression";
            return Err(usage(format!("`{}` has no code that is proved step by step", function.name), help));
        }
        let point = if rest.is_empty() {
            Some(ProgramPoint::Exit)
        } else if let Some(line) = rest.strip_prefix(':') {
            let file = function.span(Function::NAME_SITE).file;
            let line = line.parse().ok().and_then(|line| self.project.sources.line_span(file, line));
            line.and_then(|line| ProgramPoint::at_line(function, line))
        } else if let Some(number) = rest.strip_prefix(".loop#").and_then(|number| number.parse::<u16>().ok()) {
            function.loops().find(|(_, looped)| looped.number == number).map(|(node, _)| ProgramPoint::Head(node.site))
        } else {
            ProgramPoint::of(function, self.goal(&address)?.1.obligation)
        };
        let nowhere = || usage(format!("no statement of `{}` is at `{address}`", function.name), POINTS);
        Ok((function, point.ok_or_else(nowhere)?))
    }

    fn question(
        &self,
        sources: &mut Sources,
        function: &Function,
        point: ProgramPoint,
        fact: &str,
    ) -> Answered<Question> {
        let parse = super::expression_parser(function);
        let scope = point.scope(self.wording(function));
        let checked = parse(sources.add(Document::ENTRY, fact), fact)
            .and_then(|written| check_clause(&self.project.checked, function, &scope, &written));
        let refuse = |said: Vec<Diagnostic>| {
            evaluate::failed(sources, said.iter().map(|said| places::diagnostic(sources, said)).collect())
        };
        let (function, clauses) = checked.map_err(refuse)?;
        Ok(Question { function, clauses, point })
    }
}

/// There, anything at all would be proved.
fn is_unreached(context: &Context, question: &Question) -> bool {
    let (absurd, site) = (question.absurd().asserted(), question.clauses[0].site);
    ladder::climb(context, &absurd, &[]).is_some_and(|verdict| {
        let mut own = verdict.goals.iter().filter(|goal| goal.obligation.site == site);
        own.all(|goal| matches!(goal.outcome, Outcome::Proved(_)))
    })
}

/// Whether the prover takes the goal as a fact on the way to `point`, though it is not proved.
fn is_leaned_on(function: &Function, goal: &GoalVerdict, point: ProgramPoint, is_recursive: bool) -> bool {
    match goal.obligation.kind {
        _ if matches!(goal.outcome, Outcome::Proved(_)) => false,
        GoalKind::Postcondition => is_recursive,
        GoalKind::InvariantEntry | GoalKind::InvariantKept | GoalKind::Assertion | GoalKind::Assumption => {
            point.may_follow(function, goal.obligation.site)
        }
        // A run stops where any other goal breaks.
        _ => false,
    }
}
