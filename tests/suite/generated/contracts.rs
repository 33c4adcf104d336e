//! Clauses, on exact integers. Most are meant to be nearly true, so that a run gets past them and a proof is close.

use super::types::Type;
use super::{Variable, Writer};

impl Writer {
    pub fn precondition(&mut self) -> String {
        let bounded = self.place(|place| matches!(place.ty, Type::Int(_))).map(|place| place.text);
        match (self.random.usize(..6), bounded, self.vector(|_| true)) {
            (0, ..) if self.body.is_annotated => self.likely_fact(),
            (1 | 2, Some(int), _) if self.is_daring() => format!("-100 <= {int} && {int} <= 100"),
            (3, _, Some((vector, _))) if self.body.is_annotated => format!("{vector}.len() > 0"),
            _ => "true".into(),
        }
    }

    pub fn postcondition(&mut self, result: &Type) -> String {
        self.scoped(|writer| {
            let fixed = |name: String, ty: &Type| Variable { name, ty: ty.clone(), is_mutable: false, is_lent: false };
            let lent = writer.body.scope.iter().filter(|variable| variable.is_lent);
            let olds: Vec<Variable> = lent.map(|lent| fixed(format!("old({})", lent.name), &lent.ty)).collect();
            // Twice, so that it is chosen more often.
            writer.body.scope.extend(olds.into_iter().chain(vec![fixed("result".into(), result); 2]));
            match writer.body.is_annotated {
                true => writer.likely_fact(),
                false => format!("{0} ==> {0}", writer.fact(0)),
            }
        })
    }

    pub fn likely_fact(&mut self) -> String {
        match self.random.usize(..5) {
            0 if self.is_daring() => self.fact(2),
            1 => format!("{} != {} + 3", self.term(2), self.term(1)),
            2 => format!("{} < {} + 1000", self.term(1), self.term(1)),
            _ => format!("{} && {} ==> {}", self.fact(1), self.fact(1), self.fact(2)),
        }
    }

    fn fact(&mut self, depth: usize) -> String {
        let inner = depth.checked_sub(1);
        let written = match (self.random.usize(..12), inner) {
            (0, Some(depth)) => Some(format!("(!{})", self.fact(depth))),
            (1 | 2, Some(depth)) => {
                Some(format!("({} {} {})", self.fact(depth), self.pick(&["&&", "||", "==>", "=="]), self.fact(depth)))
            }
            (3..=6, Some(depth)) => self.about_elements(depth),
            (7, Some(depth)) => self.matching(|writer| writer.fact(depth)).map(|text| format!("({text})")),
            (8, _) => {
                self.place(|_| true).and_then(|one| Some(format!("({} == {})", one.text, self.place_of(&one.ty)?)))
            }
            (9, _) => self.place_of(&Type::Bool),
            _ => None,
        };
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        written.unwrap_or_else(|| format!("({} {comparison} {})", self.term(depth), self.term(depth / 2)))
    }

    fn about_elements(&mut self, depth: usize) -> Option<String> {
        let (vector, element) = self.vector(|_| true)?;
        let (other, quantifier) = (self.place_of(&element.vec())?, self.pick(&["forall", "exists"]));
        Some(match self.random.usize(..8) {
            0 if matches!(element, Type::Int(_)) => format!("sorted({vector})"),
            1 => format!("{}({vector}, {other})", self.pick(&["permutation_of", "disjoint"])),
            2 => format!("(count_where({vector}, {}) <= {})", self.predicate(&element, depth), self.term(0)),
            3 => self.scoped(|writer| {
                let index = writer.declare(&Type::U64, false);
                let end = writer.pick(&["", " - 1", " - 1"]);
                format!("{quantifier}({index}, 0, {vector}.len(){end}, {vector}[{index}] != {vector}[{index} + 1])")
            }),
            4 => format!("forall_below({vector}, {vector}.len() / 2, {})", self.predicate(&element, depth)),
            _ => format!("{quantifier}_in({vector}, {})", self.predicate(&element, depth)),
        })
    }

    fn predicate(&mut self, element: &Type, depth: usize) -> String {
        self.scoped(|writer| format!("|{}| {}", writer.declare(element, false), writer.fact(depth)))
    }

    fn term(&mut self, depth: usize) -> String {
        let written = match (self.random.usize(..14), depth.checked_sub(1)) {
            (0..=2, Some(depth)) => {
                let operator = self.pick(&["+", "+", "-", "-", "*", "*", "&", "|", "^"]);
                Some(format!("({} {operator} {})", self.term(depth), self.term(depth)))
            }
            (3, Some(depth)) => {
                let right = if self.one_in(4) { self.term(0) } else { self.random.u8(1..60).to_string() };
                Some(format!("({} {} {right})", self.term(depth), self.pick(&["/", "%", "<<", ">>"])))
            }
            (4, Some(depth)) => Some(format!("({} as {})", self.term(depth), self.integer_type())),
            (5, Some(depth)) => {
                Some(format!("(if {} {{ {} }} else {{ -{} }})", self.fact(depth), self.term(depth), self.term(depth)))
            }
            (6, _) => self.place_of(&Type::I32.vec()).map(|vector| format!("total({vector})")),
            (7, _) => self.place_of(&Type::U8.vec()).map(|vector| format!("partial({vector}, {})", self.term(0))),
            (8, _) => Some(self.pick(&["0", "1", "2", "7", "255", "u64::MAX", "i64::MIN"]).into()),
            _ => None,
        };
        written.unwrap_or_else(|| {
            let sizeless = [Type::Bool, Type::Bag, Type::Range, Type::Shape];
            let place = self
                .place(|place| !sizeless.contains(&place.ty) && !matches!(place.ty, Type::Option(_) | Type::Pair(..)));
            place.map_or("3".into(), |place| match place.ty {
                Type::Int(_) => place.text,
                Type::List => format!("length({})", place.text),
                _ => format!("{}.len()", place.text),
            })
        })
    }
}
