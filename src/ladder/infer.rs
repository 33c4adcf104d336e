//! Routine facts that users should not have to write. Each is a guess until it is proved like any other goal.

use std::borrow::Cow;
use std::sync::Arc;

use super::engines::{Engines, Push};
use super::{Inferred, guesses};

use crate::ir::{
    Body, Breadth, Clause, Ending, Expr, ExprKind, Function, GoalKind, LocalInfo, Measure, Program, Site, Type, View,
    print,
};
use crate::search::Search;
use crate::vc::{Goal, Knowledge, Lemma, Scope};

/// The function with guessed invariants on every loop, and ghost variables for the values that they start from.
/// The guesser gives only expressions, so the code stays as it was.
pub fn with_guessed_invariants(program: &Program, function: &Function) -> Function {
    let mut guessed = function.clone();
    let Some(mut body) = function.code().cloned() else { return guessed };
    body.rewrite(&mut |node| {
        let (site, mut statements) = (node.site, Vec::new());
        let ExprKind::Loop(looped) = &mut node.kind else { return };
        let mut guesses = guesses::invariants(program, function, site, looped, &mut |value| {
            let name = Some(format!("at_start({})", print::expression(program, function, value)).into());
            let snapshot = guessed.add_local(LocalInfo { name, ty: Type::Exact, ghost: true });
            let binding = Expr::new(ExprKind::Let(snapshot, value.clone().into()), Type::unit(), site);
            statements.push(Expr::new(ExprKind::Ghost(binding.into()), Type::unit(), site));
            guessed.read(snapshot)
        });
        if looped.is_of_a_chain() {
            guesses.extend(guesses::of_chain(program, function, looped, &mut |ty| {
                let variable = guessed.add_local(LocalInfo { name: None, ty: ty.clone(), ghost: true });
                guessed.read(variable)
            }));
        }
        let clause = |expr| Clause { site: guessed.add_site(site), number: 0, part: None, inferred: true, expr };
        looped.invariants.splice(0..0, guesses.into_iter().map(clause));
        statements.push(node.clone());
        node.kind = ExprKind::Block(statements);
    });
    Function { body: Body::Code(body), ..guessed }
}

/// Adds the largest set of guessed invariants that hold together.
pub fn loop_facts(
    engines: &mut Engines,
    function: &mut Cow<Function>,
    knowledge: &Knowledge,
    inferred: &mut Vec<Inferred>,
) {
    if function.loops().next().is_none() {
        return;
    }
    let (program, written_sites) = (engines.context.program, function.spans.len() as u32);
    let mut guessed = with_guessed_invariants(program, function);
    // What a chain does is likely to be so, and may take a solver to show.
    let is_deep =
        |node: &Expr| matches!(node.kind, ExprKind::Quantify { .. } | ExprKind::Count { .. } | ExprKind::Call(_));
    let of_chains =
        guessed.loops().filter(|(_, looped)| looped.is_of_a_chain()).flat_map(|(_, looped)| &looped.invariants);
    let likely: Vec<Site> = of_chains.filter(|it| it.expr.descendants().any(is_deep)).map(|it| it.site).collect();
    loop {
        let goals = engines.all_goals(&guessed, knowledge);
        let mut wrong: Vec<Site> = Vec::new();
        for goal in goals.goals.iter().filter(|goal| goal.obligation.site.0 >= written_sites) {
            let push = if likely.contains(&goal.obligation.site) { engines.brief() } else { Push::Sift };
            if !wrong.contains(&goal.obligation.site) && !engines.proves(&goals.terms, goal, push) {
                wrong.push(goal.obligation.site);
            }
        }
        if wrong.is_empty() {
            break;
        }
        guessed.rewrite_loops(|_, looped| looped.invariants.retain(|clause| !wrong.contains(&clause.site)));
    }
    for (node, looped) in guessed.loops().filter(|(_, looped)| !looped.is_of_a_chain()) {
        inferred.extend(looped.invariants.iter().filter(|clause| clause.inferred).map(|clause| Inferred {
            site: node.site,
            text: format!(
                "{} {}",
                if guessed.is_rust() { "invariant" } else { "inv" },
                print::expression(program, &guessed, &clause.expr)
            ),
        }));
    }
    *function = Cow::Owned(guessed);
}

