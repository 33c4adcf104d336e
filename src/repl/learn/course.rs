//! A course is a folder of Markdown files, a lesson to each, in the order of their names.

use std::path::Path;

use crate::repl::markdown;
use crate::session::{Exercise, Files, reason};

const FORMAT_VERSION: &str = "1";

macro_rules! lessons {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../../docs/course/", $name, ".md"))),)*] };
}

const BUILT_IN: &[(&str, &str)] = lessons!(
    "01-contracts" "02-counterexamples" "03-preconditions" "04-overflow" "05-weak-contracts" "06-survivors" "07-calls"
    "08-slices" "09-invariants" "10-spec-functions" "11-termination" "12-data-invariants" "13-effects" "14-build"
);

pub struct Course {
    pub lessons: Vec<Lesson>,
}

/// Its prose is Markdown.
pub struct Lesson {
    /// Its file's, without the ending.
    pub name: String,
    pub title: String,
    pub text: String,
    /// What to do: the prose of `## Exercise`.
    pub task: String,
    pub hints: Vec<String>,
    /// The solution, with what is said about it.
    pub answer: String,
    pub exercise: Exercise,
    /// The function that the learner must also build.
    pub build: Option<String>,
}

impl Course {
    pub fn built_in() -> Course {
        let read = |(name, text): &(&str, &str)| Lesson::read(name, text).expect("the built-in course is tested");
        Course { lessons: BUILT_IN.iter().map(read).collect() }
    }

    /// Reads a folder, or one lesson's file. A `README.md` is no lesson.
    pub fn read(path: &Path, files: &dyn Files) -> Result<Course, String> {
        let unreadable = |path: &Path, error| format!("cannot read `{}`: {}", path.display(), reason(&error));
        let mut paths = vec![path.to_owned()];
        if !path.is_file() {
            paths =
                path.read_dir().map_err(|error| unreadable(path, error))?.flatten().map(|file| file.path()).collect();
            paths.retain(|path| {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                name.ends_with(".md") && !name.starts_with('.') && name != "readme.md"
            });
        }
        // `2-loops.md` comes before `10-effects.md`.
        let number = |name: &str| name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u64>().ok();
        paths.sort_by_key(|path| (path.file_name().and_then(|name| number(name.to_str()?)), path.clone()));
        let lesson = |path: &Path| {
            let text = files.read(path).map_err(|error| unreadable(path, error))?;
            Lesson::read(&path.file_stem().unwrap_or_default().to_string_lossy(), &text)
                .map_err(|why| format!("`{}` is not a lesson: {why}", path.display()))
        };
        let lessons = paths.iter().map(|path| lesson(path)).collect::<Result<Vec<_>, _>>()?;
        if lessons.is_empty() {
            return Err(format!("there is no lesson in `{}`; a lesson is a `.md` file", path.display()));
        }
        Ok(Course { lessons })
    }

    /// The index of a lesson, given by its number or its name.
    pub fn find(&self, wanted: &str) -> Result<usize, String> {
        let numbered = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let found = numbered.or_else(|| self.lessons.iter().position(|lesson| lesson.name == wanted));
        let count = self.lessons.len();
        found.filter(|&index| index < count).ok_or(format!("there is no lesson `{wanted}`; they go from 1 to {count}"))
    }
}

impl Lesson {
    fn read(name: &str, text: &str) -> Result<Lesson, String> {
        let text = text.trim_start_matches('\u{feff}');
        let build = options(&markdown::front_matter(text))?;
        let headings = markdown::headings(text);
        let title = headings.first().ok_or("it has no title, such as `# Loops`")?;
        let ends = headings.iter().skip(1).map(|next| next.whole.start).chain([text.len()]);
        let (mut prose, mut hints, mut start, mut answer) = (String::new(), Vec::new(), None, None);
        for (heading, end) in headings.iter().zip(ends) {
            let (section, body) = (&text[heading.whole.start..end], &text[heading.whole.end..end]);
            let kind = heading.title.split([' ', ':']).next().filter(|_| heading.whole != title.whole);
            let code = || markdown::fences(section).pop().ok_or(format!("`## {}` has no code block", heading.title));
            match kind.unwrap_or_default().to_lowercase().as_str() {
                "hint" => hints.push(body.to_owned()),
                "solution" => answer = Some((section.to_owned(), code()?.code)),
                "exercise" => {
                    let fence = code()?;
                    let task = [&section[heading.whole.len()..fence.whole.start], &section[fence.whole.end..]].concat();
                    start = Some((task, fence.code));
                }
                _ => prose += section,
            }
        }
        let (task, start) =
            start.ok_or("it has no `## Exercise`, whose last code block is where the learner starts")?;
        let (answer, solution) = answer.ok_or("it has no `## Solution`")?;
        let (name, title, exercise) = (name.into(), title.title.clone(), Exercise { start, solution });
        Ok(Lesson { name, title, text: prose, task, hints, answer, exercise, build })
    }

    /// In the exercise as it was given: the start of the first line that the solution changes, counted from 0.
    pub fn starting_point(&self, attempt: &str) -> Option<(usize, usize)> {
        let Exercise { start, solution } = &self.exercise;
        let mut lines = start.lines().zip(solution.lines()).enumerate().filter(|_| attempt == start);
        let (index, (line, _)) = lines.find(|(_, (given, solved))| given.trim() != solved.trim())?;
        Some((index, line.chars().take_while(|letter| letter.is_whitespace()).count()))
    }

    /// The learner's file.
    pub fn file(&self) -> String {
        format!("{}.th", self.name)
    }
}

/// Gives the function to build.
fn options(front_matter: &str) -> Result<Option<String>, String> {
    let mut build = None;
    for line in front_matter.lines().filter(|line| !line.trim().is_empty()) {
        match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("version", FORMAT_VERSION)) => {}
            Some(("version", other)) => {
                return Err(format!("it is of version {other}, and forge reads version {FORMAT_VERSION}"));
            }
            Some(("build", entry)) => build = Some(entry.to_owned()),
            _ => return Err(format!("its front matter has `{line}`, and may have only `version:` and `build:`")),
        }
    }
    Ok(build)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lesson_in_the_folder_is_built_in_and_has_hints_in_steps() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/course");
        let course = Course::built_in();
        assert_eq!(folder.read_dir().unwrap().count(), course.lessons.len());
        assert!(course.lessons.iter().all(|lesson| lesson.hints.len() >= 2));
    }

    #[test]
    fn a_lesson_reads_the_same_from_windows_and_shows_no_code_of_its_exercise() {
        let (name, text) = BUILT_IN[0];
        let plain = Lesson::read(name, text).unwrap();
        let foreign = Lesson::read(name, &format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(markdown::rows(&plain.text), markdown::rows(&foreign.text));
        assert!(plain.exercise.start.lines().eq(foreign.exercise.start.lines()));
        assert!(!plain.text.contains(&plain.exercise.start) && !plain.text.contains(&plain.exercise.solution));
    }
}
