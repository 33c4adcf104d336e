//! What one item names directly: the edges of the dependency graph, read from the IR and from nothing else.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Body, Call, Evidence, Expr, ExprKind, Function, ImplId, Instance, Name, Origin, Program, Site, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// Code, a spec function, a lemma, a law, an invariant or a closure.
    Function(Name),
    Type(Name),
    Trait(Name),
    Impl(Name),
    /// Whatever a spec function's type parameter stands for.
    AnyType,
}

/// Where in an item a dependency arises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Of a type, its fields.
    Signature,
    /// Of a type, its invariants.
    Contract,
    Measure,
    Body,
    /// What only a run reaches: a slag body, or the impls that can meet a bound.
    Run,
}

/// What an item needs of its dependency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    Call,
    /// A closure that it passes, whose body it proves.
    Closure,
    /// What a callee is handed and assumes, with no call here on which a measure could be checked.
    Evidence,
    /// A law that a proof can do without. The graph leaves it out where it would close a circle.
    Law,
    /// What makes a value of the type valid.
    Validity,
    /// Only that it is what it is: nothing that was proved of it is assumed.
    Mention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    pub on: Node,
    pub part: Part,
    pub need: Need,
}

impl Node {
    pub fn as_function(self) -> Option<Name> {
        if let Node::Function(name) = self { Some(name) } else { None }
    }
}

impl Dependency {
    /// Whether a verdict of the item holds only as far as the dependency's does.
    pub fn supports(&self) -> bool {
        self.part != Part::Run
    }

    /// Whether a proof of the item may assume what was proved of the dependency. Only these count towards a circle.
    pub fn is_assumed(&self) -> bool {
        self.part != Part::Run && self.need != Need::Mention
    }
}

impl Program {
    /// Without repeats, in order of first mention. None if the program lacks the node.
    pub(super) fn named_by(&self, node: Node) -> Option<Vec<Dependency>> {
        let mut found = IndexSet::<Dependency, FxBuildHasher>::default();
        let mut add = |on, part, need| _ = found.insert(Dependency { on, part, need });
        match node {
            Node::Function(name) => return Some(self.named_in(self.get(name)?)),
            Node::Type(name) => {
                let data = self.get_data(name)?;
                for field in data.variants.iter().flat_map(|variant| &variant.fields) {
                    each_node_in(&field.ty, &mut |on| {
                        if on != Node::AnyType {
                            add(on, Part::Signature, Need::Validity);
                        }
                    });
                }
                data.invariants.iter().for_each(|name| add(Node::Function(*name), Part::Contract, Need::Call));
            }
            Node::Trait(name) => {
                let impls = self.get_trait(name).map(|_| self.impls().filter(|each| each.of == name))?;
                impls.for_each(|each| add(Node::Impl(each.name), Part::Run, Need::Mention));
                let declared = self.trait_named(name);
                let ancestors = declared.ancestors.iter().filter_map(|ancestor| ancestor.of_trait());
                ancestors.for_each(|ancestor| add(Node::Trait(ancestor), Part::Signature, Need::Evidence));
                let methods = declared.methods.iter().filter_map(|method| self.get(*method));
                let generic = methods.filter(|method| method.bounds.len() > 1 + declared.ancestors.len());
                generic.for_each(|method| add(Node::Function(method.name), Part::Signature, Need::Evidence));
            }
            Node::Impl(name) => {
                let methods = self.get_impl(name)?.methods.iter();
                methods.for_each(|(_, own)| add(Node::Function(*own), Part::Contract, Need::Evidence));
            }
            Node::AnyType => return None,
        }
        Some(found.into_iter().collect())
    }

    pub(super) fn named_in(&self, function: &Function) -> Vec<Dependency> {
        let mut found = IndexSet::<Dependency, FxBuildHasher>::default();
        self.each_dependency(function, &mut |dependency, _, _| _ = found.insert(dependency));
        found.into_iter().collect()
    }

