//! What every prompt has between it and the session: the commands that concern only the front end,
//! completion, the history, the journal, a recording and a tutor.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::path::PathBuf;
use std::time::SystemTime;

use super::editor::Edit;
use super::history::History;
use super::journal::Journal;
use super::learn::{self, Graded, Grading, Page};
use super::look::{Look, Role, Row};
use super::{Extras, transcript};
use crate::session::report::Place;
use crate::session::{
    Argument, COMMANDS, Command, CommandHelp, Completions, Document, Documents, Draft, Event, Handle, has_syntax_error,
    nearest, reason,
};

const OWN_COMMANDS: [CommandHelp; 3] = [
    CommandHelp {
        name: "edit",
        usage: "[NAME]",
        argument: Argument::Item,
        summary: "open an item, or the source, in $EDITOR",
    },
    CommandHelp {
        name: "recover",
        usage: "",
        argument: Argument::None,
        summary: "bring back what was left unsaved here last time",
    },
    CommandHelp { name: "theme", usage: "[NAME]", argument: Argument::None, summary: "change the theme, or list them" },
];

const INTRODUCTION: &str = "Type an item to define and verify it, or an expression to evaluate it.";

pub struct Desk {
    pub session: Handle,
    pub look: Look,
    pub history: History,
    pub extras: Extras,
    journal: Journal,
    /// The session's, when last seen.
    documents: Documents,
    /// The definitions that the session has not come to yet, each with its request's number.
    on_the_way: Vec<(u64, String)>,
    /// What `:load` was given here; a later workspace has only its own command line.
    loaded: Vec<PathBuf>,
    /// What the open editor has: an item's name, or a document's.
    editing: String,
    /// By that name, the texts that came back from the editor with a syntax error.
    drafts: BTreeMap<String, Rejected>,
    /// When each entry that `:recover` has yet to enter was typed.
    recovering: VecDeque<SystemTime>,
}

struct Rejected {
    text: String,
    /// An item's text at the time. The draft lapses if the item is defined in another way.
    original: Option<String>,
}

/// What a prompt has left to do about an entry.
pub enum Outcome {
    /// The session's events will answer it.
    Sent {
        defines: bool,
    },
    Answer(Vec<Row>),
    Lesson(Page),
    /// Enter these, as if they were typed.
    Entries(Vec<String>),
    /// Lend the terminal to the editor, and pass what comes of it to `Desk::edited`.
    Edit(Edit),
    Quit,
}

impl Desk {
    /// It keeps nothing once forge ends.
    pub fn new(session: Handle, look: Look) -> Desk {
        let (history, journal, extras) = (History::open(None), Journal::default(), Extras::default());
        let (documents, on_the_way, loaded, editing, drafts, recovering) = Default::default();
        Desk { session, look, history, journal, extras, documents, on_the_way, loaded, editing, drafts, recovering }
    }

    #[must_use]
    pub fn with(self, extras: Extras) -> Desk {
        Desk { extras, ..self }
    }

    /// With the user's history and journal. A lesson needs no journal, since its file is kept saved.
    pub fn of_user(session: Handle, look: Look, extras: Extras) -> Desk {
        let journal = if extras.tutor.is_some() { Journal::default() } else { Journal::of_user().with_offer() };
        Desk { history: History::of_user(), journal, extras, ..Desk::new(session, look) }
    }

    /// A recording has each answer under its entry, so an entry waits until the one before it is answered.
    pub fn takes_turns(&self) -> bool {
        self.extras.recorder.is_some()
    }

    /// The offer of what an earlier workspace left unsaved.
    pub fn greeting(&self) -> Option<Row> {
        let count = self.journal.offered();
        let what = if count == 1 { "1 entry was".into() } else { format!("{count} entries were") };
        let offer = Row::new(Role::Warning, format!("{what} left unsaved here last time; "));
        (count > 0).then(|| offer.and(Role::Code, ":recover").and(Role::Warning, " brings that back"))
    }

