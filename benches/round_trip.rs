//! What an agent waits for: from writing a request to a warm `forge serve` to having read its response.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const WARM_UP: usize = 10;
const ROUNDS: usize = 200;
const TARGET: Duration = Duration::from_millis(20);

/// No cache has seen it, since `n` is in its contract.
fn midpoint(n: usize, body: &str) -> String {
    format!("fn mid(a: u32, b: u32) -> u32 req a <= b && b >= {n} ens result == (a + b) / 2 fx pure {{ {body} }}")
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
    command.current_dir(&folder).args(["serve", "--cache-dir", "cache"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let (mut requests, mut responses) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());

    // Each result must have `expected` at the JSON pointer `field`.
    let mut measure = |name: &str, method: &str, params: &dyn Fn(usize) -> Value, (field, expected): (&str, &str)| {
        let round = |n: usize| {
            let request = format!("{}\n", json!({"jsonrpc": "2.0", "id": n, "method": method, "params": params(n)}));
            let started = Instant::now();
            requests.write_all(request.as_bytes()).unwrap();
            let (line, time) = (responses.next().unwrap().unwrap(), started.elapsed());
            assert_eq!(
                serde_json::from_str::<Value>(&line).unwrap()["result"].pointer(field),
                Some(&expected.into()),
                "{line}"
            );
            time
        };
        let mut times = Vec::from_iter((0..WARM_UP + ROUNDS).map(round)).split_off(WARM_UP);
        times.sort();
        println!("{name:44} median {:8.1?}   95% {:8.1?}", times[ROUNDS / 2], times[ROUNDS * 95 / 100]);
        times[ROUNDS / 2]
    };
    let define = |first: usize, body: &'static str, wait: &'static str| move |n| json!({"source": midpoint(first + n, body), "wait": wait});
    let (right, wrong, status) = ("a + (b - a) / 2", "(a + b) / 2", "/items/0/status");
    let medians = [
        measure("define to a proof", "define", &define(0, right, "verdict"), (status, "proved")),
        measure(
            "define to a proof and its battery",
            "define",
            &define(1000, right, "settled"),
            ("/items/0/battery/state", "done"),
        ),
        measure("define to a counterexample", "define", &define(0, wrong, "settled"), (status, "refuted")),
    ];
    let question =
        |n| json!({"variables": {"x": "u32", "y": "u32"}, "assume": format!("x + {n} < y"), "claim": "x < y"});
    measure("implies, valid", "implies", &question, ("/result", "valid"));
    measure(
        "execute on unknowns, two paths",
        "execute",
        &|_| json!({"function": "mid"}),
        ("/states/1/kind", "overflow"),
    );
    drop(requests);
    assert!(server.wait().unwrap().success());
    let verdict = if medians.iter().all(|median| *median < TARGET) { "met" } else { "missed" };
    println!("the target of {TARGET:?} for a definition is {verdict}");
}
