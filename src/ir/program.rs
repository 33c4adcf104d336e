//! All the functions, types, traits and impls that passed the checker.

use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{DataType, Expr, Function, Graph, Impl, Node, Totality, Trait, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub module: Ustr,
    pub item: Ustr,
}

impl Name {
    const ONLY_READ: &str = "\0only read";

    /// For a lemma whose clauses are read as a caller reads a contract: that they are well defined is no goal and no fact.
    pub fn only_read(self) -> Name {
        Name { module: Name::ONLY_READ.into(), ..self }
    }

    pub fn is_only_read(self) -> bool {
        self.module == Name::ONLY_READ
    }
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
    graph: OnceLock<Arc<Graph>>,
    totalities: OnceLock<FxHashMap<Name, Totality>>,
    /// By abstract function.
    implementations: FxHashMap<Name, Vec<Name>>,
    /// By the opaque spec function that their triggers name first.
    routine_lemmas: FxHashMap<Name, Vec<Name>>,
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
            ..Program::default()
        };
        for function in program.functions.values() {
            if function.name.is_function_value() {
                program.types.insert(
                    function.name,
                    Arc::new(DataType { name: function.name, ..DataType::clone(DataType::of_values()) }),
                );
            }
            let is_opaque = |name: &Name| {
                program.functions.get(name).is_some_and(|it| it.kind == super::FunctionKind::Spec { opaque: true })
            };
            if let Some(about) = function.triggering_calls().map(|call| call.callee).find(is_opaque) {
                program.routine_lemmas.entry(about).or_default().push(function.name);
            }
            if let Some(implementation) = &function.ties.implements {
                program.implementations.entry(implementation.method).or_default().push(function.name);
            }
        }

        program
    }

    /// With `functions` added, each in place of any that has its name.
    pub fn with(&self, functions: impl IntoIterator<Item = Arc<Function>>) -> Program {
        let all = self.functions().cloned().chain(functions);
        let program = Program::new(all, self.types().cloned(), self.traits().cloned(), self.impls().cloned());
        if let Some(graph) = self.graph.get() {
            program.graph.get_or_init(|| graph.revised(&program, &program.renamers(self, &program.changes(self))));
        }
        program
    }

    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::of(self).into())
    }

    pub fn totality(&self, name: Name) -> Totality {
        self.totalities().get(&name).copied().unwrap_or(Totality::PARTIAL)
    }

    fn totalities(&self) -> &FxHashMap<Name, Totality> {
        self.totalities.get_or_init(|| self.find_totalities())
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        let types = self.types.keys().filter(|name| !name.is_function_value()).copied().map(Node::Type);
        let traits = self.traits.keys().copied().map(Node::Trait).chain(self.impls.keys().copied().map(Node::Impl));
        self.functions.keys().copied().map(Node::Function).chain(types).chain(traits)
    }

    /// Takes over from `earlier` what an edit has left alone in its graph, at a pointer comparison for each item.
    /// Gives the nodes that may differ in themselves, their edges, their cycle or their totality.
    pub fn revise(&self, earlier: &Program) -> Vec<Node> {
        if earlier.functions.is_empty() {
            return self.nodes().chain(earlier.nodes()).collect::<super::Nodes>().into_iter().collect();
        }
        let changes = self.changes(earlier);
        let before = earlier.graph.get_or_init(|| Graph::of(earlier).into());
        let now = self.graph.get_or_init(|| before.revised(self, &self.renamers(earlier, &changes)));
        let mut found = super::Nodes::from_iter(changes);
        if !Arc::ptr_eq(before, now) {
            let cycle = |graph: &Graph, node: Node| node.as_function().map(|name| graph.cycle(name).len());
            let differs = |node: &Node| {
                before.dependencies(*node) != now.dependencies(*node)
                    || cycle(before, *node) != Some(0) && node.as_function().is_some()
                    || cycle(before, *node) != cycle(now, *node)
            };
            found.extend(self.nodes().filter(differs));
        }
        let known = self.totalities().keys().chain(earlier.totalities().keys());
        found.extend(
            known.filter(|name| self.totality(**name) != earlier.totality(**name)).map(|it| Node::Function(*it)),
        );
        found.into_iter().collect()
    }

    /// The nodes that only one of the two programs has, or that differ in more than their spans.
    fn changes(&self, earlier: &Program) -> Vec<Node> {
        let is_kept = |(position, (name, function)): &(usize, (&Name, &Arc<Function>))| {
            let is_it = |then: &Arc<Function>| Arc::ptr_eq(then, function) || then.is_same_but_for_spans(function);
            earlier.functions.get_index(*position).is_some_and(|(_, then)| is_it(then))
                || earlier.get(**name).is_some_and(is_it)
        };
        let changed = self.functions.iter().enumerate().filter(|each| !is_kept(each));
        let mut found: Vec<Node> = changed.map(|(_, (name, _))| Node::Function(*name)).collect();
        let added = found.iter().filter_map(|node| node.as_function()).filter(|name| earlier.get(*name).is_none());
        if earlier.functions.len() + added.count() != self.functions.len() {
            found.extend(
                earlier.functions.keys().filter(|name| self.get(**name).is_none()).map(|it| Node::Function(*it)),
            );
        }
        let types = self.types.keys().chain(earlier.types.keys().filter(|name| !self.types.contains_key(name)));
        let is_other = |name: &&Name| self.types.get(name).map(Arc::as_ptr) != earlier.types.get(name).map(Arc::as_ptr);
        found.extend(types.filter(|name| !name.is_function_value()).filter(is_other).map(|name| Node::Type(*name)));
        if self.traits != earlier.traits || !self.impls.iter().eq(&earlier.impls) {
            let both = self.nodes().chain(earlier.nodes());
            found.extend(both.filter(|node| matches!(node, Node::Trait(_) | Node::Impl(_))).collect::<super::Nodes>());
        }
        found
    }

    /// The nodes that may name other things than they did. A call's edges also turn on its callee's kind and impl.
    fn renamers(&self, earlier: &Program, changes: &[Node]) -> Vec<Node> {
        let outline = |function: &Function| (function.is_spec(), function.dispatching_bound(), function.within());
        let graph = earlier.graph();
        let mut found = super::Nodes::from_iter(changes.iter().copied());
        for node in changes {
            match node {
                Node::Function(name)
                    if self.get(*name).map(|it| outline(it)) != earlier.get(*name).map(|it| outline(it)) =>
                {
                    found.extend(graph.dependents(*node).iter().map(|(user, _)| *user));
                }
                Node::Trait(_) | Node::Impl(_) => {
                    return found.into_iter().chain(self.nodes()).collect::<super::Nodes>().into_iter().collect();
                }
                Node::Function(_) | Node::Type(_) | Node::AnyType => {}
            }
        }
        found.into_iter().collect()
    }

    /// The invariants of a type and of all its parts.
    pub fn invariants_within(&self, ty: &Type) -> Vec<Name> {
        let mut found = IndexSet::default();
        self.collect_types(ty, &mut found);
        found.into_iter().flat_map(|name| &self.data(name).invariants).copied().collect()
    }

    /// Whether the Rust type that stands for `ty` has values that are not valid, as one with an invariant or an array has.
    pub fn has_invalid_values(&self, ty: &Type) -> bool {
        fn has_array(ty: &Type) -> bool {
            matches!(ty, Type::Array(..)) || ty.arguments().into_iter().any(has_array)
        }
        let mut found = IndexSet::default();
        self.collect_types(ty, &mut found);
        let mut fields = found.iter().flat_map(|name| &self.data(*name).variants).flat_map(|variant| &variant.fields);
        !self.invariants_within(ty).is_empty() || has_array(ty) || fields.any(|field| has_array(&field.ty))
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

    /// The library's lemmas that a proof has without a call, wherever it mentions this spec function.
    pub fn routine_lemmas(&self, about: Name) -> &[Name] {
        self.routine_lemmas.get(&about).map_or(&[], Vec::as_slice)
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

    pub fn traits(&self) -> impl Iterator<Item = &Arc<Trait>> {
        self.traits.values()
    }

    pub fn get_trait(&self, name: Name) -> Option<&Trait> {
        self.traits.get(&name).map(|declared| &**declared)
    }

    pub fn get_impl(&self, name: Name) -> Option<&Impl> {
        self.impls.get(&name).map(|implementation| &**implementation)
    }

    pub fn get_data(&self, name: Name) -> Option<&DataType> {
        self.types.get(&name).map(|data| &**data)
    }

    pub fn data(&self, name: Name) -> &DataType {
        &self.types[&name]
    }

    pub fn types(&self) -> impl Iterator<Item = &Arc<DataType>> {
        self.types.values()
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
        let mut found = IndexSet::<Name, FxBuildHasher>::default();
        let inner = function.expressions().flat_map(Expr::descendants).flat_map(Expr::types);
        function.locals.iter().map(|local| &local.ty).chain(inner).for_each(|ty| self.collect_types(ty, &mut found));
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
}
