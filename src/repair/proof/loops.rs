//! Gives a function's loops the invariants and measures that a search finds, in its text.

use super::draft::{Author, Draft};
use super::houdini::Chosen;
use super::search::Search;
use super::{Patience, Proved};
use crate::eval::Settings;
use crate::formula::{Reader, has_quantifier, same, size};
use crate::guess::head::Head;
use crate::guess::states;
use crate::ir::{BinaryOp, Clause, Domain, Expr, ExprKind, Obligation, Quantifier};
use crate::ladder::Workbench;
use crate::repair::counted;
use crate::repair::layout::{Section, Splice};
use crate::repair::version::Version;

use crate::search;
use crate::syntax::ast;

/// For one formula in one state.
const FUEL: u64 = 30_000;
const LARGEST_MERGED: usize = 16;

pub(super) fn prove<'a>(version: &Version<'a>, patience: Patience, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let (context, function) = (version.context(), Reader::with_binders(version.function()));
    let is_cancelled = || version.is_cancelled();
    let mut states = states::observe(version.program(), &function, &is_cancelled);
    let seen: usize = states.values().map(Vec::len).sum();
    let runner = search::runner(version.program(), &function, Settings::bare(FUEL), &is_cancelled);
    let reader = Reader::new(version.program(), &function);
    let mut states_at = |number| states.remove(&number).unwrap_or_default();
    let heads = function.loops().map(|(node, it)| Head::new(reader, &runner, node.site, it, states_at(it.number)));
    let heads: Vec<Head> = heads.collect();
    let mut bench = Workbench::new(&context, &function);
    let draft = Draft::new(bench.with_routine_guesses(&function));
    let mut search = Search::new(&mut bench, &heads, draft);
    if search.run(patience) {
        // Verus infers nothing, so the ladder's part is written for it too.
        let (given, least) = match function.is_rust() {
            true => (Chosen::default(), Author::Ladder),
            false => (search.routine.clone(), Author::Repair),
        };
        let needed = search.needed(&given);
        // The ladder guesses a little differently once there are clauses to read, so its part may have to be written.
        let found = written(version, &heads, &search.draft, &needed, least).or_else(|| {
            let needed = search.needed(&Chosen::default());
            let ways = [(&needed, Author::Ladder), (&search.draft.alive, Author::Repair)];
            ways.into_iter().find_map(|(chosen, least)| written(version, &heads, &search.draft, chosen, least))
        });
        tried
            .extend(found.is_none().then(|| "invariants that were proved one by one, but not once written out".into()));
        return found;
    }
    let (stats, wording) = (search.stats, version.wording(version.function()));
    let horn = if stats.asked_horn { ", and Z3's Horn engine" } else { "" };
    tried.push(format!(
        "{} that fit {}, of which {} hold{horn}",
        counted(stats.guesses, "invariant"),
        counted(seen, "real state"),
        stats.inductive
    ));
    let line = |goal: &Obligation| version.sources.line(version.function().span(goal.site));
    let stays = |goal| format!("with them all, line {} stays unproved: {}", line(goal), wording.text(*goal));
    tried.extend(stats.open.iter().take(3).map(stays));
    None
}

/// The version with the chosen guesses of `least` and later authors written out, if it proves.
fn written<'a>(
    version: &Version<'a>,
    heads: &[Head],
    draft: &Draft,
    chosen: &Chosen,
    least: Author,
) -> Option<Proved<'a>> {
    let breaks = |node: &Expr| matches!(node.kind, ExprKind::Break);
    let may_differ = version.function().is_rust() && version.function().code_nodes().any(breaks);
    let mut sections = [Section::Invariant].into_iter().chain(may_differ.then_some(Section::InvariantExceptBreak));
    sections.find_map(|section| written_as(version, heads, draft, chosen, (least, section)))
}

