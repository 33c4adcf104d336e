//! Goals that the engine must prove, each with a false twin that it must pass on.

use super::notation::Reader;
use forge::prove::fast::{Effort, Fallback, prove};
use forge::vc::term::Query;

fn attempt(hypotheses: &[&str], claim: &str, effort: Effort) -> Result<(), Fallback> {
    let mut reader = Reader::new();
    reader.add_axiom(
        "store",
        "(forall (s i v k) (at (store s i v) k)
           (=> (< -1 k (len s)) (= (at (store s i v) k) (if (= k i) v (at s k)))))",
    );
    reader.add_axiom("store", "(forall (s i v) (store s i v) (= (len (store s i v)) (len s)))");
    let hypotheses: Vec<_> = hypotheses.iter().map(|text| reader.read(text)).collect();
    let claim = reader.read(claim);
    prove(Query { terms: &reader.terms, hypotheses: &hypotheses, claim }, effort)
}

#[track_caller]
fn check(hypotheses: &[&str], true_claim: &str, false_claim: &str) {
    assert_eq!(attempt(hypotheses, true_claim, Effort::Full), Ok(()));
    assert!(attempt(hypotheses, false_claim, Effort::Full).is_err());
}

#[test]
fn logic() {
    check(&["(or p q)", "(=> p p2)", "(= q p2)"], "(and q p2)", "p");
    check(&["(if p q (not q))"], "(= p q)", "q");
}

#[test]
fn congruence() {
    check(&["(= (s1 (s1 (s1 s))) s)", "(= (s1 (s1 s)) s)"], "(= (s1 s) s)", "(= s t)");
    check(&["(= p (< x 0))"], "(= (f p) (f (< x 0)))", "(= (f p) (f (<= x 0)))");
    check(&["(<= x y)", "(<= y x)"], "(= (f (+ x 1)) (f (+ y 1)))", "(= (f (+ x 1)) (f y))");
    check(&["(<= 0 x 1)", "(q 0)", "(q 1)"], "(q x)", "(q (+ x 1))");
}

#[test]
fn data() {
    check(&["(= (cons x l) (cons y m))"], "(and (= x y) (= l m))", "(nil? l)");
    check(&["(not (nil? l))"], "(= l (cons (head l) (tail l)))", "(cons? (tail l))");
    check(&["(= l (if p nil (cons 3 m)))"], "(=> (cons? l) (= (head l) 3))", "(= (head l) 3)");
    check(&["(= (head l) (head m))", "(= (tail l) (tail m))"], "(=> (= (nil? l) (nil? m)) (= l m))", "(= l m)");
}

#[test]
fn linear_arithmetic() {
    check(&["(< x y z)"], "(<= (+ x 2) z)", "(<= (+ x 3) z)");
    check(&["(<= 0 x 2)", "(not (= x 0))", "(not (= x 2))"], "(= x 1)", "(= x 2)");
    check(&[], "(not (= (* 2 x) (+ (* 4 y) 1)))", "(not (= (* 2 x) (+ (* 3 y) 1)))");
}

#[test]
fn division() {
    check(&["(< a b)"], "(< (+ a (/ (- b a) 2)) b)", "(< a (+ a (/ (- b a) 2)))");
    check(&["(= (% x 4) 1)"], "(= (% (+ x 3) 2) 0)", "(= (% (+ x 3) 8) 0)");
    check(&["(= x -7)"], "(= (/ x -2) 4)", "(= (/ x 2) -3)");
    check(&["(<= 0 y)"], "(or (= y 0) (< -1 (% x y) y))", "(<= 0 (% x y))");
    check(&["(= x y)"], "(= (/ x 0) (/ y 0))", "(= (/ x 0) 0)");
}

#[test]
fn products() {
    let words = ["(<= 0 x 18446744073709551615)", "(<= 0 y 18446744073709551615)"];
    let greatest = "340282366920938463426481119284349108225";
    check(&words, &format!("(<= 0 (* x y) {greatest})"), &format!("(< (* x y) {greatest})"));
    check(&["(< -1 i n)", "(< -1 j w)"], "(< (+ (* i w) j) (* n w))", "(< (+ (* i w) j 1) (* n w))");
    check(&[], "(= (* (+ x 1) (+ x 1)) (+ (* x x) (* 2 x) 1))", "(< 0 (* x x))");
    check(&["(<= 0 a b)", "(<= 0 c d)"], "(<= (* a c) (* b d))", "(<= (* a d) (* b c))");
}

#[test]
fn products_are_equal_when_their_factors_are() {
    check(&["(<= x (+ a b))", "(<= (+ a b) x)"], "(= (* x c) (* c (+ a b)))", "(= (* x c) (* c (+ a c)))");
}

#[test]
fn remainders() {
    let positive = ["(< 0 n)", "(< 0 w)"];
    check(&positive, "(= (% (* (% a n) (% b n)) n) (% (* a b) n))", "(= (% (* (% a w) (% b n)) n) (% (* a b) n))");
    check(&[], "(= (% (* (% a 97) b) 97) (% (* a b) 97))", "(= (% (* (% a 96) b) 97) (% (* a b) 97))");
    check(&positive, "(= (/ (+ (* a n) b) n) (+ a (/ b n)))", "(= (/ (+ (* a n) (% b n)) n) (+ a (/ b n)))");
    check(&positive, "(= (/ x (* n w)) (/ (/ x n) w))", "(= (% x (* n w)) (% (% x n) w))");
    check(&["(<= 0 n)"], "(or (= n 0) (= (% (+ a n) n) (% a n)))", "(= (% (* a n) n) 0)");
}

