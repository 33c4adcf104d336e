//! Seeded, well-typed programs with contracts, as source. Nothing in one is sure to hold: its functions overflow,
//! index out of bounds and break their clauses on some inputs, and every loop and recursion ends.

mod contracts;
mod expressions;
mod statements;
mod types;

use fastrand::Rng;

use self::types::{DECLARATIONS, Type};

/// Functions `f0`, `f1`, …, each with about `statements` of them. With none, a body is one expression.
pub fn program(seed: u64, functions: usize, statements: usize) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), callees: Vec::new(), body: Body::default() };
    let each = (0..functions).map(|number| writer.function(format!("f{number}"), statements));
    DECLARATIONS.to_owned() + &each.collect::<String>()
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Value,
    Shared,
    Lent,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_mutable: bool,
    /// A `&mut` parameter, which has an `old` value.
    is_lent: bool,
}

#[derive(Clone)]
struct Signature {
    name: String,
    parameters: Vec<(Type, Passing)>,
    result: Type,
}

/// The function being written.
#[derive(Default)]
struct Body {
    scope: Vec<Variable>,
    names_used: usize,
    result: Option<Type>,
    in_loop: bool,
    /// It may have an `inv` or an `assert`. The interpreter runs those of no callee, so nothing calls it.
    is_annotated: bool,
    /// Itself, if it recurses on its first parameter.
    own: Option<Signature>,
}

struct Writer {
    random: Rng,
    callees: Vec<Signature>,
    body: Body,
}

impl Writer {
    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    /// Whether to write something that is likely to fail. A callee seldom does, or it would hide its callers.
    fn is_daring(&mut self) -> bool {
        self.one_in(if self.body.is_annotated { 2 } else { 12 })
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn declare(&mut self, ty: &Type, is_mutable: bool) -> String {
        self.body.names_used += 1;
        let name = format!("v{}", self.body.names_used);
        self.body.scope.push(Variable { name: name.clone(), ty: ty.clone(), is_mutable, is_lent: false });
        name
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.scope.clone();
        let written = write(self);
        self.body.scope = outer;
        written
    }

    fn function(&mut self, name: String, statements: usize) -> String {
        self.body = Body { is_annotated: self.random.bool(), ..Body::default() };
        let recurses = self.one_in(6);
        let mut parameters = vec![(Type::U8, Passing::Value); usize::from(recurses)];
        for _ in 0..self.random.usize(1..4) {
            let passing = self.pick(&[Passing::Value, Passing::Value, Passing::Shared, Passing::Lent]);
            let ty = self.any_type();
            let is_small = matches!(ty, Type::Bool | Type::Int(_));
            parameters.push((ty, if is_small && passing == Passing::Shared { Passing::Value } else { passing }));
        }
        let declared = parameters.iter().map(|(ty, passing)| {
            let name = self.declare(ty, *passing == Passing::Lent);
            self.body.scope.last_mut().unwrap().is_lent = *passing == Passing::Lent;
            format!("{name}: {}{ty}", passing.prefix())
        });
        let declared = declared.collect::<Vec<_>>().join(", ");
        let result = self.familiar_type();
        let signature = Signature { name: name.clone(), parameters, result: result.clone() };
        (self.body.result, self.body.own) = (Some(result.clone()), recurses.then(|| signature.clone()));
        let (requires, ensures) = (self.precondition(), self.postcondition(&result));
        let measure = if recurses { "  dec v1\n" } else { "" };
        let body = self.statements(statements, 2) + &self.expression(&result, 3);
        self.callees.extend((!self.body.is_annotated).then_some(signature));
        format!(
            "\nfn {name}({declared}) -> {result}\n  req {requires}\n  ens {ensures}\n  fx  alloc\n{measure}{{\n{body}\n}}\n"
        )
    }
}

impl Passing {
    fn prefix(self) -> &'static str {
        match self {
            Passing::Value => "",
            Passing::Shared => "&",
            Passing::Lent => "&mut ",
        }
    }
}

impl Variable {
    /// What reads or assigns it.
    fn place(&self) -> String {
        if self.is_lent { format!("(*{})", self.name) } else { self.name.clone() }
    }
}
