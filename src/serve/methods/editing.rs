//! The methods that change the source. Each names the version that it is based on, and answers with the verdict.

use std::path::{Path, PathBuf};

use super::Method;
use super::verdict::after_edit;
use crate::serve::hub::{Caller, Heard, Turn};
use crate::serve::params::Shape::{Count, Flag, List, OneOf, Text};
use crate::serve::params::{Arguments, Param, optional, required};
use crate::serve::rpc::{Error, Outcome};
use crate::session::{Command, Files};

const MAX_MODULE_NAME: usize = 64;

pub const BASE: Param = optional(
    "base",
    Count(u32::MAX as u64),
    "the version that this edit is based on; it is refused if the workspace has changed since",
);
pub const WAIT: Param = optional(
    "wait",
    OneOf(&["settled", "verdict"]),
    "`verdict` answers after the proofs, before the contracts are tested with mutants; the default is `settled`",
);

pub const METHODS: &[Method] = &[
    Method {
        name: "define",
        about: "Define or replace items (fn, spec fn, proof fn, atom, struct, enum, const, import) and verify them. \
            Each failure has an address, a counterexample if a real input breaks it, and a next move.",
        params: &[required("source", Text, "one or more whole items"), BASE, WAIT],
        only_reads: false,
        run: |caller, given| {
            let source = given.text("source");
            let mut turn = caller.editing(given.count("base"))?;
            turn.announce(&source);
            let heard = turn.run(Command::Define(source), is_hasty(given))?;
            if heard.update.is_none() && heard.replies.is_empty() {
                return Err(Error::usage("`source` has no item", "give a whole item, such as a `fn`"));
            }
            after_edit(&mut turn, &heard)
        },
    },
    Method {
        name: "add-module",
        about: "Add or replace a module that is kept in memory, and verify it. Later calls can name its items, \
            and other modules can import it.",
        params: &[
            required("name", Text, "letters, digits and `_`"),
            required("source", Text, "its whole text"),
            BASE,
            WAIT,
        ],
        only_reads: false,
        run: add_module,
    },
    Method {
        name: "load",
        about: "Load files or folders, verify them, and follow their changes on disk. \
            Naming a file again takes back its unsaved changes.",
        params: &[required("paths", List, "`.th` or `.mm` files, or folders"), BASE, WAIT],
        only_reads: false,
        run: |caller, given| {
            let paths = given.list("paths");
            edit(
                caller,
                given,
                &format!(":load {}", paths.join(" ")),
                Command::Load(paths.iter().map(PathBuf::from).collect()),
            )
        },
    },
    Method {
        name: "drop",
        about: "Remove an item.",
        params: &[required("name", Text, "the item"), BASE, WAIT],
        only_reads: false,
        run: |caller, given| {
            edit(caller, given, &format!(":drop {}", given.text("name")), Command::Drop(given.text("name")))
        },
    },
    Method {
        name: "undo",
        about: "Take back the last edit, whoever made it.",
        params: &[BASE, WAIT],
        only_reads: false,
        run: |caller, given| edit(caller, given, ":undo", Command::Undo),
    },
    Method {
        name: "save",
        about: "Write the changed files. Definitions are in memory until they are saved.",
        params: &[
            optional("path", Text, "the file for the items that are in none yet"),
            optional("overwrite", Flag, "replace text that the workspace has not seen"),
            BASE,
        ],
        only_reads: false,
        run: |caller, given| {
            let save =
                Command::Save { path: given.optional("path").map(PathBuf::from), overwrite: given.flag("overwrite") };
            edit(caller, given, &format!(":save {}", given.text("path")), save)
        },
    },
];

pub fn is_hasty(given: &Arguments) -> bool {
    given.text("wait") == "verdict"
}

/// A command that changes nothing and says why is refused.
pub fn carry_out(turn: &mut Turn, given: &Arguments, entry: &str, command: Command) -> Outcome<Heard> {
    turn.announce(entry);
    let heard = turn.run(command, is_hasty(given))?;
    if heard.update.is_some() { Ok(heard) } else { heard.unless_refused() }
}

fn edit(caller: Caller, given: &Arguments, entry: &str, command: Command) -> Outcome {
    let mut turn = caller.editing(given.count("base"))?;
    let heard = carry_out(&mut turn, given, entry, command)?;
    after_edit(&mut turn, &heard)
}

fn add_module(caller: Caller, given: &Arguments) -> Outcome {
    let (name, source, modules) = (given.text("name"), given.text("source"), &caller.hub.modules);
    if !(1..=MAX_MODULE_NAME).contains(&name.len())
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    {
        return Err(Error::new(
            Error::INVALID_PARAMS,
            format!("`name` must be 1 to {MAX_MODULE_NAME} letters, digits and `_`"),
        ));
    }
    let mut turn = caller.editing(given.count("base"))?;
    let [path, other] = ["th", "mm"].map(|ending| Path::new(&name).with_extension(ending));
    if let Some(file) = [&path, &other].into_iter().find(|file| !modules.holds(file) && modules.sources(file).is_ok()) {
        return Err(Error::usage(
            format!("it would hide the file `{}`", file.display()),
            "choose another name, or `load` that file",
        ));
    }
    let entry = format!("// {}\n{source}", path.display());
    let command = if modules.holds(&path) {
        Command::LoadAnew(path, source)
    } else {
        modules.set(&path, &source);
        Command::Load(vec![path])
    };
    let heard = carry_out(&mut turn, given, &entry, command)?;
    after_edit(&mut turn, &heard)
}
