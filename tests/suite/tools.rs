//! What an agent is told: the edit's own failures in its own lines, and next moves that it can make.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::{MIDPOINT, Sandbox};

const HALF: &str =
    "fn half(x: u8) -> u8\n  req x > 1\n  ens result == x / 2\n  fx pure\n{\n  let y = x - 1;\n  y / 2\n}";

fn place(of: &Value) -> String {
    format!("{}:{}:{}", of["file"].as_str().unwrap(), of["line"], of["column"])
}

#[test]
fn a_reply_has_the_edit_in_its_own_lines_and_counts_the_rest() {
    let file = format!("{MIDPOINT}\n/// Kept.\n{}\n", HALF.replace("x - 1", "x")).replace('\n', "\r\n");
    let sandbox = Sandbox::with(&[("a.th", &file)]);
    let mut client = Client::spawn(&sandbox, "serve a.th --battery off");
    client.call("verify", json!({}));
    let defined = client.call("define", json!({"source": format!("// Wrong.\n{HALF}\n  struct S {{ a: Nope }}")}));
    let places: Vec<String> = defined["failures"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(places, ["<input>:10:17", "<input>:4:7"], "{defined}");
    assert_eq!(defined["failures"][1]["counterexample"]["lines"], json!([7, 8]));
    assert_eq!((&defined["more_failures"], &defined["other_items"]), (&json!(1), &json!({"refuted": 1})));
    let home =
        format!("a.th:{}", client.call("show", json!({"name": "half"}))["sources"][0]["line"].as_u64().unwrap() + 2);
    assert_eq!((&defined["items"][0]["line"], &defined["items"][0]["home"]), (&json!(2), &json!(home)));

    let state = client.call("state", json!({"line": 7}));
    assert_eq!((&state["known"][0]["text"], &state["known"][0]["line"]), (&json!("x > 1"), &json!(3)), "{state}");
    assert_eq!((&state["goals"][0]["line"], &state["goals"][0]["used"][0]["text"]), (&json!(7), &json!("x > 1")));
    assert_eq!(client.call("state", json!({"file": "./a.th", "line": 2}))["item"], "mid");
    assert_eq!(client.refusal("state", json!({"line": 1}))["code"], 1);

    client.call("drop", json!({"name": "S"}));
    let mended = client.call("define", json!({"source": HALF.replace("x - 1", "x")}));
    assert_eq!((&mended["ok"], &mended["failures"], &mended["more_failures"]), (&json!(false), &json!([]), &json!(1)));
    assert!(mended["next"].as_str().unwrap().contains("`verify {failing: true}`"));
    let failing = client.call("verify", json!({"failing": true}));
    assert_eq!((&failing["items"][0]["name"], &failing["other_items"]), (&json!("mid"), &json!({"proved": 1})));
}

#[test]
fn many_proved_items_are_only_counted() {
    let each = (0..50).map(|n| format!("fn f{n}() -> u8 req true ens result == {n} fx pure {{ {} }}\n", n.max(1)));
    let defined = Client::alone("serve --battery off").call("define", json!({"source": String::from_iter(each)}));
    assert_eq!((defined["items"].as_array().unwrap().len(), &defined["other_items"]), (1, &json!({"proved": 49})));
}

#[test]
fn a_next_move_names_a_method() {
    let mut client = Client::alone("serve");
    let defined = client.call("define", json!({"source": "fn one() -> u8 req true ens result == 1 fx pure { ?0 }"}));
    let fill = "`fill {hole: ?0, code: CODE}` puts code here, and `fill {hole: ?0}` looks for some";
    assert_eq!(defined["failures"][0]["next"], fill);
    assert_eq!(client.call("goals", json!({"address": "one.hole#1"}))["goals"][0]["suggestion"], fill);
    let mut next = |method, params| client.refusal(method, params)["data"]["failures"][0]["next"].clone();
    assert_eq!(next("why", json!({"address": "one.hole#1"})), "`goals {address: one.hole#1}` says why not");
    assert_eq!(next("save", json!({})), "name one, as in `save {path: work.th}`");
}

#[test]
fn settings_are_read_and_changed() {
    let mut client = Client::alone("serve --battery off");
    assert_eq!(client.call("define", json!({"source": MIDPOINT}))["ok"], false);
    let trapping = client.call("settings", json!({"option": "overflow", "value": "trap"}));
    assert_eq!((&trapping["ok"], &trapping["settings"]["overflow"]), (&json!(true), &json!("trap")));
    client.call("settings", json!({"option": "budget", "value": 3}));
    assert_eq!(client.refusal("settings", json!({"option": "budget", "value": 0}))["code"], 1);
    assert_eq!(client.call("settings", json!({}))["settings"]["budget"], 3.0);
}

#[test]
fn the_guide_has_the_language_and_no_shell_command() {
    let mut client = Client::alone("serve");
    let (whole, part) = (client.call("guide", json!({})), client.call("guide", json!({"topic": "mumei"})));
    let [whole, part] = [&whole, &part].map(|it| it["text"].as_str().unwrap());
    assert!(whole.starts_with("## Thermite") && whole.contains("std/io") && !whole.contains("`forge "), "{whole}");
    assert!(part.starts_with("## Mumei") && part.len() < whole.len() / 4);
    assert_eq!(client.refusal("guide", json!({"topic": "cobol"}))["code"], 1);
}

#[test]
fn an_unsaved_weakening_is_in_the_diff() {
    let sandbox = Sandbox::committed(&[("a.th", &format!("{MIDPOINT}\n{HALF}"))]);
    let mut client = Client::spawn(&sandbox, "serve a.th --battery off");
    client.call("define", json!({"source": HALF.replace("result ==", "result <=")}));
    let diff = client.call("diff", json!({}));
    assert_eq!(
        (&diff["ok"], &diff["same"], &diff["items"][0]["witness"]["call"]),
        (&json!(false), &json!(1), &json!("half(2)"))
    );
    assert_eq!(client.refusal("diff", json!({"revision": "--help"}))["code"], 1);
}

#[test]
fn a_bad_parameter_is_named() {
    let mut client = Client::alone("serve");
    for (params, said) in [
        (json!({"claim": 1}), "claim: invalid type"),
        (json!({"claim": "true", "assume": [1]}), "assume: it must be a list"),
        (json!({"clam": "true"}), "expected one of `claim`, `variables`, `assume`"),
        (json!({"claim": null}), "missing field `claim`"),
    ] {
        let refusal = client.refusal("implies", params);
        assert!(refusal["code"] == -32602 && refusal["message"].as_str().unwrap().contains(said), "{refusal}");
    }
}
