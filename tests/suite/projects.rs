//! Each path is verified, built and run under its own project's manifest, and a slip in that is an error.

use serde_json::json;

use crate::sandbox::{Sandbox, finish};

pub const MANIFEST: &str = "version = 1\nname = \"p\"\n";
pub const TRAPPING: &str = "version = 1\nname = \"p\"\n[verify]\noverflow = \"trap\"\n";
/// It passes only where overflow traps.
pub const ADD: &str = "fn add(x: u8, y: u8) -> u8 req true ens result == x + y fx pure { x + y }\n";

const SHOW: &str = "import \"std/fs\" as fs; import \"std/failure\" as failure;
atom main(from: Str) -> Result<Str, Failure> effects: [read(files), alloc]; body: read_file(from);";

fn typed(sandbox: &Sandbox, script: &str) -> String {
    sandbox.write("script", script);
    finish(sandbox.command("repl --battery off").stdin(std::fs::File::open(sandbox.path("script")).unwrap())).stdout
}

#[test]
fn projects_that_judge_differently_are_not_verified_together() {
    let files = [("a/forge.toml", TRAPPING), ("a/a.th", ADD), ("b/forge.toml", MANIFEST), ("b/b.th", ADD)];
    let sandbox = Sandbox::with(&files);
    for line in ["check a b", "check b/b.th a", "audit a b"] {
        let ran = sandbox.forge(line);
        assert!(ran.status == 2 && ran.stderr.contains("differ in `overflow`"), "{line}: {}", ran.stderr);
    }
    assert_eq!(["check a b --overflow trap", "fmt a b"].map(|line| sandbox.forge(line).status), [0, 0]);
    let said = typed(&sandbox, ":load a\n:load b\n:show\n");
    assert!(said.contains("differ in `overflow`") && !said.contains("b.th"), "{said}");
}

#[test]
fn an_entry_is_built_under_its_own_build_table() {
    let manifest = format!("{MANIFEST}[build.effects]\nfiles = {{ paths = [\"data/\"] }}\n");
    let sandbox = Sandbox::with(&[("inner/forge.toml", &manifest), ("inner/a.mm", SHOW)]);
    for line in ["build . --emit rust", "run . \"x\""] {
        let ran = sandbox.forge(line);
        assert!(ran.status == 2 && ran.stderr.contains("has its own `[build]` table"), "{line}: {}", ran.stderr);
    }
    let said = typed(&sandbox, ":load inner\n:effects main\n");
    assert!(said.contains("only `data/`"), "{said}");
}

#[test]
fn a_slip_in_a_binding_is_an_error_and_another_entry_s_binding_is_none() {
    let other = "atom other(to: Str) effects: [write(log), read(files)]; body: 0;";
    for (table, error) in [
        ("Files = { arguments = [\"from\"] }", Some("`Files` under")),
        ("\"read(file)\" = { paths = [\"data/\"] }\nfiles = { paths = [\".\"] }", Some("`read(file)` under")),
        ("files = { arguments = [\"src\"] }", Some("to `src`")),
        ("files = { arguments = [\"to\"] }", Some("to `to`")),
        ("files = { arguments = [\"from\", \"ot\"] }", Some("to `ot`")),
        ("files = { arguments = [\"from\", \"to\"] }\nunused = { paths = [] }", None),
        ("log = { paths = [] }\n\"write(log)\" = { paths = [] }", None),
    ] {
        let manifest = format!("{MANIFEST}[build.effects]\n{table}\n");
        let sandbox = Sandbox::with(&[("forge.toml", &manifest), ("a.mm", SHOW), ("b.mm", other)]);
        for line in ["run a.mm \"a.mm\"", "build --emit rust --battery off"] {
            let ran = sandbox.forge(line);
            assert_eq!(ran.status, if error.is_some() { 2 } else { 0 }, "{table}: {}", ran.stderr);
            assert!(ran.stderr.contains(error.unwrap_or_default()), "{table}: {}", ran.stderr);
        }
    }
}

#[test]
fn an_import_finds_an_ending_in_capitals() {
    let user = "import \"K\" as k;\natom two() ensures: result == 2; body: k::one() + 1;";
    let sandbox = Sandbox::with(&[("a.mm", user), ("K.MM", "atom one() ensures: result == 1; body: 1;")]);
    assert_eq!(sandbox.check("a.mm")["diagnostics"], json!([]));
}
