//! All the functions and types that passed the checker, and how they depend on each other.

use std::fmt;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{DataType, Domain, Expr, ExprKind, Function, Impl, Trait, Type};
use crate::threads;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub module: Ustr,
    pub item: Ustr,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.item)
    }
}

/// The doors of marked data only unwrap or wrap a struct of one field.
#[derive(Clone, Copy, Debug)]
pub enum Marking {
    Unwrap,
    Wrap,
}

/// Closed: whatever a function or a type in it names is in it too.
#[derive(Clone, Debug, Default)]
pub struct Program {
    functions: IndexMap<Name, Arc<Function>, FxBuildHasher>,
    types: FxHashMap<Name, Arc<DataType>>,
    traits: FxHashMap<Name, Arc<Trait>>,
    impls: IndexMap<Name, Arc<Impl>, FxBuildHasher>,
    cycles: FxHashMap<Name, Arc<[Name]>>,
    /// By abstract function.
    implementations: FxHashMap<Name, Vec<Name>>,
}

impl Program {
    pub fn new(
        functions: impl IntoIterator<Item = Arc<Function>>,
        types: impl IntoIterator<Item = Arc<DataType>>,
        traits: impl IntoIterator<Item = Arc<Trait>>,
        impls: impl IntoIterator<Item = Arc<Impl>>,
    ) -> Program {
        let mut program = Program {
            functions: functions.into_iter().map(|function| (function.name, function)).collect(),
            types: types.into_iter().map(|data| (data.name, data)).collect(),
            traits: traits.into_iter().map(|declared| (declared.name, declared)).collect(),
            impls: impls.into_iter().map(|implementation| (implementation.name, implementation)).collect(),
            cycles: FxHashMap::default(),
            implementations: FxHashMap::default(),
        };
        for function in program.functions.values() {
            if function.name.is_function_value() {
                program.types.insert(
                    function.name,
                    Arc::new(DataType { name: function.name, ..DataType::clone(DataType::of_values()) }),
                );
            }
            if let Some(implementation) = &function.ties.implements {
                program.implementations.entry(implementation.method).or_default().push(function.name);
            }
        }
        program.find_cycles();
        program
    }

    /// With `functions` added, each in place of any that has its name.
    pub fn with(&self, functions: impl IntoIterator<Item = Arc<Function>>) -> Program {
        let all = self.functions().cloned().chain(functions);
        Program::new(all, self.types().cloned(), self.traits.values().cloned(), self.impls().cloned())
    }

    fn find_cycles(&mut self) {
        let mut calls = DiGraph::<Name, ()>::new();
        for name in self.functions.keys() {
            calls.add_node(*name);
        }
        let functions: Vec<_> = self.functions().collect();
        let reached = threads::each_small(&functions, |function| self.reached_by(function));
        for (caller, callees) in reached.into_iter().enumerate() {
            for callee in callees {
                if let Some(callee) = self.functions.get_index_of(&callee) {
                    calls.add_edge(NodeIndex::new(caller), NodeIndex::new(callee), ());
                }
            }
        }
        // Kosaraju's, since it does not recurse on a long chain of calls.
        for component in petgraph::algo::kosaraju_scc(&calls) {
            if component.len() > 1 || calls.contains_edge(component[0], component[0]) {
                let mut members: Vec<Name> = component.iter().map(|node| calls[*node]).collect();
                members.sort();
                let members: Arc<[Name]> = members.into();
                self.cycles.extend(members.iter().map(|member| (*member, members.clone())));
            }
        }
    }

    /// The functions that evaluating `function` can lead to. To range over a type is to ask its invariants.
    pub fn reached_by(&self, function: &Function) -> Vec<Name> {
        let mut reached: Vec<Name> = function.ties.reliances.iter().map(|reliance| reliance.name).collect();
        for expr in function.expressions().flat_map(Expr::descendants) {
            match &expr.kind {
                ExprKind::Call(call) => reached.push(call.callee),
                ExprKind::Quantify { variable, domain: Domain::Type, .. } => {
                    reached.extend(self.invariants_within(&function.local(*variable).ty))
                }
                _ => {}
            }
        }
        reached
    }

    /// The functions `first`, and all that `next` leads to from them, nearest first.
    pub fn closure(
        &self,
        first: impl IntoIterator<Item = Name>,
        next: impl Fn(&Function) -> Vec<Name>,
    ) -> IndexSet<Name, FxBuildHasher> {
        let (mut found, mut visited) = (IndexSet::from_iter(first), 0);
        while let Some(name) = found.get_index(visited) {
            found.extend(self.get(*name).map(|function| next(function)).unwrap_or_default());
            visited += 1;
        }
        found
    }

    /// Whether `claim`, or a function or invariant that it leads to, ranges over a whole type. A run only samples that.
    pub fn is_only_sampled(&self, claim: &Expr) -> bool {
        let reached = self.closure(claim.callees(), |function| self.reached_by(function));
        let functions = reached.iter().filter_map(|name| self.get(*name));
        claim.ranges_over_a_type()
            || functions.flat_map(|function| function.expressions()).any(Expr::ranges_over_a_type)
    }

