//! A transcript is refused with a reason, or else `--update` rewrites its answers and nothing else.

use std::path::Path;

use fastrand::Rng;
use forge::repl::{Role, Row, Script};

use super::damage::damaged;
use super::fuzz;

const PLAIN: &str = "\
# forge transcript 1
# A note.
write> a.th
  ...> const A: u8 = 1;
forge> f(
  ...> 2)
3

\\forge> 4
erase> a.th
forge> :quit
";

const SPARE: &str =
    "```\n~~~transcript\n> ```transcript\n> forge> 1\n- ```transcript\n  forge> 2\n    \n---\n<!--\n````\n";

fn survives(name: &str, sample: &str) {
    let (path, mut read, mut refused) = (Path::new(name), 0, 0);
    let make = |random: &mut Rng| {
        let (spare, changes) = (random.choice([sample, SPARE]).unwrap(), random.usize(1..8));
        damaged(random, sample, spare, changes)
    };
    fuzz(name, 0..2000, make, |text| {
        let Ok(script) = Script::read(path, text) else { return refused += 1 };
        read += 1;
        let answers = vec![Row::each(Role::Text, "  ...> 1\n\n# 2\nforge> 3\n```\n~~~\n4"); script.steps.len()];
        let updated = script.with_answers(&answers);
        let again = Script::read(path, &updated).unwrap();
        let acts = |script: &Script| script.steps.iter().map(|step| step.act.clone()).collect::<Vec<_>>();
        assert_eq!(acts(&again), acts(&script));
        assert_eq!(again.with_answers(&answers), updated);
    });
    assert!(read > 0 && refused > 0, "{read} {refused}");
}

#[test]
fn plain() {
    survives("transcript.txt", PLAIN);
}

#[test]
fn markdown() {
    survives(
        "transcript.md",
        &format!("Prose.\n\n```transcript\n{PLAIN}```\nMore.\n~~~transcript\nforge> 5\n5\n~~~\n"),
    );
}