fn written_as<'a>(
    version: &Version<'a>,
    heads: &[Head],
    draft: &Draft,
    chosen: &Chosen,
    (least, section): (Author, Section),
) -> Option<Proved<'a>> {
    let (layout, mut splices) = (version.layout(), Vec::new());
    let (mut added, mut removed, mut measures) = (0, 0, 0);
    for head in heads.iter().filter(|head| !head.looped.is_of_a_chain()) {
        let (looped, wording) = (syntax_of(version, head)?, version.wording(head.reader.function));
        let own = draft.entries.iter().filter(|(site, entry)| {
            entry.loop_number == head.looped.number && entry.author >= least && chosen.contains(site)
        });
        // The ladder's guesses may speak of variables that it made itself.
        let is_known = |local: crate::ir::Local| local.index() < head.reader.function.locals.len();
        let own = own.filter(|(_, entry)| entry.guess.formula.descendants().filter_map(Expr::as_local).all(is_known));
        let mut formulas: Vec<Expr> = own
            .map(|(_, entry)| head.reader.plain(&entry.guess.formula))
            .filter(|formula| head.can_write(formula))
            .collect();
        formulas.sort_by_key(|formula| (has_quantifier(formula), size(formula)));
        let mut clauses: Vec<String> = merged(formulas)
            .iter()
            .map(|formula| {
                layout.clause(
                    if head.looped.body.descendants().any(|node| matches!(node.kind, ExprKind::Break)) {
                        section
                    } else {
                        Section::Invariant
                    },
                    &wording.formula(formula),
                )
            })
            .collect();
        added += clauses.len();
        for (number, clause) in (1..).zip(&looped.invariants) {
            let parts = head.looped.invariants.iter().filter(|part| part.number == number);
            let (kept, dropped): (Vec<_>, Vec<_>) = parts.partition(|part| chosen.contains(&part.site));
            removed += dropped.len();
            let spell = |part: &&Clause| match &part.expr.kind {
                ExprKind::Binary(BinaryOp::Or | BinaryOp::Implies, ..) if kept.len() > 1 => {
                    format!("({})", version.source(part.site))
                }
                _ => version.source(part.site).to_owned(),
            };
            splices.extend(match (kept.is_empty(), dropped.is_empty()) {
                (_, true) => None,
                (true, _) if clauses.is_empty() => Some(layout.remove(clause.span)),
                (true, _) => Some(layout.replace(clause.span, &clauses.remove(0))),
                (false, _) => {
                    Some(Splice::over(clause.expr.span, kept.iter().map(spell).collect::<Vec<_>>().join(" && ")))
                }
            });
        }
        let measure = draft.measures.get(&head.looped.number).filter(|(_, author)| *author >= least || layout.is_rust);
        if let Some((parts, _)) = measure {
            let clause = layout.clause(Section::Measure, &wording.measure(parts));
            measures += 1;
            match &looped.measure {
                Some(old) => splices.push(layout.replace(old.span, &clause)),
                None => clauses.push(clause),
            }
        }
        splices.extend(layout.add_to_loop(looped, &clauses));
    }
    let edited = version.edited(&splices).filter(Version::proves)?;
    let deeds =
        [("adds", added, "invariant"), ("removes", removed, "unprovable invariant"), ("writes", measures, "measure")];
    let deeds = deeds
        .into_iter()
        .filter(|(_, count, _)| *count > 0)
        .map(|(verb, count, thing)| format!("{verb} {}", counted(count, thing)));
    Some(Proved { version: edited, deeds: deeds.collect() })
}

fn syntax_of<'v>(version: &'v Version, head: &Head) -> Option<&'v ast::Loop> {
    let ast::Body::Expr(body) = &version.syntax().body else { return None };
    let start = head.reader.function.span(head.site).start;
    body.descendants().find_map(|node| match &node.kind {
        ast::ExprKind::Loop(looped) if looped.head.start == start => Some(&**looped),
        _ => None,
    })
}

/// Short claims about the same stretch share one quantifier.
fn merged(formulas: Vec<Expr>) -> Vec<Expr> {
    let mut all: Vec<Expr> = Vec::new();
    for formula in formulas {
        let joined = all.iter_mut().any(|earlier| match (&mut earlier.kind, &formula.kind) {
            (
                ExprKind::Quantify { quantifier: Quantifier::Forall, domain: Domain::Range(lo, hi), body, .. },
                ExprKind::Quantify {
                    quantifier: Quantifier::Forall, domain: Domain::Range(from, to), body: more, ..
                },
            ) if same(lo, from) && same(hi, to) && size(body) + size(more) <= LARGEST_MERGED => {
                **body = body.with(BinaryOp::And, more);
                true
            }
            _ => false,
        });
        all.extend((!joined).then_some(formula));
    }
    all
}
