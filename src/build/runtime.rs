//! The text of `stdlib/runtime`, which every built program is compiled with.

pub const CRATE: &str = "forge_runtime";

const ROOT: &str = include_str!("../../stdlib/runtime/mod.rs");

const MODULES: &[(&str, &str)] = {
    macro_rules! embedded {
        ($($name:literal)*) => {
            &[
                $(($name, include_str!(concat!("../../stdlib/runtime/", $name, ".rs"))),)*
                ("scheduler", include_str!("../../stdlib/scheduler.rs")),
                ("system", include_str!("../../stdlib/system.rs")),
            ]
        };
    }
    embedded!("checks" "effects" "exact" "float" "foreign" "hunt" "native" "os" "program" "reader" "sandbox" "stack" "tasks" "types" "value")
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
