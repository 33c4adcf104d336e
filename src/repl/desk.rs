//! What every prompt has between it and the session: the commands that concern only the front end,
//! completion, the history, the journal, a recording and a tutor.

use std::collections::VecDeque;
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
    Argument, COMMANDS, Command, CommandHelp, Completions, Document, Documents, Event, Handle, Update, nearest, reason,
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
    /// The session has dealt with all that is in the journal when it is idle at this count.
    last_change: u64,
    /// The next verdict is that of an applied repair.
    is_repairing: bool,
    /// When each entry that `:recover` has yet to enter was typed.
    recovering: VecDeque<SystemTime>,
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
        let recovering = VecDeque::new();
        Desk {
            session,
            look,
            history,
            journal,
            extras,
            documents: Documents::default(),
            last_change: 0,
            is_repairing: false,
            recovering,
        }
    }

    #[must_use]
    pub fn with(self, extras: Extras) -> Desk {
        Desk { extras, ..self }
    }

    /// With the user's history and journal. A lesson needs no journal, since its file is kept saved.
    pub fn of_user(session: Handle, look: Look, extras: Extras) -> Desk {
        let journal = if extras.tutor.is_some() { Journal::default() } else { Journal::of_user() };
        Desk { history: History::of_user(), journal, extras, ..Desk::new(session, look) }
    }

    /// A recording has each answer under its entry, so an entry waits until the one before it is answered.
    pub fn takes_turns(&self) -> bool {
        self.extras.recorder.is_some()
    }

    /// The offer of what an earlier workspace left unsaved.
    pub fn greeting(&self) -> Option<Row> {
        let count = self.journal.offered().len();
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
        let changes = defines || matches!(command, Some(Command::Drop(_) | Command::Undo));
        let recovered = self.recovering.pop_front();
        if let Some(typed) = recovered {
            self.session.send(Command::Overtaken(self.changed_since(typed)));
        }
        let outcome = match command {
            Some(Command::Quit) => return Outcome::Quit,
            Some(Command::Help) => Outcome::Answer(self.help()),
            _ => {
                self.session.submit(entry);
                self.is_repairing |= matches!(command, Some(Command::Apply(_)));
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
        if !changes {
            return outcome;
        }
        self.last_change = done_at;
        self.keep_copy(entry, recovered.unwrap_or_else(SystemTime::now))
            .map_or(outcome, |warning| Outcome::Answer(vec![warning]))
    }

    fn changed_since(&self, time: SystemTime) -> Vec<PathBuf> {
        let is_newer = |path: &PathBuf| path.metadata().and_then(|about| about.modified()).is_ok_and(|at| at > time);
        self.documents.iter().map(|document| PathBuf::from(&document.name)).filter(is_newer).collect()
    }

    /// Gives a warning if it cannot.
    fn keep_copy(&mut self, entry: &str, typed: SystemTime) -> Option<Row> {
        let error = self.journal.record(entry, typed).err()?;
        self.journal = Journal::default();
        Some(Row::new(
            Role::Warning,
            format!("cannot keep a copy of unsaved work ({error}); `:save` it before you leave"),
        ))
    }

    fn recover(&mut self) -> Outcome {
        let entries: Vec<String>;
        (entries, self.recovering) = self.journal.offered().iter().map(|it| (it.entry.clone(), it.typed)).unzip();
        if entries.is_empty() {
            return Outcome::Answer(Row::each(Role::Text, "nothing was left unsaved here"));
        }
        self.journal.withdraw_offer();
        Outcome::Entries(entries)
    }

    fn edit(&self, name: &str) -> Result<Edit, String> {
        let latest = self.session.latest();
        if name.is_empty() {
            let document = latest.documents.iter().find(|document| document.name == Document::PROMPT);
            return Ok(document
                .or(latest.documents.first())
                .map_or(Edit::Text(String::new()), |found| edit_at(found, 1)));
        }
        let item = latest.report.item(name).ok_or(format!("there is no function `{name}`"))?;
        match latest.documents.iter().find(|document| document.name == item.file) {
            Some(document) if document.unsaved => Ok(Edit::Text(lines_at(document, item.extent))),
            _ => Ok(Edit::File { path: item.file.clone(), line: item.place.line }),
        }
    }

    pub fn edited(&mut self, result: std::io::Result<Option<String>>) -> Outcome {
        self.session.send(Command::Refresh);
        match result {
            Ok(Some(text)) => self.pass_on(&text),
            Ok(None) => Outcome::Sent { defines: false },
            Err(error) => Outcome::Answer(failure(error.to_string())),
        }
    }

    /// Passes an event to the journal, the recording and the tutor. Gives warnings, and an attempt to be graded.
    pub fn observe(&mut self, event: &Event) -> (Vec<Row>, Option<Grading>) {
        let mut warnings = Vec::new();
        match event {
            Event::Started(documents) | Event::Saved(documents) => self.documents = documents.clone(),
            // An offer cannot be applied again after a crash, so the journal gets what it made.
            Event::Verdict(update) if std::mem::take(&mut self.is_repairing) => {
                let repaired = unsaved_items(update);
                warnings.extend((!repaired.is_empty()).then(|| self.keep_copy(&repaired, SystemTime::now())).flatten());
            }
            Event::Idle(done) if *done >= self.last_change && !self.documents.iter().any(|it| it.unsaved) => {
                self.journal.clear()
            }
            _ => {}
        }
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
        [transcript::event(event), warnings, remark.unwrap_or_default()].concat()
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

    /// For when the user chooses to leave: an offer that was not taken lapses. Gives a last word on unsaved work.
    pub fn leave(&mut self) -> Option<Row> {
        self.extras.tutor.iter().for_each(|tutor| tutor.keep_attempt(&self.session));
        self.journal.withdraw_offer();
        let notice = "some definitions are not saved; the next time forge starts here, `:recover` brings them back";
        self.journal.has_entries().then(|| Row::new(Role::Warning, notice))
    }
}

/// A file is edited where it is, unless the prompt has changed it.
pub fn edit_at(document: &Document, line: u32) -> Edit {
    if document.unsaved {
        Edit::Text(document.text.to_string())
    } else {
        Edit::File { path: document.name.clone(), line }
    }
}

/// The text of the affected items that are in no file as they now are.
fn unsaved_items(update: &Update) -> String {
    let texts = update.affected_items().filter_map(|item| {
        let document = update.documents.iter().find(|document| document.name == item.file && document.unsaved)?;
        Some(lines_at(document, item.extent) + "\n")
    });
    texts.collect()
}

fn lines_at(document: &Document, place: Place) -> String {
    let lines = document.text.lines().take(place.end_line as usize).skip(place.line.saturating_sub(1) as usize);
    lines.collect::<Vec<_>>().join("\n")
}

pub fn failure(why: String) -> Vec<Row> {
    let mut rows = Row::each(Role::Text, &why).into_iter();
    [Row::new(Role::Failed, "error: ").then(rows.next().unwrap_or_default())].into_iter().chain(rows).collect()
}