    pub fn enter(&mut self, entry: &str) -> Outcome {
        let (word, argument) =
            entry.split_once(char::is_whitespace).map_or((entry, ""), |(word, rest)| (word, rest.trim()));
        if let Some(outcome) = self.extras.tutor.as_mut().and_then(|tutor| tutor.obey(&self.session, word, argument)) {
            return outcome;
        }
        match word {
            ":theme" => {
                Outcome::Answer(self.look.command(argument).map_or_else(failure, |said| Row::each(Role::Text, &said)))
            }
            ":edit" => self.edit(argument).map_or_else(|why| Outcome::Answer(failure(why)), Outcome::Edit),
            ":recover" => self.recover(),
            _ => self.slip(word).map_or_else(|| self.pass_on(entry), Outcome::Answer),
        }
    }

    fn own_commands(&self) -> impl Iterator<Item = &'static CommandHelp> + Clone + use<> {
        let teaches = self.extras.tutor.is_some();
        OWN_COMMANDS.iter().chain(learn::COMMANDS.iter().filter(move |_| teaches))
    }

    /// The answer to a word that is nearly one of the prompt's own commands, which the session does not know.
    fn slip(&self, word: &str) -> Option<Vec<Row>> {
        let name = word.strip_prefix(':').filter(|name| !COMMANDS.iter().any(|help| help.name.starts_with(name)))?;
        let near = nearest(name, COMMANDS.iter().chain(self.own_commands()).map(|help| help.name));
        let own = self.own_commands().find(|help| Some(help.name) == near || help.name.starts_with(name))?;
        Some(failure(format!("there is no command `{word}`\n  help: did you mean `:{}`?", own.name)))
    }

    fn pass_on(&mut self, entry: &str) -> Outcome {
        let command = Command::parse(entry).ok().flatten();
        let defines = matches!(command, Some(Command::Define(_) | Command::Fill { .. }));

        let recovered = self.recovering.pop_front();
        if let Some(typed) = recovered {
            self.session.send(Command::Overtaken(self.changed_since(typed)));
        }
        let is_copied =
            recovered.is_none() && matches!(command, Some(Command::Define(_))) && self.journal.add(entry.trim());
        let outcome = match command {
            Some(Command::Quit) => return Outcome::Quit,
            Some(Command::Help) => Outcome::Answer(self.help()),
            _ => {
                let number = self.session.submit(entry);
                match command {
                    Some(Command::Define(_)) => self.on_the_way.push((number, entry.trim().into())),
                    Some(Command::Load(paths)) => self.loaded.extend(paths),
                    _ => {}
                }
                Outcome::Sent { defines }
            }
        };
        if recovered.is_some() {
            self.session.send(Command::Overtaken(Vec::new()));
        }
        let done_at = self.session.mark();
        if let Some(recorder) = &mut self.extras.recorder {
            recorder.entry(entry, done_at);
            if let Outcome::Answer(rows) = &outcome {
                recorder.answer(rows.clone());
            }
        }
        (!is_copied).then(|| self.keep_copy()).flatten().map_or(outcome, |warning| Outcome::Answer(vec![warning]))
    }

    fn changed_since(&self, time: SystemTime) -> Vec<PathBuf> {
        let is_newer = |path: &PathBuf| path.metadata().and_then(|about| about.modified()).is_ok_and(|at| at > time);
        // A recovered `:load` has only just been sent.
        let documents = self.session.snapshot().map_or(self.documents.clone(), |now| now.documents().clone());
        documents.iter().map(|document| PathBuf::from(&document.name)).filter(is_newer).collect()
    }

    /// Brings the journal to the session's present state. Gives a warning if it cannot.
    fn keep_copy(&mut self) -> Option<Row> {
        if !self.journal.is_kept() {
            self.on_the_way.clear();
            return None;
        }
        let (taken, unsaved) = self.session.unsaved();
        self.on_the_way.retain(|(number, _)| *number > taken);
        let changes =
            Vec::from_iter(unsaved.entries.into_iter().chain(self.on_the_way.iter().map(|(_, it)| it.clone())));
        let roots = unsaved.roots.iter().filter(|root| !changes.is_empty() && self.loaded.contains(root));
        let entries = Vec::from_iter(roots.map(|root| format!(":load {}", root.display())).chain(changes.clone()));
        let kept = self.journal.keep(&entries);
        if kept.is_ok() && self.recovering.is_empty() && self.on_the_way.is_empty() {
            self.journal.end_recovery();
        }
        let error = kept.err()?;
        self.journal = Journal::default();
        Some(Row::new(
            Role::Warning,
            format!("cannot keep a copy of unsaved work ({error}); `:save` it before you leave"),
        ))
    }

    fn recover(&mut self) -> Outcome {
        let mut records = self.journal.recover();
        if records.is_empty() {
            return Outcome::Answer(Row::each(Role::Text, "nothing was left unsaved here"));
        }
        // A draft is too long to echo. Loading its file would drop it, so the loads go first.
        let drafts: Vec<Draft> = records.iter().filter_map(|record| Draft::from_entry(&record.entry)).collect();
        records.retain(|record| Draft::from_entry(&record.entry).is_none());
        for record in records.extract_if(.., |record| !drafts.is_empty() && record.entry.starts_with(":load ")) {
            if let Ok(Some(Command::Load(paths))) = Command::parse(&record.entry) {
                self.loaded.extend(paths.clone());
                self.session.send(Command::Load(paths));
            }
        }
        for draft in drafts {
            let entry = draft.to_entry();
            self.on_the_way.push((self.session.draft(draft), entry));
        }
        let entries: Vec<String>;
        (entries, self.recovering) = records.into_iter().map(|it| (it.entry, it.typed)).unzip();
        if entries.is_empty() { Outcome::Sent { defines: true } } else { Outcome::Entries(entries) }
    }

    fn edit(&mut self, name: &str) -> Result<Edit, String> {
        let latest = self.session.latest();
        if name.is_empty() {
            let document = latest.documents.iter().find(|document| document.name == Document::PROMPT);
            return Ok(match document.or(latest.documents.first()) {
                Some(document) => self.edit_at(document, 1),
                None => self.edit_copy(Document::PROMPT, String::new(), false),
            });
        }
        let item = latest.report.item(name).ok_or(format!("there is no function `{name}`"))?;
        match latest.documents.iter().find(|document| document.name == item.file) {
            Some(document) if document.unsaved => Ok(self.edit_copy(name, lines_at(document, item.extent), true)),
            _ => Ok(Edit::File { path: item.file.clone(), line: item.place.line }),
        }
    }

    /// A file is edited where it is, unless the prompt has changed it.
    pub fn edit_at(&mut self, document: &Document, line: u32) -> Edit {
        match document.unsaved {
            true => self.edit_copy(&document.name, document.text.to_string(), false),
            false => Edit::File { path: document.name.clone(), line },
        }
    }

    fn edit_copy(&mut self, name: &str, text: String, is_item: bool) -> Edit {
        self.editing = name.into();
        let draft = self.drafts.get(name).filter(|draft| !is_item || draft.original.as_ref() == Some(&text));
        Edit::Text(draft.map_or(text, |draft| draft.text.clone()))
    }

    pub fn edited(&mut self, result: std::io::Result<Option<String>>) -> Outcome {
        self.session.send(Command::Refresh);
        match result {
            Ok(Some(text)) => {
                let (name, latest) = (take(&mut self.editing), self.session.latest());
                self.drafts.remove(&name);
                if has_syntax_error(&text) {
                    let original = latest.report.item(&name).and_then(|item| {
                        Some(lines_at(
                            latest.documents.iter().find(|document| document.name == item.file)?,
                            item.extent,
                        ))
                    });
                    self.history.add(std::slice::from_ref(&text));
                    self.drafts.insert(name, Rejected { text: text.clone(), original });
                }
                self.pass_on(&text)
            }
            Ok(None) => Outcome::Sent { defines: false },
            Err(error) => Outcome::Answer(failure(error.to_string())),
        }
    }

    /// Passes an event to the journal, the recording and the tutor. Gives warnings, and an attempt to be graded.
    pub fn observe(&mut self, event: &Event) -> (Vec<Row>, Option<Grading>) {
        if let Event::Started(documents) | Event::Saved(documents) = event {
            self.documents = documents.clone();
        }
        let may_differ = matches!(event, Event::Changed | Event::Saved(_) | Event::Idle(_));
        let mut warnings = Vec::from_iter(may_differ.then(|| self.keep_copy()).flatten());
        if let Some(Err(error)) = self.extras.recorder.as_mut().map(|recorder| recorder.observe(event)) {
            self.extras.recorder = None;
            warnings.extend(failure(format!("the recording has stopped: {}", reason(&error))));
        }
        (warnings, self.extras.tutor.as_mut().and_then(|tutor| tutor.observe(&self.session, event)))
    }

    /// Observes an event, and gives all that a prompt without panes prints for it.
    pub fn rows_of(&mut self, event: &Event) -> Vec<Row> {
        let (warnings, grading) = self.observe(event);
        let remark = grading.map(|grading| self.graded(grading.run()));
        [transcript::event(&self.as_shown(event.clone())), warnings, remark.unwrap_or_default()].concat()
    }

    /// Without what a tutor keeps back.
    pub fn as_shown(&self, mut event: Event) -> Event {
        self.extras.tutor.iter().for_each(|tutor| tutor.withhold(&mut event));
        event
    }

    /// Waits until the journal has all that was sent, unless the session is stuck.
    pub fn catch_up(&mut self, events: &crossbeam_channel::Receiver<Event>, sent: u64) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
        self.session.cancel();
        while self.session.unsaved().0 < sent && events.recv_deadline(deadline).is_ok() {}
        self.keep_copy();
    }

    pub fn graded(&mut self, graded: Graded) -> Vec<Row> {
        self.extras.tutor.as_mut().map(|tutor| tutor.graded(graded)).unwrap_or_default()
    }

    /// Candidates for the word at the end of `before`.
    pub fn complete(&self, before: &str) -> Completions {
        if let Some(word) = before.strip_prefix(":theme ") {
            let themes = self.look.themes().into_iter().chain(["ascii".into(), "unicode".into()]);
            return Completions {
                start: before.len() - word.len(),
                candidates: themes.filter(|name| name.starts_with(word)).collect(),
            };
        }
        // `:show` takes the same argument, and its name is as long.
        let mut found = self.session.complete(&before.replacen(":edit ", ":show ", 1), before.len());
        let own = self.own_commands().map(|help| format!(":{}", help.name));
        found.candidates.extend(own.filter(|name| !before.is_empty() && name.starts_with(before)));
        found.candidates.sort();
        found
    }

    fn help(&self) -> Vec<Row> {
        let (session, last) = COMMANDS.split_at(COMMANDS.len() - 2);
        let row = |help: &CommandHelp| {
            let usage = format!(" {:<width$}", help.usage, width = 20_usize.saturating_sub(help.name.len()));
            Row::new(Role::Contract, format!(":{}", help.name)).and(Role::Faint, usage).and(Role::Text, help.summary)
        };
        let commands = session.iter().chain(self.own_commands()).chain(last);
        [Row::new(Role::Text, INTRODUCTION)].into_iter().chain(commands.map(row)).collect()
    }

    /// For when the user chooses to leave: an offer that was not taken is not made again. Gives a last word on unsaved work.
    pub fn leave(&mut self) -> Option<Row> {
        self.extras.tutor.iter().for_each(|tutor| tutor.keep_attempt(&self.session));
        self.journal.decline_offer();
        let notice = "some changes are not saved; the next time forge starts here, `:recover` brings them back";
        self.journal.has_entries().then(|| Row::new(Role::Warning, notice))
    }
}

fn lines_at(document: &Document, place: Place) -> String {
    let lines = document.text.lines().take(place.end_line as usize).skip(place.line.saturating_sub(1) as usize);
    lines.collect::<Vec<_>>().join("\n")
}

pub fn failure(why: String) -> Vec<Row> {
    let mut rows = Row::each(Role::Text, &why).into_iter();
    [Row::new(Role::Failed, "error: ").then(rows.next().unwrap_or_default())].into_iter().chain(rows).collect()
}
