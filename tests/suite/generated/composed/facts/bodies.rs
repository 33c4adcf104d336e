//! The text of a theory's declarations: traits, impls, spec functions, lemmas and code.

use super::super::functions::{Function, angled};
use super::Theory;
use super::signatures::{Callable, Declaration, Impl, Role, Taken};
use super::sorts::Sort;
use super::terms::{Mode, Term};

impl Theory<'_> {
    pub(super) fn write_declaration(&mut self) {
        match self.declarations[self.at] {
            Declaration::Trait(of) => self.write_trait(of),
            Declaration::Impl(position) => self.write_impl(&self.impls[position].clone()),
            Declaration::Function(position) => self.write_function(&self.callables[position].clone()),
        }
    }

    /// With `param` for the name of its type parameter.
    fn header(&self, callable: &Callable, param: &str) -> Function {
        let mut params = vec![format!("a: {}", self.type_of(&callable.param, param))];
        params.extend(self.has_fuel.then(|| "k: u64".into()));
        Function {
            name: callable.name.clone(),
            params,
            result: self.type_of(&callable.result, param),
            requires: callable.requires.iter().map(|needed| needed.replace('$', "a")).collect(),
            ensures: self.goodness("result", &callable.result).filter(|_| callable.ensures).into_iter().collect(),
            measure: self.has_fuel.then(|| format!("(k, {})", self.at)),
            ..Function::default()
        }
    }

    fn generics(&self, sort: &Sort) -> Vec<String> {
        sort.bound().iter().map(|bound| format!("T: {}", self.traits[*bound].name)).collect()
    }

    fn write_trait(&mut self, of: usize) {
        let declared = self.traits[of].clone();
        let methods: Vec<Callable> = declared.methods.iter().map(|method| self.callables[*method].clone()).collect();
        let mut members: Vec<String> =
            methods.iter().map(|method| Function { measure: None, ..self.header(method, "Self") }.bare("fn")).collect();
        members.extend(declared.law.map(|(_, law)| format!("law holds{of}: {law};")));
        let wider = declared.extends.map(|wider| format!(": {}", self.traits[wider].name)).unwrap_or_default();
        let names: Vec<&str> = methods.iter().map(|method| &*method.name).chain([&*declared.name]).collect();
        self.writer.declare(&names, format!("trait {}{wider} {{ {} }}", declared.name, members.join(" ")));
        if !declared.is_particular && declared.extends.is_none() {
            let members = self.members(of, &Sort::Param(of).wrapped()).replace("Wrapped", "Stranger");
            self.writer.strangers.push(format!("impl<T: {0}> {0} for Stranger<T> {{ {members} }}", declared.name));
        }
    }

    fn write_impl(&mut self, Impl { of, sort, .. }: &Impl) {
        let (generics, members) = (angled(&self.generics(sort)), self.members(*of, sort));
        let text = format!("impl{generics} {} for {} {{ {members} }}", self.traits[*of].name, self.type_of(sort, "T"));
        self.writer.declare(&[], text);
    }

    fn members(&mut self, of: usize, sort: &Sort) -> String {
        let methods = self.traits[of].methods.clone();
        let member = |position: usize| {
            let declared = self.callables[position].clone();
            let method =
                Callable { param: sort.clone(), result: declared.result.with(sort), requires: None, ..declared };
            let mut function = Function { ensures: Vec::new(), ..self.header(&method, "T") };
            match self.number("a", sort).filter(|_| method.role == Role::Gate) {
                Some(number) => function.body = Some(self.gate(&number)),
                None => self.fill(&mut function, &method),
            }
            function.bare("fn")
        };
        methods.into_iter().map(member).collect::<Vec<_>>().join(" ")
    }

    fn write_function(&mut self, callable: &Callable) {
        let mut function = Function { generics: self.generics(&callable.param), ..self.header(callable, "T") };
        let text = match callable.role {
            Role::Spec => {
                let steps = self.writer.pick(&[0, 1, 1, 1, 2]);
                function.body = Some(self.value(callable, Mode::Spec, steps).text);
                format!(
                    "{}{}",
                    self.writer.pick(&["", "", "", "", "", "#[opaque] "]),
                    self.recursive(function).bare("spec fn")
                )
            }
            Role::Lemma => self.lemma(function, callable).bare("proof fn"),
            Role::Witness => {
                let (required, law) = self.traits[callable.param.bound().unwrap()].law.clone().unwrap();
                self.writer.spelled(&Function { body: Some(format!("!({required}) || {law}")), ..function })
            }
            Role::Code | Role::Method | Role::Gate => {
                self.fill(&mut function, callable);
                self.writer.spelled(&function)
            }
        };
        self.writer.declare(&[&callable.name], text);
    }

    /// With fuel, a spec function mostly reaches its value by counting down.
    fn recursive(&mut self, mut function: Function) -> Function {
        if self.has_fuel && !self.writer.one_in(3) {
            let (name, body) = (&function.name, function.body.take().unwrap());
            function.body = Some(format!("if k == 0 {{ {body} }} else {{ {name}(a, k - 1) }}"));
        }
        function
    }

    fn argument_of(callable: &Callable, mode: Mode) -> Term {
        let is_good = mode != Mode::Spec && callable.param.is_kept() || callable.requires.is_some();
        Term { text: "a".into(), sort: callable.param.clone(), is_good }
    }

    /// What `callable` gives.
    fn value(&mut self, callable: &Callable, mode: Mode, steps: usize) -> Term {
        let argument = Self::argument_of(callable, mode);
        let mut term = self.onward(argument.clone(), mode, steps);
        if let Some(taken) = &callable.takes {
            term = self.through_function(term, taken);
        } else if term.sort == callable.result && self.writer.one_in(3) {
            term = self.changed(&term, mode).unwrap_or(term);
        }
        self.finished(term, &callable.result, callable.ensures || callable.is_lawful, mode).unwrap_or(argument)
    }

    fn through_function(&mut self, term: Term, taken: &Taken) -> Term {
        let number = self.finished(term, &Sort::Int, false, Mode::Formula).unwrap();
        let is_good = taken.ensures || taken.result.is_kept();
        let mut text = self.number(&format!("f({})", number.text), &taken.result).unwrap();
        if taken.requires && !self.dares() {
            let (guard, usual) = (self.property.of(&number.text), self.literal(self.property.usual).text);
            text = format!("(if {guard} {{ {text} }} else {{ {usual} }})");
        }
        Term { text, sort: Sort::Int, is_good }
    }

    /// Gives code its body, and sometimes a contract that repeats it.
    fn fill(&mut self, function: &mut Function, callable: &Callable) {
        let is_generic = callable.param.bound().is_some();
        let mode = if self.is_explicit || self.writer.one_in(3) { Mode::Formula } else { Mode::Code };
        let steps = self.writer.random.usize(..2) + usize::from(is_generic);
        let value = self.value(callable, mode, steps.min(1 + usize::from(callable.role == Role::Code))).text;
        if mode == Mode::Formula && !value.contains("let mut") && self.is_explicit {
            function.ensures.push(format!("result == {value}"));
        }
        if let Some(Taken { result, requires, ensures }) = &callable.takes {
            function.params.push(format!("f: atom_ref({}) -> {}", self.property.int, self.type_of(result, "T")));
            function.of_function.extend(requires.then(|| format!("requires: {}", self.property.of("x"))));
            function
                .of_function
                .extend(self.goodness("result", result).filter(|_| *ensures).map(|good| format!("ensures: {good}")));
        }
        let mention = self.writer.one_in(4).then(|| self.mention(&Self::argument_of(callable, mode), mode));
        function.body = Some(mention.unwrap_or_default() + &value);
    }

    /// One without mentions is left to induction.
    fn lemma(&mut self, function: Function, callable: &Callable) -> Function {
        let (argument, steps) = (Self::argument_of(callable, Mode::Lemma), self.writer.random.usize(..2));
        let about = self.onward(argument.clone(), Mode::Spec, steps);
        let claim = match self.goodness(&about.text, &about.sort) {
            _ if self.property.is_empty && argument.is_good || self.dares() => "false".into(),
            Some(goodness) if callable.ensures && (about.is_good || self.dares()) => goodness,
            _ => "true".into(),
        };
        let body = (0..self.writer.random.usize(..3)).map(|_| self.mention(&argument, Mode::Lemma)).collect();
        Function { result: String::new(), ensures: vec![claim], body: Some(body), ..function }
    }
}
