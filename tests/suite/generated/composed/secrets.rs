//! Subjects that carry a secret somewhere, ask something of it, and try to let the answer decide what can be seen.

use super::calls::{Gives, Passing};
use super::functions::Function;
use super::routes::Cargo;
use super::shapes::{Holder, Shape};
use super::{Promise, Writer};

/// Every question has one answer for the first and the other for the second.
pub const SECRETS: [i64; 2] = [7, 12];

/// Something that leaves a trace: what comes before it, its statement, and an `i64` expression that reads the trace.
struct Action(&'static str, String, &'static str);

impl Writer {
    pub(super) fn secret_keeper(&mut self) {
        self.declare(&["Show"], "effect Show;".into());
        self.cargo = Cargo { ty: "Secret<i64>".into(), is_indexed: true, ..Cargo::default() };
        let (question, Action(before, action, trace)) = (self.question(), self.action());
        let decision = self.decision().replace('@', &action);
        self.cargo.sink = format!("let seven: Secret<i64> = 7; {before} let answer = {question}; {decision} {trace}");
        self.cargo.sink_row = Vec::from_iter(std::mem::take(&mut self.row));
        let (name, _) = self.subject("secret: Secret<i64>", Vec::new(), |writer| {
            let depth = writer.random.usize(..3);
            format!("let day: i64 = 2; {}", writer.deliver("secret", &Shape::Cargo, depth))
        });
        self.row.clear();
        self.promise(name, Promise::KeepsSecrets);
    }

    /// A truth about the secret `$`. It should be marked, or else refused.
    fn question(&mut self) -> String {
        let plain = [
            "$ == 7",
            "$ < 10",
            "$ * 2 - 14 == 0",
            "!($ as u8 > 9)",
            "$.min(10) != 10",
            "($ & 1) == 1",
            "$.to_string().len() == 1",
        ];
        let prying = [
            "$.value == 7",
            "(match $ { Secret { value } => value == 7 })",
            "(match $ { 7 => true, _ => false })",
            "[false, true][($ % 2) as u64]",
            "[0; $ as u64].len() == 7",
            "parse_u64($.to_string()) == Some(7)",
            "String::from_byte($ as u8).trim().len() == 1",
        ];
        match self.choose(&["arithmetic", "arithmetic", "arithmetic", "prying", "comparison", "comparison"]) {
            "arithmetic" => self.pick(&plain).into(),
            "prying" => self.pick(&prying).into(),
            _ => {
                let (mut sides, mut shape) = (["$".to_string(), "seven".into()], Shape::Cargo);
                for _ in 0..self.random.usize(..3) {
                    let (holder, random) = (self.holder(), self.random.clone());
                    // Both sides are packed alike.
                    sides = sides.map(|side| {
                        self.random = random.clone();
                        self.packed(&side, holder)
                    });
                    shape = shape.inside(holder);
                }
                let (both, depth) = (self.fresh("both"), self.random.usize(..3));
                let compared = self.comparison(&both, &shape.inside(Holder::Vec), depth);
                format!("({{ let {both} = [{}, {}]; {compared} }}) == 1", sides[0], sides[1])
            }
        }
    }

    /// Gives 0 or 1, by whether the two elements of `both` are equal. Generic code does not know that they are marked.
    fn comparison(&mut self, both: &str, shape: &Shape, depth: usize) -> String {
        if depth > 0 {
            let onward = |writer: &mut Self, x: &str, shape: &Shape| writer.comparison(x, shape, depth - 1);
            let passing = self.pick(&[Passing::Value, Passing::Borrow, Passing::Capture]);
            return self.call(both, shape, passing, Gives::Nothing, &onward);
        }
        let forms = [
            "@[0] == @[1]",
            "[@[0]].contains(@[1])",
            "(@[0], 1) != (@[1], 1)",
            "Map::from([(@[0], 1), (@[1], 1)]).len() == 1",
        ];
        format!("(({}) as i64)", self.pick(&forms).replace('@', both))
    }

    fn action(&mut self) -> Action {
        let all = ["nothing", "assignment", "push", "pop", "lending", "send", "recv", "perform", "return", "fault"];
        let (before, statement, trace) = match self.choose(&all) {
            "nothing" => ("", "let idle = day / 2;", "0"),
            "assignment" => ("let mut seen: i64 = 0;", "seen = 1;", "seen"),
            "push" => ("let mut seen = [1];", "seen.push(1);", "seen.len() as i64"),
            "pop" => ("let mut seen = [1, 2];", "let idle = seen.pop_last();", "seen.len() as i64"),
            "lending" => {
                let (name, params, body) = ("raise".into(), vec!["x: &mut i64".into()], Some("*x = 1;".into()));
                self.declare(&["raise"], Function { name, params, body, ..Function::default() }.as_fn());
                ("let mut seen: i64 = 0;", "raise(&mut seen);", "seen")
            }
            "send" => ("let seen = chan<i64>();", "send(seen, 1);", "send(seen, 0); recv(seen)"),
            "recv" => ("let seen = chan<i64>(); send(seen, 1); send(seen, 0);", "let idle = recv(seen);", "recv(seen)"),
            "perform" => ("", "perform Show.it(1);", "0"),
            "return" => ("", "if day == 2 { return 1; }", "0"),
            _ => ("", "let idle = 1 / (day - 2);", "0"),
        };
        let effect = [("seen = chan", "Chan"), ("perform", "Show")].into_iter();
        self.row.extend(
            effect.filter(|(sign, _)| before.contains(sign) || statement.contains(sign)).map(|(_, name)| name.into()),
        );
        let places =
            ["@", "@", "@", "task { @ };", "let act = || { @ 0 }; let idle = act();", "for turn in 0..1 { @ }"];
        Action(before, self.pick(&places).replace('@', statement), trace)
    }

    /// A statement in which `answer` decides whether the statement `@` runs, or is shown.
    fn decision(&mut self) -> &'static str {
        let all = ["and", "or", "no decision", "branch", "while", "guard", "arm", "range", "argument"];
        let count = self.pick(&[3, all.len()]);
        match self.choose(&all[..count]) {
            "and" => "let ignored = answer && { @ true };",
            "or" => "let ignored = answer || { @ true };",
            "branch" => "if answer { @ }",
            "while" => "while answer { @ break; }",
            "guard" => "match day { 2 if answer => { @ } _ => {} }",
            "arm" => "match (answer, day) { (true, _) => { @ } _ => {} }",
            "range" => "for step in 0..(answer as i64) { @ }",
            "argument" => {
                self.row.insert("Show".into());
                self.pick(&[
                    "perform Show.it(answer);",
                    "perform Show.it([answer]);",
                    "perform Show.it((1, Some(answer)));",
                ])
            }
            _ => "@",
        }
    }
}
