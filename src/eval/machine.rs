//! The state of one run: its locals, its fuel, its native stack, and how it stops.

use dashu_int::IBig;

use super::oracle::{Oracle, Proposer};
use super::quantify::Watch;
use super::{Effects, Fault, Inconclusive, LoopHead, Outcome, Settings, Value};
use crate::ir::{Expr, Function, Local, Program, Type};

/// Why evaluation did not give a value. What goes with it is in the machine, so that this stays small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Break,
    Continue,
    Return,
    Fault,
    Halt,
}

pub(crate) type Flow<T> = Result<T, Stop>;

/// One call. Its locals start at `base` on the machine's stack, and its parameters' first values follow them.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'f> {
    pub function: &'f Function,
    pub base: usize,
    pub types: &'f [Type],
    pub evidence: &'f [crate::ir::Evidence],
    pub spec_mode: bool,
    /// Its `inv`, `dec`, `assert` and ghost code run.
    pub annotated: bool,
    /// The function's measure on entry, where calls have to lower it.
    pub measure: Option<&'f [IBig]>,
    /// `Machine::effects_done` on entry.
    pub effects_before: u64,
}

impl<'f> Frame<'f> {
    pub fn in_spec_mode(&self) -> Frame<'f> {
        Frame { spec_mode: true, ..*self }
    }

    /// The instance that a call in this frame runs.
    pub fn callee(&self, call: &crate::ir::Call) -> crate::ir::Instance {
        call.instance(self.types, self.evidence)
    }

    pub fn slot(&self, local: Local) -> usize {
        self.base + local.index()
    }

    pub fn parameters(&self) -> std::ops::Range<usize> {
        self.base..self.base + self.function.params.len()
    }

    pub fn first_values(&self) -> std::ops::Range<usize> {
        let start = self.base + self.function.locals.len();
        start..start + self.function.params.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Truth {
    True,
    False,
    /// The answer of an incomplete search.
    Seems(bool),
}

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    /// The function under test.
    pub subject: &'a Function,
    /// It has an `assume`, which runs, with the ghost code that it may read, even when annotations do not.
    pub subject_assumes: bool,
    /// By function, whether its ghost statements must run for the sake of the `Ghost`s that it makes.
    pub makes_ghosts: rustc_hash::FxHashMap<crate::ir::Name, bool>,
    pub settings: Settings,
    pub stack: Vec<Value>,
    pub returned: Value,
    pub fault: Option<Box<Fault>>,
    pub halted: Inconclusive,
    /// What is being computed depends on an incomplete search.
    pub doubt: bool,
    /// A clause was passed over because an incomplete search could not decide it.
    pub undecided: bool,
    pub ran_callees: bool,
    pub call_depth: u32,
    pub effects_done: u64,
    pub effects: Option<&'a dyn Effects>,
    /// For a real run.
    pub(super) thread: Option<super::tasks::Thread<'a>>,
    /// The first task that the running function has started.
    pub first_task: Option<u64>,
    /// Where each effect with states, by its type, was last moved to.
    pub states: rustc_hash::FxHashMap<Type, u32>,
    pub oracle: Oracle<'a>,
    pub proposer: Option<&'a dyn Proposer>,
    pub observer: Option<&'a mut dyn FnMut(LoopHead)>,
    /// Of the last false clause, if they are wanted.
    pub causes: Option<Vec<super::Cause>>,
    pub watches: Vec<Watch>,
    pub(super) closures: super::closures::Closures,
    cancel: &'a dyn Fn() -> bool,
    /// Fuel is drawn a little at a time, and cancellation is polled at each draw.
    tank: u64,
    reserve: u64,
    stack_floor: usize,
    segments: u32,
}

const DRAW: u64 = 8192;
const RED_ZONE: usize = 96 * 1024;
const SEGMENT: usize = 8 * 1024 * 1024;
const MAX_SEGMENTS: u32 = 128;
const SEGMENT_FUEL: usize = 1000;

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

