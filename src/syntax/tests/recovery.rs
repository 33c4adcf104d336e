//! Faults: what each says, that it stays in its item, and the limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::Code;
use crate::syntax::{MAX_FILE_BYTES, classify, parse_expression};

const GOOD: &str = "fn good(x: u8) -> String req true ens true fx alloc { \"a\" }";

/// Parses `bad` between two good items, which must survive, and gives its item and its one error.
fn fault(bad: &str) -> (Item, Diagnostic) {
    let (mut file, mut errors) = parse(&format!("{GOOD}\n{bad}\n{GOOD}"));
    assert_eq!((file.items.len(), errors.len()), (3, 1), "{bad:.200}: {errors:?}");
    for good in [&file.items[0], &file.items[2]] {
        assert!(matches!(good.kind, ItemKind::Function(Function { body: Body::Expr(_), .. })), "{bad:.200}");
    }
    (file.items.remove(1), errors.remove(0))
}

#[test]
fn a_broken_body_keeps_its_contract() {
    for (body, message) in [
        ("{ (x + }", "expected an expression, found `}`"),
        ("{ if x { 1 }", "this `{` is never closed"),
        ("{ \"text }", "this string is never closed"),
        ("{ /* note }", "this comment is never closed"),
        ("{ x }\n}", "expected the end of the item, found `}`"),
        ("{ let y = 1\n y }", "expected `;`, found `y`"),
        ("{ f(1 2) }", "expected `,` or `)`, found `2`"),
        ("{ a < b > c }", "`<` and `>` do not chain"),
        ("{ x ≤ 1 }", "unexpected character `≤` (U+2264)"),
        ("{ let match = 1; }", "expected a pattern, found `match`"),
        ("{ loop dec a dec b { } }", "there can be only one measure"),
        ("{ match x { [.., ..] => 1 } }", "a pattern can have only one `..`"),
    ] {
        let (item, error) = fault(&format!("fn bad(x: u8) req x > 0 {body}"));
        assert_eq!((error.message.as_str(), error.item.as_deref()), (message, Some("bad")));
        let ItemKind::Function(function) = item.kind else { panic!("{body}") };
        assert!(matches!(function.body, Body::Broken(_)) && function.contract.requires.len() == 1, "{body}");
    }
}

#[test]
fn a_contract_is_never_kept_in_part() {
    for (text, message) in [
        ("fn bad() req x >\n ens result > 0 { }", "expected an expression, found `ens`"),
        ("fn bad() req x > 0;\n ens true { }", "a clause of a `fn` does not end with `;`"),
        ("fn bad() ens true { }\n req false", "expected the end of the item, found `req`"),
        ("struct bad { a: u8 }\nivn a > 0", "expected `inv`, found `ivn`"),
        ("fn bad() fx read(a, b) { }", "an effect takes one argument"),
        ("fn bad() fx pure, time { }", "`pure` cannot stand beside an effect"),
        ("atom bad() body: 1;\n requires: false;", "expected the end of the item, found `requires`"),
        ("atom bad() require: false; body: 1;", "an atom has no clause named `require`"),
        ("struct bad { a: u8 } inv a >", "expected an expression after this, but the item ends here"),
        ("#[slag(reason = \"a\"\nfn bad() { }", "expected `,` or `)`, found `fn`"),
    ] {
        let (item, error) = fault(text);
        assert_eq!((error.message.as_str(), error.item.as_deref()), (message, Some("bad")));
        assert!(matches!(item.kind, ItemKind::Broken(_)), "{text}");
    }
}

#[test]
fn stray_text_and_braces_that_pair_by_accident() {
    assert!(fault("fun f() { }").1.message.starts_with("expected an item"));
    let (file, errors) = parse(&format!("fn a() {{\n{GOOD}\nfn b() }}"));
    assert_eq!((file.items.len(), errors.len()), (3, 2));
}

#[test]
fn constructs_that_forge_lacks_are_named() {
    for (text, construct) in [("fn f(g: &dyn Fn(u8)) { }", "`dyn`"), ("fn f() {\n  fn g() { }\n}", "inside a function")]
    {
        let error = fault(text).1;
        assert!(error.message.contains(construct) && error.help.is_some(), "{text}: {error:?}");
    }
}