    /// `visit` also gets the site, and for a law the instance of it that is meant.
    pub(super) fn each_dependency(&self, function: &Function, visit: &mut Visit) {
        // A spec function is total, so its proof takes no value to be valid.
        let of_values = if function.is_spec() { Need::Mention } else { Need::Validity };
        let (part, site) = (Part::Signature, Function::NAME_SITE);
        let mut walk = Walk { program: self, function, of_values, part, site, visit };
        let (signature, others) = function.locals.split_at(function.locals.len().min(function.result.index() + 1));
        signature.iter().for_each(|local| walk.ty(&local.ty, of_values));
        walk.bounds();
        walk.trees(Part::Contract, function.contract());
        walk.trees(Part::Measure, function.measure.iter().flat_map(|measure| &measure.parts));
        match &function.body {
            Body::Code(body) => walk.trees(Part::Body, [body]),
            Body::Slag(_, body) => walk.trees(Part::Run, [body]),
            Body::Boundary { .. } | Body::Abstract | Body::Broken => {}
        }
        (walk.part, walk.site) = (Part::Body, Function::NAME_SITE);
        others.iter().for_each(|local| walk.ty(&local.ty, of_values));
    }
}

type Visit<'a> = dyn FnMut(Dependency, Site, Option<Instance>) + 'a;

/// The type of a closure is no node: it has no invariant, and its arguments say what it holds.
fn each_node_in(ty: &Type, visit: &mut impl FnMut(Node)) {
    match ty {
        Type::Bool | Type::Int(_) | Type::Exact | Type::Natural | Type::Float | Type::Str => {}
        Type::Param(_) => visit(Node::AnyType),
        Type::Seq(element) | Type::Array(element, _) => each_node_in(element, visit),
        Type::Map(key, value) => [key, value].into_iter().for_each(|part| each_node_in(part, visit)),
        Type::Tuple(parts) => parts.iter().for_each(|part| each_node_in(part, visit)),
        Type::Data(name, arguments) => {
            if !name.is_function_value() {
                visit(Node::Type(*name));
            }
            arguments.iter().for_each(|part| each_node_in(part, visit));
        }
    }
}

struct Walk<'a, 'v> {
    program: &'a Program,
    function: &'a Function,
    of_values: Need,
    part: Part,
    site: Site,
    visit: &'a mut Visit<'v>,
}

impl Walk<'_, '_> {
    fn note(&mut self, on: Node, need: Need) {
        (self.visit)(Dependency { on, part: self.part, need }, self.site, None);
    }

    fn laws(&mut self, laws: &[Name], (types, evidence): (&[Type], &[Evidence]), part: Part, need: Need) {
        for &name in laws {
            let instance = Instance { name, type_args: types.to_vec(), evidence: evidence.to_vec() };
            (self.visit)(Dependency { on: Node::Function(name), part, need }, self.site, Some(instance));
        }
    }

    fn ty(&mut self, ty: &Type, need: Need) {
        each_node_in(ty, &mut |on| {
            if on != Node::AnyType {
                self.note(on, need);
            }
        });
    }

    /// The value of the expression turns on which values of `ty` are valid.
    fn validity(&mut self, ty: &Type) {
        let is_spec = self.function.is_spec();
        each_node_in(ty, &mut |on| {
            if is_spec || on != Node::AnyType {
                self.note(on, Need::Validity);
            }
        });
    }

    /// A spec function must end whatever the laws say, and a closure is proved by the function that passes it.
    fn uses_laws(&self) -> bool {
        let function = self.function;
        !function.is_spec() && function.origin != Origin::Generated && !matches!(function.body, Body::Abstract)
    }

