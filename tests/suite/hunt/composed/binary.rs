//! A project on disk, and what the `forge` binary says of it. `FORGE_HUNTED` names another binary than this build's.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::generated::composed::{FILES, Item, Project, imports};
use crate::sandbox::{FORGE, Ran, finish};

const STRANGER: &str = "stranger.th";

/// In seconds. No run of an accepted subject is long, so this stops only one that a false proof left endless.
const PATIENCE: &str = "120";

pub struct Folder {
    folder: TempDir,
    traps: bool,
    engine: &'static str,
}

pub struct Report {
    /// By name, and without the stranger's.
    pub items: BTreeMap<String, Value>,
    /// By the position of the project's item that each is in.
    pub errors: BTreeMap<usize, String>,
}

pub enum Answer {
    /// The positions of the items that have source errors.
    Refused(Vec<usize>),
    Left(Unproved),
}

/// The addresses of the goals that the prover leaves.
pub struct Unproved(Vec<String>);

impl Unproved {
    pub fn is_in(&self, item: &str) -> bool {
        self.0.iter().any(|address| address.strip_prefix(item).is_some_and(|goal| goal.starts_with('.')))
    }

    pub fn has_termination(&self) -> bool {
        self.0.iter().any(|address| address.contains(".termination#"))
    }
}

impl Report {
    pub fn is_l3(&self, name: &str) -> bool {
        self.items.get(name).is_some_and(|item| item["status"] == "proved" && item["level"] == "L3")
    }
}

/// The name and the text of each file that has items.
pub fn files(items: &[Item], strangers: &[String]) -> Vec<(&'static str, String)> {
    let text = |file: usize| items.iter().filter(move |item| item.file == file).map(|item| item.text.clone() + "\n");
    let own = FILES.iter().enumerate().map(|(file, name)| (*name, imports(file) + &text(file).collect::<String>()));
    own.chain((!strangers.is_empty()).then(|| (STRANGER, imports(FILES.len()) + &strangers.join("\n") + "\n")))
        .collect()
}

impl Folder {
    pub fn new(project: &Project, engine: &'static str) -> Folder {
        Folder { folder: TempDir::new().unwrap(), traps: project.traps, engine }
    }

    fn forge(&self, arguments: &[&str]) -> Ran {
        let binary = std::env::var_os("FORGE_HUNTED").map_or(FORGE.into(), |path| fs::canonicalize(path).unwrap());
        let mut command = Command::new("timeout");
        command.arg(PATIENCE).arg(binary).args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        finish(command.env("FORGE_CACHE_DIR", self.folder.path().join(".cache")))
    }

    /// Writes the files, and gives the JSON of a command that verifies them.
    fn verify(&self, command: &str, items: &[Item], strangers: &[String]) -> Result<Value, String> {
        let files = files(items, strangers);
        files.iter().for_each(|(name, text)| fs::write(self.folder.path().join(name), text).unwrap());
        let (overflow, engine) = (if self.traps { "trap" } else { "prove" }, self.engine);
        let line = format!(
            "{command} --json --jobs 1 --battery off --budget 0.02 --bound 1 --overflow {overflow} --engine {engine}"
        );
        let ran = self.forge(&Vec::from_iter(line.split(' ').chain(files.iter().map(|(name, _)| *name))));
        let answer: Value =
            serde_json::from_str(&ran.stdout).map_err(|_| format!("status {}: {}", ran.status, ran.stderr))?;
        // The generator writes nothing that forge may fail to parse.
        match list(&answer["diagnostics"]).iter().find(|said| said["code"] == "syntax" || said["code"] == "internal") {
            Some(said) => Err(format!("{}:{}:{}: {}", said["file"], said["line"], said["column"], said["message"])),
            None if ran.status > 1 => Err(format!("status {}: {}{}", ran.status, answer["diagnostics"], ran.stderr)),
            None => Ok(answer),
        }
    }

    /// An export says which goals the prover proves, with no run before it or after it.
    pub fn ask_the_prover(&self, items: &[Item]) -> Result<Answer, String> {
        let export = self.verify("export smt2", items, &[])?;
        let Some(text) = export["text"].as_str() else {
            let refused = Vec::from_iter(errors(items, list(&export["diagnostics"]).iter()).into_keys());
            return if refused.is_empty() {
                Err(export["diagnostics"].to_string())
            } else {
                Ok(Answer::Refused(refused))
            };
        };
        let left = text.lines().filter_map(|line| line.strip_prefix("(echo \"")?.strip_suffix(" unproved\")"));
        Ok(Answer::Left(Unproved(left.map(String::from).collect())))
    }

    pub fn check(&self, items: &[Item], strangers: &[String]) -> Result<Report, String> {
        let report = self.verify("check", items, strangers)?;
        // What an impl owes its trait is reported at the trait.
        let is_own = |each: &&Value| {
            each["file"] != STRANGER && !["name", "item"].iter().any(|key| each[key].to_string().contains("Stranger"))
        };
        let is_about_a_goal = |said: &Value| {
            list(&report["items"])
                .iter()
                .any(|item| item["name"] == said["item"] && item["file"] == said["file"] && item["status"] != "error")
        };
        let errors =
            errors(items, list(&report["diagnostics"]).iter().filter(is_own).filter(|said| !is_about_a_goal(said)));
        let items = list(&report["items"])
            .iter()
            .filter(is_own)
            .map(|item| (item["name"].as_str().unwrap().into(), item.clone()));
        Ok(Report { items: items.collect(), errors })
    }

    /// Of the files that were verified last. A failed check is the program's failure, and any other is forge's.
    pub fn run(&self, entry: &str, argument: &str) -> Result<Ran, String> {
        let ran = self.forge(&["run", FILES[FILES.len() - 1], "--entry", entry, argument]);
        if ran.status > 1 {
            Err(format!("status {} of running `{entry}`: {}", ran.status, ran.stderr))
        } else {
            Ok(ran)
        }
    }
}

pub fn list(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// By the position of the item that each is in.
fn errors<'a>(items: &[Item], diagnostics: impl Iterator<Item = &'a Value>) -> BTreeMap<usize, String> {
    let errors = diagnostics.filter(|said| said["severity"] == "error");
    errors.filter_map(|said| Some((item_at(items, said)?, said["message"].as_str()?.into()))).collect()
}

fn item_at(items: &[Item], said: &Value) -> Option<usize> {
    let file = FILES.iter().position(|name| said["file"] == *name)?;
    let lines = items.iter().enumerate().filter(|(_, item)| item.file == file);
    let mut owners = lines.flat_map(|(position, item)| item.text.lines().map(move |_| position));
    owners.nth((said["line"].as_u64()? as usize).checked_sub(1 + imports(file).lines().count())?)
}
