//! Draws a diagnostic for a terminal, with the lines of source that it points at.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::terminal::visible;
use super::{Diagnostic, Label, Severity, Sources, Span, terminal_safe};

/// A longer line is shown only around what is marked.
const WIDTH: usize = 120;

/// The diagnostic as lines of text, without a final newline. Its only control codes are forge's own colours.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, color: bool) -> String {
    let Diagnostic { severity, code, message, span, labels, help, .. } = diagnostic;
    let (word, code, help) = (severity.as_str(), code.as_str(), help.as_deref());
    Drawing { severity: *severity, word, code, message, span: Some(*span), labels, notes: &[], help }
        .draw(sources, color)
}

/// Anything that is drawn as a diagnostic is: `word[code]: message`, the marked source, the notes and the help.
pub struct Drawing<'a> {
    /// Gives `word` its colour.
    pub severity: Severity,
    pub word: &'a str,
    pub code: &'a str,
    pub message: &'a str,
    pub span: Option<Span>,
    pub labels: &'a [Label],
    /// Each with the word that introduces it.
    pub notes: &'a [(&'a str, String)],
    pub help: Option<&'a str>,
}

impl Drawing<'_> {
    pub fn draw(&self, sources: &Sources, color: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let caption = self.labels.iter().find(|label| Some(label.span) == self.span);
        let primary = self.span.map(|span| Mark { span, text: caption.map(|label| &*label.text), primary: true });
        let others = self.labels.iter().filter(|&label| Some(label) != caption);
        let others = others.map(|label| Mark { span: label.span, text: Some(&label.text), primary: false });
        let mut marks: Vec<Mark> = primary.into_iter().chain(others).collect();
        marks.sort_by_key(|mark| (self.span.is_some_and(|span| span.file != mark.span.file), mark.span.file));

        let snippets = marks.chunk_by(|a, b| a.span.file == b.span.file).map(|marks| snippet(marks, sources));
        let notes = self.notes.iter().map(|(word, text)| Level::NOTE.with_name(*word).message(terminal_safe(text)));
        let help = self.help.map(|help| Level::HELP.message(terminal_safe(help)));
        let title = level.with_name(self.word).primary_title(terminal_safe(self.message));
        let title = if self.code.is_empty() { title } else { title.id(terminal_safe(self.code)) };
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(WIDTH).render(&[title.elements(snippets).elements(notes).elements(help)])
    }
}

struct Mark<'a> {
    span: Span,
    text: Option<&'a str>,
    primary: bool,
}

/// The lines that hold `marks`, which lie in one file.
fn snippet<'a>(marks: &[Mark<'a>], sources: &'a Sources) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let whole = marks.iter().fold(marks[0].span, |whole, mark| whole.to(mark.span));
    let text = sources.text(whole.file);
    let lines = [whole.start, whole.end].map(|start| sources.line(Span { start, ..whole }));
    let [first, last] = lines.map(|line| sources.line_span(whole.file, line).unwrap_or_default());
    let excerpt = &text[first.to(last).range()];
    let shown_offset = |offset: u32| {
        let before = excerpt.floor_char_boundary(offset.saturating_sub(first.start) as usize);
        shown(excerpt, 0..before).map(char::len_utf8).sum::<usize>()
    };
    let annotations = marks.iter().map(|mark| {
        let kind = if mark.primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        kind.span(shown_offset(mark.span.start)..shown_offset(mark.span.end)).label(mark.text.map(terminal_safe))
    });
    Snippet::source(shown(excerpt, 0..excerpt.len()).collect::<String>())
        .path(terminal_safe(sources.path(whole.file)))
        .line_start(lines[0] as usize)
        .annotations(annotations)
}

/// Part of `excerpt` as it is drawn. Tabs stay, since the renderer widens them.
fn shown(excerpt: &str, part: Range<usize>) -> impl Iterator<Item = char> {
    excerpt[part].char_indices().filter_map(move |(at, character)| match character {
        '\r' if excerpt[at..].starts_with("\r\n") => None,
        '\t' => Some('\t'),
        _ => Some(visible(character)),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::diagnostic::Code;

    fn drawn(text: &str, marked: &str, color: bool) -> String {
        let mut sources = Sources::new();
        let file = sources.add("a.th", text);
        let start = text.find(marked).unwrap() as u32;
        let span = Span { file, start, end: start + marked.len() as u32 };
        let error = Diagnostic::error(Code::Name, span, "unknown name").with_label(span, "here").with_help("define it");
        render(&error, &sources, color)
    }

    #[test]
    fn marks_the_place_whatever_the_line_endings() {
        let expected =
            "error[name]: unknown name\n --> a.th:2:5\n  |\n2 | é + gone\n  |     ^^^^ here\n  |\n  = help: define it";
        assert_eq!(drawn("x\né + gone\n", "gone", false), expected);
        assert_eq!(drawn("\u{feff}x\r\né + gone\r\n", "gone", false), expected);
        assert!(drawn("gone", "gone", true).contains('\x1b'));
    }

    #[test]
    fn a_long_line_is_cut_around_the_mark() {
        let filler = "é + ".repeat(20_000);
        let drawing = drawn(&format!("{filler}gone{filler}"), "gone", false);
        assert!(drawing.contains("a.th:1:80001") && drawing.contains("gone"), "{drawing}");
        assert!(drawing.lines().all(|line| line.chars().count() < 2 * WIDTH), "{drawing}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_marks_in_any_text_draw_without_control_codes(
            text in "(\u{feff}|\r\n|[a 漢é\t\n\r\x1b\u{9b}\u{301}]|[a漢 \t]{150}){0,12}",
            places in prop::collection::vec((0..600u32, 0..600u32), 1..4),
        ) {
            let mut sources = Sources::new();
            let file = sources.add(text.as_str(), text.as_str());
            let fit = |offset: u32| offset % (text.len() as u32 + 2);
            let span = |(a, b): (u32, u32)| Span { file, start: fit(a).min(fit(b)), end: fit(a).max(fit(b)) };
            let error = Diagnostic::error(Code::Type, span(places[0]), &text).with_help(&text);
            let error = places.iter().fold(error, |error, &place| error.with_label(span(place), &text));
            prop_assert!(render(&error, &sources, false).chars().all(|c| c == '\n' || !c.is_control()));
        }
    }
}
