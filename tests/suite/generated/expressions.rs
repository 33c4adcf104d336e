//! Expressions of code. Some change variables as they are evaluated, so that the order of evaluation shows.

use super::types::Type;
use super::{Passing, Signature, Writer};

impl Writer {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.place_of(ty).filter(|_| !self.one_in(6)).unwrap_or_else(|| self.made(ty, 0));
        };
        let written = match self.random.usize(..16) {
            0 => {
                let [then, otherwise] = [(); 2].map(|()| self.expression(ty, depth));
                Some(format!("(if {} {{ {then} }} else {{ {otherwise} }})", self.expression(&Type::Bool, depth)))
            }
            1 | 2 => self.matching(|writer| writer.expression(ty, depth)).map(|text| format!("({text})")),
            3 => Some(self.scoped(|writer| format!("({{ {}{} }})", writer.statement(0), writer.expression(ty, depth)))),
            4 | 5 => self.element(ty, depth),
            6 | 7 => {
                let callees = self.callees.iter().filter(|callee| callee.result == *ty).cloned().collect::<Vec<_>>();
                self.random.choice(callees).and_then(|callee| self.call(&callee, depth))
            }
            8 | 9 => self.recursion(ty, depth),
            10 => Some(self.made(ty, depth)),
            11 => self.place_of(ty),
            _ => None,
        };
        written.or_else(|| self.operation(ty, depth)).unwrap_or_else(|| self.expression(ty, 0))
    }

    pub fn literal(&mut self, int: &str) -> String {
        match self.random.usize(..24) {
            0 => format!("{int}::MAX"),
            1 => format!("{int}::MIN"),
            2..=4 if int.starts_with('i') => format!("(-{}{int})", self.random.u8(1..4)),
            5 | 6 => format!("{}{int}", self.random.u8(..128)),
            _ => format!("{}{int}", self.random.u8(..6)),
        }
    }

    /// A literal, whose parts may be any expressions. Each says its own type.
    fn made(&mut self, ty: &Type, depth: usize) -> String {
        let (is_empty, spread) = (self.one_in(4), if self.is_daring() { 3 } else { 2 });
        let mut part = |ty: &Type| self.expression(ty, depth);
        match ty {
            Type::Bool => self.random.bool().to_string(),
            Type::Int(int) => self.literal(int),
            Type::Text => self.pick(&[r#""""#, r#""a""#, r#""12""#, r#"" a,b ""#, r#""\"{}\\\n\xff""#]).into(),
            Type::Vec(_) if is_empty => format!("({{ let none: {ty} = Vec::new(); none }})"),
            Type::Vec(element) => format!("({{ let some: {ty} = [{}, {}]; some }})", part(element), part(element)),
            Type::Option(_) if is_empty => format!("({{ let none: {ty} = None; none }})"),
            Type::Option(content) => format!("Some({})", part(content)),
            Type::Pair(first, second) => format!("({}, {})", part(first), part(second)),
            Type::Map(value) => format!("Map::from([({}, {})])", part(&Type::U8), part(value)),
            Type::Bag => {
                let [name, items, count] = [Type::Text, Type::I32.vec(), Type::U8].map(|ty| part(&ty));
                format!("(Bag {{ name: {name}, items: {items}, count: {count} }})")
            }
            Type::Range => format!("(Range {{ lo: {} % {spread}, hi: {} | 1 }})", part(&Type::U8), part(&Type::U8)),
            Type::Shape if is_empty => format!("Line({})", part(&Type::I16)),
            Type::Shape => format!("(Cloud {{ points: {}, weight: {} }})", part(&Type::U8.vec()), part(&Type::U64)),
            Type::List if is_empty || depth == 0 => "Nil".into(),
            Type::List => format!("Cons({}, Box::new({}))", part(&Type::U8), part(ty)),
        }
    }

    /// Nearly always in bounds, unless the sequence is empty.
    pub fn index(&mut self, sequence: &str, depth: usize) -> String {
        match self.random.usize(..8) {
            0 if self.is_daring() => self.expression(&Type::U64, depth),
            1 | 2 => "0".into(),
            3 | 4 => format!("{sequence}.len() / 2"),
            _ => format!("{} % {sequence}.len()", self.expression(&Type::U64, depth)),
        }
    }

    fn element(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let (vector, _) = self.vector(|element| element == ty)?;
        let (index, other) = (self.index(&vector, depth), self.expression(ty, depth));
        Some(match self.random.usize(..8) {
            0 if self.is_daring() => format!("{vector}[{index}]"),
            1 if self.is_daring() => format!("{vector}.last()"),
            2 | 3 => format!("first_or(&{vector}, {other})"),
            _ => format!("(if {vector}.len() > 0 {{ {vector}[{index}] }} else {{ {other} }})"),
        })
    }

    /// A `match` on something in scope.
    pub fn matching(&mut self, mut arm: impl FnMut(&mut Self) -> String) -> Option<String> {
        let place = self.place(|place| !matches!(place.ty, Type::Bool | Type::Text | Type::Bag | Type::Range))?;
        let mut subject = place.text;
        let patterns: Vec<(&str, Vec<Type>)> = match place.ty.clone() {
            Type::Int(_) => vec![("0", vec![]), ("1 | 2", vec![]), ("@ if @ > 9", vec![place.ty]), ("_", vec![])],
            Type::Vec(element) => vec![("[]", vec![]), ("[@, ..#]", vec![*element, place.ty])],
            Type::Option(content) => vec![("Some(@)", vec![*content]), ("None", vec![])],
            Type::Pair(first, second) => vec![("(@, #)", vec![*first, *second])],
            Type::Map(value) => {
                subject = format!("{subject}.get({})", self.literal("u8"));
                vec![("None", vec![]), ("Some(@)", vec![*value])]
            }
            Type::Shape => vec![
                ("Dot", vec![]),
                ("Line(@)", vec![Type::I16]),
                ("Cloud { points: @, weight: # }", vec![Type::U8.vec(), Type::U64]),
            ],
            _ => vec![("Nil", vec![]), ("Cons(@, #)", vec![Type::U8, Type::List])],
        };
        let arms = patterns.into_iter().map(|(pattern, bound)| {
            self.scoped(|writer| {
                let mut pattern = pattern.to_owned();
                for (mark, ty) in ["@", "#"].into_iter().zip(&bound) {
                    pattern = pattern.replace(mark, &writer.declare(ty, false));
                    if *ty == Type::List {
                        let boxed = writer.body.scope.last_mut().unwrap();
                        boxed.name = format!("(*{})", boxed.name);
                    }
                }
                format!("{pattern} => {}", arm(writer))
            })
        });
        Some(format!("match {subject} {{ {} }}", arms.collect::<Vec<_>>().join(", ")))
    }

    pub fn call(&mut self, callee: &Signature, depth: usize) -> Option<String> {
        Some(format!("{}({})", callee.name, self.arguments(&callee.parameters, depth)?))
    }

    fn recursion(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let own = self.body.own.clone().filter(|own| own.result == *ty)?;
        let (others, last) = (self.arguments(&own.parameters[1..], depth)?, self.expression(ty, depth));
        Some(format!("(if v1 > 0 {{ {}(v1 / 8, {others}) }} else {{ {last} }})", own.name))
    }

    /// A variable that is lent is in no other argument.
    fn arguments(&mut self, parameters: &[(Type, Passing)], depth: usize) -> Option<String> {
        self.scoped(|writer| {
            let mut arguments = vec![String::new(); parameters.len()];
            for (argument, (ty, passing)) in arguments.iter_mut().zip(parameters) {
                if *passing == Passing::Lent {
                    let place = writer.place(|place| place.is_mutable && place.ty == *ty)?;
                    writer.body.scope.retain(|variable| variable.name != place.root);
                    *argument = format!("&mut {}", place.text);
                }
            }
            for (argument, (ty, passing)) in arguments.iter_mut().zip(parameters).filter(|(text, _)| text.is_empty()) {
                *argument = format!("{}{}", passing.prefix(), writer.expression(ty, depth));
            }
            Some(arguments.join(", "))
        })
    }

    fn operation(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let (choice, other) = (self.random.usize(..8), self.familiar_type());
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let mut part = |ty: &Type| self.expression(ty, depth);
        Some(match (ty, choice) {
            (Type::Int(int), _) => self.arithmetic(int, depth),
            (Type::Bool, 0) => format!("(!{})", part(ty)),
            (Type::Bool, 1) => format!("({} && {})", part(ty), part(ty)),
            (Type::Bool, 2) => format!("({} || {})", part(ty), part(ty)),
            (Type::Bool, 3..=5) if let Type::Vec(element) = &other => {
                format!("{}.contains({})", part(&other), part(element))
            }
            (Type::Bool, 3..=5) if other == Type::Text => format!("{}.contains({})", part(&other), part(&other)),
            (Type::Bool, 3..=5) if other == Type::Shape => format!("({} is Line)", part(&other)),
            (Type::Bool, 3..=5) if let Type::Map(_) = other => {
                format!("{}.contains_key({})", part(&other), part(&Type::U8))
            }
            (Type::Bool, _) if let Type::Int(_) = other => format!("({} {comparison} {})", part(&other), part(&other)),
            (Type::Bool, _) => format!("({} == {})", part(&other), part(&other)),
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
            _ => return None,
        })
    }

    fn arithmetic(&mut self, int: &'static str, depth: usize) -> String {
        let (ty, choice) = (Type::Int(int), self.random.usize(..20));
        let (sum, quotient) = (self.pick(&["+", "+", "-", "*"]), self.pick(&["/", "%"]));
        let (bits, shift) = (self.pick(&["&", "|", "^"]), self.pick(&["<<", ">>"]));
        let source = self.place(|place| matches!(place.ty, Type::Int(_) | Type::Vec(_) | Type::Text | Type::Map(_)));
        let is_daring = self.is_daring();
        let mut part = || self.expression(&ty, depth);
        match (choice, source) {
            (0..=3, _) if is_daring => format!("({} {sum} {})", part(), part()),
            (0 | 1, _) => format!("({} % 11 * ({} % 11))", part(), part()),
            (2..=5, _) => format!("({} / 2 + {} % 50)", part(), part()),
            (6, _) if is_daring => format!("({} {quotient} {})", part(), part()),
            (7 | 8, _) => format!("({} {quotient} ({} | 1))", part(), part()),
            (9, _) if is_daring => format!("({} {shift} {})", part(), part()),
            (10, _) => format!("({} {shift} ({} & 7))", part(), part()),
            (11, _) if int.starts_with('i') => format!("(-{})", part()),
            (14.., Some(source)) if let Type::Int(_) = source.ty => {
                format!("({} as {int})", self.expression(&source.ty, depth))
            }
            (14.., Some(source)) => format!("({}.len() as {int})", self.expression(&source.ty, depth)),
            _ => format!("({} {bits} {})", part(), part()),
        }
    }
}
