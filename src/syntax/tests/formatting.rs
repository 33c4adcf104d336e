//! Untidy text, and how the formatter lays it out.

use crate::diagnostic::FileId;
use crate::syntax::lexer::lex;
use crate::syntax::{Unformatted, format};

fn formatted(text: &str) -> String {
    let once = format(FileId(0), text, 2).unwrap_or_else(|why| panic!("{why:?} for\n{text}"));
    assert_eq!(format(FileId(0), &once, 2).unwrap(), once, "a second run changes it");
    once
}

/// `tidy` is left alone, and comes back when its indentation is taken away.
fn is_restored(tidy: &str) {
    assert_eq!(formatted(tidy), tidy);
    assert_eq!(formatted(&tidy.lines().map(|line| line.trim().to_owned() + " \n").collect::<String>()), tidy);
}

#[test]
fn clauses_and_statements_get_lines_of_their_own() {
    let text =
        "fn f(n:u32)->u32 req n<9 ens result==n fx pure{let mut i=0;while i<n inv i<=n dec n-i{i+=1;}i}const A:u8=1;";
    let expected = "\
fn f(n: u32) -> u32
  req n < 9
  ens result == n
  fx  pure
{
  let mut i = 0;
  while i < n
    inv i <= n
    dec n - i
  { i += 1; }
  i
}

const A: u8 = 1;
";
    assert_eq!(formatted(text), expected);
    assert_eq!(
        formatted("atom f(body,len) requires:body>-1=>len>=0;effects:[] body:body*-len;"),
        "atom f(body, len)\n  requires: body > -1 => len >= 0;\n  effects: []\n  body: body * -len;\n"
    );
}

#[test]
fn a_mark_is_spaced_by_what_it_does() {
    for (untidy, tidy) in [
        ("a- -b*  * c", "a - -b * *c"),
        ("a>>2>=b", "a >> 2 >= b"),
        ("g(i<N,M>0,a<b,c>d)", "g(i < N, M > 0, a < b, c > d)"),
        ("Vec :: < Vec < u8 > > :: new ( )", "Vec::<Vec<u8>>::new()"),
        ("fold(l,0,| x,y |x|y)", "fold(l, 0, |x, y| x | y)"),
        ("& mut xs [ .. n ] . len ( )", "&mut xs[..n].len()"),
        ("& & x", "& &x"),
        ("P{x:1,..p}", "P { x: 1, ..p }"),
        ("match(x){[a,..r]|[a,..r,_]=>0,- 3 ..= 4=>1}", "match (x) { [a, ..r] | [a, ..r, _] => 0, -3..=4 => 1 }"),
        ("! (s is Leaf)==>t . 0 . 1", "!(s is Leaf) ==> t.0.1"),
        ("g(req-1,dec*2,by-is)", "g(req - 1, dec * 2, by - is)"),
    ] {
        assert_eq!(formatted(&format!("spec fn f()->T{{{untidy}}}")), format!("spec fn f() -> T {{ {tidy} }}\n"));
    }
}

#[test]
fn lines_that_go_on_are_indented_under_what_they_belong_to() {
    is_restored(
        "\
#[slag(reason = \"a\", owner = \"b\", review = \"c\")]
fn f(
  a: u32,
  b: Option<u32>,
) -> u32
  req a > 0
      && a < 9
  ens match b {
        Some(n) => result == n,
        None => true,
      }
  ens g(a) == S { x: 1 }
  fx  pure
{
  let total =
    a
      + 1;
  if a > 1
    && a < 5 {
    return 0;
  } else if a == 0 {
    assert -1 < a;
  }
  match b {
    Some(1)
    | Some(2) if a > 1 =>
      g(a,
        a),
    _ => {
      a
    }
  }
}

struct S {
  x: u8,
} inv x > 0
",
    );
}

#[test]
fn comments_stay_where_they_are() {
    is_restored(
        "\
// Größe

/* a /* nested */ one */
spec fn f(/* none */) -> u8 { // why
  // first
  1 +   // lined up
    /* here */ 2
  // last
}
// the end
",
    );
    assert_eq!(formatted("\n\n/// a  \nconst A: u8 = 1;\n\n\n\n//b  "), "/// a  \nconst A: u8 = 1;\n\n//b\n");
    assert_eq!(formatted(" \n"), "");
}

#[test]
fn a_byte_order_mark_line_ends_and_strings_are_kept() {
    let tidy = "\u{feff}// a\r\nconst A: String = \"x  \r\n   y\";\r\n";
    assert_eq!(formatted("\u{feff}\t// a\r\nconst\tA:String=\"x  \r\n   y\";"), tidy);
}

#[test]
fn a_text_with_a_syntax_error_is_refused() {
    assert!(matches!(format(FileId(0), "fn f( {", 2), Err(Unformatted::Errors(errors)) if errors.len() == 1));
}

/// Every space within a line is widened at random, and every line is indented at random.
#[test]
fn the_layout_of_the_projects_programs_does_not_depend_on_their_spaces() {
    let mut random = fastrand::Rng::with_seed(7);
    let folders = ["examples", "stdlib", "tests/programs"].map(|name| format!("{}/{name}", env!("CARGO_MANIFEST_DIR")));
    let mut tried = 0;
    for entry in folders.iter().flat_map(walkdir::WalkDir::new).flatten() {
        if !entry.path().extension().is_some_and(|ending| ending == "th" || ending == "mm") {
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap();
        if matches!(format(FileId(0), &text, 2), Err(Unformatted::Errors(_))) {
            continue;
        }
        let mut scattered = text.clone();
        for pair in lex(FileId(0), &text).tokens.windows(2).rev().filter(|pair| !pair[0].touches(pair[1])) {
            scattered.insert_str(pair[1].span.start as usize, ["", " ", "\t", "     "][random.usize(..4)]);
        }
        assert_eq!(formatted(&scattered), formatted(&text), "{}", entry.path().display());
        tried += 1;
    }
    assert!(tried > 20);
}

#[test]
fn an_effect_argument_is_no_comparison() {
    is_restored("atom f(a, b)\n  body: pipe<time>(|| a < b, b > (a));\n");
}
