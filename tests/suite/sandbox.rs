//! A temporary folder in which to run the real binary, with a cache of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const FORGE: &str = env!("CARGO_BIN_EXE_forge");

pub struct Sandbox(TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "`{from}` is not in {text}");
        self.write(name, text.replace(from, to));
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(FORGE);
        command.args(line.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("FORGE_CACHE_DIR", self.path(".cache")).env("XDG_STATE_HOME", self.path(".state"));
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn forge(&self, line: &str) -> Ran {
        finish(&mut self.command(line))
    }

    /// Runs `forge build`, which must succeed, and gives what it says.
    #[track_caller]
    pub fn build(&self, options: &str) -> String {
        let built = self.forge(&format!("build {options}"));
        assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
        built.stdout
    }

    /// A program that was built here.
    pub fn program(&self, name: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.path(name));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn execute(&self, name: &str, arguments: &[&str]) -> Ran {
        finish(&mut self.program(name, arguments))
    }

    pub fn check(&self, options: &str) -> Value {
        self.forge(&format!("check --json {options}")).json()
    }
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Ran {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: status.code().unwrap_or_else(|| panic!("{status}: {stderr:.2000}")), stdout, stderr }
    }
}

pub fn finish(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

pub fn item<'a>(report: &'a Value, name: &str) -> &'a Value {
    let found = report["items"].as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {report}"))
}

/// Of the report's items for which `wanted` holds.
pub fn names(report: &Value, wanted: impl Fn(&Value) -> bool) -> Vec<&str> {
    let items = report["items"].as_array().unwrap().iter();
    items.filter(|item| wanted(item)).map(|item| item["name"].as_str().unwrap()).collect()
}

/// `top` calls `middle`, which calls `bottom`; `apart` has nothing to do with them.
pub const CHAIN: &str = "\
const STEP: u32 = 1;
spec fn next(x: u32) -> u32 { x + STEP }
fn bottom(x: u32) -> u32 req x < 100 ens result == next(x) fx pure { x + 1 }
fn middle(x: u32) -> u32 req x < 50 ens result == x + 2 fx pure { bottom(x) + 1 }
fn top(x: u32) -> u32 req x < 10 ens result == x + 3 fx pure { middle(x) + 1 }
fn apart(x: u32) -> u32 req x > 0 ens result == x - 1 fx pure { x - 1 }
";

pub const MIDPOINT: &str = "\
fn mid(a: u32, b: u32) -> u32
  req a <= b
  ens a <= result && result <= b
  fx  pure
{ (a + b) / 2 }
";

pub const TRUSTING: &str = "\
#[boundary(\"os::now\")] fn clock() -> u64 req true ens result > 0 fx time;
#[slag(reason = \"tuned by hand\", owner = \"core\", review = \"yearly\")]
fn half(x: u64) -> u64 req true ens result == x / 2 fx pure { x >> 1 }
fn stamp() -> u64 req true ens result > 0 fx time { clock() }
fn outer() -> bool req true ens result fx time { stamp() > 0 }
fn plain(x: u64) -> u64 req true ens result == x fx pure { x }
";

/// Two methods, of which one is refuted, and a foreign function.
pub const MEMBERS: &str = "struct C { v: u8 }
impl C {
  fn one() -> u8 req true ens result == 1 fx pure { 1 }
  fn less(x: u8) -> u8 req x > 0 ens result == x - 1 fx pure { x + 1 }
}
extern \"C\" { fn labs(x: i64) -> i64; }
";
