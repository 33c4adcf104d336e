//! Draws one frame: the panes with their titles, the status and key line, and the overlay.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};

use super::Mode;
use super::app::App;
use super::canvas::Canvas;
use super::keys::{EDITOR_HINTS, LESSON_HINTS, hints};
use super::layout::{Needs, SMALLEST, STATE_BESIDE_WIDTH, arrange};
use super::panes::listing::Manner;
use super::panes::verdicts::{LineMap, Verdicts};
use super::panes::{Pane, help, state};
use super::wording::{self, Mark};
use crate::repl::learn::Tutor;
use crate::repl::look::{Role, Row};
use crate::session::Phase;
use crate::session::report::{BatteryState, Diagnostic, Status};

/// Quicker work is not announced, so that the status line does not flicker.
const QUICK: Duration = Duration::from_millis(150);
/// From this height on, a few rows of output stay in view.
const TALL: u16 = 34;
/// Below this width, the status is cut short to leave room for the keys.
const WORDY: u16 = 76;
/// Below this height, the editor takes the prompt's rows.
const ROOMY: u16 = 30;
/// A narrower list shows only its title.
const LEGIBLE: u16 = 16;
/// A lower list, with its borders, may cut an error's message short.
const ROOM_FOR_A_MESSAGE: u16 = 6;
const OUTPUT_ROWS: usize = 3;

const WELCOME: &str = "Type a function below to see it proved, or broken by a real input:

  atom half(x: i64) requires: x >= 0; ensures: result * 2 <= x; body: x / 2;

