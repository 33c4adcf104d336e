//! The proving meaning: turns a function into goals, as first-order terms that any engine can read.

pub mod term;
