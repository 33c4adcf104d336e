//! Leads a learner through a course: opens each lesson's file, keeps it saved, gives hints, and has each
//! attempt that verifies graded.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Course, Lesson, Progress};
use crate::repl::desk::{Outcome, failure};
use crate::repl::look::{Role, Row};
use crate::repl::markdown;
use crate::session::report::Status;
use crate::session::{
    Argument, Command, CommandHelp, Event, Exercise, Grade, Handle, Host, Replacing, Reply, Update, reason,
};

const fn command(name: &'static str, usage: &'static str, summary: &'static str) -> CommandHelp {
    CommandHelp { name, usage, argument: Argument::None, summary }
}

pub const COMMANDS: [CommandHelp; 6] = [
    command("hint", "", "show the lesson's next hint"),
    command("solution", "", "show a solution"),
    command("next", "", "go on to the next lesson"),
    command("lesson", "[NUMBER]", "open a lesson, or show this one again"),
    command("lessons", "", "list the lessons, and which are passed"),
    command("reset", "", "start this exercise again; your attempt is kept as a .bak file"),
];

/// Text for the lesson's pane.
pub struct Page {
    pub rows: Vec<Row>,
    /// Which of the rows say what to do, from their heading on.
    pub task: std::ops::Range<usize>,
    /// A lesson's first page has the learner's file, and replaces the pages before it.
    pub source: Option<Vec<Row>>,
}

impl Page {
    /// For a prompt that has no panes.
    pub fn lines(self) -> Vec<Row> {
        let source = self.source.map(|rows| [vec![Row::default()], rows, vec![Row::default()]].concat());
        [crate::repl::as_prose(&self.rows), source.unwrap_or_default()].concat()
    }
}

/// An attempt to be graded. That waits for the verifier, so the full screen does it on another thread.
pub struct Grading {
    exercise: Exercise,
    attempt: Arc<str>,
    solver_program: PathBuf,
}

pub struct Graded {
    attempt: Arc<str>,
    grade: Grade,
}

impl Grading {
    pub fn run(self) -> Graded {
        Graded { grade: self.exercise.grade(&self.attempt, self.solver_program), attempt: self.attempt }
    }
}

/// It works in the current folder, which is the learner's for this course.
pub struct Tutor {
    course: Course,
    progress: Progress,
    host: Host,
    current: usize,
    /// The lesson's file as it was last verified, and its grade once that is known.
    attempt: Option<(Arc<str>, Option<Grade>)>,
    is_built: bool,
}

impl Tutor {
    pub fn new(course: Course, progress: Progress, host: Host) -> Tutor {
        Tutor { current: progress.resumed(&course), course, progress, host, attempt: None, is_built: false }
    }

    pub fn lesson(&self) -> &Lesson {
        &self.course.lessons[self.current]
    }

    pub fn title(&self) -> String {
        let passed = if self.progress.passed.contains(&self.lesson().name) { " · passed" } else { "" };
        format!("Lesson {} of {}{passed}", self.current + 1, self.course.lessons.len())
    }

    /// Gives nothing for a command that is not the tutor's.
    pub fn obey(&mut self, session: &Handle, word: &str, argument: &str) -> Option<Outcome> {
        let outcome = match (word, argument) {
            (":lesson", "") => self.open(session, self.current),
            (":lesson", wanted) => match self.course.find(wanted) {
                Ok(index) => self.open(session, index),
                Err(why) => Ok(Outcome::Answer(failure(why))),
            },
            (":next", _) if self.current + 1 < self.course.lessons.len() => self.open(session, self.current + 1),
            (":next", _) => match self.progress.next_from(&self.course, 0) {
                Some(index) if index != self.current => self.open(session, index),
                _ => Ok(Outcome::Answer(Row::each(Role::Text, "this is the last lesson; `:lessons` lists them all"))),
            },
            (":lessons", _) => Ok(Outcome::Answer(self.progress.listing(&self.course))),
            (":hint", _) => self.hint(),
            (":solution", _) => {
                Ok(Outcome::Lesson(Page { rows: markdown::rows(&self.lesson().answer), task: 0..0, source: None }))
            }
            (":reset", _) => self.reset(session),
            _ if self.withholds() && super::withhold::searches_for_the_answer(word, argument) => {
                Ok(Outcome::Answer(Row::each(Role::Text, "that would give the answer away; ask for a `:hint` first")))
            }
            _ => return None,
        };
        Some(outcome.unwrap_or_else(|error| Outcome::Answer(cannot_keep(&error))))
    }