    /// The invariants of a type and of all its parts.
    pub fn invariants_within(&self, ty: &Type) -> Vec<Name> {
        let mut found = IndexSet::default();
        self.collect_types(ty, &mut found);
        found.into_iter().flat_map(|name| &self.data(name).invariants).copied().collect()
    }

    /// A sealed type, such as a token, that a value of `ty` can hold.
    pub fn sealed_within(&self, ty: &Type) -> Option<Name> {
        let mut found = IndexSet::default();
        self.collect_types(ty, &mut found);
        found.into_iter().find(|name| self.data(*name).sealed)
    }

    pub fn function(&self, name: Name) -> &Arc<Function> {
        &self.functions[&name]
    }

    pub fn get(&self, name: Name) -> Option<&Arc<Function>> {
        self.functions.get(&name)
    }

    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.functions.values()
    }

    pub fn implementations(&self, method: Name) -> &[Name] {
        self.implementations.get(&method).map_or(&[], Vec::as_slice)
    }

    pub fn trait_named(&self, name: Name) -> &Trait {
        &self.traits[&name]
    }

    pub fn implementation(&self, name: Name) -> &Impl {
        &self.impls[&name]
    }

    pub fn impls(&self) -> impl Iterator<Item = &Arc<Impl>> {
        self.impls.values()
    }

    pub fn data(&self, name: Name) -> &DataType {
        &self.types[&name]
    }

    pub fn types(&self) -> impl Iterator<Item = &Arc<DataType>> {
        self.types.values()
    }

    /// The functions that can reach `name` and be reached from it; empty unless it is recursive.
    pub fn cycle(&self, name: Name) -> &[Name] {
        self.cycles.get(&name).map_or(&[], |members| members)
    }

    /// For each variant of a tuple or a data type, the types of its fields. Other types have no variants.
    pub fn variants(&self, ty: &Type) -> Vec<Vec<Type>> {
        match ty {
            Type::Tuple(parts) => vec![parts.to_vec()],
            Type::Data(name, arguments) => (self.data(*name).variants.iter())
                .map(|variant| variant.fields.iter().map(|field| field.ty.substitute(arguments)).collect())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// What the boundary `marks::{door}` does, if `function` has the types for it.
    pub fn marking(&self, door: &str, function: &Function) -> Option<Marking> {
        let [param] = function.params[..] else { return None };
        let (given, result) = (&function.local(param.local).ty, function.result_type());
        let wraps = |outer: &Type, inner: &Type| self.variants(outer) == [[inner.clone()]];
        match door {
            "parameterize" | "declassify" if wraps(given, result) => Some(Marking::Unwrap),
            "authorize" if wraps(result, given) && self.invariants(result).is_empty() => Some(Marking::Wrap),
            _ => None,
        }
    }

    /// The invariants of a value of this type itself, not of its parts.
    pub fn invariants(&self, ty: &Type) -> &[Name] {
        match ty {
            Type::Data(name, _) => &self.data(*name).invariants,
            _ => &[],
        }
    }

    /// The data types that `function` mentions, and those in their fields, in order of first mention.
    pub fn types_of(&self, function: &Function) -> Vec<Name> {
        self.types_along(function, |_| {})
    }

    fn types_along(&self, function: &Function, mut visit: impl FnMut(&Expr)) -> Vec<Name> {
        let mut found = IndexSet::<Name, FxBuildHasher>::default();
        for local in &function.locals {
            self.collect_types(&local.ty, &mut found);
        }
        for expr in function.expressions().flat_map(Expr::descendants) {
            expr.types().for_each(|ty| self.collect_types(ty, &mut found));
            visit(expr);
        }
        found.into_iter().collect()
    }

    /// Adds the data types in `ty`, and those in their fields.
    pub fn collect_types(&self, ty: &Type, found: &mut IndexSet<Name, FxBuildHasher>) {
        if let Type::Data(name, _) = ty
            && found.insert(*name)
        {
            for field in self.data(*name).variants.iter().flat_map(|variant| &variant.fields) {
                self.collect_types(&field.ty, found);
            }
        }
        for argument in ty.arguments() {
            self.collect_types(argument, found);
        }
    }

    /// Its dependencies, and theirs in turn. `function` is among them only if it recurses.
    pub fn all_dependencies(&self, function: &Function) -> Vec<Name> {
        let mut found: IndexSet<Name, FxBuildHasher> = self.dependencies(function).into_iter().collect();
        let mut next = 0;
        while let Some(name) = found.get_index(next) {
            found.extend(self.dependencies(self.function(*name)));
            next += 1;
        }
        found.into_iter().collect()
    }

    /// The functions that `function` calls or relies on, and the invariants of its types, in order of first mention.
    pub fn dependencies(&self, function: &Function) -> Vec<Name> {
        let mut found = IndexSet::<Name, FxBuildHasher>::default();
        let types = self.types_along(function, |expr| {
            if let ExprKind::Call(call) = &expr.kind {
                found.insert(call.callee);
            }
        });
        found.extend(function.ties.reliances.iter().map(|reliance| reliance.name));
        found.extend(types.into_iter().flat_map(|name| &self.data(name).invariants));
        found.into_iter().collect()
    }
}
