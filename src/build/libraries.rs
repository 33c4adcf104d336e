//! The parts of the standard library that stand on crates. A program gets those whose boundaries it reaches.

use super::{Bindings, reachable};
use crate::ir::{Body, Name, Program};

struct Library {
    /// What the paths of its boundaries begin with.
    module: &'static str,
    text: &'static str,
    /// Of forge's own dependencies, at the same versions and with the same features.
    crates: &'static [&'static str],
}

const LIBRARIES: [Library; 2] = [
    Library {
        module: "std_json",
        text: concat!(include_str!("../../stdlib/crates/json.rs"), include_str!("../../stdlib/crates/json_built.rs")),
        crates: &["serde_json"],
    },
    Library { module: "std_http", text: include_str!("../../stdlib/crates/http.rs"), crates: &["rustls", "ureq"] },
];

pub fn is_library_module(name: &str) -> bool {
    LIBRARIES.iter().any(|library| library.module == name)
}

/// Adds the crates to `bindings`, unless the project names them itself, and gives each module's name and text.
pub fn provide_libraries(program: &Program, entries: &[Name], bindings: &mut Bindings) -> Vec<(String, String)> {
    let reached = reachable(program, entries);
    let is_needed = |library: &&Library| {
        let is_its = |path: &str| path.split("::").next() == Some(library.module);
        reached.iter().any(|name| matches!(&program.function(*name).body, Body::Boundary { path } if is_its(path)))
    };
    let needed: Vec<&Library> = LIBRARIES.iter().filter(is_needed).collect();
    for name in needed.iter().flat_map(|library| library.crates) {
        let manifest: toml::Table = include_str!("../../Cargo.toml").parse().expect("cargo has read it");
        bindings.crates.entry(name.to_string()).or_insert_with(|| manifest["dependencies"][name].clone());
    }
    needed.iter().map(|library| (library.module.into(), library.text.into())).collect()
}