    fn bounds(&mut self) {
        let (program, function) = (self.program, self.function);
        function.ties.parameters.iter().for_each(|contract| self.note(Node::Function(*contract), Need::Evidence));
        // A method that could be handed an impl of its own trait could call itself through that, unmeasured.
        let own = function.bounds.first().and_then(|first| program.get_trait(first.of_trait()?));
        if let Some(own) = own.filter(|own| own.methods.contains(&function.name)) {
            let asked = function.bounds[1 + own.ancestors.len()..].iter().filter_map(|bound| bound.of_trait());
            asked.for_each(|name| self.note(Node::Trait(name), Need::Evidence));
        }
        self.part = Part::Run;
        for bound in &function.bounds {
            let Some(declared) = bound.of_trait().and_then(|name| program.get_trait(name)) else { continue };
            self.note(Node::Trait(declared.name), Need::Mention);
            let position = |implied| {
                let found = function.bounds.iter().position(|own| *own == implied);
                Evidence::Bound(found.expect("bounds are closed") as u16)
            };
            if self.uses_laws() {
                let evidence: Vec<Evidence> = declared.implied_by(&bound.types).map(position).collect();
                self.laws(&declared.laws, (&bound.types, &evidence), Part::Body, Need::Law);
            }
        }
    }

    fn trees<'e>(&mut self, part: Part, roots: impl IntoIterator<Item = &'e Expr>) {
        self.part = part;
        roots.into_iter().flat_map(Expr::descendants).for_each(|expr| self.node(expr));
    }

    fn call(&mut self, call: &Call) {
        let program = self.program;
        let is_abstract = program.get(call.callee).is_some_and(|callee| matches!(callee.body, Body::Abstract));
        let resolved = is_abstract.then(|| program.resolve(call.callee, &call.type_args, &call.evidence)).flatten();
        let (name, types, evidence) = match &resolved {
            Some(method) => (method.name, &method.type_args[..], &method.evidence[..]),
            None => (call.callee, &call.type_args[..], &call.evidence[..]),
        };
        if resolved.is_some() {
            self.note(Node::Function(call.callee), Need::Mention);
        }
        self.note(Node::Function(name), Need::Call);
        program.routine_lemmas(name).iter().for_each(|lemma| self.note(Node::Function(*lemma), Need::Law));
        let callee = program.get(name);
        let is_spec = callee.is_some_and(|callee| callee.is_spec());
        types.iter().for_each(|ty| self.ty(ty, if is_spec { self.of_values } else { Need::Validity }));

        let others = callee.and_then(|callee| callee.within()).filter(|its| Some(*its) != self.function.within());
        if let Some(its) = others.and_then(|its| program.get_impl(its))
            && self.uses_laws()
            && self.part != Part::Run
            && !its.laws.contains(&self.function.name)
        {
            let (types, evidence) =
                (&types[..its.type_params.len()], evidence.get(..its.bounds.len()).unwrap_or(evidence));
            self.laws(&its.laws, (types, evidence), Part::Body, Need::Law);
        }
        for (id, types, inner) in evidence.iter().flat_map(Evidence::impls) {
            match id {
                ImplId::Closure(runner) => self.note(Node::Function(runner), Need::Closure),
                ImplId::Declared(name) => {
                    self.note(Node::Impl(name), Need::Evidence);
                    let laws = program.get_impl(name).map_or(&[][..], |its| &its.laws);
                    self.laws(laws, (types, inner), self.part, if is_spec { Need::Law } else { Need::Evidence });
                }
            }
        }
    }

    fn node(&mut self, expr: &Expr) {
        self.site = expr.site;
        self.ty(&expr.ty, self.of_values);
        match &expr.kind {
            ExprKind::Call(call) => self.call(call),
            ExprKind::Reveal(hint) => {
                let need = if let super::Hint::Broadcast(_) = hint { Need::Law } else { Need::Mention };
                hint.function().into_iter().for_each(|name| self.note(Node::Function(name), need));
            }
            ExprKind::Quantify { .. } => {
                expr.searched_variable().into_iter().for_each(|it| self.validity(&self.function.local(it).ty));
            }
            ExprKind::Conform(_) => self.validity(&expr.ty),
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Cast(..)
            | ExprKind::Binary(..)
            | ExprKind::Prim(..)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::If(..)
            | ExprKind::Block(_)
            | ExprKind::Let(..)
            | ExprKind::Assign(..)
            | ExprKind::Mutate(..)
            | ExprKind::Transition(..)
            | ExprKind::Start(_)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Count { .. }
            | ExprKind::Arbitrary
            | ExprKind::Hole { .. } => {}
        }
    }
}
