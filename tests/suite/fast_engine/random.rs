//! Whatever the engine proves of random formulas holds in many small worlds, and Z3 finds no model against it.
//! `FORGE_RANDOM_QUERIES` sets how many are tried.

use std::sync::LazyLock;

use fastrand::Rng;

use super::evaluate::{QUANTIFIED, World};
use super::notation::Reader;
use forge::prove::fast::{Effort, prove};
use forge::prove::{Answer, Cancel, Request, Solvers};
use forge::vc::term::Query;

static SOLVERS: LazyLock<Solvers> = LazyLock::new(|| Solvers::new(crate::sandbox::FORGE.into(), 1));

const WORLDS: u64 = 300;

/// Shapes of terms, where `B`, `I` and `L` stand for a formula, an integer and a list.
const LINEAR: [&str; 12] = [
    "B (not B)",
    "B (or B B)",
    "B (and B B)",
    "B (= B B)",
    "B (<= I I)",
    "B (< I I)",
    "B (= I I)",
    "B (if B B B)",
    "I (+ I I)",
    "I (- I I)",
    "I (* 3 I)",
    "I (if B I I)",
];
const THEORIES: [&[&str]; 6] = [
    &["I (/ I 2)", "I (/ I -3)", "I (% I 4)", "I (% I 3)", "I (* -2 I)"],
    &["I (f I)", "I (f I)", "I (g I I)", "I (h B)", "B (q I)", "B (= (s I) (s I))"],
    &["B (nil? L)", "B (cons? L)", "B (= L L)", "I (head L)", "I (n L)", "L (tail L)", "L (cons I L)", "L (if B L L)"],
    &["I (* I I)", "I (* I I)", "I (/ I I)", "I (% I I)"],
    &["I (& I I)", "I (| I I)", "I (^ I I)", "I (<< I I)", "I (>> I I)"],
    &["B forall", "B forall", "B forall", "I (f I)", "I (f I)", "B (q I)"],
];

struct Writer {
    random: Rng,
    shapes: Vec<&'static str>,
    integers: Vec<String>,
    has_unknown_theory: bool,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let chosen: Vec<usize> = (0..THEORIES.len()).filter(|_| random.u8(0..3) == 0).collect();
        let shapes = LINEAR.iter().chain(chosen.iter().flat_map(|theory| THEORIES[*theory])).copied().collect();
        let integers = ["x", "y", "z"][..random.usize(1..=3)].iter().map(|name| name.to_string()).collect();
        Self { random, shapes, integers, has_unknown_theory: chosen.iter().any(|theory| *theory >= 3) }
    }

    fn write(&mut self, sort: char, depth: u32) -> String {
        let shapes: Vec<&str> = self.shapes.iter().filter_map(|shape| shape.strip_prefix(sort)).collect();
        let shape = match (self.random.choice(shapes).filter(|_| depth > 0 && self.random.u8(0..5) > 0), sort) {
            (Some(" forall"), _) => return self.forall(depth),
            (Some(shape), _) => shape,
            (None, 'B') => ["p", "(<= I I)", "(< I I)", "(= I I)"][self.random.usize(0..4)],
            (None, 'L') => ["l", "m", "nil"][self.random.usize(0..3)],
            (None, _) if self.random.u8(0..3) == 0 => return self.random.i32(-3..=4).to_string(),
            (None, _) => return self.random.choice(&self.integers).unwrap().clone(),
        };
        let fill = |letter: char| {
            if "BIL".contains(letter) { self.write(letter, depth.saturating_sub(1)) } else { letter.into() }
        };
        shape.chars().map(fill).collect()
    }

    fn forall(&mut self, depth: u32) -> String {
        let name = format!("k{}", self.integers.len());
        self.integers.extend([name.clone(), name.clone()]);
        let body = self.write('B', depth - 1);
        self.integers.truncate(self.integers.len() - 2);
        format!("(forall ({name}) (=> (<= {} {name} {}) {body}))", QUANTIFIED.start(), QUANTIFIED.end())
    }

    /// The hypotheses, and last the claim.
    fn query(&mut self) -> Vec<String> {
        let mut formulas = Vec::new();
        for name in &self.integers {
            let range = format!("(<= {} {name} {})", self.random.i32(-4..=1), self.random.i32(1..=5));
            formulas.extend(self.random.bool().then_some(range));
        }
        for _ in 0..self.random.u32(1..=6) {
            let depth = self.random.u32(2..=4);
            formulas.push(self.write('B', depth));
        }
        formulas
    }
}

#[test]
fn what_is_proved_is_true() {
    let count: u64 = std::env::var("FORGE_RANDOM_QUERIES").map_or(400, |count| count.parse().unwrap());
    let (mut proved, mut confirmed, mut falsified) = (0, 0, 0);
    for seed in 0..count {
        let mut writer = Writer::new(seed);
        let (formulas, mut reader) = (writer.query(), Reader::new());
        let mut hypotheses: Vec<_> = formulas.iter().map(|formula| reader.read(formula)).collect();
        let claim = hypotheses.pop().unwrap();
        let query = Query { terms: &reader.terms, hypotheses: &hypotheses, claim };
        let is_false = (0..WORLDS).any(|seed| {
            let mut world = World { terms: query.terms, seed, bound: Vec::new() };
            hypotheses.iter().all(|hypothesis| world.holds(*hypothesis)) && !world.holds(claim)
        });
        falsified += u64::from(is_false);
        if prove(query, Effort::Full).is_ok() {
            assert!(!is_false, "seed {seed} is false: {formulas:#?}");
            let request = Request { rlimit: 1_000_000, observe: &[] };
            let answer = SOLVERS.solve(query, &request, &Cancel::new()).answer;
            // Z3 is only complete without products, bits and quantifiers.
            let may_give_up = writer.has_unknown_theory && matches!(answer, Answer::Unproved(_) | Answer::Spent);
            assert!(answer == Answer::Proved || may_give_up, "seed {seed} gives {answer:?}: {formulas:#?}");
            proved += 1;
            confirmed += u64::from(answer == Answer::Proved);
        }
    }
    println!("of {count}: {proved} proved, {confirmed} of those by Z3 too, {falsified} false in a small world");
    assert!(confirmed > count / 4 && falsified > count / 4 && proved + falsified > count * 4 / 5);
}
