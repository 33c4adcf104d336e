//! Cargo's files: the manifest that forge writes, and the lock file that says which crates went in.

use std::path::Path;

use toml::{Table, Value};

use super::super::disk::resolve;
use crate::build::{Bindings, SIGNATURE, identifier};

/// A dependency's `path` is relative to `root`, the project's.
pub fn manifest(name: &str, bindings: &Bindings, root: &Path) -> String {
    let mut crates: Table = bindings.crates.clone().into_iter().collect();
    for (_, dependency) in &mut crates {
        if let Some(Value::String(path)) = dependency.get_mut("path") {
            *path = resolve(&root.join(&*path)).to_string_lossy().into();
        }
    }
    let name = identifier(name).replace("r#", "the_");
    let name = if name.starts_with(|c: char| c.is_ascii_digit()) { format!("the_{name}") } else { name };
    let dependencies = Table::from_iter([("dependencies".into(), Value::Table(crates))]);
    format!("# {SIGNATURE}\n[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n{dependencies}")
}

/// Each as `name version`.
pub fn locked(lock: &str, own: &str) -> Vec<String> {
    let lock: Table = lock.parse().unwrap_or_default();
    let packages = lock.get("package").and_then(Value::as_array).into_iter().flatten();
    let described =
        packages.filter_map(|package| Some((package.get("name")?.as_str()?, package.get("version")?.as_str()?)));
    described.filter(|(name, _)| *name != own).map(|(name, version)| format!("{name} {version}")).collect()
}
