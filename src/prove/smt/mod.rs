//! Asks Z3. A query is written as SMT-LIB here and decided in a worker process, which can be killed.
//! One with bit operators is tried in two encodings, integers and bit-vectors, which share its budget.

mod bit_lemmas;
mod bit_vectors;
mod decide;
mod dump;
mod floats;
mod ground;
mod horn;
mod integers;
mod interval;
mod model;
mod pool;
mod process;
mod protocol;
mod script;
mod spacer;
#[cfg(test)]
mod tests;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Answer, Cancel, Reply, Request};
use crate::vc::term::{Query, Symbol};
use dump::Dump;
use pool::Pool;
use protocol::{Problem, Theory};

pub use spacer::{Formula, Operator};
pub use worker::worker_main;

/// The first argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__solver";

/// Enough for a goal that has bit operators but does not turn on their details.
const GLANCE: u64 = 30_000;

/// For finding the witnesses of a quantifier with no trigger. A query with a smaller budget goes without.
const WITNESS_STEPS: u64 = 200_000;

/// Z3, shared by all threads. Its workers end when it is dropped.
pub struct Solvers {
    pool: Pool,
    queries: AtomicU64,
    dump: Option<Dump>,
}

impl Solvers {
    /// `worker_program` must run `worker_main` when its first argument is `WORKER_ARGUMENT`. Nothing starts yet.
    pub fn new(worker_program: PathBuf, max_workers: usize) -> Self {
        Self {
            pool: Pool::new(worker_program, max_workers),
            queries: AtomicU64::new(0),
            dump: Dump::from_environment(),
        }
    }

    #[must_use]
    pub fn writing_queries_to(self, folder: Option<PathBuf>) -> Self {
        Self { dump: folder.map(Dump::new).or(self.dump), ..self }
    }

    /// A pool for unit tests, whose workers are copies of the test program.
    #[cfg(test)]
    pub fn for_tests() -> &'static Self {
        static SHARED: std::sync::OnceLock<Solvers> = std::sync::OnceLock::new();
        SHARED.get_or_init(|| Self::new(std::env::current_exe().expect("the test program has a path"), 2))
    }

    /// Starts a worker if there is none, without waiting for it to be ready.
    pub fn warm(&self) {
        self.pool.warm();
    }

    /// How often `solve` has been called.
    pub fn queries(&self) -> u64 {
        self.queries.load(Ordering::Relaxed)
    }

    /// Of the library that is loaded, such as `5.4.1.0`.
    pub fn version() -> &'static str {
        z3::full_version().trim_start_matches("Z3 ")
    }

    pub fn solve(&self, query: Query, request: &Request, cancel: &Cancel) -> Reply {
        self.queries.fetch_add(1, Ordering::Relaxed);
        let (mut encoded, mut effort) = (integers::encode(query, request.observe), 0);
        // Most goals only mention their products, and reasoning about those starves the quantifiers.
        if encoded.is_mixed {
            encoded.problem.theory = protocol::Theory::Linear;
            let reply = self.run(&encoded.problem, request.rlimit / 2, cancel);
            if !matches!(reply.answer, Answer::Unproved(_) | Answer::Spent) {
                return reply;
            }
            (encoded.problem.theory, effort) = (protocol::Theory::Integers, reply.effort.min(request.rlimit / 2));
        }
        if encoded.rounds {
            let by_lemmas = integers::encode_with(query, &[], floats::Rounding::ByLemmas);
            let reply = self.run(&by_lemmas.problem, request.rlimit, cancel);
            if !matches!(reply.answer, Answer::Unproved(_) | Answer::Spent) {
                return reply;
            }
            effort = reply.effort.min(request.rlimit / 2);
        }
        if !encoded.has_bit_operators {
            let reply = self.run(&encoded.problem, request.rlimit - effort, cancel);
            effort += reply.effort;
            if encoded.needs_witnesses && matches!(reply.answer, Answer::Unproved(_)) && request.rlimit >= WITNESS_STEPS
            {
                let problem = Problem { theory: Theory::Witnesses, observed: Vec::new(), ..encoded.problem };
                let again = self.run(&problem, WITNESS_STEPS, cancel);
                effort += again.effort;
                if matches!(again.answer, Answer::Proved | Answer::Cancelled) {
                    return Reply { effort, ..again };
                }
            }
            return Reply { effort, ..reply };
        }
        let answer = with_bit_operators(&encoded.problem, query, request, |problem, most| {
            let reply = self.run(problem, most.min(request.rlimit.saturating_sub(effort)), cancel);
            effort += reply.effort;
            reply.answer
        });
        Reply { answer, effort }
    }

    /// A meaning for each relation, as a formula over its parameters, under which Z3's Horn engine finds that every
    /// rule holds. The rules share their terms. It is only a guess until the rules are proved with it.
    pub fn solve_horn(
        &self,
        relations: &[Symbol],
        rules: &[Query],
        rlimit: u64,
        cancel: &Cancel,
    ) -> Option<Vec<Formula>> {
        self.queries.fetch_add(1, Ordering::Relaxed);
        let Answer::Solved(meanings) = self.run(&horn::encode(relations, rules), rlimit, cancel).answer else {
            return None;
        };
        Some(meanings)
    }

    /// The query as SMT-LIB, in bit-vectors if Z3 proves it that way, and otherwise over integers.
    pub fn script(&self, query: Query, rlimit: u64, cancel: &Cancel) -> String {
        let encoded = integers::encode(query, &[]);
        let vectors = encoded.has_bit_operators.then(|| bit_vectors::encode(query, &[]));
        let proved = vectors.filter(|vectors| self.run(vectors, rlimit, cancel).answer == Answer::Proved);
        proved.unwrap_or(encoded.problem).script + "(check-sat)\n"
    }

    fn run(&self, problem: &Problem, rlimit: u64, cancel: &Cancel) -> Reply {
        let solve = || self.pool.run(problem, rlimit, cancel);
        match &self.dump {
            Some(dump) => dump.record(problem, rlimit, solve),
            None => solve(),
        }
    }
}

/// Each encoding leaves something out, so a proof in either counts, and a failure only once both have finished.
/// `attempt` spends at most the given part of what is left of the budget.
fn with_bit_operators(
    integers: &Problem,
    query: Query,
    request: &Request,
    mut attempt: impl FnMut(&Problem, u64) -> Answer,
) -> Answer {
    let is_final = |answer: &Answer| !matches!(answer, Answer::Unproved(_) | Answer::Spent);
    let glance = attempt(integers, GLANCE.min(request.rlimit / 4));
    if is_final(&glance) {
        return glance;
    }
    let vectors = bit_vectors::encode(query, request.observe);
    if glance != Answer::Spent {
        return attempt(&vectors, request.rlimit);
    }
    let in_vectors = attempt(&vectors, request.rlimit / 2);
    if is_final(&in_vectors) {
        return in_vectors;
    }
    // Only the bit-vector model respects the bit operators, so it is the better guess.
    Some(attempt(integers, request.rlimit)).filter(is_final).unwrap_or(in_vectors)
}

/// The query as an SMT-LIB script over integers: `unsat` means that it is proved.
pub fn smtlib(query: Query) -> String {
    integers::encode(query, &[]).problem.script + "(check-sat)\n"
}
