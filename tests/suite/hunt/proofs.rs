//! Proofs against runs. The ladder lets a counterexample outweigh a proof of the same goal, which would hide a false
//! one, so the provers are asked by themselves.

use super::Tally;
use super::engines::ask_z3;
use super::subjects::{Specimen, Subject};
use forge::eval::{self, Settings};
use forge::ladder::{self, EngineChoice, Outcome};
use forge::prove::Answer;
use forge::search;

fn none_proved(specimen: &Specimen, subject: &Subject) -> Result<(), String> {
    match subject.broken.iter().find(|(obligation, _)| subject.argument.proves(*obligation)) {
        Some((obligation, _)) => Err(format!("{} is proved", specimen.describe(subject, *obligation))),
        None => Ok(()),
    }
}

/// The fast engine tries every goal. Z3 costs more, and tries those where its proof would be a false one.
pub fn against_runs(specimen: &Specimen, tally: &mut Tally) -> Result<(), String> {
    tally.add("programs against runs", true);
    specimen.each_subject(EngineChoice::Fast, |subject| {
        none_proved(specimen, &subject)?;
        subject.tally.0.iter().for_each(|(what, count)| tally.add(what, *count));
        tally.add("functions", true);
        tally.add("functions proved whole", subject.is_proved());
        tally.add("goals broken by a run", subject.broken.len());
        for (terms, goal) in subject.argument.goals() {
            tally.add("goals", true);
            tally.add("goals proved", subject.argument.proves(goal.obligation));
            let mut answers = goal.cases.iter().map(|case| ask_z3(subject.context, case.query(terms)));
            if subject.is_broken(goal.obligation) && answers.all(|answer| answer == Answer::Proved) {
                return Err(format!("{} is proved by Z3", specimen.describe(&subject, goal.obligation)));
            }
        }
        Ok(())
    })
}

/// The whole ladder, whose search for inputs is led by Z3's models.
pub fn against_the_ladder(specimen: &Specimen, tally: &mut Tally) -> Result<(), String> {
    tally.add("programs up the ladder", true);
    specimen.each_subject(EngineChoice::Auto, |subject| {
        none_proved(specimen, &subject)?;
        let Subject { context, function, .. } = subject;
        for goal in ladder::climb(context, function, &[]).unwrap().goals {
            let said = |what: &str| Err(format!("{} {what}", specimen.describe(&subject, goal.obligation)));
            match &goal.outcome {
                Outcome::Proved(_) if subject.is_broken(goal.obligation) => return said("is proved by the ladder"),
                Outcome::Refuted(found) => {
                    let (annotations, trap_overflow) = (found.runs_annotations(), context.options.trap_overflow);
                    let settings = Settings { fuel: 1 << 24, annotations, trap_overflow };
                    let run = search::runner(context.program, function, settings, &|| false)
                        .run(found.inputs(), &found.hints());
                    if !matches!(run.outcome, eval::Outcome::Fault(fault) if *fault == *found.fault()) {
                        return said("is refuted by an input that does not replay");
                    }
                    // A run that skips a broken annotation is not one that the proof spoke of.
                    if annotations && subject.argument.proves(goal.obligation) {
                        return said("is both refuted and proved");
                    }
                    tally.add("counterexamples replayed", true);
                }
                Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => {}
            }
        }
        Ok(())
    })
}
