//! Writes a program for other provers: its goals as SMT-LIB, or its code and contracts as annotated Rust.
//! What a format cannot say is refused with its place, and is never weakened.

pub mod rust;
pub mod smtlib;
