//! What names mean, and what each item declares: all that can be known without reading an expression.

pub mod aliases;
pub mod bounds;
pub mod built_in;
pub mod data;
mod derives;
pub mod environment;
pub mod function_types;
mod lengths;
mod missing;
pub mod modules;
pub mod names;
pub mod parts;
pub mod paths;
pub mod protocols;
pub mod rows;
pub mod signature;
pub mod traits;
pub mod tree;
pub mod types;
