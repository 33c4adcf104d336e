//! What a front end can ask of a session, and the `:commands` that spell it at the prompt.

use std::path::PathBuf;

use super::Build;
use super::report::Diagnostic;
use crate::syntax::{EntryKind, classify};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// One or more items. Each replaces the item of its name, wherever that is, or else joins the prompt's document.
    Define(String),
    Evaluate(String),
    /// Files or folders, which are followed from then on. Loading a file itself again takes the disk's text.
    Load(Vec<PathBuf>),
    /// Gives a file that exists another text, and loads it. `Undo` brings the old text back.
    LoadAnew(PathBuf, String),
    /// Makes this file the whole workspace. What was not saved is dropped.
    Open(PathBuf),
    /// Saves without a word, if there is anything to save. `Undo` still goes back past it.
    Keep,
    /// Writes every changed file, or with a path the prompt's definitions too, which then live in that file.
    /// `overwrite` allows it to replace text that the session has not seen.
    Save {
        path: Option<PathBuf>,
        overwrite: bool,
    },
    Drop(String),
    /// Looks for edits that mend an item, or all that need it.
    Repair(Option<String>),
    /// Carries out the last search's offer with this number, or each item's best.
    Apply(Option<usize>),
    /// Takes back the last definition, drop, load or repair.
    Undo,
    /// An item's source, or every document's.
    Show(Option<String>),
    /// An expression's type, without running it, or a function's signature.
    Type(String),
    /// An item's documentation and contract, or the meaning of a keyword.
    Doc(String),
    /// Verifies again, and answers with that item or with all.
    Verify(Option<String>),
    /// The goals of an item, or the unproved goals of all.
    Goals(Option<String>),
    Goal(String),
    /// Puts code in a hole (`?0`, `f.?0` or its goal's address), or searches for some. It is an edit like any other.
    Fill {
        hole: String,
        code: Option<String>,
    },
    /// Whether a fact holds at a goal, at a hole, at `f`'s exit, at `f.loop#1`'s head or before `f:LINE`.
    Ask {
        address: String,
        fact: String,
    },
    /// The facts that a goal's proof used.
    Why(String),
    /// Steps through a goal's counterexample, a function's, or a call; by default, the newest counterexample.
    Trace(Option<String>),
    /// Draws a machine, and starts a run of it.
    Machine(String),
    /// Takes steps of that run, separated by commas.
    Step(String),
    /// Takes back the last step or answer.
    Back,
    /// A type's JSON Schema.
    Schema(String),
    /// Checks a value of a type, and writes it as a literal and as JSON.
    Convert {
        ty: String,
        text: String,
        notation: super::Notation,
    },
    /// Starts to ask for a value of a type; without one, stops.
    Elicit(Option<String>),
    Answer(String),
    Mutants(Option<String>),
    Effects(Option<String>),
    Audit,
    /// Waits for the verdicts, and builds from the text that they are about.
    Build(Build),
    /// Changes an option, or lists them.
    Set(Option<(String, String)>),
    Help,
    Quit,
    /// Reads the files again. The host's watcher sends it.
    Refresh,
    /// Until the next `Overtaken`, entries are older than these files, so what they replace there is a conflict.
    Overtaken(Vec<PathBuf>),
}

/// What completes a `:command`'s argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Item,
    Address,
    Hole,
    Path,
    Setting,
}

/// A row of `:help`.
#[derive(Clone, Copy, Debug)]
pub struct CommandHelp {
    /// Without its colon.
    pub name: &'static str,
    /// Square brackets mean that it may be left out.
    pub usage: &'static str,
    pub argument: Argument,
    pub summary: &'static str,
}

const fn row(name: &'static str, usage: &'static str, argument: Argument, summary: &'static str) -> CommandHelp {
    CommandHelp { name, usage, argument, summary }
}

