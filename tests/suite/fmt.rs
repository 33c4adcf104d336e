//! `forge fmt` on real files.

use std::fs::File;

use crate::sandbox::{MIDPOINT, Sandbox, finish};

const UNTIDY: &str = "fn mid(a:u32,b:u32)->u32 req a<=b ens a<=result&&result<=b fx pure{(a+b)/2}";

#[test]
fn check_shows_the_difference_and_only_a_plain_run_writes_it() {
    let sandbox = Sandbox::with(&[("a.th", UNTIDY), ("b.mm", "atom one() body:1;")]);
    let checked = sandbox.forge("fmt --check");
    assert_eq!((checked.status, sandbox.read("a.th").as_str()), (1, UNTIDY));
    assert!(checked.stdout.contains("+++ a.th\n") && checked.stdout.contains("+  req a <= b\n"), "{}", checked.stdout);
    assert_eq!(sandbox.forge("fmt").status, 0);
    assert_eq!([sandbox.read("a.th"), sandbox.read("b.mm")], [MIDPOINT, "atom one()\n    body: 1;\n"]);
    assert_eq!(sandbox.forge("fmt --check").status, 0);
}

#[test]
fn a_broken_file_is_left_alone_and_the_others_are_formatted() {
    let sandbox = Sandbox::with(&[("a.th", "fn  f( {"), ("b.th", UNTIDY)]);
    let ran = sandbox.forge("fmt");
    assert!(ran.status == 1 && ran.stderr.contains("a.th:1"), "{}", ran.stderr);
    assert_eq!([sandbox.read("a.th"), sandbox.read("b.th")], ["fn  f( {", MIDPOINT]);
    assert_eq!(sandbox.forge("fmt missing.th").status, 2);
}

#[test]
fn two_references_stay_with_their_pattern() {
    let text = "const N: usize = [1].iter().filter(|&&x| x > 0 && x < 9).count();\n";
    let sandbox = Sandbox::with(&[("a.th", &text.replace("&&x", "&& x"))]);
    sandbox.forge("fmt a.th");
    assert_eq!(sandbox.read("a.th"), text);
}

#[test]
fn an_editor_can_pipe_its_text_through() {
    let sandbox = Sandbox::with(&[("buffer", UNTIDY)]);
    let ran = finish(sandbox.command("fmt --stdin a.th").stdin(File::open(sandbox.path("buffer")).unwrap()));
    assert_eq!((ran.status, ran.stdout.as_str()), (0, MIDPOINT));
}
