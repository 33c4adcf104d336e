//! Terms: a value that is passed from one callable to the next, and statements that mention such terms.

use super::Theory;
use super::signatures::{Callable, Role, Taken};
use super::sorts::Sort;

#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub sort: Sort,
    /// Whether the contracts, if they are believed, give it the property.
    pub is_good: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Code,
    /// Code that calls only methods, so that a contract can repeat it.
    Formula,
    /// A spec function, or an assertion in code.
    Spec,
    /// The body of a lemma, which nothing runs.
    Lemma,
}

impl Mode {
    pub fn is_code(self) -> bool {
        matches!(self, Mode::Code | Mode::Formula)
    }

    fn may_call(self, role: Role) -> bool {
        match role {
            Role::Method | Role::Gate => true,
            Role::Code | Role::Witness => self == Mode::Code,
            Role::Spec => !self.is_code(),
            Role::Lemma => false,
        }
    }
}

/// A call, and the conditions under which it may be made.
struct Call {
    callable: Callable,
    text: String,
    guards: Vec<String>,
    result: Sort,
}

/// Terms repeat their parts, so they stop growing here.
const LONGEST: usize = 200;

impl Theory<'_> {
    /// `term`, after up to `steps` calls or changes.
    pub(super) fn onward(&mut self, mut term: Term, mode: Mode, steps: usize) -> Term {
        for _ in 0..steps {
            if term.text.len() < LONGEST {
                let next = if self.writer.one_in(6) { self.changed(&term, mode) } else { self.called(&term, mode) };
                term = next.unwrap_or(term);
            }
        }
        term
    }

    /// The next number, or a longer list or chain.
    pub(super) fn changed(&mut self, term: &Term, mode: Mode) -> Option<Term> {
        let (Term { text, sort, is_good }, usual) = (term, self.literal(self.property.usual).text);
        let (text, is_good) = match sort {
            Sort::Int if !mode.is_code() => {
                (format!("({text} {})", self.writer.pick(&["+ 1", "+ 300", "- 300"])), false)
            }
            Sort::Int if self.traps => (format!("({text} + 1)"), false),
            Sort::Int => (format!("{text}.wrapping_add(1)"), false),
            Sort::List if mode.is_code() => {
                (format!("({{ let mut more = {text}; more.push({usual}); more }})"), *is_good)
            }
            Sort::Chain => (format!("Link({usual}, Box::new({text}))"), !self.property.is_empty),
            _ => return None,
        };
        Some(Term { text, sort: sort.clone(), is_good })
    }

    fn called(&mut self, term: &Term, mode: Mode) -> Option<Term> {
        let Call { callable, text, guards, result } = self.call(term, mode, |role| mode.may_call(role))?;
        // A spec function is as good as its body, which only the prover knows.
        let is_good = callable.ensures || callable.is_lawful || result.is_kept() || callable.role == Role::Spec;
        let called = Term { text, sort: result, is_good };
        if guards.is_empty() {
            return Some(called);
        }
        let usual = self.literal(self.property.usual);
        let other = self.converted(&usual, &called.sort, mode).or_else(|| self.converted(term, &called.sort, mode))?;
        let text = format!("(if {} {{ {} }} else {{ {} }})", guards.join(" && "), called.text, other.text);
        Some(Term { text, ..called })
    }

    /// Prefers the latest callables, so that chains of calls grow long.
    fn call(&mut self, term: &Term, mode: Mode, is_wanted: impl Fn(Role) -> bool) -> Option<Call> {
        let looks_ahead = self.writer.one_in(if self.has_fuel { 3 } else { 30 });
        let end = if looks_ahead { usize::MAX } else { self.at };
        let mut choices: Vec<Callable> =
            self.callables.iter().filter(|each| is_wanted(each.role) && each.at < end).cloned().collect();
        while !choices.is_empty() {
            let chosen = self.writer.random.usize(..choices.len()).max(self.writer.random.usize(..choices.len()));
            let callable = choices.remove(chosen);
            if let Some((argument, at)) = self.argument(term, &callable, mode, end) {
                return Some(self.applied(callable, &argument, at));
            }
        }
        None
    }

    /// `term` as an argument for `callable`, and the position of the last declaration that the call needs.
    fn argument(&mut self, term: &Term, callable: &Callable, mode: Mode, end: usize) -> Option<(Term, usize)> {
        let Some(bound) = callable.param.bound() else {
            return Some((self.converted(term, &callable.param, mode)?, callable.at));
        };
        let mut sorts = self.sorts.clone();
        sorts.extend(term.sort.bound().map(Sort::Param));
        sorts.extend(sorts.clone().iter().map(Sort::wrapped));
        self.writer.random.shuffle(&mut sorts);
        sorts.iter().find_map(|sort| {
            let at = self.evidence(sort, bound).filter(|at| *at < end)?;
            Some((self.converted(term, sort, mode)?, at.max(callable.at)))
        })
    }

    fn applied(&mut self, callable: Callable, argument: &Term, at: usize) -> Call {
        let (mut arguments, mut guards) = (vec![argument.text.clone()], Vec::new());
        self.writer.looks_ahead |= at >= self.at;
        if self.has_fuel && at >= self.at && !self.dares() {
            guards.push("k > 0".into());
            arguments.push("(k - 1) as u64".into());
        } else if self.has_fuel {
            arguments.push("k".into());
        }
        if let Some(taken) = &callable.takes {
            arguments.push(self.closure(taken));
        }
        guards.extend(
            callable.requires.iter().filter(|_| !self.dares()).map(|needed| needed.replace('$', &argument.text)),
        );
        let (text, result) =
            (format!("{}({})", callable.name, arguments.join(", ")), callable.result.with(&argument.sort));
        Call { callable, text, guards, result }
    }

    fn closure(&mut self, taken: &Taken) -> String {
        let (name, steps) = (self.writer.fresh("x"), self.writer.pick(&[0, 0, 1]));
        let param = Term { text: name.clone(), sort: Sort::Int, is_good: taken.requires };
        let term = self.onward(param, Mode::Formula, steps);
        let result = self.finished(term, &taken.result, taken.ensures, Mode::Code).unwrap();
        format!("|{name}: {}| {}", self.property.int, result.text)
    }

    /// `term` as a value of `sort`, which is mended if it `must_be_good`, unless the writer dares.
    pub(super) fn finished(&mut self, term: Term, sort: &Sort, must_be_good: bool, mode: Mode) -> Option<Term> {
        let mut term = term;
        if sort.bound().is_none() && term.sort.bound().is_some() {
            term = self.literal(self.property.usual);
        }
        if must_be_good && !term.is_good && (self.is_careful || self.writer.random.bool()) {
            let number = self.converted(&term, &Sort::Int, mode)?;
            term = self.mended(number);
        }
        self.converted(&term, sort, mode)
    }

    /// A statement that brings facts about `term` into a proof, and that mostly holds.
    pub(super) fn mention(&mut self, term: &Term, mode: Mode) -> String {
        let is_in_code = mode.is_code();
        let (mode, steps) = (if mode == Mode::Lemma { mode } else { Mode::Spec }, self.writer.random.usize(..2));
        if self.writer.random.bool() {
            let argument = self.onward(term.clone(), mode, steps);
            if let Some(Call { text, guards, .. }) = self.call(&argument, mode, |role| role == Role::Lemma) {
                let guard = guards.join(" && ");
                let is_bare = guard.is_empty() || is_in_code && guard.contains("spec");
                return if is_bare { format!("{text}; ") } else { format!("if {guard} {{ {text}; }} ") };
            }
        }
        let term = self.onward(term.clone(), mode, steps + 1);
        match (self.goodness(&term.text, &term.sort), self.number(&term.text, &term.sort)) {
            (Some(goodness), _) if term.is_good && self.writer.one_in(3) => format!("assert {goodness}; "),
            // This holds of any number, and is not simplified away.
            (_, Some(number)) => format!("assert {number} > 3 || {number} < 7; "),
            _ => String::new(),
        }
    }
}
