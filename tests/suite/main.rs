//! The integration tests, in one binary so that forge is linked once.

mod audit;
mod bug_report;
mod cache;
mod check;
mod concurrency;
mod doc;
mod doctor;
mod export;
mod fmt;
mod holes;
mod layers;
mod learn;
mod libraries;
mod programs;
mod pty;
mod repair;
mod replay;
mod run;
mod sandbox;
mod session;
mod skill;
mod terminal;
mod transcripts;
mod watch;
