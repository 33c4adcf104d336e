//! What the battery says about one contract. It names sites, never spans or source text, so it can be cached
//! and worded again from whatever the source looks like now.

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

use crate::eval::{Performed, Value};
use crate::ir::{BinaryOp, Local, Name, Site};
use crate::trust::meets_floor;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Battery {
    /// With one, no mutant is counted.
    pub vacuity: Option<Vacuity>,
    pub killed: u32,
    pub equivalent: u32,
    pub faulting: u32,
    pub undecided: Vec<Mutation>,
    pub survivors: Vec<Survivor>,
    /// How many of the survivors and the undecided give the body's own outputs, and so differ at most in what they
    /// perform. No `ens` could kill one, so they do not make the contract weak.
    pub effect_only: u32,
    /// Outputs that the contract accepts, though the body gives others.
    pub wrong_result: Option<Witness>,
    pub suggestions: Vec<Suggestion>,
    /// The contract is proved to admit one result. Worked out only where it matters.
    pub is_exact: bool,
    /// The function gives nothing back and is called for its effects, which no `ens` can describe.
    pub is_for_effects: bool,
    /// It was cancelled, or a solver was killed or failed: it must not be cached, and says nothing.
    pub disturbed: bool,
    /// It ran callees' bodies, so it depends on them and not only on their contracts.
    pub ran_callees: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Passes,
    Weak,
    Vacuous,
}

impl Battery {
    /// The score is `killed` out of this many.
    pub fn scored(&self) -> u32 {
        self.killed + (self.survivors.len() + self.undecided.len()) as u32
    }

    /// The scored mutants that an `ens` has killed or might kill.
    pub fn killable(&self) -> u32 {
        self.scored() - self.effect_only
    }

    pub fn judgement(&self) -> Judgement {
        let passes = self.is_exact || self.is_for_effects || meets_floor(self.killed, self.killable() - self.killed);
        match self.vacuity {
            Some(_) => Judgement::Vacuous,
            None if passes => Judgement::Passes,
            None => Judgement::Weak,
        }
    }
}

/// Why a proof of the contract is worth nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Vacuity {
    /// There is no result, no `&mut` parameter and no effect.
    GivesNothing,
    /// No `ens` mentions the result or a `&mut` parameter.
    IgnoresResult,
    /// The `ens` holds of any result.
    Tautology,
    /// No input meets this clause together with those before it.
    Unsatisfiable(Site),
    /// This parameter's type has no valid value.
    EmptyType(Local),
    NeverReturns,
    /// Nothing meets the `ens` of this function, which is called at the site or through it.
    ImpossibleCallee(Site, Name),
}

impl Vacuity {
    /// Nothing satisfies the contract, as against its saying nothing: any body at all would be proved.
    pub fn is_impossible(self) -> bool {
        match self {
            Vacuity::GivesNothing | Vacuity::IgnoresResult | Vacuity::Tautology => false,
            Vacuity::Unsatisfiable(_)
            | Vacuity::EmptyType(_)
            | Vacuity::NeverReturns
            | Vacuity::ImpossibleCallee(..) => true,
        }
    }
}

/// One small change to a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutation {
    pub site: Site,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Operator(BinaryOp),
    Integer(IBig),
    Float(crate::ir::Float),
    Bool(bool),
    EmptyText,
    /// A `!` or a `-` is left out.
    DropOperator,
    DropStatement,
    /// The right operand is left out, with its operator. This and the next two are tried only by repair.
    DropRight,
    /// One is added or subtracted.
    ByOne(BinaryOp),
    Variable(Local),
    /// Two arguments, or the two operands, change places.
    Swap(u16, u16),
    /// A `return` is put before the statement.
    ReturnBefore(Substitute),
    /// The whole body is replaced.
    Body(Substitute),
}

/// What a mutant gives instead of the real result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Substitute {
    Constant(Value),
    Variable(Local),
}

/// An input, with two lists of outputs that the contract both accepts: the result, then each `&mut` parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    pub inputs: Vec<Value>,
    /// What the real body gives.
    pub actual: Vec<Value>,
    pub other: Vec<Value>,
    /// Where the outputs are the same: the first call with effects that differs, the body's and then the mutant's.
    pub calls: Option<[Option<Performed>; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survivor {
    pub mutation: Mutation,
    pub witness: Witness,
}

/// An `ens` that is proved already.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suggestion {
    /// Printed from the IR, without its keyword.
    pub expression: String,
    /// Indexes into the survivors.
    pub kills: Vec<usize>,
}
