//! The methods that leave the source as it is: the guide, verdicts, goals, text, values, trust, and builds.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::advice::for_clients;
use super::verdict::{self, Verdict};
use super::{Answer, Call, Versioned, ask, entry, work_apart};
use crate::serve::hub::{Caller, Turn, plain};
use crate::serve::rpc::{Error, Outcome};
use crate::session::certificate::{Certificate, Manifest};
use crate::session::report::{Change, Diff, Goal, Report};
use crate::session::{self, Build, Command, Document, Emit, Excerpt, Reply, Snapshot, Update};

/// The turn, with the source and its settled verdicts.
pub fn settled_snapshot(caller: Caller<'_>) -> Outcome<(Turn<'_>, Snapshot, Update)> {
    loop {
        let (mut turn, snapshot) = caller.turn()?;
        let update = verdict::settled(&mut turn, None)?;
        // Unless a file was saved meanwhile.
        if update.documents == *snapshot.documents() {
            return Ok((turn, snapshot, update));
        }
    }
}

/// The language in a few thousand tokens, with proved examples. Read it before writing much.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Guide {
    /// a word of a section's title, such as `thermite`, `data`, `proof`, `traits` or `modules`; the default is all
    topic: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Sections {
    topics: Vec<String>,
    text: String,
}

impl Call for Guide {
    const ONLY_READS: bool = true;
    type Result = Sections;

    fn run(self, caller: Caller) -> Answer<Sections> {
        let (sections, topic) = (session::language_guide(), self.topic.unwrap_or_default().to_lowercase());
        let wanted = sections.iter().filter(|(title, _)| title.to_lowercase().contains(&topic));
        let text: String = wanted.map(|(title, text)| format!("## {title}\n{text}\n")).collect();
        let topics: Vec<String> = sections.into_iter().map(|(title, _)| title).collect();
        if text.is_empty() {
            return Err(Error::usage(
                "no section has that in its title",
                format!("try one of: {}", topics.join(" · ")),
            ));
        }
        Ok(Versioned { version: caller.turn()?.0.version(), fields: Sections { topics, text } })
    }
}

/// The verdict on the workspace, with its files as they are on disk now, and every failure in it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// list only this item, and put its failures first
    name: Option<String>,
    /// only count the items that are simply proved
    #[serde(default)]
    failing: bool,
    /// add the whole report, with every goal
    #[serde(default)]
    full: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Verified {
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Map<String, Value>>")]
    report: Option<Arc<Report>>,
}

impl Call for Verify {
    const ONLY_READS: bool = true;
    type Result = Verified;

    fn run(self, caller: Caller) -> Answer<Verified> {
        let (mut turn, _) = caller.turn()?;
        turn.announce(&entry("verify", &self.name));
        let mut update = verdict::settled(&mut turn, self.name)?;
        update.affected.retain(|index| !self.failing || verdict::is_notable(&update.report.items[*index]));
        let fields = Verified { verdict: Verdict::whole(&update), report: self.full.then_some(update.report) };
        Ok(Versioned { version: turn.version(), fields })
    }
}

/// The unproved goals of the workspace, all the goals of one item, or one goal. A hole's goal says what is wanted
/// there and what is known.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goals {
    /// an item
    name: Option<String>,
    /// a goal, such as `sum.loop#1.inv#1`
    address: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct GoalList {
    goals: Vec<Goal>,
}

impl Call for Goals {
    const ONLY_READS: bool = true;
    type Result = GoalList;

    fn run(self, caller: Caller) -> Answer<GoalList> {
        let (entry, command) = match self.address {
            Some(address) => (format!(":goal {address}"), Command::Goal(address)),
            None => (entry("goals", &self.name), Command::Goals(self.name)),
        };
        ask(caller, &entry, command, |reply| {
            let mut goals = match reply {
                Reply::Goals(goals) => goals.clone(),
                Reply::Goal { item, index, .. } => vec![item.goals[*index].clone()],
                _ => return None,
            };
            goals.iter_mut().for_each(|goal| goal.suggestion = goal.suggestion.as_deref().map(for_clients));
            Some(GoalList { goals })
        })
    }
}

/// The present source and its version: every document, or one item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// an item
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    sources: Vec<Source>,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    file: String,
    line: u32,
    text: String,
    unsaved: bool,
}

impl Call for Show {
    const ONLY_READS: bool = true;
    type Result = Shown;

