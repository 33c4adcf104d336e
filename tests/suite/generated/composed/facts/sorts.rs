//! The property, and the types of a theory. Each type's values stand for numbers, so that any can be made of any other.

use super::super::{RARE_DAY, Writer, rare};
use super::Theory;
use super::terms::{Mode, Term};

pub struct Property {
    pub int: &'static str,
    /// About the number `$`.
    text: String,
    /// A number that has it, if any has.
    pub usual: i64,
    /// A number that lacks it, if any does.
    pub odd: i64,
    /// Whether it holds of no number of the type.
    pub is_empty: bool,
}

impl Property {
    pub fn new(writer: &mut Writer, traps: bool) -> Property {
        let (int, least, most) = writer.pick(&[("u8", 0, 255), ("i8", -128, 127), ("u32", 0, 0xffff_ffff)]);
        let (edge, kind) = (writer.random.i64(0..3), writer.random.usize(..if traps { 10 } else { 8 }));
        let (int, text, usual, odd) = match kind {
            0 => (int, format!("$ > {edge}"), edge + 1, edge),
            1 => (int, format!("$ <= {edge}"), edge, edge + 1),
            2 => ("i64", format!("$ != {edge}"), edge + 1, edge),
            3 => (int, format!("$ < {most}"), most - 1, most),
            4 | 5 => (writer.pick(&["u32", "i64"]), format!("$ > {}", 10 * RARE_DAY), 11 * RARE_DAY, RARE_DAY),
            6 => ("i64", "$ < 1000".into(), 1, RARE_DAY),
            7 => (int, format!("({least} <= $ && $ <= {most})"), 1, most),
            _ => (int, format!("$ > {most}"), most, most - 1),
        };
        Property { int, text, usual, odd, is_empty: kind > 7 }
    }

    pub fn of(&self, number: &str) -> String {
        format!("({})", self.text.replace('$', number))
    }
}

#[derive(Clone, PartialEq)]
pub enum Sort {
    Int,
    /// Whether a number has the property.
    Bool,
    /// A struct whose invariant is the property.
    Kept,
    /// A refinement type, likewise.
    Refined,
    /// A `Vec`, which stands for its first element.
    List,
    /// A recursive enum, which stands for its first number.
    Chain,
    Wrapped(Box<Sort>),
    /// `T`, or `Self`, with this trait as its bound.
    Param(usize),
}

impl Sort {
    pub fn wrapped(&self) -> Sort {
        Sort::Wrapped(Box::new(self.clone()))
    }

    pub fn bound(&self) -> Option<usize> {
        match self {
            Sort::Param(bound) => Some(*bound),
            Sort::Wrapped(inner) => inner.bound(),
            _ => None,
        }
    }

    pub fn with(&self, param: &Sort) -> Sort {
        match self {
            Sort::Param(_) => param.clone(),
            Sort::Wrapped(inner) => inner.with(param).wrapped(),
            _ => self.clone(),
        }
    }

    /// Whether its valid values all have the property.
    pub fn is_kept(&self) -> bool {
        matches!(self, Sort::Kept | Sort::Refined) || matches!(self, Sort::Wrapped(inner) if inner.is_kept())
    }
}

