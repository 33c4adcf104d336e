//! Turns entries and the session's events into the rows of a transcript. They hold no timings, so
//! the same input gives the same transcript.

use anstream::adapter::WinconBytes;
use anstyle::{AnsiColor, Color, Effects, Style};

use super::look::{Role, Row};
use super::{CONTINUATION, PROMPT};
use crate::session::{Event, Reply, render};

pub fn echo(entry: &str) -> Vec<Row> {
    let row =
        |(number, line)| Row::new(Role::Faint, if number == 0 { PROMPT } else { CONTINUATION }).and(Role::Code, line);
    entry.lines().enumerate().map(row).collect()
}

pub fn event(event: &Event) -> Vec<Row> {
    match event {
        Event::Verdict(update) => themed(&render::update(update)),
        Event::Settled(update) => themed(&render::battery(update)),
        Event::Reply(Reply::Source(excerpts)) if !excerpts.is_empty() => {
            let code = |text: &str| Row::each(Role::Code, text.trim_start_matches('\u{feff}').trim_end());
            let heading = |file: &str| (excerpts.len() > 1).then(|| Row::new(Role::Faint, format!("// {file}")));
            excerpts.iter().flat_map(|excerpt| heading(&excerpt.file).into_iter().chain(code(&excerpt.text))).collect()
        }
        Event::Reply(reply) => themed(&render::reply(reply)),
        Event::Output(text) => Row::each(Role::Text, text),
        Event::Cancelled => Row::each(Role::Warning, "cancelled"),
        Event::Changed
        | Event::Started(_)
        | Event::Progress(_)
        | Event::Interim(_)
        | Event::Saved(_)
        | Event::Quit
        | Event::Idle(_) => Vec::new(),
    }
}

/// The session words its reports in the terminal's basic colours; this gives each the theme's role.
pub fn themed(styled: &str) -> Vec<Row> {
    let mut reader = WinconBytes::new();
    let row = |line: &str| {
        reader.extract_next(line.as_bytes()).fold(Row::default(), |row, (style, text)| row.and(role(style), text))
    };
    styled.trim_end().lines().map(row).collect()
}

fn role(style: Style) -> Role {
    match style.get_fg_color() {
        Some(Color::Ansi(colour)) => match colour.bright(false) {
            AnsiColor::Red => Role::Failed,
            AnsiColor::Green => Role::Proved,
            AnsiColor::Yellow => Role::Warning,
            AnsiColor::Cyan => Role::Partial,
            AnsiColor::Magenta => Role::Value,
            AnsiColor::Blue | AnsiColor::Black | AnsiColor::White => Role::Faint,
            _ => Role::Text,
        },
        _ if style.get_effects().contains(Effects::DIMMED) => Role::Faint,
        _ if style.get_effects().contains(Effects::BOLD) => Role::Function,
        _ => Role::Text,
    }
}
