//! What every built program is compiled with. It uses nothing but Rust's standard library and the C library.

pub mod broker;
pub mod checks;
pub mod effects;
pub mod exact;
pub mod float;
pub mod foreign;
pub mod hunt;
pub mod lookup;
pub mod native;
#[path = "../os.rs"]
pub mod os;
#[path = "../paths.rs"]
pub mod paths;
pub mod program;
pub mod reader;
pub mod retries;
pub mod sandbox;
#[path = "../scheduler.rs"]
pub mod scheduler;
pub mod stack;
#[path = "../system.rs"]
pub mod system;
pub mod tasks;
pub mod types;
pub mod value;

pub use self::checks::*;
pub use self::exact::{Int, Whole, between};
pub use self::float::Float;
pub use self::foreign::Convert;
pub use self::native::{Native, View, has, take, view};
pub use self::types::{DataType, Field, Invariant, Shape, Type, Variant};
pub use self::value::Value;
