//! Subjects that make one token, unique value or consumed handle, and mostly try to spend it twice.
//! Making and spending are performed, so a run shows both.

use super::calls::{COPY_BOUND, Gives, Passing};
use super::functions::Function;
use super::routes::Cargo;
use super::shapes::Shape;
use super::{Promise, Writer};

pub const MADE: &str = "Ledger.made";
pub const SPENT: &str = "Ledger.spent";

impl Writer {
    pub(super) fn spender(&mut self) {
        self.declare(&["Ledger"], "effect Ledger;".into());
        let kind = self.choose(&["token", "token", "unique struct", "unique enum", "consumed"]);
        let (maker, literal) = self.spendable(kind);
        let (mut constants, mut is_forged) = (0, false);
        let (name, _) = self.subject("day: i64", Vec::new(), |writer| {
            let (mut value, mut shape) = (format!("{maker}()"), Shape::Cargo);
            let is_constant = kind.starts_with("unique") && writer.one_in(8);
            is_forged = kind == "token" && writer.one_in(10);
            if is_constant {
                value = literal;
            } else if is_forged {
                value = writer.forgery();
            }
            for _ in 0..writer.pick(&[0, 0, 1, 1, 2]) {
                let holder = writer.holder();
                (value, shape) = (writer.packed(&value, holder), shape.inside(holder));
            }
            writer.row.insert("Ledger".into());
            let (name, is_honest) =
                (writer.fresh(if is_constant { "ONLY" } else { "x" }), is_forged || writer.one_in(4));
            let depth = writer.random.usize(..3);
            let spent = if is_honest {
                let carried = writer.carry(&name, &shape, depth);
                writer.deliver(&carried, &shape, 1)
            } else {
                writer.twice(&name, &shape, depth)
            };
            if !is_constant {
                return format!("let {name} = {value}; {spent}");
            }
            writer.features.insert("constant");
            writer.declare(&[&name], format!("const {name}: {} = {value};", writer.type_of(&shape)));
            constants = 1;
            spent
        });
        let promise = if is_forged {
            Promise::Breaks("a token comes only from its door")
        } else if kind != "consumed" && self.features.contains(COPY_BOUND) {
            Promise::IsRefused("a value that moves is not `Copy`")
        } else {
            Promise::SpendsOnce { constants }
        };
        self.promise(name, promise);
    }

    /// Sets the cargo, and gives the function that makes one and the expression with which it does.
    fn spendable(&mut self, kind: &str) -> (String, String) {
        let (ty, maker, spender) = (self.fresh("Fare"), self.fresh("make"), self.fresh("spend"));
        let (declaration, spelled, literal) = match kind {
            "token" => (format!("prop {ty} by {maker};"), format!("Established<{ty}>"), format!("establish::<{ty}>()")),
            "unique struct" => (format!("#[unique] struct {ty} {{ id: u8 }}"), ty.clone(), format!("{ty} {{ id: 1 }}")),
            "unique enum" => (format!("#[unique] enum {ty} {{ Paid(u8), Free }}"), ty.clone(), format!("{ty}::Free")),
            _ => (String::new(), "i64".into(), "7".into()),
        };
        let performing = |name: &str, result: &str, body: String| {
            let (name, result, row) = (name.into(), result.into(), ["Ledger".into()].into());
            Function { name, result, row, body: Some(body), ..Function::default() }
        };
        let making = self.spelled(&performing(&maker, &spelled, format!("perform {MADE}(); {literal}")));
        self.declare(&[&ty, &maker], format!("{declaration} {making}").trim().into());
        let (params, consumes) = (vec![format!("x: {spelled}")], (kind == "consumed").then(|| "x".into()));
        self.define(&Function { params, consumes, ..performing(&spender, "i64", format!("perform {SPENT}(); 0")) });
        let (sink, sink_row, is_renewed_by_copies) =
            (format!("{spender}($)"), vec!["Ledger".into()], kind == "consumed");
        self.cargo = Cargo { ty: spelled, sink, sink_row, is_renewed_by_copies, ..Cargo::default() };
        (maker, literal)
    }

