//! Statements: bindings, changes in place, loops and jumps. Each ends its line.

use super::Writer;
use super::types::Type;

impl Writer {
    /// `nesting` is how many more blocks may open inside them.
    pub fn statements(&mut self, count: usize, nesting: usize) -> String {
        (0..count).map(|_| self.statement(nesting)).collect()
    }

    fn block(&mut self, nesting: usize) -> String {
        let count = self.random.usize(1..3);
        self.scoped(|writer| format!("{{\n{}}}", writer.statements(count, nesting - 1)))
    }

    pub fn statement(&mut self, nesting: usize) -> String {
        let depth = nesting.max(1);
        let written = match self.random.usize(..20) {
            0 | 1 if nesting > 0 => {
                let condition = self.expression(&Type::Bool, depth);
                Some(format!("if {condition} {} else {}", self.block(nesting), self.block(nesting)))
            }
            2..=4 if nesting > 0 => Some(self.scoped(|writer| writer.looping(nesting))),
            5 if nesting > 0 => self.matching(|writer| writer.block(nesting)),
            6 if nesting > 0 => {
                let result = self.body.result.clone().unwrap();
                let jump = match self.body.in_loop && !self.one_in(4) {
                    true => self.pick(&["break", "continue"]).into(),
                    false => format!("return {}", self.expression(&result, 1)),
                };
                Some(format!("if {} {{ {jump}; }}", self.expression(&Type::Bool, depth)))
            }
            7 if nesting > 0 && self.body.is_annotated => Some(format!("assert {};", self.likely_fact())),
            17 if nesting > 0 && self.body.is_annotated => self.place(|_| true).map(|place| {
                let ghost = self.scoped(|writer| writer.declare(&place.ty, false));
                let (between, text) = (self.statement(0), place.text);
                format!("ghost let {ghost} = {text};\n{between}assert {ghost} == {text} || ({});", self.likely_fact())
            }),
            8 | 9 => {
                let callee = self.random.choice(self.callees.clone());
                callee.and_then(|callee| {
                    let call = self.call(&callee, depth - 1)?;
                    Some(format!("let {} = {call};", self.declare(&callee.result, false)))
                })
            }
            10..=16 => self.change(nesting),
            _ => None,
        };
        written.unwrap_or_else(|| {
            let (ty, is_mutable) = (self.familiar_type(), !self.one_in(3));
            let value = self.expression(&ty, nesting);
            format!("let {}{}: {ty} = {value};", if is_mutable { "mut " } else { "" }, self.declare(&ty, is_mutable))
        }) + "\n"
    }

    fn looping(&mut self, nesting: usize) -> String {
        let end = match self.vector(|_| true) {
            Some((vector, _)) if self.random.bool() => format!("{vector}.len() % 8"),
            _ => format!("{} % 5", self.expression(&Type::U64, 1)),
        };
        let (counter, outer) = (self.declare(&Type::U64, false), std::mem::replace(&mut self.body.in_loop, true));
        let invariant = if self.body.is_annotated { format!("  inv {}\n", self.likely_fact()) } else { String::new() };
        let body = self.block(nesting);
        self.body.in_loop = outer;
        match self.random.bool() {
            true => format!("for {counter} in 0..{end}\n{invariant}{body}"),
            false => format!(
                "let mut {counter}: u64 = {end};\nwhile {counter} > 0\n{invariant}  dec {counter}\n{{ {counter} -= 1;{}",
                &body[1..]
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
        let operators = if self.is_daring() { &["+", "-", "*"] } else { &["^", "|", "&"] };
        let change = match (&ty, self.random.usize(..8)) {
            (Type::Int(_), 0..=3) => {
                format!("{text} {}= {};", self.pick(operators), self.expression(&ty, depth))
            }
            (Type::Text, 0..=4) => format!("{text} = {text} + {};", self.expression(&ty, depth)),
            (Type::Vec(element), 0..=2) => format!("{text}.push({});", self.expression(element, depth)),
            (Type::Vec(_), 3) => format!("if {text}.len() != 0 {{ {text}.pop_last(); }}"),
            (Type::Vec(element), 4) => format!("{text}.insert({text}.len() / 2, {});", self.expression(element, depth)),
            (Type::Vec(_), 5) => format!("if {text}.len() > 1 {{ {text}.remove({}); }}", self.index(&text, depth)),
            (Type::Vec(_), 6) => format!("if {text}.len() > 0 {{ {text}.swap(0, {}); }}", self.index(&text, depth)),
            (Type::Vec(_), 7) if guard.is_empty() && self.random.bool() => {
                format!("if {text}.len() > 0 {{ swap_ends(&mut {text}[1..]); }}")
            }
            (Type::Range, 0..=3) => format!("{text}.hi |= {};", self.expression(&Type::U8, depth)),
            (Type::Map(value), 0..=3) => {
                format!("{text}.insert({}, {});", self.expression(&Type::U8, depth), self.expression(value, depth))
            }
            (Type::Map(_), 4 | 5) => format!("{text}.remove({});", self.expression(&Type::U8, depth)),
            _ => format!("{text} = {};", self.expression(&ty, depth)),
        };
        Some(if guard.is_empty() || self.one_in(3) && self.is_daring() {
            change
        } else {
            format!("if {guard} {{ {change} }}")
        })
    }
}
