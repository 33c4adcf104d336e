//! Clauses, on exact integers. Most are meant to be nearly true, so that a run gets past them and a proof is close.

use super::Writer;
use super::types::Type;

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

    pub fn likely_fact(&mut self) -> String {
        match self.random.usize(..5) {
            0 if self.is_daring() => self.fact(2),
            1 => format!("{} != {} + 3", self.term(2), self.term(1)),
            2 => format!("{} < {} + 1000", self.term(1), self.term(1)),
            _ => format!("{} && {} ==> {}", self.fact(1), self.fact(1), self.fact(2)),
        }
    }

    pub fn fact(&mut self, depth: usize) -> String {
        let inner = depth.checked_sub(1);
        let written = match (self.random.usize(..17), inner) {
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
            (10, Some(depth)) if self.one_in(3) => Some(self.scoped(|writer| {
                let (bound, quantifier) = (writer.term(0), writer.pick(&["forall", "exists"]));
                let (start, variable) = (writer.pick(&["0", "1", "-2"]), writer.declare(&Type::I32, false));
                format!("{quantifier}({variable}, {start}, {bound} % 20, {})", writer.fact(depth))
            })),
            (11..=15, _) => self.about_a_value(),
            _ => None,
        };
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        written.unwrap_or_else(|| format!("({} {comparison} {})", self.term(depth), self.term(depth / 2)))
    }

    fn about_a_value(&mut self) -> Option<String> {
        let place = self.place(|place| !matches!(place.ty, Type::Bool | Type::Int(_)))?;
        let (one, other, small) = (place.text, self.place_of(&place.ty)?, self.random.u8(..4));
        let comparison = self.pick(&["<", "<=", ">=", "==", "!="]);
        let choices = match place.ty {
            Type::Float => vec![
                format!("({one} {comparison} {other})"),
                format!("({one} {comparison} {})", self.float()),
                format!("({one} {} {} {comparison} {other})", self.pick(&["+", "-", "*", "/"]), self.float()),
                format!("{one}.{}()", self.pick(&["is_nan", "is_finite", "is_infinite"])),
            ],
            Type::Text => vec![
                format!("{}({one}, {other})", self.pick(&["starts_with", "ends_with", "contains_sub"])),
                format!("all_digits({one})"),
                format!("(count_sep({one}, ',') {comparison} {small})"),
                format!("(parse_be({one}) {comparison} {})", self.term(0)),
            ],
            Type::Map(_) => vec![
                format!("{one}.contains_key({small})"),
                format!("({one}.get({small}) == {other}.get({small}))"),
                format!("forall(key: u8, {one}.contains_key(key) ==> {other}.contains_key(key))"),
            ],
            Type::List => vec![
                format!("for_all({one}, |each| each {comparison} {small})"),
                format!("(fold({one}, 0, |each, sum| each + sum) {comparison} {})", self.term(0)),
                format!("({one} is Nil)"),
            ],
            Type::Generic => {
                vec![format!("({one} <= {other})"), format!("(join({one}, {other}) == join({other}, {one}))")]
            }
            Type::Option(_) => vec![format!("({one} is Some)")],
            Type::Shape => vec![format!("({one} is {})", self.pick(&["Dot", "Line", "Cloud"]))],
            Type::Vec(_) => vec![
                format!("({one}[{small}] == {other}.last())"),
                format!("({one}.len() > {small} ==> {one}[{small}] == {one}[0])"),
                format!("({one}.len() <= {other}.len() && {one} == &{other}[..{one}.len()])"),
            ],
            _ => return None,
        };
        self.random.choice(choices)
    }

    /// A call of a spec function that differs from program to program, or of the trait's method.
    fn spec_call(&mut self) -> Option<String> {
        Some(match (self.random.usize(..8), self.place_of(&Type::U8.vec())) {
            (0..=4, Some(bytes)) => format!("tally({bytes})"),
            (0 | 1, _) => format!("series({} % 7)", self.term(0)),
            (2, _) => format!("series({})", self.place_of(&Type::U8)?),
            (3, _) => format!("join({}, {})", self.place_of(&Type::U8)?, self.place_of(&Type::U8)?),
            (4, _) => format!("hidden({})", self.term(0)),
            _ => format!("mix({}, {})", self.term(0), self.term(0)),
        })
    }

    fn about_elements(&mut self, depth: usize) -> Option<String> {
        let (vector, element) = self.vector(|_| true)?;
        let (other, quantifier) = (self.place_of(&element.vec())?, self.pick(&["forall", "exists"]));
        Some(match self.random.usize(..9) {
            8 => self.about_ghost_values(&vector, &other, &element, depth),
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

    /// About the sequences, sets and multisets that two vectors make.
    fn about_ghost_values(&mut self, one: &str, other: &str, element: &Type, depth: usize) -> String {
        let (test, comparison) = (self.predicate(element, depth), self.pick(&["==", "!=", "<="]));
        let collection = self.pick(&["to_set", "to_multiset"]);
        let changed = [
            format!("({one} + {other})"),
            format!("{one}.filter({test})"),
            format!("{one}.reverse()"),
            format!("{one}.take({one}.len() / 2)"),
            format!("(if {one}.len() > 1 {{ {one}.update(0, {one}.last()).drop_last() }} else {{ {one}.skip(0) }})"),
        ];
        let changed = self.random.choice(changed).unwrap();
        match self.random.usize(..5) {
            0 => format!("({changed} == {other})"),
            1 => format!("({changed}.{collection}() {comparison} {other}.{collection}())"),
            2 => {
                let (operator, size) = (self.pick(&["+", "-"]), self.term(0));
                format!("(({changed}.{collection}() {operator} {other}.{collection}()).len() {comparison} {size})")
            }
            3 => format!("({changed}.{collection}().filter({test}).len() {comparison} {other}.len())"),
            _ => format!("({one}.len() > 0 ==> {changed}.index_of_first({one}[0]) == Some({}))", self.term(0)),
        }
    }

    fn predicate(&mut self, element: &Type, depth: usize) -> String {
        self.scoped(|writer| format!("|{}| {}", writer.declare(element, false), writer.fact(depth)))
    }

    pub fn term(&mut self, depth: usize) -> String {
        let written = match (self.random.usize(..16), depth.checked_sub(1)) {
            (0..=2, Some(depth)) => {
                let operator = self.operator(&["+", "+", "-", "-", "*"], &["&", "|", "^"]);
                Some(format!("({} {operator} {})", self.term(depth), self.term(depth)))
            }
            (3, Some(depth)) => {
                let right = if self.one_in(4) { self.term(0) } else { self.random.u8(1..60).to_string() };
                Some(format!("({} {} {right})", self.term(depth), self.operator(&["/", "%"], &["<<", ">>"])))
            }
            (4, Some(depth)) => Some(format!("({} as {})", self.term(depth), self.integer_type())),
            (5, Some(depth)) => {
                Some(format!("(if {} {{ {} }} else {{ -{} }})", self.fact(depth), self.term(depth), self.term(depth)))
            }
            (6, _) => self.place_of(&Type::I32.vec()).map(|vector| format!("total({vector})")),
            (7, _) => self.place_of(&Type::U8.vec()).map(|vector| format!("partial({vector}, {})", self.term(0))),
            (8, _) => Some(self.pick(&["0", "1", "2", "7", "255", "u64::MAX", "i64::MIN"]).into()),
            (9, Some(_)) if self.has_specs => self.spec_call(),
            (10 | 11, _) => self.vector(|element| matches!(element, Type::Int(_))).map(|(vector, _)| {
                let index = self.random.u8(..3);
                format!("(if {vector}.len() > {index} {{ {vector}[{index}] + 0 }} else {{ -1 }})")
            }),
            _ => None,
        };
        written.unwrap_or_else(|| {
            let sizeless = [Type::Bool, Type::Float, Type::Generic, Type::Bag, Type::Range, Type::Shape];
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
