//! A sandbox's rules as seccomp filters, which kill the process at any other system call.

use super::Refusal;
use super::sandbox::Sandbox;

/// Each instruction is a `sock_filter`, read as one little-endian word. They are installed in order.
#[cfg(target_os = "linux")]
pub fn compile(sandbox: &Sandbox, architecture: &str) -> Result<Vec<Vec<u64>>, Refusal> {
    use seccompiler::{TargetArch, sock_filter};
    use serde_json::{Value, json};

    use super::system_calls::{Rule, Test};

    const ONLY_ON_X86: &str =
        "open stat lstat poll mkdir unlink rmdir rename readlink access link symlink chmod chown lchown";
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
            Test::Above(argument, value) => (argument, json!("gt"), value),
            Test::Masked { argument, mask, value } => (argument, json!({"masked_eq": mask}), value),
        };
        json!({"index": index, "type": "dword", "op": op, "val": value})
    };
    let filter = |rules: &[Rule], matching: Value, otherwise: Value| {
        // Given a call both with tests and without, seccompiler would keep the tests.
        let is_free = |call| rules.iter().any(|rule| rule.call == call && rule.tests.is_empty());
        let exists =
            |rule: &&Rule| target == TargetArch::x86_64 || !ONLY_ON_X86.split(' ').any(|call| call == rule.call);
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
    // The kernel takes the harshest of the filters' answers, so the last must let through what the others fail.
    let Sandbox { granted, denied, absent, .. } = sandbox;
    let failing = [(denied, EACCES), (absent, ENOSYS)].into_iter().filter(|(rules, _)| !rules.is_empty());
    let failing = failing.map(|(rules, error)| filter(rules, json!({"errno": error}), json!("allow")));
    let surviving = [&granted[..], denied, absent].concat();
    Ok(failing.chain([filter(&surviving, json!("allow"), json!("kill_process"))]).collect())
}

#[cfg(not(target_os = "linux"))]
pub fn compile(_: &Sandbox, _: &str) -> Result<Vec<Vec<u64>>, Refusal> {
    Err(unsupported())
}

fn unsupported() -> Refusal {
    let message = "a sandboxed program can be built only on and for Linux, on x86-64 or aarch64".into();
    Refusal { span: None, message, help: "`forge run` runs it here, and `--emit lib` makes a crate of it".into() }
}
