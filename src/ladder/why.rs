//! The facts that a proved goal cannot do without, found by proving it again with each one left out in turn.

use super::engines::{Engines, Push};
use super::proof::Proof;
use super::{Context, Inferred, infer};
use crate::ir::{Function, FunctionKind, Obligation};
use crate::vc::term::{Term, Terms};
use crate::vc::{Case, Goals, Knowledge, Reason, Scope};

pub struct Grounds {
    /// The function with the invariants that were inferred for it; the reasons point into it.
    pub function: Function,
    /// In the order in which a run learns them.
    pub reasons: Vec<Reason>,
    pub lemmas: Vec<Inferred>,
}

/// For each of `obligations`; none unless it is proved. Another proof might use other facts, but none of these can be
/// spared from this one. No effort goes into the goals that are known to be `broken`.
pub fn grounds(
    context: &Context,
    function: &Function,
    obligations: &[Obligation],
    broken: Vec<Obligation>,
) -> Vec<Option<Grounds>> {
    let mut engines = Engines::new(context);
    let Proof { function, knowledge, .. } = Proof::new(&mut engines, function, broken);
    let mut ways = vec![(function.into_owned(), Scope::Everything)];
    if ways[0].0.kind == FunctionKind::Lemma {
        let measured = infer::with_each_measure(context.program, &ways[0].0);
        ways.extend(measured.into_iter().map(|lemma| (lemma, Scope::ByInduction)));
    }
    obligations.iter().map(|obligation| grounds_of(&mut engines, &ways, knowledge.clone(), *obligation)).collect()
}

fn grounds_of(
    engines: &mut Engines,
    ways: &[(Function, Scope)],
    mut knowledge: Knowledge,
    obligation: Obligation,
) -> Option<Grounds> {
    let context = engines.context;
    let pushes = [engines.brief(), Push::Steps(context.options.full_steps())];
    let mut attempts = pushes.into_iter().flat_map(|push| ways.iter().map(move |way| (way, push)));
    let mut proved = |(function, scope): &(Function, Scope), knowledge: &Knowledge, push| {
        let goals = engines.goals(function, knowledge, *scope)?;
        engines.settle(&goals.terms, cases(&goals, obligation), push).is_proved().then_some(goals)
    };
    let (way, push, mut goals) = attempts.find_map(|(way, push)| Some((way, push, proved(way, &knowledge, push)?)))?;
    for index in (0..knowledge.lemmas.len()).rev() {
        let lemma = knowledge.lemmas.remove(index);
        match proved(way, &knowledge, push) {
            Some(without) => goals = without,
            None => knowledge.lemmas.insert(index, lemma),
        }
    }

    let mut reasons = Vec::new();
    for case in cases(&goals, obligation) {
        for fact in needed(engines, &goals.terms, case, push) {
            let reason = goals.terms.reason(fact);
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
        }
    }
    let lemmas = knowledge.lemmas.iter().map(|lemma| infer::describe_lemma(context.program, lemma)).collect();
    Some(Grounds { function: way.0.clone(), reasons, lemmas })
}

fn cases(goals: &Goals, obligation: Obligation) -> &[Case] {
    goals.goals.iter().find(|goal| goal.obligation == obligation).map_or(&[], |goal| &goal.cases)
}

/// What the user wrote is given up last.
fn needed(engines: &mut Engines, terms: &Terms, case: &Case, push: Push) -> Vec<Term> {
    let mut doubted = case.hypotheses.clone();
    doubted.sort_by_key(|fact| match terms.reason(*fact) {
        Reason::Checked(_) => 0,
        Reason::Inferred(_) => 1,
        Reason::Clause(_) | Reason::Test(..) | Reason::Promise { .. } => 3,
        Reason::Types | Reason::Untouched(..) | Reason::Counter(_) | Reason::Branches | Reason::Induction => 2,
    });
    let mut kept = case.hypotheses.clone();
    for fact in doubted {
        if engines.context.cancel.is_cancelled() {
            break;
        }
        let hypotheses = kept.iter().copied().filter(|other| *other != fact).collect();
        let without = [Case::new(hypotheses, case.claim)];
        if engines.settle(terms, &without, push).is_proved() {
            let [without] = without;
            kept = without.hypotheses;
        }
    }
    kept
}
