//! The engines that decide goals.

pub mod fast;
