//! The options of everything that verifies, as the command line, the manifest and `:set` give them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::{Level, named};
use crate::ir::Spelling;
use crate::ladder::{self, EngineChoice};
use crate::prove::Fallback;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// An item's shard depends on its name alone, so machines agree on it without talking.
    pub(super) fn holds(self, name: crate::ir::Name) -> bool {
        let [a, b, c, d, ..] = ladder::key::Digest::of(&name).0;
        u32::from_le_bytes([a, b, c, d]) % self.count + 1 == self.index
    }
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

/// Those that can change a verdict are serialised, as in a manifest and a certificate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// By default, `Gate` for a `fn` and `Warn` for an `atom`.
    pub battery: Option<BatteryMode>,
    pub overflow: Overflow,
    /// By default L3, but for a build, which takes any level and checks what is not proved.
    pub require: Option<Level>,
    /// The solver's budget for one item's hard goals, in seconds.
    pub budget: f64,
    pub bound: u32,
    pub engine: Engine,
    /// The only reasons for which the fast engine passes a goal to Z3; by default, all.
    #[schemars(with = "Option<Vec<String>>")]
    pub fallback_on: Option<Vec<Fallback>>,
    #[serde(skip)]
    pub jobs: usize,
    #[serde(skip)]
    pub shard: Option<Shard>,
    #[serde(skip)]
    pub timings: bool,
    /// Each query to Z3 is written here, for a bug report.
    #[serde(skip)]
    pub query_folder: Option<std::path::PathBuf>,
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
            jobs: crate::threads::cores(),
            shard: None,
            timings: false,
            query_folder: None,
        }
    }
}

impl Settings {
    const MAX_BUDGET: f64 = 3600.0;
    const MAX_BOUND: u32 = 64;

    /// Says which option is out of range.
    pub fn validate(&self) -> Result<(), String> {
        if !(self.budget > 0.0 && self.budget <= Self::MAX_BUDGET) {
            Err(format!("the budget must be more than 0 and at most {} seconds", Self::MAX_BUDGET))
        } else if !(1..=Self::MAX_BOUND).contains(&self.bound) {
            Err(format!("the bound must be from 1 to {}", Self::MAX_BOUND))
        } else if self.require == Some(Level::L0) {
            Err("the level to require must be L1, L2 or L3".into())
        } else {
            Ok(())
        }
    }

    /// With one option changed, as `:set` writes it.
    pub(super) fn with(&self, option: &str, value: &str) -> Result<Settings, String> {
        let mut next = self.clone();
        let no_number = || format!("`{value}` is not a number that `{option}` can take");
        match option {
            "battery" => next.battery = (value != "default").then(|| value.parse()).transpose()?,
            "overflow" => next.overflow = value.parse()?,
            "require" => next.require = (value != "default" && value != "none").then(|| value.parse()).transpose()?,
            "budget" => next.budget = value.parse().map_err(|_| no_number())?,
            "bound" => next.bound = value.parse().map_err(|_| no_number())?,
            "engine" => next.engine = value.parse()?,
            _ => return Err(format!("there is no option `{option}`; the options are {}", NAMES.join(", "))),
        }
        next.validate().map(|()| next)
    }

    /// With each option that differs between `then` and `now` as it is `now`, so that the others keep what `:set` gave.
    pub(super) fn following(&self, then: &Settings, now: &Settings) -> Settings {
        let mut next = self.clone();
        macro_rules! follow {
            ($($option:ident)*) => {
                $(if then.$option != now.$option { next.$option = now.$option.to_owned(); })*
            };
        }
        follow!(battery overflow require budget bound engine fallback_on);
        next
    }

    /// An option in which the two differ, and which says what passes rather than how hard it is tried.
    pub fn other_standard(&self, other: &Settings) -> Option<&'static str> {
        let level = |settings: &Settings| settings.require.unwrap_or(Level::L3);
        let differences = [
            ("overflow", self.overflow != other.overflow),
            ("battery", self.battery != other.battery),
            ("require", level(self) != level(other)),
            ("bound", self.bound != other.bound),
        ];
        differences.into_iter().find_map(|(option, differs)| differs.then_some(option))
    }

    /// The `:set` commands that lead from the default options to these.
    pub fn as_commands(&self) -> Vec<String> {
        let each = NAMES.iter().zip(self.values()).zip(Settings::default().values());
        each.filter(|((_, own), usual)| own != usual).map(|((name, value), _)| format!(":set {name} {value}")).collect()
    }

    pub(super) fn listing(&self) -> String {
        NAMES.iter().zip(self.values()).map(|(name, value)| format!("{name:9}{value}")).collect::<Vec<_>>().join("\n")
    }

    fn values(&self) -> [String; NAMES.len()] {
        [
            self.battery.map_or("default", BatteryMode::as_str).to_owned(),
            self.overflow.to_string(),
            self.require.map_or("default", Level::as_str).to_owned(),
            self.budget.to_string(),
            self.bound.to_string(),
            self.engine.to_string(),
        ]
    }

    pub(super) fn battery_for(&self, spelling: Spelling) -> BatteryMode {
        self.battery.unwrap_or(match spelling {
            Spelling::Thermite => BatteryMode::Gate,
            Spelling::Mumei | Spelling::Rust => BatteryMode::Warn,
        })
    }

    pub(super) fn ladder(&self) -> ladder::Options {
        let engine = match self.engine {
            Engine::Auto => EngineChoice::Auto,
            Engine::Fast => EngineChoice::Fast,
            Engine::Z3 => EngineChoice::Z3,
        };
        let (trap_overflow, fallback_on) = (self.overflow == Overflow::Trap, self.fallback_on.clone());
        ladder::Options { trap_overflow, budget: self.budget, bound: self.bound, engine, fallback_on }
    }
}
