//! The methods that leave the source as it is: verdicts, goals, text, values, the trust manifest, and builds.

use std::path::PathBuf;

use serde_json::json;

use super::{Method, verdict, versioned};
use crate::serve::hub::{Caller, plain};
use crate::serve::params::Shape::{Flag, OneOf, Text};
use crate::serve::params::{Arguments, optional, required};
use crate::serve::rpc::Outcome;
use crate::session::{Build, Command, Document, Excerpt, Reply};

pub const METHODS: &[Method] = &[
    Method {
        name: "verify",
        about: "The verdict on the workspace, with its files as they are on disk now, and every failure in it.",
        params: &[
            optional("name", Text, "list only this item, and put its failures first"),
            optional("full", Flag, "add the whole report, as `forge check --json` prints it"),
        ],
        only_reads: true,
        run: |caller, given| {
            let (mut turn, _) = caller.turn()?;
            turn.announce(&format!(":verify {}", given.text("name")));
            let update = verdict::settled(&mut turn, given.optional("name"))?;
            let mut result = verdict::summary(turn.version(), &update, &[]);
            if given.flag("full") {
                result["report"] = json!(update.report);
            }
            Ok(result)
        },
    },
    Method {
        name: "goals",
        about: "The unproved goals of the workspace, all the goals of one item, or one goal. \
            A hole's goal says what is wanted there and what is known.",
        params: &[optional("name", Text, "an item"), optional("address", Text, "a goal, such as `sum.loop#1.inv#1`")],
        only_reads: true,
        run: |caller, given| match given.optional("address") {
            Some(address) => ask(caller, &format!(":goal {address}"), Command::Goal(address), goals),
            None => {
                ask(caller, &format!(":goals {}", given.text("name")), Command::Goals(given.optional("name")), goals)
            }
        },
    },
    Method {
        name: "show",
        about: "The present source and its version: every document, or one item.",
        params: &[optional("name", Text, "an item")],
        only_reads: true,
        run: show,
    },
    Method {
        name: "evaluate",
        about: "Run an expression in the interpreter, with contracts checked. Its effects are really performed.",
        params: &[required("expression", Text, "such as `mid(2, 9)`")],
        only_reads: false,
        run: |caller, given| {
            let (mut turn, _) = caller.turn()?;
            turn.announce(&given.text("expression"));
            let heard = turn.run(Command::Evaluate(given.text("expression")), false)?;
            heard.reply(|reply| {
                let Reply::Value { literal, ty } = reply else { return None };
                Some(json!({"version": turn.version(), "value": literal, "type": ty, "output": heard.output}))
            })
        },
    },
    Method {
        name: "audit",
        about: "The trust manifest: the lowest level, and each slag function, boundary, `assume` and unproved item.",
        params: &[],
        only_reads: true,
        run: |caller, _| {
            loop {
                let (mut turn, snapshot) = caller.turn()?;
                let update = verdict::settled(&mut turn, None)?;
                // Unless a file was saved meanwhile.
                if update.documents == *snapshot.documents() {
                    return Ok(versioned(turn.version(), snapshot.manifest(&update.report)));
                }
            }
        },
    },
    Method {
        name: "build",
        about: "Compile a verified function to a sandboxed native program, and write its certificate beside it. \
            It is refused while anything that the function reaches fails.",
        params: &[
            optional("entry", Text, "the function; the default is `main`"),
            optional("out", Text, "the path to write"),
            optional("emit", OneOf(&["bin", "rust", "llvm-ir", "lib"]), "what to make; the default is `bin`"),
        ],
        only_reads: false,
        run: |caller, given| {
            let (entry, out) = (given.optional("entry"), given.optional("out").map(PathBuf::from));
            let build = Build { entry, out, emit: given.text("emit").parse().unwrap_or_default(), ..Build::default() };
            ask(
                caller,
                &format!(":build {} {}", given.text("entry"), given.text("out")),
                Command::Build(build),
                |reply| {
                    let Reply::Built { built, .. } = reply else { return None };
                    let text = plain(&crate::session::render::reply(reply));
                    Some(
                        json!({"out": built.out, "certificate_file": built.certificate_file, "certificate": built.certificate, "text": text}),
                    )
                },
            )
        },
    },
];

/// Puts a command to the session, and gives what `pick` makes of its reply.
pub fn ask(caller: Caller, entry: &str, command: Command, pick: fn(&Reply) -> Option<serde_json::Value>) -> Outcome {
    let (mut turn, _) = caller.turn()?;
    turn.announce(entry);
    let fields = turn.run(command, false)?.reply(pick)?;
    Ok(versioned(turn.version(), fields))
}

fn goals(reply: &Reply) -> Option<serde_json::Value> {
    match reply {
        Reply::Goals(goals) => Some(json!({"goals": goals})),
        Reply::Goal { item, index, .. } => Some(json!({"goals": [item.goals[*index]]})),
        _ => None,
    }
}

fn show(caller: Caller, given: &Arguments) -> Outcome {
    let (mut turn, snapshot) = caller.turn()?;
    let is_unsaved = |file: &str| snapshot.documents().iter().any(|document| document.name == file && document.unsaved);
    let excerpts = match given.optional("name") {
        None => {
            let whole =
                |document: &Document| Excerpt { file: document.name.clone(), line: 1, text: document.text.to_string() };
            snapshot.documents().iter().map(whole).collect()
        }
        name => {
            turn.announce(&format!(":show {}", given.text("name")));
            let pick = |reply: &Reply| if let Reply::Source(excerpts) = reply { Some(excerpts.clone()) } else { None };
            turn.run(Command::Show(name), false)?.reply(pick)?
        }
    };
    let each = excerpts.iter().map(
        |Excerpt { file, line, text }| json!({"file": file, "line": line, "text": text, "unsaved": is_unsaved(file)}),
    );
    Ok(json!({"version": turn.version(), "sources": each.collect::<Vec<_>>()}))
}
