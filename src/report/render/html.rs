//! Documentation as one HTML page, which runs no script and loads nothing. All of the user's text stays text.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;

use super::lines;
use crate::diagnostic::terminal_safe;
use crate::report::SIGNATURE;
use crate::report::doc::{Chapter, Entry};
use crate::report::{GoalStatus, Item, Level, Report, Scope, Status};
use crate::syntax::{Word, classed_words};

pub fn page(title: &str, report: &Report, chapters: &[Chapter]) -> String {
    let mut homes = FxHashMap::<&str, Vec<usize>>::default();
    for (home, chapter) in chapters.iter().enumerate() {
        chapter.entries.iter().for_each(|entry| homes.entry(&entry.name).or_default().push(home));
    }
    let (mut contents, mut sections) = (String::new(), String::new());
    for (position, chapter) in chapters.iter().enumerate() {
        let (links, file) = (Links { chapters, homes: &homes, here: position }, escaped(&chapter.file));
        contents += &format!("<h2>{file}</h2>\n<ul>\n");
        sections += &format!("<section>\n<h2>{file}</h2>\n");
        for entry in &chapter.entries {
            let (id, name) = (anchor(chapter, &entry.name), escaped(&entry.name));
            contents += &format!("<li><a href=\"#{id}\">{name}</a>{}</li>\n", badge(entry));
            sections += &article(&links, entry, &id);
        }
        contents += "</ul>\n";
        sections += "</section>\n";
    }
    let (title, style) = (escaped(title), include_str!("page.css"));
    let scope = if report.scope == Scope::EndToEnd { "end to end" } else { "to the boundary" };
    let level = report.level.map(|level| format!(" · {level}, {scope}")).unwrap_or_default();
    format!(
        "<!DOCTYPE html>\n<!-- {SIGNATURE} -->\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n\
         <main>\n<h1>{title}</h1>\n<p>{}{level}</p>\n<p class=\"facts\">{LEVELS}</p>\n{sections}</main>\n\
         <nav>\n{contents}</nav>\n</html>\n",
        report.summary()
    )
}

const LEVELS: &str =
    "L3 is proved for all inputs, L2 up to a bound; L1 is checked when it runs, and L0 is taken on trust.";

fn escaped(text: &str) -> String {
    let mut html = String::new();
    pulldown_cmark_escape::escape_html(&mut html, &terminal_safe(text)).expect("a string takes any text");
    html
}

fn anchor(chapter: &Chapter, name: &str) -> String {
    escaped(&format!("{}:{name}", chapter.file).replace(|c: char| c.is_whitespace() || c == '%', "_"))
}

/// Finds the entry that a name means in one chapter.
struct Links<'a> {
    chapters: &'a [Chapter],
    homes: &'a FxHashMap<&'a str, Vec<usize>>,
    here: usize,
}

impl Links<'_> {
    fn linked(&self, name: &str) -> String {
        let homes = self.homes.get(name).map_or(&[][..], Vec::as_slice);
        match homes.iter().find(|home| **home == self.here || homes.len() == 1) {
            Some(&home) => format!("<a href=\"#{}\">{}</a>", anchor(&self.chapters[home], name), escaped(name)),
            None => escaped(name),
        }
    }

    fn code(&self, entry: &Entry) -> String {
        let (text, mut html, mut read) = (&entry.declaration, String::new(), 0);
        let all = classed_words(text);
        // A name that stands before a colon is a parameter's or a field's, and hides the item of that name.
        let declares = |end: usize| text[end..].starts_with(':') && !text[end..].starts_with("::");
        let own: Vec<&str> = all.iter().filter(|(at, _)| declares(at.end)).map(|(at, _)| &text[at.clone()]).collect();
        for (range, word) in &all {
            let written = &text[range.clone()];
            html += &escaped(&text[read..range.start]);
            html += &match word {
                Word::Name if written == entry.name || own.contains(&written) => escaped(written),
                Word::Name => self.linked(written),
                class => format!("<span class=\"{}\">{}</span>", format!("{class:?}").to_lowercase(), escaped(written)),
            };
            read = range.end;
        }
        html + &escaped(&text[read..])
    }
}

fn badge(entry: &Entry) -> String {
    let Some(item) = &entry.verdict else { return String::new() };
    let class = match item.status {
        _ if item.fails => "bad",
        Status::Proved if item.level == Some(Level::L3) && item.warning.is_none() => "good",
        _ => "doubtful",
    };
    let unproved = if item.status == Status::Proved { "rests on unproved" } else { item.status.as_str() };
    format!(" <span class=\"badge {class}\">{}</span>", item.level.map_or(unproved, Level::as_str))
}

fn article(links: &Links, entry: &Entry, id: &str) -> String {
    let facts = entry.verdict.as_deref().map(facts).unwrap_or_default();
    format!(
        "<article id=\"{id}\">\n<h3><a href=\"#{id}\">{}</a>{}<small>line {}</small></h3>\n{}<pre><code>{}</code></pre>\n{facts}</article>\n",
        escaped(&entry.name),
        badge(entry),
        entry.line,
        markdown(&entry.about),
        links.code(entry),
    )
}

fn facts(item: &Item) -> String {
    let proved = item.goals.iter().filter(|goal| goal.status == GoalStatus::Proved).count();
    let goals = (!item.goals.is_empty()).then(|| format!("{proved}/{} goals", item.goals.len()));
    let all: Vec<String> = lines::verdict(item).into_iter().chain(goals).chain(item.assumes.clone()).collect();
    format!("<p class=\"facts\">{}</p>\n", escaped(&all.join(" · ")))
}

fn markdown(text: &str) -> String {
    let is_safe =
        |url: &str| !url.contains(':') || ["#", "https://", "http://", "mailto:"].iter().any(|it| url.starts_with(it));
    let text = terminal_safe(text);
    let events = Parser::new_ext(&text, Options::ENABLE_TABLES).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
            Event::Start(Tag::Heading { level: HeadingLevel::H4, id, classes, attrs })
        }
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H4)),
        // An image is a link to it, so that reading the page fetches nothing.
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link {
                link_type,
                dest_url: if is_safe(&dest_url) { dest_url } else { "#".into() },
                title,
                id,
            })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
