//! A transcript's text: entries and changes to files, each with its answer, and notes between them.
//! In a Markdown file, the `transcript` blocks are one transcript and the prose is its notes.

use std::ops::Range;
use std::path::Path;

use crate::repl::look::{Role, Row};
use crate::repl::{CONTINUATION, PROMPT, markdown};

const VERSION: &str = "1";
const HEADER: &str = "# forge transcript ";
const LANGUAGE: &str = "transcript";
const WRITE: &str = "write> ";
const ERASE: &str = "erase> ";
const NOTE: &str = "# ";

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Entry(String),
    /// From here on the file has this text, or does not exist.
    File {
        path: String,
        text: Option<String>,
    },
}

impl Act {
    /// Each line's prompt and text.
    fn lines(&self) -> Vec<(&'static str, &str)> {
        let (first, rest) = match self {
            Act::Entry(entry) => entry.split_once('\n').map_or(((PROMPT, &**entry), ""), |(a, b)| ((PROMPT, a), b)),
            Act::File { path, text: Some(text) } => ((WRITE, &**path), text.trim_start_matches('\u{feff}')),
            Act::File { path, text: None } => ((ERASE, &**path), ""),
        };
        [first].into_iter().chain(rest.lines().map(|line| (CONTINUATION, line))).collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.lines().into_iter().map(|(prompt, text)| Row::new(Role::Faint, prompt).and(Role::Code, text)).collect()
    }
}

pub struct Step {
    /// Markdown, for whoever presents it.
    pub notes: String,
    pub act: Act,
    /// The lines that hold its answer, counted from 0.
    answer: Range<usize>,
}

pub struct Script {
    text: String,
    pub steps: Vec<Step>,
    /// The notes after the last step.
    pub closing: String,
}

impl Script {
    /// The error has a line's number, if it is about one.
    pub fn read(path: &Path, text: &str) -> Result<Script, String> {
        let mut script = Script { text: text.into(), steps: Vec::new(), closing: String::new() };
        let text = text.trim_start_matches('\u{feff}');
        let lines: Vec<&str> = text.lines().collect();
        let mut read = 0;
        for block in if is_markdown(path) { blocks(text) } else { std::iter::once(0..lines.len()).collect() } {
            script.closing += &(lines[read..block.start.saturating_sub(1).max(read)].join("\n") + "\n\n");
            read = (block.end + 1).min(lines.len());
            let mut is_open = false;
            for number in block {
                let taken = script.take(number, lines[number], &mut is_open);
                taken.map_err(|why| format!("line {}: {why}", number + 1))?;
            }
        }
        script.closing += &lines[read..].join("\n");
        match script.steps.is_empty() {
            true if lines.len() == 1 && lines[0].contains('\r') => {
                Err("its lines end in a carriage return alone; save it with LF or CRLF line ends".into())
            }
            true if is_markdown(path) => Err(format!("it has no `{LANGUAGE}` code block with an entry in it")),
            true => Err(format!("no line in it starts with `{}`", PROMPT.trim_end())),
            false => Ok(script),
        }
    }

    /// `is_open` says that the last step can take more lines.
    fn take(&mut self, number: usize, line: &str, is_open: &mut bool) -> Result<(), String> {
        if let Some(version) = line.strip_prefix(HEADER).map(str::trim).filter(|word| word.parse::<u32>().is_ok()) {
            let refusal = format!("it is a version {version} transcript, and forge reads version {VERSION}");
            return if version == VERSION { Ok(()) } else { Err(refusal) };
        }
        if let Some(act) = opening(line) {
            self.steps.push(Step { notes: std::mem::take(&mut self.closing), act, answer: number + 1..number + 1 });
            *is_open = true;
        } else if let Some(note) = after(NOTE, line) {
            self.closing += &format!("{note}\n");
            *is_open = false;
        } else if !line.trim().is_empty() {
            let orphan = || format!("this is no entry, and no answer to one; a note starts with `{NOTE}`");
            let Step { act, answer, .. } = self.steps.last_mut().filter(|_| *is_open).ok_or_else(orphan)?;
            match (after(CONTINUATION, line).filter(|_| answer.start == number), act) {
                (Some(more), Act::Entry(entry)) => *entry += &format!("\n{more}"),
                (Some(more), Act::File { text: Some(text), .. }) => *text += &format!("{more}\n"),
                _ => {
                    answer.end = number + 1;
                    return Ok(());
                }
            }
            *answer = number + 1..number + 1;
        }
        Ok(())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text with these answers, one to a step. An answer that differs only in trailing spaces stays as it is.
    pub fn with_answers(&self, answers: &[Vec<Row>]) -> String {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let (mut text, mut copied) = (String::new(), 0);
        for (step, answer) in self.steps.iter().zip(answers) {
            let answer = answer_lines(answer);
            if !lines[step.answer.clone()].iter().map(|line| line.trim_end()).eq(&answer) {
                text.extend(lines[copied..step.answer.start].iter().copied());
                text += if text.ends_with('\n') { "" } else { newline };
                text.extend(answer.into_iter().map(|line| line + newline));
                copied = step.answer.end;
            }
        }
        text + &lines[copied..].concat()
    }
}

/// A new transcript's text.
pub fn write<'a>(path: &Path, steps: impl Iterator<Item = &'a (Act, Vec<Row>)>) -> String {
    let mut text = format!("{HEADER}{VERSION}\n");
    for (act, answer) in steps {
        let said = act.lines().into_iter().map(|(prompt, line)| format!("{prompt}{line}").trim_end().to_owned());
        text.extend(said.chain(answer_lines(answer)).map(|line| line + "\n"));
    }
    if is_markdown(path) { format!("```{LANGUAGE}\n{text}```\n") } else { text }
}

