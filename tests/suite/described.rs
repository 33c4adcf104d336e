//! A type's JSON Schema, its values as JSON and as literals, and `:elicit`.

use std::fs::File;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, finish};

const TYPES: &str = "\
/// Both ends count.
struct Range { lo: i8, hi: i8 } inv -5 <= lo && lo <= hi && hi < 100
enum Shape { Dot, Circle(u64), Pair(bool, String), Rect { w: Range, h: Option<u8> } }
enum List<T> { Nil, Cons(T, Box<List<T>>) }
struct Plan { name: String, spans: Vec<Range>, shape: Shape } inv name.len() > 0 && spans.len() <= 2
prop Small(n: u32) = n < 10;
";

fn value(sandbox: &Sandbox, words: &[&str]) -> Ran {
    finish(sandbox.command("value a.th").args(words))
}

#[test]
fn values_go_to_json_and_back() {
    let sandbox = Sandbox::with(&[("a.th", TYPES)]);
    for (ty, literal, json) in [
        (
            "(u64, i64, ())",
            "(18446744073709551615, -9223372036854775808, ())",
            "[18446744073709551615,-9223372036854775808,null]",
        ),
        (
            "Vec<Shape>",
            r#"[Dot, Circle(2), Pair(true, "\xc3\xa9\n")]"#,
            r#"["Dot",{"Circle":2},{"Pair":[true,"é\n"]}]"#,
        ),
        ("Shape", "Rect { w: Range { lo: -1, hi: 2 }, h: None }", r#"{"Rect":{"w":{"lo":-1,"hi":2},"h":null}}"#),
        ("Vec<Option<Option<u8>>>", "[None, Some(None), Some(Some(1))]", r#"["None",{"Some":null},{"Some":1}]"#),
        ("List<u8>", "Cons(1, Box::new(Nil))", r#"{"Cons":[1,"Nil"]}"#),
        ("Map<String, Map<u8, bool>>", r#"Map::from([("a", Map::from([(1, true)]))])"#, r#"{"a":[[1,true]]}"#),
    ] {
        assert_eq!(value(&sandbox, &[ty, json]).stdout.trim_end(), literal);
        assert_eq!(value(&sandbox, &[ty, literal, "--to-json"]).stdout.trim_end(), json);
    }
    sandbox.write("saved.json", "\u{feff}{\r\n\t\"lo\": 1.0,\r\n\t\"hi\": 2\r\n}");
    let piped = finish(sandbox.command("value a.th Range").stdin(File::open(sandbox.path("saved.json")).unwrap()));
    assert_eq!(piped.stdout, "Range { lo: 1, hi: 2 }\n");
}

#[test]
fn a_value_that_its_type_does_not_allow_is_refused_with_its_place() {
    let sandbox = Sandbox::with(&[("a.th", TYPES)]);
    let deep = "[".repeat(100_000);
    for (words, status, message) in [
        (&["Vec<Range>", r#"[{"lo":3,"hi":2}]"#][..], 1, "at $[0]: Range { lo: 3, hi: 2 } breaks `lo <= hi`"),
        (&["Range", r#"{"lo":0,"hi":128}"#], 1, "at $.hi: expected an integer from -128 to 127"),
        (&["u64", "18446744073709551616"], 1, "expected an integer"),
        (&["u64", "1.5"], 1, "expected an integer"),
        (&["Range", r#"{"lo":0}"#], 1, "\"hi\" is missing"),
        (&["Range", r#"{"lo":0,"hi":1,"mid":0}"#], 1, "no field \"mid\""),
        (&["Range", r#"{"lo":0,"hi":1,"hi":2}"#], 1, "\"hi\" is given twice"),
        (&["Shape", r#""Circle""#], 1, "{\"Circle\": …}"),
        (&["Map<u8, u8>", "[[1,1],[1,2]]"], 1, "given twice"),
        (&["Vec<u8>", &deep], 1, "not JSON"),
        (&["Range", "Range { lo: 3, hi: 2 }", "--to-json"], 1, "lo <= hi"),
        (&["String", r#""\xff""#, "--to-json"], 1, "not UTF-8"),
        (&["Option<Established<Small>>", "1"], 2, "sealed"),
        (&["Rnage", "1"], 2, "did you mean `Range`"),
        (&["u8, more: u8", "1"], 2, "is not a type"),
    ] {
        let ran = value(&sandbox, words);
        assert!(ran.status == status && ran.stderr.contains(message), "{}: {} {}", words[0], ran.status, ran.stderr);
    }
}

#[test]
fn a_schema_carries_ranges_bounds_and_docs() {
    let sandbox = Sandbox::with(&[("a.th", TYPES)]);
    let schema = sandbox.forge("export schema a.th --item Plan").json();
    assert_eq!(schema["$ref"], "#/$defs/Plan");
    let (plan, range) = (&schema["$defs"]["Plan"], &schema["$defs"]["Range"]);
    assert_eq!(plan["properties"]["name"], json!({"type": "string", "minLength": 1}));
    assert_eq!(
        plan["properties"]["spans"],
        json!({"type": "array", "items": {"$ref": "#/$defs/Range"}, "maxItems": 2})
    );
    assert_eq!([&range["properties"]["lo"]["minimum"], &range["properties"]["hi"]["maximum"]], [-5, 99]);
    assert_eq!((&range["description"], &range["x-invariants"][1]), (&json!("Both ends count."), &json!("lo <= hi")));
    assert_eq!(schema["$defs"]["Shape"]["oneOf"][3]["properties"]["Rect"]["required"], json!(["w"]));

    let list = sandbox.forge("export schema a.th --item List<u8>").json();
    assert_eq!(
        list["$defs"]["List_u8"]["oneOf"][1]["properties"]["Cons"]["prefixItems"][1],
        json!({"$ref": list["$ref"]})
    );
    let all = sandbox.forge("export schema a.th").json();
    assert_eq!(all["$defs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["Range", "Shape", "Plan"]);
}

#[test]
fn a_refinement_type_is_spelled_out_and_bounds_what_holds_it() {
    let text = "type Port = i64 where v >= 1 && v <= 65535; type Ratio = f64 where v > 0.0 && v <= 1.0;
                enum Peer { Near(Port), Far(i8) }
                struct Site { ports: Vec<Port>, load: Option<Ratio>, tags: Vec<i8> } inv forall_below(tags, 1, |t| t > 0)";
    let sandbox = Sandbox::with(&[("a.th", text)]);
    assert!(value(&sandbox, &["Port", "0"]).stderr.contains("0 breaks `Port (v >= 1 && v <= 65535)`"));
    let (all, port) =
        (sandbox.forge("export schema a.th").json(), json!({"type": "integer", "minimum": 1, "maximum": 65535}));
    let (peer, site) = (&all["$defs"]["Peer"]["oneOf"], &all["$defs"]["Site"]["properties"]);
    assert_eq!([&peer[0]["properties"]["Near"], &site["ports"]["items"]], [&port; 2]);
    assert_eq!([&peer[1]["properties"]["Far"]["minimum"], &site["tags"]["items"]["minimum"]], [-128; 2]);
    assert_eq!(site["load"]["anyOf"][0], json!({"type": "number", "exclusiveMinimum": 0.0, "maximum": 1.0}));
}

#[test]
fn a_form_asks_field_by_field_and_refuses_at_once() {
    let script = ":elicit Plan\n\"\"\nmy plan\n1\n-6\n7\n300\n3\n:back\n2\n3\nsquare\ncircle\n4\n1 + 1\n\
        :elicit Range\n:elicit\n:decode Range = {\"lo\": 1, \"hi\": 0}\n:encode Shape = Dot\n";
    let sandbox = Sandbox::with(&[("a.th", TYPES), ("script", script)]);
    let ran = finish(sandbox.command("repl a.th").stdin(File::open(sandbox.path("script")).unwrap()));
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("transcript_form", ran.stdout);
    });
}

#[test]
fn an_integer_is_read_from_its_digits_and_never_rounded() {
    let sandbox = Sandbox::with(&[("a.th", "struct Row { note: String, ratio: f64, count: i64 }")]);
    let read = |count: &str| {
        let json = format!(r#"{{"note": "\\\"1.5\\", "ratio": 1e-400, "count": {count}}}"#);
        let ran = crate::sandbox::finish(sandbox.command("value a.th Row").arg(json));
        ran.stdout + &ran.stderr
    };
    for inexact in ["4503599627370496.5", "1e-400", "-1e-400", "1.0000000000000000001", "9223372036854775808.0"] {
        assert!(read(inexact).contains(&format!("found {inexact}")), "{}", read(inexact));
    }
    for (whole, value) in
        [("2.0", "2"), ("-1.5E+3", "-1500"), ("1200e-2", "12"), ("-0", "0"), ("9007199254740993.0", "9007199254740993")]
    {
        assert!(read(whole).contains(&format!("count: {value} ")), "{}", read(whole));
    }
}
