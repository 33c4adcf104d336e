//! Markdown, as lessons and transcripts are written in it: its code blocks and sections, and its prose as rows.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::look::{Role, Row};

/// A fenced code block.
pub struct Fence {
    /// The first word after the opening fence.
    pub language: String,
    /// In bytes, with both fences.
    pub whole: Range<usize>,
    pub code: String,
}

/// A heading of the first or second level.
pub struct Heading {
    pub title: String,
    pub whole: Range<usize>,
}

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
}

/// Each element that `wanted` names, with its place and its plain text.
fn elements<T>(text: &str, wanted: impl Fn(&Tag) -> Option<T>) -> Vec<(T, Range<usize>, String)> {
    let mut found: Vec<(T, Range<usize>, String)> = Vec::new();
    for (event, place) in parser(text).into_offset_iter() {
        match (event, found.last_mut()) {
            (Event::Start(tag), _) => found.extend(wanted(&tag).map(|kind| (kind, place, String::new()))),
            (Event::Text(words) | Event::Code(words), Some((_, whole, inside))) if place.start < whole.end => {
                *inside += &words;
            }
            _ => {}
        }
    }
    found
}

pub fn fences(text: &str) -> Vec<Fence> {
    let language = |tag: &Tag| match tag {
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) => Some(info.split(' ').next().unwrap_or_default().to_owned()),
        _ => None,
    };
    elements(text, language).into_iter().map(|(language, whole, code)| Fence { language, whole, code }).collect()
}

pub fn headings(text: &str) -> Vec<Heading> {
    let is_major = |tag: &Tag| matches!(tag, Tag::Heading { level, .. } if *level <= HeadingLevel::H2).then_some(());
    elements(text, is_major).into_iter().map(|((), whole, title)| Heading { title, whole }).collect()
}

/// What stands between the `---` lines at the top.
pub fn front_matter(text: &str) -> String {
    let blocks = elements(text, |tag| matches!(tag, Tag::MetadataBlock(_)).then_some(()));
    blocks.into_iter().next().map(|((), _, matter)| matter).unwrap_or_default()
}

/// A row for each paragraph, list item and line of code, to be wrapped where it is shown.
pub fn rows(text: &str) -> Vec<Row> {
    let mut page = Page::default();
    parser(text).for_each(|event| page.take(event));
    page.end_row();
    page.rows.pop_if(|last| last.width() == 0);
    page.rows
}

#[derive(Default)]
struct Page {
    rows: Vec<Row>,
    row: Row,
    /// The role of text inside each open element that has one; front matter has none, and is left out.
    roles: Vec<Option<Role>>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.roles.push(Some(Role::Contract)),
            Event::Start(Tag::Strong | Tag::Emphasis) => self.roles.push(Some(Role::Function)),
            Event::Start(Tag::CodeBlock(_)) => {
                self.end_row();
                self.roles.push(Some(Role::Code));
            }
            Event::Start(Tag::MetadataBlock(_)) => self.roles.push(None),
            Event::Start(Tag::List(first)) => {
                self.end_row();
                self.lists.push(first);
            }
            Event::Start(Tag::Item) => {
                let number = self.lists.last_mut().and_then(|next| next.replace(next.as_ref()? + 1));
                let bullet = number.map_or("- ".into(), |number| format!("{number}. "));
                self.row = Row::new(Role::Faint, bullet).indented(2 * self.lists.len() - 2);
            }
            Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::MetadataBlock(_)) => drop(self.roles.pop()),
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => {
                self.roles.pop();
                self.end_block();
            }
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.end_block();
            }
            Event::End(TagEnd::Paragraph) | Event::Rule => self.end_block(),
            Event::End(TagEnd::Item) | Event::HardBreak => self.end_row(),
            Event::Text(text) => match self.roles.last().copied().unwrap_or(Some(Role::Text)) {
                Some(Role::Code) => {
                    self.rows.extend(Row::each(Role::Code, &text).into_iter().map(|row| row.indented(2)))
                }
                Some(role) => self.add(role, &text),
                None => {}
            },
            // Where there is no colour, the quotes still tell code from prose.
            Event::Code(code) => [(Role::Faint, "`"), (Role::Code, &code), (Role::Faint, "`")]
                .into_iter()
                .for_each(|(role, text)| self.add(role, text)),
            Event::InlineHtml(text) => self.add(Role::Text, &text),
            Event::SoftBreak => self.add(Role::Text, " "),
            _ => {}
        }
    }

    fn add(&mut self, role: Role, text: &str) {
        self.row = std::mem::take(&mut self.row).and(role, text);
    }

    fn end_row(&mut self) {
        let row = std::mem::take(&mut self.row);
        self.rows.extend((row.width() > 0).then(|| if self.lists.is_empty() { row.flush() } else { row }));
    }

    fn end_block(&mut self) {
        self.end_row();
        if self.lists.is_empty() && self.rows.last().is_some_and(|last| last.width() > 0) {
            self.rows.push(Row::default());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paragraphs_are_joined_code_keeps_its_lines_and_front_matter_is_left_out() {
        let text = "---\nversion: 1\n---\n# Title\n\nOne *two*\n`x`.\n\n1. a\n2. b\n\n```forge\nfn f()\n  req x\n```\n";
        let shown: Vec<String> = rows(text).iter().map(Row::text).collect();
        assert_eq!(shown, ["Title", "", "One two `x`.", "", "1. a", "2. b", "", "  fn f()", "    req x"]);
        assert_eq!(front_matter(text), "version: 1\n");
        assert_eq!(fences(text)[0].code, "fn f()\n  req x\n");
    }
}
