//! Subjects that carry a number or a function to where it is used. On the rare day it may be one that faults there, or
//! that breaks the subject's `ens`, so a goal that is lost on the way gives a false proof.

use super::routes::Cargo;
use super::shapes::Shape;
use super::{Promise, Writer, rare};

impl Writer {
    pub(super) fn risk_taker(&mut self) {
        // Zero is the number that no sink takes.
        let on_the_rare_day = self.pick(&[0, 0, 1]);
        let number = |day: &str| format!("(if {} {{ {on_the_rare_day} }} else {{ 1 }})", rare(day));
        let sink = self.sink();
        let (value, ensures) = match self.choose(&["number", "number", "function", "function", "result"]) {
            "function" => {
                let closure = format!("|when: i64| {{ let x: i64 = {}; {} }}", number("when"), sink.replace('$', "x"));
                let (ty, sink) = ("atom_ref(i64) -> i64".into(), "$(day)".into());
                self.cargo = Cargo { ty, sink, is_function: true, ..Cargo::default() };
                (closure, None)
            }
            kind => {
                let (ty, sink, sink_requires) = ("i64".into(), sink.into(), Some("$ == 1".into()));
                self.cargo = Cargo { ty, sink, sink_requires, has_contracts: true, ..Cargo::default() };
                (number("day"), (kind == "result").then(|| "result == 1".to_string()))
            }
        };
        let (depth, is_returned) = (self.random.usize(1..4), ensures.is_some());
        let (name, _) = self.subject("day: i64", Vec::from_iter(ensures), |writer| match is_returned {
            true => writer.carry(&value, &Shape::Cargo, depth),
            false => writer.deliver(&value, &Shape::Cargo, depth),
        });
        self.promise(name, Promise::Holds);
    }

    /// An `i64` expression that faults if `$` is zero, and not if it is one.
    fn sink(&mut self) -> &'static str {
        match self.choose(&["division", "index", "invariant", "refinement", "precondition", "assertion", "prop"]) {
            "division" => "1000 / $",
            "index" => "[4][(1 - $) as u64]",
            "invariant" => {
                self.declare(&["Count"], "struct Count { n: i64 } inv n > 0".into());
                "(Count { n: $ }).n"
            }
            "refinement" => {
                self.declare(&["Positive"], "type Positive = i64 where v > 0;".into());
                "($ as Positive)"
            }
            "precondition" => {
                self.declare(&["needy"], "fn needy(n: i64) -> i64 req n > 0 ens true fx pure { n }".into());
                "needy($)"
            }
            "assertion" => "({ assert $ > 0; 0 })",
            _ => {
                self.declare(&["Plenty"], "prop Plenty(n: i64) = n > 0;".into());
                "establish::<Plenty>($).value"
            }
        }
    }
}
