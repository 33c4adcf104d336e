//! The proof state at a line, the live values of a run, and where a failure is.

use forge::host::{self, Watching};
use forge::session::report::{Counterexample, ItemKind, Live, State, Status, render};
use forge::session::{BatteryMode, Cancel, Command, Host, Session, Settings};
use serde_json::json;

use crate::sandbox::{FORGE, Sandbox, finish};

/// `push` never moves a zero up.
const HEAP: &str = "\
struct Heap { data: Vec<u32> }
impl Heap {
  spec fn wf(&self) -> bool {
    self.data.len() < 100
      && forall(i, 1, self.data.len(),
        self.data[(i - 1) / 2] <= self.data[i])
  }
  fn push(&mut self, x: u32)
    req self.wf() && self.data.len() == 2
    ens self.wf()
    fx  alloc
  {
    self.data.push(x);
    if self.data[0] > self.data[2] && x > 0 {
      self.data.swap(0, 2);
    }
  }
}
";

const SUM: &str = "\
fn double(n: u32) -> u32
  req n < 100
  ens result == 2 * n
  fx  pure
{
  let mut c: u32 = 0;
  let mut i: u32 = 0;
  while i < n
    inv c == 2 * i && i <= n
    dec n - i
  {
    c += 2;

    i += 1;
  }
  c
}
";

const LEAP: &str = "\
fn is_leap(year: u32) -> bool
  req year >= 1583
  ens result == (year % 400 == 0 || (year % 4 == 0 && year % 100 != 0))
  fx  pure
{
  if year % 100 == 0 { return false; }
  year % 4 == 0
}
";

struct Opened {
    session: Session,
    sandbox: Sandbox,
}

fn open(source: &str) -> Opened {
    let sandbox = Sandbox::with(&[("a.th", source)]);
    let host = Host { solver_program: FORGE.into(), ..host::host(sandbox.path(""), Watching::Never, None).unwrap() };
    let session = Session::start(host, Settings { battery: Some(BatteryMode::Off), ..Settings::default() });
    session.send(Command::Load(vec![sandbox.path("a.th")]));
    session.wait().for_each(drop);
    Opened { session, sandbox }
}

impl Opened {
    fn state(&self, line: u32) -> Option<State> {
        let latest = self.session.latest();
        self.session.snapshot().unwrap().state_at(&latest.report, &latest.documents[0].name, line, &Cancel::new())
    }

    fn known(&self, line: u32) -> Vec<String> {
        self.state(line).unwrap().known.into_iter().map(|fact| fact.text).collect()
    }

    fn live(&self, call: &str) -> Result<Live, String> {
        self.session.snapshot().unwrap().live(call, &Cancel::new())
    }

    fn counterexample(&self, item: &str) -> Counterexample {
        let report = self.session.latest().report.clone();
        let found = report.item(item).and_then(|item| item.goals.iter().find_map(|goal| goal.counterexample.clone()));
        found.unwrap_or_else(|| panic!("{report:#?}"))
    }

    fn because(&self, item: &str) -> Vec<String> {
        self.counterexample(item).because.iter().map(ToString::to_string).collect()
    }
}

fn steps(live: &Live) -> Vec<String> {
    live.steps.iter().map(|step| format!("{} {:?} {}", step.line, step.turn, step.values)).collect()
}

#[test]
fn a_line_has_what_is_known_what_is_ahead_and_what_its_proofs_used() {
    let opened = open(SUM);
    let each = [2, 3, 6, 9, 12, 13, 15, 16]
        .map(|line| format!("line {line}\n{}", render::state(&opened.state(line).unwrap())));
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("state_at_each_line", each.join("\n"));
    });
}

#[test]
fn a_line_of_a_spec_function_has_its_guards_and_the_range_of_its_quantifier() {
    let opened = open(HEAP);
    assert_eq!(opened.known(4), [""; 0]);
    assert_eq!(opened.known(6), ["self.data.len() < 100", "1 <= i && i < self.data.len()"]);
}

#[test]
fn a_precondition_speaks_of_old_once_its_parameter_has_changed() {
    let opened = open(HEAP);
    assert_eq!(opened.known(13), ["self.wf()", "self.data.len() == 2"]);
    assert_eq!(opened.known(14), ["old(self).wf()", "old(self).data.len() == 2"]);
}

#[test]
fn there_is_no_state_outside_a_function_in_a_broken_one_or_after_a_cancel() {
    let opened = open(&format!("{SUM}\nfn broken() -> u8 req true ens true fx pure {{ nothing }}\n"));
    assert_eq!([0, 18, 19, 1000].map(|line| opened.state(line)), [None, None, None, None]);
    let (latest, snapshot, cancel) = (opened.session.latest(), opened.session.snapshot().unwrap(), Cancel::new());
    cancel.cancel();
    assert_eq!(snapshot.state_at(&latest.report, &latest.documents[0].name, 12, &cancel), None);
    let quick = snapshot.quick_state_at(&latest.report, &latest.documents[0].name, 12).unwrap();
    assert!(quick.goals[0].here && quick.goals[0].used.is_none());
    assert_eq!(snapshot.live("double(2)", &cancel), Err("cancelled".into()));
}