pub const COMMANDS: &[CommandHelp] = &[
    row("verify", "[NAME]", Argument::Item, "show the verdict of an item, or of all"),
    row("repair", "[NAME]", Argument::Item, "look for verified edits that mend an item, or all"),
    row("apply", "[N]", Argument::None, "make the edit with that number, or each item's best"),
    row("goals", "[NAME]", Argument::Item, "list an item's goals, or every unproved goal"),
    row("goal", "ADDRESS", Argument::Address, "explain one goal"),
    row("fill", "HOLE [CODE]", Argument::Hole, "put code in a hole, or search for some"),
    row("ask", "ADDRESS FACT", Argument::Address, "say whether a fact holds at a goal, a hole or `NAME:LINE`"),
    row("why", "ADDRESS", Argument::Address, "list the facts that a proof used"),
    row("trace", "[ADDRESS]", Argument::Address, "step through a counterexample, or through a call"),
    row("machine", "NAME", Argument::Item, "draw a state machine, and start a run of it"),
    row("step", "TRANSITION", Argument::Item, "take a step of that run"),
    row("back", "", Argument::None, "take back a step, or an answer"),
    row("elicit", "[TYPE]", Argument::Item, "ask for a value field by field, or stop asking"),
    row("decode", "TYPE = JSON", Argument::Item, "check JSON against a type, and show its literal"),
    row("encode", "TYPE = VALUE", Argument::Item, "check a value against a type, and show its JSON"),
    row("schema", "TYPE", Argument::Item, "show a type's JSON Schema"),
    row("mutants", "[NAME]", Argument::Item, "show the wrong programs that a contract accepts"),
    row("effects", "[NAME]", Argument::Item, "show declared and used effects"),
    row("audit", "", Argument::None, "list everything that is taken on trust"),
    row("build", "NAME [OUT]", Argument::Item, "make a sandboxed native program of a function"),
    row("show", "[NAME]", Argument::Item, "print an item's source, or all source"),
    row("type", "EXPRESSION", Argument::Item, "show an expression's type, without running it"),
    row("doc", "NAME", Argument::Item, "show an item's documentation and contract, or explain a keyword"),
    row("drop", "NAME", Argument::Item, "remove an item"),
    row("undo", "", Argument::None, "take back the last definition, drop, load or repair"),
    row("load", "PATH", Argument::Path, "load a file or a folder, and follow it"),
    row("save", "[PATH]", Argument::Path, "write changed files, and new definitions to PATH; `:save!` overwrites"),
    row("set", "[OPTION VALUE]", Argument::Setting, "change an option, or list them"),
    row("help", "", Argument::None, "show this list"),
    row("quit", "", Argument::None, "leave"),
];

impl Command {
    /// Whether it can change a document or a file.
    pub fn is_edit(&self) -> bool {
        use Command::*;
        matches!(self, Define(_) | Load(_) | Save { .. } | Drop(_) | Apply(_) | Fill { .. } | Undo | Set(Some(_)))
    }

    /// Reads a whole entry from the prompt: a `:command`, items or an expression. Blank text is no command.
    pub fn parse(entry: &str) -> Result<Option<Command>, Box<Diagnostic>> {
        if let Some(line) = entry.trim().strip_prefix(':') {
            return parse_line(line).map(Some).map_err(Box::new);
        }
        Ok(match classify(entry).kind {
            EntryKind::Empty => None,
            EntryKind::Expression => Some(Command::Evaluate(entry.into())),
            EntryKind::Items => Some(Command::Define(entry.into())),
        })
    }
}

