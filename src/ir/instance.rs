//! A generic function at the types and the evidence that a call gives it.

use super::{
    Bound, Call, Evidence, Expr, ExprKind, Function, Impl, ImplId, Instance, Name, Node, Origin, Program, Type,
};

/// How deep an example may nest impls for its type's arguments.
const MAX_EXAMPLE_DEPTH: u32 = 8;

impl Instance {
    /// Of a function without bounds.
    pub fn new(name: Name, type_args: &[Type]) -> Instance {
        Instance { name, type_args: type_args.to_vec(), evidence: Vec::new() }
    }

    /// This one, as it is inside an instance that has `types` and `given`.
    pub fn substitute(&self, types: &[Type], given: &[Evidence]) -> Instance {
        substituted(self.name, &self.type_args, &self.evidence, types, given)
    }
}

fn substituted(name: Name, args: &[Type], evidence: &[Evidence], types: &[Type], given: &[Evidence]) -> Instance {
    let type_args = args.iter().map(|ty| ty.substitute(types)).collect();
    Instance { name, type_args, evidence: evidence.iter().map(|each| each.substitute(types, given)).collect() }
}

impl Call {
    /// The callee, as it is called inside an instance that has `types` and `given`.
    pub fn instance(&self, types: &[Type], given: &[Evidence]) -> Instance {
        substituted(self.callee, &self.type_args, &self.evidence, types, given)
    }

    pub fn substitute(&mut self, types: &[Type], given: &[Evidence]) {
        Instance { type_args: self.type_args, evidence: self.evidence, .. } = self.instance(types, given);
    }
}

impl Expr {
    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }
}

impl ImplId {
    pub fn node(self) -> Node {
        match self {
            ImplId::Declared(name) => Node::Impl(name),
            ImplId::Closure(runner) => Node::Function(runner),
        }
    }
}

impl Function {
    /// At its own type parameters and bounds.
    pub fn generic_instance(&self) -> Instance {
        let (type_args, evidence) = (Type::parameters(self.type_params.len()), Evidence::identity(&self.bounds));
        Instance { name: self.name, type_args, evidence }
    }

    /// Whether it is code, and not a part of proofs alone.
    pub fn can_run(&self) -> bool {
        !self.is_spec() && self.kind != super::FunctionKind::Lemma
    }

    pub fn has_trait_bounds(&self) -> bool {
        self.bounds.iter().any(|bound| bound.of_trait().is_some())
    }
}

impl Program {
    /// The instance at which a generic function is run: the first type of the user's that has the bounds, and else
    /// `u8`. A bound that nothing meets stays open, as that of a function parameter does.
    pub fn example(&self, function: &Function) -> Instance {
        let mut example = function.generic_instance();
        let is_users = |its: &&Impl| {
            let mut methods = its.methods.iter().filter_map(|(_, own)| self.get(*own));
            its.type_params.is_empty() && methods.any(|own| own.origin == Origin::User)
        };
        let mut chosen = vec![None; example.type_args.len()];
        for bound in &function.bounds {
            let mut offered =
                self.impls().map(|its| &**its).filter(|its| Some(its.of) == bound.of_trait()).filter(is_users);
            let found = offered.find_map(|its| {
                let mut with = chosen.clone();
                let fits = bound.types.iter().zip(its.head()).all(|(own, given)| own.matches(&given, &mut with));
                let mut others = function.bounds.iter().filter(|other| *other.types == bound.types[..1]);
                let has = |other: &Bound| self.some_impl(other, std::slice::from_ref(&its.target), 0).is_some();
                (fits && others.all(has)).then_some(with)
            });
            chosen = found.unwrap_or(chosen);
        }
        example.type_args = chosen.into_iter().map(|ty| ty.unwrap_or(Type::U8)).collect();
        let found = self.some_evidence(&function.bounds, &example.type_args, 0);
        example.evidence = found.into_iter().zip(example.evidence).map(|(found, open)| found.unwrap_or(open)).collect();
        example
    }

    /// A trait's ancestors come from its impl, since its laws hold only with those.
    fn some_evidence(&self, bounds: &[Bound], types: &[Type], depth: u32) -> Vec<Option<Evidence>> {
        let of_bound = |bound: &Bound| self.some_impl(bound, &bound.substitute(types).types, depth);
        let mut found: Vec<Option<Evidence>> = bounds.iter().map(of_bound).collect();
        for (position, bound) in bounds.iter().enumerate() {
            let Some(Evidence::Impl(ImplId::Declared(name), types, inner)) = found[position].clone() else { continue };
            let its = self.implementation(name);
            for (ancestor, evidence) in self.trait_named(its.of).ancestors.iter().zip(&its.ancestors) {
                let slot = bounds.iter().position(|other| *other == ancestor.substitute(&bound.types));
                found[slot.expect("bounds are closed")] = Some(evidence.substitute(&types, &inner));
            }
        }
        found
    }

    fn some_impl(&self, bound: &Bound, head: &[Type], depth: u32) -> Option<Evidence> {
        let impls = self.impls().filter(|its| Some(its.of) == bound.of_trait() && depth < MAX_EXAMPLE_DEPTH);
        let fitting = impls.filter_map(|its| {
            let mut types = vec![None; its.type_params.len()];
            let fits = its.head().iter().zip(head).all(|(own, given)| own.matches(given, &mut types));
            Some((its, types.into_iter().collect::<Option<Vec<Type>>>().filter(|_| fits)?))
        });
        let (its, types) = fitting.min_by_key(|(its, _)| matches!(its.target, Type::Param(_)))?;
        let inner = self.some_evidence(&its.bounds, &types, depth + 1).into_iter().collect::<Option<_>>()?;
        Some(Evidence::Impl(ImplId::Declared(its.name), types.into(), inner))
    }
}
