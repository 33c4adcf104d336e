//! First-order terms, shared by content: integers, algebraic data, uninterpreted symbols and triggered quantifiers.
//! Sequences, maps and spec functions are only symbols with axioms, so an engine needs no theory of them.

mod arithmetic;
mod floats;
mod logic;
mod query;

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use floats::Ieee;
pub use query::{ModelValue, Query};

/// Numbered in order of creation, so a term's arguments have lower numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Bool,
    Int,
    /// Indexes `Terms::sorts`.
    Declared(u32),
}

#[derive(Clone, Debug)]
pub enum SortInfo {
    /// Uninterpreted.
    Opaque,
    /// Doubles; `Terms::ieee` says which symbols are their operations.
    Float,
    /// Uninterpreted; a model's value is read through `len(s)` and `at(s, i)`.
    Seq { element: Sort, len: Symbol, at: Symbol },
    /// Uninterpreted; a model's value is read through `has(m, k)` and `get(m, k)`.
    Map { key: Sort, value: Sort, has: Symbol, get: Symbol },
    /// An algebraic data type: the field sorts of each variant. It may be recursive, also mutually.
    Data(Vec<Vec<Sort>>),
}

/// An uninterpreted function, or with no parameters a constant.
#[derive(Clone, Debug)]
pub struct SymbolInfo {
    pub params: Vec<Sort>,
    pub result: Sort,
    /// Closed formulas that hold in every query that mentions the symbol.
    pub axioms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    Int(IBig),
    Not,
    /// Of two or more.
    And,
    Or,
    /// Of any sort.
    Ite,
    /// Of two terms of any one sort.
    Eq,
    Le,
    /// Of two or more: atoms, `Mul`s, and at most one `Int`.
    Add,
    /// Of two. A constant factor comes first.
    Mul,
    /// Euclidean, as in SMT-LIB. By zero, each is an unknown function of its first argument.
    Div,
    Mod,
    /// Two's complement, of any width.
    BitAnd,
    BitOr,
    BitXor,
    /// `(x, n)`: `x` times, or divided and rounded down by, two to the power of `n` clamped into `0..=64`.
    Shl,
    Shr,
    Apply(Symbol),
    /// A variant of the term's sort.
    Construct(u32),
    Is(u32),
    /// Of another variant, an unknown function of its argument.
    Field {
        variant: u32,
        field: u32,
    },
    /// The variable of the nearest enclosing `Forall` that binds this number; inner ones may shadow it.
    Bound(u32),
    /// Its one argument is the body. `variables` are `Bound` terms. Each trigger is a set of applications, fields
    /// or constructors that together mention every variable, with no logic on the variables in them.
    /// With no trigger, the engine picks its own.
    Forall {
        variables: Box<[Term]>,
        triggers: Box<[Box<[Term]>]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub args: Box<[Term]>,
    pub sort: Sort,
}

/// The terms, sorts and symbols of one function's goals. No user's name is in it.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// By term: its free `Bound` numbers, in order.
    free: Vec<Box<[u32]>>,
    pub sorts: Vec<SortInfo>,
    pub symbols: Vec<SymbolInfo>,
    pub floats: FxHashMap<Symbol, Ieee>,
    pub(super) reasons: FxHashMap<Term, super::Reason>,
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn symbol(&self, symbol: Symbol) -> &SymbolInfo {
        &self.symbols[symbol.0 as usize]
    }

    pub fn sort_info(&self, sort: Sort) -> Option<&SortInfo> {
        match sort {
            Sort::Bool | Sort::Int => None,
            Sort::Declared(index) => Some(&self.sorts[index as usize]),
        }
    }

    pub fn free_variables(&self, term: Term) -> &[u32] {
        &self.free[term.0 as usize]
    }

    pub fn is_ground(&self, term: Term) -> bool {
        self.free_variables(term).is_empty()
    }

    pub fn declare_sort(&mut self, info: SortInfo) -> Sort {
        self.sorts.push(info);
        Sort::Declared(self.sorts.len() as u32 - 1)
    }

    pub fn declare(&mut self, params: Vec<Sort>, result: Sort) -> Symbol {
        self.symbols.push(SymbolInfo { params, result, axioms: Vec::new() });
        Symbol(self.symbols.len() as u32 - 1)
    }

    pub fn add_axiom(&mut self, symbol: Symbol, axiom: Term) {
        if self.as_bool(axiom) != Some(true) {
            self.symbols[symbol.0 as usize].axioms.push(axiom);
        }
    }

    pub fn fresh(&mut self, sort: Sort) -> Term {
        let symbol = self.declare(Vec::new(), sort);
        self.apply(symbol, &[])
    }

    pub fn apply(&mut self, symbol: Symbol, args: &[Term]) -> Term {
        debug_assert!(args.iter().map(|arg| self.sort(*arg)).eq(self.symbol(symbol).params.iter().copied()));
        self.intern(Op::Apply(symbol), args, self.symbol(symbol).result)
    }

    pub fn bound(&mut self, number: u32, sort: Sort) -> Term {
        self.intern(Op::Bound(number), &[], sort)
    }

