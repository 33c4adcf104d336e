//! The hunt where features meet. It uses only forge's command line, so it can judge any build.

mod binary;
mod oracles;
mod shrink;

use std::ops::Range;

use self::oracles::{Finding, examine};
use super::Tally;
use crate::generated::composed::{self, Project, Theme};
use crate::generated::seeds;

/// The long run's theme for each seed, in turn.
const THEMES: [Theme; 10] = {
    use Theme::{Effects, Facts, Faults, Secrets, Spending};
    [Spending, Secrets, Effects, Faults, Facts, Spending, Facts, Facts, Facts, Facts]
};

/// Z3 and a stranger each cost more than all the rest, so only some seeds have them.
fn specimen(seed: u64) -> (Project, &'static str) {
    let (mut project, round) = (composed::project(theme(seed), seed), seed / THEMES.len() as u64);
    if !round.is_multiple_of(3) {
        project.strangers.clear();
    }
    (project, if round % 5 == 4 { "auto" } else { "fast" })
}

fn theme(seed: u64) -> Theme {
    THEMES[seed as usize % THEMES.len()]
}

/// A line about the finding, and the files that show it.
fn described(seed: u64, project: &Project, engine: &str, Finding { oracle, item, detail }: &Finding) -> String {
    let features =
        project.subjects.iter().filter(|subject| subject.name == *item).flat_map(|subject| &subject.features);
    let (features, detail) = (Vec::from_iter(features.copied()).join(", "), detail.lines().next().unwrap_or_default());
    let files = binary::files(&project.items, &project.strangers).into_iter();
    let files: String = files.map(|(name, text)| format!("// {name}\n{text}")).collect();
    let options = format!("--engine {engine}{}", if project.traps { " --overflow trap" } else { "" });
    format!("seed {seed} breaks \"{oracle}\" in `{item}` [{features}] with {options}: {detail}\n{files}\n")
}

/// Fails on the first seed with findings, and shows a small project for each.
fn hunt(wanted: Theme, usual: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds(usual).filter(|seed| theme(*seed) == wanted) {
        let (project, engine) = specimen(seed);
        let shown = |found: &Finding| described(seed, &shrink::shrunk(project.clone(), found, engine), engine, found);
        let findings: String = examine(&project, engine, &mut tally).iter().map(shown).collect();
        assert!(findings.is_empty(), "{findings}");
    }
    println!("{tally:?}");
    tally
}

#[test]
fn a_token_is_spent_once() {
    let tally = hunt(Theme::Spending, 0..20);
    tally.has("runs that spend", 2);
    tally.has("subjects refused", 8);
}

#[test]
fn no_run_shows_a_secret() {
    let tally = hunt(Theme::Secrets, 0..30);
    tally.has("pairs of runs on two secrets", 2);
    tally.has("subjects refused", 8);
}

#[test]
fn what_is_performed_is_permitted() {
    let tally = hunt(Theme::Effects, 0..20);
    tally.has("performs", 3);
    tally.has("verdicts compared beside a stranger", 5);
}

#[test]
fn no_route_loses_a_goal() {
    hunt(Theme::Faults, 0..30).has("L3 subjects run", 1);
}

#[test]
fn false_follows_from_no_facts() {
    let tally = hunt(Theme::Facts, 0..10);
    tally.has("twins that only their claim stops", 5);
    tally.has("items that rest on an unproved one", 2);
    tally.has("refuted items put to the prover alone", 2);
}

/// Goes on past findings, and shows what each one's item reaches. A quick test with that seed alone shrinks it further.
#[test]
#[ignore = "long"]
fn campaign() {
    let (mut tally, mut count) = (Tally::default(), 0);
    for seed in seeds(0..3000) {
        let (project, engine) = specimen(seed);
        for found in examine(&project, engine, &mut tally) {
            let slice = Project { items: shrink::reached(&project.items, &found.item), ..project.clone() };
            print!("{}", described(seed, &slice, engine, &found));
            count += 1;
        }
    }
    println!("{tally:?}");
    assert_eq!(count, 0);
}
