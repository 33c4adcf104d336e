//! Functions and lemmas: their parameters, and the frame that each spelling puts around a body.

use super::Writer;
use super::clauses::Kind;
use super::types::{Type, Variable};

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Lent,
}

impl Passing {
    pub fn prefix(self) -> &'static str {
        match self {
            Passing::Value => "",
            Passing::Shared => "&",
            Passing::Lent => "&mut ",
        }
    }
}

#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<(Type, Passing)>,
    /// None for a lemma.
    pub result: Option<Type>,
}

/// The function being written.
#[derive(Default)]
pub struct Body {
    pub scope: Vec<Variable>,
    pub names_used: usize,
    pub result: Option<Type>,
    pub in_loop: bool,
    pub is_atom: bool,
    pub is_called: bool,
    /// It may have an `inv` or an `assert`. A built program runs those of a callee, and the interpreter does not.
    pub is_annotated: bool,
    /// It takes `g`, a function from `u8` to `u8`.
    pub takes_function: bool,
    /// Itself, if it recurses on its first parameter.
    pub own: Option<Signature>,
}

impl Writer {
    pub fn function(&mut self, name: String, statements: usize, is_called: bool) -> String {
        let (is_atom, is_annotated) = (self.one_in(3), self.learns() || !is_called);
        let takes_function = is_atom && !is_called && self.one_in(12);
        self.body = Body { is_atom, is_called, is_annotated, takes_function, ..Body::default() };
        let (recurses, is_generic) = (!takes_function && self.one_in(7), self.one_in(14));
        let falling = self.pick(&[Type::U8, Type::U8, Type::U8, Type::U8.vec(), Type::List]);
        let mut parameters = vec![(falling.clone(), Passing::Value); usize::from(recurses)];
        if is_generic {
            parameters.push((Type::Generic, Passing::Value));
            parameters.push((self.pick(&[Type::Generic, Type::Generic.vec()]), Passing::Value));
        }
        // One byte alone can be tried on every value at little cost.
        let count = if self.palette.len() == 1 && !self.one_in(20) { 1 } else { self.random.usize(1..4) };
        while parameters.len() < count || recurses && parameters.len() < 2 && self.palette.len() != 1 {
            let passing = self.pick(&[Passing::Value, Passing::Value, Passing::Shared, Passing::Lent]);
            let ty = self.any_type();
            let is_small = matches!(ty, Type::Bool | Type::Int(_) | Type::Float);
            parameters.push((ty, if is_small && passing == Passing::Shared { Passing::Value } else { passing }));
        }
        let mut declared = self.parameters(&parameters);
        let result = self.familiar_type();
        let signature = Signature { name: name.clone(), parameters, result: Some(result.clone()) };
        (self.body.result, self.body.own) = (Some(result.clone()), recurses.then(|| signature.clone()));

        let mut clauses = self.clause(Kind::Requires) + &self.clause(Kind::Ensures);
        if takes_function {
            declared += ", g: atom_ref(u8) -> u8";
            let requires = self.pick(&["", "", "requires: x < 100, "]);
            clauses += &format!("  contract(g): {requires}ensures: result {} x;\n", self.pick(&["<=", ">=", "!="]));
        }
        if recurses {
            clauses += &match falling {
                Type::List => self.measure("length(v1)", ";"),
                Type::Vec(_) => self.measure("v1.len()", ";"),
                _ => self.measure("v1", ";"),
            };
        }
        let body = self.code(statements, &result);
        self.callees.extend(is_called.then(|| signature.at(&Type::U8)));

        let generics = if is_generic { "<T: Join + Ord>" } else { "" };
        let head = format!("{name}{generics}({declared}) -> {}\n{clauses}", self.refined(&result));
        match is_atom {
            true => format!("\natom {head}  body: {{\n{body}\n}};\n"),
            false => format!("\nfn {head}  fx  alloc\n{{\n{body}\n}}\n"),
        }
    }

    pub fn lemma(&mut self, name: String) -> String {
        self.body = Body { is_annotated: true, ..Body::default() };
        let subject = self.pick(&[Type::U8, Type::U8, Type::U8.vec(), Type::I32.vec(), Type::List]);
        let other = (subject != Type::U8).then(|| self.any_type());
        let parameters: Vec<_> = [subject].into_iter().chain(other).map(|ty| (ty, Passing::Value)).collect();
        let declared = self.parameters(&parameters);
        let clauses = self.clause(Kind::Ensures);
        self.callees.push(Signature { name: name.clone(), parameters, result: None });
        format!("\nproof fn {name}({declared})\n{clauses}{{ }}\n")
    }

    fn parameters(&mut self, parameters: &[(Type, Passing)]) -> String {
        let declared = parameters.iter().map(|(ty, passing)| {
            let is_assignable = self.body.is_atom && matches!(ty, Type::Int(_)) && self.body.names_used > 0;
            let name = self.declare(ty, *passing == Passing::Lent || is_assignable);
            self.body.scope.last_mut().unwrap().is_lent = *passing == Passing::Lent;
            match passing {
                Passing::Lent if self.body.is_atom => format!("ref mut {name}: {}", self.refined(ty)),
                _ => format!("{name}: {}{}", passing.prefix(), self.refined(ty)),
            }
        });
        declared.collect::<Vec<_>>().join(", ")
    }

    /// For what ends as `falling` goes down to zero. It may be wrong, or left to be inferred.
    pub fn measure(&mut self, falling: &str, end_in_atom: &str) -> String {
        let flaw = if self.body.is_called { "" } else { self.pick(&["", "", "", "", " - 1", " - 2", " / 2", " / 2"]) };
        match self.body.is_atom {
            true if self.learns() && self.random.bool() => String::new(),
            true => format!("  decreases: {falling}{flaw}{end_in_atom}\n"),
            false => format!("  dec {falling}{flaw}\n"),
        }
    }

    fn code(&mut self, statements: usize, result: &Type) -> String {
        let (nesting, depth) =
            if self.learns() { (self.pick(&[1, 1, 1, 2]), self.pick(&[0, 1, 1, 2])) } else { (2, 3) };
        if !self.learns() {
            return self.statements(statements, nesting) + &self.expression(result, depth);
        }
        // A variable to change, which often becomes the result, so that the `ens` can speak of the changes.
        let mut code = if statements > 0 { self.binding(result, true, 0) } else { String::new() };
        let changed = self.body.scope.last().filter(|_| statements > 0).map(Variable::place);
        code.extend(self.callees.last().cloned().and_then(|callee| self.calling(&callee, 0)));
        let own = self.body.own.clone().filter(|_| self.random.bool());
        code.extend(
            own.and_then(|_| self.recursion(result, 0))
                .map(|call| format!("let {}: {result} = {call};\n", self.declare(result, false))),
        );
        code += &self.statements(statements, nesting);
        if statements > 0 && self.one_in(3) {
            code += &(self.clause(Kind::Assertion) + "\n");
        }
        let last = self.recursion(result, 1).or(changed.filter(|_| !self.one_in(3)));
        code + &last.unwrap_or_else(|| self.expression(result, depth + usize::from(statements == 0)))
    }
}

impl Signature {
    fn at(self, argument: &Type) -> Signature {
        let parameters = self.parameters.iter().map(|(ty, passing)| (ty.at(argument), *passing)).collect();
        Signature { parameters, result: self.result.map(|ty| ty.at(argument)), ..self }
    }
}
