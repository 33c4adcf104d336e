//! Where a failing run goes wrong: the code that it took, the causes of the failed check, and the likeliest culprit.
//! All of it comes from runs, whose effort is counted, so the answer never depends on load.

use super::marks::{MarkKind, Marked};
use super::reasons;
use super::trace::{Given, failing_code, lines};
use crate::battery::{Change, mutant, mutations};
use crate::eval::{Cause, Evidence, Fault, Outcome, Settings, Value};
use crate::ir::{Function, GoalKind, Site};
use crate::report::places::place;
use crate::report::wording::Wording;
use crate::report::{Place, Reason};
use crate::search::{self, Generator};

/// For the search for a culprit: a few milliseconds.
const EFFORT: u64 = 400_000;
/// What it takes to copy and validate one node of a mutant.
const EFFORT_PER_NODE: u64 = 20;
const SAMPLES: usize = 48;
const SAMPLE_FUEL: u64 = 5_000;

/// It names sites, so it outlasts a move of the function's text.
#[derive(Default)]
pub struct Diagnosis {
    fault: Option<Box<Fault>>,
    causes: Vec<Cause>,
    taken: Vec<Site>,
    passed_over: Vec<Site>,
    culprit: Option<Site>,
}

/// A run that either returns or breaks the same goal.
struct Sample {
    inputs: Vec<Value>,
    fails: bool,
    /// By mark.
    is_taken: Vec<bool>,
}

impl Diagnosis {
    /// Empty unless the function itself fails on this run.
    pub fn of(wording: Wording, given: Given) -> Diagnosis {
        let (marked, mut path) = (Marked::new(wording), Vec::new());
        let runner = search::runner(wording.program, &marked.function, given.settings, given.cancel);
        let (run, causes) =
            runner.examine(given.inputs, given.hints, &mut |head| path.extend(marked.index(&head, given.inputs)));
        let failing = failing_code(wording, &run.outcome);
        let Outcome::Fault(fault) = run.outcome else { return Diagnosis::default() };
        if fault.function != wording.function.name || fault.recursive_call.is_some() {
            return Diagnosis::default();
        }
        let mut is_taken = vec![false; marked.marks.len()];
        path.iter().for_each(|index| is_taken[*index] = true);
        let sites = |taken: bool| {
            marked.marks.iter().zip(&is_taken).filter(move |(_, it)| **it == taken).map(|(mark, _)| mark.site)
        };
        let (taken, passed_over) = (sites(true).chain(failing).collect(), sites(false).collect());
        let fuel = SAMPLE_FUEL.max(2 * run.fuel_used);
        let given = Given { settings: Settings { fuel, ..given.settings }, ..given };
        let mut inquest = Inquest { wording, marked: &marked, given, fault: &fault, effort_left: EFFORT };
        // Any other check is in the code, and is its own suspect.
        let is_clause = matches!(fault.evidence, Evidence::Clause { .. }) && fuel < EFFORT;
        let culprit = is_clause.then(|| inquest.culprit(&path)).flatten();
        Diagnosis { fault: Some(fault), causes, taken, passed_over, culprit }
    }

    pub fn because(&self, wording: Wording) -> Vec<Reason> {
        self.fault.as_ref().map(|fault| reasons(wording, fault, &self.causes)).unwrap_or_default()
    }

    pub fn lines(&self, wording: Wording) -> Vec<u32> {
        lines(wording, self.taken.iter().copied())
    }

    pub fn skips_lines(&self, wording: Wording) -> bool {
        let taken = self.lines(wording);
        lines(wording, self.passed_over.iter().copied()).iter().any(|line| taken.binary_search(line).is_err())
    }

    pub fn culprit(&self, wording: Wording) -> Option<Place> {
        self.culprit.map(|site| place(wording.sources, wording.function.span(site)))
    }
}

/// The search for a culprit.
struct Inquest<'a> {
    wording: Wording<'a>,
    marked: &'a Marked,
    given: Given<'a>,
    fault: &'a Fault,
    effort_left: u64,
}

