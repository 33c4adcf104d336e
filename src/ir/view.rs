//! What the proof of one function may read: what the dependency graph puts below it, and no more. Its cache key covers
//! all of that, and it rests on all of that. To ask for anything else is forge's own failure.

use super::{
    Dependency, Evidence, Function, Impl, ImplId, Instance, Name, Need, Node, Nodes, Part, Program, Totality, Type,
};

pub struct View<'a> {
    program: &'a Program,
    /// The function whose goals are wanted. It may be a variant of the program's function of that name.
    pub subject: &'a Function,
    /// Its own edges.
    edges: Vec<Dependency>,
    visible: Nodes,
    /// Those of which it may assume what was proved.
    assumed: Nodes,
    /// Whoever uses its proof answers for the laws of its bounds.
    has_laws_of_bounds: bool,
    sees_cycle: bool,
}

impl<'a> View<'a> {
    pub fn of(program: &'a Program, subject: &'a Function) -> Self {
        View::new(program, subject, program.edges_of(subject), false)
    }

    /// With the bodies of the subject's cycle too, which its proof key does not cover.
    pub fn unrolling(program: &'a Program, subject: &'a Function) -> Self {
        View::new(program, subject, program.edges_of(subject), true)
    }

    /// For comparing `subject` with a mutant of it.
    pub fn of_both(program: &'a Program, subject: &'a Function, mutant: &Function) -> Self {
        View::new(program, subject, [program.edges_of(subject), program.edges_of(mutant)].concat(), false)
    }

    /// For a conjecture about a spec function. It serves wherever that is called, so it has no more to go on.
    pub fn about(program: &'a Program, spec: Name, conjecture: &'a Function) -> Self {
        let edges = vec![Dependency { on: Node::Function(spec), part: Part::Contract, need: Need::Call }];
        View { has_laws_of_bounds: false, ..View::new(program, conjecture, edges, false) }
    }

    fn new(program: &'a Program, subject: &'a Function, mut edges: Vec<Dependency>, sees_cycle: bool) -> Self {
        let graph = program.graph();
        edges.retain(Dependency::supports);
        let others = program.cycle(subject.name).iter().filter(|member| **member != subject.name);
        let of_cycle = others.flat_map(|member| {
            let on = Node::Function(*member);
            let read =
                graph.dependencies(on).iter().filter(|it| it.part == Part::Measure || sees_cycle && it.supports());
            read.copied().chain([Dependency { on, part: Part::Measure, need: Need::Mention }])
        });
        let first: Vec<Dependency> = edges.iter().copied().chain(of_cycle).collect();
        let [visible, assumed] = [Dependency::supports, Dependency::is_assumed].map(|counts| {
            let first = first.iter().filter(|each| counts(each)).map(|each| each.on);
            graph.reach(first, |from, each| counts(each) && program.shows(from, each))
        });
        View { program, subject, edges, visible, assumed, has_laws_of_bounds: !subject.is_spec(), sees_cycle }
    }