    fn run(self, caller: Caller) -> Answer<Shown> {
        let (mut turn, snapshot) = caller.turn()?;
        let excerpts = if self.name.is_some() {
            turn.announce(&entry("show", &self.name));
            let pick = |reply: &Reply| if let Reply::Source(excerpts) = reply { Some(excerpts.clone()) } else { None };
            turn.run(Command::Show(self.name), false)?.reply(pick)?
        } else {
            let whole = |it: &Document| Excerpt { file: it.name.clone(), line: 1, text: it.text.to_string() };
            snapshot.documents().iter().map(whole).collect()
        };
        let is_unsaved = |file: &str| snapshot.documents().iter().any(|it| it.name == file && it.unsaved);
        let source = |Excerpt { file, line, text }| Source { unsaved: is_unsaved(&file), file, line, text };
        Ok(Versioned { version: turn.version(), fields: Shown { sources: excerpts.into_iter().map(source).collect() } })
    }
}

/// Prove each contract, saved or not, the same, stronger or weaker than at a git revision, with a witness of each
/// weakening; and list added trust and effects. Call it before finishing: `ok` must be true unless the user wants the
/// change.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// the default is `HEAD`
    revision: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Changes {
    #[serde(flatten)]
    diff: Diff,
    /// How many items are left out, since nothing about them has changed.
    same: usize,
}

impl Call for Compare {
    const ONLY_READS: bool = true;
    type Result = Changes;

    fn run(self, caller: Caller) -> Answer<Changes> {
        work_apart(caller, |snapshot| {
            let revision = self.revision.as_deref().unwrap_or("HEAD");
            let mut diff = snapshot.diff(revision, caller.cancel).map_err(|failure| vec![*failure])?;
            let same = diff.items.extract_if(.., |item| item.change == Change::Same && !item.fails()).count();
            Ok(Changes { diff, same })
        })
    }
}

/// Run an expression in the interpreter, with contracts checked. Its effects are really performed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evaluate {
    /// such as `mid(2, 9)`
    expression: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Evaluated {
    value: String,
    #[serde(rename = "type")]
    ty: String,
    output: String,
}

impl Call for Evaluate {
    const ONLY_READS: bool = false;
    type Result = Evaluated;

    fn run(self, caller: Caller) -> Answer<Evaluated> {
        let (mut turn, _) = caller.turn()?;
        turn.announce(&self.expression);
        let heard = turn.run(Command::Evaluate(self.expression), false)?;
        let fields = heard.reply(|reply| {
            let Reply::Value { literal, ty } = reply else { return None };
            Some(Evaluated { value: literal.clone(), ty: ty.clone(), output: heard.output.clone() })
        })?;
        Ok(Versioned { version: turn.version(), fields })
    }
}

/// The trust manifest: the lowest level, and each slag function, boundary, `assume` and unproved item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audit {}

impl Call for Audit {
    const ONLY_READS: bool = true;
    type Result = Manifest;

    fn run(self, caller: Caller) -> Answer<Manifest> {
        let (turn, snapshot, update) = settled_snapshot(caller)?;
        Ok(Versioned { version: turn.version(), fields: snapshot.manifest(&update.report) })
    }
}

/// Compile a verified function to a sandboxed native program, and write its certificate beside it. It is refused
/// while anything that the function reaches fails.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compile {
    /// the function; the default is `main`
    entry: Option<String>,
    /// the path to write
    out: Option<String>,
    /// what to make
    #[serde(default)]
    emit: Emit,
}

#[derive(Serialize, JsonSchema)]
pub struct Compiled {
    out: String,
    certificate_file: String,
    #[schemars(with = "Map<String, Value>")]
    certificate: Certificate,
    text: String,
}

impl Call for Compile {
    const ONLY_READS: bool = false;
    type Result = Compiled;

    fn run(self, caller: Caller) -> Answer<Compiled> {
        let typed = format!("{} {}", entry("build", &self.entry), self.out.as_deref().unwrap_or_default());
        let build = Build { entry: self.entry, out: self.out.map(PathBuf::from), emit: self.emit, ..Build::default() };
        ask(caller, &typed, Command::Build(build), |reply| {
            let Reply::Built { built, .. } = reply else { return None };
            let [out, certificate_file] = [&built.out, &built.certificate_file].map(|path| path.display().to_string());
            let (certificate, text) = (built.certificate.clone(), plain(&session::render::reply(reply)));
            Some(Compiled { out, certificate_file, certificate, text })
        })
    }
}
