//! The language's values as sorts, symbols and axioms, declared when first needed.
mod axioms;
mod facts;
mod instances;
mod routine;
mod specs;
mod triggers;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Op, Sort, SortInfo, Symbol, Term, Terms};
use super::{Knowledge, Setting};
use crate::ir::{Breadth, Function, Instance, Name, Type, View};

/// Axioms number their variables from here, so that none is captured by a quantifier of the program.
const FIRST_AXIOM_VARIABLE: u32 = 1 << 20;

/// What a symbol stands for. With its first parameter's sort, this identifies it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Len,
    At,
    Update,
    Push,
    Slice,
    Concat,
    Insert,
    Remove,
    Has,
    Get,
    Same,
    Size,
    Permutation,
    Ieee(super::term::Ieee),
    /// What a negative integer gives as a `nat`.
    Clipped,
    /// The float nearest to an integer.
    Nearest,
    /// A float without its fraction.
    Truncated,
    /// The elements that satisfy this predicate.
    Count(Term),
    ToMultiset,
    Multiplicity,
    Keys,
    /// Where a key stands among a map's.
    Position,
    /// Of a `spec_fn`.
    Call,
    /// A `spec_fn` of this sort, by where it is defined and what it gives there.
    Closure(Sort, [Term; 2]),
    /// With true, its synonym in definitions.
    Choice(Type, bool),
    /// Of a recursive type, or a type parameter.
    Valid(Type, Breadth),
    /// That a run of this code returns.
    Returns(Instance),
    /// The result of calling a value of this type parameter.
    Applied(Type),
    /// A function, with how many more times it may be unfolded.
    Function(Instance, u32),
}

/// What an uninterpreted sort stands for.
#[derive(Clone)]
enum Hidden {
    Function { params: Vec<Sort>, result: Sort },
    Multiset(Sort),
}

pub struct Theory<'a> {
    pub view: &'a View<'a>,
    pub knowledge: &'a Knowledge,
    pub terms: Terms,
    /// The function whose goals these are. It may differ from the program's function of that name.
    pub subject: &'a Function,
    /// How deep recursive spec functions are unfolded.
    pub fuel: u32,
    /// Overflow stops a run, so a function may be proved and yet have no value.
    pub traps: bool,
    hints: specs::Hints,
    triggering: FxHashSet<Name>,
    sorts: FxHashMap<Type, Sort>,
    hidden: FxHashMap<Sort, Hidden>,
    /// The closures from which a value of this type has been chosen.
    witnessed: FxHashSet<(Symbol, Type)>,
    symbols: FxHashMap<(Role, Sort), Symbol>,
    roles: FxHashMap<Symbol, Role>,
    literals: FxHashMap<(Sort, Vec<Term>), Term>,
    elements: FxHashMap<Term, Arc<[Term]>>,
    lengths: FxHashMap<Term, Term>,
    expansions: FxHashMap<(Instance, Vec<Term>), Term>,
    /// How many more recursive calls on constants may be computed.
    computations: u32,
    /// A call on constants is being computed.
    is_computing: bool,
    /// The symbols that convert between floats and integers, and the whole constants that they are told of.
    conversions: Vec<Symbol>,
    anchors: Vec<crate::ir::Float>,
    quantifier_depth: u32,
    next_axiom_variable: u32,
}

impl<'a> Theory<'a> {
    pub fn new(&Setting { view, knowledge, trap_overflow }: &Setting<'a>, fuel: u32) -> Self {
        Theory {
            view,
            knowledge,
            terms: Terms::default(),
            subject: view.subject,
            fuel,
            traps: trap_overflow,
            hints: specs::Hints::of(view.subject),
            triggering: specs::triggering(view),
            sorts: FxHashMap::default(),
            hidden: FxHashMap::default(),
            witnessed: FxHashSet::default(),
            symbols: FxHashMap::default(),
            roles: FxHashMap::default(),
            literals: FxHashMap::default(),
            elements: FxHashMap::default(),
            lengths: FxHashMap::default(),
            expansions: FxHashMap::default(),
            computations: specs::computations(view.subject),
            is_computing: false,
            conversions: Vec::new(),
            anchors: Vec::new(),
            quantifier_depth: 0,
            next_axiom_variable: FIRST_AXIOM_VARIABLE,
        }
    }

