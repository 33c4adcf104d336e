//! Each theory's goals, each beside a false twin, and random formulas checked by two other judges.

mod evaluate;
mod notation;
mod random;
mod theories;
