//! What a run is given besides its arguments, and how it ends.

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

use super::Value;
use crate::ir::{Function, Local, Name, Obligation, Site, Type};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// About one unit for each node evaluated, element copied or word of a big integer.
    pub fuel: u64,
    /// Whether `inv`, `dec`, `assert` and ghost code run, in the function under test. In callees, only a real run of slag has them.
    pub annotations: bool,
    /// Overflow is a checked stop rather than a goal.
    pub trap_overflow: bool,
}

impl Returned {
    /// The result, then each `&mut` parameter.
    pub fn outputs(self) -> Vec<Value> {
        std::iter::once(self.result).chain(self.changed).collect()
    }
}

impl Settings {
    /// With no annotations, and overflow a fault.
    pub fn bare(fuel: u64) -> Settings {
        Settings { fuel, annotations: false, trap_overflow: false }
    }
}

/// The outside world, for a run that is meant to have its effects.
pub trait Effects: Sync {
    /// Performs the boundary `function`, declared with `path`; it changes `&mut` arguments in place.
    /// The interpreter checks what comes back. An error stops the run and is shown to the user.
    fn perform(&self, path: &str, function: &Function, arguments: &mut [Value]) -> Result<Value, String>;
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    /// What the oracle gave for each call that was not run, in order.
    pub choices: Vec<Choice>,
    /// The calls with effects among those, which a real run would have made.
    pub performed: Vec<Performed>,
    pub fuel_used: u64,
    /// The outcome depends on the body of another function that is known by its contract.
    pub ran_callees: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Returned),
    /// The argument at this position is not a valid value of its type, or is missing.
    Invalid(usize),
    /// The function's own `requires` at this index is false.
    Rejected(usize),
    Fault(Box<Fault>),
    Inconclusive(Inconclusive),
}

#[derive(Clone, Debug)]
pub struct Returned {
    pub result: Value,
    /// The last value of each `&mut` parameter, in order.
    pub changed: Vec<Value>,
    /// False when the `req` or the `ens` held only as far as an incomplete search could tell.
    pub certain: bool,
}

/// Why a run says nothing about the function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inconclusive {
    Fuel,
    /// Calls are nested too deeply.
    Depth,
    /// A collection or an integer grew too large.
    Memory,
    Cancelled,
    /// The task was stopped.
    Stopped,
    /// A loop that may diverge came back to the same state.
    Endless,
    /// An `assume` is false.
    Assumption,
    /// A Verus spec read a value that Verus leaves unspecified.
    Unspecified,
    /// An overflow, when overflow is trapped.
    Trapped(Box<Fault>),
    /// In this function.
    Hole(Name),
    /// This function has a source error, or is a boundary that was asked to run without effects.
    NoBody(Name),
    /// The oracle found no value that this function's contract allows.
    NoChoice(Name),
    /// A boundary failed, with the host's message.
    Effect(String),
    /// The answer depends on a quantifier over more values than were tried.
    Incomplete,
    /// A value does not have its type's shape: forge's own failure.
    IllTyped,
}

/// An obligation that a run broke. Its site and its locals are those of `function`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub obligation: Obligation,
    pub function: Name,
    pub evidence: Evidence,
    /// The named variables that the failing expression reads, `result` among them, in order of mention.
    pub locals: Vec<(Local, Value)>,
    /// The parameters that it reads through `old`.
    pub old: Vec<(Local, Value)>,
    /// When the function under test broke in a recursive call: that call's arguments.
    pub recursive_call: Option<Vec<Value>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// An overflow, with the exact value; or a division or a shift, without one.
    Arithmetic {
        operands: Vec<IBig>,
        exact: Option<IBig>,
    },
    /// No index for an empty sequence; two for a range or a swap.
    Bounds {
        length: usize,
        indexes: Vec<IBig>,
    },
    Clause {
        /// Where each `forall` fails, outermost first. A variable without a name is a position in a sequence.
        indexes: Vec<(Local, Value)>,
        /// The operands of the comparison that is false, if it comes down to one.
        sides: Vec<(Site, Value)>,
    },
    /// Of a call whose precondition is false.
    Arguments(Vec<Value>),
    /// A value that is not valid for this type.
    Invalid(Value, Type),
    Measure {
        before: Vec<IBig>,
        after: Vec<IBig>,
    },
    /// What went wrong in a function value that was passed, or in the contract that it was passed for.
    Within(Box<Fault>),
    /// A loop came back to the same state, or a function called itself with the same arguments.
    Repeats,
}

/// What the oracle gave for a boundary, a slag function or a function with a source error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The call, in the function under test, that led to it.
    pub site: Site,
    pub callee: Name,
    /// The result; with `&mut` parameters, a tuple of the result and their last values.
    pub value: Value,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Performed {
    pub callee: Name,
    pub arguments: Vec<(Value, Type)>,
}

/// The state of the function under test at the head of one of its loops, before the invariants are checked.
pub struct LoopHead<'a> {
    pub number: u16,
    /// Counts from 0 each time the loop is entered.
    pub turn: u64,
    /// By `Local::index`; only those in the loop's scope mean anything.
    pub locals: &'a [Value],
    /// The parameters on entry.
    pub inputs: &'a [Value],
}
