//! What a theory declares, and what each declaration asks and promises. All of it is chosen before any body, so that
//! a body can call what comes after it and close a circle.

use super::Theory;
use super::sorts::Sort;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Code,
    Spec,
    Lemma,
    Method,
    /// A method that other methods of its trait require.
    Gate,
    /// Generic code that evaluates a law of its bound, and promises that it holds.
    Witness,
}

/// The function `f`, from numbers to `result`, that a callable takes.
#[derive(Clone)]
pub struct Taken {
    pub result: Sort,
    pub requires: bool,
    pub ensures: bool,
}

/// A function of one argument `a`.
#[derive(Clone)]
pub struct Callable {
    pub name: String,
    pub role: Role,
    pub param: Sort,
    pub result: Sort,
    /// About the argument `$`.
    pub requires: Option<String>,
    /// Whether its contract says that its result has the property.
    pub ensures: bool,
    /// Whether a law says so.
    pub is_lawful: bool,
    pub takes: Option<Taken>,
    /// The position of its declaration.
    pub at: usize,
}

#[derive(Clone)]
pub struct Trait {
    pub name: String,
    pub extends: Option<usize>,
    pub methods: Vec<usize>,
    /// About `a`: what its methods require, and what it says.
    pub law: Option<(String, String)>,
    /// Whether its law has a meaning only for one type, so that generic code does not know it.
    pub is_particular: bool,
}

#[derive(Clone)]
pub struct Impl {
    pub of: usize,
    pub sort: Sort,
    pub at: usize,
}

#[derive(Clone, Copy)]
pub enum Declaration {
    Trait(usize),
    Impl(usize),
    Function(usize),
}

impl Theory<'_> {
    pub(super) fn choose_signatures(&mut self) {
        for _ in 0..self.writer.pick(&[0, 1, 1, 1, 2, 2]) {
            self.choose_trait();
            (0..self.writer.random.usize(..2)).for_each(|_| self.choose_function());
        }
        (0..self.writer.random.usize(2..5)).for_each(|_| self.choose_function());
    }

    fn callable(&mut self, role: Role, stem: &str, param: Sort, result: Sort) -> Callable {
        let (name, at) = (self.writer.fresh(stem), self.declarations.len());
        Callable { name, role, param, result, requires: None, ensures: false, is_lawful: false, takes: None, at }
    }

    /// A call of a method on `$`, inside its trait.
    fn on_self(&self, method: &Callable) -> String {
        format!("{}(${})", method.name, if self.has_fuel { ", 0" } else { "" })
    }

    fn choose_trait(&mut self) {
        let (of, first) = (self.traits.len(), self.callables.len());
        let gate = self.writer.one_in(3).then(|| self.callable(Role::Gate, "admits", Sort::Param(of), Sort::Bool));
        let (mut required, mut said) = (Vec::new(), Vec::new());
        self.callables.extend(gate.clone());
        for _ in 0..self.writer.random.usize(1..3) {
            let results = [Sort::Int, Sort::Bool, Sort::Param(of), self.sorts[1].clone()];
            let result = self.writer.pick(&results);
            let mut method = self.callable(Role::Method, "method", Sort::Param(of), result);
            method.requires = gate.as_ref().filter(|_| self.writer.random.bool()).map(|gate| self.on_self(gate));
            if let Some(goodness) = self.goodness(&self.on_self(&method), &method.result) {
                (method.ensures, method.is_lawful) =
                    self.writer.pick(&[(true, false), (false, true), (false, true), (false, false)]);
                if method.is_lawful {
                    required.extend(method.requires.clone());
                    said.push(goodness);
                }
            }
            self.callables.push(method);
        }
        let sort = self.concrete_sort();

        let is_particular = !said.is_empty() && self.writer.one_in(4) && (sort.is_kept() || !self.is_careful);
        said.extend(self.goodness("$", &sort).filter(|_| is_particular));
        required.push("true".into());
        let law =
            (!said.is_empty()).then(|| (required.join(" && ").replace('$', "a"), said.join(" && ").replace('$', "a")));
        let (name, extends) = (self.writer.fresh("Trait"), of.checked_sub(1).filter(|_| self.writer.one_in(4)));
        let has_witness = law.is_some() && !is_particular;
        self.traits.push(Trait { name, extends, methods: (first..self.callables.len()).collect(), law, is_particular });
        self.declarations.push(Declaration::Trait(of));
        if let Some(wider) = extends {
            self.choose_impl(wider, sort.clone());
        }
        if of == 0 || extends.is_some() || self.writer.random.bool() {
            self.choose_impl(of, sort);
        }
        if extends.is_none() && !is_particular && (of > 0 || self.writer.one_in(3)) {
            self.choose_impl(of, Sort::Param(0).wrapped());
        }
        if has_witness && self.writer.random.bool() {
            let witness =
                Callable { ensures: true, ..self.callable(Role::Witness, "obeys", Sort::Param(of), Sort::Bool) };
            self.add(witness);
        }
    }

    fn choose_impl(&mut self, of: usize, sort: Sort) {
        // A refinement type has its base type's `impl`.
        let sort = if sort == Sort::Refined { Sort::Int } else { sort };
        if !self.impls.iter().any(|other| other.of == of && other.sort == sort) {
            self.impls.push(Impl { of, sort, at: self.declarations.len() });
            self.declarations.push(Declaration::Impl(self.impls.len() - 1));
        }
    }

    fn choose_function(&mut self) {
        let ((role, stem), is_generic) =
            (self.writer.pick(self.roles), !self.traits.is_empty() && self.writer.one_in(3));
        let param =
            if is_generic { Sort::Param(self.writer.random.usize(..self.traits.len())) } else { self.concrete_sort() };
        let result = if is_generic && self.writer.one_in(4) { param.clone() } else { self.concrete_sort() };
        let mut callable = self.callable(role, stem, param, result);
        if role != Role::Spec {
            callable.requires = self.goodness("$", &callable.param).filter(|_| self.writer.one_in(4));
            callable.ensures = callable.result.bound().is_none() && self.writer.random.bool();
        }
        if role == Role::Code && self.writer.random.bool() {
            let (requires, ensures) = (!self.writer.one_in(3), self.writer.one_in(3));
            callable.takes = Some(Taken { result: self.concrete_sort(), requires, ensures });
        }
        self.add(callable);
    }

    fn add(&mut self, callable: Callable) {
        self.declarations.push(Declaration::Function(self.callables.len()));
        self.callables.push(callable);
    }

    /// The position of the last `impl` that it takes for `sort` to have the trait.
    pub(super) fn evidence(&self, sort: &Sort, of: usize) -> Option<usize> {
        if let Sort::Param(bound) = sort {
            return (*bound == of || self.traits[*bound].extends == Some(of)).then_some(0);
        }
        self.impls.iter().filter(|each| each.of == of).find_map(|each| match (&each.sort, sort) {
            (Sort::Wrapped(param), Sort::Wrapped(inner)) => Some(self.evidence(inner, param.bound()?)?.max(each.at)),
            _ => (each.sort == *sort).then_some(each.at),
        })
    }
}