/// Only such a file may be recorded over: one to which nobody has added a note or any prose.
pub fn was_recorded(path: &Path, text: &str) -> bool {
    let has_notes = |script: Script| {
        script.steps.iter().map(|step| &step.notes).chain([&script.closing]).any(|notes| !notes.trim().is_empty())
    };
    let has_header = text.lines().take(2).any(|line| line.starts_with(HEADER));
    let is_bare =
        text == write(path, [].iter()) || has_header && Script::read(path, text).is_ok_and(|it| !has_notes(it));
    text.trim().is_empty() || is_bare
}

/// A line that would be read as something else starts with a backslash.
fn answer_lines(answer: &[Row]) -> Vec<String> {
    let line = |row: &Row| {
        let line = row.text().trim_end().to_owned();
        let is_special = [PROMPT, WRITE, ERASE, CONTINUATION, NOTE].iter().any(|mark| after(mark, &line).is_some());
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        if is_special || is_fence || line.starts_with('\\') { format!("\\{line}") } else { line }
    };
    let mut lines: Vec<String> = answer.iter().map(line).collect();
    while lines.pop_if(|last| last.is_empty()).is_some() {}
    lines
}

fn opening(line: &str) -> Option<Act> {
    let file = |mark, text| after(mark, line).map(|path| Act::File { path: path.trim().into(), text });
    (after(PROMPT, line).map(|entry| Act::Entry(entry.into())))
        .or_else(|| file(WRITE, Some(String::new())))
        .or_else(|| file(ERASE, None))
}

/// Editors take the space off a mark that ends its line.
fn after<'a>(mark: &str, line: &'a str) -> Option<&'a str> {
    line.strip_prefix(mark).or((line == mark.trim_end()).then_some(""))
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

/// The lines inside each transcript block.
fn blocks(text: &str) -> Vec<Range<usize>> {
    let fences = markdown::fences(text).into_iter().filter(|fence| fence.language == LANGUAGE);
    let lines = |fence: markdown::Fence| {
        let first = text[..fence.whole.start].matches('\n').count() + 1;
        first..first + fence.code.lines().count()
    };
    fences.map(lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read_back_even_if_an_answer_looks_like_an_entry() {
        let steps = [
            (Act::File { path: "a b.th".into(), text: Some("// é\n\nfn".into()) }, vec![]),
            (Act::Entry("f(\n\n\t1)".into()), Row::each(Role::Text, "  ...> a\nforge> 1\n\n# b\n```\n\\c")),
            (Act::File { path: "a b.th".into(), text: None }, vec![]),
        ];
        for path in ["t.txt", "t.md"].map(Path::new) {
            let text = write(path, steps.iter());
            let script = Script::read(path, &text).unwrap();
            let again: Vec<_> = script.steps.iter().zip(&steps).map(|(a, b)| (a.act.clone(), b.1.clone())).collect();
            assert_eq!((script.steps.len(), write(path, again.iter())), (3, text.clone()));
            assert_eq!(script.with_answers(&steps.clone().map(|(_, answer)| answer)), text);
        }
    }

    #[test]
    fn new_answers_keep_the_prose_the_notes_and_the_line_endings() {
        let text = "\u{feff}Intro\r\n```transcript\r\nforge> 1\r\n7\r\n\r\n# Next\r\nforge> 2\r\n```\r\nEnd";
        let script = Script::read(Path::new("a.md"), text).unwrap();
        let updated = script.with_answers(&["1", "2"].map(|answer| Row::each(Role::Text, answer)));
        assert_eq!(updated, text.replace('7', "1").replace("2\r\n", "2\r\n2\r\n"));
        let notes: Vec<&str> = script.steps.iter().map(|step| step.notes.trim()).collect();
        assert_eq!((notes, script.closing.as_str()), (vec!["Intro", "Next"], "End"));
    }
}