    pub fn bound_number(&self, term: Term) -> Option<u32> {
        match self.node(term).op {
            Op::Bound(number) => Some(number),
            _ => None,
        }
    }

    pub fn construct(&mut self, sort: Sort, variant: u32, fields: &[Term]) -> Term {
        self.intern(Op::Construct(variant), fields, sort)
    }

    pub fn variants(&self, sort: Sort) -> &[Vec<Sort>] {
        match self.sort_info(sort) {
            Some(SortInfo::Data(variants)) => variants,
            _ => &[],
        }
    }

    pub fn is(&mut self, of: Term, variant: u32) -> Term {
        match self.node(of).op {
            Op::Construct(built) => self.bool(built == variant),
            _ if self.variants(self.sort(of)).len() == 1 => self.bool(true),
            _ => self.intern(Op::Is(variant), &[of], Sort::Bool),
        }
    }

    pub fn field(&mut self, of: Term, variant: u32, field: u32) -> Term {
        let node = self.node(of);
        if node.op == Op::Construct(variant) {
            return node.args[field as usize];
        }
        let sort = self.variants(node.sort)[variant as usize][field as usize];
        self.intern(Op::Field { variant, field }, &[of], sort)
    }

    /// `term`'s operator on other arguments, simplified again.
    pub fn rebuild(&mut self, term: Term, args: &[Term]) -> Term {
        let Node { op, sort, .. } = self.node(term).clone();
        match op {
            Op::Bool(_) | Op::Int(_) | Op::Bound(_) => term,
            Op::Not => self.not(args[0]),
            Op::And => self.and(args),
            Op::Or => self.or(args),
            Op::Ite => self.ite(args[0], args[1], args[2]),
            Op::Eq => self.eq(args[0], args[1]),
            Op::Le => self.le(args[0], args[1]),
            Op::Add => self.sum(args),
            Op::Mul => self.mul(args[0], args[1]),
            Op::Div => self.div(args[0], args[1]),
            Op::Mod => self.modulo(args[0], args[1]),
            Op::BitAnd | Op::BitOr | Op::BitXor => self.bitwise(op, args[0], args[1]),
            Op::Shl | Op::Shr => self.shift(op, args[0], args[1]),
            Op::Is(variant) => self.is(args[0], variant),
            Op::Field { variant, field } => self.field(args[0], variant, field),
            Op::Apply(_) | Op::Construct(_) => self.intern(op, args, sort),
            Op::Forall { variables, triggers } => self.forall(&variables, triggers.into_vec(), args[0]),
        }
    }

    /// Replaces free `Bound` terms. No binder inside `term` may bind a variable that is free in a replacement.
    pub fn substitute(&mut self, term: Term, replacements: &[(Term, Term)]) -> Term {
        let numbers: Vec<u32> = replacements.iter().filter_map(|(variable, _)| self.bound_number(*variable)).collect();
        self.substitute_shared(term, &numbers, &mut replacements.iter().copied().collect())
    }

    fn substitute_shared(&mut self, term: Term, numbers: &[u32], done: &mut FxHashMap<Term, Term>) -> Term {
        if !self.free_variables(term).iter().any(|number| numbers.contains(number)) {
            return term;
        }
        if let Some(result) = done.get(&term) {
            return *result;
        }
        let Node { op, args, .. } = self.node(term).clone();
        let result = if let Op::Forall { variables, triggers } = op {
            let shadows = |number: &u32| variables.iter().any(|variable| self.bound_number(*variable) == Some(*number));
            let visible: Vec<u32> = numbers.iter().copied().filter(|number| !shadows(number)).collect();
            let mut inside: FxHashMap<Term, Term> =
                done.iter().filter(|(from, _)| self.bound_number(**from).is_some()).map(|(a, b)| (*a, *b)).collect();
            let mut replace = |part: &Term| self.substitute_shared(*part, &visible, &mut inside);
            let body = replace(&args[0]);
            let triggers = triggers.iter().map(|trigger| trigger.iter().map(&mut replace).collect()).collect();
            self.forall(&variables, triggers, body)
        } else {
            let args: Vec<Term> = args.iter().map(|arg| self.substitute_shared(*arg, numbers, done)).collect();
            self.rebuild(term, &args)
        };
        done.insert(term, result);
        result
    }

    fn intern(&mut self, op: Op, args: &[Term], sort: Sort) -> Term {
        let (index, is_new) = self.nodes.insert_full(Node { op, args: args.into(), sort });
        if is_new {
            let mut free: Vec<u32> = args.iter().flat_map(|arg| self.free_variables(*arg)).copied().collect();
            match &self.nodes[index].op {
                Op::Bound(number) => free.push(*number),
                Op::Forall { variables, triggers } => {
                    free.extend(triggers.iter().flatten().flat_map(|part| self.free_variables(*part)));
                    free.retain(|number| {
                        variables.iter().all(|variable| self.bound_number(*variable) != Some(*number))
                    });
                }
                _ => {}
            }
            free.sort_unstable();
            free.dedup();
            self.free.push(free.into());
        }
        Term(index as u32)
    }
}
