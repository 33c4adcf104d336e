//! How far a learner has come. It is kept beside their files, one folder to a course.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Course;
use crate::repl::look::{Role, Row};
use crate::session::{Files, Replacing};

const FORMAT_VERSION: u32 = 1;

/// Lessons go by their names, so that a teacher may add one.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    /// The lesson that was open last.
    pub current: Option<String>,
    pub passed: BTreeSet<String>,
    /// How many of a lesson's hints have been shown.
    pub hints: BTreeMap<String, usize>,
}

impl Progress {
    pub const FILE: &str = "progress.json";

    /// Where work on a teacher's course is kept, or on the built-in one.
    pub fn folder(course: Option<&Path>) -> Option<PathBuf> {
        let name = course.map_or("course".into(), |path| {
            let path = path.canonicalize().unwrap_or_else(|_| path.into());
            let hash = blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex();
            format!("{}-{}", path.file_stem().unwrap_or_default().display(), &hash[..8])
        });
        crate::repl::state_folder().map(|state| state.join("learn").join(name))
    }

    pub fn read(files: &dyn Files) -> io::Result<Progress> {
        let progress: Progress = match files.read(Path::new(Self::FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Progress { version: FORMAT_VERSION, ..Self::default() }
            }
            text => serde_json::from_str(&text?)?,
        };
        match progress.version {
            FORMAT_VERSION => Ok(progress),
            other => Err(io::Error::other(format!("it is of version {other}, and forge reads {FORMAT_VERSION}"))),
        }
    }

    /// Takes in what another forge has written for this learner meanwhile.
    pub fn write(&mut self, files: &dyn Files) -> io::Result<()> {
        let text = files.read(Path::new(Self::FILE)).ok();
        let stored = Progress::read(files)?;
        self.passed.extend(stored.passed);
        for (lesson, shown) in stored.hints {
            self.hints.entry(lesson).and_modify(|own| *own = shown.max(*own)).or_insert(shown);
        }
        let replacing = text.as_deref().map_or(Replacing::NOTHING, Replacing::Text);
        files.replace(Path::new(Self::FILE), &serde_json::to_string_pretty(self)?, replacing)
    }

    /// The first lesson from `start` on that is not passed, going round.
    pub fn next_from(&self, course: &Course, start: usize) -> Option<usize> {
        let count = course.lessons.len();
        (start..start + count).map(|index| index % count).find(|&at| !self.passed.contains(&course.lessons[at].name))
    }

    /// Where to go on.
    pub fn resumed(&self, course: &Course) -> usize {
        let last = course.lessons.iter().position(|lesson| Some(&lesson.name) == self.current.as_ref()).unwrap_or(0);
        self.next_from(course, last).unwrap_or(last)
    }

    pub fn listing(&self, course: &Course) -> Vec<Row> {
        let row = |(number, lesson): (usize, &super::Lesson)| {
            let mark = if self.passed.contains(&lesson.name) { "✓" } else { " " };
            let here = if self.current.as_ref() == Some(&lesson.name) { "  ← you are here" } else { "" };
            Row::new(Role::Proved, mark)
                .and(Role::Text, format!(" {number:2}  {}", lesson.title))
                .and(Role::Faint, here)
        };
        (1..).zip(&course.lessons).map(row).collect()
    }
}
