//! Code and lemmas that mention a theory's declarations, and then claim something. A twin claims that the rare day
//! never comes, which follows only if the facts that it has met contradict each other.

use super::super::functions::Function;
use super::super::{Promise, rare};
use super::Theory;
use super::sorts::Sort;
use super::terms::{Mode, Term};

impl Theory<'_> {
    pub(super) fn subject(&mut self) {
        let kind = self.writer.choose(&["lemma twin", "lemma twin", "code twin", "code twin", "code", "code"]);
        let mode = if kind == "lemma twin" { Mode::Lemma } else { Mode::Code };
        let [odd, usual] = [self.property.odd, self.property.usual].map(|number| self.literal(number).text);
        let mut body = format!("let n: {} = if {} {{ {odd} }} else {{ {usual} }}; ", self.property.int, rare("day"));
        body.extend(self.has_fuel.then(|| format!("let k: u64 = {}; ", self.writer.random.usize(..2))));
        let number = Term { text: "n".into(), sort: Sort::Int, is_good: false };
        let mentions = self.writer.random.usize(..3) + usize::from(mode == Mode::Lemma);
        body.extend((0..mentions).map(|_| self.mention(&number, mode)));
        let (name, params) = (self.writer.fresh("subject"), vec!["day: i64".into()]);
        let mut function = Function { name, params, ensures: vec![format!("!{}", rare("day"))], ..Function::default() };
        if mode == Mode::Lemma {
            function.body = Some(body);
            self.writer.declare(&[&function.name], function.bare("proof fn"));
            return self.writer.promise(function.name, Promise::IsFalse);
        }
        let steps = self.writer.random.usize(..2) + usize::from(mentions == 0 || kind == "code");
        let term = self.onward(number, mode, steps);
        if kind == "code" {
            function.ensures = Vec::from_iter(self.goodness("result", &term.sort).filter(|_| term.is_good));
        }
        (function.result, function.body) = (self.type_of(&term.sort, "T"), Some(body + &term.text));
        self.writer.define(&function);
        // Code that always traps on the rare day may claim anything of it.
        self.writer
            .promise(function.name, if kind == "code" || self.traps { Promise::Holds } else { Promise::IsFalse });
    }
}