#[test]
fn depth_is_limited_however_it_arises() {
    for (opening, middle, closing) in [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("{", "1", "}"),
        ("!", "p", ""),
        ("", "a", "+a"),
        ("", "a", ".f()"),
        ("", "a", " as u8"),
        ("a ==> ", "a", ""),
        ("|x| ", "a", ""),
        ("if a { } else ", "{ }", ""),
        ("assert p by { ", "", "}"),
    ] {
        let nest = |count| format!("fn f() {{ {}{middle}{} }}", opening.repeat(count), closing.repeat(count));
        assert_eq!(fault(&nest(10_000)).1.code, Code::Limit, "{opening}{closing}");
        assert_eq!(parse(&nest(MAX_DEPTH - 10)).1, [], "{opening}{closing}");
    }
    let deep = |opening: &str| opening.repeat(10_000);
    assert_eq!(fault(&format!("fn f(x: {}", deep("Vec<"))).1.code, Code::Limit);
    assert_eq!(fault(&format!("fn f() {{ let {}", deep("& "))).1.code, Code::Limit);
    let chains_in_brackets = (0..30).fold("a".to_owned(), |inner, _| format!("({inner}{})", "+a".repeat(30)));
    assert_eq!(parse_expression(FileId(0), &chains_in_brackets).unwrap_err()[0].code, Code::Limit);
    assert!(parse_expression(FileId(0), &format!("[{}]", deep("a+a,"))).is_ok());
}

#[test]
fn size_is_limited() {
    assert_eq!(parse(&" ".repeat(MAX_FILE_BYTES + 1)).1[0].code, Code::Limit);
    assert_eq!(parse_expression(FileId(0), &"9".repeat(5000)).unwrap_err()[0].code, Code::Limit);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_broken_has_an_error_with_a_place(
        opening in prop::sample::select(&["", "fn f() {", "fn f() req", "atom f() body:", "fn f() { match x {"][..]),
        words in prop::collection::vec(prop::sample::select(WORDS.split(' ').collect::<Vec<_>>()), 0..12),
        gap in " ?",
    ) {
        let text = format!("{opening} {}", words.join(&gap));
        let (file, errors) = parse(&text);
        let broken = |item: &&Item| {
            matches!(item.kind, ItemKind::Broken(_) | ItemKind::Function(Function { body: Body::Broken(_), .. }))
        };
        prop_assert_eq!(file.items.iter().filter(broken).count(), errors.len());
        prop_assert!(errors.iter().all(|error| text.get(error.span.range()).is_some()));
        classify(&text);
    }
}

const WORDS: &str = "fn atom struct const impl extern pub # #[ x x 1 ( ) [ ] { } { } , ; : :: . .. => = < > | - * ! ? @ \
                     \" ' \\ /* */ /// \n \n é 漢 \0 if else match let for in while req dec body assert return";

#[test]
fn a_revised_file_parses_as_a_new_one() {
    let (words, mut random) = (Vec::from_iter(WORDS.split(' ')), fastrand::Rng::with_seed(1));
    let programs = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).sort_by_file_name();
    for whole in programs.into_iter().filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok()) {
        let mut parses = crate::syntax::Parses::default();
        for _ in 0..30 {
            let mut text = whole.clone();
            for _ in 0..random.u8(..3) {
                let start = text.floor_char_boundary(random.usize(..text.len()));
                let end = text.floor_char_boundary(start + random.usize(..2) * random.usize(..80));
                text.replace_range(start..end, words[random.usize(..words.len())]);
            }
            let (file, errors) = parses.parse(FileId(0), "a.th", &text);
            assert!((File::clone(&file), errors) == parse(&text), "{text}");
        }
    }
}

#[test]
fn a_lone_carriage_return_hides_nothing_in_a_comment() {
    let (_, errors) = parse(&format!("// note\r{GOOD}\r"));
    assert!(errors[0].help.as_ref().is_some_and(|help| help.contains("carriage return")), "{errors:?}");
}
