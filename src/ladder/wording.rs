//! Words a verdict.
