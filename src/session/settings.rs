//! The options of everything that verifies, as the command line, the manifest and `:set` give them.

use serde::{Deserialize, Serialize};

use super::report::{Level, named};

named! {
    /// What a vacuous or weak contract does to the run.
    BatteryMode {
        Gate = "gate",
        Warn = "warn",
        Off = "off",
    }
}

named! {
    Overflow {
        Prove = "prove",
        /// A checked stop at run time instead of a goal.
        Trap = "trap",
    }
}

named! {
    Engine {
        Auto = "auto",
        Fast = "fast",
        Z3 = "z3",
    }
}

/// One of `count` disjoint parts of a project; `index` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("write K/N with K from 1 to N, as in `2/4`".into()),
        }
    }
}

/// What `:set` can change.
pub(super) const NAMES: [&str; 6] = ["battery", "overflow", "require", "budget", "bound", "engine"];

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// By default, `Gate` for a `fn` and `Warn` for an `atom`.
    pub battery: Option<BatteryMode>,
    pub overflow: Overflow,
    pub require: Option<Level>,
    /// The solver's budget for one goal, in seconds.
    pub budget: f64,
    pub bound: u32,
    pub engine: Engine,
    /// The only reasons for which the fast engine passes a goal to Z3; by default, all.
    pub fallback_on: Option<Vec<String>>,
    pub jobs: usize,
    pub shard: Option<Shard>,
    pub timings: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            battery: None,
            overflow: Overflow::Prove,
            require: None,
            budget: 2.0,
            bound: 4,
            engine: Engine::Auto,
            fallback_on: None,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            shard: None,
            timings: false,
        }
    }
}
