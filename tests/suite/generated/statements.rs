//! Statements: bindings, changes in place, loops and jumps. Each ends its line.

use super::Writer;
use super::clauses::Kind;
use super::functions::{Passing, Signature};
use super::types::Type;

impl Writer {
    /// `nesting` is how many more blocks may open inside them.
    pub fn statements(&mut self, count: usize, nesting: usize) -> String {
        (0..count).map(|_| self.statement(nesting)).collect()
    }

    pub fn block(&mut self, nesting: usize) -> String {
        let count = self.random.usize(1..3);
        self.scoped(|writer| format!("{{\n{}}}", writer.statements(count, nesting - 1)))
    }

    pub fn statement(&mut self, nesting: usize) -> String {
        let depth = if self.learns() { 1 } else { nesting.max(1) };
        let written = match self.random.usize(..20) {
            0 | 1 if nesting > 0 => {
                let condition = self.expression(&Type::Bool, depth);
                Some(format!("if {condition} {} else {};", self.block(nesting), self.block(nesting)))
            }
            2..=4 if nesting > 0 => Some(self.scoped(|writer| writer.looping(nesting))),
            5 if nesting > 0 => self.matching(|writer| writer.block(nesting)).map(|text| text + ";"),
            6 if nesting > 0 => {
                let result = self.body.result.clone().unwrap();
                let jump = match self.body.in_loop && !self.one_in(4) {
                    true => self.pick(&["break", "continue"]).into(),
                    false => format!("return {}", self.expression(&result, 1)),
                };
                Some(format!("if {} {{ {jump}; }};", self.expression(&Type::Bool, depth)))
            }
            7 if self.body.is_annotated && nesting > 0 => Some(self.clause(Kind::Assertion)),
            17 if self.learns() && nesting > 0 => self.place(|_| true).map(|place| {
                let ghost = self.scoped(|writer| writer.declare(&place.ty, false));
                let (between, text) = (self.statement(0), place.text);
                let help = self.pick(&[
                    "",
                    " by { assert 1 + 1 == 2; }",
                    " by { reveal(hidden); }",
                    " by (compute)",
                    " by { hide(hidden); }",
                ]);
                format!("ghost let {ghost} = {text};\n{between}assert {ghost} == {text}{help};")
            }),
            17 if nesting > 0 && self.body.is_annotated => self.place(|_| true).map(|place| {
                let ghost = self.scoped(|writer| writer.declare(&place.ty, false));
                let (between, text) = (self.statement(0), place.text);
                let (update, fact) =
                    (format!("ghost if {ghost} != {text} {{ {ghost} = {text}; }};"), self.likely_fact());
                let update = if fact.len() % 2 == 0 { &update } else { "" };
                format!("ghost let mut {ghost} = {text};\n{between}{update}assert {ghost} == {text} || ({fact});")
            }),
            8 | 9 => self.random.choice(self.callees.clone()).and_then(|callee| self.calling(&callee, depth - 1)),
            10..=16 => self.change(nesting.min(depth)),
            18 if nesting > 0 && !self.body.is_atom => self.rewritten_form(nesting),
            _ if self.learns() && nesting == 0 => self.change(0),
            _ => None,
        };
        let written = written.map(|text| text + "\n");
        written.unwrap_or_else(|| {
            let (ty, is_mutable) = (self.familiar_type(), !self.one_in(3));
            self.binding(&ty, is_mutable, nesting.min(depth))
        })
    }

    pub fn binding(&mut self, ty: &Type, is_mutable: bool, depth: usize) -> String {
        let (value, written) = (self.expression(ty, depth), self.refined(ty));
        let keyword = if is_mutable && !self.body.is_atom { "let mut" } else { "let" };
        format!("{keyword} {}: {written} = {value};\n", self.declare(ty, is_mutable))
    }

    /// Binds what it must lend, and then what the callee gives.
    pub fn calling(&mut self, callee: &Signature, depth: usize) -> Option<String> {
        let lent = callee.parameters.iter().filter(|(_, passing)| *passing == Passing::Lent);
        let copies: String = lent.map(|(ty, _)| self.binding(ty, true, 0)).collect();
        Some(match &callee.result {
            Some(result) => {
                // One argument may have taken a field of the only variable that suits another.
                let Some(call) = self.call(callee, depth) else { return Some(copies) };
                format!("{copies}let {} = {call};\n", self.declare(result, false))
            }
            None => {
                let arguments: Option<Vec<_>> =
                    callee.parameters.iter().map(|(ty, _)| self.lemma_argument(ty)).collect();
                format!("{}({});\n", callee.name, arguments?.join(", "))
            }
        })
    }

    /// An integer need not fit its type.
    fn lemma_argument(&mut self, ty: &Type) -> Option<String> {
        if let Type::Int(_) = ty {
            Some(format!("{} + {}", self.term(0), self.random.u8(..3)))
        } else {
            self.place_of(ty)
        }
    }