#[test]
fn a_pinned_call_has_values_for_each_turn() {
    let live = open(SUM).live("double(1)").unwrap();
    let expected = [
        "6 None c = 0",
        "7 None i = 0",
        "8 Some(1) c = 0, i = 0",
        "8 Some(1) i < n = true",
        "12 Some(1) c = 2",
        "14 Some(1) i = 1",
        "8 Some(2) c = 2, i = 1",
        "8 Some(2) i < n = false",
        "16 None result = 2",
    ];
    assert_eq!(steps(&live), expected);
    assert_eq!((&*live.ending, live.fails, &live.lines[..]), ("it returns 2", false, &[6, 7, 8, 12, 14, 16][..]));
}

#[test]
fn a_method_and_a_spec_function_can_be_pinned_and_a_mistake_is_named() {
    let opened = open(HEAP);
    let live = opened.live("Heap::push(Heap { data: [5, 6] }, 0)").unwrap();
    assert_eq!((live.fails, live.ending_line), (true, Some(10)));
    assert_eq!(
        live.because[0].to_string(),
        "self.data[0] <= self.data[2] is false at i = 2: self.data[0] is 5, self.data[2] is 0"
    );
    assert_eq!(steps(&opened.live("Heap::wf(Heap { data: [2, 1] })").unwrap()), ["4 None result = false"]);
    assert_eq!(opened.live("Heap::push(1)").unwrap_err(), "`Heap::push` takes 2 arguments, not 1");
    assert_eq!(opened.live("1 +").unwrap_err(), "`1 +` is not a call of a function");
}

#[test]
fn a_run_is_followed_behind_a_test_of_a_secret() {
    let opened = open(
        "fn clip(x: Secret<u8>, y: u8) -> Secret<bool> req true ens result.value fx pure {\nx < 9 || if y > 0 {\ntrue\n} else {\nfalse\n}\n}",
    );
    let found = opened.counterexample("clip");
    let live = opened.session.snapshot().unwrap().replay(&found, &Cancel::new()).unwrap();
    assert_eq!((&found.lines[..], live.ending_line), (&[2, 5][..], Some(1)), "{live:?}");
}

#[test]
fn a_long_run_keeps_its_ends_and_all_its_lines() {
    let source = "fn spin(n: u32) -> u32 req true ens true fx pure {\nlet mut c: u32 = 0;\nfor i in 0..n {\nif i == 5000 {\nc = 1;\n}\n}\nc\n}";
    let live = open(source).live("spin(10000)").unwrap();
    assert_eq!((live.steps.len(), &live.lines[..]), (2000, &[2, 3, 4, 5, 8][..]));
    assert_eq!(steps(&live)[1999], "8 None result = 1");
}

#[test]
fn a_counterexample_is_replayed_with_what_its_boundary_gave() {
    let opened = open(
        "extern \"C\" { fn dice() -> u8 requires: true; ensures: result <= 6; }\n\
         atom roll() -> u8 ensures: result < 6; body: {\nlet face = dice();\nface\n};",
    );
    let live = opened.session.snapshot().unwrap().replay(&opened.counterexample("roll"), &Cancel::new()).unwrap();
    assert_eq!((steps(&live), live.fails), (vec!["3 None face = 6".into(), "4 None result = 6".into()], true));
}

#[test]
fn a_false_spec_function_is_opened_in_the_text_and_in_the_json() {
    let sandbox = Sandbox::with(&[("a.th", HEAP)]);
    let text = finish(&mut sandbox.command("check --battery off a.th")).stdout;
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("failure_in_a_heap", text);
    });
    let report = finish(&mut sandbox.command("check --json --battery off a.th")).json();
    let found = &report["items"][1]["goals"][0]["counterexample"];
    let reason = json!({
        "text": "self.data[0] <= self.data[2]", "is": "false", "at": {"i": "2"},
        "values": {"self.data[0]": "1", "self.data[2]": "0"},
        "file": "a.th", "line": 6, "column": 9, "end_line": 6, "end_column": 47,
    });
    assert_eq!((&found["because"], &found["lines"]), (&json!([reason]), &json!([13, 14])));
    assert_eq!((&found["culprit"]["line"], &found["inputs"]["x"]), (&json!(14), &json!("0")));
}

