//! The operators and methods that give a value of each type.

use super::Writer;
use super::types::Type;

impl Writer {
    pub fn operator(&mut self, plain: &[&'static str], on_bits: &[&'static str]) -> &'static str {
        let choices = if self.uses_bits && self.random.bool() { on_bits } else { plain };
        self.pick(choices)
    }

    pub fn operation(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let (choice, other) = (self.random.usize(..8), self.familiar_type());
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let (sum, search) = (self.pick(&["+", "-", "*", "/"]), self.pick(&["contains", "starts_with", "ends_with"]));
        let (rounding, extreme) = (self.pick(&["abs", "sqrt", "floor", "ceil"]), self.pick(&["min", "max"]));
        let (int, is_atom) = (self.integer_type(), self.body.is_atom);
        let mut part = |ty: &Type| self.expression(ty, depth);
        Some(match (ty, choice) {
            (Type::Int(int), _) => self.arithmetic(int, depth),
            (Type::Bool, 0) => format!("(!{})", part(ty)),
            (Type::Bool, 1) => format!("({} && {})", part(ty), part(ty)),
            (Type::Bool, 2) => format!("({} || {})", part(ty), part(ty)),
            (Type::Bool, 3..=5) if let Type::Vec(element) = &other => {
                format!("{}.contains({})", part(&other), part(element))
            }
            (Type::Bool, 3..=5) if other == Type::Text => format!("{}.{search}({})", part(&other), part(&other)),
            (Type::Bool, 3..=5) if other == Type::Shape => format!("({} is Line)", part(&other)),
            (Type::Bool, 3..=5) if let Type::Map(_) = other => {
                format!("{}.contains_key({})", part(&other), part(&Type::U8))
            }
            (Type::Bool, _) if let Type::Int(_) | Type::Float | Type::Generic = other => {
                format!("({} {comparison} {})", part(&other), part(&other))
            }
            (Type::Bool, _) => format!("({} == {})", part(&other), part(&other)),
            (Type::Float, 0..=3) => format!("({} {sum} {})", part(ty), part(ty)),
            (Type::Float, 4) => format!("{}.{rounding}()", part(ty)),
            (Type::Float, 5) => format!("{}.{extreme}({})", part(ty), part(ty)),
            (Type::Float, 6) => format!("({} as f64)", part(&int)),
            (Type::Float, _) => format!("(-{})", part(ty)),
            (Type::Generic, _) => format!("join({}, {})", part(ty), part(ty)),
            (Type::Text, 0..=2) => format!("({} + {})", part(ty), part(ty)),
            (Type::Text, 3 | 4) => format!("{}.push_byte({} as u64)", part(ty), part(&Type::U8)),
            (Type::Text, 5) => format!("{}.trim()", part(ty)),
            (Type::Text, 6) => format!("{}.to_string()", part(&Type::U64)),
            (Type::Text, _) => format!("({} + \"z\").slice(0, {} % 2)", part(ty), part(&Type::U64)),
            (Type::Vec(element), 0..=2) if **element == Type::Text => format!("{}.split(',')", part(element)),
            (Type::Vec(_), 3 | 4) => {
                let vector = self.place_of(ty)?;
                format!("({{ let part: {ty} = &{vector}[{vector}.len() / 2..]; part }})")
            }
            (Type::Vec(element), 5) if !is_atom => format!("[{}; {} % 3]", part(element), part(&Type::U64)),
            (Type::Vec(_), 6) if self.is_daring() => {
                let (vector, start) = (self.place_of(ty)?, self.random.u8(..3));
                format!("({{ let part: {ty} = &{vector}[{start}..{}]; part }})", self.index(&vector, 0))
            }
            _ => return None,
        })
    }

    fn arithmetic(&mut self, int: &'static str, depth: usize) -> String {
        let (ty, choice) = (Type::Int(int), self.random.usize(..24));
        let (sum, quotient) = (self.pick(&["+", "+", "-", "*"]), self.pick(&["/", "%"]));
        let (bits, shift) = (self.pick(&["&", "|", "^"]), self.pick(&["<<", ">>"]));
        let method = self.pick(&[
            "min",
            "max",
            "wrapping_add",
            "wrapping_sub",
            "wrapping_mul",
            "saturating_add",
            "saturating_sub",
        ]);
        let source = self
            .place(|place| matches!(place.ty, Type::Int(_) | Type::Float | Type::Vec(_) | Type::Text | Type::Map(_)));
        let (is_daring, uses_bits, small) = (self.is_daring(), self.uses_bits, self.random.u8(1..9));
        let is_atom = self.body.is_atom;
        let mut part = || self.expression(&ty, depth);
        match (choice, source) {
            (0..=4, _) if is_daring => format!("({} {sum} {})", part(), part()),
            (0, _) => format!("({} % 11 * ({} % 11))", part(), part()),
            (1..=3, _) => format!("({} / 2 + {} % 50)", part(), part()),
            (4 | 5, _) => format!("({} {quotient} {small})", part()),
            (6 | 7, _) if is_daring => format!("({} {quotient} {})", part(), part()),
            (6 | 7, _) => format!("({} {quotient} {}.max(1))", part(), part()),
            (8, Some(source)) if is_daring && source.ty == ty => format!("({} ** 2)", source.text),
            (9, _) if is_daring => format!("({} {shift} {})", part(), part()),
            (9 | 10, _) if uses_bits => format!("({} {shift} ({} & 7))", part(), part()),
            (12, _) if uses_bits => format!("(!{})", part()),
            (11, _) if int.starts_with('i') => format!("(-{})", part()),
            (18.., Some(source)) if let Type::Int(_) | Type::Float = source.ty => {
                format!("({} as {int})", self.expression(&source.ty, depth))
            }
            (18 | 19, Some(source)) if source.ty == Type::Text => {
                let (text, other) = (source.text, self.expression(&Type::Text, 0));
                let read = [
                    format!("{text}.find({other}).unwrap_or(9)"),
                    format!("parse_u64({text}).unwrap_or(9)"),
                    format!("{text}.byte_at(1)"),
                ];
                format!("({} as {int})", self.pick(&read[..2 + usize::from(is_daring)]))
            }
            (18..=20, Some(source)) if source.ty == ty.clone().vec() && !is_atom => {
                let adapter =
                    self.pick(&["", ".rev()", ".skip(1)", ".step_by(2)", ".filter(|x| x % 2 == 0)", ".map(|x| x / 2)"]);
                let consumer = self.pick(&["max()", "min()", "last()", "find(|x| x > 1)", "nth(1)"]);
                format!("{}.iter(){adapter}.{consumer}.unwrap_or({small})", source.text)
            }
            (18.., Some(source)) => format!("({}.len() as {int})", self.expression(&source.ty, depth)),
            (15, _) if is_daring => format!("{}.rem_euclid({})", part(), part()),
            (15, _) => format!("{int}::try_from({} as i64 / 2).unwrap_or({small})", part()),
            (16, _) => format!("{}.checked_add({}).unwrap_or({small})", part(), part()),
            (13.., _) if uses_bits => format!("({} {bits} {})", part(), part()),
            (13 | 14, _) => format!("((({} as i64) % 200 * 2 - 100) as {int})", part()),
            _ => format!("{}.{method}({})", part(), part()),
        }
    }
}
