//! Stands in for a function that verification may not run, by choosing values that its `ens` allows.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::machine::{Flow, Frame, Machine, Stop, Truth};
use super::{Choice, Inconclusive, Performed, Value};
use crate::ir::{Function, Local, Passing, Site, Type};

pub(crate) struct Oracle<'a> {
    /// The call that the function under test is making.
    pub site: Site,
    /// What to try first, in order for each site.
    pub hints: &'a [(Site, Value)],
    /// With zero, the simplest values are tried first.
    pub seed: u64,
    pub choices: Vec<Choice>,
    pub performed: Vec<Performed>,
    /// What a function value has given: by the type of its result, and the value with its arguments.
    pub answers: FxHashMap<(Type, Vec<Value>), Value>,
    /// For each site, where its next hint may be.
    cursors: FxHashMap<Site, usize>,
}

impl Default for Oracle<'_> {
    fn default() -> Self {
        Oracle {
            site: Function::NAME_SITE,
            hints: &[],
            seed: 0,
            choices: Vec::new(),
            performed: Vec::new(),
            answers: FxHashMap::default(),
            cursors: FxHashMap::default(),
        }
    }
}

impl<'a> Oracle<'a> {
    fn next_hint(&mut self) -> Option<&'a Value> {
        let (hints, cursor) = (self.hints, self.cursors.entry(self.site).or_default());
        let found = hints[*cursor..].iter().position(|hint| hint.0 == self.site).map(|skipped| *cursor + skipped);
        *cursor = found.map_or(hints.len(), |at| at + 1);
        found.map(|at| &hints[at].1)
    }

    /// In some runs a call mostly repeats one answer; else a loop that goes on while it says yes would always be short.
    fn seed_for(&self, turn: u64) -> u64 {
        let mut site = Rng::with_seed(self.seed.wrapping_mul(1 << 20).wrapping_add(self.site.0.into()));
        let (usual, odds) = (site.u64(..), [1, 1, 4, 16, 64, 256][usize::from(site.u8(..6))]);
        let own = self.seed.wrapping_mul(turn * 2 + 1);
        if self.seed == 0 || Rng::with_seed(own).u32(..odds) == 0 { own } else { usual }
    }
}

pub(crate) const ATTEMPTS: u64 = 12;

/// Where the oracle's values come from. It needs no trust, since the oracle checks them.
pub(crate) trait Proposer {
    /// Puts outputs in the frame that its `ens` may allow. The first attempt with seed zero is the simplest.
    fn propose(&self, machine: &mut Machine, seed: u64, attempt: u64, frame: &Frame) -> Flow<()>;
}

impl Machine<'_> {
    /// Sets the frame's `&mut` parameters, and gives its result.
    #[inline(never)]
    pub(crate) fn consult_oracle(&mut self, frame: &Frame) -> Flow<Value> {
        let (function, site) = (frame.function, self.oracle.site);
        let outputs: Vec<Local> = function.outputs().collect();
        self.effects_done += 1;
        self.charge(10 + self.oracle.choices.len() / 64)?;
        if function.acts() {
            let types = function.locals.iter().map(|local| local.ty.substitute(frame.types));
            let arguments = self.stack[frame.parameters()].iter().cloned().zip(types).collect();
            self.oracle.performed.push(Performed { callee: function.name, arguments });
        }
        let hint = self.oracle.next_hint();
        let hint = hint.map(|hint| if outputs.len() == 1 { std::slice::from_ref(hint) } else { hint.parts() });
        let seed = self.oracle.seed_for(self.effects_done);
        let is_hinted = match hint {
            Some(hint) => self.allows(hint, frame)? == Truth::True,
            None => false,
        };
        if !is_hinted && !self.choose_outputs(seed, frame)? {
            return Err(self.halt(Inconclusive::NoChoice(function.name)));
        }
        let mut values: Vec<Value> = outputs.iter().map(|local| self.stack[frame.slot(*local)].clone()).collect();
        let mut types: Vec<Type> = outputs.iter().map(|l| function.local(*l).ty.substitute(frame.types)).collect();
        let result = values[0].clone();
        let (value, ty) = match outputs.len() {
            1 => (values.remove(0), types.remove(0)),
            _ => (Value::data(0, values), Type::Tuple(types.into())),
        };
        self.oracle.choices.push(Choice { site, callee: function.name, value, ty });
        Ok(result)
    }

    /// Leaves in the frame outputs that its `ens` allows, if it can find some.
    pub(crate) fn choose_outputs(&mut self, seed: u64, frame: &Frame) -> Flow<bool> {
        let Some(proposer) = self.proposer else { return Ok(false) };
        for attempt in 0..ATTEMPTS {
            let doubt = self.doubt;
            proposer.propose(self, seed, attempt, frame)?;
            self.doubt = doubt;
            let values: Vec<Value> =
                frame.function.outputs().map(|local| self.stack[frame.slot(local)].clone()).collect();
            if let truth @ (Truth::True | Truth::Seems(true)) = self.allows(&values, frame)? {
                return self.relies_on(truth);
            }
        }
        Ok(false)
    }

    /// Puts `values` in the frame as its outputs; are they valid, and does its `ens` hold?
    pub(crate) fn allows(&mut self, values: &[Value], frame: &Frame) -> Flow<Truth> {
        let (function, outputs) = (frame.function, frame.function.outputs().collect::<Vec<_>>());
        let allowed = self.decide(|machine| {
            for (&local, value) in outputs.iter().zip(values) {
                machine.stack[frame.slot(local)] = value.clone();
                let ty = function.local(local).ty.substitute(frame.types);
                if !machine.is_valid(value, &ty)? || !machine.keeps_length(local, frame) {
                    return Ok(false);
                }
            }
            let is_whole = values.len() == outputs.len();
            (function.ensures.iter())
                .try_fold(is_whole, |all, clause| Ok(all && machine.test(&clause.expr, &frame.in_spec_mode())?))
        });
        if matches!(allowed, Err(Stop::Fault)) { Ok(Truth::Seems(false)) } else { allowed }
    }

    /// False for a `&mut` slice whose length has changed.
    pub(crate) fn keeps_length(&self, local: Local, frame: &Frame) -> bool {
        frame.function.params.get(local.index()).is_none_or(|param| param.passing != Passing::MutSlice)
            || self.stack[frame.slot(local)].parts().len() == self.first_value(local, frame).parts().len()
    }
}
