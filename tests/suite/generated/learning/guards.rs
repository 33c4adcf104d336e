//! A `req` for a function: one that keeps out the runs that fault, or all but the nearest, or lets in just one run.

use fastrand::Rng;

use super::claims::{Claim, Table};

const MOST_GUARDS: usize = 3;

impl Table<'_> {
    /// `faults` is by row, and the first row that faults is the simplest.
    pub fn guards(&self, faults: &[bool], is_called: bool, random: &mut Rng) -> Vec<Claim> {
        if faults.is_empty() {
            return Vec::new();
        }
        if !is_called && random.u8(..4) == 0 {
            let row = if faults[0] && random.bool() { 0 } else { random.usize(..faults.len()) };
            return self.state(row, false).into_iter().collect();
        }
        let returns: Vec<bool> = faults.iter().map(|faults| !faults).collect();
        let slack = i8::from(!is_called && random.u8(..3) == 0);
        let (mut candidates, mut guards) = (self.candidates(&returns, slack), Vec::new());
        let mut admitted = vec![true; faults.len()];
        while guards.len() < MOST_GUARDS {
            let score = |claim: &Claim| {
                let kept_out = (0..faults.len()).filter(|row| admitted[*row] && !claim.holds[*row]);
                let leaves_a_return = (0..faults.len()).any(|row| admitted[row] && claim.holds[row] && returns[row]);
                if leaves_a_return { kept_out.map(|row| if faults[row] { 4 } else { -1 }).sum() } else { 0 }
            };
            let best = (0..candidates.len()).max_by_key(|at| score(&candidates[*at]));
            let Some(best) = best.filter(|at| score(&candidates[*at]) > 0) else { break };
            let guard = candidates.swap_remove(best);
            admitted.iter_mut().zip(&guard.holds).for_each(|(is_admitted, holds)| *is_admitted &= holds);
            guards.push(guard);
        }
        // A callee that asks for more than it needs still gives its callers a goal.
        if guards.is_empty() && random.u8(..3) == 0 {
            candidates.retain(|claim| claim.holds.contains(&true) && claim.holds.contains(&false));
            guards.extend(random.choice(candidates));
        }
        guards
    }

    fn candidates(&self, returns: &[bool], slack: i8) -> Vec<Claim> {
        let mut candidates = Vec::new();
        for probe in 0..self.probes.len() {
            candidates.extend(self.fact(probe).into_iter().chain(self.fact(probe).map(Claim::negated)));
            let Some(number) = self.number(probe) else { continue };
            let small = number.values.iter().map(|value| i8::try_from(value).is_ok_and(|value| value.abs_diff(0) < 12));
            let small: Vec<bool> = small.zip(returns).map(|(is_small, returns)| is_small && *returns).collect();
            for (is_upper, chosen) in [(true, &small[..]), (false, &small), (true, returns), (false, returns)] {
                candidates.extend(number.bounded(is_upper, chosen, slack));
            }
        }
        candidates
    }
}
