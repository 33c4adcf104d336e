//! The engines against each other, one query at a time. A contradiction is a proof from one and a model from another.

use std::collections::HashSet;
use std::process::Command;

use forge::ladder::{Context, EngineChoice};
use forge::prove::{Answer, Effort, Request, fast, smtlib};
use forge::vc::term::{Op, Query};

use super::Tally;
use super::subjects::Specimen;
use crate::sandbox::{Sandbox, finish};

const Z3_STEPS: u64 = 20_000;

pub fn ask_z3(context: &Context, query: Query) -> Answer {
    let answer = context.solvers.solve(query, &Request { rlimit: Z3_STEPS, observe: &[] }, context.cancel).answer;
    // A square root of a float can fill the solver's memory; any other failure is a script that Z3 cannot read.
    assert!(!matches!(&answer, Answer::Failed(why) if !why.contains("MB of memory")), "{answer:?}\n{}", smtlib(query));
    answer
}

/// What makes an engine's answer less than a model.
#[derive(Default)]
struct Difficulty {
    /// The script over integers leaves them partly unknown.
    has_bit_operators: bool,
    /// Z3 may give up on a quantifier or a product, and says so in the same way as when it has a model.
    is_undecidable: bool,
}

fn difficulty(query: Query) -> Difficulty {
    let (mut found, mut seen) = (Difficulty::default(), HashSet::new());
    let mut pending = [&query.axioms()[..], query.hypotheses, &[query.claim]].concat();
    while let Some(term) = pending.pop() {
        let node = query.terms.node(term);
        let varies = |at: usize| query.terms.as_int(node.args[at]).is_none_or(|value| *value == 0.into());
        match node.op {
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr => found.has_bit_operators = true,
            Op::Forall { .. } => found.is_undecidable = true,
            Op::Mul => found.is_undecidable |= varies(0),
            Op::Div | Op::Mod => found.is_undecidable |= varies(1),
            _ => {}
        }
        pending.extend(node.args.iter().filter(|arg| seen.insert(**arg)));
    }
    found
}

struct Answers {
    fast_proves: bool,
    z3_proves: bool,
    z3_has_model: bool,
    has_bit_operators: bool,
}

fn answers(context: &Context, query: Query) -> Answers {
    let (answer, Difficulty { has_bit_operators, is_undecidable }) = (ask_z3(context, query), difficulty(query));
    Answers {
        fast_proves: fast::prove(query, Effort::Full).is_ok(),
        z3_proves: answer == Answer::Proved,
        z3_has_model: matches!(answer, Answer::Unproved(_)) && !has_bit_operators && !is_undecidable,
        has_bit_operators,
    }
}

pub fn fast_and_z3(specimen: &Specimen, tally: &mut Tally) -> Result<(), String> {
    tally.add("programs on the fast engine and Z3", true);
    specimen.each_subject(EngineChoice::Fast, |subject| {
        for (terms, goal) in subject.argument.goals() {
            for query in goal.cases.iter().map(|case| case.query(terms)) {
                let Answers { fast_proves, z3_proves, z3_has_model, .. } = answers(subject.context, query);
                if fast_proves && z3_has_model {
                    let goal = specimen.describe(&subject, goal.obligation);
                    return Err(format!("{goal} is proved by the fast engine, but Z3 has a model:\n{}", smtlib(query)));
                }
                tally.add("queries proved by the fast engine and Z3", fast_proves && z3_proves);
                tally.add("queries proved by the fast engine alone", fast_proves && !z3_proves);
                tally.add("queries with a model from Z3", z3_has_model);
            }
        }
        Ok(())
    })
}

/// `sat`, `unsat` or `unknown` for each.
fn ask_cvc5(scripts: impl Iterator<Item = String>) -> Vec<String> {
    let text: String = scripts.map(|script| format!("(set-logic ALL)\n{script}(reset)\n")).collect();
    let folder = Sandbox::with(&[("queries.smt2", &text)]);
    let ran = finish(Command::new("cvc5").arg("--rlimit-per=20000").arg(folder.path("queries.smt2")));
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    ran.stdout.lines().map(String::from).collect()
}

pub fn with_cvc5(specimen: &Specimen, tally: &mut Tally) -> Result<(), String> {
    tally.add("programs on cvc5", true);
    specimen.each_subject(EngineChoice::Fast, |subject| {
        let queries =
            subject.argument.goals().flat_map(|(terms, goal)| goal.cases.iter().map(|case| case.query(terms)));
        let mut cvc5 = ask_cvc5(queries.map(smtlib)).into_iter();
        for (terms, goal) in subject.argument.goals() {
            let (about, mut proves_all) = (specimen.describe(&subject, goal.obligation), true);
            for query in goal.cases.iter().map(|case| case.query(terms)) {
                let (ours, said) = (answers(subject.context, query), cvc5.next().unwrap());
                let (is_proved, has_model) =
                    (ours.fast_proves || ours.z3_proves, said == "sat" && !ours.has_bit_operators);
                if is_proved && has_model || ours.z3_has_model && said == "unsat" {
                    return Err(format!("{about} is {said} for cvc5 alone:\n{}", smtlib(query)));
                }
                tally.add("proved queries put to cvc5", is_proved);
                tally.add("proved queries that cvc5 confirms", is_proved && said == "unsat");
                tally.add("queries with a model from cvc5", has_model);
                proves_all &= said == "unsat";
            }
            if proves_all && subject.is_broken(goal.obligation) {
                return Err(format!("{about} is proved by cvc5"));
            }
        }
        Ok(())
    })
}