    fn open(&mut self, session: &Handle, index: usize) -> io::Result<Outcome> {
        self.keep_attempt(session);
        let (lesson, files) = (&self.course.lessons[index], &self.host.files);
        let file = PathBuf::from(lesson.file());
        let text = match files.read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                files.replace(&file, &lesson.exercise.start, Replacing::NOTHING).map(|()| lesson.exercise.start.clone())
            }
            text => text,
        };
        let source = Some(Row::each(Role::Code, &text?));
        self.progress.current = Some(lesson.name.clone());
        self.progress.write(&**files)?;
        (self.current, self.attempt, self.is_built) = (index, None, false);
        session.send(Command::Open(file.clone()));
        let mut rows = markdown::rows(&lesson.text);
        let start = rows.len();
        rows.extend([Row::default(), Row::new(Role::Contract, "Exercise"), Row::default()]);
        rows.extend(markdown::rows(&lesson.task));
        let task = start..rows.len();
        let place = format!("Your own editor will find the file at {}", std::path::absolute(file)?.display());
        rows.extend([Row::default(), Row::new(Role::Faint, place).flush()]);
        for shown in 0..self.hints_shown() {
            rows.extend([Row::default()].into_iter().chain(self.hint_rows(shown)));
        }
        Ok(Outcome::Lesson(Page { rows, task, source }))
    }

    fn hints_shown(&self) -> usize {
        self.progress.hints.get(&self.lesson().name).copied().unwrap_or(0).min(self.lesson().hints.len())
    }

    /// Until a hint has been asked for or the lesson is passed.
    fn withholds(&self) -> bool {
        let lesson = self.lesson();
        self.hints_shown() == 0 && !lesson.hints.is_empty() && !self.progress.passed.contains(&lesson.name)
    }

    /// Takes forge's suggestions out of an event, for as long as they wait.
    pub fn withhold(&self, event: &mut Event) {
        if self.withholds() {
            super::withhold::suggestions(event);
        }
    }

    fn hint_rows(&self, index: usize) -> Vec<Row> {
        let hints = &self.lesson().hints;
        let heading = Row::new(Role::Contract, format!("Hint {} of {}", index + 1, hints.len()));
        [vec![heading], markdown::rows(&hints[index])].concat()
    }

    fn hint(&mut self) -> io::Result<Outcome> {
        let shown = self.hints_shown();
        if shown == self.lesson().hints.len() {
            return Ok(Outcome::Answer(Row::each(Role::Text, "there are no more hints; `:solution` shows an answer")));
        }
        self.progress.hints.insert(self.lesson().name.clone(), shown + 1);
        self.progress.write(&*self.host.files)?;
        Ok(Outcome::Lesson(Page { rows: self.hint_rows(shown), task: 0..0, source: None }))
    }

    fn reset(&mut self, session: &Handle) -> io::Result<Outcome> {
        self.keep_attempt(session);
        // Returns once that is written.
        session.snapshot();
        let (file, start, files) = (self.lesson().file(), &self.lesson().exercise.start, &self.host.files);
        let mut said = "the exercise is as it was given".to_owned();
        let attempt = match files.read(Path::new(&file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            text => Some(text?),
        };
        if let Some(attempt) = attempt.as_ref().filter(|attempt| *attempt != start) {
            let mut names = (1..).map(|n| if n == 1 { format!("{file}.bak") } else { format!("{file}.{n}.bak") });
            let backup = names.find(|name| !Path::new(name).exists()).unwrap_or_default();
            files.replace(Path::new(&backup), attempt, Replacing::NOTHING)?;
            said += &format!("; your attempt is in {backup}");
        }
        files.replace(Path::new(&file), start, attempt.as_deref().map_or(Replacing::NOTHING, Replacing::Text))?;
        session.send(Command::Open(file.into()));
        Ok(Outcome::Answer(Row::each(Role::Text, &said)))
    }

    /// What is typed at the prompt goes into the lesson's file without a `:save`.
    pub fn keep_attempt(&self, session: &Handle) {
        session.send(Command::Keep);
    }

    pub fn observe(&mut self, session: &Handle, event: &Event) -> Option<Grading> {
        match event {
            Event::Started(_) => (self.attempt, self.is_built) = (None, false),
            Event::Settled(update) => {
                if update.documents.iter().any(|document| document.unsaved) {
                    self.keep_attempt(session);
                }
                return self.settled(update);
            }
            Event::Reply(reply) if self.lesson().build.as_deref().is_some_and(|entry| has_built(reply, entry)) => {
                self.is_built = true;
                return self.grading();
            }
            _ => {}
        }
        None
    }

    fn settled(&mut self, update: &Update) -> Option<Grading> {
        let document = update.documents.iter().find(|document| document.name == self.lesson().file())?;

        let is_broken = |status| matches!(status, Status::Refuted | Status::Open | Status::Error);
        let report = &update.report;
        if report.items.iter().any(|item| is_broken(item.status))
            || report.diagnostics.iter().any(|said| said.is_error())
        {
            return None;
        }
        self.attempt = Some((document.text.clone(), None));
        self.grading()
    }

    fn grading(&self) -> Option<Grading> {
        let (exercise, solver_program) = (self.lesson().exercise.clone(), self.host.solver_program.clone());
        Some(Grading { exercise, attempt: self.attempt.as_ref()?.0.clone(), solver_program })
    }

    /// Takes a grade, unless the attempt has changed since. Gives what there is to say about it.
    pub fn graded(&mut self, Graded { attempt, grade }: Graded) -> Vec<Row> {
        let Some((_, known)) = self.attempt.as_mut().filter(|(text, _)| *text == attempt) else { return Vec::new() };
        let is_done = *known.insert(grade) == Grade::Passed && (self.is_built || self.lesson().build.is_none());
        let is_new = is_done && self.progress.passed.insert(self.lesson().name.clone());
        let unkept = is_new.then(|| self.progress.write(&*self.host.files).err()).flatten();
        self.remark().into_iter().chain(unkept.iter().flat_map(cannot_keep)).collect()
    }

    /// On the present attempt, once it verifies.
    pub fn remark(&self) -> Option<Row> {
        let not_yet = |why: &str| Row::new(Role::Warning, "! Not yet: ").and(Role::Text, why);
        let passed = |words: &str| Row::new(Role::Proved, "✓ Passed. ").and(Role::Text, words);
        match (self.attempt.as_ref()?.1.as_ref()?, &self.lesson().build) {
            (Grade::Unproved, _) => {
                Some(not_yet("it must be proved under the default options, and without imports of files"))
            }
            (Grade::Refused(why), _) => Some(not_yet(why)),
            (Grade::Passed, Some(entry)) if !self.is_built => {
                Some(Row::new(Role::Partial, "→ Proved. ").and(Role::Text, format!("Now `:build {entry}`.")))
            }
            (Grade::Passed, _) if self.progress.next_from(&self.course, 0).is_none() => {
                Some(passed("That is the whole course."))
            }
            (Grade::Passed, _) => Some(passed("`:next` goes on.")),
        }
    }
}

fn has_built(reply: &Reply, entry: &str) -> bool {
    matches!(reply, Reply::Built { entry: built, .. } if built == entry)
}

fn cannot_keep(error: &io::Error) -> Vec<Row> {
    let folder = std::env::current_dir().unwrap_or_default();
    failure(format!("cannot keep your work in `{}`: {}", folder.display(), reason(error)))
}
