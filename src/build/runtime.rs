//! The text of `stdlib/runtime`, which every built program is compiled with.

// The parts that the interpreter runs too.
#[path = "../../stdlib/os.rs"]
pub mod os;
#[path = "../../stdlib/paths.rs"]
pub mod paths;
#[path = "../../stdlib/system.rs"]
pub mod system;

pub const CRATE: &str = "forge_runtime";

const ROOT: &str = include_str!("../../stdlib/runtime/mod.rs");

/// What a program, and no library, has after its `main`.
pub const OVERRIDES: &str = include_str!("../../stdlib/overrides.rs");

const MODULES: &[(&str, &str)] = {
    macro_rules! embedded {
        ($($folder:literal: $($name:literal)*;)*) => {
            &[$($(($name, include_str!(concat!("../../stdlib/", $folder, $name, ".rs"))),)*)*]
        };
    }
    embedded! {
        "": "os" "paths" "scheduler" "system";
        "runtime/": "broker" "checks" "effects" "exact" "float" "foreign" "hunt" "lookup" "native" "program" "reader"
            "retries" "sandbox" "stack" "tasks" "types" "value";
    }
};

/// As one file.
pub fn source() -> String {
    let line = |line: &str| match MODULES.iter().find(|(name, _)| line == format!("pub mod {name};")) {
        Some((name, text)) => format!("pub mod {name} {{\n{text}}}\n\n"),
        None if line.starts_with("#[path") => String::new(),
        None => format!("{line}\n"),
    };
    ROOT.lines().map(line).collect()
}
