//! Routes: expressions that give the value that they were given, or deliver it, by way of any feature.
//! They nest, so each feature meets each other. A `day` is in scope all along them.

use super::Writer;
use super::calls::{Gives, Passing};
use super::functions::Function;
use super::shapes::Shape;

/// What travels in the subject being written.
#[derive(Default)]
pub struct Cargo {
    pub ty: String,
    /// An `i64` expression that uses up the value `$`.
    pub sink: String,
    pub sink_row: Vec<String>,
    /// What the sink needs of `$`.
    pub sink_requires: Option<String>,
    /// Whether the functions along the route promise to give what they were given.
    pub has_contracts: bool,
    /// A plain value that is consumed is a new one once a call has returned it or a collection has held it.
    pub is_renewed_by_copies: bool,
    /// A function value can only be named and passed.
    pub is_function: bool,
    /// Whether generic code must still see a `Vec` as one.
    pub is_indexed: bool,
}

impl Writer {
    /// An expression with the same value as `value`, which it evaluates once.
    pub(super) fn carry(&mut self, value: &str, shape: &Shape, depth: usize) -> String {
        if depth == 0 || self.cargo.is_function {
            return value.into();
        }
        let aliases = ["let", "assignment", "if", "match", "loop", "task", "task group", "holder", "repacking"];
        let others = ["race", "channel", "call", "call", "call", "call", "loan", "member"];
        let all = [&aliases[..], &others].concat();
        let route = self.choose(if self.cargo.is_renewed_by_copies { &aliases } else { &all });
        let (x, y, depth) = (self.fresh("x"), self.fresh("y"), depth - 1);
        let onward = |writer: &mut Self, value: &str| writer.carry(value, shape, depth);
        let rest = match (route, shape) {
            ("assignment", _) => format!("let mut {y} = {x}; {y} = {}; {y}", onward(self, &y)),
            ("if", _) => format!("if day % 2 == 0 {{ {} }} else {{ {x} }}", onward(self, &x)),
            ("match", _) => format!("match ({x}, day) {{ ({y}, 0) => {y}, ({y}, _) => {} }}", onward(self, &y)),
            ("loop", _) => {
                let invariant = if self.cargo.has_contracts { format!("inv {y} == {x}") } else { String::new() };
                let (turn, next) = (self.fresh("turn"), onward(self, &y));
                format!("let mut {y} = {x}; for {turn} in 0..2 {invariant} {{ {y} = {next}; }} {y}")
            }
            ("task", _) => format!("let {y} = task {{ {} }}; await {y}", onward(self, &x)),
            ("task group", _) => format!("task_group:all {{ task {{ {} }}; task {{ 0 }} }}.0", onward(self, &x)),
            ("race", _) => format!("task_group:any {{ task {{ {} }} }}", onward(self, &x)),
            ("channel", _) => {
                self.row.insert("Chan".into());
                format!("let {y} = chan<{}>(); send({y}, {}); recv({y})", self.type_of(shape), onward(self, &x))
            }
            ("repacking", Shape::In(holder, inner)) => {
                let taken = self.unpacked(&x, *holder);
                let carried = self.carry(&taken, inner, depth);
                self.packed(&carried, *holder)
            }
            ("holder" | "repacking", _) => {
                let holder = self.holder();
                let packed = self.packed(&x, holder);
                let carried = self.carry(&packed, &shape.inside(holder), depth);
                self.unpacked(&carried, holder)
            }
            ("member", _) if !self.is_in_closure => {
                let holder = self.crate_holder();
                let (packed, member) = (self.packed(&x, holder), self.member(depth));
                format!("{packed}.{member}(day)")
            }
            ("call", _) => self.call(&x, shape, Passing::Value, Gives::Same, &|w, x, shape| w.carry(x, shape, depth)),
            ("loan", _) => {
                let change = |w: &mut Self, x: &str, shape: &Shape| format!("{x} = {}; 0", w.carry(x, shape, depth));
                format!("let mut {y} = {x}; {}; {y}", self.call(&y, shape, Passing::Loan, Gives::Nothing, &change))
            }
            _ => onward(self, &x),
        };
        format!("({{ let {x} = {value}; {rest} }})")
    }