/// Gives each loop that lacks a measure, and the function if it calls only itself, the first guess that falls.
pub fn measures(
    engines: &mut Engines,
    function: &mut Cow<Function>,
    knowledge: &Knowledge,
    inferred: &mut Vec<Inferred>,
) {
    let program = engines.context.program;
    let loop_sites: Vec<Site> = function.loops().map(|(node, _)| node.site).collect();
    let mut adopt =
        |function: &mut Cow<Function>, variants: Vec<(Function, Measure)>, is_its_goal: &dyn Fn(Site) -> bool| {
            let is_wanted =
                |goal: &&Goal| goal.obligation.kind == GoalKind::Termination && is_its_goal(goal.obligation.site);
            let falling = variants.into_iter().find(|(variant, _)| {
                let goals = engines.all_goals(variant, knowledge);
                goals.goals.iter().filter(is_wanted).all(|goal| engines.proves(&goals.terms, goal, Push::Sift))
            });
            if let Some((variant, measure)) = falling {
                inferred.push(Inferred {
                    site: measure.site,
                    text: format!(
                        "{} {}",
                        if variant.is_rust() { "decreases" } else { "dec" },
                        describe_measure(program, &variant, &measure)
                    ),
                });
                *function = Cow::Owned(variant);
            }
        };
    for site in &loop_sites {
        let variant = |part: Expr| {
            let (mut variant, measure) = (Function::clone(function), Measure { site: *site, parts: vec![part] });
            variant.rewrite_loops(|at, looped| {
                if at == *site {
                    looped.ending = Ending::Measure(measure.clone());
                }
            });
            (variant, measure)
        };
        let variants = guesses::measures(function, *site).into_iter().map(variant).collect();
        adopt(function, variants, &|goal_site| goal_site == *site);
    }
    if function.measure.is_none() && program.cycle(function.name).len() == 1 && !function.may_diverge() {
        let is_call = |node: &&Expr| matches!(node.kind, ExprKind::Call(_));
        let calls: Vec<Site> =
            function.expressions().flat_map(Expr::descendants).filter(is_call).map(|node| node.site).collect();
        let variants = with_each_measure(program, function).into_iter().filter_map(|variant| {
            let measure = variant.measure.clone()?;
            Some((variant, measure))
        });
        adopt(function, variants.collect(), &|site| calls.contains(&site));
    }
}

/// The function as it is if it has a measure, or shares a cycle; else with each measure that its parameters suggest.
pub fn with_each_measure(program: &Program, function: &Function) -> Vec<Function> {
    if function.measure.is_some() || program.cycle(function.name).len() > 1 {
        return vec![function.clone()];
    }

    let measured = |parts| Function { measure: Some(Measure { site: Function::NAME_SITE, parts }), ..function.clone() };
    guesses::recursion_measures(function).into_iter().map(measured).collect()
}

fn describe_measure(program: &Program, function: &Function, measure: &Measure) -> String {
    let parts: Vec<String> = measure.parts.iter().map(|part| print::expression(program, function, part)).collect();
    if let [only] = &parts[..] { only.clone() } else { format!("({})", parts.join(", ")) }
}

pub fn induction(program: &Program, lemma: &Function) -> Inferred {
    let measure = lemma.measure.as_ref().map(|measure| describe_measure(program, lemma, measure));
    Inferred { site: Function::NAME_SITE, text: format!("induction on {}", measure.unwrap_or_default()) }
}

/// The conjectures about `spec` that survive some runs and are then proved by induction, each from those before it.
pub fn lemmas(engines: &mut Engines, spec: &Function, mut knowledge: Knowledge) -> Vec<Arc<Lemma>> {
    let (context, inherited) = (engines.context, knowledge.lemmas.len());
    let is_cancelled = || context.cancel.is_cancelled();
    for alternatives in guesses::lemmas(context.program, spec) {
        let holds = |lemma: &Lemma| {
            let mut search = Search::new(context.program, &lemma.statement, false, &is_cancelled);
            search.quick();
            let mut knowledge = knowledge.clone();
            knowledge.general.extend(lemma.is_general.then_some((lemma.statement.name, Breadth::AnyShape)));
            let view = View::about(context.program, spec.name, &lemma.statement);
            let goals = (!search.found_any()).then(|| engines.goals_in(&view, &knowledge, Scope::ByInduction));
            let brief = engines.brief();
            goals
                .flatten()
                .is_some_and(|goals| goals.goals.iter().all(|goal| engines.proves(&goals.terms, goal, brief)))
        };
        if let Some(proved) = alternatives.into_iter().find(holds) {
            knowledge.learn(proved.into());
        }
    }
    knowledge.lemmas.split_off(inherited)
}

pub fn describe_lemma(program: &Program, lemma: &Lemma) -> Inferred {
    let statement = &lemma.statement;
    let [given, claimed] = [&statement.requires, &statement.ensures].map(|clauses| {
        clauses
            .iter()
            .map(|clause| print::expression(program, statement, &clause.expr))
            .collect::<Vec<_>>()
            .join(" && ")
    });
    let text = if given.is_empty() { format!("lemma {claimed}") } else { format!("lemma {given} ==> {claimed}") };
    Inferred { site: Function::NAME_SITE, text }
}
