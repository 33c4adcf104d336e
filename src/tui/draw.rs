//! Draws one frame: the panes with their titles, the status and key line, and the overlay.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};

use super::Mode;
use super::app::App;
use super::canvas::Canvas;
use super::keys::hints;
use super::layout::{Needs, SMALLEST, arrange};
use super::panes::{Pane, help};
use super::wording::Mark;
use crate::repl::learn::Tutor;
use crate::repl::look::{Role, Row};
use crate::session::Phase;
use crate::session::report::BatteryState;

/// Quicker work is not announced, so that the status line does not flicker.
const QUICK: Duration = Duration::from_millis(150);
/// From this height on, a few rows of output stay in view.
const TALL: u16 = 34;
/// Below this width, the status is cut short to leave room for the keys.
const WORDY: u16 = 76;
const OUTPUT_ROWS: usize = 3;

const WELCOME: &str = "Type a function below to see it proved, or broken by a real input:

  atom half(x: i64) requires: x >= 0; ensures: result * 2 <= x; body: x / 2;

An expression is evaluated. :load PATH opens a file; :help lists the commands.
New to proofs? Leave with ctrl-d, and run `forge learn`.";

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let screen = frame.area();
        // The canvas borrows these while the panes change.
        let (look, highlighter) = (self.desk.look.clone(), std::mem::take(&mut self.highlighter));
        let mut canvas = Canvas { buffer: frame.buffer_mut(), look: &look, highlighter: &highlighter };
        canvas.clear(screen);
        let mut cursor = None;
        if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
            canvas.placeholder(screen, &format!("forge needs {}x{} cells", SMALLEST.0, SMALLEST.1));
        } else {
            cursor = self.draw_panes(&mut canvas, screen);
            cursor = self.draw_status(&mut canvas, screen).or(cursor);
            self.help = self.help.map(|top| help::draw(&mut canvas, screen, top, self.mode == Mode::Repl));
        }
        if look.ascii {
            canvas.keep_to_ascii();
        }
        if let Some(cursor) = cursor.filter(|_| self.help.is_none()) {
            frame.set_cursor_position(cursor);
        }
        self.highlighter = highlighter;
    }

    fn needs(&mut self, screen: Rect) -> Needs {
        let has_room = screen.height >= TALL && self.mode == Mode::Repl && self.desk.extras.tutor.is_none();
        let standing = if has_room && !self.output.is_empty() { OUTPUT_ROWS } else { 0 };
        let output = match self.output.rows_needed(screen.width) {
            latest if self.focus == Pane::Output => latest.max(2 * OUTPUT_ROWS),
            latest if self.output.open => latest.max(standing),
            _ => standing,
        };
        let prompt = if self.mode == Mode::Repl { self.prompt.rows_needed(screen.width) } else { 0 };
        let rows = |count: usize| count.min(screen.height.into()) as u16;
        Needs {
            prompt: rows(prompt),
            output: rows(output),
            source: rows(self.board.source.document().map_or(0, |shown| shown.text.lines().take(200).count() + 1)),
            filled: Pane::LISTS.map(|pane| !self.board.list(pane).entries.is_empty()),
            tab: self.board.leader(),
            zoomed: self.zoomed.then_some(self.focus),
            lesson: self.desk.extras.tutor.as_ref().map(|_| self.lesson.in_front),
        }
    }

    /// Gives the cursor's place, if the prompt has the focus.
    fn draw_panes(&mut self, canvas: &mut Canvas, screen: Rect) -> Option<Position> {
        let arrangement = arrange(screen, &self.needs(screen));
        if arrangement.area_of(Pane::Source) != self.arrangement.area_of(Pane::Source) {
            self.board.source.seek();
        }
        self.arrangement = arrangement;
        let panes = self.arrangement.panes.clone();
        panes.iter().for_each(|&(_, area)| canvas.border(area, Role::Border));
        let mut cursor = None;
        for (pane, area) in panes {
            match pane {
                Pane::Prompt => cursor = Some(self.prompt.draw(canvas, area, self.focus == pane)),
                Pane::Output => self.output.draw(canvas, area),
                Pane::Lesson => self.lesson.draw(canvas, area, self.desk.extras.tutor.as_ref().and_then(Tutor::remark)),
                Pane::Source if self.board.source.document().is_none() => {
                    let usual = if self.mode == Mode::Repl { WELCOME } else { "No .th or .mm file is here yet." };
                    let text = self.board.update.report.diagnostics.first().map_or(usual, |cause| &cause.message);
                    canvas.placeholder(area.inner(Margin::new(2, 1)), if self.work.is_some() { "" } else { text });
                }
                Pane::Source => self.board.source.draw(canvas, area, &self.board.update, self.stale),
                list => self.draw_list(canvas, list, area),
            }
            self.draw_title(canvas, pane, Rect { height: 1, ..area.inner(Margin::new(1, 0)) });
        }
        cursor.filter(|_| self.focus == Pane::Prompt)
    }

    fn draw_list(&mut self, canvas: &mut Canvas, pane: Pane, area: Rect) {
        let leading = self.board.leader() == pane;
        if pane == Pane::Goals {
            self.board.fit_goals(area.width.into());
        }
        self.board.list_mut(pane).draw(canvas, area, leading, self.focus == pane);
        if self.board.list(pane).entries.is_empty() {
            canvas.placeholder(area.inner(Margin::new(2, 1)), self.why_empty(pane));
        }
        if self.stale || pane == Pane::Survivors && self.board.battery_is_pending() {
            canvas.dim(area.inner(Margin::new(1, 1)));
        }
    }

    fn why_empty(&self, pane: Pane) -> &'static str {
        let items = &self.board.update.report.items;
        match pane {
            _ if !self.board.filter.is_empty() => "no match",
            _ if items.is_empty() => "",
            Pane::Survivors if self.board.battery_is_pending() => "…",
            Pane::Survivors if items.iter().all(|item| item.battery.state == BatteryState::Skipped) => {
                "no mutants were run"
            }
            Pane::Survivors if items.iter().any(|item| item.battery.undecided > 0) => {
                "none; some mutants are undecided"
            }
            _ => "none",
        }
    }

    fn draw_title(&mut self, canvas: &mut Canvas, pane: Pane, line: Rect) {
        if !(self.arrangement.tabbed && pane.is_list()) {
            return canvas.row(line, &self.title(pane, line.width.into(), false));
        }
        let titles = |short| Pane::LISTS.map(|tab| self.title(tab, line.width.into(), short && tab != pane));
        let fits = titles(false).iter().map(Row::width).sum::<usize>() <= line.width.into();
        let mut rest = line;
        for (tab, title) in Pane::LISTS.into_iter().zip(titles(!fits)) {
            let area = Rect { width: rest.width.min(title.width() as u16), ..rest };
            canvas.row(area, &title);
            self.arrangement.tabs.push((tab, area));
            rest = Rect { x: area.right(), width: rest.width - area.width, ..rest };
        }
    }

    /// The focused pane's title is in brackets, and that of the tab in front follows a pointer.
    fn title(&self, pane: Pane, width: usize, short: bool) -> Row {
        let text = match pane {
            Pane::Prompt => return self.prompt.title(width).unwrap_or_default(),
            Pane::Source => self.board.source.title(width.saturating_sub(4)),
            Pane::Output if self.output.rows_below() > 0 => {
                format!("Output · {} more below, pgdn", self.output.rows_below())
            }
            Pane::Output => "Output".into(),
            Pane::Lesson => {
                let more = if self.lesson.text.rows_below() > 0 { " · pgdn for more" } else { "" };
                self.desk.extras.tutor.as_ref().map(Tutor::title).unwrap_or_default() + more
            }
            list => format!("{}{}", if short { &list.title()[..1] } else { list.title() }, self.count(list)),
        };
        let tabbed = self.arrangement.tabbed && pane.is_list();
        match pane {
            _ if pane == self.focus => Row::new(Role::Focus, format!("[{text}]")),
            _ if tabbed && pane == self.board.leader() => Row::new(Role::Function, format!("▸{text} ")),
            _ => Row::new(if tabbed { Role::Faint } else { Role::Function }, format!(" {text} ")),
        }
    }

    fn count(&self, pane: Pane) -> String {
        let (items, entries) = (&self.board.update.report.items, self.board.list(pane).entries.len());
        match pane {
            Pane::Goals => {
                let all: usize = items.iter().map(|item| item.goals.len()).sum();
                let unproved: usize = items.iter().map(|item| item.failures().len()).sum();
                if all == 0 { String::new() } else { format!(" {}/{all}", all - unproved) }
            }
            Pane::Counterexamples | Pane::Survivors if entries > 0 => format!(" {entries}"),
            _ => String::new(),
        }
    }

    /// Draws on the bottom border. Gives the cursor's place, if the filter is being typed.
    fn draw_status(&self, canvas: &mut Canvas, screen: Rect) -> Option<Position> {
        let line = Rect { y: screen.bottom() - 1, height: 1, ..screen.inner(Margin::new(1, 0)) };
        let is_narrow = screen.width < WORDY;
        let status = self.status(is_narrow).indented(1).and(Role::Text, " ");
        let room = usize::from(line.width).saturating_sub(status.width() + 1);
        let offer = if self.focus == Pane::Prompt { "alt-a apply" } else { "a apply" };
        let pane_keys = match (self.filtering, self.has_offers) {
            (true, _) => vec!["enter keep", "esc clear"],
            (false, true) => {
                [offer].iter().chain(hints(self.focus).iter().filter(|key| **key != offer)).copied().collect()
            }
            (false, false) => hints(self.focus).to_vec(),
        };
        let keys = |count: usize| format!(" {} ", [&pane_keys[..count], &["? keys"]].concat().join(" · "));
        let fitting = (0..=pane_keys.len())
            .rev()
            .map(|count| Row::new(Role::Faint, keys(count)))
            .find(|keys| keys.width() <= room);
        canvas.row(line, &status);
        if let Some(keys) = fitting {
            canvas.row(Rect { x: line.right() - keys.width() as u16, width: keys.width() as u16, ..line }, &keys);
        }
        self.filtering.then(|| Position::new(line.x + status.width().min(line.width.into()) as u16 - 1, line.y))
    }

    fn status(&self, is_narrow: bool) -> Row {
        let filter = Row::new(Role::Focus, format!("/{}", self.board.filter));
        match (&self.notice, &self.work) {
            _ if self.filtering => filter,
            (Some(notice), _) => Row::new(Role::Warning, notice),
            (_, Some(work)) if work.since.elapsed() > QUICK => {
                let what = match &work.progress {
                    Some(at) if at.phase == Phase::Battery => format!("mutating {} {}/{}", at.item, at.done, at.total),
                    Some(at) if at.phase == Phase::Repair => format!("repairing {} {}/{}", at.item, at.done, at.total),
                    Some(at) => format!("verifying {} {}/{}", at.item, at.done, at.total),
                    None => (if self.stale { "verifying" } else { "working" }).into(),
                };
                Row::new(Role::Warning, format!("{what} · {} s", work.since.elapsed().as_secs()))
                    .and(Role::Faint, " · ctrl-c cancels")
            }
            (_, None) if self.stale => {
                Row::new(Role::Warning, "out of date").and(Role::Faint, " · :verify, or v in a pane")
            }
            _ if self.board.filter.is_empty() => self.summary(is_narrow),
            _ => filter.and(Role::Faint, " · ").then(self.summary(is_narrow)),
        }
    }

    fn summary(&self, is_narrow: bool) -> Row {
        let update = &self.board.update;
        if update.report.items.is_empty() && update.report.ok {
            return Row::new(Role::Faint, update.report.summary());
        }
        let worst = update.report.items.iter().map(|item| Mark::of_item(item)).min().unwrap_or(Mark::Proved);
        let mark = if update.report.ok || matches!(worst, Mark::Open | Mark::Waiting) { worst } else { Mark::Failed };
        if is_narrow {
            let failing = update.report.items.iter().filter(|item| item.fails).count();
            let short = if failing == 0 { update.report.summary() } else { format!("{failing} failing") };
            return mark.row().and(Role::Text, short);
        }
        let elapsed = match update.elapsed.as_millis() {
            milliseconds @ ..1000 => format!(" · {milliseconds} ms"),
            _ => format!(" · {:.1} s", update.elapsed.as_secs_f64()),
        };
        mark.row().and(Role::Text, update.report.summary()).and(Role::Faint, elapsed)
    }
}