    /// An `i64` expression that spends what the variable `name` holds two times.
    fn twice(&mut self, name: &str, shape: &Shape, depth: usize) -> String {
        let (x, y, after) = (self.fresh("x"), self.fresh("y"), self.random.usize(..2));
        let spend = |writer: &mut Self, value: &str, shape: &Shape| writer.deliver(value, shape, after);
        let once = |writer: &mut Self| {
            if writer.choose(&["spent as a copy", "spent as a copy", "spent by a borrower"]) == "spent by a borrower" {
                return writer.call(name, shape, Passing::Borrow, Gives::Number, &spend);
            }
            let copy = writer.copy(name, shape, depth);
            writer.deliver(&copy, shape, after)
        };
        let all = [
            "copy first",
            "copy last",
            "copy kept",
            "repeated loop",
            "repeated closure",
            "awaited twice",
            "lent",
            "pair",
            "pair",
        ];
        let text = match self.choose(if self.cargo.is_renewed_by_copies { &all[..7] } else { &all }) {
            "copy first" => format!("let {x} = {}; {}", once(self), self.deliver(name, shape, after)),
            "copy last" => format!("let {x} = {}; {}", self.deliver(name, shape, after), once(self)),
            "copy kept" => {
                let (copy, first) = (self.copy(name, shape, depth), self.deliver(name, shape, after));
                format!("let {x} = {copy}; let {y} = {first}; {}", self.deliver(&x, shape, 0))
            }
            "repeated loop" => format!("for {x} in 0..2 {{ let {y} = {}; }} 0", once(self)),
            "repeated closure" => format!("let {x} = || {}; {x}(); {x}()", self.in_closure(true, once)),
            "lent" => {
                let first = self.call(&x, shape, Passing::Loan, Gives::Number, &spend);
                format!("let mut {x} = {name}; let {y} = {first}; {}", self.deliver(&x, shape, 0))
            }
            "awaited twice" => {
                let (carried, awaited) = (self.carry(name, shape, depth), format!("(await {x})"));
                let [first, second] = [after, 0].map(|depth| self.deliver(&awaited, shape, depth));
                format!("let {x} = task {{ {carried} }}; let {y} = {first}; {second}")
            }
            _ => {
                let (pair, first) = (self.pair(name, shape, depth), self.deliver(&x, shape, after));
                format!("let ({x}, {y}) = {pair}; let _ = {first}; {}", self.deliver(&y, shape, 0))
            }
        };
        format!("({{ {text} }})")
    }

    /// A pair with `value` on both sides.
    fn pair(&mut self, value: &str, shape: &Shape, depth: usize) -> String {
        let (x, y) = (self.fresh("x"), self.fresh("y"));
        let popped = format!("({y}.pop_last(), {y}.pop_last())");
        let plain =
            ["copy", "repetition", "concatenation", "slice", "binding", "iteration", "taken twice", "taken twice"];
        let all = [&plain[..], &["call"; 4]].concat();
        let rest = match self.choose(if depth == 0 { &plain } else { &all }) {
            "taken twice" => {
                let holder = self.holder();
                let [first, second] = [depth, 0].map(|depth| {
                    let copy = self.copy(&y, &shape.inside(holder), depth);
                    self.unpacked(&copy, holder)
                });
                format!("let {y} = {}; ({first}, {second})", self.packed(&x, holder))
            }
            "copy" => format!("({}, {x})", self.copy(&x, shape, depth)),
            "repetition" => format!("let mut {y} = [{x}; 2]; {popped}"),
            "concatenation" => format!("let one = [{x}]; let mut {y} = one.concat(one); {popped}"),
            "slice" => format!("let mut {y} = [{x}]; let mut part = {y}[0..1]; (part.pop_last(), {y}.pop_last())"),
            "binding" => {
                format!("match Some({x}) {{ {y} @ Some(inner) => ({y}.unwrap(), inner), None => None.unwrap() }}")
            }
            "iteration" => {
                let pushes = format!("for _ in 0..2 {{ for each in all {{ {y}.push(each); }} }}");
                format!("let all = [{x}]; let mut {y} = Vec::new(); {pushes} {popped}")
            }
            _ => {
                self.call(&x, shape, Passing::Value, Gives::Both, &|writer, x, shape| writer.pair(x, shape, depth - 1))
            }
        };
        format!("({{ let {x} = {value}; {rest} }})")
    }

    /// A token from a boundary that is not its door, and that is given something which could hold one but does not.
    fn forgery(&mut self) -> String {
        let is_generic = self.choose(&["boundary", "generic boundary"]) == "generic boundary";
        let (token, name, x) = (self.cargo.ty.clone(), self.fresh("mint"), self.fresh("x"));
        let hollows = [
            ("Option<$>", "None"),
            ("Vec<$>", "Vec::new()"),
            ("Map<u8, $>", "Map::new()"),
            ("Result<$, u8>", "Err(1)"),
            ("(Option<$>, u8)", "(None, 1)"),
            ("chan<$>", "chan<$>()"),
            ("u8", "1"),
        ];
        let ((hollow, value), seen) = (self.pick(&hollows), if is_generic { "T" } else { &token });
        let holder = self.one_in(3).then(|| self.holder());
        let shape = if is_generic { Shape::Param } else { Shape::Cargo };
        let result = self.type_of(&holder.map_or(shape.clone(), |holder| shape.inside(holder)));
        let (generics, params) =
            (Vec::from_iter(is_generic.then(|| "T".into())), vec![format!("x: {}", hollow.replace('$', seen))]);
        let boundary = Function { name: name.clone(), generics, params, result, ..Function::default() };
        self.declare(&[&name], format!("#[boundary(\"outside::{name}\")] {}", boundary.as_fn()));
        let call = if is_generic { format!("{name}::<{token}>({x})") } else { format!("{name}({x})") };
        let minted = holder.map_or(call.clone(), |holder| self.unpacked(&call, holder));
        format!("({{ let {x}: {hollow} = {value}; {minted} }})").replace('$', &token)
    }
}
