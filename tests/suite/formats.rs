//! `forge check --report`, and the formats for CI.

use serde_json::{Value, json};

use crate::sandbox::{MIDPOINT, Sandbox};

const LOOSE: &str = "atom loose(x: i64) -> i64 requires: x > 0; ensures: true; body: x;";

#[test]
fn the_report_is_written_beside_the_text_even_when_nothing_can_be_verified() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let written = || serde_json::from_str::<Value>(&sandbox.read("report.json")).unwrap();
    let ran = sandbox.forge("check --no-cache --report report.json");
    assert!(ran.status == 1 && ran.stdout.contains("1 refuted"), "{}", ran.stdout);
    assert_eq!(written()["items"], sandbox.check("--no-cache")["items"]);
    assert_eq!(sandbox.forge("check --budget 0 --report report.json").status, 2);
    assert_eq!((&written()["items"], &written()["diagnostics"][0]["code"]), (&json!([]), &json!("usage")));
    assert!(sandbox.forge("check --report no/such/folder").stderr.contains("cannot write"));
}

#[test]
fn sarif_places_each_failure_with_its_counterexample() {
    let sandbox = Sandbox::with(&[("my é#.th", &MIDPOINT.replace("{ (", "{ /* 𝄞 */ (")), ("b.mm", LOOSE)]);
    let ran = sandbox.forge("check --format sarif");
    let run = &ran.json()["runs"][0];
    let [vacuous, overflow] = [0, 1].map(|index| &run["results"][index]);
    assert_eq!((ran.status, &vacuous["level"], &vacuous["ruleId"]), (1, &json!("warning"), &json!("vacuous")));
    assert_eq!(run["tool"]["driver"]["rules"][overflow["ruleIndex"].as_u64().unwrap() as usize]["id"], "overflow");
    let place = &overflow["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20%C3%A9%23.th");
    assert_eq!(place["region"], json!({"startLine": 5, "startColumn": 11, "endLine": 5, "endColumn": 18}));
    assert!(overflow["message"]["text"].as_str().unwrap().contains("counterexample: mid(1, 4294967295)"));
    assert_eq!(
        sandbox.forge("check gone.th --format sarif").json()["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
}

#[test]
fn a_github_annotation_is_one_line_whatever_the_source_holds() {
    let source = "fn f(x: u8) -> u8 req true ens result % 2 == 0 fx pure { x }";
    let ran = Sandbox::with(&[("a,b:c.th", source)]).forge("check --format github");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    let start =
        "::error file=a%2Cb%3Ac.th,line=1,endLine=1,col=32,endColumn=47,title=f.ens#1::refuted: result %25 2 == 0%0A";
    assert!(ran.status == 1 && lines.len() == 2 && lines[0].starts_with(start), "{}", ran.stdout);
    assert!(lines[0].contains("%0Acounterexample: f(1)%0A"), "{}", ran.stdout);
}

#[test]
fn sarif_has_all_that_github_requires() {
    let manifest = "version = 1\nname = \"p\"\nsources = [\"src\"]\n";
    let sandbox = Sandbox::with(&[("forge.toml", manifest), ("src/a.th", "import \"../mid\";"), ("mid.th", MIDPOINT)]);
    let first = || {
        let run = sandbox.forge("check --format sarif").json()["runs"][0].take();
        for text in ["shortDescription", "fullDescription", "help"] {
            assert!(run["tool"]["driver"]["rules"][0][text]["text"].is_string(), "{run}");
        }
        let place = &run["results"][0]["locations"][0]["physicalLocation"];
        json!([place["artifactLocation"]["uri"], place["region"]["startLine"]])
    };
    assert_eq!(first(), json!(["mid.th", 5]));
    sandbox.write("forge.toml", "version = ");
    assert_eq!(first(), json!(["forge.toml", 1]));
}
