//! The `?` overlay: every key, and what the marks mean.

use ratatui::layout::{Constraint, Margin, Rect};

use crate::repl::look::{Role, Row};
use crate::tui::canvas::Canvas;
use crate::tui::keys::{BINDINGS, Scope};
use crate::tui::wording::Mark;

const COLUMN_WIDTH: u16 = 48;

/// Gives back `top`, kept within the text.
pub fn draw(canvas: &mut Canvas, screen: Rect, top: usize, has_prompt: bool, scope: Scope) -> usize {
    let left = [keys("In a pane", Scope::Panes), keys("Anywhere", Scope::Anywhere), marks()].join(&Row::default());
    let mut right = [keys("At the prompt", Scope::Prompt), keys("In the editor", Scope::Editor)];
    right.rotate_left(usize::from(scope == Scope::Editor));
    let mut columns = vec![left];
    columns.extend(has_prompt.then(|| right.join(&Row::default())));
    if screen.width < 2 * COLUMN_WIDTH + 4 {
        columns.rotate_left(usize::from(scope != Scope::Panes));
        columns = vec![columns.join(&Row::default())];
    }
    let total = columns.iter().map(Vec::len).max().unwrap_or(0);
    let width = COLUMN_WIDTH * columns.len() as u16 + 4;
    let pane = screen.centered(Constraint::Length(width), Constraint::Length(total as u16 + 2));
    let area = pane.inner(Margin::new(2, 1));
    let top = top.min(total.saturating_sub(area.height.into()));
    canvas.clear(pane);
    canvas.border(pane, Role::Focus);
    let title =
        if total > area.height.into() { " Keys · ↑ ↓ scroll · esc closes " } else { " Keys · esc closes " };
    canvas.row(pane.inner(Margin::new(1, 0)), &Row::new(Role::Focus, title));
    for (column, rows) in (0..).zip(&columns) {
        let area = Rect { x: area.x + column * COLUMN_WIDTH, width: COLUMN_WIDTH.min(area.width), ..area };
        canvas.rows(area, rows.iter().skip(top));
    }
    canvas.scroll_mark(pane, top, area.height.into(), total);
    top
}

fn keys(heading: &str, scope: Scope) -> Vec<Row> {
    let bindings = BINDINGS.iter().filter(|binding| binding.scope == scope);
    let rows = bindings.map(|key| Row::new(Role::Contract, format!("{:<15}", key.label)).and(Role::Text, key.meaning));
    [Row::new(Role::Function, heading)].into_iter().chain(rows).collect()
}

fn marks() -> Vec<Row> {
    let pair = |left: Mark, first: &str, right: Mark, second: &str| {
        left.row().and(Role::Text, format!("{first:<21}")).then(right.row()).and(Role::Text, second)
    };
    vec![
        pair(Mark::Proved, "proved", Mark::Partial, "below L3, or trusted"),
        pair(Mark::Failed, "refuted, or an error", Mark::Open, "open"),
        pair(Mark::Warning, "weak, or a warning", Mark::Waiting, "waits for a name"),
        pair(Mark::Weakened, "weaker than at HEAD", Mark::Pending, "being verified"),
        Row::new(Role::Value, "┃ ")
            .and(Role::Text, format!("{:<21}", "the run took it"))
            .and(Role::Failed, "▸ ")
            .and(Role::Text, "its likeliest culprit"),
    ]
}