fn stack_floor() -> usize {
    stack_position() - stacker::remaining_stack().unwrap_or(0) + RED_ZONE
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        subject: &'a Function,

        settings: Settings,
        cancel: &'a dyn Fn() -> bool,
    ) -> Machine<'a> {
        let tank = settings.fuel.min(DRAW);
        Machine {
            program,
            subject,
            subject_assumes: false,
            makes_ghosts: Default::default(),
            settings,
            stack: Vec::with_capacity(40),
            returned: Value::UNIT,
            fault: None,
            halted: Inconclusive::Fuel,
            doubt: false,
            undecided: false,
            ran_callees: false,
            call_depth: 0,
            effects_done: 0,
            effects: None,
            thread: None,
            first_task: None,
            states: Default::default(),
            oracle: Oracle::default(),
            proposer: None,
            observer: None,
            causes: None,
            watches: Vec::new(),
            closures: Default::default(),
            cancel,
            tank,
            reserve: settings.fuel - tank,
            stack_floor: stack_floor(),
            segments: 0,
        }
    }

    pub fn fuel_used(&self) -> u64 {
        self.settings.fuel - self.tank - self.reserve
    }

    #[inline(always)]
    pub fn charge(&mut self, cost: usize) -> Flow<()> {
        if self.tank >= cost as u64 {
            self.tank -= cost as u64;
            Ok(())
        } else {
            self.draw(cost as u64)
        }
    }

    #[cold]
    fn draw(&mut self, cost: u64) -> Flow<()> {
        let left = (self.tank + self.reserve).checked_sub(cost);
        self.tank = left.unwrap_or(0).min(DRAW);
        self.reserve = left.unwrap_or(0) - self.tank;
        match left {
            _ if (self.cancel)() => Err(self.halt(Inconclusive::Cancelled)),
            None => Err(self.halt(Inconclusive::Fuel)),
            Some(_) => Ok(()),
        }
    }

    /// Charges for visiting all of a value, and gives the number of its nodes.
    pub fn weigh(&mut self, value: &Value) -> Flow<usize> {
        value.descendants().try_fold(0, |count, _| self.charge(1).map(|()| count + 1))
    }

    #[cold]
    pub fn halt(&mut self, reason: Inconclusive) -> Stop {
        self.halted = reason;
        Stop::Halt
    }

    pub fn outcome(&mut self, stop: Stop) -> Outcome {
        match stop {
            Stop::Fault if let Some(fault) = self.fault.take() => Outcome::Fault(fault),
            Stop::Halt => Outcome::Inconclusive(self.halted.clone()),
            Stop::Fault | Stop::Break | Stop::Continue | Stop::Return => Outcome::Inconclusive(Inconclusive::IllTyped),
        }
    }

    #[cold]
    pub fn ill_typed(&mut self) -> Stop {
        self.halt(Inconclusive::IllTyped)
    }

    #[inline(always)]
    pub fn stack_is_low(&self) -> bool {
        stack_position() < self.stack_floor
    }

    #[cold]
    #[inline(never)]
    pub fn on_new_segment<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.segments == MAX_SEGMENTS {
            return Err(self.halt(Inconclusive::Depth));
        }
        self.charge(SEGMENT_FUEL)?;
        let floor = self.stack_floor;
        self.segments += 1;
        let result = stacker::grow(SEGMENT, || {
            self.stack_floor = stack_floor();
            work(self)
        });
        self.segments -= 1;
        self.stack_floor = floor;
        result
    }

    /// Runs one level of a recursion, for one unit of fuel.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.charge(1)?;
        if self.stack_is_low() { self.on_new_segment(work) } else { work(self) }
    }

    pub fn is_subject(&self, function: &Function) -> bool {
        std::ptr::eq(function, self.subject)
    }

    pub fn test(&mut self, expr: &Expr, frame: &Frame) -> Flow<bool> {
        match self.eval(expr, frame)? {
            Value::Bool(value) => Ok(value),
            _ => Err(self.ill_typed()),
        }
    }

    pub fn integer(&mut self, expr: &Expr, frame: &Frame) -> Flow<IBig> {
        match self.eval(expr, frame)? {
            Value::Int(value) => Ok(value),
            _ => Err(self.ill_typed()),
        }
    }

    /// Decides something, keeping any doubt that arises to the answer.
    pub fn decide(&mut self, question: impl FnOnce(&mut Self) -> Flow<bool>) -> Flow<Truth> {
        let before = self.doubt;
        let answer = question(self);
        let doubt = std::mem::replace(&mut self.doubt, before);
        Ok(match answer? {
            answer if doubt => Truth::Seems(answer),
            true => Truth::True,
            false => Truth::False,
        })
    }

    pub fn truth(&mut self, clause: &Expr, frame: &Frame) -> Flow<Truth> {
        self.decide(|machine| machine.test(clause, &frame.in_spec_mode()))
    }

    /// Whether a goal is false for certain. The run goes on past one that cannot be decided.
    pub fn refutes(&mut self, truth: Truth) -> bool {
        self.undecided |= matches!(truth, Truth::Seems(_));
        truth == Truth::False
    }

    /// Whether the run can go on from a fact that it needs. If that only seems so, the rest is in doubt.
    pub fn relies_on(&mut self, truth: Truth) -> Flow<bool> {
        match truth {
            Truth::True => Ok(true),
            Truth::False => Ok(false),
            Truth::Seems(_) if self.effects.is_some() => {
                self.undecided = true;
                Ok(true)
            }
            Truth::Seems(true) => {
                self.doubt = true;
                Ok(true)
            }
            Truth::Seems(false) => Err(self.halt(Inconclusive::Incomplete)),
        }
    }
}
