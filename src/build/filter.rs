//! A sandbox's rules as seccomp filters, which kill the process at any other system call.

use super::Refusal;
use super::sandbox::Sandbox;

/// Each instruction is a `sock_filter`, read as one little-endian word. They are installed in order.
#[cfg(target_os = "linux")]
pub fn compile(sandbox: &Sandbox, architecture: &str) -> Result<Vec<Vec<u64>>, Refusal> {
    use seccompiler::{TargetArch, sock_filter};
    use serde_json::{Value, json};

    use super::sandbox::{Rule, Test};

    const ONLY_ON_X86: [&str; 8] = ["open", "stat", "lstat", "poll", "mkdir", "unlink", "rmdir", "rename"];
    const INTERNET_FAMILIES: [u32; 2] = [2, 10];
    const EACCES: u32 = 13;
    const ENOSYS: u32 = 38;

    let target = match architecture {
        "x86_64" => TargetArch::x86_64,
        "aarch64" => TargetArch::aarch64,
        _ => return Err(unsupported()),
    };
    let test = |test: &Test| {
        let (index, op, value) = match *test {
            Test::Is(argument, value) => (argument, json!("eq"), value),
            Test::IsNot(argument, value) => (argument, json!("ne"), value),
            Test::Masked { argument, mask, value } => (argument, json!({"masked_eq": mask}), value),
        };
        json!({"index": index, "type": "dword", "op": op, "val": value})
    };
    let filter = |rules: &[&Rule], matching: Value, otherwise: Value| {
        // Given a call both with tests and without, seccompiler would keep the tests.
        let is_free = |call| rules.iter().any(|rule| rule.call == call && rule.tests.is_empty());
        let exists = |rule: &&&Rule| target == TargetArch::x86_64 || !ONLY_ON_X86.contains(&rule.call);
        let rules = rules.iter().filter(exists).map(|rule| match is_free(rule.call) {
            true => json!({"syscall": rule.call}),
            false => json!({"syscall": rule.call, "args": rule.tests.iter().map(test).collect::<Vec<_>>()}),
        });
        let written = json!({"main": {"mismatch_action": otherwise, "match_action": matching, "filter": rules.collect::<Vec<_>>()}});
        let compiled =
            seccompiler::compile_from_json(written.to_string().as_bytes(), target).expect("the rules name real calls");
        let word = |each: &sock_filter| {
            u64::from(each.code) | u64::from(each.jt) << 16 | u64::from(each.jf) << 24 | u64::from(each.k) << 32
        };
        compiled["main"].iter().map(word).collect::<Vec<u64>>()
    };
    let rules: Vec<&Rule> = sandbox.rules().collect();
    // The resolver tries local sockets first, and goes on when they are denied; so these fail rather than kill.
    let local = Rule { call: "socket", tests: INTERNET_FAMILIES.map(|family| Test::IsNot(0, family)).into() };
    let denial = rules
        .iter()
        .any(|rule| rule.call == "socket")
        .then(|| filter(&[&local], json!({"errno": EACCES}), json!("allow")));
    let unreadable = rules.iter().find(|rule| rule.call == "clone3");
    let absence = unreadable.map(|rule| filter(&[rule], json!({"errno": ENOSYS}), json!("allow")));
    Ok(denial.into_iter().chain(absence).chain([filter(&rules, json!("allow"), json!("kill_process"))]).collect())
}

#[cfg(not(target_os = "linux"))]
pub fn compile(_: &Sandbox, _: &str) -> Result<Vec<Vec<u64>>, Refusal> {
    Err(unsupported())
}

fn unsupported() -> Refusal {
    let message = "a sandboxed program can be built only on and for Linux, on x86-64 or aarch64".into();
    Refusal { span: None, message, help: "`forge run` runs it here, and `--emit lib` makes a crate of it".into() }
}