impl Inquest<'_> {
    /// A place where one small change mends every sample; or else the step of `path` that goes most with failure.
    fn culprit(&mut self, path: &[usize]) -> Option<Site> {
        let (function, marks) = (self.wording.function, &self.marked.marks);
        let is_suspect = |index: &usize| !matches!(marks[*index].kind, MarkKind::Head(_) | MarkKind::Reached);
        let suspects: indexmap::IndexSet<usize> =
            self.since_it_held(path).iter().rev().copied().filter(is_suspect).collect();
        let samples = self.samples();
        let mut mending = Vec::new();
        let cure = self.cure(&samples, &mut mending);
        let rank = |index: &usize| {
            let count =
                |fails: bool| samples.iter().filter(|it| it.fails == fails && it.is_taken[*index]).count() as f64;
            // Ochiai's measure without its constant factor. The failing run itself is not among the samples.
            let failing = count(true) + 1.0;
            let suspicion = (1000.0 * failing / (failing + count(false)).sqrt()) as u64;
            let span = function.span(marks[*index].site);
            let can_mend = mending.iter().any(|site| span.covers(function.span(*site)));
            let is_bare = function.find(marks[*index].site).is_some_and(|node| node.as_local().is_some());
            let is_test = matches!(marks[*index].kind, MarkKind::Branch(_) | MarkKind::Guard(_));
            std::cmp::Reverse((suspicion, can_mend, !is_bare, !is_test))
        };
        // The latest of equals. To name the only step there is says nothing.
        let culprit = cure.or_else(|| Some(marks[suspects.iter().copied().min_by_key(rank)?].site))?;
        suspects.iter().any(|index| marks[*index].site != culprit).then_some(culprit)
    }

    /// An invariant that a turn breaks still held when that turn began.
    fn since_it_held<'p>(&self, path: &'p [usize]) -> &'p [usize] {
        let began = path.split_last().and_then(|(head, earlier)| earlier.iter().rposition(|index| index == head));
        &path[began.filter(|_| self.fault.obligation.kind == GoalKind::InvariantKept).unwrap_or(0)..]
    }

    fn spend(&mut self, effort: u64) {
        self.effort_left = if (self.given.cancel)() { 0 } else { self.effort_left.saturating_sub(effort) };
    }

    /// Half of them are near the failing input. They get a third of the effort.
    fn samples(&mut self) -> Vec<Sample> {
        let (Wording { program, function, .. }, Given { inputs: failing, settings, cancel, .. }) =
            (self.wording, self.given);
        let (mut generator, marked) = (Generator::new(program, function, cancel), self.marked);
        let runner = search::runner(program, &marked.function, settings, cancel);
        let mut samples: Vec<Sample> = Vec::new();
        for number in 0..SAMPLES {
            let (size, spent) = (1 + number / 2 % 6, generator.fuel_used());
            let inputs = if number % 2 == 0 { generator.fresh(size) } else { generator.vary(failing, size) };
            let mut is_taken = vec![false; marked.marks.len()];
            let run = runner.observe(&inputs, &[], &mut |head| {
                marked.index(&head, &inputs).into_iter().for_each(|index| is_taken[index] = true);
            });
            let fails = matches!(&run.outcome, Outcome::Fault(fault)
                if (fault.function, fault.obligation) == (self.fault.function, self.fault.obligation));
            let is_new = inputs != failing && samples.iter().all(|sample| sample.inputs != inputs);
            if is_new && (fails || matches!(run.outcome, Outcome::Returned(_))) {
                samples.push(Sample { inputs, fails, is_taken });
            }
            self.spend(run.fuel_used + generator.fuel_used() - spent);
            if self.effort_left < EFFORT / 3 * 2 {
                break;
            }
        }
        samples
    }

    /// The site of a mutant that returns on every sample. `mending` gets those that only mend the failing run.
    fn cure(&mut self, samples: &[Sample], mending: &mut Vec<Site>) -> Option<Site> {
        let (Wording { program, function, .. }, Given { inputs, hints, settings, cancel }) = (self.wording, self.given);
        let mut changes = mutations(program, function);
        changes.retain(|mutation| !matches!(mutation.change, Change::Body(_) | Change::ReturnBefore(_)));
        // To cut code out is the bluntest change, and says least about where the fault is.
        changes.sort_by_key(|mutation| matches!(mutation.change, Change::DropStatement | Change::Bool(_)));
        let size = function.nodes().count() as u64;
        for mutation in changes {
            self.spend(size * EFFORT_PER_NODE);
            if self.effort_left == 0 {
                break;
            }
            let variant: Function = mutant(program, function, &mutation);
            let runner = search::runner(program, &variant, settings, cancel);
            let mut returns = |inputs: &[Value], hints: &[(Site, Value)]| {
                let run = runner.run(inputs, hints);
                self.spend(run.fuel_used);
                matches!(run.outcome, Outcome::Returned(_)) && self.effort_left > 0
            };
            if returns(inputs, hints) {
                if samples.iter().all(|sample| returns(&sample.inputs, &[])) {
                    return Some(mutation.site);
                }
                mending.push(mutation.site);
            }
        }
        None
    }
}
