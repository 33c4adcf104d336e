//! The rule of `docs/architecture.md`: a module imports only from those declared before it in `src/lib.rs`,
//! a front end from none before `session`, and a trusted module from no untrusted one but at the places named here.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

const TRUSTED: [&str; 7] = ["ir", "check", "validate", "eval", "vc", "prove", "ladder"];

/// The ladder asks `search` only for inputs, which can refute but not prove, and `guess` only through one filter.
fn is_trust_kept(layer: &str, file: &Path, import: &str) -> bool {
    match import {
        _ if !TRUSTED.contains(&layer) => true,
        "search" => layer == "ladder",
        "guess" => file.ends_with("ladder/guesses.rs"),
        other => other != "formula",
    }
}

/// The first name after each `crate::`.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    text.split("crate::").skip(1).map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<&str> = root.lines().filter_map(|line| line.strip_suffix(';')?.split("mod ").nth(1)).collect();
    let depth = |name: &str| layers.iter().position(|layer| *layer == name);
    let (session, host) = (depth("session").unwrap(), depth("host").unwrap());

    let mut forbidden = Vec::new();
    for (own, layer) in layers.iter().enumerate() {
        let allowed = if own > host { session..=own } else { 0..=own };
        for file in WalkDir::new(source.join(layer)).into_iter().map(Result::unwrap) {
            let text = if file.file_type().is_file() { fs::read_to_string(file.path()).unwrap() } else { continue };
            let is_below = |name: &str| depth(name).is_some_and(|other| !allowed.contains(&other));
            let wrong = imports(&text).filter(|name| is_below(name) || !is_trust_kept(layer, file.path(), name));
            forbidden.extend(wrong.map(|name| format!("{} imports {name}", file.path().display())));
        }
    }
    assert_eq!(forbidden, [""; 0]);
}
