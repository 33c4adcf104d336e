//! The ways to run a body somewhere else: in a function, generic or recursive; in a method of a trait or of a type; in
//! a closure or a function value, called on the spot or by generic code.

use super::Writer;
use super::functions::{Function, angled, listed};
use super::shapes::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Borrow,
    Loan,
    Capture,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    /// The value that it was passed.
    Same,
    /// A pair of those.
    Both,
    /// An `i64` that comes of the cargo itself, which a generic body cannot see.
    Number,
    /// An `i64` that means nothing.
    Nothing,
}

/// Writes a body, from an expression for its argument and that one's shape.
pub type Body<'a> = &'a dyn Fn(&mut Writer, &str, &Shape) -> String;

/// Noted of a subject whose cargo goes where only a `Copy` may.
pub const COPY_BOUND: &str = "Copy bound";

fn with_self_for_t(text: &str) -> String {
    let is_edge = |letter: char| !letter.is_alphanumeric();
    let words = text.split_inclusive(is_edge);
    words
        .map(|word| if word.trim_end_matches(is_edge) == "T" { word.replace('T', "Self") } else { word.into() })
        .collect()
}

impl Gives {
    fn result(self, ty: &str) -> String {
        match self {
            Gives::Same => ty.into(),
            Gives::Both => format!("({ty}, {ty})"),
            Gives::Number | Gives::Nothing => "i64".into(),
        }
    }
}

impl Passing {
    fn prefix(self) -> &'static str {
        match self {
            Passing::Value | Passing::Capture => "",
            Passing::Borrow => "&",
            Passing::Loan => "&mut ",
        }
    }
}

impl Writer {
    /// An expression that runs `body` on the variable `name`.
    pub(super) fn call(&mut self, name: &str, shape: &Shape, passing: Passing, gives: Gives, body: Body) -> String {
        let callees = ["function", "function", "recursion", "trait", "trait", "function value", "closure", "closure"];
        let callee = match passing {
            Passing::Capture => "closure",
            Passing::Value if self.cargo.is_function => self.choose(&["function", "recursion", "closure", "closure"]),
            Passing::Value => self.choose(&callees),
            Passing::Borrow | Passing::Loan => self.choose(&callees[..5]),
        };
        if callee == "closure" {
            return self.closure(name, shape, passing, gives, body);
        }
        let is_generic = shape.is_generic() || gives != Gives::Number && !self.one_in(3);
        let seen = if is_generic { self.abstracted(shape) } else { shape.clone() };
        let argument = if passing == Passing::Value { "x" } else { "(*x)" };
        let (text, row) = self.in_closure(false, |writer| writer.with_row(|writer| body(writer, argument, &seen)));
        let mut function = Function { row, body: Some(text), ..self.header(&self.type_of(&seen), passing, gives) };
        function.requires.extend(self.needed(&seen, gives));
        function.name = self.fresh("pass");
        if is_generic {
            let bound = self.choose(&["generic", "generic", "generic", COPY_BOUND]);
            function.generics.push(if bound == COPY_BOUND { "T: Copy" } else { "T" }.into());
        }
        let argument = format!("{}{name}", passing.prefix());
        match callee {
            "recursion" => format!("{}({argument}, day, 1)", self.recursion(function)),
            "trait" => format!("{}({argument}, day)", self.method(function, &seen, passing, gives)),
            "function value" if !is_generic && !self.is_in_closure => {
                self.define(&function);
                let value = format!("atom_ref({})", function.name);
                self.applied(name, shape, gives, &value, &function)
            }
            _ => {
                self.define(&function);
                format!("{}({argument}, day)", function.name)
            }
        }
    }

