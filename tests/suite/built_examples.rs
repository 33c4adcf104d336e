//! The examples, built through the gate and used as programs.

use crate::pty::Terminal;
use crate::sandbox::{Sandbox, finish};

/// Builds it as `program`. Cargo already has every crate that an example names, since forge depends on it too.
fn built(example: &str, entry: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let mut command = sandbox.command(&format!("build --entry {entry} --out program"));
    command.arg(format!("{}/examples/{example}", env!("CARGO_MANIFEST_DIR"))).env("CARGO_NET_OFFLINE", "true");
    let built = finish(&mut command);
    assert_eq!(built.status, 0, "{}", built.stderr);
    sandbox
}

#[test]
fn the_formatter() {
    let sandbox = built("formatter.th", "money");
    for (cents, text) in [("0", "0.00"), ("1205", "12.05"), ("u64::MAX", "184467440737095516.15")] {
        assert_eq!(sandbox.execute("program", &[cents]).stdout, format!("{text:?}\n"));
    }
}

#[test]
fn the_calculator() {
    let sandbox = built("calculator.th", "calculate");
    let long = "1+".repeat(50_000) + "1";
    for (formula, answer) in [
        ("2+3*4", "Ok(20)"),
        ("7/0", "Err(DividesByZero)"),
        ("4294967296*4294967296", "Err(TooLarge)"),
        ("2+", "Err(Unreadable)"),
        (&long, "Ok(50001)"),
    ] {
        assert_eq!(sandbox.execute("program", &[&format!("{formula:?}")]).stdout, format!("{answer}\n"));
    }
}

#[test]
fn the_csv_parser_reads_a_file() {
    let sandbox = built("table", "main");
    let planets = include_str!("../../examples/table/planets.csv");
    for text in [planets.to_owned(), planets.replace('\n', "\r\n")] {
        sandbox.write("planets.csv", text);
        assert_eq!(
            sandbox.execute("program", &["\"planets.csv\"", "2"]).stdout,
            "days in a year\n88\n225\n365\n687\n()\n"
        );
    }
    sandbox.write("ragged.csv", "a,b\n1,2\n3\n");
    assert!(sandbox.execute("program", &["\"ragged.csv\"", "0"]).stderr.starts_with("line 3 has another number"));
    assert_eq!(sandbox.execute("program", &["\"absent.csv\"", "0"]).stderr, "cannot read absent.csv\n");
}

#[test]
fn the_editor_edits_and_saves_on_a_terminal() {
    let sandbox = built("edit", "main");
    sandbox.write("notes.txt", "one\ntwo");
    let mut terminal = Terminal::running(sandbox.program("program", &["\"notes.txt\""]));
    terminal.expect("notes.txt\none\ntwo");
    assert!(!terminal.is_restored());
    terminal.send("\x1b[B\x1b[Cx\x7f\rhe t\x1b[A\x7fand");
    terminal.expect("one\nand\nhe two");
    assert_eq!(sandbox.read("notes.txt"), "one\ntwo");
    terminal.send("\x13");
    terminal.expect("saved notes.txt");
    terminal.send("\x11");
    assert!(terminal.end().success() && terminal.is_restored());
    assert_eq!(sandbox.read("notes.txt"), "one\nand\nhe two");
}

#[test]
fn a_boundary_from_a_published_crate() {
    let sandbox = built("spelling", "is_misspelling");
    assert_eq!(sandbox.execute("program", &["\"forge\"", "\"gorge\""]).stdout, "true\n");
    assert_eq!(sandbox.execute("program", &["\"forge\"", "\"anvil\""]).stdout, "false\n");
    assert!(sandbox.execute("program", &["\"\\xff\"", "\"\""]).stderr.contains("not UTF-8"));
    assert!(sandbox.read("program.cert.json").contains("strsim 0.11"));
}
