//! One run of a function as a list of steps: each statement and test, with the variables that it set.

use std::collections::VecDeque;

use super::marks::{Mark, MarkKind, Marked};
use super::{reasons, spell};
use crate::eval::{Inconclusive, Outcome, Settings, Value, literal};
use crate::ir::{Local, Site};
use crate::report::wording::Wording;
use crate::report::{Bindings, LiveStep, Reason, Step};
use crate::search;

/// How many steps of a long run are kept, from its start and from its end.
const LISTED: [usize; 2] = [20, 40];
const LIVE: [usize; 2] = [1000, 1000];

/// What a run is given.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub inputs: &'a [Value],
    pub hints: &'a [(Site, Value)],
    pub settings: Settings,
    pub cancel: &'a dyn Fn() -> bool,
}

/// Calls, recursive ones too, are single steps.
pub struct Traced<S> {
    pub steps: Vec<S>,
    pub outcome: Outcome,
    pub because: Vec<Reason>,
}

struct Visit<'m> {
    mark: &'m Mark,
    /// Counts the run's steps from 1.
    number: u64,
    /// Of the mark's own loop, from 0.
    turn: u64,
    /// Counts the visits to any loop's head.
    heads: u32,
    values: Vec<Value>,
}

fn visits<'m>(
    wording: Wording,
    marked: &'m Marked,
    Given { inputs, hints, settings, cancel }: Given,
    [first_kept, last_kept]: [usize; 2],
    is_kept: &mut dyn FnMut(usize, &Mark) -> bool,
) -> Traced<Visit<'m>> {
    let (mut steps, mut last, mut number, mut heads) = (Vec::new(), VecDeque::new(), 0, 0);
    let runner = search::runner(wording.program, &marked.function, settings, cancel);
    let (run, causes) = runner.examine(inputs, hints, &mut |head| {
        let Some(index) = marked.index(&head, inputs).filter(|index| is_kept(*index, &marked.marks[*index])) else {
            return;
        };
        let mark = &marked.marks[index];
        number += 1;
        heads += u32::from(matches!(mark.kind, MarkKind::Head(_)));
        let values = mark.shows.iter().map(|local| head.locals[local.index()].clone()).collect();
        let visit = Visit { mark, number, turn: head.turn, heads, values };
        if steps.len() < first_kept {
            steps.push(visit);
        } else {
            last.push_back(visit);
            last.drain(..last.len().saturating_sub(last_kept));
        }
    });
    steps.extend(last);
    let because = match &run.outcome {
        Outcome::Fault(fault) | Outcome::Inconclusive(Inconclusive::Trapped(fault)) => reasons(wording, fault, &causes),
        _ => Vec::new(),
    };
    Traced { steps, outcome: run.outcome, because }
}

impl Visit<'_> {
    fn line(&self, wording: Wording) -> u32 {
        wording.sources.line(wording.function.span(self.mark.site))
    }

    fn values(&self, wording: Wording) -> Bindings {
        let named = |(local, value): (&Local, &Value)| {
            let info = wording.function.local(*local);
            Some((info.name?.to_string(), literal(wording.program, value, &info.ty)))
        };
        self.mark.shows.iter().zip(&self.values).filter_map(named).collect()
    }

    fn test(&self, wording: Wording, truth: bool) -> String {
        wording.function.find(self.mark.site).map(|test| spell::condition(wording, test, truth)).unwrap_or_default()
    }
}

/// To be read from top to bottom.
pub fn trace(wording: Wording, given: Given) -> Traced<Step> {
    let marked = Marked::new(wording);
    let mut is_listed =
        |_, mark: &Mark| matches!(mark.kind, MarkKind::Change | MarkKind::Branch(_) | MarkKind::Head(_));
    let Traced { steps, outcome, because } = visits(wording, &marked, given, LISTED, &mut is_listed);
    let step = |visit: &Visit| {
        let text = match (visit.mark.kind, visit.turn) {
            (MarkKind::Head(number), 0) => format!("loop#{number} starts"),
            (MarkKind::Head(number), turn) => format!("loop#{number} has done turn {turn}"),
            (MarkKind::Branch(truth), _) => visit.test(wording, truth),
            _ => wording.source(visit.mark.site).trim_end_matches(';').to_owned(),
        };
        Step { number: visit.number, line: visit.line(wording), text, values: visit.values(wording) }
    };
    Traced { steps: steps.iter().map(step).collect(), outcome, because }
}

/// To stand beside the source, with all the lines that ran.
pub fn live(wording: Wording, given: Given) -> (Traced<LiveStep>, Vec<u32>) {
    let (function, marked) = (wording.function, Marked::new(wording));
    let mut is_taken = vec![false; marked.marks.len()];
    let Traced { steps: visits, outcome, because } = visits(wording, &marked, given, LIVE, &mut |index, _| {
        is_taken[index] = true;
        true
    });
    let step = |visit: &Visit| {
        let values = match visit.mark.kind {
            MarkKind::Branch(truth) | MarkKind::Guard(truth) => {
                Bindings::from_iter([(visit.test(wording, true), truth.to_string())])
            }
            _ => visit.values(wording),
        };
        LiveStep { line: visit.line(wording), values, turn: visit.mark.is_in_loop.then_some(visit.heads) }
    };
    let mut steps: Vec<LiveStep> = visits.iter().take_while(|_| !(given.cancel)()).map(step).collect();
    let result = match &outcome {
        Outcome::Returned(returned) => Some(&returned.result),
        Outcome::Fault(fault) if fault.function == function.name && fault.recursive_call.is_none() => {
            fault.locals.iter().find(|(local, _)| *local == function.result).map(|(_, value)| value)
        }
        _ => None,
    };
    let ends_in_a_value = visits.last().is_some_and(|visit| visit.mark.kind == MarkKind::Value);
    if let Some((last, result)) =
        steps.last_mut().zip(result).filter(|_| ends_in_a_value && !function.result_type().is_unit())
    {
        last.values =
            Bindings::from_iter([("result".into(), literal(wording.program, result, function.result_type()))]);
    }
    let taken = marked.marks.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken).map(|(mark, _)| mark.site);
    let lines = lines(wording, taken.chain(failing_code(wording, &outcome)));
    (Traced { steps, outcome, because }, lines)
}

/// A statement that fails never comes to the probe after it.
pub(super) fn failing_code(wording: Wording, outcome: &Outcome) -> Option<Site> {
    let (Outcome::Fault(fault) | Outcome::Inconclusive(Inconclusive::Trapped(fault))) = outcome else { return None };
    let (function, site) = (wording.function, fault.obligation.site);
    let is_own = fault.function == function.name && fault.recursive_call.is_none();
    (is_own && function.span(function.code()?.site).covers(function.span(site))).then_some(site)
}

/// In order, and each once.
pub(super) fn lines(wording: Wording, sites: impl Iterator<Item = Site>) -> Vec<u32> {
    let lines = sites.map(|site| wording.sources.line(wording.function.span(site)));
    lines.collect::<std::collections::BTreeSet<u32>>().into_iter().collect()
}
