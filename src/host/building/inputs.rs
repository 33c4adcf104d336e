//! The user's files that go into a build besides the verified source, for its certificate.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use toml::Value;

use super::super::disk::{resolve, walk};
use super::super::manifest::{FILE_NAME, Manifest};
use crate::build::Bindings;

const TOOLCHAIN_FILES: [&str; 4] = ["rust-toolchain", "rust-toolchain.toml", ".cargo/config", ".cargo/config.toml"];

/// By name from `root`. A file that cannot be read is left out, and so is missed when the two lists are compared.
pub fn read(root: &Path, bindings: &Bindings, included: &[String]) -> Vec<(String, Vec<u8>)> {
    let mut files: Vec<PathBuf> =
        bindings.modules.values().cloned().chain(TOOLCHAIN_FILES.map(PathBuf::from)).collect();
    let mut pending: Vec<PathBuf> =
        bindings.crates.values().filter_map(|it| Some(it.get("path")?.as_str()?.into())).collect();
    let mut seen = IndexSet::new();
    while let Some(folder) = pending.pop() {
        let real = resolve(&root.join(&folder));
        if !seen.insert(real.clone()) {
            continue;
        }
        let code = walk(&real).flatten().map(walkdir::DirEntry::into_path).filter(|file| is_compiled(file, &real));
        files.extend(code.filter_map(|file| Some(folder.join(file.strip_prefix(&real).ok()?))));
        let manifest = fs::read_to_string(real.join("Cargo.toml")).ok().and_then(|text| text.parse().ok());
        pending.extend(local_dependencies(&manifest.unwrap_or_default(), "").iter().map(|path| folder.join(path)));
    }
    let known: IndexSet<PathBuf> = files.iter().map(|file| resolve(&root.join(file))).collect();
    let is_new = |file: &PathBuf| root.join(file).is_file() && !known.contains(&resolve(&root.join(file)));
    files.extend(included.iter().map(PathBuf::from).filter(is_new));
    let files = files.iter().filter_map(|file| Some((file.display().to_string(), fs::read(root.join(file)).ok()?)));
    [(format!("{FILE_NAME} [build]"), build_table(root).into_bytes())].into_iter().chain(files).collect()
}

/// The files that rustc's and cargo's dependency lists in `workshop` name, by name from `root`. Those of a published
/// crate are left out, since its version stands for them.
pub fn included(root: &Path, workshop: &Path) -> Vec<String> {
    let (root, workshop) = (resolve(root), resolve(workshop));
    let lists = walkdir::WalkDir::new(&workshop).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let lists = lists.filter(|file| file.extension().is_some_and(|ending| ending == "d")).flat_map(fs::read_to_string);
    let mut found = BTreeSet::new();
    for list in lists {
        // Each rule is `TARGET: FILE FILE`, with a backslash before a space in a name.
        let rules = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
        for (_, names) in rules {
            let names = names.replace("\\ ", "\0");
            found.extend(names.split(' ').map(|name| workshop.join(name.replace('\0', " "))));
        }
    }
    let is_published = |file: &Path| {
        file.ancestors().any(|folder| folder.ends_with("registry/src") || folder.ends_with("git/checkouts"))
    };
    let own = found.iter().filter(|file| !resolve(file).starts_with(&workshop) && !is_published(file));
    own.map(|file| file.strip_prefix(&root).unwrap_or(file).display().to_string()).collect()
}

/// Without its comments and layout, and with its keys in order.
fn build_table(root: &Path) -> String {
    let manifest = Manifest::in_folder(root).ok().flatten().and_then(|manifest| toml::from_str(&manifest.text).ok());
    let mut whole: serde_json::Value = manifest.unwrap_or_default();
    whole.sort_all_objects();
    whole["build"].to_string()
}

/// Not the whole folder, which may also be where the product is written.
fn is_compiled(file: &Path, package: &Path) -> bool {
    let is_code = file.extension().is_some_and(|ending| ending == "rs") || file.ends_with("Cargo.toml");
    file.is_file() && (is_code || file.starts_with(package.join("src")))
}

/// The `path` of each dependency in a Cargo manifest's table that is named `name`, for any target.
fn local_dependencies(table: &toml::Table, name: &str) -> Vec<PathBuf> {
    let each = table.iter().flat_map(|(key, value)| match value {
        Value::Table(dependency) if name == "dependencies" || name == "build-dependencies" => {
            Vec::from_iter(dependency.get("path").and_then(Value::as_str).map(PathBuf::from))
        }
        Value::Table(inner) => local_dependencies(inner, key),
        _ => Vec::new(),
    });
    each.collect()
}
