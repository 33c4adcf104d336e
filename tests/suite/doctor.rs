//! `forge doctor`, the completions and the manual pages.

use serde_json::Value;

use crate::sandbox::{Sandbox, finish};

fn check<'a>(said: &'a Value, name: &str) -> &'a Value {
    said["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

#[test]
fn a_machine_without_rustc_can_still_verify() {
    let sandbox = Sandbox::with(&[("forge.toml", "not a manifest")]);
    let whole = sandbox.forge("doctor --json").json();
    assert!(["z3", "rustc", "cache"].iter().all(|name| check(&whole, name)["ok"] == true), "{whole}");
    let ran = finish(sandbox.command("doctor --json").env("PATH", sandbox.path("nothing")).env_remove("RUSTC"));
    let without = ran.json();
    assert!(
        ran.status == 0 && check(&without, "z3")["ok"] == true && check(&without, "sandbox")["ok"] == false,
        "{without}"
    );
    assert!(check(&without, "rustc")["detail"].as_str().unwrap().contains("install Rust"), "{without}");
}

#[test]
fn the_completions_and_the_manual_know_the_options() {
    let sandbox = Sandbox::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.forge(&format!("completions {shell}")).stdout.contains("no-cache"), "{shell}");
    }
    assert!(sandbox.forge("man").stdout.contains("forge\\-check(1)"));
    assert_eq!(sandbox.forge("man --out man1").status, 0);
    assert!(sandbox.read("man1/forge-check.1").contains("\\-\\-battery"));
}
