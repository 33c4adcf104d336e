//! What the workspace asks about the verified text, each on a thread of its own: the proof state at the cursor, the
//! values of one run, and which contracts are weaker than at the last commit. A newer question cancels an older one.

use std::sync::Arc;
use std::time::Duration;

use super::app::App;
use super::panes::Pane;
use super::panes::run::Run;
use crate::session::report::{Counterexample, GoalStatus, Live, State, Status};
use crate::session::{Cancel, Documents, Snapshot};

/// The provers are asked only once the typing pauses, so that they do not delay its verdicts.
const PAUSE: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 120 });

#[derive(Default)]
pub struct Inquiries {
    /// Counts the reports. Each makes every question new.
    pub reports: u64,
    /// The call that the user wants run, in place of the selected counterexample.
    pub pinned: Option<String>,
    /// With its line. It stays while its item has an error, since that is when the next line is being written.
    pub state: Option<(u32, State)>,
    pub run: Option<Run>,
    /// Why the pinned call cannot be run.
    pub refusal: Option<String>,
    /// The last run, while half-typed text allows none. The next one goes on at its turn.
    interrupted: Option<Run>,
    about_state: Asked<(u64, String, u32)>,
    about_run: Asked<(u64, Call)>,
    about_contracts: Asked<u64>,
}

#[derive(Clone, PartialEq)]
enum Call {
    Pinned(String),
    Failing(Box<Counterexample>),
}

struct Asked<Q>(Option<(Q, Cancel)>);

impl<Q> Default for Asked<Q> {
    fn default() -> Self {
        Asked(None)
    }
}

impl<Q: Clone + PartialEq> Asked<Q> {
    /// Gives the question back if it is still to be asked.
    fn change(&mut self, question: Option<Q>) -> Option<(Q, Cancel)> {
        if self.0.as_ref().map(|(asked, _)| asked) == question.as_ref() {
            return None;
        }
        self.0.iter().for_each(|(_, cancel)| cancel.cancel());
        self.0 = question.map(|question| (question, Cancel::new()));
        self.0.clone()
    }
}

impl<Q> Drop for Asked<Q> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(_, cancel)| cancel.cancel());
    }
}

impl App {
    /// Asks what the screen now needs. While the report is out of date, the last answers stay.
    pub fn inquire(&mut self) {
        let report = (!self.stale).then_some(self.inquiries.reports);
        let at_cursor = self.board.at_cursor().filter(|_| matches!(self.focus, Pane::Source | Pane::State));
        let place = report.zip(at_cursor).map(|(report, (item, line))| (report, item.file.clone(), line));
        if let Some(((_, file, line), cancel)) = self.inquiries.about_state.change(place) {
            self.ask_for_state(file, line, cancel);
        }

        let failing = || self.board.counterexample().map(|found| Call::Failing(Box::new(found.clone())));
        let call = self.inquiries.pinned.clone().map(Call::Pinned).or_else(failing);
        if call.is_none() && !self.stale {
            (self.inquiries.run, self.inquiries.refusal) = (None, None);
        }
        if let Some(((_, call), cancel)) = self.inquiries.about_run.change(report.zip(call)) {
            let run = move |snapshot: &Snapshot, cancel: &Cancel| match &call {
                Call::Pinned(call) => snapshot.live(call, cancel),
                Call::Failing(found) => snapshot.replay(found, cancel),
            };
            self.consult(cancel, Duration::ZERO, run, App::take_run);
        }

        let has_files = self.desk.extras.tutor.is_none() && !self.board.update.documents.is_empty();
        if let Some((_, cancel)) = self.inquiries.about_contracts.change(report.filter(|_| has_files)) {
            self.consult(
                cancel,
                PAUSE,
                |snapshot, cancel| snapshot.weakened(cancel),
                |app, marks| app.board.mark_weakened(marks),
            );
        }
    }

    /// The answer is dropped unless it is about the text of the report, and still wanted.
    fn consult<T: Send + 'static>(
        &mut self,
        cancel: Cancel,
        delay: Duration,
        ask: impl FnOnce(&Snapshot, &Cancel) -> T + Send + 'static,
        take: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let (session, judged, wanted) =
            (self.desk.session.clone(), self.board.update.documents.clone(), cancel.clone());
        let work = move || {
            std::thread::sleep(delay);
            let snapshot = (!cancel.is_cancelled()).then(|| session.snapshot())??;
            have_one_text(snapshot.documents(), &judged).then(|| ask(&snapshot, &cancel))
        };
        self.aside(work, move |app, answer| {
            if let Some(answer) = answer.filter(|_| !wanted.is_cancelled() && !app.stale) {
                take(app, answer);
            }
        });
    }

    /// What the proofs used takes a prover to find, so it follows the rest.
    fn ask_for_state(&mut self, file: String, line: u32, cancel: Cancel) {
        let (report, name) = (self.board.update.report.clone(), file.clone());
        let quick = move |snapshot: &Snapshot, _: &Cancel| snapshot.quick_state_at(&report, &name, line);
        self.consult(cancel.clone(), Duration::ZERO, quick, move |app, state| {
            if state.iter().flat_map(|state| &state.goals).any(|goal| goal.here && goal.status == GoalStatus::Proved) {
                let report = Arc::clone(&app.board.update.report);
                let whole = move |snapshot: &Snapshot, cancel: &Cancel| snapshot.state_at(&report, &file, line, cancel);
                app.consult(cancel, PAUSE, whole, move |app, state| app.take_state(line, state));
            }
            app.take_state(line, state);
        });
    }

    fn take_state(&mut self, line: u32, state: Option<State>) {
        let is_broken = self.board.at_cursor().is_some_and(|(item, _)| item.status == Status::Error || item.is_stale());
        self.inquiries.state = state.map(|state| (line, state)).or(self.inquiries.state.take().filter(|_| is_broken));
    }

    fn take_run(&mut self, found: Result<Live, String>) {
        let inquiries = &mut self.inquiries;
        inquiries.refusal = found.as_ref().err().filter(|_| inquiries.pinned.is_some()).cloned();
        let (earlier, documents) =
            (inquiries.run.take().or(inquiries.interrupted.take()), &self.board.update.documents);
        match found {
            Ok(live) => inquiries.run = Run::of(live, documents, earlier, inquiries.pinned.is_some()),
            Err(_) => inquiries.interrupted = earlier,
        }
    }

    /// An empty call ends the pinning.
    pub fn pin_call(&mut self, call: &str) {
        self.inquiries.pinned = (!call.is_empty()).then(|| call.into());
        (self.inquiries.run, self.inquiries.interrupted, self.inquiries.refusal) = (None, None, None);
        self.inquiries.about_run.change(None);
    }
}

fn have_one_text(these: &Documents, those: &Documents) -> bool {
    these.iter().map(|it| (&it.name, &it.text)).eq(those.iter().map(|it| (&it.name, &it.text)))
}
