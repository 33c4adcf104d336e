//! `forge replay --step`: shows each entry under its notes, and runs it when Enter is pressed.

use std::io::{self, IsTerminal, Write};

use super::{Replay, Script};
use crate::repl::look::{Highlighter, Look, Role, Row};
use crate::repl::markdown;

/// Gives the transcript's text with today's answers, as far as it was shown.
pub fn present(mut replay: Replay, script: &Script, coloured: bool) -> io::Result<String> {
    let (look, _) = Look::from_environment(coloured);
    Highlighter::load();
    let (highlighter, mut screen, is_typed) = (Highlighter::default(), io::stdout(), io::stdin().is_terminal());
    let paint = |rows: &[Row]| look.paint_lines(rows, &highlighter);
    let notes = |text: &str| match &markdown::rows(text)[..] {
        [] => String::new(),
        rows => format!("\n{}\n", paint(&crate::repl::as_prose(rows))),
    };
    let advice = format!("{} steps; enter runs each, and ctrl-d stops", script.steps.len());
    write!(screen, "{}", paint(&[Row::new(Role::Faint, advice)]))?;
    let mut answers = Vec::new();
    for step in &script.steps {
        // The terminal's own echo of Enter ends the entry's line.
        write!(screen, "{}{}", notes(&step.notes), paint(&step.act.rows()).trim_end_matches('\n'))?;
        screen.flush()?;
        let has_ended = io::stdin().read_line(&mut String::new())? == 0;
        if has_ended || !is_typed {
            writeln!(screen)?;
        }
        if has_ended && is_typed {
            return Ok(script.with_answers(&answers));
        }
        let answer = replay.answer(&step.act);
        write!(screen, "{}", paint(&answer))?;
        answers.push(answer);
    }
    write!(screen, "{}", notes(&script.closing))?;
    Ok(script.with_answers(&answers))
}
