//! Small patches to a body under which its unchanged contract proves. The inputs that broke it rule most out in
//! microseconds; of the rest, those that change the fewest results that were right are verified first.

mod evasion;
mod guards;
mod overflow;
mod slips;

use rustc_hash::FxHashSet;

use super::layout::Splice;
use super::version::Version;
use super::{Findings, RepairKind, counted, faults, proof};
use crate::battery::{self, Mutation};
use crate::eval::{Counterexample, Inconclusive, Outcome, Settings, Value};
use crate::inquiry;
use crate::ir::{Expr, ExprKind, Function, Program, Site};
use crate::ladder::Verdict;
use crate::search::{self, Search};

const MOST_OFFERS: usize = 3;
const MOST_VERIFIED: usize = 12;
const MOST_COMPARED: usize = 40;
/// Each of these is checked from its text before it can be run.
const MOST_REWRITES: usize = 90;
const FUEL: u64 = 100_000;

struct Patch {
    splices: Vec<Splice>,
    summary: String,
    /// The same change to the checked function, where it is simple enough to make there.
    mutation: Option<Mutation>,
}

impl Patch {
    fn replacing(version: &Version, site: Site, text: String) -> Patch {
        let summary = format!("`{}` becomes `{}`", one_line(version.source(site)), one_line(&text));
        Patch { splices: vec![Splice::over(version.function().span(site), text)], summary, mutation: None }
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Inputs that broke the function, and some on which it kept its contract, with what it gave.
struct Evidence<'a> {
    broken: Vec<&'a Counterexample>,
    kept: Vec<(Vec<Value>, Option<Vec<Value>>)>,
    trap_overflow: bool,
}

pub fn offer(version: &Version, verdict: &Verdict, findings: &mut Findings) {
    let (program, function) = (version.program(), version.function());
    let is_cancelled = || version.is_cancelled();
    let trap_overflow = version.setting.options.trap_overflow;
    let mut search = Search::new(program, function, trap_overflow, &is_cancelled);
    search.quick();
    let mut evidence = Evidence { broken: faults(function, verdict), kept: Vec::new(), trap_overflow };
    let accepted = search.accepted().iter().take(MOST_COMPARED);
    evidence.kept =
        accepted.map(|inputs| (inputs.clone(), outputs(evidence.run(program, function, inputs, &[])))).collect();

    let mut rewrites = overflow::patches(version, &evidence.broken);
    // Where no input is right, a guard would only shut all the code out.
    if !evidence.kept.is_empty() {
        rewrites.extend(guards::patches(version, &evidence.broken));
    }
    let mut patches: Vec<Patch> = rewrites.into_iter().take(MOST_REWRITES).chain(slips::patches(version)).collect();
    let mut seen = FxHashSet::default();
    patches.retain(|patch| seen.insert(patch.splices.clone()));
    let mut hopeful: Vec<(usize, &Patch)> = Vec::new();
    for patch in patches.iter().take_while(|_| !is_cancelled()) {
        let changed = match &patch.mutation {
            Some(slip) => evidence.changed_results(version, &battery::mutant(program, function, slip), true),
            None => (version.edited(&patch.splices).filter(|edited| !edited.declared.has_errors))
                .and_then(|edited| evidence.changed_results(&edited, edited.function(), false)),
        };
        hopeful.extend(changed.map(|changed| (changed, patch)));
    }
    let growth = |patch: &Patch| {
        patch.splices.iter().map(|splice| splice.text.len().saturating_sub(splice.range.len())).sum::<usize>()
    };
    hopeful.sort_by_key(|(changed, patch)| (*changed, growth(patch)));
    let verified = hopeful.iter().take(MOST_VERIFIED).filter_map(|(_, patch)| {
        let (edited, more) = proof::completed(version.edited(&patch.splices)?)?;
        let is_evasion = evasion::evades(version, &evidence.broken, &edited);
        (!is_evasion).then(|| edited.offer(RepairKind::Body, format!("{}{more}", patch.summary)))
    });
    let before = findings.offers.len();
    findings.offers.extend(verified.take(MOST_OFFERS));
    if findings.offers.len() == before {
        let (patches, hopeful) = (counted(patches.len(), "small patch"), hopeful.len());
        findings.tried.push(format!("{patches} to its body: {hopeful} survived its runs, and none proves"));
    }
}

impl Evidence<'_> {
    fn run(&self, program: &Program, function: &Function, inputs: &[Value], hints: &[(Site, Value)]) -> Outcome {
        let settings = Settings { fuel: FUEL, annotations: true, trap_overflow: self.trap_overflow };
        search::runner(program, function, settings, &|| false).run(inputs, hints).outcome
    }

    /// How many of the results that were right differ now. None if a run shows that the variant is wrong too.
    fn changed_results(&self, version: &Version, variant: &Function, has_same_sites: bool) -> Option<usize> {
        let program = version.program();
        let is_fine =
            |outcome: &Outcome| matches!(outcome, Outcome::Returned(_) | Outcome::Inconclusive(Inconclusive::Fuel));
        for found in &self.broken {
            let hints = if has_same_sites { found.hints() } else { Vec::new() };
            Some(self.run(program, variant, found.inputs(), &hints)).filter(is_fine)?;
        }
        let mut changed = 0;
        for (inputs, before) in &self.kept {
            let after = outputs(self.run(program, variant, inputs, &[]));
            (after.is_some() || before.is_none()).then_some(())?;
            changed += usize::from(after != *before);
        }
        let is_cancelled = || version.is_cancelled();
        let mut search = Search::new(program, variant, self.trap_overflow, &is_cancelled);
        search.quick();
        (!search.found_any()).then_some(changed)
    }
}

fn outputs(outcome: Outcome) -> Option<Vec<Value>> {
    if let Outcome::Returned(returned) = outcome { Some(returned.outputs()) } else { None }
}

/// Each node of the code that runs, with the nodes around it, outermost first. Annotations are left out.
fn code(function: &Function) -> Vec<(&Expr, Vec<&Expr>)> {
    let (mut all, mut pending): (_, Vec<(&Expr, Vec<&Expr>)>) =
        (Vec::new(), function.code().map(|body| (body, Vec::new())).into_iter().collect());
    while let Some((node, around)) = pending.pop() {
        pending.extend(
            battery::code_children(node).into_iter().rev().map(|child| (child, [&around[..], &[node]].concat())),
        );
        all.push((node, around));
    }
    all
}

/// A node's text, in brackets unless it binds as tightly as a name.
fn operand(version: &Version, node: &Expr) -> String {
    inquiry::operand(version.source(node.site))
}

/// `text`, a sum or something looser, made fit to stand where `node` does.
fn in_place_of(version: &Version, node: &Expr, parent: Option<&&Expr>, text: String) -> String {
    use crate::ir::BinaryOp::*;
    let (whole, span) = (version.text(), version.function().span(node.site).range());
    let is_bracketed = whole[..span.start].ends_with(['(', '[']) && whole[span.end..].starts_with([')', ']']);
    let is_tight = whole[span.end..].starts_with(" as ")
        || parent.is_some_and(|parent| match &parent.kind {
            ExprKind::Binary(Sub, _, right) => {
                right.site == node.site && !whole[..span.start].trim_end().ends_with('=')
            }
            ExprKind::Binary(op, ..) => matches!(op, Mul | Div | Rem),
            kind => matches!(kind, ExprKind::Negate(_) | ExprKind::Cast(..)),
        });
    if is_tight && !is_bracketed { format!("({text})") } else { text }
}
