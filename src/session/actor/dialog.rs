//! The commands that go on over several entries: stepping a machine, and answering `:elicit`. And those about a
//! type's values.

use super::Actor;
use crate::eval::Value;
use crate::prove::Cancel;
use crate::session::described::{Described, Notation};
use crate::session::inquire::Walk;
use crate::session::report::{Diagnostic, Insight};
use crate::session::{Event, Reply};

pub(super) enum Dialog {
    Machine(Walk),
    /// It is about the type as it was when the form began.
    Form(Box<Described>, Vec<Value>),
}

impl Actor {
    fn reply(&self, answer: Result<Insight, Box<Reply>>) {
        self.emit(Event::Reply(answer.map_or_else(|failed| *failed, Reply::Insight)));
    }

    fn misuse(&self, message: &str, help: &str) {
        self.fail(Diagnostic::error(Diagnostic::USAGE, message).with_help(help));
    }

    pub(super) fn is_asking(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Form(..)))
    }

    pub(super) fn open_machine(&mut self, name: &str, cancel: &Cancel) {
        if let Some(walk) = self.inquire(cancel, |inquirer, _| inquirer.start_walk(name)) {
            self.walk(walk, cancel);
        }
    }

    pub(super) fn step(&mut self, steps: &str, cancel: &Cancel) {
        let Some(Dialog::Machine(walk)) = &self.dialog else {
            return self.misuse("no machine is being stepped", "start with `:machine NAME`");
        };
        match walk.with(steps) {
            Ok(walk) => self.walk(walk, cancel),
            Err(failed) => self.reply(Err(failed)),
        }
    }

    fn walk(&mut self, walk: Walk, cancel: &Cancel) {
        if let Some(shown) = self.inquire(cancel, |inquirer, _| inquirer.stepping(&walk)) {
            self.dialog = Some(Dialog::Machine(walk));
            self.reply(Ok(shown));
        }
    }

    pub(super) fn back(&mut self, cancel: &Cancel) {
        match &mut self.dialog {
            Some(Dialog::Machine(walk)) if !walk.steps.is_empty() => {
                walk.steps.pop();
                let walk = walk.clone();
                self.walk(walk, cancel);
            }
            Some(Dialog::Form(described, answers)) if !answers.is_empty() => {
                answers.pop();
                let question = described.next(answers);
                self.reply(question);
            }
            _ => self.misuse("there is no step or answer to take back", "`:undo` takes back a definition"),
        }
    }

    fn described(&self, ty: &str) -> Result<Described, Box<Reply>> {
        Described::new(&self.workspace, &self.host, &self.settings, ty)
    }

    pub(super) fn schema(&self, ty: &str) {
        self.emit(Event::Reply(
            self.described(ty)
                .map_or_else(|failed| *failed, |described| Reply::Text(format!("{:#}", described.schema()))),
        ));
    }

    pub(super) fn convert(&self, ty: &str, text: &str, notation: Notation, cancel: &Cancel) {
        self.reply(self.described(ty).and_then(|described| described.read(text, notation, cancel)));
    }

    pub(super) fn elicit(&mut self, ty: Option<&str>) {
        match ty.map(|ty| self.described(ty).and_then(|described| Ok((described.next(&[])?, described)))) {
            Some(Ok((first, described))) => self.ask_next(first, described.into(), Vec::new()),
            Some(Err(failed)) => self.reply(Err(failed)),
            None if self.is_asking() => self.leave_form(),
            None => self.misuse("nothing is being asked", "`:elicit TYPE` asks for a value"),
        }
    }

    pub(super) fn leave_form(&mut self) {
        if self.dialog.take_if(|dialog| matches!(dialog, Dialog::Form(..))).is_some() {
            self.notice("left the form".into());
        }
    }

    pub(super) fn take_answer(&mut self, text: &str, cancel: &Cancel) {
        let Some(Dialog::Form(described, answers)) = self.dialog.take_if(|dialog| matches!(dialog, Dialog::Form(..)))
        else {
            return self.misuse("nothing is being asked", "`:elicit TYPE` asks for a value");
        };
        let more = described.answer(&answers, text.trim(), cancel).map(|value| [&answers[..], &[value]].concat());
        let outcome = more.and_then(|more| Ok((described.next(&more)?, more))).or_else(|failed| {
            self.reply(Err(failed));
            described.next(&answers).map(|again| (again, answers))
        });
        if let Ok((next, answers)) = outcome {
            self.ask_next(next, described, answers);
        }
    }

    fn ask_next(&mut self, next: Insight, described: Box<Described>, answers: Vec<Value>) {
        self.dialog = matches!(next, Insight::Prompt(_)).then_some(Dialog::Form(described, answers));
        self.reply(Ok(next));
    }
}
