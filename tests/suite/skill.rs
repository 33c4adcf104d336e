//! `forge skill`. Its exact size in tokens is checked by `.ci/exports`.

use crate::sandbox::{Sandbox, names};

#[test]
fn every_list_is_filled_in_and_every_example_is_proved() {
    let sandbox = Sandbox::with(&[]);
    let skill = sandbox.forge("skill").stdout;
    assert!(!skill.contains('@'), "{skill}");
    for wanted in
        ["pop_last/0", "forall_below/3", "parse_be(s)", "std/io: `print(", "diverge", ":goal ADDRESS", "- `check`: "]
    {
        assert!(skill.contains(wanted), "no {wanted} in {skill}");
    }
    let examples: Vec<&str> = skill.split("```").skip(1).step_by(2).collect();
    assert!(examples.len() >= 4);
    for (number, example) in examples.iter().enumerate() {
        sandbox.write(&format!("{number}.th"), example.split_once('\n').unwrap().1);
    }
    let report = sandbox.check("");
    assert_eq!(report["diagnostics"], serde_json::json!([]));
    assert_eq!(names(&report, |item| item["status"] != "proved" || !item["warning"].is_null()), [""; 0]);
    assert_eq!(report["level"], "L3");
}
