//! The lemmas that stand in for rounding, proved of IEEE's own operations in a format small enough to be quick.

use super::{BUDGET, Solvers};
use crate::prove::smt::floats::{LEMMAS, head, lemma};
use crate::prove::smt::protocol::{Problem, Theory};
use crate::prove::{Answer, Cancel};

#[test]
fn each_lemma_holds_of_the_exact_operation() {
    for (op, _) in LEMMAS {
        let stated = lemma(op, &head(op), "3 4").unwrap();
        let (observations, observed, shapes) = Default::default();
        let script = format!("(assert (not {stated}))");
        let problem = Problem { theory: Theory::Floats, script, observations, observed, shapes };
        assert_eq!(
            Solvers::for_tests().run(&problem, 10 * BUDGET, &Cancel::default()).answer,
            Answer::Proved,
            "{op:?}"
        );
    }
}
