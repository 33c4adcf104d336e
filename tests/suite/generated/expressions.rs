//! Expressions of code. Some change variables as they are evaluated, so that the order of evaluation shows.

use super::Writer;
use super::functions::{Passing, Signature};
use super::types::Type;

impl Writer {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.place_of(ty).filter(|_| !self.one_in(4)).unwrap_or_else(|| self.made(ty, 0));
        };
        let written = match self.random.usize(..if self.learns() { 24 } else { 17 }) {
            0 => {
                let [then, otherwise] = [(); 2].map(|()| self.expression(ty, depth));
                Some(format!("(if {} {{ {then} }} else {{ {otherwise} }})", self.expression(&Type::Bool, depth)))
            }
            1 | 2 => self.matching(|writer| writer.expression(ty, depth)).map(|text| format!("({text})")),
            3 => Some(self.scoped(|writer| format!("({{ {}{} }})", writer.statement(0), writer.expression(ty, depth)))),
            4 | 5 => self.element(ty, depth),
            6 | 7 => {
                let callees = self.callees.iter().filter(|callee| callee.result.as_ref() == Some(ty));
                self.random.choice(callees.cloned().collect::<Vec<_>>()).and_then(|callee| self.call(&callee, depth))
            }
            8 | 9 => self.recursion(ty, depth),
            10 => Some(self.made(ty, depth)),
            11 => self.place_of(ty),
            12 => self.indirectly(ty, depth),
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

    pub fn float(&mut self) -> &'static str {
        self.pick(&["0.0", "(-0.0)", "1.0", "(-1.5)", "0.1", "255.5", "1e308", "f64::INFINITY", "f64::NAN"])
    }

    /// A literal, whose parts may be any expressions. Each says its own type.
    fn made(&mut self, ty: &Type, depth: usize) -> String {
        let (is_empty, spread) = (self.one_in(4), if self.is_daring() { 3 } else { 2 });
        let mut part = |ty: &Type| self.expression(ty, depth);
        match ty {
            Type::Bool => self.random.bool().to_string(),
            Type::Int(int) => self.literal(int),
            Type::Float => self.float().into(),
            Type::Generic => self.place_of(ty).unwrap(),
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
            Type::Range => format!("(Range {{ lo: {} % {spread}, hi: {}.max(1) }})", part(&Type::U8), part(&Type::U8)),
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
            _ => format!("{} % {}", self.expression(&Type::U64, depth), self.length(sequence)),
        }
    }

    /// As a `u64`.
    pub fn length(&self, sequence: &str) -> String {
        if self.body.is_atom { format!("(len({sequence}) as u64)") } else { format!("{sequence}.len()") }
    }

    /// Through an option, a function value, a task or a boundary.
    fn indirectly(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let (value, option) = (self.expression(ty, depth), self.place_of(&Type::Option(ty.clone().into())));
        Some(match (self.random.usize(..8), option) {
            (0 | 1, Some(option)) if self.is_daring() => format!("{option}.unwrap()"),
            (_, Some(option)) => format!("{option}.unwrap_or({value})"),
            _ if *ty == Type::U8 && self.body.takes_function => format!("g({value})"),
            (0..=3, _) if *ty == Type::U8 && !self.body.is_called => {
                let passed = match self.one_in(3) {
                    true => "atom_ref(half)".into(),
                    false => self.on_copies(|writer| {
                        // Like a callee, a closure passes no function on.
                        writer.body.is_called = true;
                        let closure = format!("|{}: u8| {}", writer.declare(ty, false), writer.expression(ty, 1));
                        writer.body.is_called = false;
                        closure
                    }),
                };
                format!("{}({value}, {passed})", self.pick(&["apply", "apply", "twice"]))
            }
            (4, _) if *ty == Type::U8 && self.learns() => format!("outside({value})"),
            (5, _) if *ty == Type::U8 => format!("join({value}, {})", self.expression(ty, 0)),
            (6, _) if self.learns() && self.body.is_atom && *ty == ty.at(&Type::U8) => {
                let [first, second] = [(); 2].map(|()| self.on_copies(|writer| writer.expression(ty, depth)));
                // What a function value can reach may not race.
                match self.random.bool() && !self.body.is_called {
                    true => format!("(task_group:any {{ task {{ {first} }}; task {{ {second} }} }})"),
                    false => format!("(await task {{ {first} }})"),
                }
            }
            _ => return None,
        })
    }

    /// The body of a closure or of a task, which changes no variable and does not recurse.
    fn on_copies(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (own, takes_function) = (self.body.own.take(), std::mem::take(&mut self.body.takes_function));
        let written = self.scoped(|writer| {
            writer.body.scope.iter_mut().for_each(|variable| variable.is_mutable = false);
            write(writer)
        });
        (self.body.own, self.body.takes_function) = (own, takes_function);
        written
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
        let place = self.place(|place| {
            ![Type::Bool, Type::Float, Type::Generic, Type::Text, Type::Bag, Type::Range].contains(&place.ty)
        })?;
        let mut subject = place.text;
        let patterns: Vec<(&str, Vec<Type>)> = match place.ty.clone() {
            Type::Int(_) => vec![
                ("0", vec![]),
                (self.pick(&["1 | 2", "2..=4"]), vec![]),
                ("@ if @ > 9", vec![place.ty]),
                ("_", vec![]),
            ],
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

    pub fn recursion(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let own = self.body.own.clone().filter(|own| own.result.as_ref() == Some(ty))?;
        let (others, last) = (self.arguments(&own.parameters[1..], depth)?, self.expression(ty, depth));
        let (name, smaller) = (own.name, self.pick(&["v1 / 8", "v1 / 8", "(v1 - 1) % 3"]));
        Some(match own.parameters[0].0 {
            Type::List => format!("(match v1 {{ Cons(1..=9, rest) => {name}(*rest, {others}), _ => {last} }})"),
            Type::Vec(_) => format!("(if v1.len() > 0 {{ {name}(&v1[..v1.len() / 2], {others}) }} else {{ {last} }})"),
            _ => format!("(if v1 > 0 {{ {name}({smaller}, {others}) }} else {{ {last} }})"),
        })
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
}