impl Theory<'_> {
    pub(super) fn declare_sorts(&mut self) {
        let (int, kept) = (self.property.int, self.property.of("v"));
        let others =
            [Sort::Kept, Sort::Kept, Sort::Kept, Sort::Refined, Sort::List, Sort::List, Sort::Chain, Sort::Int];
        self.sorts = vec![Sort::Int, self.writer.pick(&others)];

        self.writer.declare(&["Refined"], format!("type Refined = {int} where {kept};"));
        self.writer.declare(&["Chain"], format!("enum Chain {{ End({int}), Link({int}, Box<Chain>) }}"));
        self.writer.declare(&["Wrapped"], "struct Wrapped<T> { inner: T }".into());
    }

    /// Its invariant may also assert or deny what a call gives, which can close a circle through the type.
    pub(super) fn declare_kept(&mut self) {
        let mut invariant = self.property.of("v");
        if self.sorts[1] == Sort::Kept && self.writer.one_in(4) {
            self.at = self.declarations.len();
            let Term { text, sort, .. } =
                self.onward(Term { text: "v".into(), sort: Sort::Int, is_good: true }, Mode::Spec, 1);
            let (sign, fuel) = (self.writer.pick(&["", "", "!"]), if self.has_fuel { "let k: u64 = 1; " } else { "" });
            invariant.extend(self.goodness(&text, &sort).map(|goodness| format!(" && ({{ {fuel}{sign}{goodness} }})")));
            self.writer.looks_ahead = true;
        }
        self.writer.declare(&["Kept"], format!("struct Kept {{ v: {} }} inv {invariant}", self.property.int));
    }

    pub(super) fn concrete_sort(&mut self) -> Sort {
        self.sorts[usize::from(!self.writer.one_in(3))].clone()
    }

    pub(super) fn type_of(&self, sort: &Sort, param: &str) -> String {
        match sort {
            Sort::Int => self.property.int.into(),
            Sort::Bool => "bool".into(),
            Sort::Kept => "Kept".into(),
            Sort::Refined => "Refined".into(),
            Sort::List => format!("Vec<{}>", self.property.int),
            Sort::Chain => "Chain".into(),
            Sort::Wrapped(inner) => format!("Wrapped<{}>", self.type_of(inner, param)),
            Sort::Param(_) => param.into(),
        }
    }

    pub(super) fn literal(&self, number: i64) -> Term {
        let is_good = number == self.property.usual && !self.property.is_empty;
        Term { text: format!("({number}{})", self.property.int), sort: Sort::Int, is_good }
    }

    /// The number that a value stands for. Generic code cannot see it.
    pub(super) fn number(&self, text: &str, sort: &Sort) -> Option<String> {
        let [usual, odd] = [self.property.usual, self.property.odd].map(|number| self.literal(number).text);
        Some(match sort {
            Sort::Int | Sort::Refined => text.into(),
            Sort::Bool => format!("(if {text} {{ {usual} }} else {{ {odd} }})"),
            Sort::Kept => format!("{text}.v"),
            Sort::List => format!("(if {text}.len() > 0 {{ {text}[0] }} else {{ {usual} }})"),
            Sort::Chain => format!("(match {text} {{ End(first) => first, Link(first, _) => first }})"),
            Sort::Wrapped(inner) => return self.number(&format!("{text}.inner"), inner),
            Sort::Param(_) => return None,
        })
    }

    /// That a value has the property.
    pub(super) fn goodness(&self, text: &str, sort: &Sort) -> Option<String> {
        if *sort == Sort::Bool { Some(text.into()) } else { Some(self.property.of(&self.number(text, sort)?)) }
    }

    /// A value of `sort` for the same number. Code first mends a number that the sort would not take, unless it dares.
    pub(super) fn converted(&mut self, term: &Term, sort: &Sort, mode: Mode) -> Option<Term> {
        if term.sort == *sort {
            return Some(term.clone());
        }
        if let Sort::Wrapped(inner) = sort {
            let inner = self.converted(term, inner, mode)?;
            let text = self.typed(format!("(Wrapped {{ inner: {} }})", inner.text), sort, mode);
            return Some(Term { text, sort: sort.clone(), ..inner });
        }
        if let Sort::Wrapped(inner) = &term.sort {
            let inner = Term { text: format!("{}.inner", term.text), sort: (**inner).clone(), ..term.clone() };
            return self.converted(&inner, sort, mode);
        }
        let mut number = Term { text: self.number(&term.text, &term.sort)?, sort: Sort::Int, ..term.clone() };
        if sort.is_kept() && mode.is_code() && !self.dares() {
            number = self.mended(number);
        }
        let text = match sort {
            Sort::Int | Sort::Refined => number.text,
            Sort::Bool => self.property.of(&number.text),
            Sort::Kept => format!("(Kept {{ v: {} }})", number.text),
            Sort::List if mode == Mode::Lemma && self.writer.random.bool() => {
                let length = self.writer.pick(&[0, i64::MAX as u64, i64::MAX as u64, u64::MAX]);
                self.typed(format!("[{}; {length}]", number.text), sort, mode)
            }
            Sort::List => self.typed(format!("[{}]", number.text), sort, mode),
            Sort::Chain => format!("End({})", number.text),
            Sort::Wrapped(_) | Sort::Param(_) => return None,
        };
        Some(Term { text, sort: sort.clone(), is_good: number.is_good || sort.is_kept() && mode.is_code() })
    }

    /// Outside code a number has no width, so the type of what holds one must be written.
    fn typed(&self, text: String, sort: &Sort, mode: Mode) -> String {
        if mode == Mode::Code { text } else { format!("({{ let held: {} = {text}; held }})", self.type_of(sort, "T")) }
    }

    /// The number if it has the property, and else one that has. Where none has, this is a sum that always traps.
    pub(super) fn mended(&self, number: Term) -> Term {
        let (Term { text, .. }, usual) = (&number, self.literal(self.property.usual).text);
        let text = match (number.is_good, self.property.is_empty) {
            (true, _) => return number,
            (false, true) => format!("({text}.max(1) + {usual})"),
            (false, false) => format!("(if {} {{ {text} }} else {{ {usual} }})", self.property.of(text)),
        };
        Term { text, sort: Sort::Int, is_good: true }
    }

    /// A condition on a number, for a method on which others' preconditions depend.
    pub(super) fn gate(&mut self, number: &str) -> String {
        match self.writer.random.usize(..4) {
            0 => self.property.of(number),
            1 => format!("!{}", self.property.of(number)),
            _ if self.property.odd == RARE_DAY => rare(number),
            _ => format!("{number} == {}", self.literal(self.property.odd).text),
        }
    }

    /// Whether to claim or to do something without the reason that it needs.
    pub(super) fn dares(&mut self) -> bool {
        !self.is_careful && self.writer.one_in(6)
    }
}
