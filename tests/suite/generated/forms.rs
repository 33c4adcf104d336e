//! Statements that the checker rewrites: borrows, labels, early exits, late values and invariants that lapse.

use super::Writer;
use super::types::Type;

impl Writer {
    pub fn rewritten_form(&mut self, nesting: usize) -> Option<String> {
        match self.random.usize(..8) {
            0..=2 => self.borrowing(),
            3 => self.lapsing(nesting),
            4 => Some(self.labelled_loops(nesting)),
            5 => Some(self.labelled_block(nesting)),
            6 => self.leaving_early(),
            _ => Some(self.late_value()),
        }
    }

    fn fresh(&mut self) -> String {
        self.scoped(|writer| writer.declare(&Type::Bool, false))
    }

    /// The value to store is computed first, so that nothing reads the place while it is borrowed.
    fn borrowing(&mut self) -> Option<String> {
        let place = self.place(|place| place.is_mutable)?;
        let (text, stored, borrow) = (&place.text, self.fresh(), self.fresh());
        let operator = |ty: &Type| if matches!(ty, Type::Int(_)) { "^" } else { "" };
        let write = |ty: &Type| format!("*{borrow} {}= {stored};", operator(ty));
        let (ty, change) = match (&place.ty, self.random.usize(..3)) {
            (Type::Vec(part), 0) => (&**part, format!("for {borrow} in {text}.iter_mut() {{ {} }};", write(part))),
            (Type::Vec(part), 1) => {
                let lent = format!("let {borrow} = &mut {text}[{}];", self.index(text, 1));
                (&**part, format!("if {text}.len() > 0 {{ {lent} {} }};", write(part)))
            }
            (Type::Option(part), 0 | 1) => {
                (&**part, format!("if let Some({borrow}) = &mut {text} {{ {} }};", write(part)))
            }
            (ty, _) => (ty, format!("let {borrow} = &mut {text};\n{}", write(ty))),
        };
        Some(format!("let {stored}: {ty} = {};\n{change}", self.expression(ty, 1)))
    }

    /// What comes between the two changes may look at the range, or leave.
    fn lapsing(&mut self, nesting: usize) -> Option<String> {
        let range = self.place(|place| place.is_mutable && place.ty == Type::Range)?.text;
        let (lo, count) = (self.expression(&Type::U8, 1), self.random.usize(..2));
        let between = self.statements(count, nesting - 1);
        Some(format!("{range}.lo = {lo};\n{between}{range}.hi = {range}.hi.max({range}.lo);"))
    }

    fn labelled_loops(&mut self, nesting: usize) -> String {
        let (label, outer) = (self.fresh(), std::mem::replace(&mut self.body.in_loop, true));
        let (test, jump) = (self.expression(&Type::Bool, 1), self.pick(&["break", "continue"]));
        let (inner, after) = (self.block(nesting), self.scoped(|writer| writer.statement(0)));
        self.body.in_loop = outer;
        format!(
            "'{label}: for _ in 0..2 {{\nfor _ in 0..2 {{ {inner}; if {test} {{ {jump} '{label}; }}; }};\n{after}}};"
        )
    }

    fn labelled_block(&mut self, nesting: usize) -> String {
        let (label, outer) = (self.fresh(), std::mem::replace(&mut self.body.in_loop, false));
        let (ty, test) = (self.familiar_type(), self.expression(&Type::Bool, 1));
        let (early, rest, last) = (self.expression(&ty, 1), self.block(nesting), self.expression(&ty, 1));
        self.body.in_loop = outer;
        let name = self.declare(&ty, false);
        format!("let {name}: {ty} = '{label}: {{ if {test} {{ break '{label} {early}; }}; {rest}; {last} }};")
    }

    fn leaving_early(&mut self) -> Option<String> {
        let place = self.place(|place| matches!(place.ty, Type::Option(_)))?;
        let (Type::Option(content), result) = (&place.ty, self.body.result.clone()?) else { return None };
        if matches!(result, Type::Option(_)) {
            return Some(format!("let {} = {}?;", self.declare(content, false), place.text));
        }
        let otherwise = self.expression(&result, 1);
        Some(format!("let Some({}) = {} else {{ return {otherwise}; }};", self.declare(content, false), place.text))
    }

    fn late_value(&mut self) -> String {
        let (ty, test) = (self.familiar_type(), self.expression(&Type::Bool, 1));
        let (first, second) = (self.expression(&ty, 1), self.expression(&ty, 1));
        let name = self.declare(&ty, false);
        format!("let {name}: {ty};\nif {test} {{ {name} = {first}; }} else {{ {name} = {second}; }};")
    }
}