Or press alt-e, and write here. An expression is evaluated. :load PATH opens a file; :help lists the commands.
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
            if let Some((menu, cursor)) = self.menu.as_ref().zip(cursor) {
                menu.draw(&mut canvas, screen, cursor);
            }
            cursor = self.draw_status(&mut canvas, screen).or(cursor);
            self.help =
                self.help.map(|top| help::draw(&mut canvas, screen, top, self.mode == Mode::Repl, self.scope()));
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
        let teaches = self.desk.extras.tutor.is_some();
        let has_room = screen.height >= TALL && self.mode == Mode::Repl && !teaches && !self.is_editing;
        let standing = if has_room && !self.output.is_empty() { OUTPUT_ROWS } else { 0 };
        let output = match self.output.rows_needed(screen.width) {
            // Earlier answers are wanted too.
            _ if self.focus == Pane::Output || self.output.open && self.output.is_scrolled() => usize::MAX,
            latest if self.output.open => latest.max(standing),
            _ => standing,
        };
        let has_prompt = self.mode == Mode::Repl && (screen.height >= ROOMY || !self.is_editing);
        let prompt = if has_prompt { self.prompt.rows_needed(screen.width) } else { 0 };
        let lines = self.board.source.buffer().map_or(0, |buffer| buffer.lines().len());
        let rows = |count: usize| count.min(screen.height.into()) as u16;
        Needs {
            prompt: rows(prompt),
            output: rows(output),
            source: rows(if self.is_editing && !teaches { usize::MAX } else { lines + 1 }),
            filled: Pane::LISTS.map(|pane| pane == self.focus || self.board.is_filled(pane)),
            // Where it has a place of its own it stays, so that the source is not folded anew as the cursor moves.
            state: matches!(self.focus, Pane::Source | Pane::State)
                && (screen.width >= STATE_BESIDE_WIDTH && !teaches || self.board.at_cursor().is_some()),
            tab: self.board.leader(),
            focus: self.focus,
            zoomed: self.zoomed.then_some(self.focus),
            lesson: self.desk.extras.tutor.as_ref().map(|_| self.lesson.in_front),
        }
    }

    /// The verdicts are out of date. While the user types, they are shown as such only if new ones are slow to come.
    fn looks_stale(&self) -> bool {
        self.stale && !(self.is_editing && self.work.as_ref().is_some_and(|work| work.since.elapsed() <= QUICK))
    }

    /// Gives the cursor's place, if the prompt or the editor has the focus.
    fn draw_panes(&mut self, canvas: &mut Canvas, screen: Rect) -> Option<Position> {
        let arrangement = arrange(screen, &self.needs(screen));
        if arrangement.area_of(Pane::Source) != self.arrangement.area_of(Pane::Source) {
            self.board.source.keep_cursor_in_view();
        }
        self.arrangement = arrangement;
        let goals = self.arrangement.area_of(Pane::Goals).filter(|area| area.width >= LEGIBLE);
        let shows_goals = goals.or(self.arrangement.area_of(Pane::State)).is_some();
        self.board.fit_goals(goals.map(|area| area.width.into()), shows_goals);
        let panes = self.arrangement.panes.clone();
        panes.iter().for_each(|&(_, area)| canvas.border(area, Role::Border));
        let mut cursor = None;
        for (pane, area) in panes {
            match pane {
                Pane::Prompt => {
                    let place = self.prompt.draw(canvas, area, self.focus == pane);
                    cursor = cursor.or((self.focus == pane).then_some(place));
                }
                Pane::State => self.draw_state(canvas, area, goals),
                Pane::Output => self.output.draw(canvas, area),
                Pane::Lesson => self.lesson.draw(canvas, area, self.desk.extras.tutor.as_ref().and_then(Tutor::remark)),
                Pane::Source if self.board.source.buffer().is_none() => {
                    let usual =
                        if self.mode == Mode::Repl { WELCOME } else { "No .th, .mm or Verus file is here yet." };
                    let text = self.board.update.report.diagnostics.first().map_or(usual, |cause| &cause.message);
                    canvas.placeholder(area.inner(Margin::new(2, 1)), if self.work.is_some() { "" } else { text });
                }
                Pane::Source => cursor = cursor.or(self.draw_source(canvas, area).filter(|_| self.is_editing)),
                list => self.draw_list(canvas, list, area),
            }
            self.draw_title(canvas, pane, Rect { height: 1, ..area.inner(Margin::new(1, 0)) });
        }
        cursor
    }

    fn draw_source(&mut self, canvas: &mut Canvas, area: Rect) -> Option<Position> {
        let has_lists = self.arrangement.panes.iter().any(|(pane, _)| pane.is_list() || *pane == Pane::State);
        let notes_under = !self.is_editing || !has_lists;
        let manner = Manner { is_editing: self.is_editing, notes_under, is_stale: self.looks_stale() };
        let (map, report) = (self.board.line_map(&self.board.update.documents), self.board.update.report.clone());
        let weakened_map = self.board.weakened.0.first().and_then(|_| self.board.line_map(&self.board.weakened.1));
        let (file, selection) = (self.board.source.name()?.to_owned(), self.board.source.place);
        let survivor =
            self.board.selected().filter(|entry| entry.file == file).and_then(|entry| entry.survivor.clone());
        let (buffer, listing) = self.board.source.parts()?;
        let run = self.inquiries.run.as_ref().filter(|run| run.live.file == file).and_then(|run| {
            let item = report.items.iter().find(|item| item.file == file && item.name == run.live.item)?;
            Some((run, LineMap::between(&run.text, buffer.lines()), (item.place.line, item.extent.end_line)))
        });
        let (weakened, is_pinned) = (&self.board.weakened.0, self.inquiries.pinned.is_some());
        listing.draw(canvas, area, buffer, &manner, |window| {
            let numbers: Vec<Option<u32>> = window.clone().map(|index| map.as_ref()?.number(index)).collect();
            let (first, last) = (numbers.iter().flatten().min(), numbers.iter().flatten().max());
            let mut verdicts =
                Verdicts::of(&report, &file, first.zip(last).map_or(0..0, |(a, b)| *a..b + 1), selection);
            if let Some(survivor) = survivor {
                let note = Row::new(Role::Faint, "as ").and(Role::Code, wording::one_line(&survivor.mutated));
                let note = note.and(Role::Faint, ": ").and(Role::Value, wording::one_line(&survivor.witness));
                verdicts.blame(survivor.place, Mark::Warning, note);
            }
            let verdict = |(index, number): (usize, Option<u32>)| {
                let mut verdict = number.and_then(|number| verdicts.lines.remove(&number)).unwrap_or_default();
                let then = weakened_map.as_ref().and_then(|map| map.number(index));
                let own = weakened.iter().filter(|warning| warning.file == file && Some(warning.place.line) == then);
                own.for_each(|warning| verdict.warn(warning));
                if let Some((run, map, extent)) = &run
                    && let Some(number) = map.number(index)
                {
                    run.annotate(number, *extent, is_pinned, &mut verdict);
                }
                verdict
            };
            window.zip(numbers).map(verdict).collect()
        })
    }

    /// `goals` is the area of the Goals pane, if that can be read.
    fn draw_state(&mut self, canvas: &mut Canvas, area: Rect, goals: Option<Rect>) {
        let report = &self.board.update.report;
        let mut rows = Vec::new();
        if let Some((item, _)) = self.board.at_cursor() {
            let state = self.inquiries.state.as_ref().filter(|(_, state)| state.item == item.name);
            let is_broken = item.status == Status::Error && !item.is_pending;
            if goals.is_none_or(|goals| is_broken && goals.height < ROOM_FOR_A_MESSAGE) {
                rows = state::standing(item, report.diagnostics.iter().chain(&self.board.weakened.0));
            }
            if let Some((line, state)) = state {
                let heading = Row::new(Role::Warning, format!("before the error, at line {line}:"));
                let own = state::rows(item, state);
                rows.extend((is_broken && !own.is_empty()).then_some(heading));
                let is_bare = own.is_empty() && !is_broken;
                rows.extend(is_bare.then(|| Row::new(Role::Faint, "nothing to show, and only the types are known")));
                rows.extend(own);
            }
            if rows.is_empty() && (is_broken || item.is_stale()) {
                rows.push(Row::new(Role::Faint, "none until the error is mended"));
            }
        }
        self.state.set(rows);
        self.state.draw(canvas, area);
        if self.looks_stale() {
            canvas.dim(area.inner(Margin::new(1, 1)));
        }
    }

    fn draw_list(&mut self, canvas: &mut Canvas, pane: Pane, area: Rect) {
        let leading = self.board.leader() == pane;
        if area.width >= LEGIBLE && (self.board.is_filled(pane) || pane == self.focus || self.arrangement.tabbed) {
            self.board.list_mut(pane).draw(canvas, area, leading, self.focus == pane);
        }
        let is_all_pure =
            pane == Pane::Effects && pane != self.focus && !self.arrangement.tabbed && !self.board.is_filled(pane);
        if (self.board.list(pane).entries.is_empty() || is_all_pure) && area.width > 8 {
            canvas.placeholder(area.inner(Margin::new(2, 1)), self.why_empty(pane));
        }
        if self.looks_stale() || pane == Pane::Survivors && self.board.battery_is_pending() {
            canvas.dim(area.inner(Margin::new(1, 1)));
        }
    }

    fn why_empty(&self, pane: Pane) -> &'static str {
        let items = &self.board.update.report.items;
        match pane {
            _ if !self.board.filter.is_empty() => "no match",
            _ if items.is_empty() => "",
            Pane::Survivors if self.board.battery_is_pending() => "…",
            Pane::Survivors if items.iter().all(|item| item.battery.state == BatteryState::Skipped) => "not run",
            Pane::Effects if !self.board.list(pane).entries.is_empty() => "pure",
            _ => "none",
        }
    }

    fn draw_title(&mut self, canvas: &mut Canvas, pane: Pane, line: Rect) {
        if !(self.arrangement.tabbed && pane.is_list()) {
            let title = |short| self.title(pane, line.width.into(), short);
            return canvas.row(line, &title(title(false).width() > line.width.into()));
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
            Pane::Source => {
                let run = self.inquiries.run.as_ref().filter(|run| Some(&*run.live.file) == self.board.source.name());
                let turn = run.and_then(|run| run.position()).map(|turn| format!(" · {turn} (alt-, alt-.)"));
                let more = format!("{}{}", if self.is_editing { " · editing" } else { "" }, turn.unwrap_or_default());
                self.board.source.title(width.saturating_sub(4 + more.len()).max(12)) + &more
            }
            Pane::State => format!("State at line {}", self.board.source.line()),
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

    /// Draws on the bottom border. Gives the cursor's place, if a question is being answered.
    fn draw_status(&self, canvas: &mut Canvas, screen: Rect) -> Option<Position> {
        let line = Rect { y: screen.bottom() - 1, height: 1, ..screen.inner(Margin::new(1, 0)) };
        let is_narrow = screen.width < WORDY;
        let asked = self.question.as_ref().map(|question| question.row(line.width.saturating_sub(3).into()));
        let status = asked.unwrap_or_else(|| self.status(is_narrow)).indented(1).and(Role::Text, " ");
        let room = usize::from(line.width).saturating_sub(status.width() + 1);
        let is_text = self.focus == Pane::Prompt || self.is_editing;
        let offer = if is_text { "alt-a apply" } else { "a apply" };
        let usual = match self.is_editing {
            true if self.desk.extras.tutor.is_some() => LESSON_HINTS,
            true => EDITOR_HINTS,
            false => hints(self.focus),
        };
        let mut pane_keys = match (&self.question, self.has_offers) {
            (Some(question), _) => question.hints().to_vec(),
            (None, true) => [offer].iter().chain(usual.iter().filter(|key| **key != offer)).copied().collect(),
            (None, false) => usual.to_vec(),
        };
        pane_keys.retain(|key| self.mode == Mode::Repl || !key.ends_with(" edit"));
        let help = if self.is_editing { "f1 keys" } else { "? keys" };
        let keys = |count: usize| format!(" {} ", [&pane_keys[..count], &[help]].concat().join(" · "));
        let fitting = (0..=pane_keys.len())
            .rev()
            .map(|count| Row::new(Role::Faint, keys(count)))
            .find(|keys| keys.width() <= room);
        canvas.row(line, &status);
        if let Some(keys) = fitting {
            canvas.row(Rect { x: line.right() - keys.width() as u16, width: keys.width() as u16, ..line }, &keys);
        }
        self.question
            .is_some()
            .then(|| Position::new(line.x + status.width().min(line.width.into()) as u16 - 1, line.y))
    }

    fn status(&self, is_narrow: bool) -> Row {
        let filter = Row::new(Role::Focus, format!("/{}", self.board.filter));
        match (&self.notice, &self.work) {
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
            _ if let Some(why) = &self.inquiries.refusal => Row::new(Role::Warning, format!("the pinned call: {why}")),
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
        let marked = |code| self.board.weakened.0.iter().filter(|said| said.code == code).count();
        let counts = [
            (Mark::Weakened, marked(Diagnostic::WEAKENED), "weakened"),
            (Mark::Partial, marked(Diagnostic::ACCEPTED), "accepted"),
            (Mark::Waiting, update.report.items.iter().filter(|item| item.is_stale()).count(), "stale"),
        ];
        let counts = counts.into_iter().filter(|(_, count, _)| *count > 0);
        let counts = counts
            .map(|(mark, count, what)| mark.row().and(mark.role(), format!("{count} {what}")).and(Role::Faint, " · "));
        let mark = counts.fold(Row::default(), Row::then).then(mark.row());
        if is_narrow {
            let failing = update.report.items.iter().filter(|item| item.fails).count();
            let short = if failing == 0 { update.report.summary() } else { format!("{failing} failing") };
            return mark.and(Role::Text, short);
        }
        let elapsed = match update.elapsed.as_millis() {
            milliseconds @ ..1000 => format!(" · {milliseconds} ms"),
            _ => format!(" · {:.1} s", update.elapsed.as_secs_f64()),
        };
        mark.and(Role::Text, update.report.summary()).and(Role::Faint, elapsed)
    }
}
