//! Each spelling, through the parser, the checker, the messages' renderer and the formatter; and a few through the
//! ladder and the battery.

use std::sync::Arc;

use fastrand::Rng;
use forge::host::Folder;
use forge::session::report::{Diagnostic, Report};
use forge::session::{Batch, Host, Settings, classify, format, render};

use super::damage::damaged;
use super::{fuzz, samples};
use crate::sandbox::FORGE;

/// An error stays in its item, so one check can try a change in each.
fn source(random: &mut Rng, programs: &[String]) -> String {
    let [text, spare] = [(); 2].map(|()| random.choice(programs).unwrap());
    let changes = if random.bool() { 2 } else { 1 + text.len() / 400 };
    damaged(random, text, spare, changes)
}

fn checked(name: &str, text: &str) -> Report {
    let host = Host::in_memory(&[(name, text)], FORGE);
    let (update, _) = Batch { host, settings: Settings::default(), paths: vec![name.into()] }.contracts();
    let shown = render::diagnostics(&update.report.diagnostics, &update.documents);
    assert!(!shown.contains("\x1b[2J") && !shown.contains('\0'), "the source's control codes reach the terminal");
    for said in &update.report.diagnostics {
        assert_ne!(said.code, Diagnostic::INTERNAL, "{}", said.message);
        let is_placed = (1..=text.split('\n').count()).contains(&(said.place.line as usize));
        assert!(!said.is_error() || said.file == name && is_placed, "{said:?}");
    }
    Report::clone(&update.report)
}

fn survives(ending: &str) {
    let (programs, name) = (samples(&["examples", "tests/programs"], ending), format!("source.{ending}"));
    let (mut unparsed, mut ill_typed) = (0, 0);
    let test = |text: &String| {
        let report = checked(&name, text);
        let codes = |report: &Report| report.diagnostics.iter().map(|said| said.code).collect::<Vec<_>>();
        ill_typed += usize::from(codes(&report).contains(&"type"));
        classify(text);
        match format(&name, text) {
            Ok(tidy) => {
                assert_eq!(format(&name, &tidy).as_ref(), Ok(&tidy), "formatting again changes it");
                assert_eq!(codes(&checked(&name, &tidy)), codes(&report), "formatting changes its errors");
            }
            Err(errors) => {
                assert!(!report.ok && errors.iter().all(|said| said.code != Diagnostic::INTERNAL), "{errors:?}");
                unparsed += 1;
            }
        }
    };
    fuzz(&name, 0..40, |random| source(random, &programs), test);
    // The formatter leaves Rust alone.
    assert!((unparsed > 0 || ending == "rs") && ill_typed > 0, "{unparsed} {ill_typed}");
}

#[test]
fn thermite() {
    survives("th");
}

#[test]
fn mumei() {
    survives("mm");
}

#[test]
fn verus() {
    survives("rs");
}

#[test]
fn verified() {
    let programs = ["th", "mm"].map(|ending| samples(&["examples", "tests/programs"], ending)).concat();
    // With a cache, a long run verifies only the items that were damaged.
    let (cache, mut goals) = (tempfile::tempdir().unwrap(), 0);
    let test = |text: &String| {
        let store = Arc::new(Folder::new(cache.path().into(), Folder::USUAL_LIMIT));
        let host = Host { store: Some(store), ..Host::in_memory(&[("a.th", text)], FORGE) };
        let settings = Settings { budget: 0.05, ..Settings::default() };
        let update = Batch { host, settings, paths: vec!["a.th".into()] }.check(&|_| {});
        assert!(update.report.exit_status() < 2, "{:?}", update.report.diagnostics.last());
        assert!(!render::update(&update).contains('\0'));
        goals += update.report.items.iter().map(|item| item.goals.len()).sum::<usize>();
    };
    fuzz("verified.th", 0..3, |random| source(random, &programs), test);
    assert!(goals > 0);
}