    pub(super) fn in_closure<T>(&mut self, is_in_closure: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_closure, is_in_closure);
        let written = write(self);
        self.is_in_closure = outer;
        written
    }

    /// The precondition of a function that delivers its `x`.
    fn needed(&self, seen: &Shape, gives: Gives) -> Option<String> {
        let needed = self.cargo.sink_requires.as_ref().filter(|_| gives == Gives::Number && *seen == Shape::Cargo);
        needed.map(|needed| needed.replace('$', "x"))
    }

    fn header(&self, ty: &str, passing: Passing, gives: Gives) -> Function {
        let promise = match (passing, gives) {
            (Passing::Loan, _) => Some("x == old(x)"),
            (_, Gives::Same) => Some("result == x"),
            _ => None,
        };
        let ensures = promise.filter(|_| self.cargo.has_contracts).into_iter().map(String::from).collect();
        let params = vec![format!("x: {}{ty}", passing.prefix()), "day: i64".into()];
        Function { params, result: gives.result(ty), ensures, ..Function::default() }
    }

    /// Has `function` run its body once it has come back to itself, directly or through another.
    fn recursion(&mut self, mut function: Function) -> String {
        let argument = if function.params[0].starts_with("x: &mut") { "&mut *x" } else { "x" };
        function.params.push("left: u8".into());
        function.measure = Some("left".into());
        let partner = if self.random.bool() { self.fresh("pass") } else { function.name.clone() };
        let (name, body) = (function.name.clone(), function.body.take().unwrap());
        function.body = Some(format!("if left > 0 {{ {partner}({argument}, day, left - 1) }} else {{ {body} }}"));
        let mut text = self.spelled(&function);
        if partner != name {
            let (body, measure) = (Some(format!("{name}({argument}, day, left)")), Some("(left, 1)".into()));
            let second = self.spelled(&Function { name: partner.clone(), body, measure, ..function.clone() });
            text = self.spelled(&Function { measure: Some("(left, 0)".into()), ..function }) + "\n" + &second;
        }
        self.declare(&[&name, &partner], text);
        name
    }

    /// Makes `function` the method of a new trait, and gives its name or that of a generic function that calls it.
    fn method(&mut self, mut function: Function, seen: &Shape, passing: Passing, gives: Gives) -> String {
        let (name, owner) = (function.name.clone(), self.fresh("Pass"));
        let of = |writer: &Self, ty| Function {
            name: name.clone(),
            row: function.row.clone(),
            ..writer.header(ty, passing, gives)
        };
        let (declared, stranger, generic) = (of(self, "Self"), of(self, "Stranger<T>"), of(self, "T"));
        let is_default = *seen == Shape::Param && self.choose(&["default method", "own method"]) == "default method";
        let body = function.body.as_deref().filter(|_| is_default).map(with_self_for_t);
        self.declare(&[&owner, &name], format!("trait {owner} {{ {} }}", Function { body, ..declared }.as_fn()));
        self.add_stranger_impl(&owner, stranger, gives);
        let (generics, ty) = (angled(&std::mem::take(&mut function.generics)), self.type_of(seen));
        function.requires.clear();
        let member = if is_default { String::new() } else { function.as_fn() };
        self.declare(&[&name], format!("impl{generics} {owner} for {ty} {{ {member} }}"));
        if self.choose(&["direct dispatch", "bound"]) == "direct dispatch" {
            return name;
        }
        let argument = if passing == Passing::Loan { "&mut *x" } else { "x" };
        let (generics, body) = (vec![format!("T: {owner}")], Some(format!("{name}({argument}, day)")));
        let caller = Function { name: self.fresh("via"), generics, body, ..generic };
        self.define(&caller);
        caller.name
    }

    fn closure(&mut self, name: &str, shape: &Shape, passing: Passing, gives: Gives, body: Body) -> String {
        let (param, day) = (self.fresh("x"), self.fresh("day"));
        let captures = passing == Passing::Capture;
        let argument = if captures { name } else { &param };
        let (text, row) = self.in_closure(true, |writer| writer.with_row(|writer| body(writer, argument, shape)));
        let (ty, uses) = (self.type_of(shape), ["local closure", "passed closure"]);
        // Only generic code can give a closure a function.
        let takes_function = self.cargo.is_function && !captures;
        let open = &uses[usize::from(takes_function)..if self.is_in_closure { 1 } else { 2 }];
        let is_local = self.choose(open) == "local closure";
        let closure = match (captures, self.cargo.is_function) {
            (true, _) => format!("|{day}: i64| {text}"),
            (false, true) => format!("|{param}, {day}: i64| {text}"),
            (false, false) => format!("|{param}: {ty}, {day}: i64| {text}"),
        };
        if is_local {
            let (held, first) = (self.fresh("f"), if captures { String::new() } else { format!("{name}, ") });
            return format!("({{ let {held} = {closure}; {held}({first}day) }})");
        }
        if captures {
            let (generics, result) = (vec!["T".into()], "T".into());
            let mut applier =
                Function { generics, result, params: vec!["day: i64".into()], row, ..Function::default() };
            return format!("{}(day, {closure})", self.applier(&mut applier, "i64", "day"));
        }
        self.applied(name, shape, gives, &closure, &Function { row, ..Function::default() })
    }

    /// Has a new function call `value`, whose effects are those of `callee`, on the variable `name`.
    fn applied(&mut self, name: &str, shape: &Shape, gives: Gives, value: &str, callee: &Function) -> String {
        let seen = if shape.is_generic() || self.cargo.is_function || !self.one_in(3) {
            self.abstracted(shape)
        } else {
            shape.clone()
        };
        let ty = self.type_of(&seen);
        let mut applier = Function { row: callee.row.clone(), ..self.header(&ty, Passing::Value, gives) };
        applier.requires.extend(self.needed(&seen, gives));
        applier.generics.extend(seen.is_generic().then(|| "T".into()));
        applier.of_function.extend(applier.ensures.first().map(|_| "ensures: result == arg0".into()));
        format!("{}({name}, day, {value})", self.applier(&mut applier, &format!("{ty}, i64"), "x, day"))
    }

    fn applier(&mut self, function: &mut Function, types: &str, arguments: &str) -> String {
        if self.choose(&["effect parameter", "effects in a function type"]) == "effect parameter" {
            function.generics.push("E: Effect".into());
            function.row = ["E".into()].into();
        } else {
            function.row.insert("alloc".into());
        }
        function.params.push(format!("f: atom_ref({types}) -> {} with [{}]", function.result, listed(&function.row)));
        (function.name, function.body) = (self.fresh("apply"), Some(format!("f({arguments})")));
        self.define(function);
        function.name.clone()
    }
}