    /// Defines a member of `Crate` that gives what one holds.
    fn member(&mut self, depth: usize) -> String {
        let (body, row) = self.with_row(|writer| writer.carry("self.held", &Shape::Param, depth));
        let (name, params, result) = (self.fresh("open"), vec!["self".into(), "day: i64".into()], "T".into());
        let ensures = Vec::from_iter(self.cargo.has_contracts.then(|| "result == self.held".into()));
        let member = Function { name, params, result, ensures, row, body: Some(body), ..Function::default() };
        self.declare(&[&member.name], format!("impl<T> Crate<T> {{ {} }}", member.as_fn()));
        member.name
    }

    /// An expression with the value of the variable `name`, which tries to leave that variable alive.
    pub(super) fn copy(&mut self, name: &str, shape: &Shape, depth: usize) -> String {
        let all = ["itself", "reference", "borrow", "borrow", "capture"];
        match self.choose(if self.cargo.is_renewed_by_copies { &all[..2] } else { &all }) {
            "reference" => {
                let reference = self.fresh("x");
                let carried = self.carry(&format!("(*{reference})"), shape, depth);
                format!("({{ let {reference} = &{name}; {carried} }})")
            }
            "borrow" => self.call(name, shape, Passing::Borrow, Gives::Same, &|w, x, shape| w.carry(x, shape, depth)),
            "capture" => self.call(name, shape, Passing::Capture, Gives::Same, &|w, x, shape| w.carry(x, shape, depth)),
            _ => self.carry(name, shape, depth),
        }
    }

    /// An `i64` expression that brings the cargo in `value` to its sink, once.
    pub(super) fn deliver(&mut self, value: &str, shape: &Shape, depth: usize) -> String {
        let (x, y) = (self.fresh("x"), self.fresh("y"));
        if depth == 0 {
            if let Shape::In(holder, inner) = shape {
                let taken = self.unpacked(value, *holder);
                return self.deliver(&taken, inner, 0);
            }
            self.row.extend(self.cargo.sink_row.clone());
            return format!("({{ let {x} = {value}; {} }})", self.cargo.sink.replace('$', &x));
        }
        let onward = |writer: &mut Self, value: &str, shape: &Shape| writer.deliver(value, shape, depth - 1);
        let routes = ["call", "call", "call", "capture", "task", "unnamed task", "if", "route", "route", "holder"];
        let open = match (self.cargo.is_function, self.is_in_closure) {
            (true, true) => &routes[4..7],
            (true, false) => &routes[..7],
            (false, _) => &routes,
        };
        let rest = match self.choose(open) {
            "call" => self.call(&x, shape, Passing::Value, Gives::Number, &onward),
            "capture" => self.call(&x, shape, Passing::Capture, Gives::Number, &onward),
            "task" => format!("let {y} = task {{ {} }}; await {y}", onward(self, &x, shape)),
            "unnamed task" if self.random.bool() => format!("task {{ let _ = {}; }}; 0", onward(self, &x, shape)),
            "unnamed task" => {
                let (turn, delivered) = (self.fresh("turn"), onward(self, &x, shape));
                format!(
                    "let {y} = task {{ for {turn} in 0..3000 {{ }} {delivered} }}; task {{ let _ = await {y}; }}; 0"
                )
            }
            "if" => format!("if day % 2 == 0 {{ {} }} else {{ 0 }}", onward(self, &x, shape)),
            "route" => {
                let carried = self.carry(&x, shape, depth);
                onward(self, &carried, shape)
            }
            _ => {
                let holder = self.holder();
                let packed = self.packed(&x, holder);
                onward(self, &packed, &shape.inside(holder))
            }
        };
        format!("({{ let {x} = {value}; {rest} }})")
    }
}
