//! The integration tests, in one binary so that forge is linked once.

mod audit;
mod cache;
mod check;
mod concurrency;
mod fmt;
mod holes;
mod layers;
mod programs;
mod pty;
mod repair;
mod run;
mod sandbox;
mod session;
mod terminal;
mod transcripts;
mod watch;