    fn looping(&mut self, nesting: usize) -> String {
        let vector = self.vector(|_| true);
        let end = match (&vector, self.place(|place| matches!(place.ty, Type::Int(_)))) {
            (Some((vector, _)), _) if self.random.bool() => format!("{} % 8", self.length(vector)),
            (_, Some(place)) if self.learns() && !self.one_in(4) => format!("({} as u64) % 5", place.text),
            _ => format!("{} % 5", self.expression(&Type::U64, 1)),
        };
        let (form, outer) = (self.random.usize(..7), std::mem::replace(&mut self.body.in_loop, true));
        let walked = vector.filter(|_| form == 0);
        let counter = if walked.is_some() { String::new() } else { self.declare(&Type::U64, false) };
        let invariant = if self.body.is_annotated { self.clause(Kind::Invariant) } else { String::new() };
        let element = walked.map(|(vector, element)| (vector, self.declare(&element, false)));
        let jump = self
            .one_in(3)
            .then(|| format!("if {} {{ {}; }};\n", self.expression(&Type::Bool, 1), self.pick(&["break", "continue"])));
        let block = self.block(nesting);
        let (jump, inside) = (jump.unwrap_or_default(), &block[1..block.len() - 1]);
        let body = if self.random.bool() { format!("\n{jump}{inside}") } else { format!("{inside}{jump}") };
        self.body.in_loop = outer;
        let (start, up) = (format!("let mut {counter}: u64 ="), format!("{counter}_end - {counter}"));
        match (form, element) {
            (_, Some((vector, element))) => {
                format!("let {element}_all = {vector};\nfor {element} in {element}_all\n{invariant}{{{body}}};")
            }
            (2, _) if self.one_in(3) => {
                let adapter = self.pick(&["rev()", "step_by(2)", "skip(1).rev()"]);
                format!("for {counter} in (0..{end}).{adapter}\n{invariant}{{{body}}};")
            }
            (0..=2, _) => {
                format!("for {counter} in {}{end}\n{invariant}{{{body}}};", self.pick(&["0..", "0..", "2..", "1..="]))
            }
            (3 | 4, _) => format!(
                "{start} {end};\nwhile {counter} > 0\n{invariant}{}{{ {counter} -= 1;{body}}};",
                self.measure(&counter, "")
            ),
            (5, _) => format!(
                "let {counter}_end: u64 = {end};\n{start} 0;\nwhile {counter} < {counter}_end\n{invariant}{}{{ {counter} += 1;{body}}};",
                self.measure(&format!("({up})"), "")
            ),
            _ => format!(
                "{start} {end};\nloop\n{invariant}{}{{ if {counter} == 0 {{ break; }}; {counter} -= 1;{body}}};",
                self.measure(&counter, "")
            ),
        }
    }

    fn change(&mut self, depth: usize) -> Option<String> {
        let place = self.place(|place| place.is_mutable)?;
        let (mut text, mut ty, mut guard) = (place.text, place.ty, String::new());
        if let Type::Vec(element) = ty.clone()
            && self.one_in(3)
        {
            guard = format!("{text}.len() > 0");
            (text, ty) = (format!("{text}[{}]", self.index(&text, depth.min(1))), *element);
        }
        let operator =
            if self.is_daring() { self.pick(&["+", "-", "*"]) } else { self.operator(&[""], &["^", "|", "&"]) };
        let change = match (&ty, self.random.usize(..8)) {
            (Type::Int(_), 0..=3) => format!("{text} {operator}= {};", self.expression(&ty, depth)),
            (Type::Int(_), 4) => format!("if {text} < 100 {{ {text} += 1; }};"),
            (Type::Text, 0..=4) => format!("{text} = {text} + {};", self.expression(&ty, depth)),
            (Type::Vec(element), 0..=2) => format!("{text}.push({});", self.expression(element, depth)),
            (Type::Vec(_), 3) => format!("if {text}.len() != 0 {{ {text}.pop_last(); }};"),
            (Type::Vec(element), 4) => format!("{text}.insert({text}.len() / 2, {});", self.expression(element, depth)),
            (Type::Vec(_), 5) => format!("if {text}.len() > 1 {{ {text}.remove({}); }};", self.index(&text, depth)),
            (Type::Vec(_), 6) => format!("if {text}.len() > 0 {{ {text}.swap(0, {}); }};", self.index(&text, depth)),
            (Type::Vec(_), 7) if guard.is_empty() && self.random.bool() => {
                format!("if {text}.len() > 0 {{ swap_ends(&mut {text}[1..]); }};")
            }
            (Type::Vec(element), 7) if self.is_daring() => {
                let (index, value) = (self.random.u8(..3), self.expression(element, 0));
                let changes =
                    [format!("remove({index})"), format!("insert({index}, {value})"), format!("swap({index}, 1)")];
                let emptying = self.pick(&["pop_last()", "pop()", "clear()"]).to_owned();
                format!("{text}.{};", if self.random.bool() { self.pick(&changes) } else { emptying })
            }
            (Type::Range, 0..=3) => format!("{text}.hi = {text}.hi.max({});", self.expression(&Type::U8, depth)),
            (Type::Map(value), 0..=3) => {
                format!("{text}.insert({}, {});", self.expression(&Type::U8, depth), self.expression(value, depth))
            }
            (Type::Map(value), 6) if !self.body.is_atom => {
                let [key, first, last] = [&Type::U8, &**value, &**value].map(|ty| self.expression(ty, 0));
                format!("*{text}.entry({key}).or_insert({first}) = {last};")
            }
            (Type::Vec(element), 7) if !self.body.is_atom && self.random.bool() => {
                let (count, value) = (self.random.u8(..3), self.expression(element, 0));
                let changes = [
                    "reverse()".into(),
                    format!("truncate({count})"),
                    format!("resize({count}, {value})"),
                    format!(
                        "retain(|each| each != {})",
                        self.scoped(|writer| writer.place_of(element)).unwrap_or("each".into())
                    ),
                ];
                format!("{text}.{};", self.pick(&changes))
            }
            (Type::Map(_), 4 | 5) => format!("{text}.remove({});", self.expression(&Type::U8, depth)),
            _ => format!("{text} = {};", self.expression(&ty, depth.max(usize::from(self.learns())))),
        };
        Some(if guard.is_empty() || self.one_in(3) && self.is_daring() {
            change
        } else {
            format!("if {guard} {{ {change} }};")
        })
    }
}