#[test]
fn triggers_with_arithmetic() {
    let grid = "(forall (i j) (at s (+ (* i w) j)) (=> (and (< -1 i n) (< -1 j w)) (= (at s (+ (* i w) j)) (f i j))))";
    let inside = [grid, "(< -1 a (- n 1))", "(< -1 b w)"];
    let below = "(at s (+ (* (+ a 1) w) b))";
    check(&inside, &format!("(= {below} (f (+ a 1) b))"), &format!("(= {below} (f a b))"));
    let odd = ["(forall (k) (at s (+ (* 2 k) 1)) (< 0 (at s (+ (* 2 k) 1))))"];
    check(&odd, "(< 0 (at s (+ (* 2 x) 3)))", "(< 0 (at s (+ (* 2 x) 2)))");
}

#[test]
fn an_equation_gives_a_witness() {
    let some_above = |least: u8| format!("(not (forall (i j) (not (and (= (+ (* i n) j) x) (< {least} j)))))");
    check(&["(< (* a n) x)"], &some_above(0), &some_above(1));
}

#[test]
fn bits() {
    let bytes = ["(<= 0 x 200)", "(<= 0 y 200)"];
    check(&bytes, "(<= 0 (& x y) x (| x y) 255)", "(<= (| x y) 254)");
    check(&bytes, "(<= 0 (^ x y) 255)", "(<= x (^ x y))");
    check(&bytes, "(<= 0 (>> x y) x (<< x y))", "(< (>> x y) x)");
}

#[test]
fn a_long_run_of_choices_needs_no_search() {
    let mut reader = Reader::new();
    let start = reader.read("x");
    let mut total = start;
    for step in 0..60 {
        let (condition, more) = (reader.read(&format!("(< 0 y{step})")), reader.terms.offset(total, 2));
        total = reader.terms.ite(condition, more, total);
    }
    let gain = reader.terms.sub(total, start);
    for (most, holds) in [(120, true), (119, false)] {
        let claim = reader.terms.between(0, gain, most);
        assert_eq!(prove(Query { terms: &reader.terms, hypotheses: &[], claim }, Effort::Glance).is_ok(), holds);
    }
}

#[test]
fn triggers() {
    let sorted = "(forall (i j) (at s i) (at s j) (=> (< -1 i j (len s)) (<= (at s i) (at s j))))";
    let below = |end: &str| format!("(forall (k) (=> (< -1 k {end}) (< (at s k) x)))");
    check(&[sorted, "(< -1 n (len s))", "(< (at s n) x)"], &below("(+ n 1)"), &below("(+ n 2)"));
    let swapped = ["(< -1 a (len s))", "(< -1 b (len s))", "(= t (store (store s a (at s b)) b (at s a)))"];
    check(&swapped, "(= (at t a) (at s b))", "(= (at t a) (at s a))");
}

#[test]
fn a_trigger_that_loops_is_cut_off() {
    let rising = ["(forall (k) (at s k) (<= (at s (- k 1)) (at s k)))"];
    check(&rising, "(<= (at s (- n 4)) (at s n))", "(<= (at s n) (at s (- n 4)))");
}

#[test]
fn quantifiers_without_a_match() {
    check(&["(forall (k) (=> (< -1 k 4) (not (= x k))))"], "(not (<= 0 x 3))", "(not (<= 0 x 4))");
    check(&["(forall (k) (< 0 (f (+ k 1))))"], "(< 0 (f x))", "(< 1 (f x))");
    check(&["(forall (i) (=> (< 0 (f i)) (forall (j) (q i j))))", "(< 0 (f x))"], "(q x y)", "(q y x)");
}

#[test]
fn the_reason_names_the_obstacle() {
    let reason = |hypotheses: &[&str], claim| attempt(hypotheses, claim, Effort::Full).unwrap_err();
    assert_eq!(reason(&[], "(< x y)"), Fallback::Unproved);
    assert_eq!(reason(&[], "(= (^ (^ x y) y) x)"), Fallback::Bits);
    assert_eq!(reason(&["(< 0 x)"], "(not (= (* x x) (* 2 (* y y))))"), Fallback::Nonlinear);
    assert_eq!(reason(&["(forall (k) (< 0 (f k)))"], "(< 1 (f x))"), Fallback::Quantifiers);
    let pigeons = (0..12).map(|i| format!("(<= 1 x{i} 11)"));
    let apart = (0..12).flat_map(|i| (0..i).map(move |j| format!("(not (= x{i} x{j}))")));
    let crowded: Vec<String> = pigeons.chain(apart).collect();
    assert_eq!(reason(&crowded.iter().map(String::as_str).collect::<Vec<_>>(), "p"), Fallback::Budget);
}

#[test]
fn reasons_are_read_by_name() {
    assert_eq!(Fallback::ALL.map(|reason| reason.name().parse()), Fallback::ALL.map(Ok));
    assert!("slow".parse::<Fallback>().unwrap_err().contains("choose from nonlinear, bits"));
}
