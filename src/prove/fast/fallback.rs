//! Why the fast engine passed a goal on.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fallback {
    Nonlinear,
    Bits,
    Quantifiers,
    Budget,
    Unproved,
}

impl Fallback {
    pub const ALL: [Self; 5] = [Self::Nonlinear, Self::Bits, Self::Quantifiers, Self::Budget, Self::Unproved];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nonlinear => "nonlinear",
            Self::Bits => "bits",
            Self::Quantifiers => "quantifiers",
            Self::Budget => "budget",
            Self::Unproved => "unproved",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Nonlinear => "the goal multiplies or divides unknowns",
            Self::Bits => "the goal depends on single bits",
            Self::Quantifiers => "the instances of the quantifiers that were tried were not enough",
            Self::Budget => "the search ran out of steps",
            Self::Unproved => "the known facts allow a state in which the goal is false",
        }
    }
}

impl FromStr for Fallback {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|reason| reason.name() == name).ok_or_else(|| {
            format!("`{name}` is not a fallback reason; choose from {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}
