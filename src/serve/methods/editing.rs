//! The methods that change the source or the options. Each names the version that it is based on, and answers with
//! the verdict.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::verdict::{Edited, after_edit};
use super::{Answer, Call, Versioned, entry};
use crate::serve::hub::{Caller, Heard, Turn};
use crate::serve::params::List;
use crate::serve::rpc::{Error, Outcome};
use crate::session::{Command, Files, Settings};

const MAX_MODULE_NAME: usize = 64;

/// refuse unless this is the version
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Base(pub Option<u64>);

/// `verdict` answers before mutants run
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Wait {
    #[default]
    Settled,
    Verdict,
}

/// A command that changes nothing and says why is refused.
pub fn carry_out(turn: &mut Turn, wait: Wait, entry: &str, command: Command) -> Outcome<Heard> {
    turn.announce(entry);
    let heard = turn.run(command, wait == Wait::Verdict)?;
    if heard.update.is_some() { Ok(heard) } else { heard.unless_refused() }
}

fn edit(caller: Caller, base: Base, wait: Wait, entry: &str, command: Command) -> Answer<Edited> {
    let mut turn = caller.editing(base.0)?;
    let heard = carry_out(&mut turn, wait, entry, command)?;
    after_edit(&mut turn, &heard, None)
}

/// Define or replace items (fn, spec fn, proof fn, atom, struct, enum, const, import) and verify them. Each failure
/// has an address, a counterexample if a real input breaks it, and a next move. Lines in `<input>` are those of `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Define {
    /// one or more whole items
    source: String,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for Define {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        let mut turn = caller.editing(self.base.0)?;
        turn.announce(&self.source);
        turn.note_sent(&self.source);
        let heard = turn.run(Command::Define(self.source.clone()), self.wait == Wait::Verdict)?;
        if heard.update.is_none() && heard.replies.is_empty() {
            return Err(Error::usage("`source` has no item", "give a whole item, such as a `fn`"));
        }
        after_edit(&mut turn, &heard, Some(&self.source))
    }
}

/// Add or replace a module that is kept in memory, and verify it. Later calls can name its items, and other modules
/// can import it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddModule {
    /// letters, digits and `_`
    name: String,
    /// its whole text
    source: String,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for AddModule {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        let (AddModule { name, source, base, wait }, modules) = (self, &caller.hub.modules);
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !(1..=MAX_MODULE_NAME).contains(&name.len()) || !is_plain {
            let rule = format!("`name` must be 1 to {MAX_MODULE_NAME} letters, digits and `_`");
            return Err(Error::new(Error::INVALID_PARAMS, rule));
        }
        let mut turn = caller.editing(base.0)?;
        let [path, other] = ["th", "mm"].map(|ending| Path::new(&name).with_extension(ending));
        if let Some(file) =
            [&path, &other].into_iter().find(|file| !modules.holds(file) && modules.sources(file).is_ok())
        {
            let message = format!("it would hide the file `{}`", file.display());
            return Err(Error::usage(message, "choose another name, or `load` that file"));
        }
        let entry = format!("// {}\n{source}", path.display());
        let command = if modules.holds(&path) {
            Command::LoadAnew(path, source)
        } else {
            modules.set(&path, &source);
            Command::Load(vec![path])
        };
        let heard = carry_out(&mut turn, wait, &entry, command)?;
        after_edit(&mut turn, &heard, None)
    }
}

/// Load files or folders, verify them, and follow their changes on disk. Naming a file again takes back its unsaved
/// changes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Load {
    /// `.th` or `.mm` files, or folders
    paths: List,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for Load {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        let command = Command::Load(self.paths.0.iter().map(PathBuf::from).collect());
        edit(caller, self.base, self.wait, &format!(":load {}", self.paths.0.join(" ")), command)
    }
}

/// Remove an item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DropItem {
    /// the item
    name: String,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for DropItem {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        edit(caller, self.base, self.wait, &format!(":drop {}", self.name), Command::Drop(self.name))
    }
}

/// Take back the last edit, whoever made it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for Undo {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        edit(caller, self.base, self.wait, ":undo", Command::Undo)
    }
}

/// Write the changed files. Definitions are in memory until they are saved.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Save {
    /// the file for the items that are in none yet
    path: Option<String>,
    /// replace text that the workspace has not seen
    #[serde(default)]
    overwrite: bool,
    #[serde(default)]
    base: Base,
}

impl Call for Save {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        let save = Command::Save { path: self.path.as_ref().map(PathBuf::from), overwrite: self.overwrite };
        edit(caller, self.base, Wait::Settled, &entry("save", &self.path), save)
    }
}

/// The session's options; or change one, and verify again. The manifest is not changed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// `budget` (the solver's seconds for an item), `bound`, `engine`, `overflow`, `battery` or `require`
    option: Option<String>,
    /// its new value, such as `10` for `budget`
    value: Option<Setting>,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "it must be a string or a number")]
#[schemars(with = "String", !untagged)]
enum Setting {
    Word(String),
    Number(serde_json::Number),
}

#[derive(Serialize, JsonSchema)]
pub struct WithSettings {
    settings: Settings,
    #[serde(flatten)]
    edited: Edited,
}

impl Call for Set {
    const ONLY_READS: bool = false;
    type Result = WithSettings;

    fn run(self, caller: Caller) -> Answer<WithSettings> {
        let value = self.value.map(|value| match value {
            Setting::Word(word) => word,
            Setting::Number(number) => number.to_string(),
        });
        let (mut turn, heard) = match (self.option, value) {
            (Some(option), Some(value)) => {
                let (mut turn, entry) = (caller.editing(self.base.0)?, format!(":set {option} {value}"));
                let heard = carry_out(&mut turn, self.wait, &entry, Command::Set(Some((option, value))))?;
                (turn, heard)
            }
            (_, None) => (caller.turn()?.0, Heard::default()),
            (None, Some(_)) => {
                return Err(Error::new(Error::INVALID_PARAMS, "`settings`: a `value` needs its `option`"));
            }
        };
        let Versioned { version, fields: edited } = after_edit(&mut turn, &heard, None)?;
        let settings = turn.snapshot().ok_or_else(crate::serve::hub::stopped)?.settings().clone();
        Ok(Versioned { version, fields: WithSettings { settings, edited } })
    }
}