    /// Only for the validator, which reads signatures and adds nothing to a proof.
    pub(crate) fn whole(&self) -> &'a Program {
        self.program
    }

    fn require(&self, is_in_sight: bool, what: &str, name: Name) {
        assert!(is_in_sight, "the proof of `{}` asked for {what} `{name}`, which is not below it", self.subject.name);
    }

    /// Fails unless the subject with its inferred facts needs no more than the subject does, whose key it goes by.
    pub fn require_no_more(&self, variant: &Function) {
        for edge in self.program.edges_of(variant).iter().filter(|edge| edge.supports()) {
            let within = if edge.is_assumed() { &self.assumed } else { &self.visible };
            if let Node::Function(name) | Node::Type(name) | Node::Impl(name) = edge.on {
                self.require(within.contains(&edge.on), "an inferred fact about", name);
            }
        }
    }

    /// For its signature and its contract; `body` gives the rest.
    pub fn function(&self, name: Name) -> &'a Function {
        if name == self.subject.name {
            return self.subject;
        }
        self.require(self.visible.contains(&Node::Function(name)), "the contract of", name);
        self.program.function(name)
    }

    /// The body that a proof reads, if there is one.
    pub fn body(&self, name: Name) -> Option<&'a super::Expr> {
        let function = self.function(name);
        let is_own = name == self.subject.name || self.sees_cycle && self.is_in_cycle(name);
        self.require(is_own || function.shows_body() || function.code().is_none(), "the body of", name);
        function.code()
    }

    /// For a call, after which the callee's postconditions are assumed.
    pub fn callee(&self, name: Name) -> &'a Function {
        self.require(self.assumed.contains(&Node::Function(name)), "the promises of", name);
        self.function(name)
    }

    /// Whether what was proved of this instance may be assumed of all arguments. The function's proof assumed the
    /// laws of its bounds, so those of the evidence must be below the subject as well.
    pub fn may_assume(&self, instance: &Instance) -> bool {
        self.is_below(instance.name) && instance.evidence.iter().all(|evidence| self.is_established(evidence))
    }

    /// Whether the subject's proof may assume what was proved of the function.
    pub fn is_below(&self, name: Name) -> bool {
        self.assumed.contains(&Node::Function(name)) && name != self.subject.name && !self.is_in_cycle(name)
    }

    fn is_established(&self, evidence: &Evidence) -> bool {
        match evidence {
            Evidence::Bound(_) => self.has_laws_of_bounds,
            // What is proved of a closure holds only for the call that passes it.
            Evidence::Impl(ImplId::Closure(_), ..) => false,
            Evidence::Impl(ImplId::Declared(name), _, inner) => {
                self.assumed.contains(&Node::Impl(*name))
                    && self.program.implementation(*name).laws.iter().all(|law| self.is_below(*law))
                    && inner.iter().all(|each| self.is_established(each))
            }
        }
    }

    /// Whether it is a method of one of the subject's bounds, whose contract each impl proves.
    pub fn is_bound_method(&self, instance: &Instance) -> bool {
        let bound = self.function(instance.name).dispatching_bound();
        bound.is_some_and(|at| matches!(instance.evidence[at], Evidence::Bound(_)))
            && self.assumed.contains(&Node::Function(instance.name))
    }

    /// Whether the methods of this evidence are known to keep their contracts. Those of a generic impl were proved
    /// from the laws of its own bounds.
    pub fn keeps_contracts(&self, evidence: &Evidence) -> bool {
        let Evidence::Impl(ImplId::Declared(name), _, inner) = evidence else { return true };
        self.assumed.contains(&Node::Impl(*name))
            && self.program.implementation(*name).methods.iter().all(|(_, own)| self.is_below(*own))
            && inner.iter().all(|each| self.is_established(each))
    }

    /// Whether it is a trait's own method or law, or the contract of a function parameter, rather than an impl's.
    pub fn is_declared_by_trait(&self, function: &Function) -> bool {
        let own = function.bounds.first().and_then(|bound| self.program.get_trait(bound.of_trait()?));
        function.dispatching_bound().is_some() || own.is_some_and(|own| own.laws.contains(&function.name))
    }

    fn implementation(&self, name: Name) -> &'a Impl {
        self.require(self.visible.contains(&Node::Impl(name)), "the impl", name);
        self.program.implementation(name)
    }

    /// An impl's methods and laws.
    pub fn members(&self, name: Name) -> impl Iterator<Item = Name> {
        let its = self.implementation(name);
        its.methods.iter().map(|(_, own)| *own).chain(its.laws.iter().copied())
    }

    /// Whether no method of an impl that pure code can run lengthens a collection, or stops at an overflow.
    pub fn is_total(&self, name: Name, traps: bool) -> bool {
        let methods = self.implementation(name).methods.iter().filter_map(|(_, own)| self.program.get(*own));
        let mut each = methods.filter(|it| it.can_run() && it.is_silent()).map(|it| self.totality(it));
        each.all(|it| !(it.grows || it.itself.overflows && traps))
    }

    pub fn assumed_impls(&self) -> impl Iterator<Item = Name> {
        self.assumed.iter().filter_map(|node| if let Node::Impl(name) = node { Some(*name) } else { None })
    }

    /// The laws that the subject's proof starts from: those of its bounds, and of the impls that it uses.
    pub fn laws(&self) -> Vec<Instance> {
        let is_law =
            |each: &Dependency| each.on.as_function().and_then(|it| self.program.get(it)).is_some_and(|it| it.is_law());
        let mut found = Vec::new();
        if self.has_laws_of_bounds && self.edges.iter().any(is_law) {
            self.program.each_dependency(self.subject, &mut |edge, _, law| {
                let law = law.filter(|law| self.edges.contains(&edge) && is_law(&edge) && self.may_assume(law));
                found.extend(law.filter(|law| !found.contains(law)));
            });
        }
        found
    }

    /// Those that are below the subject.
    pub fn routine_lemmas(&self, about: Name) -> Vec<&'a Function> {
        let below = self.program.routine_lemmas(about).iter().filter(|lemma| self.is_below(**lemma));
        below.map(|lemma| self.callee(*lemma)).collect()
    }

    /// The functions of which the subject's proof may assume something, nearest first.
    pub fn assumed(&self) -> impl Iterator<Item = &'a Function> {
        self.assumed.iter().filter_map(|node| Some(&**self.program.get(node.as_function()?)?))
    }

    pub fn is_in_cycle(&self, name: Name) -> bool {
        self.program.cycle(self.subject.name).binary_search(&name).is_ok()
    }

    pub fn cycle(&self, name: Name) -> &'a [Name] {
        self.program.cycle(self.function(name).name)
    }

    pub fn totality(&self, function: &Function) -> Totality {
        let totality = self.program.totality(function.name);
        let is_mathematics = function.is_rust() && function.kind == super::FunctionKind::Lemma;
        let any = super::Breadth::AnyLength;
        if is_mathematics { Totality { takes: any, makes: any, ..totality } } else { totality }
    }

    pub fn is_formula(&self, name: Name) -> bool {
        self.program.is_formula(self.function(name))
    }

    /// What a call of an abstract function runs. None while its evidence is one of the subject's bounds.
    pub fn resolve(&self, call: &Instance) -> Option<Instance> {
        self.program.resolve(self.function(call.name).name, &call.type_args, &call.evidence)
    }

    fn data<'t>(&self, ty: &'t Type) -> &'t Type {
        if let Type::Data(name, _) = ty {
            self.require(name.is_function_value() || self.visible.contains(&Node::Type(*name)), "the type", *name);
        }
        ty
    }

    pub fn variants(&self, ty: &Type) -> Vec<Vec<Type>> {
        if ty.hides_its_fields() { Vec::new() } else { self.program.variants(self.data(ty)) }
    }

    pub fn invariants(&self, ty: &Type) -> &'a [Name] {
        if ty.hides_its_fields() { &[] } else { self.program.invariants(self.data(ty)) }
    }

    pub fn may_hold_collections(&self, ty: &Type) -> bool {
        self.program.may_hold_collections(self.data(ty))
    }
}
