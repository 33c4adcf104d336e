//! Forge: a workspace for writing proved programs. `docs/architecture.md` maps the modules;
//! each one imports only from those declared above it. The API is [`session`], with [`host`] to run it on a real
//! machine. Hidden modules are public only for the tests that compare forge's parts, and may change in any release.

mod trust;

mod threads;

#[doc(hidden)]
pub mod diagnostic;

#[doc(hidden)]
pub mod ir;

mod syntax;

#[doc(hidden)]
pub mod validate;

#[doc(hidden)]
pub mod check;

#[doc(hidden)]
pub mod eval;

#[doc(hidden)]
pub mod search;

mod formula;

#[doc(hidden)]
pub mod vc;

#[doc(hidden)]
pub mod prove;

mod guess;

#[doc(hidden)]
pub mod ladder;

mod explore;

mod battery;

mod compare;

pub mod report;

mod inquiry;

mod describe;

mod repair;

#[doc(hidden)]
pub mod build;

mod export;

pub mod session;

pub mod host;

#[doc(hidden)]
pub mod repl;

mod tui;

mod serve;

pub mod cli;
