//! What every prompt has between it and the session: the commands that concern only the front end,
//! completion, the history and the journal.

use super::editor::Edit;
use super::history::History;
use super::journal::Journal;
use super::look::{Look, Role, Row};
use crate::session::report::Place;
use crate::session::{Argument, COMMANDS, Command, CommandHelp, Completions, Document, Event, Handle};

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
    journal: Journal,
    /// The session's documents had changes that are in no file, when last seen.
    unsaved: bool,
    /// The session has dealt with all that is in the journal when it is idle at this count.
    last_change: u64,
}

/// What a prompt has left to do about an entry.
pub enum Outcome {
    /// The session's events will answer it.
    Sent {
        defines: bool,
    },
    Answer(Vec<Row>),
    /// Lend the terminal to the editor, and pass what comes of it to `Desk::edited`.
    Edit(Edit),
    Quit,
}

impl Desk {
    pub fn new(session: Handle, look: Look, history: History, journal: Journal) -> Desk {
        Desk { session, look, history, journal, unsaved: false, last_change: 0 }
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
        match word {
            ":theme" => {
                Outcome::Answer(self.look.command(argument).map_or_else(failure, |said| Row::each(Role::Text, &said)))
            }
            ":edit" => self.edit(argument).map_or_else(|why| Outcome::Answer(failure(why)), Outcome::Edit),
            ":recover" => self.recover(),
            _ => self.pass_on(entry),
        }
    }

    fn pass_on(&mut self, entry: &str) -> Outcome {
        let command = Command::parse(entry).ok().flatten();
        let changes =
            matches!(command, Some(Command::Define(_) | Command::Fill { .. } | Command::Drop(_) | Command::Undo));
        match command {
            Some(Command::Help) => return Outcome::Answer(help()),
            Some(Command::Quit) => return Outcome::Quit,
            _ => self.session.submit(entry),
        }
        let defines = matches!(command, Some(Command::Define(_) | Command::Fill { .. }));
        if changes {
            self.last_change = self.session.mark();
        }
        match changes.then(|| self.journal.record(entry)) {
            Some(Err(error)) => {
                let warning = format!("cannot keep a copy of unsaved work ({error}); `:save` it before you leave");
                self.journal = Journal::default();
                Outcome::Answer(Row::each(Role::Warning, &warning))
            }
            _ => Outcome::Sent { defines },
        }
    }

    fn recover(&mut self) -> Outcome {
        let entries = self.journal.offered().to_vec();
        if entries.is_empty() {
            return Outcome::Answer(Row::each(Role::Text, "nothing was left unsaved here"));
        }
        for entry in entries {
            if let Outcome::Answer(warning) = self.pass_on(&entry) {
                return Outcome::Answer(warning);
            }
        }
        self.journal.withdraw_offer();
        Outcome::Sent { defines: true }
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

    /// Forgets the journal once all that it holds is saved.
    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Started(documents) | Event::Saved(documents) => {
                self.unsaved = documents.iter().any(|document| document.unsaved);
            }
            Event::Idle(done) if *done >= self.last_change && !self.unsaved => self.journal.clear(),
            _ => {}
        }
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
        let own = OWN_COMMANDS.iter().map(|help| format!(":{}", help.name));
        found.candidates.extend(own.filter(|name| !before.is_empty() && name.starts_with(before)));
        found.candidates.sort();
        found
    }

    /// For when the user chooses to leave: an offer that was not taken lapses. Gives a last word on unsaved work.
    pub fn leave(&mut self) -> Option<Row> {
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

fn lines_at(document: &Document, place: Place) -> String {
    let lines = document.text.lines().take(place.end_line as usize).skip(place.line.saturating_sub(1) as usize);
    lines.collect::<Vec<_>>().join("\n")
}

pub fn failure(why: String) -> Vec<Row> {
    let mut rows = Row::each(Role::Text, &why).into_iter();
    [Row::new(Role::Failed, "error: ").then(rows.next().unwrap_or_default())].into_iter().chain(rows).collect()
}

fn help() -> Vec<Row> {
    let (session, last) = COMMANDS.split_at(COMMANDS.len() - 2);
    let row = |help: &CommandHelp| {
        let usage = format!(" {:<width$}", help.usage, width = 20_usize.saturating_sub(help.name.len()));
        Row::new(Role::Contract, format!(":{}", help.name)).and(Role::Faint, usage).and(Role::Text, help.summary)
    };
    [Row::new(Role::Text, INTRODUCTION)]
        .into_iter()
        .chain(session.iter().chain(&OWN_COMMANDS).chain(last).map(row))
        .collect()
}
