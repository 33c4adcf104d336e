//! Forge: a workspace for writing proved programs. `docs/architecture.md` maps the modules;
//! each one imports only from those declared above it.

pub mod trust;

pub mod diagnostic;

pub mod syntax;

pub mod ir;

pub mod check;

pub mod eval;

pub mod vc;

pub mod prove;

pub mod ladder;

pub mod inquiry;

pub mod describe;

pub mod battery;

pub mod repair;

pub mod build;

pub mod export;

pub mod session;

pub mod host;

pub mod repl;

pub mod tui;

pub mod serve;

pub mod cli;
