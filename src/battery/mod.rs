//! Judges a proved function's contract: whether it says anything, and how many wrong bodies it would accept.

mod result;
mod wording;

pub use result::{
    Battery, Change, FLOOR_PERCENT, Judgement, Mutation, StandIn, Suggestion, Survivor, Vacuity, Witness,
};
pub use wording::{WordedMutation, WordedSurvivor, WordedVacuity, WordedWitness, Wording};