    pub fn function(&self, name: Name) -> &'a Function {
        self.view.function(name)
    }

    /// Types that differ only in their integers' widths share a sort, since contracts mix them.
    pub fn sort(&mut self, ty: &Type) -> Sort {
        match ty {
            Type::Bool => return Sort::Bool,
            Type::Int(_) | Type::Exact | Type::Natural => return Sort::Int,
            _ => {}
        }
        let shape = shape(ty);
        if let Some(sort) = self.sorts.get(&shape) {
            return *sort;
        }
        let index = self.terms.sorts.len();
        let sort = self.terms.declare_sort(SortInfo::Opaque);
        self.sorts.insert(shape.clone(), sort);
        self.terms.sorts[index] = match &shape {
            Type::Seq(element) | Type::Array(element, _) => {
                let element = self.sort(element);
                let len = self.length_symbol(sort);
                SortInfo::Seq { element, len, at: self.symbol(Role::At, &[sort, Sort::Int], element).0 }
            }
            Type::Map(key, value) => {
                let (key, value) = (self.sort(key), self.sort(value));
                let has = self.symbol(Role::Has, &[sort, key], Sort::Bool).0;
                SortInfo::Map { key, value, has, get: self.symbol(Role::Get, &[sort, key], value).0 }
            }
            Type::Float => SortInfo::Float,
            _ if let Some((params, result)) = shape.as_spec_fn() => {
                let params = params.arguments().into_iter().map(|param| self.sort(param)).collect();
                let result = self.sort(result);
                self.hidden.insert(sort, Hidden::Function { params, result });
                SortInfo::Opaque
            }
            _ if let Some(element) = shape.multiset_element() => {
                let element = self.sort(element);
                self.hidden.insert(sort, Hidden::Multiset(element));
                SortInfo::Opaque
            }
            Type::Tuple(_) | Type::Data(..) => SortInfo::Data(
                (self.view.variants(&shape).iter())
                    .map(|fields| fields.iter().map(|field| self.sort(field)).collect())
                    .collect(),
            ),
            Type::Param(_) | Type::Bool | Type::Int(_) | Type::Exact | Type::Natural | Type::Str => SortInfo::Opaque,
        };
        sort
    }

    /// The sorts directly inside a sort.
    fn inner_sorts(&self, sort: Sort) -> Vec<Sort> {
        match self.terms.sort_info(sort) {
            None | Some(SortInfo::Opaque | SortInfo::Float) => match self.hidden.get(&sort) {
                Some(Hidden::Function { params, result }) => [&params[..], &[*result]].concat(),
                Some(Hidden::Multiset(element)) => vec![*element],
                None => Vec::new(),
            },
            Some(SortInfo::Seq { element, .. }) => vec![*element],
            Some(SortInfo::Map { key, value, .. }) => vec![*key, *value],
            Some(SortInfo::Data(variants)) => variants.concat(),
        }
    }

    /// Whether a value of `sort` can hold, at any depth, one of a sort that `wanted` accepts.
    fn holds_sort(&self, sort: Sort, wanted: impl Fn(Sort) -> bool) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = self.inner_sorts(sort);
        while let Some(inner) = pending.pop() {
            if wanted(inner) {
                return true;
            }
            if seen.insert(inner) {
                pending.extend(self.inner_sorts(inner));
            }
        }
        false
    }

    pub fn fresh(&mut self, ty: &Type) -> Term {
        let sort = self.sort(ty);
        self.terms.fresh(sort)
    }

    pub fn unit(&mut self) -> Term {
        let sort = self.sort(&Type::unit());
        self.terms.construct(sort, 0, &[])
    }

    /// The symbol for a role, and whether it is new and so still needs its axioms.
    fn symbol(&mut self, role: Role, params: &[Sort], result: Sort) -> (Symbol, bool) {
        let key = (role, params.first().copied().unwrap_or(Sort::Bool));
        if let Some(symbol) = self.symbols.get(&key) {
            return (*symbol, false);
        }
        let symbol = self.terms.declare(params.to_vec(), result);
        self.roles.insert(symbol, key.0.clone());
        self.symbols.insert(key, symbol);
        (symbol, true)
    }

    /// Applies a role's symbol. On first use, `define` gets the symbol and a variable for each parameter.
    fn operation(
        &mut self,
        role: Role,
        args: &[Term],
        result: Sort,
        define: impl FnOnce(&mut Self, Symbol, &[Term]),
    ) -> Term {
        let params: Vec<Sort> = args.iter().map(|arg| self.terms.sort(*arg)).collect();
        let (symbol, is_new) = self.symbol(role, &params, result);
        if is_new {
            let variables: Vec<Term> = params.iter().map(|sort| self.variable(*sort)).collect();
            define(self, symbol, &variables);
        }
        self.terms.apply(symbol, args)
    }

    fn role(&self, term: Term) -> Option<(&Role, &[Term])> {
        let node = self.terms.node(term);
        let Op::Apply(symbol) = node.op else { return None };
        Some((self.roles.get(&symbol)?, &node.args))
    }

    /// A variable for an axiom.
    fn variable(&mut self, sort: Sort) -> Term {
        self.next_axiom_variable += 1;
        self.terms.bound(self.next_axiom_variable, sort)
    }

    /// Some value for each choice of `args`: a witness that an axiom says exists.
    fn witness(&mut self, args: &[Term], sort: Sort) -> Term {
        let params = args.iter().map(|arg| self.terms.sort(*arg)).collect();
        let symbol = self.terms.declare(params, sort);
        self.terms.apply(symbol, args)
    }

    /// Adds `premises ==> conclusion` to a symbol, for all values of the variables in the first trigger.
    fn axiom(&mut self, symbol: Symbol, triggers: &[&[Term]], premises: &[Term], conclusion: Term) {
        let mut variables: Vec<Term> = Vec::new();
        let mut pending = triggers[0].to_vec();
        while let Some(part) = pending.pop() {
            if self.terms.bound_number(part).is_some() && !variables.contains(&part) {
                variables.push(part);
            }
            pending.extend(&self.terms.node(part).args);
        }
        variables.sort_unstable();
        let premise = self.terms.and(premises);
        let body = self.terms.implies(premise, conclusion);
        let axiom = self.terms.forall(&variables, triggers.iter().map(|trigger| (*trigger).into()).collect(), body);
        assert!(self.terms.is_ground(axiom), "an axiom has a variable that its trigger lacks");
        self.terms.add_axiom(symbol, axiom);
    }

    /// Opens the scope of a quantifier's variable; `leave_quantifier` closes it.
    pub fn enter_quantifier(&mut self, sort: Sort) -> Term {
        self.quantifier_depth += 1;
        self.terms.bound(self.quantifier_depth, sort)
    }

    pub fn leave_quantifier(&mut self) {
        self.quantifier_depth -= 1;
    }

    /// That `claim` holds for every value of a sort.
    pub fn for_every(&mut self, sort: Sort, claim: impl FnOnce(&mut Self, Term) -> Term) -> Term {
        let variable = self.enter_quantifier(sort);
        let body = claim(self, variable);
        self.leave_quantifier();
        self.forall(variable, body)
    }

    /// That `claim` holds for every index of a sequence.
    pub fn for_every_index(&mut self, sequence: Term, claim: impl FnOnce(&mut Self, Term) -> Term) -> Term {
        self.for_every(Sort::Int, |theory, index| {
            let inside = theory.inside(sequence, index);
            let holds = claim(theory, index);
            theory.terms.implies(inside, holds)
        })
    }
}

fn shape(ty: &Type) -> Type {
    match ty {
        Type::Bool | Type::Float | Type::Param(_) => ty.clone(),
        Type::Int(_) | Type::Exact | Type::Natural => Type::Exact,
        Type::Str => Type::Seq(Type::Exact.into()),
        Type::Seq(element) | Type::Array(element, _) => Type::Seq(shape(element).into()),
        Type::Map(key, value) => Type::Map(shape(key).into(), shape(value).into()),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(shape).collect()),
        Type::Data(name, arguments) => Type::Data(*name, arguments.iter().map(shape).collect()),
    }
}