#[expect(clippy::result_large_err, reason = "boxed by the one caller")]
fn parse_line(line: &str) -> Result<Command, Diagnostic> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let (word, insists) = word.strip_suffix('!').map_or((word, false), |word| (word, true));
    let help = find(word)?;
    let rest = rest.trim();
    let given = (!rest.is_empty()).then(|| rest.to_owned());
    let path = given.as_deref().map(|path| PathBuf::from(path.trim_matches('"')));
    let (first, more) = rest.split_once(char::is_whitespace).map_or((rest, None), |(a, b)| (a, Some(b.trim())));
    let command = match (help.name, given) {
        ("save", _) => Some(Command::Save { path, overwrite: insists }),
        ("quit", None) => Some(Command::Quit),
        _ if insists => None,
        ("verify", name) => Some(Command::Verify(name)),
        ("repair", name) => Some(Command::Repair(name)),
        ("apply", number) => number.map(|number| number.parse()).transpose().ok().map(Command::Apply),
        ("goals", name) => Some(Command::Goals(name)),
        ("goal", address) => address.map(Command::Goal),
        ("fill", Some(_)) => Some(Command::Fill { hole: first.into(), code: more.map(String::from) }),
        ("ask", _) => more.map(|fact| Command::Ask { address: first.into(), fact: fact.into() }),
        ("why", address) => address.map(Command::Why),
        ("trace", target) => Some(Command::Trace(target)),
        ("machine", name) => name.map(Command::Machine),
        ("step", steps) => steps.map(Command::Step),
        ("back", None) => Some(Command::Back),
        ("elicit", ty) => Some(Command::Elicit(ty)),
        ("schema", ty) => ty.map(Command::Schema),
        ("decode" | "encode", _) => rest.split_once('=').map(|(ty, text)| {
            let notation = if help.name == "decode" { super::Notation::Json } else { super::Notation::Literal };
            Command::Convert { ty: ty.into(), text: text.trim().into(), notation }
        }),
        ("mutants", name) => Some(Command::Mutants(name)),
        ("effects", name) => Some(Command::Effects(name)),
        ("show", name) => Some(Command::Show(name)),
        ("type", expression) => expression.map(Command::Type),
        ("doc", name) => name.map(Command::Doc),
        ("drop", name) => name.map(Command::Drop),
        ("load", _) => path.map(|path| Command::Load(vec![path])),
        ("set", None) => Some(Command::Set(None)),
        ("set", Some(_)) => (rest.split_once([' ', '\t', '=']))
            .map(|(option, value)| Command::Set(Some((option.into(), value.trim_start_matches([' ', '=']).into())))),
        ("build", Some(_)) => {
            let (name, out) =
                rest.split_once(char::is_whitespace).map_or((rest, None), |(name, out)| (name, Some(out)));
            let out = out.map(|out| PathBuf::from(out.trim().trim_matches('"')));
            Some(Command::Build(Build { entry: Some(name.into()), out, ..Build::default() }))
        }
        ("audit", None) => Some(Command::Audit),
        ("undo", None) => Some(Command::Undo),
        ("help", _) => Some(Command::Help),
        _ => None,
    };
    let usage = format!(":{} {}", help.name, help.usage);
    command.ok_or_else(|| Diagnostic::error(Diagnostic::USAGE, format!("write it as `{}`", usage.trim_end())))
}

/// A command may be shortened as far as it stays the only one.
#[expect(clippy::result_large_err, reason = "boxed by the one caller")]
fn find(word: &str) -> Result<&'static CommandHelp, Diagnostic> {
    let word = if matches!(word, "" | "?") { "help" } else { word };
    let starting: Vec<_> = COMMANDS.iter().filter(|help| help.name.starts_with(word)).collect();
    match (starting.iter().find(|help| help.name == word), &starting[..]) {
        (Some(help), _) | (None, [help]) => Ok(help),
        (None, []) => {
            let help = nearest(word, COMMANDS.iter().map(|help| help.name))
                .map_or("`:help` lists the commands".into(), |name| format!("did you mean `:{name}`?"));
            Err(Diagnostic::error(Diagnostic::USAGE, format!("there is no command `:{word}`")).with_help(help))
        }
        (None, several) => {
            let names: Vec<String> = several.iter().map(|help| format!("`:{}`", help.name)).collect();
            Err(Diagnostic::error(Diagnostic::USAGE, format!("`:{word}` could be {}", names.join(" or "))))
        }
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    scored.min().filter(|(distance, _)| *distance <= word.len().div_ceil(3)).map(|(_, candidate)| candidate)
}
