//! The manifest's `[build]` table: what the names in effects and in boundaries stand for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::ir::{Body, Effect, Name, OPERATION_PREFIX, Program};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Bindings {
    /// By an effect, such as `write(log)`, or by its name alone for reading and for writing.
    pub effects: BTreeMap<String, Paths>,
    /// Dependencies, each as `Cargo.toml` writes it.
    pub crates: BTreeMap<String, toml::Value>,
    /// Rust files, by the name of the module that each becomes.
    pub modules: BTreeMap<String, PathBuf>,
    /// For a path that a boundary declares, or an operation such as `Log.write`, the Rust function that performs it.
    pub handlers: BTreeMap<String, String>,
    /// The operations, or whole declared effects, that without a handler print themselves and give zero.
    pub stand_ins: Vec<String>,
    /// A program runs on a kernel that cannot keep it to its paths.
    pub allow_unconfined: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    pub paths: Vec<String>,
    /// `String` parameters of the entry, whose values are paths.
    pub arguments: Vec<String>,
}

impl Bindings {
    pub fn paths(&self, effect: Effect) -> Option<&Paths> {
        self.effects.get(&effect.to_string()).or_else(|| self.effects.get(effect.target?.as_str()))
    }

    /// Without the crates and the modules, unless the entries reach one: rustc alone is much quicker than cargo.
    pub fn needed_by(self, program: &Program, entries: &[Name]) -> Bindings {
        let names: Vec<String> =
            self.crates.keys().chain(self.modules.keys()).map(|name| super::identifier(name)).collect();
        let is_foreign = |name: &Name| {
            let Body::Boundary { path } = &program.function(*name).body else { return false };
            let path = self.handlers.get(path.trim_start_matches(OPERATION_PREFIX)).unwrap_or(path);
            path.split([':', '<', '>', ',', ' ']).any(|part| names.iter().any(|name| name == part))
        };
        match super::reachable(program, entries).iter().any(is_foreign) {
            true => self,
            false => Bindings { crates: BTreeMap::new(), modules: BTreeMap::new(), ..self },
        }
    }

    pub fn validate(&self) -> Result<(), String> {
        let is_name = |name: &&String| {
            super::identifier(name) == name.replace('-', "_") && !name.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_taken = |name: &&String| {
            ["rt", "std", "core", super::runtime::CRATE].contains(&name.as_str())
                || super::libraries::is_library_module(name)
        };
        match self.crates.keys().chain(self.modules.keys()).find(|name| !is_name(name) || is_taken(name)) {
            Some(name) => Err(format!("`{name}` cannot be the name of a crate or a module")),
            None => Ok(()),
        }
    }
}
