//! Loops: their invariants, their measures, and noticing one that will never end.

use dashu_int::IBig;

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Evidence, Inconclusive, LoopHead, Value};
use crate::ir::{Ending, Expr, GoalKind, Loop, Measure};

pub(super) fn has_fallen(before: &[IBig], after: &[IBig]) -> bool {
    let first_change = before.iter().zip(after).find(|(before, after)| before != after);
    first_change.map_or(after.len() > before.len(), |(before, after)| after < before && *before >= IBig::ZERO)
}

/// The locals at an earlier turn, for Brent's cycle detection.
struct Snapshot {
    locals: Vec<Value>,
    effects_done: u64,
}

/// Short loops are not worth a snapshot.
const FIRST_SNAPSHOT: u64 = 16;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn run_loop(&mut self, expr: &Expr, looped: &Loop, frame: &Frame) -> Flow<Value> {
        let (mut measured, mut snapshot) = (None, None);
        for turn in 0.. {
            self.heed_stop()?;
            self.show_head(looped, turn, frame);
            if frame.annotated {
                let kind = if turn == 0 { GoalKind::InvariantEntry } else { GoalKind::InvariantKept };
                self.check_clauses(&looped.invariants, kind, frame)?;
            }
            let site = match &looped.ending {
                Ending::Counter(_) => None,
                Ending::Measure(measure) if frame.annotated => {
                    measured = Some(self.check_measure(measure, measured, frame)?);
                    None
                }
                Ending::Measure(measure) => Some(measure.site),
                Ending::Unstated | Ending::Diverges => Some(expr.site),
            };
            if let Some(site) = site
                && self.repeats(&mut snapshot, turn, frame)?
            {
                return Err(match looped.ending {
                    Ending::Diverges => self.halt(Inconclusive::Endless),
                    _ => self.raise(GoalKind::Termination, site, Evidence::Repeats, Some(&looped.condition), frame),
                });
            }
            if !self.test(&looped.condition, frame)? {
                break;
            }
            match self.eval(&looped.body, frame) {
                Ok(_) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(stop) => return Err(stop),
            }
            if let Ending::Counter(counter) = &looped.ending
                && let Value::Int(index) = &mut self.stack[frame.slot(counter.index)]
            {
                *index += IBig::ONE;
            }
        }
        Ok(Value::UNIT)
    }

    fn show_head(&mut self, looped: &Loop, turn: u64, frame: &Frame) {
        if let Some(observer) = &mut self.observer
            && std::ptr::eq(frame.function, self.subject)
        {
            let inputs = frame.first_values();
            let locals = &self.stack[frame.base..inputs.start];
            observer(LoopHead { number: looped.number, turn, locals, inputs: &self.stack[inputs] });
        }
    }

    pub(super) fn measure(&mut self, measure: &Measure, frame: &Frame) -> Flow<Vec<IBig>> {
        measure.parts.iter().map(|part| self.integer(part, &frame.in_spec_mode())).collect()
    }

    fn check_measure(&mut self, measure: &Measure, before: Option<Vec<IBig>>, frame: &Frame) -> Flow<Vec<IBig>> {
        let after = self.measure(measure, frame)?;
        match before {
            Some(before) if !has_fallen(&before, &after) => {
                let evidence = Evidence::Measure { before, after };
                Err(self.raise(GoalKind::Termination, measure.site, evidence, measure.parts.first(), frame))
            }
            _ => Ok(after),
        }
    }

    fn repeats(&mut self, snapshot: &mut Option<Snapshot>, turn: u64, frame: &Frame) -> Flow<bool> {
        let locals = frame.base..frame.first_values().start;
        if let Some(earlier) = snapshot
            && earlier.effects_done == self.effects_done
        {
            // Nearly always a counter differs, which spares comparing the collections.
            let mut pairs = earlier.locals.iter().zip(&self.stack[locals.clone()]);
            if !pairs.any(|pair| matches!(pair, (Value::Int(a), Value::Int(b)) if a != b)) {
                let now = self.stack[locals.clone()].to_vec();
                if self.all_equal(earlier.locals.iter().zip(&now))? {
                    return Ok(true);
                }
            }
        }
        if turn >= FIRST_SNAPSHOT && turn.is_power_of_two() {
            *snapshot = Some(Snapshot { locals: self.stack[locals].to_vec(), effects_done: self.effects_done });
        }
        Ok(false)
    }
}