#[test]
fn each_way_for_a_spec_function_to_be_false_is_opened() {
    let opened = open(
        "\
spec fn rising(s: &[u8]) -> bool { forall(k, 1, s.len(), s[k - 1] < s[k]) }
spec fn good(s: &[u8]) -> bool { s.len() < 9 && rising(s) }
spec fn has_zero(s: &[u8]) -> bool { exists(k, 0, s.len(), s[k] == 0) }
spec fn small(s: &[u8]) -> bool dec s.len() { if s.len() == 0 { true } else { s[0] < 5 && small(&s[1..]) } }
spec fn starts_low(s: &[u8]) -> bool { s[0] < 5 }
spec fn early(x: u8) -> bool { if x > 3 { return false; } true }
struct Stack { items: Vec<u8> } inv rising(items)
fn nested(xs: &[u8]) -> u8 req xs.len() == 2 ens good(xs) fx pure { 0 }
fn negated(xs: &[u8]) -> u8 req xs.len() == 1 ens !has_zero(xs) fx pure { 0 }
fn recursive(xs: &[u8]) -> u8 req xs.len() == 3 && xs[0] == 0 && xs[1] == 0 ens small(xs) fx pure { 0 }
fn undefined(xs: &[u8]) -> u8 req xs.len() == 0 ens starts_low(xs) fx pure { 0 }
fn returning(y: u8) -> u8 req true ens early(y) fx pure { 0 }
fn lent(xs: &mut [u8]) req xs.len() == 2 ens rising(old(xs)) fx pure { xs[0] = 9; }
fn needs(ys: &[u8]) -> u8 req rising(ys) ens true fx pure { 0 }
fn caller(xs: &[u8]) -> u8 req xs.len() == 2 ens true fx pure { needs(xs) }
fn builder(xs: Vec<u8>) -> Stack req xs.len() == 2 ens true fx pure { Stack { items: xs } }
fn conjunct(a: u8) -> u8 req true ens a > 0 ==> result == 0 && a < 7 fx pure { 0 }
fn plain(a: u8) -> u8 req true ens result == a fx pure { 0 }
",
    );
    let names =
        ["nested", "negated", "recursive", "undefined", "returning", "lent", "caller", "builder", "conjunct", "plain"];
    let each = names.map(|name| {
        format!("{name}\n{}", String::from_iter(opened.because(name).iter().map(|reason| format!("  {reason}\n"))))
    });
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("failure_reasons", each.concat());
    });
}

#[test]
fn a_failure_that_only_moves_keeps_its_diagnosis_and_is_no_news() {
    let opened = open(HEAP);
    let before = opened.counterexample("Heap::push");
    opened.sandbox.write("a.th", format!("\n{HEAP}"));
    opened.session.send(Command::Refresh);
    opened.session.wait().for_each(drop);
    let after = opened.counterexample("Heap::push");
    assert_eq!((&after.lines[..], after.because[0].place.line), (&[14, 15][..], 7));
    assert_eq!(after.culprit.map(|place| place.line), before.culprit.map(|place| place.line + 1));
    assert_eq!(opened.session.latest().affected, [0; 0]);
}

#[test]
fn a_postcondition_that_forgets_old_is_told_so() {
    let help = |ens: &str| {
        let opened =
            open(&format!("struct C {{ n: u8 }}\nfn bump(c: &mut C) req c.n < 9 ens {ens} fx pure {{ c.n += 2; }}"));
        opened.session.latest().report.problems()[0].next.clone()
    };
    assert_eq!(
        help("c.n == c.n + 2"),
        "both sides read `c` as it is afterwards; write `old(c)` for what it was before"
    );
    assert!(help("c.n == old(c).n + 1").starts_with("fix the body"));
}

#[test]
fn every_line_of_the_test_programs_has_a_state_and_every_counterexample_replays() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    for name in ["control.th", "data.th", "desugaring.th", "functions.mm", "machines.th", "protocols.mm", "tasks.mm"] {
        let opened = open(&std::fs::read_to_string(folder.join(name)).unwrap());
        let (report, snapshot) = (opened.session.latest().report.clone(), opened.session.snapshot().unwrap());
        for item in report.items.iter().filter(|item| item.status != Status::Error) {
            for line in item.extent.line..=item.extent.end_line {
                assert!(snapshot.quick_state_at(&report, &item.file, line).is_some(), "{name}:{line}");
            }
            for (goal, found) in item.goals.iter().filter_map(|goal| Some((goal, goal.counterexample.as_ref()?))) {
                let live = snapshot.replay(found, &Cancel::new()).unwrap();
                assert!(live.fails && live.ending_line.is_some(), "{name}: {}: {}", goal.address, live.ending);
                assert!(item.kind == ItemKind::Machine || live.lines == found.lines, "{name}: {}", goal.address);
            }
        }
    }
}

#[test]
fn the_culprit_is_on_the_line_that_was_broken() {
    let leap = open(LEAP).counterexample("is_leap");
    assert_eq!((&leap.lines[..], leap.culprit.map(|place| place.line)), (&[6][..], Some(6)));
    let unannotated = SUM.replace("c == 2 * i && i <= n", "true");
    for (right, wrong, line) in [("c: u32 = 0", "c: u32 = 1", 6), ("c += 2", "c += 3", 12), ("i < n", "i + 1 < n", 8)] {
        let opened = open(&unannotated.replace(right, wrong));
        assert_eq!(opened.counterexample("double").culprit.map(|place| place.line), Some(line), "{wrong}");
    }
    let overflow =
        open("fn add(a: u8, b: u8) -> u8 req true ens true fx pure {\nlet c = a;\nc + b\n}").counterexample("add");
    assert_eq!((&overflow.lines[..], overflow.culprit), (&[2, 3][..], None));
}
